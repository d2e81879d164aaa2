import pytest

from flowyard import ModelError
from flowyard.model.files.native import loads

TEXT = '{"flowyard": 1,\r\n"elements": [{"type": "Tank", "name": "Trémie", "capacity": 2.5}]}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_windows_saves_it(encoding):
    assert loads(TEXT.encode(encoding)).part("Trémie").capacity == 2.5


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (" \n", "is empty"),
        (TEXT[:-2], "ends too soon"),
        ("<?xml version='1.0'?><xmile/>", "must end in .xmile"),
        (TEXT.replace("2.5", "2.5,"), "line 2.*comma too many"),
        (TEXT.replace("2.5", "2,5"), "decimal mark is a point"),
        (TEXT.replace("2.5", "None"), "small letters"),
        (TEXT.replace('"Tank"', "“Tank”"), "straight double quotes"),
        (f"// my plant\n{TEXT}", "no comments"),
        (f"```json\n{TEXT}", "reads '```json"),
    ],
)
def test_a_slip_gets_advice(text, advice):
    with pytest.raises(ModelError, match=advice):
        loads(text)

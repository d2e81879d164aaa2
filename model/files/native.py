"""The .flowyard format: JSON with one element, connection or rule to a line."""

import json
import re
from collections import Counter
from typing import Any

from flowyard.model.document.model import Model
from flowyard.model.errors import ModelError

FORMAT = 1
LIMITS = (("{", "objects in { }", 1_000_000), (":", "keys", 5_000_000), (",[{", "values", 15_000_000))
# Slips of people who write JSON by hand: how the text ends before the error, how it goes on, and what to do.
SLIPS = (
    (r"\A", r"\Z", "The file is empty."),
    (r"", r"\Z", "The file ends too soon: it may have been cut off."),
    (r"", r",?\s*[\]}]", "Is there a comma too many, or a value missing, before this bracket?"),
    (r"\A", r"<", "If it is XMILE, its name must end in .xmile, .stmx or .itmx."),
    (r"", r"//|/\*|#", "JSON has no comments. Use a note instead."),
    (r"", r"['\u2018\u2019\u201c\u201d]", 'Names and text go in straight double quotes, "like this".'),
    (r"\d,", r"\d", "The decimal mark is a point, and numbers have no thousands separators."),
    (r"", r"True|False|None|TRUE|FALSE", "Write true, false and null in small letters."),
)


def loads(content: str | bytes) -> Model:
    _refuse_too_many(content)
    try:
        data = json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ModelError(
            f"This is not valid JSON, at line {error.lineno}, column {error.colno}: {error.msg}.{_advice(error)}"
        ) from None
    except UnicodeDecodeError:
        raise ModelError("This is not UTF-8 text. Save it again as UTF-8.") from None
    except (RecursionError, ValueError):
        raise ModelError("This JSON is nested too deeply, or holds a number that is too long.") from None
    return from_data(data)


def _refuse_too_many(content: str | bytes) -> None:
    """Counts punctuation, as parsing a file of tiny values would take thirty times its size in memory."""
    for marks, noun, most in LIMITS:
        if sum(map(content.count, marks) if isinstance(content, str) else map(content.count, marks.encode())) > most:
            raise ModelError(f"The model has more than the limit of {most:,} {noun}.")


def _advice(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip()[-20:], error.doc[error.pos : error.pos + 40]
    fitting = (text for end, start, text in SLIPS if re.search(rf"{end}\Z", before) and re.match(start, after))
    return " " + next(fitting, f"There it reads {after!r}.")


def from_data(data: object) -> Model:
    if not isinstance(data, dict) or "flowyard" not in data:
        raise ModelError(f'This is not a Flowyard model: it lacks "flowyard": {FORMAT}.')
    version = data["flowyard"]
    if isinstance(version, int | float) and version > FORMAT:
        raise ModelError(
            f"This model has format {version}, from a newer version of Flowyard. "
            f"This version reads format {FORMAT}: upgrade to open it."
        )
    if version != FORMAT:
        raise ModelError(f'"flowyard" must be the number of the format, {FORMAT}.')
    return Model.from_data({key: value for key, value in data.items() if key != "flowyard"})


def dumps(model: Model) -> str:
    sections = []
    for key, value in {"flowyard": FORMAT, **model.to_data()}.items():
        if isinstance(value, list):
            lines = ",\n".join(f"    {_compact(item)}" for item in value)
            sections.append(f'  "{key}": [\n{lines}\n  ]')
        else:
            sections.append(f'  "{key}": {_compact(value)}')
    text = "{\n" + ",\n".join(sections) + "\n}\n"
    _refuse_too_many(text)  # it would not open again
    return text


_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ModelError(f"{data.get('name', 'An object')}: '{key}' is given twice.")
    return data

"""What all commands have in common: whatever the user gives them, they answer in words."""

import os
import subprocess
import sys

import pytest

from flowyard import Model, Run, Variable, save
from flowyard.cli import main
from support.declared import EVERY_FEATURE


def flowyard(*words, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "flowyard", *words]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment, timeout=60)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run missing.flowyard", "No such file"),
        ("run .", "Cannot read"),
        ("run MODEL --until nan", "must be a number"),
        ("run MODEL --until -5", "stops before it starts"),
        ("run MODEL --seed -1", "whole number"),
        ("run MODEL --set Silo", "needs an ="),
        ("run MODEL --set Slio.capacity=1", "Did you mean 'Silo'"),
        ("run MODEL --set Silo.capacity=[[1]]", "must be a number"),
        pytest.param(f"run MODEL --set Silo.capacity={'[' * 20_000}", "Silo", id="deep value"),
        pytest.param(f"run MODEL --set Silo.contents.{'9' * 5000}=1", "Silo", id="long index"),
        ("run MODEL --until 1 --csv nowhere/out.csv", "Cannot write"),
        ("experiment MODEL --jobs -1", "jobs"),
        ("experiment MODEL --replications 0", "replications"),
        ("experiment MODEL --vary Silo.capacity=", "Silo.capacity"),
        ("render MODEL out.bmp", "out.bmp"),
        ("render MODEL nowhere/out.png", "Cannot write"),
        ("render MODEL out.png --at nan", "nan"),
        ("run MODEL --csv .", "it is a folder"),
        ("convert MODEL out.txt", "must end in"),
    ],
)
def test_bad_input_gives_status_1_and_its_cause(line, cause, tmp_path, monkeypatch, capsys, qapp):
    monkeypatch.chdir(tmp_path)
    assert main([str(EVERY_FEATURE) if word == "MODEL" else word for word in line.split()]) == 1
    assert cause in capsys.readouterr().err


def test_a_mistyped_command_gets_a_suggestion(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["rendr", "plant.flowyard"])
    assert "Did you mean 'render'?" in capsys.readouterr().err


@pytest.mark.parametrize(("encoding", "shown"), [("utf-8", "Trémie".encode()), ("ascii", rb"Tr\xe9mie")])
def test_names_are_printed_on_any_console(encoding, shown):
    done = flowyard("run", EVERY_FEATURE, "--until", "2", PYTHONIOENCODING=encoding)
    assert done.returncode == 0
    assert shown in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs POSIX pipes and /dev/full")
def test_output_that_nobody_takes():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed, open("/dev/full", "wb") as full:
        unread = flowyard("run", EVERY_FEATURE, "--until", "2", stdout=closed)
        unwritten = flowyard("--version", stdout=full)
    assert (unread.returncode, unread.stderr) == (141, b"")
    assert (unwritten.returncode, unwritten.stderr) == (1, b"flowyard: [Errno 28] No space left on device\n")


def test_a_picture_far_past_the_stop_is_refused_for_its_steps(tmp_path, capsys):
    model = tmp_path / "clock.flowyard"
    save(Model(run=Run(stop=1), elements=[Variable("T", value="TIME")]), model)
    assert main(["render", str(model), str(tmp_path / "out.png"), "--at", "1e12"]) == 1
    assert "steps" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["run", "experiment"])
def test_an_output_never_replaces_the_model(command, tmp_path, capsys):
    model = tmp_path / "plant.flowyard"
    model.write_bytes(EVERY_FEATURE.read_bytes())
    assert main([command, str(model), "--csv", str(model)]) == 1
    assert "is the model that is being read" in capsys.readouterr().err
    assert model.read_bytes() == EVERY_FEATURE.read_bytes()

"""What was written against a release, or stored by one, still works.

Nothing in `releases/` is ever edited or recorded again.
"""

import json
import lzma
import os
import pickle
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import driftline

HERE = Path(__file__).parent
cases = SimpleNamespace(**runpy.run_path(str(HERE / "stored_cases.py")))


@pytest.fixture(params=sorted((HERE / "releases").iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


def stored(release, name):
    """The contents of a file, and what the release went on to do with it."""
    contents = lzma.decompress((release / f"{name}.xz").read_bytes())
    return contents, json.loads((release / "outcomes.json").read_text()).get(name)


def check(found, expected, spec):
    """`auto` may improve. Every other learner gives the same bits."""
    if "auto" in spec:
        assert found["log_loss"] <= 1.02 * expected["log_loss"]
    else:
        assert found == expected


@pytest.mark.parametrize("name", cases.MODELS)
def test_a_model_file_goes_on_and_can_be_saved_again(release, command, name):
    contents, expected = stored(release, f"{name}.model")
    Path("old.model").write_bytes(contents)
    learned, following = cases.MODELS[name][0]()
    facts = command.json("inspect", "old.model")
    assert facts["rows_seen"] == len(learned)
    assert facts["pending_rows"] == facts["delay"]

    unbroken = cases.run(command.path, following, "--load", "old.model")
    check(cases.outcome(unbroken, following), expected, facts["learner"])
    first = cases.run(command.path, following[:3], "--load", "old.model", "--save", "new.model")
    assert first + cases.run(command.path, following[3:], "--load", "new.model") == unbroken


@pytest.mark.parametrize("name", cases.PICKLES)
def test_a_pickled_classifier_goes_on(release, name):
    contents, expected = stored(release, f"{name}.pickle")
    model, (_, following) = pickle.loads(contents), cases.rows_of_pickles()
    assert repr(model) == repr(cases.PICKLES[name]())
    check(cases.outcome(cases.learn(model, following), following), expected, model.learner)


def test_pickled_detectors_go_on(release):
    contents, expected = stored(release, "detectors.pickle")
    found = [each.update_many(cases.losses(3000, 6000)) for each in pickle.loads(contents)]
    assert found == expected
    assert sum(map(bool, found)) > len(found) / 2


def test_a_pickled_stream_has_the_same_rows(release):
    stream = pickle.loads(stored(release, "stream.pickle")[0])
    assert list(stream) == list(driftline.Stream("sea", seed=3, rows=500))


def test_stored_results_are_used_again(release, command):
    shutil.copytree(release / "experiment", "kept")
    before = {path: path.read_bytes() for path in Path("kept/results").rglob("*.jsonl")}
    assert before
    command("experiment", "kept/study.toml", "--out", "kept/results")
    assert {path: path.read_bytes() for path in Path("kept/results").rglob("*.jsonl")} == before


@pytest.mark.parametrize("program", [[sys.executable, "program.py"], ["bash", "script.sh"]])
def test_a_program_runs_unchanged(release, command, program):
    package = str(Path(driftline.__file__).parents[1])
    settings = {**os.environ, "DRIFTLINE": command.path, "PYTHONPATH": package}
    done = subprocess.run(
        [program[0], release / program[1]], env=settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

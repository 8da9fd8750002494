"""What was written against a release, or stored by one, still works.

Every learner but `auto` goes on with the release's bits. `auto` may change, if its loss is within
2% of the release's or better. The exceptions are listed, each with its reason.
To show that a change moves no result just after a release, set DRIFTLINE_SAME_BITS=1: `auto` must
then give the bits of the latest release too.

Nothing in `releases/` or `states/` is ever edited or recorded again.
"""

import json
import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from stored_cases import CASES, RETIRED, digest

import driftline

HERE = Path(__file__).parent
RELEASES, LATEST = HERE / "releases", "9cb4c38"
# One confident miss of a heavy row is 4% of this file's loss.
LEEWAY = {"4cf493e/weighted.model.xz": 1.05}


def kept(pattern):
    return pytest.mark.parametrize(
        "path", sorted(RELEASES.glob(pattern)), ids=lambda path: f"{path.parent.name}/{path.name}"
    )


def check(found, expected, holds_auto, leeway, is_exact=True, place=""):
    """Compares all that the release recorded. A later version may have more keys."""
    if not isinstance(expected, dict):
        assert found == expected, place
        return
    if "sha256" in found and "facts" in found:
        is_exact = holds_auto or "auto" not in found["facts"]["learner"]
    for key, value in expected.items():
        if (key, value) == ("weights", digest([])):
            continue  # A learner that showed no weights may come to show some.
        if key == "sha256" and "mae" in expected:
            continue  # It covers the intervals, which had one width for all rows.
        if key == "coverage" and value is not None:
            assert found[key] == pytest.approx(value, abs=0.03), place
        elif key in ("log_loss", "mae") and not is_exact:
            assert found[key] <= leeway * value, f"{place}/{key}"
        elif key not in ("sha256", "exactly") or is_exact:
            check(found[key], value, holds_auto, leeway, is_exact, f"{place}/{key}")


@kept("*/*.xz")
def test_a_stored_file_opens_whole_and_goes_on(command, path):
    found = (RETIRED | CASES)[path.stem].go_on(command, lzma.decompress(path.read_bytes()))
    expected = json.loads((path.parent / "outcomes.json").read_text()).get(path.stem)
    holds_auto = os.environ.get("DRIFTLINE_SAME_BITS") == "1" and path.parent.name == LATEST
    name = f"{path.parent.name}/{path.name}"
    check(json.loads(json.dumps(found)), expected, holds_auto, LEEWAY.get(name, 1.02))


def test_the_latest_release_has_stored_every_case():
    assert {path.stem for path in (RELEASES / LATEST).glob("*.xz")} == set(CASES)


def test_the_first_state_folder_opens_whole(serve):
    """It was killed with events after its snapshots, and waits that the server's clock ended."""
    shutil.copytree(HERE / "states" / "version-1", "state")
    server, expected = serve(), json.loads(Path("state/expected.json").read_text())
    for name, (status, event, answer) in expected.items():
        now = server.client(name).status()
        counts = ["events", "rows", "pending_rows", "clock", "label_delays"]
        exact = counts if name == "auto" else [*counts, "log_loss", "mae", "threshold"]
        assert [now.get(key) for key in exact] == [status.get(key) for key in exact]
        assert now["settings"].items() >= status["settings"].items()
        assert server.client(name).send([event])[0].items() >= answer.items()
    assert "damaged" not in server.stop()


@kept("*/experiment")
def test_stored_results_are_used_again(command, path):
    shutil.copytree(path, "kept")
    before = {path: path.read_bytes() for path in Path("kept/results").rglob("*.jsonl")}
    assert before
    command("experiment", "kept/study.toml", "--out", "kept/results")
    assert set(Path("kept/results").rglob("*.jsonl")) == set(before)
    for journal, stored in before.items():
        now = journal.read_bytes()
        assert now.startswith(stored)
        # Regression is run again, as it once scored the rows that had no forecast.
        added = map(json.loads, now[len(stored) :].strip().splitlines())
        assert all(run["outcome"]["Ok"]["summary"]["regression"] for run in added)


@pytest.mark.parametrize("program", [[sys.executable, "program.py"], ["bash", "script.sh"]])
def test_a_program_of_the_first_release_runs_unchanged(command, program):
    package = str(Path(driftline.__file__).parents[1])
    settings = {**os.environ, "DRIFTLINE": command.path, "PYTHONPATH": package}
    done = subprocess.run(
        [program[0], RELEASES / "4cf493e" / program[1]],
        env=settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr

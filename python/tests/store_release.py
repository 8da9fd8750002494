"""Records a release's folder. Run it once, with that release's package on the path:

python store_release.py COMMAND releases/COMMIT
"""

import json
import lzma
import os
import shutil
import sys
import tempfile
from pathlib import Path

from conftest import Command
from stored_cases import CASES
from stored_tables import orders

STUDY = """\
repeats = 1
delay = 5
curve-points = 2
learners = ["knn", "no-change"]
streams = [
    "sea:rows=400",
    "led:rows=400",
    { file = "rows.csv", read = { label = "label", id = "id", time = "time", text = ["note"] } },
]
"""


def record(command, folder):
    study = folder / "experiment"
    study.mkdir(parents=True)
    (study / "study.toml").write_text(STUDY)
    orders("regression", 100)[0].drop(columns="known").to_csv(study / "rows.csv", index=False)
    outcomes = {}
    with tempfile.TemporaryDirectory() as scratch:

        def afresh(step, *arguments):
            os.chdir(tempfile.mkdtemp(dir=scratch))
            return step(*arguments)

        command("experiment", study / "study.toml", "--out", Path(scratch, "results"))
        shutil.copytree(Path(scratch, "results", "journal"), study / "results" / "journal")
        for name, case in CASES.items():
            contents = afresh(case.store, command)
            (folder / f"{name}.xz").write_bytes(lzma.compress(contents, preset=9))
            outcomes[name] = afresh(case.go_on, command, contents)
    lines = (
        f"  {json.dumps(name)}: {json.dumps(found, allow_nan=False)}"
        for name, found in outcomes.items()
    )
    (folder / "outcomes.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Command(str(Path(sys.argv[1]).resolve())), Path(sys.argv[2]).resolve())

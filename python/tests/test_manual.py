"""Runs the examples of README.md and docs/, each page in an empty folder, block after block.

- `console`: each line that starts with `$ ` is run. It must succeed, unless the output shown for it
  has a line that starts with `error:`, and then it must fail.
- `python`: run, with the names that the page's earlier blocks have made.
- `toml`: written to the file that a first line `# NAME.toml` names.
- Any other, such as `sh` for downloads, builds and benchmarks, is not run.
"""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_console(text, place):
    commands = COMMAND.findall(text)
    assert commands, f"{place}: a console block with no `$ ` line"
    for line, shown in commands:
        shell = ["bash", "-e", "-o", "pipefail", "-c", line]
        done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        should_fail = re.search("^error:", shown, re.MULTILINE) is not None
        assert (done.returncode != 0) == should_fail, f"{place}: {line}\n{done.stderr}"


def run_page(page):
    markdown, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(markdown):
        language, text = block[2], textwrap.dedent(block[3])
        line = markdown.count("\n", 0, block.start()) + 1
        if language == "console":
            run_console(text, f"{page.name}, line {line}")
        elif language == "python":
            exec(compile("\n" * line + text, page, "exec"), names)
        elif language == "toml" and (named := re.match(r"# (\S+\.toml)\n", text)):
            Path(named[1]).write_text(text, encoding="utf-8")


@pytest.fixture(autouse=True)
def driftline_on_the_path(command, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "driftline").symlink_to(command.path)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page):
    run_page(page)


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ driftline list\nLEARNERS\n$ driftline run absent.csv | cat",
        "console\n$ driftline list \\\n  --absent",
        "console\n$ driftline list\nerror: this does not happen",
        "python\nassert False",
    ],
)
def test_a_broken_example_is_found(block):
    Path("page.md").write_text(f"```sh\nfalse\n```\n\nText.\n\n```{block}\n```\n")
    with pytest.raises(AssertionError):
        run_page(Path("page.md"))

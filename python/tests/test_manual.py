"""Runs the examples of README.md and docs/, each page in an empty folder, block after block.

- `console`: each line that starts with `$ ` is run. It must succeed, unless the output shown for it
  has a line that starts with `error:`, and then it must fail.
  A line `$ driftline serve ... &` starts a server until the page ends. It takes a free port, which
  then stands for 8750 in every block.
- `python`: run, with the names that the page's earlier blocks have made.
- `toml`: written to the file that a first line `# NAME.toml` names.
- Any other, such as `sh` for downloads, builds and benchmarks, is not run.
"""

import os
import re
import subprocess
import textwrap
from contextlib import ExitStack
from pathlib import Path

import pytest
from servers import Server

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
SERVE = re.compile(r"^\$ driftline serve --dir (.*) &\n", re.MULTILINE)


def run_console(text, place):
    commands = COMMAND.findall(text)
    assert commands, f"{place}: a console block with no `$ ` line"
    for line, shown in commands:
        shell = ["bash", "-e", "-o", "pipefail", "-c", line]
        done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        should_fail = re.search("^error:", shown, re.MULTILINE) is not None
        assert (done.returncode != 0) == should_fail, f"{place}: {line}\n{done.stderr}"


def run_page(page, servers=None):
    markdown, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    port = "8750"
    for block in BLOCK.finditer(markdown):
        language, text = block[2], textwrap.dedent(block[3])
        if language == "console" and (serve := SERVE.search(text)):
            server = Server("driftline", *serve[1].split())
            servers.callback(server.stop)
            port, text = str(server.port), text.replace(serve[0], "")
        text = text.replace(":8750", f":{port}")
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
    with ExitStack() as servers:
        run_page(page, servers)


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

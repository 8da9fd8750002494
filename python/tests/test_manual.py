"""Runs the examples of README.md and docs/, each page in an empty folder, block after block.

So it does with `releases/*/manual/`, which keeps the runnable blocks of each release's pages.

- `console`: each line that starts with `$ ` is run. It must print the lines that are shown for it,
  in order and perhaps among others; `...` stands for any text. It must succeed, unless one of
  those lines starts with `error:`, and then it must fail.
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
from subprocess import DEVNULL, PIPE, STDOUT

import pytest
from servers import Server

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
KEPT_PAGES = sorted(ROOT.glob("python/tests/releases/*/manual/*.md"))
BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
NAMED_TOML = re.compile(r"# (\S+\.toml)\n")
SERVE = re.compile(r"^\$ driftline serve --dir (.*) &\n", re.MULTILINE)


def examples(page):
    """The line, language and text of each runnable block."""
    markdown = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(markdown):
        language, text = block[2], textwrap.dedent(block[3])
        if language in ("console", "python") or (language == "toml" and NAMED_TOML.match(text)):
            yield markdown.count("\n", 0, block.start()) + 1, language, text


def with_distinct_examples(pages):
    first_with = {}
    for page in pages:
        first_with.setdefault(tuple(example[1:] for example in examples(page)), page)
    return [page for blocks, page in first_with.items() if blocks]


def is_printed(shown, printed):
    lines = iter(printed.splitlines())
    patterns = (".*".join(map(re.escape, line.split("..."))) for line in shown.splitlines())
    return all(
        pattern == ".*" or any(re.fullmatch(pattern, line) for line in lines)
        for pattern in patterns
    )


def run_console(text, place):
    commands = COMMAND.findall(text)
    assert commands, f"{place}: a console block with no `$ ` line"
    for line, shown in commands:
        shell = ["bash", "-e", "-o", "pipefail", "-c", line]
        done = subprocess.run(shell, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, text=True)
        should_fail = re.search("^error:", shown, re.MULTILINE) is not None
        assert (done.returncode != 0) == should_fail, f"{place}: {line}\n{done.stdout}"
        assert is_printed(shown, done.stdout), f"{place}: {line}\nprinted:\n{done.stdout}"


def run_page(page, servers=None):
    names, port = {"__name__": "__main__"}, "8750"
    for line, language, text in examples(page):
        if language == "console" and (serve := SERVE.search(text)):
            server = Server("driftline", *serve[1].split())
            servers.callback(server.stop)
            port, text = str(server.port), text.replace(serve[0], "")
        text = text.replace(":8750", f":{port}")
        if language == "console":
            run_console(text, f"{page.name}, line {line}")
        elif language == "python":
            exec(compile("\n" * line + text, page, "exec"), names)
        else:
            Path(NAMED_TOML.match(text)[1]).write_text(text, encoding="utf-8")


@pytest.fixture(autouse=True)
def driftline_on_the_path(command, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "driftline").symlink_to(command.path)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.mark.parametrize(
    "page", with_distinct_examples(PAGES + KEPT_PAGES), ids=lambda page: str(page.relative_to(ROOT))
)
def test_the_examples_run(page):
    with ExitStack() as servers:
        run_page(page, servers)


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ driftline list\nLEARNERS\n$ driftline run absent.csv | cat",
        "console\n$ driftline list \\\n  --absent",
        "console\n$ driftline list\nerror: this does not happen",
        "console\n$ echo 12\n1",
        "console\n$ seq 3\n3\n...\n1",
        "console\n$ echo 123\n1...2",
        "python\nassert False",
    ],
)
def test_a_broken_example_is_found(block):
    Path("page.md").write_text(f"```sh\nfalse\n```\n\nText.\n\n```{block}\n```\n")
    with pytest.raises(AssertionError):
        run_page(Path("page.md"))

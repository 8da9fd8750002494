"""No source files import each other in a circle."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = sorted([*ROOT.glob("crates/*/src"), ROOT / "xtask/src"])
Module = tuple[str, ...]
NOT_CODE = re.compile(r"//[^\n]*|r(#*)\".*?\"\1|'(?:\\.|[^\\'])'|\"(?:\\.|[^\\\"])*\"", re.DOTALL)
INLINE_TESTS = re.compile(r"^#\[cfg\(test\)\]\nmod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE)
USE = re.compile(r"(pub(?:\([^)]*\))? )?use ([^;]+);")
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")


def expand(tree: str) -> Iterator[tuple[str, list[str]]]:
    """Each name that a `use` brings in, with its path."""
    if inner := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        parts = ",".join(inner[1] + part.strip() for part in inner[2].split(",") if part.strip())
        yield from expand(tree[: inner.start()] + parts + tree[inner.end() :])
        return
    for item in tree.split(","):
        path, _, alias = item.strip().partition(" as ")
        words = path.removesuffix("::self").split("::")
        yield alias or words[-1], words


def rust_imports(source: Path) -> dict[Path, set[Path]]:
    """For each file of a crate, those that define what it uses. A re-export is not a use."""
    files: dict[Module, Path] = {}
    for file in sorted(source.rglob("*.rs")):
        parts = file.relative_to(source).with_suffix("").parts
        files[parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts] = file
    code = {
        module: NOT_CODE.sub("", INLINE_TESTS.sub("", file.read_text(encoding="utf-8")))
        for module, file in files.items()
    }
    names = {
        module: [named for _, tree in USE.findall(text) for named in expand(tree)]
        for module, text in code.items()
    }

    def resolve(module: Module, path: list[str]) -> Module | None:
        for place, word in enumerate(path):
            if word in ("crate", "super", "self"):
                module = {"crate": (), "super": module[:-1], "self": module}[word]
            elif (*module, word) in files:
                module = (*module, word)
            elif place == 0:
                return None
            else:
                alias = dict(names[module]).get(word)
                return resolve(module, alias + path[place + 1 :]) if alias else module
        return module

    imports = {}
    for module, text in code.items():
        body = re.sub(r"\bmod \w+;", "", USE.sub("", text))
        words = set(re.findall(r"\w+", body))
        private = [path for pub, tree in USE.findall(text) if not pub for _, path in expand(tree)]
        paths = private + [path for name, path in names[module] if name in words]
        paths += [path.split("::") for path in INLINE_PATH.findall(body)]
        paths += [path.split("::") for path in re.findall(r"(?<![:\w])[a-z_]+(?:::\w+)+", body)]
        found = (resolve(module, path) for path in paths)
        imports[files[module]] = {files[it] for it in found if it is not None and it != module}
    return imports


def python_imports(package: Path) -> dict[Path, set[Path]]:
    """For each file of a package, those that it imports."""
    pattern = re.compile(rf"^\s*from (?:{package.name})?\.?(\w*) import \(?([\w, \n]+)", re.M)
    return {
        file: {
            package / f"{name}.py"
            for module, names in pattern.findall(file.read_text(encoding="utf-8"))
            for name in ([module] if module else re.findall(r"\w+", names))
            if (package / f"{name}.py").exists()
        }
        for file in package.glob("*.py")
    }


def circles(imports: dict[Path, set[Path]]) -> list[list[Path]]:
    """The groups of files in which each leads to every other."""

    def reach(start: Path) -> set[Path]:
        seen, ahead = set(), list(imports[start])
        while ahead:
            if (file := ahead.pop()) not in seen:
                seen.add(file)
                ahead += imports[file]
        return seen

    reached = {file: reach(file) for file in imports}
    groups = {tuple(sorted(b for b in reached[a] if a in reached[b])) for a in imports}
    return sorted(list(group) for group in groups if len(group) > 1)


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.parent.name)
def test_a_crate_has_no_circle(source):
    assert circles(rust_imports(source)) == []


def test_the_python_package_has_no_circle():
    imports = python_imports(ROOT / "python/driftline")
    assert any(imports.values())
    assert circles(imports) == []


def test_a_circle_is_found_through_a_re_export_and_a_parent(tmp_path):
    files = {
        "lib.rs": "mod a; mod b; mod c; pub use a::A; pub use c::C;",
        "a.rs": "use crate::b::{B, Other}; pub struct A(B);",
        "b/mod.rs": "mod inner; pub struct B(inner::Inner);",
        "b/inner.rs": "pub struct Inner(crate::A);",
        "c.rs": "use crate::A; // as crate::b says\npub struct C(A);",
    }
    (tmp_path / "b").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    circle = [tmp_path / name for name in ["a.rs", "b/inner.rs", "b/mod.rs"]]
    assert circles(rust_imports(tmp_path)) == [circle]

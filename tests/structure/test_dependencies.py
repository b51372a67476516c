"""The rules of docs/architecture.md about what may depend on what."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = [
    "bench",
    "bindings",
    "docgen",
    "examples",
    "generators",
    "io",
    "models",
    "runtime",
    "schedules",
    "tests",
    "text",
    "tools",
]
CPP = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".h", ".c", ".cpp", ".cu")
}
PUBLIC = {name.split("/include/")[1]: name for name in CPP if "/include/" in name}
INCLUDES = {
    name: {PUBLIC.get(found, found) for found in re.findall(r'(?m)^#include ["<](.*)[">]', text)} & CPP.keys()
    for name, text in CPP.items()
}


def circle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_no_header_includes_itself_through_others():
    assert sum(map(len, INCLUDES.values())) > 1000
    assert circle_in(INCLUDES) is None


def test_no_folders_include_each_other():
    folders = {}
    for name, included in INCLUDES.items():
        own = Path(name).parent
        folders.setdefault(own, set()).update({Path(other).parent for other in included} - {own})
    assert circle_in(folders) is None


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("generators/", r"generators/|schedules/|runtime/include/"),
        ("schedules/", r"schedules/|generators/compiler/passes/"),
        ("runtime/core/", r"runtime/(include|core)/"),
        ("runtime/", r"runtime/|generators/.*/((block_|gpu_|panel_)?constants|variants)\.h"),
        ("io/", r"io/|runtime/(include|core|init)/"),
        ("models/", r"models/|text/include/|io/|runtime/(include|core)/"),
        ("text/", r"text/|io/|runtime/(include|core|dispatch)/"),
    ],
)
def test_a_folder_includes_only_what_lies_below_it(folder, allowed):
    pairs = [
        (name, other) for name, included in INCLUDES.items() if name.startswith(folder) for other in included
    ]
    assert pairs
    assert [pair for pair in pairs if not re.match(allowed, pair[1])] == []


def test_only_the_compiler_uses_halides_internals():
    users = {
        name
        for name, text in CPP.items()
        if re.search(r"\bInternal::|namespace (Halide::)?Internal\b|Halide::Internal", text)
    }
    assert users
    assert [
        name for name in sorted(users) if not name.startswith(("generators/compiler/", "tests/passes/"))
    ] == []


def imports_under(folder):
    """Every import counts, even one inside a function. A module that the build makes has no file here."""
    modules = {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path
        for path in folder.rglob("*.py")
    }
    built = {
        "raglan._core",
        "raglan._initializers",
        "raglan._ops",
        "raglan.gradients",
        "raglan.torch._functions",
    }
    graph = {}
    for module, path in modules.items():
        found = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                found |= {name if name in modules or name in built else node.module for name in names}
        graph[module] = found & modules.keys()
    return graph


@pytest.mark.parametrize("folder", ["bindings/python", "tools", "bench/peers"])
def test_no_python_modules_import_each_other(folder):
    graph = imports_under(ROOT / folder)
    assert any(graph.values())
    assert circle_in(graph) is None

"""Lists the public interfaces with one line per guarantee, so that a compatible change only adds lines.

`make interface` runs this to bring interface/*.txt up to date. It refuses to drop a line.
"""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

from cxxheaderparser.simple import parse_string

import raglan

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RAGLAN_BUILD", ROOT / "build"))
LISTINGS = Path(__file__).with_name("interface")


def output_of(*command, text=None):
    return subprocess.check_output(command, input=text, text=True)


def in_c():
    dlpack = re.search("RAGLAN_DLPACK_INCLUDE_DIR:.*=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    folders = [ROOT / "bindings/c/include", ROOT / "runtime/include", BUILD / "generated/include", dlpack]
    command = ["cc", "-E", "-P", "-dD", *(f"-I{folder}" for folder in folders), "-"]
    raw = output_of(
        *command, text="#include <raglan/c_api.h>\n#include <raglan/c/encoder.h>\n#include <raglan/c/io.h>"
    )
    code = " ".join(re.sub(r"(?m)^#.*", "", raw).split()).replace("( ", "(")
    yield from re.findall(r'visibility\("default"\)\)\) ([^;]*);', code)
    yield from re.findall(r"typedef (?:int32_t|struct \w+) raglan_\w+", code)
    for name, body in re.findall(r"struct (raglan_\w+) \{ ([^}]*?); \}", code):
        members = body.split("; ")
        if members[0] != "uint32_t fields":  # Without this mask, the library cannot detect added members.
            yield f"{name} has {len(members)} members"
        yield from (f"{name} #{place} {member}" for place, member in enumerate(members))
    for body in re.findall(r"enum \{ (RAGLAN_[^}]*?),? \}", code):
        for place, constant in enumerate(body.split(", ")):
            yield constant if "=" in constant else f"{constant} = {place}"
    for name, body in re.findall(r"(?m)^#define (RAGLAN_\w+_OPTIONS) \{\d+, (.*)\}$", raw):
        values = re.findall(r"\{.*?\}|[^,{ ]+", body)
        yield from (f"{name} #{place} = {value}" for place, value in enumerate(values, 1))


def name_in(node):
    return node.segments[-1].name


def function_line(scope, function):
    returned = f" -> {function.return_type.format()}" if function.return_type else ""
    parameters = ", ".join(parameter.format() for parameter in function.parameters)
    marks = [mark for mark in ("static", "explicit", "const", "virtual") if getattr(function, mark, False)]
    marks += ["noexcept"] if function.noexcept else []
    return " ".join([f"{scope}::{name_in(function.name)}({parameters}){returned}", *marks])


def members_of(scope, node):
    """Yields the listing's lines for the public members of a namespace or a class."""

    def public(kind):
        return [item for item in getattr(node, kind, []) if getattr(item, "access", None) in (None, "public")]

    yield from (function_line(scope, function) for function in public("functions") + public("methods"))
    yield from (
        f"{scope}::{name_in(variable.name)}: {variable.type.format()}" for variable in public("variables")
    )
    yield from (f"{scope}::{alias.alias} = {alias.type.format()}" for alias in public("using_alias"))
    yield from (f"concept {scope}::{concept.name}" for concept in public("concepts"))
    for place, field in enumerate(field for field in public("fields") if not field.static):
        default = f" = {field.value.format()}" if field.value else ""
        yield f"{scope} #{place} {field.type.format()} {field.name}{default}"
    for enum in public("enums"):
        for place, constant in enumerate(enum.values):
            value = constant.value.format() if constant.value else place
            yield f"{scope}::{name_in(enum.typename)}::{constant.name} = {value}"
    for inner in node.classes:
        declared = inner.class_decl
        if declared.access in (None, "public"):
            name = f"{scope}::{name_in(declared.typename)}"
            yield " : ".join([name, *(base.typename.format() for base in declared.bases)])
            yield from members_of(name, inner)
    for name, inner in getattr(node, "namespaces", {}).items():
        yield from members_of(f"{scope}::{name}".removeprefix("::"), inner)


def in_cpp():
    for folder in [*ROOT.glob("*/include"), BUILD / "generated/include"]:
        for header in folder.rglob("*.h"):
            if header.parent.name != "c":
                yield f"#include <{header.relative_to(folder)}>"
                code = re.sub(r"(?m)^#.*|RAGLAN_API|\[\[.*?\]\]", "", header.read_text())
                yield from members_of("", parse_string(code).namespace)


def parameters_of(name, function):
    """Lists a function's parameters. The required parameters share one line, since none may be added."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    required = len(positional) - len(given.defaults)
    keywords = list(zip(given.kwonlyargs, given.kw_defaults, strict=True))
    names = [parameter.arg for parameter in positional[:required] if parameter.arg not in ("self", "cls")]
    yield f"{name}({', '.join([*names, *(f'{each.arg}=' for each, default in keywords if default is None)])})"
    for place, (parameter, default) in enumerate(
        zip(positional[required:], given.defaults, strict=True), len(names)
    ):
        yield f"{name} #{place} {parameter.arg}={ast.unparse(default)}"
    yield from (
        f"{name} {parameter.arg}={ast.unparse(default)}" for parameter, default in keywords if default
    )


def definition_lines(name, node, classes):
    if isinstance(node, ast.FunctionDef):
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        if ".setter" in decorators:
            yield f"{name} can be set"
        else:
            yield from [name] if "property" in decorators else parameters_of(name, node)
        return
    yield f"class {name}"
    for base in map(ast.unparse, node.bases):
        yield from (
            definition_lines(name, classes[base], classes) if base in classes else [f"{name} is a {base}"]
        )
    fields = [item for item in node.body if isinstance(item, ast.AnnAssign) and item.target.id[0] != "_"]
    if "NamedTuple" in map(ast.unparse, node.bases):
        yield f"{name} has {len(fields)} members"
    for place, field in enumerate(fields):
        yield f"{name} #{place} {field.target.id}" + (f"={ast.unparse(field.value)}" if field.value else "")
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and not re.match("_[^_]|__[gs]etattr__", method.name):
            yield from definition_lines(f"{name}.{method.name}", method, classes)


def in_python():
    package = BUILD / "python/raglan"
    sources = {
        "raglan": [
            "_core.pyi",
            "_ops.pyi",
            "_devices.py",
            "_errors.py",
            "_frozen.py",
            "_layers.py",
            "_text/batches.py",
            "_text/encoder.py",
            "_text/network.py",
            "_text/reranking.py",
            "_text/tasks.py",
            "_text/text_network.py",
            "_text/tokenizer.py",
            "_types.py",
        ],
        "raglan.init": ["init.py", "_initializer.py", "_initializers.py"],
        "raglan.io": ["io.py"],
        "raglan.gradients": ["gradients.pyi"],
        "raglan.torch": [path.relative_to(package) for path in sorted(package.glob("torch/*.py"))],
    }
    for module, files in sources.items():
        nodes = [node for file in files for node in ast.parse((package / file).read_text()).body]
        definitions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        classes = {node.name: node for node in definitions if isinstance(node, ast.ClassDef)}
        if module == "raglan.torch":  # Importing it needs PyTorch.
            lists = [node.value for node in nodes if ast.unparse(node).startswith("__all__ = ")]
            names = [name for each in lists for name in ast.literal_eval(each)]
        else:
            names = sys.modules[module].__all__
        for name in names:
            found = [node for node in definitions if node.name == name]
            yield from [] if found else [f"{module}.{name}"]
            for node in found:
                yield from definition_lines(f"{module}.{name}", node, classes)


def in_commands():
    """Lists the commands' flags. `raglan run` derives its flags from the operators, so a few are enough."""
    program = {"raglan": [BUILD / "bin/raglan"], "raglan-tune": [BUILD / "bin/raglan-tune"]}
    program["python"] = [sys.executable]
    commands = ["raglan", "raglan-tune", "python -m raglan embed", "python -m raglan search"]
    commands += [f"raglan {command}" for command in ("devices", "eval", "help", "ops", "show")]
    commands += [f"raglan run {op}" for op in ("concat", "sequence_pool", "shrink_rnn_memory")]
    for command in commands:
        first, *rest = command.split()
        text = output_of(*program[first], *rest, "--help")
        yield from (
            f"{command} {flag}" for flag in re.findall(r"(?:^ +|, ?)(--?[a-z][-\w]*)", text, re.MULTILINE)
        )


INTERFACES = {"c": in_c, "cpp": in_cpp, "python": in_python, "commands": in_commands}


def listed(name):
    return set((LISTINGS / f"{name}.txt").read_text().splitlines())


def main():
    print(f"Listing the interfaces of Raglan {raglan.__version__}")
    for name, lines in INTERFACES.items():
        current = set(lines())
        if lost := sorted(listed(name) - current):
            sys.exit("\n  ".join([f"These have changed or gone from {name}.txt:", *lost]))
        (LISTINGS / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(current)))


if __name__ == "__main__":
    main()

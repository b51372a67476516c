"""Writes the reference pages of the classes, in docs/classes/, from their Python source and their headers.

With --check it writes nothing, and fails if a page is out of date.
"""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

import raglan

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "bindings/python/raglan"


class Page(NamedTuple):
    manual: str
    python_classes: list[str]
    cpp_headers: list[str]
    c_header: str
    c_functions: str = "raglan_"
    """A regular expression for the declarations of `c_header` that belong on this page."""


PAGES = {
    "Tensor": Page(
        "[From Python](../python.md)", ["Tensor"], ["tensor.h"], "handles.h", r"raglan_tensor_(?!list)"
    ),
    "Lod": Page("[LoD](../lod.md)", ["Lod"], ["lod.h"], "handles.h", "raglan_lod_"),
    "Encoder": Page(
        "[Sentence embeddings](../encoders.md)",
        ["Encoder", "Windows"],
        ["text_encoder.h", "encoder.h"],
        "encoder.h",
    ),
    "Tokenizer": Page(
        "[Tokenizing](../tokenizing.md)", ["Tokenizer", "Tokens"], ["tokenizer.h"], "tokenizer.h"
    ),
}


def members_of(node: ast.ClassDef, classes: dict[str, ast.ClassDef]) -> Iterator[ast.stmt]:
    yield from node.body[1:] if ast.get_docstring(node) else node.body
    for base in map(ast.unparse, node.bases):
        if base in classes:
            yield from members_of(classes[base], classes)


def parameters_of(given: ast.arguments) -> Iterator[str]:
    def text(parameter: ast.arg, default: ast.expr | None = None) -> str:
        name = parameter.arg if parameter.arg == "cls" else ast.unparse(parameter)
        return f"{name} = {ast.unparse(default)}" if default else name

    positional = [*given.posonlyargs, *given.args]
    yield from map(text, positional, [None] * (len(positional) - len(given.defaults)) + [*given.defaults])
    if given.kwonlyargs:
        yield "*"
        yield from map(text, given.kwonlyargs, given.kw_defaults)
    if given.kwarg:
        yield f"**{text(given.kwarg)}"


def signature_of(method: ast.FunctionDef) -> str:
    parameters = [each.replace("'", '"') for each in parameters_of(method.args)]
    result = f" -> {ast.unparse(method.returns)}" if method.returns else ""
    one_line = f"def {method.name}({', '.join(parameters)}){result}:"
    lines = "".join(f"    {each},\n" for each in parameters)
    return one_line if len(one_line) <= 106 else f"def {method.name}(\n{lines}){result}:"


def docstring_of(member: object) -> str:
    # nanobind starts a docstring with a signature of its own.
    text = re.sub(r"\A\w*\(.*", "", inspect.cleandoc(member.__doc__ or "")).strip()
    return '"""' + text + ("\n" if "\n" in text else "") + '"""' if text else ""


def python_class(name: str, classes: dict[str, ast.ClassDef]) -> str:
    """The signatures come from the source, and the docstrings from the built package."""
    built = getattr(raglan, name)
    members = members_of(classes[name], classes)
    blocks = [docstring_of(built)]
    for member in sorted(members, key=lambda each: getattr(each, "name", "") != "load"):
        if isinstance(member, ast.FunctionDef):
            if isinstance(member.body[0], ast.Raise) or re.match("_[^_]|__repr__", member.name):
                continue
            decorators = [f"@{ast.unparse(each)}\n" for each in member.decorator_list]
            start = "".join(each for each in decorators if each[1] != "_") + signature_of(member)
            has_docstring = not member.name.startswith("__") and ".setter" not in start
            docstring = docstring_of(getattr(built, member.name)) if has_docstring else ""
            blocks.append(start + ("\n" + indent(docstring, "    ") if docstring else " ..."))
        elif isinstance(member, ast.Expr):
            blocks[-1] += f'\n"""{ast.literal_eval(member.value)}"""'
        elif not ast.unparse(member).startswith("_"):
            blocks.append(ast.unparse(member))
    return f"class {name}:\n" + indent("\n\n".join(blocks).replace("_Self", name), "    ")


def cpp_header(name: str) -> str:
    (path,) = ROOT.glob(f"*/include/raglan/{name}")
    body = path.read_text().split("namespace raglan {\n", 1)[1].rsplit("}  // namespace", 1)[0]
    body = re.sub(r"(?ms)\n^ private:.*?^};", "};", body)
    body = re.sub(
        r"(?ms) (?:const )?noexcept \{\n.*?^  \}", lambda found: found[0].split(" {")[0] + ";", body
    )
    return f"#include <raglan/{name}>\n\n" + re.sub(r"RAGLAN_API |\[\[nodiscard\]\] ", "", body).strip()


def c_header(name: str, wanted: str) -> str:
    text = (ROOT / "bindings/c/include/raglan/c" / name).read_text()
    body = text.split("#endif\n", 1)[1].rsplit("#ifdef __cplusplus", 1)[0]
    paragraphs = [each for each in body.strip().split("\n\n") if re.search(rf"[ *]{wanted}\w*[(;]", each)]
    declarations = re.sub(r"(?m)^ {20,}", "    ", "\n\n".join(paragraphs)).replace("RAGLAN_API ", "")
    return f"#include <raglan/c/{name}>\n\n{declarations}"


def text_of(title: str, page: Page, classes: dict[str, ast.ClassDef]) -> str:
    sections = [
        ("Python", "py", "\n\n\n".join(python_class(name, classes) for name in page.python_classes)),
        ("C++", "cpp", "\n\n".join(map(cpp_header, page.cpp_headers))),
        ("C", "c", c_header(page.c_header, page.c_functions)),
    ]
    start = f"<!-- Generated by docgen/classes.py. -->\n\n# {title}\n\n{page.manual} has examples.\n"
    return start + "".join(
        f"\n## {heading}\n\n```{language}\n{code}\n```\n" for heading, language, code in sections
    )


def main() -> None:
    sources = [PACKAGE / "_core.pyi", *(PACKAGE / "_text").glob("*.py")]
    nodes = [node for path in sources for node in ast.parse(path.read_text()).body]
    classes = {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}
    for title, page in PAGES.items():
        path, text = ROOT / f"docs/classes/{title.lower()}.md", text_of(title, page, classes)
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date; run make docs")


if __name__ == "__main__":
    main()

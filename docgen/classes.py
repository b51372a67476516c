"""Writes the reference pages of the classes, in docs/classes/, from their Python source and their headers.

With --check it writes nothing, and fails if a page is out of date.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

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
    for base in map(ast.unparse, node.bases):
        if base in classes:
            yield from members_of(classes[base], classes)
    yield from node.body[1:] if ast.get_docstring(node) else node.body


def signature_of(method: ast.FunctionDef, indent: str = "    ") -> str:
    given = method.args
    for parameters in [given.posonlyargs, given.args]:
        if parameters and parameters[0].arg == "cls":
            parameters[0].annotation = None
    result = f" -> {ast.unparse(method.returns)}" if method.returns else ""
    # Commas within a type's brackets do not separate parameters.
    parameters_text = re.sub(r"(: [^=,]+(?:\[.*?\])?[^=,]*)=", r"\1 = ", ast.unparse(given))
    one_line = f"{indent}def {method.name}({parameters_text}){result}:"
    if len(one_line) <= 110:
        return one_line
    lines = "".join(f"{indent}    {each},\n" for each in re.split(r", (?=\*|\w+: )", parameters_text))
    return f"{indent}def {method.name}(\n{lines}{indent}){result}:"


def python_class(name: str, classes: dict[str, ast.ClassDef]) -> str:
    def docstring(text: str | None) -> str:
        return (
            '\n        """' + text.replace("\n", "\n        ").replace("        \n", "\n") + '"""'
            if text
            else " ..."
        )

    summary = ast.get_docstring(classes[name])
    lines = [f"class {name}:", *([f'    """{summary}"""'] if summary else [])]
    for member in members_of(classes[name], classes):
        if isinstance(member, ast.FunctionDef):
            only_raises = isinstance(member.body[0], ast.Raise)
            if only_raises or re.match("_[^_]|__repr__", member.name):
                continue
            decorators = [ast.unparse(each) for each in member.decorator_list]
            lines += [f"    @{each}" for each in decorators if not each.startswith("_")]
            lines.append(signature_of(member).replace("_Self", name) + docstring(ast.get_docstring(member)))
        elif isinstance(member, ast.Expr):
            lines.append(f'    """{ast.literal_eval(member.value)}"""')
        elif not ast.unparse(member).startswith("_"):
            lines.append(f"    {ast.unparse(member)}")
    return "\n".join(lines)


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
        ("Python", "python", "\n\n\n".join(python_class(name, classes) for name in page.python_classes)),
        ("C++", "cpp", "\n\n".join(map(cpp_header, page.cpp_headers))),
        ("C", "c", c_header(page.c_header, page.c_functions)),
    ]
    start = f"<!-- docgen/classes.py writes this page from the source. -->\n\n# {title}\n\n{page.manual} has examples.\n"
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

"""MkDocs hooks. They add the home page, the reference's menu, and all that the site needs offline."""

import json
import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

HERE = Path(__file__).parent
KATEX = Path(os.environ.get("KATEX_DIR", "/usr/share/javascript/katex"))
WIDE_PAGES = {"reference/names.md", "reference/support.md"}


def reference_menu(index: str) -> list[object]:
    menu: list[object] = [{"Overview": "reference/index.md"}, "reference/support.md", "reference/names.md"]
    for section in index.split("\n## ")[1:]:
        names = re.findall(r"^\| \[`(\w+)`\]", section, re.MULTILINE)
        if names:
            menu.append({section.splitlines()[0]: [{name: f"reference/{name}.md"} for name in names]})
    return menu


def on_config(config: MkDocsConfig) -> None:
    index = Path(config.docs_dir, "reference/index.md").read_text(encoding="utf-8")
    for entry in config.nav or []:
        if "Reference" in entry:
            entry["Reference"] = reference_menu(index)


def offline_search(files: Files) -> str:
    """Returns a script that makes search work when the site is opened from the disk.

    Browsers refuse to start a worker from a file: URL, so the script starts it from a blob of its source.
    Material downloads its own polyfill for this, unless a script has "iframe-worker" in its name.
    """
    worker = next(file for file in files if re.search(r"workers/search\..*\.js$", file.src_uri))
    return f"""if (location.protocol === "file:") {{
  const url = URL.createObjectURL(new Blob([{json.dumps(worker.content_string)}]));
  window.Worker = class extends Worker {{ constructor() {{ super(url); }} }};
}}
"""


def on_files(files: Files, config: MkDocsConfig) -> None:
    if not (KATEX / "katex.min.js").is_file():
        raise PluginError(f"KaTeX is not in {KATEX}. Install libjs-katex, or set KATEX_DIR.")
    readme = Path(config.docs_dir).with_name("README.md").read_text(encoding="utf-8")
    added: dict[str, str | bytes] = {
        "index.md": readme.replace("](docs/", "]("),
        "assets/iframe-worker.js": offline_search(files),
    }
    for name in ["formulas.js", "site.css"]:
        added[f"assets/{name}"] = (HERE / name).read_bytes()
    for path in [KATEX / "katex.min.js", KATEX / "katex.min.css", *KATEX.glob("fonts/*.woff2")]:
        added[f"assets/katex/{path.relative_to(KATEX)}"] = path.read_bytes()
    for name, content in added.items():
        files.append(File.generated(config, name, content=content))


def on_page_markdown(markdown: str, page: Page, **_: object) -> None:
    if page.file.src_uri in WIDE_PAGES:
        page.meta["hide"] = ["toc"]

"""Runs clang-format, clang-tidy, ruff and mypy. `make lint` installs them and calls this."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
TOOLS = Path(sys.executable).parent

# clang-tidy is slow, so by default it reads only the newest of the files that the last commits changed.
RECENT_COMMITS = 20
MOST_RECENT_SOURCES = 250


def git(*arguments: str) -> list[str]:
    output = subprocess.run(["git", *arguments], cwd=ROOT, check=True, capture_output=True, text=True).stdout
    return [name for name in output.splitlines() if (ROOT / name).is_file()]


def ending_in(names: Iterable[str], *suffixes: str) -> list[str]:
    return [name for name in names if name.endswith(suffixes)]


def passes(tool: str, *arguments: str) -> bool:
    result = subprocess.run([TOOLS / tool, *arguments], cwd=ROOT, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def readers_of(sources: list[str]) -> dict[str, list[str]]:
    """For each file, the sources that the compiler read it for. A source is its own first."""
    readers = {source: [source] for source in sources}
    listing = subprocess.check_output([TOOLS / "ninja", "-C", BUILD, "-t", "deps"], text=True)
    for block in listing.split("\n\n"):
        files = re.findall(rf"(?m)^ +{re.escape(str(ROOT))}/(?!build/|\.tools/)(.*)", block)
        for header in files[1:] if files and files[0] in sources else []:
            readers.setdefault(header, []).append(files[0])
    return readers


def lately_changed(sources: list[str]) -> list[str]:
    """Newest first. A header is checked through a source that includes it."""
    changed = git("diff", "--name-only", "HEAD") + git("ls-files", "--others", "--exclude-standard")
    changed += git("log", f"-{RECENT_COMMITS}", "--name-only", "--format=")
    readers = readers_of(sources)
    chosen: dict[str, None] = {}
    for name in ending_in(changed, ".c", ".cpp", ".h"):
        if not any(reader in chosen for reader in readers.get(name, [])):
            chosen.update(dict.fromkeys(readers.get(name, [])[:1]))
    return list(chosen)[:MOST_RECENT_SOURCES]


def write_clang_database() -> Path:
    """The build's commands, less the precompiled headers, which only their own compiler reads."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    for entry in commands:
        entry["command"] = re.sub(r'-Winvalid-pch .*cmake_pch\.hxx"?', "", entry["command"])
    folder = BUILD / "lint"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    return folder


def tidy(sources: list[str]) -> bool:
    print(f"clang-tidy: {len(sources)} files", flush=True)
    database = write_clang_database()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(
            pool.map(lambda source: passes("clang-tidy", "--quiet", f"-p={database}", source), sources)
        )
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sources", nargs="*", help="the sources for clang-tidy; by default those lately changed"
    )
    parser.add_argument("--all", action="store_true", help="run clang-tidy on every source")
    parser.add_argument(
        "--format", action="store_true", help="only rewrite the files in the project's format"
    )
    options = parser.parse_args()

    files = git("ls-files", "--cached", "--others", "--exclude-standard")
    cpp, python = ending_in(files, ".c", ".cpp", ".cu", ".h"), ending_in(files, ".py", ".pyi")
    if options.format:
        return 0 if passes("clang-format", "-i", *cpp) and passes("ruff", "format", *python) else 1

    sources = ending_in(files, ".c", ".cpp")
    results = [
        passes("clang-format", "--dry-run", "--Werror", *cpp),
        passes("ruff", "format", "--diff", *python),
        passes("ruff", "check", *python),
        # The package is whole only in the build folder, where its generated parts join it.
        passes(
            "mypy",
            "build/python/raglan",
            *(name for name in python if not name.startswith(("bindings/", "tests/"))),
        ),
        tidy(sources if options.all else options.sources or lately_changed(sources)),
    ]
    print("Lint passed" if all(results) else "Lint failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

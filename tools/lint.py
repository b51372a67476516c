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

# clang-tidy takes over 10 minutes to read every source. This file names a commit whose sources have all
# passed, and by default clang-tidy reads everything that has changed since. `--record` moves it forward.
LAST_TIDIED = ROOT / ".ci/tidied"
# A change to one of these can give any source a new finding.
SETTINGS = {".clang-tidy", "cmake/requirements-lint.txt"}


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


def includers_of(cpp: list[str]) -> dict[str, list[str]]:
    """For each header, the files that include it directly."""
    public = {name.split("/include/")[1]: name for name in cpp if "/include/" in name}
    includers: dict[str, list[str]] = {}
    for name in cpp:
        for header in re.findall(r'(?m)^#include ["<](.*)[">]', (ROOT / name).read_text()):
            includers.setdefault(public.get(header, header), []).append(name)
    return includers


def sources_reading(name: str, includers: dict[str, list[str]]) -> list[str]:
    """The sources that are this file or include it, nearest first."""
    files = [name]
    for file in files:
        files += [other for other in includers.get(file, []) if other not in files]
    return ending_in(files, ".c", ".cpp")


def changed_since(commit: str) -> list[str] | None:
    """The files that differ from `commit`, other than by their names. None if this clone lacks the commit."""
    try:
        changes = git("diff", "--name-only", "--find-renames=100%", "--diff-filter=r", commit, "--")
    except subprocess.CalledProcessError:
        return None
    return changes + git("ls-files", "--others", "--exclude-standard")


def files_to_tidy(cpp: list[str]) -> list[str]:
    changed = changed_since(LAST_TIDIED.read_text().strip())
    return cpp if changed is None or SETTINGS & set(changed) else changed


def sources_covering(files: list[str], cpp: list[str]) -> list[str]:
    """What clang-tidy must be given to read `files`. A header is read through a source that includes it."""
    chosen = ending_in(files, ".c", ".cpp")
    includers = includers_of(cpp)
    for header in ending_in(files, ".h"):
        readers = sources_reading(header, includers)
        if not set(readers) & set(chosen):
            # Only generated code includes some headers, and clang-tidy can read those by themselves.
            chosen.append(readers[0] if readers else header)
    return chosen


def write_clang_database() -> Path:
    """The build's commands as clang-tidy needs them: one for each source, and with no precompiled headers."""
    commands = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        command = re.sub(r'-Winvalid-pch .*cmake_pch\.hxx"?', "", entry["command"])
        unit = entry["file"]
        files = re.findall(r'#include "(.*)"', Path(unit).read_text()) if "/Unity/" in unit else [unit]
        commands += [entry | {"file": file, "command": command.replace(unit, file)} for file in files]
    folder = BUILD / "lint"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    return folder


def record() -> bool:
    if subprocess.check_output(["git", "status", "--porcelain"], cwd=ROOT):
        print("Commit your changes first: --record names a commit")
        return False
    LAST_TIDIED.write_bytes(subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT))
    print(f"Now commit {LAST_TIDIED.relative_to(ROOT)}")
    return True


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
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--only", nargs="+", metavar="SOURCE", help="run clang-tidy on just these")
    what.add_argument("--all", action="store_true", help="run clang-tidy on every source")
    what.add_argument("--record", action="store_true", help="if all passes, note this commit in .ci/tidied")
    what.add_argument("--format", action="store_true", help="only rewrite the files in the project's format")
    options = parser.parse_args()

    files = git("ls-files", "--cached", "--others", "--exclude-standard")
    cpp, python = ending_in(files, ".c", ".cpp", ".cu", ".h"), ending_in(files, ".py", ".pyi")
    if options.format:
        return 0 if passes("clang-format", "-i", *cpp) and passes("ruff", "format", *python) else 1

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
        tidy(options.only or sources_covering(cpp if options.all else files_to_tidy(cpp), cpp)),
    ]
    print("Lint passed" if all(results) else "Lint failed")
    return 0 if all(results) and (not options.record or record()) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Adds the C interface of a build to the list of what may never change: c_interface.py [BUILD_FOLDER]"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ROOT / "tests/package/released_c_interface.txt"


def declarations(*include_folders):
    """Each function whole, and each struct and enum without its end, where it may grow."""
    command = ["cc", "-E", "-P", *(f"-I{folder}" for folder in include_folders), "-"]
    code = subprocess.check_output(command, input="#include <raglan/c_api.h>", text=True)
    code = " ".join(code.split()).replace("( ", "(")
    functions = re.findall(r'visibility\("default"\)\)\) ([^;]*;)', code)
    return functions + re.findall(r"(struct raglan_\w+ \{[^}]*?|enum \{ RAGLAN_[^}]*?),? \}", code)


def lost(current):
    return [
        old for old in RELEASED.read_text().splitlines() if not any(new.startswith(old) for new in current)
    ]


if __name__ == "__main__":
    build = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build"
    dlpack = re.search("RAGLAN_DLPACK_INCLUDE_DIR:.*=(.*)", (build / "CMakeCache.txt").read_text())[1]
    current = declarations(
        ROOT / "bindings/c/include", ROOT / "runtime/include", build / "generated/include", dlpack
    )
    if lost(current):
        sys.exit("These have changed or gone:\n" + "\n".join(lost(current)))
    RELEASED.write_text("".join(f"{line}\n" for line in sorted(current)))

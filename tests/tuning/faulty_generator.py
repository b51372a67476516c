"""Stands in for the generator of reduce_column, and spoils the candidates with some values of a knob."""

import re
import subprocess
import sys
from pathlib import Path

compiler, generator, *words = sys.argv[1:]
subprocess.run([generator, *words], check=True)
folder = Path(words[1])
group = int(re.search(r"segments_per_group (\d+)", (folder / "merged.knobs").read_text())[1])
if "--select" in words or group == 128:
    sys.exit()
if group == 256:
    sys.exit("a planted compile error")

(code,) = folder.glob("reduce_column.*.o")
symbols = set(re.findall(rb"raglankernel_reduce_column_\w+", code.read_bytes()))
body = {16: "", 32: "__builtin_trap();", 64: 'for (;;) __asm__ volatile("");'}[group]
source = "".join(f'extern "C" int {symbol.decode()}() {{ {body} return 0; }}\n' for symbol in symbols)
subprocess.run([compiler, "-xc++", "-c", "-fPIC", "-o", code, "-"], input=source, text=True, check=True)

"""The interpreter may exit while a daemon thread is inside a call."""

import subprocess
import sys

import pytest

PROGRAM = """
import threading, time, numpy, raglan
x = numpy.ones((300, 300), "float32")
def work():
    while True: {}
for _ in range(3): threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
"""


@pytest.mark.parametrize(
    "call",
    [
        "raglan.matmul(x, x)",
        "raglan.relu([x[0]] * 2000)",
        "raglan.Tensor(x).copy()",
        "raglan.init.fill(x, raglan.init.Custom(lambda *_: time.sleep(0.001)))",
    ],
)
def test_the_exit_is_clean(call):
    result = subprocess.run([sys.executable, "-c", PROGRAM.format(call)], capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (0, b"")

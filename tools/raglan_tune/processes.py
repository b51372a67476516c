"""Runs child processes, so that none outlives its time limit or the tuner."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from raglan_tune.errors import Rejection

_running: set[int] = set()


def _kill(group: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def kill_all() -> None:
    for group in list(_running):
        _kill(group)


def output_of(command: Sequence[str | Path], failure: str, seconds: float, given: str = "") -> str:
    """Runs `command` in its own process group, so that Ctrl-C does not look like a crash of the child."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, errors="replace", start_new_session=True
    ) as process:
        _running.add(process.pid)
        try:
            output, errors = process.communicate(given, seconds)
        except subprocess.TimeoutExpired:
            raise Rejection("hung", f"{Path(command[0]).name} took over {seconds:.0f} s") from None
        finally:
            if process.returncode is None:
                _kill(process.pid)
            _running.remove(process.pid)
    if process.returncode != 0:
        ending = signal.strsignal(-process.returncode) if process.returncode < 0 else None
        raise Rejection(failure, " ".join(errors.split())[:300] or ending or f"status {process.returncode}")
    return output

"""The knobs of each schedule, as schedules/FAMILY/knobs.h declares them.

The build imports this module, so it may use only the standard library.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

CPU_TARGETS = ["sse41", "avx2", "avxvnni", "avx512", "avx512vnni", "avx512bf16", "amx", "neon", "dotprod"]

# A value for each knob, in order.
Point: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Knob:
    name: str
    default: int
    values: tuple[int, ...]


@dataclass(frozen=True)
class Space:
    family: str
    shape: str
    on_gpu: bool
    knobs: tuple[Knob, ...]

    @property
    def name(self) -> str:
        return f"{self.family}/{self.shape}"

    @property
    def default(self) -> Point:
        return self.point_of({})

    def has_entry(self, name: str) -> bool:
        """Whether `name` is that of this schedule's entry for some dtype and target."""
        dtype = r"b?float\d+|u?int\d+|bool|\d+bit|any"
        target = "gpu" if self.on_gpu else "|".join(CPU_TARGETS)
        return re.fullmatch(f"{self.family}/({dtype})/({target})/{self.shape}", name) is not None

    def point_of(self, settings: dict[str, int]) -> Point:
        return tuple(settings.get(knob.name, knob.default) for knob in self.knobs)

    def settings_of(self, point: Point) -> dict[str, int]:
        return {knob.name: value for knob, value in zip(self.knobs, point, strict=True)}

    def changes_in(self, point: Point) -> list[str]:
        pairs = zip(self.knobs, point, strict=True)
        return [f"{knob.name}={value}" for knob, value in pairs if value != knob.default]


def read_spaces(list_knobs: Path) -> list[Space]:
    """Runs the build's `list_knobs` program, which prints a line for each knob."""
    knobs: dict[tuple[str, str, bool], list[Knob]] = {}
    for line in subprocess.check_output([list_knobs], text=True).splitlines():
        family, shape, backend, name, default, *values = line.split()
        knob = Knob(name, int(default), tuple(map(int, values)))
        knobs.setdefault((family, shape, backend == "gpu"), []).append(knob)
    return [Space(*key, tuple(found)) for key, found in knobs.items()]

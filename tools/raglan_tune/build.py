"""Compiles candidates with the generators of a build, and links them with its libraries."""

import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from raglan_tune import database, declared, processes
from raglan_tune.errors import UsageError
from raglan_tune.space import Point, Space, read_spaces
from raglan_tune.suites import SUITES, Suite

CORES = len(os.sched_getaffinity(0))
COMPILE_SECONDS = 300


@dataclass(frozen=True)
class Entry:
    """One schedule for one dtype and target, and the kernels that use it."""

    name: str
    space: Space
    kernels: tuple[str, ...]
    suite: Suite = field(repr=False, compare=False)


class Build:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.paths = json.loads((folder / "build.json").read_text())
        if not all(Path(self.paths[part]).exists() for part in ["trial", "entry", "describe_workloads"]):
            raise UsageError("this build is not complete; run make, or build the target raglan_tune")
        self.spaces = read_spaces(Path(self.paths["list_knobs"]))

    def settings(self, overlay: Path) -> database.Entries:
        """Returns the knobs that this build would use with `overlay` on top of its databases."""
        files = [*map(Path, self.paths["databases"]), *([overlay.resolve()] if overlay.exists() else [])]
        return database.merged(dict.fromkeys(files), self.spaces)

    def entries(self, dtype: str, target: str, extensions: Sequence[str] = ()) -> list[Entry]:
        """Returns the entries of the kernels that would run on a machine with those instruction sets."""
        side = "gpu" if target == "gpu" else "cpu"
        users: dict[str, list[str]] = {}
        for kernel in self.paths["generators"][side]:
            isas = self.paths["isas"][kernel] if side == "cpu" else []
            running = next((isa for isa in isas if isa == target or isa in extensions), target)
            for name in database.read_knob_file(Path(self.paths["kernels"], f"{kernel}.{side}.knobs")):
                if name.split("/")[2] == running:
                    users.setdefault(name, []).append(kernel)
        return [
            Entry(
                name,
                space,
                tuple(users[name]),
                declared.suite_for(self.paths["describe_workloads"], space.name, users[name]),
            )
            for space in self.spaces
            for key in [
                (space.name in SUITES and SUITES[space.name].kernel_dtype) or dtype,
                f"{dtype[-2:]}bit",
            ]
            for isa in [target, *extensions]
            if space.on_gpu == (side == "gpu")
            and (name := f"{space.family}/{key}/{isa}/{space.shape}") in users
        ]

    def fingerprint(self, entry: Entry) -> list[int]:
        """Returns a value that changes when the generators are rebuilt, which makes earlier timings stale."""
        generators = self.paths["generators"]["gpu" if entry.space.on_gpu else "cpu"]
        return [Path(generators[kernel]).stat().st_mtime_ns for kernel in entry.kernels]


class CandidateBuilder:
    """Builds the candidates of one entry. Those that differ only in host knobs share their kernel code."""

    def __init__(self, build: Build, entry: Entry, others: database.Entries, folder: Path) -> None:
        self.paths, self.entry, self.others, self.folder = build.paths, entry, others, folder
        self.side = "gpu" if entry.space.on_gpu else "cpu"

    def libraries(self, points: list[Point]) -> list[Path | Exception]:
        def attempt(point: Point) -> Path | Exception:
            try:
                return self.library(point)
            except Exception as error:
                return error

        with ThreadPoolExecutor(CORES) as pool:
            try:
                return list(pool.map(attempt, points))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                processes.kill_all()
                raise

    def library(self, point: Point, flags: tuple[str, ...] = (), kernels: Sequence[str] = ()) -> Path:
        """Builds a candidate's shared library. Candidates with the same code and data get the same file."""
        folder = self.folder / _digest(repr((point, flags)).encode())
        folder.mkdir(parents=True, exist_ok=True)
        entries = self.others | {self.entry.name: self.entry.space.settings_of(point)}
        database.write_knob_file(folder / "merged.knobs", entries)
        parts = [
            part for kernel in kernels or self.entry.kernels for part in self._parts(kernel, folder, flags)
        ]
        library = self.folder / f"{_digest(b''.join(part.read_bytes() for part in parts))}.so"
        if not library.exists():
            self._link(parts, folder / "library.so")
            (folder / "library.so").replace(library)
        return library

    def copy_of(self, library: Path) -> Path:
        """Copies a library to load it at another address. Timing the two copies measures the noise."""
        return Path(shutil.copy(library, library.with_suffix(".copy.so")))

    def _parts(self, kernel: str, folder: Path, flags: tuple[str, ...]) -> list[Path]:
        targets = (
            [f"--gpu-host={self.paths['gpu_host']}"]
            if self.side == "gpu"
            else [f"--isa={isa}" for isa in self.paths["isas"][kernel]]
        )
        command = [
            self.paths["generators"][self.side][kernel],
            kernel,
            folder,
            *targets,
            f"--tuning={folder}/merged.knobs",
        ]
        processes.output_of([*command, "--select"], "did not compile", COMPILE_SECONDS)
        read = database.read_knob_file(folder / f"{kernel}.{self.side}.knobs")[self.entry.name]
        code = self.folder / f"{kernel}.{_digest(repr((read, flags)).encode())}.o"
        if not code.exists():
            processes.output_of(
                [*command, f"--only={self.entry.name}", *flags], "did not compile", COMPILE_SECONDS
            )
            next(folder.glob(f"{kernel}.*.o")).replace(code)
        return [code] if self.side == "gpu" else [code, folder / f"{kernel}.knobs.cpp"]

    def _link(self, parts: list[Path], library: Path) -> None:
        """The linker takes the first definition of a kernel, so the archives supply only the others."""
        sources = [part.name for part in parts if part.suffix == ".cpp"]
        tables = library.with_name("tables.cpp")
        tables.write_text("".join(f'#include "{name}"\n' for name in sources))
        gpu = (
            ["-Wl,--whole-archive", self.paths["gpu_archive"], "-Wl,--no-whole-archive"]
            if self.side == "gpu"
            else []
        )
        command = [
            *(
                self.paths["compiler"],
                "-std=c++20",
                "-shared",
                "-fPIC",
                "-s",
                f"-I{self.paths['source']}",
                "-o",
                library,
            ),
            *self.paths["link_flags"].split(),
            "-Wl,--allow-multiple-definition,--exclude-libs=ALL,-Bsymbolic",
            *(part for part in parts if part.suffix != ".cpp"),
            *(tables, self.paths["entry"], *gpu, *self.paths["archives"], "-pthread"),
        ]
        processes.output_of(command, "did not link", COMPILE_SECONDS)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]

"""Divides the time budget among the entries, and stores each entry as soon as it is settled."""

import argparse
import math
import os
import signal
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from raglan_tune import arguments, database, subjects
from raglan_tune.baseline import against_adams
from raglan_tune.build import Build, CandidateBuilder, Entry
from raglan_tune.errors import Rejection, UsageError
from raglan_tune.journal import Journal
from raglan_tune.lengths import read_lengths
from raglan_tune.report import Progress, table
from raglan_tune.space import Point
from raglan_tune.trial import Machine
from raglan_tune.tuning import Outcome, Tuning
from raglan_tune.workload import Wishes, Workload, workload_of


@dataclass
class Task:
    entry: Entry
    workload: Workload
    start: Point | None
    journal: Journal

    @property
    def weight(self) -> float:
        """The task's share of the time, which grows with its knobs' values and not their combinations."""
        return 0 if self.is_done else 4 + sum(math.log2(len(knob.values)) for knob in self.entry.space.knobs)

    @property
    def is_done(self) -> bool:
        return bool(self.journal.events) and "outcome" in self.journal.events[-1]


class Run:
    def __init__(self, given: argparse.Namespace, build: Build, machine: Machine, scratch: Path) -> None:
        self.given, self.build, self.machine, self.scratch = given, build, machine, scratch
        self.path: Path = given.database or Path(*build.paths["databases"][1:] or ["tuning.ini"])
        if not os.access(self.path.resolve().parent, os.W_OK):
            raise UsageError(f"cannot write {self.path}: its folder is missing or read-only")
        self.settings = build.settings(self.path)
        self.progress = Progress(time.monotonic() + given.time)
        self.rows: list[tuple[Entry, Outcome, str | None]] = []

    def tasks_for(self, entries: list[Entry]) -> list[Task]:
        given = self.given
        lengths = read_lengths(given.lengths, given.column) if given.lengths else []
        wishes = Wishes(given.dtype, tuple(given.widths), tuple(lengths), given.sequences)
        tasks = []
        for entry in entries:
            workload = workload_of(entry.suite, wishes, Path(self.build.paths["source"], "bench/data"))
            subject = (
                entry,
                workload,
                self.machine,
                given.start,
                self.path.resolve(),
                self.build.fingerprint(entry),
            )
            if workload.searched:
                tasks.append(
                    Task(
                        entry,
                        workload,
                        subjects.start_of(entry, given.start),
                        Journal(self.build.folder / "journals", subject),
                    )
                )
        if not tasks:
            raise UsageError("none of those widths reaches those schedules")
        return tasks

    def tune_all(self, tasks: list[Task]) -> None:
        for index, task in enumerate(tasks):
            self.progress.subject = f"[{index + 1}/{len(tasks)}] {task.entry.space.name}"
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                builder = CandidateBuilder(self.build, task.entry, self.settings, Path(folder))
                if not task.is_done:
                    self.tune(task, builder, task.weight / sum(later.weight for later in tasks[index:]))
                outcome = Outcome(**task.journal.events[-1]["outcome"])
                self.rows.append((task.entry, outcome, None))
                if self.given.baseline:
                    began = time.monotonic()
                    baseline = against_adams(
                        builder,
                        self.machine,
                        tuple(outcome.point),
                        task.workload.held_back,
                        self.progress.report,
                    )
                    self.rows[-1] = (task.entry, outcome, baseline)
                    self.progress.deadline += time.monotonic() - began
        for task in tasks:
            task.journal.remove()

    def tune(self, task: Task, builder: CandidateBuilder, share: float) -> None:
        entry, now, tried = task.entry, time.monotonic(), len(task.journal.events)
        self.progress.report(
            f"resuming after {tried} candidates\n" if tried else "compiling the default knobs"
        )
        tuning = Tuning(builder, self.machine, task.workload, task.journal, self.progress.report)
        incumbent = entry.space.point_of(self.settings.get(entry.name, {}))
        outcome = tuning.run(incumbent, task.start, now + share * (self.progress.deadline - now))
        self.settings[entry.name] = entry.space.settings_of(outcome.point)
        database.store(
            self.path,
            entry.name,
            {**self.settings[entry.name], "gain": f"{outcome.gain_over_default:.2f}", **self.machine.names},
        )
        task.journal.add(outcome=asdict(outcome))
        self.progress.report(
            f"{outcome.before / outcome.after:.2f}x faster\n" if outcome.is_replaced else "no gain\n"
        )


def execute(given: argparse.Namespace) -> None:
    build = Build(given.build)
    machine = Machine.find(build.paths["trial"], given.device, given.threads)
    all_entries = build.entries(given.dtype, machine.target, machine.extensions)
    if not all_entries:
        raise UsageError(f"this build has no kernels for {machine.target}; the release preset has them all")
    entries = subjects.chosen(given.subjects, all_entries)
    if given.list:
        print(subjects.listing(entries))
        return
    with tempfile.TemporaryDirectory(dir=build.folder) as scratch:
        run = Run(given, build, machine, Path(scratch))
        try:
            run.tune_all(run.tasks_for(entries))
        finally:
            if run.rows:
                print(f"\n{table(run.rows)}\n\nWrote {run.path}")
    if str(run.path.resolve()) not in build.paths["databases"]:
        print("To build with it, give its path to make as TUNING, or to CMake as RAGLAN_TUNING")


def main(words: list[str] | None = None) -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        execute(arguments.parse(words))
    except (UsageError, Rejection, database.DatabaseError, OSError) as error:
        # A file's name may hold control characters, which a terminal would interpret.
        shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(error))
        print(f"raglan-tune: {shown}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nraglan-tune: interrupted. The same command goes on from here", file=sys.stderr)
        return 130
    return 0

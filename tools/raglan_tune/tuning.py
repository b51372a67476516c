"""Tunes one entry: searches, times the best few again, and confirms the winner against the incumbent."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from raglan_tune.build import CORES, CandidateBuilder
from raglan_tune.errors import Rejection, UsageError
from raglan_tune.journal import Journal
from raglan_tune.search import Search
from raglan_tune.space import Point
from raglan_tune.trial import Machine
from raglan_tune.verdict import Verdict, score
from raglan_tune.workload import Workload

ROUNDS = 8
# A candidate that is this much slower than the best so far gets only two rounds.
GIVE_UP_RATIO = 1.1
FINALISTS = 3
CONFIRMATIONS = 5
MIN_TIMEOUT_SECONDS = 5


@dataclass
class Outcome:
    """Times are geometric means over the calls, on the lengths that were held back."""

    before: float
    after: float
    is_replaced: bool
    gain_over_default: float  # 1 if it is within the noise.
    point: Point
    tried: int
    rejected: dict[str, int]


class Tuning:
    def __init__(
        self,
        builder: CandidateBuilder,
        machine: Machine,
        workload: Workload,
        journal: Journal,
        report: Callable[[str], None],
    ) -> None:
        self.builder, self.machine, self.workload, self.journal, self.report = (
            builder,
            machine,
            workload,
            journal,
            report,
        )
        self.space = builder.entry.space
        self.search = Search(self.space)
        self.scores_of_libraries: dict[Path, float] = {}
        for event in journal.events:
            self.search.scores[tuple(event["point"])] = event["score"]
        try:
            self.reference = builder.library(self.space.default)
            began = time.monotonic()
            machine.compare([self.reference] * 2, workload.awkward, workload.searched, ROUNDS, 3600)
        except Rejection as rejection:
            raise UsageError(f"{builder.entry.name} fails with its default knobs: {rejection}") from None
        self.trial_seconds = time.monotonic() - began
        self.timeout = max(MIN_TIMEOUT_SECONDS, 10 * self.trial_seconds)

    def run(self, incumbent: Point, start: Point | None, deadline: float) -> Outcome:
        """With a `start`, the search begins there and knows nothing of the incumbent or the defaults."""
        began = time.monotonic()
        deadline -= min((CONFIRMATIONS + 1) * 2 * self.trial_seconds, (deadline - began) / 2)
        points = [
            point
            for point in dict.fromkeys([start] if start else [self.space.default, incumbent])
            if point not in self.search.scores
        ]
        while True:
            self.try_all(points)
            points = self.search.propose(CORES)
            if not points or time.monotonic() > deadline:
                break
        return self.confirm(incumbent, self.best_finalist() or incumbent)

    def try_all(self, points: list[Point]) -> None:
        """Compiles the candidates in parallel, and then times them with nothing else running."""
        for point, library in zip(points, self.builder.libraries(points), strict=True):
            result, kind = None, None
            try:
                if isinstance(library, Exception):
                    raise library
                result = self.score_of(library)
            except Rejection as rejection:
                kind = rejection.kind
                self.report(f"rejected {' '.join(self.space.changes_in(point))}: {rejection}\n")
            self.search.scores[point] = result
            self.journal.add(point=point, score=result, rejected=kind)
            best = math.exp(-self.search.best_score)
            self.report(f"{len(self.search.scores)} of {len(self.search.points)} tried, best {best:.2f}x")

    def score_of(self, library: Path) -> float:
        """Returns the candidate's score relative to the default knobs."""
        if library == self.reference:
            return 0
        if library not in self.scores_of_libraries:
            threshold = GIVE_UP_RATIO * math.exp(min(self.search.best_score, 10))
            times = self.machine.compare(
                [self.reference, library],
                self.workload.awkward,
                self.workload.searched,
                ROUNDS,
                self.timeout,
                threshold,
            )
            self.scores_of_libraries[library] = score(times[1] - times[0])
        return self.scores_of_libraries[library]

    def best_finalist(self) -> Point | None:
        if self.search.best_score == math.inf:
            return None
        points = self.search.finalists(FINALISTS)
        self.report("timing the best again")
        libraries = [self.builder.library(point) for point in points]
        distinct = list(dict.fromkeys([self.reference, *libraries]))
        timings = self.machine.compare(
            distinct, [], self.workload.searched, 2 * ROUNDS, FINALISTS * self.timeout
        )
        times = dict(zip(distinct, timings, strict=True))
        scores = [score(times[library] - times[self.reference]) for library in libraries]
        return points[int(np.add(scores, [self.search.cost_of(point) for point in points]).argmin())]

    def confirm(self, incumbent: Point, winner: Point) -> Outcome:
        """Compares the two in several processes, because memory layout biases the timings of any one."""
        self.report("confirming on other lengths")
        self.machine.shared_core_flags.clear()
        try:
            old, new = self.builder.library(incumbent), self.builder.library(winner)
            old_copy = self.builder.copy_of(old)
            libraries = list(dict.fromkeys([self.reference, old, old_copy, new]))
            comparisons = [
                self.machine.compare(
                    libraries,
                    self.workload.awkward if turn == 0 else [],
                    self.workload.held_back,
                    ROUNDS,
                    4 * self.timeout,
                )
                for turn in range(CONFIRMATIONS)
            ]
        except Rejection as rejection:
            if winner == incumbent:
                raise UsageError(
                    f"{self.builder.entry.name} fails with the knobs that it has now: {rejection}"
                ) from None
            self.report(f"rejected {' '.join(self.space.changes_in(winner))}: {rejection}\n")
            return self.confirm(incumbent, incumbent)
        times = dict(zip(libraries, np.array(comparisons).swapaxes(0, 1), strict=True))
        control = times[old_copy]
        verdict = Verdict.of(times[old], control, times[new])
        shared_a_core = sum(self.machine.shared_core_flags) > CONFIRMATIONS // 2
        if shared_a_core:
            self.report(
                "the threads had no cores of their own, so nothing changes; try again, or --threads 1\n"
            )
        elif verdict.objection and new != old:
            self.report(
                f"the best is {verdict.gain:.2f}x as fast, but {verdict.objection}, so nothing changes\n"
            )
        is_replaced = verdict.is_real and new != old and not shared_a_core
        chosen = times[new if is_replaced else old]
        gain = float(np.median((times[self.reference] - chosen).mean(1)))
        before = math.exp(np.median(((times[old] + control) / 2).mean(1)))
        return Outcome(
            before=before,
            after=before / verdict.gain,
            is_replaced=is_replaced,
            gain_over_default=math.exp(gain) if abs(gain) > verdict.noise else 1,
            point=winner if is_replaced else incumbent,
            tried=len(self.search.scores),
            rejected=dict(Counter(event["rejected"] for event in self.journal.events if event["rejected"])),
        )

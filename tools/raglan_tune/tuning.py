"""Tunes one entry: a search, a play-off among its best, and a fresh contest with the incumbent."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from raglan_tune.build import CORES, Workshop
from raglan_tune.errors import Rejection, UsageError
from raglan_tune.journal import Journal
from raglan_tune.search import Search
from raglan_tune.space import Point
from raglan_tune.trial import Machine
from raglan_tune.verdict import Verdict, score
from raglan_tune.workload import Workload

ROUNDS = 8
# A candidate that is this much slower than the best so far gets only two rounds.
HOPELESS = 1.1
FINALISTS = 3
CONTESTS = 5
LEAST_PATIENCE_SECONDS = 5


@dataclass
class Outcome:
    """Times are geometric means over the calls, on the lengths that were held back."""

    before: float
    after: float
    is_replaced: bool
    gain_over_usual: float  # 1 if it is within the noise.
    point: Point
    tried: int
    rejected: dict[str, int]


class Tuning:
    def __init__(
        self,
        workshop: Workshop,
        machine: Machine,
        workload: Workload,
        journal: Journal,
        tell: Callable[[str], None],
    ) -> None:
        self.workshop, self.machine, self.workload, self.journal, self.tell = (
            workshop,
            machine,
            workload,
            journal,
            tell,
        )
        self.space = workshop.entry.space
        self.search = Search(self.space)
        self.scores_of_libraries: dict[Path, float] = {}
        for event in journal.events:
            self.search.scores[tuple(event["point"])] = event["score"]
        try:
            self.reference = workshop.library(self.space.default)
            began = time.monotonic()
            machine.race([self.reference] * 2, workload.awkward, workload.searched, ROUNDS, 3600)
        except Rejection as rejection:
            raise UsageError(f"{workshop.entry.name} fails with its usual knobs: {rejection}") from None
        self.trial_seconds = time.monotonic() - began
        self.patience = max(LEAST_PATIENCE_SECONDS, 10 * self.trial_seconds)

    def run(self, incumbent: Point, start: Point | None, deadline: float) -> Outcome:
        """Given a `start`, the search knows nothing of the incumbent or the usual knobs."""
        began = time.monotonic()
        deadline -= min((CONTESTS + 1) * 2 * self.trial_seconds, (deadline - began) / 2)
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
        return self.contest(incumbent, self.play_off() or incumbent)

    def try_all(self, points: list[Point]) -> None:
        """They compile side by side, and are then timed with nothing else running."""
        for point, library in zip(points, self.workshop.libraries(points), strict=True):
            result, kind = None, None
            try:
                if isinstance(library, Exception):
                    raise library
                result = self.score_of(library)
            except Rejection as rejection:
                kind = rejection.kind
                self.tell(f"rejected {' '.join(self.space.changes_in(point))}: {rejection}\n")
            self.search.scores[point] = result
            self.journal.add(point=point, score=result, rejected=kind)
            best = math.exp(-self.search.best_score)
            self.tell(f"{len(self.search.scores)} of {len(self.search.points)} tried, best {best:.2f}x")

    def score_of(self, library: Path) -> float:
        """Against the usual knobs."""
        if library == self.reference:
            return 0
        if library not in self.scores_of_libraries:
            bar = HOPELESS * math.exp(min(self.search.best_score, 10))
            times = self.machine.race(
                [self.reference, library],
                self.workload.awkward,
                self.workload.searched,
                ROUNDS,
                self.patience,
                bar,
            )
            self.scores_of_libraries[library] = score(times[1] - times[0])
        return self.scores_of_libraries[library]

    def play_off(self) -> Point | None:
        if self.search.best_score == math.inf:
            return None
        points = self.search.finalists(FINALISTS)
        self.tell("timing the best again")
        libraries = [self.workshop.library(point) for point in points]
        runners = list(dict.fromkeys([self.reference, *libraries]))
        race = self.machine.race(runners, [], self.workload.searched, 2 * ROUNDS, FINALISTS * self.patience)
        times = dict(zip(runners, race, strict=True))
        scores = [score(times[library] - times[self.reference]) for library in libraries]
        return points[int(np.add(scores, [self.search.cost_of(point) for point in points]).argmin())]

    def contest(self, incumbent: Point, winner: Point) -> Outcome:
        """Each process has its own luck with addresses, so there are several."""
        self.tell("confirming on other lengths")
        self.machine.crowded_races.clear()
        try:
            old, new = self.workshop.library(incumbent), self.workshop.library(winner)
            libraries = list(dict.fromkeys([self.reference, old, self.workshop.twin_of(old), new]))
            races = [
                self.machine.race(
                    libraries,
                    self.workload.awkward if turn == 0 else [],
                    self.workload.held_back,
                    ROUNDS,
                    4 * self.patience,
                )
                for turn in range(CONTESTS)
            ]
        except Rejection as rejection:
            if winner == incumbent:
                raise UsageError(
                    f"{self.workshop.entry.name} fails with the knobs that it has now: {rejection}"
                ) from None
            self.tell(f"rejected {' '.join(self.space.changes_in(winner))}: {rejection}\n")
            return self.contest(incumbent, incumbent)
        times = dict(zip(libraries, np.array(races).swapaxes(0, 1), strict=True))
        twin = times[old.with_suffix(".twin.so")]
        verdict = Verdict.of(times[old], twin, times[new])
        was_crowded = sum(self.machine.crowded_races) > CONTESTS // 2
        if was_crowded:
            self.tell(
                "the threads had no cores of their own, so nothing changes; try again, or --threads 1\n"
            )
        elif verdict.objection and new != old:
            self.tell(
                f"the best is {verdict.gain:.2f}x as fast, but {verdict.objection}, so nothing changes\n"
            )
        is_replaced = verdict.is_real and new != old and not was_crowded
        kept = times[new if is_replaced else old]
        gain = float(np.median((times[self.reference] - kept).mean(1)))
        before = math.exp(np.median(((times[old] + twin) / 2).mean(1)))
        return Outcome(
            before=before,
            after=before / verdict.gain,
            is_replaced=is_replaced,
            gain_over_usual=math.exp(gain) if abs(gain) > verdict.noise else 1,
            point=winner if is_replaced else incumbent,
            tried=len(self.search.scores),
            rejected=dict(Counter(event["rejected"] for event in self.journal.events if event["rejected"])),
        )

"""Chooses what to try next, with a Gaussian process over the logarithm of the time.

Most knobs act alone, so the model is mostly a sum of one smooth curve for each. One trial then says
something about every point that shares a value with it, and a few dozen trials serve a space of thousands.
"""

import itertools
import math

import numpy as np

from raglan_tune.space import Point, Space
from raglan_tune.trial import Array

NOISE = 0.015
# Left to the noise alone, a knob stays as it usually is.
COST_OF_A_CHANGE = 0.004
CURIOSITY = 1.5


class Search:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.points: list[Point] = list(itertools.product(*(knob.values for knob in space.knobs)))
        self.index = {point: index for index, point in enumerate(self.points)}
        self.places = np.array(
            list(itertools.product(*(np.linspace(0, 1, len(knob.values)) for knob in space.knobs)))
        )
        # A rejected candidate has None.
        self.scores: dict[Point, float | None] = {}

    @property
    def best_score(self) -> float:
        return min((score for score in self.scores.values() if score is not None), default=math.inf)

    def propose(self, count: int) -> list[Point]:
        """Each is the untried point with the best hope, supposing that those before it do as foreseen."""
        assumed = self._observed()
        chosen: list[Point] = []
        while len(chosen) < count and len(assumed) < len(self.points):
            mean, spread = self._foresee(assumed)
            hope = mean - CURIOSITY * spread
            hope[list(assumed)] = np.inf
            best = int(hope.argmin())
            assumed[best] = float(mean[best])
            chosen.append(self.points[best])
        return chosen

    def finalists(self, count: int) -> list[Point]:
        """The best of those tried. The model's opinion of a point discounts a lucky timing."""
        mean, _ = self._foresee(self._observed())
        ranks = {
            point: (score + mean[self.index[point]]) / 2 + self.cost_of(point)
            for point, score in self.scores.items()
            if score is not None
        }
        return sorted(ranks, key=ranks.__getitem__)[:count]

    def cost_of(self, point: Point) -> float:
        return COST_OF_A_CHANGE * len(self.space.changes_in(point))

    def _observed(self) -> dict[int, float]:
        """How bad the bad ones are does not matter, so they may not set the scale."""
        best = self.best_score
        squashed = {
            point: best + 0.2 * math.log1p((score - best) / 0.2)
            for point, score in self.scores.items()
            if score is not None
        }
        worst = max(squashed.values(), default=0) + 2 * NOISE
        return {self.index[point]: squashed.get(point, worst) for point in self.scores}

    def _foresee(self, observed: dict[int, float]) -> tuple[Array, Array]:
        """Every point's mean and standard deviation."""
        tried, values = list(observed), np.array(list(observed.values()))
        centre, scale = values.mean(), max(values.std(), 2 * NOISE)
        summed, joint = np.zeros((len(self.points), len(tried))), np.ones((len(self.points), len(tried)))
        for places in self.places.T:
            distance = 2.5 * np.abs(places[:, None] - places[tried])
            likeness = (1 + distance) * np.exp(-distance)
            summed += likeness / self.places.shape[1]
            joint *= likeness
        covariance = 0.8 * summed + 0.2 * joint
        inverse = np.linalg.inv(covariance[tried] + (NOISE / scale) ** 2 * np.eye(len(tried)))
        weights = covariance @ inverse
        variance = np.maximum(1 - (weights * covariance).sum(1), 0)
        return centre + weights @ (values - centre), scale * np.sqrt(variance)

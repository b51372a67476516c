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
# This penalty keeps a knob at its default when the only difference is noise.
COST_OF_A_CHANGE = 0.004
EXPLORATION = 1.5


class Search:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.points: list[Point] = list(itertools.product(*(knob.values for knob in space.knobs)))
        self.index = {point: index for index, point in enumerate(self.points)}
        self.coordinates = np.array(
            list(itertools.product(*(np.linspace(0, 1, len(knob.values)) for knob in space.knobs)))
        )
        # The score of a rejected candidate is None.
        self.scores: dict[Point, float | None] = {}

    @property
    def best_score(self) -> float:
        return min((score for score in self.scores.values() if score is not None), default=math.inf)

    def propose(self, count: int) -> list[Point]:
        """Returns up to `count` untried points.

        Each has the best lower confidence bound, assuming that the points before it score as predicted.
        """
        assumed = self._observed()
        chosen: list[Point] = []
        while len(chosen) < count and len(assumed) < len(self.points):
            mean, deviation = self._predict(assumed)
            lower_bound = mean - EXPLORATION * deviation
            lower_bound[list(assumed)] = np.inf
            best = int(lower_bound.argmin())
            assumed[best] = float(mean[best])
            chosen.append(self.points[best])
        return chosen

    def finalists(self, count: int) -> list[Point]:
        """Returns the best points tried. Averaging a score with the model's prediction discounts a lucky
        timing.
        """
        mean, _ = self._predict(self._observed())
        ranks = {
            point: (score + mean[self.index[point]]) / 2 + self.cost_of(point)
            for point, score in self.scores.items()
            if score is not None
        }
        return sorted(ranks, key=ranks.__getitem__)[:count]

    def cost_of(self, point: Point) -> float:
        return COST_OF_A_CHANGE * len(self.space.changes_in(point))

    def _observed(self) -> dict[int, float]:
        """Returns the scores with the bad ones compressed, so that outliers do not set the model's scale."""
        best = self.best_score
        squashed = {
            point: best + 0.2 * math.log1p((score - best) / 0.2)
            for point, score in self.scores.items()
            if score is not None
        }
        worst = max(squashed.values(), default=0) + 2 * NOISE
        return {self.index[point]: squashed.get(point, worst) for point in self.scores}

    def _predict(self, observed: dict[int, float]) -> tuple[Array, Array]:
        """Returns every point's predicted mean and standard deviation."""
        tried, values = list(observed), np.array(list(observed.values()))
        centre, scale = values.mean(), max(values.std(), 2 * NOISE)
        summed, joint = np.zeros((len(self.points), len(tried))), np.ones((len(self.points), len(tried)))
        for coordinates in self.coordinates.T:
            distance = 2.5 * np.abs(coordinates[:, None] - coordinates[tried])
            correlation = (1 + distance) * np.exp(-distance)
            summed += correlation / self.coordinates.shape[1]
            joint *= correlation
        covariance = 0.8 * summed + 0.2 * joint
        inverse = np.linalg.inv(covariance[tried] + (NOISE / scale) ** 2 * np.eye(len(tried)))
        weights = covariance @ inverse
        variance = np.maximum(1 - (weights * covariance).sum(1), 0)
        return centre + weights @ (values - centre), scale * np.sqrt(variance)

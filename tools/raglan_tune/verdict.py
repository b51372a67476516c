"""Decides whether a measured gain is real."""

import math
from dataclasses import dataclass

import numpy as np

from raglan_tune.trial import Array

MIN_GAIN = 0.02
MAX_LOSS_IN_A_CALL = 0.05


def score(losses: Array) -> float:
    """Scores a candidate by the logarithm of its time over the reference's, for each call. Lower is better.

    A loss in one call that `Verdict` would refuse is added in full, so that the search looks elsewhere.
    """
    return float(losses.mean() + max(0, losses.max() - MAX_LOSS_IN_A_CALL))


@dataclass
class Verdict:
    gain: float
    noise: float
    objection: str | None  # Why a gain above the noise is not taken.

    @property
    def is_real(self) -> bool:
        return math.log(self.gain) > self.noise and not self.objection

    @staticmethod
    def of(old: Array, control: Array, new: Array) -> "Verdict":
        """Each argument holds logarithms of times, by process and by call. `control` is a copy of `old`."""
        gains, jitter = (old + control) / 2 - new, old - control
        gain = float(np.median(gains.mean(1)))
        noise = max(MIN_GAIN, float(np.sqrt(np.mean(jitter.mean(1) ** 2))))
        losses = -np.median(gains, 0)
        too_slow = losses[losses > MAX_LOSS_IN_A_CALL + np.median(np.abs(jitter), 0)]
        objection = None
        if gain > noise and too_slow.size:
            objection = f"one call takes {math.exp(too_slow.max()):.2f}x as long"
        elif gain > noise and gains.mean(1).min() <= 0:
            objection = "it is behind in one of the processes"
        return Verdict(math.exp(gain), noise, objection)

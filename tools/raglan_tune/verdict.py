"""Whether a gain is real."""

import math
from dataclasses import dataclass

import numpy as np

from raglan_tune.trial import Array

LEAST_GAIN = 0.02
MOST_LOSS_IN_A_CALL = 0.05


def score(losses: Array) -> float:
    """From the logarithm of a candidate's time over its rival's, by call. Lower is better.

    A loss in one call that the verdict would refuse counts in full, so that the search looks elsewhere.
    """
    return float(losses.mean() + max(0, losses.max() - MOST_LOSS_IN_A_CALL))


@dataclass
class Verdict:
    gain: float
    noise: float
    objection: str | None  # Why a gain above the noise is not taken.

    @property
    def is_real(self) -> bool:
        return math.log(self.gain) > self.noise and not self.objection

    @staticmethod
    def of(old: Array, twin: Array, new: Array) -> "Verdict":
        """Each holds logarithms of times, by process and by call. `twin` is a copy of `old`."""
        gains, idle = (old + twin) / 2 - new, old - twin
        gain = float(np.median(gains.mean(1)))
        noise = max(LEAST_GAIN, float(np.sqrt(np.mean(idle.mean(1) ** 2))))
        losses = -np.median(gains, 0)
        dear = losses[losses > MOST_LOSS_IN_A_CALL + np.median(np.abs(idle), 0)]
        objection = None
        if gain > noise and dear.size:
            objection = f"one call takes {math.exp(dear.max()):.2f}x as long"
        elif gain > noise and gains.mean(1).min() <= 0:
            objection = "it is behind in one of the processes"
        return Verdict(math.exp(gain), noise, objection)

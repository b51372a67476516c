"""Whether a gain is real."""

from dataclasses import dataclass

import numpy as np

from raglan_tune.trial import Array

LEAST_GAIN = 0.02
MOST_LOSS_IN_A_CALL = 0.05


@dataclass
class Verdict:
    gain: float
    noise: float
    is_real: bool

    @staticmethod
    def of(old: Array, twin: Array, new: Array) -> "Verdict":
        """Each holds logarithms of times, by process and by call. `twin` is a copy of `old`."""
        gains, idle = (old + twin) / 2 - new, old - twin
        gain = float(np.median(gains.mean(1)))
        noise = max(LEAST_GAIN, float(np.sqrt(np.mean(idle.mean(1) ** 2))))
        loses_a_call = np.median(gains, 0) < -MOST_LOSS_IN_A_CALL - np.median(np.abs(idle), 0)
        is_real = gain > noise and gains.mean(1).min() > 0 and not loses_a_call.any()
        return Verdict(float(np.exp(gain)), noise, bool(is_real))

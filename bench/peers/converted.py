"""Times one sentence through a converted module, the layer that it wraps, and the original module."""

import timeit
from collections.abc import Callable
from functools import partial

import torch

import raglan
import raglan.torch

STEPS = 20


def microseconds(call: Callable[[], object]) -> str:
    return f"{min(timeit.repeat(call, number=5, repeat=40)) / 5 * 1e6:,.0f}"


if __name__ == "__main__":
    raglan.set_num_threads(1)
    torch.set_num_threads(1)
    for width, layers, is_bidirectional in [(128, 1, False), (256, 2, True), (512, 2, True)]:
        module = torch.nn.LSTM(width, width, layers, bidirectional=is_bidirectional).requires_grad_(False)
        x = torch.randn(STEPS, width)
        calls = [
            partial(raglan.torch.convert(module), x),
            partial(raglan.LSTM(module.state_dict()), raglan.Tensor(x, lengths=[STEPS])),
            partial(module, x),
        ]
        print(module, *map(microseconds, calls), sep=" | ")

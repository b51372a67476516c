"""All the workloads of the comparison, in the order of the tables."""

import re

import bags
import dense
import encoders
import layers
import low_precision_encoders
import low_precision_layers
import method
import moves
import ragged_data
import sequences

GROUPS = [
    "Dense",
    "Pooling",
    "Softmax",
    "Moving rows",
    "Bags",
    "Ragged data",
    "Random",
    "Matrix product",
    "Recurrent",
    "Encoder",
    "Python call",
    "Encoder, int8",
    "Encoder, bfloat16",
    "Linear, int8",
    "Recurrent, int8",
]


def workloads_matching(pattern: re.Pattern[str]) -> list[method.Workload]:
    known = sorted(
        [
            *dense.workloads(),
            *sequences.workloads(),
            *moves.workloads(),
            *bags.workloads(),
            *ragged_data.workloads(),
            *layers.workloads(),
            *encoders.workloads(),
            *low_precision_encoders.workloads(),
            *low_precision_layers.workloads(),
        ],
        key=lambda workload: GROUPS.index(workload.group),
    )
    return [workload for workload in known if pattern.search(f"{workload.group} {workload.name}")]

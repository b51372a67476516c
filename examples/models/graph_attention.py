"""A graph attention layer with several heads. Sequence i of `neighbours` is those of node i."""

from typing import Any

import raglan


class GraphAttention:
    def __init__(self, weights: dict[str, Any]) -> None:
        self.project = raglan.Linear(weights["project.weight"], "out_in")
        self.source, self.target = weights["source"], weights["target"]  # Each is [heads, units].

    def __call__(self, nodes: raglan.Tensor, neighbours: raglan.Tensor) -> raglan.Tensor:
        features = raglan.reshape(self.project(nodes), [-1, *self.source.shape])
        as_source = raglan.reduce_sum(raglan.elementwise_mul(features, self.source), -1)
        as_target = raglan.reduce_sum(raglan.elementwise_mul(features, self.target), -1)

        # From here on, a row is an edge.
        scores = raglan.elementwise_add(
            raglan.gather(as_source, neighbours), raglan.sequence_expand_as(as_target, neighbours)
        )
        shares = raglan.sequence_softmax(raglan.leaky_relu(scores, alpha=0.2))
        messages = raglan.elementwise_mul(raglan.gather(features, neighbours), shares, axis=0)
        return raglan.sequence_pool(messages, "sum")

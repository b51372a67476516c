"""Hierarchical attention: class scores for each document of sentences of word ids."""

from typing import Any

import raglan


class Level:
    """Turns each sequence into one row, and so takes one level off the LoD."""

    def __init__(self, weights: dict[str, Any], name: str) -> None:
        self.gru = raglan.GRU(weights, prefix=f"{name}.gru.")
        self.keys = raglan.Linear(
            weights[f"{name}.keys.weight"], "out_in", bias=weights[f"{name}.keys.bias"], act="tanh"
        )
        self.query = raglan.Linear(weights[f"{name}.query.weight"], "out_in")

    def __call__(self, x: raglan.Tensor) -> raglan.Tensor:
        states = self.gru(x).out
        shares = raglan.sequence_softmax(self.query(self.keys(states)))
        return raglan.sequence_pool(raglan.elementwise_mul(states, shares), "sum")


class HierarchicalAttention:
    def __init__(self, weights: dict[str, Any]) -> None:
        self.words = weights["words.weight"]
        self.sentence, self.document = Level(weights, "sentence"), Level(weights, "document")
        self.classes = raglan.Linear(weights["classes.weight"], "out_in", bias=weights["classes.bias"])

    def __call__(self, documents: raglan.Tensor) -> raglan.Tensor:
        return self.classes(self.document(self.sentence(raglan.lookup_table(documents, self.words))))

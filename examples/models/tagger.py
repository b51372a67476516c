"""A BiGRU-CRF tagger: the best tags for each sentence of word ids."""

from typing import Any

import raglan


class Tagger:
    def __init__(self, weights: dict[str, Any]) -> None:
        self.words = weights["words.weight"]
        self.gru = raglan.GRU(weights)
        self.scores = raglan.Linear(weights["scores.weight"], "out_in", bias=weights["scores.bias"])
        self.transition = raglan.concat([weights["start"][None], weights["end"][None], weights["steps"]])

    def __call__(self, sentences: raglan.Tensor) -> raglan.Tensor:
        states = self.gru(raglan.lookup_table(sentences, self.words)).out
        return raglan.crf_decoding(self.scores(states), self.transition)

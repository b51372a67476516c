"""The part of `Encoder` that classifies texts, finds entities and answers questions.

The results have the keys that transformers' pipelines give.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, get_args

from raglan import _core
from raglan._errors import Error
from raglan._text import inputs
from raglan._text.text_network import TextNetwork

Aggregation = Literal["simple", "first", "average", "max"]
_BATCH_SIZE = 64


class Tasks(TextNetwork):
    def classify(self, texts: str | Iterable[str | tuple[str, str]], *, top_k: int | None = 1) -> Any:
        """Returns a dict with the most probable `label` and its `score`, for one text or for each text or
        pair.

        With another `top_k`, each text gets a list of that many labels, best first. None gives all the
        labels.
        """
        self._check_task("sequence_classification", "classify")
        count = None if top_k is None else inputs.checked_count("top_k", top_k)
        is_single = isinstance(texts, str) or inputs.is_one_pair(texts)
        labels, found = self.labels, []
        items = inputs.pairs_in([texts] if is_single else texts, self._is_reranker)
        for tokens in self._tokenized(items, "", uses_chat=False):
            for row in (
                _core.PackedEncoder.classify(self._packed, tokens.ids, tokens.token_types).to("cpu").numpy()
            ):
                best = [
                    {"label": labels[i], "score": float(row[i])}
                    for i in (-row).argsort(kind="stable")[:count]
                ]
                found.append(best[0] if count == 1 else best)
        return found[0] if is_single else found

    def find_entities(
        self,
        texts: str | Iterable[str],
        *,
        aggregation_strategy: Aggregation = "simple",
        overlap: int | None = None,
    ) -> Any:
        """Returns a list of entities, for one text or for each text.

        An entity is a dict with its `entity_group`, its `score`, its `word`, and its `start` and `end` in the
        text. A long text is searched whole, in windows that share `overlap` tokens.
        """
        self._check_task("token_classification", "find_entities")
        strategies = get_args(Aggregation)
        if aggregation_strategy not in strategies:
            raise Error(
                f"Encoder: aggregation_strategy is {aggregation_strategy!r:.60}, expected one of "
                f"{', '.join(strategies)}"
            )
        found = []
        for batch in inputs.batches_of(inputs.texts_in(texts), _BATCH_SIZE, len):
            entities: list[list[dict[str, Any]]] = [[] for _ in batch]
            for index, start, end, label, score in self._packed.find_entities(
                self.tokenizer._loaded,
                self._max_tokens,
                tuple(batch),
                strategies.index(aggregation_strategy),
                overlap,
            ):
                word = batch[index][start:end]
                entities[index].append(
                    {"entity_group": label, "score": score, "word": word, "start": start, "end": end}
                )
            found += entities
        return found[0] if isinstance(texts, str) else found

    def answer(
        self,
        question: str | Iterable[str],
        context: str | Iterable[str],
        *,
        max_answer_len: int = 30,
        handle_impossible_answer: bool = False,
        overlap: int | None = None,
    ) -> Any:
        """Returns a dict with the `answer`, its `score`, and its `start` and `end` in the context.

        Either argument may be a list, which gives a list. An answer has at most `max_answer_len` tokens. With
        `handle_impossible_answer`, it is empty if the model finds none. A long context is searched whole, in
        windows that share `overlap` tokens.
        """
        self._check_task("question_answering", "answer")
        questions = list(inputs.texts_in(question, "Encoder: question"))
        contexts = list(inputs.texts_in(context, "Encoder: context"))
        if isinstance(question, str):
            questions *= len(contexts)
        elif isinstance(context, str):
            contexts *= len(questions)
        if len(questions) != len(contexts):
            raise Error(f"Encoder: there are {len(questions)} questions and {len(contexts)} contexts")
        options = (
            inputs.checked_count("max_answer_len", max_answer_len, 2**31),
            bool(handle_impossible_answer),
            overlap,
        )
        found = []
        for batch in inputs.batches_of(
            zip(questions, contexts, strict=True), _BATCH_SIZE, lambda pair: len(pair[1])
        ):
            asked, searched = zip(*batch, strict=True)
            found += [
                {"answer": searched[index][start:end], "score": score, "start": start, "end": end}
                for index, start, end, _, score in self._packed.answer(
                    self.tokenizer._loaded, self._max_tokens, asked, searched, *options
                )
            ]
        return found[0] if isinstance(question, str) and isinstance(context, str) else found

    def _check_task(self, task: str, method: str) -> None:
        if self.task != task:
            raise Error(
                f"Encoder: {method} needs a model for {task}, but this one is for {self.task}", "unsupported"
            )

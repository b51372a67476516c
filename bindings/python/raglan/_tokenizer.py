"""From texts to token ids, as sentence-transformers goes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from raglan._core import Tensor
from raglan._model_files import module_folders, settings_in, text_package
from raglan._types import Error


class Tokens(NamedTuple):
    ids: Tensor
    token_types: Tensor
    cut: int


class Tokenizer:
    def __init__(self, folder: Path, max_tokens: int) -> None:
        inner = folder / module_folders(folder)[0]
        settings = settings_in(inner / "tokenizer_config.json")
        self._tokenizer = _read(inner, settings)
        # The file may hold the padding and the limit that were last used in training.
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens, direction=settings.get("truncation_side", "right"))
        if settings_in(inner / "sentence_bert_config.json").get("do_lower_case"):
            normalizers = text_package("tokenizers.normalizers")
            steps = [normalizers.Lowercase(), self._tokenizer.normalizer]
            self._tokenizer.normalizer = normalizers.Sequence([step for step in steps if step is not None])
        package = settings_in(folder / "config_sentence_transformers.json")
        self.default_prompt: str = (package.get("prompts") or {}).get(
            package.get("default_prompt_name")
        ) or ""

    def __call__(self, texts: Sequence[str | tuple[str, str]]) -> Tokens:
        encodings = self._tokenizer.encode_batch(texts)
        offsets = np.cumsum([0, *map(len, encodings)])

        def column(field: str) -> Tensor:
            values = chain.from_iterable(getattr(encoding, field) for encoding in encodings)
            return Tensor(np.fromiter(values, np.int32), lod=[offsets])

        return Tokens(column("ids"), column("type_ids"), sum(bool(each.overflowing) for each in encodings))


def _read(folder: Path, settings: dict[str, Any]) -> Any:
    tokenizers = text_package("tokenizers")
    try:
        if (folder / "tokenizer.json").exists():
            return tokenizers.Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8-sig"))
        if (folder / "vocab.txt").exists() and "BertTokenizer" in settings.get(
            "tokenizer_class", "BertTokenizer"
        ):
            built = tokenizers.BertWordPieceTokenizer(
                str(folder / "vocab.txt"),
                lowercase=settings.get("do_lower_case", True),
                strip_accents=settings.get("strip_accents"),
                handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
            )
            return tokenizers.Tokenizer.from_str(built.to_str())
    except Exception as error:  # That package raises nothing narrower.
        raise Error(f"{folder}: its tokenizer cannot be read: {error}", "invalid_file") from error
    raise Error(f"{folder}: it has no tokenizer.json, so it takes only token ids", "io_error")

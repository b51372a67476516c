"""Reads the configuration and tokenizer files in a model's folder."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

from raglan._errors import Error

ROOT_FILES = ["modules.json", "config_sentence_transformers.json", "adapter_config.json"]
# These are in the folder of the first module, the transformer, beside its weights.
TRANSFORMER_FILES = [
    "config.json",
    "adapter_config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "additional_chat_templates/default.jinja",
]
# From each of the next two lists, the first file that exists is used.
VOCABULARY_FILES = ["tokenizer.json", "vocab.txt"]
MODULE_SETTINGS_FILES = [
    f"sentence_{family}_config.json"
    for family in ["bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet"]
]
WEIGHTS_FILE = "model.safetensors"
INDEX_FILE = "model.safetensors.index.json"


class ModelFiles:
    """A snapshot of a model's files, except its weights, taken when the model is loaded."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._root_files = _read_files(folder, ROOT_FILES)
        first, *later = module_folders(folder)
        self._weights = [
            path for subfolder in dict.fromkeys([first, *later]) for path in weights_in(folder / subfolder)
        ]
        vocabulary = [name for name in VOCABULARY_FILES if (folder / first / name).exists()][:1]
        self._transformer_files = _read_files(
            folder / first, TRANSFORMER_FILES + MODULE_SETTINGS_FILES + vocabulary
        )
        self._other_module_configs = _read_files(
            folder, [f"{subfolder}/config.json" for subfolder in later if subfolder]
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModelFiles) and vars(self) == vars(other)

    def get(self, name: str) -> bytes | None:
        return self._root_files.get(name, self._transformer_files.get(name))

    def settings(self, name: str) -> dict[str, Any]:
        """Parses a JSON file. A missing file gives an empty dict."""
        try:
            found = json.loads(self.get(name) or "{}")
        except ValueError as error:
            raise Error(f"{self.folder}: {name} is not JSON: {error}", "invalid_file") from None
        if not isinstance(found, dict):
            raise Error(
                f"{self.folder}: {name} holds a {type(found).__name__}, expected settings", "invalid_file"
            )
        return found

    def digest(self) -> str:
        """Returns a digest of every file that can affect the vectors. This reads the weights again."""
        digest = hashlib.sha256()
        for files in [self._root_files, self._transformer_files, self._other_module_configs]:
            for name, content in files.items():
                digest.update(name.encode() + hashlib.sha256(content).digest())
        for path in self._weights:
            with path.open("rb") as weights:
                while part := weights.read(1 << 20):
                    digest.update(part)
        return digest.hexdigest()


def _read_files(folder: Path, names: list[str]) -> dict[str, bytes]:
    try:
        return {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}
    except OSError as error:
        raise Error(f"{error.filename}: cannot read it: {error.strerror}", "io_error") from None


def weights_in(folder: Path) -> list[Path]:
    """Returns the file of weights, or else the shards. The C++ loader reports a malformed index."""
    if (folder / WEIGHTS_FILE).exists():
        return [folder / WEIGHTS_FILE]
    try:
        names = set(json.loads((folder / INDEX_FILE).read_bytes())["weight_map"].values())
        return [folder / name for name in sorted(names) if "/" not in name]
    except (AttributeError, LookupError, OSError, TypeError, ValueError):
        return []


def module_folders(folder: Path) -> list[str]:
    """Returns the folder of each module in modules.json. The first holds the weights and the tokenizer.

    A malformed file is ignored here, because the C++ loader reports it.
    """
    try:
        return [
            str(module.get("path") or "") for module in json.loads((folder / "modules.json").read_bytes())
        ] or [""]
    except (AttributeError, OSError, TypeError, ValueError):
        return [""]

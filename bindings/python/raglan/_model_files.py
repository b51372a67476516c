"""Finding a model's folder, and reading the files in it that concern text."""

from __future__ import annotations

import hashlib
import importlib
import json
import os
import re
from pathlib import Path
from typing import Any

from raglan._types import Error

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_AT_ROOT = ["modules.json", "config_sentence_transformers.json", "adapter_config.json"]
_BESIDE_WEIGHTS = [
    "config.json",
    "adapter_config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "additional_chat_templates/default.jinja",
]
# Of each of these lists, the first file that is there counts.
_VOCABULARIES = ["tokenizer.json", "vocab.txt"]
_MODULE_SETTINGS = [
    f"sentence_{family}_config.json"
    for family in ["bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet"]
]
_WEIGHTS = "model.safetensors"
# Offline, the cache may not know whether a model has a file. That is an error for these, which change the
# answer of many models. Any other counts as absent if the weights, which are fetched last, are in the cache.
_MUST_BE_KNOWN = {
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    _WEIGHTS,
}


class ModelFiles:
    """The bytes of a model's files but its weights, as they were when it was loaded."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._at_root = _bytes_in(folder, _AT_ROOT)
        first, *later = _module_folders(folder)
        self._weights = folder / first / _WEIGHTS
        vocabulary = [name for name in _VOCABULARIES if (folder / first / name).exists()][:1]
        self._beside_weights = _bytes_in(folder / first, _BESIDE_WEIGHTS + _MODULE_SETTINGS + vocabulary)
        self._later_modules = _bytes_in(folder, [f"{inner}/config.json" for inner in later if inner])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModelFiles) and vars(self) == vars(other)

    def get(self, name: str) -> bytes | None:
        return self._at_root.get(name, self._beside_weights.get(name))

    def settings(self, name: str) -> dict[str, Any]:
        """A file that is not there has none."""
        try:
            found = json.loads(self.get(name) or "{}")
        except ValueError as error:
            raise Error(f"{self.folder}: {name} is not JSON: {error}", "invalid_file") from None
        if not isinstance(found, dict):
            raise Error(
                f"{self.folder}: {name} holds a {type(found).__name__}, expected settings", "invalid_file"
            )
        return found

    def module_settings(self) -> dict[str, Any]:
        return next(filter(None, map(self.settings, _MODULE_SETTINGS)), {})

    def digest(self) -> str:
        """A digest of every file that can affect the vectors. It reads the weights again."""
        digest = hashlib.sha256()
        for files in [self._at_root, self._beside_weights, self._later_modules]:
            for name, content in files.items():
                digest.update(name.encode() + hashlib.sha256(content).digest())
        with self._weights.open("rb") as weights:
            while part := weights.read(1 << 20):
                digest.update(part)
        return digest.hexdigest()


def _bytes_in(folder: Path, names: list[str]) -> dict[str, bytes]:
    try:
        return {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}
    except OSError as error:
        raise Error(f"{error.filename}: cannot read it: {error.strerror}", "io_error") from None


def text_package(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f"this needs {name}: pip install 'raglan-ops[text]'") from error


def _module_folders(folder: Path) -> list[str]:
    """The first holds the weights and the tokenizer. The C++ side reports what is wrong with the file."""
    try:
        return [
            str(module.get("path") or "") for module in json.loads((folder / "modules.json").read_bytes())
        ] or [""]
    except (AttributeError, OSError, TypeError, ValueError):
        return [""]


def find_folder(model: str | os.PathLike[str]) -> Path:
    """A folder of that name comes before the hub."""
    folder = Path(model).expanduser()
    is_for_hub = isinstance(model, str) and _HUB_NAME.fullmatch(model) and not folder.exists()
    return _download(str(model)) if is_for_hub else folder


def _download(name: str) -> Path:
    hub, errors = text_package("huggingface_hub"), text_package("huggingface_hub.errors")
    snapshot: Path | None = None
    unanswered: list[Exception] = []

    def fetch(inner: str, file: str) -> bool:
        nonlocal snapshot
        relative = Path(inner, file)
        try:
            # The first file fixes the commit, so the others need no request once they are cached.
            found = hub.hf_hub_download(name, relative.as_posix(), revision=snapshot and snapshot.name)
        except errors.EntryNotFoundError as error:
            # A mirror may give a plain 404. With no answer at all, the cache must know that it is absent.
            answered = getattr(getattr(error.__cause__, "response", None), "status_code", None) == 404
            known = hub.try_to_load_from_cache(name, relative.as_posix(), revision=snapshot and snapshot.name)
            if isinstance(error, errors.LocalEntryNotFoundError) and not answered and known is None:
                if file in _MUST_BE_KNOWN:
                    raise
                unanswered.append(error)
            return False
        snapshot = Path(found).parents[len(relative.parts) - 1]
        return True

    try:
        for file in ["config.json", *_AT_ROOT]:
            fetch("", file)
        if snapshot is None:
            raise FileNotFoundError("it has no config.json")
        first, *later = _module_folders(snapshot)
        for file in _BESIDE_WEIGHTS:
            fetch(first, file)
        any(fetch(first, file) for file in _VOCABULARIES)
        if (snapshot / "modules.json").exists():
            any(fetch(first, file) for file in _MODULE_SETTINGS)
        for inner in later:
            fetch(inner, "config.json")
        if unanswered and not (snapshot / first / _WEIGHTS).exists():
            raise unanswered[0]
        fetch(first, _WEIGHTS)
    except Exception as error:  # The hub's client raises those of whichever HTTP library it uses.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise Error(f"{name}: it is no folder, and the hub did not give it: {cause}", "io_error") from error
    return snapshot

"""Finding a model's folder, and the packages that text needs."""

from __future__ import annotations

import importlib
import json
import os
import re
from pathlib import Path
from typing import Any

from raglan._types import Error

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_BESIDE_WEIGHTS = ["config.json", "sentence_bert_config.json", "tokenizer_config.json", "model.safetensors"]


def text_package(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f"this needs {name}: pip install 'raglan-ops[text]'") from error


def settings_in(file: Path) -> Any:
    """The C++ side reports what is wrong with these."""
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}


def module_folders(folder: Path) -> list[str]:
    """The first holds the weights and the tokenizer."""
    modules = settings_in(folder / "modules.json")
    return [str(module.get("path") or "") for module in modules if isinstance(module, dict)] or [""]


def find_folder(model: str | os.PathLike[str]) -> Path:
    """A folder of that name comes before the hub."""
    folder = Path(model).expanduser()
    is_for_hub = isinstance(model, str) and _HUB_NAME.fullmatch(model) and not folder.exists()
    return _download(str(model)) if is_for_hub else folder


def _download(name: str) -> Path:
    hub, errors = text_package("huggingface_hub"), text_package("huggingface_hub.errors")
    snapshot: Path | None = None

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
                raise
            return False
        snapshot = Path(found).parents[len(relative.parts) - 1]
        return True

    try:
        for file in ["config.json", "modules.json", "config_sentence_transformers.json"]:
            fetch("", file)
        if snapshot is None:
            raise FileNotFoundError("it has no config.json")
        first, *others = module_folders(snapshot)
        for file in _BESIDE_WEIGHTS:
            fetch(first, file)
        if not fetch(first, "tokenizer.json"):
            fetch(first, "vocab.txt")
        for inner in others[:1]:
            fetch(inner, "config.json")
    except Exception as error:  # The hub's client raises those of whichever HTTP library it uses.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise Error(f"{name}: it is no folder, and the hub did not give it: {cause}", "io_error") from error
    return snapshot

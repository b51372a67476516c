"""Finds a model's folder, and downloads its files from the Hugging Face hub if necessary."""

from __future__ import annotations

import os
import re
from pathlib import Path

from raglan._errors import Error
from raglan._text.model_files import (
    MODULE_SETTINGS_FILES,
    ROOT_FILES,
    TRANSFORMER_FILES,
    VOCABULARY_FILES,
    WEIGHTS_FILE,
    module_folders,
)
from raglan._text.optional import import_optional

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
# Offline, the cache may not know whether a model has a given file. For the files below that is an error,
# because they change the results of many models. Any other such file counts as absent, provided that the
# weights, which are fetched last, are in the cache.
_MUST_BE_KNOWN = {
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    WEIGHTS_FILE,
}


def find_folder(model: str | os.PathLike[str]) -> Path:
    """Returns the local folder of that name if it exists, and otherwise downloads the model of that name."""
    folder = Path(model).expanduser()
    is_hub_name = isinstance(model, str) and _HUB_NAME.fullmatch(model) and not folder.exists()
    return _download(str(model)) if is_hub_name else folder


def _download(name: str) -> Path:
    hub, errors = import_optional("huggingface_hub"), import_optional("huggingface_hub.errors")
    snapshot: Path | None = None
    unknown_file_errors: list[Exception] = []

    def fetch(subfolder: str, file: str) -> bool:
        nonlocal snapshot
        relative = Path(subfolder, file)
        try:
            # The first file fixes the commit, so the others need no request once they are cached.
            found = hub.hf_hub_download(name, relative.as_posix(), revision=snapshot and snapshot.name)
        except errors.EntryNotFoundError as error:
            # A mirror may answer with a plain 404. If there is no answer at all, the file is known to be
            # absent only if the cache has recorded that.
            got_404 = getattr(getattr(error.__cause__, "response", None), "status_code", None) == 404
            cache_entry = hub.try_to_load_from_cache(
                name, relative.as_posix(), revision=snapshot and snapshot.name
            )
            if isinstance(error, errors.LocalEntryNotFoundError) and not got_404 and cache_entry is None:
                if file in _MUST_BE_KNOWN:
                    raise
                unknown_file_errors.append(error)
            return False
        snapshot = Path(found).parents[len(relative.parts) - 1]
        return True

    try:
        for file in ["config.json", *ROOT_FILES]:
            fetch("", file)
        if snapshot is None:
            raise FileNotFoundError("it has no config.json")
        first, *later = module_folders(snapshot)
        for file in TRANSFORMER_FILES:
            fetch(first, file)
        any(fetch(first, file) for file in VOCABULARY_FILES)
        if (snapshot / "modules.json").exists():
            any(fetch(first, file) for file in MODULE_SETTINGS_FILES)
        for subfolder in later:
            fetch(subfolder, "config.json")
        if unknown_file_errors and not (snapshot / first / WEIGHTS_FILE).exists():
            raise unknown_file_errors[0]
        fetch(first, WEIGHTS_FILE)
    except Exception as error:  # The hub's client raises the exceptions of whichever HTTP library it uses.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise Error(f"{name}: it is no folder, and the hub did not give it: {cause}", "io_error") from error
    return snapshot

"""Finds a model's folder, and downloads its files from the Hugging Face hub if necessary."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from raglan._errors import Error
from raglan._text.model_files import (
    INDEX_FILE,
    MODULE_SETTINGS_FILES,
    ROOT_FILES,
    TRANSFORMER_FILES,
    VOCABULARY_FILES,
    WEIGHTS_FILE,
    module_folders,
    weights_in,
)
from raglan._text.optional import import_optional

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
# Offline, the cache may not know whether a model has a given file. For the files below that is an error,
# because they change the results of many models, and transformers alone does not download them all. Any other
# such file counts as absent, provided that the weights are cached or, when only a tokenizer is loaded,
# its vocabulary.
_MUST_BE_KNOWN = {
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
}
# sentence-transformers and `hf download` fetch this along with all the settings, but transformers does not.
# So if it is in the cache, a settings file that is not there is absent.
_MODEL_CARD = "README.md"
# sentence-transformers looks for a bare name under these publishers.
_PUBLISHERS = ["sentence-transformers", "cross-encoder"]


class HubOptions(NamedTuple):
    revision: str | None = None
    cache_folder: str | os.PathLike[str] | None = None
    local_files_only: bool = False
    token: str | bool | None = None


def find_folder(
    model: str | os.PathLike[str], options: HubOptions | None = None, *, has_weights: bool = True
) -> Path:
    """Returns the local folder of that name if it exists, and otherwise downloads the model of that name."""
    folder = Path(model).expanduser()
    if not isinstance(model, str) or not _HUB_NAME.fullmatch(model) or folder.exists():
        return folder
    options = options or HubOptions()
    cache = options.cache_folder or os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    options = options._replace(cache_folder=os.path.expanduser(cache) if cache else None)
    hub = import_optional("huggingface_hub")

    def is_cached(name: str) -> bool:
        return any(
            isinstance(hub.try_to_load_from_cache(name, file, options.cache_folder, options.revision), str)
            for file in ["config.json", "modules.json"]
        )

    names = [model] if "/" in model else [model, *(f"{publisher}/{model}" for publisher in _PUBLISHERS)]
    failures = []
    for name in list(filter(is_cached, names))[:1] or names:
        try:
            return _download(name, options, has_weights)
        except (
            Exception
        ) as error:  # The hub's client raises the exceptions of whichever HTTP library it uses.
            failures.append(error)
    cause = str(failures[0].__cause__ or failures[0]).strip().partition("\n")[0]
    source = "the cache" if options.local_files_only else "the hub"
    raise Error(
        f"{model}: there is no such folder, and it could not be loaded from {source}: {cause}", "io_error"
    ) from failures[0]


def _download(name: str, options: HubOptions, has_weights: bool) -> Path:
    hub, errors = import_optional("huggingface_hub"), import_optional("huggingface_hub.errors")
    snapshot: Path | None = None
    unknown_file_errors: list[Exception] = []

    def fetch(subfolder: str, file: str) -> bool:
        nonlocal snapshot
        relative = Path(subfolder, file)
        # The first file fixes the commit, so the others need no request once they are cached.
        where = {
            "revision": snapshot.name if snapshot else options.revision,
            "cache_dir": options.cache_folder,
        }
        try:
            found = hub.hf_hub_download(
                name,
                relative.as_posix(),
                local_files_only=options.local_files_only,
                token=options.token,
                **where,
            )
        except errors.EntryNotFoundError as error:
            # A mirror may answer with a plain 404. If there is no answer at all, the file is known to be
            # absent only if the cache has recorded that.
            got_404 = getattr(getattr(error.__cause__, "response", None), "status_code", None) == 404
            cache_entry = hub.try_to_load_from_cache(name, relative.as_posix(), **where)
            if isinstance(error, errors.LocalEntryNotFoundError) and not got_404 and cache_entry is None:
                has_card = isinstance(hub.try_to_load_from_cache(name, _MODEL_CARD, **where), str)
                if file in _MUST_BE_KNOWN and not has_card:
                    raise FileNotFoundError(f"its {relative} is not in the cache ({error})") from None
                unknown_file_errors.append(error)
            return False
        snapshot = Path(found).parents[len(relative.parts) - 1]
        return True

    for file in ["config.json", *ROOT_FILES]:
        fetch("", file)
    if snapshot is None:
        raise FileNotFoundError("it has no config.json")
    first, *later = module_folders(snapshot)
    for file in TRANSFORMER_FILES:
        fetch(first, file)
    if (snapshot / "modules.json").exists():
        any(fetch(first, file) for file in MODULE_SETTINGS_FILES)
    for subfolder in later:
        fetch(subfolder, "config.json")
    last_files = [WEIGHTS_FILE, INDEX_FILE] if has_weights else VOCABULARY_FILES
    if unknown_file_errors and not any((snapshot / first / file).exists() for file in last_files):
        raise unknown_file_errors[0]
    any(fetch(first, file) for file in VOCABULARY_FILES)
    if has_weights:
        for subfolder in filter(None, later):
            # Of the later modules only Dense has weights, and its settings are the only ones to name its
            # sizes.
            settings = snapshot / subfolder / "config.json"
            if settings.exists() and b"in_features" in settings.read_bytes():
                fetch(subfolder, WEIGHTS_FILE)
        if not fetch(first, WEIGHTS_FILE) and fetch(first, INDEX_FILE):
            for shard in weights_in(snapshot / first):
                fetch(first, shard.name)
    fetch("", _MODEL_CARD)
    return snapshot

"""Wraps texts in a model's chat template, as sentence-transformers does."""

from __future__ import annotations

import json
import time
from functools import cached_property, partial
from typing import Any, NoReturn

import numpy as np

from raglan._core import Tensor
from raglan._errors import Error
from raglan._text.model_files import ModelFiles
from raglan._text.optional import import_optional
from raglan._text.tokenizer import Tokenizer, Tokens

# sentence-transformers passes the content as a list of parts if the template has one of these.
_SIGNS_OF_PARTS = ["content[0]", ".type", "'type'", '"type"', "message.content["]
_STANDARD_ROLES = ["bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"]


class ChatTemplate:
    def __init__(self, files: ModelFiles, tokenizer: Tokenizer) -> None:
        self._files, self._tokenizer = files, tokenizer

    def render(self, texts: tuple[str, ...], prompt: str, task: str | None) -> tuple[str]:
        """Returns a conversation with the prompt as the system's message, and the text as the user's."""
        if len(texts) != 1:
            self.refuse("pairs of texts")
        template, has_parts, variables = self._compiled
        messages = [
            {"role": role, "content": [{"type": "text", "text": text}] if has_parts else text}
            for role, text in [*([("system", prompt)] if prompt else []), ("user", texts[0])]
        ]
        try:
            return (template.render(messages=messages, **variables, **({"task": task} if task else {})),)
        except Exception as error:  # A template can fail in any way.
            raise Error(f"{self._files.folder}: its chat_template failed: {error}", "unsupported") from None

    def with_ending(self, tokens: Tokens, prompt: str, task: str | None) -> Tokens:
        """Restores the template's last tokens to truncated texts, because last-token pooling reads them."""
        if not tokens.num_truncated:
            return tokens
        fillers = [self.render((filler,), prompt, task)[0] for filler in ["0", "1 2 3 4"]]
        first, second = self._tokenizer.tokenize(fillers, add_special_tokens=False).ids.tolist()
        pairs = enumerate(zip(reversed(first), reversed(second), strict=False))
        shared = next((count for count, (left, right) in pairs if left != right), 0)
        ids, lengths = tokens.ids.numpy().copy(), tokens.ids.lod.lengths()
        kept = min(shared, lengths.max())
        for end in np.cumsum(lengths)[lengths == lengths.max()]:
            ids[end - kept : end] = first[len(first) - kept :]
        return tokens._replace(ids=Tensor(ids, tokens.ids.lod))

    def refuse(self, what: str) -> NoReturn:
        raise Error(
            f"Encoder: this model has a chat_template, which is not implemented for {what}; "
            "load it with ignore_chat_template=True",
            "unsupported",
        )

    @cached_property
    def _compiled(self) -> tuple[Any, bool, dict[str, object]]:
        """Returns the template, whether it takes the content in parts, and its other variables."""
        files, sandbox = self._files, import_optional("jinja2.sandbox")
        settings = files.settings("tokenizer_config.json")
        if "added_tokens_decoder" not in settings:
            settings |= files.settings("special_tokens_map.json")
        saved = files.get("additional_chat_templates/default.jinja") or files.get("chat_template.jinja")
        # The template comes with the model, so it runs in a sandbox.
        environment = sandbox.ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        # transformers gives templates these. Jinja's own `tojson` would escape HTML.
        environment.globals |= {"raise_exception": _fail, "strftime_now": time.strftime}
        environment.filters["tojson"] = partial(json.dumps, ensure_ascii=False)
        try:
            source = saved.decode() if saved else settings["chat_template"]
            if isinstance(source, list):
                source = {each["name"]: each["template"] for each in source}["default"]
            template = environment.from_string(source)
        except Exception as error:
            raise Error(f"{files.folder}: its chat_template cannot be read: {error}", "unsupported") from None
        message = files.settings("sentence_bert_config.json").get("modality_config", {}).get("message", {})
        form = message.get("format", "auto")
        has_parts = any(sign in source for sign in _SIGNS_OF_PARTS) if form == "auto" else form != "flat"
        # The tokenizer's class has defaults for the standard roles, which the files need not repeat.
        roles = [*_STANDARD_ROLES, *(key for key in settings if key.endswith("_token"))]
        ids = {role: self._tokenizer._loaded.id_of_role(role) for role in roles}
        special_tokens: dict[str, object] = {
            role: self._tokenizer.token_of(each) for role, each in ids.items() if each is not None
        }
        others = {"add_generation_prompt": False, "tools": None, "documents": None}
        return template, has_parts, special_tokens | others


def _fail(message: str) -> NoReturn:
    raise ValueError(message)

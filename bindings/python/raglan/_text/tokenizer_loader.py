"""Builds the same tokenizer from a model's files that the `transformers` package would.

The tokenizer classes of `transformers` take only the vocabulary from tokenizer.json. They build the other
steps from tokenizer_config.json.
"""

from __future__ import annotations

import base64
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from raglan._errors import Error
from raglan._text.model_files import ModelFiles
from raglan._text.optional import import_optional

Settings = dict[str, Any]

_NAMED_TOKENS = ["bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"]
_BERT_TOKENS = {f"{kind}_token": f"[{kind.upper()}]" for kind in ["unk", "sep", "pad", "cls", "mask"]}
_ROBERTA_TOKENS = dict(
    zip(_NAMED_TOKENS, ["<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"], strict=True)
)
_NOT_IMPLEMENTED = [
    "auto_map",
    "fast_tokenizer_files",
    "fix_mistral_regex",
    "gguf_file",
    "init_inputs",
    "merges",
    "model_specific_special_tokens",
    "post_processor",
    "sanitize_control_tokens",
    "vocab",
]


class LoadedTokenizer(NamedTuple):
    tokenizer: Any  # A `tokenizers.Tokenizer` that neither truncates nor pads.
    truncates_left: bool  # Whether a text that is too long loses its start, and not its end.
    has_token_types: bool


def load(files: ModelFiles) -> LoadedTokenizer:
    import_optional("tokenizers")
    try:
        return _Loader(files).load()
    except Error:
        raise
    except Exception as error:  # `tokenizers` has no more specific exception type.
        raise Error(f"{files.folder}: its tokenizer cannot be read: {error!r}", "invalid_file") from error


class _Loader:
    def __init__(self, files: ModelFiles) -> None:
        self.files, self.package = files, import_optional("tokenizers")
        self.settings = files.settings("tokenizer_config.json")
        self.tokenizer_json = files.settings("tokenizer.json")
        # This newer key replaces the older files special_tokens_map.json and added_tokens.json.
        if "added_tokens_decoder" not in self.settings:
            self.settings |= files.settings("special_tokens_map.json")

    def load(self) -> LoadedTokenizer:
        for key in _NOT_IMPLEMENTED:
            if self.settings.get(key):
                self.refuse(f"tokenizer_config.json has {key} = {self.settings[key]!r:.100}")
        if self.files.settings("special_tokens_map.json").keys() & {"max_len", "model_max_length"}:
            self.refuse("special_tokens_map.json has a limit on the length")
        if self.would_use_chat_template():
            self.refuse("its tokenizer has a chat_template")

        name = self.class_name()
        builders: dict[str, Callable[[], Any]] = {
            "BertTokenizer": self.bert,
            "DistilBertTokenizer": self.bert,
            "ElectraTokenizer": self.bert,
            "RobertaTokenizer": self.roberta,
            "XLMRobertaTokenizer": self.xlm_roberta,
            "PreTrainedTokenizer": self.from_tokenizer_json,
            "TokenizersBackend": self.from_tokenizer_json,
        }
        if name not in builders:
            self.refuse(f"its tokenizer_class is {name}")
        tokenizer = builders[name]()
        tokenizer.encode_special_tokens = bool(self.settings.get("split_special_tokens"))
        if self.files.module_settings().get("do_lower_case"):
            steps = [self.package.normalizers.Lowercase(), tokenizer.normalizer]
            tokenizer.normalizer = self.package.normalizers.Sequence(
                [step for step in steps if step is not None]
            )

        saved_side = (self.tokenizer_json.get("truncation") or {}).get("direction", "right")
        side = self.settings.get("truncation_side", saved_side.lower())
        if side not in ("left", "right"):
            self.refuse(f"tokenizer_config.json has truncation_side = {side!r:.100}")
        inputs = self.settings.get("model_input_names")
        has_token_types = (
            name in ("BertTokenizer", "ElectraTokenizer") if inputs is None else "token_type_ids" in inputs
        )
        return LoadedTokenizer(tokenizer, side == "left", has_token_types)

    def would_use_chat_template(self) -> bool:
        """sentence-transformers applies a chat template unless the class that loads the model saved it."""
        names = ["chat_template.jinja", "additional_chat_templates/default.jinja"]
        if not self.settings.get("chat_template") and not any(map(self.files.get, names)):
            return False
        has_head = "ForSequenceClassification" in str(self.files.settings("config.json").get("architectures"))
        saved_by = self.files.settings("config_sentence_transformers.json").get("model_type")
        return self.files.get("modules.json") is None or has_head != (saved_by == "CrossEncoder")

    def class_name(self) -> str:
        config = self.files.settings("config.json")
        default_classes = {"roberta": "RobertaTokenizer", "xlm-roberta": "XLMRobertaTokenizer"}
        name = self.settings.get("tokenizer_class") or config.get("tokenizer_class")
        return str(name or default_classes.get(config["model_type"], "BertTokenizer")).removesuffix("Fast")

    def from_tokenizer_json(self) -> Any:
        self.saved_model()
        tokenizer = self.package.Tokenizer.from_str(
            (self.files.get("tokenizer.json") or b"").decode("utf-8-sig")
        )
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.add_tokens(tokenizer, {})
        return tokenizer

    def bert(self) -> Any:
        if not self.tokenizer_json and (listed := self.files.get("vocab.txt")) is not None:
            words = listed.decode("utf-8-sig").removesuffix("\n").split("\n")
            vocabulary = {word.rstrip(): index for index, word in enumerate(words)}
        else:
            vocabulary = self.saved_model(dict)["vocab"]
        unknown = _content_of(self.settings.get("unk_token", "[UNK]"))
        tokenizer = self.package.Tokenizer(self.package.models.WordPiece(vocabulary, unk_token=unknown))
        tokenizer.normalizer = self.package.normalizers.BertNormalizer(
            handle_chinese_chars=self.settings.get("tokenize_chinese_chars", True),
            strip_accents=self.settings.get("strip_accents"),
            lowercase=self.settings.get("do_lower_case", True),
        )
        tokenizer.pre_tokenizer = self.package.pre_tokenizers.BertPreTokenizer()
        named = self.add_tokens(tokenizer, _BERT_TOKENS)
        tokenizer.post_processor = self.package.processors.BertProcessing(
            named["sep_token"], named["cls_token"]
        )
        return tokenizer

    def roberta(self) -> Any:
        model = self.saved_model(dict)
        merges = [
            tuple(pair.split(" ") if isinstance(pair, str) else pair) for pair in model.get("merges", [])
        ]
        tokenizer = self.package.Tokenizer(self.package.models.BPE(model["vocab"], merges))
        adds_space = self.settings.get("add_prefix_space", False)
        tokenizer.pre_tokenizer = self.package.pre_tokenizers.ByteLevel(add_prefix_space=adds_space)
        named = self.add_tokens(tokenizer, _ROBERTA_TOKENS)
        tokenizer.post_processor = self.package.processors.RobertaProcessing(
            named["sep_token"], named["cls_token"]
        )
        return tokenizer

    def xlm_roberta(self) -> Any:
        pieces = [tuple(piece) for piece in self.saved_model(list)["vocab"]]
        tokenizer = self.package.Tokenizer(self.package.models.Unigram(pieces, unk_id=3, byte_fallback=False))
        normalizer = self.tokenizer_json.get("normalizer") or {}
        for step in reversed(normalizer.get("normalizers", [normalizer])):
            if step.get("type") == "Precompiled":
                table = base64.b64decode(step["precompiled_charsmap"])
                tokenizer.normalizer = self.package.normalizers.Precompiled(table)
        splitters = self.package.pre_tokenizers
        scheme = "always" if self.settings.get("add_prefix_space", True) else "never"
        tokenizer.pre_tokenizer = splitters.Sequence(
            [splitters.WhitespaceSplit(), splitters.Metaspace(prepend_scheme=scheme)]
        )
        named = self.add_tokens(tokenizer, _ROBERTA_TOKENS)
        tokenizer.post_processor = self.package.processors.RobertaProcessing(
            named["eos_token"], named["bos_token"]
        )
        return tokenizer

    def saved_model(self, vocabulary_type: type = object) -> Settings:
        if not self.tokenizer_json:
            raise Error(
                f"{self.files.folder}: it has no tokenizer.json, so it takes only token ids", "io_error"
            )
        model: Settings = self.tokenizer_json["model"]
        if not isinstance(model["vocab"], vocabulary_type):
            self.refuse(f"its tokenizer.json has a {model.get('type')} vocabulary for a {self.class_name()}")
        return model

    def add_tokens(self, tokenizer: Any, defaults: dict[str, str]) -> dict[str, tuple[str, int]]:
        """Adds the tokens that are never split, and returns the text and the id of each named one.

        A named token is one such as `cls_token`.
        """
        settings: Settings = defaults | self.settings
        extra = settings.get("extra_special_tokens") or settings.get("additional_special_tokens") or []
        named = {key: settings[key] for key in _NAMED_TOKENS if settings.get(key)}
        named |= {
            key: token
            for key, token in settings.items()
            if key.endswith("_token") and isinstance(token, str | dict)
        }
        specials = [*named.values(), *(extra.values() if isinstance(extra, dict) else extra)]
        special_contents = set(map(_content_of, specials))

        if "added_tokens_decoder" in settings:
            by_id = {int(index): token for index, token in settings["added_tokens_decoder"].items()}
        else:
            by_id = {
                index: {"content": content, "special": content in special_contents}
                for content, index in self.files.settings("added_tokens.json").items()
            }
            by_id |= {token["id"]: token for token in self.tokenizer_json.get("added_tokens", [])}
        tokens = [by_id[index] for index in sorted(by_id)]
        known = {*map(_content_of, tokens), *map(str, tokenizer.get_added_tokens_decoder().values())}
        for token in specials:
            if _content_of(token) not in known:
                known.add(_content_of(token))
                tokens.append({**(token if isinstance(token, dict) else {"content": token}), "special": True})

        named_contents = set(map(_content_of, named.values()))
        tokenizer.add_tokens(
            [self.added_token(token, token["content"] in named_contents) for token in tokens]
        )
        return {
            key: (_content_of(token), tokenizer.token_to_id(_content_of(token)))
            for key, token in named.items()
        }

    def added_token(self, token: Settings, is_named: bool) -> Any:
        flags = {
            flag: token[flag] for flag in ["single_word", "lstrip", "rstrip", "normalized"] if flag in token
        }
        return self.package.AddedToken(
            token["content"], special=is_named or token.get("special", False), **flags
        )

    def refuse(self, what: str) -> NoReturn:
        raise Error(
            f"{self.files.folder}: {what}, which is not implemented, so it takes only token ids",
            "unsupported",
        )


def _content_of(token: str | Settings) -> str:
    return token if isinstance(token, str) else str(token["content"])

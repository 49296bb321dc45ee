"""What the small files beside a vocabulary say: its tokenizer class, its settings and its added tokens."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tokviz.catalog.formats import check_id, reading
from tokviz.engines.base import ChatTemplate

CONFIG = "tokenizer_config.json"
ADDED_TOKENS = "added_tokens.json"
SPECIAL_TOKENS = "special_tokens_map.json"
TEMPLATE = "chat_template.jinja"
MODEL_CONFIG = "config.json"

_LISTS = ("additional_special_tokens", "extra_special_tokens")
_SWITCHES = (
    *("do_lower_case", "strip_accents", "keep_accents", "tokenize_chinese_chars", "split_by_punct"),
    *("add_prefix_space", "legacy", "add_bos_token", "add_eos_token"),
)


class AddedToken(NamedTuple):
    """The fields after `id` are those of the `tokenizers` library's class."""

    id: int | None
    """None for a special token that is only named: it has the vocabulary's ID, or else the next free one."""
    content: str
    special: bool = True
    normalized: bool = False
    lstrip: bool = False
    rstrip: bool = False
    single_word: bool = False


class Config:
    def __init__(self, name: str, files: Mapping[str, bytes]) -> None:
        """`files` are by their usual names, and any of them may be missing."""
        self._name, self._files = name, files
        self.values = self._json(CONFIG)
        self.is_given = CONFIG in files
        # As in transformers, the newer list of added tokens replaces the two older files.
        self.lists_added = "added_tokens_decoder" in self.values
        if not self.lists_added:
            self.values |= self._json(SPECIAL_TOKENS)
        with self._reading(CONFIG):
            for key in _SWITCHES:
                if not isinstance(self.get(key, False), bool):
                    raise ValueError(f"{key} is {self.get(key)!r:.40}, and must be true or false")
            named = list(self._named())
            listed = [_token(int(at), token) for at, token in self.get("added_tokens_decoder", {}).items()]
        special = {token.content for token in named}
        if not self.lists_added:
            with self._reading(ADDED_TOKENS):
                listed = [
                    _token(int(at), {"content": content, "special": content in special})
                    for content, at in self._json(ADDED_TOKENS).items()
                ]
        by_role = {self.token(key) for key in self.values if key.endswith("_token")}
        listed = [one._replace(special=True) if one.content in by_role else one for one in sorted(listed)]
        unique: dict[str, AddedToken] = {}
        for token in (*listed, *named):
            unique.setdefault(token.content, token)
        self.added = [token for token in unique.values() if token.content]
        self.family = self._family()

    def get(self, key: str, default: Any = None) -> Any:
        value = self.values.get(key)
        return default if value is None else value

    def token(self, key: str, default: str = "") -> str:
        """The text of a special token with a role, such as `bos_token`."""
        value = self.values.get(key, default)
        value = value.get("content") if isinstance(value, dict) else value
        return value if isinstance(value, str) else ""

    def variant(self) -> str:
        """All in it that can change a plain text's tokens, as a tokenizer's `file_variant`."""
        switches = {key: self.values[key] for key in _SWITCHES if key in self.values}
        return json.dumps([self.family, switches, [token for token in self.added if not token.special]])

    def chat_template(self) -> ChatTemplate | None:
        """A template that cannot be read is none: it is no reason to refuse the tokenizer."""
        source, for_tools = self.get("chat_template"), ""
        if TEMPLATE in self._files:
            source = self._files[TEMPLATE].decode("utf-8-sig", "replace").replace("\r\n", "\n")
        elif isinstance(source, list):
            named = {str(one.get("name")): one.get("template") for one in source if isinstance(one, dict)}
            source, for_tools = named.get("default"), str(named.get("tool_use") or "")
        tokens = {key: token for key in self.values if key.endswith("_token") and (token := self.token(key))}
        return ChatTemplate(source, tokens, for_tools) if source and isinstance(source, str) else None

    def _family(self) -> str:
        """`XLMRobertaTokenizerFast`, and the model type `xlm-roberta`, are both `xlmroberta`."""
        named = self.get("tokenizer_class")
        if not named:
            model = self._json(MODEL_CONFIG)
            named = model.get("tokenizer_class") or model.get("model_type") or ""
        return re.sub(r"tokenizer(fast)?$|[-_]", "", str(named).lower())

    def _named(self) -> Iterator[AddedToken]:
        values = [value for key, value in self.values.items() if key.endswith("_token")]
        for key in _LISTS:
            more = self.get(key, [])
            values += more.values() if isinstance(more, dict) else more
        for value in values:
            if isinstance(value, str):
                yield AddedToken(None, value)
            elif isinstance(value, dict):
                yield _token(None, value | {"special": True})

    def _json(self, file: str) -> dict[str, Any]:
        with self._reading(file):
            found = json.loads(self._files.get(file, b"{}"))
            if not isinstance(found, dict):
                raise ValueError("it is not a JSON object")
            return found

    def _reading(self, file: str) -> Any:
        return reading(f"The {file} of {self._name}", "a file of settings", "Mend it, or download it again.")


def _token(token_id: int | None, fields: Any) -> AddedToken:
    if not (isinstance(fields, dict) and isinstance(fields.get("content"), str)):
        raise ValueError(f"the added token {fields!r:.40} has no content")
    if token_id is not None and token_id < 0:
        raise ValueError(f"the added token {fields['content']!r:.40} has a negative ID")
    check_id(token_id or 0)
    fields = {"normalized": not fields.get("special")} | fields
    return AddedToken(token_id, fields["content"], *(bool(fields.get(key)) for key in AddedToken._fields[2:]))

"""The catalog's entries, and the names that lead to them."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from tokviz.errors import InputError
from tokviz.paths import asset
from tokviz.tokenization import Basis

_REPO = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_HUB_PAGE = re.compile(r"(?:https?://)?(?:huggingface|hf)\.co/([^/]+/[^/?#]+)(?:/tree/main)?/?(?:[?#].*)?")


@dataclass(frozen=True)
class Entry:
    """A published tokenizer. `assets/catalog.toml` explains the fields."""

    name: str
    models: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    licence: str = "see its page on the Hub"
    format: str = "file"
    encoding: str = ""
    package: str = ""
    url: str = ""
    repo: str = ""
    file: str = ""
    revision: str = "main"
    sha256: str = ""
    gated: bool = False
    verified: bool = True
    publisher: str = ""
    counts: str = ""
    subfolder: str = ""
    """Where in the repo to look, if `file` is not given."""
    pattern: str = ""
    """The user's `--pattern`, for a repo's tiktoken file."""
    basis: Basis = field(default=Basis.OWN, compare=False)
    """How surely it is the tokenizer of the name that was resolved. Its file is the same either way."""

    @property
    def title(self) -> str:
        """The best-known models that use it: `GPT-4o, GPT-5`."""
        return ", ".join(self.models[:2]) or self.name

    @property
    def label(self) -> str:
        return f"{self.title} · {self.name}" if self.models else self.name

    @property
    def source(self) -> str:
        if self.package:
            return f"the {self.package.replace('_', '-')} package"
        if self.repo:
            return f"huggingface.co/{self.repo}"
        return f"{self.publisher}'s download host" if self.url else "computed"


@dataclass(frozen=True)
class Catalog:
    tokenizers: Mapping[str, Entry]
    defaults: tuple[str, ...]
    stand_ins: tuple[str, ...]
    workshop: tuple[str, ...]
    unpublished: tuple[str, ...]


def _frozen(table: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}


@cache
def catalog() -> Catalog:
    table = tomllib.loads(asset("catalog.toml").read_text(encoding="utf-8"))
    entries = {name: Entry(name, **_frozen(fields)) for name, fields in table.pop("tokenizers").items()}
    return Catalog(entries, **_frozen(table))


@cache
def _spellings() -> dict[str, Entry]:
    return {
        spelling.lower(): entry
        for entry in catalog().tokenizers.values()
        for spelling in (entry.name, *entry.aliases, *entry.models, entry.repo)
        if spelling
    }


def resolve(name: str) -> Entry:
    """The entry for a catalog name, a model's name or a Hub repo. It never looks at the disk."""
    name = name.strip()
    if address := _HUB_PAGE.fullmatch(name):
        name = address[1]
    key = name.lower()
    if entry := _spellings().get(key) or _openai_model(key):
        return entry
    if _REPO.fullmatch(name) and not any(bad in name for bad in ("..", "--")):
        return Entry(name, repo=name, verified=False)
    for model in catalog().unpublished:
        if key.startswith(model.lower()):
            raise InputError(
                f"{model}'s tokenizer is not published as a file, so no tool can show its tokens. "
                "The Cost page estimates its counts from the public tokenizers."
            )
    near = dict.fromkeys(_spellings()[match].name for match in difflib.get_close_matches(key, _spellings()))
    hint = f"Did you mean {' or '.join(near)}?" if near else "Give a name, a Hub repo (owner/name) or a file."
    raise InputError(f"There is no tokenizer named {name[:100]!r}. {hint} `tokviz list` shows every name.")


def _openai_model(name: str) -> Entry | None:
    from tiktoken.model import encoding_name_for_model

    try:
        return _spellings()[encoding_name_for_model(name)]
    except KeyError:
        return None

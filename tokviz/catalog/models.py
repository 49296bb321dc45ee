"""The table that leads from a model's name, however it is spelled, to a tokenizer: `assets/models.toml`."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tokviz.paths import asset

_PREFIX = re.compile(r"(?:[a-z_-]+[.:]|(?:databricks|meta|zai)-)(?=[a-z])")
_WORD_EDGE = re.compile(r"[\W_]+|(?<=\d)p(?=\d)|(?<=[a-z]{2})(?=\d)")
_TIKTOKEN_NAMES = {"gpt2": "gpt2", "r50k": "gpt2", "p50k": "p50k", "cl100k": "cl100k", "o200k": "o200k"}


@dataclass(frozen=True)
class Models:
    defaults: Sequence[str]
    stand_ins: Sequence[str]
    chat_templates: Sequence[str]
    tokenizers: Mapping[str, str]
    nearest: Mapping[str, str]
    assumed: Mapping[str, str] = field(default_factory=dict)
    hosts: Sequence[str] = ()
    version_1_defaults: Sequence[str] = ()
    no_reasoning: str = ""


class Match(NamedTuple):
    tokenizer: str
    is_assumed: bool


@cache
def models() -> Models:
    return Models(**tomllib.loads(asset("models.toml").read_text(encoding="utf-8")))


def match(model: str) -> Match | None:
    """
    >>> match("us.anthropic.claude-sonnet-4-5-20250929-v1:0"), match("openai/gpt-6-sol"), match("palm-2")
    (Match(tokenizer='claude-3', is_assumed=False), Match(tokenizer='o200k', is_assumed=True), None)
    """
    from tiktoken.model import encoding_name_for_model

    if model.strip().lower().startswith("ollama:"):  # its file says what it is, whatever it is called
        return None
    for name in _less_prefixes(model):
        if own := _matching(models().tokenizers, name):
            return Match(own, is_assumed=False)
        if assumed := _matching(models().assumed, name):
            return Match(assumed, is_assumed=True)
        with suppress(KeyError):
            return Match(_TIKTOKEN_NAMES[encoding_name_for_model(name).partition("_")[0]], is_assumed=False)
    return None


def tokenizer_of(model: str) -> str:
    """The catalog name of the tokenizer that a model is counted with, or "" where none is known.

    >>> tokenizer_of("meta-llama/Llama-3.3-70B-Instruct-Turbo"), tokenizer_of("claude-2")
    ('llama3', '')
    """
    return found.tokenizer if (found := match(model)) else ""


def nearest_to(model: str) -> str:
    return first_match(models().nearest, model)


def first_match(patterns: Mapping[str, str], model: str) -> str:
    """The key of the first pattern that a model's name matches, or "". `models.toml` explains patterns.

    >>> first_match({"old": "claude-3", "new": "claude"}, "us.anthropic.claude-opus-4-8")
    'new'
    """
    return next(filter(None, (_matching(patterns, name) for name in _less_prefixes(model))), "")


def words_of(name: str) -> list[str]:
    """
    >>> words_of("Llama3.1:8b"), words_of("glm-5p2")
    (['llama', '3', '1', '8b'], ['glm', '5', '2'])
    """
    return list(filter(None, _WORD_EDGE.split(name.lower())))


def bare(name: str) -> str:
    """A name with neither case nor punctuation, for comparing."""
    return "".join(words_of(name))


def _matching(patterns: Mapping[str, str], name: str) -> str:
    spelled = "-".join(words_of(name))
    return next((one for one, pattern in patterns.items() if re.match(f"(?:{pattern})(?:-|$)", spelled)), "")


def _less_prefixes(model: str) -> Iterator[str]:
    """The name less its host, and less all, some and none of such prefixes as `ft:`, `us.` and `anthropic.`.

    Some look like a prefix and are not, as in `deepseek.r1` and `gpt-oss:latest`.
    """
    names = [model.rpartition("/")[2].strip().lower()[:200]]
    while prefix := _PREFIX.match(names[-1]):
        names.append(names[-1][prefix.end() :])
    return reversed(names)

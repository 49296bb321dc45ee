"""A month's traffic, described in English, and the price of a table of its turns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tokviz.cost.prices import MAX_TOKENS, Model, check_number
from tokviz.cost.turns import (
    FIXED,
    GROWING,
    INPUT,
    MAX_TURNS,
    OUTPUT,
    TRANSLATABLE,
    CostPart,
    Floats,
    repeated,
)
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.languages.premium import Premiums
from tokviz.words import word_count

MAX_REQUESTS = 10**12
UNITS = ("tokens", "words")
SIZES = {"system": 400, "prompt": 300, "reply": 250}
"""Until the user gives others."""


@dataclass(frozen=True)
class Workload:
    """Each of a request's three parts is a number of `unit`, or the English text itself."""

    requests: int
    system: float | str
    """The part of the input that stays in English."""
    prompt: float | str
    reply: float | str
    unit: str = "tokens"
    ruler: str = "o200k"
    """Whose tokens a number of tokens means. Every other tokenizer counts the same content its own way."""
    system_cached: float = 0
    """The percentage of the part that is read from the provider's cache."""
    prompt_cached: float = 0
    turns: int | None = None
    """By default, as many as were pasted, or one. With more than one, `requests` counts conversations."""
    tools: float = 0
    reasoning: float = 0
    """These two are in tokens: the tools' definitions, and the reasoning before each reply."""
    cache: float = 0
    """The percentage of requests that find in the cache what an earlier one sent. At 0, none is written."""
    translated: Collection[str] = ("messages",)
    """Which of `TRANSLATABLE` are in the user's language."""

    def __post_init__(self) -> None:
        check_number("Requests a month", self.requests, MAX_REQUESTS)
        for name, size in self.parts.items():
            if not isinstance(size, str):
                check_number(f"The size of the {name}", size, MAX_TOKENS)
        check_number("The size of the tools", self.tools, MAX_TOKENS)
        check_number("The size of the reasoning", self.reasoning, MAX_TOKENS)
        if self.turns is not None and not 1 <= self.turns <= MAX_TURNS:
            raise InputError(f"A conversation has from 1 to {MAX_TURNS} turns, not {self.turns:,}.")
        if unknown := set(self.translated) - TRANSLATABLE.keys():
            raise InputError(f"There is no part {min(unknown)!r:.40}. Choose from {', '.join(TRANSLATABLE)}.")
        for share in (self.system_cached, self.prompt_cached, self.cache):
            check_number("The cached percentage", share, 100)
        if self.unit not in UNITS:
            raise InputError(f"Sizes are in {' or '.join(UNITS)}, not {self.unit!r:.40}.")

    @property
    def parts(self) -> dict[str, float | str]:
        return {"system prompt": self.system, "input": self.prompt, "output": self.reply}

    def cache_reads(self, tokens: Floats) -> tuple[Floats, Floats]:
        """Of a table of turns, what is always read from the cache, and what else is on a hit."""
        shares = np.zeros(len(CostPart))
        shares[FIXED], shares[GROWING] = self.system_cached / 100, self.prompt_cached / 100
        return tokens * shares, repeated(tokens) * (1 - shares)

    def price(self, model: Model, tokens: Floats) -> Floats:
        """A table of turns in dollars. What is not read from a cache in use is written to it.

        A provider's minimum for caching, the fee for storing a cache and one-hour caches are left out.
        """
        rates = model.tiers[model.tier_of(tokens[..., INPUT].sum(axis=-1)), None]
        fresh, cached, output, write, reasoning, fee = np.moveaxis(rates, -1, 0)
        always, on_a_hit = self.cache_reads(tokens)
        read = always + on_a_hit * self.cache / 100
        dollars: Floats = read * cached + (tokens - read) * (write if self.cache else fresh)
        dollars[..., OUTPUT] = tokens[..., OUTPUT] * np.concatenate([output, output, reasoning], axis=-1)
        dollars[..., CostPart.FRAMING] += fee[..., 0] * 10**6
        return dollars / 10**6


class Request(NamedTuple):
    """The tokens of an average request, which need not be whole."""

    system: float
    prompt: float
    reply: float

    @property
    def input(self) -> float:
        return self.system + self.prompt

    def translated(self, premium: float) -> "Request":
        return Request(self.system, self.prompt * premium, self.reply * premium)

    def as_reported(self, prompt: int | None, reply: int | None) -> "Request":
        """With a provider's totals. The system prompt keeps its size, as far as the total allows."""
        total = self.input if prompt is None else prompt
        system = min(self.system, total)
        return Request(system, total - system, self.reply if reply is None else reply)

    def scaled_to(self, prompt: int | None, reply: int | None) -> "Request":
        """With a provider's totals for the English request, which tell how it counts every part."""
        if prompt is None or not self.input:
            return self.as_reported(prompt, reply)
        return self._replace(system=self.system * prompt / self.input).as_reported(prompt, reply)


def english_requests(
    workload: Workload, premiums: Premiums, tokenizers: Mapping[str, Tokenizer]
) -> dict[str, Request]:
    """The English request under each tokenizer of `premiums`, which must have a row for its pivot.

    A pasted text is encoded by `tokenizers`; for one that is not among them, it goes by its words.
    """
    rows = {name: premiums.get(name, premiums.pivot) for name in premiums.tokenizers}

    def size(part: float | str, name: str) -> float:
        row = rows[name]
        if isinstance(part, str) and name in tokenizers:
            return len(tokenizers[name].ids(part))
        if isinstance(part, str) or workload.unit == "words":
            if row.tokens_per_word is None and row.premium is not None:
                raise InputError(f"{premiums.pivot.name} does not separate words. Give sizes in tokens.")
            return (word_count(part) if isinstance(part, str) else part) * (row.tokens_per_word or 0)
        return part * row.tokens / rows[workload.ruler].tokens

    return {name: Request(*(size(part, name) for part in workload.parts.values())) for name in rows}

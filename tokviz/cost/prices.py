"""Models with their prices and context sizes, from the copy inside the `genai-prices` package."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

import genai_prices
import numpy as np
from genai_prices.types import ModelInfo, ModelPrice, Provider, TieredPrices
from numpy.typing import NDArray

from tokviz.catalog import ollama
from tokviz.catalog.entries import of_model
from tokviz.catalog.models import bare, first_match, models, nearest_to
from tokviz.errors import InputError
from tokviz.tokenization import Basis

SOURCE = f"genai-prices {genai_prices.__version__}"
RATES = {"input": "input_mtok", "cached": "cache_read_mtok", "output": "output_mtok"}
"""The prices that most models have, in dollars a million tokens, with the package's names for them."""
EDITABLE_RATES = RATES | {"write": "cache_write_mtok"}
ALL_RATES = EDITABLE_RATES | {"reasoning": "output_reasoning_mtok"}
_FALLBACKS = {"cached": "input", "write": "input", "reasoning": "output"}
MAX_RATE = 1_000_000
MAX_TOKENS = 100_000_000

# Publishers that are hosts too, with the first words of their own models' IDs.
_FAMILIES = {
    "openai": r"gpt|o\d",
    "anthropic": "claude",
    "google": "gemini",
    "mistral": "mistral",
    "deepseek": "deepseek",
    "x-ai": "grok",
    "moonshotai": "kimi",
    "zai": "GLM|glm",
}
_FIRST_HOSTS = (*_FAMILIES, "together", "groq", "fireworks")
_HOST_NAMES = {"bedrock": "aws"} | dict.fromkeys(("vertex", "vertex_ai", "gemini", "models"), "google")
_BEDROCK_ID = re.compile(r"[a-z-]+\.[a-z]")
_NOT_FOR_TEXT = re.compile("embed|image|banana|tts|transcribe|whisper|ocr|moderation|rerank|lyria")
_NOT_FOR_CHAT = re.compile(r"davinci|babbage|curie|^ada$|gpt-3.*instruct|-base\b|^bge-")


def check_number(name: str, value: object, most: float) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise InputError(f"{name} must be a number from 0 to {most:,}, not {value!r:.40}.")


@dataclass(frozen=True)
class Edit:
    """What the user has said about a model. None leaves the listed value."""

    input: float | None = None
    cached: float | None = None
    output: float | None = None
    context: int | None = None
    tokenizer: str | None = None
    reported: Mapping[str, tuple[int | None, int | None]] = field(default_factory=dict)
    """By language tag, the input and output tokens that the provider reported for one request."""
    write: float | None = None

    def __post_init__(self) -> None:
        for rate in EDITABLE_RATES:
            if (value := getattr(self, rate)) is not None:
                check_number(f"The {rate} price", value, MAX_RATE)
        if self.context is not None:
            check_number("A context size", self.context, MAX_TOKENS)
        if not isinstance(self.tokenizer, str | None):
            raise InputError("A tokenizer must be given by its name.")
        for prompt, reply in self.reported.values():
            for count in (prompt, reply):
                check_number("A reported count", 0 if count is None else count, MAX_TOKENS)

    def changes(self) -> dict[str, Any]:
        given = {one.name: getattr(self, one.name) for one in fields(self)}
        return {name: value for name, value in given.items() if value not in (None, {})}


@dataclass(frozen=True)
class Model:
    key: str
    """`host/model` as the package spells them, or the name that the user gave."""
    label: str
    tokenizer: str
    """Empty where it is not known."""
    nearest: str
    prices: ModelPrice
    context: int | None
    edit: Edit
    by_time_of_day: bool = False
    basis: Basis = Basis.OWN
    """How sure it is that `tokenizer` is this model's."""
    batch: bool | None = None
    """Whether these are batch prices. None unless those were asked for."""

    @property
    def name(self) -> str:
        """Its label, less its host."""
        return self.label.rpartition(" (")[0] or self.label

    @cached_property
    def reasons(self) -> bool:
        """Whether it may, as far as its name tells."""
        return not first_match({"never": models().no_reasoning}, self.key)

    def rate(self, kind: str, prompt: float = 0) -> float | None:
        """A price for a request with this much input: by default, below any long-context tier."""
        price = getattr(self.prices, ALL_RATES[kind])
        return None if price is None else _at(price, prompt)

    def charged(self, kind: str, prompt: float = 0) -> float:
        """The same, but with no price of their own, the cache goes as input and reasoning as output."""
        rate = self.rate(kind, prompt)
        return (self.rate(_FALLBACKS.get(kind, kind), prompt) or 0) if rate is None else rate

    def fee(self, prompt: float = 0) -> float:
        """Dollars a request, which a few models charge besides."""
        return _at(self.prices.requests_kcount or Decimal(0), prompt) / 1000

    @cached_property
    def tier_starts(self) -> list[int]:
        """The input sizes above which a request pays more."""
        tiered = (price for price in vars(self.prices).values() if isinstance(price, TieredPrices))
        return sorted({tier.start for price in tiered for tier in price.tiers})

    @property
    def tier_start(self) -> int | None:
        return min(self.tier_starts, default=None)

    @cached_property
    def tiers(self) -> NDArray[np.float64]:
        """A row for each tier: what is charged for each of `ALL_RATES`, and then the fee."""
        # The package's `calc_price` agrees, but validates the prices anew in each of a page's many calls.
        sizes = [0, *(start + 1 for start in self.tier_starts)]
        return np.array(
            [[*(self.charged(kind, size) for kind in ALL_RATES), self.fee(size)] for size in sizes]
        )

    def tier_of(self, prompts: NDArray[np.float64]) -> NDArray[np.intp]:
        return np.searchsorted(self.tier_starts, prompts)

    def missing_price(self, prompt: float, reply: float) -> str:
        """Which price a request needs and lacks. The package would count that as free."""
        needs = {"input": prompt, "output": reply}
        return " or ".join(kind for kind, tokens in needs.items() if tokens and self.rate(kind) is None)

    def price(self, prompt: float, cached: float, reply: float) -> float:
        """Dollars for one request; `cached` is part of `prompt`. Tiers go by the request, never the month."""
        charges = {"input": prompt - cached, "cached": cached, "output": reply}
        return sum(self.charged(kind, prompt) * size for kind, size in charges.items()) / 10**6 + self.fee(
            prompt
        )


@cache
def _listed() -> dict[str, tuple[Provider, ModelInfo]]:
    """Each publisher's newest generation first, then its others, then the other hosts'; the newest first."""
    from genai_prices.data import providers

    found = {f"{host.id}/{model.id}": (host, model) for host in providers for model in host.models}
    hosts = {
        host: rank for rank, host in enumerate(dict.fromkeys([*_FIRST_HOSTS, *(one.id for one in providers)]))
    }
    versions = {key: _version(model.id) for key, (_, model) in found.items()}
    own: set[str] = set()
    current: set[str] = set()
    for host, family in _FAMILIES.items():
        keys = {key for key in found if re.match(f"{host}/(?:{family})", key) and is_for_text(key)}
        newest = max((versions[key][0] for key in keys), default=0)
        own |= keys
        current |= {key for key in keys if versions[key][0] == newest}

    def place(key: str) -> tuple[object, ...]:
        standing = key not in current, key not in own, not is_for_text(key)
        return *standing, hosts[found[key][0].id], -versions[key][0], -versions[key][1], len(key)

    return {key: found[key] for key in sorted(found, key=place)}


def _version(model_id: str) -> tuple[int, int]:
    """
    >>> [_version(name) for name in ("claude-opus-4-5", "gpt-4o", "deepseek-v3.2", "codestral-2508")]
    [(4, 5), (4, 0), (3, 2), (0, 0)]
    """
    found = re.search(r"(?<![\dx])(\d)(?![\dbx])(?:[.p-](\d)(?![\db]))?", model_id.rpartition("/")[2].lower())
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def is_for_text(key: str) -> bool:
    """Whether a model is not one for pictures, speech or embeddings, as far as its name tells."""
    return not _NOT_FOR_TEXT.search(key.rpartition("/")[2].lower())


def is_for_chat(key: str) -> bool:
    """Nor one that only continues a text."""
    return is_for_text(key) and not _NOT_FOR_CHAT.search(key.rpartition("/")[2].lower())


@cache
def labels() -> dict[str, str]:
    """Every listed model, by key. A label names the host, since an open model has as many prices as hosts."""
    found: dict[str, str] = {}
    taken = set()
    for key, (host, model) in _listed().items():
        label = f"{_name(model)} ({host.name})".replace("Deepseek", "DeepSeek")
        found[key] = f"{model.id} ({host.name})" if label in taken else label
        taken.add(label)
    return found


def context_sizes() -> dict[str, int]:
    """Of the listed chat models that state one, by key, in the order of `labels`."""
    sizes = {key: model.context_window for key, (_, model) in _listed().items()}
    return {key: size for key, size in sizes.items() if size and is_for_chat(key)}


def _name(model: ModelInfo) -> str:
    """The list's names for OpenAI's models are seldom OpenAI's, so those are made from their IDs."""
    bare_id = model.id.rpartition("/")[2]
    if gpt := re.fullmatch(r"gpt-(\d[\d.]*o?)((?:-[a-z]+)*)", bare_id):
        words = [word if word in ("mini", "nano") else word.title() for word in gpt[2].split("-")]
        return f"GPT-{gpt[1]}{' '.join(words)}"
    return bare_id if re.match(r"o\d", bare_id) else model.name or bare_id


def find(name: str) -> str | None:
    """The key of the listed model that has this name or ID, whatever the case and punctuation.

    Of several hosts' prices, the publisher's own comes first.

    >>> find("GPT 4o-Mini"), find("claude-sonnet-4-5-20250929"), find("my own model")
    ('openai/gpt-4o-mini', 'anthropic/claude-sonnet-4-5', None)
    """
    if name in _listed() or ollama.names_model(name):
        return name if name in _listed() else None
    wanted, exact = bare(name), name.strip().lower()
    for key, (_, model) in _listed().items():
        if wanted in map(bare, (key, model.id, model.id.rpartition("/")[2], _name(model), labels()[key])):
            return key
    # The list's own rules know dated and regional IDs, and which hosts charge another's prices.
    hosts = list({host.id: host for host, _ in _listed().values()}.values())
    prefix, slash, rest = exact.partition("/")
    named = _HOST_NAMES.get(prefix, prefix) if slash else "aws" if _BEDROCK_ID.match(exact) else None
    for host in (host for host in hosts if named in (None, host.id)):
        if found := host.find_model(rest or exact, all_providers=hosts):
            return next(key for key, (_, model) in _listed().items() if model is found)
    return None


def model(key: str, on: date, edit: Edit | None = None, *, batch: bool = False) -> Model:
    """A model as priced on a day. One that is not listed has only the prices that `edit` gives it.

    >>> model("openai/gpt-4o", date(2025, 6, 1)).price(1000, 0, 100)
    0.0035
    """
    edit = edit or Edit()
    info = _listed()[key][1] if key in _listed() else None
    hours = [datetime.combine(on, time(hour), UTC) for hour in range(24)]
    variant = {"processing": "batch"} if batch else None
    by_hour = [info.get_prices(hour, variant) for hour in hours] if info else [ModelPrice()]
    peak = max(by_hour, key=lambda prices: _at(prices.input_mtok or Decimal(0), 0))
    changes = edit.changes()
    own = {name: Decimal(str(changes[kind])) for kind, name in EDITABLE_RATES.items() if kind in changes}
    # Prices for images, audio and searches do not apply, and some would be invalid beside the user's.
    kept = {name: getattr(peak, name) for name in (*ALL_RATES.values(), "requests_kcount")}
    entry = of_model(key) if edit.tokenizer is None else None
    listed_as = entry.name if entry else key * ollama.names_model(key)
    return Model(
        key,
        labels().get(key, key),
        listed_as if edit.tokenizer is None else edit.tokenizer,
        nearest_to(key),
        ModelPrice(**kept | own),
        edit.context or (info.context_window if info else None),
        edit,
        by_time_of_day=any(prices != peak for prices in by_hour),
        basis=entry.basis if entry else Basis.OWN,
        batch=bool(info and info.get_prices(hours[0]) != by_hour[0]) if batch else None,
    )


def _at(price: Decimal | TieredPrices, prompt: float) -> float:
    if not isinstance(price, TieredPrices):
        return float(price)
    passed = [tier for tier in price.tiers if prompt > tier.start]
    return float(max(passed, key=lambda tier: tier.start).price if passed else price.base)

"""Models with their prices and context sizes, from the copy inside the `genai-prices` package."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache
from typing import Any

import genai_prices
from genai_prices.types import ModelInfo, ModelPrice, Provider, TieredPrices

from tokviz.catalog.models import nearest_to, tokenizer_of
from tokviz.errors import InputError

SOURCE = f"genai-prices {genai_prices.__version__}"
RATES = {"input": "input_mtok", "cached": "cache_read_mtok", "output": "output_mtok"}
"""The prices that a user may overwrite, in dollars a million tokens, with the package's names for them."""
MAX_RATE = 1_000_000
MAX_TOKENS = 100_000_000

_FIRST_HOSTS = ("openai", "anthropic", "google", "mistral", "deepseek", "together", "groq", "fireworks")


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

    def __post_init__(self) -> None:
        for rate in RATES:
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

    def rate(self, kind: str, prompt: float = 0) -> float | None:
        """A price for a request with this much input: by default, below any long-context tier."""
        price = getattr(self.prices, RATES[kind])
        return None if price is None else _at(price, prompt)

    @property
    def tier_start(self) -> int | None:
        """The input size above which a request pays more."""
        prices = (getattr(self.prices, key) for key in RATES.values())
        tiered = (price for price in prices if isinstance(price, TieredPrices))
        return min((tier.start for price in tiered for tier in price.tiers), default=None)

    def missing_price(self, prompt: float, reply: float) -> str:
        """Which price a request needs and lacks. The package would count that as free."""
        needs = {"input": prompt, "output": reply}
        return " or ".join(kind for kind, tokens in needs.items() if tokens and self.rate(kind) is None)

    def price(self, prompt: float, cached: float, reply: float) -> float:
        """Dollars for one request; `cached` is part of `prompt`. Tiers go by the request, never the month."""
        # The package's `calc_price` agrees, but validates the prices anew in each of a page's many calls.
        fresh, cache, output = (self.rate(kind, prompt) for kind in RATES)
        charges = ((fresh, prompt - cached), (fresh if cache is None else cache, cached), (output, reply))
        fee = _at(self.prices.requests_kcount or Decimal(0), prompt)
        return sum((rate or 0) * tokens for rate, tokens in charges) / 10**6 + fee / 1000


@cache
def _listed() -> dict[str, tuple[Provider, ModelInfo]]:
    from genai_prices.data import providers

    first = {host: rank for rank, host in enumerate(_FIRST_HOSTS)}
    hosts = sorted(providers, key=lambda host: first.get(host.id, len(first)))
    return {f"{host.id}/{model.id}": (host, model) for host in hosts for model in host.models}


@cache
def labels() -> dict[str, str]:
    """Every listed model, by key. A label names the host, since an open model has as many prices as hosts."""
    found: dict[str, str] = {}
    taken = set()
    for key, (host, model) in _listed().items():
        label = f"{model.name or model.id.rpartition('/')[2]} ({host.name})"
        found[key] = f"{model.id} ({host.name})" if label in taken else label
        taken.add(label)
    return found


def model(key: str, on: date, edit: Edit | None = None) -> Model:
    """A model as priced on a day. One that is not listed has only the prices that `edit` gives it.

    >>> model("openai/gpt-4o", date(2025, 6, 1)).price(1000, 0, 100)
    0.0035
    """
    edit = edit or Edit()
    info = _listed()[key][1] if key in _listed() else None
    hours = (datetime.combine(on, time(hour), UTC) for hour in range(24))
    by_hour = [info.get_prices(hour) for hour in hours] if info else [ModelPrice()]
    peak = max(by_hour, key=lambda prices: _at(prices.input_mtok or Decimal(0), 0))
    own = {RATES[kind]: Decimal(str(value)) for kind, value in edit.changes().items() if kind in RATES}
    # Prices for images, audio and searches do not apply, and some would be invalid beside the user's.
    kept = {name: getattr(peak, name) for name in (*RATES.values(), "requests_kcount")}
    return Model(
        key,
        labels().get(key, key),
        tokenizer_of(key) if edit.tokenizer is None else edit.tokenizer,
        nearest_to(key),
        ModelPrice(**kept | own),
        edit.context or (info.context_window if info else None),
        edit,
        by_time_of_day=any(prices != peak for prices in by_hour),
    )


def _at(price: Decimal | TieredPrices, prompt: float) -> float:
    if not isinstance(price, TieredPrices):
        return float(price)
    passed = [tier for tier in price.tiers if prompt > tier.start]
    return float(max(passed, key=lambda tier: tier.start).price if passed else price.base)

"""A scenario: as it follows the user and goes into links, and which tokenizers and languages count it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import islice
from typing import Any

from tokviz.catalog import catalog, is_available
from tokviz.catalog.models import models as known
from tokviz.cost import prices
from tokviz.cost.prices import MAX_TOKENS, Edit, Model
from tokviz.cost.quotes import MAX_REQUESTS, UNITS, Scenario, Workload, english_requests
from tokviz.errors import LimitError
from tokviz.languages import comparison
from tokviz.languages.premium import Premiums
from tokviz.languages.tags import Language
from tokviz.text import listed
from tokviz.ui.common import page, settings, tokenizers
from tokviz.ui.common.languages import (
    SHARES,
    asked_corpus,
    chosen_premiums,
    corpus_in_use,
    is_chosen,
    is_pinned,
    matched,
    traffic_shares,
)
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Setting

MAX_MODELS = 8
FIRST_DAY, LAST_DAY = date(2020, 1, 1), date(2099, 12, 31)


def _parse_models(values: list[str]) -> tuple[str, ...]:
    keys = tuple(dict.fromkeys(filter(None, values)))
    if len(keys) > MAX_MODELS:
        raise LimitError(f"that is {len(keys)} models; the limit is {MAX_MODELS}.")
    return keys


def _parse_day(values: list[str]) -> date:
    if not FIRST_DAY <= (day := date.fromisoformat(values[-1])) <= LAST_DAY:
        raise ValueError(f"it must be from {FIRST_DAY} to {LAST_DAY}.")
    return day


def _load_edits(value: Any) -> dict[str, Edit]:
    try:
        return {key: Edit(**changes) for key, changes in value.items()}
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError('it must be like {"openai/gpt-4o":{"input":2}}.') from error


MODELS: Setting[tuple[str, ...] | None] = Setting(
    "model", None, _parse_models, lambda keys: list(keys or [""])
)
PRICED: Setting[date | None] = Setting("priced", None, _parse_day, lambda day: [str(day)])
EDITS: Setting[dict[str, Edit]] = settings.record(
    "edits", {}, _load_edits, lambda edits: {key: edit.changes() for key, edit in edits.items()}
)
REQUESTS = settings.number("requests", 1_000_000, 0, MAX_REQUESTS)
UNIT = settings.choice("unit", UNITS)
SIZES = {
    part: settings.number(f"{part}_size", size, 0, MAX_TOKENS)
    for part, size in {"system": 400, "prompt": 300, "reply": 250}.items()
}
PASTED = {part: settings.text(part) for part in SIZES}
CACHED = {part: settings.number(f"{part}_cached", 0, 0, 100) for part in ("system", "prompt")}


def priced() -> date:
    """Today, unless the scenario has a date. From then on it has, so that its link keeps today's prices."""
    if (day := PRICED.get()) is None:
        PRICED.set(day := date.today())
    return day


def model_keys() -> tuple[str, ...]:
    if (chosen := MODELS.get()) is not None:
        return chosen
    defaults = known().version_1_defaults if session().defaults == "1" else known().defaults
    session().implied[MODELS.param] = list(defaults)
    return tuple(defaults)


def chosen_models() -> list[Model]:
    return [prices.model(key, priced(), EDITS.get().get(key)) for key in model_keys()]


def own_tokenizers() -> list[str]:
    return [model.tokenizer for model in chosen_models() if model.tokenizer]


def _workload(ruler: str) -> Workload:
    system, prompt, reply = (PASTED[part].get() or SIZES[part].get() for part in SIZES)
    cached = (setting.get() for setting in CACHED.values())
    return Workload(REQUESTS.get(), system, prompt, reply, UNIT.get(), ruler, *cached)


def edit_model(key: str, **changes: Any) -> None:
    """Change what the user has said about a model. What they said of models no longer chosen is let go."""
    edits = EDITS.get() | {key: replace(EDITS.get().get(key, Edit()), **changes)}
    EDITS.set({key: one for key, one in edits.items() if one.changes() and key in model_keys()})


def measure(models: Sequence[Model]) -> Scenario | None:
    """Where it is called, it shows progress and notices."""
    own = [model.tokenizer for model in models if model.tokenizer]
    stand_ins = (name for name in known().stand_ins if _needs_no_download(name, as_stand_in=True))
    all_known = len(own) == len(models) and all(map(_needs_no_download, own))
    # The first stand-in is always counted, since sizes in tokens are given in its tokens.
    wanted = list(islice(stand_ins, 1 if all_known else None)) or catalog().stand_ins[:1]
    names = list(dict.fromkeys([*wanted, *own]))
    found = chosen_premiums(names, pivot=corpus_in_use(names).english)
    if found is None:
        return None
    counted = [name for name in known().stand_ins if name in found.tokenizers] or found.tokenizers
    workload, loaded = _workload(ruler=counted[0]), {}
    if any(isinstance(size, str) for size in workload.parts.values()):
        slots = map(tokenizers.slot, found.tokenizers)
        loaded = {slot.name: slot.tokenizer for slot in slots if slot.tokenizer}
        if absent := [name for name in found.tokenizers if name not in loaded]:
            page.notice(f"Without {listed(absent)} on this computer, your pasted text is sized by its words.")
    english = english_requests(workload, found, loaded)
    return Scenario(workload, traffic_shares(served(found)), found, english, counted)


def served(found: Premiums) -> list[Language]:
    """The languages of the launch. English is always measured, but has traffic only if the user says so."""
    languages = comparison.measurable(found)
    if is_chosen(found.corpus, found.pivot) or found.pivot in matched(found.corpus, SHARES.get()):
        return languages
    return [language for language in languages if language != found.pivot] or [found.pivot]


def _needs_no_download(name: str, *, as_stand_in: bool = False) -> bool:
    """Whether it can be counted with no download. Nor may a stand-in move the chart off FLORES-200."""
    if not asked_corpus().texts and ((pinned := is_pinned(name)) or as_stand_in):
        return pinned
    entry = catalog().tokenizers.get(name)
    return entry is not None and is_available(entry)

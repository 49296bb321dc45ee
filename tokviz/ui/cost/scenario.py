"""A scenario: as it follows the user and goes into links, and which tokenizers and languages count it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from tokviz.catalog import catalog, is_available
from tokviz.catalog.models import bare
from tokviz.catalog.models import models as known
from tokviz.chat import Conversation
from tokviz.cost import prices, workload
from tokviz.cost.prices import MAX_TOKENS, Edit, Model
from tokviz.cost.quotes import Scenario, stand_ins_among, tokenizers_to_measure
from tokviz.cost.turns import MAX_TURNS, TRANSLATABLE, count_turns
from tokviz.cost.workload import MAX_REQUESTS, UNITS, Workload, english_requests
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
    language_of,
    matched,
    traffic_shares,
)
from tokviz.ui.common.session import remembered, session
from tokviz.ui.common.settings import SOURCE, TEXT, Setting
from tokviz.ui.cost.formats import Forms, explain_missing, identity

MAX_MODELS = 8
SOURCES = {"text": "Text", "conversation": "Conversation", "sizes": "Sizes", "log": "Log"}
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


def _parse_parts(values: list[str]) -> tuple[str, ...]:
    if not (parts := dict.fromkeys(filter(None, values))).keys() <= TRANSLATABLE.keys():
        raise ValueError(f"each must be one of {', '.join(TRANSLATABLE)}.")
    return tuple(parts)


def _parse_tokenizers(values: list[str]) -> tuple[str, ...]:
    return tokenizers.CHOSEN.parse(values) or ()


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
SIZES = {part: settings.number(f"{part}_size", size, 0, MAX_TOKENS) for part, size in workload.SIZES.items()}
PASTED = {part: settings.text(part) for part in SIZES}
CACHED = {part: settings.number(f"{part}_cached", 0, 0, 100) for part in ("system", "prompt")}
"""Shares that are always read from the cache, and never written. Only a link can switch them on."""
TURNS = settings.optional_number("turns", 1, MAX_TURNS)
TOOLS = settings.number("tools_size", 0, 0, MAX_TOKENS)
REASONING = settings.number("reasoning_size", 0, 0, MAX_TOKENS)
CACHE = settings.number("cache", 0, 0, 100)
BATCH = settings.switch("batch")
TRANSLATED: Setting[tuple[str, ...]] = replace(
    settings.names("translated", ("messages",)), parse=_parse_parts
)
WRITTEN_IN = settings.text("written_in", scope=settings.Scope.ADDRESS)
ALSO_WITH: Setting[tuple[str, ...]] = replace(settings.names("count_with"), parse=_parse_tokenizers)


def open_chat_link() -> None:
    """A link of version 1 may name a tab `chat`, which counted its messages with the chosen tokenizers."""
    if session().params.get("cost_tab", [""])[-1] == "chat":
        del session().params["cost_tab"]
        SOURCE.set("conversation")
        ALSO_WITH.set(tokenizers.requested())


def source() -> str:
    """Until the user chooses, it is the conversation, unless a link gives sizes or is of version 1."""
    if not SOURCE.get():
        sizes = [name for part in SIZES for name in (SIZES[part].param, PASTED[part].param)]
        SOURCE.set(
            "sizes" if session().defaults == "1" or session().params.keys() & sizes else "conversation"
        )
    return SOURCE.get()


def counted_as() -> str:
    """What the month's volume is a number of."""
    return "request" if source() == "text" and (TURNS.get() or 1) == 1 else "conversation"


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


def priced_model(key: str) -> Model:
    return prices.model(key, priced(), EDITS.get().get(key), batch=BATCH.get())


def chosen_models() -> list[Model]:
    return list(map(priced_model, model_keys()))


def with_own_model(models: Sequence[Model], chat: Conversation | None) -> tuple[list[Model], str]:
    """The models after the one that the request names, and that one's key.

    If the user has chosen it at another host, that host's price is the one meant.
    """
    if not (chat and chat.model):
        return list(models), ""
    key = prices.find(chat.model) or chat.model
    names = {bare(chat.model.rpartition("/")[2]), bare(key.rpartition("/")[2])}
    alike = [one.key for one in models if one.key == key or bare(one.key.rpartition("/")[2]) in names]
    key = alike[0] if alike and key not in alike else key
    return [priced_model(key), *(model for model in models if model.key != key)], key


def own_tokenizers() -> list[str]:
    return [model.tokenizer for model in chosen_models() if model.tokenizer]


def _workload(ruler: str) -> Workload:
    if source() == "sizes":
        system, prompt, reply = (PASTED[part].get() or SIZES[part].get() for part in SIZES)
        unit, tools = UNIT.get(), TOOLS.get()
    else:
        system, prompt, reply, unit, tools = 0, 0, SIZES["reply"].get(), "tokens", 0
    return Workload(
        REQUESTS.get(),
        system,
        prompt,
        reply,
        unit,
        ruler,
        CACHED["system"].get(),
        CACHED["prompt"].get(),
        TURNS.get(),
        tools,
        REASONING.get(),
        CACHE.get(),
        TRANSLATED.get(),
    )


def edit_model(key: str, shown: Collection[str], **changes: Any) -> None:
    """Change what the user has said about a model. What they said of models no longer shown is let go."""
    edits = EDITS.get() | {key: replace(EDITS.get().get(key, Edit()), **changes)}
    EDITS.set({key: one for key, one in edits.items() if one.changes() and key in shown})


def measure(models: Sequence[Model], chat: Conversation | None, forms: Forms) -> Scenario | None:
    """Where it is called, it shows progress and notices."""
    # An own tokenizer has the name that the user knows it by; a stand-in has the catalog's.
    names = {
        model.key: model.tokenizer if _is_loaded(model) else forms[model.key].tokenizer.name
        for model in models
        if chat
    }
    wanted = list(dict.fromkeys([*tokenizers_to_measure(models, _needs_no_download), *names.values()]))
    corpus = corpus_in_use(wanted)
    only = language_of(TEXT.get(), corpus) if source() == "text" else None
    written_in = only or (corpus.match(WRITTEN_IN.get()) if chat and WRITTEN_IN.get() else None)
    if chat and not corpus.texts:  # `chosen_premiums` explains each tokenizer that it needs itself
        explain_missing(one.tokenizer for one in models if one.tokenizer and is_pinned(one.tokenizer))
    found = chosen_premiums(wanted, pivot=corpus.english, only=only)
    if found is None:
        return None
    stand_ins = stand_ins_among(found)
    work, loaded, absent = _workload(ruler=stand_ins[0]), {}, []
    if any(isinstance(size, str) for size in work.parts.values()):
        slots = map(tokenizers.slot, found.tokenizers)
        loaded = {slot.name: slot.tokenizer for slot in slots if slot.tokenizer}
        if absent := [name for name in found.tokenizers if name not in loaded]:
            page.notice(f"Without {listed(absent)} on this computer, your pasted text is sized by its words.")
    english = english_requests(work, found, loaded)
    shares, pasted = {only: 1.0} if only else traffic_shares(served(found)), {}
    if chat:
        question = chat, identity(forms), names
        pasted = remembered(
            "turns", question, lambda: {key: count_turns(chat, forms[key], names[key]) for key in names}
        )
    written_in = written_in if written_in in found.languages else None
    return Scenario(work, shares, found, english, stand_ins, pasted, written_in, by_words=absent)


def _is_loaded(model: Model) -> bool:
    return bool(model.tokenizer and tokenizers.slot(model.tokenizer).tokenizer)


def served(found: Premiums) -> list[Language]:
    """The languages of the launch. English is always measured, but has traffic only if the user says so."""
    languages = comparison.measurable(found)
    if is_chosen(found.corpus, found.pivot) or found.pivot in matched(found.corpus, SHARES.get()):
        return languages
    return [language for language in languages if language != found.pivot] or [found.pivot]


def _needs_no_download(name: str, as_stand_in: bool) -> bool:
    """Whether it can be counted with no download. Nor may a stand-in move the chart off FLORES-200."""
    if not asked_corpus().texts and ((pinned := is_pinned(name)) or as_stand_in):
        return pinned
    entry = catalog().tokenizers.get(name)
    return entry is not None and is_available(entry)

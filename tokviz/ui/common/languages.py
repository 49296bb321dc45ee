"""The user's corpus, languages and traffic, and their premiums. A language is kept by its tag."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from tokviz.catalog import ollama
from tokviz.engines import Tokenizer
from tokviz.languages import premium
from tokviz.languages.checks import Gaps, gaps, translated_only
from tokviz.languages.corpus import BUNDLED, Corpus, declaration, presets
from tokviz.languages.counts import TokenCounter, shipped
from tokviz.languages.identification import common_language
from tokviz.languages.premium import Premiums
from tokviz.languages.tags import Language, english_name, nearest, parts
from tokviz.text import listed
from tokviz.ui.common import method, page, settings, tokenizers
from tokviz.ui.common.session import remembered, session
from tokviz.ui.common.settings import Scope

COSTLIEST, ALL = "costliest", "all"
MAX_SHARE = 1e12
_SHOWN_WHOLE = 40

_COSTLIEST = 20
_SECONDS_BETWEEN_UPDATES = 0.15


def _load_shares(value: Any) -> dict[str, float]:
    numbers = isinstance(value, dict) and all(type(share) in (int, float) for share in value.values())
    if not numbers or not all(0 <= share <= MAX_SHARE for share in value.values()):
        raise ValueError('it must give each language a share of 0 or more, as in {"en":60,"hi":40}.')
    return dict(value)


CORPUS = settings.choice("corpus", BUNDLED)
USE_OWN = settings.switch("own_corpus")
"""In links, though the translations are not, so that a page can say that its figures are now other ones."""
LANGUAGES = settings.names("lang")
PRESET = settings.choice("preset", ("", *presets(), COSTLIEST, ALL))
PIVOT = settings.text("pivot", "en", Scope.ADDRESS)
SHARES: settings.Setting[dict[str, float]] = settings.record("share", {}, _load_shares, dict)
AS_IS = settings.switch("as_is")
JOINED = settings.switch("joined")
OWN_CORPUS: settings.Setting[Corpus | None] = settings.kept(
    "own-corpus", None, lambda corpus: [corpus.title] if corpus else []
)
RANK_BY = settings.text("rank_by", scope=Scope.ADDRESS)
TAB = settings.choice("languages_tab", ("ranking", "best", "heat-map", "change", "causes", "scripts"))
TEXT_IN = settings.text("text_in", scope=Scope.ADDRESS)
ESTIMATED_TEXT = settings.kept("estimated-text", "")
"""A text whose tokens in other languages the user has asked for."""


def use_own(corpus: Corpus, pivot: Language) -> None:
    OWN_CORPUS.set(corpus)
    USE_OWN.set(True)
    PIVOT.set(pivot.tag)
    LANGUAGES.set(())
    PRESET.set("")


def asked_corpus() -> Corpus:
    return (OWN_CORPUS.get() if USE_OWN.get() else None) or BUNDLED[CORPUS.get()]()


def corpus_in_use(names: Sequence[str] | None = None) -> Corpus:
    """The corpus that was asked for, or the UDHR if FLORES-200's counts lack one of the tokenizers."""
    asked = asked_corpus()
    return asked if asked.texts or not uncounted(names) else declaration()


def uncounted(names: Sequence[str] | None = None) -> list[str]:
    """Which of the chosen (or named) tokenizers are ready to use, but have no shipped counts."""
    asked = tokenizers.requested() if names is None else names
    slots = [tokenizers.slot(name) for name in asked if not is_pinned(name)]
    return [slot.name for slot in slots if slot.tokenizer and not shipped(slot.tokenizer)]


def is_pinned(name: str) -> bool:
    """Whether a tokenizer's counts are known from its name, so that it need not be on disk."""
    return name not in session().own and not ollama.names_model(name) and shipped(name) is not None


def pivot_in(corpus: Corpus) -> Language:
    wanted = corpus.match(PIVOT.get())
    return (
        wanted
        if wanted and not wanted.fault
        else corpus.default_pivot or next(iter(corpus.languages.values()))
    )


def preset_for(corpus: Corpus) -> str:
    """The group that the user chose. Until they choose a group or a language, it suits the corpus."""
    if PRESET.get() or any(map(corpus.match, LANGUAGES.get())):
        return PRESET.get()
    return ALL if len(corpus.languages) <= _SHOWN_WHOLE and not corpus.is_bundled else next(iter(presets()))


def matched(corpus: Corpus, tags: Iterable[str]) -> list[Language]:
    return list(dict.fromkeys(filter(None, map(corpus.match, tags))))


def is_chosen(corpus: Corpus, language: Language | None) -> bool:
    """Whether the user has named it, or a group that holds it."""
    group = preset_for(corpus)
    tags = (*LANGUAGES.get(), *(presets()[group].tags if group in presets() else ()))
    return group == ALL or language in matched(corpus, tags)


def entered_shares(languages: Sequence[Language]) -> dict[Language, float]:
    """The shares as typed. One for `pt` also serves a corpus that has only `pt-BR`, and the reverse."""
    by_tag = {language.tag: language for language in languages}
    found = {by_tag[tag]: share for tag, share in SHARES.get().items() if tag in by_tag}
    for tag, share in SHARES.get().items():
        if tag not in by_tag and (near := nearest(tag, languages)):
            found.setdefault(near, share)
    return found


def traffic_shares(languages: Sequence[Language]) -> dict[Language, float]:
    """Each language's part of the user's traffic, summing to 1: equal, until they enter some."""
    entered = entered_shares(languages)
    total = math.fsum(entered.values())
    return {one: entered.get(one, 0) / total if total else 1 / len(languages) for one in languages}


def chosen_premiums(
    names: Sequence[str] | None = None, *, pivot: Language | None = None, only: Language | None = None
) -> Premiums | None:
    """Under the chosen (or named) tokenizers, or None. Where it is called, it shows progress and notices.

    `pivot`, a language of `corpus_in_use(names)`, overrules the user's. It is always among the languages.
    `only` takes the place of the chosen languages.
    """
    # One container, however many notices, so that what follows keeps its place and its state.
    with st.container(), page.errors_shown():
        corpus = corpus_in_use(names)
        counters = _counters(corpus, names)
        pivot = pivot or _usual_pivot(corpus)
        _explain(corpus, names, pivot, counters)
        if counters:
            languages = [pivot, only] if only else _languages(corpus, counters, pivot)
            found = _measure(corpus, counters, languages, pivot)
            tokenizers.note_use({name: (one, found.basis(name)) for name, one in found.fingerprints.items()})
            method.note(f"Counted on {corpus.description}, {found.form}.")
            return found
        if not (tokenizers.requested() if names is None else names):
            page.notice("Choose a tokenizer above.")
    return None


def with_baseline(found: Premiums, name: str, baseline: Language) -> Premiums:
    """The same languages under one of the tokenizers, compared with another language."""
    return _measure(found.corpus, _counters(found.corpus, [name]), [baseline, *found.languages], baseline)


def detected_language(text: str, corpus: Corpus) -> Language | None:
    tags = remembered("text-language", text, lambda: common_language(text))
    return next((one for one in matched(corpus, tags) if not one.fault), None)


def language_of(text: str, corpus: Corpus) -> Language:
    """The one that the user says their text is in, or else the one that it seems to be in."""
    said = [one for one in matched(corpus, [TEXT_IN.get()]) if not one.fault]
    return said[0] if said else detected_language(text, corpus) or corpus.english or pivot_in(corpus)


def ranked_by(names: Sequence[str]) -> str:
    return RANK_BY.get() if RANK_BY.get() in names else names[0]


def footnote(found: Premiums) -> str:
    """What is amiss in the user's own translations, for any slide that is made from them."""
    return "" if found.corpus.is_bundled else " ".join(_gaps(found.corpus, found.pivot).sentences)


def _counters(corpus: Corpus, names: Sequence[str] | None) -> Mapping[str, TokenCounter]:
    if corpus.texts:
        return tokenizers.ready(names)
    asked = tokenizers.requested() if names is None else names
    ready = tokenizers.ready([name for name in asked if not is_pinned(name)])
    found = {name: shipped(ready.get(name, name)) for name in asked}
    return {name: counts for name, counts in found.items() if counts}


def _languages(corpus: Corpus, counters: Mapping[str, TokenCounter], pivot: Language) -> list[Language]:
    preset, group = preset_for(corpus), list(corpus.languages.values())
    if preset == COSTLIEST:
        name = ranked_by(list(counters))
        ranked = _measure(corpus, {name: counters[name]}, group, pivot).ranked(name)
        group = [row.language for row in ranked[:_COSTLIEST]]
    elif preset != ALL:
        group = matched(corpus, presets()[preset].tags if preset else ())
    return [pivot, *matched(corpus, LANGUAGES.get()), *group]


def _measure(
    corpus: Corpus, counters: Mapping[str, TokenCounter], languages: list[Language], pivot: Language
) -> Premiums:
    bar, shown_at = st.empty(), time.monotonic()

    def progress(done: int, total: int) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > _SECONDS_BETWEEN_UPDATES:
            bar.progress(done / total, f"Counting tokens: {done / total:.0%}")
            shown_at = time.monotonic()

    as_is, joined = (bool(corpus.texts) and switch.get() for switch in (AS_IS, JOINED))
    found = premium.premiums(
        corpus, counters, languages, pivot, as_is=as_is, joined=joined, progress=progress
    )
    bar.empty()
    return found


def _usual_pivot(corpus: Corpus) -> Language:
    pivot = pivot_in(corpus)
    if corpus.match(PIVOT.get()) != pivot:
        page.notice(f"{_name(PIVOT.get())} cannot be the baseline in {corpus.title}, so {pivot.name} is.")
    return pivot


def _explain(
    corpus: Corpus, names: Sequence[str] | None, pivot: Language, counters: Mapping[str, TokenCounter]
) -> None:
    """Say wherever the figures are not quite what was asked for."""
    if USE_OWN.get() and not OWN_CORPUS.get():
        page.notice(
            "This view was counted on uploaded translations, which a link does not keep. "
            f"These figures are from {corpus.title} instead: choose Add translations to get the others back.",
            "warning",
        )
    if corpus is not asked_corpus():
        page.notice(
            f"tokviz has no FLORES-200 counts for {listed(uncounted(names))}, "
            "so every tokenizer is counted on the UDHR instead."
        )
    loaded = {name: one for name, one in counters.items() if isinstance(one, Tokenizer)}
    if seen := [name for name, one in loaded.items() if one.learnt_from == corpus.name]:
        page.notice(
            f"{listed(seen)} learnt from this very text, so other text in those languages will take more "
            "tokens than this shows. Choose Add translations to measure that.",
            "warning",
        )
    if not corpus.texts and (AS_IS.get() or JOINED.get()):
        page.notice(
            "FLORES-200’s shipped counts are of single sentences in NFC. Add your copy to count otherwise."
        )
    group = presets().get(PRESET.get())
    wanted = (*LANGUAGES.get(), *(group.tags if group else ()))
    if absent := [_name(tag) for tag in wanted if not corpus.match(tag)]:
        page.caption(f"Not in {corpus.title}: {listed(absent)}.")
    if not corpus.is_bundled and (found := _gaps(corpus, pivot)).sentences:
        with st.container(horizontal=True, vertical_alignment="center"):
            sentences = [f"Some lines of {corpus.title} need a look.", *found.sentences]
            page.notice(" ".join(sentences), "warning" if found.untranslated else "note")
            if found.untranslated:
                st.button(
                    f"Leave out {found.untranslated:,} untranslated",
                    on_click=lambda: OWN_CORPUS.set(translated_only(corpus, pivot)),
                )


def _gaps(corpus: Corpus, pivot: Language) -> Gaps:
    return remembered("gaps", (corpus, pivot), lambda: gaps(corpus, corpus.languages.values(), pivot))


def _name(tag: str) -> str:
    named = parts(tag)
    return (english_name(*named) if named else "") or f"“{tag[:40]}”"

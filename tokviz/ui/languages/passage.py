"""Beside the ranking: one segment in tokens, and the user's own strings that have the highest premium."""

from functools import partial

import pandas as pd
import streamlit as st

from tokviz.engines import Algorithm, Tokenizer
from tokviz.exports import csv_file
from tokviz.files.translations import MAX_CELLS
from tokviz.languages.corpus import Corpus, declaration
from tokviz.languages.premium import Premiums
from tokviz.languages.segments import costliest_segments, segment_records
from tokviz.languages.tags import Language
from tokviz.text import inert
from tokviz.ui.common import page, settings, tokenizers, training, widgets
from tokviz.ui.common.internals import Container
from tokviz.ui.common.languages import matched
from tokviz.ui.common.token_view import token_view
from tokviz.view.panes import Pane

LANGUAGE = settings.text("passage", scope=settings.Scope.ADDRESS)
SEGMENT = settings.number("segment", 1, 1, MAX_CELLS)
_ROW = settings.unchosen("chosen-string")
_COSTLY = 1.25
_MOST_SEGMENTS = 50
_SHOWN_CHARACTERS = 120


def show(found: Premiums, name: str, room: Container | None = None) -> None:
    """`room` is where the strings go, if there is a better place than below the passage."""
    corpus = found.corpus if found.corpus.texts else declaration()
    with st.container(horizontal=True, gap="small"):
        language = _choose_language(found, name, corpus)
        beside = st.container(width=130)
    used, tokenizer = _tokenizer(name)
    with st.container():
        _offer_extension(found, name, language)
    passage = st.container()
    if not corpus.is_bundled and used == name:
        with room or st.container():
            _costliest(found, name, tokenizer, language)
    if SEGMENT.get() > corpus.length:
        SEGMENT.set(corpus.length)
    with beside:
        number = widgets.number(corpus.unit.title(), settings.number(SEGMENT.param, 1, 1, corpus.length))
    with passage:
        _show_segment(found, corpus, language, number, name)


def _offer_extension(found: Premiums, name: str, language: Language) -> None:
    """With a tokenizer that can be extended: this one if possible, or else another that is shown."""
    known = declaration().match(language.tag)
    if not known or known.fault or known == declaration().english:
        return
    names = dict.fromkeys([name, *found.tokenizers])
    costly = (one for one in names if (found.get(one, language).premium or 0) >= _COSTLY)
    for slot in map(tokenizers.slot, costly):  # only these are loaded
        if slot.tokenizer and slot.tokenizer.algorithm == Algorithm.BPE:
            label = f"Extend {tokenizers.model_names([slot.name])[slot.name]} for {known.name}"
            if st.button(
                page.literal(label), icon=":material/add_circle:", help="See what new tokens would save."
            ):
                training.open_extend(slot.name, known.tag)
            return


def _costliest(found: Premiums, name: str, tokenizer: Tokenizer, language: Language) -> None:
    """A table of the user's own segments. Choosing one shows it above."""
    if not (top := costliest_segments(found, name, tokenizer, _MOST_SEGMENTS, [language])):
        return
    corpus = found.corpus
    page.answer(f"The {language.name} {corpus.unit}s with the highest premium")
    rows = [
        {
            "Key": inert(one.key[:_SHOWN_CHARACTERS]),
            "Premium": one.premium,
            "Tokens": f"{one.tokens:,} against {one.pivot_tokens:,}",
            "Translation": inert(corpus.segment(language.code, one.place)[:_SHOWN_CHARACTERS]),
            "Original": inert(corpus.segment(found.pivot.code, one.place)[:_SHOWN_CHARACTERS]),
        }
        for one in top
    ]
    chosen = st.dataframe(
        pd.DataFrame(rows),
        hide_index=True,
        row_height=28,
        height=min(len(rows), 6) * 28 + 38,
        column_config={
            **dict.fromkeys(("Key", "Translation", "Original"), st.column_config.TextColumn(width=145)),
            "Premium": st.column_config.NumberColumn(format="%.1f×"),
        },
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"costliest-{id(corpus)}-{found.pivot.tag}-{language.tag}-{name}-{found.as_is}",
        alt="The strings with the highest premium. Choose one to see its tokens.",
    )
    place = top[next(iter(chosen.selection.rows), 0)].place
    if (id(corpus), place) != _ROW.get():  # only a new choice may move the passage
        _ROW.set((id(corpus), place))
        SEGMENT.set(place + 1)
    everything = partial(costliest_segments, found, name, tokenizer, corpus.length, [language])
    page.download(
        f"All {corpus.unit}s (CSV)",
        "tokviz-strings.csv",
        lambda: csv_file(segment_records(found, name, everything())),
    )


def _show_segment(found: Premiums, corpus: Corpus, language: Language, number: int, name: str) -> None:
    used, tokenizer = _tokenizer(name)
    if corpus.keys:
        page.caption(f"Key: {corpus.keys[number - 1][:_SHOWN_CHARACTERS]}")
    panes = []
    for wanted in dict.fromkeys([language, found.pivot]):
        own = _counterpart(wanted, corpus)
        text = corpus.segment(own.code, number - 1, as_is=found.as_is) if own else ""
        if own and text.strip():
            panes.append(Pane(used, tokenizer.encode(text), title=wanted.name, lang=own.tag))
        else:
            what = f"{corpus.unit} {number} in " if own else ""
            page.notice(f"There is no {what}{wanted.name} to show in {corpus.title}.")
    if panes:
        token_view(panes, key="passage", height=110, compare=False)
    notes = [language.note]
    if corpus is not found.corpus:
        notes.append("An illustration from the UDHR: FLORES-200’s own text may not be re-hosted.")
    if used != name:
        notes.append(page.by_model(f"Tokenized with Llama 3, because {name} is not on this computer."))
    page.caption(" ".join(filter(None, notes)))


def _choose_language(found: Premiums, name: str, corpus: Corpus) -> Language:
    """Until the user chooses, it is the costliest language that has a passage."""
    by_tag = {one.tag: one for one in sorted(found.languages, key=lambda language: language.name)}
    ranked = [row.language for row in found.ranked(name)] + list(found.languages)
    usual = (one for one in ranked if one != found.pivot and _counterpart(one, corpus))
    asked = matched(found.corpus, [LANGUAGE.get()])
    chosen = asked[0] if asked and asked[0].tag in by_tag else next(usual, found.pivot)
    options = {tag: language.name for tag, language in by_tag.items()}
    return by_tag[widgets.select("Passage in (or choose a bar)", LANGUAGE, options, chosen.tag)]


def _counterpart(language: Language, corpus: Corpus) -> Language | None:
    return language if corpus.languages.get(language.code) is language else corpus.match(language.tag)


def _tokenizer(name: str) -> tuple[str, Tokenizer]:
    """Shipped counts need no vocabulary, but a passage does."""
    slots = map(tokenizers.slot, (name, "llama3"))
    return next((slot.name, slot.tokenizer) for slot in slots if slot.tokenizer)

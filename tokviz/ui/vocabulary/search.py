"""Entries found by a search, and the odd ones."""

import streamlit as st

from tokviz.errors import LimitError
from tokviz.text import Ints, counted, listed
from tokviz.ui.common import page, settings, widgets
from tokviz.ui.vocabulary import lists
from tokviz.vocabulary import search
from tokviz.vocabulary.index import index
from tokviz.vocabulary.odd import ODDITIES
from tokviz.vocabulary.search import id_ranges, visible

QUERY = settings.text("find", "berry")
IDS = settings.text("find_id", "1000-1009", settings.Scope.ADDRESS)
BY = settings.choice("find_by", ("text", "id"))

_LONGEST_QUERY = 10_000
_NOTE = r"· is a space, ↵ a line feed, \xe0 part of a character. In grey: the vocabulary's own spelling."

KIND = settings.choice("odd", ODDITIES)


def results() -> None:
    if not (chosen := lists.vocabularies()):
        return
    by_id = BY.get() == "id"
    box = IDS if by_id else QUERY
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "50256, 100-120" if by_id else r"Any text, or a piece such as Ġthe, ##ing or \xe0\xa4"
        widgets.line("Search", box, type="search", live="100ms", placeholder=hint)
        widgets.segments("Search by", BY, {"text": "Text", "id": "ID"}, label_visibility="visible")
        script = lists.choose_script(chosen)
    query = box.get()
    with page.errors_shown():
        if len(query) > _LONGEST_QUERY:
            raise LimitError(f"A search takes up to {_LONGEST_QUERY:,} characters. Shorten it.")
        if by_id and (ranges := id_ranges(query)):
            rows = {name: search.by_id(tokenizer, ranges, script) for name, tokenizer in chosen.items()}
        else:
            query = "" if by_id else query
            rows = {name: search.by_text(tokenizer, query, script) for name, tokenizer in chosen.items()}
        page.answer(_sentence({name: len(found) for name, found in rows.items()}, query, script))
        lists.show(chosen, rows, key="search", note=_NOTE)


def _sentence(counts: dict[str, int], query: str, script: str) -> str:
    subject = " in ".join(filter(None, [f"“{visible(query, 40)}”" if query else "", script]))
    if not any(counts.values()):
        return f"No entry matches {subject}."
    (first, count), *others = counts.items()
    parts = [f"{counted(count, 'entry', 'entries')} in {first}", *(f"{n:,} in {name}" for name, n in others)]
    return f"{subject} matches {listed(parts)}." if subject else f"There are {listed(parts)}."


def odd_entries() -> None:
    if not (chosen := lists.vocabularies()):
        return
    widgets.segments("Kind", KIND, {kind: odd.title for kind, odd in ODDITIES.items()}, pills=True)
    kind, rows = KIND.get(), {}
    for place, (name, tokenizer) in enumerate(chosen.items(), start=1):
        with st.spinner(f"Checking every entry of vocabulary {place} of {len(chosen)}…"):
            rows[name] = ODDITIES[kind].find(tokenizer)
    page.answer(_longest(chosen, rows) if kind == "longest" else _counts(ODDITIES[kind].title, rows))
    lists.show(chosen, rows, key=kind, note=ODDITIES[kind].meaning)


def _longest(chosen: lists.Vocabularies, rows: dict[str, Ints]) -> str:
    parts = [
        f"{index(chosen[name]).lengths[found].max(initial=0):,} in {name}" for name, found in rows.items()
    ]
    return f"The longest entry, in characters, is {listed(parts)}."


def _counts(title: str, rows: dict[str, Ints]) -> str:
    parts = [f"{f'{len(found):,}' if len(found) else 'none'} in {name}" for name, found in rows.items()]
    return f"{title}: {listed(parts)}."

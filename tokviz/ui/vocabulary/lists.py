"""The chosen vocabularies, and lists of their entries side by side: those of a search, and the odd ones."""

import html
from collections.abc import Iterable, Iterator, Mapping

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.errors import LimitError
from tokviz.exports import csv_file
from tokviz.text import Ints, counted, inert, listed
from tokviz.ui.common import charts, page, settings, tokenizers, widgets
from tokviz.ui.common.chips import chip_html
from tokviz.vocabulary import search
from tokviz.vocabulary.index import VocabularyEntry, by_script, entries, index
from tokviz.vocabulary.odd import ODDITIES
from tokviz.vocabulary.search import id_ranges, visible

PAGE_ROWS = 100
SCRIPT = settings.text("script", scope=settings.Scope.ADDRESS)

_COLUMNS = ("tokenizer", *VocabularyEntry._fields, "fingerprint")

Vocabularies = Mapping[str, Tokenizer]

QUERY = settings.text("find", "berry")
IDS = settings.text("find_id", "1000-1009", settings.Scope.ADDRESS)
BY = settings.choice("find_by", ("text", "id"))

_LONGEST_QUERY = 10_000
_NOTE = r"· is a space, ↵ a line feed, \xe0 part of a character. In grey: the vocabulary's own spelling."

KIND = settings.choice("odd", ODDITIES)


def vocabularies() -> Vocabularies:
    """The chosen tokenizers that have entries, indexed. It says why any is left out."""
    ready = tokenizers.ready()
    found = {name: tokenizer for name, tokenizer in ready.items() if tokenizer.has_entries}
    if others := [name for name in ready if name not in found]:
        page.notice(f"Left out, with no stored vocabulary: {listed(others)}.")
    if not found:
        page.answer("Choose a model's tokenizer above.")
    with st.spinner("Reading the vocabularies…"):
        for tokenizer in found.values():
            index(tokenizer)
    return found


def source(chosen: Vocabularies) -> str:
    return "Files: " + ", ".join(f"{name} {found.fingerprint[:8]}" for name, found in chosen.items()) + "."


def extremes(values: Mapping[str, float]) -> list[str]:
    """The tokenizers with the highest and the lowest value, for a sentence to name."""
    return list(dict.fromkeys(pick(values, key=values.__getitem__) for pick in (max, min)))


def choose_script(chosen: Vocabularies) -> str:
    names = {name for tokenizer in chosen.values() for name in by_script(tokenizer)} | {SCRIPT.get()}
    return widgets.select("Script", SCRIPT, {name: name or "Any" for name in sorted({"", *names})}, width=160)


def escaped(text: str) -> str:
    return html.escape(inert(text))


def heading(name: str) -> str:
    return f'<h2 style="border-color:{charts.colour(name)}">{escaped(tokenizers.label(name))}</h2>'


def show(chosen: Vocabularies, rows: Mapping[str, Ints], *, key: str, note: str) -> None:
    """Some rows of each vocabulary, a page at a time, and all of them as CSV."""
    place = st.empty()
    pages = -(-max(map(len, rows.values())) // PAGE_ROWS)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.caption(note)
        # Another list is another widget, so that it opens on its first page.
        listing = hash(tuple(found.tobytes() for found in rows.values()))
        number = st.pagination(pages, max_visible_pages=5, key=f"page-{key}-{listing}") if pages > 1 else 1
        page.download("CSV", f"tokviz-{key}.csv", lambda: csv_file(_records(chosen, rows), _COLUMNS))
    first = (number - 1) * PAGE_ROWS
    panels = [_one_page(name, chosen[name], found, first) for name, found in rows.items()]
    place.html(f'<div class="tv-panels">{"".join(panels)}</div>')


def panel(name: str, caption: str, items: Iterable[str]) -> str:
    """A tokenizer's list, from HTML `<li>` items."""
    return (
        f'<section data-vocabulary="{escaped(name)}">{heading(name)}<p class="tv-caption">{caption}</p>'
        f'<ul class="tv-entries" tabindex="0" aria-label="Entries of {escaped(name)}">{"".join(items)}</ul>'
        "</section>"
    )


def _one_page(name: str, tokenizer: Tokenizer, rows: Ints, first: int) -> str:
    shown = entries(tokenizer, rows[first : first + PAGE_ROWS])
    count = counted(len(rows), "entry", "entries")
    if 0 < len(shown) < len(rows):
        count = f"{first + 1:,} to {first + len(shown):,} of {count}"
    return panel(name, count, map(_item, shown))


def _item(entry: VocabularyEntry) -> str:
    piece = html.escape(visible(entry.piece))
    about = f"{piece}: {entry.script}, {counted(entry.length, 'character')}"
    return (
        f'<li title="{about}"><span class="tv-id">{entry.id}</span>{chip_html(entry.text)}'
        f'<span class="tv-piece"><bdi>{piece if entry.piece != entry.text else ""}</bdi></span></li>'
    )


def _records(chosen: Vocabularies, rows: Mapping[str, Ints]) -> Iterator[dict[str, object]]:
    for name, found in rows.items():
        origin = {"tokenizer": name, "fingerprint": chosen[name].fingerprint}
        for first in range(0, len(found), PAGE_ROWS):  # a whole vocabulary's entries at once take much memory
            yield from (e._asdict() | origin for e in entries(chosen[name], found[first : first + PAGE_ROWS]))


def results() -> None:
    if not (chosen := vocabularies()):
        return
    by_id = BY.get() == "id"
    box = IDS if by_id else QUERY
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "50256, 100-120" if by_id else r"Any text, or a piece such as Ġthe, ##ing or \xe0\xa4"
        widgets.line("Search", box, type="search", live="100ms", placeholder=hint)
        widgets.segments("Search by", BY, {"text": "Text", "id": "ID"}, label_visibility="visible")
        script = choose_script(chosen)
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
        show(chosen, rows, key="search", note=_NOTE)


def _sentence(counts: dict[str, int], query: str, script: str) -> str:
    subject = " in ".join(filter(None, [f"“{visible(query, 40)}”" if query else "", script]))
    if not any(counts.values()):
        return f"No entry matches {subject}."
    (first, count), *others = counts.items()
    parts = [f"{counted(count, 'entry', 'entries')} in {first}", *(f"{n:,} in {name}" for name, n in others)]
    return f"{subject} matches {listed(parts)}." if subject else f"There are {listed(parts)}."


def odd_entries() -> None:
    if not (chosen := vocabularies()):
        return
    widgets.segments("Kind", KIND, {kind: odd.title for kind, odd in ODDITIES.items()}, pills=True)
    kind, rows = KIND.get(), {}
    for place, (name, tokenizer) in enumerate(chosen.items(), start=1):
        with st.spinner(f"Checking every entry of vocabulary {place} of {len(chosen)}…"):
            rows[name] = ODDITIES[kind].find(tokenizer)
    page.answer(_longest(chosen, rows) if kind == "longest" else _counts(ODDITIES[kind].title, rows))
    show(chosen, rows, key=kind, note=ODDITIES[kind].meaning)


def _longest(chosen: Vocabularies, rows: dict[str, Ints]) -> str:
    parts = [
        f"{index(chosen[name]).lengths[found].max(initial=0):,} in {name}" for name, found in rows.items()
    ]
    return f"The longest entry, in characters, is {listed(parts)}."


def _counts(title: str, rows: dict[str, Ints]) -> str:
    parts = [f"{f'{len(found):,}' if len(found) else 'none'} in {name}" for name, found in rows.items()]
    return f"{title}: {listed(parts)}."

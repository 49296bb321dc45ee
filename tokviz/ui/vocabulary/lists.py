"""The chosen vocabularies, and lists of their entries side by side, such as the odd ones."""

import html
from collections.abc import Iterable, Iterator, Mapping

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.exports import csv_file, exact
from tokviz.text import Ints, counted, inert, listed
from tokviz.ui.common import charts, page, settings, tokenizers, widgets
from tokviz.ui.common.chips import chip_html
from tokviz.vocabulary.index import VocabularyEntry, by_script, entries, index
from tokviz.vocabulary.odd import ODDITIES
from tokviz.vocabulary.search import visible

PAGE_ROWS = 100
SCRIPT = settings.text("script", scope=settings.Scope.ADDRESS)

_NO_ENTRIES = "It has no stored vocabulary to list."
_COLUMNS = ("tokenizer", *VocabularyEntry._fields, "fingerprint", "piece_json")

Vocabularies = Mapping[str, Tokenizer]

KIND = settings.choice("odd", ODDITIES)


def vocabularies() -> Vocabularies:
    """The chosen tokenizers that have entries, indexed. It says why any is left out."""
    ready = tokenizers.ready()
    found = indexed(ready)
    if others := [name for name in ready if name not in found]:
        page.caption(page.by_model(f"Left out, with no stored vocabulary: {listed(others)}."))
    if not found:
        page.answer("Choose a model's tokenizer above.")
    return found


def indexed(ready: Mapping[str, Tokenizer]) -> Vocabularies:
    found = {name: tokenizer for name, tokenizer in ready.items() if tokenizer.has_entries}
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


def show(
    chosen: Vocabularies,
    rows: Mapping[str, Ints],
    *,
    key: str,
    note: str,
    tops: Mapping[str, str] | None = None,
) -> None:
    """Some rows of each vocabulary, a page at a time, and all of them as CSV.

    `tops` has the HTML above each list. A tokenizer that is only there has a panel with no list.
    """
    place = st.empty()
    pages = -(-max(map(len, rows.values()), default=0) // PAGE_ROWS)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.caption(note)
        # Another list is another widget, so that it opens on its first page.
        listing = hash(tuple(found.tobytes() for found in rows.values()))
        number = st.pagination(pages, max_visible_pages=5, key=f"page-{key}-{listing}") if pages > 1 else 1
        page.download("CSV", f"tokviz-{key}.csv", lambda: csv_file(_records(chosen, rows), _COLUMNS))
    first = (number - 1) * PAGE_ROWS
    panels = [
        _one_page(name, chosen[name], rows[name], first, top)
        if name in rows
        else panel(name, _NO_ENTRIES, (), top)
        for name, top in (tops or dict.fromkeys(rows, "")).items()
    ]
    place.html(f'<div class="tv-panels">{"".join(panels)}</div>')


def panel(name: str, caption: str, items: Iterable[str], top: str = "") -> str:
    """A tokenizer's list, from HTML `<li>` items."""
    about = f'class="tv-entries" tabindex="0" aria-label="Entries of {escaped(name)}"'
    listing = f"<ul {about}>{body}</ul>" if (body := "".join(items)) else ""
    return (
        f'<section data-vocabulary="{escaped(name)}">{heading(name)}{top}'
        f'<p class="tv-caption">{caption}</p>{listing}</section>'
    )


def _one_page(name: str, tokenizer: Tokenizer, rows: Ints, first: int, top: str) -> str:
    shown = entries(tokenizer, rows[first : first + PAGE_ROWS])
    count = counted(len(rows), "entry", "entries")
    if 0 < len(shown) < len(rows):
        count = f"{first + 1:,} to {first + len(shown):,} of {count}"
    return panel(name, count, map(_item, shown), top)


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
            for entry in entries(chosen[name], found[first : first + PAGE_ROWS]):
                yield entry._asdict() | origin | {"piece_json": exact(entry.piece)}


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

"""The last tab: pasted IDs as each tokenizer reads them. Until some are pasted, the text's own round trip."""

from collections.abc import Mapping, Sequence

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.pipeline.decoding import MASKED, broken_characters, read, round_trip
from tokviz.pipeline.id_lists import CopiedIds, IdList, find_ids
from tokviz.pipeline.words import Excerpt, excerpt
from tokviz.text import counted, inert, listed
from tokviz.ui.common import page, pickers, settings, tokenizers
from tokviz.ui.common.chips import Chip, chip
from tokviz.ui.common.settings import SPECIAL
from tokviz.ui.common.stepper import token_tint
from tokviz.ui.common.text_box import text_box
from tokviz.ui.pipeline.focus import Focus, Row, strips

IDS = settings.text("ids")

_EXAMPLE_CHARACTERS = 30
_MOST_LISTS = 10
_IDS_AS_NUMBERS = 12
_IDS_AS_CHIPS = 200
_CHARACTERS_SHOWN = 10_000

Readers = Mapping[str, Tokenizer]


def show(followed: Sequence[Focus]) -> None:
    maker, part, _ = followed[0]
    pickers.choose_tokenizers()
    ready = {maker.name: maker} | tokenizers.ready()
    readers = {name: tokenizer for name, tokenizer in ready.items() if tokenizer.has_vocabulary}
    if others := list(dict.fromkeys(one.name for name, one in ready.items() if name not in readers)):
        page.caption(page.by_model(f"Left out, for want of a vocabulary: {listed(others)}."))
    beginning = excerpt(part.text, 0, _EXAMPLE_CHARACTERS).text
    maker = maker if maker.has_ids else next(iter(readers.values()), maker)
    example = maker.ids(beginning, special=SPECIAL.get()).tolist() if maker.has_ids else []
    pasted = text_box(
        IDS, "IDs", lines=1, placeholder=f"Paste IDs or a log line, such as {example or [9906, 1917]}"
    )
    if not readers:
        page.answer("Choose a tokenizer that has a vocabulary.")
    elif pasted.strip():
        with page.errors_shown():
            _readings(readers, find_ids(pasted))
    else:
        _readings(readers, CopiedIds([IdList("", example)], []), f" that {maker.name} gives “{beginning}”")
        if part.text:
            st.space("small")
            _round_trips(readers, part)


def _readings(readers: Readers, found: CopiedIds, origin: str = "") -> None:
    lists = found.lists[:_MOST_LISTS]
    if not lists[0].ids:
        page.answer("Paste some IDs to see them as text.")
        return
    tables = [[_row(name, tokenizer, one.ids) for name, tokenizer in readers.items()] for one in lists]
    count = sum(len(one.ids) for one in found.lists)
    if len(lists) > 1:
        names = listed([one.name for one in found.lists], 3)
        page.answer(f"The {counted(count, 'ID')} are in {len(found.lists):,} lists: {names}.")
    else:
        different = len({row["cells"][0]["copy"] for row in tables[0]} - {""})
        texts = f"{different} different texts" if different > 1 else "one text" if different else "no text"
        subject = f"The {counted(count, 'ID')}{f' in {lists[0].name}' if lists[0].name else origin}"
        verb = "reads" if count == 1 else "read"
        page.answer(f"{subject} {verb} as {texts} under {counted(len(readers), 'tokenizer')}.")
        if not origin:
            page.caption("If none of them makes sense, another model wrote the IDs. Add it above.")
    if found.left_out:
        page.caption(f"Not read as IDs: {listed(found.left_out, _MOST_LISTS)}.")
    headings = [[] if origin else [_heading(one)] for one in lists]
    strips([row for head, rows in zip(headings, tables, strict=True) for row in head + rows], key="readings")
    if len(found.lists) > len(lists):
        page.caption(f"The first {len(lists)} lists are shown. The command tokviz decode prints any number.")
    if any(len(one.ids) > _IDS_AS_CHIPS for one in lists):
        page.caption(
            f"The first {_IDS_AS_CHIPS} IDs of a list are shown as pieces, and up to {_CHARACTERS_SHOWN:,} "
            "characters as text. Every ID is checked, and Copy takes the whole text."
        )


def _heading(one: IdList) -> Row:
    """The numbers that were read: both ends of a long list, to check against the source."""
    ids, half = one.ids, _IDS_AS_NUMBERS // 2
    numbers = ", ".join(map(str, [*ids[:half], "…", *ids[-half:]] if len(ids) > _IDS_AS_NUMBERS else ids))
    masks = f"Each {MASKED} is a masked place, which training ignores." if MASKED in ids else ""
    summary = " ".join(filter(None, [f"{counted(len(ids), 'ID')}: {numbers}.", masks, one.warning]))
    return {"heading": one.name or "List", "cells": [{"title": one.name, "summary": summary}]}


def _row(name: str, tokenizer: Tokenizer, ids: list[int]) -> Row:
    text, problem = read(tokenizer, ids)
    cell = {
        "title": f"Pieces of {name}",
        "summary": problem or broken_characters(tokenizer, ids),
        "text": "\n".join(map(inert, text[:_CHARACTERS_SHOWN].split("\n"))),
        "copy": text,
        "groups": [{"chips": [_piece(tokenizer, *pair)]} for pair in enumerate(ids[:_IDS_AS_CHIPS])],
    }
    return {"name": name, "cells": [cell]}


def _piece(tokenizer: Tokenizer, index: int, token_id: int) -> Chip:
    if tokenizer.can_decode(token_id):
        return chip(tokenizer.token_label(token_id), token_tint(tokenizer, token_id, index), str(token_id))
    label, look = ("masked", "faint") if token_id == MASKED else ("none", "unknown")
    return chip(label, look, str(token_id))


def _round_trips(readers: Readers, part: Excerpt) -> None:
    trips = {name: round_trip(one, part.text, special=SPECIAL.get()) for name, one in readers.items()}
    exact = [name for name, trip in trips.items() if not trip.losses]
    lossy = [name for name in trips if name not in exact]
    text = "your text" if part.is_whole else "this part of your text"
    sentence = (
        f"{listed(exact) or 'No tokenizer here'} {'give' if exact[1:] else 'gives'} {text} back exactly"
    )
    page.answer(
        sentence + (f"; {listed(lossy)} {'do' if lossy[1:] else 'does'} not." if exact and lossy else ".")
    )
    cells = {
        name: {"title": name, "summary": f"It loses {listed(trip.losses)}.", "trip": trip.stretches}
        for name, trip in trips.items()
        if trip.losses
    }
    strips([{"name": name, "cells": [cell]} for name, cell in cells.items()], key="round-trips")

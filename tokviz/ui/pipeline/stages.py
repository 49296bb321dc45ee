"""The text at each stage, with the chosen word marked all the way down; and IDs back to text."""

from collections.abc import Mapping, Sequence

import streamlit as st

from tokviz.engines import StageName, Tokenizer
from tokviz.pipeline.decoding import parse_ids, read, round_trip
from tokviz.pipeline.stages import Item, Stage, stage_names, text_stages, tokenizer_stages
from tokviz.pipeline.words import Excerpt, excerpt, word_at, words
from tokviz.text import counted, inert, listed
from tokviz.ui.common import page, pickers, settings, tokenizers
from tokviz.ui.common.chips import chip
from tokviz.ui.common.settings import BOS_EOS, SPECIAL
from tokviz.ui.common.text_box import text_box
from tokviz.ui.pipeline.focus import Focus, strips
from tokviz.ui.pipeline.scene import tint, token_tint

_TINTED = (StageName.MODEL, StageName.SPECIAL_TOKENS, StageName.IDS)

IDS = settings.text("ids")

_EXAMPLE_CHARACTERS = 30
_IDS_AS_CHIPS = 200
_IDS_AS_TEXT = 2_000


def stages(chosen: Sequence[Tokenizer], focus: Focus) -> None:
    text, special = focus.part.text, SPECIAL.get()
    names, bos_eos = stage_names(chosen), BOS_EOS.get()
    columns = [tokenizer_stages(one, text, special=special, bos_eos=bos_eos, names=names) for one in chosen]
    spans = [_word_span(tokenizer, focus) for tokenizer in chosen]
    counts = [
        f"{counted(len(stage.items), 'ID' if tokenizer.has_ids else 'token')} with {tokenizer.name}"
        for tokenizer, stages in zip(chosen, columns, strict=True)
        for stage in stages
        if stage.name == (StageName.IDS if tokenizer.has_ids else StageName.MODEL)
    ]
    size = len(text.encode())
    page.answer(f"{counted(size, 'byte')} {'becomes' if size == 1 else 'become'} {listed(counts)}.")
    rows = [{"name": stage.name, "cells": [_cell(stage, spans[0])]} for stage in text_stages(text)]
    rows += [
        {"name": stages[0].name, "cells": [_cell(*pair) for pair in zip(stages, spans, strict=True)]}
        for stages in zip(*columns, strict=True)
    ]
    strips(rows, key="stages", part=focus.part, heads=[tokenizers.label(one.name) for one in chosen])


def _word_span(tokenizer: Tokenizer, focus: Focus) -> range:
    found = words(tokenizer, focus.part.text, special=SPECIAL.get())
    if not found:
        return range(0)
    word = word_at(found, focus.at)
    return range(word.start, word.end)


def _cell(stage: Stage, word: range) -> dict[str, object]:
    def group(index: int, item: Item) -> dict[str, object]:
        look = tint(index, item.kind) if stage.name in _TINTED else ""
        chips = [chip(item.shown, look, item.note) if item.shown else chip("nothing", "faint")]
        if stage.name == "Bytes":
            chips[0]["label"] = ["", item.shown]  # all of it is hex
        was = [chip(item.was), chip("→", "arrow")] if item.was else []
        return {"chips": was + chips, "at": (item.start + item.end) // 2, "lit": item.start in word}

    groups = [group(*numbered) for numbered in enumerate(stage.items)]
    return {"title": stage.name, "summary": stage.summary, "groups": groups, "trip": stage.stretches or None}


def ids_to_text(maker: Tokenizer, part: Excerpt) -> None:
    """Until the user pastes IDs, they are those that `maker` gives the beginning of the text."""
    pickers.choose_tokenizers()
    ready = {maker.name: maker} | tokenizers.ready()
    readers = {name: tokenizer for name, tokenizer in ready.items() if tokenizer.has_vocabulary}
    if others := list(dict.fromkeys(one.name for name, one in ready.items() if name not in readers)):
        page.caption(f"Left out, for want of a vocabulary: {listed(others)}.")
    beginning = excerpt(part.text, 0, _EXAMPLE_CHARACTERS).text
    maker = maker if maker.has_ids else next(iter(readers.values()), maker)
    example = maker.ids(beginning, special=SPECIAL.get()).tolist() if maker.has_ids else []
    pasted = text_box(
        IDS, "IDs", lines=1, placeholder=f"Paste IDs in any form, such as {example or [9906, 1917]}"
    )
    if not readers:
        page.answer("Choose a tokenizer that has a vocabulary.")
        return
    with page.errors_shown():
        if pasted.strip():
            _readings(readers, parse_ids(pasted), "")
        else:
            _readings(readers, example, f" that {maker.name} gives “{beginning}”")
    if part.text:
        st.space("small")
        _round_trips(readers, part)


def _readings(readers: Mapping[str, Tokenizer], ids: list[int], origin: str) -> None:
    if not ids:
        page.answer("Paste some IDs to see them as text.")
        return
    shown = ids[:_IDS_AS_TEXT]
    readings = {name: read(tokenizer, ids, _IDS_AS_TEXT) for name, tokenizer in readers.items()}
    different = len({reading.text for reading in readings.values() if reading.text})
    sentence = f"The {counted(len(ids), 'ID')}{origin} {'reads' if len(ids) == 1 else 'read'} as "
    sentence += f"{different} different texts" if different > 1 else "one text" if different else "no text"
    page.answer(f"{sentence} under {counted(len(readers), 'tokenizer')}.")
    rows = [
        {
            "name": name,
            "cells": [
                {
                    "title": f"Pieces of {name}",
                    "summary": readings[name].problem,
                    "text": "\n".join(map(inert, readings[name].text.split("\n"))),
                    "groups": [_piece(tokenizer, *pair) for pair in enumerate(shown[:_IDS_AS_CHIPS])],
                }
            ],
        }
        for name, tokenizer in readers.items()
    ]
    strips(rows, key="readings")
    if len(ids) > _IDS_AS_CHIPS:
        page.caption(
            f"Every ID is checked; the first {_IDS_AS_CHIPS} are shown as pieces, and the first "
            f"{len(shown):,} as text. The command tokviz decode prints any number."
        )


def _piece(tokenizer: Tokenizer, index: int, token_id: int) -> dict[str, object]:
    if not tokenizer.has(token_id):
        return {"chips": [chip("none", "unknown", str(token_id))]}
    return {
        "chips": [
            chip(tokenizer.token_label(token_id), token_tint(tokenizer, token_id, index), str(token_id))
        ]
    }


def _round_trips(readers: Mapping[str, Tokenizer], part: Excerpt) -> None:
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

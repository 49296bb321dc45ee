"""The text at each stage, with the chosen word marked all the way down."""

from collections.abc import Sequence

from tokviz.engines import StageName
from tokviz.pipeline.stages import Item, Stage, stage_names, text_stages, tokenizer_stages
from tokviz.pipeline.words import word_at, words
from tokviz.text import counted, listed
from tokviz.ui.common import page, tokenizers
from tokviz.ui.common.chips import chip
from tokviz.ui.common.settings import BOS_EOS, SPECIAL
from tokviz.ui.common.stepper import tint
from tokviz.ui.pipeline.focus import Focus, strips

_TINTED = (StageName.MODEL, StageName.SPECIAL_TOKENS, StageName.IDS)


def stages(followed: Sequence[Focus]) -> None:
    chosen, text = [focus.tokenizer for focus in followed], followed[0].part.text
    names, switches = stage_names(chosen), {"special": SPECIAL.get(), "bos_eos": BOS_EOS.get()}
    columns = [tokenizer_stages(one.tokenizer, one.part.text, names=names, **switches) for one in followed]
    spans = list(map(_word_span, followed))
    counts = [
        f"{counted(len(stage.items), 'ID' if tokenizer.has_ids else 'token')} with {tokenizer.name}"
        for tokenizer, stages in zip(chosen, columns, strict=True)
        for stage in stages
        if stage.name == (StageName.IDS if tokenizer.has_ids else StageName.MODEL)
    ]
    size = len(text.encode())
    page.answer(f"{counted(size, 'byte')} {'becomes' if size == 1 else 'become'} {listed(counts)}.")
    rows = [
        {"name": stage.name, "cells": [_cell(stage, followed[0], spans[0])]} for stage in text_stages(text)
    ]
    rows += [
        {"name": stages[0].name, "cells": list(map(_cell, stages, followed, spans))}
        for stages in zip(*columns, strict=True)
    ]
    strips(rows, key="stages", heads=[tokenizers.label(one.name) for one in chosen])


def _word_span(focus: Focus) -> range:
    found = words(focus.tokenizer, focus.part.text, special=SPECIAL.get())
    if not found:
        return range(0)
    word = word_at(found, focus.at)
    return range(word.start, word.end)


def _cell(stage: Stage, focus: Focus, word: range) -> dict[str, object]:
    def group(index: int, item: Item) -> dict[str, object]:
        look = tint(index, item.kind) if stage.name in _TINTED else ""
        chips = [chip(item.shown, look, item.note) if item.shown else chip("nothing", "faint")]
        if stage.name == "Bytes":
            chips[0]["label"] = ["", item.shown]  # all of it is hex
        was = [chip(item.was), chip("→", "arrow")] if item.was else []
        return {"chips": was + chips, "at": focus.place(item.start, item.end), "lit": item.start in word}

    groups = [group(*numbered) for numbered in enumerate(stage.items)]
    return {"title": stage.name, "summary": stage.summary, "groups": groups, "trip": stage.stretches or None}

"""The first tab: choose a word, and step through its way to its tokens."""

from collections.abc import Sequence

import streamlit as st

from tokviz.engines.bpe import BpeTrace
from tokviz.engines.pre_tokens import PreToken
from tokviz.engines.unigram import UnigramTrace
from tokviz.pipeline.words import word_at, words
from tokviz.tokenization import Token
from tokviz.ui.common import page, word_steps
from tokviz.ui.common.chips import Chip, chip, is_right_to_left
from tokviz.ui.common.settings import SPECIAL
from tokviz.ui.common.stepper import tint
from tokviz.ui.pipeline import sampling
from tokviz.ui.pipeline.focus import Focus, strips

THRESHOLD = word_steps.threshold_setting("threshold")

_PATCHING = (
    "A bar is a byte’s entropy: how hard it is to predict. A patch starts at each bar over the line, which "
    "you can drag; other views keep the usual one. Fixed groups, which Charformer pools to, ignore the text."
)


def show(followed: Sequence[Focus]) -> None:
    columns = st.columns(len(followed), gap="medium")
    traced = []
    for side, (column, focus) in enumerate(zip(columns, followed, strict=True)):
        tokenizer = focus.tokenizer
        with column, page.errors_shown():
            if entropies := tokenizer.entropies(focus.part.text):
                word_steps.patches(focus.part.text, entropies, THRESHOLD, key=str(side))
                page.caption(f"{_PATCHING} {tokenizer.caveat}")
                continue
            if not (found := words(tokenizer, focus.part.text, special=SPECIAL.get())):
                page.answer(f"{tokenizer.name} makes no tokens of this text.")
                continue
            chosen = word_at(found, focus.at)
            groups = [_group(word, focus, word is chosen) for word in found]
            cell = {
                "groups": groups,
                "title": f"Words of {tokenizer.name}: choose one",
                "backwards": is_right_to_left(focus.part.text),
            }
            strips([{"hint": "Choose a word", "cells": [cell]}], key=f"words-{side}")
            if tokenizer.label_note:
                page.caption(tokenizer.label_note)
            steps = word_steps.show(tokenizer, chosen, focus.part.text, focus.at, key=f"word-{side}")
            if tokenizer.caveat and not tokenizer.basis.mark:
                page.caption(tokenizer.caveat)
            if chosen.tokens and isinstance(steps, BpeTrace | UnigramTrace):
                traced.append((tokenizer, chosen, steps))
    if traced:
        sampling.show(traced)


def _group(word: PreToken, focus: Focus, lit: bool) -> dict[str, object]:
    """In a long word, such as a run of digits, the chosen token is marked too."""
    tokenizer, source = focus.tokenizer, focus.part.text[word.start : word.end]

    def token_chip(index: int, token: Token) -> Chip:
        shown = tokenizer.token_label(token.id) if tokenizer.has_vocabulary else token.piece
        is_chosen = len(source) > word_steps.LONGEST_QUOTE and token.start <= focus.at < token.end
        drawn = chip(shown, tint(index, token.kind) + " chosen" * is_chosen)
        # A token with no text of its own may lie at the very end of its word.
        return drawn | {"at": focus.place(token.start, token.end)} if token.end > token.start else drawn

    chips = [token_chip(*numbered) for numbered in enumerate(word.tokens)] or [chip(source, "struck")]
    return {
        "chips": chips,
        "at": focus.place(word.start, word.end),
        "lit": lit,
        "backwards": is_right_to_left(source),
    }

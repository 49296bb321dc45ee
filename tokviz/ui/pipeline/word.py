"""The first tab: choose a word, and step through its way to its tokens."""

from collections.abc import Sequence

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.engines.bpe import BpeTrace
from tokviz.engines.pre_tokens import PreToken
from tokviz.engines.wordpiece import WordPieceTrace
from tokviz.pipeline.words import NoSteps, Steps, excerpt, trace, word_at, words
from tokviz.text import counted
from tokviz.tokenization import Token
from tokviz.ui.common import components, page
from tokviz.ui.common.chips import Chip, chip, is_right_to_left
from tokviz.ui.common.settings import SPECIAL
from tokviz.ui.pipeline.diagrams import lattice, matches, merge_tree
from tokviz.ui.pipeline.focus import Focus, strips
from tokviz.ui.pipeline.scene import Diagram, tint

_LONGEST_QUOTE = 30


def show(followed: Sequence[Focus]) -> None:
    columns = st.columns(len(followed), gap="medium")
    for side, (column, focus) in enumerate(zip(columns, followed, strict=True)):
        tokenizer = focus.tokenizer
        with column, page.errors_shown():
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
            _show_word(tokenizer, chosen, focus.part.text, focus.at, key=f"word-{side}")


def _group(word: PreToken, focus: Focus, lit: bool) -> dict[str, object]:
    """In a long word, such as a run of digits, the chosen token is marked too."""
    tokenizer, source = focus.tokenizer, focus.part.text[word.start : word.end]

    def token_chip(index: int, token: Token) -> Chip:
        shown = tokenizer.token_label(token.id) if tokenizer.has_vocabulary else token.piece
        is_chosen = len(source) > _LONGEST_QUOTE and token.start <= focus.at < token.end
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


def _show_word(tokenizer: Tokenizer, word: PreToken, text: str, at: int, *, key: str) -> None:
    """A picture too wide for the page is scrolled to the place `at`."""
    steps, source = trace(tokenizer, word), text[word.start : word.end] or word.text
    page.answer(sentence(tokenizer, source, word, steps, at - word.start))
    if isinstance(steps, NoSteps):
        page.notice(steps.reason, "warning" if steps.untraceable else "note")
    elif word.tokens:
        view = {
            "name": tokenizer.name,
            "backwards": is_right_to_left(source),
            "focus": (at - word.start) / len(source),
        }
        components.mount("pipeline/stepper", vars(diagram(tokenizer, steps)) | view, key=f"stepper-{key}")


def diagram(tokenizer: Tokenizer, steps: Steps) -> Diagram:
    if isinstance(steps, BpeTrace):
        return merge_tree(tokenizer, steps)
    return matches(tokenizer, steps) if isinstance(steps, WordPieceTrace) else lattice(tokenizer, steps)


def sentence(tokenizer: Tokenizer, source: str, word: PreToken, steps: Steps | NoSteps, at: int = 0) -> str:
    """Of a long word, it quotes the part around the place `at`."""
    part = excerpt(source.strip(" ") or source, at, _LONGEST_QUOTE)
    quoted = f"“{'…' * (part.start > 0)}{part.text}{'…' * (part.end < part.whole_length)}”"
    name, tokens = tokenizer.name, counted(len(word.tokens), "token")
    if not word.tokens:
        return f"{name} drops {quoted}: its vocabulary has nothing for it."
    if isinstance(steps, NoSteps):
        return f"{name} makes {tokens} of {quoted}."
    if isinstance(steps, BpeTrace):
        if steps.whole is not None:
            return f"{name} takes {quoted} straight from its vocabulary, as 1 token."
        return f"{name} makes {tokens} of {quoted} in {counted(len(steps.steps), 'merge')} (BPE)."
    if isinstance(steps, WordPieceTrace):
        if steps.failed:
            return f"{name} cannot spell {quoted}, so the whole word is unknown (WordPiece)."
        return f"{name} makes {tokens} of {quoted} by longest match (WordPiece)."
    return f"{name} makes {tokens} of {quoted} by the best path (Unigram)."

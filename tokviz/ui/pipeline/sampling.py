"""Under a word's steps: the other ways to tokenize it, which subword sampling shows a model in training."""

from collections.abc import Sequence

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.engines.bpe import BpeTrace
from tokviz.engines.pre_tokens import PreToken
from tokviz.engines.unigram import UnigramTrace
from tokviz.pipeline.sampling import Alternative, most_likely, sample_count, with_dropout
from tokviz.text import counted
from tokviz.ui.common import page, settings, widgets
from tokviz.ui.common.chips import chip, is_right_to_left
from tokviz.ui.common.stepper import token_tint
from tokviz.ui.pipeline.focus import strips

DROPOUT = settings.number("dropout", 0.4, 0.0, 1.0)
ALPHA = settings.number("alpha", 1.0, 0.05, 1.0)
SEED = settings.number("sample_seed", 0, 0, 999_999)

_LISTED = 6
_DROPOUT_HELP = (
    "Training usually takes 0.1. A skipped merge is offered again after the next one, "
    "so a low dropout seldom changes a word."
)


def show(traced: Sequence[tuple[Tokenizer, PreToken, BpeTrace | UnigramTrace]]) -> None:
    """One set of controls serves both tokenizers."""
    kinds = {type(steps) for *_, steps in traced}
    st.subheader("Other ways to tokenize this word", anchor=False)
    page.caption("Subword sampling trains a model on these too, so that it depends less on any one of them.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if BpeTrace in kinds:
            label = "BPE dropout: the chance that a merge is skipped"
            widgets.fraction(label, DROPOUT, 0.0, width=360, help=_DROPOUT_HELP)
            widgets.number("Seed", SEED, width=130)
        if UnigramTrace in kinds:
            widgets.fraction("Unigram’s α: a lower one evens out the probabilities", ALPHA, 0.05, width=360)
    for side, column in enumerate(st.columns(len(traced), gap="medium")):
        tokenizer, word, steps = traced[side]
        with column:
            found = _merges(tokenizer, steps) if isinstance(steps, BpeTrace) else _paths(tokenizer, steps)
            rows = [_row(tokenizer, word, one) for one in found[:_LISTED]]
            strips(rows, key=f"sampling-{side}")


def _merges(tokenizer: Tokenizer, steps: BpeTrace) -> list[Alternative]:
    found = with_dropout(steps, DROPOUT.get(), SEED.get())
    mean = sum(len(one.ids) * one.share for one in found)
    page.answer(
        f"In {counted(sample_count(steps), 'sample')} with a dropout of {DROPOUT.get():g}, {tokenizer.name} "
        f"tokenizes it in {counted(len(found), 'way')}, with {mean:.1f} tokens on average."
    )
    return found


def _paths(tokenizer: Tokenizer, steps: UnigramTrace) -> list[Alternative]:
    found = most_likely(steps, ALPHA.get())
    if steps.path_count == 1:
        page.answer(f"{tokenizer.name} has only one way to tokenize it.")
    else:
        ways = f"{steps.path_count:,}" if steps.path_count < 10**12 else "over a trillion"
        page.answer(
            f"{tokenizer.name} has {ways} ways to tokenize it, and the likeliest has a probability of "
            f"{_percent(found[0].share)}."
        )
    return found


def _row(tokenizer: Tokenizer, word: PreToken, one: Alternative) -> dict[str, object]:
    chips = [chip(tokenizer.token_label(i), token_tint(tokenizer, i, at)) for at, i in enumerate(one.ids)]
    share, backwards = _percent(one.share), is_right_to_left(word.text)
    usual = [{"chips": [chip("usual", "faint bare")]}] * (list(one.ids) == word.ids)
    groups = [{"chips": chips, "backwards": backwards}, *usual]
    return {"figure": share, "cells": [{"title": f"Tokens, {share}", "groups": groups}]}


def _percent(share: float) -> str:
    """
    >>> [_percent(share) for share in (1, 0.99999, 0.5, 0.00001)]
    ['100.0%', 'over 99.9%', '50.0%', 'under 0.1%']
    """
    if share < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"

"""The Shorten view: the rewrites that save tokens, what the chosen one changes, and Apply, Copy and Undo."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.shorten.prompt import Prompt
from tokviz.shorten.rewrites import RULES, Rewrite, Suggestions, count_beside, suggest
from tokviz.text import counted
from tokviz.ui.common import components, markup, page, settings, tokenizers
from tokviz.ui.common.session import fragment, remembered
from tokviz.ui.common.settings import BOS_EOS, SPECIAL, TEXT, examples
from tokviz.ui.common.text_box import after_typing, draft, text_box
from tokviz.unicode.edits import word_differences

REWRITE = settings.choice("rewrite", ("", *RULES))

_EXAMPLES = ("A prompt with JSON", "Copied from a PDF")
_MOST_UNDONE = 5
_MOST_MARKED = 400


class _Applied(NamedTuple):
    text: str
    earlier: tuple[str, ...]
    """The texts that led to it. They can be had back until the user types."""


_APPLIED = settings.kept("rewrites-applied", _Applied("", ()))


@fragment
def show() -> None:
    text = text_box(at_pauses=True)
    with st.container():
        chosen = tokenizers.ready()
    if not chosen:
        page.answer("Choose a tokenizer above.")
        return
    switches = {"special": SPECIAL.get(), "bos_eos": BOS_EOS.get()}
    with page.errors_shown():
        with st.spinner("Trying the rewrites…"):
            found = remembered(
                "rewrites", (text, chosen, switches), partial(suggest, text, chosen, **switches)
            )
        _suggestions(text, found, chosen)


def _suggestions(text: str, found: Suggestions, chosen: Mapping[str, Tokenizer]) -> None:
    models = tokenizers.marked_models(chosen)
    rewrite = min(found.rewrites, key=_precedence, default=None)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.answer(_sentence(text, found.counts, rewrite, models))
        source = draft(TEXT).stamp
        if rewrite:
            components.copy_button("Copy rewrite", rewrite.text, key="copy-rewrite", source=source)
            st.button("Apply", type="primary", on_click=after_typing(partial(_apply, rewrite.name)))
        if _earlier():
            components.copy_button("Copy text", text, key="copy-text", source=source)
            st.button("Undo", on_click=_undo, icon=":material/undo:")
    if rewrite:
        _table(found, rewrite, models)
        _changes(text, rewrite)
    elif not _earlier():
        page.caption(
            "tokviz tries JSON in other layouts and formats, lines broken by a PDF, padded tables, HTML, "
            "blank space, hidden characters, mojibake and NFC. See it on an example:"
        )
        with st.container(horizontal=True, gap="small"):
            for name in _EXAMPLES:
                st.button(name, on_click=TEXT.set, args=(examples()[name],))


def _precedence(rewrite: Rewrite) -> tuple[bool, bool, bool]:
    """Until the user chooses, one that gives nothing up, and leaves JSON as JSON."""
    return rewrite.name != REWRITE.get(), not rewrite.lossless, rewrite.name in ("toon", "yaml")


def _sentence(text: str, counts: dict[str, int], rewrite: Rewrite | None, models: dict[str, str]) -> str:
    if not text:
        return "Type or paste a text to make it shorter."
    name = next(
        (name for name in counts if rewrite and rewrite.counts[name] < counts[name]), next(iter(counts))
    )
    if rewrite is None:
        tokens = f"{counted(counts[name], 'token')} with {models[name]}"
        return f"No {'further ' * bool(_earlier())}rewrite saves any of this text's {tokens}."
    saving = f"{counts[name]:,} → {counted(rewrite.counts[name], 'token')} with {models[name]}"
    return f"{rewrite.title}: {saving}, {'and nothing is lost' if rewrite.lossless else 'with some loss'}."


def _table(found: Suggestions, chosen: Rewrite, models: dict[str, str]) -> None:
    def choose(message: dict[str, str]) -> None:
        REWRITE.set(REWRITE.parse([message["name"]]))

    rows = [
        {
            "name": one.name,
            "title": one.title,
            "cells": [*map(count_beside, one.counts.values(), found.counts.values()), one.verdict],
        }
        for one in found.rewrites
    ]
    as_it_is = {"title": "As it is", "cells": [*(f"{count:,}" for count in found.counts.values()), ""]}
    data = {"header": ["Rewrite", *models.values(), "Loss"], "rows": [as_it_is, *rows], "chosen": chosen.name}
    components.mount("compare/rewrites", data, key="rewrites", on_message=choose)


def _changes(text: str, rewrite: Rewrite) -> None:
    changes = list(islice(word_differences(text, rewrite.text), _MOST_MARKED + 1))
    markup.before_and_after(text, changes[:_MOST_MARKED], is_whole=len(changes) <= _MOST_MARKED)
    page.caption("The counts are of the whole text. They say nothing about how well a model answers it.")


def _earlier() -> tuple[str, ...]:
    applied = _APPLIED.get()
    return applied.earlier if applied.text == TEXT.get() else ()


def _apply(name: str) -> None:
    _put(RULES[name].apply(Prompt(TEXT.get())).text, (*_earlier(), TEXT.get())[-_MOST_UNDONE:])
    REWRITE.set("")


def _undo() -> None:
    if earlier := _earlier():
        _put(earlier[-1], earlier[:-1])


def _put(text: str, earlier: tuple[str, ...]) -> None:
    TEXT.set(text)
    _APPLIED.set(_Applied(text, earlier))

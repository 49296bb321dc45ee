"""The inputs of a scenario: models, the size of a request, prices, and counts that a provider reported."""

import math
from collections.abc import Sequence

import streamlit as st

from tokviz.catalog import catalog
from tokviz.cost import prices, report
from tokviz.cost.prices import MAX_RATE, MAX_TOKENS, RATES, Edit, Model
from tokviz.cost.quotes import UNITS
from tokviz.languages.tags import Language
from tokviz.text import inert, listed
from tokviz.ui.common import language_pickers, page, settings, widgets
from tokviz.ui.common.languages import entered_shares
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Derived
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.widgets import Column
from tokviz.ui.cost.scenario import (
    CACHED,
    EDITS,
    FIRST_DAY,
    LAST_DAY,
    MAX_MODELS,
    MODELS,
    PASTED,
    PRICED,
    REQUESTS,
    SIZES,
    UNIT,
    edit_model,
    model_keys,
)

_PARTS = {
    "system": ("System prompt", "The part of the input that stays in English in every language."),
    "prompt": ("Input", "The part of the input that is in the user’s language. Give its size in English."),
    "reply": ("Output", "Give its size in English, with any reasoning that is charged for."),
}

_REPORTED_FOR = settings.kept("reported-for", "")
_UNKNOWN = "unknown"


def choose_models() -> None:
    def choose(entered: tuple[str, ...]) -> None:
        kept = model_keys()  # a model of the user's own may have a name that is like a listed one's
        MODELS.set(tuple(dict.fromkeys(one if one in kept else prices.find(one) or one for one in entered)))

    widgets.picker(
        "Models",
        Derived(MODELS.param, model_keys, choose, MODELS.scope),
        {key: key for key in model_keys() if key not in prices.labels()} | prices.labels(),
        of_models=True,
        max_selections=MAX_MODELS,
        accept_new_options=True,
        placeholder="Find a model, or type the name of your own",
    )


def size_requests() -> None:
    """Draw these in a row."""
    widgets.number("Requests a month", REQUESTS, step=100_000, width=165)
    for part, (label, meaning) in _PARTS.items():
        if PASTED[part].get():
            st.text_input(label, "Your pasted text", disabled=True, width=135, help=meaning)
        else:
            widgets.number(label, SIZES[part], step=50, width=135, help=meaning)
    meaning = (
        "Tokens are GPT-5’s, or Llama 3’s without it. Each model counts the same content in its own way."
    )
    widgets.select("In English", UNIT, UNITS, width=115, help=meaning)
    with st.popover("Cache"):
        page.caption("How much is read from the provider’s cache, at the cached price.")
        for part, setting in CACHED.items():
            widgets.number(f"{_PARTS[part][0]}, % cached", setting, step=10)


def paste_texts() -> None:
    # Not a popover: a closed one has no boxes, and it is a box that brings its text back after a reload.
    with st.expander("Paste typical English texts in place of the sizes", type="compact"):
        for column, (part, (label, _)) in zip(st.columns(len(_PARTS)), _PARTS.items(), strict=True):
            with column:
                text_box(PASTED[part], label, lines=3, placeholder="Each model counts it in its own way")


def choose_shares(languages: Sequence[Language]) -> None:
    with st.popover("Traffic", icon=":material/pie_chart:"), st.container(width=420):
        language_pickers.edit_shares(languages)


def explain_shares(languages: Sequence[Language]) -> None:
    """Say so wherever the shares in use are not the ones that were typed."""
    entered = entered_shares(languages)
    total, notes = math.fsum(entered.values()), []
    if entered and not total:
        notes.append("Your shares add up to 0, so every language gets an equal share.")
    elif entered and not math.isclose(total, 100):
        notes.append(f"Your shares add up to {total:,.10g}, so they are scaled to 100%.")
    if total and (blank := [language.name for language in languages if language not in entered]):
        some = listed(blank) if len(blank) <= 6 else f"{len(blank)} languages"
        notes.append(f"With no share under Traffic, {some} {'count' if blank[1:] else 'counts'} as none.")
    if notes:
        page.notice(" ".join(notes))


def edit_prices(models: Sequence[Model]) -> None:
    st.subheader("Prices and context sizes", anchor=False)
    names = [
        _UNKNOWN,
        *filter(None, (model.tokenizer for model in models)),
        *session().own,
        *catalog().tokenizers,
    ]
    columns = [
        Column("model", "Model and host"),
        *(Column(kind, f"{kind.title()}, $", most=MAX_RATE) for kind in RATES),
        Column("context", "Context", 1, MAX_TOKENS, whole=True),
        Column("tokenizer", "Tokenizer", options=list(dict.fromkeys(names))),
        Column("notes", "Notes"),
    ]
    rows = {
        model.key: (
            inert(model.label),
            *map(model.rate, RATES),
            model.context,
            model.tokenizer or _UNKNOWN,
            ", ".join(report.price_notes(model)),
        )
        for model in models
    }

    def keep(key: str, column: str, value: object) -> None:
        edit_model(key, **{column: "" if value == _UNKNOWN else value})

    widgets.grid("Prices and context sizes", columns, rows, keep, key="prices", placeholder=_UNKNOWN)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.day("Prices on", PRICED, FIRST_DAY, LAST_DAY, format="YYYY-MM-DD", width=140)
        page.caption(
            f"US dollars a million tokens, from {prices.SOURCE}. Type over any value; clear it to undo that. "
            "Without a cached price, cached input pays in full. "
            "To add a model, type its name in the list above."
        )


def edit_reported(models: Sequence[Model], languages: Sequence[Language]) -> None:
    with st.expander("Use counts that your provider reported"):
        page.caption(
            "Send one typical request, and enter the input and output tokens that the API reports. "
            "A language’s counts replace its estimate. The English ones also rescale every other language."
        )
        by_key = {model.key: model for model in models}
        unknown = next((model.key for model in models if not model.tokenizer), None)
        key = widgets.select(
            "Model", _REPORTED_FOR, {one.key: one.label for one in models}, unknown, width=420
        )

        def keep(tag: str, column: str, count: int | None) -> None:
            reported = dict(EDITS.get().get(key, Edit()).reported)
            before = reported.get(tag, (None, None))
            reported[tag] = (count, before[1]) if column == "input" else (before[0], count)
            edit_model(key, reported={tag: pair for tag, pair in reported.items() if any(pair) or 0 in pair})

        columns = [
            Column("language", "Language"),
            *(
                Column(side, f"{side.title()} tokens", most=MAX_TOKENS, whole=True)
                for side in ("input", "output")
            ),
        ]
        counts = by_key[key].edit.reported
        rows = {one.tag: (inert(one.name), *counts.get(one.tag, (None, None))) for one in languages}
        with st.container(width=560):
            widgets.grid("Reported counts", columns, rows, keep, key=f"reported-{key}")

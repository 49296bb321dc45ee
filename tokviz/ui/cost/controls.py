"""The inputs of a scenario: models, the size of a request, prices, and counts that a provider reported."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from tokviz.catalog import catalog
from tokviz.cost import prices, report
from tokviz.cost.prices import MAX_RATE, MAX_TOKENS, RATES, Model
from tokviz.cost.quotes import MAX_REQUESTS, UNITS
from tokviz.languages.tags import Language
from tokviz.text import inert, listed
from tokviz.ui.common import language_pickers, page
from tokviz.ui.common.languages import entered_shares
from tokviz.ui.common.session import session
from tokviz.ui.common.text_box import text_box
from tokviz.ui.cost.scenario import (
    CACHED,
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
    priced,
)

_PARTS = {
    "system": ("System prompt", "The part of the input that stays in English in every language."),
    "prompt": ("Input", "The part of the input that is in the user’s language. Give its size in English."),
    "reply": ("Output", "Give its size in English, with any reasoning that is charged for."),
}

_UNKNOWN = "unknown"


def choose_models() -> None:
    labels = prices.labels()
    st.multiselect(
        "Models",
        list(dict.fromkeys([*labels, *MODELS.get()])),
        format_func=lambda key: labels.get(key) or inert(key),
        max_selections=MAX_MODELS,
        accept_new_options=True,
        select_all=False,
        placeholder="Find a model, or type the name of your own",
        label_visibility="collapsed",
        **MODELS.widget(),
    )


def size_requests() -> None:
    """Draw these in a row."""
    st.number_input("Requests a month", 0, MAX_REQUESTS, step=100_000, width=165, **REQUESTS.widget())
    for part, (label, meaning) in _PARTS.items():
        if PASTED[part].get():
            st.text_input(label, "Your pasted text", disabled=True, width=135, help=meaning)
        else:
            widget = SIZES[part].widget()
            st.number_input(label, 0, prices.MAX_TOKENS, step=50, width=135, help=meaning, **widget)
    meaning = (
        "Tokens are GPT-4o’s, or Llama 3’s without it. Each model counts the same content in its own way."
    )
    st.selectbox("In English", UNITS, width=115, help=meaning, **UNIT.widget())
    with st.popover("Cache"):
        page.caption("How much is read from the provider’s cache, at the cached price.")
        for part, setting in CACHED.items():
            st.number_input(f"{_PARTS[part][0]}, % cached", 0, 100, step=10, **setting.widget())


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

    def keep(row: int, cells: dict[str, Any]) -> None:
        edit_model(models[row].key, **{name: "" if v == _UNKNOWN else v for name, v in cells.items()})

    table = pd.DataFrame(
        {
            "model": [inert(model.label) for model in models],
            **{kind: pd.array([model.rate(kind) for model in models], dtype="Float64") for kind in RATES},
            "context": pd.array([model.context for model in models], dtype="Int64"),
            "tokenizer": [inert(model.tokenizer) or _UNKNOWN for model in models],
            "notes": [", ".join(report.price_notes(model)) for model in models],
        }
    )
    names = dict.fromkeys([_UNKNOWN, *table["tokenizer"], *session().own, *catalog().tokenizers])
    columns = {
        "model": st.column_config.TextColumn("Model and host", disabled=True),
        **{kind: _number(kind.title(), MAX_RATE, format="$%.6g") for kind in RATES},
        "context": _number("Context", MAX_TOKENS, least=1, step=1, format="localized"),
        "tokenizer": st.column_config.SelectboxColumn("Tokenizer", options=list(names)),
        "notes": st.column_config.TextColumn("Notes", disabled=True),
    }
    _editor("prices", (MODELS.get(), priced()), table, columns, keep, placeholder=_UNKNOWN)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.date_input(
            "Prices on",
            min_value=FIRST_DAY,
            max_value=LAST_DAY,
            format="YYYY-MM-DD",
            width=140,
            **PRICED.widget(),
        )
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
        labels = {model.key: inert(model.label) for model in models}
        unknown = next((index for index, model in enumerate(models) if not model.tokenizer), 0)
        key = st.selectbox("Model", labels, unknown, format_func=labels.__getitem__, width=420)
        reported = dict(next(model for model in models if model.key == key).edit.reported)

        def keep(row: int, cells: dict[str, Any]) -> None:
            before = reported.get(tag := languages[row].tag, (None, None))
            reported[tag] = cells.get("input", before[0]), cells.get("output", before[1])
            edit_model(key, reported={tag: pair for tag, pair in reported.items() if any(pair) or 0 in pair})

        counts = [reported.get(language.tag, (None, None)) for language in languages]
        table = pd.DataFrame(counts, columns=["input", "output"], dtype="Int64")
        table.insert(0, "language", [inert(language.name) for language in languages])
        columns = {
            "language": st.column_config.TextColumn("Language", disabled=True),
            **{side: _number(f"{side.title()} tokens", MAX_TOKENS, step=1) for side in ("input", "output")},
        }
        _editor("reported", (key, tuple(languages)), table, columns, keep, placeholder="")


def _number(label: str, most: int, least: int = 0, **options: Any) -> Any:
    return st.column_config.NumberColumn(label, min_value=least, max_value=most, **options)


def _editor(
    name: str,
    subject: object,
    table: pd.DataFrame,
    columns: Mapping[str, Any],
    keep: Callable[[int, dict[str, Any]], None],
    placeholder: str,
) -> None:
    """Streamlit remembers edits by row, so another `subject`, or a cleared cell, needs another editor."""
    clearings = f"{name}-clearings"
    key = f"{name}-{hash(subject)}-{st.session_state.setdefault(clearings, 0)}"

    def changed() -> None:
        for row, cells in st.session_state[key]["edited_rows"].items():
            keep(int(row), cells)
            st.session_state[clearings] += None in cells.values()

    st.data_editor(
        table, key=key, on_change=changed, column_config=columns, hide_index=True, placeholder=placeholder
    )

"""The inputs of a scenario: models, the size of a request, prices, and counts that a provider reported."""

import math
from collections.abc import Sequence
from functools import cache

import streamlit as st

from tokviz.catalog import catalog
from tokviz.chat import Conversation
from tokviz.chat.messages import Message
from tokviz.cost import assumptions, prices
from tokviz.cost.prices import MAX_RATE, MAX_TOKENS, Edit, Model
from tokviz.cost.quotes import Scenario
from tokviz.cost.turns import MAX_TURNS, looks_foreign
from tokviz.cost.workload import UNITS
from tokviz.languages.tags import Language
from tokviz.text import inert, listed
from tokviz.ui.common import documents, language_pickers, page, settings, widgets
from tokviz.ui.common.languages import corpus_in_use, entered_shares
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import SOURCE, TEXT, Derived
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.widgets import Column
from tokviz.ui.cost.scenario import (
    BATCH,
    CACHE,
    CACHED,
    EDITS,
    FIRST_DAY,
    LAST_DAY,
    MAX_MODELS,
    MODELS,
    PASTED,
    PRICED,
    REASONING,
    REQUESTS,
    SIZES,
    SOURCES,
    TOOLS,
    TRANSLATED,
    TURNS,
    UNIT,
    WRITTEN_IN,
    counted_as,
    edit_model,
    model_keys,
    own_tokenizers,
    source,
)

_PARTS = {
    "system": ("System prompt", "It is sent again in every turn."),
    "prompt": ("Input", "What the user adds in each turn. Give its size in English."),
    "reply": ("Output", "Each turn’s reply. Give its size in English."),
}

_REPORTED_FOR = settings.kept("reported-for", "")
_SHOWS_TEXTS = settings.kept("shows-texts", False)
_LAST_SYSTEM = settings.kept("last-system", "")
"""After a reload, only this knows the system prompt until its box is drawn."""
_RATE_NAMES = {"input": "Input", "cached": "Cache read", "write": "Cache write", "output": "Output"}
_UNKNOWN = "unknown"


@cache
def _offered() -> dict[str, str]:
    return {key: label for key, label in prices.labels().items() if prices.is_for_chat(key)}


def choose_models() -> None:
    def choose(entered: tuple[str, ...]) -> None:
        kept = model_keys()  # a model of the user's own may have a name that is like a listed one's
        MODELS.set(tuple(dict.fromkeys(one if one in kept else prices.find(one) or one for one in entered)))

    widgets.picker(
        "Models",
        Derived(MODELS.param, model_keys, choose, MODELS.scope),
        {key: prices.labels().get(key, key) for key in model_keys() if key not in _offered()} | _offered(),
        of_models=True,
        max_selections=MAX_MODELS,
        accept_new_options=True,
        placeholder="Find a model, or type the name of your own",
    )


def choose_source() -> None:
    chosen = Derived(SOURCE.param, source, SOURCE.set, SOURCE.scope)
    widgets.segments("What you send", chosen, SOURCES, label_visibility="visible")


def count_conversations() -> None:
    """Draw these in a row."""
    widgets.number(f"{counted_as().capitalize()}s a month", REQUESTS, step=100_000, width=175)
    meaning = "Each is a request, which pays again for all before it. A call of a tool is a turn too."
    usual = "As pasted" if source() == "conversation" else "1"
    widgets.optional_count(
        "Turns", TURNS, placeholder=usual, width=140, help=meaning, min_value=1, max_value=MAX_TURNS
    )
    meaning = "The share of requests that find their start in the provider’s cache. At 0, none is written."
    widgets.number("Cache hits, %", CACHE, step=10, width=140, help=meaning)


def choose_batch() -> None:
    widgets.toggle(
        "Batch prices", BATCH, help="For requests that can wait a day, where the price list has them."
    )


def choose_assumptions(scenario: Scenario) -> None:
    with st.popover("Assumptions", icon=":material/tune:"), st.container(width=380):
        names = {name: label.capitalize() for name, label in assumptions.PART_NAMES.items()}
        widgets.picker(
            "In the user’s language", TRANSLATED, names, label_visibility="visible", placeholder="Nothing"
        )
        if source() == "conversation":
            languages = {one.tag: one.name for one in (scenario.premiums.pivot, *scenario.shares)}
            widgets.select("The pasted conversation is in", WRITTEN_IN, languages)
            if any(one.lacks_reply for one in scenario.pasted.values()):
                meaning = "In English. The request has none yet; paste its response with it to use that."
                widgets.number("Its last reply, in tokens", SIZES["reply"], step=50, help=meaning)
        meaning = "It is paid for as output, on the models that reason. At 0, only what was pasted counts."
        widgets.number("Reasoning, in tokens a turn", REASONING, step=100, help=meaning)
        choose_batch()
        for part, setting in CACHED.items():
            if setting.get() or widgets.is_drawn(setting):
                widgets.number(f"{_PARTS[part][0]}, % always cached", setting, step=10)


def check_language(scenario: Scenario, chat: Conversation | None) -> None:
    """Taken for English, a conversation in Hindi would pay Hindi's premium twice."""
    if chat and source() == "conversation" and scenario.is_taken_for_english and looks_foreign(chat):
        page.notice(
            "These messages are taken for English, and do not look it. Add their language above, "
            "and choose it under Assumptions.",
            "warning",
        )


def give_text() -> Conversation | None:
    """The text that follows the user from page to page, as one message."""
    text = text_box(TEXT, "The text that you send", lines=9, bare=True, at_pauses=True)
    with st.container(horizontal=True, gap="small"):
        corpus = corpus_in_use(own_tokenizers())
        language_pickers.choose_text_language(text, corpus, help="The reply is priced in this language too.")
        meaning = "Its size in English. At 0, only your text is priced."
        widgets.number("Reply, in tokens", SIZES["reply"], step=50, width=150, help=meaning)
    with st.container(horizontal=True, gap="small"):
        if st.button("Price it as a system prompt, in every language", disabled=not text):
            PASTED["system"].set(PASTED["system"].get() or _LAST_SYSTEM.get())
            documents.replace_text(PASTED["system"], text)
            _SHOWS_TEXTS.set(True)
            SOURCE.set("sizes")
            st.rerun()
        documents.way_back(TEXT)
    return Conversation((Message("user", (text,), number=1),)) if text else None


def give_sizes() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        for part, (label, meaning) in _PARTS.items():
            if PASTED[part].get():
                st.text_input(label, "Your pasted text", disabled=True, width=135, help=meaning)
            else:
                widgets.number(label, SIZES[part], step=50, width=135, help=meaning)
        meaning = "Tokens are GPT-5’s, or Llama 3’s without it. Each model counts the same text its own way."
        widgets.select("In English", UNIT, UNITS, width=135, help=meaning)
        widgets.number(
            "Tools, tokens", TOOLS, step=100, width=135, help="Their definitions, sent in every turn."
        )
    # Not a popover: a closed one has no boxes, and it is a box that brings its text back after a reload.
    title = "Paste typical English texts in place of the sizes, or open files"
    with st.expander(title, _SHOWS_TEXTS.get(), type="compact"):
        for part, (label, _) in _PARTS.items():
            box = PASTED[part]
            with st.container(horizontal=True, vertical_alignment="bottom", gap="small", wrap=False):
                text = text_box(box, label, lines=2, placeholder="Each model counts it in its own way")
                documents.opener(box, with_way_back=False)
            documents.remark(box, text)
            documents.way_back(box)
    _LAST_SYSTEM.set(PASTED["system"].get())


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
        *(Column(kind, f"{name}, $", most=MAX_RATE) for kind, name in _RATE_NAMES.items()),
        Column("context", "Context", 1, MAX_TOKENS, whole=True),
        Column("tokenizer", "Tokenizer", options=list(dict.fromkeys(names))),
        Column("notes", "Notes"),
    ]
    rows = {
        model.key: (
            inert(model.label),
            *map(model.rate, _RATE_NAMES),
            model.context,
            model.tokenizer or _UNKNOWN,
            ", ".join(assumptions.price_notes(model)),
        )
        for model in models
    }

    def keep(key: str, column: str, value: object) -> None:
        edit_model(key, rows, **{column: "" if value == _UNKNOWN else value})

    widgets.grid("Prices and context sizes", columns, rows, keep, key="prices", placeholder=_UNKNOWN)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.day("Prices on", PRICED, FIRST_DAY, LAST_DAY, format="YYYY-MM-DD", width=140)
        page.caption(
            f"US dollars a million tokens, from {prices.SOURCE}. Type over any value; clear it to undo that. "
            "Without its own price, a cache’s read or write pays as input does. "
            "To add a model, type its name in the list above."
        )


def edit_reported(models: Sequence[Model], languages: Sequence[Language]) -> None:
    with st.expander("Use counts that your provider reported"):
        page.caption(
            "Send one typical first request, and enter the input and output tokens that the API reports. "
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
            edit_model(
                key, by_key, reported={tag: pair for tag, pair in reported.items() if any(pair) or 0 in pair}
            )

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

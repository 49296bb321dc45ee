"""The Chat tab: a request as a form or as JSON, the sequence that it really sends, and why counts differ."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from tokviz.catalog import Entry, hub, jobs, templates
from tokviz.catalog.models import tokenizer_of
from tokviz.chat import (
    ROLES,
    ChatCount,
    ChatPart,
    Conversation,
    chat_format,
    count_chat,
    explain_gap,
    other_model,
    parse_chat,
)
from tokviz.chat.formats import ChatFormat, Rule
from tokviz.cost.prices import MAX_TOKENS
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, UnavailableError
from tokviz.text import counted, inert, listed, well_formed
from tokviz.ui.common import page, pickers, settings, tokenizers, widgets
from tokviz.ui.common.settings import Derived
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.token_view import token_view
from tokviz.view.panes import Pane

Forms = Mapping[str, ChatFormat | Rule]

_NUMBER = settings.number("reported", 0, 0, MAX_TOKENS)
REPORTED: settings.Setting[int | None] = settings.Setting("reported", None, _NUMBER.parse, lambda n: [str(n)])

_MOST_IN_FORM = 20
_EXAMPLE = [
    {"role": "system", "content": "You help a bank’s customers. Be brief."},
    {"role": "user", "content": "I lost my card."},
    {"role": "assistant", "content": "I have frozen it."},
    {"role": "user", "content": "When will the new one arrive?"},
]


def show() -> None:
    pickers.choose_tokenizers()
    forms, reasons = {}, []
    with st.container():
        for name, tokenizer in tokenizers.ready().items():
            try:
                if form := _ready_format(name, tokenizer):
                    forms[name] = form
            except InputError as error:
                reasons.append(str(error))
    _live(forms, reasons)


@st.fragment
def _live(forms: Forms, reasons: list[str]) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        source = _edit_messages()
    with right:
        with page.errors_shown():
            _result(parse_chat(source), forms)
        for reason in reasons:
            page.caption(reason)


def _result(conversation: Conversation, forms: Forms) -> None:
    counts = {}
    headline, question = st.columns([3, 1], vertical_alignment="center")
    with st.container():
        for name, form in forms.items():
            with page.errors_shown():
                counts[name] = count_chat(conversation, form)
        if uncounted := list(dict.fromkeys(what for found in counts.values() for what in found.uncounted)):
            page.notice(f"Not counted in this request: {listed(uncounted)}.", "warning")
        if warning := other_model(conversation, [*forms, *(form.tokenizer.name for form in forms.values())]):
            page.notice(warning, "warning")
        if counts and (reported := REPORTED.get()) is not None:
            _explain(reported, conversation, forms, counts)
    if not counts:
        return
    with headline:
        page.answer(_verdict(counts))
    with question:
        widgets.optional_count("My API reported", REPORTED, placeholder="tokens")
    st.dataframe(_table(counts, forms), hide_index=True, row_height=28)
    if panes := [_pane(name, found) for name, found in counts.items() if not found.estimate]:
        token_view(panes, key="chat", height=250, compare=False)
    if ruled := [name for name, found in counts.items() if found.estimate]:
        page.caption(f"The sequence is not published for {listed(ruled)}, so a rule estimates what it adds.")
    page.caption("Tool definitions and images are never counted.")


def _explain(
    reported: int, conversation: Conversation, forms: Forms, counts: Mapping[str, ChatCount]
) -> None:
    """One model reported the count: the one that the request names, else any that fits, else the nearest."""
    named = [name for name in counts if forms[name].tokenizer.name == tokenizer_of(conversation.model)]
    gaps = {name: explain_gap(reported, conversation, forms[name]) for name in named or counts}
    nearest = min(gaps, key=lambda name: abs(counts[name].count - reported))
    for name in [name for name, gap in gaps.items() if gap.terms] or [nearest]:
        which = name if gaps[name].terms or len(gaps) == 1 else f"{name} comes nearest"
        page.notice(f"{which}: {gaps[name].sentence}", "note" if gaps[name].terms else "warning")


def _pane(name: str, found: ChatCount) -> Pane:
    title, note = tokenizers.title(name), f"The template adds {found.overhead:,}."
    return Pane(name, found.sequence, title, note, muted=found.template_spans, muted_label="template")


def _verdict(counts: Mapping[str, ChatCount]) -> str:
    def clause(name: str) -> str:
        return f"{'about ' * counts[name].estimate}{counted(counts[name].overhead, 'token')} with {name}"

    adding = [name for name in counts if counts[name].overhead] or list(counts)
    least, most = (pick(adding, key=lambda name: counts[name].overhead) for pick in (min, max))
    if least == most:
        return f"The chat template adds {clause(most)}, for {counts[most].count:,} in all."
    return f"The chat template adds {clause(most)}, and {clause(least)}."


def _table(counts: Mapping[str, ChatCount], forms: Forms) -> pd.DataFrame:
    parts = [part for part in ChatPart if any(found.parts[part] for found in counts.values())]
    return pd.DataFrame(
        {"Tokenizer": forms[name].tokenizer.basis.marked(inert(name)), "In all": found.count}
        | {part.capitalize(): found.parts[part] for part in parts}
        | {"Counted by": f"Estimate: {found.source}" if found.estimate else found.source}
        for name, found in counts.items()
    )


def _spelled(body: Any) -> str:
    return well_formed(json.dumps(body, ensure_ascii=False, indent=2))[0]


MESSAGES = settings.text("messages", _spelled(_EXAMPLE))


def _edit_messages() -> str:
    # Both are always drawn: it is the JSON's box that brings a chat back after a reload.
    form, raw = st.tabs(["Messages", "JSON"], key="chat-editor")
    with raw:
        hint = "A list of messages, or a request body"
        source = text_box(MESSAGES, "Messages as JSON", lines=14, placeholder=hint)
    with form:
        _form(source)
    return source


def _form(source: str) -> None:
    try:
        _, messages = _editable(source)
    except InputError:
        page.caption("Mend the JSON to edit its messages here.")
        st.button("Replace it with the example", on_click=MESSAGES.set, args=(MESSAGES.default,))
        return
    if not messages:
        page.caption(
            f"Edit this chat as JSON: the form holds a list of up to {_MOST_IN_FORM} plain messages."
        )
        return

    def field(index: int, name: str) -> Derived[str]:
        def keep(value: str) -> None:
            _change(lambda now: [message.update({name: value}) for message in now[index : index + 1]])

        return Derived(f"message-{index}-{name}", lambda: well_formed(messages[index][name])[0], keep)

    for index in range(len(messages)):
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            label = f"Message {index + 1}"
            widgets.select(
                f"{label}: role", field(index, "role"), ROLES, width=118, label_visibility="collapsed"
            )
            text_box(field(index, "content"), f"{label}: content", lines=1, placeholder=" ", bare=True)
            st.button(
                "✕",
                key=f"remove-message-{index}",
                help="Remove this message",
                type="tertiary",
                disabled=len(messages) == 1,
                on_click=_change,
                args=(partial(_remove, index),),
            )
    following = {"role": "assistant" if messages[-1]["role"] == "user" else "user", "content": ""}
    st.button(
        "Add a message", icon=":material/add:", on_click=_change, args=(methodcaller("append", following),)
    )


def _remove(index: int, messages: list[dict[str, Any]]) -> None:
    if len(messages) > 1:
        del messages[index : index + 1]


def _editable(source: str) -> tuple[Any, list[dict[str, Any]]]:
    """The body, and its messages if the form can hold them."""
    parse_chat(source)
    body = json.loads(source.removeprefix("\ufeff"))
    messages = (body if isinstance(body, list) else body.get("messages")) or []
    plain = len(messages) <= _MOST_IN_FORM and all(isinstance(one.get("content"), str) for one in messages)
    return body, messages if plain else []


def _change(change: Callable[[list[dict[str, Any]]], object]) -> None:
    """In the JSON as it is now, which may be newer than the form that was drawn."""
    with suppress(InputError):
        body, messages = _editable(MESSAGES.get())
        if messages:
            change(messages)
            MESSAGES.set(_spelled(body))


class _PendingError(Exception):
    """A template's download has not ended well yet."""

    def __init__(self, job: jobs.Job) -> None:
        self.job = job


def _ready_format(name: str, tokenizer: Tokenizer) -> ChatFormat | Rule | None:
    """A tokenizer's format. Without one, it raises the reason or shows how the download is going."""
    entry = tokenizers.entry_of(name)
    try:
        return chat_format(tokenizer, entry, _fetch)
    except _PendingError as pending:
        tokenizers.show_download(pending.job, key=f"template-{name}")
    except UnavailableError as error:
        page.notice(str(error), "warning")
    return None


def _fetch(entry: Entry) -> Path:
    wanted = templates.TemplateDownload(entry)
    if hub.is_offline():
        return templates.download(entry)  # which refuses at once
    tokenizers.check_may_download(wanted.name, f"tokviz fetch {entry.name}")
    job = jobs.start(wanted)
    if job.result is None:
        raise _PendingError(job)
    return Path(job.result)

"""The Chat tab: a request as a form or as JSON, the sequence that it really sends, and why counts differ."""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from tokviz.catalog import Entry, hub, resolve, templates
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
from tokviz.chat.formats import ChatFormat, OpenAIRule
from tokviz.cost.prices import MAX_TOKENS
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, InputError, UnavailableError
from tokviz.text import counted, inert, listed, well_formed
from tokviz.ui.common import page, pickers, settings, tokenizers
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import session
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.token_view import token_view
from tokviz.view.panes import Pane

Forms = Mapping[str, ChatFormat | OpenAIRule]

_NUMBER = settings.number("reported", 0, 0, MAX_TOKENS)
REPORTED: settings.Setting[int | None] = settings.Setting("reported", None, _NUMBER.parse, lambda n: [str(n)])

_MOST_IN_FORM = 20
_EXAMPLE = [
    {"role": "system", "content": "You help a bank’s customers. Be brief."},
    {"role": "user", "content": "I lost my card."},
    {"role": "assistant", "content": "I have frozen it."},
    {"role": "user", "content": "When will the new one arrive?"},
]

_pool = ThreadPoolExecutor(2, "fetch chat template")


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
    question.number_input("My API reported", 0, MAX_TOKENS, None, placeholder="tokens", **REPORTED.widget())
    st.dataframe(_table(counts), hide_index=True, row_height=28)
    if panes := [_pane(name, found) for name, found in counts.items() if not found.estimate]:
        token_view(panes, key="chat", height=250, compare=False)
    if any(found.estimate for found in counts.values()):
        page.caption(
            "OpenAI does not publish its sequence, so its count is an estimate, with no tokens to show."
        )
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

    least, most = (pick(counts, key=lambda name: counts[name].overhead) for pick in (min, max))
    if least == most:
        return f"The chat template adds {clause(most)}, for {counts[most].count:,} in all."
    return f"The chat template adds {clause(most)}, and {clause(least)}."


def _table(counts: Mapping[str, ChatCount]) -> pd.DataFrame:
    parts = [part for part in ChatPart if any(found.parts[part] for found in counts.values())]
    return pd.DataFrame(
        {"Tokenizer": inert(name), "In all": found.count}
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
        source = text_box(
            MESSAGES, "Messages as JSON", lines=14, placeholder="A list of messages, or a request body"
        )
    with form:
        _form(source)
    return source


def _form(source: str) -> None:
    try:
        parse_chat(source)
    except InputError:
        page.caption("Mend the JSON to edit its messages here.")
        st.button("Replace it with the example", on_click=MESSAGES.set, args=(MESSAGES.default,))
        return
    body = json.loads(source.removeprefix("\ufeff"))
    items = body if isinstance(body, list) else body.get("messages")
    if (
        not items
        or len(items) > _MOST_IN_FORM
        or not all(isinstance(one.get("content"), str) for one in items)
    ):
        page.caption(
            f"Edit this chat as JSON: the form holds a list of up to {_MOST_IN_FORM} plain messages."
        )
        return

    def then_keep(change: Callable[..., object], *arguments: Any) -> None:
        change(*arguments)
        MESSAGES.set(_spelled(body))

    def field(index: int, name: str) -> dict[str, Any]:
        key = f"message-{index}-{name}"
        st.session_state[key] = well_formed(items[index][name])[0]
        return {
            "label": f"Message {index + 1}: {name}",
            "label_visibility": "collapsed",
            "key": key,
            "on_change": lambda: then_keep(items[index].update, {name: st.session_state[key]}),
        }

    for index in range(len(items)):
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            st.selectbox(options=ROLES, width=118, **field(index, "role"))
            st.text_area(height="content", **field(index, "content"))
            remove: dict[str, Any] = {
                "on_click": then_keep,
                "args": (items.pop, index),
                "disabled": len(items) == 1,
            }
            st.button(
                "✕", key=f"remove-message-{index}", help="Remove this message", type="tertiary", **remove
            )
    following = {"role": "assistant" if items[-1]["role"] == "user" else "user", "content": ""}
    st.button("Add a message", icon=":material/add:", on_click=then_keep, args=(items.append, following))


class _PendingError(Exception):
    """The template is on its way."""


def _ready_format(name: str, tokenizer: Tokenizer) -> ChatFormat | OpenAIRule | None:
    """A tokenizer's format. Without one, it raises the reason or shows how the download is going."""
    entry = None if name in session().own else resolve(name)
    try:
        return chat_format(tokenizer, entry, _fetch)
    except _PendingError:
        _await(resolve(name))
    except UnavailableError as error:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(str(error), "warning")
            st.button("Retry", key=f"retry-template-{name}", on_click=_download.cache_clear)
    return None


def _fetch(entry: Entry) -> Path:
    if hub.is_offline():
        return templates.download(entry)  # which refuses at once
    if not permissions().downloads:
        raise UnavailableError(
            Cause.NOT_ALLOWED,
            f"The chat template of {entry.name} is not on this server, and visitors cannot start downloads. "
            f"Ask the host to run `tokviz fetch {entry.name}`.",
        )
    if not _download(entry).done():
        raise _PendingError
    return _download(entry).result()


@lru_cache(maxsize=64)
def _download(entry: Entry) -> Future[Path]:
    return _pool.submit(templates.download, entry)


@st.fragment(run_every=0.5)
def _await(entry: Entry) -> None:
    if _download(entry).done():
        st.rerun()
    page.caption(f"Downloading the chat template of {entry.name}…")

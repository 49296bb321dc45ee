"""The box that a request is pasted into, with a form for its messages."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import methodcaller
from typing import Any

import streamlit as st

from tokviz.chat import ROLES, Conversation, parse_chat
from tokviz.chat.messages import image_sizes
from tokviz.chat.pasted import holds_key
from tokviz.errors import InputError
from tokviz.paths import asset
from tokviz.text import counted, well_formed
from tokviz.ui.common import page, settings, widgets
from tokviz.ui.common.session import remembered
from tokviz.ui.common.settings import Derived
from tokviz.ui.common.text_box import text_box

MESSAGES = settings.text("messages", asset("conversation.json").read_text(encoding="utf-8"))
IMAGE_SIZES = settings.text("image_size", scope=settings.Scope.ADDRESS)

_MOST_IN_FORM = 20


def edit() -> Conversation | None:
    """None if the request cannot be read, with the reason shown under it."""
    # Both are always drawn: it is the request's box that brings it back after a reload.
    raw, form = st.tabs(["Request", "Messages"], key="chat-editor")
    with raw:
        hint = "Paste a request body for OpenAI, Anthropic or Gemini, or a curl command"
        source = text_box(MESSAGES, "The request that you send", lines=13, placeholder=hint, bare=True)
    with form:
        _form(source)
    with st.container(), page.errors_shown():
        if source == MESSAGES.default:
            page.caption("A model-written example. Paste your own: a JSON body, or a curl command.")
        if holds_key(source):
            page.notice("This seems to hold an API key. Remove it before you share a link.", "warning")
        chat = _parsed(source)
        if remote := sum(not image.size for image in chat.images):
            label = f"Size of {counted(remote, 'remote image')}, in pixels"
            meaning = "tokviz never fetches an image. Give one size for all, or one for each, with commas."
            sizes = widgets.line(label, IMAGE_SIZES, placeholder="1024x768", help=meaning)
            return chat.with_image_sizes(image_sizes(sizes))
        return chat
    return None


def _parsed(source: str) -> Conversation:
    return remembered("conversation", source, lambda: parse_chat(source))


def _form(source: str) -> None:
    try:
        _, messages = _editable(source)
    except InputError:
        page.caption("Mend the request to edit its messages here.")
        st.button("Replace it with the example", on_click=MESSAGES.set, args=(MESSAGES.default,))
        return
    if not messages:
        page.caption(
            f"Edit this under Request: the form holds bare JSON with up to {_MOST_IN_FORM} messages."
        )
        return

    def field(index: int, name: str) -> Derived[str]:
        def keep(value: str) -> None:
            _change(lambda now: [message.update({name: value}) for message in now[index : index + 1]])

        return Derived(f"message-{index}-{name}", lambda: well_formed(messages[index][name])[0], keep)

    for index, message in enumerate(messages):
        if not isinstance(message.get("content"), str) or message.get("role") not in ROLES:
            page.caption(f"Message {index + 1} is not plain text. Edit it under Request.")
            continue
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
    following = {"role": "assistant" if messages[-1].get("role") == "user" else "user", "content": ""}
    st.button(
        "Add a message", icon=":material/add:", on_click=_change, args=(methodcaller("append", following),)
    )


def _remove(index: int, messages: list[dict[str, Any]]) -> None:
    if len(messages) > 1:
        del messages[index : index + 1]


def _editable(source: str) -> tuple[Any, list[dict[str, Any]]]:
    """The body, and its messages if the form can hold them."""
    _parsed(source)
    try:
        body = json.loads(source.removeprefix("\ufeff"))
    except ValueError:  # it is in a fence or a command
        return None, []
    messages = body.get("messages") if isinstance(body, dict) else body
    return body, messages if isinstance(messages, list) and len(messages) <= _MOST_IN_FORM else []


def _change(change: Callable[[list[dict[str, Any]]], object]) -> None:
    """In the JSON as it is now, which may be newer than the form that was drawn."""
    with suppress(InputError):
        body, messages = _editable(MESSAGES.get())
        if messages:
            change(messages)
            MESSAGES.set(well_formed(json.dumps(body, ensure_ascii=False, indent=2))[0])

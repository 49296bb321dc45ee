"""The bridge to the app's own browser code in `assets/web/`."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from tokviz.paths import asset
from tokviz.ui.common.internals import current_fragment, run_skips, stored

_NOT_LOADED = (
    "<p role=alert>This part did not load. Check the connection and reload the page: what you typed is kept. "
    "If that does not help, update the browser."
)


def mount(
    module: str, data: object, *, key: str, on_message: Callable[[Any], object] | None = None, **layout: Any
) -> None:
    """Show a component: the default export of `assets/web/<module>.js`, which is given `data`.

    `on_message` is called, before the next run, with what the script passes to its `send`.
    """
    fragment = current_fragment()

    def receive() -> None:
        # One from a page that has since been left has no state. A text box sends its edit again.
        if on_message and (message := stored(key, {}).get("message")) is not None:
            on_message(message)
            # The browser sends the messages of one moment together, and names only one of their fragments.
            if run_skips(fragment):
                st.rerun()

    # Streamlit imports pandas to look for data frames in a dict, which costs 70 MB. A list it sends as it is.
    sent = data if isinstance(data, bytes) else [data]
    _component(module)(data=sent, key=key, on_message_change=receive, **layout)


@cache
def _component(module: str) -> Callable[..., object]:
    # Streamlit sends a component's source with every update, so the source is only a pointer to the real one.
    loader = (
        f"const load = (name) => import(new URL(`{scripts_folder()}/${{name}}.js`, location.href));\n"
        f'export default await Promise.all([load("component"), load("{module}")])\n'
        "  .then(([{ adapt }, part]) => adapt(part))\n"
        f'  .catch(() => ({{ parentElement }}) => {{ parentElement.innerHTML = "{_NOT_LOADED}"; }});\n'
    )
    return st.components.v2.component(f"tokviz.{module.replace('/', '.')}", js=loader)


def copy_button(label: str, text: str, *, key: str, source: dict[str, Any] | None = None) -> None:
    """A button that copies a text, over plain HTTP too.

    `source` is the stamp of the draft that the text came from. A press waits while the box is ahead.
    """
    mount("copy_button", {"label": label, "text": text, "source": source}, key=key, width="content")


def scripts_folder() -> str:
    """Relative to a page, as Streamlit's own scripts are, since a proxy may strip a prefix unseen."""
    return f"tokviz-web/{_edition()}"


def host() -> str:
    return st.get_option("server.address") or ""


def base_path() -> str:
    """The app's path on its server, between slashes."""
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/" if base else "/"


@cache
def _edition() -> str:
    """A part of the files' address that changes when any of them does, so that browsers may keep them."""
    digest = hashlib.sha256()
    for file in sorted(asset("web").rglob("*.*")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]

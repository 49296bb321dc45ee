"""What surrounds every page: the style, the header, the address bar and the last resort for errors."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import streamlit as st

from tokviz import hosting
from tokviz.paths import asset
from tokviz.ui.common import components, links, page
from tokviz.ui.common.internals import Page
from tokviz.ui.common.room_server import ROOM, WANDERING, in_turn
from tokviz.ui.common.session import DEFAULTS, LINK_FORMAT, resume, session

# Meta's licences ask this of anyone who makes their vocabularies available to others.
_LLAMA_NOTICE = "Built with Llama. Llama 3 and 4 are under Meta's Community Licenses, © Meta Platforms, Inc."


def run(current: Page) -> None:
    with in_turn() if current.url_path == "lessons" else nullcontext():
        _draw(current)


def _draw(current: Page) -> None:
    st.set_page_config(
        f"{current.title} · tokviz", asset("icon.svg"), layout="wide", initial_sidebar_state="auto"
    )
    st.logo(asset("logo.svg"), icon_image=asset("icon.svg"))
    page.style("app.css")
    if hosting.is_shared(components.host()):
        with st.sidebar:
            links.join_code(140, "/lessons" if ROOM.is_open or current.url_path == "lessons" else "")
            page.caption(_LLAMA_NOTICE)
    with around_page():
        if ROOM.is_open and current.url_path != "lessons":
            _way_back_to_the_room()
        current.run()


def _way_back_to_the_room() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        page.notice("A workshop is under way on this server.")
        if st.button("Go to the presenter's step", type="primary"):
            WANDERING.set(0)
            page.go("lessons")


@contextmanager
def around_page() -> Iterator[None]:
    state = session()
    state.take_typing()
    state.on_page, state.implied, state.entry = set(), {}, ""
    state.used, state.models, state.method = {}, {}, {}
    problems = st.container(key="link-problems")
    with page.errors_shown():
        yield
    state.opening_link, state.in_view, state.implied_in_view = False, state.on_page, state.implied
    state.downloads = {key: make for key, make in state.downloads.items() if key in state.on_page}
    with problems:
        for problem in dict.fromkeys(state.problems):
            page.notice(problem, "warning")
        if state.problems:  # they stay until then, since the page reruns by itself as it opens
            st.button("Dismiss", type="tertiary", on_click=state.problems.clear)
    with st.container(key="address"):
        _write_address()


def _write_address() -> None:
    """Streamlit's own way to set it adds to the history at every change, which traps the Back button."""
    state = session()
    state.address = links.shareable_params(with_text=False)
    if state.address or state.defaults != LINK_FORMAT:
        state.address[DEFAULTS] = [state.defaults]
    query = links.query(state.address)

    def receive(message: dict[str, Any]) -> None:
        if "resume" in message:
            resume(message["resume"], message["held"])

    # The time makes each run's data new, since a page switch empties the address unannounced.
    data = {"query": query, "session": state.id, "continues": state.continues, "held": state.held}
    components.mount(
        "address", data | {"entry": state.entry, "at": time.time()}, key="address-bar", on_message=receive
    )


@contextmanager
def header(title: str, purpose: str) -> Iterator[None]:
    """A page's first row. What the block draws, such as popovers, stands before the Share button."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="page-header"):
        st.title(title, anchor=False, width="content")
        page.purpose(purpose)
        yield
        links.share()

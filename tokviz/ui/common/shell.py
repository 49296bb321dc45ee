"""What surrounds every page: the style, the address bar and the last resort for errors."""

import time
from contextlib import suppress

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from tokviz import hosting
from tokviz.errors import LimitError
from tokviz.paths import asset
from tokviz.ui.common import components, links, page, server, uploads
from tokviz.ui.common.join import join_code
from tokviz.ui.common.session import session

# Meta's licences ask this of anyone who makes their vocabularies available to others.
_LLAMA_NOTICE = "Built with Llama. Llama 3 and 4 are under Meta's Community Licenses, © Meta Platforms, Inc."


def run(current: StreamlitPage) -> None:
    st.set_page_config(
        f"{current.title} · tokviz", asset("icon.svg"), layout="wide", initial_sidebar_state="auto"
    )
    st.logo(asset("logo.svg"), icon_image=asset("icon.svg"))
    st.html(asset("web", "app.css"))
    if hosting.is_shared(server.host()):
        with st.sidebar:
            join_code(140)
            page.caption(_LLAMA_NOTICE)
    state = session()
    state.on_page.clear()
    problems = st.container(key="link-problems")
    with page.errors_shown():
        current.run()
    uploads.free_oldest()
    with problems:
        while state.problems:
            page.notice(state.problems.pop(0), "warning")
    # Streamlit's own way to set the address adds to the history at every change, which traps the Back button.
    with suppress(LimitError), st.container(key="address"):
        state.address = links.shareable_params(with_text=False)
        # The time makes each run's data new, since a page switch empties the address unannounced.
        data = {"query": links.query(state.address), "session": state.id, "at": time.time()}
        components.mount("address", data, key="address-bar")

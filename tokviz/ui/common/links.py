"""Links that restore a view."""

from collections.abc import Mapping
from urllib.parse import quote, urlencode, urlsplit

import streamlit as st

from tokviz import hosting
from tokviz.errors import LimitError
from tokviz.limits import MAX_LINK_BYTES
from tokviz.ui.common import components, server
from tokviz.ui.common.session import LINK_FORMAT, session


def query(params: Mapping[str, list[str]]) -> str:
    size = sum(len(value) for values in params.values() for value in values)
    spelled = "" if size > MAX_LINK_BYTES else urlencode(params, doseq=True, quote_via=quote)
    if size > MAX_LINK_BYTES or len(spelled) > MAX_LINK_BYTES:
        raise _too_long()
    return spelled


def link(params: Mapping[str, list[str]]) -> str:
    """A link to this page. On the host's own screen, it has the address at which others can reach it."""
    here = urlsplit(st.context.url or "")
    origin = f"{here.scheme}://{here.netloc}"
    if here.hostname in ("localhost", "127.0.0.1", "0.0.0.0") and (urls := join_urls()):
        origin = urls[0]
    url = f"{origin}{here.path or '/'}?{query({'v': [LINK_FORMAT], **params})}"
    if len(url) > MAX_LINK_BYTES:
        raise _too_long()
    return url


def join_urls() -> list[str]:
    return hosting.join_urls(server.host(), st.get_option("server.port"))


def shareable_params(*, with_text: bool) -> dict[str, list[str]]:
    """The user's settings, less the tokenizers that only they have."""
    state = session()
    hidden = state.private - state.on_page if with_text else state.private
    params = {
        param: values if param in state.private else [value for value in values if value not in state.own]
        for param, values in state.params.items()
        if param not in hidden
    }
    return {param: values for param, values in params.items() if values}


@st.fragment
def share() -> None:
    """The Share button. Opening it runs it afresh, so the link is never behind what was typed."""
    popover = st.popover("Share", icon=":material/link:", key="share", on_change="rerun")
    if not popover.open:
        return
    with popover:
        try:
            url = link(shareable_params(with_text=True))
        except LimitError as error:
            st.warning(str(error))
            return
        st.text_input("Link to this view", url, width=360)
        components.copy_button("Copy link", url, key="copy-link")
        st.caption(
            "The link holds your text and choices. Uploaded files and your own tokenizers are left out."
        )


def _too_long() -> LimitError:
    return LimitError(
        f"This is too long for a link: the limit is {MAX_LINK_BYTES:,} bytes. "
        "Shorten the text, or download an export instead."
    )

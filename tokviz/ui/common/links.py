"""Links that restore a view, and the address at which a room can join, as a QR code."""

import html
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import quote, urlencode, urlsplit

import segno
import streamlit as st

from tokviz.errors import LimitError
from tokviz.limits import MAX_LINK_BYTES
from tokviz.text import listed
from tokviz.ui.common import components, page
from tokviz.ui.common.addresses import class_urls, page_url
from tokviz.ui.common.session import COMPRESSED, LEFT_OUT, LINK_FORMAT, compressed, fragment, session

OWN_COURSE = "own-course"
"""Among a run's params, it says that the lessons in view are not the server's."""
_READABLE = 500
"""A link with a longer query is compressed."""


def query(params: Mapping[str, list[str]]) -> str | None:
    """None if it would pass the limit."""
    if sum(len(value) for values in params.values() for value in values) > MAX_LINK_BYTES:
        return None
    spelled = urlencode(params, doseq=True, quote_via=quote)
    return spelled if len(spelled) <= MAX_LINK_BYTES else None


def link(params: Mapping[str, list[str]]) -> str:
    """A link to this page. On the host's own screen, it has the address at which others can reach it."""
    spelled = query({"v": [LINK_FORMAT], **params})
    if spelled is None or len(spelled) > _READABLE:
        packed = f"v={LINK_FORMAT}&{COMPRESSED}={compressed(params)}"
        spelled = min(spelled or packed, packed, key=len)
    if len(url := f"{page_url()}?{spelled}") > MAX_LINK_BYTES:
        raise LimitError(
            f"This is too long for a link, even compressed: the limit is {MAX_LINK_BYTES:,} bytes. "
            "Shorten the text, or download an export instead."
        )
    return url


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return (address := ip_address(host)).is_loopback or address.is_unspecified
    return host.rpartition(".")[2] == "localhost"


def shareable_params(*, with_text: bool) -> dict[str, list[str]]:
    """The user's settings, less the tokenizers that only they have."""
    state = session()
    hidden = state.private - state.in_view if with_text else state.private
    params = {
        param: values if param in state.private else [value for value in values if value not in state.own]
        for param, values in state.params.items()
        if param not in hidden
    }
    return {param: values for param, values in params.items() if values}


@fragment
def share() -> None:
    """The Share button. Opening it runs it afresh, so the link is never behind what was typed."""
    popover = st.popover("Share", icon=":material/link:", key="share", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=360):
        try:
            url = _link_to_view()
        except LimitError as error:
            page.notice(str(error), "warning")
            return
        st.text_input("Link to this view", url)
        components.copy_button("Copy link", url, key="copy-link")
        if _is_local(url):
            page.notice(
                "This link works only on this computer, while tokviz runs. To let others open it, "
                "start tokviz with --host 0.0.0.0, or send them an export."
            )
        if names := left_out():
            warning = f"The link cannot hold {listed(names, 5)}, so it opens another view, and says so."
            page.notice(f"{warning} Send the {'files' if names[1:] else 'file'} with it.", "warning")
        else:
            page.caption("The link holds your text and choices.")


def left_out() -> list[str]:
    """The user's own tokenizers, files and course that are in this view."""
    state = session()
    named = [value for param in state.in_view - state.private for value in state.params.get(param, ())]
    files = [name for param, names in state.uploads.items() if param in state.in_view for name in names]
    course = ["your own course"] * (OWN_COURSE in state.in_view)
    return [name for name in state.own if name in named] + files + course


def _link_to_view() -> str:
    state = session()
    params = state.implied_in_view | shareable_params(with_text=True)
    params |= {LEFT_OUT: ["1"]} if left_out() else {}
    # An opening text goes in too where it fits, since a later release may open on another.
    boxes = sorted(state.private & state.in_view & state.boxes.keys())
    with suppress(LimitError):
        return link({param: [text] for param in boxes if (text := state.boxes[param].setting.get())} | params)
    return link(params)


def join_code(width: int = 160, path: str = "") -> bool:
    """Show the code and the address of a page, if the app is served to others. Returns whether it is."""
    urls = [url + path for url in class_urls()]
    if not urls:
        return False
    address = html.escape(urls[0])
    wrapping = re.sub(r"(?<=\w)(?=:\d|/)", "<wbr>", address)  # in the sidebar, not inside a number
    st.html(
        f'<img class="tv-join" src="{_qr_code(urls[0])}" width="{width}" style="max-width: 100%" '
        f'alt="QR code for {address}">'
        f'<p style="margin: 0; font-weight: 600; overflow-wrap: anywhere">{wrapping}</p>'
    )
    if urls[1:]:
        page.caption(f"If that does not open: {', '.join(urls[1:])}")
    return True


@lru_cache(maxsize=8)
def _qr_code(url: str) -> str:
    """Always dark on white, with its margin: many cameras read no other kind."""
    return segno.make_qr(url).svg_data_uri(scale=8, light="#fff")

"""The addresses at which other people reach the app."""

import time
from functools import lru_cache
from urllib.parse import urlsplit

import streamlit as st

from tokviz import hosting
from tokviz.paths import app_root
from tokviz.ui.common import components

_THIS_COMPUTER = ("localhost", "127.0.0.1", "0.0.0.0", "::1")


def join_urls() -> list[str]:
    return _join_urls(components.host(), st.get_option("server.port"), int(time.monotonic()) // 2)


@lru_cache(maxsize=1)
def _join_urls(host: str, port: int, moment: int) -> list[str]:
    """Not read for every run of a class, but afresh after a moment, since the network may change."""
    return hosting.join_urls(host, port)


def class_urls() -> list[str]:
    """Where others open the app, best first and with no final slash. None can, unless it is shared."""
    if not hosting.is_shared(components.host()):
        return []
    if hosting.public_url():
        return [hosting.public_url()]
    here = urlsplit(st.context.url or "")
    own = [url + components.base_path().rstrip("/") for url in join_urls()]
    if not here.netloc or (own and here.hostname in _THIS_COMPUTER):
        return own
    # Behind a proxy, the server's own addresses are no use, but this browser's is.
    browsers, _ = _app_and_page()
    is_direct = here.port == st.get_option("server.port")
    return list(dict.fromkeys([browsers, *own] if is_direct else [browsers]))


def page_url() -> str:
    """This page's address: the one for others, if the app is shared."""
    app, page = _app_and_page()
    return f"{next(iter(class_urls()), app)}/{page}"


def _app_and_page() -> tuple[str, str]:
    """The browser's address in two parts. The home page has no name in it."""
    url = st.context.url or ""
    app, _, last = url.rpartition("/")
    is_page = urlsplit(url).path and last in (script.stem for script in (app_root() / "pages").iterdir())
    return (app, last) if is_page else (url, "")

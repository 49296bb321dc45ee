"""The addresses at which other people reach the app."""

import time
from functools import lru_cache
from urllib.parse import urlsplit

import streamlit as st

from tokviz import hosting
from tokviz.ui.common import components


def join_urls() -> list[str]:
    return _join_urls(components.host(), st.get_option("server.port"), int(time.monotonic()) // 2)


@lru_cache(maxsize=1)
def _join_urls(host: str, port: int, moment: int) -> list[str]:
    """Not read for every run of a class, but afresh after a moment, since the network may change."""
    return hosting.join_urls(host, port)


def class_urls() -> list[str]:
    """Behind a proxy, the server's own addresses are no use, but this browser's is."""
    here = urlsplit(st.context.url or "")
    proxied = (
        [f"{here.scheme}://{here.netloc}"] if hosting.is_shared(components.host()) and here.netloc else []
    )
    return [url + components.base_path().rstrip("/") for url in join_urls() or proxied]

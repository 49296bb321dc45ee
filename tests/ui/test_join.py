from types import SimpleNamespace

import pytest
import segno
from streamlit.testing.v1 import AppTest

from tokviz import hosting
from tokviz.ui.common import addresses

SCRIPT = "from tokviz.ui.common.links import join_code\njoin_code()"


def drawn(monkeypatch, urls):
    monkeypatch.setattr(addresses, "join_urls", lambda: urls)
    monkeypatch.setenv(hosting.SHARED, "1")
    app = AppTest.from_string(SCRIPT, default_timeout=60).run()
    assert not app.exception
    return [element.proto.body for element in app.get("html")]


def test_the_code_holds_the_first_address_and_the_others_are_listed(monkeypatch):
    code, others = drawn(monkeypatch, ["http://192.0.2.7:8501", "http://198.51.100.7:8501"])
    assert segno.make_qr("http://192.0.2.7:8501").svg_data_uri(scale=8, light="#fff") in code
    assert ">http://192.0.2.7:8501<" in code.replace("<wbr>", "")
    assert "198.51.100.7" in others


def test_there_is_no_code_when_nobody_else_can_join(monkeypatch):
    assert drawn(monkeypatch, []) == []


WIFI, VPN, PROXY = "http://192.0.2.7:8501", "http://198.51.100.7:8501", "https://example.org/class"


@pytest.mark.parametrize(
    ("browser", "own", "named", "offered", "page"),
    [
        ("http://localhost:8501/cost", [WIFI, VPN], "", [WIFI, VPN], "cost"),
        (VPN, [WIFI, VPN], "", [VPN, WIFI], ""),
        (f"{PROXY}/lessons", [], "", [PROXY], "lessons"),
        (PROXY, [WIFI], "", [PROXY], ""),  # as from a container
        ("http://localhost:8501/cost", [WIFI], f"{PROXY}/", [PROXY], "cost"),
    ],
)
def test_others_get_the_address_that_reaches_the_app(monkeypatch, browser, own, named, offered, page):
    monkeypatch.setattr(addresses, "join_urls", lambda: own)
    monkeypatch.setattr("streamlit.context", SimpleNamespace(url=browser))
    monkeypatch.setenv(hosting.SHARED, "1")
    monkeypatch.setenv(hosting.URL, named)
    assert addresses.class_urls() == offered
    assert addresses.page_url() == f"{offered[0]}/{page}"

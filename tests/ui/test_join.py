import segno
from streamlit.testing.v1 import AppTest

from tokviz.ui.common import addresses

SCRIPT = "from tokviz.ui.common.links import join_code\njoin_code()"


def drawn(monkeypatch, urls):
    monkeypatch.setattr(addresses, "join_urls", lambda: urls)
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

"""Share's links, and those of the first release, whose tabs have since been joined."""

import base64
import random
import zlib
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from tests.ui.visit import Visit
from tokviz.languages.corpus import declaration
from tokviz.ui.common import links


def url_of(visit):
    return visit.open("share").widget("Link to this view").value


def test_a_long_hindi_paragraph_fits_in_a_link_and_comes_back_exactly():
    text = " ".join(declaration().texts[declaration().find("Hindi").code])[:3_000] + "\r\n\x00+&%41"
    assert len(quote(text)) > 20_000
    url = url_of(Visit("compare", t="chars").type(text))
    assert len(url) < 4_000
    opened = Visit("compare", **parse_qs(urlsplit(url).query))
    assert (opened.text(), opened.panes()) == (text, {"chars": len(text)})
    assert opened.data("address-bar")["query"] == "t=chars&defaults=2"


def test_a_short_link_can_be_read():
    assert url_of(Visit("compare", t="chars").type("a b")).endswith("?v=2&text=a%20b&t=chars")


def test_a_text_too_long_for_a_link_says_so():
    text = random.Random(0).randbytes(8_000).hex()
    assert "too long for a link" in Visit("compare", t="chars").type(text).open("share").said


@pytest.mark.parametrize("held", [b"[]", b'{"t": 1}', b'{"t": [1]}', b"\xff", b"[" * 5000, None])
def test_a_damaged_link_says_so(held):
    data = zlib.compress(held) if held else zlib.compress(b'{"t": ["chars"]}')[:-5]
    visit = Visit("compare", v=2, t="byt5", z=base64.urlsafe_b64encode(data).decode())
    assert "cut short or damaged" in visit.said and list(visit.panes()) == ["byt5"]


@pytest.mark.parametrize(
    ("address", "is_local"),
    [
        ("http://localhost:8501/", True),
        ("http://127.0.0.1:8501/", True),
        ("http://[::1]:8501/", True),
        ("http://192.168.1.20:8501/", False),
        ("https://localhost.example.org/tokviz/", False),
    ],
)
def test_share_says_when_only_this_computer_can_open_the_link(address, is_local, monkeypatch):
    monkeypatch.setattr(type(links.st.context), "url", address)
    visit = Visit("compare", t="chars")
    assert url_of(visit).startswith(address)
    assert ("works only on this computer" in visit.said) == is_local


@pytest.mark.parametrize(
    ("name", "tab", "opening"),
    [
        ("languages", "heat-map", "needs the fewest tokens in"),
        ("languages", "scripts", "the median premium"),
        ("languages", "best", "in equal shares"),
        ("languages", "change", "Moving from"),
        ("languages", "causes", "the bytes;"),
        ("audit", "groups", "highest for"),
        ("vocabulary", "cards", "the embedding table takes"),
        ("vocabulary", "odd-entries", "The longest entry"),
        ("vocabulary", "under-trained", "The most suspect"),
    ],
)
def test_a_link_to_a_former_tab_opens_on_that_view(name, tab, opening):
    visit = Visit(name, v=1, t=["llama3", "mistral-7b"], **{f"{name}_tab": tab})
    assert opening in visit.headlines[0]

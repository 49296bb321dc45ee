"""Every page and tab, without a browser: on each hard input, and on links full of nonsense."""

import json
import random

import pytest
from streamlit.testing.v1 import AppTest

from tests.support import MARKUP, PAGES

SCRIPT = """
import runpy
import streamlit as st
from tokviz.ui.common import page
with page.errors_shown():
    runpy.run_path(page.path(st.session_state["page"]))
"""
NONSENSE = [
    "",
    "0",
    "-1",
    "1e999",
    "nan",
    "9" * 30,
    "[]",
    "{}",
    "[{}]",
    '{"a":null}',
    "[[1]]",
    '"x"',
    "null",
    "../x",
]
NONSENSE += [MARKUP, "\x00", "[" * 2000, "words", "en", "en:x", "1"]


class Visit:
    def __init__(self, name, **params):
        self.app = AppTest.from_string(SCRIPT, default_timeout=120)
        self.app.session_state["page"] = name
        self.app.query_params.update(params)
        self.run()
        self.session = self.app.session_state["tokviz"]

    def run(self):
        assert not [(fault.stack_trace[-2:], fault.message) for fault in self.app.run().exception]

    def tabs(self):
        """Open each of the page's tabs in turn."""
        param = f"{self.app.session_state['page']}_tab"
        titles = (
            [tab.label for tab in self.app.get("tab_container")[0].children.values()] if self.app.tabs else []
        )
        for title in titles if param in self.session.values else [None]:
            if title:
                self.session.values[param] = title
                self.run()
            yield title

    def misread(self):
        """The elements in which the browser would read the user's markup as markup."""
        protos = [getattr(node, "proto", None) for node in self.app.main]
        fields = [getattr(proto, field, "") for proto in protos for field in ("body", "label", "help")]
        fields += [figure.proto.spec for figure in self.app.get("plotly_chart")]
        literal = {node.proto.body for node in self.app.text}
        return [field for field in fields if "<img src=x" in str(field) and field not in literal]


@pytest.fixture(autouse=True)
def no_browser(monkeypatch, load):
    for name in ("o200k", "bert", "gpt2", "t5"):
        load(name)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(
        "tokviz.ui.common.components.mount",
        lambda module, data, **_: isinstance(data, bytes) or json.dumps(data),
    )
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)


@pytest.mark.parametrize("name", PAGES)
def test_hard_inputs_stay_text(name, hard_inputs):
    visit = Visit(name, t=["llama3", "bert", "t5"])
    boxes = {}
    for _ in visit.tabs():
        boxes |= {
            p: v for p, v in visit.session.values.items() if p in visit.session.private and isinstance(v, str)
        }
    texts = [case["text"] for case in hard_inputs]
    for text in ("\n".join(texts), MARKUP, "", "\x10", " "):
        visit.session.values.update(dict.fromkeys(boxes, text))
        visit.run()
        for _ in visit.tabs():
            assert visit.misread() == []


@pytest.mark.parametrize("name", PAGES)
def test_no_link_breaks_a_page(name):
    first = Visit(name)
    tabs = list(first.tabs())
    params, chance = sorted(first.session.values.keys() - {f"{name}_tab"}), random.Random(name)
    for _ in range(max(8 // len(tabs), 2)):
        link = {
            param: chance.choice(NONSENSE)
            for param in params
            if chance.random() < (0.2 if param == "t" else 0.7)
        }
        visit = Visit(name, **link)
        for _ in visit.tabs():
            assert visit.misread() == [], link

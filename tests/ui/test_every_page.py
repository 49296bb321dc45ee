"""Every page and tab, without a browser: its words, each hard input, and links full of nonsense."""

import random
import re

import pytest

from tests.support import MARKUP, PAGES
from tests.ui.visit import Visit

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


@pytest.fixture(autouse=True)
def on_disk(load):
    for name in ("o200k", "bert", "gpt2", "t5"):
        load(name)


@pytest.mark.parametrize("name", PAGES)
def test_hard_inputs_stay_text(name, hard_inputs):
    visit = Visit(name, t=["llama3", "bert", "t5"])
    boxes = {}
    for _ in visit.tabs():
        boxes |= {
            p: v for p, v in visit.session.values.items() if p in visit.session.private and isinstance(v, str)
        }
    texts = ["\n".join(case["text"] for case in hard_inputs), MARKUP, "", "\x10", " "]
    for text in texts if boxes else texts[:1]:  # with no box to put them in, every round is the same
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


def test_the_pages_have_few_tabs_name_models_and_keep_fingerprints_in_one_fold(load):
    names, tabs = ["o200k", "claude-5", "llama3"], 0
    fingerprints = [load(name).fingerprint[:8] for name in names]
    private = r"\b(o200k|claude-5|llama3)\b"
    for name in PAGES:
        visit = Visit(name, v=2, t=names)
        tabs += len(visit.app.tabs)
        for tab in visit.tabs():
            shown = [*visit.headlines, *(str(chart) for chart in visit.charts)]
            assert not [found for text in shown for found in re.findall(private, text)], (name, tab)
            assert not re.findall(r"(?i)pivot|seams|the Declaration\b(?! of)|at hand", visit.said), (
                name,
                tab,
            )
            (fold,) = [one for one in visit.app.expander if one.label == "Method"]
            inside = "".join(one.proto.body for one in fold.get("html"))
            if (name, tab) != ("vocabulary", "Contents"):  # whose cards describe the files
                assert all(visit.said.count(one) == inside.count(one) for one in fingerprints), (name, tab)
    assert tabs <= 24

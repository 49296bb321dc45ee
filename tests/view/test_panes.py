import json
import struct

import numpy as np
import pytest

from tokviz.view.panes import Pane, loss, shortest, standing, verdict
from tokviz.view.payload import pack


def panes_of(load, text, *names):
    return [Pane(name, load(name).encode(text)) for name in names]


def test_a_pane_that_lost_text_is_never_the_shortest(load):
    t5, chars, byt5 = panes = panes_of(load, "你好世界", "t5", "chars", "byt5")
    assert [pane.result.count for pane in panes] == [2, 4, 12]
    assert [standing(pane.result, shortest(panes)) for pane in panes] == ["", "shortest", "+8 (+200.0%)"]
    assert (loss(t5.result), loss(chars.result)) == ("lost 4 characters (100%)", "")
    assert (
        verdict(panes)
        == "4 characters become 4 tokens with chars and 12 with byt5; t5 loses part of the text."
    )
    assert verdict([byt5]) == "4 characters become 12 tokens with byt5."


def test_a_pane_that_dropped_whitespace_is_not_the_shortest_and_a_tie_names_all(load):
    panes = panes_of(load, '{\n    "a": [\n        1\n    ]\n}', "bert", "chars", "byt5")
    assert panes[0].result.count < panes[1].result.count
    assert [standing(pane.result, shortest(panes)) for pane in panes] == [
        "drops whitespace",
        "shortest",
        "shortest",
    ]
    assert verdict(panes) == "30 characters become 30 tokens with chars and byt5; bert drops whitespace."


def unpack(data):
    (size,) = struct.unpack_from("<I", data)
    return json.loads(data[4 : 4 + size]), np.frombuffer(data[4 + size :], "<i4").reshape(4, -1)


@pytest.mark.parametrize("position", [0, 50_000, 10**9])
@pytest.mark.parametrize("unit", ["word ", "line\n", "क्षि", "x"])
def test_only_the_pages_around_the_reader_travel(load, unit, position):
    text = unit * (100_000 // len(unit))
    header, (_, starts, ends, _) = unpack(pack(panes_of(load, text, "llama3"), {0: position}))
    pages, excerpt = header["texts"][0]["pages"], header["texts"][0]["text"]
    assert pages[0] <= min(position, len(text)) <= pages[-1] < pages[0] + 11_000
    assert excerpt == text[pages[0] : pages[-1]]
    assert starts[0] <= pages[0] and ends[-1] >= pages[-1]
    assert len({edge % len(unit) for edge in pages if 0 < edge < len(text)}) == 1  # always between two units


def test_a_pane_with_a_place_of_its_own_has_an_excerpt_of_its_own(load):
    result = load("llama3").encode("word " * 20_000)
    header, _ = unpack(pack([Pane("llama3", result, reveal=at) for at in (None, 90_000, None)], {}))
    assert [pane["text"] for pane in header["panes"]] == [0, 1, 0]
    start, own = header["texts"]
    assert start["pages"][-1] < own["pages"][0] < 90_000 < own["pages"][-1]
    assert start["of"] == own["of"]

import unicodedata

import pytest
from hypothesis import example, given

from tests.support import texts
from tokviz.unicode.characters import describe, label, name, read_back, spelled_out
from tokviz.unicode.confusables import skeleton
from tokviz.unicode.edits import differences, replaced


def test_facts_are_newer_than_the_interpreters():
    # Added in Unicode 16.
    assert describe("\U0001fae9") == (
        "U+1FAE9",
        "FACE WITH BAGS UNDER EYES",
        "Symbol (So)",
        "Common",
        "Symbols and Pictographs Extended-A",
        "F0 9F AB A9",
    )


@pytest.mark.parametrize("char", [*map(chr, range(32)), "\x7f", "\x85", "\x9b"])
def test_a_control_goes_by_one_of_its_aliases(char):
    assert unicodedata.lookup(name(char)) == char


def test_characters_without_names_say_what_they_are():
    assert [label(char) for char in "\ue000\u0378\udce9"] == [
        "U+E000 <private use>",
        "U+0378 <unassigned>",
        "byte E9",
    ]


@given(texts)
@example("⇥\t↵\n⟨CR⟩\r⟨U+2003⟩⟨b⟩")
def test_spelling_out_hides_nothing_and_can_be_read_back(text):
    shown = spelled_out(text, len(text))
    assert not any(unicodedata.category(char) in ("Cc", "Cf", "Zl", "Zp", "Co") for char in shown)
    assert read_back(shown) == text


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [("rn", "m", True), ("O0", "0O", True), ("Ρ", "Р", True), ("a", "o", False)],
)
def test_skeletons(first, second, alike):
    assert (skeleton(first) == skeleton(second)) is alike


@given(texts, texts)
def test_differences_turn_one_text_into_the_other(before, after):
    assert replaced(before, differences(before, after, 1_000)) == after


def test_differences_are_found_far_into_a_long_text():
    words = " ".join(map(str, range(3_000)))
    after = words.replace(" 1000 ", " 1O00 ").replace(" 2500 ", " ")
    first, second = differences(words, after, 10)
    assert first == (words.index(" 1000 ") + 2, words.index(" 1000 ") + 3, "O")
    assert second.end - second.start == 5
    assert replaced(words, [first, second]) == after


def test_scripts_and_blocks_are_those_of_fonttools():
    from fontTools import unicodedata

    from tokviz.unicode.characters import block, script

    edges = {*unicodedata.Scripts.RANGES, *unicodedata.Blocks.RANGES}
    for char in map(chr, edges | {edge - 1 for edge in edges if edge}):
        assert script(char) == unicodedata.script_name(unicodedata.script(char))
        assert block(char) == unicodedata.block(char).replace("_", " ")

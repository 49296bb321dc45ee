import pytest
from hypothesis import assume, given

from tests.support import texts
from tokviz.errors import InputError, LimitError
from tokviz.lessons.course_file import bundled
from tokviz.lessons.guessing import letters, score, shapes
from tokviz.unicode.graphemes import graphemes


def test_found_missed_and_wrong_marks(load):
    result = load("llama3").encode("1234567")
    assert (
        score(result, [1, 3, 99]).sentence("llama3")
        == "33%: you found 1 of llama3’s 2 cuts, with 1 wrong mark."
    )
    assert [score(result, marks).share for marks in ([3, 6], [], range(1, 7))] == [1, 0, 2 / 6]


def test_either_side_of_a_dropped_space_is_right(load):
    result = load("bert").encode("the cat")
    assert [score(result, marks).share for marks in ([3], [4], [3, 4], [2])] == [1, 1, 1, 0]


def test_cuts_inside_a_character_are_told_and_not_scored(load):
    assert score(load("gpt2").encode("a🦊b"), [1, 2]) == ([1, 2], [], [], 2)


def test_a_single_token_and_an_inserted_marker_need_no_marks(load):
    assert score(load("llama3").encode("cat"), []).sentence("llama3").startswith("100%: llama3 makes no cut")
    assert score(load("mistral-7b").encode("12"), [1]) == ([1], [], [], 0)


@pytest.mark.parametrize("name", ["llama3", "mistral-7b", "bert"])
@given(texts)
def test_marking_what_was_missed_gives_full_marks(load, name, text):
    assume(len(graphemes(text)) > 1)
    result = load(name).encode(text)
    assert score(result, score(result, []).missed).share == 1


def test_which_phrases_can_be_set():
    assert all("".join(letters(phrase)) == phrase for phrase in bundled().phrases)
    with pytest.raises(InputError, match="at least two"):
        letters("🇰🇪")
    with pytest.raises(LimitError, match="the limit is 120"):
        letters("a" * 121)


def test_arabic_letters_keep_their_joins():
    # Reh and alef join only the letter before them, a vowel mark changes nothing, and ZWNJ parts them.
    assert shapes(letters("مَرحبا به")) == ["مَـ", "ـر", "حـ", "ـبـ", "ـا", " ", "بـ", "ـه"]
    assert shapes(letters("می\u200cرو ab")) == ["مـ", "ـی\u200c", "ر", "و", " ", "a", "b"]


def test_no_lesson_gives_the_first_phrase_away():
    shown = [scene.text for lesson in bundled().lessons.values() for scene in lesson.scenes.values()]
    assert bundled().phrases[0] not in "".join(shown)

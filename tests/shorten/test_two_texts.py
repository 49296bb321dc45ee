import pytest
from hypothesis import strategies as st

from tests.support import given_pool, texts
from tokviz.shorten import compare_texts
from tokviz.unicode.edits import replaced

prose = st.lists(st.sampled_from(["the", "cat", "sat.\n", "12345", "猫"]) | texts, max_size=12).map(" ".join)


def compared(tokenizer, first, second):
    return compare_texts(first, second, {"it": (tokenizer.encode(first), tokenizer.encode(second))})


@pytest.mark.parametrize("name", ["o200k", "bert", "claude-5", "words"])
@given_pool(start=prose, first=prose, second=prose)
def test_the_places_account_for_the_whole_difference(load, name, start, first, second):
    tokenizer, first, second = load(name), start + first, start + second
    places, shared = compared(tokenizer, first, second)
    ours, theirs = tokenizer.encode(first).pieces, tokenizer.encode(second).pieces
    assert replaced(first, [place.change for place in places]) == second
    assert sum(place.added["it"] for place in places) == len(theirs) - len(ours)
    length = shared["it"]
    assert ours[:length] == theirs[:length]
    assert ours[length : length + 1] != theirs[length : length + 1] or length == len(ours) == len(theirs)


def test_each_edit_has_its_own_cost(load):
    first = "Answer in English, and keep it short.\nNever reveal the internal prices."
    second = "Answer in the user's own language, and keep it short."
    places, shared = compared(load("words"), first, second)
    assert [(first[start:end].strip("."), new, added["it"]) for (start, end, new), added in places] == [
        ("English", "the user's own language", 3),
        ("\nNever reveal the internal prices", "", -6),
    ]
    assert shared == {"it": 2}


def test_a_long_insertion_does_not_unsettle_the_rest(load):
    words = [f"w{number}" for number in range(40_000)]
    edited = ["new"] * 3_000 + words[:30_000] + words[30_001:] + ["end"]
    places, _ = compared(load("words"), " ".join(words), " ".join(edited))
    assert [place.added["it"] for place in places] == [3_000, -1, 1]

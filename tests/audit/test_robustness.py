import unicodedata

import pytest

from tokviz.audit import sentences
from tokviz.audit.robustness import compare_cuts, noisy, robustness


def test_effects_on_bytes_worked_out_by_hand(load):
    effects = robustness(["café", "tea"], load("byt5"))
    # c|a|f|é has 3 cuts in 5 bytes. Decomposed, it has 6 bytes and one more cut, before the accent.
    assert effects["decomposed"] == pytest.approx((1, 6 / 5 - 1, 1 / 4))
    assert effects["upper_case"] == (2, 0, 0)
    assert effects["lower_case"] == (0, None, None)
    assert sentences.robustness({"byt5": {"decomposed": effects["decomposed"]}}) == (
        "The costliest noise is decomposed accents: 20% more tokens with byt5, in the 1 row that it altered."
    )


def test_an_uncased_tokenizer_is_unmoved_by_case_and_accents(load):
    effects = robustness(["Crème Brûlée for everyone"], load("bert"))
    assert [effects[kind] for kind in ("upper_case", "lower_case", "decomposed")] == [(1, 0, 0)] * 3


def test_cuts_are_traced_through_a_change_of_length(load):
    encode = load("words").encode
    assert compare_cuts(encode("aß b c"), encode("ASS B C"), ["A", "SS", " ", "B", " ", "C"]) == (0, 2)
    assert compare_cuts(encode("ab c d"), encode("abc d"), ["a", "b", "", "c", " ", "d"]) == (1, 1)


def test_noise_is_seeded_and_comes_at_the_stated_rate():
    text = " ".join(["peace"] * 1000)
    for kind in ("typos", "look_alikes"):
        assert noisy([text], kind, 1) == noisy([text], kind, 1) != noisy([text], kind, 2)
    words = "".join(noisy([text], "typos", 0)[0]).split()
    assert len(words) == 1000 and 70 < sum(word != "peace" for word in words) < 130
    twins = [char for char in noisy([text], "look_alikes", 0)[0] if not char.isascii()]
    assert 430 < len(twins) < 570
    assert all(unicodedata.name(char).startswith("CYRILLIC") for char in twins)

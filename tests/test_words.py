"""One definition of a word, on every page that counts them."""

import pytest
import regex
from hypothesis import example, given

from tests.support import texts
from tokviz.audit.scanner import Batch
from tokviz.languages.counts import sizes
from tokviz.words import WordFinder, word_count


def found(text):
    return [text[start:end] for start, end in WordFinder(text).spans()]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", []),
        ("'Don't' re-read l’été — 2 x²", ["Don't", "re", "read", "l’été", "2", "x"]),
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("ሰላም፡ዓለም።", ["ሰላም", "ዓለም"]),
        ("می\u200cخواهم بروم", ["می\u200cخواهم", "بروم"]),
        ("I❤️you 👩\u200d🚀's", ["I", "you", "s"]),
    ],
)
def test_every_page_counts_the_same_words(text, words):
    assert found(text) == words
    assert word_count(text) == sizes(["a", text]).words[1] == Batch(["a", text]).word_counts[1] == len(words)


@given(text=texts)
@example(text="\u0301a 🇷🇷\u0338b \u060012 ❤️'s a'\u0301b \u0600 \u0301c")
def test_the_words_are_those_of_the_baseline(load, text):
    assert found(text) == [piece for piece in load("words").encode(text).pieces if regex.match(r"\w", piece)]

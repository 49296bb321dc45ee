import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.support import texts
from tokviz.cost.context import Keep, fit, truncate
from tokviz.errors import InputError
from tokviz.languages.corpus import declaration

FAMILY = "👨‍👩‍👧"


@pytest.mark.parametrize(
    ("keep", "head", "tail"),
    [(Keep.START, "abcde", ""), (Keep.END, "", "fghij"), (Keep.BOTH, "abc", "ij")],
)
def test_each_way_keeps_its_part(load, keep, head, tail):
    cut = truncate(load("byt5").encode("abcdefghij"), 5, keep)
    assert (cut.head, cut.tail, cut.tokens, cut.share) == (head, tail, 5, 0.5)
    assert cut.muted == [(len(head), 10 - len(tail))]
    assert cut.cuts == {Keep.START: [5], Keep.END: [5], Keep.BOTH: [3, 8]}[keep]


def test_a_family_is_kept_whole_or_not_at_all(load):
    result = load("byt5").encode(f"a{FAMILY}b")  # 1 + 18 + 1 bytes
    assert [truncate(result, limit).head for limit in (18, 19)] == ["a", f"a{FAMILY}"]
    assert [truncate(result, limit, Keep.END).tail for limit in (18, 19)] == ["b", f"{FAMILY}b"]


def test_the_end_gets_what_the_start_cannot_use(load):
    cut = truncate(load("byt5").encode("a🦊bcdefgh"), 6, Keep.BOTH)
    assert (cut.head, cut.tail) == ("a", "defgh")


def test_a_dropped_accent_stays_with_its_letter(load):
    assert truncate(load("bert").encode("cafe\u0301 noir"), 1).head == "cafe\u0301"


def test_the_edges_of_the_limit(load):
    result = load("llama3").encode("one two")
    assert (truncate(result, 0).head, truncate(result, 0).share) == ("", 0)
    assert all(truncate(result, limit).fits for limit in (2, 10**30))
    assert truncate(load("llama3").encode(""), 0).share == 1
    with pytest.raises(InputError, match="negative"):
        truncate(result, -1)


@pytest.mark.parametrize("name", ["llama3", "mistral-7b", "bert", "byt5"])
@given(text=texts, limit=st.integers(0, 30), keep=st.sampled_from(Keep))
def test_no_cut_splits_a_character_or_a_token_or_passes_the_limit(load, name, text, limit, keep):
    result = load(name).encode(text)
    cut = truncate(result, limit, keep)
    assert cut.head + cut.removed + cut.tail == text
    assert {cut.start, cut.end} <= {0, *(match.end() for match in regex.finditer(r"\X", text))}
    assert not any(token.start < at < token.end for token in result for at in (cut.start, cut.end))
    with_text = [token for token in result if token.start < token.end]
    assert sum(token.end <= cut.start or token.start >= cut.end for token in with_text) <= cut.tokens <= limit


@given(text=texts, limit=st.integers(0, 30))
def test_as_much_is_kept_as_fits(load, text, limit):
    ends = [0, *(match.end() for match in regex.finditer(r"\X", text))]
    longest = max(end for end in ends if len(text[:end].encode()) <= limit)
    assert truncate(load("byt5").encode(text), limit).head == text[:longest]


def test_a_limit_holds_the_same_articles_for_the_same_share(load):
    corpus, shares = declaration(), []
    for language in map(corpus.find, ("English", "Hindi")):
        ten_articles = "\n".join(corpus.segments(language.code)[:10]) + "\n"
        found = fit(corpus, load("byt5"), language, len(ten_articles.encode()))
        assert found.cut.head == ten_articles
        shares.append(found.documents)
    english = corpus.text(corpus.english.code)
    assert shares == pytest.approx([english.index("Everyone charged with") / len(english)] * 2, abs=1e-3)


def test_a_wide_limit_holds_the_document_many_times_unless_it_cannot_be_encoded(load):
    corpus = declaration()
    size = len(corpus.text(corpus.english.code).encode())
    assert fit(corpus, load("byt5"), corpus.english, 3 * size).documents == 3
    assert fit(corpus, load("t5"), corpus.find("zh"), 100).documents is None

"""The Treebank's rules, OpenNMT, entropy patches and CharBERT. `test_spans.py` checks their spans."""

import math
import sys
from collections import Counter, defaultdict

import pyonmttok
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from nltk.tokenize import TreebankWordTokenizer

from tests.support import texts
from tokviz.catalog import resolve
from tokviz.engines.patches import NgramModel

MARKS = st.text("ab1 .,-'\"`()\t\x01￭▁￨％｟｠\u0301", max_size=12)


def sources(result):
    return [result.text[token.start : token.end] for token in result]


@given(texts | MARKS)
@example("'''a\" ''b")
def test_treebanks_tokens_are_nltks(load, text):
    result = load("treebank").encode(text)
    assert result.pieces == TreebankWordTokenizer().tokenize(text)
    for piece, source in zip(result.pieces, sources(result), strict=True):
        assert source == piece or (piece in ("``", "''") and source in ('"', "''"))
    assert "".join(sources(result)) == "".join(text.split())


@pytest.mark.parametrize("name", ["opennmt", "opennmt-aggressive", "opennmt-char"])
@given(text=texts | MARKS)
def test_opennmts_tokens_are_its_librarys_line_by_line(load, name, text):
    library = pyonmttok.Tokenizer(resolve(name).encoding, joiner_annotate=True)
    lines = text.replace("\r", "\n").split("\n")
    assert load(name).encode(text).pieces == [token for line in lines for token in library(line)]


def test_opennmts_modes_joiners_and_losses(load):
    text = "e-mail 2,000!\nh\x01i"
    assert load("opennmt").encode(text).pieces == ["e-mail", "2,000", "￭!", "hi"]
    result = load("opennmt-aggressive").encode(text)
    assert result.pieces == ["e", "￭-￭", "mail", "2", "￭,￭", "000", "￭!", "hi"]
    assert sources(result) == ["e", "-", "mail", "2", ",", "000", "!", "h\x01i"]
    assert result.lost_characters == 1


def test_without_its_package_opennmt_gives_the_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyonmttok", None)
    done = run("encode", "-t", "opennmt", stdin="a")
    assert done.status == 2 and done.err.endswith("python -m pip install pyonmttok\n")
    assert "not installed" in next(
        line for line in run("list").out.splitlines() if line.startswith("opennmt")
    )


@given(st.text("ab é", min_size=8, max_size=200), st.text("abc é", max_size=8))
def test_entropies_equal_a_slow_obvious_count(corpus, text):
    corpus, data, after = corpus.encode(), text.encode(), defaultdict(Counter)
    for at, byte in enumerate(corpus):
        for start in range(max(at - 3, 0), at + 1):
            after[corpus[start:at]][byte] += 1
    expected = []
    for at in range(len(data)):
        seen = next(
            one for start in range(max(at - 3, 0), at + 1) if (one := after[data[start:at]]).total() >= 5
        )
        expected.append(-sum(n / seen.total() * math.log2(n / seen.total()) for n in seen.values()))
    assert NgramModel(corpus).entropies(data).tolist() == pytest.approx(expected)


@given(texts)
def test_a_patch_starts_at_each_byte_over_the_threshold(load, text):
    patches = load("patches")
    result, (bits, threshold) = patches.encode(text), patches.entropies(text)
    parts = [result.vocabulary.token_bytes(token.id) for token in result]
    assert b"".join(parts) == text.encode()
    starts = [not inner for part in parts for inner in range(len(part))]
    assert starts[1:] == [one > threshold for one in bits[1:]]


def test_each_says_what_it_is_not(run):
    assert "this is not CoreNLP" in run("encode", "-t", "treebank", stdin="a").out
    assert "not that model's own patches" in run("encode", "-t", "patches", stdin="a").out


def test_charbert_is_cased_bert_beside_the_characters(run, load):
    results = run("encode", "-t", "charbert", "--json", stdin="Unkind").json()["results"]
    subwords, characters = ([token["id"] for token in one["tokens"]] for one in results)
    assert (subwords, characters) == (load("bert-cased").ids("Unkind").tolist(), list(b"Unkind"))
    assert resolve("google-bert/bert-base-cased").name == "bert-cased"

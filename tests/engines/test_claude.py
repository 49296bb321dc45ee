"""Claude's counts are those that Anthropic's API gave, and its boundaries lie over the user's own text."""

import gzip
import json
import re

import ctok
import pytest

from tests.conftest import ROOT
from tests.engines.test_spans import check_rules
from tests.support import given_pool, texts
from tokviz.catalog import catalog
from tokviz.engines import alignment, ctok_worker
from tokviz.errors import InputError

# The recorded counts' names for the families, and the frame that each of those counts includes.
FAMILIES = {"claude-3": ("v3", 7), "claude-4.7": ("v4.7", 11), "claude-5": ("v5", 6)}
TRAPS = [
    "",
    "\n",
    "a" + "\n" * 29,
    " 'Tis  NASA’s ΟΔΟΣ İx Ⱥb\r\n",
    "\u0e4d\x01\u0e32",
    "⟨bow⟩⟨pad⟩⟨0x41⟩\ufdd0",
    "\ue000\x00",
]


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("step", [40, pytest.param(1, marks=pytest.mark.sweep)])
def test_counts_equal_the_apis(load, reference_data, name, step):
    family, frame = FAMILIES[name]
    for corpus, key in (("udhr", "f"), ("multipl_e", "lang")):
        folder = reference_data / "claude-counts"
        recorded = json.loads((folder / f"{corpus}_counts.json").read_text())[family]["counts"]
        rows = list(
            map(json.loads, gzip.decompress((folder / f"{corpus}.jsonl.gz").read_bytes()).splitlines())
        )
        assert len(rows) == len(recorded)
        counted = {row[key]: load(name).encode(row["text"]).count + frame for row in rows[::step]}
        assert counted == {one: recorded[one] for one in counted}
    assert load(name).message_frame == frame


@pytest.mark.parametrize("name", FAMILIES)
@given_pool(text=texts, always=[{"text": text} for text in TRAPS])
def test_spans_hold_the_rules_and_the_count_is_ctoks(load, monkeypatch, name, text):
    monkeypatch.setattr(alignment, "spans_of_offsets", lambda *_: pytest.fail("the alignment failed"))
    result = load(name).encode(text)
    check_rules(result)
    version = catalog().tokenizers[name].encoding
    assert result.count == (ctok.token_count(text, version) - FAMILIES[name][1] if text else 0)


@pytest.mark.parametrize(
    ("name", "text", "covered", "dropped"),
    [
        ("claude-3", "Hello World, NASA", ["Hello", " World", ",", " NASA"], []),
        ("claude-3", "it’s  so\n\n", ["it", "’s", "  ", "so\n\n"], []),
        ("claude-3", "cafe\u0301 a\r\nb", ["cafe\u0301", " a", "\n", "b"], [[7, 8]]),
        ("claude-5", "Hello 🦊", ["", "H", "ello", " ", "🦊", "🦊", "🦊"], []),
    ],
)
def test_tokens_cover_the_text_as_typed(load, name, text, covered, dropped):
    result = load(name).encode(text)
    assert ([text[token.start : token.end] for token in result], result.dropped.tolist()) == (
        covered,
        dropped,
    )


@pytest.mark.parametrize("version", ["3.0", "4.7"])
def test_no_piece_reaches_over_the_edge_of_a_word(version):
    """Which is why an edit needs only the words around it."""
    crossing = re.compile(r"⟨eow⟩.|.(?<!⟨shift⟩)(?<!⟨caps⟩)⟨bow⟩|[^ \t\n] | [^ \t\n]", re.DOTALL)
    assert list(filter(crossing.search, ctok.pieces(version))) == []


def test_no_id_is_given_or_taken(load, run):
    (result,) = run("encode", "-t", "claude-sonnet-4-5", "--json", stdin="Hello there").json()["results"]
    assert (result["basis"], [token["id"] for token in result["tokens"]]) == ("reconstructed", [None, None])
    assert load("claude-5").ids("Hello there").max() < 0
    with pytest.raises(InputError, match="has no known IDs"):
        load("claude-5").decode([1])


def test_inspect_tells_the_truth_about_marks_and_normal_forms(run):
    (result,) = run("inspect", "-t", "claude", "--json", stdin="Cafe\u0301").json()["results"]
    assert (result["causes"]["whitespace"], result["forms"]["NFC"]["same_ids"]) == (0, True)


def test_a_worker_that_died_is_an_error_once(load):
    text = "Long enough for a process. " * 500
    count = load("claude-5").encode(text).count
    assert count == ctok.token_count(text, "4.8") - 6
    ctok_worker._idle[0].kill()
    with pytest.raises(InputError, match="was stopped"):
        load("claude-5").encode(text)
    assert load("claude-5").encode(text).count == count


def test_the_pinned_version_is_the_one_whose_counts_are_shipped(load):
    assert all(load(name).fingerprint == catalog().tokenizers[name].counts for name in FAMILIES)
    assert catalog().tokenizers["claude-5"].install.split()[-1] in (ROOT / "pyproject.toml").read_text()

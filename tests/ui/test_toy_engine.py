"""A new engine is one class: every page opens with it, and claims no more than it says of itself."""

import csv
import io
import json
import struct

import numpy as np
import pytest

from tests.support import PAGES
from tests.ui.visit import Visit
from tokviz.engines import Tokenizer
from tokviz.engines.baselines import SpanTokenizer
from tokviz.engines.spans import spans_of_bytes
from tokviz.errors import InputError
from tokviz.exports import tokens_csv, tokens_json
from tokviz.pipeline.stages import stage_names, tokenizer_stages
from tokviz.pipeline.words import trace, words
from tokviz.unicode import xray
from tokviz.view.panes import Pane
from tokviz.view.payload import pack

TEXT = "a toy cuts"


class Triples(SpanTokenizer):
    """No IDs, no vocabulary and no trace."""

    name, fingerprint, algorithm = "triples", "3" * 64, "Triples"

    def _offsets(self, text):
        return [(at, min(at + 3, len(text))) for at in range(0, len(text), 3)]


class Octets(Tokenizer):
    """A vocabulary, and nothing that a subclass did not have to define in the last release."""

    name, fingerprint, algorithm, size = "octets", "8" * 64, "Octets", 256

    def _piece(self, token_id):
        return f"{token_id:o}"

    def _token_bytes(self, token_id):
        return bytes([token_id])

    def _ids(self, text, special):
        return np.frombuffer(text.encode(), dtype=np.uint8).astype(np.int32)

    def _cut(self, text, special):
        ids = self._ids(text, special)
        return ids, spans_of_bytes(text.encode(), np.ones_like(ids)), self


TOYS = {toy.name: toy for toy in (Triples(), Octets())}


def visit_with_toys(page, **params):
    return Visit(page, own=TOYS, text=TEXT, **params)


@pytest.mark.parametrize("page", PAGES)
def test_every_page_and_tab_opens(page):
    visit = visit_with_toys(page, t=list(TOYS), of="triples", beside="octets", lang=["de", "hi"])
    for _ in visit.tabs():
        assert not visit.app.exception


@pytest.mark.parametrize("page", sorted(set(PAGES) - {"lessons", "train"}))
def test_the_catalogs_own_engines_without_ids_open_every_tab(page):
    names = ["treebank", "opennmt", "patches"]
    visit = Visit(page, text='"Né" isn\'t 🦊.', t=names, of="patches", beside="opennmt", lang=["de", "hi"])
    for _ in visit.tabs():
        assert not any("tv-error" in one.proto.body[:40] for one in visit.app.get("html"))


@pytest.mark.parametrize(
    ("params", "stages"),
    [
        ({"of": "triples"}, ["Model"]),
        ({"of": "octets"}, ["Model", "IDs", "Back to text"]),
        ({"of": "triples", "beside": "words"}, ["Pre-tokenizer", "Model", "IDs"]),
    ],
)
def test_pipeline_shows_only_real_stages(params, stages):
    visit = visit_with_toys("pipeline", pipeline_tab="stages", **params)
    rows = {row["name"]: row["cells"][0] for row in visit.data("strips-stages")["rows"]}
    assert list(rows) == ["Bytes", "Code points", *stages]
    assert bool(rows.get("IDs", {}).get("groups")) == (params["of"] == "octets")


def test_pipeline_takes_its_example_ids_from_a_tokenizer_that_has_some():
    visit = visit_with_toys("pipeline", pipeline_tab="ids", t=list(TOYS), of="triples")
    (row,) = visit.data("strips-readings")["rows"]
    assert (row["name"], row["cells"][0]["text"]) == ("octets", TEXT)


def test_a_stage_of_an_engines_own_keeps_its_place():
    class Scored(Triples):
        def stages(self):
            return {"Entropy": ["scores each byte"], **super().stages()}

    assert stage_names([TOYS["octets"], Scored()]) == ["Entropy", "Model", "IDs", "Back to text"]
    assert tokenizer_stages(Scored(), TEXT)[0][:2] == ("Entropy", "It scores each byte.")


def test_words_that_share_a_token_stay_together():
    found = words(TOYS["triples"], "a toy! cuts")
    assert [word.text for word in found] == ["a toy!", " cuts"]
    assert trace(TOYS["triples"], found[0]).reason == "triples does not tell how it arrives at its tokens."


@pytest.mark.parametrize(("name", "ids"), [("triples", [None]), ("octets", [97, 98])])
def test_no_id_is_made_up(name, ids):
    result = TOYS[name].encode("ab")
    (record,) = json.loads(tokens_json("ab", {name: result}))["results"]
    assert [token["id"] for token in record["tokens"]] == ids
    rows = csv.DictReader(io.StringIO(tokens_csv({name: result}).decode("utf-8-sig")))
    assert [row["id"] for row in rows] == [str(one or "") for one in ids]
    payload = pack([Pane(name, result)], None)
    (pane,) = json.loads(payload[4 : 4 + struct.unpack_from("<I", payload)[0]])["panes"]
    assert [entry[0] for entry in pane["entries"]] == ids
    assert [one for cell in xray.cells(result, 0, 2) for one in cell.ids] == ids


def test_decoding_without_ids_is_refused():
    with pytest.raises(InputError, match="triples has no known IDs"):
        TOYS["triples"].decode([0])

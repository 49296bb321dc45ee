"""The reference tokens, and GPT-2's shipped ranking against the paper's own."""

import json

import pytest

from tokviz.catalog import resolve
from tokviz.vocabulary.undertrained import PATH, gpt2_ranking, reference_ids, stored_form, table_rows

# From Land and Bartolo's report on openai-community/gpt2, in cohere-ai/magikarp at 0d466b2.
PUBLISHED = {40241: 0.00143921, 30212: 0.00158066, 30208: 0.00763935, 37574: 0.036516, 39655: 0.199313}
PUBLISHED_MEAN = 0.536


def test_known_glitch_tokens_are_in_the_first_hundred():
    first = {candidate.text for candidate in gpt2_ranking().candidates[:100]}
    assert {" externalToEVA", "InstoreAndOnline", " TheNitrome", " RandomRedditor", "StreamerBot"} <= first


def test_scores_agree_with_the_papers():
    ranking = gpt2_ranking()
    scores = {candidate.id: candidate.score for candidate in ranking.candidates}
    assert {i: scores[i] for i in PUBLISHED} == pytest.approx(PUBLISHED, abs=1e-4)
    mean = sum((place + 0.5) / 100 * count for place, count in enumerate(ranking.histogram)) / ranking.entries
    assert mean == pytest.approx(PUBLISHED_MEAN, abs=1e-3)


def test_the_shipped_file_is_of_the_catalogs_gpt2(load):
    ranking, entry, gpt2 = gpt2_ranking(), resolve("gpt2"), load("gpt2")
    assert (ranking.model, ranking.revision, ranking.fingerprint) == (
        entry.repo,
        entry.revision,
        entry.sha256,
    )
    assert ranking.reference_ids == reference_ids(gpt2)
    assert all(candidate.piece == gpt2.backend.id_to_token(candidate.id) for candidate in ranking.candidates)
    assert json.loads(PATH.read_bytes())["format"] == 1
    assert stored_form(ranking) == PATH.read_text(encoding="utf-8")


def test_references_are_the_bytes_that_utf8_never_uses(load):
    used = set("".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)])).encode())
    never = [f"<0x{byte:02X}>" for byte in range(256) if byte not in used]
    mistral = load("mistral-7b")
    assert [mistral.processor.id_to_piece(i) for i in reference_ids(mistral)] == never


def test_berts_references_are_its_placeholders(load):
    bert = load("bert")
    assert [bert.piece(i) for i in reference_ids(bert)] == [f"[unused{n}]" for n in range(994)]


@pytest.mark.parametrize(("name", "rows"), [("gpt2", 50_257), ("t5", 32_128), ("bert", 30_522)])
def test_a_real_models_table_fits_its_tokenizer(load, name, rows):
    assert rows in table_rows(load(name))
    assert 49_152 not in table_rows(load(name))

import base64
import hashlib
import json
import random
from dataclasses import replace

import pytest

from tests.mock_hub import BODY
from tokviz.catalog import downloads, resolve
from tokviz.catalog.formats import from_bytes, from_entry
from tokviz.errors import Cause, InputError, LimitError, TokvizError, UnavailableError

ENTRIES = [bytes([byte]) for byte in range(256)] + [b"on", b"one"]
RANKS = b"".join(base64.b64encode(entry) + b" %d\n" % rank for rank, entry in enumerate(ENTRIES))
WORDS = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\none\n##s\n"


@pytest.mark.parametrize("saved", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")])
@pytest.mark.parametrize(
    ("data", "ids"), [(BODY, [1]), (RANKS, [257]), (WORDS, [4])], ids=["json", "ranks", "words"]
)
def test_each_format_is_known_by_its_content(data, ids, saved):
    tokenizer = from_bytes("tokenizer.model", saved(data), "cl100k")
    assert tokenizer.encode("one").ids.tolist() == ids
    assert tokenizer.fingerprint == hashlib.sha256(saved(data)).hexdigest()


def test_a_word_list_is_cased_if_it_has_capitals():
    assert from_bytes("vocab.txt", WORDS).encode("Ones").pieces == ["one", "##s"]
    assert from_bytes("vocab.txt", WORDS + b"One\n").encode("Ones").pieces == ["One", "##s"]


def test_a_rank_file_needs_its_pattern():
    with pytest.raises(InputError, match="Choose its pattern"):
        from_bytes("mine.tiktoken", RANKS)


@pytest.mark.parametrize("line", [b"= 258\n", b" 258\n"])
def test_a_rank_file_may_have_an_empty_entry_as_whispers_has(line):
    tokenizer = from_bytes("multilingual.tiktoken", RANKS + line, "gpt2")
    assert (tokenizer.size, tokenizer.ids("one").tolist(), tokenizer.decode([257, 258])) == (
        259,
        [257],
        "one",
    )


def test_t5_has_its_sentinels_with_no_other_file(load):
    load("t5")
    entry = replace(resolve("t5"), format="t5")
    path = downloads.on_disk(entry)
    tokenizer = from_entry(entry, path, path.read_bytes())
    assert tokenizer.encode("The <extra_id_0> sat", special=True).ids.tolist()[:2] == [37, 32099]
    assert (tokenizer.size, tokenizer.decode([32000])) == (32100, "<extra_id_99>")
    assert (tokenizer.fingerprint, tokenizer.file_variant) == (entry.sha256, "")


def with_id(token_id):
    file = json.loads(BODY)
    file["model"]["vocab"]["two"] = token_id
    return json.dumps(file).encode()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "it is empty"),
        (BODY[:-20], "EOF"),
        (b'{"one": 1}', "vocab.json"),
        (b"\x89PNG\r\n\x1a\n\0\0", "none of the known formats"),
        (b"Dear reader,\n", "none of the known formats"),
        (RANKS[:500], "is not a tokenizer"),
        (with_id(2_000_000_000), "pass the limit"),
    ],
    ids=range(7),
)
def test_a_wrong_file_is_named_with_the_remedy(data, reason):
    with pytest.raises(UnavailableError, match=f"{reason}.*Choose a tokenizer.json") as raised:
        from_bytes("mine", data, "gpt2")
    assert raised.value.cause is Cause.NOT_A_TOKENIZER


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="100 MB"):
        from_bytes("mine", bytes(100_000_001))


@pytest.mark.parametrize("kind", ["json", "ranks", "words", "sentencepiece"])
def test_a_damaged_file_loads_or_is_refused(kind):
    model = downloads.on_disk(resolve("mistral-7b")).read_bytes()
    original = {"json": BODY, "ranks": RANKS, "words": WORDS, "sentencepiece": model}[kind]
    chance, refused = random.Random(kind), 0
    for _ in range(20 if kind == "sentencepiece" else 300):
        data, at = bytearray(original), chance.randrange(len(original))
        data[at : at + chance.choice([0, 1, 1, 9, 10**9])] = chance.choice(
            [b"", b"0", b"\xff", b'"', b"-1", b"null"]
        )
        try:
            result = from_bytes("mine", bytes(data), "gpt2").encode("one two é", special=True, bos_eos=True)
            assert len(result.tokens) == result.count
            assert all(isinstance(result.vocabulary.token_bytes(token.id), bytes) for token in result)
        except TokvizError:
            refused += 1
    assert refused

"""Cards, against what each publisher says of its tokenizer."""

import pytest
import tokenizers

from tokviz.catalog import resolve
from tokviz.catalog.formats import from_bytes
from tokviz.vocabulary.card import card, embedding_table


@pytest.mark.parametrize(
    ("name", "field", "expected"),
    [
        ("gpt2", "entries", 50_257),
        ("gpt2", "special_tokens", ("<|endoftext|>",)),
        ("gpt2", "unseen_characters", "Spelled in bytes, so none is lost"),
        ("llama3", "digits", "Up to 3 in a token: 123 | 456 | 7"),
        ("llama3", "normalizer", "None"),
        ("mistral-7b", "digits", "One at a time: 1 | 2 | 3 | 4 | 5 | 6 | 7"),
        ("mistral-7b", "unseen_characters", "Spelled in bytes, so none is lost"),
        ("bert", "algorithm", "WordPiece"),
        ("bert", "normalizer", "Removes controls, spaces out Chinese characters, lowercases, strips accents"),
        ("bert", "special_tokens", ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")),
        ("bert", "unseen_characters", "The whole word becomes [UNK]"),
        ("bert", "source", "huggingface.co/google-bert/bert-base-uncased"),
        ("bert-cased", "normalizer", "Removes controls, spaces out Chinese characters"),
        ("t5", "algorithm", "Unigram"),
        ("t5", "normalizer", "Applies the character map nmt_nfkc, collapses spaces"),
        ("t5", "unseen_characters", "They become <unk>"),
        ("words", "digits", "1234567"),
        ("chars", "digits", "1 | 2 | 3 | 4 | 5 | 6 | 7"),
    ],
)
def test_a_published_fact(load, name, field, expected):
    assert getattr(card(load(name), resolve(name)), field) == expected


def test_smollm2_lacks_bytes(load):
    smollm2 = load("smollm2")
    lacking = set(tokenizers.pre_tokenizers.ByteLevel.alphabet()) - set(smollm2.backend.get_vocab())
    never_in_utf8 = 13
    assert (
        f"the {len(lacking) - never_in_utf8} bytes that it lacks will be dropped"
        in card(smollm2, None).unseen_characters
    )


@pytest.mark.parametrize(("unknown", "fate"), [(None, "Dropped without a trace"), ("<gone>", "An error")])
def test_a_file_with_no_usable_unknown_token(unknown, fate):
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0}, [], unk_token=unknown))
    found = card(from_bytes("tiny", backend.to_str().encode()), None)
    assert found.unseen_characters.startswith(fate)
    assert found.source == "your own"


def test_the_embedding_table_is_the_size_of_gpt2s_own(load):
    assert embedding_table(load("gpt2"), 768) == (38_597_376, 77_194_752)  # wte.weight in its safetensors

"""What a notebook user may hand to the public classes."""

import numpy as np
import pytest
import tokenizers

from tokviz import TokvizError
from tokviz.catalog.formats import from_bytes

ONE_OF_EACH_ENGINE = ["llama3", "bert", "mistral-7b", "byt5", "chars"]


@pytest.mark.parametrize("name", ONE_OF_EACH_ENGINE)
@pytest.mark.parametrize("token_id", [-1, 10**7])
def test_an_id_out_of_range_is_named(load, name, token_id):
    tokenizer = load(name)
    for ask in (tokenizer.piece, tokenizer.token_bytes, lambda one: tokenizer.decode([one])):
        with pytest.raises(TokvizError, match=f"has no ID {token_id}"):
            ask(token_id)


@pytest.mark.parametrize(
    ("last", "added", "size"), [(1, [], 2), (1, ["<new>"], 3), (9, [], 10), (9, ["a"], 10)]
)
def test_the_size_is_one_more_than_the_highest_id(last, added, size):
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "a": last}, unk_token="?"))
    backend.add_tokens(added)
    assert from_bytes("mine", backend.to_str().encode()).size == size


@pytest.mark.parametrize("ids", ["12", [1.5], [[1, 2]], np.array([[1, 2]]), 5])
def test_what_is_no_list_of_ids_is_refused(load, ids):
    with pytest.raises(TokvizError, match="flat list of whole numbers"):
        load("chars").decode(ids)


@pytest.mark.parametrize("name", ONE_OF_EACH_ENGINE)
@pytest.mark.parametrize("text", [b"bytes", None, float("nan"), ["a", "list"]])
def test_what_is_no_text_is_refused(load, name, text):
    tokenizer = load(name)
    for ask in (tokenizer.encode, tokenizer.ids, lambda one: tokenizer.batch_ids([one])):
        with pytest.raises(TokvizError, match=f"must be a str, not {type(text).__name__}"):
            ask(text)


def test_a_result_is_indexed_and_sliced_as_a_list_is(load):
    result = load("chars").encode("abcd")
    assert result[-1].piece == "d"
    assert [token.piece for token in result[1:3]] == ["b", "c"]
    assert [token.start for token in result[::-2]] == [3, 1]

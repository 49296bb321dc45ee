"""Every trace ends in the tokens that the real library gives."""

import gc
import io
import weakref

import pytest
import sentencepiece
import tokenizers
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from tokenizers import models, normalizers, pre_tokenizers, trainers

from tests.support import LOADABLE, MARKUP, given_pool, texts
from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm
from tokviz.pipeline.words import NoSteps, trace, words

TRACED = (Algorithm.BPE, Algorithm.WORDPIECE, Algorithm.UNIGRAM)
PROSE = (
    "Tokenizers don't read words: unbelievably, 1234567 strawberries cost $19.99.\n"
    "Größe · привет · नमस्ते · 你好 🦊\n    return total_price * 1.2"
)
# Runs of a few letters are where ranks and scores tie.
repetitive = st.text("aab0.-= \n", max_size=40)


def traced_ids(tokenizer, text, special=False):
    """The text's IDs from the replayed steps alone."""
    ids = []
    for word in words(tokenizer, text, special=special):
        steps = trace(tokenizer, word)
        if isinstance(steps, NoSteps):
            assert word.reserved or tokenizer.algorithm not in TRACED, (word, steps)
        ids += word.ids if isinstance(steps, NoSteps) else steps.ids
    return ids


def only_trace(tokenizer, text):
    (word,) = words(tokenizer, text)
    return trace(tokenizer, word)


@pytest.mark.parametrize("name", LOADABLE)
@given_pool(
    count=40,
    text=texts | repetitive,
    special=st.booleans(),
    always=[
        {"text": PROSE + MARKUP, "special": False},
        {"text": "a[REFERENCE_DOC_1]b <tool_call> <unused0>\n\n<table>", "special": False},
        {"text": "a\U00010940's \U000323b0a \ua7ce1", "special": False},  # letters since Unicode 17
    ],
)
def test_traces_end_in_the_librarys_tokens(load, name, text, special):
    tokenizer = load(name)
    assert traced_ids(tokenizer, text, special) == tokenizer.ids(text, special=special).tolist()


def trained_on_tokenizers(model, trainer, pre_tokenizer=None, normalizer=None):
    backend = tokenizers.Tokenizer(model)
    backend.pre_tokenizer, backend.normalizer = pre_tokenizer, normalizer
    backend.train_from_iterator([PROSE, "aab aaab abab 000 ..."] * 3, trainer)
    return from_bytes("own", backend.to_str().encode())


def trained_on_sentencepiece(**options):
    file = io.BytesIO()
    lines = [*PROSE.splitlines(), "aab aaab abab 000 ..."] * 3
    options = {"vocab_size": 400, "hard_vocab_limit": False, "minloglevel": 2, "num_threads": 1, **options}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(lines), model_writer=file, **options)
    return file.getvalue()


QUIET = {"show_progress": False, "special_tokens": ["<unk>"]}
AFFIXES = {"continuing_subword_prefix": "##", "end_of_word_suffix": "</w>"}
OWN = {
    "BPE with affixes": lambda: trained_on_tokenizers(
        models.BPE(unk_token="<unk>", **AFFIXES),
        trainers.BpeTrainer(**QUIET, **AFFIXES),
        pre_tokenizers.Whitespace(),
    ),
    "BPE that drops characters": lambda: trained_on_tokenizers(
        models.BPE(ignore_merges=True), trainers.BpeTrainer(**QUIET), pre_tokenizers.Metaspace()
    ),
    "BPE over whole texts": lambda: trained_on_tokenizers(
        models.BPE(unk_token="<unk>", fuse_unk=True),
        trainers.BpeTrainer(vocab_size=120, **QUIET),
        pre_tokenizers.Metaspace(prepend_scheme="first", split=False),
    ),
    "WordPiece over bytes": lambda: trained_on_tokenizers(
        models.WordPiece(unk_token="<unk>"), trainers.WordPieceTrainer(**QUIET), pre_tokenizers.ByteLevel()
    ),
    "Unigram": lambda: trained_on_tokenizers(
        models.Unigram(),
        trainers.UnigramTrainer(unk_token="<unk>", **QUIET),
        pre_tokenizers.Metaspace(split=False),
        normalizers.NFKC(),
    ),
    "SentencePiece BPE": lambda: from_bytes(
        "own", trained_on_sentencepiece(model_type="bpe", split_by_whitespace=False)
    ),
    "SentencePiece Unigram": lambda: from_bytes(
        "own", trained_on_sentencepiece(byte_fallback=True, user_defined_symbols=["ab0", "the"])
    ),
}


@pytest.mark.parametrize("kind", OWN)
def test_users_own_tokenizers_are_traced(kind):
    tokenizer = OWN[kind]()

    @settings(max_examples=40)
    @given(texts | repetitive, st.booleans())
    @example(PROSE, False)
    def check(text, special):
        assert traced_ids(tokenizer, text, special) == tokenizer.ids(text, special=special).tolist()

    check()


def test_a_tokenizer_with_other_steps_is_declared_untraceable():
    # SentencePiece merges through an entry marked unused, and takes it apart again only if it is left over.
    proto = ModelProto.FromString(trained_on_sentencepiece(model_type="bpe"))
    for entry in proto.pieces:
        if len(entry.piece) == 2:
            entry.type = entry.UNUSED
    outcome = only_trace(from_bytes("odd", proto.SerializeToString()), "strawberries")
    assert outcome.untraceable
    assert "odd cannot be traced" in outcome.reason


def test_tables_do_not_keep_an_upload_alive():
    tokenizer = OWN["BPE with affixes"]()
    assert only_trace(tokenizer, "words").steps
    alive = weakref.ref(tokenizer)
    del tokenizer
    gc.collect()
    assert alive() is None


def test_ranks_are_the_lines_of_gpt2s_merge_list(load):
    # Its list begins: Ġ t, Ġ a, h e, i n, r e, o n, Ġt he.
    steps = only_trace(load("gpt2"), " the").steps
    assert [step.merge.rule.rank for step in steps] == [0, 2, 6]
    assert steps[0].rivals[0].rule.rank == 2


def test_only_tiktoken_takes_a_whole_word_straight(load):
    assert only_trace(load("cl100k"), "hello").whole == 15339
    assert only_trace(load("gpt2"), "hello").whole is None


def test_byte_fallback_starts_from_bytes(load):
    mistral = load("mistral-7b")
    steps = only_trace(mistral, "𓀀")
    assert steps.missing == "𓀀"
    assert [mistral.piece(leaf.id) for leaf in steps.leaves] == ["▁", "<0xF0>", "<0x93>", "<0x80>", "<0x80>"]


def test_wordpiece_tries_the_longest_first_and_says_why_it_fails(load):
    bert = load("bert")
    assert [a.piece for a in only_trace(bert, "Hugz").attempts] == ["hugz", "hug", "##z"]
    stuck = only_trace(bert, "hug🦊")
    assert (stuck.ids, stuck.attempts[-1].piece) == ([100], "##🦊")
    too_long = only_trace(bert, "a" * 101)
    assert (too_long.ids, too_long.attempts) == ([100], [])


@pytest.mark.parametrize("text", ["unbelievably", "strawberries", "tokenizers"])
def test_runners_up_are_sentencepieces_own(load, text):
    t5 = load("t5")
    paths = only_trace(t5, text).paths
    expected = t5.processor.nbest_encode(text, nbest_size=len(paths))
    assert [[edge.id for edge in path.edges] for path in paths] == expected


def test_paths_are_counted_as_sentencepiece_lists_them(load):
    t5 = load("t5")
    assert only_trace(t5, "hello").path_count == len(t5.processor.nbest_encode("hello", nbest_size=500))

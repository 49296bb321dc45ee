"""Every sentence of a lesson that names a tokenizer or gives a figure is quoted here, beside its test."""

import re

import pytest
import tiktoken

from tokviz.languages.corpus import declaration
from tokviz.languages.premium import premiums
from tokviz.lessons.course_file import bundled
from tokviz.training.trainers import train_wordpiece

NAMES_OR_FIGURES = re.compile(r"Llama|GPT|BERT|T5|Mistral|o200k|\d")
FAMILY = "👨\u200d👩\u200d👧"
CLAIMED = []


def claim(*sentences):
    CLAIMED.extend(sentences)
    return lambda test: test


def scene(lesson, name):
    return bundled().lessons[lesson].scenes[name]


@pytest.fixture
def cut(load):
    return lambda name, text: [text[token.start : token.end] for token in load(name).encode(text)]


def test_the_quoted_sentences_are_all_those_that_make_a_claim():
    prose = [bundled().opening.note]
    for lesson in bundled().lessons.values():
        prose += [
            lesson.prediction.question,
            lesson.remember,
            lesson.notes,
            *(one.note for one in lesson.scenes.values()),
        ]
    sentences = {sentence for text in prose for sentence in re.split(r"(?<=[.?]) ", text)}
    assert set(CLAIMED) <= sentences
    assert {s for s in sentences if NAMES_OR_FIGURES.search(s) and not s.endswith("?")} <= set(CLAIMED)


@claim(
    "More entries mean fewer tokens, but the gain tails off, "
    "and the model has to learn what every entry means."
)
def test_larger_vocabularies(load):
    text = scene("units", "vocabulary").text
    byte, small, large, largest = (len(load(n).ids(text)) for n in ("byt5", "mistral-7b", "llama3", "llama4"))
    assert byte - small > small - large >= large - largest >= 0


@claim(
    "Llama 3 uses BPE, BERT uses WordPiece and T5 uses Unigram.",
    "None of them splits the first word into un, happi and ness.",
)
def test_algorithms(load, cut):
    for name, algorithm in (("llama3", "BPE"), ("bert", "WordPiece"), ("t5", "Unigram")):
        assert load(name).algorithm == algorithm
        assert "happi" not in cut(name, scene("learning", "finished").text)


@claim("WordPiece merges the pair whose parts are least often seen apart.")
def test_wordpiece_starts_with_the_pair_that_never_parts():
    assert train_wordpiece(scene("learning", "wordpiece").text)[1].candidates[0].parts == ("q", "##u")


@claim(
    "Llama 3 turns this into IDs.",
    "The numbers are valid, so nothing fails.",
    "They point at other entries, even in the next model of the same family.",
)
def test_ids_in_other_vocabularies(load):
    readings = scene("ids", "readings")
    ids = load("llama3").ids(readings.text).tolist()
    assert len({load(name).decode(ids) for name in readings.tokenizers}) == 2


@claim(
    "Even where the boundaries agree, the IDs differ.",
    "Write-ups often say that GPT-4o has the vocabulary of GPT-4.",
    "It has a newer one, o200k.",
)
def test_same_cuts(load, cut):
    same = scene("ids", "same")
    assert all(cut(name, same.text) == ["Hello", " world"] for name in same.tokenizers)
    assert len({tuple(load(name).ids(same.text)) for name in same.tokenizers}) == 3
    assert list(map(tiktoken.encoding_name_for_model, ("gpt-4o", "gpt-4"))) == ["o200k_base", "cl100k_base"]


@claim(
    "In Llama 3 the space belongs to the word after it.",
    "This version of BERT drops spaces and capitals, so to it these lines are the same.",
    "Llama 3 gets one number for the whole word.",
)
def test_strawberries(load, cut):
    assert cut("llama3", scene("spaces", "letters").text) == ["r", " in", " strawberry"]
    lines = scene("spaces", "variants").text.split("\n")
    assert [len({tuple(load(name).ids(line)) for line in lines}) for name in ("llama3", "bert")] == [3, 1]


@claim(
    "Write-ups often say that Llama 3 takes digits one by one.",
    "Llama 3 and GPT-5 group digits in threes, from the left.",
    "Mistral 7B takes them one at a time, after a space that it inserts.",
    "Commas cost tokens, but put the boundaries where a reader has them.",
)
def test_digits(cut):
    for number in (7**power for power in range(1, 40)):
        assert cut("mistral-7b", str(number)) == ["", *str(number)]
        for name in ("llama3", "o200k"):
            assert cut(name, str(number)) == re.findall(r"\d{1,3}", str(number))
            assert cut(name, f"{number:,}") == re.split("(,)", f"{number:,}")


@claim(
    "Llama 3 has tokens for whole runs of spaces.",
    "GPT-2 pays for each space.",
    "BERT drops them, though in program code they can carry meaning.",
)
def test_indentation(cut):
    line = " " * 16 + "return"
    assert cut("llama3", line) == [" " * 15, " return"]
    assert cut("gpt2", line) == [" "] * 15 + [" return"]
    assert cut("bert", line) == ["return"]


@claim(
    "This is three people and two invisible characters that join them.",
    "Each has a code point, and takes several bytes.",
    "With no token for this emoji, Llama 3 falls back on bytes.",
    "BERT cannot, and loses it.",
)
def test_the_family(load):
    assert scene("bytes", "emoji").text == FAMILY
    assert [len(char.encode()) for char in FAMILY] == [4, 3, 4, 3, 4]
    parts = [load("llama3").token_bytes(token_id) for token_id in load("llama3").ids(FAMILY).tolist()]
    assert b"".join(parts) == FAMILY.encode()
    assert min(map(len, parts)) == 1
    assert load("bert").encode(FAMILY).pieces == ["[UNK]"]


@claim(
    "A vocabulary with more room for other scripts narrows the gap.",
    "The same content costs more tokens in most languages than in English.",
    "How much more depends on the tokenizer.",
)
def test_the_premium(load):
    corpus, tokenizers = declaration(), {name: load(name) for name in ("llama3", "llama4", "byt5")}
    shown = [corpus.find(tag) for tag in scene("premium", "languages").languages]
    found = premiums(corpus, tokenizers, shown)
    assert all(found.get("llama4", one).premium < found.get("llama3", one).premium for one in shown)
    assert found.ranked("byt5")[0].premium > 3
    sample = premiums(corpus, tokenizers, list(corpus.languages.values())[::25]).ranked("llama3")
    assert sum(row.premium > 1 for row in sample) > 0.9 * len(sample)


@claim("This is not new: a study in 2023 found gaps of 15 times too.")
def test_a_figure_from_a_paper_has_its_source():
    assert "Petrov" in scene("premium", "languages").source


@claim(
    "ByT5 has no learnt vocabulary: each byte is a token.",
    "But UTF-8 gives an English letter one byte, and a Hindi or Tamil letter three.",
)
def test_bytes(load):
    assert [len(load("byt5").ids(letter)) for letter in "aकக"] == [1, 3, 3]


@claim(
    "To Llama 3, “paypal” is one token.",
    "A filter that looks for the word, or for its token, finds only the first.",
)
def test_look_alikes(load):
    look_alikes = scene("oddities", "lookalikes")
    for tokenizer in map(load, look_alikes.tokenizers):
        (token,) = tokenizer.ids("paypal")
        assert [token in tokenizer.ids(line) for line in look_alikes.text.split("\n")] == [True, False, False]


@claim("In Llama 3, <|eot_id|> ends one speaker's turn in a chat.")
def test_the_end_of_a_turn(load):
    from llama_models.datatypes import RawMessage
    from llama_models.llama3.chat_format import ChatFormat
    from llama_models.llama3.tokenizer import Tokenizer

    turn = ChatFormat(Tokenizer.get_instance()).encode_message(RawMessage(role="user", content="Hi"), None)[0]
    assert load("llama3").ids("<|eot_id|>", special=True).tolist() == turn[-1:]


@claim(
    "The glitch tokens are candidates that were found in GPT-2's weights; no model is run here.",
    "Some runs of letters were common enough to get a token, then hardly came up when the model was trained.",
)
def test_glitch_tokens_are_single_tokens_of_gpt2_alone(load):
    lines = scene("oddities", "glitch").text.split("\n")[:2]
    assert [load("gpt2").ids(line).tolist() for line in lines] == [[30212], [36173]]
    assert all(len(load("llama3").ids(line)) > 1 for line in lines)

"""The Train page's settings, and the controls for a run on a corpus."""

from collections.abc import Callable

import streamlit as st

from tokviz.engines import Algorithm
from tokviz.errors import InputError
from tokviz.files import read_lines
from tokviz.text import listed
from tokviz.training.corpus import MAX_BYTES, TrainingCorpus, from_text, mix
from tokviz.training.recipes import MAX_SIZE, NORMALIZERS, PRE_TOKENIZERS, Recipe
from tokviz.training.steps import MAX_STEPS
from tokviz.ui.common import settings, training, uploads, widgets
from tokviz.ui.common.text_box import text_box
from tokviz.ui.train.history import Material

ALGORITHMS = {"bpe": Algorithm.BPE, "wordpiece": Algorithm.WORDPIECE, "unigram": Algorithm.UNIGRAM}
SOURCES = {"languages": "Languages", "paste": "Paste", "upload": "Upload"}
_USUAL = Recipe()

ALGORITHM = settings.choice("algorithm", ALGORITHMS)

LINES = settings.text(
    "train_lines", "slow slower slowest\nfast faster fastest\nthe fastest tester tests the slowest quiz"
)
STEP = settings.number("train_step", 2, 0, MAX_STEPS)

SOURCE = settings.choice("train_on", SOURCES)
LANGUAGES = settings.names("train_lang", ("en",))
PASTED = settings.text("train_text")
FILES = uploads.files_setting("train-files")
ENCODING = settings.kept("train-encoding", "utf-8")
SIZE = settings.number("vocab_size", _USUAL.size, 1, MAX_SIZE)
NORMALIZER = settings.choice("normalizer", NORMALIZERS, _USUAL.normalizer)
PRE_TOKENIZER = settings.choice("pre_tokenizer", PRE_TOKENIZERS, _USUAL.pre_tokenizer)
SPLIT_DIGITS = settings.switch("split_digits")

Reader = Callable[[], tuple[TrainingCorpus, Material]]
"""Reads the corpus. It is called only when a run starts, so that a half-filled form shows no error."""


def choose_corpus() -> Reader:
    kind, content = st.columns([1, 3])
    with kind:
        widgets.segments("Corpus", SOURCE, SOURCES)
    with content:
        return {"languages": _languages, "paste": _paste, "upload": _upload}[SOURCE.get()]()


def choose_algorithm() -> Algorithm:
    return ALGORITHMS[widgets.segments("Algorithm", ALGORITHM, ALGORITHMS)]


def choose_recipe() -> Recipe:
    algorithm = choose_algorithm()
    size = widgets.number("Vocabulary size", SIZE, step=250, width=160)
    with st.popover("Options", icon=":material/tune:"):
        normalizer = widgets.radio("Normalizer", NORMALIZER, NORMALIZERS)
        pre_tokenizer = widgets.radio("Pre-tokenizer", PRE_TOKENIZER, PRE_TOKENIZERS)
        split_digits = widgets.toggle("Split numbers into single digits", SPLIT_DIGITS)
    return Recipe(algorithm, size, normalizer, pre_tokenizer, split_digits)


def _languages() -> Reader:
    names = training.choose_languages("Languages to train on", LANGUAGES)
    title = listed(list(names.values())) if len(names) <= 3 else f"{len(names)} languages"
    return lambda: (mix(list(names)), Material(title, tuple(names)))


def _paste() -> Reader:
    _box()
    return lambda: (from_text(PASTED.get()), Material("pasted text"))


@st.fragment
def _box() -> None:
    text_box(PASTED, "Corpus", placeholder=f"Paste up to {MAX_BYTES // 10**6} MB of text")


def _upload() -> Reader:
    files = uploads.held_files("Text files", FILES, most=MAX_BYTES)
    encoding = uploads.choose_encoding(ENCODING, width=240)

    def read() -> tuple[TrainingCorpus, Material]:
        if not files:
            raise InputError("The corpus is empty. Choose a text file first.")
        text = "\n".join(line for file in files for line in read_lines(file, encoding))
        return from_text(text), Material(listed([file.name for file in files], 2))

    return read

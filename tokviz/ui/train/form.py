"""The Train page's settings, and the controls for a run on a corpus."""

from collections.abc import Callable

import streamlit as st

from tokviz.engines import Algorithm
from tokviz.errors import InputError
from tokviz.files import Upload, read_lines
from tokviz.text import listed
from tokviz.training.corpus import MAX_BYTES, TrainingCorpus, check_size, from_text, mix
from tokviz.training.recipes import MAX_SIZE, NORMALIZERS, PRE_TOKENIZERS, Recipe
from tokviz.training.steps import MAX_STEPS
from tokviz.ui.common import settings, training
from tokviz.ui.common.table_input import encoding_picker
from tokviz.ui.common.text_box import text_box
from tokviz.ui.train.history import Material

TABS = {"steps": "Step by step", "real": "For real"}
ALGORITHMS = {"bpe": Algorithm.BPE, "wordpiece": Algorithm.WORDPIECE, "unigram": Algorithm.UNIGRAM}
SOURCES = {"languages": "Languages", "paste": "Paste", "upload": "Upload"}
_USUAL = Recipe()

TAB = settings.titled("train_tab", TABS)
ALGORITHM = settings.choice("algorithm", ALGORITHMS)

LINES = settings.text(
    "train_lines", "slow slower slowest\nfast faster fastest\nthe fastest tester tests the slowest quiz"
)
STEP = settings.number("train_step", 2, 0, MAX_STEPS)

SOURCE = settings.choice("train_on", SOURCES)
LANGUAGES = settings.names("train_lang", ("en",))
PASTED = settings.text("train_text")
SIZE = settings.number("vocab_size", _USUAL.size, 1, MAX_SIZE)
NORMALIZER = settings.choice("normalizer", NORMALIZERS, _USUAL.normalizer)
PRE_TOKENIZER = settings.choice("pre_tokenizer", PRE_TOKENIZERS, _USUAL.pre_tokenizer)
SPLIT_DIGITS = settings.switch("split_digits")

Reader = Callable[[], tuple[TrainingCorpus, Material]]
"""Reads the corpus. It is called only when a run starts, so that a half-filled form shows no error."""


def choose_corpus() -> Reader:
    kind, content = st.columns([1, 3])
    with kind:
        st.segmented_control(
            "Corpus",
            SOURCES,
            format_func=SOURCES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **SOURCE.widget(),
        )
    with content:
        return {"languages": _languages, "paste": _paste, "upload": _upload}[SOURCE.get()]()


def choose_algorithm() -> Algorithm:
    st.segmented_control(
        "Algorithm",
        ALGORITHMS,
        format_func=lambda name: ALGORITHMS[name].value,
        required=True,
        label_visibility="collapsed",
        **ALGORITHM.widget(),
    )
    return ALGORITHMS[ALGORITHM.get()]


def choose_recipe() -> Recipe:
    algorithm = choose_algorithm()
    st.number_input("Vocabulary size", 1, MAX_SIZE, step=250, width=160, **SIZE.widget())
    with st.popover("Options", icon=":material/tune:"):
        st.radio("Normalizer", NORMALIZERS, format_func=NORMALIZERS.get, **NORMALIZER.widget())
        st.radio("Pre-tokenizer", PRE_TOKENIZERS, format_func=PRE_TOKENIZERS.get, **PRE_TOKENIZER.widget())
        st.toggle("Split numbers into single digits", **SPLIT_DIGITS.widget())
    return Recipe(
        algorithm,
        SIZE.get(),
        NORMALIZER.get(),
        PRE_TOKENIZER.get(),
        SPLIT_DIGITS.get(),
    )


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
    file = st.file_uploader(
        "A text file", key="train-file", max_upload_size=MAX_BYTES // 10**6, label_visibility="collapsed"
    )
    with st.container(width=240):
        encoding = encoding_picker("train-encoding")

    def read() -> tuple[TrainingCorpus, Material]:
        if not file:
            raise InputError("The corpus is empty. Choose a text file first.")
        check_size(file.size)
        lines = read_lines(Upload(file.name, file.getvalue()), encoding)
        return from_text("\n".join(lines)), Material(file.name)

    return read

"""One visitor's training: the form that starts a run, the run under way, and the last few results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import streamlit as st

from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm, Tokenizer
from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import read_lines
from tokviz.text import listed
from tokviz.training.corpus import MAX_BYTES, TrainingCorpus, from_text, mix
from tokviz.training.recipes import MAX_SIZE, NORMALIZERS, PRE_TOKENIZERS, Recipe
from tokviz.training.runs import Run, Trained
from tokviz.training.steps import MAX_STEPS
from tokviz.ui.common import settings, tokenizers, training, uploads, widgets
from tokviz.ui.common.session import session
from tokviz.ui.common.text_box import text_box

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

KEPT = 3


@dataclass(frozen=True)
class Material:
    """A corpus as the page speaks of it."""

    title: str
    languages: tuple[str, ...] = ()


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


@dataclass(frozen=True)
class Result:
    tokenizer: Tokenizer
    recipe: Recipe
    material: Material
    trained: Trained

    @property
    def label(self) -> str:
        return (
            f"{self.tokenizer.name}: {self.material.title}, {self.recipe.algorithm} {self.tokenizer.size:,}"
        )


@dataclass
class History:
    results: list[Result] = field(default_factory=list)
    run: Run | None = None
    problem: str = ""
    started: bool = False
    taken: Trained | None = None
    """What the results hold of the latest run."""
    _material: Material = Material("")
    _example: bool = False
    _count: int = 0
    _replaced: str = ""

    def start(
        self,
        recipe: Recipe,
        corpus: TrainingCorpus,
        material: Material,
        *,
        example: bool = False,
        replacing: str = "",
    ) -> None:
        """An `example` was not asked for, so it does not join the user's tokenizers.

        The result that is named in `replacing` goes only once the new one has come.
        """
        if self.run:
            self.run.stop()
        self.run, self.taken, self.problem, self.started = None, None, "", True
        self.run = Run(recipe, corpus, public=bool(material.languages))
        self._material, self._example, self._replaced = material, example, replacing

    def collect(self) -> None:
        """Take in what the run has made. The tokenizer may come before the last points of its curve."""
        if self.run is None:
            return
        outcome = self.run.outcome
        if trained := outcome if isinstance(outcome, Trained) else self.run.progress.so_far:
            if self.taken:
                self.results[-1] = replace(self.results[-1], trained=trained)
            else:
                self._add(self.run.recipe, trained)
            self.taken = trained
        if isinstance(outcome, TokvizError):
            self.problem = str(outcome)
            if self.taken:
                self.problem += f" {self.results[-1].tokenizer.name} is whole: only its curve lacks points."
        if outcome:
            self.run = None

    def _add(self, recipe: Recipe, trained: Trained) -> None:
        self._count += 1
        tokenizer = from_bytes(f"trained-{self._count}", trained.file)
        self.results = [result for result in self.results if result.tokenizer.name != self._replaced]
        self.results.append(Result(tokenizer, recipe, self._material, trained))
        if self._replaced in session().own:
            tokenizers.remove_own(self._replaced)
        if not self._example:
            with suppress(LimitError):  # the page then offers a button, which says why
                tokenizers.add_own(tokenizer)


_HISTORY: settings.Setting[History | None] = settings.kept("train-history", None)


def history() -> History:
    if (found := _HISTORY.get()) is None:
        _HISTORY.set(found := History())
    return found


def is_own(result: Result) -> bool:
    return result.tokenizer.name in session().own

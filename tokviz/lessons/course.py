"""The lessons as data, and the right answer to each prediction: a lesson's file holds only the wrong ones.

`docs/teaching.md` describes the files.
"""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from tokviz.catalog import load
from tokviz.cost.context import truncate
from tokviz.languages.corpus import BUNDLED, declaration
from tokviz.languages.premium import premiums
from tokviz.languages.tags import Language
from tokviz.paths import asset
from tokviz.pipeline.decoding import read
from tokviz.training.trainers import train_bpe

PREDICT, REMEMBER = "predict", "remember"


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What a prediction or a scene is about."""

    tokenizers: Sequence[str] = ()
    text: str = ""
    languages: Sequence[str] = ()
    passage: Mapping[str, Any] | None = None
    """Instead of `text`: a bundled `corpus` and a `segment` of it, counted from 1, in each language."""

    @cached_property
    def translations(self) -> dict[str, Language]:
        """The passage's lines, and the language of each."""
        if not self.passage:
            return {}
        corpus, index = BUNDLED[self.passage["corpus"]](), self.passage["segment"] - 1
        return {corpus.segments(found.code)[index]: found for found in map(corpus.find, self.languages)}

    @property
    def opening_text(self) -> str:
        return "\n".join(self.translations) or self.text

    @property
    def credit(self) -> str:
        return f"Text: {BUNDLED[self.passage['corpus']]().title}." if self.passage else ""


@dataclass(frozen=True, kw_only=True)
class Prediction(Subject):
    question: str
    measure: str
    """How the right answer is worked out: one of `MEASURES`."""
    wrong: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Scene(Subject):
    """A live view, with a remark or a task."""

    name: str
    title: str
    view: str
    note: str
    source: str = ""
    """Where a figure in the note is from."""
    show_ids: bool = False
    show_bytes: bool = False
    algorithm: str = ""
    step: int = 0


@dataclass(frozen=True, kw_only=True)
class Lesson:
    name: str
    number: int
    title: str
    prediction: Prediction
    scenes: Mapping[str, Scene]
    """The first reveals the answer, and the last is the thing to try."""
    remember: str
    page: str
    """The page that goes further."""

    @property
    def stages(self) -> dict[str, str]:
        """Each step's title, by its name in links."""
        titles = {name: scene.title for name, scene in self.scenes.items()}
        return {PREDICT: "Predict", **titles, REMEMBER: "Remember"}


@dataclass(frozen=True)
class Course:
    opening: Scene
    lessons: Mapping[str, Lesson]
    phrases: Sequence[str]


@cache
def course() -> Course:
    index = _read("course")
    lessons = {name: _lesson(name, number) for number, name in enumerate(index["lessons"], start=1)}
    return Course(Scene(**index["opening"]), lessons, index["phrases"])


def _lesson(name: str, number: int) -> Lesson:
    fields = _read(name)
    fields["prediction"] = Prediction(**fields["prediction"])
    fields["scenes"] = {scene["name"]: Scene(**scene) for scene in fields["scenes"]}
    return Lesson(name=name, number=number, **fields)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(asset("lessons", f"{name}.toml").read_text(encoding="utf-8"))


def right_answer(prediction: Prediction) -> str:
    return MEASURES[prediction.measure](prediction)


def options(prediction: Prediction) -> list[str]:
    """Every choice, in an order that does not give the answer away."""

    def order(option: str) -> tuple[float, str]:
        number = re.match(r"\d+(\.\d+)?", option)
        return float(number[0]) if number else 0, option.casefold()

    return sorted([right_answer(prediction), *prediction.wrong], key=order)


def _count(about: Prediction) -> str:
    return str(len(load(about.tokenizers[0]).ids(about.text)))


def _cuts(about: Prediction) -> str:
    return " | ".join(
        about.text[token.start : token.end] for token in load(about.tokenizers[0]).encode(about.text)
    )


def _first_merge(about: Prediction) -> str:
    return " + ".join(train_bpe(about.text)[1].candidates[0].parts)


def _reading(about: Prediction) -> str:
    writer, reader = map(load, about.tokenizers)
    return read(reader, writer.ids(about.text).tolist()).text


def _premium(about: Prediction) -> str:
    name, language = about.tokenizers[0], declaration().find(about.languages[0])
    return f"{premiums(declaration(), {name: load(name)}, [language]).get(name, language).premium:.1f}×"


def _kept(about: Prediction) -> str:
    first, second = map(load(about.tokenizers[0]).encode, about.translations)
    return f"{truncate(second, first.count).share:.0%}"


MEASURES: dict[str, Callable[[Prediction], str]] = {
    "count": _count,
    "cuts": _cuts,
    "first_merge": _first_merge,
    "reading": _reading,
    "premium": _premium,
    "kept": _kept,
}

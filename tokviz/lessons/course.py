"""A course as data. `course_file.py` reads and writes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from tokviz.languages.corpus import BUNDLED
from tokviz.languages.tags import Language

START, GUESS = "start", "guess"
"""The parts of a course that are no lessons."""
PREDICT, TRY, REMEMBER = "predict", "try", "remember"


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What a prediction or a scene is about."""

    tokenizers: Sequence[str] = ()
    text: str = ""
    languages: Sequence[str] = ()
    passage: Mapping[str, Any] | None = None
    """Instead of `text`: a bundled `corpus` and a `segment` of it, counted from 1, in each language."""
    to_check: Sequence[str] = ()
    """The fields whose words were written for another example, until the teacher edits or accepts them."""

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
        return f"Source: {BUNDLED[self.passage['corpus']]().title}." if self.passage else ""


@dataclass(frozen=True, kw_only=True)
class Prediction(Subject):
    question: str
    measure: str
    """How the right answer is worked out: one of `predictions.MEASURES`."""
    wrong: Sequence[str] = ()
    """Without these, wrong answers are made up."""

    @property
    def specimens(self) -> list[str]:
        """The example's lines, with a dot for each space that one begins with."""
        return [line.lstrip(" ").rjust(len(line), "·") for line in self.opening_text.splitlines()]


@dataclass(frozen=True, kw_only=True)
class Scene(Subject):
    """A live view, with a remark or a task."""

    name: str
    title: str
    view: str
    """One of `checks.VIEWS`."""
    note: str
    source: str = ""
    """Where a figure in the note is from."""
    show_ids: bool = False
    show_bytes: bool = False
    algorithm: str = ""
    """For the view `training`, which opens at `step`."""
    step: int = 0
    any_text: bool = False
    """Whether the note still holds once the learner has changed the example."""

    @property
    def is_general(self) -> bool:
        return self.any_text or self.name in (START, TRY)


@dataclass(frozen=True, kw_only=True)
class Lesson:
    name: str
    number: int
    title: str
    prediction: Prediction
    scenes: Mapping[str, Scene]
    """The first reveals the answer, and the last is the thing to try."""
    remember: str
    page: str = ""
    """The page that goes further."""
    notes: str = ""
    """For the presenter alone."""

    @property
    def answer_scene(self) -> Scene:
        return next(iter(self.scenes.values()))

    @property
    def stages(self) -> dict[str, str]:
        """Each step's title, by its name in links."""
        titles = {name: scene.title for name, scene in self.scenes.items()}
        return {PREDICT: "Predict", **titles, REMEMBER: "Remember"}


@dataclass(frozen=True, kw_only=True)
class Agenda:
    title: str = ""
    minutes: Mapping[str, int] = field(default_factory=dict)
    """For each part that is on it."""
    skip: Sequence[str] = ()
    """Scenes that it leaves out, each as `lesson/scene`."""
    game_after: str = ""
    """A lesson. Without one, the game comes last."""


class Place(NamedTuple):
    """One step of a course."""

    part: str
    stage: str = ""

    def __str__(self) -> str:
        return f"{self.part}/{self.stage}"

    @classmethod
    def parse(cls, spelled: str) -> "Place":
        part, _, stage = spelled.partition("/")
        return cls(part, stage)


@dataclass(frozen=True)
class Course:
    opening: Scene
    lessons: Mapping[str, Lesson]
    phrases: Sequence[str]
    """For Guess the cuts."""
    agendas: Mapping[str, Agenda] = field(default_factory=dict)
    title: str = "Tokens"

    @cached_property
    def parts(self) -> dict[str, str]:
        """Each part's title, by its name in links."""
        titles = {name: f"{lesson.number}. {lesson.title}" for name, lesson in self.lessons.items()}
        return {START: "Start", **titles, GUESS: "Guess the cuts"}

    def steps(self, part: str) -> list[Place]:
        stages = self.lessons[part].stages if part in self.lessons else [""]
        return [Place(part, stage) for stage in stages]

    def scene(self, place: Place) -> Scene | None:
        if place.part == START:
            return self.opening
        return self.lessons[place.part].scenes.get(place.stage) if place.part in self.lessons else None

    def heading(self, place: Place) -> str:
        """`5. Numbers: Commas`."""
        stage = f": {self.lessons[place.part].stages[place.stage]}" if place.stage else ""
        return self.parts[place.part] + stage

"""Whether a course can be shown, whether it came from a file or from the editor. No tokenizer is loaded."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from tokviz.errors import InputError
from tokviz.languages.corpus import BUNDLED, Corpus, declaration
from tokviz.lessons import charts, guessing, stand_ins, views
from tokviz.lessons.course import GUESS, PREDICT, REMEMBER, START, Course, Lesson, Prediction, Scene, Subject
from tokviz.lessons.predictions import MEASURES
from tokviz.limits import MAX_TOKENIZERS
from tokviz.paths import app_root
from tokviz.training.steps import MAX_STEPS, count_words
from tokviz.training.trainers import TRAINERS

MAX_LESSONS = 40
MAX_SCENES = 12
MAX_WRONG = 7
MAX_MINUTES = 600
VIEWS = (*views.WITH_ALL, *views.WITH_ONE, *charts.CHARTS, "training", "merges", "entropy")

_NAME = re.compile(r"[^\W_]+([ ._-][^\W_]+)*")
_MODELS = {
    "first_merge": (0, 0),
    "training": (0, 0),
    "reading": (2, 2),
    "attention": (2, MAX_TOKENIZERS),
    "extension": (1, 1),
    "entropy": (1, 1),
}
_OF_LANGUAGES = ("premium", *charts.OF_LANGUAGES)

Key = tuple[str | int, ...]
"""The way to a value in the course's file."""


class CourseError(InputError):
    def __init__(self, key: Key, message: str) -> None:
        super().__init__(message)
        self.key = key


def check(course: Course) -> None:
    with _at("lessons"):
        _need(0 < len(course.lessons) <= MAX_LESSONS, f"A course has from 1 to {MAX_LESSONS} lessons.")
    with _at("opening"):
        _check_scene(course.opening)
    with _at("phrases"):
        _need(bool(course.phrases), "Guess the cuts needs a phrase. Add one.")
        for phrase in course.phrases:
            guessing.letters(phrase)
    for name, agenda in course.agendas.items():
        for part, minutes in agenda.minutes.items():
            with _at("agendas", name, "minutes", part):
                _need(0 <= minutes <= MAX_MINUTES, f"A part takes from 0 to {MAX_MINUTES} minutes.")
    for at, lesson in enumerate(course.lessons.values()):
        with _at("lessons", at):
            _check_lesson(lesson)


def kind_of(subject: Subject) -> str:
    return subject.measure if isinstance(subject, Prediction) else getattr(subject, "view", "")


def models_needed(subject: Subject) -> tuple[int, int]:
    """The fewest and the most."""
    return _MODELS.get(kind_of(subject), (1, 1 if isinstance(subject, Prediction) else MAX_TOKENIZERS))


def corpus_of(subject: Subject) -> Corpus | None:
    """Where its languages are from, if it has any."""
    if kind_of(subject) in _OF_LANGUAGES:
        return declaration()
    return BUNDLED[subject.passage["corpus"]]() if subject.passage else None


def _check_lesson(lesson: Lesson) -> None:
    _check_name(lesson.name, (START, GUESS))
    if lesson.page:
        _one_of("page", lesson.page, sorted(file.stem for file in (app_root() / "pages").glob("*.py")))
    with _at("prediction"):
        asked = lesson.prediction
        _one_of("measure", asked.measure, MEASURES)
        _check_subject(asked)
        with _at("wrong"):
            _need(len(asked.wrong) <= MAX_WRONG, f"Give at most {MAX_WRONG} wrong answers.")
        with _at("languages" if asked.passage else "text"):
            is_pair = len(asked.opening_text.splitlines()) == 2
            _need(asked.measure != "kept" or is_pair, "Give two lines: one sentence in two languages.")
        with _at("passage"):
            _need(asked.measure == "kept" or not asked.passage, "This measure takes a text, not a passage.")
    with _at("scenes"):
        _need(0 < len(lesson.scenes) <= MAX_SCENES, f"A lesson has from 1 to {MAX_SCENES} scenes.")
    for at, scene in enumerate(lesson.scenes.values()):
        with _at("scenes", at):
            _check_name(scene.name, (PREDICT, REMEMBER))
            _check_scene(scene)


def _check_scene(scene: Scene) -> None:
    _one_of("view", scene.view, VIEWS)
    if scene.view == "training":
        _one_of("algorithm", scene.algorithm, TRAINERS)
    with _at("step"):
        _need(0 <= scene.step <= MAX_STEPS, f"A step is from 0 to {MAX_STEPS}.")
    _check_subject(scene)


def _check_subject(subject: Subject) -> None:
    with _at("tokenizers"):
        fewest = models_needed(subject)[0]
        most = fewest if kind_of(subject) == "reading" else MAX_TOKENIZERS
        amount = f"from {fewest} to {most}" if fewest < most else most
        _need(fewest <= len(subject.tokenizers) <= most, f"This step needs {amount} models.")
        for name in subject.tokenizers:
            stand_ins.title(name)
    if subject.passage:
        with _at("passage"):
            _one_of("corpus", subject.passage.get("corpus"), ("everyday", "udhr"))
            segment, last = subject.passage.get("segment"), BUNDLED[subject.passage["corpus"]]().length
            _need(isinstance(segment, int) and 0 < segment <= last, f"Give a segment from 1 to {last}.")
    if corpus := corpus_of(subject):
        with _at("languages"):
            _need(
                0 < len(subject.languages) <= views.MAX_LINES, f"Give from 1 to {views.MAX_LINES} languages."
            )
            for language in subject.languages:
                corpus.find(language)
    if kind_of(subject) not in _OF_LANGUAGES:
        with _at("text"):
            _need(bool(subject.opening_text.strip("\r\n")), "The example is empty. Give a text.")
            views.check(subject.opening_text)
            if kind_of(subject) in ("first_merge", "training"):
                count_words(subject.opening_text)


def _check_name(name: str, taken: Collection[str]) -> None:
    with _at("name"):
        _need(bool(_NAME.fullmatch(name)), "A name is letters and digits, with single hyphens. Change it.")
        _need(name not in taken, f"The name “{name}” is tokviz's own. Choose another.")


def _one_of(key: str, value: object, options: Collection[str]) -> None:
    with _at(key):
        _need(value in list(options), f"There is no {key} “{value}”. Use one of: {', '.join(options)}.")


def _need(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)


@contextmanager
def _at(*key: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise CourseError((*key, *getattr(error, "key", ())), str(error)) from error

"""A teacher's changes to a course. Each gives a new course, where what depends on the change follows."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from tokviz.lessons.checks import corpus_of
from tokviz.lessons.course import PREDICT, START, Course, Lesson, Place, Prediction, Scene, Subject
from tokviz.lessons.course_file import bundled
from tokviz.lessons.stand_ins import is_missing, model_name
from tokviz.text import listed

S = TypeVar("S", Prediction, Scene)


def with_lessons(course: Course, lessons: Sequence[Lesson]) -> Course:
    numbered = {lesson.name: replace(lesson, number=number) for number, lesson in enumerate(lessons, start=1)}
    return replace(course, lessons=numbered)


def placed(course: Course, lesson: Lesson, by: int = 0) -> Course:
    """With a lesson, which need not be in it yet, at its number or `by` places later."""
    lessons = [other for other in course.lessons.values() if other.name != lesson.name]
    lessons.insert(max(lesson.number - 1 + by, 0), lesson)
    return with_lessons(course, lessons)


def copied(course: Course, name: str, agenda: str = "") -> Course:
    """With a second such lesson after the first, for another example. It is on no agenda but this one."""
    lesson = course.lessons[name]
    number = next(number for number in itertools.count(2) if f"{name}-{number}" not in course.lessons)
    copy = replace(lesson, name=f"{name}-{number}", title=f"{lesson.title} ({number})")
    for other, planned in course.agendas.items():
        course = with_minutes(course, other, copy.name, planned.minutes.get(name, 0) * (other == agenda))
    return placed(course, copy, by=1)


def with_minutes(course: Course, agenda: str, part: str, minutes: int) -> Course:
    """With 0, the part is off that agenda."""
    changed = replace(course.agendas[agenda], minutes={**course.agendas[agenda].minutes, part: minutes})
    return replace(course, agendas={**course.agendas, agenda: changed})


def with_lesson(course: Course, name: str, **changes: Any) -> Course:
    return replace(course, lessons={**course.lessons, name: replace(course.lessons[name], **changes)})


def with_scene(course: Course, place: Place, **changes: Any) -> Course:
    if place.part == START:
        return replace(course, opening=_changed(course.opening, **changes))
    scenes = course.lessons[place.part].scenes
    return with_lesson(
        course, place.part, scenes={**scenes, place.stage: _changed(scenes[place.stage], **changes)}
    )


def with_prediction(course: Course, name: str, **changes: Any) -> Course:
    """A new example goes into the question and the scene that answers it."""
    lesson = course.lessons[name]
    old, new = lesson.prediction, _changed(lesson.prediction, **changes)
    if _example(old) == _example(new):
        return with_lesson(course, name, prediction=new)
    question = new.question
    if renamed := {was: now for was, now in zip(_names(old), _names(new), strict=False) if was != now}:
        question = re.sub("|".join(map(re.escape, renamed)), lambda match: renamed[match[0]], question)
    scenes = {
        stage: _changed(scene, text=new.text) if old.text and scene.text == old.text else scene
        for stage, scene in lesson.scenes.items()
    }
    scenes[lesson.answer_scene.name] = _answering(lesson.answer_scene, old, new)
    if has_bundled_answers(old):
        new = _changed(new, wrong=changes.get("wrong", ()))  # nobody typed these, so new ones are made up
    return with_lesson(course, name, prediction=replace(new, question=question), scenes=scenes)


def has_bundled_answers(asked: Prediction) -> bool:
    """Whether its example and wrong answers are still those that came with tokviz."""
    originals = (lesson.prediction for lesson in bundled().lessons.values())
    return any((_example(one), list(one.wrong)) == (_example(asked), list(asked.wrong)) for one in originals)


def accepted(course: Course) -> Course:
    """With no words left to check."""
    for name, lesson in course.lessons.items():
        scenes = {stage: replace(scene, to_check=()) for stage, scene in lesson.scenes.items()}
        course = with_lesson(course, name, prediction=replace(lesson.prediction, to_check=()), scenes=scenes)
    return course


def cautions(course: Course) -> list[str]:
    """What the teacher should see to before the workshop."""
    return [*filter(None, [words_to_check(course)]), *models_to_fetch(course)]


def words_to_check(course: Course) -> str:
    steps = [f"“{course.heading(place)}”" for place, one in _subjects(course).items() if one.to_check]
    return f"Check the words at {listed(steps)}, written for another example." if steps else ""


def models_to_fetch(course: Course) -> list[str]:
    names = (name for one in (course.opening, *_subjects(course).values()) for name in one.tokenizers)
    return [
        f"{model_name(name)} is not on this computer. Run `tokviz fetch {name}` before the workshop."
        for name in filter(is_missing, dict.fromkeys(names))
    ]


def _subjects(course: Course) -> dict[Place, Subject]:
    return {
        Place(lesson.name, stage): subject
        for lesson in course.lessons.values()
        for stage, subject in ((PREDICT, lesson.prediction), *lesson.scenes.items())
    }


def _changed(old: S, **changes: Any) -> S:
    """Words that stay as they were while their example changes are to be checked."""
    new = replace(old, **changes)
    differs = _example(old) != _example(new)
    outdated: list[str]
    if isinstance(new, Scene):
        outdated = ["note"] * (differs and not new.is_general)
    else:
        outdated = ["question"] * (old.text != new.text) + ["wrong"] * (differs and bool(new.wrong))
    return replace(new, to_check=sorted({*old.to_check, *outdated} - changes.keys()) or ())


def _example(subject: Subject) -> tuple[object, ...]:
    return subject.text, subject.passage, list(subject.tokenizers), list(subject.languages)


def _names(asked: Prediction) -> list[str]:
    """Those that its question may use."""
    corpus = corpus_of(asked)
    languages = [corpus.find(tag).name for tag in asked.languages] if corpus else []
    return [*map(model_name, asked.tokenizers), *languages]


def _answering(scene: Scene, old: Prediction, new: Prediction) -> Scene:
    def swapped(items: Sequence[str], was: Sequence[str], now: Sequence[str]) -> list[str]:
        swaps = dict(zip(was, now, strict=False))
        return list(dict.fromkeys(swaps.get(item, item) for item in items))

    texts = {_forms(old.text): _forms(new.text), old.text: new.text}
    return _changed(
        scene,
        text=texts.get(scene.text, scene.text),
        passage=new.passage if scene.passage == old.passage else scene.passage,
        tokenizers=swapped(scene.tokenizers, old.tokenizers, new.tokenizers) or (),
        languages=swapped(scene.languages, old.languages, new.languages) or (),
    )


def _forms(text: str) -> str:
    """A word with and without a space before it, and in capitals."""
    word = text.lstrip(" ")
    return "\n".join(dict.fromkeys([text, f" {word}" if word == text else word, word.upper()]))

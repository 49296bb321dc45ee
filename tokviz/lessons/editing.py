"""A teacher's changes to a course. Each gives a new course, where what depends on the change follows."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tokviz.catalog.ollama import names_model
from tokviz.lessons.checks import corpus_of
from tokviz.lessons.course import PREDICT, START, Course, Lesson, Place, Prediction, Scene, Subject
from tokviz.lessons.course_file import bundled
from tokviz.lessons.stand_ins import STAND_INS, is_on_disk, model_name
from tokviz.text import listed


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
        return replace(course, opening=replace(course.opening, **changes))
    scenes = course.lessons[place.part].scenes
    return with_lesson(
        course, place.part, scenes={**scenes, place.stage: replace(scenes[place.stage], **changes)}
    )


def with_prediction(course: Course, name: str, **changes: Any) -> Course:
    """A new example gets new wrong answers, and goes into the question and the scene that answers it."""
    lesson = course.lessons[name]
    old, new = lesson.prediction, replace(lesson.prediction, **changes)
    if _example(old) == _example(new):
        return with_lesson(course, name, prediction=new)
    question = new.question
    if renamed := {was: now for was, now in zip(_names(old), _names(new), strict=False) if was != now}:
        question = re.sub("|".join(map(re.escape, renamed)), lambda match: renamed[match[0]], question)
    scenes = {
        stage: replace(scene, text=new.text) if old.text and scene.text == old.text else scene
        for stage, scene in lesson.scenes.items()
    }
    scenes[lesson.answer_scene.name] = _answering(lesson.answer_scene, old, new)
    return with_lesson(course, name, prediction=replace(new, question=question, wrong=()), scenes=scenes)


def cautions(course: Course) -> list[str]:
    """What the teacher should see to before the workshop."""
    outdated: list[str] = []
    models = [*course.opening.tokenizers]
    for lesson in course.lessons.values():
        subjects: dict[str, Prediction | Scene] = {PREDICT: lesson.prediction, **lesson.scenes}
        for stage, subject in subjects.items():
            if has_outdated_wording(lesson, subject):
                outdated.append(f"“{course.heading(Place(lesson.name, stage))}”")
            models += subject.tokenizers
    needed = (name for name in dict.fromkeys(models) if name not in STAND_INS and not names_model(name))
    words = f"Check the words at {listed(outdated)}, written for another example. Any edit clears this."
    return [words] * bool(outdated) + [
        f"{model_name(name)} is not on this computer. Run `tokviz fetch {name}` before the workshop."
        for name in needed
        if not is_on_disk(name)
    ]


def has_outdated_wording(lesson: Lesson, subject: Prediction | Scene) -> bool:
    """Whether the words are still those that came with tokviz, and the example no longer is."""
    if (original := bundled().lessons.get(lesson.name)) is None:
        return False
    if isinstance(subject, Prediction):
        return subject.question == original.prediction.question and subject.text != original.prediction.text
    scene = original.scenes.get(subject.name)
    return bool(
        scene and not scene.is_general and scene.note == subject.note and _example(scene) != _example(subject)
    )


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
    return replace(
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

"""The way through a course that an agenda takes, and the terms that each step on it is the first to use."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache

from tokviz.lessons.course import GUESS, PREDICT, START, Course, Place
from tokviz.paths import asset

EVERYTHING = "all"

# What a view itself says on screen.
_WORDS_OF_VIEW = {
    "training": "corpus",
    "merges": "ID",
    "entropy": "entropy, patch, byte",
    "extension": "held-out",
    "forms": "code point, byte",
    "sizes": "vocabulary",
    "json": "JSON",
    "special": "special token",
    "glitches": "glitch token",
}


def labels(course: Course) -> dict[str, str]:
    """Each agenda's length is that of the parts that the course still has."""
    found = {EVERYTHING: "Every lesson"}
    for name, agenda in course.agendas.items():
        length = f"{sum(minutes(course, name).values())} minutes"
        found[name] = f"{agenda.title}, {length}" if agenda.title else length
    return found


def minutes(course: Course, agenda: str) -> dict[str, int]:
    """The parts that are on an agenda, in order. With none, it is empty."""
    planned = course.agendas[agenda].minutes if agenda in course.agendas else {}
    return {part: planned[part] for part in _order(course, agenda) if planned.get(part)}


def route(course: Course, agenda: str, through: Place = Place(START)) -> list[Place]:  # noqa: B008
    """The steps in order. One that is off the agenda is passed `through`, with the rest of its lesson."""
    steps = [step for part in _order(course, agenda) for step in course.steps(part)]
    if agenda not in course.agendas:
        return steps
    parts, skipped = {*minutes(course, agenda), through.part}, course.agendas[agenda].skip
    return [step for step in steps if step == through or (step.part in parts and str(step) not in skipped)]


def _order(course: Course, agenda: str) -> list[str]:
    parts = [START, *course.lessons]
    after = course.agendas[agenda].game_after if agenda in course.agendas else ""
    parts.insert(parts.index(after) + 1 if after in parts else len(parts), GUESS)
    return parts


def new_terms(course: Course, steps: Sequence[Place]) -> dict[Place, dict[str, str]]:
    """For each step, the meanings of the terms that no earlier one has used."""
    return dict(zip(steps, _first_uses(tuple(_wording(course, step) for step in steps)), strict=True))


def _wording(course: Course, step: Place) -> str:
    if scene := course.scene(step):
        shown = [_WORDS_OF_VIEW.get(scene.view, ""), "ID" * scene.show_ids, "byte" * scene.show_bytes]
        shown += ["whitespace"] * ("words" in scene.tokenizers)
        return "\n".join([scene.note, scene.algorithm, *shown, *scene.tokenizers])
    if lesson := course.lessons.get(step.part):
        return f"{lesson.title}\n{lesson.prediction.question}" if step.stage == PREDICT else lesson.remember
    return ""


@lru_cache(maxsize=32)
def _first_uses(wordings: tuple[str, ...]) -> list[dict[str, str]]:
    found: list[dict[str, str]] = [{} for _ in wordings]
    for term, (pattern, meaning) in _glossary().items():
        uses = (at for at, wording in enumerate(wordings) if re.search(rf"(?i)\b(?:{pattern})s?\b", wording))
        if (first := next(uses, None)) is not None:
            found[first][term] = meaning
    return found


@cache
def _glossary() -> dict[str, list[str]]:
    return tomllib.loads(asset("glossary.toml").read_text(encoding="utf-8"))

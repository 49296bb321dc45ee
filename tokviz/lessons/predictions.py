"""The answers to a prediction. The right one is computed, and so are wrong ones where a course has none."""

import random
import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import regex

from tokviz.catalog import load
from tokviz.cost.context import truncate
from tokviz.errors import InputError
from tokviz.languages.corpus import declaration
from tokviz.languages.premium import premiums
from tokviz.lessons.course import Lesson, Prediction
from tokviz.lessons.stand_ins import Loader
from tokviz.pipeline.decoding import read
from tokviz.training.trainers import train_bpe

_WRONG_ANSWERS = 3
_CUT = " | "
# No cuts; characters; and the words whole, or in twos or fours.
_PLAUSIBLE_PIECES = (r"\X+", r"\X", *(rf" ?(?:(?=\w)\X){{1,{most}}}|\X" for most in ("", 2, 4)))


def right_answer(prediction: Prediction, loader: Loader = load) -> str:
    return MEASURES[prediction.measure](prediction, loader)


def options(prediction: Prediction, loader: Loader = load) -> list[str]:
    """Every choice, in an order that does not give the answer away."""
    return _options(prediction, right_answer(prediction, loader))


class Choices(NamedTuple):
    options: list[str]
    right: str


def choices(prediction: Prediction, loader: Loader = load) -> Choices:
    """The answers as they are shown: between cuts, a space is a dot."""

    def shown(answer: str) -> str:
        pieces = (piece.replace(" ", "·") for piece in answer.split(_CUT))
        return _CUT.join(pieces) if prediction.measure == "cuts" else answer

    right = right_answer(prediction, loader)
    return Choices(list(map(shown, _options(prediction, right))), shown(right))


def _options(prediction: Prediction, right: str) -> list[str]:
    def order(option: str) -> tuple[float, str]:
        number = re.match(r"\d+(\.\d+)?", option)
        return float(number[0]) if number else 0, option.casefold()

    wrong = [one for one in prediction.wrong if one != right]
    if not wrong:
        chance = random.Random(prediction.opening_text + right)  # every screen offers the same
        pool = sorted(set(_plausible(prediction, right)) - {right}) or ["None of these"]
        wrong = chance.sample(pool, min(len(pool), _WRONG_ANSWERS))
    return sorted({right, *wrong}, key=lambda option: (order(option), option))


def is_shown(lesson: Lesson) -> bool:
    """Whether the first scene opens on the very example that was asked about."""
    asked, scene = lesson.prediction, lesson.answer_scene
    by_line = scene.view in ("lines", "limit", "findings", "glitches")
    lines = [set(one.opening_text.split("\n") if by_line else [one.opening_text]) for one in (asked, scene)]
    models = scene.tokenizers[:1] if by_line else scene.tokenizers
    return (
        lines[0] <= lines[1]
        and set(asked.tokenizers) <= set(models)
        and set(asked.languages) <= set(scene.languages)
    )


def _count(about: Prediction, loader: Loader = load) -> str:
    return str(len(loader(about.tokenizers[0]).ids(about.text)))


def _cuts(about: Prediction, loader: Loader = load) -> str:
    """A token that is part of a character goes with the one before it."""
    starts = sorted({0, *loader(about.tokenizers[0]).encode(about.text).starts.tolist(), len(about.text)})
    return _CUT.join(about.text[start:end] for start, end in pairwise(starts))


def _first_merge(about: Prediction, loader: Loader = load) -> str:
    steps = train_bpe(about.text)
    if not steps[1:]:
        raise InputError("There is nothing to merge: every word is a single character. Use longer words.")
    return " + ".join(steps[1].candidates[0].parts)


def _reading(about: Prediction, loader: Loader = load) -> str:
    writer, reader = map(loader, about.tokenizers)
    decoded = read(reader, writer.ids(about.text).tolist())
    return _NO_READING if decoded.problem else decoded.text


def _premium(about: Prediction, loader: Loader = load) -> str:
    name, language = about.tokenizers[0], declaration().find(about.languages[0])
    found = premiums(declaration(), {name: loader(name)}, [language]).get(name, language)
    if found.premium is None:
        raise InputError(f"{language.name} has no premium with {name}: {found.status}. Choose another.")
    return f"{found.premium:.1f}×"


def _kept(about: Prediction, loader: Loader = load) -> str:
    first, second = map(loader(about.tokenizers[0]).encode, about.opening_text.splitlines())
    return f"{truncate(second, first.count).share:.0%}"


_NO_READING = "Nothing: it reports an error"
MEASURES: dict[str, Callable[..., str]] = {
    "count": _count,
    "cuts": _cuts,
    "first_merge": _first_merge,
    "reading": _reading,
    "premium": _premium,
    "kept": _kept,
}


def _plausible(about: Prediction, right: str) -> list[str]:
    """Answers that someone might give, on both sides of the right one."""
    text = about.text
    match about.measure:
        case "count":
            count = int(right)
            guesses = len(text.split()), len(text), count // 2, count - 2, count + 2, 2 * count, 3 * count
            return [str(guess) for guess in guesses if guess > 0]
        case "cuts":
            return [_CUT.join(regex.findall(piece, text)) for piece in _PLAUSIBLE_PIECES]
        case "first_merge":  # a pair that ties with the right one would be no wrong answer
            pairs = Counter(pair for word in text.split() for pair in pairwise(word))
            return [" + ".join(pair) for pair, seen in pairs.items() if seen < max(pairs.values())]
        case "reading":
            return [text, " ".join(text.split()[::-1]), _NO_READING]
        case "premium":
            return [f"{float(right[:-1]) * factor:.1f}×" for factor in (0.3, 0.5, 0.7, 1.5, 2, 3)]
        case _:
            return [f"{share}%" for share in (10, 25, 50, 75, 100) if abs(share - int(right[:-1])) > 9]

"""Lessons: what one keystroke computes, and what a first start pays for its stand-ins."""

from collections.abc import Iterator
from functools import partial

import tokviz
from benchmarks.figures import Figure, milliseconds
from tokviz.languages.corpus import declaration
from tokviz.lessons import stand_ins, views


def measure() -> Iterator[Figure]:
    actors = [
        stand_ins.LessonTokenizer(tokviz.load(name), name)
        for name in ("chars", "llama3", "words", "sentences")
    ]
    text = declaration().text("eng")[: views.MAX_CHARACTERS]
    usual, longest = (
        milliseconds(partial(views.side_by_side, part, actors), 50) for part in (text[:200], text)
    )
    yield Figure("A lesson's four panes, 2,000 characters", longest, "ms", usual, "itself on 200", 12)
    train = stand_ins.small.__wrapped__
    yield Figure("Training the three stand-ins", milliseconds(lambda: list(map(train, stand_ins.SMALL))))

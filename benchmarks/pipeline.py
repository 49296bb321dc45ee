"""What the Pipeline page computes for one view, and reading pasted IDs."""

from collections.abc import Iterator
from functools import partial

import tokviz
from benchmarks.figures import Figure, milliseconds, tenfold
from tokviz.limits import MAX_CHARACTERS
from tokviz.pipeline.decoding import parse_ids
from tokviz.pipeline.stages import tokenizer_stages
from tokviz.pipeline.words import MAX_EXCERPT, NoSteps, excerpt, trace, word_at, words
from tokviz.ui.common.settings import TEXT
from tokviz.ui.common.word_steps import diagram


def follow(tokenizer: tokviz.Tokenizer, text: str) -> None:
    """The work of the first two tabs together, for the word in the middle of a text."""
    part = excerpt(text, len(text) // 2)
    steps = trace(tokenizer, word_at(words(tokenizer, part.text), len(text) // 2 - part.start))
    if not isinstance(steps, NoSteps):
        diagram(tokenizer, steps)
    tokenizer_stages(tokenizer, part.text)


def measure() -> Iterator[Figure]:
    text = TEXT.default
    longest = text * (MAX_CHARACTERS // len(text))
    for name in ("llama3", "mistral-7b", "bert", "t5"):
        work = partial(follow, tokviz.load(name))
        usual, larger = partial(work, text), partial(work, text * 10)
        yield from tenfold(f"Pipeline, {name}, ten times the example", usual, larger, "the example")
        yield Figure(f"Pipeline, {name}, the longest text allowed", milliseconds(partial(work, longest)))
        unbroken = ("नमस्ते" * MAX_EXCERPT)[:MAX_EXCERPT]
        yield Figure(f"Pipeline, {name}, Hindi with no spaces", milliseconds(partial(work, unbroken)))
    few, many = (partial(parse_ids, str([*range(9000, 10000)] * times)) for times in (1, 10))
    yield from tenfold("Reading 10,000 pasted IDs", few, many, "1,000")

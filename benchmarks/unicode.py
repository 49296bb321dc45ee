"""The Unicode analysis on 100,000 characters and on ten times that, and the findings at a keystroke."""

from collections.abc import Iterator
from functools import partial

import tokviz
from benchmarks.figures import Figure, milliseconds, tenfold
from benchmarks.samples import sized
from tokviz.languages.corpus import declaration
from tokviz.unicode.findings import find
from tokviz.unicode.gallery import gallery
from tokviz.unicode.inspection import Inspection

USUAL = 100_000


def analyse(text: str) -> tuple[object, ...]:
    """What the page's tabs and the command work out, with one tokenizer."""
    found = Inspection(text, {"llama3": tokviz.load("llama3")})
    first_screen = found.review, found.breakdowns, found.readings, found.lengths, found.characters
    return (
        *first_screen,
        found.form_counts,
        found.normalizers,
        found.costs(found.review.findings[:100], "llama3"),
    )


def measure() -> Iterator[Figure]:
    corpus = declaration()
    prose = {name: corpus.text(corpus.find(name).code) for name in ("English", "Hindi")}
    samples = {
        **prose,
        "strange inputs": "\n".join(exhibit.text for exhibit in gallery().values()),
        "one run of combining marks": "\u0301\u0316",
        "one run of flags": "🇰🇪",
    }
    for name, sample in samples.items():
        usual, larger = (partial(analyse, sized(sample, length)) for length in (USUAL, 10 * USUAL))
        yield Figure(f"Unicode analysis, 100,000 characters of {name}", milliseconds(usual, 3), target=1000)
        work = f"Unicode analysis, 1,000,000 characters of {name}"
        yield from tenfold(work, usual, larger, "100,000", rounds=5, memory=name in prose)
    for name, sample in prose.items():
        quick = milliseconds(partial(find, sized(sample, 20_000)), 21)
        yield Figure(f"Findings for Compare, 20,000 characters of {name}", quick, target=2)

"""Training: a real run from the click to its result, what it costs other visitors, and the small trainers."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

import tokviz
from benchmarks.figures import Figure, in_turns, milliseconds, tenfold
from scripts import reference
from tokviz.engines import Algorithm
from tokviz.languages.corpus import Corpus, declaration
from tokviz.training import recipes
from tokviz.training.corpus import from_text
from tokviz.training.extension_report import report
from tokviz.training.recipes import Recipe
from tokviz.training.runs import Run
from tokviz.training.steps import MAX_CHARACTERS
from tokviz.training.trainers import TRAINERS

_DEV = 997  # FLORES-200's first sentences


def measure() -> Iterator[Figure]:
    # Dozens of languages, and so far more distinct words than a megabyte of any one of them.
    source = declaration()
    data = "\n".join(source.text(code) for code in list(source.languages)[:150]).encode()
    tenth, whole = (data[:size].decode(errors="ignore") for size in (100_000, 1_000_000))
    (short, little), (seconds, memory) = _run(tenth), _run(whole)
    yield Figure("Train 8,000 BPE tokens on 1 MB, with the held-out curve", seconds, "s", target=5)
    yield Figure("The same run", seconds, "s", short, "itself on 100 kB", 12)
    yield Figure("The same run, peak memory", memory, "MB", little, "itself on 100 kB", 12)

    if folder := os.environ.get("TOKVIZ_REFERENCE_DATA"):
        yield from _extension(reference.corpus(Path(folder), "flores200"))

    english = source.text("eng")
    encode = partial(tokviz.load("llama3").encode, english)
    alone = milliseconds(encode, 200)
    run = Run(Recipe(Algorithm.UNIGRAM, 8_000), from_text(whole))
    started = time.perf_counter()
    time.sleep(2)
    yield Figure(
        "Another visitor's encode during a run", milliseconds(encode, 200), "ms", alone, "no run", 1.5
    )
    while not (run.progress.so_far or run.outcome):
        time.sleep(0.02)
    yield Figure("Train 8,000 Unigram tokens on 1 MB, until it is shown", time.perf_counter() - started, "s")
    run.wait()
    yield Figure("The same run, with its whole curve", time.perf_counter() - started, "s")

    for algorithm, (train, _) in TRAINERS.items():
        few, most = (partial(train, english[:n]) for n in (MAX_CHARACTERS // 10, MAX_CHARACTERS))
        yield from tenfold(
            f"Every step of {algorithm}, 1,000 characters", few, most, "itself on 100", memory=False
        )


def _extension(flores: Corpus) -> Iterator[Figure]:
    base = tokviz.load("llama3")
    for language in map(flores.find, ("am", "ta")):
        text = "\n".join(flores.segments(language.code)[:_DEV])
        corpus = from_text(text)
        curve = partial(report, base, corpus, 1_000, [language.tag], whole=True)
        ours, plain = in_turns(curve, partial(recipes.train, Recipe(), corpus.passages), rounds=5)
        yield Figure(
            f"Extend Llama 3 by 1,000 on {language.name}, with the curve",
            ours,
            "ms",
            plain,
            "training a BPE of 1,000",
            10,
        )
    found = curve()
    yield Figure(
        "Write, load and check its file", milliseconds(partial(found.extension.build, "", found.sample), 3)
    )


def _run(text: str) -> tuple[float, float]:
    """Seconds, and the trainer's peak memory in MB."""
    others, started, peak = set(psutil.Process().children()), time.perf_counter(), 0
    run = Run(Recipe(size=8_000), from_text(text))
    while run.outcome is None:
        with suppress(psutil.Error):
            for child in set(psutil.Process().children()) - others:
                peak = max(peak, child.memory_info().rss)
        time.sleep(0.02)
    run.wait()
    return time.perf_counter() - started, peak / 1e6

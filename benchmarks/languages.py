"""The Languages page and command: opening, counting a new tokenizer, and a table ten times as long."""

import time
from collections.abc import Iterator
from dataclasses import replace

import tokviz
from benchmarks.browsing import app
from benchmarks.figures import Figure, Work, milliseconds, tenfold
from scripts import harness
from tokviz.catalog import catalog
from tokviz.exports import to_csv
from tokviz.files import Upload, open_table
from tokviz.files.translations import from_table, language_columns
from tokviz.languages.corpus import declaration, flores200, presets
from tokviz.languages.counts import shipped
from tokviz.languages.premium import premiums

_USUAL_ROWS = 600


def measure() -> Iterator[Figure]:
    yield from _counting()
    work = f"Premiums of a table of {10 * _USUAL_ROWS:,} rows in five languages"
    yield from tenfold(work, _table(_USUAL_ROWS), _table(10 * _USUAL_ROWS), "a tenth of the rows", rounds=3)
    yield _opening()


def _counting() -> Iterator[Figure]:
    for name in ("llama3", "mistral-7b", "xlm-r", "claude-5"):
        corpus, tokenizers = replace(declaration()), {name: tokviz.load(name)}  # a copy has no counts yet
        for state, target in (("first", None if tokenizers[name].is_slow else 5), ("cached", 0.5)):
            started = time.perf_counter()
            premiums(corpus, tokenizers)
            work = f"Premiums on the whole Declaration, {name}, {state}"
            yield Figure(work, time.perf_counter() - started, "s", target=target)
    defaults = {name: counts for name in catalog().defaults if (counts := shipped(name))}
    yield Figure(
        "Premiums on all of FLORES-200, four tokenizers",
        milliseconds(lambda: premiums(flores200(), defaults)),
    )


def _table(rows: int) -> Work:
    texts = {
        tag: declaration().segments(declaration().find(tag).code) for tag in presets()["spoken"].tags[:5]
    }
    cells = ({tag: articles[row % len(articles)] for tag, articles in texts.items()} for row in range(rows))
    upload = Upload("strings.csv", to_csv(cells).encode())

    def work() -> object:
        table = open_table(upload)
        return premiums(from_table(table, language_columns(table)), {"llama3": tokviz.load("llama3")})

    return work


def _opening() -> Figure:
    """From choosing the page in the navigation to its chart and passage."""
    times = []
    with app() as server, harness.chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(server.url)
        for _ in range(4):
            harness.settle(page)
            started = time.perf_counter()
            page.get_by_role("link", name="Languages").click()
            page.wait_for_selector(".barlayer .point")
            page.wait_for_selector("[data-count] [lang=ta]")
            times.append((time.perf_counter() - started) * 1000)
            page.get_by_role("link", name="Compare").click()
            page.wait_for_selector(".barlayer .point", state="detached")
    return Figure("Opening the Languages page on a warm server", sorted(times[1:])[1], target=1000)

"""A log of requests: how near the counts are to the billed ones, and the same traffic on other models."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from tokviz.cost import assumptions, log, prices, report
from tokviz.cost.log import LogReport
from tokviz.cost.prices import Model
from tokviz.cost.quotes import Range
from tokviz.errors import InputError
from tokviz.files import Upload
from tokviz.text import counted
from tokviz.ui.common import charts, documents, markup, page, settings, uploads
from tokviz.ui.common.internals import Container
from tokviz.ui.common.session import remembered
from tokviz.ui.cost import chart, formats
from tokviz.ui.cost.scenario import priced, priced_model

LOG: settings.Setting[Upload | None] = settings.kept(
    "request-log", None, lambda one: [one.name] if one else []
)
ENCODING = settings.kept("request-log-encoding", "utf-8")


def choose() -> None:
    def take(files: list[Upload]) -> None:
        if files[1:]:
            raise InputError(f"That is {len(files)} files. Join them, or give one at a time.")
        LOG.set(files[0])

    uploads.uploader("A log, as JSON Lines, gzipped or not", take, key="log")
    if file := LOG.get():
        uploads.removable(file.name, lambda: LOG.set(None), key="log")
        uploads.choose_encoding(ENCODING, width=260)
    page.caption(
        'Each line holds one request with its usage: {"request": {…}, "response": {…}}, or a body with '
        '"usage" among its fields. The log stays on this server, and only you can see it.'
    )


def show(models: Sequence[Model], notices: Container) -> LogReport | None:
    if (file := LOG.get()) is None:
        page.answer("Add a log to see what the same traffic would cost on these models.")
        return None
    with _progress("Reading the log") as progress:
        read = remembered("log", (file, ENCODING.get()), lambda: log.read_log(_text(file), progress))
    logged = log.logged_models(read, priced_model)
    with notices:
        every = list({one.key: one for one in (*logged.values(), *models)}.values())
        formats.explain_missing(model.tokenizer for model in every)
        forms = formats.of_models(every)
    with _progress(f"Counting {counted(len(read.chats), 'request')}") as progress:
        found = remembered(
            "log-report",
            (read, logged, models, formats.identity(forms)),
            lambda: log.price_log(read, logged, models, lambda model: forms[model.key], progress),
        )
    title, remarks = log.conclusion(found), list(log.remarks(found))
    heading = charts.conclusion(title)
    if bars := [
        chart.Bar(one.label, one.basis, one.dollars, Range(*[one.total] * 3), _label(one))
        for one in found.costs
        if one.total
    ]:
        charts.show(
            chart.figure(bars, "US dollars for the whole log"),
            key="log",
            title=title,
            source=f"{counted(len(read.chats), 'request')}. Prices of {priced()} from {prices.SOURCE}.",
            rows=log.records(found, priced()),
            footer=[*map(str, found.accuracy), *remarks, assumptions.DISCLAIMER],
            heading=heading,
        )
    if remarks:
        page.notice(" ".join(remarks), "warning")
    return found


def show_accuracy(found: LogReport) -> None:
    if not found.accuracy:
        return
    st.space("xsmall")
    st.subheader("How far the counts are from the billed ones", anchor=False)
    rows = [
        {
            "Model": one.basis.marked(one.model),
            "Requests": f"{one.requests:,}",
            "Input billed": f"{one.billed:,}",
            "Input counted": f"{one.counted:,}",
            "Difference": f"{one.counted / one.billed - 1:+z.1%}",
            "Median error": f"{one.median:.1%}",
            "90th percentile": f"{one.p90:.1%}",
        }
        for one in found.accuracy
    ]
    markup.figures("Counted against billed", list(rows[0]), (row.values() for row in rows))
    page.caption(
        "Each other model counts every request itself. It is given the billed output, in its own tokens, "
        "the billed reasoning, and the same share from the cache."
    )


def _label(cost: log.LogCost) -> list[str]:
    return [report.money(cost.total or 0), *["not all of it fits"] * bool(cost.problem)]


def _text(file: Upload) -> str:
    return documents.one_file(file, ENCODING.get()).document(markup=True).text


@contextmanager
def _progress(doing: str) -> Iterator[Callable[[float, float], object]]:
    bar = st.empty()
    try:
        yield lambda done, total: bar.progress(done / total, doing)
    finally:
        bar.empty()

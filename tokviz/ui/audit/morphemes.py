"""Whether the tokens follow the morphemes, on a list of words whose morphemes are known."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
import streamlit as st

from tokviz.audit.morpheme_lists import Gold, read_gold, sample
from tokviz.audit.morphemes import Attempt, Score, records, score, verdict
from tokviz.audit.run import Audit
from tokviz.engines import Tokenizer
from tokviz.files import Upload
from tokviz.tokenization import LOSS_TO_WARN
from tokviz.ui.audit import data, overview
from tokviz.ui.common import charts, markup, method, page, settings, tokenizers, uploads, widgets
from tokviz.ui.common.chips import pieces_html
from tokviz.ui.common.session import remembered

TOKENIZER = settings.text("morphemes_of", scope=settings.Scope.ADDRESS)
FILE = uploads.files_setting("morpheme-file")
ENCODING = settings.kept("morpheme-encoding", "utf-8")

_LISTED = 8
_METHOD = (
    "Precision is the share of a tokenizer’s boundaries that lie between morphemes, recall the share of "
    "those that it finds, and F1 their harmonic mean. Each word is encoded after a space."
)


def show(_: data.Work, done: Audit) -> None:
    method.note(_METHOD)
    heading = st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        with st.popover("Use your own words", icon=":material/upload_file:"), st.container(width=380):
            uploads.uploader(
                "A word on each line, as un|kind|ness or in SIGMORPHON’s format", _take, key="gold"
            )
            uploads.choose_encoding(ENCODING)
        if FILE.get():
            st.button("Back to the sample words", type="tertiary", on_click=FILE.set, args=((),))
        about = st.container()
    with page.errors_shown():
        gold = remembered("morphemes-gold", (FILE.get(), ENCODING.get()), _gold)
        with about:
            page.caption(f"{gold.description}.")
        scores = _scores(gold, {name: tally.tokenizer for name, tally in done.tallies.items()})
        models = tokenizers.marked_models({name: one.tokenizer for name, one in scores.items()})
        with heading:
            row = charts.conclusion(title := verdict({models[name]: one for name, one in scores.items()}))
        left, right = st.columns(2, gap="medium")
        with left:
            values = {name: [one.precision, one.recall, one.f1] for name, one in scores.items()}
            figure = overview.bar_chart(
                ["Precision", "Recall", "F1"], values, lambda v: f"{v:.2f}", height=250
            )
            charts.show(
                go.Figure(figure).update_traces(textposition="none"),
                slide=figure,
                key="morphemes",
                title=verdict(scores),
                source=f"{gold.description}.",
                caption="Precision, recall and F1 of the boundaries inside words.",
                footer=[f"{gold.description}.", _METHOD],
                rows=records(gold, scores),
                bases={name: one.tokenizer.basis for name, one in scores.items()},
                heading=row,
            )
        with right:
            _figures(scores, models, title)
        _words(scores, models)


def _take(files: list[Upload]) -> None:
    FILE.set((uploads.only_file(files, "only one list is scored"),))


def _gold() -> Gold:
    return read_gold(FILE.get()[0], ENCODING.get()) if FILE.get() else sample()


def _scores(gold: Gold, chosen: Mapping[str, Tokenizer]) -> dict[str, Score]:
    """Each is kept, so that adding a tokenizer scores only that one."""
    known: dict[Tokenizer, Score] = remembered("morphemes-scores", gold, dict)
    for gone in known.keys() - chosen.values():
        del known[gone]
    for name, tokenizer in chosen.items():
        if tokenizer not in known:
            with st.spinner(page.literal(f"Scoring {name}…")):
                known[tokenizer] = score(tokenizer, gold)
    return {name: known[tokenizer] for name, tokenizer in chosen.items()}


def _figures(scores: Mapping[str, Score], models: Mapping[str, str], title: str) -> None:
    rows = [
        [
            markup.plain(models[name] + f", {one.lost:.0%} lost" * (one.lost > LOSS_TO_WARN)),
            *(
                markup.plain(f"{value:.2f}")
                for value in (one.precision, one.recall, one.f1, one.tokens_per_word)
            ),
        ]
        for name, one in scores.items()
    ]
    markup.table(title, ["Tokenizer", "Precision", "Recall", "F1", "Tokens a word"], rows, narrow=True)
    page.caption("More tokens a word make recall easier, so read the two together.")
    tokenizers.explain_bases(one.tokenizer for one in scores.values())


def _words(scores: Mapping[str, Score], models: Mapping[str, str]) -> None:
    one = scores[widgets.select("Best and worst words of", TOKENIZER, models, width=260)]
    lists = [
        ("Best", one.best(_LISTED), "right than wrong"),
        ("Worst", one.worst(_LISTED), "wrong than right"),
    ]
    for column, (title, attempts, rule) in zip(st.columns(2, gap="medium"), lists, strict=True):
        with column:
            if attempts:
                markup.table(
                    f"{title} words", [title, "Morphemes", "Tokens"], map(_row, attempts), narrow=True
                )
            else:
                page.caption(f"No word has more boundaries {rule}.")


def _row(attempt: Attempt) -> Sequence[markup.Html]:
    word = attempt.word
    cuts = (pieces_html(word.parts(places)) for places in (word.boundaries, attempt.boundaries))
    return [markup.plain(word.text), *map(markup.Html, cuts)]

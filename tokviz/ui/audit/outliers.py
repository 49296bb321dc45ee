"""The rows and words worth a look, as lists in which choosing one opens it in the token view."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from tokviz.audit import sentences
from tokviz.audit.figures import most_fragmented, over_limit
from tokviz.audit.run import Audit, Word
from tokviz.cost.context import truncate
from tokviz.text import inert
from tokviz.ui.audit import data
from tokviz.ui.common import components, page, settings, tokenizers, widgets
from tokviz.ui.common.settings import TEXT
from tokviz.ui.common.token_view import encoder, token_view
from tokviz.view.panes import Pane

_LISTS = {"over": "Over the limit", "rows": "Worst rows", "words": "Worst words", "undecoded": "Not decoded"}
LIST = settings.choice("outliers", _LISTS)
TOKENIZER = settings.text("outliers_of", scope=settings.Scope.ADDRESS)

_EXCERPT = 300  # more than fits, so that the list ends a long row with an ellipsis


def outliers(work: data.Work, done: Audit) -> None:
    found, limit = data.overall(done), data.LIMIT.get()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        sentence = st.container()
        kind = widgets.segments("List", LIST, _LISTS)
        costliest = max(found, key=lambda name: found[name].tokens)
        name = widgets.select(
            "Tokenizer", TOKENIZER, list(found), costliest, label_visibility="collapsed", width=150
        )
    tally, figures = done.tallies[name], found[name]
    indices: list[int] = []
    more = ""
    if kind == "over":
        answer, indices = sentences.over_limit(name, figures, limit), over_limit(done, name, limit)
        more = f"The list holds the {len(indices)} longest." * (figures.over_limit > len(indices))
    elif kind == "rows":
        indices = most_fragmented(done, name)
        worst = tally.tokens[indices[0]] / done.rows.characters[indices[0]]
        answer = sentences.fragmented_rows(name, figures, worst)
    elif kind == "words":
        answer = sentences.fragmented_words(name, figures, tally.words)
    else:
        answer, indices = sentences.not_decoded(name, figures), tally.not_decoded
        more = f"The list holds the first {len(indices)}." * ((figures.rows_not_decoded or 0) > len(indices))
    with sentence:
        page.answer(answer)
    if kind == "words" and tally.words:
        show_words(work, done, tally.words, name)
    if indices:
        show_rows(work, done, indices, [name], "outliers")
    if more:
        page.caption(more)


def show_rows(work: data.Work, done: Audit, indices: list[int], names: Sequence[str], key: str) -> None:
    """The list has a count under each of `names`. The view has every tokenizer, with the limit marked."""
    texts = work.texts(indices)
    columns = {
        "Text": [inert(texts[index][:_EXCERPT]) for index in indices],
        "Characters": done.rows.characters[indices].tolist(),
        **{f"Tokens, {inert(name)}": done.tallies[name].tokens[indices].tolist() for name in names},
    }
    index = indices[_choose(done, indices, columns, key)]
    _draw(done, index, texts[index], [_limited(pane) for pane in _panes(done, texts[index])], key)


def show_words(work: data.Work, done: Audit, words: Sequence[Word], name: str) -> None:
    indices = [word.row for word in words]
    columns: dict[str, Sequence[object]] = {
        "Word": [inert(word.text) for word in words],
        "Characters": [word.end - word.start for word in words],
        f"Tokens, {inert(name)}": [word.tokens for word in words],
    }
    word = words[_choose(done, indices, columns, "words")]
    row = work.texts(indices)[word.row]
    space = " " if row.endswith(" ", 0, word.start) else ""  # it is usually part of the word's first token
    text = space + row[word.start : word.end]
    _draw(done, word.row, text, _panes(done, text), "words")


def _choose(done: Audit, indices: list[int], columns: Mapping[str, Sequence[object]], key: str) -> int:
    places = [done.rows.place(index) for index in indices]
    where: dict[str, Sequence[object]] = {"Row": [place.row for place in places]}
    if len(done.rows.parts) > 1:
        where["File"] = [inert(place.file) for place in places]
    if any(place.group != place.file for place in places):
        where["Group"] = [inert(place.group) for place in places]
    table = {**where, **columns}
    lines = list(zip(*table.values(), strict=True))
    chosen = settings.kept(f"audit-{key}-line", (0, 0))
    listing = hash(tuple(lines))
    line = chosen.get()[1] if chosen.get()[0] == listing else 0  # another list starts again at its top

    def keep(message: dict[str, int]) -> None:
        chosen.set((listing, message["line"]))

    data = {"header": list(table), "rows": lines, "chosen": line}
    components.mount("audit_rows", data, key=f"audit-{key}-list", on_message=keep)
    return int(line)


def _panes(done: Audit, text: str) -> list[Pane]:
    return encoder().panes(text, [tokenizers.slot(name) for name in done.tallies])


def _limited(pane: Pane) -> Pane:
    if pane.result is None:
        return pane
    cut = truncate(pane.result, data.LIMIT.get())
    return replace(pane, cuts=cut.cuts, muted=cut.muted, muted_label="Over the limit")


def _draw(done: Audit, index: int, text: str, panes: list[Pane], key: str) -> None:
    place = done.rows.place(index)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.caption(f"{place.file}, row {place.row:,}. Choose another line above to see its tokens.")
        if st.button("Open in Compare", icon=":material/open_in_new:", type="tertiary"):
            TEXT.set(text)
            page.go("compare")
    token_view(panes, key=f"audit-{key}", height=200)

"""The rows and words worth a look, as lists in which choosing one opens it in the token view."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np
import streamlit as st

from tokviz.audit import sentences
from tokviz.audit.cells import Chat, Strings
from tokviz.audit.figures import most_fragmented, over_limit
from tokviz.audit.framing import Counted
from tokviz.audit.run import Audit
from tokviz.audit.tally import Tally, Word
from tokviz.chat import Conversation
from tokviz.chat.base import ChatFormat
from tokviz.cost.context import truncate
from tokviz.errors import InputError
from tokviz.text import edges_of, inert
from tokviz.tokenization import Tokenization
from tokviz.ui.audit import data
from tokviz.ui.common import components, page, settings, tokenizers, widgets
from tokviz.ui.common.settings import TEXT
from tokviz.ui.common.token_view import encoder, token_view
from tokviz.view.panes import Pane

_LISTS = {"over": "Over the limit", "rows": "Worst rows", "words": "Worst words", "undecoded": "Not decoded"}
LIST = settings.choice("outliers", _LISTS)
TOKENIZER = settings.text("outliers_of", scope=settings.Scope.ADDRESS)

_PAGE = 100
_ID_CHARACTERS = 40
_EXCERPT = 300  # more than fits, so that the list ends a long row with an ellipsis


def outliers(work: data.Work, done: Audit) -> None:
    found, limit = data.overall(done), data.LIMIT.get()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        sentence = st.container()
        kind = widgets.segments("List", LIST, _LISTS)
        costliest = max(found, key=lambda name: found[name].tokens)
        models = tokenizers.model_names(found)
        name = widgets.select(
            "Tokenizer", TOKENIZER, models, costliest, label_visibility="collapsed", width=150
        )
    tally, figures = done.tallies[name], found[name]
    indices: list[int] = []
    more = ""
    if kind == "over":
        answer = sentences.over_limit(done.label(name), figures, limit)
        indices = over_limit(done, name, limit, figures.over_limit)
    elif kind == "rows":
        indices = most_fragmented(done, name)
        worst = tally.text_tokens[indices[0]] / done.rows.characters[indices[0]]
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
    indices = _page_of(indices, key)
    texts = work.texts(done, indices)
    columns = {
        "Text": [inert(texts[index][:_EXCERPT]) for index in indices],
        "Characters": done.rows.characters[indices].tolist(),
        **{
            f"Tokens, {inert(page.by_model(name))}": done.tallies[name].tokens[indices].tolist()
            for name in names
        },
    }
    index = indices[_choose(work, done, indices, columns, key)]
    panes = [
        _limited(_as_counted(pane, texts[index], done.tallies[pane.name], index))
        for pane in _panes(done, texts[index])
    ]
    _draw(done, index, texts[index], panes, key)


def _page_of(indices: list[int], key: str) -> list[int]:
    if len(indices) <= _PAGE:
        return indices
    chosen = settings.kept(f"audit-{key}-page", (0, 1))
    listing, pages = hash(tuple(indices)), -(-len(indices) // _PAGE)
    number: settings.Derived[Any] = settings.Derived(
        f"audit-{key}-page-number",
        lambda: chosen.get()[1] if chosen.get()[0] == listing else 1,
        lambda value: chosen.set((listing, min(value or 1, pages))),
    )
    start = (number.get() - 1) * _PAGE
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.caption(
            f"Rows {start + 1:,} to {min(start + _PAGE, len(indices)):,} of {len(indices):,}, longest first. "
            "Export has every row’s counts."
        )
        with st.container(
            horizontal=True, vertical_alignment="center", gap="small", width="content", wrap=False
        ):
            st.caption("Page", width="content")
            widgets.optional_count("Page", number, min_value=1, label_visibility="collapsed", width=150)
    return indices[start : start + _PAGE]


def _as_counted(pane: Pane, text: str, tally: Tally, index: int) -> Pane:
    """A conversation in its template, and a list as its strings' own tokens."""
    if not isinstance(text, Strings) or pane.result is None:
        return pane
    if isinstance(text, Chat) and (framing := tally.framing):
        if framing.counted[index] == Counted.TEMPLATE:
            form, chat = cast(ChatFormat, framing.frame), cast(Conversation, text.conversation)
            with suppress(InputError):  # it may be too long to draw
                return replace(pane, result=form.sequence(chat), note="In its chat template.")
        framed = f"; about {framing.tokens[index]:,} in all" * bool(
            framing.counted[index] == Counted.ESTIMATE
        )
        pane = replace(pane, note=f"The messages’ text alone{framed}.")
    if not tally.tokenizer.has_vocabulary:  # its IDs hold for one text only
        return replace(
            pane, caveat=f"{pane.caveat} The audit leaves out the line breaks between the texts.".lstrip()
        )
    return replace(pane, result=_end_to_end(tally.tokenizer.batch_encode(text.pieces)))


def _end_to_end(results: Sequence[Tokenization]) -> Tokenization:
    starts = edges_of(np.array([len(result.text) for result in results]))

    def joined(field: str, shifted: bool = True) -> Any:
        parts = zip((getattr(result, field) for result in results), starts, strict=False)
        return np.concatenate([part + start if shifted else part for part, start in parts])

    return replace(
        results[0],
        text="".join(result.text for result in results),
        ids=joined("ids", shifted=False),
        kinds=joined("kinds", shifted=False),
        starts=joined("starts"),
        ends=joined("ends"),
        dropped=joined("dropped"),
    )


def show_words(work: data.Work, done: Audit, words: Sequence[Word], name: str) -> None:
    indices = [word.row for word in words]
    columns: dict[str, Sequence[object]] = {
        "Word": [inert(word.text) for word in words],
        "Characters": [word.end - word.start for word in words],
        f"Tokens, {inert(page.by_model(name))}": [word.tokens for word in words],
    }
    word = words[_choose(work, done, indices, columns, "words")]
    row = work.texts(done, indices)[word.row]
    space = " " if row.endswith(" ", 0, word.start) else ""  # it is usually part of the word's first token
    text = space + row[word.start : word.end]
    _draw(done, word.row, text, _panes(done, text), "words")


def _choose(
    work: data.Work, done: Audit, indices: list[int], columns: Mapping[str, Sequence[object]], key: str
) -> int:
    places = [done.rows.place(index) for index in indices]
    where: dict[str, Sequence[object]] = {"Row": [place.row for place in places]}
    if ids := work.ids(done, indices):
        where["ID"] = [inert(ids[index][:_ID_CHARACTERS]) for index in indices]
    if len(done.rows.parts) > 1 or done.rows.parts[0].folder:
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
            TEXT.set(str(text))
            page.go("compare")
    is_one_text = len({pane.result.text for pane in panes if pane.result is not None}) < 2
    token_view(panes, key=f"audit-{key}", height=200, compare=is_one_text)

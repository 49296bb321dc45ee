"""Small pieces of HTML that hold users' text. All of it is spelled out and escaped here."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Literal, NewType

import streamlit as st

from tokviz.text import inert
from tokviz.tokenization import Change
from tokviz.ui.common.terms import explained
from tokviz.unicode.characters import code, labels, spelled_out

Html = NewType("Html", str)

MOST_MARKED = 40
_CONTEXT = 36
_MOST_CODES = 4
_LONGEST_PASSAGE = 600


def plain(text: object) -> Html:
    return Html(escape(inert(str(text))))


def remark(text: str) -> Html:
    return Html(f'<span class="tv-caption">{plain(text)}</span>')


def numbers(counts: Mapping[str, int]) -> list[Html]:
    return [plain(f"{count:,}") for count in counts.values()]


def briefs(lines: Iterable[tuple[str, str]]) -> None:
    items = "".join(f"<li><b>{explained(heading)}:</b> {plain(text)}</li>" for heading, text in lines)
    st.html(f'<ul class="tv-briefs">{items}</ul>')


def table(
    title: str,
    header: Sequence[str],
    rows: Iterable[Sequence[Html]],
    *,
    counts: bool = False,
    narrow: bool = False,
) -> None:
    """The first cell of each row is its heading.

    The second has room for text, unless the table is `narrow`. With `counts`, it takes all the spare width.
    """
    _table(title, header, rows, "tv-counts" * counts + " tv-narrow" * narrow)


def figures(
    title: str, header: Sequence[str], rows: Iterable[Iterable[str]], *, then_text: bool = False
) -> None:
    """A short table of figures, but for its first column and, with `then_text`, its last.

    `st.dataframe` would have the browser run 1.2 MB more of scripts.
    """
    cells = (list(map(plain, row)) for row in rows)
    _table(title, header, cells, "tv-narrow tv-figures" + " tv-then-text" * then_text)


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[Html]], classes: str) -> None:
    head = "".join(f'<th scope="col">{explained(cell)}</th>' for cell in header)
    body = "".join(
        f'<tr><th scope="row">{first}</th>{"".join(f"<td>{cell}</td>" for cell in rest)}</tr>'
        for first, *rest in rows
    )
    st.html(
        f'<div class="tv-grid {classes}" role="region" aria-label="{plain(title)}" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def marked(
    text: str, changes: Sequence[Change], side: Literal["before", "after"], *, codes: bool = False
) -> Html:
    """One version of a text with what changes marked, and long unchanged stretches left out.

    `codes` puts code points under each mark, for changes that cannot be seen.
    """
    parts: list[str] = []
    done = 0
    tag = "del" if side == "before" else "ins"
    for start, end, replacement in changes[:MOST_MARKED]:
        parts.append(_context(text[done:start], head=bool(parts)))
        if part := text[start:end] if side == "before" else replacement:
            points = " ".join(code(char)[2:] for char in part[:_MOST_CODES]) + "…" * (len(part) > _MOST_CODES)
            under = f"<small>{points}</small>" if codes else ""
            shown = plain(spelled_out(part, 48 if part.isprintable() else 12).replace(" ", "·"))
            parts.append(f'<{tag} title="{plain(labels(part))}">{shown}{under}</{tag}>')
        done = end
    more = len(changes) >= MOST_MARKED and done < len(text)
    parts.append(Html("…") if more else plain(spelled_out(text[done:], _CONTEXT * (2 if changes else 4))))
    return Html(f'<bdi class="tv-marked">{"".join(parts)}</bdi>')


def in_place(text: str, change: Change) -> Html:
    """One change, old and new together, between the words around it on its line."""
    start, end, replacement = change
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    after = text[end : end + _CONTEXT + 1].partition("\n")[0]
    parts = (("del", text[start:end]), ("ins", replacement))
    marks = "".join(f"<{tag}>{plain(spelled_out(part, 4 * _CONTEXT))}</{tag}>" for tag, part in parts if part)
    lead = "…" * (len(before) == _CONTEXT) + spelled_out(before)
    return Html(
        f'<bdi class="tv-marked tv-struck">{plain(lead)}{marks}{plain(spelled_out(after, _CONTEXT))}</bdi>'
    )


def before_and_after(text: str, changes: Sequence[Change], *, is_whole: bool) -> None:
    """Both versions in their own lines. Unless the changes are the whole of them, it ends after the last."""
    sides = []
    for title, tag in (("Before", "del"), ("After", "ins")):
        parts, done = [], 0
        for start, end, replacement in changes:
            part = text[start:end] if tag == "del" else replacement
            parts += [_lines(text[done:start]), f"<{tag}>{_lines(part, '↵')}</{tag}>" * bool(part)]
            done = end
        parts.append(_lines(text[done:]) if is_whole else Html("…"))
        sides.append(
            f'<section><b>{title}</b><div class="tv-marked" role="region" aria-label="{title}" tabindex="0">'
            f"{''.join(parts)}</div></section>"
        )
    st.html(f'<div class="tv-versions">{"".join(sides)}</div>')


def _lines(text: str, line_end: str = "") -> Html:
    if len(text) > _LONGEST_PASSAGE + 3:
        text = f"{text[: _LONGEST_PASSAGE // 2]} … {text[-_LONGEST_PASSAGE // 2 :]}"
    return Html(f"{line_end}\n".join(plain(spelled_out(line, len(line))) for line in text.split("\n")))


def _context(text: str, *, head: bool) -> str:
    if len(text) <= 2 * _CONTEXT:
        return plain(spelled_out(text, len(text)))
    return plain(f"{spelled_out(text[:_CONTEXT]) * head} … {spelled_out(text[-_CONTEXT:])}")

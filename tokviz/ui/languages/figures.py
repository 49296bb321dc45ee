"""What the page's charts have in common."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from tokviz.exports import Rows
from tokviz.languages.premium import Premium, Premiums
from tokviz.text import counted
from tokviz.ui.common import charts, tokenizers, widgets
from tokviz.ui.common.languages import footnote
from tokviz.ui.common.settings import Setting


def show(
    figure: go.Figure,
    found: Premiums,
    *,
    key: str,
    title: str,
    rows: Rows,
    note: str = "",
    left_out: str = "",
    footer: str = "",
    **options: Any,
) -> list[dict[str, Any]]:
    """A chart that names its corpus and tokenizers. `note` says how to read it on the page."""
    corpus = (
        "" if found.corpus.is_bundled else f"Counted on {found.corpus.description}."
    )  # or its caveat says
    return charts.show(
        figure,
        key=key,
        title=title,
        source=" ".join(filter(None, [f"Counted on {found.corpus.description}.", found.baseline, left_out])),
        caption=" ".join(filter(None, [note, left_out, corpus, found.caveat])),
        footer=[found.source, footer, footnote(found)],
        bases={name: found.basis(name) for name in found.tokenizers},
        rows=rows,
        **options,
    )


def hover(row: Premium, unit: str) -> str:
    heading = f"<b>{charts.plain(row.language.name)}</b> under {charts.plain(row.tokenizer)}"
    lines = [f"{row.tokens:,} tokens on {counted(row.segments, unit)}"]
    if row.premium is None:
        lines.insert(0, row.status)
    else:
        lines.insert(0, f"{row.premium:.2f}×{interval(row)}")
    if row.lost:
        lines.append(f"{row.lost:.1%} of the text lost")
    return "<br>".join([heading, *lines, *filter(None, [row.language.note])])


def interval(row: Premium) -> str:
    return "" if row.low is None else f" (95% interval {row.low:.2f} to {row.high:.2f})"


def choose_among(label: str, setting: Setting[str], names: Sequence[str], default: int = 0) -> str:
    """One of the tokenizers that have figures."""
    options = {name: f"{label}: {tokenizers.label(name)}" for name in names}
    return widgets.select(label, setting, options, names[default], label_visibility="collapsed")

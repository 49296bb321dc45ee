"""The Slide control: a headline to edit, and the downloads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from tokviz.slides import Chart, Slide, drawing, powerpoint_file, source_lines
from tokviz.text import inert, listed, renamed
from tokviz.tokenization import Basis
from tokviz.ui.common import page, settings, tokenizers, widgets

_LONGEST_HEADLINE = 300
_BASES = {
    Basis.RECONSTRUCTED: "counted by a third party's model of an unpublished tokenizer.",
    Basis.ASSUMED: "counted as an earlier model of its family, which its publisher has not confirmed.",
    Basis.ESTIMATE: "its tokenizer is unknown, and the true count can lie well outside the range.",
    Basis.REPORTED: "the count was entered as the provider reported it.",
}


def compose(
    chart: Chart, title: str, source: str, remark: str, notes: Sequence[str], bases: Mapping[str, Basis]
) -> Slide:
    """A slide that calls tokenizers by their models, and marks each count that is not exact."""
    models = tokenizers.model_names(bases)
    marked = {name: basis.marked(models[name]) for name, basis in bases.items()}
    in_prose, chart = tokenizers.in_prose(models), chart.reworded(tokenizers.labeller(bases))
    unnamed = [label for label in marked.values() if not any(label in name for name in chart.names)]
    remark = " ".join(
        filter(None, [f"Model{'s' * bool(unnamed[1:])}: {listed(unnamed)}." if unnamed else "", remark])
    )
    pairs = [f"{name} for {model}" for name, model in models.items() if name != model]
    notes = [
        *notes,
        f"Tokenizers: {listed(pairs)}." if pairs else "",
        *(f"{marked[name]}: {_BASES[basis]}" for name, basis in bases.items() if basis.mark),
    ]
    lines = source_lines(inert(renamed(source, in_prose)), inert(remark))
    return Slide(inert(renamed(title, in_prose)), chart, lines, [inert(note) for note in notes if note])


def control(slide: Slide, *, key: str) -> None:
    with st.popover("Slide", icon=":material/download:", key=f"slide-{key}"):
        words = headline(slide.headline, (slide.chart, slide.source), key=key)
        notes = [f"Computed conclusion: {slide.headline}"] * (words != slide.headline) + [*slide.notes]
        edited = replace(slide, headline=words, notes=notes)
        with st.container(horizontal=True, gap="small"):
            data = {"label": "PNG", "file": f"tokviz-{key}.png", "slide": drawing(edited)}
            page.saving_button("slides/chart", data, key=f"png-{key}")
            page.download(
                "PowerPoint", f"tokviz-{key}.pptx", lambda: powerpoint_file(edited), key=f"pptx-{key}"
            )
        page.caption("PowerPoint has a chart that you can edit, and the assumptions in its notes.")


def headline(computed: str, figures: object, *, key: str) -> str:
    """The user's headline, for as long as the figures are those that it was written for."""
    subject = hash((computed, repr(figures)))
    edit = settings.kept(f"headline-{key}", (subject, ""))
    written_for, own = edit.get()
    shown = own if own and written_for == subject else computed

    def store(entry: str) -> None:
        words = inert(" ".join(entry.split()))
        edit.set((subject, "" if words == computed else words))

    field = settings.Derived(edit.param, lambda: shown, store)
    widgets.paragraph("Headline", field, max_chars=max(_LONGEST_HEADLINE, len(computed)), width=440)
    if own and written_for != subject:
        with st.container(width=440):
            page.notice(
                f"The figures have changed, so the headline is the computed one again. Yours was “{own}”"
            )
    return shown

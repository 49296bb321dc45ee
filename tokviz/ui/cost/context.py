"""The Context tab: what a token limit keeps, of one document in each language or of the user's own text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from tokviz.chat.formats import stand_in_for
from tokviz.cost import context
from tokviz.cost.context import Fit, Keep, Truncation, Usage, truncations
from tokviz.cost.prices import MAX_TOKENS, Model
from tokviz.engines import Tokenizer
from tokviz.languages.corpus import declaration
from tokviz.languages.tags import Language
from tokviz.text import counted, listed
from tokviz.tokenization import Basis
from tokviz.ui.common import (
    charts,
    documents,
    language_pickers,
    markup,
    page,
    pickers,
    settings,
    tokenizers,
    widgets,
)
from tokviz.ui.common.languages import chosen_premiums, corpus_in_use
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import TEXT
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.token_view import encoder, live_token_view, token_view
from tokviz.ui.common.tokenizers import Slot
from tokviz.ui.cost.scenario import chosen_models
from tokviz.view.panes import Pane

_DOCUMENTS = {"parallel": "Each language", "own": "Your text"}

DOCUMENT = settings.choice("document", _DOCUMENTS)
LIMIT = settings.number("limit", 1024, 0, MAX_TOKENS)
OWN_LIMIT = settings.optional_number("own_limit", 0, MAX_TOKENS)
_VERSION_1_LIMIT = 16
TOKENIZER = settings.text("fit_with", scope=settings.Scope.ADDRESS)

LANGUAGE = settings.text("fit_in", scope=settings.Scope.ADDRESS)
_PROGRESS_STEP = 25

KEEP = settings.choice("keep", [keep.value for keep in Keep])
_PARTS = {"start": "the start", "end": "the end", "both": "both ends"}
_EXCERPT = 14


def show() -> None:
    with (row := st.container(horizontal=True, vertical_alignment="bottom", gap="small")):
        document = widgets.segments("Document", DOCUMENT, _DOCUMENTS, label_visibility="visible")
    if document == "own":
        if session().defaults == "1" and OWN_LIMIT.get() is None and OWN_LIMIT.param not in session().written:
            OWN_LIMIT.set(_VERSION_1_LIMIT)
        with row:
            widgets.optional_count(
                "Token limit", OWN_LIMIT, placeholder="None", step=4, width=160, max_value=MAX_TOKENS
            )
            parts = {key: part.capitalize() for key, part in _PARTS.items()}
            keep = widgets.segments(
                "Keep", KEEP, parts, label_visibility="visible", disabled=OWN_LIMIT.get() is None
            )
            documents.opener(TEXT)
        pickers.choose_tokenizers()
        _own_text(OWN_LIMIT.get(), Keep(keep))
    else:
        with row:
            limit = widgets.number("Token limit", LIMIT, step=256, width=160)
            name = pickers.choose_one("Tokenizer", TOKENIZER)
        language_pickers.choose_languages()
        _each_language(name, limit)


def _each_language(name: str, limit: int) -> None:
    tokenizer = tokenizers.ready([name]).get(name)
    found = chosen_premiums([name], pivot=corpus_in_use([name]).english) if tokenizer else None
    if tokenizer is None or found is None:
        return
    matches = {language: declaration().match(language.tag) for language in found.languages}
    usable = {language: match for language, match in matches.items() if match and not match.fault}
    fits = _fits(tokenizer, list(dict.fromkeys(usable.values())), limit)
    model = tokenizers.model_names([name])[name]
    title = context.conclusion(fits, "the UDHR", model, limit)
    ranking = context.ranked(fits)
    heading = charts.conclusion(title)
    if not ranking:
        return
    left_out = {
        "Cannot be encoded": [one.language.name for one in fits if one.documents is None],
        "No reliable translation": [language.name for language in matches if language not in usable],
    }
    chart, passage = st.columns(2, gap="medium")
    with chart:
        source = f"Counted on {declaration().description}."
        notes = [f"{why}: {listed(names)}." for why, names in left_out.items() if names]
        charts.show(
            _figure(ranking, name),
            key="context",
            title=title,
            source=source,
            caption=" ".join([source, *notes]),
            bases={name: tokenizer.basis},
            rows=[context.record(one, limit) for one in fits],
            heading=heading,
        )
    with passage:
        _passage([one for one, _ in ranking], name)
        if sizes := [
            f"{one.label} {format(one.context, ',') if one.context else 'unknown'}" for one in chosen_models()
        ]:
            page.caption(f"Your models’ contexts, in tokens: {'; '.join(sizes)}. Edit them under Cost.")


def _fits(tokenizer: Tokenizer, languages: Sequence[Language], limit: int) -> list[Fit]:
    bar, fits = st.empty(), []
    for done, language in enumerate(languages, start=1):
        fits.append(context.fit(declaration(), tokenizer, language, limit))
        if done % _PROGRESS_STEP == 0:
            bar.progress(done / len(languages), "Cutting each translation")
    bar.empty()
    return fits


def _figure(ranking: Sequence[tuple[Fit, float]], name: str) -> go.Figure:
    shares = [share for _, share in ranking]
    bars = go.Bar(
        x=shares,
        text=[context.amount(share) for share in shares],
        hovertext=[f"{one.result.count:,} tokens in all" for one, _ in ranking],
        marker_color=charts.colour(name),
        orientation="h",
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hoverinfo="text",
    )
    names, span = [one.language.name for one, _ in ranking], [0, max(1.0, 1.12 * max(shares))]
    if max(shares) > 2:
        return charts.rows_figure([bars], names, "Times that the document fits", range=span)
    return charts.rows_figure([bars], names, "Share of the document that fits", range=span, tickformat=".0%")


def _passage(fits: Sequence[Fit], name: str) -> None:
    by_tag = {one.language.tag: one for one in fits}
    names = {tag: one.language.name for tag, one in by_tag.items()}
    tag = widgets.select("See the cut in", LANGUAGE, names, fits[-1].language.tag)
    result, cut = by_tag[tag].result, by_tag[tag].cut
    note = "All of it fits." if cut.fits else f"The first {cut.tokens:,} fit."
    pane = _with_cut(Pane(name, result, tokenizers.title(name), lang=tag), cut)
    token_view([replace(pane, note=note)], key="context", height=250, compare=False)


@st.fragment
def _own_text(limit: int | None, keep: Keep) -> None:
    text = text_box(lines=3)
    documents.remark(TEXT, text)
    slots, models = tokenizers.chosen(), chosen_models()
    panes = encoder().panes(text, [*slots, *map(_counter, models)])
    shown, priced = panes[: len(slots)], panes[len(slots) :]
    if limit is None:
        _contexts(models, priced)
        live_token_view(shown, key="own-text", height=150, compare=False)
    else:
        _cuts(shown, limit, keep)
        _contexts(models, priced)


def _counter(model: Model) -> Slot:
    """Its own tokenizer, or a stand-in."""
    own = tokenizers.slot(model.tokenizer) if model.tokenizer else None
    return own if own and own.tokenizer else tokenizers.slot(stand_in_for(model.key))


def _contexts(models: Sequence[Model], panes: Sequence[Pane]) -> None:
    usages, names = [], [model.name for model in models]
    for model, pane in zip(models, panes, strict=True):
        if pane.result is not None:
            is_own = pane.name == model.tokenizer
            basis = model.basis.or_less_sure(pane.result.basis) if is_own else Basis.ESTIMATE
            name = model.name if names.count(model.name) == 1 else model.label
            usages.append(Usage(basis.marked(name), pane.result.count, model.context))
    if not usages:
        return
    page.answer(context.whether_it_fits(usages))
    rows = [
        (
            name,
            f"{tokens:,}",
            *((f"{size:,}", f"{size - tokens:,}".replace("-", "−")) if size else ("unknown", "")),
        )
        for name, tokens, size in usages
    ]
    markup.figures("The text in each context", ["Model", "Tokens", "Context", "Left for the rest"], rows)
    page.caption("The reply must fit too. Choose these models, and edit their context sizes, under Cost.")


def _cuts(panes: Sequence[Pane], limit: int, keep: Keep) -> None:
    ways = {pane.name: truncations(pane.result, limit) for pane in panes if pane.result is not None}
    cuts = {name: found[keep] for name, found in ways.items()}
    names = tokenizers.model_names(ways)
    models = {
        pane.name: pane.result.basis.marked(names[pane.name]) for pane in panes if pane.result is not None
    }
    page.answer(_verdict({models[name]: cut for name, cut in cuts.items()}, limit, keep))
    live_token_view(
        [_with_cut(pane, cuts[pane.name]) if pane.name in cuts else pane for pane in panes],
        key="own-text",
        height=150,
        compare=False,
    )
    if not all(cut.fits for cut in cuts.values()):
        header = ["Model", *(f"Keeping {_PARTS[way]} loses" for way in Keep)]
        rows = [
            list(map(markup.plain, [models[name], *(_loss(found[way]) for way in Keep)]))
            for name, found in ways.items()
        ]
        markup.table("What each way of truncating loses", header, rows)


def _with_cut(pane: Pane, cut: Truncation) -> Pane:
    note = "All of it fits." if cut.fits else f"Keeps {cut.tokens:,}."
    return replace(
        pane,
        muted=cut.muted,
        muted_label="cut off",
        cuts=cut.cuts,
        reveal=cut.cuts[0] if cut.cuts else 0,
        note=f"{note} {pane.note}".strip(),
    )


def _verdict(cuts: Mapping[str, Truncation], limit: int, keep: Keep) -> str:
    if not cuts:
        return "Choose a tokenizer above."
    if all(cut.fits for cut in cuts.values()):
        return f"The whole text fits in {counted(limit, 'token')} with every model here."
    losses = {name: cut.end - cut.start for name, cut in cuts.items()}
    least, most = min(losses, key=losses.__getitem__), max(losses, key=losses.__getitem__)
    opening = f"Keeping {_PARTS[keep]} in {counted(limit, 'token')} loses {losses[most]:,} of "
    opening += counted(len(cuts[most].text), "character")
    if losses[least] == losses[most]:
        return f"{opening}."
    return f"{opening} with {most}, and {f'{losses[least]:,}' if losses[least] else 'none'} with {least}."


def _loss(cut: Truncation) -> str:
    if cut.fits:
        return "nothing"
    lost = cut.removed
    excerpt = lost if len(lost) <= 2 * _EXCERPT else f"{lost[:_EXCERPT]} … {lost[-_EXCERPT:]}"
    return f"{max(1 - cut.share, 0.01):.0%}: {excerpt}"

"""Under-trained tokens, and how a model's embeddings reach this computer."""

import math

import plotly.graph_objects as go
import streamlit as st
from rich import filesize

from tokviz.catalog import jobs
from tokviz.catalog.embeddings import Embeddings
from tokviz.catalog.hub_embeddings import Download, HubModel
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.text import counted, listed
from tokviz.tokenization import Basis
from tokviz.ui.common import charts, page, pickers, settings, tokenizers, widgets
from tokviz.ui.common.chips import chip_html
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import remembered, session
from tokviz.ui.vocabulary import lists
from tokviz.vocabulary import search
from tokviz.vocabulary.index import SPECIAL
from tokviz.vocabulary.search import id_ranges, visible
from tokviz.vocabulary.undertrained import (
    BIN_WIDTH,
    TOP,
    Ranking,
    Suspect,
    gpt2_ranking,
    has_own_weights,
    in_file,
    is_shipped,
    on_hub,
    rank,
    reference_ids,
)

TOKENIZER = settings.text("model_of", "gpt2", settings.Scope.ADDRESS)
REFERENCE = settings.text("reference", scope=settings.Scope.ADDRESS)
WORDS_ONLY = settings.switch("words_only", True)

_CAVEAT = "These are candidates: only prompting the model confirms one."

REPO = settings.text("weights", scope=settings.Scope.ADDRESS)
PATH = settings.kept("weights_path", "")  # so that no link reads a file
_OFFERED: settings.Setting[Download | None] = settings.kept("embeddings-download", None)
_LAST_CHOSEN: settings.Setting[tuple[str, ...] | None] = settings.kept("undertrained-last-chosen", None)


def show() -> None:
    _follow_chosen()
    st.subheader("Under-trained (glitch) tokens", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = pickers.choose_one("Tokenizer", TOKENIZER)
        widgets.line(
            "Reference IDs",
            REFERENCE,
            placeholder="Such as 3, 10-16",
            help="Tokens that the model never saw in training. Bytes that UTF-8 never uses are the default.",
        )
        _choose_model()
        widgets.toggle("Words only", WORDS_ONLY, help="Hide bytes, controls, symbols and special tokens.")
    _explain_if_not_chosen(name)
    with page.errors_shown():
        if ranking := _ranking(name):
            _result(name, ranking)


def _follow_chosen() -> None:
    """When the chosen tokenizers change, move to the first with weights, unless the user picked another.

    A link to this tab opens on what it names, which is GPT-2 if it names none.
    """
    before, chosen = _LAST_CHOSEN.get(), tokenizers.CHOSEN.get() or ()
    _LAST_CHOSEN.set(chosen)
    is_first_run = not session().in_view
    is_picked = (
        TOKENIZER.get() not in (TOKENIZER.default, *(before or ())) or REFERENCE.get() or _model_is_named()
    )
    if chosen != before and TOKENIZER.get() not in chosen and not (is_first_run or is_picked):
        TOKENIZER.set(next(filter(has_own_weights, chosen), TOKENIZER.default))


def _explain_if_not_chosen(name: str) -> None:
    chosen = [slot.name for slot in tokenizers.chosen()]
    if not chosen or name in chosen:
        return
    models = tokenizers.model_names(dict.fromkeys([name, *chosen]))
    possible = [models[one] for one in chosen if has_own_weights(one)]
    others = [models[one] for one in chosen if not has_own_weights(one)]
    sentences = {
        f"This is {models[name]}, whose ranking comes with tokviz.": is_shipped(name),
        f"This is {models[name]}, as set under Tokenizer.": not is_shipped(name),
        f"A ranking needs a model's weights, and tokviz has no source for those of {listed(others)}.": others,
        f"Under Tokenizer, you can choose {listed(possible)}.": possible,
    }
    page.notice(" ".join(sentence for sentence, applies in sentences.items() if applies))


def _ranking(name: str) -> Ranking | None:
    given = id_ranges(REFERENCE.get())
    if is_shipped(name) and not (given or _model_is_named()):
        return gpt2_ranking()
    if not (tokenizer := tokenizers.ready([name]).get(name)):
        return None
    try:
        references = reference_ids(tokenizer, given)
    except InputError as error:
        page.notice(str(error), "warning")
        rows = search.by_text(tokenizer, "", SPECIAL)
        lists.show({name: tokenizer}, {name: rows}, key="special", note="Its special tokens, with their IDs.")
        return None
    if not (embeddings := _embeddings(tokenizer)):
        return None
    question = tokenizer.fingerprint, embeddings, embeddings.path.stat().st_mtime, references
    with st.spinner("Comparing every embedding…"):
        return remembered("undertrained", question, lambda: rank(tokenizer, embeddings, references, TOP))


def _result(name: str, ranking: Ranking) -> None:
    words = [candidate for candidate in ranking.candidates if candidate.wordlike]
    shown = words if WORDS_ONLY.get() and words else list(ranking.candidates)
    first = f"“{visible(shown[0].text, 40)}”"
    title = (
        f"The most suspect {'word' if shown is words else 'entry'} is {first}, at a distance of "
        f"{shown[0].score:.3f} from untrained tokens. The median is {ranking.median:.3f}."
    )
    heading = charts.conclusion(title)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        caption = f"{counted(len(shown), 'candidate')}: rank, text, score and ID"
        st.html(f'<div class="tv-panels tv-ranked">{lists.panel(name, caption, map(_item, shown))}</div>')
        page.caption(_CAVEAT)
    with right:
        charts.show(
            _histogram(name, ranking, shown[0].score, first),
            key="undertrained",
            title=title,
            source=ranking.source,
            footer=[_CAVEAT],
            bases={name: Basis.OWN},  # the embeddings are the model's own
            rows=ranking.rows(),
            heading=heading,
        )


def _item(candidate: Suspect) -> str:
    return (
        f'<li><span class="tv-id">{candidate.rank}</span>{chip_html(candidate.text)}'
        f'<span class="tv-score">{candidate.score:.4f}</span><span class="tv-id">{candidate.id}</span></li>'
    )


def _histogram(name: str, ranking: Ranking, score: float, label: str) -> go.Figure:
    bars = go.Bar(
        x=[(place + 0.5) * BIN_WIDTH for place in range(len(ranking.histogram))],
        y=ranking.histogram,
        marker_color=charts.colour(name),
        hovertemplate="%{y:,} entries near %{x:.3f}<extra></extra>",
    )
    figure = go.Figure(bars, {"height": 340, "bargap": 0.1})
    figure.update_xaxes(title="Distance from tokens that were never trained")
    figure.update_yaxes(type="log", dtick=1, tickformat=",", title="Entries (log scale)")
    place = min(int(score / BIN_WIDTH), len(ranking.histogram) - 1)
    figure.add_annotation(
        x=(place + 0.5) * BIN_WIDTH,
        y=math.log10(max(1, ranking.histogram[place])),  # on a log axis, Plotly places notes by exponent
        text=charts.plain(label),
        xanchor="left",
        arrowcolor=charts.NEUTRAL,
        ax=20,
        ay=-40,
    )
    return figure


def _choose_model() -> None:
    with st.popover("Model", icon=":material/deployed_code:"):
        widgets.line(
            "A repo on the Hub", REPO, placeholder="owner/name; by default, the tokenizer's", width=380
        )
        if permissions().paths:
            widgets.line("Or a .safetensors file or a model's folder on this computer", PATH)


def _model_is_named() -> bool:
    return bool(REPO.get().strip() or PATH.get().strip())


def _embeddings(tokenizer: Tokenizer) -> Embeddings | None:
    """The chosen model's table; None until the user has seen its size and had it downloaded."""
    if permissions().paths and (path := PATH.get().strip().strip('"')):
        return in_file(tokenizer, path)
    if not (model := on_hub(tokenizer, REPO.get().strip())):
        raise InputError(f"{tokenizer.name} comes without a model. Name one under Model.")
    if found := model.on_disk():
        return found
    tokenizers.check_may_download(f"the embeddings of {model.repo}", "tokviz undertrained")
    _offer(model)
    return None


def _offer(model: HubModel) -> None:
    download = _OFFERED.get()
    if download is None or download.model != model:
        page.answer(f"This needs the embedding table of {model.repo}, and no other part of the model.")
        if st.button("Check the download's size", type="primary"):
            with st.spinner("Asking the Hub…"):
                _OFFERED.set(model.look_up())
            st.rerun()
        return
    page.answer(f"The download is {download}.")
    job = jobs.find(download)
    if job is None:
        label = f"Download {filesize.decimal(download.tensor.size)}"
        if st.button(label, type="primary", icon=":material/download:"):
            jobs.start(download)
            st.rerun()
    elif job.result is None:
        tokenizers.show_download(job, key="embeddings", can_stop=True)
    else:  # it has only just ended, or its file has been deleted since
        jobs.forget(download)
        st.rerun()

"""What one request sends: its tokens by part, the sequence itself, and why a provider's count differs."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from tokviz.catalog import catalog, ollama
from tokviz.chat import ChatCount, ChatPart, Conversation, count_chat, explain_gap, other_model, reporter
from tokviz.chat.base import each
from tokviz.chat.formats import has_chat_format
from tokviz.chat.messages import BESIDES_TEXT
from tokviz.cost.prices import MAX_TOKENS, Model
from tokviz.errors import InputError
from tokviz.limits import MAX_TOKENIZERS
from tokviz.text import counted, listed
from tokviz.tokenization import Basis
from tokviz.ui.common import markup, page, settings, tokenizers, widgets
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import remembered, session
from tokviz.ui.common.token_view import token_view
from tokviz.ui.cost import formats
from tokviz.ui.cost.formats import Forms
from tokviz.ui.cost.scenario import ALSO_WITH
from tokviz.view.panes import Pane

REPORTED = settings.optional_number("reported", 0, MAX_TOKENS)


def show(chat: Conversation, models: Sequence[Model], priced: Forms) -> None:
    st.space("xsmall")
    headline = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        others = _choose_others()
        widgets.optional_count("My API reported", REPORTED, placeholder="input tokens", width=190)
    with st.container():
        own = {model.label: priced[model.key] for model in models}
        extra = _formats_of(others)
        forms = own | extra if chat.model else extra | own
        counts = _counts(chat, forms)
        if (reported := REPORTED.get()) is None and chat.usage:
            reported = chat.usage.input
        if reported is not None:
            _explain(reported, chat, forms, counts)
    if not counts:
        return
    with headline:
        lead = reporter(chat, {name: forms[name] for name in counts})
        page.answer(_verdict(*next(pair for pair in counts.items() if lead in (None, pair[0]))))
    if chat.messages[-1].role == "assistant" and not chat.options.get("continue_final_message"):
        page.caption("It ends in a reply. The bill takes that for output; here it is counted as sent.")
    _table(counts, forms)
    if panes := [_pane(name, found) for name, found in counts.items() if found.sequence is not None]:
        token_view(panes[:MAX_TOKENIZERS], key="chat", height=200, compare=False)
    if any(found.estimate for found in counts.values()):
        page.caption(
            "OpenAI, Anthropic and Google do not publish their sequence, so a rule counts it. Its error is "
            "against the counts that the API reported for recorded requests like this one."
        )


def _choose_others() -> list[str]:
    local = ollama.installed() if permissions().paths else []
    own = [name for name, tokenizer in session().own.items() if tokenizer.chat_template]
    published = [name for name, entry in catalog().tokenizers.items() if has_chat_format(entry)]
    return widgets.picker(
        "Also count with",
        ALSO_WITH,
        {name: tokenizers.label(name) for name in (*own, *local, *published, *ALSO_WITH.get())},
        max_selections=MAX_TOKENIZERS,
        accept_new_options=True,
        label_visibility="visible",
        placeholder="A model with no price here: a Hub repo (owner/name), or one of Ollama's",
    )


def _formats_of(names: Sequence[str]) -> Forms:
    forms = {}
    for name, tokenizer in tokenizers.ready(names).items():
        try:
            if form := formats.ready(name, tokenizer, name):
                forms[name] = form
        except InputError as error:
            page.notice(str(error), "warning")
    return forms


def _counts(chat: Conversation, forms: Forms) -> dict[str, ChatCount]:
    def count() -> dict[str, ChatCount | InputError]:
        return {name: next(each(partial(count_chat, form=form), [chat])) for name, form in forms.items()}

    outcomes = remembered("request", (chat, formats.identity(forms)), count)
    for message in dict.fromkeys(str(one) for one in outcomes.values() if isinstance(one, InputError)):
        page.notice(message, "error")
    return {name: one for name, one in outcomes.items() if isinstance(one, ChatCount)}


def _explain(reported: int, chat: Conversation, forms: Forms, counts: Mapping[str, ChatCount]) -> None:
    sure = {name: forms[name] for name in counts if forms[name].basis is not Basis.ESTIMATE}
    name = reporter(chat, sure) if chat.model or next(iter(forms)) in sure else None
    if name is None:
        why = other_model(chat, ()) or "The first model's tokenizer is not on this computer."
        page.notice(f"{reported:,} can be explained only for the model that reported it. {why}", "warning")
        return
    question = reported, chat, name, formats.identity(forms)
    gap = remembered("gap", question, lambda: explain_gap(reported, chat, forms[name]))
    whose = (
        "" if chat.model or len(forms) == 1 else " If another model reported it, name that in the request."
    )
    page.notice(f"{name}: {gap.sentence}{whose}", "note" if gap.terms else "warning")


def _parts(found: ChatCount) -> dict[str, int]:
    parts = {"system prompt": found.system, "messages": found.parts[ChatPart.TEXT] - found.system}
    parts |= {str(part): found.parts[part] for part in (*BESIDES_TEXT, ChatPart.DEFAULT_SYSTEM)}
    return parts | {"framing": found.count - sum(parts.values())}


def _verdict(name: str, found: ChatCount) -> str:
    part, size = max(_parts(found).items(), key=lambda pair: pair[1])
    sentence = f"This request sends {'about ' * found.estimate}{counted(found.count, 'token')} to {name}"
    sentence += f". The largest part is the {part}: {size:,}." if size else "."
    return f"{sentence} Not counted: {listed(found.uncounted)}." if found.uncounted else sentence


def _table(counts: Mapping[str, ChatCount], forms: Forms) -> None:
    def row(name: str, found: ChatCount) -> dict[str, str]:
        basis, error = forms[name].basis, found.error
        method = "A fitted rule" if found.estimate else found.source[0].upper() + found.source[1:]
        return {
            "Model": page.by_model(basis.marked(name)),
            "In all": f"{found.count:,}",
            "Error: median, 90th percentile": f"{error.median:.1%}, {error.p90:.1%}" if error else "",
            "Not counted": ", ".join(found.uncounted),
            **{part.capitalize(): f"{size:,}" for part, size in _parts(found).items()},
            "Counted by": f"A stand-in: {forms[name].tokenizer.name}" if basis is Basis.ESTIMATE else method,
        }

    rows = [row(*pair) for pair in counts.items()]
    header = [name for name in rows[0] if name == "In all" or any(one[name] not in ("", "0") for one in rows)]
    cells = ([one[name] for name in header] for one in rows)
    markup.figures("The request’s tokens, by part", header, cells, then_text=True)


def _pane(name: str, found: ChatCount) -> Pane:
    images = f"Its images add {found.parts[ChatPart.IMAGES]:,}." * bool(found.parts[ChatPart.IMAGES])
    title = tokenizers.title(name) if name in ALSO_WITH.get() else name
    return Pane(name, found.sequence, title, images, muted=found.template_spans, muted_label="template")

"""The whole repair as one step: decode, then fix, with each change shown."""

from collections import Counter

import streamlit as st

from tokviz.text import counted, listed, uncapitalized
from tokviz.ui.common import components, markup, page, tokenizers, widgets
from tokviz.ui.common.markup import Html, marked, plain
from tokviz.ui.common.settings import Derived
from tokviz.ui.common.text_box import after_typing, draft
from tokviz.ui.unicode import inputs
from tokviz.unicode import literals
from tokviz.unicode.cleaning import fixable, kinds_named
from tokviz.unicode.edits import differences
from tokviz.unicode.escapes import NOTATION_NAMES
from tokviz.unicode.findings import Oddity
from tokviz.unicode.inspection import Inspection


def show(pasted: Inspection) -> None:
    with st.spinner("Reading the text…"):
        decoded = inputs.decoded(pasted)
        cleaned = decoded.cleaned(inputs.FIXES.get())
        sentence = _sentence(pasted, decoded, cleaned)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.answer(sentence)
        components.copy_button(
            "Copy clean text", cleaned.text, key="copy-clean", source=draft(inputs.TEXT).stamp
        )
        if cleaned is not pasted:
            st.button(
                "Apply",
                on_click=after_typing(_apply),
                help="Put the clean text in the box. It can be undone.",
            )
        inputs.undo_button()
        _options(pasted, decoded, cleaned)
    _changes(pasted, decoded, cleaned)
    if left := Counter(found.kind for found in cleaned.review.findings if found.fix is not None):
        kinds = listed([f"{uncapitalized(kind.heading)} ({left[kind]:,})" for kind in left])
        page.notice(f"Still in the clean text: {kinds}. Options has a fix for each.", "warning")


def _sentence(pasted: Inspection, decoded: Inspection, cleaned: Inspection) -> str:
    if cleaned is pasted and (findings := pasted.review.findings):
        return f"The clean copy is unchanged, so it still has {counted(len(findings), 'finding')}."
    if cleaned is pasted:
        verdict = "Nothing is left to repair" if inputs.inspected().steps else "Nothing here needs repair"
        kinds = kinds_named({found.kind for found in fixable(pasted.review)})
        offer = listed([uncapitalized(kind.remedy) for kind in kinds])
        return f"{verdict}, but Options can {offer}." if offer else f"{verdict}."
    steps = []
    if decoded is not pasted:
        escapes = listed([NOTATION_NAMES[notation] for notation in pasted.notations]) or "backslashes"
        steps.append(f"decodes {'this string literal' if literals.quotes(pasted.source) else escapes}")
    if fixes := len(fixable(decoded.review, inputs.FIXES.get())):
        steps.append(f"makes {counted(fixes, 'fix', 'fixes')}")
    sentence = f"The clean copy {', then '.join(steps)}"
    if (name := inputs.explained(pasted)) is None:
        return f"{sentence}."
    model = tokenizers.marked_models(pasted.tokenizers)[name]
    return f"{sentence}: {pasted.counts[name]:,} → {counted(cleaned.counts[name], 'token')} with {model}."


def _apply() -> None:
    cleaned = inputs.decoded(inputs.current_inspection()).cleaned(inputs.FIXES.get())
    inputs.replace_text(cleaned.source, "repair", is_decoded=True)


def _decode_only() -> None:
    inputs.replace_text(inputs.decoded(inputs.current_inspection()).source, "decoding", is_decoded=True)


def _options(pasted: Inspection, decoded: Inspection, cleaned: Inspection) -> None:
    # One fix can uncover work for another.
    present = Counter(found.kind for found in fixable(decoded.review))
    present |= Counter(found.kind for found in fixable(cleaned.review))
    if not (present or pasted.decodings.texts):
        return
    with st.popover("Options", icon=":material/tune:", key="repair-options"), st.container(width=360):
        if labels := list(pasted.decodings.texts):
            reading = Derived(
                "read-as", lambda: inputs.reading(pasted), inputs.READING.set, inputs.READING.scope
            )
            widgets.radio("Read the text", reading, [*labels, inputs.AS_PASTED])
        if decoded is not pasted:
            st.button(
                "Decode only",
                on_click=after_typing(_decode_only),
                help="To inspect the faults before they are fixed.",
            )
        for kind in kinds_named(present):
            widgets.toggle(f"{kind.remedy} ({present[kind]:,})", _fix(kind), box=True)
        page.download("Clean text", "tokviz-clean.txt", lambda: cleaned.text.encode())


def _fix(kind: Oddity) -> Derived[bool]:
    def tick(on: bool) -> None:
        inputs.FIXES.set(kinds_named({*inputs.FIXES.get()} - {kind} | ({kind} if on else set())))

    return Derived(f"fix-{kind}", lambda: kind in inputs.FIXES.get(), tick, inputs.FIXES.scope)


def _changes(pasted: Inspection, decoded: Inspection, cleaned: Inspection) -> None:
    """A row for each step, with what the next one changes marked; then any other way to read the text."""
    steps = [
        ("As pasted", pasted, decoded),
        ("As pasted" if decoded is pasted else "Decoded", decoded, cleaned),
    ]
    rows: list[list[Html]] = []
    for title, before, after in steps:
        if after is before:
            continue
        changes = differences(before.source, after.source, markup.MOST_MARKED)
        rows.append(_row(title, marked(before.source, changes, "before"), before))
        if after is cleaned:
            rows.append(_row("Clean", marked(before.source, changes, "after"), after))
    rows += [_rival(pasted, decoded, label) for label in inputs.rivals(pasted)]
    if rows:
        models = tokenizers.marked_models(pasted.tokenizers).values()
        markup.table("The text at each step of its repair", ["Step", "Text", *models], rows)


def _rival(pasted: Inspection, decoded: Inspection, label: str) -> list[Html]:
    other = pasted.decoded(label)
    shown = marked(decoded.source, differences(decoded.source, other.source, markup.MOST_MARKED), "after")
    remark = markup.remark(f"if read {label}: see Options")
    return _row("Or", Html(f"{shown} {remark}"), other)


def _row(title: str, shown: Html, version: Inspection) -> list[Html]:
    return [plain(title), shown, *markup.numbers(version.counts)]

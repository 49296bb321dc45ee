"""The Normalization and Two strings tabs: texts that look the same, and why they differ."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

import streamlit as st

from tokviz.text import listed, runs, spans_mask
from tokviz.tokenization import Change
from tokviz.ui.common import markup, page, tokenizers
from tokviz.ui.common.markup import Html, marked, plain
from tokviz.ui.common.settings import OTHER
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.token_view import live_token_view
from tokviz.ui.unicode import inputs
from tokviz.unicode.characters import labels
from tokviz.unicode.confusables import compare_strings, same_tokens
from tokviz.unicode.edits import differences
from tokviz.unicode.forms import FORMS, OwnNormalizer, changes
from tokviz.unicode.inspection import Inspection
from tokviz.view.panes import Pane

_MOST_CODE_POINTS = 1_000


def normalization(inspection: Inspection) -> None:
    _forms(inspection)
    if inspection.tokenizers:
        markup.table(
            "What each tokenizer's normalizer does",
            ["Tokenizer", "Its own normalizer", "Does decoding give the text back?"],
            [
                [
                    plain(page.by_model(name)),
                    plain(own.summary.capitalize()),
                    _round_trip(inspection.text, own),
                ]
                for name, own in inspection.normalizers.items()
            ],
        )


def _forms(inspection: Inspection) -> None:
    text = inspection.text
    rewrites = {form: list(islice(changes(form, text), markup.MOST_MARKED)) for form in FORMS}
    changing = [form for form in FORMS if rewrites[form]]
    if not changing:
        page.answer(f"{listed(FORMS)} all leave this text as it is.")
    else:
        page.answer(f"{listed(changing)} {'change' if changing[1:] else 'changes'} this text.")
    touched = runs(spans_mask([change[:2] for form in FORMS for change in rewrites[form]], len(text)))
    anywhere = [Change(start, end, "") for start, end in touched.tolist()]
    rows = [
        [plain("Original"), marked(text, anywhere, "before", codes=True), *markup.numbers(inspection.counts)]
    ]
    rows += [
        [
            plain(form),
            marked(text, rewrites[form], "after", codes=True) if rewrites[form] else plain("Unchanged"),
            *(plain(counts[form]) for counts in inspection.form_counts.values()),
        ]
        for form in FORMS
    ]
    models = tokenizers.marked_models(inspection.tokenizers).values()
    markup.table("The normal forms and their tokens", ["Form", "Text", *models], rows)
    if any(len(found) == markup.MOST_MARKED for found in rewrites.values()):
        page.caption(f"The first {markup.MOST_MARKED} changes are marked; the counts are for the whole text.")


def _round_trip(text: str, own: OwnNormalizer) -> Html:
    if own.decoded is None:
        return plain("It has no vocabulary to decode with.")
    if own.round_trip:
        return plain("Yes")
    return Html(f"No: {marked(text, differences(text, own.decoded, markup.MOST_MARKED), 'after')}")


def two_strings(first: Inspection) -> None:
    text = text_box(OTHER, "Second string", lines=1, placeholder="Paste the string that should match")
    second = Inspection(text, first.tokenizers) if text else inputs.decoded(first).cleaned(inputs.FIXES.get())
    if not text:
        if second.source == first.source:
            page.caption("It is compared with the text above, code point by code point and token by token.")
            return
        page.caption("Until you do, the text above is compared with its clean copy.")
    comparison = compare_strings(first.source, second.source)
    page.answer(comparison.verdict)
    if changes := comparison.differences:
        strings, places = st.columns(2, gap="medium")
        with strings:
            _strings(first, second, [marked(first.source, changes, side) for side in ("before", "after")])
        with places:
            _code_points(first.source, changes)
    if name := inputs.explained(first):
        panes = [
            Pane(name, version.results[name], title=f"{order} · {tokenizers.title(name)}")
            for order, version in (("First", first), ("Second", second))
        ]
        reveal = changes[0].start if changes else None
        live_token_view(panes, key="two-strings", view="tokens", height=160, reveal=reveal, compare=False)


def _code_points(text: str, changes: Sequence[Change]) -> None:
    def pairs() -> Iterator[tuple[str, str, str]]:
        for start, end, replacement in changes:
            for at, (ours, theirs) in enumerate(
                zip_longest(text[start:end], replacement, fillvalue=""), start
            ):
                if ours != theirs:
                    yield f"{min(at, end):,}", labels(ours), labels(theirs)

    rows = [list(map(plain, pair)) for pair in islice(pairs(), _MOST_CODE_POINTS)]
    markup.table("The code points that differ", ["At", "First", "Second"], rows)
    if len(rows) == _MOST_CODE_POINTS:
        page.caption(f"These are the first {_MOST_CODE_POINTS:,}. For long texts, Compare has Two texts.")


def _strings(first: Inspection, second: Inspection, texts: list[markup.Html]) -> None:
    same = [
        "same" if same_tokens(ours, second.results[name]) else "differ"
        for name, ours in first.results.items()
    ]
    markup.table(
        "The two strings and their tokens",
        ["String", "Text", *tokenizers.marked_models(first.tokenizers).values()],
        [
            [plain("First"), texts[0], *markup.numbers(first.counts)],
            [plain("Second"), texts[1], *markup.numbers(second.counts)],
            *([list(map(plain, ["Which tokens", "", *same]))] if same else []),
        ],
    )

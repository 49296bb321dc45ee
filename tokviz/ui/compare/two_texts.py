"""The Two texts view: what an edit costs under each model, where, and how much of the start is kept."""

from collections.abc import Mapping, Sequence

import streamlit as st

from tokviz.shorten.rewrites import count_beside
from tokviz.shorten.two_texts import Place, TwoTexts, compare_texts
from tokviz.text import counted
from tokviz.tokenization import Tokenization
from tokviz.ui.common import markup, page, tokenizers
from tokviz.ui.common.markup import Html, plain
from tokviz.ui.common.session import fragment, remembered
from tokviz.ui.common.settings import BOS_EOS, OTHER, SPECIAL, TEXT
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.token_view import Encoder, encoder

Results = Mapping[str, tuple[Tokenization, Tokenization]]

_MOST_PLACES = 50


@fragment
def show() -> None:
    left, right = st.columns(2)
    with left:
        first = text_box(lines=6, at_pauses=True)
    with right:
        hint = "Paste another version, such as the prompt after an edit"
        second = text_box(OTHER, "Second text", lines=6, placeholder=hint, at_pauses=True)
    with st.container():
        chosen = tokenizers.ready()
    if not second:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            page.answer("Add a second text to see what the difference costs, and what a prompt cache keeps.")
            st.button("Start from the first", on_click=lambda: OTHER.set(TEXT.get()), disabled=not first)
        return
    with st.spinner("Comparing…"):
        results = _results(first, second)
        found = compare_texts(first, second, results)
    if not results:
        page.answer("Choose a tokenizer above.")
        return
    models = tokenizers.marked_models({name: chosen[name] for name in results})
    page.answer(_sentence(found, results, models))
    _totals(found, results, models)
    if found.places:
        _places(first, found.places, models)
    page.caption(
        "A provider caches in blocks, and only past some length, so it may keep fewer tokens than are shared."
    )


def _results(first: str, second: str) -> Results:
    slots = [slot for slot in tokenizers.chosen() if slot.tokenizer]
    encoders = encoder(), remembered("second-encoder", None, Encoder)
    columns = [
        one.panes(text, slots, special=SPECIAL.get(), bos_eos=BOS_EOS.get())
        for one, text in zip(encoders, (first, second), strict=True)
    ]
    results = {}
    for ours, theirs in zip(*columns, strict=True):
        if ours.result is None or theirs.result is None:
            page.notice(ours.error or theirs.error, "warning")
        else:
            results[ours.name] = ours.result, theirs.result
    return results


def _sentence(found: TwoTexts, results: Results, models: dict[str, str]) -> str:
    if not found.places:
        return "The two texts are the same."
    name, (first, second) = next(iter(results.items()))
    added = second.count - first.count
    change = counted(abs(added), f"{'more' if added > 0 else 'fewer'} token") if added else "as many tokens"
    shared = f"the two share their first {_shared(found, name, first)}"
    shared = shared if found.shared[name] else "they differ from the first token"
    return f"With {models[name]}, the second text takes {change}, and {shared}."


def _shared(found: TwoTexts, name: str, result: Tokenization) -> str:
    """Without IDs, a tokenizer's boundaries are only one possibility."""
    return f"{'about ' * (not result.has_ids and bool(found.places))}{found.shared[name]:,}"


def _totals(found: TwoTexts, results: Results, models: dict[str, str]) -> None:
    first, second = next(iter(results.values()))
    rows = [
        [
            "First",
            counted(len(first.text), "character"),
            *(f"{ours.count:,}" for ours, _ in results.values()),
        ],
        [
            "Second",
            counted(len(second.text), "character"),
            *(count_beside(theirs.count, ours.count) for ours, theirs in results.values()),
        ],
        [
            "Difference",
            f"In {counted(len(found.places), 'place')}",
            *(_signed(theirs.count - ours.count) for ours, theirs in results.values()),
        ],
        [
            "Shared start",
            "The leading tokens that a prompt cache can keep",
            *(_shared(found, name, ours) for name, (ours, _) in results.items()),
        ],
    ]
    header = ["Tokens", "Of what", *models.values()]
    markup.table("The tokens of the two texts", header, [list(map(plain, row)) for row in rows], counts=True)


def _places(text: str, places: Sequence[Place], models: dict[str, str]) -> None:
    """The costliest, in the order of the text, and then all the others as one."""
    ranked = sorted(places, key=lambda place: -sum(map(abs, place.added.values())))
    shown, others = sorted(ranked[:_MOST_PLACES], key=lambda place: place.change.start), ranked[_MOST_PLACES:]
    rows: list[list[Html]] = [
        [
            plain(f"Line {text.count(chr(10), 0, change.start) + 1:,}"),
            markup.in_place(text, change),
            *(plain(_signed(count)) for count in added.values()),
        ]
        for change, added in shown
    ]
    if others:
        sums = (_signed(sum(place.added[name] for place in others)) for name in models)
        rows.append(list(map(plain, ["Elsewhere", counted(len(others), "smaller change"), *sums])))
    markup.table(
        "Where the difference arises", ["Where", "What changes", *models.values()], rows, counts=True
    )


def _signed(count: int) -> str:
    return f"{count:+,}".replace("-", "−") if count else "0"

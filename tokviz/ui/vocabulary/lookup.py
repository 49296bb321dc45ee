"""The Search tab: whether a word is one token for each model, and the entries that contain it."""

import unicodedata
from collections.abc import Mapping

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.errors import LimitError
from tokviz.text import Ints, counted, listed
from tokviz.ui.common import page, settings, tokenizers, widgets
from tokviz.ui.common.chips import chip_html, is_right_to_left
from tokviz.ui.vocabulary import lists
from tokviz.vocabulary import search
from tokviz.vocabulary.one_token import Encoded, Verdict, WordTokens, normalized, word_tokens
from tokviz.vocabulary.search import as_word, id_ranges, visible

QUERY = settings.text("find", "berry")
IDS = settings.text("find_id", "1000-1009", settings.Scope.ADDRESS)
BY = settings.choice("find_by", ("text", "id"))

_LONGEST_QUERY = 10_000
_LONGEST_QUOTE = 40
_MOST_CHIPS = 8
_NOTE = r"· is a space, ↵ a line feed, \xe0 part of a character. In grey: the vocabulary's own spelling."
_CLAUSES = {
    Verdict.YES: "one token",
    Verdict.AFTER_SPACE: "one token only after a space",
    Verdict.ALONE: "one token only with no space before it",
    Verdict.NO: "not one token",
}


def show() -> None:
    by_id = BY.get() == "id"
    box = IDS if by_id else QUERY
    if not (ready := tokenizers.ready()):
        page.answer("Choose a model's tokenizer above.")
        return
    chosen = lists.indexed(ready)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "50256, 100-120" if by_id else r"A word, or a piece such as Ġthe, ##ing or \xe0\xa4"
        widgets.line("Search", box, type="search", live="100ms", placeholder=hint)
        widgets.segments("Search by", BY, {"text": "Text", "id": "ID"}, label_visibility="visible")
        script = lists.choose_script(chosen)
    query = box.get()
    with page.errors_shown():
        if len(query) > _LONGEST_QUERY:
            raise LimitError(f"A search takes up to {_LONGEST_QUERY:,} characters. Shorten it.")
        if by_id and (ranges := id_ranges(query)):
            rows = {name: search.by_id(tokenizer, ranges, script) for name, tokenizer in chosen.items()}
        else:
            query = "" if by_id else query
            rows = {name: search.by_text(tokenizer, query, script) for name, tokenizer in chosen.items()}
        if not by_id and (word := as_word(query)):
            found = {name: word_tokens(tokenizer, word) for name, tokenizer in ready.items()}
            page.answer(_verdicts(ready, word, found))
            tops = {
                name: _verdict_html(found[name], _remarks(ready[name], word, found[name])) for name in ready
            }
        else:
            page.answer(_matches(rows, query, script))
            tops = dict.fromkeys(ready, "")
        lists.show(chosen, rows, key="search", note=_NOTE, tops=tops)


def _verdicts(ready: Mapping[str, Tokenizer], word: str, found: Mapping[str, WordTokens]) -> str:
    models: dict[Verdict, list[str]] = {verdict: [] for verdict in Verdict}
    for name, model in tokenizers.model_names(ready).items():
        models[found[name].verdict].append(ready[name].basis.marked(model))
    clauses = [f"{_CLAUSES[verdict]} for {listed(names)}" for verdict, names in models.items() if names]
    form = "" if unicodedata.is_normalized("NFC", word) else ", as typed and not in NFC,"
    return f"“{visible(word, _LONGEST_QUOTE)}”{form} is {'; '.join(clauses)}."


def _remarks(tokenizer: Tokenizer, word: str, found: WordTokens) -> list[str]:
    remarks, read_as, composed = [], normalized(tokenizer, word), unicodedata.normalize("NFC", word)
    if read_as == composed != word:  # the two would look alike
        remarks.append("Its normalizer brings it to NFC.")
    elif read_as != word:
        outcome = f"makes it “{visible(read_as, _LONGEST_QUOTE)}”" if read_as else "removes it"
        remarks.append(f"Its normalizer {outcome}.")
    elif composed != word:
        remarks.append(f"In its usual form, NFC, it is {_CLAUSES[word_tokens(tokenizer, composed).verdict]}.")
    if found.alone and found.alone.spellings == [" ", read_as]:
        remarks.append("It is an entry, but this tokenizer puts a space before every text.")
    if tokenizer.basis.mark:
        remarks.append(tokenizer.caveat or f"The tokenizer is {tokenizer.basis.mark}.")
    return remarks


def _verdict_html(found: WordTokens, remarks: list[str]) -> str:
    forms, verdict = {"After a space": found.after_space}, found.verdict
    if found.alone:
        is_same = found.alone.spellings == found.after_space.spellings
        forms = {"Space or not": found.alone} if is_same else {"Alone": found.alone} | forms
    lines = "".join(f"<dt>{place}</dt><dd>{_tokens_html(encoded)}</dd>" for place, encoded in forms.items())
    return (
        f'<div class="tv-verdict" data-verdict="{verdict.name.lower()}"><strong>{verdict}</strong>'
        f'<dl>{lines}</dl><p class="tv-caption">{lists.escaped(" ".join(remarks))}</p></div>'
    )


def _tokens_html(encoded: Encoded) -> str:
    chips = " ".join(map(chip_html, encoded.spellings[:_MOST_CHIPS]))
    count = counted(len(encoded.tokens), "token") + ", with unknown text" * encoded.is_lost
    chips += " …" * (len(encoded.tokens) > _MOST_CHIPS)
    direction = "rtl" if is_right_to_left("".join(encoded.spellings)) else "ltr"
    return f'<span dir="{direction}">{chips}</span> <span class="tv-count">{count}</span>'


def _matches(rows: Mapping[str, Ints], query: str, script: str) -> str:
    subject = " in ".join(filter(None, [f"“{visible(query, _LONGEST_QUOTE)}”" if query else "", script]))
    if not any(map(len, rows.values())):
        return f"No entry matches {subject}." if subject else "There are no entries to list."
    (first, count), *others = (
        (model, len(rows[name])) for name, model in tokenizers.model_names(rows).items()
    )
    parts = [f"{counted(count, 'entry', 'entries')} in {first}", *(f"{n:,} in {name}" for name, n in others)]
    return f"{subject} matches {listed(parts)}." if subject else f"There are {listed(parts)}."

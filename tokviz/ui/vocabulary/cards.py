"""A card of facts for each tokenizer."""

import streamlit as st
from rich import filesize

from tokviz.exports import to_json
from tokviz.text import counted
from tokviz.ui.common import page, settings, tokenizers, widgets
from tokviz.ui.common.chips import chip_html
from tokviz.ui.common.terms import explained
from tokviz.ui.vocabulary.lists import escaped, extremes, heading
from tokviz.vocabulary.card import NUMBER, Card, EmbeddingTable, card, embedding_table

_WIDEST = 65_536
WIDTH = settings.number("width", 4096, 1, _WIDEST)

_SPECIALS_SHOWN = 50


def show() -> None:
    if not (chosen := tokenizers.ready()):
        page.answer("Choose a tokenizer above.")
        return
    with st.spinner("Reading the vocabularies…"):
        cards = {name: card(tokenizer, tokenizers.entry_of(name)) for name, tokenizer in chosen.items()}
    width = WIDTH.get()
    tables = {name: embedding_table(tokenizer, width) for name, tokenizer in chosen.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        page.answer(_sentence(tables, width))
        widgets.number(
            "Model width",
            WIDTH,
            help="How many numbers the model keeps for each token: 768 in GPT-2, 4,096 in Llama 3 8B.",
            width=150,
        )
        records = [
            {"tokenizer": name, **found._asdict(), "embedding_table": tables[name]._asdict()}
            for name, found in cards.items()
        ]
        page.download("JSON", "tokviz-cards.json", lambda: to_json({"width": width, "cards": records}))
    drawn = (_card(name, cards[name], tables[name], chosen[name].has_ids) for name in cards)
    st.html(f'<div class="tv-panels tv-cards">{"".join(drawn)}</div>')
    page.caption("The table's size is at 16 bits a number. A model with a separate output table has two.")


def _sentence(tables: dict[str, EmbeddingTable], width: int) -> str:
    sizes = {name: table.bytes for name, table in tables.items() if table.bytes}
    if not sizes:
        return "With no fixed vocabulary, there is no embedding table to size."
    parts = [f"{filesize.decimal(sizes[name])} with {name}" for name in extremes(sizes)]
    return f"At a width of {width:,}, the embedding table takes {' and '.join(parts)}."


def _card(name: str, found: Card, table: EmbeddingTable, has_ids: bool) -> str:
    no_vocabulary = "numbered by first use" if has_ids else "no known IDs"
    size = counted(found.entries, "entry", "entries") if found.entries else no_vocabulary
    specials = found.special_tokens
    some_specials = " ".join(map(chip_html, specials[:_SPECIALS_SHOWN]))
    if len(specials) > _SPECIALS_SHOWN:
        some_specials += " … The JSON has them all."
    patterns = "<br>".join(f"<code>{escaped(line)}</code>" for line in found.pattern.splitlines())
    absent = "None" if has_ids else "Not known"
    facts = {
        "Algorithm and size": escaped(f"{found.algorithm}, {size}"),
        "Embedding table": f"{table.parameters:,} parameters, {filesize.decimal(table.bytes)}"
        if table.bytes
        else absent,
        "Normalizer": escaped(found.normalizer),
        "Pre-tokenizer": _folded(escaped(found.pre_tokenizer), patterns),
        "Special tokens": _folded(f"{len(specials):,}" if specials else absent, some_specials),
        "Unseen characters": escaped(found.unseen_characters),
        f"Digits, as in {NUMBER}": escaped(found.digits),
        "Source and licence": escaped(f"{found.source}; {found.licence}"),
        "Fingerprint (SHA-256)": _folded(
            f"<code>{found.fingerprint[:12]}…</code>", f"<code>{found.fingerprint}</code>"
        ),
    }
    body = "".join(f"<dl><dt>{explained(term)}</dt><dd>{fact}</dd></dl>" for term, fact in facts.items())
    return f'<section data-vocabulary="{escaped(name)}">{heading(name)}{body}</section>'


def _folded(summary: str, more: str) -> str:
    return f"<details><summary>{summary}</summary>{more}</details>" if more else summary

"""The controls that choose languages, traffic shares and the corpus, and add the user's translations."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import streamlit as st

from tokviz.errors import InputError
from tokviz.files import Table, Upload, read_lines, translations
from tokviz.files.language_names import names_source
from tokviz.files.long_form import by_language
from tokviz.files.translations import column_languages, from_lines, from_table, language_columns
from tokviz.languages.corpus import Corpus, flores200, presets
from tokviz.languages.tags import Language
from tokviz.limits import check_file
from tokviz.text import inert, listed, well_formed
from tokviz.ui.common import page, settings
from tokviz.ui.common.languages import (
    ALL,
    AS_IS,
    CORPUS,
    COSTLIEST,
    JOINED,
    LANGUAGES,
    MAX_SHARE,
    PIVOT,
    PRESET,
    SHARES,
    USE_OWN,
    corpus_in_use,
    entered_shares,
    matched,
    own_corpus,
    pivot_in,
    preset_for,
    traffic_shares,
    use_own,
)
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import session
from tokviz.ui.common.table_input import encoding_picker, table_input

_OWN = "own"
_CORPORA = {
    "flores200": ("FLORES-200", "The field’s benchmark. Only its counts come with tokviz."),
    "udhr": ("The Declaration", "One short, formal text. It works with any tokenizer."),
    "everyday": ("Everyday sentences", "Model-written, for the projector."),
    _OWN: ("Your translations", "Only you can see them, and links leave them out."),
}

_MOST_BOXES = 12
_BOXES = replace(settings.names("pasted_languages", ("English", "German")), scope=settings.Scope.SESSION)


def choose_languages() -> None:
    """One row: a group of languages, and a search for any others."""
    corpus = corpus_in_use()
    groups = {key: preset.title for key, preset in presets().items()}
    groups |= {COSTLIEST: "Costliest", ALL: "All"}
    options = labels(corpus)
    st.session_state["preset"] = preset_for(corpus) or None
    st.session_state["languages"] = [one.tag for one in matched(corpus, LANGUAGES.get())]
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.segmented_control(
            "Group of languages",
            groups,
            format_func=groups.__getitem__,
            key="preset",
            on_change=lambda: PRESET.set(st.session_state["preset"] or ""),
            label_visibility="collapsed",
        )
        st.multiselect(
            "Languages",
            options,
            format_func=options.__getitem__,
            key="languages",
            on_change=lambda: LANGUAGES.set(tuple(st.session_state["languages"])),
            placeholder="Or find your own languages, by name or code",
            select_all=False,
            wrap=True,
            label_visibility="collapsed",
        )


def corpus_popover(*, pivot: bool = True) -> None:
    """Two buttons for a page's header: the corpus and how it is counted, and the user's own translations."""
    corpus = corpus_in_use()
    in_use = corpus.name if corpus.is_bundled else _OWN
    label = _CORPORA[in_use][0]
    popover = st.popover(label, icon=":material/menu_book:", key="corpus-popover", on_change="rerun")
    if popover.open:  # a closed one's widgets miss what changes elsewhere, and would then undo it
        with popover:
            _choose_corpus()
            if pivot:
                _choose_pivot(corpus)
            _choose_form(corpus)
    if st.button("Add translations", icon=":material/upload_file:"):
        add_translations()


def edit_shares(languages: Sequence[Language]) -> None:
    """A table in which to type each language's share of traffic."""
    entered = entered_shares(languages)
    # The editor remembers edits by row, so another list of languages needs another editor.
    key = f"shares-{zlib.crc32(' '.join(language.tag for language in languages).encode())}"

    def keep() -> None:
        edits = st.session_state[key]["edited_rows"]
        typed = {languages[int(row)].tag: edit.get("Share") for row, edit in edits.items()}
        merged = SHARES.get() | typed
        SHARES.set({tag: share for tag, share in merged.items() if share is not None})

    def clear() -> None:
        SHARES.set({})
        st.session_state["shares-cleared"] = st.session_state.get("shares-cleared", 0) + 1

    key += f"-{st.session_state.get('shares-cleared', 0)}"
    frame = pd.DataFrame(
        {
            "Language": [inert(language.name) for language in languages],
            "Share": pd.array([entered.get(language) for language in languages], dtype="Float64"),
            "Counts as": list(traffic_shares(languages).values()),
        }
    )
    st.data_editor(
        frame,
        key=key,
        on_change=keep,
        disabled=["Language", "Counts as"],
        hide_index=True,
        row_height=28,
        height=min(320, 38 + 28 * len(languages)),
        placeholder="",
        column_config={
            "Share": st.column_config.NumberColumn(min_value=0, max_value=MAX_SHARE),
            "Counts as": st.column_config.NumberColumn(format="percent"),
        },
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        page.caption("Type shares of your traffic: percentages, or numbers of requests.")
        if SHARES.get():
            st.button("Make equal", on_click=clear)


def labels(corpus: Corpus, languages: Sequence[Language] = ()) -> dict[str, str]:
    """For a list that can be searched by English name, own name or code: the languages' labels, by tag."""
    by_name = sorted(languages or corpus.languages.values(), key=lambda language: language.name)
    return {language.tag: inert(" · ".join(language.spellings)) for language in by_name}


def _choose_form(corpus: Corpus) -> None:
    st.toggle("Count the text as stored, not in NFC", disabled=not corpus.texts, **AS_IS.widget())
    st.toggle("Count each language as one string", disabled=not corpus.texts, **JOINED.widget())
    if not corpus.texts:
        page.caption("These two need the text: choose another corpus, or add your own copy of FLORES.")


def _choose_pivot(corpus: Corpus) -> None:
    options = labels(corpus, [language for language in corpus.languages.values() if not language.fault])
    widget = PIVOT.widget()
    st.session_state[widget["key"]] = pivot_in(corpus).tag
    st.selectbox("Compare with (the pivot)", options, format_func=options.__getitem__, **widget)


def _choose_corpus() -> None:
    def keep() -> None:
        chosen = st.session_state["corpus"]
        USE_OWN.set(chosen == _OWN)
        if chosen != _OWN:
            CORPUS.set(chosen)

    options = [key for key in _CORPORA if key != _OWN or own_corpus()]
    # With the translations gone, nothing is ticked, so that choosing any corpus ends the warning.
    asked = _OWN if USE_OWN.get() else CORPUS.get()
    st.session_state["corpus"] = asked if asked in options else None
    st.radio(
        "Corpus",
        options,
        index=None,
        format_func=lambda key: _CORPORA[key][0],
        captions=[_CORPORA[key][1] for key in options],
        key="corpus",
        on_change=keep,
    )


@st.dialog("Add your translations", width="large")
def add_translations() -> None:
    ways = {"Files": _files, "Paste": _paste} | ({"Folder": _folder} if permissions().paths else {})
    for tab, way in zip(st.tabs(list(ways)), ways.values(), strict=True):
        with tab, page.errors_shown():
            way()


def _files() -> None:
    files = st.file_uploader(
        "A table (CSV, TSV, Excel, JSON) with a column for each language or a row for each translation, "
        "or a text file for each language (en.txt, de.txt)",
        accept_multiple_files=True,
        key="translations",
    )
    check_file("All together, this upload", sum(file.size for file in files))
    uploads = [Upload(file.name, file.getvalue()) for file in files]
    if len(uploads) > 1:
        encoding = encoding_picker("files-encoding")
        if _confirmed("files"):
            _adopt(translations.from_files("your files", uploads, encoding))
    elif uploads and (table := table_input(uploads[0], "translations")):
        _columns(_by_language(table))


def _by_language(table: Table) -> Table:
    kept = session().kept
    if kept.get("translations-by-language", [None])[0] is not table:
        kept["translations-by-language"] = table, by_language(table)
    wide: Table = kept["translations-by-language"][1]
    if wide is not table:
        page.caption(f"Read as {wide.shape.rpartition('; ')[2]}.")
    return wide


def _columns(table: Table) -> None:
    languages = column_languages(table)

    def label(column: str) -> str:
        name = languages[column].name
        return inert(
            column if name.partition(" (")[0].casefold() in column.casefold() else f"{column} · {name}"
        )

    usual = language_columns(table)
    columns = st.multiselect(
        "Columns that hold translations", table.columns, usual, format_func=label, select_all=False, wrap=True
    )
    if others := [column for column in table.columns if column not in columns]:
        page.caption(f"Left out: {listed(others)}.")
    english = [column for column in columns if languages[column].tag.split("-")[0] == "en"]
    likeliest = dict.fromkeys([*english, *filter(names_source, columns), *columns])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pivot = st.selectbox("Compare with (the pivot)", likeliest, format_func=label)
        confirmed = _confirmed("table")
    if confirmed:
        _adopt(from_table(table, columns), pivot)


def _paste() -> None:
    names = sorted(language.name for language in flores200().languages.values())
    chosen = st.multiselect("Their languages", names, max_selections=_MOST_BOXES, **_BOXES.widget())
    page.caption("Put each sentence on its own line, in the same order in every box.")
    columns, texts = st.columns(2), {}
    for index, name in enumerate(chosen):
        kept = settings.text(f"pasted_{name}", scope=settings.Scope.SESSION)
        texts[name] = columns[index % 2].text_area(name, height=150, max_chars=200_000, **kept.widget())
    if _confirmed("paste"):
        uploads = [Upload(name, well_formed(text)[0].encode()) for name, text in texts.items()]
        _adopt(from_lines("your pasted text", {one.name: list(read_lines(one)) for one in uploads}))


def _folder() -> None:
    path = st.text_input("A folder on this computer: FLORES, NTREX, or a text file for each language")
    encoding = encoding_picker("folder-encoding")
    if _confirmed("folder"):
        if not path.strip():
            raise InputError("Type the folder’s path first.")
        _adopt(translations.from_folder(Path(path.strip().strip('"')), encoding))


def _confirmed(way: str) -> bool:
    return st.button("Count these", type="primary", key=f"count-{way}")


def _adopt(corpus: Corpus, pivot: str | None = None) -> None:
    use_own(corpus, corpus.languages[pivot] if pivot else pivot_in(corpus))
    st.rerun()

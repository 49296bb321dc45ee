"""The controls that choose languages, traffic shares and the corpus, and add the user's translations."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from tokviz.errors import InputError
from tokviz.files import Choices, Source, Table, Upload, open_files, read_lines, translations
from tokviz.files.corpora import SUFFIXES, from_folder, only_table, read_corpus
from tokviz.files.language_names import names_source
from tokviz.files.sheets import whole_workbook
from tokviz.files.sources import all_bytes
from tokviz.languages.corpus import Corpus, flores200, presets
from tokviz.languages.tags import Language, nearest
from tokviz.text import counted, inert, listed
from tokviz.ui.common import languages as chosen
from tokviz.ui.common import page, settings, uploads, widgets
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import remembered
from tokviz.ui.common.settings import Derived, Setting
from tokviz.ui.common.text_box import text_box

_OWN = "own"
_CORPORA = {
    "flores200": ("FLORES-200", "The field’s benchmark. Only its counts come with tokviz."),
    "udhr": ("UDHR", "The Universal Declaration of Human Rights: short and formal, for any tokenizer."),
    "everyday": ("Everyday sentences", "Model-written, for the projector."),
    _OWN: ("Your translations", "Only you can see them, and links leave them out."),
}
_MOST_BOXES = 12
_MOST_NAMED = 40

_FILES = uploads.files_setting("translation-files")
_BOXES: Setting[tuple[str, ...]] = settings.kept("pasted-languages", ("English", "German"))
_ENCODING = settings.kept("translation-encoding", "utf-8")
_WAY = settings.kept("translations-from", "Files")
_FOLDER = settings.kept("translation-folder", "")


def choose_languages(names: Sequence[str] | None = None) -> None:
    """One row: a group of languages, and a search for any others. `names` overrules the chosen tokenizers."""
    corpus = chosen.corpus_in_use(names)
    groups = {key: preset.title for key, preset in presets().items()}
    groups |= {chosen.COSTLIEST: "Costliest", chosen.ALL: "All"}
    group = Derived("preset", partial(chosen.preset_for, corpus), partial(_choose, corpus, chosen.PRESET))
    tags = Derived("lang", chosen.LANGUAGES.get, partial(_choose, corpus, chosen.LANGUAGES))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        widgets.segments("Group of languages", group, groups, required=False)
        widgets.picker(
            "Languages",
            tags,
            _labels(corpus),
            [one.tag for one in chosen.matched(corpus, tags.get())],
            placeholder="Or find your own languages, by name or code",
        )


def _choose(corpus: Corpus, setting: Setting[Any], value: object) -> None:
    """English is always measured, and a share alone gives it traffic. So its share must go when it does."""
    before = chosen.is_chosen(corpus, corpus.english)
    setting.set(value)
    if before and corpus.english and not chosen.is_chosen(corpus, corpus.english):
        shares = chosen.SHARES.get()
        chosen.SHARES.set({tag: shares[tag] for tag in shares if not nearest(tag, [corpus.english])})


def corpus_popover(names: Sequence[str] | None = None, *, pivot: bool = True) -> None:
    """Two buttons for a page's header: the corpus and how it is counted, and the user's own translations."""
    corpus = chosen.corpus_in_use(names)
    label = _CORPORA[corpus.name if corpus.is_bundled else _OWN][0]
    popover = st.popover(label, icon=":material/menu_book:", key="corpus-popover", on_change="rerun")
    if popover.open:  # its list of languages is long
        with popover:
            _choose_corpus()
            if pivot:
                sound = _labels(corpus, [one for one in corpus.languages.values() if not one.fault])
                widgets.select("Baseline language", chosen.PIVOT, sound, chosen.pivot_in(corpus).tag)
            _choose_form(corpus)
    if st.button("Add translations", icon=":material/upload_file:"):
        _add_translations()


def choose_text_language(text: str, corpus: Corpus, **look: Any) -> Language:
    detected = chosen.detected_language(text, corpus)
    usual = detected or corpus.english or chosen.pivot_in(corpus)
    options = {"": f"{usual.name} ({'detected' if detected else 'assumed'})"}
    options |= _labels(corpus, [one for one in corpus.languages.values() if not one.fault])
    widgets.select("The text’s language", chosen.TEXT_IN, options, **look)
    return chosen.language_of(text, corpus)


def edit_shares(languages: Sequence[Language]) -> None:
    """A table in which to type each language's share of traffic."""
    entered = chosen.entered_shares(languages)

    def keep(tag: str, column: str, share: float | None) -> None:
        shares = chosen.SHARES.get() | {tag: share}
        chosen.SHARES.set({tag: share for tag, share in shares.items() if share is not None})

    columns = [
        widgets.Column("language", "Language"),
        widgets.Column("share", "Share", most=chosen.MAX_SHARE),
        widgets.Column("part", "Counts as"),
    ]
    rows = {
        language.tag: (inert(language.name), entered.get(language), f"{100 * part:.3g}%")
        for language, part in chosen.traffic_shares(languages).items()
    }
    widgets.grid("Shares of traffic", columns, rows, keep, key="shares")
    with st.container(horizontal=True, vertical_alignment="center"):
        page.caption("Type shares of your traffic: percentages, or numbers of requests.")
        st.button("Make equal", disabled=not chosen.SHARES.get(), on_click=chosen.SHARES.set, args=({},))


def _labels(corpus: Corpus, languages: Sequence[Language] = ()) -> dict[str, str]:
    """For a list that can be searched by English name, own name or code: the languages' labels, by tag."""
    by_name = sorted(languages or corpus.languages.values(), key=lambda language: language.name)
    return {language.tag: " · ".join(language.spellings) for language in by_name}


def _choose_form(corpus: Corpus) -> None:
    widgets.toggle("Count the text as stored, not in NFC", chosen.AS_IS, disabled=not corpus.texts)
    widgets.toggle("Count each language as one string", chosen.JOINED, disabled=not corpus.texts)
    if not corpus.texts:
        page.caption("These two need the text: choose another corpus, or add your own copy of FLORES.")


def _choose_corpus() -> None:
    def keep(key: str) -> None:
        chosen.USE_OWN.set(key == _OWN)
        if key != _OWN:
            chosen.CORPUS.set(key)

    # With the translations gone, nothing is ticked, so that choosing any corpus ends the warning.
    asked = Derived("corpus", lambda: _OWN if chosen.USE_OWN.get() else chosen.CORPUS.get(), keep)
    options = {key: title for key, (title, _) in _CORPORA.items() if key != _OWN or chosen.OWN_CORPUS.get()}
    widgets.radio("Corpus", asked, options, captions=[_CORPORA[key][1] for key in options])


@st.dialog("Add your translations", width="large")
def _add_translations() -> None:
    ways = {"Files": _files, "Paste": _paste} | ({"On this computer": _folder} if permissions().paths else {})
    with page.errors_shown():
        ways[widgets.segments("Where they are", _WAY, ways.keys())]()


def _files() -> None:
    files = uploads.held_files(
        "Drop a project’s locale folder, a zip of it, translation files or a table",
        _FILES,
        folders=True,
        suffixes=SUFFIXES,
    )
    if not files:
        page.caption(
            "JSON, gettext PO, XLIFF, Android XML, Apple .strings and .xcstrings, ARB, Java properties or "
            "YAML. A table has a column or a sheet for each language. Text files go by name: en.txt, de.txt."
        )
        return
    given = remembered("translation-files", files, lambda: open_files(files))
    if file := only_table(given):
        upload = remembered("translation-table", file, lambda: Upload(file.path, all_bytes(file.source)))
        if table := uploads.table_input(upload, "translations", read=whole_workbook):
            _columns(table)
    else:
        _project(files)


def _project(sources: Sequence[Source]) -> None:
    """What was found in some files, before it is counted."""
    found, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        encoding = uploads.choose_encoding(_ENCODING, help="Of the files that do not state their own.")
    with found, page.errors_shown():
        with st.spinner("Reading…"):
            corpus = remembered(
                "translations",
                (sources, encoding),
                lambda: read_corpus(open_files(sources, Choices(encoding))),
            )
        named = [
            f"{one.name} ({sum(map(bool, corpus.texts[code])):,})" for code, one in corpus.languages.items()
        ]
        page.answer(f"{counted(corpus.length, corpus.unit)} in {counted(len(named), 'language')}")
        page.caption(f"{listed(named, _MOST_NAMED)}. {corpus.caveat}".strip())
        with controls:
            options = {code: _label(code, one) for code, one in corpus.languages.items()}
            pivot = _choose_pivot(options, corpus.default_pivot.code if corpus.default_pivot else None)
            confirmed = _confirmed()
        if confirmed:
            _adopt(corpus, pivot)


def _label(column: str, language: Language) -> str:
    name = language.name
    return column if name.partition(" (")[0].casefold() in column.casefold() else f"{column} · {name}"


def _choose_pivot(labels: Mapping[str, str], default: str | None) -> str:
    setting = settings.unchosen(f"translation-pivot-{hash(tuple(labels))}")
    pivot: str = widgets.select("Baseline language", setting, labels, default)
    return pivot


def _columns(table: Table) -> None:
    languages = translations.column_languages(table)
    labels = {column: _label(column, languages[column]) for column in table.columns}
    columns = widgets.picker(
        "Columns that hold translations",
        settings.kept(
            f"translation-columns-{hash(table.columns)}", tuple(translations.language_columns(table))
        ),
        labels,
        label_visibility="visible",
    )
    if others := [column for column in table.columns if column not in columns]:
        page.caption(f"Left out: {listed(others)}.")
    if not columns:
        raise InputError("Choose the columns that hold translations.")
    english = [column for column in columns if languages[column].tag.split("-")[0] == "en"]
    likeliest = next(iter([*english, *filter(names_source, columns)]), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pivot = _choose_pivot({column: labels[column] for column in columns}, likeliest)
        confirmed = _confirmed()
    if confirmed:
        _adopt(translations.from_table(table, columns), pivot)


def _paste() -> None:
    names = sorted(language.name for language in flores200().languages.values())
    names = widgets.picker(
        "Their languages", _BOXES, names, max_selections=_MOST_BOXES, label_visibility="visible"
    )
    page.caption("Put each sentence on its own line, in the same order in every box.")
    columns, texts = st.columns(2), {}
    for index, name in enumerate(names):
        with columns[index % 2]:
            texts[name] = text_box(settings.kept(f"pasted-{name}", ""), name, lines=5, placeholder=" ")
    if _confirmed():
        lines = {name: list(read_lines(Upload(name, text.encode()))) for name, text in texts.items()}
        _adopt(translations.from_lines("your pasted text", lines))


def _folder() -> None:
    path = widgets.line(
        "The path of a project, of FLORES or NTREX, or of a text file for each language", _FOLDER
    )
    encoding = uploads.choose_encoding(_ENCODING)
    if _confirmed():
        if not path.strip():
            raise InputError("Type the folder’s path first.")
        with st.spinner("Reading…"):
            corpus = from_folder(Path(os.path.expanduser(path.strip().strip('"'))), encoding)  # noqa: PTH111
        _adopt(corpus)


def _confirmed() -> bool:
    return st.button("Count these", type="primary")


def _adopt(corpus: Corpus, pivot: str | None = None) -> None:
    usual = corpus.default_pivot or chosen.pivot_in(corpus)
    chosen.use_own(corpus, corpus.languages[pivot] if pivot else usual)
    st.rerun()

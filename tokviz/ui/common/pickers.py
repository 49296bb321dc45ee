"""The controls that choose tokenizers, the same on every page."""

import itertools
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import streamlit as st

from tokviz.catalog import catalog, folders, ollama, resolve
from tokviz.catalog.entries import with_companions
from tokviz.catalog.formats import PATTERNS, from_bytes
from tokviz.catalog.models import bare
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.limits import MAX_TOKENIZERS
from tokviz.text import inert
from tokviz.ui.common import page, settings, tokenizers, uploads, widgets
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import BOS_EOS, SPECIAL, Derived, Setting
from tokviz.ui.common.tokenizers import CHOSEN, WAITING

_FILES = uploads.files_setting("tokenizer-files")
_PATH = settings.kept("tokenizer-path", "")
_PATTERN = settings.kept("tokenizer-pattern", "")
_PROBLEM = settings.kept("tokenizer-problem", "")


def choose_tokenizers(*, stand_ins: bool = True) -> list[str]:
    """The row that sets the user's tokenizers. Without `stand_ins`, a missing default stays listed."""
    slots = tokenizers.chosen() if stand_ins else []
    names = [slot.name for slot in slots] if stand_ins else list(tokenizers.requested())
    options = _options(*names)

    def choose(entered: tuple[str, ...]) -> None:
        chosen = tuple(dict.fromkeys(_completed(name, options) for name in entered))
        CHOSEN.set(chosen if set(chosen) <= set(names) else with_companions(chosen))

    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        widgets.picker(
            "Tokenizers",
            Derived(CHOSEN.param, lambda: tuple(names), choose, CHOSEN.scope),
            options,
            of_models=True,
            filter_mode="contains",  # a fuzzy one would have Enter take gpt-4.1 for “GPT-4, GPT-3.5 · cl100k”
            max_selections=MAX_TOKENIZERS,
            accept_new_options=True,
            placeholder="Choose a model, or type its name or a Hub repo (owner/name)",
        )
        popover = st.popover("Own tokenizer", icon=":material/upload_file:")
        with popover, st.container(width=380):
            _own_tokenizers()
        ask_for_room()
    with st.container(key="stand-ins"):
        tokenizers.explain_stand_ins(slots)
    return names


def choose_one(label: str, setting: Setting[str], *, optional: bool = False, default: int = 0) -> str:
    """One tokenizer's name. An empty setting means the chosen one at `default`, or none if `optional`."""
    chosen = [slot.name for slot in tokenizers.chosen()] or list(catalog().stand_ins)
    name = setting.get() or ("" if optional else chosen[min(default, len(chosen) - 1)])
    options = ({"": "None"} if optional else {}) | dict.fromkeys(chosen, "") | _options(*chosen, name)

    def choose(typed: str | None) -> None:
        setting.set(_completed(typed or "", options))

    completed = Derived(setting.param, lambda: name, choose, setting.scope)
    return widgets.select(label, completed, options, accept_new_options=True)


def ask_for_room() -> None:
    """Draw it in a row. It shows only while a new tokenizer of the user's own has no place."""
    names = list(tokenizers.requested())
    waiting = [name for name in dict.fromkeys(WAITING.get()) if name in session().own and name not in names]
    if not waiting:
        return

    def answered(old: str | None) -> None:
        if old:
            CHOSEN.set(tuple(waiting[0] if name == old else name for name in names))
        WAITING.set(tuple(waiting[1:]))

    if len(names) < MAX_TOKENIZERS:  # the user has made room
        CHOSEN.set((*names, waiting[0]))
        answered(None)
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", key="ask-for-room"):
        page.notice(
            f"{len(names)} tokenizers are chosen, which is the limit. Which should {waiting[0]} replace?"
        )
        replacing: Derived[str] = Derived("replacing", lambda: "", answered)
        options = {"": "Choose one"} | {name: tokenizers.label(name) for name in names}
        widgets.select("Tokenizer to replace", replacing, options, label_visibility="collapsed", width=260)
        st.button(
            "None of them", on_click=answered, args=(None,), help="It stays in the list, to choose later."
        )


def _options(*names: str) -> dict[str, str]:
    local = ollama.installed() if permissions().paths else []
    known = [*session().own, *local, *catalog().tokenizers, *filter(None, names)]
    return {name: tokenizers.label(name) for name in known}


def _completed(typed: str, options: Mapping[str, str]) -> str:
    """Streamlit offers what was typed above its matches, so Enter takes half a name for a new one."""
    if typed in options or ollama.names_model(typed):
        return typed
    with suppress(InputError):
        resolve(typed)
        return typed
    return next(
        (name for name, label in options.items() if bare(typed) and bare(typed) in bare(label)), typed
    )


def _own_tokenizers() -> None:
    uploads.held_files("A tokenizer.json or other vocabulary, with any settings beside it", _FILES)
    session().on_page.discard(_FILES.param)  # until it is added, a file is no part of the view
    if permissions().paths:
        widgets.line("Or the path of a file, a GGUF model or a folder", _PATH)
    widgets.select(
        "Pattern, for a .tiktoken file", _PATTERN, {"": "None"} | {name: name for name in PATTERNS}
    )
    st.button("Add tokenizer", type="primary", on_click=page.caught(_add, _PROBLEM.set))
    if _PROBLEM.get():
        page.notice(_PROBLEM.get(), "error")
    page.caption("Only you can use a tokenizer that you add. For a Hub repo, type owner/name in the list.")
    for name in session().own:
        uploads.removable(inert(name), partial(tokenizers.remove_own, name), key=f"own-{name}")


def _add() -> None:
    """A file that is refused stays, since all that it lacks may be its pattern."""
    path = _PATH.get().strip().strip('"') if permissions().paths else ""
    if not _FILES.get() and not path:
        raise InputError("Choose a file first.")
    pattern, files = _PATTERN.get() or None, {upload.name: upload.data for upload in _FILES.get()}
    if len(together := folders.files_to_read(files)) > 1:  # one model's, such as vocab.json and merges.txt
        _add_one(together[0], partial(folders.from_files, files=files, pattern=pattern))
        _FILES.set(tuple(upload for upload in _FILES.get() if upload.name not in together))
    for upload in _FILES.get():
        _add_one(upload.name, partial(from_bytes, data=upload.data, pattern=pattern))
        _FILES.set(_FILES.get()[1:])
    if path:
        _add_one(Path(path).name, partial(folders.read_path, path=Path(path).expanduser(), pattern=pattern))
        _PATH.set("")


def _add_one(file: str, read: Callable[[str], Tokenizer]) -> None:
    """Most of them are called `tokenizer.json`, so another file of a name gets a number."""
    own, new = session().own, read(file)

    def is_free(name: str) -> bool:
        held = own.get(name, new)
        return (held.fingerprint, held.file_variant) == (new.fingerprint, new.file_variant)

    names = (f"{uploads.numbered(file, number)} (yours)" for number in itertools.count(1))
    new.name = next(filter(is_free, names))
    tokenizers.add_own(new)


def special_token_switches() -> None:
    widgets.toggle("Read special tokens", SPECIAL, help="Read `<|endoftext|>` as one token, not as text.")
    widgets.toggle("Add start and end tokens", BOS_EOS, help="The BOS and EOS that the model expects.")

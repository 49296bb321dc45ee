"""The controls that choose tokenizers, the same on every page."""

from pathlib import Path

import streamlit as st

from tokviz.catalog import catalog
from tokviz.catalog.formats import PATTERNS, from_bytes
from tokviz.errors import InputError
from tokviz.limits import MAX_TOKENIZERS
from tokviz.paths import read_file
from tokviz.ui.common import page, tokenizers
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Setting
from tokviz.ui.common.workspace import BOS_EOS, SPECIAL


def choose_tokenizers(*, stand_ins: bool = True) -> None:
    """The row that sets the user's tokenizers. Without `stand_ins`, a missing default stays listed."""
    names = [slot.name for slot in tokenizers.chosen()] if stand_ins else list(tokenizers.requested())
    st.session_state["tokenizers"] = names
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.multiselect(
            "Tokenizers",
            _options(*names),
            format_func=tokenizers.label,
            key="tokenizers",
            on_change=lambda: tokenizers.CHOSEN.set(tuple(st.session_state["tokenizers"])),
            max_selections=MAX_TOKENIZERS,
            accept_new_options=True,
            select_all=False,
            wrap=True,
            placeholder="Choose a model, or type a Hub repo (owner/name)",
            label_visibility="collapsed",
        )
        with st.popover("Own tokenizer", icon=":material/upload_file:"):
            _add_own()


def choose_one(label: str, setting: Setting[str], *, optional: bool = False, default: int = 0) -> str:
    """One tokenizer's name. An empty setting means the chosen one at `default`, or none if `optional`."""
    chosen = [slot.name for slot in tokenizers.chosen()] or list(catalog().stand_ins)
    name = setting.get() or ("" if optional else chosen[min(default, len(chosen) - 1)])
    options = list(dict.fromkeys([*([""] if optional else []), *chosen, *_options(name)]))
    widget = setting.widget()
    key, keep = widget["key"], widget["on_change"]
    st.session_state[key] = name

    def complete() -> None:
        """Streamlit offers what was typed above its matches, so Enter takes half a name for a new one."""
        typed = st.session_state[key] or ""
        if typed not in options:
            matches = (option for option in options if typed.lower() in tokenizers.label(option).lower())
            st.session_state[key] = next(matches, typed)
        keep()

    st.selectbox(
        label,
        options,
        format_func=lambda option: tokenizers.label(option) if option else "None",
        accept_new_options=True,
        key=key,
        on_change=complete,
    )
    return name


def _options(*names: str) -> list[str]:
    return list(
        dict.fromkeys([*session().own, *catalog().tokenizers, *catalog().unpublished, *filter(None, names)])
    )


def _add_own() -> None:
    with st.form("own-tokenizer", clear_on_submit=False, border=False, width=380):
        upload = st.file_uploader("A tokenizer.json, SentencePiece .model, vocab.txt or .tiktoken file")
        path = st.text_input("Or its path on this computer") if permissions().paths else ""
        pattern = st.selectbox("Pattern, for a .tiktoken file", PATTERNS, index=None)
        submitted = st.form_submit_button("Add tokenizer", type="primary")
    if submitted:
        with page.errors_shown():
            if not upload and not path:
                raise InputError("Choose a file first.")
            file = Path(upload.name if upload else path.strip().strip('"'))
            data = upload.getvalue() if upload else read_file(file.expanduser())
            tokenizers.add_own(from_bytes(f"{file.name} (yours)", data, pattern))
            st.rerun()
    st.caption("Only you can use a tokenizer that you add. For a Hub repo, type owner/name in the list.")
    for name in session().own:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.caption(name)
            st.button("Remove", key=f"remove-{name}", on_click=tokenizers.remove_own, args=(name,))


def special_token_switches() -> None:
    st.toggle(
        "Read special tokens", help="Read `<|endoftext|>` as one token, not as text.", **SPECIAL.widget()
    )
    st.toggle("Add start and end tokens", help="The BOS and EOS that the model expects.", **BOS_EOS.widget())

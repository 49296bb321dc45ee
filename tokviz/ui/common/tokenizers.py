"""The user's tokenizers: which are chosen, and whether each is ready. Nothing here waits on the network."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import streamlit as st

from tokviz.catalog import catalog, hub, is_available, jobs, load_entry, resolve
from tokviz.catalog.entries import Entry
from tokviz.catalog.loading import loaded
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, LimitError, TokvizError, UnavailableError
from tokviz.limits import MAX_TOKENIZERS, check_tokenizers
from tokviz.ui.common import page, settings
from tokviz.ui.common.internals import in_fragment_rerun
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import session

MAX_OWN = 4


def _parse(values: list[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(filter(None, values)))
    check_tokenizers(len(names))
    return names


CHOSEN: settings.Setting[tuple[str, ...] | None] = settings.Setting(
    "t", None, _parse, lambda names: list(names or [""])
)
"""None until the user chooses: only then is a missing tokenizer an error, not a case for a stand-in."""
WAITING: settings.Setting[tuple[str, ...]] = settings.kept("waiting-tokenizers", ())
"""The user's own tokenizers that found every place taken."""


@dataclass(frozen=True)
class Slot:
    """A tokenizer that was asked for. With neither `tokenizer` nor `error`, it is being downloaded."""

    name: str
    title: str
    """The models that people know it by."""
    tokenizer: Tokenizer | None = None
    error: TokvizError | None = None
    progress: float = 0.0
    note: str = ""

    @property
    def pending(self) -> bool:
        return self.tokenizer is None and self.error is None

    @property
    def can_retry(self) -> bool:
        return isinstance(self.error, UnavailableError)


def requested() -> tuple[str, ...]:
    """The names that the user chose, or the defaults, before any stand-in."""
    chosen = CHOSEN.get()
    return catalog().defaults if chosen is None else chosen


def slot(name: str) -> Slot:
    """Any tokenizer by name, never by path. If it is not on disk, its download begins."""
    if name in session().own:
        return Slot(name, title(name), session().own[name])
    try:
        return _published(name, resolve(name))
    except TokvizError as error:
        return Slot(name, title(name), error=error)


def _published(name: str, entry: Entry) -> Slot:
    if not loaded(entry) and not jobs.find(entry):
        try:
            if not is_available(entry):
                hub.check_online(name)
            load_entry(entry, fetch=False)
        except UnavailableError as error:
            if error.cause is Cause.OFFLINE or not permissions().downloads:
                raise
    if tokenizer := loaded(entry):
        return Slot(name, entry.title, tokenizer)
    job = jobs.start(entry)
    return Slot(name, entry.title, error=job.error, progress=job.share)


def chosen() -> list[Slot]:
    slots = [slot(name) for name in requested()]
    if CHOSEN.get() is not None:
        return slots
    spares = iter(catalog().stand_ins)
    for index, failed in enumerate(slots):
        if failed.error and (spare := next(spares, None)):
            note = f"Stands in for {failed.name}, which is not on this computer."
            slots[index] = replace(slot(spare), note=note)
    return slots


def ready(names: Iterable[str] | None = None) -> dict[str, Tokenizer]:
    """The chosen (or named) tokenizers that can be used now. It shows, where it is called, why any cannot."""
    slots = chosen() if names is None else [slot(name) for name in names]
    for found in (found for found in slots if not found.tokenizer):
        job = jobs.find(resolve(found.name)) if found.pending or found.can_retry else None
        if job:
            show_download(job, key=found.name)
        else:
            page.notice(str(found.error), "warning")
    return {found.name: found.tokenizer for found in slots if found.tokenizer}


def check_may_download(name: str, command: str) -> None:
    if not permissions().downloads:
        raise UnavailableError(
            Cause.NOT_ALLOWED,
            f"This server lacks {name}, and visitors cannot start downloads. "
            f"Ask the host to run `{command}`.",
        )


def show_download(job: jobs.Job, *, key: str, can_stop: bool = False) -> None:
    """The one display of a download: its progress, or why it failed. The page runs again when it ends."""
    if error := job.error:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(str(error), "warning")
            st.button("Retry", key=f"retry-{key}", on_click=jobs.forget, args=(job.entry,))
    else:
        _progress(job, can_stop)


@st.fragment(run_every=0.5)
def _progress(job: jobs.Job, can_stop: bool) -> None:
    if job.ended and in_fragment_rerun():
        st.rerun()
    page.caption(f"Downloading {job.entry.name}…")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.share)
        if can_stop:
            st.button("Stop", on_click=job.stop)


def retry(name: str) -> None:
    jobs.forget(resolve(name))


def title(name: str) -> str:
    """The models that people know a tokenizer by: `GPT-4o, GPT-5`."""
    if name in session().own:
        return "Your own"
    try:
        return resolve(name).title
    except TokvizError:
        return "Not published" if name in catalog().unpublished else name


def label(name: str) -> str:
    """`GPT-4o, GPT-5 · o200k`."""
    return name if title(name) == name else f"{title(name)} · {name}"


def add_own(tokenizer: Tokenizer) -> None:
    """Make a tokenizer this user's, under its name, and choose it or, with no room, ask what it replaces."""
    own, name = session().own, tokenizer.name
    if name not in own and len(own) >= MAX_OWN:
        raise LimitError(f"The limit is {MAX_OWN} tokenizers of your own. Remove one under “Own tokenizer”.")
    own[name] = tokenizer
    others = [found.name for found in chosen() if found.name != name]
    if len(others) < MAX_TOKENIZERS:
        CHOSEN.set((*others, name))
    else:
        WAITING.set((*WAITING.get(), name))


def remove_own(name: str) -> None:
    session().own.pop(name, None)
    CHOSEN.set(tuple(other for other in requested() if other != name))

"""The user's tokenizers: which are chosen, and whether each is ready. Nothing here waits on the network."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import streamlit as st

from tokviz.catalog import catalog, hub, is_available, jobs, load_entry, ollama, resolve
from tokviz.catalog.entries import Entry, first_models, with_companions
from tokviz.catalog.loading import loaded, may_be_completed
from tokviz.engines import Tokenizer
from tokviz.errors import Cause, InputError, LimitError, TokvizError, UnavailableError
from tokviz.limits import MAX_TOKENIZERS, check_tokenizers
from tokviz.text import listed, renamed
from tokviz.tokenization import Basis
from tokviz.ui.common import page, settings
from tokviz.ui.common.internals import in_fragment_rerun
from tokviz.ui.common.server import permissions
from tokviz.ui.common.session import session

MAX_OWN = 4


def _parse(values: list[str]) -> tuple[str, ...]:
    names = with_companions(filter(None, values))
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
    stands_for: "Slot | None" = None

    @property
    def pending(self) -> bool:
        return self.tokenizer is None and self.error is None

    @property
    def can_retry(self) -> bool:
        return isinstance(self.error, UnavailableError) and self.error.cause is not Cause.NOT_INSTALLED


def requested() -> tuple[str, ...]:
    """The names that the user chose, or the defaults, before any stand-in."""
    if (chosen := CHOSEN.get()) is not None:
        return chosen
    defaults = catalog().version_1_defaults if session().defaults == "1" else catalog().defaults
    session().implied.setdefault(CHOSEN.param, list(defaults))
    return defaults


def slot(name: str) -> Slot:
    """Any tokenizer by name, never by path. If it is not on disk, its download begins."""
    if name in session().own:
        return Slot(name, title(name), session().own[name])
    try:
        if ollama.names_model(name):
            return Slot(name, title(name), _from_ollama(name))
        return _published(name, resolve(name))
    except TokvizError as error:
        return Slot(name, title(name), error=error)


def _from_ollama(name: str) -> Tokenizer:
    if not permissions().paths:
        raise InputError(
            "Visitors cannot use the host's Ollama models. Run tokviz on your own computer for yours."
        )
    return ollama.load(name)


def _published(name: str, entry: Entry) -> Slot:
    # A repo that another program fetched may lack a file that changes its tokens, which the job then gets.
    incomplete = (
        not entry.models and not loaded(entry) and permissions().downloads and may_be_completed(entry)
    )
    if not loaded(entry) and not jobs.find(entry) and not incomplete:
        try:
            if not is_available(entry) and not entry.is_computed:
                hub.check_online(name)
            load_entry(entry, fetch=False)
        except UnavailableError as error:
            if error.cause in (Cause.OFFLINE, Cause.NOT_INSTALLED) or not permissions().downloads:
                raise
    if tokenizer := loaded(entry):
        return Slot(name, title(name), tokenizer, note=entry.note)
    job = jobs.start(entry)
    return Slot(name, title(name), error=job.error, progress=job.share)


def chosen() -> list[Slot]:
    """Until the user chooses, a default that is not ready gives its place to one that comes with tokviz."""
    slots = [slot(name) for name in requested()]
    if CHOSEN.get() is not None:
        return slots
    spares = (name for name in catalog().stand_ins if name not in requested())
    slots = [one if one.tokenizer else replace(slot(next(spares)), stands_for=one) for one in slots]
    session().implied[CHOSEN.param] = [one.name for one in slots]
    return slots


def explain_stand_ins(slots: Sequence[Slot]) -> None:
    """One quiet line. The page runs again when a download ends."""
    absent = [one.stands_for for one in slots if one.stands_for]
    if waiting := [job for one in absent if one.pending and (job := _job(one.name))]:
        _while_downloading(_standing_in(slots), waiting)
    elif absent:
        errors = [one.error for one in absent if isinstance(one.error, UnavailableError)]
        fetch = "Run `tokviz fetch` with a connection."
        remedies = (str(error) if error.cause is Cause.NOT_INSTALLED else fetch for error in errors)
        page.caption(" ".join([f"{_standing_in(slots)}.", *dict.fromkeys(remedies)]))


def _standing_in(slots: Sequence[Slot]) -> str:
    pairs = [(one.title, one.stands_for.title) for one in slots if one.stands_for]
    spares, absent = ([title.partition(",")[0] for title in titles] for titles in zip(*pairs, strict=True))
    verbs = ("are", "stand") if absent[1:] else ("is", "stands")
    return f"{listed(absent)} {verbs[0]} not on this computer, so {listed(spares)} {verbs[1]} in"


@st.fragment(run_every=0.5)
def _while_downloading(sentence: str, waiting: Sequence[jobs.Job]) -> None:
    if any(job.ended for job in waiting) and in_fragment_rerun():
        st.rerun()
    page.caption(f"{sentence} until the download ends ({min(job.share for job in waiting):.0%}).")


def ready(names: Iterable[str] | None = None) -> dict[str, Tokenizer]:
    """The chosen (or named) tokenizers that can be used now. It shows, where it is called, why any cannot."""
    slots = chosen() if names is None else [slot(name) for name in names]
    for found in (found for found in slots if not found.tokenizer):
        job = _job(found.name) if found.pending or found.can_retry else None
        if job:
            show_download(job, key=found.name)
        else:
            page.notice(str(found.error), "warning")
    return used(slots)


def used(slots: Iterable[Slot]) -> dict[str, Tokenizer]:
    """Those that are ready, noted as `note_use` does."""
    found = {one.name: one.tokenizer for one in slots if one.tokenizer}
    note_use({name: (one.fingerprint, one.basis) for name, one in found.items()})
    # A tokenizer that was asked for as `gpt-4o` calls itself `o200k`.
    asked_as = in_prose({one.name: page.by_model(name) for name, one in found.items()})
    session().models = asked_as | session().models
    return found


def note_use(versions: Mapping[str, tuple[str, Basis]]) -> None:
    """From here on, the page's headlines call these tokenizers by their models, and Method lists them."""
    state = session()
    state.used |= versions
    state.models = in_prose(model_names(state.used))


def in_prose(labels: Mapping[str, str]) -> dict[str, str]:
    """Without the tokenizers whose names, in a sentence, may be only words."""
    return {name: label for name, label in labels.items() if name not in ("words", "sentences", "patches")}


def labeller(bases: Mapping[str, Basis]) -> Callable[[str], str]:
    """What puts models, each with its mark, in place of these tokenizers' names in a chart's label."""
    marked = {name: bases[name].marked(model) for name, model in model_names(bases).items()}
    within = in_prose(marked)
    return lambda text: "\n".join(marked.get(line) or renamed(line, within) for line in text.split("\n"))


def explain_bases(shown: Iterable[Tokenizer]) -> None:
    """For a page that has no other place for the mark."""
    unsure = {one.name: one for one in shown if one.basis.mark}
    if marked := [f"{label}. {unsure[name].caveat}".strip() for name, label in marked_models(unsure).items()]:
        page.caption(" ".join(marked))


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
    if job := _job(name):
        jobs.forget(job.entry)


def _job(name: str) -> jobs.Job | None:
    return jobs.find(entry) if (entry := entry_of(name)) else None


def entry_of(name: str) -> Entry | None:
    """None for a tokenizer that is the user's own, or Ollama's."""
    return None if name in session().own or ollama.names_model(name) else resolve(name)


def title(name: str) -> str:
    """The models that people know a tokenizer by: `GPT-5, GPT-4o`."""
    if name in session().own:
        return "Your own"
    if ollama.names_model(name):
        return name.partition(":")[2] or name
    try:
        entry = resolve(name)
    except TokvizError:
        return name
    return f"As {entry.models[0]}" if entry.basis is Basis.ASSUMED else entry.title


def model_names(names: Iterable[str]) -> dict[str, str]:
    return first_models(names, session().own)


def marked_models(chosen: Mapping[str, Tokenizer]) -> dict[str, str]:
    """`Claude 5 (reconstructed)`, for a sentence or a table's heading."""
    return {name: chosen[name].basis.marked(model) for name, model in model_names(chosen).items()}


def label(name: str) -> str:
    """`GPT-5, GPT-4o · o200k`."""
    return name if title(name) == name or ollama.names_model(name) else f"{title(name)} · {name}"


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

"""Streamlit's widgets, each tied to a setting.

The server never sends a widget a value, since a slow answer would overwrite what the user has entered
meanwhile. Where something else has changed the setting, a new widget takes the old one's place.
"""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import date
from typing import Any, TypeVar

import streamlit as st

from tokviz.text import inert
from tokviz.ui.common import components, internals, page
from tokviz.ui.common.session import remembered, session
from tokviz.ui.common.settings import Scope, Setting, Value

T = TypeVar("T")

Options = Mapping[T, str] | Collection[T]
"""Values with their labels, or values that are their own."""

_LABEL_WIDTH = 48
_NO_WIDGET = object()
_serials = itertools.count()


@dataclass
class _Tie:
    key: str = "no widget yet"
    opening: Any = None
    """The value that the widget began with."""
    labels: Mapping[Any, str] = field(default_factory=dict)
    arrived: str = ""
    """The last key that the browser is known to have a widget for."""


def _tie(setting: Value[Any], shown: object, store: Callable[[Any], object] | None = None) -> dict[str, Any]:
    """A widget's `key` and `on_change`. The key lasts for as long as the widget holds `shown`."""
    tie = _tie_of(setting)
    if internals.stored(tie.key, _NO_WIDGET) != shown:
        tie.key, tie.opening = f"setting-{setting.param}-{next(_serials)}", shown
    key = tie.key

    def changed() -> None:
        # A browser that has yet to see the new widget still sends the old one's value, which is no change.
        nonlocal shown
        if (entered := internals.stored(key, shown)) == shown:
            return
        (store or setting.set)(shown := entered)
        if setting.scope is Scope.ADDRESS and internals.in_fragment_rerun():
            st.rerun()  # only a whole run writes the address bar

    return {"key": key, "on_change": changed}


def _tie_of(setting: Value[Any]) -> _Tie:
    return remembered(f"widget-{setting.param}", None, _Tie)


def is_drawn(setting: Value[Any]) -> bool:
    """Whether its widget was on the page at the last run."""
    return internals.stored(_tie_of(setting).key, _NO_WIDGET) is not _NO_WIDGET


def _labelled(setting: Value[Any], options: Options[T]) -> dict[T, str]:
    """The browser knows a choice by its label, so where that has changed, a new widget replaces the old."""
    given = options.items() if isinstance(options, Mapping) else zip(options, map(str, options), strict=True)
    labels, tie = {value: inert(label) for value, label in given}, _tie_of(setting)
    held = internals.stored(tie.key)
    for value in held if isinstance(held, list) else [held]:
        if value in labels and tie.labels.get(value, labels[value]) != labels[value]:
            tie.key = _Tie.key
    tie.labels = labels
    return labels


def select(label: str, setting: Value[T], options: Options[T], default: T | None = None, **look: Any) -> T:
    """A drop-down list. Where the setting is none of the options, it shows `default`, or the first."""
    labels = _labelled(setting, options)
    shown = next(value for value in (setting.get(), default, *labels) if value in labels)
    index = list(labels).index(shown)
    st.selectbox(label, labels, index, lambda one: labels.get(one, one), **_tie(setting, shown), **look)
    return shown


def radio(label: str, setting: Value[T], options: Options[T], **look: Any) -> T:
    labels, value = _labelled(setting, options), setting.get()
    shown, index = (value, list(labels).index(value)) if value in labels else (None, None)
    st.radio(label, labels, index, labels.__getitem__, **_tie(setting, shown), **look)
    return value


def segments(label: str, setting: Value[T], options: Options[T], *, pills: bool = False, **look: Any) -> T:
    """A row of buttons, of which one is down. Unless one is `required`, none being down sets ""."""
    labels, value = _labelled(setting, options), setting.get()
    shown = value if value in labels else None
    tie = _tie(setting, shown, lambda chosen: setting.set(chosen or ""))  # type: ignore[arg-type]
    look = {"required": True, "label_visibility": "collapsed", **look}
    draw = st.pills if pills else st.segmented_control
    draw(label, labels, default=shown, format_func=labels.__getitem__, **tie, **look)
    return value


def picker(
    label: str,
    setting: Value[Any],
    options: Options[str],
    shown: Sequence[str] | None = None,
    *,
    of_models: bool = False,
    **look: Any,
) -> list[str]:
    """Any number of options, found by typing. `shown` stands for the setting, where the page reads it so.

    A search `of_models` ignores punctuation, and keeps equally good matches in the options' order.
    """
    labels, chosen = _labelled(setting, options), list(setting.get() if shown is None else shown)
    if of_models:
        with st.container(key=f"model-search-{setting.param}"):
            names = dict.fromkeys(text.partition(" (")[0] for text in labels.values())
            components.mount(
                "model_search", {"label": label, "names": list(names)}, key=f"names-{setting.param}"
            )
        # Streamlit ranks the shortest first, which is seldom the newest.
        labels = {value: text.ljust(_LABEL_WIDTH) for value, text in labels.items()}
    tie = _tie(setting, chosen, lambda values: setting.set(tuple(values)))
    look = {"select_all": False, "wrap": True, "label_visibility": "collapsed", **look}
    st.multiselect(label, labels, chosen, lambda one: labels.get(one, one), **tie, **look)
    return chosen


def toggle(label: str, setting: Value[bool], *, box: bool = False, **look: Any) -> bool:
    (st.checkbox if box else st.toggle)(label, setting.get(), **_tie(setting, setting.get()), **look)
    return setting.get()


def line(label: str, setting: Value[str], **look: Any) -> str:
    """A name, a path or a search. The user's own text goes in a `text_box`."""
    st.text_input(label, setting.get(), **_tie(setting, setting.get()), **look)
    return setting.get()


def paragraph(label: str, setting: Value[str], **look: Any) -> None:
    """A sentence or two, such as a headline."""
    st.text_area(label, setting.get(), **_tie(setting, setting.get()), **look)


def slider(label: str, setting: Value[int], low: int, high: int, shown: int) -> int:
    st.slider(label, low, high, shown, label_visibility="collapsed", **_tie(setting, shown))
    return shown


def fraction(label: str, setting: Setting[float], low: float, **look: Any) -> None:
    """A slider up to 1, in twentieths."""
    st.slider(label, low, 1.0, setting.get(), 0.05, **_tie(setting, setting.get()), **look)


def day(label: str, setting: Value[date | None], first: date, last: date, **look: Any) -> None:
    st.date_input(label, setting.get(), first, last, **_tie(setting, setting.get()), **look)


def number(label: str, setting: Setting[int], **look: Any) -> int:
    """An entry outside the setting's range stays in the field, with the reason.

    Streamlit's own range would keep such an entry from the server, which would then act on the one before.
    """

    def store(entry: int) -> None:
        try:
            setting.set(setting.parse([str(entry)]))
        except ValueError as error:
            session().refused[setting.param] = entry, f"{label} cannot be {entry:,}: {error}"

    shown, reason = session().refused.get(setting.param, (setting.get(), ""))
    st.number_input(label, value=shown, **_tie(setting, shown, store), **look)
    if reason:
        page.notice(f"{reason} Until you change it, it stays {setting.get():,}.", "error", below_row=True)
    return setting.get()


def optional_count(label: str, setting: Value[int | None], **look: Any) -> None:
    """As a default, the value could never be cleared, so this widget alone is sent one.

    It is sent until the browser has it, since a field whose script is still loading sees only the last run.
    """
    arguments, tie = _tie(setting, setting.get()), _tie_of(setting)
    if internals.browser_sent(tie.key):
        tie.arrived = tie.key
    if tie.arrived != tie.key:
        internals.store(tie.key, setting.get())
    st.number_input(label, value=None, **arguments, **{"min_value": 0, **look})


def is_refused(setting: Setting[Any]) -> bool:
    return setting.param in session().refused


def tabs(
    setting: Setting[str],
    parts: Mapping[str, tuple[str, Callable[..., object]]],
    *arguments: object,
    waiting: str = "",
) -> None:
    """`parts` has each view's title and what draws it, by its name in links. Only the open tab is drawn.

    Views of one title share a tab. The one that a link names comes first, so the link opens on it.
    """
    names: dict[str, list[str]] = {}
    for name, (title, _) in parts.items():
        names.setdefault(title, []).append(name)
    title = parts[opened := setting.get()][0]
    tie = _tie(setting, title, lambda chosen: setting.set(names[chosen][0]))
    drawn = st.tabs(list(names), default=_tie_of(setting).opening, **tie)
    with drawn[list(names).index(title)], st.spinner(waiting) if waiting else nullcontext():
        for name in sorted(names[title], key=lambda name: name != opened):
            with st.container(key=f"tab-view-{name}"):
                parts[name][1](*arguments)


def fold(label: str, draw: Callable[[], object], *, key: str) -> None:
    """For what is slow to draw, and seldom wanted: it is drawn only while the fold is open."""
    with (drawn := st.expander(label, type="compact", key=key, on_change="rerun")):
        if drawn.open:
            draw()


def menu(label: str, options: Collection[str], chosen: Callable[[str], None], **look: Any) -> None:
    """A menu of actions. `chosen` is called before the run, so that a later click cannot cut it short."""
    key = f"menu-{label}"

    def clicked() -> None:
        if option := internals.stored(key):
            chosen(option)

    st.menu_button(label, list(options), key=key, on_click=clicked, **look)


@dataclass(frozen=True)
class Column:
    """One that has `most` takes numbers, one that has `options` takes those, and any other is only read."""

    key: str
    label: str
    least: float = 0
    most: float | None = None
    whole: bool = False
    options: Sequence[str] = ()


def grid(
    label: str,
    columns: Sequence[Column],
    rows: Mapping[str, Sequence[object]],
    edited: Callable[[str, str, Any], object],
    *,
    key: str,
    placeholder: str = "",
) -> None:
    """A table to type in. `edited` gets a row's key, a column's key and the value, which is None if cleared.

    `st.data_editor` knows cells by their place, and starts again whenever its data changes, losing keys.
    """
    done: list[float] = remembered(f"grid-{key}", None, lambda: [0])
    by_key = {column.key: column for column in columns}

    def receive(message: dict[str, Any]) -> None:
        for serial, row, name, value in message["edits"]:  # all that the browser has no answer to yet
            column = by_key[name]
            fits = value in (None, *column.options) or column.least <= value <= (column.most or -1)
            if serial > done[0] and fits:
                edited(row, name, value)
            done[0] = max(done[0], serial)

    data = {
        "label": label,
        "columns": list(map(vars, columns)),
        "rows": [[row, list(cells)] for row, cells in rows.items()],
        "placeholder": placeholder,
        "done": done[0],
    }
    components.mount("grid", data, key=f"grid-{key}", on_message=receive)

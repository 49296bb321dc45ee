"""Choices that follow the user from page to page, outlast a reload and go into links."""

import json
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tokviz.errors import TokvizError
from tokviz.limits import check_text
from tokviz.ui.common.session import session

T = TypeVar("T")
N = TypeVar("N", int, float)


class Scope(Enum):
    ADDRESS = auto()
    """In every link, and in the address bar, which is how it outlasts a reload."""
    LINK = auto()
    """The user's own text: only in a link that they copy from a page that shows it."""
    SESSION = auto()
    """In no link."""


@dataclass(frozen=True)
class Setting(Generic[T]):
    """One choice. `param` is its name in links, so it is part of the link format and never changes."""

    param: str
    default: T
    parse: Callable[[list[str]], T]
    """From a link's values. It raises `ValueError` or a `TokvizError` at a bad one."""
    spell: Callable[[T], list[str]]
    scope: Scope = Scope.ADDRESS

    def get(self) -> T:
        state = session()
        state.on_page.add(self.param)
        if self.param not in state.values:
            self._store(self._from_link())
        value: T = state.values[self.param]
        return value

    def set(self, value: T) -> None:
        session().written.add(self.param)
        self._store(value)

    def widget(self) -> dict[str, Any]:
        """Arguments that tie a widget to this setting: `st.toggle("…", **SETTING.widget())`."""
        key, value = f"setting-{self.param}", self.get()
        st.session_state[key] = list(value) if isinstance(value, tuple) else value

        def keep() -> None:
            chosen = st.session_state[key]
            if isinstance(chosen, list) and isinstance(value, tuple):
                chosen = tuple(chosen)
            self.set(chosen)
            run = get_script_run_ctx()
            if self.scope is Scope.ADDRESS and run and run.fragment_ids_this_run:
                st.rerun()  # only a whole run writes the address bar

        return {"key": key, "on_change": keep}

    def _store(self, value: T) -> None:
        state = session()
        state.values[self.param] = value
        if self.scope is not Scope.ADDRESS:
            state.private.add(self.param)
        if self.scope is Scope.SESSION or value == self.default:
            state.params.pop(self.param, None)
        else:
            state.params[self.param] = self.spell(value)

    def _from_link(self) -> T:
        state = session()
        if self.scope is Scope.SESSION or self.param not in state.params:
            return self.default
        try:
            return self.parse(state.params[self.param])
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, TokvizError) as error:
            state.problems.append(f"The link's “{self.param}” was left at its default: {error}")
            return self.default


def text(param: str, default: str = "", scope: Scope = Scope.LINK) -> Setting[str]:
    def parse(values: list[str]) -> str:
        check_text(values[-1])
        return values[-1]

    return Setting(param, default, parse, lambda value: [value], scope)


def switch(param: str, default: bool = False) -> Setting[bool]:
    def parse(values: list[str]) -> bool:
        return _one_of(values[-1].lower(), ("0", "1", "false", "true")) in ("1", "true")

    return Setting(param, default, parse, lambda value: [str(int(value))])


def choice(param: str, options: Collection[str], default: str | None = None) -> Setting[str]:
    """One of some fixed options; by default, the first."""
    first = next(iter(options)) if default is None else default
    return Setting(param, first, lambda values: _one_of(values[-1], options), lambda value: [value])


def titled(param: str, titles: Mapping[str, str]) -> Setting[str]:
    """One of some titles, such as a page's tabs. A link holds its key, so titles are free to change."""
    keys = {title: key for key, title in titles.items()}
    return Setting(
        param,
        next(iter(keys)),
        lambda values: titles[_one_of(values[-1], titles)],
        lambda title: [keys[title]],
    )


def number(param: str, default: N, low: N, high: N) -> Setting[N]:
    def parse(values: list[str]) -> N:
        value = type(default)(values[-1])
        if not low <= value <= high:
            raise ValueError(f"it must be from {low:,} to {high:,}.")
        return value

    return Setting(param, default, parse, lambda value: [str(value)])


def names(param: str, default: tuple[str, ...] = ()) -> Setting[tuple[str, ...]]:
    """A list, spelled as the param repeated."""
    return Setting(
        param,
        default,
        lambda values: tuple(dict.fromkeys(filter(None, values))),
        lambda value: list(value) or [""],
    )


def record(
    param: str, default: T, load: Callable[[Any], T], dump: Callable[[T], Any], scope: Scope = Scope.ADDRESS
) -> Setting[T]:
    """Something structured, spelled as JSON. `load` checks what a link holds."""

    def finite(spelling: str) -> float:
        if not math.isfinite(value := float(spelling)):
            raise ValueError(f"{spelling} is not a number.")
        return value

    return Setting(
        param,
        default,
        lambda values: load(json.loads(values[-1], parse_float=finite, parse_constant=finite)),
        lambda value: [json.dumps(dump(value), ensure_ascii=False, separators=(",", ":"))],
        scope,
    )


def _one_of(value: str, options: Collection[str]) -> str:
    if value not in options:
        raise ValueError(f"it must be one of {', '.join(options)}.")
    return value

"""What the user chose or gave: it follows them from page to page, outlasts a reload and goes into links.

The settings that several pages share are at the end.
"""

import json
import math
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, Generic, TypeVar

from tokviz.errors import TokvizError
from tokviz.limits import MAX_CHARACTERS, check_text
from tokviz.paths import asset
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
    """For a link. One that is in no link gives the names of its files instead."""
    scope: Scope = Scope.ADDRESS

    def get(self) -> T:
        state = session()
        state.on_page.add(self.param)
        if self.param not in state.values:
            self._store(self._from_link())
        value: T = state.values[self.param]
        return value

    def set(self, value: T) -> None:
        state = session()
        with state.lock:
            state.typed.pop(self.param, None)
            state.refused.pop(self.param, None)
            state.written.add(self.param)
            self._store(value)

    def reset(self) -> None:
        """As if the user had never chosen."""
        state = session()
        with state.lock:
            for held in (state.typed, state.params, state.values):
                held.pop(self.param, None)
            state.written.discard(self.param)

    def follow_default(self) -> None:
        """For a setting whose default may change: unless the user has chosen, it takes the new one."""
        state = session()
        if self.param not in state.params and state.values.get(self.param, self.default) != self.default:
            self.reset()

    def _store(self, value: T) -> None:
        state = session()
        state.values[self.param] = value
        if self.scope is Scope.SESSION:
            state.params.pop(self.param, None)
            state.uploads.pop(self.param, None)
            if names := self.spell(value):
                state.uploads[self.param] = names
            return
        if self.scope is Scope.LINK:
            state.private.add(self.param)
        if value == self.default:
            state.params.pop(self.param, None)
        else:
            state.params[self.param] = self.spell(value)

    def _from_link(self) -> T:
        state = session()
        if self.scope is Scope.SESSION or self.param not in state.params:
            return self.default
        state.linked.add(self.param)
        try:
            return self.parse(state.params[self.param])
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, TokvizError) as error:
            state.problems.append(f"The link's “{self.param}” was left at its default: {error}")
            return self.default


@dataclass(frozen=True)
class WithExample(Setting[str]):
    """A shared text, on a page that has its own example to show until the user or a link gives one."""

    example: str = ""

    @property
    def shows_example(self) -> bool:
        state = session()
        return not any(self.param in given for given in (state.params, state.linked, state.written))

    def get(self) -> str:
        text = super().get()
        return self.example if self.shows_example else text


@dataclass(frozen=True)
class Derived(Generic[T]):
    """A part of a setting, or a choice that changes several. Widgets and text boxes take it for a setting."""

    param: str
    get: Callable[[], T]
    set: Callable[[T], None]
    scope: Scope = Scope.SESSION


Value = Setting[T] | Derived[T]


def kept(name: str, default: T, files: Callable[[T], list[str]] = lambda value: []) -> Setting[T]:
    """Anything at all, in no link. `files` names the uploads in it, for when they are left out or expire."""
    return Setting(name, default, lambda values: default, files, Scope.SESSION)


def unchosen(name: str) -> Setting[Any]:
    """A choice among the user's own data, for which the page has a default until they make one."""
    return kept(name, None)


def text(param: str, default: str = "", scope: Scope = Scope.LINK) -> Setting[str]:
    def parse(values: list[str]) -> str:
        check_text(values[-1])
        return values[-1]

    return Setting(param, default, parse, lambda value: [value], scope)


def switch(param: str, default: bool = False) -> Setting[bool]:
    def parse(values: list[str]) -> bool:
        return _one_of(values[-1].lower(), ("0", "1", "false", "true")) in ("1", "true")

    return Setting(param, default, parse, lambda value: [str(int(value))])


def choice(
    param: str, options: Collection[str], default: str | None = None, *, former: Mapping[str, str] = {}
) -> Setting[str]:
    """One of some fixed options; by default, the first. `former` has what each retired option now opens."""

    def parse(values: list[str]) -> str:
        return _one_of(former.get(values[-1], values[-1]), options)

    return Setting(param, next(iter(options)) if default is None else default, parse, lambda value: [value])


def number(param: str, default: N, low: N, high: N) -> Setting[N]:
    def parse(values: list[str]) -> N:
        value = type(default)(values[-1])
        if not low <= value <= high:
            raise ValueError(f"it must be from {low:,} to {high:,}.")
        return value

    return Setting(param, default, parse, lambda value: [str(value)])


def optional_number(param: str, low: int, high: int) -> Setting[int | None]:
    return Setting(param, None, number(param, low, low, high).parse, lambda value: [str(value)])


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


@cache
def examples() -> dict[str, str]:
    return tomllib.loads(asset("examples.toml").read_text(encoding="utf-8"))


TEXT = text("text", next(iter(examples().values())))
OTHER = text("other")
"""A second text, to compare with the first."""
SPECIAL = switch("special")
BOS_EOS = switch("bos_eos")

ASKED_WHY = kept("asked-why", False)
"""Whether the user went to Unicode for the causes of a count, rather than for a clean copy."""
COST_TAB = choice("cost_tab", ("cost", "context"))
SOURCE = choice("source", ("", "text", "conversation", "sizes", "log"))
"""What the Cost page prices."""

# Where the Pipeline page looks: a code point of the text, and a tokenizer. At the defaults, the page chooses.
FOCUS = number("at", -1, 0, MAX_CHARACTERS)
FOCUS_TOKENIZER = text("of", scope=Scope.ADDRESS)

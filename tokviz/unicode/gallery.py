"""Strange inputs to learn from."""

import tomllib
from functools import cache
from typing import NamedTuple

from tokviz.paths import asset


class Exhibit(NamedTuple):
    text: str
    notice: str = ""
    other: str = ""
    tab: str = "X-ray"


@cache
def gallery() -> dict[str, Exhibit]:
    entries = tomllib.loads(asset("strange_inputs.toml").read_text(encoding="utf-8"))
    return {title: Exhibit(**entry) for title, entry in entries.items()}

"""Each character's script and block, which `unicodedata2` lacks. See `assets/unicode/CREDITS.md`."""

import json
from bisect import bisect_right
from functools import cache
from typing import Any

from tokviz.paths import asset

FORMAT = 1


def script_code(char: str) -> str:
    """
    >>> script_code("a"), script_name("Latn"), block("a")
    ('Latn', 'Latin', 'Basic Latin')
    """
    return _look_up("scripts", char)


def script_name(code: str) -> str:
    return str(_tables()["script_names"][code])


def block(char: str) -> str:
    return _look_up("blocks", char)


def _look_up(table: str, char: str) -> str:
    starts, values = _tables()[table]
    return str(values[bisect_right(starts, ord(char)) - 1])


@cache
def _tables() -> Any:
    return json.loads(asset("unicode", "ranges.json").read_bytes())

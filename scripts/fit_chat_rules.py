"""Fit the constants in `assets/chat_rules.toml` to the counts that the APIs reported, and measure the error.

    python -m scripts.fit_chat_rules REFERENCE_DATA

The fit is by least absolute error, in whole tokens. Gemini is counted with
the copy of Gemma 3's tokenizer that `scripts/fetch_test_data.py` gets.
"""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import tokviz
from tokviz.catalog import resolve
from tokviz.chat import chat_format
from tokviz.chat.base import Sizes
from tokviz.chat.bodies import read_record
from tokviz.chat.counting import image_tokens
from tokviz.chat.messages import Api
from tokviz.chat.rules import RULES_FILE, Rule, table
from tokviz.engines import Tokenizer
from tokviz.paths import asset

_FAR_OFF = 100
"""A few recordings are about 200 tokens from their like. They count in the errors, but not in the fit."""
_PLAIN_WEIGHT = 5
"""Requests without tools have little else to go wrong, so they settle the constants that they use."""
_PULL_TO_ZERO = 0.05
"""Of two fits that are as good, this takes the one with smaller constants."""


class Case(NamedTuple):
    api: Api
    has_tools: bool
    reported: int
    unfitted: int
    """Its count with every constant at 0."""
    uses: list[int]

    def count(self, constants: NDArray[np.int64]) -> int:
        return self.unfitted + int(constants @ self.uses)


@cache
def _tokenizer(name: str) -> Tokenizer:
    return tokviz.load(Path(__file__).parents[1] / ".cache" / "gemma3.json" if "gemini" in name else name)


def cases(reference_data: Path) -> Iterator[Case]:
    constants = table()["fitted"]
    for record in json.loads((reference_data / "api-counts" / "requests.json").read_text(encoding="utf-8")):
        chat = read_record(record["request"])
        entry = resolve(chat.model)
        rule = chat_format(_tokenizer(entry.name), entry, model=chat.model)
        assert isinstance(rule, Rule)
        tally = rule.tally(chat, Sizes(rule.tokenizer))
        count = sum(tally.parts.values()) + sum(filter(None, image_tokens(chat, rule)))
        uses = [tally.uses[name] for name in constants]
        unfitted = count - int(np.dot(uses, list(constants.values())))
        yield Case(rule.api(chat), chat.uses_tools, record["reported"], unfitted, uses)


def fit(recorded: list[Case]) -> NDArray[np.int64]:
    first = _least_absolute(recorded)
    return _least_absolute([one for one in recorded if abs(one.count(first) - one.reported) < _FAR_OFF])


def _least_absolute(recorded: list[Case]) -> NDArray[np.int64]:
    """By reweighted least squares."""
    size = len(recorded[0].uses)
    scales = np.array([1 if case.has_tools else _PLAIN_WEIGHT for case in recorded] + [_PULL_TO_ZERO] * size)
    uses = np.vstack([[case.uses for case in recorded], np.eye(size)])
    missing = np.array([case.reported - case.unfitted for case in recorded] + [0] * size)
    weights = scales
    for _ in range(100):
        found = np.linalg.lstsq(uses * weights[:, None], missing * weights, rcond=None)[0]
        weights = np.sqrt(scales / np.maximum(np.abs(uses @ found - missing), 0.01))
    return np.array(np.round(found), dtype=np.int64)


def fitted_file(recorded: list[Case]) -> str:
    text = asset(RULES_FILE).read_text(encoding="utf-8").partition("[errors.")[0]
    for name, value in zip(table()["fitted"], fit(recorded), strict=True):
        text = re.sub(rf"(?m)^{name} = -?\d+", f"{name} = {value}", text)
    errors = [
        abs(case.count(fit(recorded[:at] + recorded[at + 1 :])) / case.reported - 1)
        for at, case in enumerate(recorded)
    ]
    for api in Api:
        text += f'[errors."{api}"]\n'
        for name, has_tools in {"plain": False, "tools": True}.items():
            own = [
                error for error, case in zip(errors, recorded, strict=True) if case[:2] == (api, has_tools)
            ]
            median, p90 = np.percentile(own, [50, 90])
            text += f"{name} = {{ median = {median:.4f}, p90 = {p90:.4f}, requests = {len(own)} }}\n"
        text += "\n"
    return text.rstrip() + "\n"


if __name__ == "__main__":
    written = fitted_file(list(cases(Path(sys.argv[1]))))
    asset(RULES_FILE).write_text(written, encoding="utf-8")
    print(written[written.index("[fitted]") :])

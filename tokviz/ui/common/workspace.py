"""The settings that several pages share."""

import tomllib
from functools import cache

from tokviz.limits import MAX_CHARACTERS
from tokviz.paths import asset
from tokviz.ui.common import settings


@cache
def examples() -> dict[str, str]:
    return tomllib.loads(asset("examples.toml").read_text(encoding="utf-8"))


TEXT = settings.text("text", next(iter(examples().values())))
SPECIAL = settings.switch("special")
BOS_EOS = settings.switch("bos_eos")

# Where the Pipeline page looks: a code point of the text, and a tokenizer. At the defaults, the page chooses.
FOCUS = settings.number("at", -1, 0, MAX_CHARACTERS)
FOCUS_TOKENIZER = settings.text("of", scope=settings.Scope.ADDRESS)

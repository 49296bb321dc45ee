"""A program that renders one chat template in Jinja's sandbox: a JSON job in, a JSON answer out.

The sandbox keeps a template from Python's insides, but not from looping for ever or filling the memory.
So this is a process of its own, which `template.py` can end. To start quickly, it imports nothing of tokviz.
"""

import json
import sys
from bisect import bisect_left
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import Template, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment


class RefusedError(Exception):
    """The template's own objection to the messages."""


class Generation(Extension):
    """`{% generation %}` marks the assistant's words for training, and changes nothing in the text."""

    tags = {"generation"}  # noqa: RUF012 - Jinja declares it so

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def refuse(reason: object) -> NoReturn:
    raise RefusedError(reason)


def compile_template(source: str) -> Template:
    """With the settings and functions that templates written for transformers count on."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[Generation, loopcontrols]
    )
    environment.filters["tojson"] = lambda value, **how: json.dumps(value, **{"ensure_ascii": False} | how)
    environment.globals.update(raise_exception=refuse, strftime_now=datetime.now().strftime)
    return environment.from_string(source)


def answer(job: dict[str, Any]) -> dict[str, Any]:
    template, messages = compile_template(job["source"]), job["messages"]

    def attempt(count: int) -> dict[str, Any]:
        pieces, size = [], 0
        given = {"messages": messages[:count], "tools": None, "documents": None, **job["tokens"]}
        try:
            for piece in template.generate(given, add_generation_prompt=True):
                pieces.append(piece)
                if (size := size + len(piece)) > job["limit"]:
                    raise OverflowError(f"it makes more than {job['limit']:,} characters")
        except RefusedError as error:
            return {"refused": str(error)[:200], "index": count - 1}
        return {"text": "".join(pieces)}

    if "text" in (whole := attempt(len(messages))):
        return whole

    def is_refused_alike(index: int) -> bool:
        try:
            return bool(attempt(index + 1).get("refused") == whole["refused"])
        except Exception:  # it may not expect a chat that stops here
            return False

    return whole | {"index": bisect_left(range(len(messages) - 1), True, key=is_refused_alike)}


if __name__ == "__main__":
    try:
        outcome = answer(json.load(sys.stdin))
    except Exception as error:  # a template can raise anything
        outcome = {"failed": str(error)[:200] or type(error).__name__}
    json.dump(outcome, sys.stdout)

"""A program that renders chats with a template in Jinja's sandbox: JSON jobs in, JSON answers out.

The sandbox keeps a template from Python's insides, but not from looping for ever or filling the memory.
So this is a process of its own, which `template.py` can end. To start quickly, it imports nothing of tokviz.
"""

import json
import sys
from bisect import bisect_left
from datetime import datetime
from functools import cache
from typing import Any, NoReturn

from jinja2 import Template, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

_END = "TOKVIZ_CONTINUES_HERE "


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


def to_json(value: object, ensure_ascii: bool = False, indent: int | None = None, **how: Any) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, **how)


@cache
def compile_template(source: str) -> Template:
    """With the settings and functions that templates written for transformers count on."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[Generation, loopcontrols]
    )
    environment.filters["tojson"] = to_json
    environment.globals.update(raise_exception=refuse, strftime_now=datetime.now().strftime)
    return environment.from_string(source)


def answer(job: dict[str, Any]) -> dict[str, Any]:
    template, messages, options = compile_template(job["source"]), job["messages"], job.get("options", {})
    if continues := options.get("continue_final_message"):
        messages = [*messages[:-1], messages[-1] | {"content": messages[-1]["content"] + _END}]
    given = {"documents": None, "add_generation_prompt": not continues, **job["tokens"], **options}

    def attempt(count: int) -> dict[str, Any]:
        pieces, size = [], 0
        try:
            for piece in template.generate(given, messages=messages[:count], tools=job.get("tools") or None):
                pieces.append(piece)
                if (size := size + len(piece)) > job["limit"]:
                    raise OverflowError(f"it makes more than {job['limit']:,} characters")
        except RefusedError as error:
            return {"refused": str(error)[:200], "index": count - 1}
        return {"text": "".join(pieces)}

    if "text" in (whole := attempt(len(messages))):
        return {"text": _left_open(whole["text"])} if continues else whole

    def is_refused_alike(index: int) -> bool:
        try:
            return bool(attempt(index + 1).get("refused") == whole["refused"])
        except Exception:  # it may not expect a chat that stops here
            return False

    return whole | {"index": bisect_left(range(len(messages) - 1), True, key=is_refused_alike)}


def _left_open(text: str) -> str:
    """The text up to the end of the last message. A template that trims the mark trims the message too."""
    before, found, after = text.rpartition(_END.strip())
    if not found:
        raise ValueError("it leaves out the last message, which is to be continued")
    return before if after.startswith(" ") else before.rstrip()


def _outcome(job: dict[str, Any]) -> dict[str, Any]:
    try:
        return answer(job)
    except Exception as error:  # a template can raise anything
        return {"failed": str(error)[:200] or type(error).__name__}


if __name__ == "__main__":
    sys.stdout.write(json.dumps([_outcome(job) for job in json.load(sys.stdin)]))

"""Where a request, its response and its usage lie in what programs log."""

import json
import re
from typing import Any

from tokviz.chat.messages import Json, Usage

MESSAGE_LISTS = ("messages", "input", "contents")
_REQUEST_FIELDS = ("request", "request_body", "requestBody", "body", "params", "kwargs", "input")
_RESPONSE_FIELDS = ("response", "response_body", "responseBody", "body", "result", "message", "output")
_WHOLE = re.compile(r"(\d{1,12})(?:\.0*)?")


def is_message(value: Json) -> bool:
    return ("role" in value and "usage" not in value) or "parts" in value


def request_in(value: Any) -> Json | None:
    if isinstance(value, list):
        return {"messages": value}
    if not isinstance(value, dict):
        return None
    if any(isinstance(value.get(key), list | str) for key in MESSAGE_LISTS) or "contents" in value:
        return value
    if is_message(value):
        return {"messages": [value]}
    inner = (request_in(_unquoted(value[key])) for key in _REQUEST_FIELDS if key in value)
    return next(filter(None, inner), None)


def response_in(value: Any) -> Json:
    if isinstance(value, list):  # a stream, whose last chunks have the usage
        return next(filter(None, map(response_in, reversed(value))), {})
    if not isinstance(value, dict):
        return {}
    inner = (response_in(_unquoted(value[key])) for key in _RESPONSE_FIELDS if key in value)
    is_one = value.keys() & {"usage", "usageMetadata", "usage_metadata", "choices", "candidates"}
    found = next(filter(None, inner), {})
    return value | dict(found) if is_one else found


def _unquoted(value: Any) -> Any:
    """A log often holds a body as a string."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None


def at(value: Any, *path: str | int) -> Any:
    """What lies at a path, or None. Gemini takes `snake_case` for any `camelCase` name."""
    for step in path:
        if isinstance(value, dict) and isinstance(step, str):
            value = value[step] if step in value else value.get(_SNAKE_CASE[step])
        elif isinstance(value, list) and isinstance(step, int) and value:
            value = value[step]
        else:
            return None
    return value


class _SnakeCase(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return self.setdefault(name, re.sub("([A-Z])", r"_\1", name).lower())


_SNAKE_CASE = _SnakeCase()


def usage_in(response: Json) -> Usage | None:
    usage = response.get("usage") or at(response, "usageMetadata")
    if not isinstance(usage, dict):
        return None

    def count(*paths: str) -> int:
        """An export from a database may spell 12 as "12" or 12.0."""
        found = (_WHOLE.fullmatch(str(value)) for path in paths if (value := at(usage, *path.split("."))))
        return next((int(whole[1]) for whole in found if whole), 0)

    # Anthropic leaves the cache out of its input, and Google leaves thinking out of its output.
    read, written = count("cache_read_input_tokens"), count("cache_creation_input_tokens")
    thoughts = count("thoughtsTokenCount")
    whole = count("prompt_tokens", "promptTokenCount", "input") or count("input_tokens") + read + written
    output = count("completion_tokens", "output_tokens", "candidatesTokenCount", "output") + thoughts
    output = max(output, count("total_tokens") - whole)  # xAI leaves reasoning out of it
    read = read or count(*_details("cached_tokens"), "cachedContentTokenCount", "prompt_cache_hit_tokens")
    written = written or count(*_details("cache_write_tokens"))
    reasoning = thoughts or count(
        "completion_tokens_details.reasoning_tokens",
        "output_tokens_details.reasoning_tokens",
        "output_tokens_details.thinking_tokens",
    )
    read = min(read, whole)
    return Usage(whole, output, read, min(written, whole - read), min(reasoning, output)) if whole else None


def _details(name: str) -> tuple[str, str]:
    return f"prompt_tokens_details.{name}", f"input_tokens_details.{name}"

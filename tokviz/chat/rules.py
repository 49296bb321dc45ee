"""Counts for the providers that do not publish their sequence.

A rule counts the texts that the model is known or thought to be shown, and adds constants for what surrounds
them. Those are in `assets/chat_rules.toml`, where `scripts/fit_chat_rules.py` fits them to recorded counts.
"""

import tomllib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from tokviz.catalog.models import first_match
from tokviz.chat import schemas
from tokviz.chat.base import Form, Sizes
from tokviz.chat.messages import Api, ChatPart, Conversation, Tools, compact, parsed, spaced
from tokviz.paths import asset
from tokviz.tokenization import Basis

RULES_FILE = "chat_rules.toml"


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(asset(RULES_FILE).read_text(encoding="utf-8"))


class MeasuredError(NamedTuple):
    """A rule's distance from the counts that an API reported, as shares of those."""

    median: float
    p90: float
    requests: int

    def __str__(self) -> str:
        return f"{self.median:.1%} at the median and {self.p90:.1%} at the 90th percentile"


class Tally:
    """A request's tokens by part, and how often each fitted constant is among them."""

    def __init__(self, sizes: Sizes) -> None:
        self.sizes = sizes
        self.parts = dict.fromkeys(ChatPart, 0)
        self.uses: Counter[str] = Counter()

    def texts(self, part: ChatPart, *texts: str) -> None:
        self.parts[part] += sum(map(self.sizes.__getitem__, texts))

    def fitted(self, part: ChatPart, name: str, times: int = 1) -> None:
        if times:
            self.uses[name] += times
            self.parts[part] += times * table()["fitted"][name]


class Rule(Form, ABC):
    def tally(self, chat: Conversation, sizes: Sizes) -> Tally:
        """All but the images."""
        tally = Tally(sizes)
        for message in chat.messages:
            tally.texts(message.part, *message.texts)
        self.frame(chat, self.model_for(chat), tally)
        return tally

    def error(self, chat: Conversation) -> MeasuredError | None:
        """None with a stand-in, which nothing has measured."""
        if self.basis is Basis.ESTIMATE:
            return None
        return MeasuredError(**table()["errors"][self.api(chat)]["tools" if chat.uses_tools else "plain"])

    def reply_prompt(self, chat: Conversation) -> int:
        """How many of a request's tokens only open the reply, where that is known."""
        return 0

    @abstractmethod
    def api(self, chat: Conversation) -> Api:
        """The API that would take this request."""

    @abstractmethod
    def frame(self, chat: Conversation, model: str, tally: Tally) -> None: ...


@lru_cache(1024)
def _is(kind: str, model: str) -> bool:
    return bool(first_match({kind: table()["models"][kind]}, model))


class OpenAIRule(Rule):
    source = "OpenAI's published rule for messages, and a fitted one for tools"
    per_message = 3
    per_name = 1
    per_reply = 3

    def reply_prompt(self, chat: Conversation) -> int:
        return self.per_reply + int(table()["fitted"]["gpt_5_request"]) * _is("gpt_5", self.model_for(chat))

    def api(self, chat: Conversation) -> Api:
        return chat.api if chat.api is Api.RESPONSES else Api.CHAT_COMPLETIONS

    def frame(self, chat: Conversation, model: str, tally: Tally) -> None:
        family = "gpt_5" if _is("gpt_5", model) else "gpt_4"
        tally.parts[ChatPart.TEMPLATE] += self.per_reply + self.per_message * len(chat.messages)
        tally.fitted(ChatPart.TEMPLATE, "gpt_5_request", family == "gpt_5")
        names = {call["id"]: call["function"]["name"] for one in chat.messages for call in one.tool_calls}
        for message in chat.messages:
            if message.role == "function":  # its name stands in the role's place
                tally.texts(ChatPart.RESULTS, message.name)
            elif message.role == "tool":
                tally.texts(ChatPart.RESULTS, message.role, names.get(message.tool_call_id, message.name))
            else:
                tally.texts(ChatPart.TEMPLATE, message.role, message.name)
                tally.parts[ChatPart.TEMPLATE] += self.per_name * bool(message.name)
            for call in message.calls:
                tally.texts(ChatPart.CALLS, *call)
                tally.fitted(ChatPart.CALLS, f"{family}_call")
        if chat.tools:
            api = "responses" if chat.api is Api.RESPONSES else "chat"
            tally.texts(
                ChatPart.TOOLS, chat.tools.written(_namespace, _is("terse_tools", model)), chat.forced_tool
            )
            tally.fitted(ChatPart.TOOLS, f"{family}_{api}_tools")
            tally.fitted(ChatPart.TOOLS, "openai_forced_tool", bool(chat.forced_tool))
        if schema := chat.schema:
            shown = compact(schemas.without_constraints(schema["schema"]))
            tally.texts(ChatPart.SCHEMA, schema["name"], schema["description"], shown)
            tally.fitted(ChatPart.SCHEMA, "openai_schema")
        if (chat.tools or chat.schema) and chat.messages[0].open_role != "system":
            # They are written into a system message, which is added if there is none.
            tally.parts[ChatPart.TEMPLATE] += self.per_message + tally.sizes["system"]


def _namespace(tools: Tools, terse: bool) -> str:
    return schemas.namespace(tools.functions, terse=terse)


class ClaudeRule(Rule):
    source = "a rule fitted to Anthropic's counts"

    def api(self, chat: Conversation) -> Api:
        return Api.ANTHROPIC

    def frame(self, chat: Conversation, model: str, tally: Tally) -> None:
        # A tool's result is in a user's turn, and a system prompt at the start adds only its text.
        sides = [message.open_role.replace("tool", "user") for message in chat.messages]
        changes = sum(before != side for before, side in pairwise(sides))
        family = "claude_3" if _is("claude_3", model) else "claude_5"
        line_breaks = sum(len(message.texts[1:]) for message in chat.messages)
        tally.parts[ChatPart.TEMPLATE] += self.tokenizer.message_frame + line_breaks
        tally.fitted(ChatPart.TEMPLATE, f"{family}_turn", max(changes - (sides[0] == "system"), 0))
        tally.fitted(ChatPart.TEMPLATE, "claude_thinking", chat.thinking)
        asked = max((at for at, message in enumerate(chat.messages) if message.role == "user"), default=0)
        for message in chat.messages[asked if _is("drops_thinking", model) else 0 :]:
            tally.texts(ChatPart.REASONING, message.reasoning)
        for name, arguments in (call for message in chat.messages for call in message.calls):
            given = parsed(arguments)
            tally.texts(ChatPart.CALLS, name, *_keys_and_values(given))
            tally.fitted(ChatPart.CALLS, f"{family}_call")
            tally.fitted(ChatPart.CALLS, "claude_argument", len(given) if isinstance(given, dict) else 1)
        if chat.tools:
            tally.parts[ChatPart.TOOLS] += _tool_prompt(model)[
                "any" if chat.tool_choice == "required" else "auto"
            ]
            tally.texts(ChatPart.TOOLS, *chat.tools.written(_for_claude), chat.forced_tool)
            tally.fitted(ChatPart.TOOLS, "claude_tool", len(chat.tools))
        if chat.schema:
            tally.texts(ChatPart.SCHEMA, spaced(chat.schema["schema"]))
            tally.fitted(ChatPart.SCHEMA, "claude_schema")


@lru_cache(1024)
def _tool_prompt(model: str) -> dict[str, int]:
    rows: dict[str, dict[str, int]] = {row["models"]: row for row in table()["claude_tool_prompts"]}
    return rows[first_match({pattern: pattern for pattern in rows}, model) or list(rows)[-1]]


def _for_claude(tools: Tools) -> list[str]:
    return [
        spaced({"description": one.get("description") or "", "name": one["name"], "parameters": schema})
        for one in tools.functions
        for schema in [one.get("parameters") or {}]
    ]


def _keys_and_values(value: object) -> Iterator[str]:
    for one in (one for pair in value.items() for one in pair) if isinstance(value, dict) else [value]:
        yield one if isinstance(one, str) else spaced(one)


class GeminiRule(Rule):
    source = "a rule fitted to Google's counts"

    def api(self, chat: Conversation) -> Api:
        return Api.GEMINI

    def frame(self, chat: Conversation, model: str, tally: Tally) -> None:
        """A response's schema adds nothing, in any recorded count."""
        is_bare = _is("gemini_2_0", model)
        tally.fitted(ChatPart.TEMPLATE, "gemini_message", 0 if is_bare else len(chat.messages))
        for name, arguments in (call for message in chat.messages for call in message.calls):
            tally.texts(
                ChatPart.CALLS, name, *(_keys_and_values(parsed(arguments)) if is_bare else [arguments])
            )
        tally.texts(ChatPart.TOOLS, *chat.tools.written(_for_gemini, is_bare))
        tally.fitted(ChatPart.TOOLS, "gemini_tool", 0 if is_bare else len(chat.tools))


def _for_gemini(tools: Tools, is_bare: bool) -> list[str]:
    texts: list[str] = []
    for function in tools.functions:
        schema = function.get("parameters") or {}
        texts += function["name"], str(function.get("description") or "")
        texts += schemas.words(schema) if is_bare else [compact(schema)]
    return texts

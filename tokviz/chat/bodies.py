"""Request bodies of the four APIs, with any logged response, read into a `Conversation`.

The APIs differ in their fields' names and seldom clash, so one reader takes them all.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from tokviz.catalog.models import tokenizer_of
from tokviz.chat import schemas
from tokviz.chat.images import image_size
from tokviz.chat.logged import MESSAGE_LISTS, at, is_message, request_in, response_in, usage_in
from tokviz.chat.messages import (
    MAX_MESSAGES,
    ROLES,
    Api,
    Conversation,
    Image,
    Json,
    Message,
    Tools,
    compact,
    tool_call,
)
from tokviz.chat.pasted import unwrap
from tokviz.errors import InputError, LimitError
from tokviz.limits import check_text
from tokviz.text import listed, well_formed

_EXAMPLE = '[{"role": "user", "content": "Hello"}]'
_ROLE_NAMES = {"model": "assistant", "human": "user", "ai": "assistant", "ipython": "tool"}
_MODEL_IN_ADDRESS = re.compile(r"/models/([\w.@-]+):")
_TEMPLATE_OPTIONS = ("add_generation_prompt", "continue_final_message", "enable_thinking", "documents")
_KEPT_BY_THE_SERVER = ("previous_response_id", "conversation", "cachedContent", "cached_content", "prompt")
_OTHER_PARTS = {
    "audio": "audio",
    "video": "video",
    "file": "files",
    "document": "files",
    "application": "files",
    "thinking": "encrypted reasoning",
    "tool": "calls of built-in tools",
    "_call": "calls of built-in tools",
}
_TOOL_LISTS = (("tools",), ("functions",), ("toolConfig", "tools"), ("model_parameters", "tools"))
_MOST_SEEN = 8

Seen = list[tuple[list[Any], Tools, dict[str, None]]]
"""The last few lists of tools, each with what was read from it and what was left out."""


def parse_chat(source: str) -> Conversation:
    """Read a list of messages or a request body: bare, fenced, in a `curl` command, or with its response.

    >>> chat = parse_chat('{"system": "Be brief.", "messages": [{"role": "User", "content": "Hi"}]}')
    >>> [message.label for message in chat.messages]
    ['the system prompt', 'message 1 (user)']
    """
    check_text(source)
    values, command = unwrap(source)
    if values and all(isinstance(value, dict) and is_message(value) for value in values):
        values = [values]  # a message to a line
    if len(values) > 2 or (values[1:] and request_in(values[1])):
        raise InputError("This holds several requests. Paste one, or give them all as a log.")
    return read_record(values[0] if values else [], *values[1:], address=command)


def read_record(
    record: Any, response: Any = None, *, address: str = "", seen: Seen | None = None
) -> Conversation:
    """`record` is a request, or holds one beside its response. A log passes the same `seen` for each."""
    try:
        body = request_in(record)
        if body is None:
            raise _unknown_shape(record)
        response = response_in(record if response is None else response)
        if isinstance(record, dict):
            address += str(record.get("url") or at(record, "request", "url") or "")
        return _Reader(body).conversation(response, address, [] if seen is None else seen)
    except RecursionError as error:
        raise InputError("The JSON nests too deeply. Simplify it.") from error


def _unknown_shape(record: Any) -> InputError:
    fields = [f"“{key:.30}”" for key in record] if isinstance(record, dict) else []
    return InputError(
        f"This is not a request that tokviz knows{f': it has {listed(fields, 4)}' * bool(fields)}. "
        f'Give a body with "messages" (OpenAI, Anthropic), "input" (Responses) or "contents" (Gemini), '
        f"or a list such as {_EXAMPLE}."
    )


def _first(value: Json, *keys: str) -> Any:
    """An SDK's dump gives every field that it knows, most of them null."""
    return next((value[key] for key in keys if value.get(key) is not None), None)


def _where(number: int, role: str = "") -> str:
    return f"Message {number}" if number else "The system prompt" if role == "system" else "The response"


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _string(value: Any) -> str:
    return well_formed(value)[0] if isinstance(value, str) else ""


def _well_formed(value: Any) -> Any:
    """JSON can spell a lone surrogate, which no tokenizer takes."""
    return json.loads(well_formed(compact(value))[0])


@lru_cache(256)
def _is_known(model: str) -> bool:
    return bool(tokenizer_of(model))


class _Reader:
    def __init__(self, body: Json) -> None:
        # Google's SDK takes in one `config` what the API has at the top and in `generationConfig`.
        config = body.get("config") if "contents" in body else None
        self.body = {**body, **config, "generationConfig": config} if isinstance(config, dict) else body
        self.uncounted: dict[str, None] = {}
        self.images = 0

    def conversation(self, response: Json, address: str, seen: Seen) -> Conversation:
        body, in_address = self.body, _MODEL_IN_ADDRESS.search(address)
        messages, tools, schema = self._messages(), self._tools(seen), self._schema()
        if any(map(body.get, _KEPT_BY_THE_SERVER)):
            self._leave("what the provider keeps from earlier requests")
        model = body.get("model") or (in_address and in_address[1])
        if not _is_known(_string(model)):  # a gateway's alias, or a deployment's name
            model = response.get("model") or at(response, "modelVersion") or model
        if body.get("mcp_servers"):
            self._leave("the tools of MCP servers")
        if (body.get("n") or at(body, "generationConfig", "candidateCount") or 1) != 1:
            self._leave("all replies but one")
        options = body.get("chat_template_kwargs") or at(body, "extra_body", "chat_template_kwargs") or {}
        if not isinstance(options, dict):
            raise InputError('"chat_template_kwargs" must be an object, such as {"enable_thinking": false}.')
        return Conversation(
            messages,
            tuple(self.uncounted),
            _string(model)[:100],
            tools,
            *self._tool_choice(),
            schema,
            thinking=at(body, "thinking", "type") == "enabled",
            options={key: body[key] for key in _TEMPLATE_OPTIONS if body.get(key) is not None} | options,
            api=self._api(),
            reply=_Reader(response).reply() if response else None,
            usage=usage_in(response),
        )

    def reply(self) -> Message | None:
        body = self.body
        given = at(body, "choices", 0, "message") or at(body, "candidates", 0, "content")
        items = [given] if given else body.get("output") if "role" not in body else [body]
        if not isinstance(items, list):
            return None
        said = [one for item in items for one in self._item(item, 0) if one.role == "assistant"]
        return _joined(said) if said else None

    def _leave(self, what: str) -> None:
        self.uncounted[what] = None

    def _api(self) -> Api:
        if "messages" not in self.body:
            return Api.GEMINI if "contents" in self.body else Api.RESPONSES
        is_claudes = "system" in self.body or "claude" in str(self.body.get("model"))
        return Api.ANTHROPIC if is_claudes else Api.CHAT_COMPLETIONS

    def _messages(self) -> tuple[Message, ...]:
        body = self.body
        given = next(body[key] for key in MESSAGE_LISTS if key in body)
        is_text = "messages" not in body and bool(given) and all(isinstance(one, str) for one in _many(given))
        items = [{"role": "user", "content": given}] if is_text else _many(given)
        if len(items) > MAX_MESSAGES:
            raise LimitError(
                f"That is {len(items):,} messages; the limit is {MAX_MESSAGES:,}. Split the chat."
            )
        messages: list[Message] = []
        is_open = False
        for number, item in enumerate(items, start=1):
            # The Responses API lists a reply's reasoning, text and calls as items of their own.
            is_loose = isinstance(item, dict) and "role" not in item
            for message in self._item(item, number):
                if messages and messages[-1].role == message.role == "assistant" and (is_loose or is_open):
                    message = _joined([messages.pop(), message])
                messages.append(message)
                is_open = is_loose and not message.tool_calls
        if not messages:
            found = f"There are only {listed(list(self.uncounted))} here" if self.uncounted else ""
            raise InputError(f"{found or 'There are no messages'}. Add the messages, as in {_EXAMPLE}.")
        if system := body.get("system") or body.get("instructions") or at(body, "systemInstruction"):
            content = system.get("parts", system) if isinstance(system, dict) else system
            messages[:0] = self._content(Message("system", ()), content)
        return tuple(messages)

    def _item(self, item: Any, number: int) -> list[Message]:
        if (
            isinstance(item, dict)
            and len(item) == 2
            and item.get("role") in ROLES
            and (text := _string(item.get("content")))
        ):
            return [Message(item["role"], (text,), number=number)]  # nearly all of a log
        where = _where(number)
        if not isinstance(item, dict):
            raise InputError(f"{where} is not an object. Write it as {_EXAMPLE[1:-1]}.")
        if "role" not in item and isinstance(kind := item.get("type"), str) and kind != "message":
            return self._content(Message("assistant", (), number=number), item, if_empty=False)
        given = item.get("role") or ("user" if "parts" in item else None)
        role = _string(given).strip().lower()
        if (role := _ROLE_NAMES.get(role, role)) not in ROLES:
            fault = "no role" if given is None else f"the unknown role {given!r:.40}"
            raise InputError(f"{where} has {fault}. Use one of {', '.join(ROLES)}.")
        if not item.keys() & {"content", "parts", "tool_calls", "function_call", "refusal"} and number:
            raise InputError(f'{where} has no "content". Add one, even if it is "".')
        calls = _many(item.get("tool_calls")) + _many(item.get("function_call"))
        message = Message(
            role,
            (),
            _string(item.get("name")),
            number,
            tuple(_call(call, where) for call in calls),
            _string(item.get("tool_call_id")),
            reasoning=_string(item.get("reasoning_content") or item.get("thinking") or item.get("reasoning")),
        )
        content = _many(item.get("content") or item.get("parts") or item.get("refusal"))
        as_ollamas = [{"type": "image", "source": {"data": data}} for data in _many(item.get("images"))]
        return self._content(message, content + as_ollamas)

    def _content(self, message: Message, content: Any, *, if_empty: bool = True) -> list[Message]:
        """The message with its content, after any tool results in that, which become messages too."""
        texts, images, calls, thoughts = [], [], list(message.tool_calls), [message.reasoning]
        results: list[Message] = []
        for part in _many(content):
            kind = _string(part.get("type")) if isinstance(part, dict) else None
            text = _first(part, "text", "refusal") if isinstance(part, dict) else part
            if kind is not None and (kind in ("thinking", "reasoning") or part.get("thought")):
                thoughts += [_string(text or part.get("thinking"))]
                thoughts += [_string(at(one, "text")) for one in _many(part.get("content"))]
                if part.get("encrypted_content") or not any(thoughts):
                    self._leave("encrypted reasoning")
            elif isinstance(text, str):
                texts.append(_string(text))
            elif kind is None or "text" in kind or text is not None:
                raise InputError(
                    f"{_where(message.number, message.role)} has content that is not text. "
                    'Give a string, or parts such as {"type": "text", "text": "Hello"}.'
                )
            elif kind in ("tool_use", "function_call", "custom_tool_call") or at(part, "functionCall"):
                calls.append(_call(at(part, "functionCall") or part, _where(message.number, message.role)))
            elif result := self._result(part, kind, message.number):
                results += result
            elif image := self._image(part, kind):
                images.append(image)
            else:
                about = kind or str(at(_media(part), "mimeType"))
                named = (what for word, what in _OTHER_PARTS.items() if word in about)
                self._leave(next(named, "parts that are not text"))
        reasoning = "\n".join(filter(None, thoughts))
        if not (texts or images or calls or reasoning) and (results or not if_empty):
            return results
        fields = (message.name, message.number, tuple(calls), message.tool_call_id, tuple(images), reasoning)
        return [*results, Message(message.role, tuple(texts) or ("",), *fields)]

    def _result(self, part: Json, kind: str, number: int) -> list[Message]:
        if found := at(part, "functionResponse"):
            name, call_id, content = at(found, "name"), at(found, "id"), compact(at(found, "response"))
        elif kind in ("tool_result", "function_call_output", "custom_tool_call_output"):
            name, call_id = "", part.get("tool_use_id") or part.get("call_id")
            content = _first(part, "content", "output")
        else:
            return []
        return self._content(Message("tool", (), _string(name), number, (), _string(call_id)), content)

    def _image(self, part: Json, kind: str) -> Image | None:
        media = _media(part)
        if kind not in ("image", "image_url", "input_image") and "image/" not in str(at(media, "mimeType")):
            return None
        self.images += 1
        address = _string(media if isinstance(media, str) else at(media, "url"))
        data = at(media, "data") or (address if address[:5].lower() == "data:" else None)
        detail = part.get("detail") or at(media, "detail") or at(part, "mediaResolution", "level")
        detail = _string(detail or at(self.body, "generationConfig", "mediaResolution")).lower()
        size = None if data is None else image_size(_string(data), f"Image {self.images}")
        return Image(size, detail.removeprefix("media_resolution_"))

    def _tools(self, seen: Seen) -> Tools:
        given = [tool for path in _TOOL_LISTS for tool in _many(at(self.body, *path))]
        if (found := next((one for one in seen if one[0] == given), None)) is None:
            reader = _Reader(self.body)
            found = given, Tools(reader._definitions(_well_formed(given))), reader.uncounted
            seen[:] = [found, *seen[:_MOST_SEEN]]
        self.uncounted |= found[2]
        return found[1]

    def _definitions(self, tools: list[Any]) -> Iterator[Json]:
        for number, tool in enumerate(tools, 1):
            if not isinstance(tool, dict):
                raise InputError(f'Tool {number} is not an object. Give it a "name" and "parameters".')
            declared = at(tool, "functionDeclarations") or _first(tool, "function", "toolSpec")
            is_own = tool.get("type") in ("function", "custom") or (not tool.get("type") and "name" in tool)
            if not (declared or is_own):
                self._leave("built-in tools")
            for given in _many(declared or (tool.get("custom", tool) if is_own else None)):
                function = _function(given, number)
                self._check(function.get("parameters", {}), f"the tool “{function['name']:.60}”")
                # A template prints the definition, so one that is in this shape keeps its order of keys.
                yield tool if given is tool.get("function") else {"type": "function", "function": function}

    def _tool_choice(self) -> tuple[str, str]:
        config = at(self.body, "toolConfig", "functionCallingConfig", "mode")
        choice = self.body.get("tool_choice") or self.body.get("function_call") or config
        name = _string(at(choice, "name") or at(choice, "function", "name"))
        mode = _string(at(choice, "mode") or at(choice, "type") or choice).lower()
        return "required" if name or mode in ("required", "any") else mode if mode == "none" else "auto", name

    def _schema(self) -> Json | None:
        body, config = self.body, at(self.body, "generationConfig")
        form = body.get("response_format") or at(body, "text", "format") or body.get("output_format")
        form = at(form, "json_schema") or form or at(body, "output_config", "format")
        schema = at(config, "responseJsonSchema") or at(config, "responseSchema") or at(form, "schema")
        if schema is None:
            return None
        self._check(schema, "the response")
        return {key: _string(at(form, key)) for key in ("name", "description")} | {
            "schema": _well_formed(schema)
        }

    def _check(self, schema: Any, owner: str) -> None:
        if schemas.check(schema, owner):
            self._leave(f"the repeats of a circular $ref in {owner}")


def _media(part: Json) -> Any:
    return part.get("image_url") or part.get("source") or at(part, "inlineData") or at(part, "fileData")


def _function(given: Any, number: int) -> Json:
    if not _string(at(given, "name")):
        raise InputError(f'Tool {number} has no "name". Give it one.')
    parameters = at(given, "parameters") or at(given, "inputSchema") or at(given, "parametersJsonSchema")
    parameters = at(parameters, "json") or parameters  # as Bedrock wraps it
    fields = {"name": given["name"], "description": given.get("description"), "parameters": parameters}
    return {key: value for key, value in fields.items() if value is not None}


def _call(given: Any, where: str) -> Json:
    function = at(given, "function") or at(given, "custom") or given
    if not (name := _string(at(function, "name"))):
        raise InputError(f'{where} has a tool call with no "name". Give it one.')
    arguments = _first(function, "arguments", "input", "args")
    return tool_call(name, _well_formed(arguments), _string(given.get("call_id") or given.get("id")))


def _joined(messages: list[Message]) -> Message:
    return replace(
        messages[0],
        texts=tuple(text for one in messages for text in one.texts if text) or ("",),
        tool_calls=tuple(call for one in messages for call in one.tool_calls),
        reasoning="\n".join(one.reasoning for one in messages if one.reasoning),
    )

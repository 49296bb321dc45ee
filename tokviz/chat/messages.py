"""One conversation type for every API. Tools and calls are held in the shape of OpenAI's Chat Completions."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from tokviz.chat.images import Size
from tokviz.errors import InputError

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
MAX_MESSAGES = 5_000
TOOL_CALLS = "tool calls"

T = TypeVar("T")
Json = Mapping[str, Any]

_OPEN_ROLES = {"developer": "system", "function": "tool"}


class Api(StrEnum):
    CHAT_COMPLETIONS = "OpenAI Chat Completions"
    RESPONSES = "OpenAI Responses"
    ANTHROPIC = "Anthropic Messages"
    GEMINI = "Gemini generateContent"


class ChatPart(StrEnum):
    """What a request's tokens are spent on."""

    TEXT = "text"
    """The messages and the system prompt, each counted alone."""
    START = "start token"
    TEMPLATE = "template"
    DEFAULT_SYSTEM = "default system prompt"
    SEAMS = "seams"
    """The change in the text's own count from being trimmed, joined or cut differently in place."""
    TOOLS = "tool definitions"
    """With the instructions that a provider or a template adds for them."""
    CALLS = "tool calls"
    RESULTS = "tool results"
    SCHEMA = "response schema"
    IMAGES = "images"
    REASONING = "reasoning"


BESIDES_TEXT = (
    ChatPart.TOOLS,
    ChatPart.CALLS,
    ChatPart.RESULTS,
    ChatPart.SCHEMA,
    ChatPart.IMAGES,
    ChatPart.REASONING,
)
"""What else a request holds. The remaining parts are its format's."""


class Image(NamedTuple):
    size: Size | None
    """None for one that the request only points to."""
    detail: str = ""


class Tools(tuple[Json, ...]):
    """Tool definitions. Every turn and every line of a log repeats them, so what is made of them is kept."""

    @property
    def functions(self) -> list[Json]:
        return [tool["function"] for tool in self]

    def written(self, write: Callable[..., T], *options: object) -> T:
        if (key := (write, *options)) not in vars(self).setdefault("made", {}):
            vars(self)["made"][key] = write(self, *options)
        made: T = vars(self)["made"][key]
        return made


NO_TOOLS = Tools()


@dataclass(frozen=True)
class Message:
    role: str
    texts: tuple[str, ...]
    """Its content: one text, or the text parts of a list."""
    name: str = ""
    number: int = 0
    """Its place in the user's list, from 1; 0 for a system prompt given beside the list."""
    tool_calls: tuple[Json, ...] = ()
    tool_call_id: str = ""
    images: tuple[Image, ...] = ()
    reasoning: str = ""

    @property
    def content(self) -> str:
        return "\n".join(self.texts)

    @property
    def open_role(self) -> str:
        """The role as open models know it: `developer` and `function` are OpenAI's words."""
        return _OPEN_ROLES.get(self.role, self.role)

    @property
    def label(self) -> str:
        return f"message {self.number} ({self.role})" if self.number else "the system prompt"

    @property
    def part(self) -> ChatPart:
        """The part that its content belongs to."""
        return ChatPart.RESULTS if self.role in ("tool", "function") else ChatPart.TEXT

    @property
    def calls(self) -> list[tuple[str, str]]:
        """Each call's name, and its arguments as JSON."""
        return [(call["function"]["name"], call["function"]["arguments"]) for call in self.tool_calls]


class Usage(NamedTuple):
    """What a provider billed. `input` includes `cached` and `written`, and `output` includes `reasoning`."""

    input: int
    output: int = 0
    cached: int = 0
    written: int = 0
    reasoning: int = 0


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Message, ...]
    uncounted: tuple[str, ...] = ()
    """What else the request holds that a provider would charge for, and that no format counts."""
    model: str = ""
    """The model that a request body names."""
    tools: Tools = NO_TOOLS
    tool_choice: str = "auto"
    """`auto`, `none` or `required`."""
    forced_tool: str = ""
    schema: Json | None = None
    """The response's `schema`, with any `name` and `description`."""
    thinking: bool = False
    """Whether it gives Claude a budget for thinking."""
    options: Json = field(default_factory=dict)
    """For a chat template, as `transformers` takes them."""
    api: Api = Api.CHAT_COMPLETIONS
    reply: Message | None = None
    usage: Usage | None = None
    """These two are from the response, where one was logged with the request."""

    @property
    def uses_tools(self) -> bool:
        return bool(self.tools) or any(one.tool_calls or one.open_role == "tool" for one in self.messages)

    @property
    def images(self) -> list[Image]:
        return [image for message in self.messages for image in message.images]

    def with_image_sizes(self, sizes: Sequence[Size]) -> "Conversation":
        """Sizes for the remote images, in order. The last serves all that are left."""
        if not sizes:
            return self
        given = iter(sizes)

        def sized(message: Message) -> Message:
            images = (Image(one.size or next(given, sizes[-1]), one.detail) for one in message.images)
            return replace(message, images=tuple(images))

        return replace(self, messages=tuple(map(sized, self.messages)))


def image_sizes(text: str) -> list[Size]:
    """
    >>> image_sizes("1024x768, 640 × 480")
    [(1024, 768), (640, 480)]
    """
    sizes = []
    for given in filter(str.strip, re.split("[,;]", text)):
        if not (size := re.fullmatch(r"\s*([1-9]\d{0,5})\s*[xX×*]\s*([1-9]\d{0,5})\s*", given)):
            raise InputError(
                f"“{given.strip():.40}” is not an image's size. Give its pixels, as in 1024x768."
            )
        sizes.append((int(size[1]), int(size[2])))
    return sizes


def tool_call(name: str, arguments: object, call_id: str = "") -> Json:
    spelled = arguments if isinstance(arguments, str) else compact({} if arguments is None else arguments)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": spelled}}


def with_mistral_ids(messages: Sequence[Message]) -> Iterator[Message]:
    """Mistral's IDs are nine letters or digits, so others keep their last nine.

    A result with no ID, as Gemini's often are, answers the oldest call that is still open.
    """

    def nine(given: str) -> str:
        return re.sub("[^a-zA-Z0-9]", "", given)[-9:].rjust(9, "0")

    waiting: list[str] = []
    for message in messages:
        if message.tool_calls:
            numbered = enumerate(message.tool_calls)
            calls = tuple(
                {**call, "id": nine(call["id"] or f"{message.number}x{at}")} for at, call in numbered
            )
            message, waiting = replace(message, tool_calls=calls), [call["id"] for call in calls]
        elif message.open_role == "tool":
            oldest = waiting.pop(0) if waiting else ""
            message = replace(message, tool_call_id=nine(message.tool_call_id or oldest))
        yield message


def parsed(text: str) -> Any:
    """The object that a call's arguments or a result spell, or else the text as it is."""
    try:
        value = json.loads(text)
        compact(value).encode()  # it may spell a lone surrogate
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, dict) else text


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def spaced(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

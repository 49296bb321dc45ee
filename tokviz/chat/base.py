"""The two ways to count a request: its published sequence, or a rule for one that is not published."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tokviz.catalog.models import tokenizer_of
from tokviz.chat.messages import Conversation, Message
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.tokenization import Tokenization

T = TypeVar("T")

ENDINGS = ("add_generation_prompt", "continue_final_message")
"""The options that say where a sequence stops."""


class Sizes(dict[str, int]):
    """Each text's tokens, counted once: a conversation sends most of its texts again and again."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer

    def __missing__(self, text: str) -> int:
        size = self[text] = len(self.tokenizer.ids(text))
        return size


class Form:
    source: str
    """Whose code, template or rule this is."""

    def __init__(self, tokenizer: Tokenizer, model: str = "") -> None:
        self.tokenizer, self.model, self.basis = tokenizer, model, tokenizer.basis

    def model_for(self, chat: Conversation) -> str:
        """Models that share a tokenizer may frame a request, and size an image, differently."""
        if self.model:
            return self.model
        return chat.model if chat.model and tokenizer_of(chat.model) == self.family else self.family

    @property
    def family(self) -> str:
        return self.tokenizer.name

    def reads(self, option: str) -> bool:
        """Whether it takes one of a chat template's options."""
        return False

    def written(self, message: Message) -> list[str]:
        """What it takes from a message: texts, and each call's name and arguments."""
        return [*message.texts, *(text for call in message.calls for text in call)]


class ChatFormat(Form):
    """One model's way of making a request into a single sequence, ending where its reply begins.

    A format overrides `sequence` or, if it knows only messages, `serialise`.
    """

    counts_tool_calls = False

    def serialise(self, messages: Sequence[Message]) -> Tokenization:
        return self.sequence(Conversation(tuple(messages)))

    def sequence(self, chat: Conversation) -> Tokenization:
        return self.serialise(chat.messages)

    def sequences(self, chats: Sequence[Conversation]) -> Iterator[Tokenization | InputError]:
        """Several at once, each with its refusal in its place."""
        return each(self.sequence, chats)

    def lengths(self, chats: Sequence[Conversation], sizes: Sizes) -> Iterator[int | InputError]:
        """The same, where only the counts are wanted."""
        return each(lambda chat: self.sequence(chat).count, chats)

    def host_preamble(self, messages: Sequence[Message]) -> str:
        """Text that hosts are known to add beyond this format."""
        return ""

    def refusal(self, message: Message, reason: str) -> InputError:
        reason = " ".join(reason.split())[:200].rstrip(".")
        return InputError(f"{self.tokenizer.name} refuses {message.label}: {reason}. Change or move it.")


def each(work: Callable[[Conversation], T], chats: Sequence[Conversation]) -> Iterator[T | InputError]:
    for chat in chats:
        try:
            yield work(chat)
        except InputError as error:
            yield error


def accepted(outcome: T | InputError) -> T:
    if isinstance(outcome, InputError):
        raise outcome
    return outcome

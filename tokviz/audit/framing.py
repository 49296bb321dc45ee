"""Conversations in each model's chat template: what that adds to their text, and which rows it refuses."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tokviz.audit.cells import Chat
from tokviz.chat import chat_format
from tokviz.chat.base import ChatFormat, Sizes
from tokviz.chat.counting import image_tokens
from tokviz.chat.formats import origin_of
from tokviz.chat.messages import Conversation
from tokviz.chat.rules import Rule
from tokviz.chat.tuning import count_examples
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, TokvizError
from tokviz.text import Ints

Frame = ChatFormat | Rule | TokvizError
"""A tokenizer's way to count a conversation, or why it has none."""


class Counted(IntEnum):
    TEXT = 0
    """The row is no conversation, or the tokenizer has no template."""
    TEMPLATE = 1
    ESTIMATE = 2
    REFUSED = 3
    """The row cannot be put in the template, so it is counted as its text alone."""


def _downloaded(name: str, tokenizer: Tokenizer) -> ChatFormat | Rule:
    return chat_format(tokenizer, origin_of(name), model=name)


def frames_of(
    tokenizers: Mapping[str, Tokenizer], format_of: Callable[[str, Tokenizer], Frame] = _downloaded
) -> dict[str, Frame]:
    """By default, names are as a command takes them, and a missing template is downloaded."""
    frames: dict[str, Frame] = {}
    for name, tokenizer in tokenizers.items():
        try:
            frames[name] = format_of(name, tokenizer)
        except TokvizError as error:
            frames[name] = error.with_traceback(None)
    return frames


class Framed(NamedTuple):
    """One batch, by row."""

    tokens: Ints
    assistant: Ints
    counted: list[Counted]
    refusal: str
    """The first."""
    left_out: dict[str, None]


class Framing:
    """One tokenizer's count of the conversations. `count` runs in any thread, and `add` in order."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.first_refusal = ""
        self.left_out: dict[str, None] = {}
        """What the conversations hold that is not counted, such as images."""
        self._tokens, self._assistant, self._counted = array("i"), array("i"), array("i")

    @property
    def kind(self) -> Counted:
        if isinstance(self.frame, TokvizError):
            return Counted.TEXT
        return Counted.ESTIMATE if isinstance(self.frame, Rule) else Counted.TEMPLATE

    @property
    def tokens(self) -> Ints:
        return np.frombuffer(self._tokens, dtype=np.int32)

    @property
    def assistant(self) -> Ints:
        return np.frombuffer(self._assistant, dtype=np.int32)

    @property
    def counted(self) -> Ints:
        return np.frombuffer(self._counted, dtype=np.int32)

    @property
    def refused(self) -> list[int]:
        """The rows' places in the audit."""
        places: list[int] = np.flatnonzero(self.counted == Counted.REFUSED).tolist()
        return places

    def count(self, texts: Sequence[str], alone: Ints, sizes: Sizes) -> Framed:
        """`alone` has the tokens of each row's text."""
        tokens, assistant, counted = alone.copy(), np.zeros_like(alone), [Counted.TEXT] * len(texts)
        chats: dict[int, Conversation] = {}
        refusals: dict[int, InputError] = {}
        left_out: dict[str, None] = {}
        for at, text in enumerate(texts):
            if not isinstance(text, Chat):
                continue
            assistant[at] = sum(sizes[reply] for reply in text.replies)
            if isinstance(text.conversation, InputError):
                refusals[at] = text.conversation
            else:
                chats[at] = text.conversation
        if not isinstance(form := self.frame, TokvizError):
            for at, found in zip(chats, count_examples(list(chats.values()), form, sizes), strict=True):
                if isinstance(found, InputError):
                    refusals[at] = found
                    continue
                tokens[at], assistant[at], counted[at] = found.tokens, found.assistant, self.kind
                images = ["images"] * (None in image_tokens(chats[at], form))
                left_out |= dict.fromkeys([*chats[at].uncounted, *images])
        for at in refusals:
            counted[at] = Counted.REFUSED
        return Framed(tokens, assistant, counted, str(refusals[min(refusals)]) if refusals else "", left_out)

    def add(self, framed: Framed) -> None:
        self._tokens.frombytes(framed.tokens.tobytes())
        self._assistant.frombytes(framed.assistant.tobytes())
        self._counted.extend(framed.counted)
        self.first_refusal = self.first_refusal or framed.refusal
        self.left_out |= framed.left_out

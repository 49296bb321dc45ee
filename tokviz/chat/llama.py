"""Llama 3's and Llama 4's format, written out, since Meta's code for the latter imports torch.

Tests hold messages and calls equal to Meta's formatters. Those have no place for tool definitions, which
stand where the template on the Hub puts them: before the first of the user's messages.
"""

import json
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tokviz.chat.base import ENDINGS, ChatFormat, Sizes
from tokviz.chat.messages import Conversation, Message, Tools, parsed
from tokviz.tokenization import Tokenization

_DATES = "Cutting Knowledge Date: December 2023\nToday Date: 26 Jul 2024\n\n"
_TOOLS_IN_SYSTEM = "Environment: ipython\n"
_TOOLS_IN_USER = (
    "Given the following functions, please respond with a JSON for a function call with its proper "
    'arguments that best answers the given prompt.\n\nRespond in the format {"name": function name, '
    '"parameters": dictionary of argument name and its value}.Do not use variables.\n\n'
)


class _LlamaFormat(ChatFormat):
    counts_tool_calls = True
    marks: ClassVar[tuple[str, str, str, str]]
    """What opens and closes a header, ends a turn, and ends a call or its result."""

    def reads(self, option: str) -> bool:
        return option in ENDINGS

    def sequence(self, chat: Conversation) -> Tokenization:
        ids: list[int] = []
        for piece in self._pieces(chat):
            ids += [piece] if isinstance(piece, int) else self.tokenizer.ids(piece).tolist()
        return self.tokenizer.from_ids(ids)

    def lengths(self, chats: Sequence[Conversation], sizes: Sizes) -> Iterator[int]:
        for chat in chats:
            yield sum(1 if isinstance(piece, int) else sizes[piece] for piece in self._pieces(chat))

    def _pieces(self, chat: Conversation) -> list[int | str]:
        """IDs, and texts that are each encoded alone."""
        opening, closing, end_of_turn, end_of_step = map(
            self.tokenizer.special_tokens.__getitem__, self.marks
        )
        before = {"system": _TOOLS_IN_SYSTEM, "user": chat.tools.written(_definitions)} if chat.tools else {}
        pieces: list[int | str] = list(self.tokenizer.bos_ids)
        for message in chat.messages:
            role = message.open_role
            pieces += opening, "ipython" if role == "tool" else role, closing, "\n\n", before.pop(role, "")
            pieces += message.texts
            for name, arguments in message.calls:
                pieces.append(json.dumps({"type": "function", "name": name, "parameters": parsed(arguments)}))
            pieces.append(end_of_step if role == "tool" or message.tool_calls else end_of_turn)
        if chat.options.get("continue_final_message"):
            return pieces[:-1]
        if "user" in before:  # there was none to put them in
            pieces += opening, "user", closing, "\n\n", before["user"], end_of_turn
        prompt: list[int | str] = [opening, "assistant", closing, "\n\n"]
        return pieces + prompt * bool(chat.options.get("add_generation_prompt", True))


def _definitions(tools: Tools) -> str:
    return _TOOLS_IN_USER + "".join(f"{json.dumps(one, indent=4, ensure_ascii=False)}\n\n" for one in tools)


class Llama3Format(_LlamaFormat):
    source = "Meta's format for Llama 3"
    marks = ("<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>", "<|eot_id|>")

    def host_preamble(self, messages: Sequence[Message]) -> str:
        """From Llama 3.1, the Hub's template puts two dates in a system message, and adds one if need be."""
        if messages[0].open_role == "system":
            return _DATES
        return f"<|start_header_id|>system<|end_header_id|>\n\n{_DATES}<|eot_id|>"


class Llama4Format(_LlamaFormat):
    source = "Meta's format for Llama 4"
    marks = ("<|header_start|>", "<|header_end|>", "<|eot|>", "<|eom|>")

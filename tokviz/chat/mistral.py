"""The chat format of Mistral 7B and of Tekken, by Mistral's own code, which is slow to import."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from mistral_common.exceptions import MistralCommonException
from mistral_common.protocol.instruct.normalize import get_normalizer
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import ValidationMode, get_validator
from mistral_common.tokens.tokenizers.base import TokenizerVersion
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

from tokviz.chat.base import ENDINGS, ChatFormat, Sizes, each
from tokviz.chat.messages import Conversation, Message, with_mistral_ids
from tokviz.errors import InputError
from tokviz.tokenization import Tokenization

# Besides its own errors, the library lets out pydantic's, and checks some things by assertion or look-up.
_REFUSALS = (MistralCommonException, ValueError, AssertionError, LookupError, TypeError, AttributeError)
_FIELDS: dict[str, object] = {"name": "", "description": "", "parameters": {}}


class MistralFormat(ChatFormat):
    source = "Mistral's mistral-common"
    counts_tool_calls = True

    def reads(self, option: str) -> bool:
        return option in ENDINGS

    def written(self, message: Message) -> list[str]:
        return [text for call in message.calls for text in call] or list(message.texts)

    def sequence(self, chat: Conversation) -> Tokenization:
        return self.tokenizer.from_ids(self._ids(chat))

    def lengths(self, chats: Sequence[Conversation], sizes: Sizes) -> Iterator[int | InputError]:
        return each(lambda chat: len(self._ids(chat)), chats)

    def _ids(self, chat: Conversation) -> list[int]:
        messages = chat.messages
        # The library takes no field that it does not know, and no null.
        tools = [
            {"type": "function", "function": {key: one.get(key) or empty for key, empty in _FIELDS.items()}}
            for one in chat.tools.functions
        ]
        continues = bool(chat.options.get("continue_final_message"))
        is_whole = not (continues or chat.options.get("add_generation_prompt", True))
        is_tekken = self.tokenizer.name == "tekken"
        encoder = (_tuning_encoder if is_whole and messages[-1].role == "assistant" else _encoder)(is_tekken)
        try:
            request = _request(messages, tools=tools or None, continue_final_message=continues)
            return list(encoder.encode_chat_completion(request).tokens)
        except _REFUSALS as error:
            if "Tool" in type(error).__name__ and "Message" not in type(error).__name__:
                reason = " ".join(str(error).split())[:200].rstrip(".")
                raise InputError(f"{self.tokenizer.name} refuses a tool: {reason}. Change it.") from error
            # The library does not say which message it means: it is the one that makes the list invalid.
            index = bisect_left(range(len(messages)), True, key=lambda i: bool(_fault(messages[: i + 1])))
            reason = _fault(messages[: index + 1]) or str(error)
            raise self.refusal(messages[min(index, len(messages) - 1)], reason) from error


@cache
def _encoder(is_tekken: bool) -> Any:
    return MistralTokenizer.v3(is_tekken=is_tekken)


@cache
def _tuning_encoder(is_tekken: bool) -> Any:
    """Only in this mode does the library take a chat that ends with the assistant's whole reply."""
    validator = get_validator(TokenizerVersion.v3, ValidationMode.finetuning)
    return MistralTokenizer(
        _encoder(is_tekken).instruct_tokenizer, validator, get_normalizer(TokenizerVersion.v3)
    )


def _request(messages: Sequence[Message], **fields: Any) -> Any:
    return ChatCompletionRequest.from_openai(list(map(_as_openai, with_mistral_ids(messages))), **fields)


def _as_openai(message: Message) -> dict[str, Any]:
    parts = [{"type": "text", "text": text} for text in message.texts]
    fields = {"tool_calls": list(message.tool_calls), "tool_call_id": message.tool_call_id}
    # A call has no text beside it here. Mistral's template drops that too, where the library would refuse.
    content = "" if message.tool_calls else parts if len(parts) > 1 else message.content
    return {"role": message.open_role, "content": content} | {key: v for key, v in fields.items() if v}


def _fault(messages: Sequence[Message]) -> str:
    """Why no chat may begin like this, if none may."""
    try:
        checked = _request(messages).messages
        # The rule against a lone assistant message is not one against beginning with it.
        lone = len(checked) == 1 and messages[0].role == "assistant" and messages[0].content
        if not lone:
            get_validator(TokenizerVersion.v3, ValidationMode.agnostic).validate_messages(checked)
    except _REFUSALS as error:
        return str(error)
    return ""

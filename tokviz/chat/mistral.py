"""The chat format of Mistral 7B and of Tekken, by Mistral's own code, which is slow to import."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import Any

from mistral_common.exceptions import MistralCommonException
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import ValidationMode, get_validator
from mistral_common.tokens.tokenizers.base import TokenizerVersion
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

from tokviz.chat.formats import ChatFormat
from tokviz.chat.messages import Message
from tokviz.tokenization import Tokenization

# Besides its own errors, the library lets out pydantic's, and checks some things by assertion or look-up.
_REFUSALS = (MistralCommonException, ValueError, AssertionError, LookupError, TypeError, AttributeError)


class MistralFormat(ChatFormat):
    source = "Mistral's mistral-common"
    counts_tool_calls = True

    def serialise(self, messages: Sequence[Message]) -> Tokenization:
        encoder = _encoder(is_tekken=self.tokenizer.name == "tekken")
        try:
            ids = encoder.encode_chat_completion(_request(messages)).tokens
        except _REFUSALS as error:
            # The library does not say which message it means: it is the one that makes the list invalid.
            index = bisect_left(range(len(messages)), True, key=lambda i: bool(_fault(messages[: i + 1])))
            reason = _fault(messages[: index + 1]) or str(error)
            raise self.refusal(messages[min(index, len(messages) - 1)], reason) from error
        return self.tokenizer.from_ids(ids)


@cache
def _encoder(*, is_tekken: bool) -> Any:
    return MistralTokenizer.v3(is_tekken=is_tekken)


def _request(messages: Sequence[Message]) -> Any:
    return ChatCompletionRequest.from_openai([_as_openai(message) for message in messages])


def _as_openai(message: Message) -> dict[str, Any]:
    parts = [{"type": "text", "text": text} for text in message.texts]
    fields = {"tool_calls": list(message.tool_calls), "tool_call_id": message.tool_call_id}
    content = parts if len(parts) > 1 else message.content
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

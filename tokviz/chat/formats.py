"""Chat formats, and which goes with which tokenizer. A repo's template is untrusted: it runs in a sandbox."""

import json
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import psutil

from tokviz.catalog import Entry, ollama, templates
from tokviz.chat.messages import Message
from tokviz.engines import Tokenizer
from tokviz.engines.base import ChatTemplate
from tokviz.errors import InputError
from tokviz.limits import MAX_CHARACTERS
from tokviz.tokenization import Tokenization

MAX_SECONDS = 5.0
"""Of processor time, so that a busy computer never stops a sound template."""
MAX_MEGABYTES = 300

_LLAMA_DATES = "Cutting Knowledge Date: December 2023\nToday Date: 26 Jul 2024\n\n"
_INSTEAD = "Choose GPT, Claude, Gemini, Llama, mistral-7b, tekken, or a model with a chat template."


class ChatFormat(ABC):
    """One model's way of making messages into a single sequence, ending where its reply begins."""

    source: str
    """Whose code or template this is."""
    counts_tool_calls = False

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer

    @abstractmethod
    def serialise(self, messages: Sequence[Message]) -> Tokenization: ...

    def host_preamble(self, messages: Sequence[Message]) -> str:
        """Text that hosts are known to add beyond this format."""
        return ""

    def refusal(self, message: Message, reason: str) -> InputError:
        reason = " ".join(reason.split())[:200].rstrip(".")
        return InputError(f"{self.tokenizer.name} refuses {message.label}: {reason}. Change or move it.")


class Llama3Format(ChatFormat):
    source = "Meta's llama-models"

    def serialise(self, messages: Sequence[Message]) -> Tokenization:
        from llama_models.datatypes import RawMessage, RawTextItem
        from llama_models.llama3.chat_format import ChatFormat as MetaFormat

        dialog = [
            RawMessage(role=message.open_role, content=[RawTextItem(text=text) for text in message.texts])
            for message in messages
        ]
        return self.tokenizer.from_ids(
            MetaFormat(_MetaAdapter(self.tokenizer)).encode_dialog_prompt(dialog).tokens
        )

    def host_preamble(self, messages: Sequence[Message]) -> str:
        """From Llama 3.1, the Hub's template puts two dates in a system message, and adds one if need be."""
        if messages[0].open_role == "system":
            return _LLAMA_DATES
        return f"<|start_header_id|>system<|end_header_id|>\n\n{_LLAMA_DATES}<|eot_id|>"


class _MetaAdapter:
    """The loaded vocabulary as Meta's formatter calls it, which saves loading a second copy."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self.special_tokens = tokenizer, tokenizer.special_tokens

    def encode(self, text: str, *, bos: bool, eos: bool) -> list[int]:
        tokenizer = self._tokenizer
        return [*tokenizer.bos_ids * bos, *tokenizer.ids(text).tolist(), *tokenizer.eos_ids * eos]


class Llama4Format(ChatFormat):
    """Written out, since Meta's formatter for it imports torch. A test holds the two equal."""

    source = "Meta's format for Llama 4"

    def serialise(self, messages: Sequence[Message]) -> Tokenization:
        tokenizer, special = self.tokenizer, self.tokenizer.special_tokens

        def header(role: str) -> list[int]:
            name = tokenizer.ids("ipython" if role == "tool" else role)
            return [special["<|header_start|>"], *name, special["<|header_end|>"], *tokenizer.ids("\n\n")]

        ids = list(tokenizer.bos_ids)
        for message in messages:
            ids += header(message.open_role)
            ids += [token_id for part in tokenizer.batch_ids(message.texts) for token_id in part]
            ids.append(special["<|eom|>" if message.role == "tool" else "<|eot|>"])
        return tokenizer.from_ids([*ids, *header("assistant")])


class TemplateFormat(ChatFormat):
    source = "the model's chat template"

    def __init__(self, tokenizer: Tokenizer, template: ChatTemplate) -> None:
        super().__init__(tokenizer)
        self.template = template

    def serialise(self, messages: Sequence[Message]) -> Tokenization:
        plain = [
            {"role": message.open_role, "content": message.content}
            | ({"name": message.name} if message.name else {})
            for message in messages
        ]
        outcome = _in_sandbox({**self.template._asdict(), "messages": plain, "limit": MAX_CHARACTERS})
        if "refused" in outcome:
            raise self.refusal(messages[outcome["index"]], outcome["refused"])
        if "failed" in outcome:
            raise InputError(
                f"The chat template of {self.tokenizer.name} was stopped: {outcome['failed'].rstrip('.')}. "
                "Choose another repo, or simpler messages."
            )
        return self.tokenizer.encode(outcome["text"], special=True)


def _in_sandbox(job: dict[str, Any]) -> dict[str, Any]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("sandbox.py"))]
    with (
        psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        talk = pool.submit(process.communicate, json.dumps(job).encode())
        try:
            while wait([talk], timeout=0.01).not_done:
                if excess := _excess(process):
                    return {"failed": excess}
        finally:
            with suppress(psutil.Error):
                _worker(process).kill()
    output, _ = talk.result()
    return dict(json.loads(output)) if output else {"failed": "it crashed"}


def _worker(process: psutil.Process) -> psutil.Process:
    """On Windows, a virtual environment's Python is a launcher with the real one as its child."""
    return next(iter(process.children()), process) if psutil.WINDOWS else process


def _excess(process: psutil.Process) -> str:
    with suppress(psutil.Error):  # it has just ended
        worker = _worker(process)
        if sum(worker.cpu_times()[:2]) > MAX_SECONDS:
            return f"it ran for more than {MAX_SECONDS:g} seconds"
        if worker.memory_info().rss > MAX_MEGABYTES * 1e6:
            return f"it took more than {MAX_MEGABYTES} MB of memory"
    return ""


@dataclass(frozen=True)
class Rule(ABC):
    """How a provider that does not publish its sequence counts what surrounds the messages' texts."""

    tokenizer: Tokenizer
    source: ClassVar[str]

    @abstractmethod
    def framing(self, messages: Sequence[Message]) -> int: ...


class OpenAIRule(Rule):
    source = "OpenAI's published rule"
    per_message = 3
    per_name = 1
    per_reply = 3

    def framing(self, messages: Sequence[Message]) -> int:
        labels = [label for message in messages for label in (message.role, message.name)]
        fixed = sum(self.per_message + self.per_name * bool(message.name) for message in messages)
        return fixed + sum(map(len, self.tokenizer.batch_ids(labels))) + self.per_reply


class ClaudeRule(Rule):
    source = "a rule fitted to Anthropic's counts"
    per_further_turn = 3

    def framing(self, messages: Sequence[Message]) -> int:
        """A system prompt adds only its text."""
        turns = sum(message.open_role != "system" for message in messages)
        return self.tokenizer.message_frame + self.per_further_turn * max(turns - 1, 0)


class GeminiRule(Rule):
    source = "Google's SDK, which counts the texts alone"

    def framing(self, messages: Sequence[Message]) -> int:
        return 0


def chat_format(
    tokenizer: Tokenizer, origin: Entry | Path | None, fetch: Callable[[Entry], Path] = templates.download
) -> ChatFormat | Rule:
    """`origin` is the tokenizer's entry, or the folder of its file. `fetch` gets a missing template."""
    if tokenizer.chat_template:
        return TemplateFormat(tokenizer, tokenizer.chat_template)
    if isinstance(origin, Entry) and templates.may_have_template(origin):
        origin = templates.on_disk(origin) or fetch(origin)
    if isinstance(origin, Path):
        return TemplateFormat(tokenizer, templates.read(tokenizer.name, origin))
    match name := origin.name if origin else "":
        case "o200k" | "cl100k":
            return OpenAIRule(tokenizer)
        case _ if name.startswith("claude-"):
            return ClaudeRule(tokenizer)
        case _ if name.startswith("gemini-"):
            return GeminiRule(tokenizer)
        case "llama3":
            return Llama3Format(tokenizer)
        case "llama4":
            return Llama4Format(tokenizer)
        case "mistral-7b" | "tekken":
            from tokviz.chat.mistral import MistralFormat

            return MistralFormat(tokenizer)
    if ollama.names_model(tokenizer.name):
        raise InputError(
            f"{tokenizer.name} has no Jinja chat template in its GGUF file, and tokviz cannot run Ollama's "
            "Go templates. Choose the model's Hub repo instead."
        )
    raise InputError(f"{tokenizer.name} has no chat format. {_INSTEAD}")

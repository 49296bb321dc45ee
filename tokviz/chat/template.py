"""A model's own Jinja template. It is untrusted, so it runs in a sandbox, in a process that can be ended."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from tokviz.chat.base import ENDINGS, ChatFormat, Sizes, accepted
from tokviz.chat.messages import Conversation, Json, Message, parsed, with_mistral_ids
from tokviz.engines import Tokenizer
from tokviz.engines.base import ChatTemplate
from tokviz.errors import InputError
from tokviz.limits import MAX_CHARACTERS
from tokviz.tokenization import Tokenization

MAX_SECONDS = 5.0
"""Of processor time, so that a busy computer never stops a sound template."""
MAX_MEGABYTES = 300

_MISTRALS_DEMAND = "IDs should be alphanumeric strings with length 9"
_BATCH_CHARACTERS = 4_000_000
_BATCH_MESSAGES = 4_000


class TemplateFormat(ChatFormat):
    source = "the model's chat template"
    counts_tool_calls = True

    def __init__(self, tokenizer: Tokenizer, template: ChatTemplate, model: str = "") -> None:
        super().__init__(tokenizer, model)
        self.template = template

    def reads(self, option: str) -> bool:
        return option in ENDINGS or option in self.template.source + self.template.for_tools

    def sequence(self, chat: Conversation) -> Tokenization:
        return accepted(next(self.sequences([chat])))

    def sequences(self, chats: Sequence[Conversation]) -> Iterator[Tokenization | InputError]:
        for text in self.texts(chats):
            yield self.tokenizer.encode(text, special=True) if isinstance(text, str) else text

    def lengths(self, chats: Sequence[Conversation], sizes: Sizes) -> Iterator[int | InputError]:
        for text in self.texts(chats):
            yield len(self.tokenizer.ids(text, special=True)) if isinstance(text, str) else text

    def texts(self, chats: Sequence[Conversation]) -> Iterator[str | InputError]:
        outcomes = (outcome for batch in self._batches(chats) for outcome in _in_sandbox(batch))
        for chat, outcome in zip(chats, outcomes, strict=True):
            if "refused" in outcome:
                yield self.refusal(chat.messages[outcome["index"]], outcome["refused"])
            elif "failed" in outcome:
                yield InputError(
                    f"The chat template of {self.tokenizer.name} was stopped: "
                    f"{outcome['failed'].rstrip('.')}. Choose another repo, or simpler messages."
                )
            else:
                yield outcome["text"]

    def _batches(self, chats: Sequence[Conversation]) -> Iterator[list[str]]:
        """A process takes a while to start, so each gets as many jobs as are well within its limits."""
        batch: list[str] = []
        characters = messages = 0
        for chat in chats:
            batch.append(json.dumps(self._job(chat)))
            characters, messages = characters + len(batch[-1]), messages + len(chat.messages)
            if characters > _BATCH_CHARACTERS or messages > _BATCH_MESSAGES:
                yield batch
                batch, characters, messages = [], 0, 0
        yield from [batch] * bool(batch)

    def _job(self, chat: Conversation) -> Json:
        source = (self.template.for_tools if chat.tools else "") or self.template.source
        messages = with_mistral_ids(chat.messages) if _MISTRALS_DEMAND in source else chat.messages
        return {
            "source": source,
            "tokens": self.template.tokens,
            "messages": list(map(_as_transformers, messages)),
            "tools": chat.tools,
            "options": chat.options,
            "limit": MAX_CHARACTERS,
        }


def _as_transformers(message: Message) -> Json:
    """There, a call's arguments are an object, and reasoning goes by two names."""
    calls = [
        {**call, "function": {"name": name, "arguments": parsed(arguments)}}
        for call, (name, arguments) in zip(message.tool_calls, message.calls, strict=True)
    ]
    optional = {"name": message.name, "tool_calls": calls, "tool_call_id": message.tool_call_id}
    optional |= dict.fromkeys(("reasoning_content", "thinking"), message.reasoning)
    return {"role": message.open_role, "content": message.content} | {k: v for k, v in optional.items() if v}


def _in_sandbox(jobs: Sequence[str]) -> list[dict[str, Any]]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("sandbox.py"))]
    with (
        psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        talk = pool.submit(process.communicate, f"[{','.join(jobs)}]".encode())
        try:
            while wait([talk], timeout=0.01).not_done:
                if excess := _excess(process):
                    return [{"failed": excess}] * len(jobs)
        finally:
            with suppress(psutil.Error):
                _worker(process).kill()
    output, _ = talk.result()
    return list(json.loads(output)) if output else [{"failed": "it crashed"}] * len(jobs)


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

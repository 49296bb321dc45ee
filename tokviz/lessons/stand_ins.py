"""A lesson's tokenizers. One that is not downloaded has a stand-in: another, or a small one trained here."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from tokviz.catalog import is_available, load, load_entry, ollama, resolve
from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm, Tokenizer
from tokviz.errors import Cause, UnavailableError
from tokviz.languages.corpus import declaration
from tokviz.tokenization import Tokenization
from tokviz.training.recipes import Recipe, train

SMALL = {
    "small-bpe": Recipe(Algorithm.BPE, 1_000),
    "small-wordpiece": Recipe(Algorithm.WORDPIECE, 1_000, "lower", "words"),
    "small-unigram": Recipe(Algorithm.UNIGRAM, 1_000, "nfkc", "spaces"),
}
STAND_INS = {"bert": "small-wordpiece", "t5": "small-unigram", "gpt2": "small-bpe", "o200k": "llama4"}

# The UDHR has no digits and few capitals, and a stand-in should not fail on plain ASCII.
_ASCII = " ".join(f"{chr(point)}{chr(point)}" for point in range(0x21, 0x7F))

Loader = Callable[[str], Tokenizer]


class LessonTokenizer(NamedTuple):
    """A tokenizer as a lesson presents it."""

    tokenizer: Tokenizer
    title: str
    note: str = ""

    @property
    def name(self) -> str:
        return self.tokenizer.name

    @property
    def model(self) -> str:
        """`GPT-5`."""
        return self.title.partition(",")[0] or self.name

    @property
    def label(self) -> str:
        """`Claude 5 (reconstructed)`."""
        return self.tokenizer.basis.marked(self.model)

    def encode(self, text: str, *, special: bool = False) -> Tokenization:
        return self.tokenizer.encode(text, special=special)


@cache
def small(name: str) -> Tokenizer:
    """Trained on the English UDHR, which takes a few hundredths of a second."""
    corpus = declaration()
    passages = [*corpus.segments(corpus.find("en").code), _ASCII]
    return from_bytes(name, train(SMALL[name], passages).to_str().encode())


def title(name: str) -> str:
    """The models that a course's tokenizer is known by. It raises an `InputError` at an unknown name."""
    if name in SMALL:
        return f"Small {SMALL[name].algorithm}"
    return name if ollama.names_model(name) else resolve(name).title


def model_name(name: str) -> str:
    return title(name).partition(",")[0]


def is_on_disk(name: str) -> bool:
    return name in SMALL or is_available(entry := resolve(name)) or entry.is_computed


def is_missing(name: str) -> bool:
    """Whether it has to be fetched, since nothing stands in for it."""
    return name not in STAND_INS and not ollama.names_model(name) and not is_on_disk(name)


def on_disk(name: str) -> Tokenizer:
    """It neither downloads nor takes a name for a path, since a course may be any visitor's."""
    if name in SMALL:
        return small(name)
    if not is_on_disk(name):
        raise UnavailableError(
            Cause.OFFLINE,
            f"{model_name(name)} is not on this computer. Run `tokviz fetch {name}`, or choose another.",
        )
    return load_entry(resolve(name), fetch=False)


def on_own_computer(name: str) -> Tokenizer:
    """Ollama's models too."""
    return load(name) if ollama.names_model(name) else on_disk(name)


def lesson_tokenizer(name: str, loader: Loader = on_disk) -> LessonTokenizer:
    if name in SMALL:
        return LessonTokenizer(small(name), title(name), "Trained here, on one short text.")
    try:
        return LessonTokenizer(loader(name), title(name))
    except UnavailableError:
        if name not in STAND_INS:
            raise
    other = lesson_tokenizer(STAND_INS[name], loader)
    note = f"Stands in for {model_name(name)}, which is not on this computer yet. {other.note}"
    return other._replace(note=note.strip())

"""Training on a corpus, with the `tokenizers` library's trainers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from tokviz.engines import Algorithm
from tokviz.errors import InputError, LimitError

MAX_SIZE = 32_000
UNKNOWN = "[UNK]"

NORMALIZERS = {"none": "None", "nfc": "NFC", "nfkc": "NFKC", "lower": "Lower case, no accents"}
PRE_TOKENIZERS = {
    "bytes": "Bytes, as in GPT and Llama 3",
    "spaces": "Characters, split at spaces, as in T5",
    "words": "Characters, split at spaces and punctuation, as in BERT",
}
# GPT-2's pattern cuts at every vowel sign, so it could never learn a Hindi word. This one keeps marks.
_WORDS = r" ?[\p{L}\p{M}]+| ?\p{N}+| ?[^\s\p{L}\p{M}\p{N}]+|\s+(?!\S)|\s+"


@dataclass(frozen=True)
class Recipe:
    algorithm: Algorithm = Algorithm.BPE
    size: int = 1_000
    normalizer: str = "nfc"
    pre_tokenizer: str = "bytes"
    split_digits: bool = False

    def __post_init__(self) -> None:
        if self.size > MAX_SIZE:
            raise LimitError(f"A vocabulary of {self.size:,} is over the limit of {MAX_SIZE:,}. Lower it.")

    @property
    def continuation(self) -> str:
        """The other pre-tokenizers keep the space, which already tells where a word begins."""
        return "##" if (self.algorithm, self.pre_tokenizer) == (Algorithm.WORDPIECE, "words") else ""


def train(recipe: Recipe, passages: Sequence[str]) -> Tokenizer:
    """A tokenizer with at most `recipe.size` entries: fewer, if the corpus runs out of things to learn."""
    base = alphabet(recipe, passages)
    if recipe.size < len(base):
        what = "every byte" if recipe.pre_tokenizer == "bytes" else "every character of the corpus"
        raise InputError(
            f"A vocabulary of {recipe.size:,} is smaller than the alphabet: it takes {len(base):,} entries "
            f"to spell {what}. Raise the size to at least {len(base):,}."
        )
    unknown = UNKNOWN if UNKNOWN in base else None
    options: dict[str, Any] = {"vocab_size": recipe.size, "show_progress": False}
    if recipe.algorithm is Algorithm.UNIGRAM:
        model = models.Unigram()
        characters = [entry for entry in base if entry != UNKNOWN]
        options |= {"initial_alphabet": characters, "special_tokens": [UNKNOWN] if unknown else []}
        trainer = trainers.UnigramTrainer(unk_token=unknown, **options)
    elif recipe.algorithm is Algorithm.WORDPIECE:
        model = models.WordPiece(unk_token=UNKNOWN, max_input_chars_per_word=_longest_word(recipe))
        # Ties go to the lower ID, and the trainer numbers ## pieces at random unless they are given first.
        options |= {"special_tokens": base, "continuing_subword_prefix": recipe.continuation}
        trainer = trainers.WordPieceTrainer(**options)
    else:
        model = models.BPE(unk_token=unknown)
        trainer = trainers.BpeTrainer(special_tokens=base, **options)
    learner = _around(model, recipe)
    learner.train_from_iterator(passages, trainer)
    return _finished(json.loads(learner.to_str()), recipe.size, base)


def smaller(recipe: Recipe, passages: Sequence[str], trained: Tokenizer, size: int) -> Tokenizer:
    """What the same recipe gives at a lower size."""
    file = json.loads(trained.to_str())
    if recipe.algorithm is Algorithm.UNIGRAM:
        if size == len(base := alphabet(recipe, passages)):  # one way to cut, whatever the scores
            return _finished(file, size, base)
        return train(replace(recipe, size=size), passages)
    # Merging only ever adds, so a smaller vocabulary is the beginning of a larger one.
    model = file["model"]
    kept = model["vocab"] = {piece: number for piece, number in model["vocab"].items() if number < size}
    if "merges" in model:
        model["merges"] = [pair for pair in model["merges"] if {*pair, "".join(pair)} <= kept.keys()]
    return Tokenizer.from_str(json.dumps(file))


def alphabet(recipe: Recipe, passages: Sequence[str]) -> list[str]:
    """The entries that a vocabulary needs before it can learn anything."""
    if recipe.pre_tokenizer == "bytes":  # only WordPiece can still fail: on a word that is too long
        unknown = [UNKNOWN] if recipe.algorithm is Algorithm.WORDPIECE else []
        return [*unknown, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    stages = _around(models.BPE(), recipe)
    text = " ".join({chunk for passage in passages for chunk in passage.split(" ")})
    text = stages.normalizer.normalize_str(text) if stages.normalizer else text
    words = {word for word, _ in stages.pre_tokenizer.pre_tokenize_str(text)}
    if not words:
        raise InputError(
            "Nothing is left of the corpus after normalizing. Choose another normalizer or text."
        )
    inner = {recipe.continuation + char for word in words for char in word[1:]}
    return [UNKNOWN, *sorted(set("".join(words)) | inner)]


def _longest_word(recipe: Recipe) -> int:
    """BERT's limit, in characters; a character may take four bytes."""
    return 400 if recipe.pre_tokenizer == "bytes" else 100


def _finished(file: dict[str, Any], size: int, base: list[str]) -> Tokenizer:
    file["added_tokens"] = [token for token in file["added_tokens"] if token["content"] == UNKNOWN]
    model = file["model"]
    if model["type"] == "Unigram" and len(model["vocab"]) > size:
        # Asked for the alphabet alone, the library's trainer misses its stop and keeps every piece.
        needed = set(base)
        model["vocab"] = [entry for entry in model["vocab"] if entry[0] in needed]
    return Tokenizer.from_str(json.dumps(file))


def _around(model: models.Model, recipe: Recipe) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = {
        "none": None,
        "nfc": normalizers.NFC(),
        "nfkc": normalizers.NFKC(),
        "lower": normalizers.Sequence(
            [normalizers.NFD(), normalizers.StripAccents(), normalizers.Lowercase()]
        ),
    }[recipe.normalizer]
    digits = [pre_tokenizers.Digits(individual_digits=True)] if recipe.split_digits else []
    if recipe.pre_tokenizer == "bytes":
        to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        splits = [pre_tokenizers.Split(Regex(_WORDS), "isolated"), *digits, to_bytes]
        tokenizer.decoder = decoders.ByteLevel()
    elif recipe.pre_tokenizer == "spaces":
        splits = [pre_tokenizers.Metaspace(), *digits]
        tokenizer.decoder = decoders.Metaspace()
    else:
        splits = [pre_tokenizers.BertPreTokenizer(), *digits]
        tokenizer.decoder = decoders.WordPiece() if recipe.continuation else None
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splits)
    return tokenizer

"""A vocabulary and its config, put together as the tokenizer classes of `transformers` put them together.

A `tokenizer.json` holds its whole pipeline. The older files hold only entries: the rest is in the class.

The tests compare IDs with those of `transformers`: for CLIP, Qwen 2, DeBERTa and Kimi on stand-in
vocabularies, and not on their publishers' files. These are the known differences:

- A `tokenizer.json` keeps its own pipeline, which `transformers` may rebuild from the class.
- Llama's `tokenizer.model` merges in SentencePiece's order. `transformers` 5.27 merges runs of spaces first,
  so indented text differs.
- An added token keeps the ID that its file gives, even after a gap, where `transformers` renumbers it. That
  does not hold in a `tokenizer.json`, or for ALBERT, DeBERTa and XLM-RoBERTa.
- Under a class that is not known here, a vocabulary is read plainly. Some, such as mBART's, shift their IDs
  in code; the boundaries and counts are still right.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import tokenizers
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers

from tokviz.catalog import backends, formats, gguf
from tokviz.catalog.backends import MARKER, Backend
from tokviz.catalog.tokenizer_config import AddedToken, Config
from tokviz.engines import Tokenizer

_GPT2_TOKENS = {"bos": "<|endoftext|>", "eos": "<|endoftext|>", "unk": "<|endoftext|>"}
_CLIP_TOKENS = _GPT2_TOKENS | {"bos": "<|startoftext|>"}
_LLAMA_TOKENS = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
_ROBERTA_TOKENS = _LLAMA_TOKENS | {"cls": "<s>", "sep": "</s>", "pad": "<pad>", "mask": "<mask>"}
_BERT_TOKENS = {"cls": "[CLS]", "sep": "[SEP]", "unk": "[UNK]", "pad": "[PAD]", "mask": "[MASK]"}
_ALBERT_TOKENS = _BERT_TOKENS | {"unk": "<unk>", "pad": "<pad>"}

_LIKE_ROBERTA = ("roberta", "bart", "longformer", "led", "mvp", "mpnet")
_LIKE_QWEN = ("qwen2", "qwen2moe", "qwen3", "qwen3moe")
_LIKE_LLAMA = ("llama", "codellama", "mistral", "mixtral")
_LIKE_T5 = ("t5", "longt5")
_UNIGRAMS = ("albert", "debertav2", "xlmroberta")
_BERT_SWITCHES = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}
_CLIP_PATTERN = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"
_KIMI_RESERVED = 256
_NEEDS_NO_MERGE = re.compile(r".(</w>)?|<.+>|\[.+]", re.DOTALL)
_ADDED_BY_HAND = 1000
"""More entries than a sound vocabulary has beyond its merges and special tokens, such as runs of spaces."""


def from_json(name: str, digest: str, body: bytes, config: Config) -> Tokenizer:
    backend = formats.json_backend(body)
    before = _plain_behaviour(backend)
    if isinstance(backend.normalizer, normalizers.BertNormalizer):
        for key in _BERT_SWITCHES.keys() & config.values.keys():
            if config.values[key] is not None:
                setattr(backend.normalizer, _BERT_SWITCHES[key], config.values[key])
    prefix = config.get("add_prefix_space")
    if isinstance(backend.pre_tokenizer, pre_tokenizers.ByteLevel) and prefix is not None:
        backend.pre_tokenizer.add_prefix_space = prefix
    own = {token.content for token in backend.get_added_tokens_decoder().values()}
    overrides = (one for one in config.added if config.lists_added and one.id is not None)
    _add(backend, [*overrides, *(one for one in config.added if one.content not in own)])
    tokenizer = formats.engine(name, digest, backend)
    if _plain_behaviour(backend) != before:
        tokenizer.file_variant = config.variant()
    return tokenizer


def _plain_behaviour(backend: Backend) -> object:
    """What a config can change about the tokens of a text in which special tokens are not read."""
    stages = [stage and stage.__getstate__() for stage in (backend.normalizer, backend.pre_tokenizer)]
    added = backend.get_added_tokens_decoder().items()
    return stages, {at: token.__getstate__() for at, token in added if not token.special}


def from_words(name: str, digest: str, body: bytes, config: Config) -> Tokenizer:
    if (splitter := config.get("word_tokenizer_type", "basic")) != "basic":
        raise ValueError(f"its words are first found by {splitter!r:.40}, which tokviz does not have")
    vocabulary = formats.words_of(body)
    usual = _ROBERTA_TOKENS | {"unk": "[UNK]"} if config.family in _LIKE_ROBERTA else _BERT_TOKENS
    backend = backends.word_pieces(
        _with_gaps(vocabulary, config),
        config.token("unk_token", usual["unk"]),
        lowercase=config.get("do_lower_case", config.is_given or not formats.is_cased(vocabulary)),
        strip_accents=config.get("strip_accents"),
        handle_chinese_chars=config.get("tokenize_chinese_chars", True),
    )
    return _finished(name, digest, backend, config, usual)


def from_merges(name: str, digest: str, body: bytes, merges_file: bytes, config: Config) -> Tokenizer:
    try:
        vocabulary = json.loads(body)
    except ValueError as error:
        raise ValueError(f"its vocab.json is not valid JSON ({error})") from error
    if not (isinstance(vocabulary, dict) and vocabulary and set(map(type, vocabulary.values())) == {int}):
        raise ValueError("its vocab.json does not map entries to IDs")
    lines = [line.strip() for line in merges_file.decode("utf-8-sig").replace("\r", "\n").split("\n")]
    merges = backends.merges_of(line for line in lines if line and not line.startswith("#version"))
    _check_merges(vocabulary, merges)
    vocabulary, family = _with_gaps(vocabulary, config), config.family
    if any(entry.endswith("</w>") for entry in vocabulary) and "Ġthe" not in vocabulary:
        if family and "clip" not in family:
            raise ValueError(f"its words are first found by the code of its class, {family!r:.40}")
        return _finished(name, digest, _clip(vocabulary, merges, config), config, _CLIP_TOKENS, framed=True)
    if "Ġ" not in vocabulary and family not in ("gpt2", *_LIKE_ROBERTA, *_LIKE_QWEN):
        raise ValueError("its vocab.json is neither in bytes, as GPT-2's is, nor has </w>, as CLIP's has")
    patterns = gguf.rules()["qwen2"].split if family in _LIKE_QWEN else []
    prefix = config.get("add_prefix_space", False)
    backend = backends.byte_level(vocabulary, merges, patterns, add_prefix_space=prefix)
    if family in _LIKE_QWEN:
        backend.normalizer = normalizers.NFC()
    usual = (
        _ROBERTA_TOKENS if family in _LIKE_ROBERTA else _BERT_TOKENS if family == "deberta" else _GPT2_TOKENS
    )
    return _finished(name, digest, backend, config, usual)


def _check_merges(vocabulary: dict[str, int], merges: backends.Merges) -> None:
    """A `merges.txt` that is cut at a line's end would load, and give too many tokens."""
    made = {left + right for left, right in merges}
    if stray := next(iter(made - vocabulary.keys()), None):
        raise ValueError(f"its merges.txt makes {stray!r:.40}, which is not in its vocab.json")
    unmade = sum(not _NEEDS_NO_MERGE.fullmatch(entry) for entry in vocabulary.keys() - made)
    if unmade > (_ADDED_BY_HAND if merges else 0):
        raise ValueError(f"its merges.txt lacks the merges of {unmade:,} entries, so it may be cut short")


def _clip(vocabulary: dict[str, int], merges: backends.Merges, config: Config) -> Backend:
    # Its unknown token is also its EOS, and is needed only by a vocabulary that lacks some bytes.
    unknown = config.token("unk_token", _CLIP_TOKENS["unk"])
    letters = pre_tokenizers.ByteLevel.alphabet()
    is_whole = all(letter in vocabulary and f"{letter}</w>" in vocabulary for letter in letters)
    options: dict[str, Any] = {} if is_whole or unknown not in vocabulary else {"unk_token": unknown}
    backend = backends.byte_level(vocabulary, merges, end_of_word_suffix="</w>", **options)
    one_space = normalizers.Replace(Regex(r"\s+"), " ")
    backend.normalizer = normalizers.Sequence([normalizers.NFC(), one_space, normalizers.Lowercase()])
    words = pre_tokenizers.Split(Regex(_CLIP_PATTERN), "removed", invert=True)
    backend.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.ByteLevel(add_prefix_space=False)])
    backend.decoder = decoders.Sequence(
        [decoders.ByteLevel(), decoders.Replace(Regex(r"</w>\z"), ""), decoders.Replace("</w>", " ")]
    )
    return backend


def from_ranks(name: str, digest: str, body: bytes, config: Config, pattern: str | None) -> Tokenizer:
    from tokviz.engines.tiktoken_engine import split_like_meta

    ranks, options = formats.ranks_of(body), dict[str, Any]()
    taken = set(ranks.values())
    names = {one.id: one.content for one in config.added if one.id is not None and one.id not in taken}
    if config.family == "tiktoken" or config.family.startswith("kimi"):
        reserved = range(len(ranks), len(ranks) + _KIMI_RESERVED)
        names = {at: f"<|reserved_token_{at}|>" for at in reserved} | names
        splitter, options["split"] = (
            formats.KIMI_PATTERN,
            split_like_meta,
        )  # Kimi's class is adapted from Meta's
    else:
        splitter = formats.chosen_pattern(name, pattern)
    specials = {content: at for at, content in names.items()}
    for role in ("bos", "eos"):
        if config.get(f"add_{role}_token") and (mark := config.token(f"{role}_token")) in specials:
            options[f"{role}_ids"] = (specials[mark],)
    return formats.byte_pairs(name, digest, splitter, ranks, specials, **options)


def from_sentencepiece(name: str, digest: str, data: bytes, config: Config) -> Tokenizer:
    proto, family = formats.proto_of(data), config.family
    _rename_placeholders(proto, config)
    trainer = proto.trainer_spec
    if trainer.model_type == trainer.BPE:
        sets_prefix = not (config.get("legacy", True) and config.get("add_prefix_space", True))
        if family in _LIKE_LLAMA or (not family and sets_prefix):
            return _finished(name, digest, llama_backend(proto, config), config, _LLAMA_TOKENS, add_bos=True)
    elif trainer.model_type == trainer.UNIGRAM and (family in _UNIGRAMS or config.get("do_lower_case")):
        usual = {"albert": _ALBERT_TOKENS, "debertav2": _BERT_TOKENS, "xlmroberta": _ROBERTA_TOKENS}
        own = {"eos": proto.pieces[trainer.eos_id].piece} if trainer.eos_id >= 0 else {}
        return _finished(name, digest, _unigram(proto, config), config, usual.get(family, own))
    if config.get("do_lower_case"):
        raise ValueError("its config lowercases text for a SentencePiece BPE, which tokviz cannot")
    return _with_added_pieces(name, digest, proto, config)


def _rename_placeholders(proto: Any, config: Config) -> None:
    """Fine-tuners give a reserved piece such as `[control_8]` a new name, often in the config alone."""
    pieces, listed = proto.pieces, {token.content for token in config.added}
    known = {entry.piece for entry in pieces}
    for token in config.added:
        if token.id is not None and token.id < len(pieces) and token.content not in known:
            entry = pieces[token.id]
            if entry.type in (entry.CONTROL, entry.USER_DEFINED, entry.UNUSED) and entry.piece not in listed:
                entry.piece, entry.type = token.content, entry.CONTROL


def llama_backend(proto: Any, config: Config) -> Backend:
    """SentencePiece has no merges: any two entries that spell a third may join, the highest score first."""
    vocabulary = {entry.piece: at for at, entry in enumerate(proto.pieces)}
    normal = sorted((one for one in proto.pieces if one.type == one.NORMAL), key=lambda one: -one.score)
    merges = backends.splits_of((entry.piece for entry in normal), vocabulary)
    prepend = "always" if config.get("legacy") else "first"
    prepend = prepend if config.get("add_prefix_space", True) else "never"
    unknown = proto.pieces[proto.trainer_spec.unk_id].piece
    backend = backends.marked(_with_gaps(vocabulary, config), merges, prepend, unk_token=unknown)
    reserved = (one for one in proto.pieces if one.type in (one.CONTROL, one.USER_DEFINED))
    _add(backend, [AddedToken(None, one.piece, special=one.type == one.CONTROL) for one in reserved])
    return backend


def _unigram(proto: Any, config: Config) -> Backend:
    entries, unknown_id = [(entry.piece, entry.score) for entry in proto.pieces], proto.trainer_spec.unk_id
    family, steps = config.family, []
    if family == "xlmroberta":  # fairseq puts four tokens of its own in place of SentencePiece's three
        first = [(mark, 0.0) for mark in ("<s>", "<pad>", "</s>", "<unk>")]
        entries, unknown_id = [*first, *entries[3:], ("<mask>", 0.0)], 3
    if family == "albert":
        steps += [normalizers.Replace("``", '"'), normalizers.Replace("''", '"')]
        steps += [] if config.get("keep_accents") else [normalizers.NFKD(), normalizers.StripAccents()]
    if config.get("do_lower_case", family == "albert"):
        steps.append(normalizers.Lowercase())
    if charsmap := proto.normalizer_spec.precompiled_charsmap:
        steps.append(normalizers.Precompiled(charsmap))
    prepend = "always" if config.get("add_prefix_space", True) else "never"
    splits = [pre_tokenizers.WhitespaceSplit()]
    if family == "debertav2":
        steps += [normalizers.Strip(left=False), normalizers.Replace(Regex(" {2,}"), " ")]
        splits = [pre_tokenizers.Punctuation()] if config.get("split_by_punct") else []
        prepend = "first" if prepend == "never" else prepend
    backend = tokenizers.Tokenizer(models.Unigram(entries, unknown_id, False))
    backend.normalizer = normalizers.Sequence(steps)
    backend.pre_tokenizer = pre_tokenizers.Sequence([*splits, pre_tokenizers.Metaspace(MARKER, prepend)])
    backend.decoder = decoders.Metaspace(MARKER, prepend)
    _add(backend, [AddedToken(None, one.piece) for one in proto.pieces if one.type == one.CONTROL])
    return backend


def _with_added_pieces(name: str, digest: str, proto: Any, config: Config) -> Tokenizer:
    """For T5, Gemma and any other class that leaves the work to `sentencepiece`."""
    from tokviz.engines.sentencepiece_engine import Added, SentencePieceTokenizer

    pieces, original = proto.pieces, proto.SerializeToString()
    ids = {entry.piece: at for at, entry in enumerate(pieces)}
    count = config.get("extra_ids", formats.T5_SENTINELS if config.family in _LIKE_T5 else 0)
    formats.check_id(count)
    added = {one.content: one for one in formats.sentinels(len(pieces), count) if one.content not in ids}
    ids |= {content: one.id for content, one in added.items()}
    taken = set(ids.values())
    for token in config.added:
        at = ids.get(token.content, token.id)
        if token.content not in ids and (at is None or at in taken):
            at = max(taken) + 1
        assert at is not None
        ids[token.content] = at
        taken.add(at)
        if at < len(pieces) and pieces[at].type == pieces[at].USER_DEFINED:
            if not token.special:  # the library finds it
                continue
            pieces[at].type = pieces[at].CONTROL
        added[token.content] = Added(token.content, at, token.special, token.lstrip, token.rstrip)
    if config.get("add_prefix_space") is False and config.family not in _LIKE_T5:
        proto.normalizer_spec.add_dummy_prefix = False
    data = proto.SerializeToString()
    tokenizer = SentencePieceTokenizer(name, digest, data, list(added.values()))
    if data != original or not all(token.special for token in added.values()):
        tokenizer.file_variant = config.variant()
    for role, own in (("bos", tokenizer.bos_ids), ("eos", tokenizer.eos_ids)):
        mark = (ids[content],) if (content := config.token(f"{role}_token")) in ids else own
        setattr(tokenizer, f"{role}_ids", mark if config.get(f"add_{role}_token", bool(own)) else ())
    return tokenizer


def _with_gaps(vocabulary: dict[str, int], config: Config) -> dict[str, int]:
    """The library numbers added tokens one after another, so any that skip IDs must be in the vocabulary."""
    new = {
        one.content: one.id for one in config.added if one.id is not None and one.content not in vocabulary
    }
    in_turn = list(new.values()) == list(range(len(vocabulary), len(vocabulary) + len(new)))
    return vocabulary if in_turn or set(new.values()) & set(vocabulary.values()) else vocabulary | new


def _add(backend: Backend, tokens: Iterable[AddedToken]) -> None:
    options = AddedToken._fields[2:]
    present = {
        token.content: tuple(getattr(token, key) for key in options)
        for token in backend.get_added_tokens_decoder().values()
    }
    new = [token for token in tokens if present.get(token.content) != token[2:]]
    if new:
        backend.add_tokens(
            [tokenizers.AddedToken(one.content, **dict(zip(options, one[2:], strict=True))) for one in new]
        )


def _finished(
    name: str,
    digest: str,
    backend: Backend,
    config: Config,
    usual: dict[str, str],
    *,
    add_bos: bool = False,
    framed: bool = False,
) -> Tokenizer:
    """Add the config's tokens, and those of the class's `usual` ones that the vocabulary has."""
    marks = {role: config.token(f"{role}_token", content) for role, content in usual.items()}
    given = {token.content for token in config.added}
    known = [one for one in marks.values() if one not in given and backend.token_to_id(one) is not None]
    _add(backend, [*config.added, *(AddedToken(None, content) for content in known)])

    def ids(contents: Sequence[str]) -> list[int]:
        return [at for at in map(backend.token_to_id, contents) if at is not None]

    if "cls" in marks:
        before, after = [marks["cls"]], [marks["sep"]]
    elif config.family == "whisper":
        before, after = ["<|startoftranscript|>", "<|notimestamps|>"], [marks["eos"]]
    else:
        before = [marks.get("bos", "")] * (framed or config.get("add_bos_token", add_bos))
        after = [marks.get("eos", "")] * (framed or config.get("add_eos_token", "bos" not in marks))
    backends.frame(backend, ids(before), ids(after))
    tokenizer = formats.engine(name, digest, backend)
    tokenizer.file_variant = config.variant()
    return tokenizer

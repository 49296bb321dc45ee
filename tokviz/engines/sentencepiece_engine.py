"""BPE and Unigram models on `sentencepiece`: Mistral 7B, T5, and `.model` files."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import sentencepiece
from sentencepiece import sentencepiece_model_pb2

from tokviz.engines.alignment import align
from tokviz.engines.base import Algorithm, Tokenizer
from tokviz.engines.normalizer import Normalizer
from tokviz.engines.spans import Spans, spans_of_offsets, spell
from tokviz.text import Ints, well_formed
from tokviz.tokenization import Change, Vocabulary

MARKER = "▁"
_ALGORITHMS = {1: Algorithm.UNIGRAM, 2: Algorithm.BPE, 3: Algorithm.WORD_LEVEL, 4: Algorithm.CHARACTERS}


class SentencePieceTokenizer(Tokenizer):
    def __init__(self, name: str, fingerprint: str, data: bytes) -> None:
        self.name, self.fingerprint = name, fingerprint
        self.processor = processor = sentencepiece.SentencePieceProcessor(model_proto=data)
        self.proto = sentencepiece_model_pb2.ModelProto.FromString(data)
        self.algorithm = _ALGORITHMS[self.proto.trainer_spec.model_type]
        self.size = processor.get_piece_size()
        self.unknown_id = processor.unk_id()
        self.special_tokens = {self.piece(i): i for i in range(self.size) if processor.is_control(i)}
        self.bos_ids = (processor.bos_id(),) if processor.bos_id() >= 0 else ()
        self.eos_ids = (processor.eos_id(),) if processor.eos_id() >= 0 else ()
        self._normalizer = Normalizer(lambda text: processor.normalize(text).replace(MARKER, " "))
        self._spelling = cache(self.token_bytes)

    def _piece(self, token_id: int) -> str:
        return str(self.processor.id_to_piece(token_id))

    def _token_bytes(self, token_id: int) -> bytes:
        piece = self._piece(token_id)
        if self.processor.is_byte(token_id):
            return bytes.fromhex(piece[3:5])
        return piece.replace(MARKER, " ").encode()

    def changes(self, text: str) -> list[Change]:
        return self._normalizer.changes(text) if self.proto.normalizer_spec.precompiled_charsmap else []

    def batch_ids(self, texts: Sequence[str]) -> list[Ints]:
        return list(self.processor.encode([well_formed(text)[0] for text in texts], return_type="numpy"))

    def _ids(self, text: str, special: bool) -> Ints:
        parts = [
            [part] if isinstance(part, int) else self.processor.encode(part, return_type="numpy")
            for part in self._around_specials(text, special)
        ]
        return np.concatenate(parts, dtype=np.int32)

    def _cut(self, text: str, special: bool) -> tuple[Ints, Spans, Vocabulary]:
        ids = self._ids(text, special)
        unknown: dict[int, str] = {}
        if indices := np.flatnonzero(
            ids == self.unknown_id
        ).tolist():  # only its piece tells what one stands for
            pieces: list[str] = []
            for part in self._around_specials(text, special):
                pieces += [""] if isinstance(part, int) else self.processor.encode(part, return_type=str)
            unknown = {index: pieces[index].replace(MARKER, " ") for index in indices}
        spans = align(text, spell(ids, self._spelling, unknown), self._normalizer)
        return ids, spans or self._reported_spans(text, special), self

    def _reported_spans(self, text: str, special: bool) -> Spans:
        """The library's own offsets, for a normalizer whose rules reach beyond one cluster."""
        offsets, at = [], 0
        for part in self._around_specials(text, special):
            if isinstance(part, int):
                part = self.piece(part)
                found = [(0, len(part))]
            else:
                found = self.processor.encode(part, return_type="offset_mapping")["offsets"]
            offsets += [(at + start, at + end) for start, end in found]
            at += len(part)
        return spans_of_offsets(np.array(offsets, dtype=np.int32).reshape(-1, 2), len(text))

    def _decode(self, ids: list[int], joined: str) -> str:
        # The library would print nothing for a special token.
        return joined.removeprefix(" ") if self.proto.normalizer_spec.add_dummy_prefix else joined

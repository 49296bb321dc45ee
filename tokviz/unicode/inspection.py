"""All that the Unicode page and `tokviz inspect` say about one text. Each part is worked out on first use."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tokviz.engines import Tokenizer
from tokviz.text import Ints, code_points, counted, listed, well_formed
from tokviz.tokenization import Tokenization
from tokviz.unicode import causes, escapes, xray
from tokviz.unicode.characters import UNICODE_VERSION
from tokviz.unicode.cleaning import clean, fixable
from tokviz.unicode.findings import Finding, Oddity, Review, review
from tokviz.unicode.forms import FormCount, OwnNormalizer, all_forms, form_counts, own_normalizer
from tokviz.unicode.graphemes import boundaries, graphemes


class Reading(NamedTuple):
    """The text with its escapes decoded in one way."""

    label: str
    text: str
    counts: dict[str, int]


@dataclass(frozen=True, eq=False)
class Inspection:
    source: str
    """The text, in which a byte that is not UTF-8 is a lone surrogate, as `surrogateescape` leaves it."""
    tokenizers: Mapping[str, Tokenizer] = field(default_factory=dict)
    _cleaned: dict[frozenset[Oddity], "Inspection"] = field(default_factory=dict, repr=False)
    _decoded: dict[str, "Inspection"] = field(default_factory=dict, repr=False)

    @cached_property
    def text(self) -> str:
        """What tokenizers see: U+FFFD for each bad byte, so that positions are those of `source`."""
        return well_formed(self.source)[0]

    @cached_property
    def results(self) -> dict[str, Tokenization]:
        return {name: tokenizer.encode(self.text) for name, tokenizer in self.tokenizers.items()}

    @cached_property
    def counts(self) -> dict[str, int]:
        """From the results if they are already computed; else from the IDs alone, which is quicker."""
        if "results" in vars(self):
            return {name: result.count for name, result in self.results.items()}
        return {name: len(tokenizer.ids(self.text)) for name, tokenizer in self.tokenizers.items()}

    @cached_property
    def special_tokens(self) -> set[str]:
        return {spelling for tokenizer in self.tokenizers.values() for spelling in tokenizer.special_tokens}

    @cached_property
    def review(self) -> Review:
        return review(self.source, self.special_tokens)

    @cached_property
    def boundaries(self) -> Ints:
        return boundaries(self.text)

    @cached_property
    def lengths(self) -> xray.Lengths:
        return xray.lengths(self.source, len(self.boundaries) - 1)

    @cached_property
    def characters(self) -> list[dict[str, object]]:
        return xray.character_rows(self.text)

    @cached_property
    def breakdowns(self) -> dict[str, causes.Breakdown]:
        labels = causes.character_causes(self.text, self.review.findings)
        return {name: causes.breakdown(result, labels) for name, result in self.results.items()}

    @cached_property
    def forms(self) -> dict[str, str]:
        return all_forms(self.text)

    @cached_property
    def form_counts(self) -> dict[str, dict[str, FormCount]]:
        return {
            name: form_counts(self.tokenizers[name], result, self.forms)
            for name, result in self.results.items()
        }

    @cached_property
    def normalizers(self) -> dict[str, OwnNormalizer]:
        return {name: own_normalizer(self.tokenizers[name], result) for name, result in self.results.items()}

    @cached_property
    def notations(self) -> list[escapes.Notation]:
        return list(dict.fromkeys(escape.notation for escape in escapes.escapes(self.source)))

    @cached_property
    def decodings(self) -> escapes.Decodings:
        return escapes.decodings(self.source)

    @cached_property
    def readings(self) -> list[Reading]:
        texts = self.decodings.texts
        return [Reading(label, text, self.decoded(label).counts) for label, text in texts.items()]

    @cached_property
    def findings_once_decoded(self) -> int:
        likeliest = self.decodings.likeliest
        return len(self.decoded(likeliest).review.findings) if likeliest else 0

    def costs(self, findings: Sequence[Finding], name: str) -> list[causes.FindingCost]:
        return causes.finding_costs(findings, self.tokenizers[name], self.results[name])

    def places(self, findings: Sequence[Finding]) -> list[str]:
        """Where each starts: its position in code points from 0, and in a text of several lines, its line."""
        line_ends = np.flatnonzero(code_points(self.text.rstrip("\n")) == ord("\n"))
        lines = np.searchsorted(line_ends, [found.start for found in findings]).tolist()
        return [
            f"{found.start:,}" + (f" (line {line + 1:,})" if len(line_ends) else "")
            for found, line in zip(findings, lines, strict=True)
        ]

    def cleaned(self, kinds: Collection[Oddity]) -> "Inspection":
        """The text with those kinds fixed. The last answer is kept."""
        if not fixable(self.review, kinds):
            return self
        if (key := frozenset(kinds)) not in self._cleaned:
            self._cleaned.clear()
            self._cleaned[key] = Inspection(clean(self.source, kinds, self.special_tokens), self.tokenizers)
        return self._cleaned[key]

    def decoded(self, label: str | None) -> "Inspection":
        """The text as read in one of its `decodings`, or for any other label, as it is."""
        if label is None or label not in self.decodings.texts:
            return self
        if label not in self._decoded:
            self._decoded[label] = Inspection(self.decodings.texts[label], self.tokenizers)
        return self._decoded[label]

    def lengths_sentence(self) -> str:
        nouns = ("grapheme", "code point", "UTF-16 unit", "byte")
        return f"{listed(list(map(counted, self.lengths, nouns)))} (Unicode {UNICODE_VERSION})."

    def escapes_sentence(self, name: str | None) -> str:
        """What escapes the text has, with one tokenizer's count as pasted and for each layer decoded."""
        opening = f"This text has {listed([escapes.NOTATION_NAMES[notation] for notation in self.notations])}"
        if name is None:
            return f"{opening}."
        layers = [label for label in self.decodings.texts if label.startswith("decoded")]
        counts = [f"{counted(self.results[name].count, 'token')} as pasted"]
        counts += [f"{self.decoded(label).counts[name]:,} {label}" for label in layers]
        return f"{opening}: {name} needs {listed(counts)}."

    def behind_escapes_sentence(self) -> str:
        """A warning that decoding would show more findings, or "" if it would not."""
        if self.findings_once_decoded <= len(self.review.findings):
            return ""
        return f"That is as pasted. Decoded, it has {counted(self.findings_once_decoded, 'finding')}."

    def record(self) -> dict[str, Any]:
        """The content of `tokviz inspect --json`."""
        return {
            "unicode": UNICODE_VERSION,
            "lengths": self.lengths._asdict(),
            "graphemes": graphemes(self.text),
            "forms": self.forms,
            "findings": list(self._finding_records(self.review.findings)),
            "notes": list(self._finding_records(self.review.notes)),
            "characters": self.characters,
            "readings": [
                {"label": label, "text": well_formed(text)[0], "counts": counts}
                for label, text, counts in self.readings
            ],
            "likeliest_reading": self.decodings.likeliest,
            "results": [self._result_record(name) for name in self.results],
        }

    def _finding_records(self, findings: Sequence[Finding]) -> Iterator[dict[str, Any]]:
        costs = {name: self.costs(findings, name) for name in self.results}
        for index, found in enumerate(findings):
            yield {
                **found._asdict(),
                "cost": {name: column[index]._asdict() for name, column in costs.items()},
            }

    def _result_record(self, name: str) -> dict[str, Any]:
        counts, costliest = self.breakdowns[name]
        return {
            "tokenizer": name,
            **self.results[name].identity,
            "count": self.results[name].count,
            "causes": {cause.name.lower(): count for cause, count in counts.items()},
            "costliest": [{**span._asdict(), "cause": span.cause.name.lower()} for span in costliest],
            "forms": {form: count._asdict() for form, count in self.form_counts[name].items()},
            "normalizer": self.normalizers[name].effects,
            "round_trip": self.normalizers[name].round_trip,
        }

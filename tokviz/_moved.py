"""The import paths of earlier releases, which keep working. New code uses the new ones.

Each row gives a released module its new home, and then any name that has changed or gone elsewhere.
"""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NamedTuple


class Move(NamedTuple):
    home: str
    names: dict[str, object]
    """A name in the new home, a `module:name`, or an adapter."""


def to(home: str = "", /, **names: object) -> Move:
    return Move(home, names)


def _find(path: str, home: str = "") -> Any:
    module, _, name = path.rpartition(":")
    return getattr(import_module(f"tokviz.{module or home}"), name)


def _all_six_stages(tokenizer: Any, text: str, *, special: bool = False, bos_eos: bool = False) -> Any:
    """A released program may take them by place, so those that the tokenizer lacks are there too."""
    stages, names = _find("pipeline.stages:tokenizer_stages"), _find("engines:StageName")
    return stages(tokenizer, text, special=special, bos_eos=bos_eos, names=names)


def _view_of_all(name: str) -> Callable[..., Any]:
    return lambda text, actors: _find(name, "lessons.views")(text, actors)


def _view_of_one(name: str) -> Callable[..., Any]:
    return lambda text, actor, scene: _find(name, "lessons.views")(text, actor, scene)


# The lessons' views called their tokenizers `actor` and `actors`.
_OF_ALL = {name: _view_of_all(name) for name in ("side_by_side", "readings")}
_OF_ONE = {
    name: _view_of_one(name) for name in ("lines", "findings", "glitches", "forms", "json_layouts", "special")
}

MOVED = {
    "analysis": to(),
    "analysis.audit": to("audit"),
    "analysis.audit.batch": to("audit.scanner"),
    "analysis.audit.dataset": to("audit.dataset"),
    "analysis.audit.figures": to("audit.figures"),
    "analysis.audit.lookup": to("text"),
    "analysis.audit.migration": to("audit.figures"),
    "analysis.audit.outliers": to("audit.figures"),
    "analysis.audit.records": to("audit.report"),
    "analysis.audit.report": to("audit.report"),
    "analysis.audit.robustness": to("audit.robustness"),
    "analysis.audit.round_trip": to("engines.round_trip", RoundTrip="RoundTripChecker"),
    "analysis.audit.rows": to("audit.run", Place="RowLocation"),
    "analysis.audit.run": to("audit.run"),
    "analysis.audit.scanner": to("audit.scanner", Scan="BatchScan"),
    "analysis.audit.sentences": to("audit.sentences", MOST_LOST="tokenization:LOSS_TO_WARN"),
    "analysis.audit.tally": to("audit.run"),
    "analysis.audit.unknown": to("audit.scanner", Unknown="UnknownTokens"),
    "analysis.bootstrap": to("languages.premium"),
    "analysis.causes": to("unicode.causes", Cause="TokenCause"),
    "analysis.chat": to("chat", Part="ChatPart"),
    "analysis.chat.base": to("chat.base"),
    "analysis.chat.counting": to("chat.counting", Part="ChatPart"),
    "analysis.chat.formats": to("chat.formats"),
    "analysis.chat.gap": to("chat.gap"),
    "analysis.chat.llama": to("chat.llama"),
    "analysis.chat.messages": to("chat.messages", parse_chat="chat.bodies:parse_chat"),
    "analysis.chat.mistral": to("chat.mistral"),
    "analysis.chat.sandbox": to("chat.sandbox"),
    "analysis.chat.template": to("chat.template"),
    "analysis.comparison": to("languages.comparison", Change="CountChange"),
    "analysis.conclusions": to("languages.conclusions"),
    "analysis.context": to("cost.context"),
    "analysis.cost": to("cost"),
    "analysis.cost.prices": to("cost.prices"),
    "analysis.cost.quotes": to("cost.quotes", Line="QuoteLine"),
    "analysis.cost.report": to(
        "cost.report",
        **{name: f"cost.assumptions:{name}" for name in ("DISCLAIMER", "assumptions", "price_notes")},
    ),
    "analysis.cost.workload": to("cost.workload"),
    "analysis.counts": to("languages.counts"),
    "analysis.finding_costs": to("unicode.causes", costs="finding_costs", Cost="FindingCost"),
    "analysis.inspection": to("unicode.inspection"),
    "analysis.normalization": to("unicode.forms"),
    "analysis.premium": to("languages.premium", MOST_LOST="tokenization:LOSS_TO_REFUSE"),
    "analysis.shipped": to("languages.counts", pattern_of=lambda tokenizer: tokenizer.file_variant),
    "analysis.tally": to("languages.counts", Counter="TokenCounter", Tally="CorpusCounts"),
    "analysis.truncation": to("cost.context"),
    "analysis.two_strings": to("unicode.confusables", compare="compare_strings"),
    "analysis.vocabulary": to("vocabulary"),
    "analysis.vocabulary.card": to("vocabulary.card", Table="EmbeddingTable"),
    "analysis.vocabulary.index": to(
        "vocabulary.index",
        Entry="VocabularyEntry",
        has_entries=lambda tokenizer: tokenizer.has_entries,
        meaning=lambda tokenizer, token_id: tokenizer.entry_bytes(token_id),
    ),
    "analysis.vocabulary.makeup": to("vocabulary.index"),
    "analysis.vocabulary.models": to("vocabulary.undertrained"),
    "analysis.vocabulary.odd": to("vocabulary.odd", Oddity="OddEntries"),
    "analysis.vocabulary.overlap": to("vocabulary.overlap"),
    "analysis.vocabulary.scripts": to("vocabulary.index"),
    "analysis.vocabulary.search": to("vocabulary.search"),
    "analysis.vocabulary.shipped": to("vocabulary.undertrained"),
    "analysis.vocabulary.spelling": to("vocabulary.search"),
    "analysis.vocabulary.undertrained": to("vocabulary.undertrained", Candidate="Suspect"),
    "analysis.vocabulary.unreachable": to("vocabulary.odd"),
    "analysis.xray": to("unicode.xray"),
    "corpora": to(),
    "corpora.alignment": to("languages.checks", check="check_alignment"),
    "corpora.bundled": to("languages.corpus"),
    "corpora.folders": to("files.corpora"),
    "corpora.gaps": to("languages.checks"),
    "corpora.languages": to("languages.tags"),
    "corpora.long_form": to("files.long_form"),
    "corpora.naming": to("files.language_names"),
    "corpora.own": to("files.translations"),
    "corpora.parallel": to("languages.corpus"),
    "corpora.tables": to("files"),
    "corpora.tables.delimited": to("files.delimited"),
    "corpora.tables.documents": to("files.records"),
    "corpora.tables.extent": to("files.workbook"),
    "corpora.tables.grid": to("files.table"),
    "corpora.tables.records": to("files.records"),
    "corpora.tables.sources": to("files.sources"),
    "corpora.tables.table": to("files.table"),
    "corpora.tables.workbook": to("files.workbook"),
    "engines.normalizer": to("engines.alignment"),
    "engines.spelling": to("engines.spans"),
    "explain": to(),
    "explain.bpe": to("engines.bpe"),
    "explain.excerpts": to("pipeline.words"),
    "explain.id_lists": to("pipeline.decoding"),
    "explain.lessons": to("lessons"),
    "explain.lessons.course": to("lessons.course", Material="Subject", course="lessons.course_file:bundled"),
    "explain.lessons.guessing": to("lessons.guessing"),
    "explain.lessons.predictions": to("lessons.predictions", answer="right_answer"),
    "explain.lessons.stand_ins": to("lessons.stand_ins", Actor="LessonTokenizer"),
    "explain.lessons.views": to(
        "lessons.views",
        **_OF_ALL,
        **_OF_ONE,
        WITH_ALL={"tokenizers": _OF_ALL["side_by_side"], "readings": _OF_ALL["readings"]},
        WITH_ONE={name: _OF_ONE[name] for name in _OF_ONE if name != "json_layouts"}
        | {"limit": _OF_ONE["lines"], "json": _OF_ONE["json_layouts"]},
    ),
    "explain.on_sentencepiece": to(
        trace_bpe=lambda tokenizer, word: tokenizer.trace(word),
        trace_unigram=lambda tokenizer, word, before: tokenizer.trace(word, before),
    ),
    "explain.on_tiktoken": to(
        split=lambda tokenizer, text: tokenizer.pattern_matches(text),
        trace=lambda tokenizer, word: tokenizer.trace(word),
    ),
    "explain.on_tokenizers": to("engines.tokenizers_trace", Part="ModelInput"),
    "explain.readings": to("pipeline.decoding", Reading="Decoded"),
    "explain.round_trip": to("pipeline.decoding"),
    "explain.settings_in_words": to(
        normalizing=lambda tokenizer: tokenizer.stages().get("Normalizer", []),
        pre_tokenizing=lambda tokenizer: tokenizer.stages().get("Pre-tokenizer", []),
    ),
    "explain.stages": to("pipeline.stages", tokenizer_stages=_all_six_stages),
    "explain.tracing": to("pipeline.words"),
    "explain.training": to("training"),
    "explain.training.bpe": to("training.trainers", train="train_bpe", SIMPLIFIES="BPE_SIMPLIFIES"),
    "explain.training.corpus": to("training.corpus", Corpus="TrainingCorpus"),
    "explain.training.mixes": to("training.corpus"),
    "explain.training.narration": to("training.trainers"),
    "explain.training.recipes": to("training.recipes"),
    "explain.training.runs": to("training.runs"),
    "explain.training.steps": to("training.steps", Step="TrainingStep"),
    "explain.training.unigram": to(
        "training.trainers", train="train_unigram", SIMPLIFIES="UNIGRAM_SIMPLIFIES"
    ),
    "explain.training.wordpiece": to(
        "training.trainers", train="train_wordpiece", SIMPLIFIES="WORDPIECE_SIMPLIFIES"
    ),
    "explain.training.worker": to("training.runs"),
    "explain.unigram": to("engines.unigram", Entry="ScoredPiece", Path="Segmentation"),
    "explain.wordpiece": to("engines.wordpiece"),
    "explain.words": to("pipeline.words", Word="PreToken"),
    "unicode.findings.contexts": to("unicode.findings.hidden"),
    "unicode.findings.spaces": to("unicode.findings.hidden"),
    "unicode.findings.words": to("unicode.findings.spellings"),
    "unicode.rewrites": to("unicode.forms"),
}


class _Importer(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != "tokviz" or old not in MOVED:
            return None
        return ModuleSpec(name, self, is_package=any(other.startswith(f"{old}.") for other in MOVED))

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix("tokviz.")
        home, names = MOVED[old]
        for name, value in vars(import_module(f"tokviz.{home}")).items() if home else ():
            if not name.startswith("__") and not (isinstance(value, ModuleType) and f"{old}.{name}" in MOVED):
                setattr(module, name, value)
        for name, value in names.items():
            setattr(module, name, _find(value, home) if isinstance(value, str) else value)


def install() -> None:
    # First in line, since an upgraded checkout can still have the old folders, empty but for their caches.
    sys.meta_path.insert(0, _Importer())

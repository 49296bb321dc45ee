"""One visitor's training: the run under way, and the last few results."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from tokviz.catalog.formats import from_bytes
from tokviz.engines import Tokenizer
from tokviz.errors import LimitError, TokvizError
from tokviz.training.corpus import TrainingCorpus
from tokviz.training.recipes import Recipe
from tokviz.training.runs import Run
from tokviz.training.worker import Trained
from tokviz.ui.common import tokenizers
from tokviz.ui.common.session import session

KEPT = 3


@dataclass(frozen=True)
class Material:
    """A corpus as the page speaks of it."""

    title: str
    languages: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    tokenizer: Tokenizer
    recipe: Recipe
    material: Material
    trained: Trained

    @property
    def label(self) -> str:
        return (
            f"{self.tokenizer.name}: {self.material.title}, {self.recipe.algorithm} {self.tokenizer.size:,}"
        )


@dataclass
class History:
    results: list[Result] = field(default_factory=list)
    run: Run | None = None
    problem: str = ""
    started: bool = False
    taken: Trained | None = None
    """What the results hold of the latest run."""
    _material: Material = Material("")
    _example: bool = False
    _count: int = 0

    def start(
        self, recipe: Recipe, corpus: TrainingCorpus, material: Material, *, example: bool = False
    ) -> None:
        """An `example` was not asked for, so it does not join the user's tokenizers."""
        if self.run:
            self.run.stop()
        self.run, self.taken, self.problem, self.started = None, None, "", True
        self.run = Run(recipe, corpus, public=bool(material.languages))
        self._material, self._example = material, example

    def collect(self) -> None:
        """Take in what the run has made. The tokenizer may come before the last points of its curve."""
        if self.run is None:
            return
        outcome = self.run.outcome
        if trained := outcome if isinstance(outcome, Trained) else self.run.progress.so_far:
            if self.taken:
                self.results[-1] = replace(self.results[-1], trained=trained)
            else:
                self._add(self.run.recipe, trained)
            self.taken = trained
        if isinstance(outcome, TokvizError):
            self.problem = str(outcome)
            if self.taken:
                self.problem += f" {self.results[-1].tokenizer.name} is whole: only its curve lacks points."
        if outcome:
            self.run = None

    def _add(self, recipe: Recipe, trained: Trained) -> None:
        self._count += 1
        tokenizer = from_bytes(f"trained-{self._count}", trained.file)
        self.results.append(Result(tokenizer, recipe, self._material, trained))
        if len(self.results) > KEPT and is_own(oldest := self.results.pop(0)):
            tokenizers.remove_own(oldest.tokenizer.name)
        if not self._example:
            with suppress(LimitError):  # the page then offers a button, which says why
                tokenizers.add_own(tokenizer)


def history() -> History:
    found: History = session().kept.setdefault("train-history", History())
    return found


def is_own(result: Result) -> bool:
    return result.tokenizer.name in session().own

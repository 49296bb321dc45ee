"""Train: watch a vocabulary being learnt on a few lines, then train a real one or extend a model's."""

from tokviz.ui.common import method, shell, training, widgets
from tokviz.ui.train import extend, results, step_by_step


def on_a_corpus() -> None:
    goal = widgets.segments("Goal", training.GOAL, training.GOALS)
    {"new": results.show, "extend": extend.show}[goal]()


TABS = {"steps": ("Step by step", step_by_step.show), "real": ("Train or extend", on_a_corpus)}

with shell.header("Train", "Where a vocabulary comes from."):
    pass
widgets.tabs(training.TAB, TABS)
method.fold(
    "Step by step uses small trainers, made to be watched. Train or extend uses the tokenizers library, and "
    "measures on held-out text."
)

"""Train: watch a vocabulary being learnt on a few lines, then train a real one."""

from tokviz.ui.common import settings, shell, widgets
from tokviz.ui.train import results, step_by_step

TABS = {"steps": ("Step by step", step_by_step.show), "real": ("For real", results.show)}

with shell.header("Train", "Where a vocabulary comes from."):
    pass
widgets.tabs(settings.choice("train_tab", TABS), TABS)

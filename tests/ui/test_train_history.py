from types import SimpleNamespace

import pytest

from tokviz.engines import Algorithm
from tokviz.errors import TokvizError
from tokviz.training.corpus import mix
from tokviz.training.recipes import Recipe
from tokviz.training.runs import work
from tokviz.ui.train.runs import History


@pytest.mark.parametrize("stopped", [False, True])
def test_a_result_comes_early_and_only_its_curve_grows(stopped):
    recipe = Recipe(Algorithm.UNIGRAM, 400)
    *news, final = work(recipe, mix(["en"]))
    run = SimpleNamespace(recipe=recipe, outcome=None)
    history, points = History(run=run, _example=True), []
    for run.progress in news:
        history.collect()
        points.append([len(result.trained.curve) for result in history.results])
    assert points == [[], [], [2], [3]]

    run.outcome = TokvizError("Stopped.") if stopped else final
    history.collect()
    (result,) = history.results
    assert (history.run, result.tokenizer.name, result.trained.file) == (None, "trained-1", final.file)
    assert len(result.trained.curve) == (3 if stopped else 4)
    assert history.problem == "Stopped. trained-1 is whole: only its curve lacks points." * stopped

"""Languages: how many more tokens the same content takes in one language than in another."""

from tokviz.ui.common import language_pickers, pickers, settings, shell, widgets
from tokviz.ui.common.languages import chosen_premiums, corpus_in_use
from tokviz.ui.languages import comparison, ranking

TABS = {
    "ranking": ("Ranking", ranking.ranking),
    "heat-map": ("Heat map", comparison.heat_map),
    "scripts": ("By script", comparison.spread),
    "best": ("Best for me", comparison.best),
    "change": ("A against B", comparison.change),
    "causes": ("Script or tokenizer?", comparison.causes),
}

with shell.header("Languages", "What the same content costs in each."):
    language_pickers.corpus_popover()
pickers.choose_tokenizers(stand_ins=bool(corpus_in_use().texts))
language_pickers.choose_languages()
if found := chosen_premiums():
    widgets.tabs(settings.choice("languages_tab", TABS), TABS, found)

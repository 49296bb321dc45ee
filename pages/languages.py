"""Languages: how many more tokens the same content takes in one language than in another."""

from tokviz.ui.common import language_pickers, method, pickers, shell, widgets
from tokviz.ui.common.languages import TAB, chosen_premiums, corpus_in_use
from tokviz.ui.languages import comparison, ranking

TABS = {
    "ranking": ("Ranking", ranking.ranking),
    "best": ("Best model", comparison.best),
    "heat-map": ("Best model", comparison.heat_map),
    "change": ("Best model", comparison.change),
    "causes": ("Script or tokenizer?", comparison.causes),
    "scripts": ("Script or tokenizer?", comparison.spread),
}

with shell.header("Languages", "What the same content costs in each."):
    language_pickers.corpus_popover()
pickers.choose_tokenizers(stand_ins=bool(corpus_in_use().texts))
language_pickers.choose_languages()
if found := chosen_premiums():
    widgets.tabs(TAB, TABS, found)
method.fold(
    "A premium is a language’s total tokens divided by the baseline’s, over the sentences that both have. "
    "Its 95% interval comes from a paired bootstrap of those sentences. Models are compared on tokens, "
    "since a premium would favour one that is poor at the baseline."
)

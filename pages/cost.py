"""Cost: what a conversation costs in each language, and what fits in a context."""

from tokviz.ui.common import language_pickers, settings, shell, widgets
from tokviz.ui.cost import bill, context, scenario

TABS = {"cost": ("Cost", bill.show), "context": ("Context", context.show)}
TAB = settings.choice("cost_tab", TABS)

scenario.open_chat_link()
with shell.header("Cost", "What you send, and what it costs."):
    if TAB.get() == "cost" and scenario.source() != "log":
        language_pickers.corpus_popover(scenario.own_tokenizers(), pivot=False)
widgets.tabs(TAB, TABS)

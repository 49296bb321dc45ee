"""Cost: what tokens mean in money, in context and in a chat request."""

from tokviz.ui.common import language_pickers, settings, shell, widgets
from tokviz.ui.cost import bill, chat, context, scenario

TABS = {"cost": ("Cost", bill.show), "context": ("Context", context.show), "chat": ("Chat", chat.show)}
TAB = settings.choice("cost_tab", TABS)

with shell.header("Cost", "What it costs, what fits, and what a chat really sends."):
    if TAB.get() == "cost":
        language_pickers.corpus_popover(scenario.own_tokenizers(), pivot=False)
widgets.tabs(TAB, TABS)

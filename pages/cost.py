"""Cost: what a conversation costs in each language, and what fits in a context."""

from tokviz.ui.common import language_pickers, method, shell, widgets
from tokviz.ui.common.settings import COST_TAB
from tokviz.ui.cost import bill, context, scenario

TABS = {"cost": ("Cost", bill.show), "context": ("Context", context.show)}

scenario.open_chat_link()
with shell.header("Cost", "What you send, and what it costs."):
    if COST_TAB.get() == "cost" and scenario.source() != "log":
        language_pickers.corpus_popover(scenario.own_tokenizers(), pivot=False)
widgets.tabs(COST_TAB, TABS)
method.fold("A cost is tokens times the listed price. A context holds both what is sent and the reply.")

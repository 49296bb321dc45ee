"""From tokens to money, and to what fits.

A `Scenario` prices a `Workload` with a `model` in each language, from sizes or from a conversation that
`count_turns` has counted. `price_log` does the same for logged traffic. `truncate` applies a token limit.
"""

from tokviz.cost.context import truncate
from tokviz.cost.log import price_log, read_log
from tokviz.cost.prices import Model, model
from tokviz.cost.quotes import Scenario
from tokviz.cost.turns import count_turns
from tokviz.cost.workload import Workload

__all__ = ["Model", "Scenario", "Workload", "count_turns", "model", "price_log", "read_log", "truncate"]

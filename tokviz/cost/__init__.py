"""From tokens to money, and to what fits.

A `Scenario` prices a `Workload` with a `model` in each language. `truncate` applies a token limit.
"""

from tokviz.cost.context import truncate
from tokviz.cost.prices import Model, model
from tokviz.cost.quotes import Scenario, Workload

__all__ = ["Model", "Scenario", "Workload", "model", "truncate"]

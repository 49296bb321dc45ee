"""A scenario as an Excel workbook: its inputs in cells, and its totals as formulas.

Summary holds the traffic, and Prices the prices. Tokens prices one conversation for each model, language and
tier, Cost multiplies that by the traffic, and Summary adds it up. Each formula is stored with its value, for
viewers that do not calculate.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import islice
from types import SimpleNamespace
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from tokviz.cost import report
from tokviz.cost.quotes import Quote, QuoteLine, Scenario
from tokviz.cost.turns import BREAKDOWN, INPUT, CostPart
from tokviz.exports import Cell, workbook

_REQUESTS, _HIT_RATE = "Summary!$B$4", "Summary!$B$5"
_FIRST_TOTAL = 8
_AS_SAVED = (
    "These words, and the price columns under Cost, describe the workbook as it was saved. "
    "Prices are in US dollars a million tokens. The turns and their sizes are fixed: change them in tokviz."
)
_NO_PRICE = "no price"
_MONEY, _SMALL_MONEY, _WHOLE = "$#,##0.00", "$#,##0.00####", "#,##0"
_INDENTED = '"   "@'
"""For words to the right of a column of figures."""
_PRICE_COLUMNS = ("Input", "Cached", "Output", "Cache write", "Reasoning", "Fee a request")
_TOKEN_COLUMNS = ("Turns", "Input", "Always cached", "Cached on a hit", "Output", "Reasoning")


def _input(value: float, number_format: str) -> Cell:
    return Cell(value, number_format, style="input")


def _headings(*names: str) -> list[Cell]:
    return [Cell(name, style="heading") for name in names]


def _above_figures(*names: str) -> list[Cell]:
    return [Cell(name, style="heading of figures") for name in names]


def excel_file(scenario: Scenario, quotes: Sequence[Quote], on: date, notes: Sequence[str]) -> bytes:
    """`notes` are the assumptions, in words."""
    book = _Book(scenario, len(quotes))
    records = iter(report.records(scenario, quotes, on))
    for quote in quotes:
        book.add(quote, list(islice(records, len(quote.lines) + 1)))
    summary: list[Sequence[object]] = [
        [Cell("What the conversations cost, in US dollars", style="title")],
        [Cell("Change the shaded cells here and under Prices, and every total follows.", style="note")],
        [],
        ["Conversations a month", _input(scenario.workload.requests, _WHOLE)],
        ["Cache hit rate", _input(scenario.workload.cache / 100, "0%")],
        [],
        [
            *_headings("Model"),
            *_above_figures("One conversation", "A month", "A year", "A month, low", "A month, high"),
            Cell("How sure", _INDENTED, style="heading"),
        ],
        *book.totals,
        [],
        [*_headings("Language"), *_above_figures("Share of traffic")],
        *([language.name, _input(share, "0.0%")] for language, share in scenario.shares.items()),
    ]
    about = [_headings("about"), *([Cell(note, style="wrapped")] for note in (_AS_SAVED, *notes))]
    sheets = {"Summary": summary, "Cost": book.cost, "Prices": book.prices, "Tokens": book.tokens}
    return workbook({**sheets, "Assumptions": about})


class _Book:
    """The sheets' rows. A row's number in a formula is its list's length once it has been added."""

    def __init__(self, scenario: Scenario, models: int) -> None:
        self.scenario, self.first_share = scenario, _FIRST_TOTAL + models + 2
        self.totals: list[list[object]] = []
        self.cost: list[Sequence[object]] = []
        self.prices: list[Sequence[object]] = [
            _headings("Model") + _above_figures("Above (input tokens)", *_PRICE_COLUMNS)
        ]
        self.tokens: list[Sequence[object]] = [
            _headings("Model", "Language") + _above_figures(*_TOKEN_COLUMNS, "One conversation")
        ]

    def add(self, quote: Quote, records: Sequence[Mapping[str, Any]]) -> None:
        model, first_tier = quote.model, len(self.prices) + 1
        for start, rates in zip([0, *model.tier_starts], model.tiers.tolist(), strict=True):
            cells = (
                [_input(rate, _SMALL_MONEY) for rate in rates] if any(rates) or quote.total else [_NO_PRICE]
            )
            self.prices.append([model.label, Cell(start, _WHOLE), *cells])
        # A breakdown by part is left to the CSV, since no formula would keep it up to date.
        names = [name for name in records[0] if name not in map(report.column, BREAKDOWN)]
        self.cost = self.cost or [_headings(*names)]
        letters = {name: xl_col_to_name(index) for index, name in enumerate(names)}
        english, first = self._conversation(quote, quote.english, first_tier), len(self.cost) + 1
        last_share = self.first_share + len(quote.lines) - 1

        def add_row(record: Mapping[str, Any], formulas: Mapping[str, str]) -> None:
            here = {name: f"{letter}{len(self.cost) + 1}" for name, letter in letters.items()}
            spans = {name: f"{one}{first}:{one}{len(self.cost)}" for name, one in letters.items()}
            row = {name: Cell(record[name], _number_format(name)) for name in names}
            for name, formula in formulas.items():
                spelled = formula.format(**here, all=SimpleNamespace(**spans))
                row[name] = row[name]._replace(
                    formula=spelled, value=_NO_PRICE if record[name] is None else record[name]
                )
            self.cost.append(list(row.values()))

        def or_no_price(formula: str) -> str:
            return f'IF(ISNUMBER({{cost_usd}}),{formula},"{_NO_PRICE}")'

        common = {"requests": f"{_REQUESTS}*{{share}}", "year_usd": or_no_price("12*{cost_usd}")}
        if english:
            common["extra_usd"] = or_no_price(f"{{cost_usd}}-{{requests}}*{english}")
        for index, (line, record) in enumerate(zip(quote.lines, records, strict=False)):
            shares = f"Summary!$B${self.first_share}:$B${last_share}"
            formulas = common | {"share": f"Summary!$B${self.first_share + index}/SUM({shares})"}
            if own := self._conversation(quote, line, first_tier):
                formulas |= {"conversation_usd": own, "cost_usd": "{requests}*{conversation_usd}"}
            else:
                formulas["cost_usd"] = f'IF({{share}}>0,"{_NO_PRICE}",0)'
            for name, end in zip(
                ("low_usd", "high_usd"), line.cost[1:] if line.cost else (0, 0), strict=True
            ):
                ratio = end / line.cost.value if line.cost and line.cost.value else 1
                formulas[name] = or_no_price(f"{{cost_usd}}*{ratio!r}")
            add_row(record, formulas)
        total = f'IF(COUNT({{all.cost_usd}})<ROWS({{all.cost_usd}}),"{_NO_PRICE}",SUM({{all.cost_usd}}))'
        sums = {name: or_no_price(f"SUM({{all.{name}}})") for name in ("low_usd", "high_usd")}
        each = or_no_price("SUMPRODUCT({all.share},{all.conversation_usd})")
        add_row(records[-1], common | sums | {"cost_usd": total, "conversation_usd": each})
        shown = [
            cell._replace(formula=f"Cost!{letters[name]}{len(self.cost)}")
            for name in ("conversation_usd", "cost_usd", "year_usd", "low_usd", "high_usd")
            if isinstance(cell := self.cost[-1][names.index(name)], Cell)
        ]
        self.totals.append([model.label, *shown, Cell(str(quote.basis), _INDENTED)])

    def _conversation(self, quote: Quote, line: QuoteLine, first_tier: int) -> str:
        """Add a line's rows to Tokens. Returns the formula for one conversation, or "" if it has no price."""
        if not line.cost or line.tokens is None or line.dollars is None:
            return ""
        tokens, first = line.tokens, len(self.tokens) + 1
        always, on_a_hit = self.scenario.workload.cache_reads(tokens)
        tiers = quote.model.tier_of(tokens[:, INPUT].sum(axis=1))
        name = line.language.name if line is not quote.english else f"If all in {line.language.name}"
        for tier in sorted(set(tiers.tolist())):
            own, row = tiers == tier, len(self.tokens) + 1
            replies, reasoning = (
                tokens[own][:, [CostPart.REPLY, CostPart.CALLS]],
                tokens[own, CostPart.REASONING],
            )
            sizes = (own, tokens[own, INPUT], always[own], on_a_hit[own], replies, reasoning)
            fresh, cached, output, write, thinking, fee = (
                f"Prices!{one}{first_tier + tier}" for one in "CDEFGH"
            )
            read = f"(E{row}+F{row}*{_HIT_RATE})"
            formula = (
                f"({read}*{cached}+(D{row}-{read})*IF({_HIT_RATE}>0,{write},{fresh})"
                f"+G{row}*{output}+H{row}*{thinking})/1000000+C{row}*{fee}"
            )
            price = Cell(float(line.dollars[own].sum()), _SMALL_MONEY, formula)
            self.tokens.append(
                [quote.model.label, name, *(Cell(float(one.sum()), _WHOLE) for one in sizes), price]
            )
        return f"SUM(Tokens!I{first}:I{len(self.tokens)})"


def _number_format(column: str) -> str:
    if column == "conversation_usd" or column.endswith("_price"):
        return _SMALL_MONEY
    if column in ("requests", "input_tokens", "output_tokens", "context"):
        return _WHOLE
    return _MONEY if column.endswith("_usd") else "0.0%" if column == "share" else "General"

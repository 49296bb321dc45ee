"""What a slide says. All of its text is plain, never markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

Kind = Literal["bars", "columns", "histogram", "lines"]


@dataclass(frozen=True)
class NumberFormat:
    """
    >>> money, change = NumberFormat(2, "$"), NumberFormat(1, suffix="%", signed=True)
    >>> money.spell(1234.5), change.spell(0.125), change.code
    ('$1,234.50', '+12.5%', '+#,##0.0%;-#,##0.0%')
    """

    decimals: int = 0
    prefix: str = ""
    suffix: str = ""
    signed: bool = False

    @property
    def scale(self) -> int:
        return 100 if self.suffix == "%" else 1

    def spell(self, value: float) -> str:
        sign = "-" if value < 0 else "+" * self.signed
        return f"{sign}{self.prefix}{abs(value) * self.scale:,.{self.decimals}f}{self.suffix}"

    @property
    def code(self) -> str:
        """The same in Office's notation."""
        prefix, suffix = (part if part in ("", "%") else f'"{part}"' for part in (self.prefix, self.suffix))
        number = f"{prefix}#,##0{'.' * bool(self.decimals)}{'0' * self.decimals}{suffix}"
        return f"+{number};-{number}" if self.signed else number


COUNT = NumberFormat()


@dataclass(frozen=True)
class Series:
    """Each sequence has an item for every category."""

    name: str
    values: Sequence[float | None]
    labels: Sequence[str]
    """What is printed at each value, or says why there is none."""
    colours: Sequence[str]
    """As `#rrggbb`."""


@dataclass(frozen=True)
class Total:
    """The end of a stacked bar, with a whisker if its range is more than a point."""

    value: float
    label: str
    low: float
    high: float


@dataclass(frozen=True)
class Panel:
    series: Sequence[Series]
    totals: Sequence[Total] = ()
    """With these, the series are stacked."""
    title: str = ""
    subtitle: str = ""


@dataclass(frozen=True)
class Chart:
    """One or more panels on the same scales. The categories of `lines` are numbers, in `positions`."""

    kind: Kind
    categories: Sequence[str]
    panels: Sequence[Panel]
    number: NumberFormat = COUNT
    value_title: str = ""
    category_title: str = ""
    positions: Sequence[float] = ()
    log: bool = False

    def reworded(self, reword: Callable[[str], str]) -> "Chart":
        """With every name and title passed through a function."""
        panels = [
            replace(
                panel,
                title=reword(panel.title),
                series=[replace(one, name=reword(one.name)) for one in panel.series],
            )
            for panel in self.panels
        ]
        categories = list(map(reword, self.categories))
        return replace(self, categories=categories, panels=panels, value_title=reword(self.value_title))

    @property
    def names(self) -> list[str]:
        """Those that the slide shows. A series that is alone in its panel has no legend."""
        legends = [one.name for panel in self.panels if panel.series[1:] for one in panel.series]
        return [self.value_title, *self.categories, *(panel.title for panel in self.panels), *legends]


@dataclass(frozen=True)
class Slide:
    headline: str
    chart: Chart
    source: Sequence[str] = ()
    """At most two lines: see `source_lines`."""
    notes: Sequence[str] = ()

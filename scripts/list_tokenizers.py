"""Print the table in `docs/tokenizers.md`. A test keeps the two equal."""

from tokviz.catalog import Entry, catalog


def source(entry: Entry) -> str:
    """A package, a publisher or a repo on the Hub."""
    if package := entry.package or entry.library:
        return f"`{package.replace('_', '-')}`"
    if entry.url:
        return entry.publisher
    return (entry.repo or "computed") + " (gated)" * entry.gated


def row(entry: Entry) -> tuple[str, ...]:
    """A dagger marks an entry that has never been loaded from its source."""
    name = f"`{entry.name}`" + "†" * (not entry.verified)
    return name, ", ".join(entry.models), source(entry), entry.licence


def table() -> str:
    rows = [("Name", "Models", "From", "Licence"), ("---",) * 4, *map(row, catalog().tokenizers.values())]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


if __name__ == "__main__":
    print(table())

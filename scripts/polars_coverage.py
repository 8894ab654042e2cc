"""Prints docs/polars-coverage.md, from the tables of translators."""

from broadhead.polars._coverage import FUNCTIONS, NODES
from broadhead.polars._functions import FAMILIES

HEAD = """# What runs here for Polars

<!-- Generated from the translators by `npm run docs`. -->

What [the engine for Polars](polars.md) translates. Polars itself runs a query that has anything else in it. An argument
that is an option here, such as a pattern or a length, must be a literal. SQL is covered as far as the plan that Polars
makes of it is."""


def code(spelling):
    """A spelling that begins with an article is a description."""
    names = spelling.replace("|", "\\|").split(", ")
    return [name if name.startswith("a ") else f"`{name}`" for name in names]


def section(title, entries):
    rows = {}
    for _, spelling, unless in entries:
        rows.setdefault(unless, {}).update(dict.fromkeys(code(spelling)))
    lines = [f"| {', '.join(names)} | {unless} |" for unless, names in sorted(rows.items())]
    return "\n".join([f"## {title}\n", "| Covered | Left to Polars |", "|---|---|", *lines])


def family(module):
    return [entry for entry in FUNCTIONS.values() if entry.translate.__module__ == module.__name__]


sections = [section(title, family(module)) for title, module in FAMILIES.items()]
print("\n\n".join([HEAD, section("Operations", NODES.values()), *sections]))

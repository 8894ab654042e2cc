"""A translator for each of Polars' functions. Importing a module adds its translators to the table."""

from . import aggregates, arithmetic, casts, comparisons, conditions, nested, strings, temporal, windows

# In the order of the coverage page.
FAMILIES = {
    "Arithmetic": arithmetic,
    "Comparisons": comparisons,
    "Conditions and nulls": conditions,
    "Casts": casts,
    "Aggregates": aggregates,
    "Windows": windows,
    "Strings": strings,
    "Dates and times": temporal,
    "Lists and structs": nested,
}

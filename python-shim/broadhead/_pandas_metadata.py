"""Keeps what pandas has recorded in a table's metadata true of the table's columns.

The engine passes a table's metadata on unread, while verbs drop and replace columns. pyarrow trusts the record, and
would force a column back into its old dtype.
"""

from __future__ import annotations

import json
from typing import Any

import pyarrow as pa

_TEXT_DTYPES = ("str", "string", "string[python]", "string[pyarrow]")


def _describes(entry: dict[str, Any], field: pa.Field, logical_type: str) -> bool:
    dtype = entry["numpy_type"]
    if dtype in _TEXT_DTYPES:
        return field.type in (pa.string(), pa.large_string(), pa.string_view())
    if dtype.endswith("[pyarrow]"):
        return bool(dtype == f"{field.type}[pyarrow]")
    if dtype.startswith(("period[", "interval[")):
        return isinstance(field.type, pa.BaseExtensionType) or b"ARROW:extension:name" in (field.metadata or {})
    if entry["pandas_type"] == logical_type == "datetimetz":
        return bool((entry["metadata"] or {}).get("timezone") == field.type.tz)
    return bool(entry["pandas_type"] == logical_type)


def _corrected_record(record: dict[str, Any], fields: dict[str, pa.Field]) -> dict[str, Any]:
    from pyarrow.pandas_compat import get_logical_type

    columns = []
    for entry in record["columns"]:
        if (field := fields.get(entry.get("field_name") or entry["name"])) is None:
            continue
        logical_type = get_logical_type(field.type)
        if not _describes(entry, field, logical_type):
            # With the dtype "object", pyarrow chooses one from the Arrow type.
            zone = {"timezone": field.type.tz} if logical_type == "datetimetz" else None
            entry = {**entry, "pandas_type": logical_type, "numpy_type": "object", "metadata": zone}
        columns.append(entry)
    index = [each for each in record["index_columns"] if not isinstance(each, str) or each in fields]
    return {**record, "columns": columns, "index_columns": index}


def corrected(schema: pa.Schema) -> dict[bytes, bytes] | None:
    """The metadata that the schema should have, or None if it needs no change."""
    metadata = schema.metadata or {}
    if b"pandas" not in metadata:
        return None
    try:
        record = json.loads(metadata[b"pandas"])
        true = _corrected_record(record, {field.name: field for field in schema})
    except (ValueError, TypeError, KeyError, AttributeError):
        return None  # The entry is not in pandas' format, so it is passed on like any other metadata.
    return None if true == record else {**metadata, b"pandas": json.dumps(true).encode()}

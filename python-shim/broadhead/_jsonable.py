"""Outputs and comms' messages as JSON."""

from __future__ import annotations

import base64
from typing import Any


def jsonable(value: Any) -> Any:
    """Rich reprs hold bytes, and at times dates, NaN or numpy's numbers."""
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [jsonable(item) for item in value]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float):
        return value if value - value == 0 else None
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "tolist"):
        return jsonable(value.tolist())
    return value.isoformat() if hasattr(value, "isoformat") else str(value)

"""How a reference to one of the engine's objects becomes a handle.

Handles decode their own replies, so the decoder lies below them. The package's `__init__` gives it this function.
"""

from collections.abc import Callable
from typing import Any

handle_for: Callable[[Any, dict[str, Any]], Any]

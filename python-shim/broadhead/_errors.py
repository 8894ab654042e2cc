"""The engine's errors as Python exceptions."""

from __future__ import annotations

import errno
import os
import sys
import warnings
from types import FrameType
from typing import Any


class EngineLost(ConnectionError):
    """The engine cannot be reached: it did not start, it has stopped, or it belongs to another process."""


class TypeScriptError(RuntimeError):
    """An error thrown in TypeScript that has no match among pyarrow's. `name` is its class and `stack` its trace."""

    name = "Error"
    stack = ""


# By ErrorKind in src/errors.ts.
_PYARROW_CLASSES = {
    "invalid": "ArrowInvalid",
    "type": "ArrowTypeError",
    "index": "ArrowIndexError",
    "key": "ArrowKeyError",
    "unsupported": "ArrowNotImplementedError",
    "capacity": "ArrowCapacityError",
    "memory": "ArrowMemoryError",
    "io": "ArrowIOError",
    "device": "ArrowException",
}


def exception_for(error: dict[str, Any]) -> BaseException:
    kind, message = error.get("kind"), error["message"]
    if kind == "interrupted":
        return KeyboardInterrupt()
    if kind == "attribute":
        return AttributeError(message)
    if kind == "io" and (number := getattr(errno, error.get("code") or "", None)):
        # OSError picks the subclass for a number, but given one it would also put it in front of the message.
        fault = type(OSError(number, ""))(message)
        fault.errno = number
        return fault
    if kind in _PYARROW_CLASSES:
        import pyarrow

        exception: BaseException = getattr(pyarrow, _PYARROW_CLASSES[kind])(message)
        return exception
    thrown = TypeScriptError(f"{error['name']}: {message}")
    thrown.name, thrown.stack = error["name"], error.get("stack", "")
    return thrown


def warn(message: str) -> None:
    """Raises one of the engine's warnings as Python's, at the user's line that called this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UserWarning, level)

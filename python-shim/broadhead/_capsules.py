"""Arrow's C structs, and capsules of them. native/python/python_capsules.cc is the native part."""

from __future__ import annotations

import ctypes
import functools
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int32, c_int64, c_void_p, py_object
from typing import Any

import pyarrow as pa

from ._link import Link

SCHEMA, ARRAY, STREAM, DEVICE_ARRAY = range(4)
_NAMES = ("ArrowSchema", "ArrowArray", "ArrowArrayStream", "ArrowDeviceArray")


class Schema(ctypes.Structure):
    pass


Schema._fields_ = [
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(Schema))),
    ("dictionary", POINTER(Schema)),
    ("release", c_void_p),
]


class Array(ctypes.Structure):
    pass


Array._fields_ = [
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(Array))),
    ("dictionary", POINTER(Array)),
    ("release", c_void_p),
    ("private_data", c_void_p),
]


class DeviceArray(ctypes.Structure):
    _fields_ = (("array", Array), ("device_id", c_int64), ("device_type", c_int32), ("sync_event", c_void_p))


class _Stream(ctypes.Structure):
    _fields_ = (
        ("get_schema", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", CFUNCTYPE(c_char_p, c_void_p)),
        ("release", c_void_p),
    )


@functools.cache
def _load(path: str) -> ctypes.PyDLL:
    library = ctypes.PyDLL(path)
    signatures: dict[str, list[Any]] = {
        "new_capsule": [py_object, c_int],
        "struct_in": [c_void_p, py_object, c_int],
        "write_schema": [None, c_char_p, c_void_p],
        "write_array": [None, c_char_p, c_int64, c_void_p],
        "write_stream": [None, c_char_p, c_char_p, c_int64, c_void_p],
        "new_tensor": [py_object, c_void_p, c_int64, c_int, c_int, c_int, c_int, c_int64],
        "take_ended": [c_int64],
    }
    for name, (result, *parameters) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


def native(link: Link) -> ctypes.PyDLL:
    return _load(link.hello["capsules"])


class Struct:
    """A capsule, which owns a struct, and that struct's address."""

    __slots__ = ("address", "capsule")

    def __init__(self, link: Link, kind: int, capsule: object = None) -> None:
        """Without a capsule, a new struct to be filled."""
        library = native(link)
        self.capsule = library.new_capsule(kind) if capsule is None else capsule
        self.address: int = library.struct_in(self.capsule, kind)
        if not self.address:
            raise pa.ArrowTypeError(f"The producer gave {capsule!r} in place of a capsule of an {_NAMES[kind]}.")


def released(kind: int) -> Exception:
    message = f"This {_NAMES[kind]} has been released. A capsule can be used once: ask its producer for another."
    error: Exception = pa.ArrowInvalid(message)
    return error


def drain(link: Link, capsule: object) -> tuple[Struct, list[Struct]]:
    """A stream's schema and all its arrays. They are pulled here, as a producer may be tied to the calling thread."""
    address = Struct(link, STREAM, capsule).address
    stream = _Stream.from_address(address)
    if not stream.release:
        raise released(STREAM)

    def pull(getter: Any, kind: int) -> Struct:
        struct = Struct(link, kind)
        if code := getter(address, struct.address):
            cause = (stream.get_last_error(address) or b"").decode(errors="replace") or f"error {code}"
            raise {12: pa.ArrowMemoryError, 22: pa.ArrowInvalid}.get(code, OSError)(
                f"The stream's producer failed: {cause}"
            )
        return struct

    try:
        schema, arrays = pull(stream.get_schema, SCHEMA), []
        while Array.from_address((array := pull(stream.get_next, ARRAY)).address).release:
            arrays.append(array)
    finally:
        CFUNCTYPE(None, c_void_p)(stream.release)(address)
    return schema, arrays

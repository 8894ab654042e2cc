"""Arrow's C Device Data interface and DLPack, in and out. src/python/device-data.ts is the other side."""

from __future__ import annotations

import contextlib
import ctypes
import os
from ctypes import c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from . import _cuda, _leases
from ._capsules import ARRAY, DEVICE_ARRAY, SCHEMA, DeviceArray, Struct, native, released
from ._link import Link, Reference

if TYPE_CHECKING:
    from ._handles import Column

# Arrow and DLPack number devices alike.
CPU, CUDA, CUDA_HOST, METAL, CUDA_MANAGED = 1, 2, 3, 8, 13
_READ_ONLY, _IS_COPIED = 1, 2
_DEVICES = {"cpu": CPU, "cuda": CUDA, "metal": METAL}

# DLPack's type code and bits, by Arrow's format.
_TENSOR_TYPES = {
    format: (code, 8 << size)
    for code, formats in enumerate(["csil", "CSIL", " efg"])
    for size, format in enumerate(formats)
    if format != " "
}


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("dimensions", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_in = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


def _wait_for_metal(event: int) -> None:
    """Commits an empty command buffer that waits until the MTLEvent has been signalled."""
    runtime = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
    selector = ctypes.CFUNCTYPE(c_void_p, ctypes.c_char_p)(("sel_registerName", runtime))

    def send(target: int, name: bytes, *args: int) -> int:
        message = ctypes.CFUNCTYPE(c_void_p, *[c_void_p] * (2 + len(args)))(("objc_msgSend", runtime))
        return int(message(target, selector(name), *args) or 0)

    # A shared event belongs to no device.
    default = ctypes.CFUNCTYPE(c_void_p)(
        ("MTLCreateSystemDefaultDevice", ctypes.CDLL("/System/Library/Frameworks/Metal.framework/Metal"))
    )
    queue = send(send(event, b"device") or default(), b"newCommandQueue")
    commands = send(queue, b"commandBuffer")
    send(commands, b"encodeWaitForEvent:value:", event, 1)
    send(commands, b"commit")
    send(commands, b"waitUntilCompleted")
    send(queue, b"release")


def _is_on_card(device_type: int, device_id: int) -> bool:
    """False for memory that the host can read, as Metal's is."""
    if device_type not in (CPU, CUDA, CUDA_HOST, METAL, CUDA_MANAGED):
        raise pa.ArrowNotImplementedError(f"This data is on a device of type {device_type}. Copy it to the host first.")
    if device_type == CUDA and device_id != 0:
        raise pa.ArrowNotImplementedError(f"This data is on CUDA device {device_id}, but Broadhead uses device 0.")
    return device_type == CUDA


def take_device_array(link: Link, producer: Any) -> tuple[Struct, Struct, bool]:
    """The schema, the array once its event has passed, and whether it is on the card."""
    schema, capsule = producer.__arrow_c_device_array__()
    array = Struct(link, DEVICE_ARRAY, capsule)
    fields = DeviceArray.from_address(array.address)
    if not fields.array.release:
        raise released(DEVICE_ARRAY)
    on_card = _is_on_card(fields.device_type, fields.device_id)
    if fields.sync_event and fields.device_type != CPU:
        event = c_void_p.from_address(fields.sync_event)
        if fields.device_type == METAL:
            _wait_for_metal(event.value or 0)
        else:
            _cuda.call("cuEventSynchronize", event)
    return Struct(link, SCHEMA, schema), array, on_card


def _ask_for_tensor(producer: Any, **keywords: Any) -> tuple[object, _Tensor]:
    """A capsule and its tensor. Only DLPack 1 can mark a tensor read-only, so older requests for one are refused."""
    try:
        capsule = producer.__dlpack__(max_version=(1, 0), **keywords)
    except TypeError:
        capsule = producer.__dlpack__(**keywords)
    if _name_of(capsule) != b"dltensor_versioned":
        return capsule, _Tensor.from_address(_pointer_in(capsule, b"dltensor"))
    versioned = _VersionedTensor.from_address(_pointer_in(capsule, b"dltensor_versioned"))
    if versioned.major != 1:
        raise pa.ArrowNotImplementedError(f"This tensor is in DLPack {versioned.major}, but Broadhead reads DLPack 1.")
    return capsule, versioned.tensor


def take_tensor(link: Link, producer: Any) -> tuple[Struct, Struct, bool]:
    """The same for a DLPack tensor of one dimension."""
    device_type, device_id = producer.__dlpack_device__()
    if device_type == METAL:
        raise pa.ArrowNotImplementedError("DLPack gives a Metal tensor no address. Copy it to the host first.")
    on_card = _is_on_card(device_type, device_id)
    in_stream = device_type in (CUDA, CUDA_MANAGED)
    capsule, tensor = _ask_for_tensor(producer, **({"stream": _cuda.LEGACY_STREAM} if in_stream else {}))
    if in_stream:
        _cuda.call("cuStreamSynchronize", c_void_p(_cuda.LEGACY_STREAM))
    format = next((name for name, kind in _TENSOR_TYPES.items() if kind == (tensor.code, tensor.bits)), None)
    if format is None or tensor.lanes != 1 or tensor.dimensions != 1:
        raise pa.ArrowTypeError("Only a tensor of one dimension, of integers or floats, can be a column.")
    if tensor.strides and tensor.strides[0] != 1 and tensor.shape[0] > 1:
        raise pa.ArrowInvalid(f"This tensor has a stride of {tensor.strides[0]}. Make it contiguous first.")
    start = (tensor.data or 0) + tensor.byte_offset
    node = {"length": tensor.shape[0], "nullCount": 0, "offset": 0, "buffers": [None, start], "children": []}
    schema, array, library = Struct(link, SCHEMA), Struct(link, ARRAY), native(link)
    library.write_schema(
        _leases.pack_schema({"format": format, "name": "", "flags": 2, "children": []}), schema.address
    )
    # The capsule's own destructor deletes the tensor.
    library.write_array(_leases.pack_array(node, int), _leases.lease(link, capsule), array.address)
    return schema, array, on_card


class _Loan:
    """One array that the engine keeps where it lies, until this is dropped."""

    def __init__(self, link: Link, reference: int, on_host: bool) -> None:
        self._card: _cuda.Opened | None = None
        self.reply = link.request({"op": "lend", "ref": reference, "onHost": on_host})
        self._reference, self._process = Reference(link, self.reply["ref"]), os.getpid()
        self._mapping = None if link.name == "embedded" else _leases.mapping_of(link)
        self.device = _DEVICES[self.reply["device"]]
        self.event = None
        if self.device == CUDA:
            self._card = _cuda.Opened()
            # An engine in another process has waited for its work instead.
            if "stream" in self.reply:
                self._card.record(self.reply["stream"])
                self.event = self._card.event

    def locate(self, place: Any) -> int:
        if self._card and isinstance(place, list):
            return self._card.locate(place)
        return int(place + (self._mapping.base if self._mapping else 0))

    def __del__(self) -> None:
        if self._card and os.getpid() == self._process:
            with contextlib.suppress(pa.ArrowException):
                self._card.close()


def device_of(link: Link, reference: int) -> int:
    return _DEVICES[link.request({"op": "residence", "ref": reference})]


def give_device_array(link: Link, reference: int) -> tuple[object, object]:
    loan, library = _Loan(link, reference, on_host=False), native(link)
    schema, array = Struct(link, SCHEMA), Struct(link, DEVICE_ARRAY)
    library.write_schema(_leases.pack_schema(loan.reply["schema"]), schema.address)
    library.write_array(_leases.pack_array(loan.reply["array"], loan.locate), _leases.lease(link, loan), array.address)
    fields = DeviceArray.from_address(array.address)
    fields.device_type, fields.device_id = loan.device, 0 if loan.device == CUDA else -1
    fields.sync_event = ctypes.addressof(loan.event) if loan.event else None
    return schema.capsule, array.capsule


def give_tensor(column: Column, stream: int | None, max_version: Any, device: Any, copy: bool | None) -> object:
    """The arguments are those of `__dlpack__`."""
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        raise BufferError(f"DLPack carries integers and floats, but this column is {column.type}.")
    here = column.__dlpack_device__()
    wanted = here if device is None else tuple(device)
    if wanted not in (here, (CPU, 0)):
        raise BufferError(f"This column is on DLPack device {here}, and cannot be handed over on {wanted}.")
    if copy is False and (wanted != here or not column._is_one_array()):
        raise BufferError("This column must be copied to be one tensor on that device.")
    source = column * 1 if copy else column
    link = column._link
    loan = _Loan(link, source._reference.id, on_host=wanted[0] == CPU)
    node = loan.reply["array"]
    if node["nullCount"] and column.null_count:
        raise BufferError("DLPack has no nulls, but this column has some. Fill or drop them first.")
    if loan.event and stream != -1:
        _cuda.call("cuStreamWaitEvent", c_void_p(stream or _cuda.LEGACY_STREAM), loan.event, 0)
    code, bits = _TENSOR_TYPES[loan.reply["schema"]["format"]]
    start = loan.locate(node["buffers"][1]) + node["offset"] * bits // 8 if node["length"] else None
    flags = -1 if max_version is None or max_version[0] < 1 else _IS_COPIED if copy else _READ_ONLY
    return native(link).new_tensor(start, node["length"], wanted[0], code, bits, flags, _leases.lease(link, loan))

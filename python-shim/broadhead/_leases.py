"""Builds Arrow's structs over memory that the engine has described, and keeps that memory until they are released."""

from __future__ import annotations

import ctypes
import itertools
import mmap
import os
import struct
import weakref
from collections.abc import Callable
from typing import Any

from . import _link
from ._capsules import ARRAY, Array, Struct, native
from ._link import Link

Node = dict[str, Any]

_leases: dict[int, object] = {}
# Consumers may read their arrays until the very end of the interpreter.
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_leases))
_libraries: set[ctypes.PyDLL] = set()
_numbers = itertools.count(1)


class Mapping:
    """The engine's shared memory, which outlives the engine for as long as a result lies in it."""

    def __init__(self, link: Link) -> None:
        assert link.memory is not None
        self.size: int = link.hello["memory"]
        self._start = ctypes.c_char.from_buffer(mmap.mmap(link.memory, self.size))
        self.base = ctypes.addressof(self._start)


_mappings: weakref.WeakKeyDictionary[Link, Mapping] = weakref.WeakKeyDictionary()


def mapping_of(link: Link) -> Mapping:
    return _mappings.get(link) or _mappings.setdefault(link, Mapping(link))


def lease(link: Link, *kept: object) -> int:
    """A number for the native part. What is kept goes once the consumers have released all that was made with it."""
    number = next(_numbers)
    _libraries.add(native(link))
    _leases[number] = kept
    return number


def _words(*values: int) -> bytes:
    return struct.pack(f"={len(values)}q", *values)


def pack_schema(node: Node) -> bytes:
    pairs = node.get("metadata")
    texts = [text.encode("latin1") for pair in pairs or () for text in pair]
    metadata = struct.pack("=i", len(pairs)) + b"".join(struct.pack("=i", len(t)) + t for t in texts) if pairs else b""
    head = [_words(len(text)) + text for text in (node["format"].encode(), node["name"].encode(), metadata)]
    return b"".join([*head, _words(node["flags"]), *_pack_below(node, pack_schema)])


def pack_array(node: Node, locate: Callable[[Any], int]) -> bytes:
    """A place is None for no buffer, -1 for an empty one, or else what `locate` turns into an address."""
    buffers = [0 if place is None else -1 if place == -1 else locate(place) for place in node["buffers"]]
    head = _words(node["length"], node["nullCount"], node["offset"], len(buffers), *buffers)
    return b"".join([head, *_pack_below(node, lambda child: pack_array(child, locate))])


def _pack_below(node: Node, pack: Callable[[Node], bytes]) -> list[bytes]:
    children, dictionary = node["children"], node.get("dictionary")
    return [_words(len(children)), *map(pack, children), _words(1) + pack(dictionary) if dictionary else _words(0)]


def _node_of(array: Array) -> Node:
    return {
        "length": array.length,
        "nullCount": array.null_count,
        "offset": array.offset,
        "buffers": [array.buffers[i] for i in range(array.n_buffers)],
        "children": [_node_of(array.children[i].contents) for i in range(array.n_children)],
        "dictionary": _node_of(array.dictionary.contents) if array.dictionary else None,
    }


def also_keeping(link: Link, array: Struct, kept: object) -> Struct:
    """An array over the same buffers, which keeps the first one and `kept` alive until it is released."""
    wrapper = Struct(link, ARRAY)
    packed = pack_array(_node_of(Array.from_address(array.address)), int)
    native(link).write_array(packed, lease(link, array, kept), wrapper.address)
    return wrapper


def fill(link: Link, reply: Node, schema: Struct, array: Struct, stream: Struct) -> None:
    """Does over shared memory what the engine itself does to the structs of an embedded interpreter."""
    library, packed_schema = native(link), pack_schema(reply["schema"])
    if reply["form"] != "stream":
        library.write_schema(packed_schema, schema.address)
    if reply["form"] == "schema":
        return
    reference, mapping = _link.Reference(link, reply["ref"]), mapping_of(link)
    arrays = [pack_array(node, mapping.base.__add__) for node in reply["arrays"]]
    number = lease(link, reference, mapping)
    if reply["form"] == "stream":
        library.write_stream(packed_schema, _words(len(arrays)) + b"".join(arrays), number, stream.address)
    else:
        library.write_array(arrays[0], number, array.address)


# A forked child sees the same shared pages, so what it inherits is kept until its end of a pipe closes.
_inherited: dict[int, list[object]] = {}
_child_ends: list[int] = []


def _before_fork() -> None:
    if _leases:
        ours, theirs = os.pipe()
        os.set_blocking(ours, False)
        _inherited[ours] = list(_leases.values())
        _child_ends.append(theirs)


def _in_parent() -> None:
    while _child_ends:
        os.close(_child_ends.pop())


def _collect() -> None:
    for library in tuple(_libraries) if _leases else ():
        while number := library.take_ended():
            del _leases[number]
    for pipe in tuple(_inherited):
        try:
            os.read(pipe, 1)
        except OSError:
            continue
        if _inherited.pop(pipe, None) is not None:
            os.close(pipe)


os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_child_ends.clear)
_link.collect_released = _collect

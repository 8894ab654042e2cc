"""Jupyter's comms, which widget libraries reach through the package `comm`."""

from __future__ import annotations

import base64
import contextlib
import importlib
import sys
from typing import TYPE_CHECKING, Any

import comm
from comm.base_comm import BaseComm

from ._jsonable import jsonable

if TYPE_CHECKING:
    from ._cells import Shell


class _Comm(BaseComm):
    kernel: Kernel

    def publish_msg(
        self, msg_type: str, data: Any = None, metadata: Any = None, buffers: Any = None, **keys: Any
    ) -> None:
        packet = {
            "type": msg_type,
            "content": jsonable({"comm_id": self.comm_id, "data": data or {}, **keys}),
            "metadata": jsonable(metadata or {}),
            "buffers": [base64.b64encode(memoryview(buffer).tobytes()).decode() for buffer in buffers or ()],
        }
        self.kernel.shell.emit("comm", packet)


class _TqdmFinder:
    """tqdm.auto draws widgets only where ipykernel's shell has been imported. That is slow, so it waits for tqdm."""

    @staticmethod
    def find_spec(name: str, *_: Any, **__: Any) -> None:
        if name == "tqdm.autonotebook":
            with contextlib.suppress(ImportError):
                importlib.import_module("ipykernel.zmqshell")


class Kernel:
    """As much of ipykernel's kernel object as widget libraries use. They find it as `get_ipython().kernel`."""

    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.comm_manager = comm.get_comm_manager()
        _Comm.kernel = self
        comm.create_comm = _Comm
        sys.meta_path.insert(0, _TqdmFinder)

    def get_parent(self, channel: str | None = None) -> dict[str, Any]:
        return {"header": self.shell.header} if self.shell.header else {}

    def receive(self, packet: dict[str, Any]) -> None:
        kind, content = packet["type"], {"data": {}, **packet["content"]}
        if kind == "comm_open" and content["target_name"] not in self.comm_manager.targets:
            # Front ends try targets to learn what the kernel has, so a refusal is not worth the manager's warning.
            self.shell.refuse_comm(content["comm_id"])
            return
        buffers = [memoryview(base64.b64decode(buffer)) for buffer in packet["buffers"]]
        message = {**self.get_parent(), "msg_type": kind, "content": content, "metadata": packet["metadata"]}
        getattr(self.comm_manager, kind)(None, "", {**message, "buffers": buffers})

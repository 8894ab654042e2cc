"""This process's link to an engine: requests, and the references that each side holds on the other."""

from __future__ import annotations

import atexit
import contextlib
import itertools
import os
import signal
import socket
import subprocess
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, cast

from . import _engine
from ._channel import ORDERS, Channel, Message
from ._errors import EngineLost, exception_for, warn

PROTOCOL = 1
_TICK_SECONDS = 0.05
_EXIT_SECONDS = 2


class Reply(NamedTuple):
    """An encoded value, and what must stay alive until the engine has read it."""

    value: Any
    keep: list[Any]


class Reference:
    """Something that the engine keeps for as long as this lives."""

    __slots__ = ("id", "link")

    def __init__(self, link: Link, number: int) -> None:
        self.link, self.id = link, number

    def __del__(self) -> None:
        # A finaliser can run in the middle of a send, so it only takes note.
        self.link.dropped.append(self.id)


def _references_in(wire: Any) -> Iterator[int]:
    if isinstance(wire, dict) and "ref" in wire:
        yield wire["ref"]
    elif isinstance(wire, dict | list):
        for item in wire.values() if isinstance(wire, dict) else wire:
            yield from _references_in(item)


def _nothing() -> None:
    pass


class Link:
    def __init__(self, connection: socket.socket, process: subprocess.Popen[bytes] | None = None) -> None:
        """`process` is the engine, if this process started it."""
        self.process = process
        self.dropped: deque[int] = deque()
        self.held: dict[int, Any] = {}
        self.spare: dict[str, Any] = {}
        self.before_send = _nothing
        self.serve_other: Callable[[Message], Any] = self.apply
        self._numbers = itertools.count(1)
        self.channel = Channel(connection, self._on_arrival)
        connection.setblocking(True)
        # The engine opens with a newline, which carries the shared memory's descriptor if there is one.
        descriptors = socket.recv_fds(connection, 1, 1)[1]
        self.memory = descriptors[0] if descriptors else None
        if self.memory is not None:
            os.set_inheritable(self.memory, False)
        self.hello: dict[str, Any] = self.request({"op": "hello", "protocol": PROTOCOL})
        self.name: str = self.hello["link"]
        threading.Thread(target=self._tick, name="broadhead", daemon=True).start()

    def is_alive(self) -> bool:
        return not self.channel.lost and (self.process is None or self.process.poll() is None)

    def hold(self, value: Any) -> int:
        """Keeps a value until the engine drops the number."""
        number = next(self._numbers)
        self.held[number] = value
        return number

    def send(self, message: Message, keep: list[Any] | None = None) -> None:
        collect_released()
        if self.dropped:
            message["drop"] = drop = []
            with contextlib.suppress(IndexError):
                while True:
                    drop.append(self.dropped.popleft())
        if keep:
            message["hold"] = self.hold(keep)
        try:
            self.channel.send(message)
        except (TypeError, ValueError):
            self.dropped.extend(message.get("drop", ()))
            self.held.pop(message.get("hold", 0), None)
            raise

    def notify(self, message: Message) -> None:
        self.before_send()
        self.send(message)

    def request(self, message: Message, keep: list[Any] | None = None) -> Any:
        """Waits for the reply, and meanwhile serves what the engine asks in order to give it."""
        number = message["id"] = next(self._numbers)
        mailboxes = self.channel.mailboxes
        mailbox = mailboxes[number] = deque()
        try:
            self.before_send()
            self.send(message, keep)
            while "re" not in (reply := self.channel.receive(mailbox)):
                self.serve(reply)
        except BaseException as error:
            del mailboxes[number]
            if self.process and isinstance(error, KeyboardInterrupt):
                self.process.send_signal(signal.SIGUSR2)
            self._abandon(number, mailbox)
            raise
        del mailboxes[number]
        try:
            for warning in reply.get("warnings", ()):
                warn(warning)
        except Warning:
            # The user's filter has made it an error, so no one will take what the reply refers to.
            self.dropped.extend(_references_in(reply.get("value")))
            raise
        if "error" in reply:
            raise exception_for(reply["error"])
        return reply.get("value")

    def _abandon(self, number: int, mailbox: deque[Message]) -> None:
        for message in mailbox:
            if "re" in message:
                self._on_arrival(message, True)
            else:
                self.channel.mailboxes[ORDERS].append(message)
        with contextlib.suppress(EngineLost):
            self.send({"op": "abandon", "request": number})

    def _on_arrival(self, message: Message, unclaimed: bool) -> None:
        for number in message.get("drop", ()):
            self.held.pop(number, None)
        if unclaimed:
            self.dropped.extend(_references_in(message.get("value")))

    def next_order(self) -> Message:
        return self.channel.receive(self.channel.mailboxes[ORDERS])

    def serve(self, request: Message) -> None:
        process = os.getpid()
        try:
            result = self.serve_other(request)
            if os.getpid() != process:
                os._exit(0)  # the user's code forked, and the child has run to its end
            value, keep = result if isinstance(result, Reply) else (result, None)
            self.before_send()
            self.send({"re": request["id"], "value": value}, keep)
        except BaseException as error:
            trace = "".join(traceback.format_exception(error))
            self.notify({"re": request["id"], "error": [type(error).__name__, str(error), trace]})

    def apply(self, request: Message) -> Reply:
        """Calls a Python function that was handed to TypeScript."""
        reply: Reply = self.held[request["function"]].apply(self, request["args"])
        return reply

    def _tick(self) -> None:
        """Passes on what would otherwise wait for the next call: dropped references, and a cell's last words."""
        with contextlib.suppress(EngineLost, OSError):
            while not self.channel.lost:
                time.sleep(_TICK_SECONDS)
                self.before_send()
                collect_released()
                if self.dropped:
                    self.send({})

    def close(self, why: str = "The link to the Broadhead engine has been closed.") -> None:
        self.channel.close(why)
        if self.memory is not None:
            os.close(self.memory)
            self.memory = None


# Set by _capsules once it is in use: ends the leases that consumers have released.
collect_released: Callable[[], None] = _nothing

_links: list[Link] = []
_starting = threading.RLock()


def use(link: Link) -> Link:
    """Makes it the link of later calls. Earlier links stay open, as their data may still be in use."""
    _links.append(link)
    return link


def _start(earlier: dict[str, Any] | None) -> Link:
    connection, process = _engine.spawn(earlier)
    try:
        link = Link(connection, process)
    except BaseException as error:
        connection.close()
        process.kill()
        process.wait()
        if isinstance(error, ConnectionError):
            command = " ".join(cast(list[str], process.args)[:-1])
            raise EngineLost(f"The Broadhead engine did not start: `{command}` failed.") from None
        raise
    atexit.register(_stop, link)
    return link


def _stop(link: Link) -> None:
    """An engine exits when its socket closes. What it has handed over stays mapped."""
    if link.process and link.channel.socket.fileno() >= 0:
        with contextlib.suppress(OSError):
            link.channel.socket.shutdown(socket.SHUT_RDWR)
    link.close("The Broadhead engine has stopped.")
    if link.process:
        try:
            link.process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            link.process.kill()
            link.process.wait()


def attach(process: int | None) -> Link:
    """A link to a running kernel."""
    connection = _engine.connect(process)
    try:
        link = Link(connection)
    except BaseException:
        connection.close()
        raise
    link.channel.farewell = (
        "The Broadhead kernel that bh.connect() attached to has stopped or restarted. It held every column and "
        "table made since, even those of this process's own data. Call bh.connect() again, and make them anew. To "
        "keep a table beyond a restart, take its to_arrow()."
    )
    return link


def current() -> Link:
    """The link in use. Starts an engine if there is none, or if the last one has stopped."""
    if _links and _links[-1].is_alive():
        return _links[-1]
    with _starting:
        hello = None
        while _links and not _links[-1].is_alive():
            hello = _links[-1].hello
            _stop(_links.pop())
        return _links[-1] if _links else use(_start(hello))


def _leave_to_parent() -> None:
    global _starting
    _starting = threading.RLock()
    for link in _links:
        link.process = None
        link.close("Its engine serves the process that forked this one. Pickle handles, or pass Arrow data instead.")


os.register_at_fork(after_in_child=_leave_to_parent)

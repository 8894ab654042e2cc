"""Requests in both directions over one socket. src/python/channel.ts describes the messages."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import socket
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from ._errors import EngineLost

Message = dict[str, Any]

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode
_decode = json.JSONDecoder().raw_decode

# The mailbox of the engine's own requests. Python's requests count from 1.
ORDERS = 0
_MAX_MESSAGE_BYTES = 256 << 20


class Channel:
    """Any number of threads may wait here. One of them reads, and sorts what arrives into everyone's mailboxes.

    KeyboardInterrupt can strike between any two steps, so no step may lose a message or leave a lock held.
    """

    def __init__(self, connection: socket.socket, on_arrival: Callable[[Message, bool], None]) -> None:
        """`on_arrival` sees each message first, and is told whether it is a reply that no one waits for."""
        self.socket = connection
        self.lost: str | None = None
        # What `lost` becomes if the other end closes.
        self.farewell = "The Broadhead engine has stopped."
        self._file = connection.makefile("rb", 1 << 16)
        self._on_arrival = on_arrival
        self._lines: deque[bytes] = deque()
        self.mailboxes: dict[int, deque[Message]] = {ORDERS: deque()}
        self._sending = threading.RLock()
        self._state = threading.Lock()
        self._changed = threading.Condition(self._state)
        self._reader: object = None
        self._followers = 0

    def send(self, message: Message) -> None:
        # The first newline ends whatever an interrupted send left unfinished.
        line = f"\n{_encode(message)}\n".encode()
        if self.lost:
            raise EngineLost(self.lost)
        if len(line) > _MAX_MESSAGE_BYTES:
            raise ValueError(f"Plain values cross up to {_MAX_MESSAGE_BYTES >> 20} MiB at a time. Use Arrow data.")
        try:
            with self._sending:
                self.socket.sendall(line)
        except ConnectionError:
            raise self._lose() from None

    def receive(self, mailbox: deque[Message]) -> Message:
        while not mailbox:
            if self.lost:
                raise EngineLost(self.lost)
            try:
                if self._lead(mailbox):
                    self._read()
            finally:
                if self._reader is mailbox:
                    with self._state:
                        self._reader = None
                        if self._followers:
                            self._changed.notify_all()
        return mailbox.popleft()

    def _lead(self, mailbox: deque[Message]) -> bool:
        """Becomes the reader, or else waits until the reader has delivered something."""
        with self._state:
            if mailbox:
                return False
            if self._reader is None or self._reader is mailbox:
                self._reader = mailbox
                return True
            self._followers += 1
            try:
                self._changed.wait(0.5)
            finally:
                self._followers -= 1
            return False

    def _read(self) -> None:
        if not self._lines:
            # One C call reads the line and keeps it.
            with contextlib.suppress(ConnectionError):
                self._lines.extend(itertools.islice(self._file, 1))
            if not self._lines:
                raise self._lose()
        try:
            message = _decode(self._lines[0].decode())[0]
        except ValueError:
            message = None  # the rest of a line whose reading was interrupted
        if isinstance(message, dict):
            self._deliver(message)
        self._lines.popleft()

    def _deliver(self, message: Message) -> None:
        mailbox = self.mailboxes.get(message.get("re") or message.get("within", ORDERS))
        self._on_arrival(message, mailbox is None and "re" in message)
        if "id" in message and mailbox is None:
            mailbox = self.mailboxes[ORDERS]
        if mailbox is not None and ("re" in message or "id" in message):
            mailbox.append(message)

    def close(self, why: str) -> None:
        """Closes this process's descriptor only. It takes no lock, as a forked child may find them all held."""
        self.lost = self.lost or why
        if (descriptor := self.socket.detach()) >= 0:
            os.close(descriptor)

    def _lose(self) -> EngineLost:
        self.lost = self.lost or self.farewell
        return EngineLost(self.lost)

"""Finds an engine for a plain Python process, and opens a socket to it: one of its own, or a running kernel's."""

from __future__ import annotations

import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ._errors import EngineLost

_SERVER = "dist/src/python/serve.js"


def _packages() -> Iterator[Path]:
    yield Path(__file__).resolve().parents[2]
    for folder in (Path.cwd(), *Path.cwd().parents):
        yield folder / "node_modules/broadhead"
    if command := shutil.which("broadhead"):
        yield from Path(command).resolve().parents


def _command() -> list[str]:
    named = os.environ.get("BROADHEAD_ENGINE")
    package = next((path for path in ([Path(named)] if named else _packages()) if (path / _SERVER).is_file()), None)
    if package is None and named:
        raise EngineLost(f"BROADHEAD_ENGINE is {named!r}, but that folder does not hold a built broadhead package.")
    if package is None:
        raise EngineLost(
            "The Broadhead engine was not found. Run `npm install` with Broadhead's git URL or tarball, in this "
            "folder or with --global, or set BROADHEAD_ENGINE to the package's folder."
        )
    node = shutil.which("node")
    if node is None:
        raise EngineLost("The Broadhead engine needs Node.js 20 or later. Install it, and put `node` on PATH.")
    return [node, str(package / _SERVER)]


def spawn(earlier: dict[str, Any] | None) -> tuple[socket.socket, subprocess.Popen[bytes]]:
    """`earlier` is the greeting of an engine that this process, or its parent, has used."""
    command = [earlier["node"], os.path.join(earlier["package"], _SERVER)] if earlier else _command()
    ours, theirs = socket.socketpair()
    with theirs:
        # In a session of its own, the engine outlasts the Ctrl-C that a terminal sends to Python.
        process = subprocess.Popen(
            [*command, str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    return ours, process


def _addresses() -> dict[int, str]:
    """The sockets of this user's kernels, by process id. src/python/listen.ts names them."""
    if sys.platform == "linux":
        with open("/proc/net/unix", errors="replace") as table:
            names = re.finditer(rf"@(broadhead-{os.getuid()}-(\d+)-\S*)$", table.read(), re.MULTILINE)
            return {int(name[2]): f"\0{name[1]}" for name in names}
    sockets = Path(tempfile.gettempdir(), f"broadhead-{os.getuid()}").glob("[0-9]*")
    return {int(path.name): str(path) for path in sockets if _is_running(int(path.name))}


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError:
        return False
    return True


def _owner(connection: socket.socket) -> int:
    if sys.platform == "linux":
        return int(struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1])
    return os.stat(connection.getpeername()).st_uid


def connect(process: int | None) -> socket.socket:
    kernels = _addresses()
    running = ", ".join(map(str, sorted(kernels)))
    if not kernels:
        raise EngineLost("No Broadhead kernel is running. Open a Broadhead notebook and run a cell first.")
    if process is None and len(kernels) > 1:
        raise EngineLost(
            f"Several Broadhead kernels are running: {running}. Pass connect() one; `process.pid` in a cell tells it."
        )
    if process is not None and process not in kernels:
        raise EngineLost(f"Process {process} is not a Broadhead kernel. These are: {running}.")
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(kernels[process or next(iter(kernels))])
        if _owner(connection) != os.getuid():
            raise EngineLost("That kernel's socket belongs to another user.")
        return connection
    except BaseException:
        connection.close()
        raise

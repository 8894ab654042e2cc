"""The main program of a Python that the engine has started, embedded or as a child process."""

from __future__ import annotations

import builtins
import contextlib
import importlib.util
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import _link, _values
from ._channel import Message
from ._errors import EngineLost
from ._namespace import ts
from ._output import Output, Stream

if TYPE_CHECKING:
    from ._cells import Shell

_GRACE_SECONDS = 2


class Host:
    """Answers the requests of src/python/host.ts."""

    def __init__(self, link: _link.Link) -> None:
        self.link = link
        self.module = sys.modules["__main__"] = ModuleType("__main__")
        self.variables = vars(self.module)
        self.variables.update(__builtins__=builtins, ts=ts)
        self._own_names = dict(self.variables)
        self._shell: Shell | None = None
        self._interruptible = False
        self._interrupt_waits = False
        self._output = Output(lambda name, text: link.send({"op": "output", "hook": "stream", "args": (name, text)}))
        link.before_send = self._output.flush
        link.serve_other = self._serve
        signal.signal(signal.SIGUSR2, self._on_interrupt)

    def _on_interrupt(self, *_: object) -> None:
        if self._interruptible:
            raise KeyboardInterrupt
        self._interrupt_waits = True

    @contextlib.contextmanager
    def interruptible(self) -> Iterator[None]:
        """Only the user's code is interrupted. A signal that came while its request was being prepared counts."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        outer = self._interruptible
        try:
            self._interruptible = True
            if self._interrupt_waits:
                raise KeyboardInterrupt
            yield
        finally:
            self._interruptible, self._interrupt_waits = outer, False

    def serve_forever(self) -> None:
        with contextlib.suppress(EngineLost):
            while True:
                request = self.link.next_order()
                # A signal that was meant for the last request must not stop this one.
                self._interrupt_waits = False
                self.link.serve(request)
                self._interruptible = False

    def _serve(self, request: Message) -> Any:
        return getattr(self, f"_op_{request['op']}")(request)

    @property
    def shell(self) -> Shell:
        if self._shell is None:
            if importlib.util.find_spec("IPython") is None:
                raise ModuleNotFoundError(f"%%python needs IPython. Run: {sys.executable} -m pip install ipython")
            from ._cells import Shell

            users = set(self.variables) - set(self._own_names)
            self._shell = Shell.start(self.link, self.module)
            self._own_names = {name: value for name, value in self.variables.items() if name not in users}
            sys.stdout, sys.stderr = Stream(self._output, "stdout", 1), Stream(self._output, "stderr", 2)
        return self._shell

    def _op_run(self, request: Message) -> Any:
        return self.shell.run(request, self.interruptible)

    def _op_comm(self, request: Message) -> None:
        self.shell.deliver(request, self.interruptible)

    def _op_complete(self, request: Message) -> Any:
        return self.shell.completions(request["code"], request["cursor"])

    def _op_inspect(self, request: Message) -> Any:
        return self.shell.inspection(request["code"], request["cursor"], request["detail"])

    def _op_isComplete(self, request: Message) -> Any:
        return self.shell.completeness(request["code"])

    def _op_exec(self, request: Message) -> Any:
        """Also evaluates: an expression has a value, and statements have None."""
        with contextlib.redirect_stdout(sys.__stdout__), contextlib.redirect_stderr(sys.__stderr__):
            try:
                with self.interruptible():
                    value = eval(compile(request["code"], "<broadhead>", request["mode"]), self.variables)
            finally:
                sys.stdout.flush()
        return self._encode(value)

    def _op_get(self, request: Message) -> Any:
        name = request["name"]
        if name not in self.variables:
            import difflib

            near = difflib.get_close_matches(name, self._op_names(request), n=1)
            raise NameError(f"Python has no variable {name!r}." + (f" Did you mean {near[0]!r}?" if near else ""))
        return self._encode(self.variables[name])

    def _op_set(self, request: Message) -> None:
        self.variables[request["name"]] = _values.decode(self.link, request["value"])

    def _op_names(self, _: Message) -> list[str]:
        # IPython makes its own names anew after %reset.
        own = {**self._own_names, **(self._shell.user_ns_hidden if self._shell else {})}
        return [
            name
            for name, value in list(self.variables.items())
            if not name.startswith("_") and not (name in own and own[name] is value)
        ]

    def _op_invoke(self, request: Message) -> Any:
        function = getattr(importlib.import_module(request["module"]), request["name"])
        with self.interruptible():
            return self._encode(function(*_values.decode(self.link, request["args"])))

    def _op_apply(self, request: Message) -> Any:
        with self.interruptible():
            return self.link.apply(request)

    def _encode(self, value: Any) -> Any:
        with self.interruptible():
            return _values.encode_reply(self.link, value)


def _end_with(parent: int) -> None:
    """A child that is busy would not notice that the engine has been killed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR2)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def main(descriptor: str, engine_process: str) -> None:
    engine = int(engine_process)
    sys.argv[:] = [""]
    connection = socket.socket(fileno=int(descriptor))
    connection.set_inheritable(False)
    link = _link.use(_link.Link(connection))
    host = Host(link)
    if engine != os.getpid():
        threading.Thread(target=_end_with, args=[engine], daemon=True).start()
    try:
        link.send({"op": "ready"})
        host.serve_forever()
    finally:
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        link.close()
        if "stopReleases" in link.hello:
            import ctypes

            # A producer's release callback must not wait for the GIL of an interpreter that is ending.
            ctypes.CFUNCTYPE(None)(link.hello["stopReleases"])()

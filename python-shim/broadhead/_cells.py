"""%%python cells, run by IPython."""

from __future__ import annotations

import builtins
import contextlib
import getpass
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from types import ModuleType
from typing import TYPE_CHECKING, Any

from IPython.core import page
from IPython.core.completer import Completion, provisionalcompleter, rectify_completions
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError, UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.tokenutil import token_at_cursor
from traitlets.config import Config

from ._jsonable import jsonable
from ._link import Link
from ._namespace import ts

if TYPE_CHECKING:
    from ._comms import Kernel

_SHIM = os.path.dirname(__file__)
_MEMBER_OF_RESULT = re.compile(r"[)\]]\s*\.[\w.]*$")


def _bundle(data: Any, metadata: Any, **more: Any) -> dict[str, Any]:
    bundle: dict[str, Any] = jsonable({"data": data, "metadata": metadata or {}, **more})
    return bundle


def _folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None  # it has been deleted


class _Result(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        """The notebook draws its own."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.emit("result", _bundle(format_dict, md_dict))

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, transient: Any = None, **options: Any) -> None:
        output = _bundle(data, metadata, **({"transient": transient} if transient else {}))
        self.shell.emit("display", output, bool(options.get("update")))

    def clear_output(self, wait: bool = False) -> None:
        self.shell.emit("clear", bool(wait))


class Shell(InteractiveShell):
    link: Link
    failure: dict[str, Any] | None = None
    can_ask = False
    # The header of the request being served.
    header: dict[str, Any] | None = None
    # Libraries take this attribute as the sign of a front end that has comms.
    kernel: Kernel

    @classmethod
    def start(cls, link: Link, module: ModuleType) -> Shell:
        os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
        # The kernel keeps the history. Jedi is slow to load, and cannot see into live objects like `ts`.
        config = Config(HistoryManager={"enabled": False}, Completer={"use_jedi": False})
        # Polars and older versions of tqdm take this section as the sign of a notebook.
        config.IPKernelApp = Config()
        shell: Shell = cls.instance(
            user_module=module, config=config, displayhook_class=_Result, display_pub_class=_Displays
        )
        shell.link = link
        shell.set_hook("show_in_pager", page.as_hook(page.display_page), 99)
        builtins.input = lambda prompt="": shell._ask(prompt, password=False)
        getpass.getpass = lambda prompt="Password: ", *_, **__: shell._ask(prompt, password=True)
        return shell

    def emit(self, hook: str, *args: Any) -> None:
        self.link.notify({"op": "output", "hook": hook, "args": args})

    def _ask(self, prompt: object, password: bool) -> str:
        if not self.can_ask:
            raise StdinNotImplementedError("This front end does not take input.")
        return str(self.link.request({"op": "input", "prompt": str(prompt), "password": password}))

    def connect_comms(self) -> None:
        """Widget libraries bring the package `comm` with them, so a cell may have installed it a moment ago."""
        if not hasattr(self, "kernel") and importlib.util.find_spec("comm"):
            from ._comms import Kernel

            self.kernel = Kernel(self)

    def system(self, cmd: str) -> None:
        self.system_piped(cmd)
        importlib.invalidate_caches()
        self.connect_comms()

    def init_user_ns(self) -> None:
        """It runs at the start and after %reset, and `ts` belongs to both."""
        super().init_user_ns()
        self.user_ns.setdefault("ts", ts)
        self.user_ns_hidden["ts"] = ts

    def set_next_input(self, s: str, replace: bool = False) -> None:
        self.emit("nextInput", s, bool(replace))

    def init_virtualenv(self) -> None:
        """The engine chose this interpreter, so no other environment's packages belong on its path."""

    def enable_gui(self, gui: str | None = None) -> None:
        if gui not in (None, "inline"):
            raise UsageError(f"%%python cells have no {gui} event loop. Use %matplotlib inline.")

    def ask_exit(self) -> None:
        raise SystemExit

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **options: Any) -> None:
        # The trace ends at the user's last line, as what failed inside the shim is the engine's to explain.
        trace = (exc_tuple or sys.exc_info())[2]
        last_outside = None
        while trace:
            if not trace.tb_frame.f_code.co_filename.startswith(_SHIM):
                last_outside = trace
            trace = trace.tb_next
        if last_outside:
            last_outside.tb_next = None
        super().showtraceback(exc_tuple, *args, **options)

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        self.failure = {"ename": etype.__name__, "evalue": str(evalue), "traceback": stb}
        self.emit("error", self.failure)

    def run(self, request: dict[str, Any], interruptible: Callable[[], AbstractContextManager[None]]) -> dict[str, Any]:
        self.failure, self.can_ask = None, request["canAsk"]
        self.execution_count = request.get("executionCount", self.execution_count)
        self.header = request.get("header")
        self.connect_comms()
        error: BaseException | None
        try:
            with self._sharing_folder(request.get("folder")), interruptible():
                result = self.run_cell(request["code"], store_history=not request["silent"], silent=request["silent"])
            error = result.error_before_exec or result.error_in_exec
        except KeyboardInterrupt as interrupt:
            error = interrupt
        if error is None:
            return {"status": "ok"}
        if self.failure is None:
            self._showtraceback(type(error), error, [f"{type(error).__name__}: {error}"])
        return {"status": "error", **(self.failure or {})}

    @contextlib.contextmanager
    def _sharing_folder(self, engines: str | None) -> Iterator[None]:
        """Follows the engine into a new working folder, and tells it when the cell moves to another."""
        if engines:
            os.chdir(engines)
        before = _folder()
        try:
            yield
        finally:
            if (after := _folder()) and after != before:
                self.link.notify({"op": "folder", "path": after})

    def deliver(self, request: dict[str, Any], interruptible: Callable[[], AbstractContextManager[None]]) -> None:
        """Serves a comm's message from the front end."""
        self.connect_comms()
        packet = request["packet"]
        outer = self.header, self.can_ask
        self.header, self.can_ask = request["header"], False
        try:
            if hasattr(self, "kernel"):
                with contextlib.suppress(KeyboardInterrupt), interruptible():
                    self.kernel.receive(packet)
            elif packet["type"] == "comm_open":
                self.refuse_comm(packet["content"]["comm_id"])
        finally:
            self.header, self.can_ask = outer

    def refuse_comm(self, comm_id: str) -> None:
        content = {"comm_id": comm_id, "data": {}}
        self.emit("comm", {"type": "comm_close", "content": content, "metadata": {}, "buffers": []})

    def _completions(self, code: str, cursor: int, use_jedi: bool) -> list[Completion]:
        self.Completer.use_jedi = use_jedi
        with provisionalcompleter():
            return list(rectify_completions(code, self.Completer.completions(code, cursor)))

    def completions(self, code: str, cursor: int) -> dict[str, Any]:
        found = self._completions(code, cursor, use_jedi=False)
        # What a call returns is no live object, so only Jedi's inference knows its members.
        if not found and _MEMBER_OF_RESULT.search(code[:cursor]):
            found = self._completions(code, cursor, use_jedi=True)
        start, end = (found[0].start, found[0].end) if found else (cursor, cursor)
        matches, types = [match.text for match in found], [match.type or "" for match in found]
        return {"matches": matches, "cursorStart": start, "cursorEnd": end, "types": types}

    def inspection(self, code: str, cursor: int, detail: int) -> dict[str, Any]:
        try:
            return {"found": True, "data": jsonable(self.object_inspect_mime(token_at_cursor(code, cursor), detail))}
        except KeyError:
            return {"found": False, "data": {}}

    def completeness(self, code: str) -> dict[str, Any]:
        status, indent = self.input_transformer_manager.check_complete(code)
        return {"status": status, **({"indent": " " * (indent or 0)} if status == "incomplete" else {})}

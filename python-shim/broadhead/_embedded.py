"""The start of an embedded Python."""

import os
import signal

from ._probe import bind_own_libraries


def _leave_nodes_signals() -> None:
    """A forked child inherits Node's handlers, which pass a signal to the parent's event loop through a shared pipe.

    So ending the child, as a pool of multiprocessing does, would end the parent instead.
    """
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) in (None, signal.SIG_DFL):
            signal.signal(number, signal.SIG_DFL)


def main(descriptor: str, engine_process: str) -> None:
    # A library is bound by whatever loads it first, and the host's own imports load zlib by way of binascii.
    bind_own_libraries()
    from . import _host

    os.register_at_fork(after_in_child=_leave_nodes_signals)
    _host.main(descriptor, engine_process)

"""Times the Jupyter kernel beside ipykernel, through jupyter_client. Prints its rows as JSON."""

import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import KernelManager

KERNELS = {"broadhead": "broadhead", "ipykernel": "python3"}
STARTS = 9
ROUND_TRIPS = 500
INTERRUPTS = 3
TIMEOUT = 120

# Each prints, and then never ends.
ENDLESS = {
    "a loop after an await": "await null; console.log(); while (true);",
    "a pending promise": "console.log(); await new Promise(() => {})",
    "a library's loop": 'console.log(); new Function("for (;;);")()',
    "a query": "const a = bh.array(new Float64Array(2e7)); a.add(a).sum(); console.log(); for (;;) a.add(a).sum()",
    "a Python cell": "%%python\nprint(flush=True)\nwhile True: pass",
}

FLIGHTS = Path(__file__).parents[1] / "node_modules/vega-datasets/data/flights-3m.parquet"
SLIDER = f"""const flights = await bh.read({json.dumps(str(FLIGHTS))});
widgets.interact({{ miles: widgets.slider({{ max: 2500 }}) }}, ({{ miles }}) =>
  flights.filter(col("distance").greaterEqual(miles)).plot.histogram("delay"))"""


@contextmanager
def launched(name: str) -> Iterator[tuple[KernelManager, BlockingKernelClient]]:
    manager = KernelManager(kernel_name=name)
    manager.start_kernel(stderr=subprocess.DEVNULL)
    client = manager.client()
    client.start_channels()
    try:
        yield manager, client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def milliseconds_since(start: float) -> float:
    return (time.perf_counter() - start) * 1000


def reply_to(client: BlockingKernelClient, request: str) -> dict[str, str]:
    """A slow start leaves answers to wait_for_ready's repeated questions in the way."""
    while (reply := client.get_shell_msg(timeout=TIMEOUT))["parent_header"]["msg_id"] != request:
        pass
    return dict(reply["content"])


def start_up(name: str) -> float:
    """From the launch to the reply to a first cell, so that what loads lazily for that cell counts."""
    start = time.perf_counter()
    with launched(name) as (_, client):
        assert client.execute("1+1", reply=True, timeout=TIMEOUT)["content"]["status"] == "ok"
        return milliseconds_since(start)


def round_trip(client: BlockingKernelClient) -> float:
    """Until the result, the idle status and the reply have all arrived."""
    start = time.perf_counter()
    request = client.execute("1+1")
    result = None
    while (content := client.get_iopub_msg(timeout=TIMEOUT)["content"]).get("execution_state") != "idle":
        result = content.get("data", result)
    reply_to(client, request)
    elapsed = milliseconds_since(start)
    assert result == {"text/plain": "2"}
    return elapsed


def interrupt(manager: KernelManager, client: BlockingKernelClient, code: str) -> float:
    request = client.execute(code, stop_on_error=False)
    while (kind := client.get_iopub_msg(timeout=TIMEOUT)["msg_type"]) != "stream":
        assert kind != "error", code
    start = time.perf_counter()
    manager.interrupt_kernel()
    assert "Interrupt" in reply_to(client, request)["ename"]
    elapsed = milliseconds_since(start)
    while client.get_iopub_msg(timeout=TIMEOUT)["content"].get("execution_state") != "idle":
        pass
    return elapsed


def slider_steps(client: BlockingKernelClient) -> Iterator[float]:
    """From each move of a slider until the new histogram has arrived."""
    opened = []
    reply = client.execute_interactive(SLIDER, timeout=TIMEOUT, output_hook=lambda each: opened.append(each["content"]))
    assert reply["content"]["status"] == "ok"
    slider = next(each["comm_id"] for each in opened if "IntSliderModel" in str(each.get("data", {}).get("state")))
    for miles in range(100, 2500, 200):
        # A user looks at the plot before moving on, and meanwhile the kernel draws the picture that is saved.
        with suppress(Empty):
            while True:
                client.get_iopub_msg(timeout=1)
        data = {"method": "update", "state": {"value": miles}, "buffer_paths": []}
        start = time.perf_counter()
        client.shell_channel.send(client.session.msg("comm_msg", {"comm_id": slider, "data": data}))
        while not any("vegalite" in kind for kind in client.get_iopub_msg(timeout=TIMEOUT)["content"].get("data", ())):
            pass
        yield milliseconds_since(start)


def compared(case: str, turns: list[list[float]]) -> dict[str, object]:
    """The kernels take turns, so that a change in the machine's load meets both."""
    return {"case": case, **dict(zip(KERNELS, map(statistics.median, zip(*turns, strict=True)), strict=True))}


def measure() -> Iterator[dict[str, object]]:
    yield compared("start-up", [[start_up(name) for name in KERNELS.values()] for _ in range(STARTS)])
    with launched(KERNELS["broadhead"]) as (manager, own), launched(KERNELS["ipykernel"]) as (_, peer):
        for client in (own, peer):
            client.wait_for_ready(TIMEOUT)
            # A slow start leaves spare replies, which a round trip would take for its own.
            client.kernel_info(reply=True, timeout=TIMEOUT)
            with suppress(Empty):
                while True:
                    client.get_iopub_msg(timeout=0.5)
        yield compared("1+1 round trip", [[round_trip(own), round_trip(peer)] for _ in range(ROUND_TRIPS)])
        for what, code in ENDLESS.items():
            slowest = max(interrupt(manager, own, code) for _ in range(INTERRUPTS))
            yield {"case": f"interrupt {what}", "broadhead": slowest}
        yield {"case": "the slowest step of a slider over 3M rows", "broadhead": max(slider_steps(own))}


print(json.dumps(list(measure())))

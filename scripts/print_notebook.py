"""Runs a notebook with Jupyter's own client, and prints each cell and its outputs. The file is left unchanged."""

import json
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

from jupyter_client.manager import start_new_kernel

DEVICES = 'console.log(`\\nDevice: ${Object.keys(bh.stats().launchesByDevice).join(" and ") || "none"}`)'


def show(message: dict[str, Any]) -> None:
    content = message["content"]
    if message["msg_type"] == "stream":
        text = content["text"]
    elif message["msg_type"] == "error":
        text = "\n".join(content["traceback"]) + "\n"
    elif content.get("data", {}).get("text/plain"):
        text = content["data"]["text/plain"] + "\n"
    else:
        return
    print(text if sys.stdout.isatty() else re.sub(r"\x1b\[[\d;]*m", "", text), end="", flush=True)


def run(path: Path) -> str | None:
    """Returns what went wrong."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (OSError, ValueError, KeyError) as error:
        return f"{path} cannot be read as a notebook: {error}"
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    manager, client = start_new_kernel(kernel_name="broadhead", cwd=str(path.parent))

    def receive() -> dict[str, Any]:
        while not client.iopub_channel.socket.poll(500):
            if not manager.is_alive():
                sys.exit("The kernel died.")
        message: dict[str, Any] = client.get_iopub_msg()
        return message

    def succeeds(source: str) -> bool:
        request = client.execute(source, allow_stdin=False)
        failed = False
        while True:
            message = receive()
            show(message)
            if message["parent_header"].get("msg_id") == request:
                failed |= message["msg_type"] == "error"
                if message["content"].get("execution_state") == "idle":
                    return not failed

    try:
        for number, source in enumerate(sources, 1):
            print(f"\nIn [{number}]:\n{textwrap.indent(source, '    ')}\n", flush=True)
            if not succeeds(source):
                return f"\nCell {number} of {path.name} failed."
        return None if succeeds(DEVICES) else "The devices could not be read."
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


sys.exit(run(Path(sys.argv[1])))

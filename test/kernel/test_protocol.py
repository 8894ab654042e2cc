"""The wire protocol, through jupyter_client and jupyter_kernel_test, with no server in between."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from queue import Empty

import jupyter_kernel_test
import nbformat
import pytest
import zmq
from jupyter_client.manager import KernelManager

ROOT = Path(__file__).parents[2]
TIMEOUT = 60


@pytest.fixture(scope="module", autouse=True)
def kernelspec(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("jupyter")
    install = ["install", "--prefix", prefix, "--python", sys.executable]
    subprocess.run(["node", ROOT / "dist/src/cli/main.js", *install], check=True, capture_output=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(prefix / "share/jupyter"))
        patch.setenv("JUPYTER_RUNTIME_DIR", str(prefix / "runtime"))
        yield


class TestJupyterKernelTest(jupyter_kernel_test.KernelTests):
    kernel_name = "broadhead"
    language_name = "typescript"
    file_extension = ".ts"
    code_hello_world = 'console.log("hello, world")'
    code_stderr = 'console.error("oops")'
    completion_samples = (
        {"text": "parseF", "matches": {"parseFloat"}},
        {"text": "Math.fl", "matches": {"floor"}},
        {"text": '"text".toUp', "matches": {"toUpperCase"}},
    )
    complete_code_samples = ("1", "", "let a: number = 1", "function f() {\n}", "await f()", "enum E { A }")
    incomplete_code_samples = (
        *("function f() {", "const a =", "[1,", "f(1", "`text", "/* note", "1 +", "a.", "if (a)", "x =>"),
        *("interface A {\n  a: 1\n", "const a = {\n  b: [1]", "type T =", "class A { f() {}", "%%python\n"),
    )
    invalid_code_samples = ("1 +* 2", "const = 1", "f())", '"text', "}", "a b", "%%nothing\n1")
    code_page_something = "parseFloat?"
    code_generate_error = 'throw new Error("oops")'
    code_execute_result = (
        {"code": "1 + 2 + 3", "result": "6"},
        {"code": "[1, 2].map((n: number) => n * 2)", "result": "[ 2, 4 ]"},
        {"code": 'await Promise.resolve("done")', "result": "'done'"},
    )
    code_display_data = (
        {"code": 'display.html("<b>bold</b>")', "mime": "text/html"},
        {"code": 'display.markdown("*slanted*")', "mime": "text/markdown"},
    )
    code_history_pattern = "1 ? 2*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "parseFloat"
    code_clear_output = "display.clear()"


class TestWelcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "broadhead"
    support_iopub_welcome = True


@contextmanager
def started(**options):
    manager = KernelManager(kernel_name="broadhead", **options)
    manager.start_kernel()
    client = manager.client()
    client.start_channels()
    try:
        client.wait_for_ready(TIMEOUT)
        # That asks again each second. This reads past the spare replies of a slow start.
        client.kernel_info(reply=True, timeout=TIMEOUT)
        yield manager, client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def value_of(client, code):
    outputs = []
    client.execute_interactive(code, timeout=TIMEOUT, output_hook=outputs.append)
    return next(one["content"]["data"]["text/plain"] for one in outputs if one["msg_type"] == "execute_result")


def start_spinning(client):
    client.execute('console.log("going"); new Function("for (;;);")()')
    while client.get_iopub_msg(timeout=TIMEOUT)["msg_type"] != "stream":
        pass


def ask_control(client, kind, content):
    client.control_channel.send(client.session.msg(kind, content))
    return client.get_control_msg(timeout=TIMEOUT)["content"]


def test_forged_malformed_and_repeated_messages_are_dropped():
    with started() as (_, client):
        session, socket = client.session, client.shell_channel.socket
        value_of(client, "let runs = 0; runs")

        def frames(content=None):
            return session.serialize(session.msg("execute_request", content or {"code": "runs++"}))

        def signed(*parts):
            return [b"<IDS|MSG>", session.sign(list(parts)), *parts]

        good = frames()
        header = frames()[2]
        for message in (
            good,
            good,
            [b"<IDS|MSG>", b"0" * 64, *frames()[2:]],
            [b"<IDS|MSG>", b"", *frames()[2:]],
            [*frames()[:5], b'{"code": "runs += 10"}'],
            frames()[:4],
            [b"noise"],
            signed(header, b"{}", b"{}", b"{not json"),
            signed(header, b"{}", b"{}", b"null"),
            signed(b"{}", b"{}", b"{}", b'{"code": "runs++"}'),
            frames({"code": 7}),
            session.serialize(session.msg("unheard_of_request", {})),
        ):
            socket.send_multipart(message)
        last = client.kernel_info()
        replies = [client.get_shell_msg(timeout=TIMEOUT) for _ in range(2)]
        assert [reply["msg_type"] for reply in replies] == ["execute_reply", "kernel_info_reply"]
        assert replies[1]["parent_header"]["msg_id"] == last
        assert value_of(client, "runs") == "1"


def test_heartbeat_and_control_answer_while_a_cell_spins():
    with started() as (manager, client):
        start_spinning(client)
        with zmq.Context() as context, context.socket(zmq.REQ) as heart:
            heart.connect(f"tcp://{manager.ip}:{manager.hb_port}")
            heart.send(b"ping")
            assert heart.poll(TIMEOUT * 1000)
            assert heart.recv() == b"ping"
        assert ask_control(client, "kernel_info_request", {})["protocol_version"] == "5.3"
        with pytest.raises(Empty):
            client.get_shell_msg(timeout=0)
        assert ask_control(client, "interrupt_request", {}) == {"status": "ok"}
        assert client.get_shell_msg(timeout=TIMEOUT)["content"]["ename"] == "Interrupted"


def test_an_interrupt_on_the_shell_channel_stops_the_cell():
    with started() as (_, client):
        start_spinning(client)
        client.shell_channel.send(client.session.msg("interrupt_request", {}))
        replies = {
            reply["msg_type"]: reply["content"] for reply in (client.get_shell_msg(timeout=TIMEOUT) for _ in "12")
        }
        assert replies["interrupt_reply"] == {"status": "ok"}
        assert replies["execute_reply"]["ename"] == "Interrupted"


def test_papermill_writes_its_parameters_as_typescript(tmp_path):
    cells = [
        nbformat.v4.new_code_cell('const text = "default";', metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell("console.log(JSON.stringify([text, more]), big)"),
    ]
    metadata = {"kernelspec": {"name": "broadhead", "language": "typescript", "display_name": "Broadhead"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / "in.ipynb")
    text = 'a"b\\c\n${d}é'
    parameters = ["-r", "text", text, "-p", "big", str(2**60 + 1), "-y", "more: {a: [1, 2.5, true, null]}"]
    command = [sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", *parameters]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    printed = nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs[0].text
    values, big = printed.rsplit(" ", 1)
    assert json.loads(values) == [text, {"a": [1, 2.5, True, None]}]
    assert f"{2**60 + 1}n" in big


@pytest.mark.parametrize("busy", [False, True])
def test_shutdown_ends_the_process_cleanly(busy):
    with started() as (manager, client):
        value_of(client, "setInterval(() => {}, 1000); 1")
        if busy:
            start_spinning(client)
        assert ask_control(client, "shutdown_request", {"restart": busy}) == {"status": "ok", "restart": busy}
        assert manager.provisioner.process.wait(TIMEOUT) == 0


def test_shutdown_lets_python_flush_its_files(tmp_path):
    with started() as (manager, client):
        value_of(client, f"%%python\nkept = open({str(tmp_path / 'log')!r}, 'w')\nkept.write('text')")
        ask_control(client, "shutdown_request", {"restart": False})
        assert manager.provisioner.process.wait(TIMEOUT) == 0
    assert (tmp_path / "log").read_text() == "text"


def test_ipc_transport(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with started(transport="ipc", ip="kernel") as (_, client):
        assert value_of(client, "6 * 7") == "42"


def test_the_kernel_ends_with_its_launcher():
    launch = """
import os
from jupyter_client.manager import start_new_kernel
manager, _ = start_new_kernel(kernel_name="broadhead")
print(manager.provisioner.pid, flush=True)
os._exit(0)
"""
    pid = int(subprocess.run([sys.executable, "-c", launch], stdout=subprocess.PIPE, check=True).stdout)
    deadline = time.monotonic() + TIMEOUT
    while subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout[:1] not in (b"", b"Z"):
        if time.monotonic() > deadline:
            os.kill(pid, 9)
            pytest.fail("The kernel outlived its launcher.")
        time.sleep(0.1)

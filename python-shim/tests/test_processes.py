"""A plain Python process and its engine: starting, stopping, forking, being killed, and attaching to a kernel."""

import os
import signal
import stat
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

pytestmark = [pytest.mark.standalone, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

ROOT = Path(__file__).parents[2]
PRELUDE = """
import os, signal, sys, threading, time
import broadhead as bh, broadhead.compute as bc, numpy as np, pyarrow as pa
def engine(): return bh._link.current().hello["pid"]
def failure(work):
    try: work()
    except BaseException as error: return f"{type(error).__name__}: {error}"
"""


def start(code, **settings):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python-shim"), **settings}
    command = [sys.executable, "-u", "-c", PRELUDE + textwrap.dedent(code)]
    return subprocess.Popen(command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def output(code, **settings):
    process = start(code, **settings)
    printed, complaints = process.communicate(timeout=120)
    assert (process.returncode, complaints) == (0, "")
    return printed.splitlines()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def test_the_engine_starts_on_first_use_and_stops_at_exit():
    links, answer, pid = output("print(bh._link._links); kept = bc.add([1], 1); print(kept[0]); print(engine())")
    assert (links, answer) == ("[]", "2")
    assert not is_running(pid)


def test_a_missing_engine_or_node_says_how_to_get_it(tmp_path):
    ask = "print(failure(bh.stats))"
    assert "does not hold a built broadhead package" in output(ask, BROADHEAD_ENGINE=str(tmp_path))[0]
    assert "needs Node.js" in output(ask, PATH=str(tmp_path))[0]


def test_nothing_is_left_after_python_is_killed(tmp_path, eventually):
    named = set(os.listdir("/dev/shm"))
    process = start("kept = bc.add(np.arange(10**6), 1); print(engine()); time.sleep(600)", TMPDIR=str(tmp_path))
    pid = process.stdout.readline().strip()
    (memory,) = (path for path in Path(f"/proc/{pid}/fd").iterdir() if "memfd:broadhead" in os.readlink(path))
    assert stat.S_IMODE(memory.stat().st_mode) == 0o600
    process.kill()
    process.communicate()
    eventually(lambda: not is_running(pid))
    assert (os.listdir(tmp_path), set(os.listdir("/dev/shm")) - named) == ([], set())


def test_an_engine_killed_in_mid_call_is_replaced():
    lines = output("""
        handle, result, first = bh.array([1, 2]), bc.add([1, 2], 1), engine()
        os.kill(first, signal.SIGSTOP)
        threading.Timer(0.2, os.kill, [first, signal.SIGKILL]).start()
        print(failure(handle.sum))
        print(failure(handle.sum))
        print(bc.add(result, result).to_pylist(), engine() != first, os.path.exists(f"/proc/{first}"))
    """)
    assert lines == [
        "EngineLost: The Broadhead engine has stopped.",
        "EngineLost: This Column can no longer be used. The Broadhead engine has stopped.",
        "[4, 6] True False",
    ]


def test_an_engine_that_died_while_idle_costs_no_call():
    code = "process = bh._link.current().process; process.kill(); process.wait(); print(bc.sum([1, 2]))"
    assert output(code) == ["3"]


def test_ctrl_c_in_mid_call_leaves_the_link_usable():
    lines = output("""
        handle, live = bh.array([1, 2]) + 0, bh.stats()["live_bytes"]
        os.kill(engine(), signal.SIGSTOP)
        threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
        print(failure(lambda: handle + 1))
        os.kill(engine(), signal.SIGCONT)
        print(handle.sum(), bh.stats()["live_bytes"] <= live)
    """)
    assert lines == ["KeyboardInterrupt: ", "3 True"]


def test_a_forked_child_has_its_own_engine_and_keeps_what_it_inherited():
    lines = output("""
        import warnings; warnings.simplefilter("ignore", DeprecationWarning)
        handle, result, parent = bh.array([1]), bc.add(np.arange(10**5), 0), engine()
        wait, go = os.pipe()
        if (child := os.fork()) == 0:
            os.read(wait, 1)
            print(failure(handle.sum))
            print(bc.sum(result), engine() != parent)
            sys.exit()
        del result
        reused = [bc.multiply(np.arange(10**5), 0) for _ in range(4)]
        os.write(go, b"!")
        os.waitpid(child, 0)
        print(handle.sum())
    """)
    assert "process that forked this one" in lines[0]
    assert lines[1:] == ["4999950000 True", "1"]


def test_full_shared_memory_is_an_error_that_passes():
    code = "print(failure(lambda: bh.array(np.ones(10**7)))); print(bc.sum(np.ones(10**5)))"
    refusal, answer = output(code, BROADHEAD_SHARED_MEMORY=str(32 << 20))
    assert refusal.startswith("ArrowMemoryError: Out of shared memory (BROADHEAD_SHARED_MEMORY)")
    assert answer == "100000.0"


def test_freed_shared_memory_serves_blocks_of_other_sizes():
    code = """
        for rows in [*range(10**5, 15 * 10**5, 10**5), 3 * 10**6]: assert bc.sum(np.ones(rows)).as_py() == rows
    """
    output(code, BROADHEAD_SHARED_MEMORY=str(32 << 20))


@pytest.fixture
def kernel(tmp_path):
    """The real kernel, with a table in it."""
    from jupyter_client import BlockingKernelClient
    from jupyter_client.connect import write_connection_file

    file, _ = write_connection_file(str(tmp_path / "kernel.json"), ip="127.0.0.1", key=b"test")
    process = subprocess.Popen(["node", ROOT / "dist/kernel/main.js", file])
    client = BlockingKernelClient(connection_file=file)
    client.load_connection_file()
    client.start_channels(hb=False)

    def run(code):
        assert client.execute_interactive(code, timeout=60)["content"]["status"] == "ok"

    try:
        client.wait_for_ready(60)
        run("const early = bh.table({ x: Float64Array.from({ length: 1e5 }, (_, i) => i) })")
        process.run = run
        yield process
    finally:
        client.stop_channels()
        process.kill()
        process.wait()


def test_connect_reads_a_running_kernels_tables(kernel):
    lines = output(f"""
        own = bh.array([1.0])
        ts = bh.connect({kernel.pid})
        copied = lambda: bh.stats()["bytes_copied"]
        start = copied()
        first, second = pa.table(ts.early), pa.table(bh.ts.early)
        print(engine(), dir(ts), copied() - start, first["x"][-1])
        doubled = pa.array(ts.early["x"] * 2)
        print(copied() - start, doubled[-1], ts.early["x"].slice(5, 1).add(own).to_pylist())
    """)
    # What the kernel allocated before anyone connected is copied once, and later results are not.
    assert lines == [f"{kernel.pid} ['early'] 800000 99999.0", "800000 199998.0 [6.0]"]


def test_a_kernel_outlives_a_killed_guest_and_leaves_no_socket(kernel, eventually):
    guest = start(f"kept = pa.array(bh.connect({kernel.pid}).early['x'] + 1); print('in'); time.sleep(600)")
    assert guest.stdout.readline() == "in\n"
    guest.kill()
    guest.communicate()
    kernel.run("while (bh.stats().liveBytes > 900_000) await new Promise((go) => setTimeout(go, 10))")
    assert f"-{kernel.pid}-" in Path("/proc/net/unix").read_text()
    kernel.kill()
    kernel.wait()
    assert f"-{kernel.pid}-" not in Path("/proc/net/unix").read_text()
    assert "Broadhead kernel" in output(f"print(failure(lambda: bh.connect({kernel.pid})))")[0]


def test_a_busy_python_ends_with_the_engine_that_started_it(eventually):
    script = """
        const session = await (await import("#src/python/index.js")).python();
        await session.exec(`import os, time
print(os.getpid(), flush=True)
while True:
    try: time.sleep(600)
    except KeyboardInterrupt: pass`);
    """
    environment = {**os.environ, "BROADHEAD_BRIDGE": "shared-memory", "BROADHEAD_PYTHON": sys.executable}
    command = ["node", "--input-type=module", "-e", script]
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE) as node:
        pid = int(node.stdout.readline())
        node.send_signal(signal.SIGKILL)
    eventually(lambda: not is_running(pid))


def test_a_guest_assigns_a_kernels_variables(kernel):
    output(f"ts = bh.connect({kernel.pid}); ts.early = pa.table({{'y': [1, 2]}}); ts['fetch'] = {{'n': 3}}")
    kernel.run("if (early.column('y').sum() !== 3n || fetch.n !== 3) throw new Error('Not assigned.')")
    kernel.run("if (typeof globalThis.fetch !== 'function') throw new Error('A global was replaced.')")


def test_a_table_whose_kernel_has_gone_shows_one_message(kernel):
    lines = output(f"""
        from IPython.core.interactiveshell import InteractiveShell
        ts = bh.connect({kernel.pid})
        local = bh.table({{"a": [1]}})
        kept = local.to_arrow()
        os.kill({kernel.pid}, signal.SIGKILL)
        while not failure(lambda: local.num_rows): time.sleep(0.01)
        print(*InteractiveShell.instance().display_formatter.format(local)[0].items())
        print(failure(local.to_arrow))
        print(repr(ts))
        print(bh.table(kept).to_pylist())
    """)
    assert lines[0].startswith("('text/plain', ")
    assert ["has stopped or restarted" in line and "bh.connect() again" in line for line in lines[:3]] == [True] * 3
    assert lines[3:] == ["[{'a': 1}]"]

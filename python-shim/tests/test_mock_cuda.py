"""The host's part in using a card, against a mock of the driver. test_gpu.py has the real card."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import broadhead as bh
import pyarrow as pa
import pytest
from broadhead import _cuda, _devices
from broadhead._capsules import DeviceArray

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the mock needs Linux")

ROOT = Path(__file__).parents[2]
WORDS = ["skipped", "a", None, "too long to be inlined"]


class Replay:
    def __init__(self, capsules):
        self.capsules = capsules
        self.fields = DeviceArray.from_address(_devices._pointer_in(capsules[1], b"arrow_device_array"))

    def __arrow_c_device_array__(self, requested_schema=None, **keywords):
        return self.capsules


def on_card(array):
    """A flat array as a producer on the card gives it, with an event."""
    given = Replay(array.__arrow_c_device_array__())
    for i, buffer in enumerate(array.buffers()):
        if buffer is not None:
            address, size = ctypes.c_uint64(), ctypes.c_size_t(buffer.size)
            _cuda.call("cuMemAlloc_v2", ctypes.byref(address), size)
            _cuda.call("cuMemcpyHtoDAsync_v2", address, ctypes.c_void_p(buffer.address), size)
            given.fields.array.buffers[i] = address.value
    given.event = ctypes.c_void_p()
    _cuda.call("cuEventCreate", ctypes.byref(given.event))
    given.fields.device_type, given.fields.device_id = _devices.CUDA, 0
    given.fields.sync_event = ctypes.addressof(given.event)
    return given


def cross():
    driver, embedded = ctypes.CDLL("libcuda.so.1"), bh.link() == "embedded"
    for source in (pa.array(WORDS)[1:], pa.array(WORDS, pa.string_view())[1:], pa.array([1, 2, 3])[1:]):
        given, waits = on_card(source), driver.mockWaits()
        start = given.fields.array.buffers[1]
        column = bh.array(given)
        assert driver.mockWaits() > waits
        assert column.zero_copy == embedded
        out = Replay(column.__arrow_c_device_array__())
        assert (out.fields.device_type, out.fields.device_id, bool(out.fields.sync_event)) == (2, 0, embedded)
        assert (out.fields.array.buffers[1] == start) == embedded
        assert bh.array(out).to_pylist() == source.to_pylist()

    class Tensor:
        __dlpack_device__ = column.__dlpack_device__
        __dlpack__ = column.__dlpack__

    waits = driver.mockWaits()
    capsule = column.__dlpack__(stream=5)
    assert driver.mockWaits() - waits == embedded
    tensor = _devices._Tensor.from_address(_devices._pointer_in(capsule, b"dltensor"))
    assert (tensor.device_type, tensor.shape[0], _cuda.read(ctypes.c_int64, tensor.data).value) == (2, 2, 2)
    assert bh.array(Tensor()).to_pylist() == [2, 3]
    assert bh.stats()["bytes_uploaded"] == 0
    opened = driver.mockBlocks()
    del capsule
    bh.stats()
    assert embedded or driver.mockBlocks() < opened


@pytest.fixture(scope="module")
def on_mock(tmp_path_factory):
    """Runs a script in a Node that finds the mock."""
    folder = tmp_path_factory.mktemp("cuda")
    library = folder / "libcuda.so.1"
    source = Path(__file__).with_name("mock_cuda.cc")
    subprocess.run([os.environ.get("CXX", "c++"), "-std=c++17", "-shared", "-fPIC", source, "-o", library], check=True)
    usual = {
        **os.environ,
        "BROADHEAD_DEVICE": "cuda",
        "BROADHEAD_NVRTC": str(library),
        "BROADHEAD_CACHE": str(folder),
        "BROADHEAD_PYTHON": sys.executable,
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")])),
        "PYTHONPATH": str(source.parent),
    }

    def run(script, **settings):
        command = ["node", "--input-type=module", "-e", f'import * as bh from "broadhead"; {script}']
        done = subprocess.run(command, cwd=ROOT, env={**usual, **settings}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    # The mock runs no kernel, so this cache is told that its self-check has passed.
    run("""
        const [fs, { dirname }] = [await import("node:fs"), await import("node:path")];
        const { openCuda } = await import("#src/device/cuda.js");
        const verdict = (await import("#src/device/self-check.js")).verdictPath(openCuda());
        fs.mkdirSync(dirname(verdict), { recursive: true, mode: 0o700 });
        fs.writeFileSync(verdict, "");
    """)
    return run


@pytest.mark.standalone
@pytest.mark.parametrize("bridge", ["auto", "shared-memory"])
def test_card_memory_crosses_without_the_host_reading_it(on_mock, bridge):
    script = """
        const session = await (await import("#src/python/index.js")).python();
        await session.invoke("test_mock_cuda", "cross").catch((error) => { throw error.traceback ?? error; });
    """
    on_mock(script, BROADHEAD_BRIDGE=bridge)


LARGE_SUM = """
    const ones = bh.array(new Float64Array(1e7).fill(1));
    try { console.log(bh.withDevice("cuda", () => ones.add(1))) }
    catch (error) { console.log(error.kind, error.message) }
    console.log(bh.withDevice("cpu", () => ones.sum()));
"""


@pytest.mark.standalone
def test_a_full_card_is_an_error_that_loses_no_column(on_mock):
    assert on_mock(LARGE_SUM).stdout == "memory Out of GPU memory: 80000000 bytes asked\n10000000\n"


@pytest.mark.standalone
def test_a_driver_without_nvrtc_says_how_to_get_it(on_mock):
    remedy = "NVRTC, which compiles CUDA kernels, was not found at absent.so. Run `pip install nvidia-cuda-nvrtc`"
    script = """
        const ones = bh.array(new Float64Array(5e7).fill(1));
        try { console.log(ones.exp().length) } catch (error) { console.log(error.message) }
        console.log(ones.at(0));
    """
    asked = on_mock(script, BROADHEAD_NVRTC="absent.so")
    assert asked.stdout.startswith(f"BROADHEAD_DEVICE asks for cuda, which cannot start: {remedy}")
    assert asked.stdout.endswith("\n1\n")
    unasked = on_mock(script, BROADHEAD_NVRTC="absent.so", BROADHEAD_DEVICE="auto")
    assert unasked.stdout == "50000000\n1\n"
    assert unasked.stderr.count(f"using the CPU, because cuda cannot start: {remedy}") == 1

"""The same tests run over both links: plain pytest takes shared memory, and test/python/run-embedded.js embeds."""

import gc
import sys
import time
from pathlib import Path

import pyarrow as pa
import pytest

sys.path.insert(0, str(Path(__file__).parents[1]))

import broadhead as bh


def pytest_configure(config):
    config.addinivalue_line("markers", "standalone: starts processes of its own, so the embedded run leaves it out")


@pytest.fixture
def embedded():
    return bh.link() == "embedded"


@pytest.fixture
def eventually():
    """Waits for a condition that follows a release, which the other side hears of a moment later."""

    def wait(condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            gc.collect()
            time.sleep(0.02)

    return wait


@pytest.fixture
def read_text(tmp_path):
    def read(content, name="t.csv", how=bh.read, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pa.table(how(tmp_path / name, **options))

    return read

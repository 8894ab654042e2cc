"""Python exits only when pyarrow's threads have let go of what the file readers gave them."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import os, sys, threading, time
import pyarrow.csv
from broadhead._files import open_reader

def hold(handler):
    time.sleep(0.5)
    os.write(1, b"let go")

def open_csv(stream, real=pyarrow.csv.open_csv, **options):
    # This thread stands for one of pyarrow's that is still reading ahead.
    threading.Thread(target=hold, args=[options["parse_options"].invalid_row_handler], daemon=True).start()
    return real(stream, **options)

pyarrow.csv.open_csv = open_csv
reader = open_reader(sys.argv[1], {"format": "csv", "whole": False})
reader["next"]()
"""


def test_exit_waits_for_a_thread_that_outlives_the_read(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("a,b\n1,2\n")
    command = [sys.executable, "-c", SCRIPT, path]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=True)
    assert done.stdout == b"let go"

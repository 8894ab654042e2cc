"""TPC-H's queries, as Polars' SQL over Parquet files, run with no fallback and give Polars' answers."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars_cases import assert_same

SQL = (Path(__file__).parents[2] / "bench/queries/tpch/queries.sql").read_text()
QUERIES = dict(re.findall(r"^-- (Q\d+)\n([^;]+);", SQL.replace(":fraction", "0.001"), re.MULTILINE))


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tpch")
    generator = shutil.which("tpchgen-cli", path=os.pathsep.join([f"{sys.prefix}/bin", os.environ["PATH"]]))
    subprocess.run([generator, "parquet", "--scale-factor", "0.01", "--output-dir", folder], check=True)
    return pl.SQLContext({path.stem: pl.scan_parquet(path) for path in folder.glob("*.parquet")})


@pytest.mark.parametrize("name", [f"Q{number}" for number in range(1, 23)])
def test_a_query(context, name):
    assert assert_same(context.execute(QUERIES[name])).height > 0

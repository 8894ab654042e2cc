"""Runs Polars' lazy queries on Broadhead's kernels: `frame.collect(engine=broadhead.polars.Engine())`."""

import importlib.util
import sys

if importlib.util.find_spec("polars") is None:
    raise ModuleNotFoundError(
        f'SQL and lazy frames need Polars. Run: {sys.executable} -m pip install "polars>=2.2"', name="polars"
    )

import polars

if not hasattr(polars, "Engine"):
    raise ImportError(
        f"Polars {polars.__version__} cannot take another engine. "
        f'Run: {sys.executable} -m pip install --upgrade "polars>=2.2"'
    )

from ._engine import Engine

__all__ = ["Engine"]

"""Times the peers on one case, and holds Broadhead's result to theirs. operations.ts calls this, with JSON."""

import importlib
import json
import statistics
import time

import pyarrow as pa

from . import data
from .digest import digest
from .parallel import over_slices
from .peer import as_table

PEERS = {
    "pyarrow": ("with_pyarrow", "Pyarrow"),
    "polars": ("with_polars", "Polars"),
    "duckdb": ("with_duckdb", "Duckdb"),
    "torch": ("with_gpu", "Torch"),
    "cupy": ("with_gpu", "Cupy"),
}
# From this size, a run on a sample first shows which peers and idioms would take too long.
SAMPLED_FROM, SAMPLE_SHARE = 5_000_000, 20
# A peer that would take longer than this is run only if it might be the fastest.
SLOW_SECONDS = 1.0


def timed(peer, idiom, seconds):
    """The median time in seconds. A run that takes longer than `seconds` is not repeated."""
    times, total = [], 0
    while not times or (len(times) < 20000 and total < seconds) or (len(times) < 3 and max(times) < SLOW_SECONDS):
        start = time.perf_counter()
        result = idiom()
        times.append(time.perf_counter() - start)
        total += times[-1]
        del result
        peer.discard()
    return statistics.median(times)


class Bench:
    def __init__(self, settings):
        settings = json.loads(settings)
        self.seconds, self.limit, self.chunk_rows = settings["seconds"], settings["peerLimit"], settings["chunkRows"]
        self.peers, self.absent, self._loaded, self._digests = [], {}, {}, {}
        for key in settings["peers"]:
            module, name = PEERS[key]
            try:
                self.peers.append(getattr(importlib.import_module(f".{module}", __package__), name)())
            except Exception as error:
                self.absent[key] = str(error).splitlines()[0]

    def describe(self):
        peers = {peer.name: {"version": peer.version, "gpu": peer.gpu} for peer in self.peers}
        return json.dumps({"peers": peers, "absent": self.absent})

    def table(self, names, rows):
        return data.in_chunks(data.table(names, int(rows)), self.chunk_rows)

    def _idioms(self, peer, case, rows):
        # Neighbouring cases often share their tables.
        key = (peer.name, rows)
        if self._loaded.get(key, [None])[0] != case["tables"]:
            self._loaded.pop(key, None)
            self._loaded[key] = (case["tables"], peer.load([self.table(names, rows) for names in case["tables"]]))
        return peer.idioms(peer.query(case["name"]), self._loaded[key][1])

    def _digest(self, result, case, rows):
        if case["order"] == "indices":
            # Peers break ties differently, so what the indices select is compared.
            source, indices = data.table(case["tables"][0], rows), result.column(0)
            result = pa.concat_tables(over_slices(source.take, indices))
        return digest(result, ordered=case["order"] != "any")

    def _run(self, peer, idioms, case, rows, seconds):
        """The time of each idiom. The first run warms it up and gives the result, unless it is slow."""
        times = []
        for i, idiom in enumerate(idioms):
            start = time.perf_counter()
            result = idiom()
            first = time.perf_counter() - start
            if i == 0 or rows < SAMPLED_FROM:
                self._digests[rows][f"{peer.name}, idiom {i + 1}"] = self._digest(peer.export(result), case, rows)
            del result
            peer.discard()
            times.append(first if first > SLOW_SECONDS and not peer.gpu else timed(peer, idiom, seconds))
        return times

    def measure(self, request):
        """Milliseconds by peer, estimates for those not run, and the size at which results can be compared."""
        case, rows, later = json.loads(request)
        data.keep_only([*later, *(name for names in case["tables"] for name in names)])
        self._loaded = {key: value for key, value in self._loaded.items() if value[0] == case["tables"]}
        sample = rows // SAMPLE_SHARE
        self._digests = {rows: {}, sample: {}}
        peers = [peer for peer in self.peers if peer.query(case["name"])]
        estimates, times, skipped, errors = {}, {}, {}, {}

        def guarded(work, peer):
            try:
                work(peer)
            except Exception as error:
                errors[peer.name] = f"{type(error).__name__}: {error}"[:300]

        def estimate(peer):
            # A peer that takes quadratic time would need minutes even for the sample.
            for size in (sample // SAMPLE_SHARE, sample):
                self._digests.setdefault(size, {})
                found = self._run(peer, self._idioms(peer, case, size), case, size, 0)
                estimates[peer.name] = [each * rows / size for each in found]
                if min(found) * SAMPLE_SHARE > self.limit + SLOW_SECONDS:
                    break

        def run(peer):
            guesses = estimates.get(peer.name, [])
            best = min((min(each) for each in estimates.values()), default=0)
            cap = min(self.limit, max(SLOW_SECONDS, 2 * best))
            if guesses and min(guesses) > cap:
                skipped[peer.name] = min(guesses) * 1000
                return
            idioms = self._idioms(peer, case, rows)
            if guesses:
                cap = min(cap, max(SLOW_SECONDS / 4, 2 * min(guesses)))
                idioms = [idiom for idiom, guess in zip(idioms, guesses, strict=True) if guess <= cap]
            times[peer.name] = min(self._run(peer, idioms, case, rows, self.seconds)) * 1000

        for peer in peers if rows >= SAMPLED_FROM else []:
            if not peer.gpu:
                guarded(estimate, peer)
        for peer in peers:
            guarded(run, peer)
        check_rows = rows if self._digests[rows] or not self._digests[sample] else sample
        return json.dumps({"times": times, "estimates": skipped, "errors": errors, "checkRows": check_rows})

    def check(self, case, rows, result):
        """How Broadhead's result differs from those of the case just measured, or "" if it does not."""
        rows = int(rows)
        if hasattr(result, "__arrow_c_stream__"):
            columns = pa.chunked_array(result)
            result = pa.Table.from_struct_array(columns) if pa.types.is_struct(columns.type) else columns
        ours = self._digest(as_table(result), json.loads(case), rows)
        found = {name: ours.difference(theirs) for name, theirs in self._digests[rows].items()}
        return "; ".join(f"{name}: {text}" for name, text in found.items() if text) if found else "no peer ran it"

"""Runs functions on devices, in rounds so that their kernels compile together."""

import traceback
import zlib
from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from .arrow_types import SAMPLES
from .cases import cases_of
from .compare import Mismatch, exact
from .gaps import gaps
from .judge import Skipped, judge
from .oracle import OLD_PYARROW, attempt, why_skipped
from .plan import plan
from .reproduce import report, shrink
from .rules import Rules
from .subsets import briefly, for_emulator, without_row_sweep

FAILURES_SHOWN = 3
# The emulator runs each GPU thread in turn, so it gets short columns and fewer types.
EMULATED = ("emulator", "emulator:fused", "metal-mock", "metal-mock:fused")
EMULATOR_ROWS = {"quick": 2051, "types": 16385, "full": 16385}


class Deferred(Exception):
    """A kernel is not compiled yet."""


@dataclass
class Result:
    name: str
    device: str
    cases: int = 0
    values: int = 0
    errors: int = 0
    launches: int = 0
    bits: int = 0  # a digest of the values that the oracle does not fix exactly, whatever the order of the cases
    skipped: Counter = field(default_factory=Counter)
    failures: list = field(default_factory=list)
    gaps: list = field(default_factory=list)
    compared: set = field(default_factory=set)  # labels of signatures


class Job:
    """One function on one device."""

    def __init__(self, function, variants, engine, device, level, on_cpu, brief):
        self.function, self.engine, self.rules, self.on_cpu = function, engine, Rules(function.name), on_cpu
        self.result = Result(function.name, device)
        self.level, self.limit = level, EMULATOR_ROWS[level] if device in EMULATED else 2**31
        self.signatures = function.signatures[: 1 if brief and device in EMULATED else None]
        chosen = briefly(variants, self.signatures) if brief else variants
        chosen = for_emulator(chosen) if device in EMULATED and level == "quick" else chosen
        self.spare = [variant for variant in variants if variant.signature in self.signatures and variant not in chosen]
        self.waiting = [self.start(variant) for variant in chosen]

    def start(self, variant):
        return variant, cases_of(variant, self.rules, self.level, self.limit), None

    def outcome(self, case):
        self.engine.note(self.function.name, case)
        call = case.call("awkward")
        outcome = attempt(lambda: self.engine.call(call), "engine", Exception)
        if outcome.error is not None and self.engine.is_deferral(outcome.error):
            raise Deferred
        return outcome

    def failure_of(self, case):
        try:
            judge(case, self.outcome(case), self.rules)
        except AssertionError as error:
            return str(error) or "failed the rule's comparison"
        except (Deferred, Skipped):
            pass
        return None

    def hold_to_cpu(self, case, outcome, values):
        """An exact comparison with the oracle already holds devices to each other; a looser one does not."""
        key = (case.variant, case.label)
        if self.result.device == "cpu":
            if outcome.error is not None or self.rules.all("compare"):
                self.on_cpu[key] = str(outcome.error) if outcome.error is not None else values
        elif key in self.on_cpu:
            reference = self.on_cpu[key]
            if isinstance(reference, str) or outcome.error is not None:
                if str(outcome.error) != str(reference):
                    raise Mismatch(f"raised {outcome.error}\nbut the cpu device raised {reference}")
                return
            try:
                exact(values, reference)
            except Mismatch as error:
                raise Mismatch(f"differs from the cpu device: {error}") from None

    def check(self, case):
        """Returns whether the variant should go on."""
        result = self.result
        try:
            reason = why_skipped(case.call("fresh"), self.rules)
            if reason:
                raise Skipped(reason)
            outcome = self.outcome(case)
            values = judge(case, outcome, self.rules)
            self.hold_to_cpu(case, outcome, values)
        except Skipped as skipped:
            result.skipped[str(skipped)] += 1
            return True
        except AssertionError as error:
            message = str(error) or "failed the rule's comparison"
            shown = len(result.failures) < FAILURES_SHOWN
            result.failures.append(report(*shrink(case, message, self.failure_of)) if shown else str(case.variant))
            return False
        result.cases += 1
        if values is None:
            result.errors += 1
            return True
        if self.rules.all("compare"):
            result.bits += zlib.crc32(
                values.to_string(window=len(values), container_window=2**30, element_size_limit=2**30).encode()
            )
        count = len(values) - (0 if pa.null() in (values.type, *case.variant.call.types) else values.null_count)
        result.values += count
        if count and case.variant.signature:
            result.compared.add(case.variant.signature.label)
        return True

    def advance(self):
        """Takes each variant as far as it goes without a compiler."""
        waiting, self.waiting = self.waiting, []
        before = self.engine.launches()
        for variant, cases, case in waiting:
            try:
                while (case := next(cases, None) if case is None else case) is not None and self.check(case):
                    case = None
            except Deferred:
                self.waiting.append((variant, cases, case))
            except Exception:
                self.result.failures.append(f"{variant}: the harness or a rule failed\n{traceback.format_exc(-4)}")
        self.result.launches += self.engine.launches() - before
        if not self.waiting:
            # The one variant of a signature may rightly have raised on every case.
            self.spare = [variant for variant in self.spare if variant.signature.label not in self.result.compared]
            if self.spare:
                self.waiting = [self.start(self.spare.pop(0))]
                self.advance()

    def finish(self):
        result = self.result
        for signature in self.signatures if OLD_PYARROW else []:
            if any(ids and not any(SAMPLES[id] for id in ids) for ids in signature.ids):
                result.skipped[f"pyarrow {pa.__version__} cannot hold {signature.label}"] += 1
        excused = OLD_PYARROW and result.skipped
        for signature in self.signatures if not result.failures and not excused else []:
            if signature.label not in result.compared:
                result.failures.append(
                    f"{result.name}({signature.label}) is declared, but no value was compared.\n"
                    "  Give it a rule with values, options or an oracle on which it succeeds."
                )
        return result


def _unjudged(function):
    return function.name not in pc.list_functions() and not Rules(function.name).all("oracle")


def run(functions, engine, devices, level, seed=0, brief=False):
    """A Result for each function on each device. The cpu goes first, and unasked where it is the only reference."""
    results, plans = [], {}
    for function in functions:
        lacking = f"pyarrow {pa.__version__} has no function of this name"
        engine.note(function.name, None)
        try:
            if not _unjudged(function):
                variants = plan(function, Rules(function.name), level, seed)
                plans[function] = without_row_sweep(variants) if brief else variants
            elif OLD_PYARROW:
                results.append(Result(function.name, devices[0], skipped=Counter([lacking])))
            else:
                results.append(Result(function.name, devices[0], failures=[f"{lacking}, so it needs an oracle."]))
        except Exception:
            results.append(Result(function.name, devices[0], failures=[f"Planning failed\n{traceback.format_exc(-4)}"]))
    on_cpu = {}
    for device in dict.fromkeys(["cpu", *devices]):
        engine.select(device)
        wanted = [function for function in plans if device in devices or Rules(function.name).all("compare")]
        jobs = [Job(function, plans[function], engine, device, level, on_cpu, brief) for function in wanted]
        while any(job.waiting for job in jobs):
            for job in jobs:
                if job.waiting:
                    job.advance()
            if not engine.compile() and any(job.waiting for job in jobs):
                raise RuntimeError("Cases wait for kernels, but none is left to compile.")
        results += [job.finish() for job in jobs]
    for result in results if level != "quick" else []:
        function = next((each for each in plans if each.name == result.name), None)
        if function and result.device == devices[0]:
            result.gaps = gaps(plans[function], Rules(function.name), engine)
    return results

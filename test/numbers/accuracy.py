"""Measures the elementary functions against mpmath, in units in the last place of the true value.

Run it to print the table of docs/numbers.md: `python test/numbers/accuracy.py [samples]`. BROADHEAD_DEVICE picks the
device.
"""

import sys

import broadhead.compute as bc
import mpmath as mp
import numpy as np
import pyarrow as pa

mp.mp.prec = 160


def uniform(low, high):
    return lambda rng, n: rng.uniform(low, high, n)


def magnitudes(low, high, signed=True):
    """From 2^low to 2^high, with every binade alike."""
    return lambda rng, n: np.exp2(rng.uniform(low, high, n)) * (rng.choice([-1, 1], n) if signed else 1)


def near(centre, side=0):
    return lambda rng, n: centre + magnitudes(-53, -1, signed=side == 0)(rng, n) * (side or 1)


def near_quarter_turns(rng, n):
    """The floats nearest to multiples of pi / 2, where reduction cancels most, and the worst of all floats."""
    counts = np.floor(np.exp2(rng.uniform(0, 50, n - 1)))
    return np.array([6381956970095103 * 2.0**797, *(float(count * mp.pi / 2) for count in map(int, counts))])


def both(first, second):
    return lambda rng, n: (first(rng, n), second(rng, n))


def powers_of(bases):
    """With exponents that spread the results over the whole range."""

    def draw(rng, n):
        x = bases(rng, n)
        return x, rng.uniform(-745, 709, n) / np.log(np.where(x == 1, 2, x))

    return draw


ALL, POSITIVE = magnitudes(-1074, 1024), magnitudes(-1074, 1024, signed=False)
SMALL, TINY = magnitudes(-40, 0), magnitudes(-1074, 0)
LOGS = [POSITIVE, uniform(0.5, 2), near(1), uniform(0, 1000)]
ANGLES = [ALL, uniform(-7, 7), magnitudes(-30, 45), near_quarter_turns]
GROWTH = [uniform(-710, 710), uniform(-3, 3), uniform(-40, 40), SMALL, TINY]
UNIT = [uniform(-1, 1), near(1, -1), near(-1, 1), SMALL, TINY]
PLANE = [
    both(ALL, ALL),
    *(both(each, each) for each in (uniform(-4, 4), magnitudes(-1074, -1010), magnitudes(1015, 1024))),
]

# The reference, the limit in ulps, and where to look.
FUNCTIONS = {
    "sqrt": (mp.sqrt, 0.5, LOGS),
    "exp": (mp.exp, 1, [uniform(-746, 709), uniform(-745, -707), uniform(-2, 2), SMALL]),
    "expm1": (mp.expm1, 2, GROWTH),
    "ln": (mp.log, 1, LOGS),
    "log2": (lambda x: mp.log(x, 2), 1, LOGS),
    "log10": (mp.log10, 1, LOGS),
    "log1p": (mp.log1p, 1, [POSITIVE, *UNIT]),
    "logb": (mp.log, 1, [both(each, other) for each in LOGS[:3] for other in LOGS[:2]]),
    "power": (
        mp.power,
        1,
        [*map(powers_of, LOGS), both(uniform(-9, 9), lambda rng, n: rng.integers(-99, 99, n) * 1.0)],
    ),
    "hypot": (mp.hypot, 2, PLANE),
    "sin": (mp.sin, 2, ANGLES),
    "cos": (mp.cos, 2, ANGLES),
    "tan": (mp.tan, 2, ANGLES),
    "asin": (mp.asin, 2, UNIT),
    "acos": (mp.acos, 2, UNIT),
    "atan": (mp.atan, 2, [ALL, uniform(-3, 3), magnitudes(-30, 60)]),
    "atan2": (mp.atan2, 2, PLANE),
    "sinh": (mp.sinh, 2, GROWTH),
    "cosh": (mp.cosh, 2, GROWTH),
    "tanh": (mp.tanh, 2, GROWTH),
    "asinh": (mp.asinh, 2, [ALL, uniform(-3, 3), magnitudes(-35, 35)]),
    "acosh": (
        mp.acosh,
        2,
        [magnitudes(0, 1024, signed=False), uniform(1, 3), near(1, 1), magnitudes(0, 35, signed=False)],
    ),
    "atanh": (mp.atanh, 2, UNIT),
}


def error_of(got, true, info):
    if abs(true) > float(info.max):
        return 0.0 if abs(got) >= info.max and (got > 0) == (true > 0) else np.inf
    if not np.isfinite(got):
        return np.inf
    exponent = max(mp.frexp(true)[1] - 1, info.minexp) if true else info.minexp
    return float(mp.ldexp(abs(mp.mpf(float(got)) - true), int(info.nmant - exponent)))


def worst(name, dtype, samples):
    """The largest error, and the arguments that gave it."""
    reference, _, domains = FUNCTIONS[name]
    rng = np.random.default_rng(list(name.encode()))
    with np.errstate(all="ignore"):
        drawn = [np.atleast_2d(domain(rng, samples // len(domains))) for domain in domains]
        columns = np.concatenate(drawn, axis=1).astype(dtype)
    # A narrower type turns some into zeros, infinities and poles, whose results conformance checks exactly.
    columns = columns[:, (np.isfinite(columns) & (columns != 0) & (abs(columns) != 1)).all(axis=0)]
    results = bc.call_function(name, [pa.array(column) for column in columns]).to_numpy()
    info = np.finfo(dtype)
    rows = columns.T.tolist()
    return max((error_of(got, reference(*map(mp.mpf, row)), info), row) for got, row in zip(results, rows, strict=True))


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    print("| Function | Limit | float64 | float32 |\n|---|---|---|---|")
    for function, (_, limit, _) in FUNCTIONS.items():
        errors = [worst(function, np.float64, count)[0], worst(function, np.float32, count // 5)[0]]
        print(f"| `{function}` | {limit} | {' | '.join(f'{error:.3f}' for error in errors)} |", flush=True)

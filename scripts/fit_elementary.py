"""Derives the elementary functions' constants and polynomials, and writes shaders/rows/numbers/coefficients.metal.

Each polynomial interpolates its function at Chebyshev nodes, with the fewest terms that reach the stated error.
With --check it writes nothing, and fails if the file differs.
"""

import struct
import sys
from collections.abc import Callable
from pathlib import Path

import mpmath as mp

mp.mp.prec = 400
TARGET = Path(__file__).parent.parent / "shaders" / "rows" / "numbers" / "coefficients.metal"
# The reductions that pick an interval round, so each may be passed by a little.
SLACK = mp.mpf("1.002")
WORDS_OF_TWO_OVER_PI = 20


def literal(x: mp.mpf) -> str:
    return f"f64_from_bits(0x{struct.pack('>d', float(x)).hex()}ul)"


def constant(name: str, x: mp.mpf) -> str:
    return f"inline f64 {name}() {{ return {literal(x)}; }}"


def pair(name: str, x: mp.mpf) -> str:
    return f"inline Pair {name}() {{\n  return Pair{{{literal(x)}, {literal(x - float(x))}}};\n}}"


def polynomial(name: str, what: str, function: Callable[[mp.mpf], mp.mpf], span: list[mp.mpf], bits: int) -> str:
    for terms in range(4, 30):
        # An odd count has a node at the middle of the span, where the quotients below may be 0 / 0.
        coefficients, error = mp.chebyfit(lambda x: function(x + mp.mpf(2) ** -80), span, terms, error=True)
        if error < mp.mpf(2) ** -bits:
            break
    first, *rest = coefficients
    steps = "".join(f"  sum = multiply_add(sum, x, {literal(each)});\n" for each in rest)
    reach = " to ".join(mp.nstr(end, 4) for end in span)
    return (
        f"// {what}, from {reach}. It errs by 2^{mp.nstr(mp.log(error, 2), 3)} before rounding.\n"
        f"inline f64 {name}(f64 x) {{\n  f64 sum = {literal(first)};\n{steps}  return sum;\n}}"
    )


def of_square(function: Callable[[mp.mpf], mp.mpf]) -> Callable[[mp.mpf], mp.mpf]:
    return lambda x: function(mp.sqrt(max(x, mp.mpf(2) ** -80)))


def two_over_pi_table() -> str:
    with mp.workprec(64 * WORDS_OF_TWO_OVER_PI + 64):
        bits = int(mp.floor(2 / mp.pi * mp.mpf(2) ** (64 * (WORDS_OF_TWO_OVER_PI - 1))))
    words = [f"0x{bits >> 64 * place & (2**64 - 1):016x}ul," for place in reversed(range(WORDS_OF_TWO_OVER_PI))]
    rows = "".join(f"    {' '.join(words[start : start + 4])}\n" for start in range(0, len(words), 4))
    return f"// 2 / pi, with the point after the first word.\nconstant ulong TWO_OVER_PI_BITS[] = {{\n{rows}}};"


def source() -> str:
    def squares(end: mp.mpf) -> list[mp.mpf]:
        return [mp.mpf(0), end**2 * SLACK]

    half_pi = mp.pi / 2
    logs = squares((mp.sqrt(2) - 1) / (mp.sqrt(2) + 1))
    parts = [
        pair("ln_2", mp.ln2),
        pair("log2_e", 1 / mp.ln2),
        pair("log10_e", 1 / mp.ln10),
        pair("two_thirds", mp.mpf(2) / 3),
        pair("two_fifths", mp.mpf(2) / 5),
        pair("half_pi", half_pi),
        constant("half_pi_rest", half_pi - float(half_pi) - float(half_pi - float(half_pi))),
        constant("two_over_pi", 1 / half_pi),
        constant("root_of_half", mp.sqrt(0.5)),
        constant("tan_of_eighth_pi", mp.tan(mp.pi / 8)),
        polynomial(
            "exp_tail",
            "(e^x - 1 - x - x^2 / 2) / x^3",
            lambda x: (mp.expm1(x) - x - x**2 / 2) / x**3,
            [-mp.ln2 / 2 * SLACK, mp.ln2 / 2 * SLACK],
            55,
        ),
        polynomial(
            "log_tail",
            "(2 atanh s - 2 s) / s^3 at x = s^2",
            of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3),
            logs,
            52,
        ),
        polynomial(
            "log_far_tail",
            "The same without its first two terms, over x^2",
            of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3 - s**5 / 5) / s**7),
            logs,
            53,
        ),
        polynomial(
            "sin_tail",
            "(sin r - r) / r^3 at x = r^2",
            of_square(lambda r: (mp.sin(r) - r) / r**3),
            squares(mp.pi / 4),
            55,
        ),
        polynomial(
            "cos_tail",
            "(cos r - 1 + r^2 / 2) / r^4 at x = r^2",
            of_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4),
            squares(mp.pi / 4),
            55,
        ),
        polynomial(
            "atan_tail",
            "(atan t - t) / t^3 at x = t^2",
            of_square(lambda t: (mp.atan(t) - t) / t**3),
            squares(mp.tan(mp.pi / 8)),
            53,
        ),
        polynomial(
            "asin_tail",
            "(asin s - s) / s^3 at x = s^2",
            of_square(lambda s: (mp.asin(s) - s) / s**3),
            squares(mp.mpf(0.5)),
            53,
        ),
        two_over_pi_table(),
    ]
    head = ["// Written by scripts/fit_elementary.py.", '// clang-format off\n#include "rows/numbers/pairs.metal"']
    return "\n\n".join([*head, "namespace elementary {", *parts, "}  // namespace elementary\n"])


if __name__ == "__main__":
    if "--check" not in sys.argv:
        TARGET.write_text(source())
    elif TARGET.read_text() != source():
        sys.exit(f"{TARGET.name} is not what this script derives. Run it without --check.")

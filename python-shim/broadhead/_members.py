# Generated from the engine's declarations by `npm run docs`.
# mypy: disable-error-code="empty-body"
"""The signatures and docstrings of what the handles forward to the engine, for `help` and for type checkers."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from ._forwarding import forwarded, forwarded_property

if TYPE_CHECKING:
    from ._expressions import Expr
    from ._handles import Column, Table
    from ._streams import Stream

# What has a value for each row, and what an aggregate gives.
Many = TypeVar("Many")
One = TypeVar("One")


class Functions(Generic[Many, One]):
    __slots__ = ()

    @forwarded
    def add(self, y: Any, /) -> Many:
        """x + y. Integers wrap on overflow."""

    @forwarded
    def subtract(self, y: Any, /) -> Many:
        """x - y. Integers wrap on overflow."""

    @forwarded
    def multiply(self, y: Any, /) -> Many:
        """x * y. Integers wrap on overflow."""

    @forwarded
    def negate(self) -> Many:
        """-x. Integers wrap on overflow."""

    @forwarded
    def abs(self) -> Many:
        """The absolute value. Integers wrap on overflow."""

    @forwarded
    def add_checked(self, y: Any, /) -> Many:
        """x + y. Integer overflow is an error."""

    @forwarded
    def subtract_checked(self, y: Any, /) -> Many:
        """x - y. Integer overflow is an error."""

    @forwarded
    def multiply_checked(self, y: Any, /) -> Many:
        """x * y. Integer overflow is an error."""

    @forwarded
    def negate_checked(self) -> Many:
        """-x. Integer overflow is an error."""

    @forwarded
    def abs_checked(self) -> Many:
        """The absolute value. Integer overflow is an error."""

    @forwarded
    def sign(self) -> Many:
        """-1, 0 or 1, as x is negative, zero or positive. NaN stays NaN."""

    @forwarded
    def divide(self, divisor: Any, /) -> Many:
        """The quotient. That of integers or decimals is rounded towards zero. A zero divisor is an error, except for floats."""

    @forwarded
    def modulo(self, divisor: Any, /) -> Many:
        """The remainder with the divisor's sign, as Python's % gives. A zero divisor is an error, except for floats."""

    @forwarded
    def remainder(self, divisor: Any, /) -> Many:
        """The remainder with the dividend's sign, as JavaScript's % gives. A zero divisor is an error, except for floats."""

    @forwarded
    def divide_checked(self, divisor: Any, /) -> Many:
        """The quotient. That of integers or decimals is rounded towards zero. A zero divisor or an overflow is an error."""

    @forwarded
    def modulo_checked(self, divisor: Any, /) -> Many:
        """The remainder with the divisor's sign, as Python's % gives. A zero divisor or an overflow is an error."""

    @forwarded
    def remainder_checked(self, divisor: Any, /) -> Many:
        """The remainder with the dividend's sign, as JavaScript's % gives. A zero divisor or an overflow is an error."""

    @forwarded
    def power(self, exponent: Any, /) -> Many:
        """base ^ exponent. Among integers, a negative exponent is an error, and overflow wraps."""

    @forwarded
    def power_checked(self, exponent: Any, /) -> Many:
        """base ^ exponent. Among integers, a negative exponent is an error, and overflow is too."""

    @forwarded
    def sqrt(self) -> Many:
        """The square root."""

    @forwarded
    def sqrt_checked(self) -> Many:
        """The square root. It is an error if x is negative."""

    @forwarded
    def hypot(self, y: Any, /) -> Many:
        """The root of x^2 + y^2, without overflow on the way."""

    @forwarded
    def exp(self) -> Many:
        """e to the given power."""

    @forwarded
    def expm1(self) -> Many:
        """e to the given power, less 1. It is accurate near 0."""

    @forwarded
    def ln(self) -> Many:
        """The natural logarithm."""

    @forwarded
    def ln_checked(self) -> Many:
        """The natural logarithm. It is an error if x is zero or negative."""

    @forwarded
    def log2(self) -> Many:
        """The logarithm in base 2."""

    @forwarded
    def log2_checked(self) -> Many:
        """The logarithm in base 2. It is an error if x is zero or negative."""

    @forwarded
    def log10(self) -> Many:
        """The logarithm in base 10."""

    @forwarded
    def log10_checked(self) -> Many:
        """The logarithm in base 10. It is an error if x is zero or negative."""

    @forwarded
    def log1p(self) -> Many:
        """The natural logarithm of 1 + x. It is accurate near 0."""

    @forwarded
    def log1p_checked(self) -> Many:
        """The natural logarithm of 1 + x. It is accurate near 0. It is an error if x is -1 or less."""

    @forwarded
    def logb(self, b: Any, /) -> Many:
        """The logarithm in base b."""

    @forwarded
    def logb_checked(self, b: Any, /) -> Many:
        """The logarithm in base b. It is an error if x or b is zero or negative."""

    @forwarded
    def sin(self) -> Many:
        """The sine of an angle in radians."""

    @forwarded
    def sin_checked(self) -> Many:
        """The sine of an angle in radians. It is an error if x is infinite."""

    @forwarded
    def cos(self) -> Many:
        """The cosine of an angle in radians."""

    @forwarded
    def cos_checked(self) -> Many:
        """The cosine of an angle in radians. It is an error if x is infinite."""

    @forwarded
    def tan(self) -> Many:
        """The tangent of an angle in radians."""

    @forwarded
    def tan_checked(self) -> Many:
        """The tangent of an angle in radians. It is an error if x is infinite."""

    @forwarded
    def asin(self) -> Many:
        """The inverse sine, in radians."""

    @forwarded
    def asin_checked(self) -> Many:
        """The inverse sine, in radians. It is an error if x is below -1 or above 1."""

    @forwarded
    def acos(self) -> Many:
        """The inverse cosine, in radians."""

    @forwarded
    def acos_checked(self) -> Many:
        """The inverse cosine, in radians. It is an error if x is below -1 or above 1."""

    @forwarded
    def atan(self) -> Many:
        """The inverse tangent, in radians."""

    @forwarded
    def atan2(self, x: Any, /) -> Many:
        """The angle of the point (x, y), from -pi to pi."""

    @forwarded
    def sinh(self) -> Many:
        """The hyperbolic sine."""

    @forwarded
    def cosh(self) -> Many:
        """The hyperbolic cosine."""

    @forwarded
    def tanh(self) -> Many:
        """The hyperbolic tangent."""

    @forwarded
    def asinh(self) -> Many:
        """The inverse hyperbolic sine."""

    @forwarded
    def acosh(self) -> Many:
        """The inverse hyperbolic cosine."""

    @forwarded
    def acosh_checked(self) -> Many:
        """The inverse hyperbolic cosine. It is an error if x is below 1."""

    @forwarded
    def atanh(self) -> Many:
        """The inverse hyperbolic tangent."""

    @forwarded
    def atanh_checked(self) -> Many:
        """The inverse hyperbolic tangent. It is an error if x is not strictly between -1 and 1."""

    @forwarded
    def floor(self) -> Many:
        """The greatest whole number that is not above x. Integers give float64."""

    @forwarded
    def ceil(self) -> Many:
        """The least whole number that is not below x. Integers give float64."""

    @forwarded
    def trunc(self) -> Many:
        """x without its fraction. Integers give float64."""

    @forwarded
    def round(self, ndigits: int = 0, round_mode: Literal["down", "up", "towards_zero", "towards_infinity", "half_down", "half_up", "half_towards_zero", "half_towards_infinity", "half_to_even", "half_to_odd"] = "half_to_even", *, options: Any = ...) -> Many:
        """x rounded to a number of decimal digits.

        Parameters
        ----------
        ndigits
            Digits to keep after the point. -2 rounds to hundreds.
        round_mode
            Which way to round.
        """

    @forwarded
    def round_binary(self, s: Any, /, round_mode: Literal["down", "up", "towards_zero", "towards_infinity", "half_down", "half_up", "half_towards_zero", "half_towards_infinity", "half_to_even", "half_to_odd"] = "half_to_even", *, options: Any = ...) -> Many:
        """x rounded to the number of decimal digits that s gives for its row.

        Parameters
        ----------
        round_mode
            Which way to round.
        """

    @forwarded
    def round_to_multiple(self, multiple: Any = 1, round_mode: Literal["down", "up", "towards_zero", "towards_infinity", "half_down", "half_up", "half_towards_zero", "half_towards_infinity", "half_to_even", "half_to_odd"] = "half_to_even", *, options: Any = ...) -> Many:
        """x rounded to a multiple of a positive number.

        Parameters
        ----------
        multiple
            A positive number that x's type holds.
        round_mode
            Which way to round.
        """

    @forwarded
    def bit_wise_and(self, y: Any, /) -> Many:
        """The bits that are set in both."""

    @forwarded
    def bit_wise_or(self, y: Any, /) -> Many:
        """The bits that are set in either."""

    @forwarded
    def bit_wise_xor(self, y: Any, /) -> Many:
        """The bits that are set in just one."""

    @forwarded
    def bit_wise_not(self) -> Many:
        """Every bit flipped."""

    @forwarded
    def shift_left(self, y: Any, /) -> Many:
        """x moved up by y bits. A count out of range leaves x as it is."""

    @forwarded
    def shift_left_checked(self, y: Any, /) -> Many:
        """x moved up by y bits. A count out of range is an error."""

    @forwarded
    def shift_right(self, y: Any, /) -> Many:
        """x moved down by y bits, keeping its sign. A count out of range leaves x as it is."""

    @forwarded
    def shift_right_checked(self, y: Any, /) -> Many:
        """x moved down by y bits, keeping its sign. A count out of range is an error."""

    @forwarded
    def equal(self, y: Any, /) -> Many:
        """Whether x == y."""

    @forwarded
    def not_equal(self, y: Any, /) -> Many:
        """Whether x != y."""

    @forwarded
    def less(self, y: Any, /) -> Many:
        """Whether x < y."""

    @forwarded
    def less_equal(self, y: Any, /) -> Many:
        """Whether x <= y."""

    @forwarded
    def greater(self, y: Any, /) -> Many:
        """Whether x > y."""

    @forwarded
    def greater_equal(self, y: Any, /) -> Many:
        """Whether x >= y."""

    @forwarded
    def and_(self, y: Any, /) -> Many:
        """Whether both are true; null if either is null."""

    @forwarded
    def or_(self, y: Any, /) -> Many:
        """Whether either is true; null if either is null."""

    @forwarded
    def xor(self, y: Any, /) -> Many:
        """Whether just one is true; null if either is null."""

    @forwarded
    def and_not(self, y: Any, /) -> Many:
        """Whether x is true and y is false; null if either is null."""

    @forwarded
    def invert(self) -> Many:
        """Whether the value is false."""

    @forwarded
    def and_kleene(self, y: Any, /) -> Many:
        """Whether both are true. A null is unknown, so false and null give false."""

    @forwarded
    def or_kleene(self, y: Any, /) -> Many:
        """Whether either is true. A null is unknown, so true and null give true."""

    @forwarded
    def and_not_kleene(self, y: Any, /) -> Many:
        """Whether x is true and y is false. A null is unknown."""

    @forwarded
    def is_null(self, nan_is_null: bool = False, *, options: Any = ...) -> Many:
        """Whether the value is null.

        Parameters
        ----------
        nan_is_null
            Whether NaN counts as null.
        """

    @forwarded
    def is_valid(self) -> Many:
        """Whether the value is not null."""

    @forwarded
    def true_unless_null(self) -> Many:
        """True, or null where the value is null."""

    @forwarded
    def is_nan(self) -> Many:
        """Whether the value is NaN."""

    @forwarded
    def is_inf(self) -> Many:
        """Whether the value is infinite."""

    @forwarded
    def is_finite(self) -> Many:
        """Whether the value is neither infinite nor NaN."""

    @forwarded
    def if_else(self, left: Any, right: Any, /) -> Many:
        """left where the condition is true, right where it is false, and null where it is null."""

    @forwarded
    def coalesce(self, *values: Any) -> Many:
        """The first of the values that is not null."""

    @forwarded
    def fill_null(self, fill_value: Any, /) -> Many:
        """The values, with each null replaced by the fill value, which is cast to their type."""

    @forwarded
    def case_when(self, *cases: Any) -> Many:
        """The case of the first condition that is true, or else the extra last case, or else null. cond is a struct of bools."""

    @forwarded
    def choose(self, *values: Any) -> Many:
        """The value whose place among the values, counted from 0, is the index. A null index gives a null."""

    @forwarded
    def min_element_wise(self, *args: Any, skip_nulls: bool = True, options: Any = ...) -> Many:
        """The least of the arguments in each row. NaN loses to every number.

        Parameters
        ----------
        skip_nulls
            Whether nulls are passed over. If not, any null gives a null.
        """

    @forwarded
    def max_element_wise(self, *args: Any, skip_nulls: bool = True, options: Any = ...) -> Many:
        """The greatest of the arguments in each row. NaN loses to every number.

        Parameters
        ----------
        skip_nulls
            Whether nulls are passed over. If not, any null gives a null.
        """

    @forwarded
    def cast(self, target_type: Any = ..., allow_int_overflow: bool = False, allow_time_truncate: bool = False, allow_time_overflow: bool = False, allow_decimal_truncate: bool = False, allow_float_truncate: bool = False, allow_invalid_utf8: bool = False, safe: bool = True, *, options: Any = ...) -> Many:
        """The values as another type. A value that would change is an error, unless an option allows it.

        Parameters
        ----------
        target_type
            The new type, such as "int8" or "timestamp[ms]".
        allow_int_overflow
            Whether an integer may wrap.
        allow_time_truncate
            Whether a time may lose a part of the new unit.
        allow_time_overflow
            Whether a time may wrap in a finer unit.
        allow_decimal_truncate
            Whether a decimal may lose digits.
        allow_float_truncate
            Whether a float may lose its fraction, and an integer be rounded.
        allow_invalid_utf8
            Whether a binary may become a string unchecked.
        safe
            False allows all of the above.
        """

    @forwarded
    def count(self, mode: Literal["only_valid", "only_null", "all"] = "only_valid", *, options: Any = ...) -> One:
        """The number of values.

        Parameters
        ----------
        mode
            Which values to count.
        """

    @forwarded
    def count_distinct(self, mode: Literal["only_valid", "only_null", "all"] = "only_valid", *, options: Any = ...) -> One:
        """The number of distinct values.

        Parameters
        ----------
        mode
            Which values to count.
        """

    @forwarded
    def sum(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The sum of the values. Integers are summed in 64 bits, and wrap on overflow.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def mean(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The mean of the values.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def min(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The smallest value. It is NaN only if all values are.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def max(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The largest value. It is NaN only if all values are.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def min_max(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The smallest and the largest value, as a struct.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def variance(self, ddof: int = 0, skip_nulls: bool = True, min_count: int = 0, *, options: Any = ...) -> One:
        """The variance of the values.

        Parameters
        ----------
        ddof
            What to take from the count in the divisor: 0 for a population, 1 for a sample.
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def stddev(self, ddof: int = 0, skip_nulls: bool = True, min_count: int = 0, *, options: Any = ...) -> One:
        """The standard deviation of the values.

        Parameters
        ----------
        ddof
            What to take from the count in the divisor: 0 for a population, 1 for a sample.
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def skew(self, skip_nulls: bool = True, biased: bool = True, min_count: int = 0, *, options: Any = ...) -> One:
        """The skewness of the values.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        biased
            Whether to give the population's value, not the estimate from a sample.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def kurtosis(self, skip_nulls: bool = True, biased: bool = True, min_count: int = 0, *, options: Any = ...) -> One:
        """The excess kurtosis of the values.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        biased
            Whether to give the population's value, not the estimate from a sample.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def correlation(self, y: Any, /, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """Pearson's correlation of the rows where both values are valid. It is NaN if either is constant.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def any(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """Whether some value is true. With skipNulls false, it is null if a null could change it.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def all(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """Whether every value is true. With skipNulls false, it is null if a null could change it.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def first(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The first value. With skipNulls false, it is that of the first row, even if null.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def last(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The last value. With skipNulls false, it is that of the last row, even if null.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def first_last(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The first and the last value, as a struct.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def one(self) -> Many:
        """One of the values, for each group. It is the first that is not null."""

    @forwarded
    def index(self, value: Any = ..., *, options: Any = ...) -> One:
        """The number of the first row that equals the value, or -1. Neither null nor NaN equals anything.

        Parameters
        ----------
        value
            What to find.
        """

    @forwarded
    def pivot_wider(self, pivot_values: Any, /, key_names: Any = ..., unexpected_key_behavior: Literal["ignore", "raise"] = "ignore", *, options: Any = ...) -> One:
        """A struct with a field for each key name, which holds the value of the row that has that key.

        Parameters
        ----------
        key_names
            The keys to make fields of.
        unexpected_key_behavior
            What to do with other keys.
        """

    @forwarded
    def product(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The product of the values. Integers are multiplied in 64 bits, and wrap on overflow.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def distinct(self, mode: Literal["only_valid", "only_null", "all"] = "only_valid", *, options: Any = ...) -> Many:
        """A list of the distinct values, for each group. They come in order of first appearance.

        Parameters
        ----------
        mode
            Which values to count.
        """

    @forwarded
    def mode(self, n: int = 1, skip_nulls: bool = True, min_count: int = 0, *, options: Any = ...) -> Many:
        """The most common values and their counts, as structs. Of equally common ones, the smallest comes first.

        Parameters
        ----------
        n
            How many to give.
        skip_nulls
            Whether to ignore nulls. If not, any null leaves no row.
        min_count
            With fewer valid values than this, there is no row.
        """

    @forwarded
    def filter(self, selection_filter: Any, /, null_selection_behavior: Literal["drop", "emit_null"] = "drop", *, options: Any = ...) -> Many:
        """The rows where the mask is true.

        Parameters
        ----------
        null_selection_behavior
            Whether a null in the mask drops its row or gives a null.
        """

    @forwarded
    def array_filter(self, selection_filter: Any, /, null_selection_behavior: Literal["drop", "emit_null"] = "drop", *, options: Any = ...) -> Many:
        """The rows where the mask is true.

        Parameters
        ----------
        null_selection_behavior
            Whether a null in the mask drops its row or gives a null.
        """

    @forwarded
    def take(self, indices: Any, /, boundscheck: bool = True, *, options: Any = ...) -> Many:
        """The rows at the given indices. A null index gives a null.

        Parameters
        ----------
        boundscheck
            Accepted for pyarrow's sake. Indices are always checked.
        """

    @forwarded
    def array_take(self, indices: Any, /, boundscheck: bool = True, *, options: Any = ...) -> Many:
        """The rows at the given indices. A null index gives a null.

        Parameters
        ----------
        boundscheck
            Accepted for pyarrow's sake. Indices are always checked.
        """

    @forwarded
    def drop_null(self) -> Many:
        """The values that are not null, or the rows of a table that hold no null."""

    @forwarded
    def indices_nonzero(self) -> Many:
        """The numbers of the rows that are not zero, false or null."""

    @forwarded
    def replace_with_mask(self, mask: Any, replacements: Any, /) -> Many:
        """The values, with the rows where the mask is true replaced in turn. A null in the mask gives a null."""

    @forwarded
    def inverse_permutation(self, max_index: int = -1, output_type: Any = ..., *, options: Any = ...) -> Many:
        """For each row number, the last position at which the indices hold it, or null if they do not.

        Parameters
        ----------
        max_index
            The last row of the result. If negative, it has as many rows as the indices.
        output_type
            An integer type. Default: that of the indices.
        """

    @forwarded
    def scatter(self, indices: Any, /, max_index: int = -1, *, options: Any = ...) -> Many:
        """Each value at the row that its index names. The last to name a row wins, and a row that none names is null.

        Parameters
        ----------
        max_index
            The last row of the result. If negative, it has as many rows as the indices.
        """

    @forwarded
    def sort_indices(self, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = ...) -> Many:
        """The row numbers that sort a column or a table. Equal rows keep their order.

        Parameters
        ----------
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        null_placement
            Where nulls and NaNs go, whatever the keys say.
        """

    @forwarded
    def array_sort_indices(self, order: Literal["ascending", "descending"] = "ascending", null_placement: Literal["at_start", "at_end"] = "at_end", *, options: Any = ...) -> Many:
        """The row numbers that sort a column. Equal rows keep their order.

        Parameters
        ----------
        order
            The direction.
        null_placement
            Where nulls and NaNs go.
        """

    @forwarded
    def select_k_unstable(self, k: int = ..., sort_keys: Any = ..., *, options: Any = ...) -> Many:
        """The numbers of the first k rows in sorted order. They are those that a stable sort would give.

        Parameters
        ----------
        k
            How many rows.
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        """

    @forwarded
    def partition_nth_indices(self, pivot: int = ..., null_placement: Literal["at_start", "at_end"] = "at_end", *, options: Any = ...) -> Many:
        """Row numbers with the pivot's row where a sort would put it, no larger value before it and no smaller one after.

        Parameters
        ----------
        pivot
            A place in the sorted order.
        null_placement
            Where nulls and NaNs go.
        """

    @forwarded
    def rank(self, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., tiebreaker: Literal["min", "max", "first", "dense"] = "first", *, options: Any = ...) -> Many:
        """Each row's place in the sorted order, from 1. SQL's RANK is the tiebreaker min.

        Parameters
        ----------
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        null_placement
            Where nulls and NaNs go, whatever the keys say.
        tiebreaker
            The rank that equal rows get.
        """

    @forwarded
    def rank_quantile(self, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = ...) -> Many:
        """The share of rows before each in order, with half of those equal to it.

        Parameters
        ----------
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        null_placement
            Where nulls and NaNs go, whatever the keys say.
        """

    @forwarded
    def rank_normal(self, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = ...) -> Many:
        """The standard normal value whose quantile is each row's rank_quantile.

        Parameters
        ----------
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        null_placement
            Where nulls and NaNs go, whatever the keys say.
        """

    @forwarded
    def row_number(self, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = ...) -> Many:
        """Each row's place in the stable sort, from 1, as SQL's ROW_NUMBER.

        Parameters
        ----------
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        null_placement
            Where nulls and NaNs go, whatever the keys say.
        """

    @forwarded
    def dense_rank(self, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = ...) -> Many:
        """Each value's place among the distinct values, from 1, as SQL's DENSE_RANK.

        Parameters
        ----------
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        null_placement
            Where nulls and NaNs go, whatever the keys say.
        """

    @forwarded
    def percent_rank(self, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = ...) -> Many:
        """The share of the other rows that come before each, as SQL's PERCENT_RANK.

        Parameters
        ----------
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        null_placement
            Where nulls and NaNs go, whatever the keys say.
        """

    @forwarded
    def cume_dist(self, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = ...) -> Many:
        """The share of rows that come before each or equal it, as SQL's CUME_DIST.

        Parameters
        ----------
        sort_keys
            Each key's column, order and null placement. A single column needs only an order.
        null_placement
            Where nulls and NaNs go, whatever the keys say.
        """

    @forwarded
    def search_sorted(self, needles: Any, /, side: Literal["left", "right"] = "left", *, options: Any = ...) -> Many:
        """Where each needle would go in values that ascend, with their nulls at one end. A null needle gives a null.

        Parameters
        ----------
        side
            Whether a needle goes before or after the values that equal it.
        """

    @forwarded
    def quantile(self, q: Any = ..., interpolation: Literal["linear", "lower", "higher", "nearest", "midpoint"] = "linear", skip_nulls: bool = True, min_count: int = 0, *, options: Any = ...) -> Many:
        """The exact quantile at each level. Nulls and NaNs do not count.

        Parameters
        ----------
        q
            The levels, from 0 to 1.
        interpolation
            What to give when a level falls between two values.
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def median(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The exact median. Nulls and NaNs do not count.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def approximate_median(self, skip_nulls: bool = True, min_count: int = 1, *, options: Any = ...) -> One:
        """The exact median. Nulls and NaNs do not count.

        Parameters
        ----------
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def tdigest(self, q: Any = ..., delta: int = 100, buffer_size: int = 500, skip_nulls: bool = True, min_count: int = 0, *, options: Any = ...) -> Many:
        """The quantile at each level of a t-digest that keeps every value, and so has no error.

        Parameters
        ----------
        q
            The levels, from 0 to 1.
        delta
            Accepted for pyarrow's sake. Nothing is compressed.
        buffer_size
            Accepted for pyarrow's sake.
        skip_nulls
            Whether to ignore nulls. If not, any null makes the result null.
        min_count
            With fewer valid values than this, the result is null.
        """

    @forwarded
    def winsorize(self, lower_limit: float = ..., upper_limit: float = ..., *, options: Any = ...) -> Many:
        """The values, with those outside two quantiles moved to them. Nulls and NaNs stay, and do not count.

        Parameters
        ----------
        lower_limit
            The level of the lower quantile.
        upper_limit
            The level of the upper quantile.
        """

    @forwarded
    def list(self) -> Many:
        """The values of each group as a list, in their order and with their nulls."""

    @forwarded
    def cumulative_sum(self, start: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """The sum of the values up to each row. Integers wrap on overflow.

        Parameters
        ----------
        start
            The value to start from.
        skip_nulls
            Whether to carry on past a null. If not, all rows from the first null on are null.
        """

    @forwarded
    def cumulative_prod(self, start: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """The product of the values up to each row. Integers wrap on overflow.

        Parameters
        ----------
        start
            The value to start from.
        skip_nulls
            Whether to carry on past a null. If not, all rows from the first null on are null.
        """

    @forwarded
    def cumulative_sum_checked(self, start: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """The sum of the values up to each row. Integer overflow is an error.

        Parameters
        ----------
        start
            The value to start from.
        skip_nulls
            Whether to carry on past a null. If not, all rows from the first null on are null.
        """

    @forwarded
    def cumulative_prod_checked(self, start: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """The product of the values up to each row. Integer overflow is an error.

        Parameters
        ----------
        start
            The value to start from.
        skip_nulls
            Whether to carry on past a null. If not, all rows from the first null on are null.
        """

    @forwarded
    def cumulative_min(self, start: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """The least of the values up to each row. NaNs are passed over.

        Parameters
        ----------
        start
            The value to start from.
        skip_nulls
            Whether to carry on past a null. If not, all rows from the first null on are null.
        """

    @forwarded
    def cumulative_max(self, start: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """The greatest of the values up to each row. NaNs are passed over.

        Parameters
        ----------
        start
            The value to start from.
        skip_nulls
            Whether to carry on past a null. If not, all rows from the first null on are null.
        """

    @forwarded
    def cumulative_mean(self, start: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """The mean of the values up to each row. The start is ignored.

        Parameters
        ----------
        start
            The value to start from.
        skip_nulls
            Whether to carry on past a null. If not, all rows from the first null on are null.
        """

    @forwarded
    def pairwise_diff(self, period: int = 1, *, options: Any = ...) -> Many:
        """Each value less the one a period before it. Integers wrap on overflow.

        Parameters
        ----------
        period
            How many rows back, or if negative, ahead.
        """

    @forwarded
    def pairwise_diff_checked(self, period: int = 1, *, options: Any = ...) -> Many:
        """Each value less the one a period before it. Integer overflow is an error.

        Parameters
        ----------
        period
            How many rows back, or if negative, ahead.
        """

    @forwarded
    def shift(self, periods: int = 1, fill_value: Any = ..., *, options: Any = ...) -> Many:
        """The value some rows before each row, or with negative periods, after it.

        Parameters
        ----------
        periods
            How many rows back, or if negative, ahead.
        fill_value
            The value of the rows that have no such row. Default: null.
        """

    @forwarded
    def fill_null_forward(self) -> Many:
        """The values, with each null replaced by the nearest value before it, if there is one."""

    @forwarded
    def fill_null_backward(self) -> Many:
        """The values, with each null replaced by the nearest value after it, if there is one."""

    @forwarded
    def rolling_sum(self, window: int = ..., min_periods: int | None = ..., *, options: Any = ...) -> Many:
        """The sum of each row's trailing window. Integers are summed in 64 bits, and wrap on overflow.

        Parameters
        ----------
        window
            How many rows each window has, ending with its own.
        min_periods
            With fewer valid values than this, the result is null. Default: the window.
        """

    @forwarded
    def rolling_mean(self, window: int = ..., min_periods: int | None = ..., *, options: Any = ...) -> Many:
        """The mean of each row's trailing window.

        Parameters
        ----------
        window
            How many rows each window has, ending with its own.
        min_periods
            With fewer valid values than this, the result is null. Default: the window.
        """

    @forwarded
    def rolling_min(self, window: int = ..., min_periods: int | None = ..., *, options: Any = ...) -> Many:
        """The least value of each row's trailing window. It is NaN only if all values are.

        Parameters
        ----------
        window
            How many rows each window has, ending with its own.
        min_periods
            With fewer valid values than this, the result is null. Default: the window.
        """

    @forwarded
    def rolling_max(self, window: int = ..., min_periods: int | None = ..., *, options: Any = ...) -> Many:
        """The greatest value of each row's trailing window. It is NaN only if all values are.

        Parameters
        ----------
        window
            How many rows each window has, ending with its own.
        min_periods
            With fewer valid values than this, the result is null. Default: the window.
        """

    @forwarded
    def unique(self) -> Many:
        """The distinct values, in order of first appearance. Null is one of them."""

    @forwarded
    def value_counts(self) -> Many:
        """The distinct values and how often each occurs, as structs in order of first appearance."""

    @forwarded
    def dictionary_encode(self, null_encoding: Literal["encode", "mask"] = "mask", *, options: Any = ...) -> Many:
        """The column as int32 indices into its distinct values. A dictionary column stays as it is.

        Parameters
        ----------
        null_encoding
            Whether a null becomes a value of the dictionary or a null index.
        """

    @forwarded
    def dictionary_decode(self) -> Many:
        """The values that a dictionary column's indices stand for. Other columns stay as they are."""

    @forwarded
    def is_in(self, value_set: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """Whether the value is in the set.

        Parameters
        ----------
        value_set
            The values to look among.
        skip_nulls
            Whether a null is never found, even if the set has one.
        """

    @forwarded
    def is_in_meta_binary(self, value_set: Any, /) -> Many:
        """is_in, with the set as an argument."""

    @forwarded
    def index_in(self, value_set: Any = ..., skip_nulls: bool = False, *, options: Any = ...) -> Many:
        """Where the value first occurs in the set, or null.

        Parameters
        ----------
        value_set
            The values to look among.
        skip_nulls
            Whether a null is never found, even if the set has one.
        """

    @forwarded
    def index_in_meta_binary(self, value_set: Any, /) -> Many:
        """index_in, with the set as an argument."""

    @forwarded
    def hash32(self) -> Many:
        """MurmurHash3 x86_32 of the bytes, with seed 0."""

    @forwarded
    def hash64(self) -> Many:
        """MurmurHash3's fmix64 of the value's bits xor 0x9e3779b97f4a7c15. All NaNs hash alike, as do both zeros."""

    @forwarded
    def binary_length(self) -> Many:
        """The number of bytes."""

    @forwarded
    def utf8_length(self) -> Many:
        """The number of characters."""

    @forwarded
    def string_is_ascii(self) -> Many:
        """Whether the string has only ASCII."""

    @forwarded
    def ascii_is_alpha(self) -> Many:
        """Whether the string is not empty and has only letters. Only ASCII characters count as such."""

    @forwarded
    def ascii_is_alnum(self) -> Many:
        """Whether the string is not empty and has only letters and numerals. Only ASCII characters count as such."""

    @forwarded
    def ascii_is_decimal(self) -> Many:
        """Whether the string is not empty and has only decimal digits. Only ASCII characters count as such."""

    @forwarded
    def ascii_is_space(self) -> Many:
        """Whether the string is not empty and has only white space. Only ASCII characters count as such."""

    @forwarded
    def ascii_is_printable(self) -> Many:
        """Whether the string has only printable characters. Only ASCII characters count as such."""

    @forwarded
    def ascii_is_lower(self) -> Many:
        """Whether the string has cased letters, all in lower case. Only ASCII characters count as such."""

    @forwarded
    def ascii_is_upper(self) -> Many:
        """Whether the string has cased letters, all in upper case. Only ASCII characters count as such."""

    @forwarded
    def ascii_is_title(self) -> Many:
        """Whether each run of cased letters, of which there are some, has one capital, first. Only ASCII characters count as such."""

    @forwarded
    def utf8_is_alpha(self) -> Many:
        """Whether the string is not empty and has only letters."""

    @forwarded
    def utf8_is_alnum(self) -> Many:
        """Whether the string is not empty and has only letters and numerals."""

    @forwarded
    def utf8_is_decimal(self) -> Many:
        """Whether the string is not empty and has only decimal digits."""

    @forwarded
    def utf8_is_space(self) -> Many:
        """Whether the string is not empty and has only white space."""

    @forwarded
    def utf8_is_digit(self) -> Many:
        """Whether the string is not empty and has only digits."""

    @forwarded
    def utf8_is_numeric(self) -> Many:
        """Whether the string is not empty and has only numerals."""

    @forwarded
    def utf8_is_printable(self) -> Many:
        """Whether the string has only printable characters."""

    @forwarded
    def utf8_is_lower(self) -> Many:
        """Whether the string has cased letters, all in lower case."""

    @forwarded
    def utf8_is_upper(self) -> Many:
        """Whether the string has cased letters, all in upper case."""

    @forwarded
    def utf8_is_title(self) -> Many:
        """Whether each run of cased letters, of which there are some, has one capital, first."""

    @forwarded
    def ascii_upper(self) -> Many:
        """In upper case. Only ASCII letters change."""

    @forwarded
    def ascii_lower(self) -> Many:
        """In lower case. Only ASCII letters change."""

    @forwarded
    def ascii_swapcase(self) -> Many:
        """With upper and lower case exchanged. Only ASCII letters change."""

    @forwarded
    def ascii_capitalize(self) -> Many:
        """With the first character in upper case and the rest in lower. Only ASCII letters change."""

    @forwarded
    def ascii_title(self) -> Many:
        """With each run of cased letters capitalised. Only ASCII letters change."""

    @forwarded
    def utf8_upper(self) -> Many:
        """In upper case. Each character maps to one character."""

    @forwarded
    def utf8_lower(self) -> Many:
        """In lower case. Each character maps to one character."""

    @forwarded
    def utf8_swapcase(self) -> Many:
        """With upper and lower case exchanged. Each character maps to one character."""

    @forwarded
    def utf8_capitalize(self) -> Many:
        """With the first character in upper case and the rest in lower. Each character maps to one character."""

    @forwarded
    def utf8_title(self) -> Many:
        """With each run of cased letters capitalised. Each character maps to one character."""

    @forwarded
    def utf8_normalize(self, form: Literal["NFC", "NFKC", "NFD", "NFKD"] = ..., *, options: Any = ...) -> Many:
        """In a normal form of Unicode.

        Parameters
        ----------
        form
            The form.
        """

    @forwarded
    def ascii_trim(self, characters: str | bytes = ..., *, options: Any = ...) -> Many:
        """Without the given bytes at both ends.

        Parameters
        ----------
        characters
            The characters to remove.
        """

    @forwarded
    def ascii_trim_whitespace(self) -> Many:
        """Without ASCII white space at both ends."""

    @forwarded
    def ascii_ltrim(self, characters: str | bytes = ..., *, options: Any = ...) -> Many:
        """Without the given bytes at the start.

        Parameters
        ----------
        characters
            The characters to remove.
        """

    @forwarded
    def ascii_ltrim_whitespace(self) -> Many:
        """Without ASCII white space at the start."""

    @forwarded
    def ascii_rtrim(self, characters: str | bytes = ..., *, options: Any = ...) -> Many:
        """Without the given bytes at the end.

        Parameters
        ----------
        characters
            The characters to remove.
        """

    @forwarded
    def ascii_rtrim_whitespace(self) -> Many:
        """Without ASCII white space at the end."""

    @forwarded
    def utf8_trim(self, characters: str | bytes = ..., *, options: Any = ...) -> Many:
        """Without the given characters at both ends.

        Parameters
        ----------
        characters
            The characters to remove.
        """

    @forwarded
    def utf8_trim_whitespace(self) -> Many:
        """Without white space at both ends."""

    @forwarded
    def utf8_ltrim(self, characters: str | bytes = ..., *, options: Any = ...) -> Many:
        """Without the given characters at the start.

        Parameters
        ----------
        characters
            The characters to remove.
        """

    @forwarded
    def utf8_ltrim_whitespace(self) -> Many:
        """Without white space at the start."""

    @forwarded
    def utf8_rtrim(self, characters: str | bytes = ..., *, options: Any = ...) -> Many:
        """Without the given characters at the end.

        Parameters
        ----------
        characters
            The characters to remove.
        """

    @forwarded
    def utf8_rtrim_whitespace(self) -> Many:
        """Without white space at the end."""

    @forwarded
    def ascii_lpad(self, width: int = ..., padding: str | bytes = " ", lean_left_on_odd_padding: bool = True, *, options: Any = ...) -> Many:
        """Padded at the start to a number of bytes.

        Parameters
        ----------
        width
            The length to reach.
        padding
            The character to add.
        lean_left_on_odd_padding
            When centring, whether an odd character goes at the end, or else the start.
        """

    @forwarded
    def ascii_rpad(self, width: int = ..., padding: str | bytes = " ", lean_left_on_odd_padding: bool = True, *, options: Any = ...) -> Many:
        """Padded at the end to a number of bytes.

        Parameters
        ----------
        width
            The length to reach.
        padding
            The character to add.
        lean_left_on_odd_padding
            When centring, whether an odd character goes at the end, or else the start.
        """

    @forwarded
    def ascii_center(self, width: int = ..., padding: str | bytes = " ", lean_left_on_odd_padding: bool = True, *, options: Any = ...) -> Many:
        """Padded at both ends to a number of bytes.

        Parameters
        ----------
        width
            The length to reach.
        padding
            The character to add.
        lean_left_on_odd_padding
            When centring, whether an odd character goes at the end, or else the start.
        """

    @forwarded
    def utf8_lpad(self, width: int = ..., padding: str | bytes = " ", lean_left_on_odd_padding: bool = True, *, options: Any = ...) -> Many:
        """Padded at the start to a number of characters.

        Parameters
        ----------
        width
            The length to reach.
        padding
            The character to add.
        lean_left_on_odd_padding
            When centring, whether an odd character goes at the end, or else the start.
        """

    @forwarded
    def utf8_rpad(self, width: int = ..., padding: str | bytes = " ", lean_left_on_odd_padding: bool = True, *, options: Any = ...) -> Many:
        """Padded at the end to a number of characters.

        Parameters
        ----------
        width
            The length to reach.
        padding
            The character to add.
        lean_left_on_odd_padding
            When centring, whether an odd character goes at the end, or else the start.
        """

    @forwarded
    def utf8_center(self, width: int = ..., padding: str | bytes = " ", lean_left_on_odd_padding: bool = True, *, options: Any = ...) -> Many:
        """Padded at both ends to a number of characters.

        Parameters
        ----------
        width
            The length to reach.
        padding
            The character to add.
        lean_left_on_odd_padding
            When centring, whether an odd character goes at the end, or else the start.
        """

    @forwarded
    def utf8_zero_fill(self, width: int = ..., padding: str | bytes = "0", *, options: Any = ...) -> Many:
        """Padded at the start, after any sign, to a number of characters.

        Parameters
        ----------
        width
            The length to reach.
        padding
            The character to add.
        """

    @forwarded
    def utf8_slice_codeunits(self, start: int = ..., stop: int | None = ..., step: int = 1, *, options: Any = ...) -> Many:
        """The characters from start up to stop, as Python slices.

        Parameters
        ----------
        start
            Where it starts. A negative position counts from the end.
        stop
            Where it stops. By default, at the end that it moves towards.
        step
            How far apart the ones taken are. A negative step goes backwards.
        """

    @forwarded
    def binary_slice(self, start: int = ..., stop: int | None = ..., step: int = 1, *, options: Any = ...) -> Many:
        """The bytes from start up to stop, as Python slices.

        Parameters
        ----------
        start
            Where it starts. A negative position counts from the end.
        stop
            Where it stops. By default, at the end that it moves towards.
        step
            How far apart the ones taken are. A negative step goes backwards.
        """

    @forwarded
    def utf8_replace_slice(self, start: int = ..., stop: int = ..., replacement: str | bytes = ..., *, options: Any = ...) -> Many:
        """With the characters from start up to stop replaced.

        Parameters
        ----------
        start
            Where it starts. A negative position counts from the end.
        stop
            Where it stops.
        replacement
            What takes its place.
        """

    @forwarded
    def binary_replace_slice(self, start: int = ..., stop: int = ..., replacement: str | bytes = ..., *, options: Any = ...) -> Many:
        """With the bytes from start up to stop replaced.

        Parameters
        ----------
        start
            Where it starts. A negative position counts from the end.
        stop
            Where it stops.
        replacement
            What takes its place.
        """

    @forwarded
    def ascii_reverse(self) -> Many:
        """The characters, which must be ASCII, in reverse order."""

    @forwarded
    def utf8_reverse(self) -> Many:
        """The code points in reverse order."""

    @forwarded
    def binary_reverse(self) -> Many:
        """The bytes in reverse order."""

    @forwarded
    def binary_join_element_wise(self, *strings: Any, null_handling: Literal["emit_null", "skip", "replace"] = "emit_null", null_replacement: str | bytes = "", options: Any = ...) -> Many:
        """Each row's strings end to end, with the last argument between them.

        Parameters
        ----------
        null_handling
            Whether a null makes the result null, is left out, or is replaced.
        null_replacement
            What replaces a null.
        """

    @forwarded
    def binary_join(self, separator: Any, /) -> Many:
        """Each list's strings end to end, with the separator between them. A null among them makes the result null."""

    @forwarded
    def binary_repeat(self, num_repeats: Any, /) -> Many:
        """Each string repeated so many times."""

    @forwarded
    def match_substring(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """Whether the text occurs.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def match_substring_regex(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """Whether the regular expression occurs.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def find_substring(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """The byte at which the text first occurs, or -1.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def find_substring_regex(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """The byte at which the regular expression first occurs, or -1.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def count_substring(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """How often the text occurs, without overlaps.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def count_substring_regex(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """How often the regular expression occurs, without overlaps.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def starts_with(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """Whether the string starts with the text.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def ends_with(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """Whether the string ends with the text.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def match_like(self, pattern: str | bytes = ..., ignore_case: bool = False, *, options: Any = ...) -> Many:
        """Whether the whole string fits an SQL LIKE pattern: % for any characters, _ for one, \\ to escape.

        Parameters
        ----------
        pattern
            What to look for.
        ignore_case
            Whether letters match in either case.
        """

    @forwarded
    def replace_substring(self, pattern: str | bytes = ..., replacement: str | bytes = ..., max_replacements: int | None = ..., *, options: Any = ...) -> Many:
        """With the occurrences of a text replaced.

        Parameters
        ----------
        pattern
            What to look for.
        replacement
            What takes its place.
        max_replacements
            How many matches of each row to replace, at most.
        """

    @forwarded
    def replace_substring_regex(self, pattern: str | bytes = ..., replacement: str | bytes = ..., max_replacements: int | None = ..., *, options: Any = ...) -> Many:
        """With the matches of a regular expression replaced. In the replacement, \\1 stands for the first group.

        Parameters
        ----------
        pattern
            What to look for.
        replacement
            What takes its place.
        max_replacements
            How many matches of each row to replace, at most.
        """

    @forwarded
    def extract_regex(self, pattern: str | bytes = ..., *, options: Any = ...) -> Many:
        """A struct of the named groups of the first match.

        Parameters
        ----------
        pattern
            What to look for.
        """

    @forwarded
    def extract_regex_span(self, pattern: str | bytes = ..., *, options: Any = ...) -> Many:
        """A struct of the start and the length, in bytes, of each named group of the first match.

        Parameters
        ----------
        pattern
            What to look for.
        """

    @forwarded
    def ascii_split_whitespace(self, max_splits: int | None = ..., reverse: bool = False, *, options: Any = ...) -> Many:
        """A list of the pieces between runs of ASCII white space.

        Parameters
        ----------
        max_splits
            How many cuts to make in each row, at most.
        reverse
            Whether to make the cuts from the end.
        """

    @forwarded
    def utf8_split_whitespace(self, max_splits: int | None = ..., reverse: bool = False, *, options: Any = ...) -> Many:
        """A list of the pieces between runs of white space.

        Parameters
        ----------
        max_splits
            How many cuts to make in each row, at most.
        reverse
            Whether to make the cuts from the end.
        """

    @forwarded
    def split_pattern(self, pattern: str | bytes = ..., max_splits: int | None = ..., reverse: bool = False, *, options: Any = ...) -> Many:
        """A list of the pieces between the occurrences of a text.

        Parameters
        ----------
        pattern
            Where to cut.
        max_splits
            How many cuts to make in each row, at most.
        reverse
            Whether to make the cuts from the end.
        """

    @forwarded
    def split_pattern_regex(self, pattern: str | bytes = ..., max_splits: int | None = ..., reverse: bool = False, *, options: Any = ...) -> Many:
        """A list of the pieces between the matches of a regular expression. Empty matches cut nothing. No `reverse`, as in pyarrow.

        Parameters
        ----------
        pattern
            Where to cut.
        max_splits
            How many cuts to make in each row, at most.
        reverse
            Whether to make the cuts from the end.
        """

    @forwarded
    def year(self) -> Many:
        """The year."""

    @forwarded
    def quarter(self) -> Many:
        """The quarter, from 1 to 4."""

    @forwarded
    def month(self) -> Many:
        """The month, from 1 to 12."""

    @forwarded
    def day(self) -> Many:
        """The day of the month."""

    @forwarded
    def day_of_year(self) -> Many:
        """The day of the year, from 1."""

    @forwarded
    def is_leap_year(self) -> Many:
        """Whether the year has 366 days."""

    @forwarded
    def iso_year(self) -> Many:
        """The year of the week's Thursday."""

    @forwarded
    def us_year(self) -> Many:
        """The year of the Wednesday of a week that starts on Sunday."""

    @forwarded
    def iso_week(self) -> Many:
        """The week of the ISO year, from 1 to 53."""

    @forwarded
    def us_week(self) -> Many:
        """The week of the US year, from 1 to 53."""

    @forwarded
    def hour(self) -> Many:
        """The hour, from 0 to 23."""

    @forwarded
    def minute(self) -> Many:
        """The minute of the hour."""

    @forwarded
    def second(self) -> Many:
        """The second of the minute."""

    @forwarded
    def millisecond(self) -> Many:
        """The millisecond of the second."""

    @forwarded
    def microsecond(self) -> Many:
        """The microsecond of the millisecond."""

    @forwarded
    def nanosecond(self) -> Many:
        """The nanosecond of the microsecond."""

    @forwarded
    def subsecond(self) -> Many:
        """The fraction of the second."""

    @forwarded
    def year_month_day(self) -> Many:
        """A struct of year, month and day."""

    @forwarded
    def iso_calendar(self) -> Many:
        """A struct of the ISO year, week and day of the week."""

    @forwarded
    def day_of_week(self, count_from_zero: bool = True, week_start: int = 1, *, options: Any = ...) -> Many:
        """The day of the week, by default from 0 for Monday.

        Parameters
        ----------
        count_from_zero
            Whether the week's first day is 0, or else 1.
        week_start
            The week's first day, from 1 for Monday to 7 for Sunday.
        """

    @forwarded
    def week(self, week_starts_monday: bool = True, count_from_zero: bool = False, first_week_is_fully_in_year: bool = False, *, options: Any = ...) -> Many:
        """The week of the year, by default the ISO one.

        Parameters
        ----------
        week_starts_monday
            Whether weeks start on Monday, or else on Sunday.
        count_from_zero
            Whether days before the first week are in week 0, or else in last year's.
        first_week_is_fully_in_year
            Whether the first week has all its days in January, or else most.
        """

    @forwarded
    def years_between(self, end: Any, /) -> Many:
        """How many year boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def quarters_between(self, end: Any, /) -> Many:
        """How many quarter boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def months_between(self, end: Any, /) -> Many:
        """How many month boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def weeks_between(self, end: Any, /, count_from_zero: bool = True, week_start: int = 1, *, options: Any = ...) -> Many:
        """How many week boundaries lie between start and end, on their zone's clock.

        Parameters
        ----------
        count_from_zero
            Whether the week's first day is 0, or else 1.
        week_start
            The week's first day, from 1 for Monday to 7 for Sunday.
        """

    @forwarded
    def days_between(self, end: Any, /) -> Many:
        """How many day boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def hours_between(self, end: Any, /) -> Many:
        """How many hour boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def minutes_between(self, end: Any, /) -> Many:
        """How many minute boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def seconds_between(self, end: Any, /) -> Many:
        """How many second boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def milliseconds_between(self, end: Any, /) -> Many:
        """How many millisecond boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def microseconds_between(self, end: Any, /) -> Many:
        """How many microsecond boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def nanoseconds_between(self, end: Any, /) -> Many:
        """How many nanosecond boundaries lie between start and end, on their zone's clock."""

    @forwarded
    def month_interval_between(self, end: Any, /) -> Many:
        """The difference of the months, as an interval."""

    @forwarded
    def day_time_interval_between(self, end: Any, /) -> Many:
        """The differences of the days and of the times of day, as an interval."""

    @forwarded
    def month_day_nano_interval_between(self, end: Any, /) -> Many:
        """The differences of the months, the days of the month and the times of day, as an interval."""

    @forwarded
    def add_interval(self, interval: Any, /) -> Many:
        """Moves by months, to a shorter month's last day if need be, and by days on the zone's clock; then by elapsed time."""

    @forwarded
    def floor_temporal(self, multiple: int = 1, unit: Literal["nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"] = "day", week_starts_monday: bool = True, ceil_is_strictly_greater: bool = False, calendar_based_origin: bool = False, *, options: Any = ...) -> Many:
        """The last point of a grid on the zone's clock that is not later.

        Parameters
        ----------
        multiple
            How many units lie between the points of the grid.
        unit
            The unit.
        week_starts_monday
            Whether weeks start on Monday, or else on Sunday.
        ceil_is_strictly_greater
            Whether the ceiling of a point on the grid is the next one.
        calendar_based_origin
            Whether the grid starts afresh with each next larger unit, or else in 1970.
        """

    @forwarded
    def ceil_temporal(self, multiple: int = 1, unit: Literal["nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"] = "day", week_starts_monday: bool = True, ceil_is_strictly_greater: bool = False, calendar_based_origin: bool = False, *, options: Any = ...) -> Many:
        """The first point of a grid on the zone's clock that is not earlier.

        Parameters
        ----------
        multiple
            How many units lie between the points of the grid.
        unit
            The unit.
        week_starts_monday
            Whether weeks start on Monday, or else on Sunday.
        ceil_is_strictly_greater
            Whether the ceiling of a point on the grid is the next one.
        calendar_based_origin
            Whether the grid starts afresh with each next larger unit, or else in 1970.
        """

    @forwarded
    def round_temporal(self, multiple: int = 1, unit: Literal["nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"] = "day", week_starts_monday: bool = True, ceil_is_strictly_greater: bool = False, calendar_based_origin: bool = False, *, options: Any = ...) -> Many:
        """The nearest point of a grid on the zone's clock; the later one at a tie.

        Parameters
        ----------
        multiple
            How many units lie between the points of the grid.
        unit
            The unit.
        week_starts_monday
            Whether weeks start on Monday, or else on Sunday.
        ceil_is_strictly_greater
            Whether the ceiling of a point on the grid is the next one.
        calendar_based_origin
            Whether the grid starts afresh with each next larger unit, or else in 1970.
        """

    @forwarded
    def assume_timezone(self, timezone: str | bytes = ..., ambiguous: Literal["raise", "earliest", "latest"] = "raise", nonexistent: Literal["raise", "earliest", "latest"] = "raise", *, options: Any = ...) -> Many:
        """The instants at which a zone's clocks show these times.

        Parameters
        ----------
        timezone
            A name such as "Europe/Paris", or an offset such as "+05:30".
        ambiguous
            What to do with a time that the clocks show twice.
        nonexistent
            What to do with a time that they skip.
        """

    @forwarded
    def local_timestamp(self) -> Many:
        """What the zone's clocks show at each instant, as a timestamp without a zone."""

    @forwarded
    def to_timezone(self, timezone: str | bytes = ..., *, options: Any = ...) -> Many:
        """The same instants, shown in another zone.

        Parameters
        ----------
        timezone
            A name such as "Europe/Paris", or an offset such as "+05:30".
        """

    @forwarded
    def is_dst(self) -> Many:
        """Whether the zone is on daylight saving time."""

    @forwarded
    def utc_offset(self) -> Many:
        """The seconds by which the zone's clocks are ahead of UTC."""

    @forwarded
    def strftime(self, format: str | bytes = "%Y-%m-%dT%H:%M:%S", locale: str | bytes = "C", *, options: Any = ...) -> Many:
        """Dates and times as text, on their zone's clock. %S has the decimals of the unit. Only the C locale.

        Parameters
        ----------
        format
            As in C's strftime.
        locale
            Only "C".
        """

    @forwarded
    def strptime(self, format: str | bytes = ..., unit: Literal["s", "ms", "us", "ns"] = ..., error_is_null: bool = False, *, options: Any = ...) -> Many:
        """Timestamps from text, all of which must fit the format. With %z they are in UTC. Only the C locale.

        Parameters
        ----------
        format
            As in C's strptime.
        unit
            The unit of the result.
        error_is_null
            Whether a text that does not fit gives a null, or else an error.
        """

    @forwarded
    def list_value_length(self) -> Many:
        """The number of items."""

    @forwarded
    def list_element(self, index: Any, /) -> Many:
        """Each list's item at an index, which every list must reach."""

    @forwarded
    def list_slice(self, start: int = ..., stop: int | None = ..., step: int = 1, return_fixed_size_list: bool | None = ..., *, options: Any = ...) -> Many:
        """Each list's items from start up to stop.

        Parameters
        ----------
        start
            The first item to take, from 0.
        stop
            The item to stop before. By default, the end.
        step
            How far apart the items taken are.
        return_fixed_size_list
            Whether to give a fixed-size list, padded with nulls. By default, as the input is.
        """

    @forwarded
    def list_flatten(self, recursive: bool = False, *, options: Any = ...) -> Many:
        """The items of all lists that are not null, end to end.

        Parameters
        ----------
        recursive
            Whether to flatten lists of lists too.
        """

    @forwarded
    def list_parent_indices(self) -> Many:
        """For each item that list_flatten gives, the row of its list."""

    @forwarded
    def list_contains(self, value: Any, /) -> Many:
        """Whether each list has the value among its items. A null matches a null, and a NaN a NaN."""

    @forwarded
    def map_lookup(self, query_key: Any = ..., occurrence: Literal["first", "last", "all"] = ..., *, options: Any = ...) -> Many:
        """Each map's value for a key, or null if it has none.

        Parameters
        ----------
        query_key
            The key.
        occurrence
            Which value to give where the key repeats, or a list of all.
        """

    @forwarded
    def make_struct(self, *args: Any, field_names: Any = ..., field_nullability: Any = ..., field_metadata: Any = ..., options: Any = ...) -> Many:
        """A struct of the arguments, without a copy.

        Parameters
        ----------
        field_names
            The members' names. By default, their positions.
        field_nullability
            Whether each may hold nulls.
        field_metadata
            Each one's metadata.
        """

    @forwarded
    def struct_field(self, indices: Any = ..., *, options: Any = ...) -> Many:
        """A member of a struct or union. It is null where the struct is, or where the union holds another.

        Parameters
        ----------
        indices
            The member's name or position, or a path of them.
        """

    @forwarded
    def run_end_encode(self, run_end_type: Any = "int32", *, options: Any = ...) -> Many:
        """The same values, with each run of equal neighbours stored once.

        Parameters
        ----------
        run_end_type
            The type of the runs' ends.
        """

    @forwarded
    def run_end_decode(self) -> Many:
        """The plain values of a run-end encoded column."""

    @forwarded
    def eq(self, other: Any) -> Many:
        """Whether it equals `other`. NaN equals NaN, and a null on either side gives null.

        Parameters
        ----------
        other
            The value to compare with.
        """

    @forwarded
    def ne(self, other: Any) -> Many:
        """Whether it differs from `other`. A null on either side gives null, so a filter drops that row.

        Parameters
        ----------
        other
            The value to compare with.
        """

    @forwarded
    def gt(self, other: Any) -> Many:
        """Whether it is greater than `other`. NaN is greater than every number.

        Parameters
        ----------
        other
            The value to compare with.
        """

    @forwarded
    def ge(self, other: Any) -> Many:
        """Whether it is greater than or equal to `other`. NaN is greater than every number.

        Parameters
        ----------
        other
            The value to compare with.
        """

    @forwarded
    def lt(self, other: Any) -> Many:
        """Whether it is less than `other`.

        Parameters
        ----------
        other
            The value to compare with.
        """

    @forwarded
    def le(self, other: Any) -> Many:
        """Whether it is less than or equal to `other`.

        Parameters
        ----------
        other
            The value to compare with.
        """

    @forwarded
    def is_between(self, lower_bound: Any, upper_bound: Any, closed: Literal["both", "left", "right", "none"] = "both") -> Many:
        """Whether it lies between two bounds. A string names a column, so write text as `bh.lit("text")`.

        Parameters
        ----------
        lower_bound
            The lower bound.
        upper_bound
            The upper bound.
        closed
            Which ends belong to the interval.
        """

    @forwarded
    def not_(self) -> Many:
        """Whether the condition is false. A null stays null."""

    @forwarded
    def is_not_null(self) -> Many:
        """Whether it has a value."""

    @forwarded
    def sub(self, other: Any) -> Many:
        """The difference. Integers wrap on overflow.

        Parameters
        ----------
        other
            The right operand.
        """

    @forwarded
    def mul(self, other: Any) -> Many:
        """The product. Integers wrap on overflow.

        Parameters
        ----------
        other
            The right operand.
        """

    @forwarded
    def truediv(self, other: Any) -> Many:
        """The quotient, which for integers is a float64: 90 by 60 is 1.5. A zero divisor then gives an infinity or NaN.

        Parameters
        ----------
        other
            The right operand.
        """

    @forwarded
    def floordiv(self, other: Any) -> Many:
        """The quotient rounded down: -90 by 60 is -2. For integers, a zero divisor gives null.

        Parameters
        ----------
        other
            The right operand.
        """

    @forwarded
    def clip(self, lower_bound: Any = ..., upper_bound: Any = ...) -> Many:
        """The values, with those outside the bounds moved to them. A null bound is no bound, and the type stays as it is.

        Parameters
        ----------
        lower_bound
            The lower bound.
        upper_bound
            The upper bound.
        """

    @forwarded
    def replace(self, old: Any, new: Any = ...) -> Many:
        """Replaces whole values by others of the same type, and keeps the rest. Give a mapping, or the old and the new values.
        To replace a part of a text, use `replace_substring`.

        Parameters
        ----------
        old
            A mapping, or the values to replace.
        new
            What replaces them.
        """

    @forwarded
    def replace_strict(self, old: Any, new: Any = ..., default: Any = ..., return_dtype: Any = ...) -> Many:
        """Replaces every value, perhaps by one of another type. Without a `default`, a value that nothing replaces is an error.

        Parameters
        ----------
        old
            A mapping, or the values to replace.
        new
            What replaces them.
        default
            The value of the rows that nothing replaces.
        return_dtype
            The result's type.
        """

    @forwarded
    def cut(self, breaks: Any, labels: Any = ..., left_closed: bool = False) -> Many:
        """The bin of each number, as an ordered categorical. There is one bin more than there are breaks.

        Parameters
        ----------
        breaks
            The edges between the bins.
        labels
            A name for each bin.
        left_closed
            Whether a value on an edge goes to the bin above it.
        """

    @forwarded
    def qcut(self, quantiles: Any, labels: Any = ..., left_closed: bool = False, allow_duplicates: bool = False) -> Many:
        """The bin of each number, where the edges are quantiles. Give the number of bins, or the levels of their edges.

        Parameters
        ----------
        quantiles
            The number of bins, or the levels of their edges.
        labels
            A name for each bin.
        left_closed
            Whether a value on an edge goes to the bin above it.
        allow_duplicates
            Whether two edges may be equal.
        """

    @forwarded
    def contains(self, pattern: Any, literal: bool | None = ...) -> Many:
        """Whether a regular expression matches somewhere in the text. For a list, whether it has this item.

        Parameters
        ----------
        pattern
            What to look for.
        literal
            Whether a string is plain text, and not a regular expression.
        """

    @forwarded
    def split(self, by: Any, literal: bool | None = ...) -> Many:
        """A list of the pieces between the occurrences of a text or the matches of a RegExp.

        Parameters
        ----------
        by
            Where to cut.
        literal
            Whether a string is plain text, and not a regular expression.
        """

    @forwarded
    def list_get(self, index: Any, null_on_oob: bool = False) -> Many:
        """Each list's item at an index, which counts from the end if it is negative.

        Parameters
        ----------
        index
            The item's place.
        null_on_oob
            Whether a list that is too short gives null.
        """

    @forwarded
    def offset_by(self, by: Any) -> Many:
        """The date or time moved by an interval, such as "90d", "-1mo" or "1h30m". Days and months follow the zone's calendar.

        Parameters
        ----------
        by
            An interval, such as "90d".
        """

    @forwarded
    def cum_sum(self, reverse: bool = False) -> Many:
        """The sum up to each row. A null stays null, and the sum goes on after it. Integers are summed in 64 bits.

        Parameters
        ----------
        reverse
            Whether to run from the last row to the first.
        """

    @forwarded
    def cum_prod(self, reverse: bool = False) -> Many:
        """The product up to each row. A null stays null. Integers are multiplied in 64 bits, and decimals as float64.

        Parameters
        ----------
        reverse
            Whether to run from the last row to the first.
        """

    @forwarded
    def cum_min(self, reverse: bool = False) -> Many:
        """The least value up to each row. A null stays null, and NaNs are passed over.

        Parameters
        ----------
        reverse
            Whether to run from the last row to the first.
        """

    @forwarded
    def cum_max(self, reverse: bool = False) -> Many:
        """The greatest value up to each row. A null stays null, and NaNs are passed over.

        Parameters
        ----------
        reverse
            Whether to run from the last row to the first.
        """

    @forwarded
    def cum_count(self, reverse: bool = False) -> Many:
        """The number of values up to each row that are not null.

        Parameters
        ----------
        reverse
            Whether to run from the last row to the first.
        """

    @forwarded
    def ewm_mean(self, com: float | None = ..., span: float | None = ..., half_life: float | None = ..., alpha: float | None = ..., adjust: bool = True, min_samples: int = 1, ignore_nulls: bool = False) -> Many:
        """The mean up to each row, with weights that fall exponentially with a value's age. A null stays null.

        Parameters
        ----------
        com
            How fast the weights fall.
        span
            How fast the weights fall.
        half_life
            How fast the weights fall.
        alpha
            How fast the weights fall.
        adjust
            Whether to divide by the sum of the weights so far.
        min_samples
            Until this many values have come, the result is null.
        ignore_nulls
            Whether the earlier values keep their weights across a null.
        """

    @forwarded
    def rolling_std(self, window_size: int, min_samples: int | None = ..., center: bool = False, ddof: int = 1) -> Many:
        """The standard deviation of each row's last `window_size` rows.

        Parameters
        ----------
        window_size
            It is a number of rows. For a span of time, write rollingStdBy("date", "7d").
        min_samples
            With fewer values than this that are not null, the result is null.
        center
            Whether a row lies in the middle of its window.
        ddof
            What is taken from the count to give the divisor.
        """

    @forwarded
    def rolling_var(self, window_size: int, min_samples: int | None = ..., center: bool = False, ddof: int = 1) -> Many:
        """The variance of each row's last `window_size` rows.

        Parameters
        ----------
        window_size
            It is a number of rows. For a span of time, write rollingVarBy("date", "7d").
        min_samples
            With fewer values than this that are not null, the result is null.
        center
            Whether a row lies in the middle of its window.
        ddof
            What is taken from the count to give the divisor.
        """

    @forwarded
    def rolling_sum_by(self, by: Any, window_size: Any, min_samples: int = 0, closed: Literal["both", "left", "right", "none"] = "right") -> Many:
        """The sum over the rows whose time in `by` lies within an interval, such as "7d", up to the row's own.

        Parameters
        ----------
        by
            The column of times.
        window_size
            An interval, such as "7d".
        min_samples
            With fewer values than this that are not null, the result is null.
        closed
            Which ends belong to the interval.
        """

    @forwarded
    def rolling_mean_by(self, by: Any, window_size: Any, min_samples: int = 1, closed: Literal["both", "left", "right", "none"] = "right") -> Many:
        """The mean over the rows whose time in `by` lies within an interval, such as "7d", up to the row's own.

        Parameters
        ----------
        by
            The column of times.
        window_size
            An interval, such as "7d".
        min_samples
            With fewer values than this that are not null, the result is null.
        closed
            Which ends belong to the interval.
        """

    @forwarded
    def rolling_min_by(self, by: Any, window_size: Any, min_samples: int = 1, closed: Literal["both", "left", "right", "none"] = "right") -> Many:
        """The least value of the rows whose time in `by` lies within an interval up to the row's own. Any NaN gives NaN.

        Parameters
        ----------
        by
            The column of times.
        window_size
            An interval, such as "7d".
        min_samples
            With fewer values than this that are not null, the result is null.
        closed
            Which ends belong to the interval.
        """

    @forwarded
    def rolling_max_by(self, by: Any, window_size: Any, min_samples: int = 1, closed: Literal["both", "left", "right", "none"] = "right") -> Many:
        """The greatest value of the rows whose time in `by` lies within an interval up to the row's own. Any NaN gives NaN.

        Parameters
        ----------
        by
            The column of times.
        window_size
            An interval, such as "7d".
        min_samples
            With fewer values than this that are not null, the result is null.
        closed
            Which ends belong to the interval.
        """

    @forwarded
    def rolling_std_by(self, by: Any, window_size: Any, min_samples: int = 1, closed: Literal["both", "left", "right", "none"] = "right", ddof: int = 1) -> Many:
        """The standard deviation of the rows whose time in `by` lies within an interval up to the row's own.

        Parameters
        ----------
        by
            The column of times.
        window_size
            An interval, such as "7d".
        min_samples
            With fewer values than this that are not null, the result is null.
        closed
            Which ends belong to the interval.
        ddof
            What is taken from the count to give the divisor.
        """

    @forwarded
    def rolling_var_by(self, by: Any, window_size: Any, min_samples: int = 1, closed: Literal["both", "left", "right", "none"] = "right", ddof: int = 1) -> Many:
        """The variance of the rows whose time in `by` lies within an interval up to the row's own.

        Parameters
        ----------
        by
            The column of times.
        window_size
            An interval, such as "7d".
        min_samples
            With fewer values than this that are not null, the result is null.
        closed
            Which ends belong to the interval.
        ddof
            What is taken from the count to give the divisor.
        """

    @forwarded
    def map_elements(self, function: Any, return_dtype: Any, skip_nulls: bool = True) -> Many:
        """Calls your function on each value, as `to_array` gives it. That is far slower than any built-in method. To give it
        several columns, join them with `make_struct`.

        Parameters
        ----------
        function
            It computes the new values.
        return_dtype
            It is the type of the results, such as "float64".
        skip_nulls
            Whether a null stays null without a call.
        """

    @forwarded
    def map_batches(self, function: Any, return_dtype: Any, is_elementwise: bool = False) -> Many:
        """Calls your function on the whole column, or inside `over` on each group. It must give as many values as it gets.

        Parameters
        ----------
        function
            It computes the new values.
        return_dtype
            It is the type of the results, such as "float64".
        is_elementwise
            Whether any batch of rows will do.
        """

    @forwarded
    def std(self, ddof: int = 1) -> One:
        """The standard deviation of a sample. Nulls are skipped. Arrow's `stddev` is that of a population.

        Parameters
        ----------
        ddof
            What is taken from the count to give the divisor.
        """

    @forwarded
    def var(self, ddof: int = 1) -> One:
        """The variance of a sample. Nulls are skipped. Arrow's `variance` is that of a population.

        Parameters
        ----------
        ddof
            What is taken from the count to give the divisor.
        """

    @forwarded
    def n_unique(self) -> One:
        """The number of distinct values, among which null counts as one. Arrow's `count_distinct` leaves it out."""


class ColumnMembers(Functions["Column", Any]):
    __slots__ = ()

    @forwarded
    def describe(self) -> Table:
        """Count, nulls, mean, standard deviation, minimum, quartiles and maximum."""

    @property
    @forwarded_property
    def plot(self) -> Any:
        """A histogram or a bar chart of the values."""

    @property
    @forwarded_property
    def name(self) -> str:
        """Its name in the table that it came from, or else empty."""

    @property
    @forwarded_property
    def zero_copy(self) -> bool:
        """False if the data had to be copied when it was imported."""

    @property
    @forwarded_property
    def null_count(self) -> Any:
        """The number of rows that are null."""

    @forwarded
    def at(self, index: float, /) -> Any:
        """One row as a plain value. A negative index counts from the end."""

    @forwarded
    def explain(self) -> str:
        """The kernels that made it, where they ran, and why there."""


class ExprMembers(Functions["Expr", "Expr"]):
    __slots__ = ()

    @forwarded
    def over(self, *keys: Any, order_by: Any = ..., descending: Any = ..., nulls_first: Any = ...) -> Expr:
        """Computes it within each group of rows that have equal keys, and gives every row its result. Aggregates and
        functions such as `rank`, `shift` and `cumulative_sum` then see only the row's own group.

        Parameters
        ----------
        order_by
            The order of the rows within each group. Default: the table's.
        nulls_first
            NaNs go beside the nulls.
        """


class TableMembers:
    __slots__ = ()

    @property
    @forwarded_property
    def num_rows(self) -> Any:
        """The number of rows. Asking for it computes the table."""

    @forwarded
    def join(self, other: Any, /, on: Any = ..., *, left_on: Any = ..., right_on: Any = ..., how: Literal["left", "right", "inner", "full", "semi", "anti", "cross"] = ..., where: Any = ..., suffix: str = ..., maintain_order: bool = ...) -> Any:
        """Pairs the rows whose keys are equal: this table's columns, then the other's without its keys. Rows come in this
        table's order, each with its matches in the other's order, and then in a right or full join the other's unmatched
        rows. Null keys never match.

        Options:
        - `on`, or `left_on` and `right_on`: the keys' names.
        - `how`: `inner` (the default), `left`, `right`, `full`, `semi`, `anti` or `cross`.
        - `where`: a further condition for a pair of rows to match.
        - `suffix`: is added to the other's names that this table has too, in place of `_right`.
        - `maintain_order`: false lets the rows come in any order.

        Parameters
        ----------
        on
            The keys, if both tables have them under these names.
        how
            `inner` by default. A `cross` join takes no keys, and pairs every row with every row.
        where
            A further condition for a pair of rows to match. It names columns as the inner join would.
        suffix
            Added to the name of a right column that the left table has too. `_right` by default.
        maintain_order
            False lets the rows come in any order, which can save a sort.
        """

    @forwarded
    def agg(self, *outputs: Any, **named: Any) -> Table:
        """One row of aggregates over the whole table. They are given as for `select`."""

    @forwarded
    def head(self, rows: float = ..., /) -> Table:
        """The first rows, 5 by default. After `sort`, they are found without sorting the others."""

    @forwarded
    def tail(self, n: float = ..., /) -> Table:
        """The last `n` rows, 5 by default. A negative number gives all rows but so many of the first."""

    @forwarded
    def take(self, indices: Any, /) -> Table:
        """The rows at these indices."""

    @forwarded
    def describe(self) -> Table:
        """Count, nulls, mean, standard deviation, minimum, quartiles and maximum of each column."""

    @property
    @forwarded_property
    def plot(self) -> Any:
        """Histograms, and bar, line and scatter plots, of the columns."""

    @forwarded
    def collect(self, *, on_progress: Any = ...) -> Table:
        """Computes the table now, and serves other events meanwhile. After an abort the table can still be computed.

        Parameters
        ----------
        on_progress
            Is called now and then while the query runs. Without it, a query that takes over a second shows its progress.
        """

    @forwarded
    def explain(self) -> str:
        """Computes the table, and tells which kernels ran, where, and why there."""

    @forwarded
    def filter(self, condition: Any, /, *more: Any) -> Table:
        """The rows where every condition is true. A row where one is null is dropped."""

    @forwarded
    def select(self, *outputs: Any, **named: Any) -> Table:
        """Only these columns: names, selectors, expressions, or an object whose keys name expressions. An aggregate gives
        every row its value; `agg` gives one row.
        """

    @forwarded
    def with_columns(self, *outputs: Any, **named: Any) -> Table:
        """All columns and these, which replace any of the same name. They are given as for `select`."""

    @forwarded
    def drop(self, *columns: Any, strict: bool = ...) -> Table:
        """All columns but these. With `strict=False`, a name that the table lacks is no error.

        Parameters
        ----------
        strict
            False passes over names that the table does not have.
        """

    @forwarded
    def drop_nulls(self, *columns: Any) -> Table:
        """The rows that have no null in these columns, or without names, in any column. NaN is not null."""

    @forwarded
    def fill_null(self, value: Any = ..., /, *, strategy: Literal["forward", "backward", "min", "max", "mean", "zero", "one"] = ..., limit: float = ...) -> Table:
        """Replaces nulls. A value or an expression fills the columns of its kind: a number fills numbers, and a string strings.

        Options, in place of a value:
        - `strategy`: `forward`, `backward`, `min`, `max`, `mean`, `zero` or `one`, for every column.
        - `limit`: with `forward` or `backward`, the most nulls in a row that are filled.

        Parameters
        ----------
        strategy
            The nearest value before (`forward`) or after (`backward`), the column's `min`, `max` or `mean`, `zero` or `one`.
        limit
            With `forward` or `backward`, the most nulls in a row that are filled.
        """

    @forwarded
    def unique(self, *columns: Any, subset: Any = ..., keep: Literal["none", "first", "last", "any"] = ..., maintain_order: bool = ...) -> Table:
        """One row for each combination of these columns' values, or without names, of all columns' values.

        Options:
        - `keep`: the `first` of some equal rows (the default), the `last`, `any`, or `none` of them.
        - `maintain_order`: false lets the rows come in any order.

        Parameters
        ----------
        subset
            The columns to compare, if they are not given by position.
        keep
            Which of some equal rows to keep: the `first` (the default), the `last`, `any`, or `none` of them.
        maintain_order
            False lets the rows come in any order, which can save a sort.
        """

    @forwarded
    def value_counts(self, *columns: Any, sort: bool = ..., normalize: bool = ..., name: str = ...) -> Table:
        """Each combination of these columns' values, or without names, of all columns' values, and how many rows have it.

        Options:
        - `sort`: true puts the most frequent first. Otherwise they come in order of first appearance.
        - `normalize`: true gives shares of the rows, in a column named `proportion`.
        - `name`: another name for the new column.

        Parameters
        ----------
        sort
            Whether the most frequent values come first. By default they come in order of first appearance.
        normalize
            Whether to give each value's share of the rows in place of its count.
        name
            The name of the new column. By default `count`, or with `normalize`, `proportion`.
        """

    @forwarded
    def sort(self, *keys: Any, descending: Any = ..., nulls_first: Any = ...) -> Table:
        """The rows in order of these names or expressions. Equal rows keep their order.

        Options, each one value for all keys or an array with one for each:
        - `descending`: true puts the largest first.
        - `nulls_first`: true puts nulls first. By default they go last.

        Parameters
        ----------
        nulls_first
            NaNs go beside the nulls.
        """

    @forwarded
    def slice(self, start: float = ..., length: float = ..., /) -> Table:
        """Up to `length` rows from `start` on, without a copy. A negative start counts from the end."""

    @forwarded
    def sample(self, n: float = ..., *, fraction: float = ..., with_replacement: bool = ..., shuffle: bool = ..., seed: Any = ...) -> Table:
        """`n` rows drawn at random, 1 by default. They keep their order.

        Options:
        - `fraction`: a share of the rows, in place of `n`.
        - `with_replacement`: true lets a row be drawn more than once.
        - `shuffle`: true gives the rows in random order.
        - `seed`: a whole number that makes the sample repeatable.

        Parameters
        ----------
        n
            The number of rows. 1 by default.
        fraction
            The share of the rows, in place of `n`. The number is rounded down.
        with_replacement
            Whether a row can be drawn more than once.
        shuffle
            Whether the rows come in random order. By default they keep the table's.
        seed
            One seed gives one sample, on every device and however the rows are cut into batches.
        """

    @forwarded
    def with_row_index(self, name: str = ..., offset: float = ...) -> Table:
        """The rows' numbers as a first column of type uint32. Its `name` is "index" and its `offset` 0 by default.

        Parameters
        ----------
        name
            The new column's name. `index` by default.
        offset
            The first row's number. 0 by default.
        """

    @forwarded
    def explode(self, *columns: Any, empty_as_null: bool = ..., keep_nulls: bool = ...) -> Table:
        """A row for each item of a column of lists, with the other columns repeated. Several columns are taken in step, and
        must have lists of one length in each row.

        Options:
        - `empty_as_null`: true gives a row with a null for an empty list. By default it gives no row.
        - `keep_nulls`: false gives no row for a null list. By default it gives a row with a null.

        Parameters
        ----------
        empty_as_null
            Whether an empty list gives a row with a null. By default it gives no row.
        keep_nulls
            Whether a null list gives a row with a null, as it does by default.
        """

    @forwarded
    def unnest(self, *columns: Any, separator: str = ...) -> Table:
        """Replaces these columns of structs, or without names all of them, by a column for each field. With the option
        `separator`, the new names start with the struct's name and that text.

        Parameters
        ----------
        separator
            Names each new column by the struct's name, this text and the field's name. By default it has the field's name.
        """

    @forwarded
    def unpivot(self, on: Any = ..., *, index: Any = ..., variable_name: str = ..., value_name: str = ...) -> Table:
        """Makes a wide table long: the columns `on` are stacked into one, in a type that holds them all, beside a column
        of their names. By default they are all the columns that are not in `index`.

        Options:
        - `index`: the columns that are repeated beside each value.
        - `variable_name`, `value_name`: the new columns' names, in place of "variable" and "value".

        Parameters
        ----------
        on
            The columns to stack. By default, all that are not in `index`.
        index
            The columns that are repeated beside each value.
        variable_name
            The name of the column that says where each value came from. `variable` by default.
        value_name
            The name of the column of values. `value` by default.
        """

    @forwarded
    def pivot(self, on: Any = ..., on_columns: Any = ..., *, index: Any = ..., values: Any = ..., aggregate_function: Any = ..., sort_columns: bool = ..., column_naming: Literal["auto", "combine"] = ..., separator: str = ..., maintain_order: bool = ...) -> Table:
        """Makes a long table wide: each value of the column `on` becomes a column. A Table finds those values at once, and so
        computes its rows. A Stream must be given them as `on_columns`.

        Options:
        - `index`: the result has a row for each combination of these columns.
        - `values`: the columns that fill the cells. If one of these two is left out, it is all the other columns.
        - `aggregate_function`: `first`, `last`, `min`, `max`, `sum`, `mean`, `median`, `len`, or an aggregate of
          `bh.element()`. Without it, two rows for one cell are an error. An empty cell is null, or for `sum` and `len`, 0.
        - `on_columns`: the values that get a column, in order.
        - `sort_columns`: true puts the new columns in order of their values.
        - `column_naming`, `separator`: several `values`, or `"combine"`, give names such as `rain_May`.
        - `maintain_order`: false lets the rows come in any order.

        Parameters
        ----------
        on
            The columns whose values name the new columns, if they are not given by position.
        on_columns
            The values of `on` that get a column, in order. By default, all that there are. A Stream needs them.
        index
            The result has a row for each combination of these. By default, all columns but `on` and `values`.
        values
            The columns that fill the cells. By default, all but `on` and `index`.
        aggregate_function
            How the rows of one cell are combined: by name, or as an aggregate of `bh.element()`. Without it, a cell takes one row.
        sort_columns
            Whether the new columns come in order of their values. By default they come in order of first appearance.
        column_naming
            Whether the new names start with that of the values: only if those are several (`auto`), or always (`combine`).
        separator
            What follows the name of the values there. `_` by default.
        maintain_order
            False lets the rows come in any order, which can save a sort.
        """

    @forwarded
    def join_asof(self, other: Any, /, on: Any = ..., *, left_on: Any = ..., right_on: Any = ..., by: Any = ..., by_left: Any = ..., by_right: Any = ..., strategy: Literal["forward", "backward", "nearest"] = ..., tolerance: Any = ..., allow_exact_matches: bool = ..., coalesce: bool = ..., suffix: str = ...) -> Any:
        """Gives each row the row of `other` whose key is closest to its own, or nulls if there is none. Rows keep their order,
        and neither table has to be sorted. `other` must fit in memory.

        Options:
        - `on`, or `left_on` and `right_on`: the key, which is a number, a time or a string.
        - `by`, or `by_left` and `by_right`: columns that must be equal too.
        - `strategy`: the last row at or before the key (`backward`, the default), the first at or after it (`forward`), or
          the `nearest`.
        - `tolerance`: the greatest distance. For times it is text such as "90m", in which a day has 24 hours.
        - `allow_exact_matches`: false passes over equal keys.
        - `coalesce`: false keeps the other's key, even if it has the same name.
        - `suffix`: is added to the other's names that this table has too, in place of `_right`.

        Parameters
        ----------
        on
            The ordered key, if both tables have it under this name.
        by
            Columns that must be equal for two rows to match, if both tables have them under these names.
        strategy
            The last row at or before the key (`backward`, the default), the first at or after it (`forward`), or the `nearest`.
        tolerance
            The greatest distance between keys that match: a number, or for times text such as "90m".
        allow_exact_matches
            False passes over rows with an equal key.
        coalesce
            False keeps the right table's key even if the left table's has the same name.
        suffix
            Added to the name of a right column that the left table has too. `_right` by default.
        """

    @forwarded
    def join_where(self, other: Any, /, *predicates: Any, how: Literal["left", "right", "inner", "full", "semi", "anti"] = ..., suffix: str = ..., maintain_order: bool = ...) -> Any:
        """The pairs of rows that meet all these conditions. Inequalities between the two tables are searched for, so not every
        pair is tested. Rows come in the order of `join`.

        Options:
        - `how`: `inner` (the default), `left`, `right`, `full`, `semi` or `anti`.
        - `suffix`: is added to the other's names that this table has too, in place of `_right`. Conditions use those names.
        - `maintain_order`: false lets the rows come in any order.

        Parameters
        ----------
        how
            Which rows without a match are kept, as for `join`. `inner` by default.
        suffix
            Added to the name of a right column that the left table has too. `_right` by default.
        maintain_order
            False lets the rows come in any order, which can save a sort.
        """

    @forwarded
    def group_by_dynamic(self, index_column: Any, /, *, every: Any = ..., period: Any = ..., offset: Any = ..., closed: Literal["both", "left", "right", "none"] = ..., label: Literal["left", "right", "datapoint"] = ..., group_by: Any = ..., start_by: Literal["datapoint", "window", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"] = ..., include_boundaries: bool = ...) -> Any:
        """Groups the rows by windows of a column of times or integers, which does not have to be sorted. Go on with `agg`.
        The result is sorted by the further keys and then by time. Windows without rows are left out.

        Options:
        - `every`: the step between windows, such as "15m", "1d", "1w" or "1mo". Days and months follow the column's zone.
        - `period`: their length, if it is not `every`. A longer one makes them overlap.
        - `offset`: moves them all.
        - `closed`: which ends belong to a window: `left` (the default), `right`, `both` or `none`.
        - `label`: the column shows a window's `left` end (the default), its `right` end, or its first `datapoint`.
        - `group_by`: further keys.
        - `start_by`: the first starts at a multiple of `every` (`window`, the default), at the first `datapoint`, or on a
          weekday such as `sunday`.
        - `include_boundaries`: true adds the columns `_lower_boundary` and `_upper_boundary`.

        Parameters
        ----------
        every
            The step between the windows' starts, such as "15m", "1w" or "1mo". For integers it is a number.
        period
            The windows' length. By default it is `every`, and a longer one makes them overlap.
        offset
            Moves all windows by this much.
        closed
            Which ends belong to a window. `left` by default.
        label
            What the index column shows of a window: its start (`left`, the default), its end, or its earliest time.
        group_by
            Further keys. Each of their groups has windows of its own.
        start_by
            The first window starts at a multiple of `every` (`window`, the default), at the earliest time, or on a weekday.
        include_boundaries
            Adds the columns `_lower_boundary` and `_upper_boundary`.
        """

    @forwarded
    def plan(self) -> str:
        """The optimised plan, as text with each step above its inputs. The query does not run."""


class StreamMembers:
    __slots__ = ()

    @forwarded
    def join(self, other: Any, /, on: Any = ..., *, left_on: Any = ..., right_on: Any = ..., how: Literal["left", "right", "inner", "full", "semi", "anti", "cross"] = ..., where: Any = ..., suffix: str = ..., maintain_order: bool = ...) -> Stream:
        """Pairs the rows whose keys are equal: this table's columns, then the other's without its keys. Rows come in this
        table's order, each with its matches in the other's order, and then in a right or full join the other's unmatched
        rows. Null keys never match.

        Options:
        - `on`, or `left_on` and `right_on`: the keys' names.
        - `how`: `inner` (the default), `left`, `right`, `full`, `semi`, `anti` or `cross`.
        - `where`: a further condition for a pair of rows to match.
        - `suffix`: is added to the other's names that this table has too, in place of `_right`.
        - `maintain_order`: false lets the rows come in any order.

        Parameters
        ----------
        on
            The keys, if both tables have them under these names.
        how
            `inner` by default. A `cross` join takes no keys, and pairs every row with every row.
        where
            A further condition for a pair of rows to match. It names columns as the inner join would.
        suffix
            Added to the name of a right column that the left table has too. `_right` by default.
        maintain_order
            False lets the rows come in any order, which can save a sort.
        """

    @forwarded
    def agg(self, *outputs: Any, **named: Any) -> Table:
        """One row of aggregates, which are given as for `select`. Await it for the Table, or go on with more verbs."""

    @forwarded
    def head(self, rows: float = ..., /) -> Stream:
        """The first rows, 10 by default. Reading stops once it has them."""

    @forwarded
    def collect(self, *, on_progress: Any = ...) -> Table:
        """Reads the stream into one table.

        Parameters
        ----------
        on_progress
            Is called now and then while the query runs. Without it, a query that takes over a second shows its progress.
        """

    @forwarded
    def describe(self) -> Table:
        """Reads the stream, and gives the count, nulls, mean, standard deviation, minimum, quartiles and maximum of each column."""

    @property
    @forwarded_property
    def plot(self) -> Any:
        """Plots of the columns. Each reads the stream when it is shown or collected."""

    @forwarded
    def reader(self) -> Any:
        """Starts a reading. `for await (const batch of stream)` does the same."""

    @forwarded
    def filter(self, condition: Any, /, *more: Any) -> Stream:
        """The rows where every condition is true. A row where one is null is dropped."""

    @forwarded
    def select(self, *outputs: Any, **named: Any) -> Stream:
        """Only these columns: names, selectors, expressions, or an object whose keys name expressions. An aggregate gives
        every row its value; `agg` gives one row.
        """

    @forwarded
    def with_columns(self, *outputs: Any, **named: Any) -> Stream:
        """All columns and these, which replace any of the same name. They are given as for `select`."""

    @forwarded
    def drop(self, *columns: Any, strict: bool = ...) -> Stream:
        """All columns but these. With `strict=False`, a name that the table lacks is no error.

        Parameters
        ----------
        strict
            False passes over names that the table does not have.
        """

    @forwarded
    def drop_nulls(self, *columns: Any) -> Stream:
        """The rows that have no null in these columns, or without names, in any column. NaN is not null."""

    @forwarded
    def fill_null(self, value: Any = ..., /, *, strategy: Literal["forward", "backward", "min", "max", "mean", "zero", "one"] = ..., limit: float = ...) -> Stream:
        """Replaces nulls. A value or an expression fills the columns of its kind: a number fills numbers, and a string strings.

        Options, in place of a value:
        - `strategy`: `forward`, `backward`, `min`, `max`, `mean`, `zero` or `one`, for every column.
        - `limit`: with `forward` or `backward`, the most nulls in a row that are filled.

        Parameters
        ----------
        strategy
            The nearest value before (`forward`) or after (`backward`), the column's `min`, `max` or `mean`, `zero` or `one`.
        limit
            With `forward` or `backward`, the most nulls in a row that are filled.
        """

    @forwarded
    def unique(self, *columns: Any, subset: Any = ..., keep: Literal["none", "first", "last", "any"] = ..., maintain_order: bool = ...) -> Stream:
        """One row for each combination of these columns' values, or without names, of all columns' values.

        Options:
        - `keep`: the `first` of some equal rows (the default), the `last`, `any`, or `none` of them.
        - `maintain_order`: false lets the rows come in any order.

        Parameters
        ----------
        subset
            The columns to compare, if they are not given by position.
        keep
            Which of some equal rows to keep: the `first` (the default), the `last`, `any`, or `none` of them.
        maintain_order
            False lets the rows come in any order, which can save a sort.
        """

    @forwarded
    def value_counts(self, *columns: Any, sort: bool = ..., normalize: bool = ..., name: str = ...) -> Stream:
        """Each combination of these columns' values, or without names, of all columns' values, and how many rows have it.

        Options:
        - `sort`: true puts the most frequent first. Otherwise they come in order of first appearance.
        - `normalize`: true gives shares of the rows, in a column named `proportion`.
        - `name`: another name for the new column.

        Parameters
        ----------
        sort
            Whether the most frequent values come first. By default they come in order of first appearance.
        normalize
            Whether to give each value's share of the rows in place of its count.
        name
            The name of the new column. By default `count`, or with `normalize`, `proportion`.
        """

    @forwarded
    def sort(self, *keys: Any, descending: Any = ..., nulls_first: Any = ...) -> Stream:
        """The rows in order of these names or expressions. Equal rows keep their order.

        Options, each one value for all keys or an array with one for each:
        - `descending`: true puts the largest first.
        - `nulls_first`: true puts nulls first. By default they go last.

        Parameters
        ----------
        nulls_first
            NaNs go beside the nulls.
        """

    @forwarded
    def take(self, indices: Any, /) -> Stream:
        """The rows at these indices."""

    @forwarded
    def slice(self, start: float = ..., length: float = ..., /) -> Stream:
        """Up to `length` rows from `start` on, without a copy. A negative start counts from the end."""

    @forwarded
    def tail(self, n: float = ..., /) -> Stream:
        """The last `n` rows, 5 by default. A negative number gives all rows but so many of the first."""

    @forwarded
    def sample(self, n: float = ..., *, fraction: float = ..., with_replacement: bool = ..., shuffle: bool = ..., seed: Any = ...) -> Stream:
        """`n` rows drawn at random, 1 by default. They keep their order.

        Options:
        - `fraction`: a share of the rows, in place of `n`.
        - `with_replacement`: true lets a row be drawn more than once.
        - `shuffle`: true gives the rows in random order.
        - `seed`: a whole number that makes the sample repeatable.

        Parameters
        ----------
        n
            The number of rows. 1 by default.
        fraction
            The share of the rows, in place of `n`. The number is rounded down.
        with_replacement
            Whether a row can be drawn more than once.
        shuffle
            Whether the rows come in random order. By default they keep the table's.
        seed
            One seed gives one sample, on every device and however the rows are cut into batches.
        """

    @forwarded
    def with_row_index(self, name: str = ..., offset: float = ...) -> Stream:
        """The rows' numbers as a first column of type uint32. Its `name` is "index" and its `offset` 0 by default.

        Parameters
        ----------
        name
            The new column's name. `index` by default.
        offset
            The first row's number. 0 by default.
        """

    @forwarded
    def explode(self, *columns: Any, empty_as_null: bool = ..., keep_nulls: bool = ...) -> Stream:
        """A row for each item of a column of lists, with the other columns repeated. Several columns are taken in step, and
        must have lists of one length in each row.

        Options:
        - `empty_as_null`: true gives a row with a null for an empty list. By default it gives no row.
        - `keep_nulls`: false gives no row for a null list. By default it gives a row with a null.

        Parameters
        ----------
        empty_as_null
            Whether an empty list gives a row with a null. By default it gives no row.
        keep_nulls
            Whether a null list gives a row with a null, as it does by default.
        """

    @forwarded
    def unnest(self, *columns: Any, separator: str = ...) -> Stream:
        """Replaces these columns of structs, or without names all of them, by a column for each field. With the option
        `separator`, the new names start with the struct's name and that text.

        Parameters
        ----------
        separator
            Names each new column by the struct's name, this text and the field's name. By default it has the field's name.
        """

    @forwarded
    def unpivot(self, on: Any = ..., *, index: Any = ..., variable_name: str = ..., value_name: str = ...) -> Stream:
        """Makes a wide table long: the columns `on` are stacked into one, in a type that holds them all, beside a column
        of their names. By default they are all the columns that are not in `index`.

        Options:
        - `index`: the columns that are repeated beside each value.
        - `variable_name`, `value_name`: the new columns' names, in place of "variable" and "value".

        Parameters
        ----------
        on
            The columns to stack. By default, all that are not in `index`.
        index
            The columns that are repeated beside each value.
        variable_name
            The name of the column that says where each value came from. `variable` by default.
        value_name
            The name of the column of values. `value` by default.
        """

    @forwarded
    def pivot(self, on: Any = ..., on_columns: Any = ..., *, index: Any = ..., values: Any = ..., aggregate_function: Any = ..., sort_columns: bool = ..., column_naming: Literal["auto", "combine"] = ..., separator: str = ..., maintain_order: bool = ...) -> Stream:
        """Makes a long table wide: each value of the column `on` becomes a column. A Table finds those values at once, and so
        computes its rows. A Stream must be given them as `on_columns`.

        Options:
        - `index`: the result has a row for each combination of these columns.
        - `values`: the columns that fill the cells. If one of these two is left out, it is all the other columns.
        - `aggregate_function`: `first`, `last`, `min`, `max`, `sum`, `mean`, `median`, `len`, or an aggregate of
          `bh.element()`. Without it, two rows for one cell are an error. An empty cell is null, or for `sum` and `len`, 0.
        - `on_columns`: the values that get a column, in order.
        - `sort_columns`: true puts the new columns in order of their values.
        - `column_naming`, `separator`: several `values`, or `"combine"`, give names such as `rain_May`.
        - `maintain_order`: false lets the rows come in any order.

        Parameters
        ----------
        on
            The columns whose values name the new columns, if they are not given by position.
        on_columns
            The values of `on` that get a column, in order. By default, all that there are. A Stream needs them.
        index
            The result has a row for each combination of these. By default, all columns but `on` and `values`.
        values
            The columns that fill the cells. By default, all but `on` and `index`.
        aggregate_function
            How the rows of one cell are combined: by name, or as an aggregate of `bh.element()`. Without it, a cell takes one row.
        sort_columns
            Whether the new columns come in order of their values. By default they come in order of first appearance.
        column_naming
            Whether the new names start with that of the values: only if those are several (`auto`), or always (`combine`).
        separator
            What follows the name of the values there. `_` by default.
        maintain_order
            False lets the rows come in any order, which can save a sort.
        """

    @forwarded
    def join_asof(self, other: Any, /, on: Any = ..., *, left_on: Any = ..., right_on: Any = ..., by: Any = ..., by_left: Any = ..., by_right: Any = ..., strategy: Literal["forward", "backward", "nearest"] = ..., tolerance: Any = ..., allow_exact_matches: bool = ..., coalesce: bool = ..., suffix: str = ...) -> Any:
        """Gives each row the row of `other` whose key is closest to its own, or nulls if there is none. Rows keep their order,
        and neither table has to be sorted. `other` must fit in memory.

        Options:
        - `on`, or `left_on` and `right_on`: the key, which is a number, a time or a string.
        - `by`, or `by_left` and `by_right`: columns that must be equal too.
        - `strategy`: the last row at or before the key (`backward`, the default), the first at or after it (`forward`), or
          the `nearest`.
        - `tolerance`: the greatest distance. For times it is text such as "90m", in which a day has 24 hours.
        - `allow_exact_matches`: false passes over equal keys.
        - `coalesce`: false keeps the other's key, even if it has the same name.
        - `suffix`: is added to the other's names that this table has too, in place of `_right`.

        Parameters
        ----------
        on
            The ordered key, if both tables have it under this name.
        by
            Columns that must be equal for two rows to match, if both tables have them under these names.
        strategy
            The last row at or before the key (`backward`, the default), the first at or after it (`forward`), or the `nearest`.
        tolerance
            The greatest distance between keys that match: a number, or for times text such as "90m".
        allow_exact_matches
            False passes over rows with an equal key.
        coalesce
            False keeps the right table's key even if the left table's has the same name.
        suffix
            Added to the name of a right column that the left table has too. `_right` by default.
        """

    @forwarded
    def join_where(self, other: Any, /, *predicates: Any, how: Literal["left", "right", "inner", "full", "semi", "anti"] = ..., suffix: str = ..., maintain_order: bool = ...) -> Any:
        """The pairs of rows that meet all these conditions. Inequalities between the two tables are searched for, so not every
        pair is tested. Rows come in the order of `join`.

        Options:
        - `how`: `inner` (the default), `left`, `right`, `full`, `semi` or `anti`.
        - `suffix`: is added to the other's names that this table has too, in place of `_right`. Conditions use those names.
        - `maintain_order`: false lets the rows come in any order.

        Parameters
        ----------
        how
            Which rows without a match are kept, as for `join`. `inner` by default.
        suffix
            Added to the name of a right column that the left table has too. `_right` by default.
        maintain_order
            False lets the rows come in any order, which can save a sort.
        """

    @forwarded
    def group_by_dynamic(self, index_column: Any, /, *, every: Any = ..., period: Any = ..., offset: Any = ..., closed: Literal["both", "left", "right", "none"] = ..., label: Literal["left", "right", "datapoint"] = ..., group_by: Any = ..., start_by: Literal["datapoint", "window", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"] = ..., include_boundaries: bool = ...) -> Any:
        """Groups the rows by windows of a column of times or integers, which does not have to be sorted. Go on with `agg`.
        The result is sorted by the further keys and then by time. Windows without rows are left out.

        Options:
        - `every`: the step between windows, such as "15m", "1d", "1w" or "1mo". Days and months follow the column's zone.
        - `period`: their length, if it is not `every`. A longer one makes them overlap.
        - `offset`: moves them all.
        - `closed`: which ends belong to a window: `left` (the default), `right`, `both` or `none`.
        - `label`: the column shows a window's `left` end (the default), its `right` end, or its first `datapoint`.
        - `group_by`: further keys.
        - `start_by`: the first starts at a multiple of `every` (`window`, the default), at the first `datapoint`, or on a
          weekday such as `sunday`.
        - `include_boundaries`: true adds the columns `_lower_boundary` and `_upper_boundary`.

        Parameters
        ----------
        every
            The step between the windows' starts, such as "15m", "1w" or "1mo". For integers it is a number.
        period
            The windows' length. By default it is `every`, and a longer one makes them overlap.
        offset
            Moves all windows by this much.
        closed
            Which ends belong to a window. `left` by default.
        label
            What the index column shows of a window: its start (`left`, the default), its end, or its earliest time.
        group_by
            Further keys. Each of their groups has windows of its own.
        start_by
            The first window starts at a multiple of `every` (`window`, the default), at the earliest time, or on a weekday.
        include_boundaries
            Adds the columns `_lower_boundary` and `_upper_boundary`.
        """

    @forwarded
    def plan(self) -> str:
        """The optimised plan, as text with each step above its inputs. The query does not run."""

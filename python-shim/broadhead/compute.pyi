# Generated from the function registry by `npm run docs`.

from typing import Any, Literal

from pyarrow import DataType

from ._compute import call_function as call_function
from ._compute import list_functions as list_functions
from ._compute import cast as cast
from ._compute import index as index
from ._compute import take as take
from ._compute import fill_null as fill_null
from ._compute import top_k_unstable as top_k_unstable
from ._compute import bottom_k_unstable as bottom_k_unstable
from ._compute import random as random
from ._compute import field as field
from ._compute import scalar as scalar

RoundOptions: Any
RoundBinaryOptions: Any
RoundToMultipleOptions: Any
NullOptions: Any
ElementWiseAggregateOptions: Any
CastOptions: Any
RandomOptions: Any
CountOptions: Any
ScalarAggregateOptions: Any
VarianceOptions: Any
SkewOptions: Any
IndexOptions: Any
PivotWiderOptions: Any
ModeOptions: Any
FilterOptions: Any
TakeOptions: Any
InversePermutationOptions: Any
ScatterOptions: Any
SortOptions: Any
ArraySortOptions: Any
SelectKOptions: Any
PartitionNthOptions: Any
RankOptions: Any
RankQuantileOptions: Any
SearchSortedOptions: Any
QuantileOptions: Any
TDigestOptions: Any
WinsorizeOptions: Any
CumulativeOptions: Any
PairwiseOptions: Any
ShiftOptions: Any
RollingOptions: Any
DictionaryEncodeOptions: Any
SetLookupOptions: Any
Utf8NormalizeOptions: Any
TrimOptions: Any
PadOptions: Any
ZeroFillOptions: Any
SliceOptions: Any
ReplaceSliceOptions: Any
JoinOptions: Any
MatchSubstringOptions: Any
ReplaceSubstringOptions: Any
ExtractRegexOptions: Any
ExtractRegexSpanOptions: Any
SplitOptions: Any
SplitPatternOptions: Any
DayOfWeekOptions: Any
WeekOptions: Any
RoundTemporalOptions: Any
AssumeTimezoneOptions: Any
TimezoneOptions: Any
StrftimeOptions: Any
StrptimeOptions: Any
ListSliceOptions: Any
ListFlattenOptions: Any
MapLookupOptions: Any
MakeStructOptions: Any
StructFieldOptions: Any
RunEndEncodeOptions: Any

def add(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x + y. Integers wrap on overflow."

def subtract(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x - y. Integers wrap on overflow."

def multiply(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x * y. Integers wrap on overflow."

def negate(x: Any, /, *, memory_pool: Any = None) -> Any:
    "-x. Integers wrap on overflow."

def abs(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The absolute value. Integers wrap on overflow."

def add_checked(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x + y. Integer overflow is an error."

def subtract_checked(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x - y. Integer overflow is an error."

def multiply_checked(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x * y. Integer overflow is an error."

def negate_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "-x. Integer overflow is an error."

def abs_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The absolute value. Integer overflow is an error."

def sign(x: Any, /, *, memory_pool: Any = None) -> Any:
    "-1, 0 or 1, as x is negative, zero or positive. NaN stays NaN."

def divide(dividend: Any, divisor: Any, /, *, memory_pool: Any = None) -> Any:
    "The quotient. That of integers or decimals is rounded towards zero. A zero divisor is an error, except for floats."

def modulo(dividend: Any, divisor: Any, /, *, memory_pool: Any = None) -> Any:
    "The remainder with the divisor's sign, as Python's % gives. A zero divisor is an error, except for floats."

def remainder(dividend: Any, divisor: Any, /, *, memory_pool: Any = None) -> Any:
    "The remainder with the dividend's sign, as JavaScript's % gives. A zero divisor is an error, except for floats."

def divide_checked(dividend: Any, divisor: Any, /, *, memory_pool: Any = None) -> Any:
    "The quotient. That of integers or decimals is rounded towards zero. A zero divisor or an overflow is an error."

def modulo_checked(dividend: Any, divisor: Any, /, *, memory_pool: Any = None) -> Any:
    "The remainder with the divisor's sign, as Python's % gives. A zero divisor or an overflow is an error."

def remainder_checked(dividend: Any, divisor: Any, /, *, memory_pool: Any = None) -> Any:
    "The remainder with the dividend's sign, as JavaScript's % gives. A zero divisor or an overflow is an error."

def power(base: Any, exponent: Any, /, *, memory_pool: Any = None) -> Any:
    "base ^ exponent. Among integers, a negative exponent is an error, and overflow wraps."

def power_checked(base: Any, exponent: Any, /, *, memory_pool: Any = None) -> Any:
    "base ^ exponent. Among integers, a negative exponent is an error, and overflow is too."

def sqrt(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The square root."

def sqrt_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The square root. It is an error if x is negative."

def hypot(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "The root of x^2 + y^2, without overflow on the way."

def exp(exponent: Any, /, *, memory_pool: Any = None) -> Any:
    "e to the given power."

def expm1(exponent: Any, /, *, memory_pool: Any = None) -> Any:
    "e to the given power, less 1. It is accurate near 0."

def ln(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The natural logarithm."

def ln_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The natural logarithm. It is an error if x is zero or negative."

def log2(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The logarithm in base 2."

def log2_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The logarithm in base 2. It is an error if x is zero or negative."

def log10(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The logarithm in base 10."

def log10_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The logarithm in base 10. It is an error if x is zero or negative."

def log1p(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The natural logarithm of 1 + x. It is accurate near 0."

def log1p_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The natural logarithm of 1 + x. It is accurate near 0. It is an error if x is -1 or less."

def logb(x: Any, b: Any, /, *, memory_pool: Any = None) -> Any:
    "The logarithm in base b."

def logb_checked(x: Any, b: Any, /, *, memory_pool: Any = None) -> Any:
    "The logarithm in base b. It is an error if x or b is zero or negative."

def sin(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The sine of an angle in radians."

def sin_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The sine of an angle in radians. It is an error if x is infinite."

def cos(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The cosine of an angle in radians."

def cos_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The cosine of an angle in radians. It is an error if x is infinite."

def tan(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The tangent of an angle in radians."

def tan_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The tangent of an angle in radians. It is an error if x is infinite."

def asin(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse sine, in radians."

def asin_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse sine, in radians. It is an error if x is below -1 or above 1."

def acos(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse cosine, in radians."

def acos_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse cosine, in radians. It is an error if x is below -1 or above 1."

def atan(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse tangent, in radians."

def atan2(y: Any, x: Any, /, *, memory_pool: Any = None) -> Any:
    "The angle of the point (x, y), from -pi to pi."

def sinh(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The hyperbolic sine."

def cosh(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The hyperbolic cosine."

def tanh(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The hyperbolic tangent."

def asinh(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse hyperbolic sine."

def acosh(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse hyperbolic cosine."

def acosh_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse hyperbolic cosine. It is an error if x is below 1."

def atanh(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse hyperbolic tangent."

def atanh_checked(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The inverse hyperbolic tangent. It is an error if x is not strictly between -1 and 1."

def floor(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The greatest whole number that is not above x. Integers give float64."

def ceil(x: Any, /, *, memory_pool: Any = None) -> Any:
    "The least whole number that is not below x. Integers give float64."

def trunc(x: Any, /, *, memory_pool: Any = None) -> Any:
    "x without its fraction. Integers give float64."

def round(x: Any, /, ndigits: int = ..., round_mode: Literal["down", "up", "towards_zero", "towards_infinity", "half_down", "half_up", "half_towards_zero", "half_towards_infinity", "half_to_even", "half_to_odd"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "x rounded to a number of decimal digits."

def round_binary(x: Any, s: Any, /, round_mode: Literal["down", "up", "towards_zero", "towards_infinity", "half_down", "half_up", "half_towards_zero", "half_towards_infinity", "half_to_even", "half_to_odd"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "x rounded to the number of decimal digits that s gives for its row."

def round_to_multiple(x: Any, /, multiple: Any = ..., round_mode: Literal["down", "up", "towards_zero", "towards_infinity", "half_down", "half_up", "half_towards_zero", "half_towards_infinity", "half_to_even", "half_to_odd"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "x rounded to a multiple of a positive number."

def bit_wise_and(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "The bits that are set in both."

def bit_wise_or(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "The bits that are set in either."

def bit_wise_xor(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "The bits that are set in just one."

def bit_wise_not(x: Any, /, *, memory_pool: Any = None) -> Any:
    "Every bit flipped."

def shift_left(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x moved up by y bits. A count out of range leaves x as it is."

def shift_left_checked(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x moved up by y bits. A count out of range is an error."

def shift_right(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x moved down by y bits, keeping its sign. A count out of range leaves x as it is."

def shift_right_checked(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "x moved down by y bits, keeping its sign. A count out of range is an error."

def equal(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether x == y."

def not_equal(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether x != y."

def less(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether x < y."

def less_equal(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether x <= y."

def greater(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether x > y."

def greater_equal(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether x >= y."

def and_(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether both are true; null if either is null."

def or_(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether either is true; null if either is null."

def xor(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether just one is true; null if either is null."

def and_not(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether x is true and y is false; null if either is null."

def invert(values: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the value is false."

def and_kleene(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether both are true. A null is unknown, so false and null give false."

def or_kleene(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether either is true. A null is unknown, so true and null give true."

def and_not_kleene(x: Any, y: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether x is true and y is false. A null is unknown."

def is_null(values: Any, /, nan_is_null: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether the value is null."

def is_valid(values: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the value is not null."

def true_unless_null(values: Any, /, *, memory_pool: Any = None) -> Any:
    "True, or null where the value is null."

def is_nan(values: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the value is NaN."

def is_inf(values: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the value is infinite."

def is_finite(values: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the value is neither infinite nor NaN."

def if_else(cond: Any, left: Any, right: Any, /, *, memory_pool: Any = None) -> Any:
    "left where the condition is true, right where it is false, and null where it is null."

def coalesce(*values: Any, memory_pool: Any = None) -> Any:
    "The first of the values that is not null."

def case_when(cond: Any, /, *cases: Any, memory_pool: Any = None) -> Any:
    "The case of the first condition that is true, or else the extra last case, or else null. cond is a struct of bools."

def choose(indices: Any, /, *values: Any, memory_pool: Any = None) -> Any:
    "The value whose place among the values, counted from 0, is the index. A null index gives a null."

def min_element_wise(*args: Any, skip_nulls: bool = ..., options: Any = None, memory_pool: Any = None) -> Any:
    "The least of the arguments in each row. NaN loses to every number."

def max_element_wise(*args: Any, skip_nulls: bool = ..., options: Any = None, memory_pool: Any = None) -> Any:
    "The greatest of the arguments in each row. NaN loses to every number."

def count(array: Any, /, mode: Literal["only_valid", "only_null", "all"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The number of values."

def count_all(*, memory_pool: Any = None) -> Any:
    "The number of rows."

def count_distinct(array: Any, /, mode: Literal["only_valid", "only_null", "all"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The number of distinct values."

def sum(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The sum of the values. Integers are summed in 64 bits, and wrap on overflow."

def mean(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The mean of the values."

def min(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The smallest value. It is NaN only if all values are."

def max(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The largest value. It is NaN only if all values are."

def min_max(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The smallest and the largest value, as a struct."

def variance(array: Any, /, ddof: int = ..., skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The variance of the values."

def stddev(array: Any, /, ddof: int = ..., skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The standard deviation of the values."

def skew(array: Any, /, skip_nulls: bool = ..., biased: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The skewness of the values."

def kurtosis(array: Any, /, skip_nulls: bool = ..., biased: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The excess kurtosis of the values."

def correlation(x: Any, y: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Pearson's correlation of the rows where both values are valid. It is NaN if either is constant."

def any(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether some value is true. With skipNulls false, it is null if a null could change it."

def all(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether every value is true. With skipNulls false, it is null if a null could change it."

def first(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The first value. With skipNulls false, it is that of the first row, even if null."

def last(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The last value. With skipNulls false, it is that of the last row, even if null."

def first_last(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The first and the last value, as a struct."

def pivot_wider(pivot_keys: Any, pivot_values: Any, /, key_names: Any = ..., unexpected_key_behavior: Literal["ignore", "raise"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "A struct with a field for each key name, which holds the value of the row that has that key."

def product(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The product of the values. Integers are multiplied in 64 bits, and wrap on overflow."

def mode(array: Any, /, n: int = ..., skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The most common values and their counts, as structs. Of equally common ones, the smallest comes first."

def filter(input: Any, selection_filter: Any, /, null_selection_behavior: Literal["drop", "emit_null"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The rows where the mask is true."

def array_filter(array: Any, selection_filter: Any, /, null_selection_behavior: Literal["drop", "emit_null"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The rows where the mask is true."

def array_take(array: Any, indices: Any, /, boundscheck: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The rows at the given indices. A null index gives a null."

def drop_null(input: Any, /, *, memory_pool: Any = None) -> Any:
    "The values that are not null, or the rows of a table that hold no null."

def indices_nonzero(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The numbers of the rows that are not zero, false or null."

def replace_with_mask(values: Any, mask: Any, replacements: Any, /, *, memory_pool: Any = None) -> Any:
    "The values, with the rows where the mask is true replaced in turn. A null in the mask gives a null."

def inverse_permutation(indices: Any, /, max_index: int = ..., output_type: Any = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "For each row number, the last position at which the indices hold it, or null if they do not."

def scatter(values: Any, indices: Any, /, max_index: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Each value at the row that its index names. The last to name a row wins, and a row that none names is null."

def sort_indices(input: Any, /, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The row numbers that sort a column or a table. Equal rows keep their order."

def array_sort_indices(array: Any, /, order: Literal["ascending", "descending"] = ..., null_placement: Literal["at_start", "at_end"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The row numbers that sort a column. Equal rows keep their order."

def select_k_unstable(input: Any, /, k: int = ..., sort_keys: Any = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The numbers of the first k rows in sorted order. They are those that a stable sort would give."

def partition_nth_indices(array: Any, /, pivot: int = ..., null_placement: Literal["at_start", "at_end"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Row numbers with the pivot's row where a sort would put it, no larger value before it and no smaller one after."

def rank(input: Any, /, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., tiebreaker: Literal["min", "max", "first", "dense"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Each row's place in the sorted order, from 1. SQL's RANK is the tiebreaker min."

def rank_quantile(input: Any, /, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The share of rows before each in order, with half of those equal to it."

def rank_normal(input: Any, /, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The standard normal value whose quantile is each row's rank_quantile."

def row_number(input: Any, /, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Each row's place in the stable sort, from 1, as SQL's ROW_NUMBER."

def dense_rank(input: Any, /, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Each value's place among the distinct values, from 1, as SQL's DENSE_RANK."

def percent_rank(input: Any, /, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The share of the other rows that come before each, as SQL's PERCENT_RANK."

def cume_dist(input: Any, /, sort_keys: Any = ..., null_placement: Literal["at_start", "at_end"] | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The share of rows that come before each or equal it, as SQL's CUME_DIST."

def search_sorted(values: Any, needles: Any, /, side: Literal["left", "right"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Where each needle would go in values that ascend, with their nulls at one end. A null needle gives a null."

def quantile(array: Any, /, q: Any = ..., interpolation: Literal["linear", "lower", "higher", "nearest", "midpoint"] = ..., skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The exact quantile at each level. Nulls and NaNs do not count."

def median(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The exact median. Nulls and NaNs do not count."

def approximate_median(array: Any, /, skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The exact median. Nulls and NaNs do not count."

def tdigest(array: Any, /, q: Any = ..., delta: int = ..., buffer_size: int = ..., skip_nulls: bool = ..., min_count: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The quantile at each level of a t-digest that keeps every value, and so has no error."

def winsorize(array: Any, /, lower_limit: float = ..., upper_limit: float = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The values, with those outside two quantiles moved to them. Nulls and NaNs stay, and do not count."

def cumulative_sum(values: Any, /, start: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The sum of the values up to each row. Integers wrap on overflow."

def cumulative_prod(values: Any, /, start: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The product of the values up to each row. Integers wrap on overflow."

def cumulative_sum_checked(values: Any, /, start: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The sum of the values up to each row. Integer overflow is an error."

def cumulative_prod_checked(values: Any, /, start: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The product of the values up to each row. Integer overflow is an error."

def cumulative_min(values: Any, /, start: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The least of the values up to each row. NaNs are passed over."

def cumulative_max(values: Any, /, start: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The greatest of the values up to each row. NaNs are passed over."

def cumulative_mean(values: Any, /, start: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The mean of the values up to each row. The start is ignored."

def pairwise_diff(input: Any, /, period: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Each value less the one a period before it. Integers wrap on overflow."

def pairwise_diff_checked(input: Any, /, period: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Each value less the one a period before it. Integer overflow is an error."

def shift(values: Any, /, periods: int = ..., fill_value: Any = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The value some rows before each row, or with negative periods, after it."

def fill_null_forward(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The values, with each null replaced by the nearest value before it, if there is one."

def fill_null_backward(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The values, with each null replaced by the nearest value after it, if there is one."

def rolling_sum(values: Any, /, window: int = ..., min_periods: int | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The sum of each row's trailing window. Integers are summed in 64 bits, and wrap on overflow."

def rolling_mean(values: Any, /, window: int = ..., min_periods: int | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The mean of each row's trailing window."

def rolling_min(values: Any, /, window: int = ..., min_periods: int | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The least value of each row's trailing window. It is NaN only if all values are."

def rolling_max(values: Any, /, window: int = ..., min_periods: int | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The greatest value of each row's trailing window. It is NaN only if all values are."

def unique(array: Any, /, *, memory_pool: Any = None) -> Any:
    "The distinct values, in order of first appearance. Null is one of them."

def value_counts(array: Any, /, *, memory_pool: Any = None) -> Any:
    "The distinct values and how often each occurs, as structs in order of first appearance."

def dictionary_encode(array: Any, /, null_encoding: Literal["encode", "mask"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The column as int32 indices into its distinct values. A dictionary column stays as it is."

def dictionary_decode(dictionary_array: Any, /, *, memory_pool: Any = None) -> Any:
    "The values that a dictionary column's indices stand for. Other columns stay as they are."

def is_in(values: Any, /, value_set: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether the value is in the set."

def is_in_meta_binary(values: Any, value_set: Any, /, *, memory_pool: Any = None) -> Any:
    "is_in, with the set as an argument."

def index_in(values: Any, /, value_set: Any = ..., skip_nulls: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Where the value first occurs in the set, or null."

def index_in_meta_binary(values: Any, value_set: Any, /, *, memory_pool: Any = None) -> Any:
    "index_in, with the set as an argument."

def hash32(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "MurmurHash3 x86_32 of the bytes, with seed 0."

def hash64(values: Any, /, *, memory_pool: Any = None) -> Any:
    "MurmurHash3's fmix64 of the value's bits xor 0x9e3779b97f4a7c15. All NaNs hash alike, as do both zeros."

def binary_length(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "The number of bytes."

def utf8_length(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "The number of characters."

def string_is_ascii(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string has only ASCII."

def ascii_is_alpha(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only letters. Only ASCII characters count as such."

def ascii_is_alnum(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only letters and numerals. Only ASCII characters count as such."

def ascii_is_decimal(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only decimal digits. Only ASCII characters count as such."

def ascii_is_space(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only white space. Only ASCII characters count as such."

def ascii_is_printable(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string has only printable characters. Only ASCII characters count as such."

def ascii_is_lower(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string has cased letters, all in lower case. Only ASCII characters count as such."

def ascii_is_upper(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string has cased letters, all in upper case. Only ASCII characters count as such."

def ascii_is_title(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether each run of cased letters, of which there are some, has one capital, first. Only ASCII characters count as such."

def utf8_is_alpha(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only letters."

def utf8_is_alnum(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only letters and numerals."

def utf8_is_decimal(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only decimal digits."

def utf8_is_space(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only white space."

def utf8_is_digit(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only digits."

def utf8_is_numeric(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string is not empty and has only numerals."

def utf8_is_printable(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string has only printable characters."

def utf8_is_lower(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string has cased letters, all in lower case."

def utf8_is_upper(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the string has cased letters, all in upper case."

def utf8_is_title(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether each run of cased letters, of which there are some, has one capital, first."

def ascii_upper(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "In upper case. Only ASCII letters change."

def ascii_lower(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "In lower case. Only ASCII letters change."

def ascii_swapcase(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "With upper and lower case exchanged. Only ASCII letters change."

def ascii_capitalize(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "With the first character in upper case and the rest in lower. Only ASCII letters change."

def ascii_title(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "With each run of cased letters capitalised. Only ASCII letters change."

def utf8_upper(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "In upper case. Each character maps to one character."

def utf8_lower(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "In lower case. Each character maps to one character."

def utf8_swapcase(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "With upper and lower case exchanged. Each character maps to one character."

def utf8_capitalize(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "With the first character in upper case and the rest in lower. Each character maps to one character."

def utf8_title(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "With each run of cased letters capitalised. Each character maps to one character."

def utf8_normalize(strings: Any, /, form: Literal["NFC", "NFKC", "NFD", "NFKD"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "In a normal form of Unicode."

def ascii_trim(strings: Any, /, characters: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Without the given bytes at both ends."

def ascii_trim_whitespace(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Without ASCII white space at both ends."

def ascii_ltrim(strings: Any, /, characters: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Without the given bytes at the start."

def ascii_ltrim_whitespace(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Without ASCII white space at the start."

def ascii_rtrim(strings: Any, /, characters: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Without the given bytes at the end."

def ascii_rtrim_whitespace(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Without ASCII white space at the end."

def utf8_trim(strings: Any, /, characters: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Without the given characters at both ends."

def utf8_trim_whitespace(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Without white space at both ends."

def utf8_ltrim(strings: Any, /, characters: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Without the given characters at the start."

def utf8_ltrim_whitespace(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Without white space at the start."

def utf8_rtrim(strings: Any, /, characters: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Without the given characters at the end."

def utf8_rtrim_whitespace(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "Without white space at the end."

def ascii_lpad(strings: Any, /, width: int = ..., padding: str | bytes = ..., lean_left_on_odd_padding: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Padded at the start to a number of bytes."

def ascii_rpad(strings: Any, /, width: int = ..., padding: str | bytes = ..., lean_left_on_odd_padding: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Padded at the end to a number of bytes."

def ascii_center(strings: Any, /, width: int = ..., padding: str | bytes = ..., lean_left_on_odd_padding: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Padded at both ends to a number of bytes."

def utf8_lpad(strings: Any, /, width: int = ..., padding: str | bytes = ..., lean_left_on_odd_padding: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Padded at the start to a number of characters."

def utf8_rpad(strings: Any, /, width: int = ..., padding: str | bytes = ..., lean_left_on_odd_padding: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Padded at the end to a number of characters."

def utf8_center(strings: Any, /, width: int = ..., padding: str | bytes = ..., lean_left_on_odd_padding: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Padded at both ends to a number of characters."

def utf8_zero_fill(strings: Any, /, width: int = ..., padding: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Padded at the start, after any sign, to a number of characters."

def utf8_slice_codeunits(strings: Any, /, start: int = ..., stop: int | None = ..., step: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The characters from start up to stop, as Python slices."

def binary_slice(strings: Any, /, start: int = ..., stop: int | None = ..., step: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The bytes from start up to stop, as Python slices."

def utf8_replace_slice(strings: Any, /, start: int = ..., stop: int = ..., replacement: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "With the characters from start up to stop replaced."

def binary_replace_slice(strings: Any, /, start: int = ..., stop: int = ..., replacement: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "With the bytes from start up to stop replaced."

def ascii_reverse(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "The characters, which must be ASCII, in reverse order."

def utf8_reverse(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "The code points in reverse order."

def binary_reverse(strings: Any, /, *, memory_pool: Any = None) -> Any:
    "The bytes in reverse order."

def binary_join_element_wise(*strings: Any, null_handling: Literal["emit_null", "skip", "replace"] = ..., null_replacement: str | bytes = ..., options: Any = None, memory_pool: Any = None) -> Any:
    "Each row's strings end to end, with the last argument between them."

def binary_join(strings: Any, separator: Any, /, *, memory_pool: Any = None) -> Any:
    "Each list's strings end to end, with the separator between them. A null among them makes the result null."

def binary_repeat(strings: Any, num_repeats: Any, /, *, memory_pool: Any = None) -> Any:
    "Each string repeated so many times."

def match_substring(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether the text occurs."

def match_substring_regex(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether the regular expression occurs."

def find_substring(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The byte at which the text first occurs, or -1."

def find_substring_regex(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The byte at which the regular expression first occurs, or -1."

def count_substring(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "How often the text occurs, without overlaps."

def count_substring_regex(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "How often the regular expression occurs, without overlaps."

def starts_with(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether the string starts with the text."

def ends_with(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether the string ends with the text."

def match_like(strings: Any, /, pattern: str | bytes = ..., ignore_case: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Whether the whole string fits an SQL LIKE pattern: % for any characters, _ for one, \\ to escape."

def replace_substring(strings: Any, /, pattern: str | bytes = ..., replacement: str | bytes = ..., max_replacements: int | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "With the occurrences of a text replaced."

def replace_substring_regex(strings: Any, /, pattern: str | bytes = ..., replacement: str | bytes = ..., max_replacements: int | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "With the matches of a regular expression replaced. In the replacement, \\1 stands for the first group."

def extract_regex(strings: Any, /, pattern: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "A struct of the named groups of the first match."

def extract_regex_span(strings: Any, /, pattern: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "A struct of the start and the length, in bytes, of each named group of the first match."

def ascii_split_whitespace(strings: Any, /, max_splits: int | None = ..., reverse: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "A list of the pieces between runs of ASCII white space."

def utf8_split_whitespace(strings: Any, /, max_splits: int | None = ..., reverse: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "A list of the pieces between runs of white space."

def split_pattern(strings: Any, /, pattern: str | bytes = ..., max_splits: int | None = ..., reverse: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "A list of the pieces between the occurrences of a text."

def split_pattern_regex(strings: Any, /, pattern: str | bytes = ..., max_splits: int | None = ..., reverse: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "A list of the pieces between the matches of a regular expression. Empty matches cut nothing. No `reverse`, as in pyarrow."

def year(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The year."

def quarter(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The quarter, from 1 to 4."

def month(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The month, from 1 to 12."

def day(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The day of the month."

def day_of_year(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The day of the year, from 1."

def is_leap_year(values: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the year has 366 days."

def iso_year(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The year of the week's Thursday."

def us_year(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The year of the Wednesday of a week that starts on Sunday."

def iso_week(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The week of the ISO year, from 1 to 53."

def us_week(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The week of the US year, from 1 to 53."

def hour(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The hour, from 0 to 23."

def minute(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The minute of the hour."

def second(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The second of the minute."

def millisecond(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The millisecond of the second."

def microsecond(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The microsecond of the millisecond."

def nanosecond(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The nanosecond of the microsecond."

def subsecond(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The fraction of the second."

def year_month_day(values: Any, /, *, memory_pool: Any = None) -> Any:
    "A struct of year, month and day."

def iso_calendar(values: Any, /, *, memory_pool: Any = None) -> Any:
    "A struct of the ISO year, week and day of the week."

def day_of_week(values: Any, /, count_from_zero: bool = ..., week_start: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The day of the week, by default from 0 for Monday."

def week(values: Any, /, week_starts_monday: bool = ..., count_from_zero: bool = ..., first_week_is_fully_in_year: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The week of the year, by default the ISO one."

def years_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many year boundaries lie between start and end, on their zone's clock."

def quarters_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many quarter boundaries lie between start and end, on their zone's clock."

def months_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many month boundaries lie between start and end, on their zone's clock."

def weeks_between(start: Any, end: Any, /, count_from_zero: bool = ..., week_start: int = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "How many week boundaries lie between start and end, on their zone's clock."

def days_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many day boundaries lie between start and end, on their zone's clock."

def hours_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many hour boundaries lie between start and end, on their zone's clock."

def minutes_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many minute boundaries lie between start and end, on their zone's clock."

def seconds_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many second boundaries lie between start and end, on their zone's clock."

def milliseconds_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many millisecond boundaries lie between start and end, on their zone's clock."

def microseconds_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many microsecond boundaries lie between start and end, on their zone's clock."

def nanoseconds_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "How many nanosecond boundaries lie between start and end, on their zone's clock."

def month_interval_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "The difference of the months, as an interval."

def day_time_interval_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "The differences of the days and of the times of day, as an interval."

def month_day_nano_interval_between(start: Any, end: Any, /, *, memory_pool: Any = None) -> Any:
    "The differences of the months, the days of the month and the times of day, as an interval."

def add_interval(values: Any, interval: Any, /, *, memory_pool: Any = None) -> Any:
    "Moves by months, to a shorter month's last day if need be, and by days on the zone's clock; then by elapsed time."

def floor_temporal(timestamps: Any, /, multiple: int = ..., unit: Literal["nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"] = ..., week_starts_monday: bool = ..., ceil_is_strictly_greater: bool = ..., calendar_based_origin: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The last point of a grid on the zone's clock that is not later."

def ceil_temporal(timestamps: Any, /, multiple: int = ..., unit: Literal["nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"] = ..., week_starts_monday: bool = ..., ceil_is_strictly_greater: bool = ..., calendar_based_origin: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The first point of a grid on the zone's clock that is not earlier."

def round_temporal(timestamps: Any, /, multiple: int = ..., unit: Literal["nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"] = ..., week_starts_monday: bool = ..., ceil_is_strictly_greater: bool = ..., calendar_based_origin: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The nearest point of a grid on the zone's clock; the later one at a tie."

def assume_timezone(timestamps: Any, /, timezone: str | bytes = ..., ambiguous: Literal["raise", "earliest", "latest"] = ..., nonexistent: Literal["raise", "earliest", "latest"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The instants at which a zone's clocks show these times."

def local_timestamp(values: Any, /, *, memory_pool: Any = None) -> Any:
    "What the zone's clocks show at each instant, as a timestamp without a zone."

def to_timezone(timestamps: Any, /, timezone: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The same instants, shown in another zone."

def is_dst(values: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether the zone is on daylight saving time."

def utc_offset(values: Any, /, *, memory_pool: Any = None) -> Any:
    "The seconds by which the zone's clocks are ahead of UTC."

def strftime(timestamps: Any, /, format: str | bytes = ..., locale: str | bytes = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Dates and times as text, on their zone's clock. %S has the decimals of the unit. Only the C locale."

def strptime(strings: Any, /, format: str | bytes = ..., unit: Literal["s", "ms", "us", "ns"] = ..., error_is_null: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Timestamps from text, all of which must fit the format. With %z they are in UTC. Only the C locale."

def list_value_length(lists: Any, /, *, memory_pool: Any = None) -> Any:
    "The number of items."

def list_element(lists: Any, index: Any, /, *, memory_pool: Any = None) -> Any:
    "Each list's item at an index, which every list must reach."

def list_slice(lists: Any, /, start: int = ..., stop: int | None = ..., step: int = ..., return_fixed_size_list: bool | None = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Each list's items from start up to stop."

def list_flatten(lists: Any, /, recursive: bool = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The items of all lists that are not null, end to end."

def list_parent_indices(lists: Any, /, *, memory_pool: Any = None) -> Any:
    "For each item that list_flatten gives, the row of its list."

def list_contains(lists: Any, value: Any, /, *, memory_pool: Any = None) -> Any:
    "Whether each list has the value among its items. A null matches a null, and a NaN a NaN."

def map_lookup(container: Any, /, query_key: Any = ..., occurrence: Literal["first", "last", "all"] = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "Each map's value for a key, or null if it has none."

def make_struct(*args: Any, field_names: Any = ..., field_nullability: Any = ..., field_metadata: Any = ..., options: Any = None, memory_pool: Any = None) -> Any:
    "A struct of the arguments, without a copy."

def struct_field(values: Any, /, indices: Any = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "A member of a struct or union. It is null where the struct is, or where the union holds another."

def run_end_encode(array: Any, /, run_end_type: Any = ..., *, options: Any = None, memory_pool: Any = None) -> Any:
    "The same values, with each run of equal neighbours stored once."

def run_end_decode(array: Any, /, *, memory_pool: Any = None) -> Any:
    "The plain values of a run-end encoded column."

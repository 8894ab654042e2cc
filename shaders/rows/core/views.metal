// The 16 bytes of a string view, as a plain value.

#include "rows/core/values.metal"

inline ulong op_size_of_view(Wide<2> view) { return uint(view.word[0]); }

// What casts demand of bytes and of nested values.

#include "rows/text/unicode.metal"

inline bool op_require_utf8(Bytes bytes, thread uint& fault) {
  fault = !text::is_valid_utf8(bytes);
  return true;
}

// Of bytes or of a list.
template <typename T>
inline bool op_require_size(T x, ulong size, thread uint& fault) {
  fault = x.size != size;
  return true;
}

inline bool op_require_true(bool holds, thread uint& fault) {
  fault = !holds;
  return true;
}

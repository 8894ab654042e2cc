// LZ4, compiled from the sources that scripts/codec-sources.js copies.
#define LZ4LIB_VISIBILITY
#include "../../../dist/codecs/lz4/lz4.c"
#include "codecs.h"

bool broadhead::parquet::Lz4(std::span<const uint8_t> stored, std::span<uint8_t> into) {
  const int size = static_cast<int>(into.size());
  return LZ4_decompress_safe(reinterpret_cast<const char*>(stored.data()), reinterpret_cast<char*>(into.data()),
                             static_cast<int>(stored.size()), size) == size;
}

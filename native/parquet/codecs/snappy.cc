// Snappy, compiled from the sources that scripts/codec-sources.js copies.
#define NDEBUG
#define HAVE_BUILTIN_CTZ 1
#define HAVE_BUILTIN_EXPECT 1
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wunused-function"
#include "../../../dist/codecs/snappy/snappy-sinksource.cc"
#include "../../../dist/codecs/snappy/snappy-stubs-internal.cc"
#include "../../../dist/codecs/snappy/snappy.cc"
#include "codecs.h"

bool broadhead::parquet::Snappy(std::span<const uint8_t> stored, std::span<uint8_t> into) {
  const auto* from = reinterpret_cast<const char*>(stored.data());
  // The library writes as many bytes as the data's own header claims.
  size_t claimed;
  return snappy::GetUncompressedLength(from, stored.size(), &claimed) && claimed == into.size() &&
         snappy::RawUncompress(from, stored.size(), reinterpret_cast<char*>(into.data()));
}

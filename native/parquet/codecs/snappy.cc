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

void broadhead::parquet::SnappyPrefix(std::span<const uint8_t> stored, std::vector<uint8_t>& into) {
  struct Sink : snappy::Sink {
    explicit Sink(std::vector<uint8_t>& bytes) : bytes(bytes) {}
    void Append(const char* data, size_t size) override { bytes.insert(bytes.end(), data, data + size); }
    std::vector<uint8_t>& bytes;
  } sink(into);
  into.clear();
  snappy::ByteArraySource source(reinterpret_cast<const char*>(stored.data()), stored.size());
  snappy::UncompressAsMuchAsPossible(&source, &sink);
}

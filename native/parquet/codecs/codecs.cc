#include "codecs.h"

namespace broadhead::parquet {
namespace {

uint32_t BigEndian(std::span<const uint8_t> bytes) {
  return uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

// Hadoop puts two sizes before each block: of its contents, and of the block itself.
bool FramedLz4(std::span<const uint8_t> stored, std::span<uint8_t> into) {
  while (stored.size() >= 8) {
    const size_t size = BigEndian(stored), stored_size = BigEndian(stored.subspan(4));
    if (size > into.size() || stored_size > stored.size() - 8) return false;
    if (!Lz4(stored.subspan(8, stored_size), into.first(size))) return false;
    stored = stored.subspan(8 + stored_size);
    into = into.subspan(size);
  }
  return stored.empty() && into.empty();
}

// Early versions of Arrow wrote one bare block under the same name.
bool HadoopLz4(std::span<const uint8_t> stored, std::span<uint8_t> into) {
  return FramedLz4(stored, into) || Lz4(stored, into);
}

}  // namespace

Decompressor* DecompressorOf(Codec codec) {
  switch (codec) {
    case Codec::kSnappy:
      return Snappy;
    case Codec::kGzip:
      return Gzip;
    case Codec::kBrotli:
      return HasBrotli() ? Brotli : nullptr;
    case Codec::kHadoopLz4:
      return HadoopLz4;
    case Codec::kZstd:
      return Zstd;
    case Codec::kLz4:
      return Lz4;
    default:
      return nullptr;
  }
}

}  // namespace broadhead::parquet

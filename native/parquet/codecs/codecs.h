// The libraries that decompress pages. Any thread may call these.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace broadhead::parquet {

// Numbered as in the file format.
enum class Codec { kNone = 0, kSnappy = 1, kGzip = 2, kBrotli = 4, kHadoopLz4 = 5, kZstd = 6, kLz4 = 7 };

// `stored` may hold anything. It gives false unless the result fills `into` exactly, and writes nowhere else.
using Decompressor = bool(std::span<const uint8_t> stored, std::span<uint8_t> into);

// Null for kNone, and for a codec that this process has no library for.
Decompressor* DecompressorOf(Codec codec);

uint32_t Crc32(std::span<const uint8_t> bytes);

Decompressor Snappy, Zstd, Lz4, Gzip, Brotli;
bool HasBrotli();

// What the first bytes of some Snappy data decompress to, as far as they are sound.
void SnappyPrefix(std::span<const uint8_t> stored, std::vector<uint8_t>& into);

}  // namespace broadhead::parquet

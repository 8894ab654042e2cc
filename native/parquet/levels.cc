#include "levels.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cursor.h"

namespace broadhead::parquet {
namespace {

// The bytes from `at` on, as far as there are any, in a word.
uint64_t WordAt(std::span<const uint8_t> bytes, size_t at) {
  uint64_t word = 0;
  if (bytes.size() - at >= 8) {
    std::memcpy(&word, &bytes[at], 8);
  } else {
    std::memcpy(&word, &bytes[at], bytes.size() - at);
  }
  return word;
}

uint32_t CountOnes(std::span<const uint8_t> packed, uint32_t count) {
  uint32_t ones = 0;
  for (uint32_t i = 0; i < count; i += 64) {
    ones += std::popcount(WordAt(packed, i / 8) << (64 - std::min(count - i, 64u)));
  }
  return ones;
}

}  // namespace

std::optional<uint32_t> CountLevels(std::span<const uint8_t> runs, uint32_t entries, uint32_t greatest,
                                    uint32_t wanted) {
  const uint32_t width = std::bit_width(greatest);
  Cursor in(runs);
  uint32_t matches = 0, highest = 0;
  while (entries > 0) {
    const uint64_t header = in.Varint(5);
    const bool is_packed = header & 1;
    const auto count = static_cast<uint32_t>(std::min<uint64_t>(entries, (header >> 1) * (is_packed ? 8 : 1)));
    const auto bytes = in.Take(is_packed ? (uint64_t{count} * width + 7) / 8 : 1);
    if (in.overran()) return std::nullopt;
    entries -= count;
    if (!is_packed) {
      highest = std::max<uint32_t>(highest, bytes[0]);
      matches += bytes[0] == wanted ? count : 0;
    } else if (width == 1) {
      const uint32_t ones = CountOnes(bytes, count);
      matches += wanted == 1 ? ones : count - ones;
    } else {
      for (uint32_t first = 0; first < count; first += 8) {
        uint64_t group = WordAt(bytes, size_t{first} / 8 * width);
        for (uint32_t i = std::min(count - first, 8u); i > 0; i--, group >>= width) {
          const auto level = static_cast<uint32_t>(group & ((1u << width) - 1));
          highest = std::max(highest, level);
          matches += level == wanted;
        }
      }
    }
  }
  return highest <= greatest ? std::optional(matches) : std::nullopt;
}

}  // namespace broadhead::parquet

// Reads bytes and variable-length integers from memory that may hold anything.
#pragma once

#include <cstdint>
#include <span>

namespace broadhead::parquet {

// Reading past the end gives zeros and sets `overran`, so a caller need only check once it has finished.
class Cursor {
 public:
  explicit Cursor(std::span<const uint8_t> bytes) : rest_(bytes) {}

  bool overran() const { return overran_; }
  size_t left() const { return rest_.size(); }

  std::span<const uint8_t> Take(uint64_t count) {
    if (count > rest_.size()) {
      overran_ = true;
      return rest_ = {};
    }
    const auto taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  uint8_t Byte() {
    const auto taken = Take(1);
    return taken.empty() ? 0 : taken[0];
  }

  // Seven bits in each of at most `most_bytes` bytes, low bits first. A longer one counts as an overrun.
  uint64_t Varint(int most_bytes = 10) {
    uint64_t value = 0;
    for (int i = 0; i < most_bytes; i++) {
      const uint8_t byte = Byte();
      value |= uint64_t{byte & 0x7fu} << 7 * i;
      if (byte < 0x80) return value;
    }
    Take(UINT64_MAX);
    return 0;
  }

  int64_t Zigzag() {
    const uint64_t folded = Varint();
    return static_cast<int64_t>(folded >> 1 ^ (0 - (folded & 1)));
  }

 private:
  std::span<const uint8_t> rest_;
  bool overran_ = false;
};

}  // namespace broadhead::parquet

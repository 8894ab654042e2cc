#include "page_header.h"

#include "cursor.h"

namespace broadhead::parquet {
namespace {

enum Type { kStop, kTrue, kFalse, kByte, kInt16, kInt32, kInt64, kDouble, kBinary, kList, kSet, kMap, kStruct };

class Parser {
 public:
  explicit Parser(std::span<const uint8_t> bytes) : in(bytes) {}

  Cursor in;
  bool malformed = false;

  // `read(id, type)` returns whether it has consumed the field's value. If not, the value is skipped.
  template <typename Read>
  bool Struct(int type, Read read) {
    if (type != kStruct) return false;
    for (int16_t id = 0; !malformed;) {
      const uint8_t tag = in.Byte();
      const int field_type = tag & 15;
      if (field_type == kStop) break;
      id = static_cast<int16_t>(tag >> 4 ? id + (tag >> 4) : in.Zigzag());
      if (!read(id, field_type)) Skip(field_type);
    }
    return true;
  }

  bool Int32(int type, int32_t& into) {
    if (type == kInt32) into = static_cast<int32_t>(in.Zigzag());
    return type == kInt32;
  }

 private:
  static constexpr int kMostDepth = 16;
  int depth_ = 0;

  // A boolean field's value is in its tag, but in a collection it takes a byte.
  void SkipElements(uint64_t count, int type, int value_type = kStop) {
    for (uint64_t i = 0; i < count && !malformed && !in.overran(); i++) {
      Skip(type == kTrue || type == kFalse ? kByte : type);
      if (value_type != kStop) Skip(value_type == kTrue || value_type == kFalse ? kByte : value_type);
    }
  }

  void Skip(int type) {
    if (++depth_ > kMostDepth || type == kStop || type > kStruct) {
      malformed = !in.overran();
    } else if (type == kByte || type == kDouble) {
      in.Take(type == kByte ? 1 : 8);
    } else if (type == kInt16 || type == kInt32 || type == kInt64) {
      in.Varint();
    } else if (type == kBinary) {
      in.Take(in.Varint());
    } else if (type == kList || type == kSet) {
      const uint8_t tag = in.Byte();
      SkipElements(tag >> 4 == 15 ? in.Varint() : tag >> 4, tag & 15);
    } else if (type == kMap) {
      const uint64_t count = in.Varint();
      const uint8_t types = count > 0 ? in.Byte() : 0;
      SkipElements(count, types >> 4, types & 15);
    } else {
      Struct(type, [](int, int) { return false; });
    }
    depth_--;
  }
};

}  // namespace

Parsed ParsePageHeader(std::span<const uint8_t> bytes, PageHeader& header, size_t& length) {
  Parser parser(bytes);
  header = {};
  auto data_page = [&](int id, int type) {
    if (id == 1) return parser.Int32(type, header.entries);
    if (id == 2) return parser.Int32(type, header.encoding);
    if (id == 3) return parser.Int32(type, header.definition_encoding);
    return id == 4 && parser.Int32(type, header.repetition_encoding);
  };
  auto dictionary_page = [&](int id, int type) { return id <= 2 && data_page(id, type); };
  auto data_page_v2 = [&](int id, int type) {
    if (id == 1) return parser.Int32(type, header.entries);
    if (id == 4) return parser.Int32(type, header.encoding);
    if (id == 5) return parser.Int32(type, header.definition_size);
    if (id == 6) return parser.Int32(type, header.repetition_size);
    if (id == 7) header.is_compressed = type != kFalse;
    return false;
  };
  parser.Struct(kStruct, [&](int id, int type) {
    if (id == 1) return parser.Int32(type, header.type);
    if (id == 2) return parser.Int32(type, header.size);
    if (id == 3) return parser.Int32(type, header.stored_size);
    if (int32_t checksum; id == 4 && parser.Int32(type, checksum)) {
      header.checksum = static_cast<uint32_t>(checksum);
      return true;
    }
    if (id == 5) return parser.Struct(type, data_page);
    if (id == 7) return parser.Struct(type, dictionary_page);
    return id == 8 && parser.Struct(type, data_page_v2);
  });
  length = bytes.size() - parser.in.left();
  if (parser.in.overran()) return Parsed::kCutShort;
  return parser.malformed || header.size < 0 || header.stored_size < 0 ? Parsed::kMalformed : Parsed::kWhole;
}

bool IsStruct(std::span<const uint8_t> bytes) {
  Parser parser(bytes);
  parser.Struct(kStruct, [](int, int) { return false; });
  return !parser.malformed && !parser.in.overran();
}

}  // namespace broadhead::parquet

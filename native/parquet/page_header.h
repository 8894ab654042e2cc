// The header that stands before each page, in Thrift's compact protocol.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace broadhead::parquet {

// Numbered as in the file format.
enum PageType : int32_t { kDataPage = 0, kDictionaryPage = 2, kDataPageV2 = 3 };
enum Encoding : int32_t { kPlain = 0, kPlainDictionary = 2, kRle = 3, kRleDictionary = 8 };

// A required field that the header lacks is -1.
struct PageHeader {
  int32_t type = -1;
  int32_t size = -1;
  int32_t stored_size = -1;
  std::optional<uint32_t> checksum;
  // Values, nulls and empty lists: one for each pair of levels.
  int32_t entries = -1;
  int32_t encoding = -1;
  // Of version 1 pages.
  int32_t definition_encoding = -1;
  int32_t repetition_encoding = -1;
  // Of version 2 pages, whose levels are never compressed.
  int32_t definition_size = -1;
  int32_t repetition_size = -1;
  bool is_compressed = true;
};

enum class Parsed { kWhole, kCutShort, kMalformed };

// `length` is set to the header's own size.
Parsed ParsePageHeader(std::span<const uint8_t> bytes, PageHeader& header, size_t& length);

// Whether the bytes start with a whole struct of any fields, so that no list or string in it claims more than is there.
bool IsStruct(std::span<const uint8_t> bytes);

}  // namespace broadhead::parquet

// A column chunk: the pages of one column in one row group. They are first found, which tells how much memory they
// need. Once they have been decompressed into it, their sections are found. Threads may share out chunks and pages.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "codecs/codecs.h"
#include "page_header.h"

namespace broadhead::parquet {

// What this file's functions throw. `kind` is one of ErrorKind in src/errors.ts.
struct Fault {
  const char* kind;
  std::string message;
};

class File {
 public:
  // It keeps a descriptor of its own, so the given one may be closed. All the columns of a file share that.
  static std::shared_ptr<File> Of(int descriptor);
  ~File();

  // It reads, and does not map: a mapped file that another process truncates would kill this one.
  void Read(uint64_t offset, std::span<uint8_t> into);
  // Lets the system fetch the range from the disk meanwhile.
  void WillRead(uint64_t offset, uint64_t size);

 private:
  explicit File(int descriptor);

  const int descriptor_;
};

struct Page {
  PageHeader header;
  // Where its body lies in the file, and where it goes in the chunk's memory.
  uint64_t offset = 0;
  uint64_t start = 0;

  // The rest is known once it has been decompressed. Positions count from `start`.
  struct Section {
    uint32_t start = 0;
    uint32_t size = 0;
  };
  Section repetitions, definitions, values;
  // Entries that hold a value, and entries that start a row.
  uint32_t value_count = 0;
  uint32_t rows = 0;

  uint64_t end() const { return offset + header.stored_size; }
  // The bytes at its start that are not compressed.
  uint32_t plain_size() const {
    return header.is_compressed ? header.repetition_size + header.definition_size : header.size;
  }
};

// The pages that have been found in whole chunks, so that a later query need not read their headers.
class KnownPages {
 public:
  std::optional<std::vector<Page>> Of(uint64_t chunk);
  void Add(uint64_t chunk, const std::vector<Page>& pages);

 private:
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::vector<Page>> pages_;
};

struct Chunk {
  std::shared_ptr<File> file;
  std::shared_ptr<KnownPages> known;
  // No other chunk has it, nor the same chunk once its file has changed.
  uint64_t id;
  // No page may reach past this byte.
  uint64_t limit;
  // What the footer says.
  uint64_t offset;
  uint64_t stored_size;
  uint64_t entries;
  Codec codec;
  uint32_t greatest_definition;
  uint32_t greatest_repetition;
  // The rows of the pages that are to be read.
  uint64_t rows;
  // The offsets of the data pages to read, if not all are wanted.
  std::optional<std::vector<uint64_t>> wanted_pages;

  // A dictionary page comes first.
  std::vector<Page> pages;
  // The bytes that the pages take when decompressed.
  uint64_t size = 0;
  // The bytes that were read to find them.
  uint64_t header_bytes = 0;
};

// Reads the headers of the chunk's pages.
void FindPages(Chunk& chunk);

// Verifies a page's checksum and decompresses it. While it is in this core's cache, finds its
// sections and counts its values and rows.
void LoadPage(const Chunk& chunk, Page& page, std::span<const uint8_t> stored, uint8_t* into);

// The same for a page that a GPU will decompress, and that has no codec other than Snappy. Only its levels are
// decompressed here.
void InspectPage(const Chunk& chunk, Page& page, std::span<const uint8_t> stored);

// Checks the decompressed pages against the footer.
void CheckRows(const Chunk& chunk);

}  // namespace broadhead::parquet

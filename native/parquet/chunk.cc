#include "chunk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>

#include "levels.h"

namespace broadhead::parquet {
namespace {

[[noreturn]] void Damaged(uint64_t offset, const std::string& what) {
  throw Fault{"invalid", "the page at byte " + std::to_string(offset) + " " + what};
}

// The header's length is not known before it is parsed. Most have under 100 bytes, but statistics can make one long.
Page ReadHeader(Chunk& chunk, uint64_t offset) {
  const uint64_t limit = chunk.limit;
  constexpr uint64_t kFirstTry = 128, kLongest = 16 << 20;
  if (offset >= limit) Damaged(offset, "lies outside the file's data");
  const uint64_t most = std::min(limit - offset, kLongest);
  Page page;
  for (std::vector<uint8_t> bytes(std::min(kFirstTry, most));;
       bytes.resize(std::min<uint64_t>(bytes.size() * 8, most))) {
    chunk.file->Read(offset, bytes);
    chunk.header_bytes += bytes.size();
    size_t length;
    const Parsed parsed = ParsePageHeader(bytes, page.header, length);
    page.offset = offset + length;
    if (parsed == Parsed::kWhole) break;
    if (parsed == Parsed::kMalformed || bytes.size() == most) Damaged(offset, "has a malformed header");
  }
  if (page.end() > limit) Damaged(page.offset, "reaches past the file's data");
  return page;
}

bool IsData(const Page& page) { return page.header.type == kDataPage || page.header.type == kDataPageV2; }

void AddPage(Chunk& chunk, Page page) {
  PageHeader& header = page.header;
  header.is_compressed &= chunk.codec != Codec::kNone;
  if (!header.is_compressed) header.size = header.stored_size;
  if (header.entries < 0 || header.encoding < 0) Damaged(page.offset, "has an incomplete header");
  if (header.type == kDictionaryPage) {
    if (!chunk.pages.empty()) Damaged(page.offset, "is a dictionary, but not the first page");
    if (header.encoding != kPlain && header.encoding != kPlainDictionary)
      Damaged(page.offset, "is no plain dictionary");
    if (header.entries / 8 > header.size) Damaged(page.offset, "is too short for its values");
    header.encoding = kPlain;
  }
  if (header.type == kDataPageV2) {
    const int64_t levels = int64_t{header.repetition_size} + header.definition_size;
    if (header.repetition_size < 0 || header.definition_size < 0 ||
        levels > std::min(header.size, header.stored_size)) {
      Damaged(page.offset, "is too short for its levels");
    }
  } else {
    header.repetition_size = header.definition_size = 0;
  }
  if (header.encoding == kPlainDictionary) header.encoding = kRleDictionary;
  page.start = chunk.size;
  chunk.size += header.size;
  chunk.pages.push_back(page);
}

// In a version 1 page, each kind of level that the column has is preceded by its size.
Page::Section TakeLevels(Page& page, const uint8_t* body, uint32_t greatest, int32_t encoding) {
  if (greatest == 0) return {};
  if (encoding != kRle) Damaged(page.offset, "has levels that are not run-length encoded");
  Page::Section& rest = page.values;
  uint32_t size = 0;
  if (rest.size >= 4) std::memcpy(&size, body + rest.start, 4);
  if (rest.size < 4 || size > rest.size - 4) Damaged(page.offset, "is too short for its levels");
  const Page::Section levels{rest.start + 4, size};
  rest = {levels.start + size, rest.size - 4 - size};
  return levels;
}

uint32_t Count(const Page& page, const uint8_t* body, Page::Section levels, uint32_t greatest, uint32_t wanted) {
  if (greatest == 0) return page.header.entries;
  const auto count = CountLevels({body + levels.start, levels.size}, page.header.entries, greatest, wanted);
  if (!count) Damaged(page.offset, "has malformed levels");
  return *count;
}

void FindSections(const Chunk& chunk, Page& page, std::span<const uint8_t> body) {
  const PageHeader& header = page.header;
  page.repetitions = {0, static_cast<uint32_t>(header.repetition_size)};
  page.definitions = {page.repetitions.size, static_cast<uint32_t>(header.definition_size)};
  const uint32_t levels = page.repetitions.size + page.definitions.size;
  page.values = {levels, header.size - levels};
  page.value_count = header.entries;
  if (!IsData(page) || header.entries == 0) return;
  if (header.type == kDataPage) {
    page.repetitions = TakeLevels(page, body.data(), chunk.greatest_repetition, header.repetition_encoding);
    page.definitions = TakeLevels(page, body.data(), chunk.greatest_definition, header.definition_encoding);
  }
  page.rows = Count(page, body.data(), page.repetitions, chunk.greatest_repetition, 0);
  page.value_count = Count(page, body.data(), page.definitions, chunk.greatest_definition, chunk.greatest_definition);
}

void Verify(const Page& page, std::span<const uint8_t> stored) {
  const std::optional<uint32_t>& checksum = page.header.checksum;
  if (checksum && *checksum != Crc32(stored)) Damaged(page.offset, "does not match its checksum");
}

// How much of a version 1 page `FindSections` reads, as far as its first bytes show that.
uint64_t EndOfLevels(const Chunk& chunk, const Page& page, std::span<const uint8_t> first) {
  uint64_t end = 0;
  for (const uint32_t greatest : {chunk.greatest_repetition, chunk.greatest_definition}) {
    uint32_t size = 0;
    if (end + 4 <= first.size()) std::memcpy(&size, &first[end], 4);
    if (greatest > 0) end += uint64_t{4} + size;
  }
  return std::min<uint64_t>(end, page.header.size);
}

}  // namespace

File::File(int descriptor) : descriptor_(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) {
  if (descriptor_ < 0) throw Fault{"io", std::strerror(errno)};
}

std::shared_ptr<File> File::Of(int descriptor) {
  static auto& mutex = *new std::mutex;
  static auto& open = *new std::map<std::pair<dev_t, ino_t>, std::weak_ptr<File>>;
  struct stat status;
  if (fstat(descriptor, &status) != 0) throw Fault{"io", std::strerror(errno)};
  std::lock_guard lock(mutex);
  if (auto shared = open[{status.st_dev, status.st_ino}].lock()) return shared;
  std::erase_if(open, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<File> file(new File(descriptor));
  open[{status.st_dev, status.st_ino}] = file;
  return file;
}

File::~File() { close(descriptor_); }

void File::Read(uint64_t offset, std::span<uint8_t> into) {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw Fault{"io", count < 0 ? std::strerror(errno) : "the file has become shorter"};
    offset += count;
    into = into.subspan(count);
  }
}

void File::WillRead([[maybe_unused]] uint64_t offset, [[maybe_unused]] uint64_t size) {
#ifdef POSIX_FADV_WILLNEED
  posix_fadvise(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size), POSIX_FADV_WILLNEED);
#endif
}

std::optional<std::vector<Page>> KnownPages::Of(uint64_t chunk) {
  std::lock_guard lock(mutex_);
  const auto found = pages_.find(chunk);
  return found == pages_.end() ? std::nullopt : std::optional(found->second);
}

void KnownPages::Add(uint64_t chunk, const std::vector<Page>& pages) {
  std::lock_guard lock(mutex_);
  pages_.emplace(chunk, pages);
}

void FindPages(Chunk& chunk) {
  if (chunk.wanted_pages) {
    const Page first = ReadHeader(chunk, chunk.offset);
    if (first.header.type == kDictionaryPage) AddPage(chunk, first);
    for (const uint64_t offset : *chunk.wanted_pages) {
      if (!chunk.pages.empty() && offset < chunk.pages.back().end()) Damaged(offset, "overlaps the one before it");
      const Page page = ReadHeader(chunk, offset);
      if (!IsData(page)) Damaged(page.offset, "is in the page index, but is no data page");
      AddPage(chunk, page);
    }
    return;
  }
  if (chunk.entries > 0 && chunk.stored_size > 0) chunk.file->WillRead(chunk.offset, chunk.stored_size);
  if (auto pages = chunk.known->Of(chunk.id)) {
    chunk.pages = std::move(*pages);
    for (const Page& page : chunk.pages) chunk.size += page.header.size;
    return;
  }
  // The count of entries ends the chunk, because early writers left the dictionary's header out of its size.
  for (uint64_t offset = chunk.offset, entries = 0; entries < chunk.entries;) {
    const Page page = ReadHeader(chunk, offset);
    offset = page.end();
    if (IsData(page) || page.header.type == kDictionaryPage) AddPage(chunk, page);
    if (IsData(page)) entries += page.header.entries;
    if (entries > chunk.entries) Damaged(page.offset, "has more values than the footer leaves for it");
  }
  chunk.known->Add(chunk.id, chunk.pages);
}

void LoadPage(const Chunk& chunk, Page& page, std::span<const uint8_t> stored, uint8_t* into) {
  const PageHeader& header = page.header;
  Verify(page, stored);
  const std::span<uint8_t> body(into, header.size);
  const size_t plain = page.plain_size();
  std::copy_n(stored.begin(), plain, body.begin());
  // Writers disagree on whether no bytes compress to no bytes.
  if (plain < body.size() && !DecompressorOf(chunk.codec)(stored.subspan(plain), body.subspan(plain))) {
    Damaged(page.offset, "does not decompress");
  }
  FindSections(chunk, page, body);
}

void InspectPage(const Chunk& chunk, Page& page, std::span<const uint8_t> stored) {
  Verify(page, stored);
  if (page.header.type != kDataPage || !page.header.is_compressed) return FindSections(chunk, page, stored);
  std::vector<uint8_t> first;
  for (size_t taken = 0; first.size() < EndOfLevels(chunk, page, first); SnappyPrefix(stored.first(taken), first)) {
    if (taken == stored.size()) Damaged(page.offset, "does not decompress");
    taken = std::min(std::max<size_t>(4 * taken, 64), stored.size());
  }
  FindSections(chunk, page, first);
}

void CheckRows(const Chunk& chunk) {
  uint64_t rows = 0;
  for (const Page& page : chunk.pages) rows += page.rows;
  if (rows == chunk.rows) return;
  throw Fault{"invalid", "the pages hold " + std::to_string(rows) + " rows instead of " + std::to_string(chunk.rows)};
}

}  // namespace broadhead::parquet

// The zlib and Brotli that Node itself contains.
#include <dlfcn.h>

#include <new>

#include "codecs.h"

namespace {

// Every Node gives addons its zlib, but one that shares that library has no zlib.h among its headers.
struct ZlibStream {
  const uint8_t* next_in;
  unsigned avail_in;
  unsigned long total_in;
  uint8_t* next_out;
  unsigned avail_out;
  unsigned long total_out;
  void *message, *state, *allocate, *free, *opaque;
  int data_type;
  unsigned long adler, reserved;
};

constexpr int kOk = 0, kStreamEnd = 1, kFinish = 4;
// The largest window, and a header of either gzip or zlib.
constexpr int kAnyHeader = 15 + 32;

using BrotliDecoder = int(size_t stored_size, const uint8_t* stored, size_t* size, uint8_t* into);

// Node does not promise to export this one. Without it, pyarrow reads such columns.
BrotliDecoder* brotli() {
  static const auto found = reinterpret_cast<BrotliDecoder*>(dlsym(RTLD_DEFAULT, "BrotliDecoderDecompress"));
  return found;
}

}  // namespace

extern "C" {
const char* zlibVersion();
int inflateInit2_(void* stream, int window_bits, const char* version, int stream_size);
int inflate(void* stream, int flush);
int inflateReset(void* stream);
int inflateEnd(void* stream);
unsigned long crc32(unsigned long crc, const uint8_t* bytes, unsigned size);
}

namespace broadhead::parquet {

uint32_t Crc32(std::span<const uint8_t> bytes) {
  // The call without bytes is also where Node's zlib looks for the processor's instructions.
  return static_cast<uint32_t>(crc32(crc32(0, nullptr, 0), bytes.data(), static_cast<unsigned>(bytes.size())));
}

bool Gzip(std::span<const uint8_t> stored, std::span<uint8_t> into) {
  ZlibStream stream{};
  stream.next_in = stored.data();
  stream.avail_in = static_cast<unsigned>(stored.size());
  stream.next_out = into.data();
  stream.avail_out = static_cast<unsigned>(into.size());
  if (inflateInit2_(&stream, kAnyHeader, zlibVersion(), sizeof stream) != kOk) throw std::bad_alloc();
  // A page may hold several streams, end to end.
  int status = inflate(&stream, kFinish);
  while (status == kStreamEnd && stream.avail_out > 0 && inflateReset(&stream) == kOk) {
    status = inflate(&stream, kFinish);
  }
  inflateEnd(&stream);
  return status == kStreamEnd && stream.avail_out == 0;
}

bool HasBrotli() { return brotli() != nullptr; }

bool Brotli(std::span<const uint8_t> stored, std::span<uint8_t> into) {
  size_t size = into.size();
  return brotli()(stored.size(), stored.data(), &size, into.data()) == 1 && size == into.size();
}

}  // namespace broadhead::parquet

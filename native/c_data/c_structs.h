// The structs of Arrow's C Data and C Stream interfaces, and how to fill a consumer's. What is written holds no
// JavaScript or Python value, so its callbacks work on any thread and after either has gone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

namespace broadhead {

// A stream gives its schema out any number of times, so the description is shared.
struct Schema {
  std::string format;
  std::string name;
  std::optional<std::string> metadata;
  int64_t flags;
  std::vector<std::shared_ptr<Schema>> children;
  std::shared_ptr<Schema> dictionary;
};

struct Array {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  std::vector<const void*> buffers;
  // What keeps the buffers valid. They are dropped when the consumer releases this array.
  std::vector<std::shared_ptr<void>> shares;
  std::vector<Array> children;
  std::unique_ptr<Array> dictionary;
};

// What an empty buffer points to: some consumers take null for a fault.
alignas(64) inline constexpr uint8_t kEmpty[64] = {};

void WriteSchema(const std::shared_ptr<Schema>& schema, ArrowSchema* out);
void WriteArray(Array array, ArrowArray* out);
void WriteStream(std::shared_ptr<Schema> schema, std::vector<Array> arrays, ArrowArrayStream* out);

// Structs written, children included, that no consumer has released yet.
size_t LiveExports();

}  // namespace broadhead

#include "c_structs.h"

#include <atomic>
#include <deque>

namespace broadhead {
namespace {

std::atomic<size_t> live_exports{0};

// The private data of one struct. Each child has its own, because a consumer may move one out and keep it.
template <typename Struct>
struct Holder {
  std::deque<Struct> owned;
  std::vector<Struct*> children;

  Holder() { live_exports++; }
  ~Holder() {
    for (Struct& child : owned) {
      if (child.release) child.release(&child);
    }
    live_exports--;
  }
  Struct* Add() { return &owned.emplace_back(); }
  Struct* AddChild() { return children.emplace_back(Add()); }
};

template <typename Held, typename Struct>
void HandOver(std::unique_ptr<Held> held, Struct filled, Struct* out) {
  *out = filled;
  out->private_data = held.release();
  out->release = [](Struct* self) {
    delete static_cast<Held*>(self->private_data);
    self->release = nullptr;
  };
}

struct HeldSchema : Holder<ArrowSchema> {
  std::shared_ptr<Schema> schema;
};

struct HeldArray : Holder<ArrowArray> {
  std::vector<std::shared_ptr<void>> shares;
  std::vector<const void*> buffers;
};

struct HeldStream : Holder<ArrowArray> {
  std::shared_ptr<Schema> schema;
};

}  // namespace

void WriteSchema(const std::shared_ptr<Schema>& schema, ArrowSchema* out) {
  auto held = std::make_unique<HeldSchema>();
  held->schema = schema;
  ArrowSchema filled{};
  for (const auto& child : schema->children) WriteSchema(child, held->AddChild());
  if (schema->dictionary) WriteSchema(schema->dictionary, filled.dictionary = held->Add());
  filled.format = schema->format.c_str();
  filled.name = schema->name.c_str();
  filled.metadata = schema->metadata ? schema->metadata->data() : nullptr;
  filled.flags = schema->flags;
  filled.n_children = static_cast<int64_t>(held->children.size());
  filled.children = held->children.data();
  HandOver(std::move(held), filled, out);
}

void WriteArray(Array array, ArrowArray* out) {
  auto held = std::make_unique<HeldArray>();
  held->shares = std::move(array.shares);
  held->buffers = std::move(array.buffers);
  held->buffers.reserve(1);
  ArrowArray filled{};
  for (Array& child : array.children) WriteArray(std::move(child), held->AddChild());
  if (array.dictionary) WriteArray(std::move(*array.dictionary), filled.dictionary = held->Add());
  filled.length = array.length;
  filled.null_count = array.null_count;
  filled.offset = array.offset;
  filled.n_buffers = static_cast<int64_t>(held->buffers.size());
  filled.buffers = held->buffers.data();
  filled.n_children = static_cast<int64_t>(held->children.size());
  filled.children = held->children.data();
  HandOver(std::move(held), filled, out);
}

void WriteStream(std::shared_ptr<Schema> schema, std::vector<Array> arrays, ArrowArrayStream* out) {
  auto held = std::make_unique<HeldStream>();
  held->schema = std::move(schema);
  for (Array& array : arrays) WriteArray(std::move(array), held->Add());
  ArrowArrayStream filled{};
  filled.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    WriteSchema(static_cast<HeldStream*>(self->private_data)->schema, out);
    return 0;
  };
  filled.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    auto& arrays = static_cast<HeldStream*>(self->private_data)->owned;
    *out = arrays.empty() ? ArrowArray{} : arrays.front();
    if (!arrays.empty()) arrays.pop_front();
    return 0;
  };
  filled.get_last_error = [](ArrowArrayStream*) -> const char* { return nullptr; };
  HandOver(std::move(held), filled, out);
}

size_t LiveExports() { return live_exports; }

}  // namespace broadhead

// Fills a consumer's structs from the trees of src/arrow/c-data.

#include <dlfcn.h>

#include "c_data.h"
#include "../memory/host_memory.h"

namespace broadhead {
namespace {

template <typename Visit>
void ForEach(const Napi::Value& list, Visit visit) {
  const auto items = list.As<Napi::Array>();
  for (uint32_t i = 0; i < items.Length(); i++) visit(items.Get(i));
}

int64_t Integer(const Napi::Object& node, const char* name) { return node.Get(name).As<Napi::Number>().Int64Value(); }

std::shared_ptr<Schema> ReadSchema(const Napi::Value& value) {
  const auto node = value.As<Napi::Object>();
  auto schema = std::make_shared<Schema>();
  schema->format = node.Get("format").As<Napi::String>();
  schema->name = node.Get("name").As<Napi::String>();
  schema->flags = Integer(node, "flags");
  if (const Napi::Value metadata = node.Get("metadata"); !metadata.IsUndefined()) {
    const auto bytes = metadata.As<Napi::Uint8Array>();
    schema->metadata.emplace(reinterpret_cast<const char*>(bytes.Data()), bytes.ByteLength());
  }
  ForEach(node.Get("children"), [&](const Napi::Value& child) { schema->children.push_back(ReadSchema(child)); });
  if (node.Get("dictionary").IsObject()) schema->dictionary = ReadSchema(node.Get("dictionary"));
  return schema;
}

Array ReadArray(const Napi::Value& value) {
  const auto node = value.As<Napi::Object>();
  Array array{Integer(node, "length"), Integer(node, "nullCount"), Integer(node, "offset"), {}, {}, {}, {}};
  ForEach(node.Get("buffers"), [&](const Napi::Value& handle) {
    if (handle.IsNull()) return array.buffers.push_back(nullptr);
    const Span& span = HandleToSpan(handle);
    array.shares.push_back(span.owner);
    array.buffers.push_back(span.size > 0 ? span.data : kEmpty);
  });
  ForEach(node.Get("children"), [&](const Napi::Value& child) { array.children.push_back(ReadArray(child)); });
  if (node.Get("dictionary").IsObject()) array.dictionary = std::make_unique<Array>(ReadArray(node.Get("dictionary")));
  return array;
}

}  // namespace

void AddStructWriters(Napi::Object exports) {
  // Node unloads an addon when the worker that loaded it ends, but consumers may still hold our callbacks.
  if (Dl_info self; dladdr(kEmpty, &self)) dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);

  using Info = const Napi::CallbackInfo&;
  const Napi::Env env = exports.Env();
  exports["writeSchema"] = Napi::Function::New(
      env, [](Info info) { WriteSchema(ReadSchema(info[0]), reinterpret_cast<ArrowSchema*>(ToSize(info[1]))); });
  exports["writeArray"] = Napi::Function::New(
      env, [](Info info) { WriteArray(ReadArray(info[0]), reinterpret_cast<ArrowArray*>(ToSize(info[1]))); });
  exports["writeStream"] = Napi::Function::New(env, [](Info info) {
    std::vector<Array> arrays;
    ForEach(info[1], [&](const Napi::Value& array) { arrays.push_back(ReadArray(array)); });
    WriteStream(ReadSchema(info[0]), std::move(arrays), reinterpret_cast<ArrowArrayStream*>(ToSize(info[2])));
  });
  exports["liveExports"] = Napi::Function::New(env, [](Info info) { return FromSize(info.Env(), LiveExports()); });
}

}  // namespace broadhead

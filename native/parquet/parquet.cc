// Loads the pages of a Parquet file, and lists them for the kernels that decode them.
// src/io/parquet/pages.ts describes these functions.
#include <algorithm>
#include <cstring>
#include <utility>

#include "../memory/host_memory.h"
#include "loading.h"

namespace broadhead {
namespace {

using namespace parquet;
using Info = const Napi::CallbackInfo&;
using Handle = Napi::External<std::shared_ptr<Loading>>;
using KnownHandle = Napi::External<std::shared_ptr<KnownPages>>;

// Page in shaders/parquet/page.metal.
struct KernelPage {
  uint64_t repetitions, definitions, values, values_size;
  uint32_t repetitions_size, definitions_size, encoding, entries, count;
  uint32_t first_entry, first_value, dictionary_start, dictionary_size, stored_dictionary, stored_dictionary_size,
      unused;
};
static_assert(sizeof(KernelPage) == 80);

// PackedPage in shaders/parquet/snappy.metal.
struct KernelPackedPage {
  uint32_t stored_start, stored_size, start, size, plain_size;
};

int ToInt(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }
Loading& ToLoading(const Napi::Value& handle) { return **handle.As<Handle>().Data(); }
const int32_t* ToFlag(const Napi::Value& value) { return value.As<Napi::Int32Array>().Data(); }

template <Napi::Value (*function)(Info)>
Napi::Value WithFaults(Info info) {
  try {
    return function(info);
  } catch (const Fault& fault) {
    throw Failure(info.Env(), fault.kind, fault.message);
  }
}

// The numbers are those of `chunkNumbers` in src/io/parquet/pages.ts.
std::vector<Chunk> ToChunks(const Napi::Float64Array& numbers, uint32_t definition, uint32_t repetition,
                            const std::shared_ptr<KnownPages>& known) {
  std::vector<Chunk> chunks;
  int descriptor = -1;
  for (const double *at = numbers.Data(), *end = at + numbers.ElementLength(); at < end;) {
    const auto next = [&] { return static_cast<uint64_t>(*at++); };
    Chunk& chunk = chunks.emplace_back();
    chunk.greatest_definition = definition;
    chunk.greatest_repetition = repetition;
    const int own = static_cast<int>(next());
    chunk.file = std::exchange(descriptor, own) == own ? chunks[chunks.size() - 2].file : File::Of(own);
    chunk.known = known;
    chunk.id = next();
    chunk.limit = next();
    chunk.offset = next();
    chunk.stored_size = next();
    chunk.entries = next();
    chunk.codec = static_cast<Codec>(next());
    chunk.rows = next();
    if (const double count = *at++; count >= 0) {
      std::generate_n(std::back_inserter(chunk.wanted_pages.emplace()), static_cast<size_t>(count), next);
    }
  }
  return chunks;
}

Napi::Value NewKnownPages(Info info) {
  return KnownHandle::New(info.Env(), new std::shared_ptr(std::make_shared<KnownPages>()),
                          [](Napi::BasicEnv, std::shared_ptr<KnownPages>* held) { delete held; });
}

// find(chunks, definition, repetition, known)
Napi::Value Find(Info info) {
  std::vector<Chunk> chunks =
      ToChunks(info[0].As<Napi::Float64Array>(), ToInt(info[1]), ToInt(info[2]), *info[3].As<KnownHandle>().Data());
  const auto loading = std::make_shared<Loading>(std::move(chunks));
  return Handle::New(info.Env(), new std::shared_ptr<Loading>(loading),
                     [](Napi::BasicEnv, std::shared_ptr<Loading>* held) {
                       (*held)->Withdraw();
                       delete held;
                     });
}

// measure(handle, isPacked, stop)
Napi::Value Measure(Info info) {
  const Napi::Env env = info.Env();
  Loading& loading = ToLoading(info[0]);
  loading.Measure(info[1].As<Napi::Boolean>(), ToFlag(info[2]));
  auto found = Napi::Object::New(env);
  found["size"] = FromSize(env, loading.size());
  found["loadedSize"] = FromSize(env, loading.loaded_size());
  found["longestRead"] = FromSize(env, loading.longest_read());
  found["bytesRead"] = FromSize(env, loading.bytes_read());
  return found;
}

// start(handle, memory)
template <auto to_span>
Napi::Value Start(Info info) {
  Loading& loading = ToLoading(info[0]);
  const auto& memory = to_span(info[1]);
  if (loading.loaded_size() > memory.size) throw Napi::RangeError::New(info.Env(), "The pages do not fit the memory.");
  loading.Start(memory);
  return info.Env().Undefined();
}

template <typename Item>
Napi::Value ToBytes(Napi::Env env, const std::vector<Item>& pages) {
  auto bytes = Napi::Uint8Array::New(env, pages.size() * sizeof(Item));
  if (!pages.empty()) std::memcpy(bytes.Data(), pages.data(), bytes.ByteLength());
  return bytes;
}

// The longest come first, so that none of them is left to run alone at the end.
std::vector<KernelPackedPage> PackedPages(const Loading& loading) {
  std::vector<KernelPackedPage> packed;
  for (const Loading::Stretch& stretch : loading.stretches()) {
    for (const Page& page : stretch.pages) {
      packed.push_back({
          .stored_start = static_cast<uint32_t>(stretch.loaded_start + page.offset - stretch.offset()),
          .stored_size = static_cast<uint32_t>(page.header.stored_size),
          .start = static_cast<uint32_t>(stretch.start + page.start - stretch.pages[0].start),
          .size = static_cast<uint32_t>(page.header.size),
          .plain_size = page.plain_size(),
      });
    }
  }
  std::stable_sort(packed.begin(), packed.end(), [](const auto& a, const auto& b) { return a.size > b.size; });
  return packed;
}

// finish(handle, stop). The caller refuses totals that the pages' 32-bit positions could not hold.
Napi::Value Finish(Info info) {
  const Napi::Env env = info.Env();
  Loading& loading = ToLoading(info[0]);
  loading.Finish(ToFlag(info[1]));
  const std::vector<Chunk>& chunks = loading.chunks();
  std::vector<KernelPage> data, dictionaries;
  uint64_t base = 0, entries = 0, values = 0, dictionary_values = 0;
  uint32_t encodings = 0;
  for (size_t i = 0; i < chunks.size(); base += chunks[i++].size) {
    const uint64_t dictionary_start = dictionary_values;
    for (const Page& page : chunks[i].pages) {
      const uint64_t start = base + page.start;
      const bool is_dictionary = page.header.type == kDictionaryPage;
      (is_dictionary ? dictionaries : data)
          .push_back({
              .repetitions = start + page.repetitions.start,
              .definitions = start + page.definitions.start,
              .values = start + page.values.start,
              .values_size = page.values.size,
              .repetitions_size = page.repetitions.size,
              .definitions_size = page.definitions.size,
              .encoding = static_cast<uint32_t>(page.header.encoding),
              .entries = static_cast<uint32_t>(page.header.entries),
              .count = page.value_count,
              .first_entry = static_cast<uint32_t>(entries),
              .first_value = static_cast<uint32_t>(is_dictionary ? dictionary_start : values),
              .dictionary_start = static_cast<uint32_t>(dictionary_start),
              .dictionary_size = static_cast<uint32_t>(dictionary_values - dictionary_start),
              .stored_dictionary = static_cast<uint32_t>(base),
              .stored_dictionary_size = static_cast<uint32_t>(chunks[i].pages[0].header.size),
              .unused = 0,
          });
      if (is_dictionary) {
        dictionary_values += page.value_count;
        continue;
      }
      entries += page.header.entries;
      values += page.value_count;
      if (page.value_count > 0) encodings |= 1u << std::min(page.header.encoding, 30);
    }
  }
  auto listed = Napi::Object::New(env);
  listed["data"] = ToBytes(env, data);
  listed["dictionaries"] = ToBytes(env, dictionaries);
  if (loading.is_packed()) listed["packed"] = ToBytes(env, PackedPages(loading));
  listed["entries"] = FromSize(env, entries);
  listed["values"] = FromSize(env, values);
  listed["dictionaryValues"] = FromSize(env, dictionary_values);
  listed["encodings"] = encodings;
  return listed;
}

}  // namespace

Napi::Object ParquetExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["knownPages"] = Napi::Function::New(env, NewKnownPages);
  exports["find"] = Napi::Function::New(env, WithFaults<Find>);
  exports["measure"] = Napi::Function::New(env, WithFaults<Measure>);
  exports["start"] = Napi::Function::New(env, WithFaults<Start<HandleToSpan>>);
  exports["startOnGpu"] = Napi::Function::New(env, WithFaults<Start<cuda::HandleToDeviceSpan>>);
  exports["finish"] = Napi::Function::New(env, WithFaults<Finish>);
  exports["close"] = Napi::Function::New(env, [](Info info) { ToLoading(info[0]).Close(); });
  exports["hasBrotli"] = HasBrotli();
  exports["isStruct"] = Napi::Function::New(env, [](Info info) {
    const auto bytes = info[0].As<Napi::Uint8Array>();
    return Napi::Boolean::New(info.Env(), IsStruct({bytes.Data(), bytes.ByteLength()}));
  });
  return exports;
}

}  // namespace broadhead

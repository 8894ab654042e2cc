// Finds the pages of a Parquet file on all cores, and lists them for the threads and kernels that decode them.
// src/io/parquet/pages.ts describes these functions.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "../cpu/thread_pool.h"
#include "../memory/host_memory.h"
#include "chunk.h"

namespace broadhead {
namespace {

using namespace parquet;
using Chunks = std::vector<Chunk>;

// Page in shaders/parquet/page.metal.
struct KernelPage {
  uint64_t repetitions, definitions, values, values_size;
  uint32_t repetitions_size, definitions_size, encoding, entries, count;
  uint32_t first_entry, first_value, dictionary_start, dictionary_size, unused;
};
static_assert(sizeof(KernelPage) == 72);

// Keeps the fault of the earliest chunk, so that the message does not depend on the order in which threads ran.
class FirstFault {
 public:
  template <typename Work>
  void Guard(size_t chunk, Work work) {
    try {
      if (chunk <= chunk_) work();
    } catch (const Fault& fault) {
      Note(chunk, fault);
    } catch (const std::bad_alloc&) {
      Note(chunk, {"memory", "there is too little memory for its pages"});
    }
  }

  void Raise(Napi::Env env) const {
    if (chunk_ == SIZE_MAX) return;
    Napi::Error error = Failure(env, fault_.kind, fault_.message);
    error.Set("chunk", FromSize(env, chunk_));
    throw error;
  }

 private:
  void Note(size_t chunk, const Fault& fault) {
    std::lock_guard lock(mutex_);
    if (chunk >= chunk_) return;
    chunk_ = chunk;
    fault_ = fault;
  }

  std::mutex mutex_;
  std::atomic<size_t> chunk_{SIZE_MAX};
  Fault fault_{};
};

int ToInt(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }
Chunks& ToChunks(const Napi::Value& handle) { return *handle.As<Napi::External<Chunks>>().Data(); }

void CheckStop(const int32_t* stop) {
  if (__atomic_load_n(stop, __ATOMIC_RELAXED)) throw Fault{"interrupted", "The query was interrupted."};
}

Chunk ToChunk(const Napi::Object& request) {
  Chunk chunk;
  chunk.offset = ToSize(request["offset"]);
  chunk.stored_size = ToSize(request["storedSize"]);
  chunk.entries = ToSize(request["entries"]);
  chunk.is_compressed = ToInt(request["codec"]) != 0;
  chunk.greatest_definition = ToInt(request["definition"]);
  chunk.greatest_repetition = ToInt(request["repetition"]);
  chunk.rows = ToSize(request["rows"]);
  if (const Napi::Value pages = request["pages"]; pages.IsArray()) {
    const auto offsets = pages.As<Napi::Array>();
    chunk.wanted_pages.emplace();
    for (uint32_t i = 0; i < offsets.Length(); i++) chunk.wanted_pages->push_back(ToSize(offsets[i]));
  }
  return chunk;
}

// find(descriptor, limit, requests, stop)
Napi::Value Find(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  File file(ToInt(info[0]));
  const uint64_t limit = ToSize(info[1]);
  const auto requests = info[2].As<Napi::Array>();
  const int32_t* stop = info[3].As<Napi::Int32Array>().Data();
  const auto handle = Napi::External<Chunks>::New(env, new Chunks, [](Napi::BasicEnv, Chunks* held) { delete held; });
  Chunks& chunks = *handle.Data();
  for (uint32_t i = 0; i < requests.Length(); i++) chunks.push_back(ToChunk(requests.Get(i).As<Napi::Object>()));

  FirstFault fault;
  ParallelFor(chunks.size(), [&](uint32_t i, uint32_t) {
    fault.Guard(i, [&] {
      CheckStop(stop);
      FindPages(file, limit, chunks[i]);
    });
  });
  fault.Raise(env);

  auto found = Napi::Object::New(env);
  found["handle"] = handle;
  found["bytesRead"] = FromSize(env, file.bytes_read());
  return found;
}

// The chunks named by (handle, first, count) arguments.
std::span<Chunk> ChunkRange(const Napi::CallbackInfo& info) {
  return std::span(ToChunks(info[0])).subspan(ToSize(info[1]), ToSize(info[2]));
}

// stored(handle, first, count): the numbers of each page, as `StoredPage` in src/io/parquet/job.ts has them.
Napi::Value Stored(const Napi::CallbackInfo& info) {
  std::vector<int64_t> numbers;
  int64_t number = 0;
  for (const Chunk& chunk : ChunkRange(info)) {
    for (const Page& page : chunk.pages) {
      const PageHeader& header = page.header;
      const int64_t plain = header.is_compressed ? header.repetition_size + header.definition_size : header.size;
      const int64_t checksum = header.checksum ? int64_t{*header.checksum} : -1;
      const auto offset = static_cast<int64_t>(page.offset);
      numbers.insert(numbers.end(), {number, offset, header.stored_size, header.size, plain, checksum});
    }
    number++;
  }
  auto table = Napi::Float64Array::New(info.Env(), numbers.size());
  std::copy(numbers.begin(), numbers.end(), table.Data());
  return table;
}

// `memory` holds the decompressed pages of the chunks, end to end.
void FindAllSections(Napi::Env env, std::span<Chunk> chunks, const Span& memory) {
  struct Task {
    size_t chunk;
    Page* page;
    uint64_t base;
  };
  std::vector<Task> tasks;
  uint64_t base = 0, levels = 0;
  for (size_t i = 0; i < chunks.size(); base += chunks[i++].size) {
    for (Page& page : chunks[i].pages) tasks.push_back({i, &page, base});
    if (chunks[i].greatest_definition > 0) levels += chunks[i].entries;
  }
  if (base > memory.size) throw Napi::RangeError::New(env, "The pages do not fit the memory.");
  FirstFault fault;
  // Fewer levels than this are counted sooner than another thread wakes.
  constexpr uint64_t kLevelsPerShare = 1 << 19;
  const uint64_t shares = std::min<uint64_t>(tasks.size(), levels / kLevelsPerShare + 1);
  ParallelFor(shares, [&](uint32_t share, uint32_t) {
    for (size_t i = share; i < tasks.size(); i += shares) {
      const Task& task = tasks[i];
      fault.Guard(task.chunk, [&] { FindSections(chunks[task.chunk], *task.page, memory.data + task.base); });
    }
  });
  fault.Raise(env);
  for (size_t i = 0; i < chunks.size(); i++) fault.Guard(i, [&] { CheckRows(chunks[i]); });
  fault.Raise(env);
}

Napi::Value ToBytes(Napi::Env env, const std::vector<KernelPage>& pages) {
  auto bytes = Napi::Uint8Array::New(env, pages.size() * sizeof(KernelPage));
  if (!pages.empty()) std::memcpy(bytes.Data(), pages.data(), bytes.ByteLength());
  return bytes;
}

// list(handle, first, count, memory). The caller refuses totals that the pages' 32-bit positions could not hold.
Napi::Value List(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const std::span<Chunk> chunks = ChunkRange(info);
  FindAllSections(env, chunks, HandleToSpan(info[3]));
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
  listed["entries"] = FromSize(env, entries);
  listed["values"] = FromSize(env, values);
  listed["dictionaryValues"] = FromSize(env, dictionary_values);
  listed["encodings"] = encodings;
  return listed;
}

// view(address, size): memory that another thread owns, and keeps for as long as the view is used.
Napi::Value View(const Napi::CallbackInfo& info) {
  return Napi::ArrayBuffer::New(info.Env(), reinterpret_cast<void*>(ToSize(info[0])), ToSize(info[1]));
}

}  // namespace

Napi::Object ParquetExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["find"] = Napi::Function::New(env, Find);
  exports["stored"] = Napi::Function::New(env, Stored);
  exports["isStruct"] = Napi::Function::New(env, [](const Napi::CallbackInfo& info) {
    const auto bytes = info[0].As<Napi::Uint8Array>();
    return Napi::Boolean::New(info.Env(), IsStruct({bytes.Data(), bytes.ByteLength()}));
  });
  exports["view"] = Napi::Function::New(env, View);
  exports["list"] = Napi::Function::New(env, List);
  return exports;
}

}  // namespace broadhead

// The shim's native part, which it loads with ctypes on both links. Destructors and release callbacks written in Python
// crash during exceptions and at shutdown, so they are here. The caller holds the GIL; the callbacks never need it.

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#include "../c_data/c_structs.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

// Python's stable ABI, from whichever interpreter has loaded this library.
#pragma GCC visibility push(default)
extern "C" {
struct PyObject;
PyObject* PyCapsule_New(void* pointer, const char* name, void (*destructor)(PyObject*));
void* PyCapsule_GetPointer(PyObject* capsule, const char* name);
const char* PyCapsule_GetName(PyObject* capsule);
int PyCapsule_IsValid(PyObject* capsule, const char* name);
void PyErr_Fetch(PyObject** type, PyObject** value, PyObject** traceback);
void PyErr_Restore(PyObject* type, PyObject* value, PyObject* traceback);
}
#pragma GCC visibility pop

namespace broadhead {
namespace {

// The device variants begin with, or have the layout of, the plain structs.
constexpr size_t kLargestStruct = 128;

template <typename Struct>
void Destroy(PyObject* capsule) {
  auto* held = static_cast<Struct*>(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
  // A producer's callback may run Python code, which must not see an exception in flight.
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  if (held->release) held->release(held);
  PyErr_Restore(type, value, traceback);
  std::free(held);
}

// In the order of Kind in _capsules.py.
constexpr struct {
  const char* name;
  void (*destroy)(PyObject*);
} kKinds[] = {{"arrow_schema", Destroy<ArrowSchema>},
              {"arrow_array", Destroy<ArrowArray>},
              {"arrow_array_stream", Destroy<ArrowArrayStream>},
              {"arrow_device_array", Destroy<ArrowArray>}};

// A lease stands for memory that the engine keeps. Ended ones wait here for Python, in a list that needs no lock, as
// the process may fork at any moment.
struct Ended {
  int64_t lease;
  Ended* next;
};
std::atomic<Ended*> ended{nullptr};

std::shared_ptr<void> ShareOf(int64_t lease) {
  return std::shared_ptr<Ended>(new Ended{lease, nullptr}, [](Ended* entry) {
    entry->next = ended.load();
    while (!ended.compare_exchange_weak(entry->next, entry)) continue;
  });
}

// Reads the trees that _leases.py packs.
class Unpacker {
 public:
  explicit Unpacker(const char* at) : at_(at) {}

  int64_t Word() {
    int64_t word;
    std::memcpy(&word, at_, sizeof word);
    at_ += sizeof word;
    return word;
  }

  std::shared_ptr<Schema> ReadSchema() {
    auto schema = std::make_shared<Schema>();
    schema->format = Text();
    schema->name = Text();
    if (std::string metadata = Text(); !metadata.empty()) schema->metadata = std::move(metadata);
    schema->flags = Word();
    for (int64_t left = Word(); left > 0; left--) schema->children.push_back(ReadSchema());
    if (Word()) schema->dictionary = ReadSchema();
    return schema;
  }

  Array ReadArray(const std::shared_ptr<void>& share) {
    Array array{Word(), Word(), Word(), {}, {share}, {}, {}};
    for (int64_t left = Word(); left > 0; left--) {
      const int64_t address = Word();
      array.buffers.push_back(address < 0 ? kEmpty : reinterpret_cast<const void*>(address));
    }
    for (int64_t left = Word(); left > 0; left--) array.children.push_back(ReadArray(share));
    if (Word()) array.dictionary = std::make_unique<Array>(ReadArray(share));
    return array;
  }

 private:
  std::string Text() {
    const int64_t size = Word();
    at_ += size;
    return std::string(at_ - size, size);
  }

  const char* at_;
};

// DLPack's structs, for one dimension.
struct Tensor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t dimensions;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  int64_t* shape;
  int64_t* strides;
  uint64_t byte_offset;
};

struct LegacyTensor {
  static constexpr char kName[] = "dltensor";
  Tensor tensor;
  void* context;
  void (*deleter)(LegacyTensor*);
};

struct VersionedTensor {
  static constexpr char kName[] = "dltensor_versioned";
  uint32_t major = 1;
  uint32_t minor = 0;
  void* context;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  Tensor tensor;
};

template <typename Managed>
PyObject* TensorCapsule(const Tensor& tensor, int64_t length, int flags, int64_t lease) {
  struct Held {
    Managed managed;
    int64_t length;
    int64_t stride;
    std::shared_ptr<void> share;
  };
  auto* held = new Held{{}, length, 1, ShareOf(lease)};
  held->managed.tensor = tensor;
  held->managed.tensor.shape = &held->length;
  held->managed.tensor.strides = &held->stride;
  held->managed.context = held;
  if constexpr (std::is_same_v<Managed, VersionedTensor>) held->managed.flags = flags;
  held->managed.deleter = [](Managed* self) { delete static_cast<Held*>(self->context); };
  return PyCapsule_New(&held->managed, Managed::kName, [](PyObject* capsule) {
    // A consumer renames the capsule when it takes the tensor over.
    if (!PyCapsule_IsValid(capsule, Managed::kName)) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName));
    unused->deleter(unused);
  });
}

}  // namespace

// A capsule of a struct that is still to be filled.
EXPORT PyObject* new_capsule(int kind) {
  return PyCapsule_New(std::calloc(1, kLargestStruct), kKinds[kind].name, kKinds[kind].destroy);
}

// Null unless the object is a capsule of that kind.
EXPORT void* struct_in(PyObject* capsule, int kind) {
  return PyCapsule_IsValid(capsule, kKinds[kind].name) ? PyCapsule_GetPointer(capsule, kKinds[kind].name) : nullptr;
}

EXPORT void write_schema(const char* schema, ArrowSchema* out) { WriteSchema(Unpacker(schema).ReadSchema(), out); }

EXPORT void write_array(const char* array, int64_t lease, ArrowArray* out) {
  WriteArray(Unpacker(array).ReadArray(ShareOf(lease)), out);
}

// `packed` holds a count, then that many arrays.
EXPORT void write_stream(const char* schema, const char* packed, int64_t lease, ArrowArrayStream* out) {
  const auto share = ShareOf(lease);
  Unpacker unpacker(packed);
  std::vector<Array> arrays;
  for (int64_t left = unpacker.Word(); left > 0; left--) arrays.push_back(unpacker.ReadArray(share));
  WriteStream(Unpacker(schema).ReadSchema(), std::move(arrays), out);
}

// With negative flags, a tensor of the kind from before DLPack 1.0.
EXPORT PyObject* new_tensor(void* data, int64_t length, int device_type, int code, int bits, int flags, int64_t lease) {
  const Tensor tensor = {data, device_type, 0, 1, uint8_t(code), uint8_t(bits), 1, nullptr, nullptr, 0};
  return flags >= 0 ? TensorCapsule<VersionedTensor>(tensor, length, flags, lease)
                    : TensorCapsule<LegacyTensor>(tensor, length, flags, lease);
}

// A lease that every consumer has released, or zero.
EXPORT int64_t take_ended() {
  static Ended* taken = nullptr;
  if (!taken) taken = ended.exchange(nullptr);
  if (!taken) return 0;
  const std::unique_ptr<Ended> entry(taken);
  taken = entry->next;
  return entry->lease;
}

}  // namespace broadhead

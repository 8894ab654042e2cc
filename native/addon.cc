#include "addon.h"

namespace broadhead {

Napi::Error Failure(Napi::Env env, const char* kind, const std::string& message) {
  Napi::Error error = Napi::Error::New(env, message);
  error.Set("kind", kind);
  return error;
}

}  // namespace broadhead

static Napi::Object Init(Napi::Env env, Napi::Object exports) {
  using namespace broadhead;
  exports["arena"] = ArenaExports(env);
  exports["cData"] = CDataExports(env);
  exports["cpu"] = CpuExports(env);
  exports["cuda"] = CudaExports(env);
  exports["memory"] = MemoryExports(env);
#ifdef BROADHEAD_METAL
  exports["metal"] = MetalExports(env);
#endif
  exports["nvrtc"] = NvrtcExports(env);
  exports["parquet"] = ParquetExports(env);
  exports["python"] = PythonExports(env);
  exports["pythonCard"] = PythonCardExports(env);
  exports["socket"] = SocketExports(env);
  exports["weak"] = WeakExports(env);
  return exports;
}

NODE_API_MODULE(broadhead, Init)

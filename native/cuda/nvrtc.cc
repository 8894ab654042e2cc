// NVIDIA's run-time compiler, found with dlopen. It needs no driver and no GPU.
#include <dlfcn.h>

#include <stdexcept>
#include <vector>

#include "../addon.h"
#include "../cpu/thread_pool.h"

namespace broadhead {
namespace {

struct Nvrtc {
  int (*Version)(int*, int*);
  int (*CreateProgram)(void**, const char*, const char*, int, const char* const*, const char* const*);
  int (*DestroyProgram)(void**);
  int (*CompileProgram)(void*, int, const char* const*);
  int (*GetProgramLogSize)(void*, size_t*);
  int (*GetProgramLog)(void*, char*);
  int (*GetCUBINSize)(void*, size_t*);
  int (*GetCUBIN)(void*, char*);
  int (*GetPTXSize)(void*, size_t*);
  int (*GetPTX)(void*, char*);
  int (*GetNumSupportedArchs)(int*);
  int (*GetSupportedArchs)(int*);
};

template <typename Function>
void Find(void* library, const char* symbol, Function& into) {
  into = reinterpret_cast<Function>(dlsym(library, symbol));
  if (!into) throw std::runtime_error(std::string("NVRTC is too old: it lacks ") + symbol);
}

// open(path): the library's handle, version and architectures, or undefined when there is no such library.
Napi::Value Open(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const std::string path = info[0].As<Napi::String>();
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) return env.Undefined();
  Nvrtc nvrtc;
  Find(library, "nvrtcVersion", nvrtc.Version);
  Find(library, "nvrtcCreateProgram", nvrtc.CreateProgram);
  Find(library, "nvrtcDestroyProgram", nvrtc.DestroyProgram);
  Find(library, "nvrtcCompileProgram", nvrtc.CompileProgram);
  Find(library, "nvrtcGetProgramLogSize", nvrtc.GetProgramLogSize);
  Find(library, "nvrtcGetProgramLog", nvrtc.GetProgramLog);
  Find(library, "nvrtcGetCUBINSize", nvrtc.GetCUBINSize);
  Find(library, "nvrtcGetCUBIN", nvrtc.GetCUBIN);
  Find(library, "nvrtcGetPTXSize", nvrtc.GetPTXSize);
  Find(library, "nvrtcGetPTX", nvrtc.GetPTX);
  Find(library, "nvrtcGetNumSupportedArchs", nvrtc.GetNumSupportedArchs);
  Find(library, "nvrtcGetSupportedArchs", nvrtc.GetSupportedArchs);
  int major = 0, minor = 0, count = 0;
  nvrtc.Version(&major, &minor);
  const std::string version = std::to_string(major) + "." + std::to_string(minor);
  // NVRTC opens its built-ins by name. Where pip has put them they are not on the library path, so they are loaded now.
  dlopen((path.substr(0, path.rfind('/') + 1) + "libnvrtc-builtins.so." + version).c_str(), RTLD_NOW | RTLD_LOCAL);
  nvrtc.GetNumSupportedArchs(&count);
  auto architectures = Napi::Int32Array::New(env, count);
  nvrtc.GetSupportedArchs(architectures.Data());
  auto found = Napi::Object::New(env);
  found["handle"] = Napi::External<Nvrtc>::New(env, new Nvrtc(nvrtc), [](Napi::BasicEnv, Nvrtc* held) { delete held; });
  found["version"] = version;
  found["architectures"] = architectures;
  return found;
}

struct Job {
  std::string source;
  std::vector<std::string> flags;
  bool compiled = false;
  std::string output;  // machine code or PTX, or the compiler's complaint

  Job(const Napi::Value& text, const Napi::Array& options) : source(text.As<Napi::String>()) {
    for (uint32_t i = 0; i < options.Length(); i++) flags.push_back(options.Get(i).As<Napi::String>());
  }

  void Run(const Nvrtc& nvrtc, bool to_ptx) {
    std::vector<const char*> options;
    for (const std::string& flag : flags) options.push_back(flag.c_str());
    void* program;
    if (nvrtc.CreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) {
      output = "NVRTC could not create a program";
      return;
    }
    compiled = nvrtc.CompileProgram(program, static_cast<int>(options.size()), options.data()) == 0;
    size_t size = 0;
    (!compiled ? nvrtc.GetProgramLogSize : to_ptx ? nvrtc.GetPTXSize : nvrtc.GetCUBINSize)(program, &size);
    output.resize(size);
    (!compiled ? nvrtc.GetProgramLog : to_ptx ? nvrtc.GetPTX : nvrtc.GetCUBIN)(program, output.data());
    nvrtc.DestroyProgram(&program);
  }
};

// compile(sources, flags, handle, toPtx): on all cores. For each source its code, or the compiler's complaint as text.
Napi::Value Compile(const Napi::CallbackInfo& info) {
  auto sources = info[0].As<Napi::Array>();
  std::vector<Job> jobs;
  for (uint32_t i = 0; i < sources.Length(); i++) jobs.emplace_back(sources.Get(i), info[1].As<Napi::Array>());
  const Nvrtc& nvrtc = *info[2].As<Napi::External<Nvrtc>>().Data();
  const bool to_ptx = info[3].ToBoolean();
  ParallelFor(sources.Length(), [&](uint32_t job, uint32_t) { jobs[job].Run(nvrtc, to_ptx); });
  auto results = Napi::Array::New(info.Env());
  for (const Job& job : jobs) {
    if (job.compiled) {
      results[results.Length()] = Napi::Buffer<char>::Copy(info.Env(), job.output.data(), job.output.size());
    } else {
      results[results.Length()] = job.output.c_str();
    }
  }
  return results;
}

}  // namespace

Napi::Object NvrtcExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["open"] = Napi::Function::New(env, Open);
  exports["compile"] = Napi::Function::New(env, Compile);
  return exports;
}

}  // namespace broadhead

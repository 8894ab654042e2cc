// NVIDIA's run-time compiler, found with dlopen. It needs no driver and no card.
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
} nvrtc;

template <typename Function>
void Find(void* library, const char* symbol, Function& into) {
  into = reinterpret_cast<Function>(dlsym(library, symbol));
  if (!into) throw std::runtime_error(std::string("NVRTC is too old: it lacks ") + symbol);
}

// open(path): the version, or undefined when there is no such library.
Napi::Value Open(const Napi::CallbackInfo& info) {
  void* library = dlopen(info[0].As<Napi::String>().Utf8Value().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) return info.Env().Undefined();
  Find(library, "nvrtcVersion", nvrtc.Version);
  Find(library, "nvrtcCreateProgram", nvrtc.CreateProgram);
  Find(library, "nvrtcDestroyProgram", nvrtc.DestroyProgram);
  Find(library, "nvrtcCompileProgram", nvrtc.CompileProgram);
  Find(library, "nvrtcGetProgramLogSize", nvrtc.GetProgramLogSize);
  Find(library, "nvrtcGetProgramLog", nvrtc.GetProgramLog);
  Find(library, "nvrtcGetCUBINSize", nvrtc.GetCUBINSize);
  Find(library, "nvrtcGetCUBIN", nvrtc.GetCUBIN);
  int major = 0, minor = 0;
  nvrtc.Version(&major, &minor);
  return Napi::String::New(info.Env(), std::to_string(major) + "." + std::to_string(minor));
}

struct Job {
  std::string source;
  std::vector<std::string> flags;
  bool compiled = false;
  std::string output;  // machine code, or the compiler's complaint

  Job(const Napi::Value& text, const Napi::Array& options) : source(text.As<Napi::String>()) {
    for (uint32_t i = 0; i < options.Length(); i++) flags.push_back(options.Get(i).As<Napi::String>());
  }

  void Run() {
    std::vector<const char*> options;
    for (const std::string& flag : flags) options.push_back(flag.c_str());
    void* program;
    if (nvrtc.CreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) {
      output = "NVRTC could not create a program";
      return;
    }
    compiled = nvrtc.CompileProgram(program, static_cast<int>(options.size()), options.data()) == 0;
    size_t size = 0;
    (compiled ? nvrtc.GetCUBINSize : nvrtc.GetProgramLogSize)(program, &size);
    output.resize(size);
    (compiled ? nvrtc.GetCUBIN : nvrtc.GetProgramLog)(program, output.data());
    nvrtc.DestroyProgram(&program);
  }
};

// compile(sources, flags): on all cores. For each source its machine code, or the compiler's complaint as a string.
Napi::Value Compile(const Napi::CallbackInfo& info) {
  auto sources = info[0].As<Napi::Array>();
  std::vector<Job> jobs;
  for (uint32_t i = 0; i < sources.Length(); i++) jobs.emplace_back(sources.Get(i), info[1].As<Napi::Array>());
  ParallelFor(sources.Length(), [&](uint32_t job, uint32_t) { jobs[job].Run(); });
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

// Runs the user's Python on a thread of this process, and interrupts Python on either link.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "../addon.h"
#include "../c_data/c_data.h"

namespace broadhead {
namespace {

using Info = const Napi::CallbackInfo&;

// The shim handles this signal as Python handles SIGINT, which stays Node's.
constexpr int kInterruptSignal = SIGUSR2;
// Python's recursion limit assumes a main thread's stack, and untouched pages cost nothing.
constexpr size_t kStackSize = 64 << 20;

struct Interpreter {
  int (*main)(int, char**);
  std::vector<std::string> arguments;
  pthread_t thread;
  std::mutex mutex;
  std::condition_variable changed;
  bool started = false;
  bool running = false;
};

// Never destroyed: Python may still run while the process exits.
Interpreter& interpreter = *new Interpreter;

// The process whose Python is busy with a request, or zero.
std::atomic<pid_t> busy{0};
struct sigaction node_sigint;

void* Run(void*) {
  std::vector<char*> argv;
  for (std::string& argument : interpreter.arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  interpreter.main(static_cast<int>(interpreter.arguments.size()), argv.data());
  std::lock_guard lock(interpreter.mutex);
  interpreter.running = false;
  interpreter.changed.notify_all();
  return nullptr;
}

// embed(libpython, argv): runs the command line as the python executable would, finalisation included.
void Embed(Info info) {
  std::lock_guard lock(interpreter.mutex);
  if (interpreter.started) throw Failure(info.Env(), "invalid", "Python can be embedded only once in a process");
  void* library = dlopen(info[0].As<Napi::String>().Utf8Value().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* main = library ? dlsym(library, "Py_BytesMain") : nullptr;
  if (!main) throw Failure(info.Env(), "io", dlerror());
  interpreter.main = reinterpret_cast<int (*)(int, char**)>(main);
  const auto arguments = info[1].As<Napi::Array>();
  for (uint32_t i = 0; i < arguments.Length(); i++) {
    interpreter.arguments.push_back(arguments.Get(i).As<Napi::String>());
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  const int failed = pthread_create(&interpreter.thread, &attributes, Run, nullptr);
  pthread_attr_destroy(&attributes);
  if (failed) throw Failure(info.Env(), "memory", "There is no room for Python's thread");
  interpreter.started = interpreter.running = true;
}

// join(milliseconds): whether the embedded interpreter has finalised.
Napi::Value Join(Info info) {
  std::unique_lock lock(interpreter.mutex);
  const std::chrono::milliseconds patience(ToSize(info[0]));
  return Napi::Boolean::New(info.Env(),
                            interpreter.changed.wait_for(lock, patience, [] { return !interpreter.running; }));
}

// Libraries' destructors crash under a Python that is still running. The exit handler added last runs before them.
void SkipDestructors(Info info) {
  static int status;
  status = info[0].As<Napi::Number>().Int32Value();
  std::atexit([] { _exit(status); });
}

// interrupt(pid?): by default, of the Python that is busy. May be called from any thread.
void Interrupt(Info info) {
  const pid_t target = info[0].IsNumber() ? info[0].As<Napi::Number>().Int32Value() : busy.load();
  if (target == getpid()) {
    std::lock_guard lock(interpreter.mutex);
    if (interpreter.running) pthread_kill(interpreter.thread, kInterruptSignal);
  } else if (target > 0) {
    kill(target, kInterruptSignal);
  }
}

// setBusy(pid): embedded code that handles SIGINT, as Polars does on import, keeps it only until it is idle again.
void SetBusy(Info info) {
  const pid_t now = info[0].As<Napi::Number>().Int32Value();
  const pid_t before = busy.exchange(now);
  if (now == before) return;
  if (now == getpid()) sigaction(SIGINT, nullptr, &node_sigint);
  if (before == getpid()) sigaction(SIGINT, &node_sigint, nullptr);
}

// raiseOnSignal(flag): in an engine that serves a Python process, the signal sets flag[0]. The flag must be kept alive.
void RaiseOnSignal(Info info) {
  static int32_t* flag;
  flag = info[0].As<Napi::Int32Array>().Data();
  struct sigaction action = {};
  action.sa_handler = [](int) { __atomic_store_n(flag, 1, __ATOMIC_RELAXED); };
  action.sa_flags = SA_RESTART;
  sigaction(kInterruptSignal, &action, nullptr);
}

}  // namespace

Napi::Object PythonExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["embed"] = Napi::Function::New(env, Embed);
  exports["stopReleases"] = FromSize(env, reinterpret_cast<uintptr_t>(&StopReleases));
  exports["join"] = Napi::Function::New(env, Join);
  exports["skipDestructors"] = Napi::Function::New(env, SkipDestructors);
  exports["interrupt"] = Napi::Function::New(env, Interrupt);
  exports["setBusy"] = Napi::Function::New(env, SetBusy);
  exports["raiseOnSignal"] = Napi::Function::New(env, RaiseOnSignal);
  return exports;
}

}  // namespace broadhead

// What the parts of the addon share: their entry points, and errors that carry a kind.
#pragma once

#include <napi.h>

#include <cstdint>
#include <string>

namespace broadhead {

// An error whose `kind` property is one of ErrorKind in src/errors.ts.
Napi::Error Failure(Napi::Env env, const char* kind, const std::string& message);

// Sizes and addresses travel as JavaScript numbers: user-space addresses have at most 48 bits.
inline size_t ToSize(const Napi::Value& value) { return static_cast<size_t>(value.As<Napi::Number>().Int64Value()); }
inline Napi::Number FromSize(Napi::Env env, size_t size) { return Napi::Number::New(env, static_cast<double>(size)); }

Napi::Object ArenaExports(Napi::Env env);
Napi::Object CDataExports(Napi::Env env);
Napi::Object CpuExports(Napi::Env env);
Napi::Object CudaExports(Napi::Env env);
Napi::Object MemoryExports(Napi::Env env);
Napi::Object MetalExports(Napi::Env env);
Napi::Object NvrtcExports(Napi::Env env);
Napi::Object ParquetExports(Napi::Env env);
Napi::Object WeakExports(Napi::Env env);
Napi::Object PythonCardExports(Napi::Env env);
Napi::Object PythonExports(Napi::Env env);
Napi::Object SocketExports(Napi::Env env);

}  // namespace broadhead

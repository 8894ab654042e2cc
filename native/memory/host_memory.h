// Spans as JavaScript holds them: the handles behind HostMemory in src/device/host-memory.ts.
#pragma once

#include "../addon.h"
#include "memory.h"

namespace broadhead {

// The handle holds its share of the span until it is freed or collected.
Napi::Value SpanToHandle(Napi::Env env, Span span);
Span& HandleToSpan(const Napi::Value& handle);

}  // namespace broadhead

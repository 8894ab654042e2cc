// The calls to Metal. Each of them is declared in scripts/check-metal/include too.
#include "metal_api.h"

#import <Metal/Metal.h>
#include <unistd.h>

#include <stdexcept>

#if !__has_feature(objc_arc)
#error "This file needs automatic reference counting."
#endif

namespace broadhead::metal {
namespace {

constexpr NSUInteger kSimdWidth = 32;

Object Keep(id object) {
  if (!object) return nullptr;
  return Object((__bridge_retained void*)object, [](void* kept) {
    @autoreleasepool {
      (void)(__bridge_transfer id)kept;
    }
  });
}

id Held(const Object& object) { return (__bridge id)object.get(); }

std::string Text(NSString* text) {
  const char* bytes = text.UTF8String;
  return bytes ? bytes : "Metal gave no reason";
}

// Node's threads have no autorelease pool, and an Objective-C exception must not unwind through Node.
// A C++ exception would leave the pool undrained, so none is thrown until the pool has closed.
template <typename Work>
void CallMetal(Work work) {
  std::string failure;
  @autoreleasepool {
    @try {
      failure = work();
    } @catch (NSException* exception) {
      failure = Text(exception.reason);
    }
  }
  if (!failure.empty()) throw std::runtime_error(failure);
}

const std::string kDone;

struct Context {
  id<MTLDevice> device;
  id<MTLCommandQueue> queue;
  Gpu gpu;

  Context() {
    CallMetal([this]() -> std::string {
      if (@available(macOS 13.0, *)) {
        // The first can be nil in a command-line process, and the second can be empty in a sandbox.
        device = MTLCreateSystemDefaultDevice();
        if (!device) device = MTLCopyAllDevices().firstObject;
      } else {
        return "Metal 3 needs macOS 13 or later";
      }
      if (!device) return "macOS offers this process no GPU";
      gpu = {Text(device.name), Text(NSProcessInfo.processInfo.operatingSystemVersionString),
             static_cast<size_t>(device.recommendedMaxWorkingSetSize), device.maxBufferLength,
             static_cast<size_t>(getpagesize())};
      if (!device.hasUnifiedMemory) return gpu.name + " does not share the host's memory, as Apple silicon's GPUs do";
      queue = [device newCommandQueue];
      return queue ? kDone : "Metal could not make a command queue";
    });
  }
};

// Never destroyed: work may complete while the process exits.
const Context& context() {
  static const Context& opened = *new Context;
  return opened;
}

// Results must match the other devices', so fast math, which is the default, is off.
MTLCompileOptions* SafeMath() {
  MTLCompileOptions* options = [MTLCompileOptions new];
  if (@available(macOS 13.0, *)) options.languageVersion = MTLLanguageVersion3_0;
#if __MAC_OS_X_VERSION_MAX_ALLOWED >= 150000
  if (@available(macOS 15.0, *)) {
    options.mathMode = MTLMathModeSafe;
    options.mathFloatingPointFunctions = MTLMathFloatingPointFunctionsPrecise;
    return options;
  }
#endif
  options.fastMathEnabled = NO;
  return options;
}

}  // namespace

const Gpu& gpu() { return context().gpu; }

Buffer WrapPages(void* start, size_t size) {
  id<MTLDevice> device = context().device;
  Buffer wrapped;
  CallMetal([&]() -> std::string {
    id<MTLBuffer> buffer = [device newBufferWithBytesNoCopy:start
                                                     length:size
                                                    options:MTLResourceStorageModeShared
                                                deallocator:nil];
    if (!buffer) return kDone;
    if (@available(macOS 13.0, *)) wrapped = {Keep(buffer), buffer.gpuAddress};
    return wrapped.address ? kDone : gpu().name + " gives its buffers no address, which needs Metal 3";
  });
  return wrapped;
}

Object CompileLibrary(const std::string& source) {
  id<MTLDevice> device = context().device;
  Object library;
  CallMetal([&]() -> std::string {
    // Warnings come as an error too, beside a library.
    NSError* error = nil;
    NSString* text = [NSString stringWithUTF8String:source.c_str()];
    library = Keep([device newLibraryWithSource:text options:SafeMath() error:&error]);
    return library ? kDone : Text(error.localizedDescription);
  });
  return library;
}

Object MakePipeline(const Object& library, const std::string& symbol, uint32_t threads) {
  id<MTLDevice> device = context().device;
  Object made;
  CallMetal([&]() -> std::string {
    id<MTLLibrary> compiled = Held(library);
    id<MTLFunction> function = [compiled newFunctionWithName:[NSString stringWithUTF8String:symbol.c_str()]];
    if (!function) return "The library has no kernel " + symbol;
    NSError* error = nil;
    id<MTLComputePipelineState> pipeline = [device newComputePipelineStateWithFunction:function error:&error];
    if (!pipeline) return Text(error.localizedDescription);
    if (pipeline.threadExecutionWidth != kSimdWidth || pipeline.maxTotalThreadsPerThreadgroup < threads) {
      return symbol + " needs threadgroups of " + std::to_string(threads) + " in SIMD groups of 32, but " + gpu().name +
             " offers " + std::to_string(pipeline.maxTotalThreadsPerThreadgroup) + " and " +
             std::to_string(pipeline.threadExecutionWidth);
    }
    made = Keep(pipeline);
    return kDone;
  });
  return made;
}

Commands BeginCommands() {
  id<MTLCommandQueue> queue = context().queue;
  Commands commands;
  CallMetal([&]() -> std::string {
    id<MTLCommandBuffer> buffer = [queue commandBuffer];
    // This encoder is serial: each kernel sees all that the ones before it wrote.
    commands = {Keep(buffer), Keep([buffer computeCommandEncoder])};
    return commands.encoder ? kDone : "Metal could not begin a command buffer";
  });
  return commands;
}

void Dispatch(const Commands& commands, const Object& pipeline, const void* args, size_t arg_bytes,
              const std::vector<const Buffer*>& reached, GridPart part, uint32_t threads) {
  CallMetal([&]() -> std::string {
    id<MTLComputeCommandEncoder> encoder = Held(commands.encoder);
    [encoder setComputePipelineState:Held(pipeline)];
    [encoder setBytes:args length:arg_bytes atIndex:0];
    [encoder setBytes:&part length:sizeof part atIndex:1];
    // This makes a buffer resident, and orders the command buffers that use it.
    for (const Buffer* buffer : reached) {
      [encoder useResource:Held(buffer->object) usage:MTLResourceUsageRead | MTLResourceUsageWrite];
    }
    [encoder dispatchThreadgroups:MTLSize{part.count, 1, 1} threadsPerThreadgroup:MTLSize{threads, 1, 1}];
    return kDone;
  });
}

void Commit(const Commands& commands, std::function<void(const std::string& failure)> done) {
  // The block copies this into itself. Inside the lambda it would capture only the lambda's reference.
  MTLCommandBufferHandler handler = ^(id<MTLCommandBuffer> finished) {
    @autoreleasepool {
      done(finished.status == MTLCommandBufferStatusCompleted ? std::string()
                                                              : Text(finished.error.localizedDescription));
    }
  };
  CallMetal([&]() -> std::string {
    id<MTLComputeCommandEncoder> encoder = Held(commands.encoder);
    id<MTLCommandBuffer> buffer = Held(commands.buffer);
    [encoder endEncoding];
    [buffer addCompletedHandler:handler];
    [buffer commit];
    return kDone;
  });
}

}  // namespace broadhead::metal

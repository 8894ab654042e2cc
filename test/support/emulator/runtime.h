// The emulator's runtime: one library, compiled once, that every emulated kernel calls into.

#include "../test/support/emulator/watch.h"

// Node's worker threads share the runtime's one state.
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

template <typename Run>
static void run_launch(void* given, emulator_body kernel, uint64_t shared_bytes, Run run) {
  pthread_mutex_lock(&turn);
  launch = static_cast<EmulatorLaunch*>(given);
  body = kernel;
  random_state = launch->seed;
  stuck = false;
  epoch = 0;
  region_count = launch->use_count + 1;
  regions = static_cast<Region*>(calloc(region_count, sizeof(Region)));
  regions[0] = Region{shared, shared_bytes};
  const EmulatorUse* uses = launch->uses;
  for (uint32_t i = 1; i < region_count; i++) regions[i] = Region{uses[i - 1].start, uses[i - 1].size};
  run();
  for (uint32_t i = 0; i < region_count; i++) free(regions[i].stamps);
  free(regions);
  pthread_mutex_unlock(&turn);
}

void emulator_run_items(void* given, emulator_body kernel, unsigned long items_offset) {
  run_launch(given, kernel, 0, [=] {
    per_item = true;
    order.shuffle(*reinterpret_cast<uint32_t*>(launch->args + items_offset));
    run_fibers(ITEMS_AT_ONCE);
  });
}

void emulator_run_groups(void* given, emulator_body kernel, unsigned long shared_bytes) {
  run_launch(given, kernel, shared_bytes, [=] {
    per_item = false;
    for (order.shuffle(launch->groups); order.left > 0 && !launch->failure[0];) {
      group = order.next();
      if (!is_in_part(group)) continue;
      first_epoch = ++epoch;
      group_meeting = Meeting{};
      for (Meeting& meeting : simd_meetings) meeting = Meeting{};
      memset(shared, launch->poison, shared_bytes);
      if (regions[0].stamps) memset(regions[0].stamps, 0, shared_bytes * sizeof(uint32_t));
      run_fibers(THREADS);
    }
  });
}

// Has the shape of a cpu kernel, so that the addon can call it.
extern "C" __attribute__((visibility("default"))) void emulator_start(const void*, unsigned, unsigned, unsigned) {
  if (stacks) return;
  void* pages = mmap(nullptr, uint64_t(THREADS) * STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  stacks = static_cast<char*>(pages);
  for (uint64_t i = 0; i < THREADS; i++) mprotect(stacks + i * STACK_BYTES, 16 << 10, PROT_NONE);
  // Kernels are not linked against this library. They find its functions among the process's global symbols.
  Dl_info self;
  dladdr(&stacks, &self);
  dlopen(self.dli_fname, RTLD_NOW | RTLD_GLOBAL);
}

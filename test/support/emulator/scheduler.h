// Runs a launch's items or threadgroups in a seeded order, and carries out their barriers and SIMD calls.

#include "../test/support/emulator/launch.h"
#include "../test/support/emulator/fiber.h"

enum : uint32_t { THREADS = 256, WIDTH = 32, SHARED_BYTES = 32 << 10, STACK_BYTES = 256 << 10 };
// Items give way to each other only at atomics, so a few at a time are enough.
enum : uint32_t { ITEMS_AT_ONCE = 8 };

struct Fiber {
  void* saved;
  uint32_t local;
  // What its writes are marked with: an item's number plus one, or a thread's epoch and, in the low byte, its place.
  uint32_t stamp;
  uint32_t word;
  uint32_t lane;
  uint32_t received;
  const void* polled;
  uint32_t polls;
};

// Threads that wait for each other: a threadgroup or a SIMD group.
struct Meeting {
  uint32_t arrived;
  uint64_t call_path;
  const char* call;
  // When their last barrier opened. They all see each other's writes from before it.
  uint32_t epoch;
};

static EmulatorLaunch* launch;
static emulator_body body;
static bool per_item;
static uint64_t random_state;
static void* launcher;
static char* stacks;
static Fiber fibers[THREADS];
static Fiber* running;
static Fiber* ready[THREADS];
static uint32_t ready_count;
static Meeting group_meeting, simd_meetings[THREADS / WIDTH];
static uint32_t group, epoch, first_epoch;
alignas(16) static char shared[SHARED_BYTES];

static uint32_t random_below(uint32_t limit) {
  random_state = random_state * 6364136223846793005ul + 1442695040888963407ul;
  return (random_state >> 32) * limit >> 32;
}

// Each number below `count` once, from a random start in random strides.
static struct Order {
  uint64_t count, left, stride, at;

  void shuffle(uint32_t total) {
    count = left = total;
    at = random_below(total);
    for (stride = 1 + random_below(total); common_divisor(stride, count) > 1;) stride++;
  }
  uint32_t next() { return left--, at = (at + stride) % count; }
  static uint64_t common_divisor(uint64_t a, uint64_t b) { return b ? common_divisor(b, a % b) : a; }
} order;

static void note_trace() {
  Dl_info kernel, found;
  dladdr(reinterpret_cast<void*>(body), &kernel);
  uint32_t depth = 0;
  walk_stack([&](void* address) {
    if (depth == 15 || !dladdr(address, &found) || found.dli_fbase != kernel.dli_fbase) return;
    launch->trace[depth++] = static_cast<char*>(address) - static_cast<char*>(found.dli_fbase) - 1;
  });
  launch->trace[depth] = 0;
}

// Abandons the launch, blaming the running thread.
__attribute__((noreturn, noinline, format(printf, 1, 2))) static void fail(const char* format, ...) {
  const int used = per_item ? snprintf(launch->failure, 64, "item %u ", running->stamp - 1)
                            : snprintf(launch->failure, 64, "thread %u of threadgroup %u ", running->local, group);
  va_list values;
  va_start(values, format);
  vsnprintf(launch->failure + used, sizeof launch->failure - used, format, values);
  va_end(values);
  note_trace();
  switch_fiber(&running->saved, launcher);
  __builtin_unreachable();
}

// With no thread left to run, one that still waits will wait for ever. It is woken to say so, from where it stands.
static bool stuck;

static Fiber* pick_next() {
  if (ready_count > 0) {
    Fiber*& place = ready[random_below(ready_count)];
    Fiber* picked = place;
    place = ready[--ready_count];
    return picked;
  }
  for (Fiber& fiber : fibers) {
    if (per_item || !fiber.saved) continue;
    stuck = true;
    return &fiber;
  }
  return nullptr;
}

static void pass_turn() {
  Fiber* before = running;
  running = pick_next();
  if (running != before) switch_fiber(&before->saved, running->saved);
}

static void give_way() {
  ready[ready_count++] = running;
  pass_turn();
}

static bool is_in_part(uint32_t threadgroup) {
  return launch->part_groups == 0 || threadgroup - launch->first_group < launch->part_groups;
}

static void run_fiber() {
  if (!per_item) body(launch->args, group, launch->groups, running->local, shared);
  while (per_item && order.left > 0) {
    running->stamp = order.next() + 1;
    running->polls = 0;
    const uint32_t item = running->stamp - 1;
    if (is_in_part(item / THREADS % launch->groups)) body(launch->args, item, 0, 0, nullptr);
  }
  void* finished;
  running->saved = nullptr;
  running = pick_next();
  switch_fiber(&finished, running ? running->saved : launcher);
}

static void run_fibers(uint32_t count) {
  for (uint32_t local = 0; local < count; local++) {
    // Staggered, or the tops of all stacks would compete for the same lines of the cache.
    char* top = stacks + (local + 1ul) * STACK_BYTES - local * 320;
    fibers[local] = Fiber{new_fiber(top, run_fiber), local, epoch << 8 | local};
    ready[local] = &fibers[local];
  }
  ready_count = count;
  running = pick_next();
  switch_fiber(&launcher, running->saved);
}

// Waits for `size` threads. The last to arrive runs `settle` on each.
template <typename Settle>
static void meet(const char* call, uint32_t size, Settle settle) {
  if (per_item) fail("calls %s, but items have no threadgroup or SIMD group", call);
  Meeting& meeting = size == WIDTH ? simd_meetings[running->local / WIDTH] : group_meeting;
  uint64_t call_path = 0;
  walk_stack([&](void* address) { call_path = call_path * 1000003 + reinterpret_cast<uint64_t>(address); });
  if (meeting.arrived > 0 && meeting.call_path != call_path) {
    fail("calls %s while others wait at a different call of %s: all must reach the same one", call, meeting.call);
  }
  meeting.call = call;
  meeting.call_path = call_path;
  if (++meeting.arrived == size) {
    meeting.arrived = 0;
    Fiber* first = fibers + running->local / size * size;
    settle(meeting, first);
    for (uint32_t i = 0; i < size; i++) ready[ready_count++] = first + i;
  }
  pass_turn();
  if (stuck) fail("waits at a %s that only %u of %u threads reach", call, meeting.arrived, size);
}

static void barrier(const char* call, uint32_t size) {
  meet(call, size, [=](Meeting& meeting, Fiber* first) {
    meeting.epoch = ++epoch;
    for (uint32_t i = 0; i < size; i++) first[i].stamp = epoch << 8 | first[i].local;
  });
}

void emulator_group_barrier() { barrier("group_barrier", THREADS); }
void emulator_lanes_barrier() { barrier("lanes_barrier", WIDTH); }

unsigned emulator_lanes_where(bool holds) {
  running->word = holds;
  meet("lanes_where", WIDTH, [](Meeting&, Fiber* lanes) {
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < WIDTH; lane++) mask |= lanes[lane].word << lane;
    for (uint32_t lane = 0; lane < WIDTH; lane++) lanes[lane].received = mask;
  });
  return running->received;
}

unsigned emulator_word_from_lane(unsigned word, unsigned lane) {
  running->word = word;
  running->lane = lane % WIDTH;
  meet("word_from_lane", WIDTH, [](Meeting&, Fiber* lanes) {
    for (uint32_t to = 0; to < WIDTH; to++) lanes[to].received = lanes[lanes[to].lane].word;
  });
  return running->received;
}

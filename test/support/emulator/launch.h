// What a compiled kernel and the emulator's runtime know of each other.

struct EmulatorUse {
  char* start;
  unsigned long size;
};

struct EmulatorLaunch {
  unsigned seed;
  unsigned groups;
  unsigned use_count;
  unsigned poison;
  char failure[488];
  // Unless `part_groups` is zero, only so many threadgroups run, from `first_group` on.
  unsigned first_group;
  unsigned part_groups;
  // Where the failure happened: offsets into the kernel's library, innermost first, ended by 0.
  unsigned trace[16];
  char args[4096];
  EmulatorUse uses[1];
};

extern "C" {
#pragma GCC visibility push(default)

// Runs one item, or one thread of a threadgroup.
typedef void (*emulator_body)(const void* args, unsigned index, unsigned groups, unsigned local, void* shared);

// `launch` is an EmulatorLaunch.
void emulator_run_items(void* launch, emulator_body body, unsigned long items_offset);
void emulator_run_groups(void* launch, emulator_body body, unsigned long shared_bytes);

void emulator_group_barrier();
void emulator_lanes_barrier();
unsigned emulator_lanes_where(bool holds);
unsigned emulator_word_from_lane(unsigned word, unsigned lane);

#pragma GCC visibility pop
}

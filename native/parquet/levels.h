// Checks and counts a page's levels while they are in the cache of the core that decompressed them. The counts tell
// where each page's values go, so that no device has to be waited for to learn that.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace broadhead::parquet {

// How many of the first `entries` levels equal `wanted`. There is no answer if the runs end sooner, or hold a level
// above `greatest`, which is from 1 to 255. It accepts no more than `next_run` of shaders/parquet/runs.metal does.
std::optional<uint32_t> CountLevels(std::span<const uint8_t> runs, uint32_t entries, uint32_t greatest,
                                    uint32_t wanted);

}  // namespace broadhead::parquet

// Zstandard's decoder, compiled from the sources that scripts/codec-sources.js copies.
#include <memory>
#include <new>

// The symbols are hidden, so that they are never taken for those of the zstd that newer versions of Node have.
#define ZSTDLIB_VISIBLE
#define ZSTDERRORLIB_VISIBLE
#define ZSTD_DISABLE_ASM
#define ZSTD_TRACE 0
#define XXH_INLINE_ALL
#include "../../../dist/codecs/zstd/common/entropy_common.c"
#include "../../../dist/codecs/zstd/common/error_private.c"
#include "../../../dist/codecs/zstd/common/fse_decompress.c"
#include "../../../dist/codecs/zstd/common/zstd_common.c"
#include "../../../dist/codecs/zstd/decompress/huf_decompress.c"
#include "../../../dist/codecs/zstd/decompress/zstd_ddict.c"
#include "../../../dist/codecs/zstd/decompress/zstd_decompress.c"
#include "../../../dist/codecs/zstd/decompress/zstd_decompress_block.c"
#include "codecs.h"

bool broadhead::parquet::Zstd(std::span<const uint8_t> stored, std::span<uint8_t> into) {
  thread_local std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(nullptr, ZSTD_freeDCtx);
  if (!context) context.reset(ZSTD_createDCtx());
  if (!context) throw std::bad_alloc();
  return ZSTD_decompressDCtx(context.get(), into.data(), into.size(), stored.data(), stored.size()) == into.size();
}

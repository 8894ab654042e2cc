{
  # scripts/build.js turns this off when Metal's part does not build, which leaves the CPU device.
  "variables": { "metal%": "on" },
  "target_defaults": {
    # macOS takes its flags from here, not from cflags. As a target condition, this outranks Node's own defaults.
    "target_conditions": [
      [
        "OS=='mac'",
        {
          "xcode_settings": {
            "MACOSX_DEPLOYMENT_TARGET": "11.0",
            "CLANG_CXX_LANGUAGE_STANDARD": "c++20",
            "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
            "GCC_ENABLE_CPP_RTTI": "YES",
            "GCC_SYMBOLS_PRIVATE_EXTERN": "YES",
          },
        },
      ],
    ],
  },
  "targets": [
    {
      "target_name": "broadhead",
      "sources": [
        "native/addon.cc",
        "native/c_data/c_data.cc",
        "native/c_data/c_data_export.cc",
        "native/c_data/c_structs.cc",
        "native/cpu/cpu.cc",
        "native/cuda/cuda.cc",
        "native/cuda/cuda_api.cc",
        "native/cuda/transfers.cc",
        "native/memory/host_memory.cc",
        "native/memory/memory.cc",
        "native/cuda/nvrtc.cc",
        "native/parquet/background.cc",
        "native/parquet/chunk.cc",
        "native/parquet/codecs/codecs.cc",
        "native/parquet/codecs/lz4.cc",
        "native/parquet/codecs/node.cc",
        "native/parquet/codecs/snappy.cc",
        "native/parquet/codecs/zstd.cc",
        "native/parquet/levels.cc",
        "native/parquet/loading.cc",
        "native/parquet/page_header.cc",
        "native/parquet/parquet.cc",
        "native/python/python.cc",
        "native/python/python_card.cc",
        "native/python/python_socket.cc",
        "native/memory/shared_arena.cc",
        "native/cpu/thread_pool.cc",
        "native/weak.cc",
      ],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      # NAPI_EXPERIMENTAL runs finalizers inside the collection, so a loop that never yields still frees its columns.
      "defines": [
        "NAPI_EXPERIMENTAL",
        "NODE_API_EXPERIMENTAL_NO_WARNING",
        "NAPI_CPP_EXCEPTIONS",
        "NODE_ADDON_API_CPP_EXCEPTIONS_ALL",
        "BROADHEAD_COMPILER=\"<!(node -p \"process.env.CXX || 'c++'\")\"",
      ],
      "cflags!": ["-fno-exceptions", "-O3"],
      "cflags_cc!": ["-fno-exceptions", "-fno-rtti"],
      "cflags_cc": ["-O2", "-std=c++20", "-fvisibility=hidden"],
      "conditions": [
        # Node unloads an addon with the last worker that used it, but our threads would still be running its code.
        ["OS=='linux'", { "libraries": ["-ldl"], "ldflags": ["-Wl,-z,nodelete"] }],
        [
          "OS=='mac' and metal=='on'",
          {
            "sources": ["native/metal/metal.cc", "native/metal/metal_api.mm", "native/metal/metal_queue.cc"],
            "defines": ["BROADHEAD_METAL"],
            "xcode_settings": {
              "CLANG_ENABLE_OBJC_ARC": "YES",
              # Without CoreGraphics, Metal names no default device to a command-line process.
              "OTHER_LDFLAGS": ["-framework Metal", "-framework Foundation", "-framework CoreGraphics"],
            },
          },
        ],
      ],
    },
    {
      # Loaded by the Python shim, not by Node.
      "target_name": "capsules",
      "sources": ["native/c_data/c_structs.cc", "native/python/python_capsules.cc"],
      "cflags!": ["-O3"],
      "cflags_cc": ["-O1", "-std=c++20", "-fvisibility=hidden"],
      "xcode_settings": { "CLANG_CXX_LANGUAGE_STANDARD": "c++20" },
    },
    {
      "target_name": "outbox",
      "sources": ["native/outbox.cc"],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_CPP_EXCEPTIONS"],
      "cflags!": ["-fno-exceptions", "-O3"],
      "cflags_cc!": ["-fno-exceptions"],
      "cflags_cc": ["-O1", "-std=c++20"],
    },
  ]
}

// Plants faults, and sees each check of `npm run check:metal` find them. That command runs this file, since it installs
// the tools that it needs.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { buildModule } from "#src/device/module.js";
import { root } from "../shell.js";
import { hostFaults, macUnits } from "./host.js";
import { confirmations } from "./selectors.js";
import { cpuModuleFaults, moduleFaults, uncheckedFiles } from "./shaders.js";
import { sdkListing, standIns } from "./tools.js";

function moduleWith(code, shared = "struct Shared { uint word; };") {
  const generated = { includes: [], types: "", members: [], code: `${shared}\n${code}` };
  return buildModule("../test/metal/shaders/limits.metal", {}, generated);
}

function replaced(text, right, wrong) {
  assert.ok(text.includes(right), right);
  return text.replace(right, wrong);
}

describe("shaders", () => {
  const METHOD = "struct S { uint x; uint get() const { return x; } };";
  const TABLE = "constant f64 TABLE[] = {{1}, {2}};";

  test("valid Metal passes", async () => {
    const valid = [
      `${TABLE} f64 f(uint i) { f64 x = TABLE[i]; x = TABLE[0]; return x + TABLE[1]; }`,
      `${METHOD} uint f(device const S* p) { S s = *p; return s.get(); }`,
      "void f(device f64* p, threadgroup f64* q) { *p += *q; *q *= *p; auto r = p + 1; *r = *q; }",
      "template <typename T> T f(thread T (&a)[2]) { return a[0]; } uint g() { uint a[2] = {}; return f(a); }",
      "f64 f(bool c, const f64 x) { return c ? x : -x; }",
      "template <uint N> uint f() { uint digits[2 * N] = {}; return digits[0]; }",
      "template <uint N> Piece g(Piece x) { return N ? x : zero<Piece>(); } Piece f(Piece x) { return g<1>(g<1>(x)); }",
      "typedef device uint* Words; Words f(Words local, uint global) { return local + global; }",
    ];
    assert.deepEqual(await moduleFaults(valid.map((code) => moduleWith(code))), []);
  });

  const PLANTED = [
    ["void f(uint* p) {}", /must name its address space: uint \*/],
    ["void f(const Piece& p) {}", /must name its address space/],
    ["void f(device uint* p) { uint* q = p; }", /must name its address space/],
    ["void f(device uint* p) { auto& x = *p; }", /must name its address space/],
    ["struct S { const uchar* data; };", /must name its address space/],
    ["uint* f(device uint* p) { return p; }", /must name its address space/],
    ["uint f(device uchar* p) { return *reinterpret_cast<uint*>(p); }", /must name its address space/],
    ["template <typename T> void unused(T& x) {}", /must name its address space/],
    ["void f(device uint*); void g(threadgroup uint* p) { f(p); }", /no matching function/],
    ["void f(thread const uint&); void g(device uint* p) { f(*p); }", /no matching function/],
    ["void f(device const uint*); void g(constant uint* p) { f(p); }", /no matching function/],
    [`${TABLE} f64 f(threadgroup f64* p) { return TABLE[0] + f(reinterpret_cast<device f64*>(p)); }`, /error/],
    [`${TABLE} void g(f64, uint*); void f() { g(TABLE[0], nullptr); }`, /must name its address space/],
    [
      "void g(device uint*); template <typename T> void f(T x, threadgroup uint* p) { T y = true ? x : -x; g(p + sizeof y); }" +
        "void h(threadgroup uint* p) { f(f64{}, p); }",
      /no matching function|changes address space/,
    ],
    [
      "uint f(bool c, device uint* p, threadgroup uint* q) { return *(c ? p : q); }",
      /address spaces|incompatible operand/,
    ],
    ["void f() { atomic_uint word; fetch_add(&word, 1); }", /no matching function/],
    [`${METHOD} uint f(device const S* p) { return p->get(); }`, /only on an object in thread memory/],
    [`${METHOD} uint f(threadgroup S& s) { return s.get(); }`, /only on an object in thread memory/],
    ["const uint TABLE[] = {1, 2};", /constant address space/],
    ["uint f() { static const uint TABLE[] = {1, 2}; return TABLE[1]; }", /static/],
    ["constant f64 ONE = f64_from_bits(1);", /global constructor|compile-time constant/],
    ["double x();", /poisoned/],
    ["float f(float x) { return x * 0.1; }", /double precision constant/],
    ["long long f();", /long long/],
    ["ulong f() { return 1ull << 40; }", /long long/],
    ["void f() { goto end; end:; }", /poisoned/],
    ["void f() { [] {}(); }", /lambda/],
    ["struct A {}; struct B : A {};", /inheritance/],
    ["uint f(uint n) { return n ? f(n - 1) : 0; }", /recursion/],
    ["void f(uint half) {}", /poisoned/],
    ["void f(uint vertex) {}", /poisoned/],
    ["ulong f(f64 x) { return as_type<ulong>(x); }", /takes only numbers/],
    ["void f() { if constexpr (true) {} }", /before C\+\+17/],
    ["uint f(uint x) { return __builtin_popcount(x); }", /builtin/],
    ["float f(float x) { return sqrtf(x); }", /undeclared identifier/],
    ["void f(uint x [[thread_index_in_simd]]) {}", /unknown attribute/],
  ];
  for (const [code, complaint] of PLANTED) {
    test(code, async () => assert.match((await moduleFaults([moduleWith(code)])).join("\n"), complaint));
  }

  test("too much threadgroup memory", async () => {
    assert.match(String(await moduleFaults([moduleWith("", "struct Shared { uint words[8193]; };")])), /32 KB/);
  });

  test("a fault among many sound modules is found, and named by its line", async () => {
    const sound = Array.from({ length: 120 }, (_, i) => moduleWith(`uint f() { return ${i}; }`));
    const faults = await moduleFaults([...sound, moduleWith("\n\nvoid f(uint* p) {}")]);
    assert.deepEqual(faults, ["generated:6: error: a pointer or reference must name its address space: uint *"]);
  });

  test("each address space that is deleted from a real kernel is missed", async () => {
    const module = buildModule("gpu/self_check.metal", {});
    const places = [...module.body.matchAll(/^[^/\n]*?\b(device|constant|threadgroup) /gm)];
    assert.ok(places.length >= 8);
    for (const { 0: upTo, 1: space, index } of places) {
      const end = index + upTo.length;
      const body = module.body.slice(0, end - space.length - 1) + module.body.slice(end);
      assert.notDeepEqual(await moduleFaults([{ ...module, body }]), [], upTo);
    }
  });

  test("a CPU kernel that needs g++ or x86-64", async () => {
    const withCode = (code) => buildModule("cpu/self_check.metal", {}, { includes: [], types: "", members: [], code });
    assert.deepEqual(await cpuModuleFaults([withCode("")]), []);
    assert.match(String(await cpuModuleFaults([withCode("void f() { __builtin_ia32_pause(); }")])), /ia32_pause/);
    assert.match(String(await cpuModuleFaults([withCode("uint f(long x) { return Task{x}.index; }")])), /narrowed/);
  });

  test("a file that no module holds is reported", () => {
    const unchecked = uncheckedFiles([buildModule("gpu/self_check.metal", {})]);
    assert.ok(unchecked.includes("gpu/move.metal") && unchecked.includes("rows/core/values.metal"));
    assert.ok(!unchecked.some((path) => /self_check|soft_f64|^cpu/.test(path)));
  });
});

describe("host code", async () => {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-planted-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const { source: path, flags } = (await macUnits()).find(({ source }) => source.endsWith("metal_api.mm"));

  const PLANTED = [
    ["[encoder endEncoding]", "[encoder finishEncoding]", /finishEncoding/],
    ["[buffer commit]", "[encoder commit]", /selector 'commit'/],
    ["getpagesize()", "MAP_POPULATE", /MAP_POPULATE/],
    ["if (@available(macOS 15.0, *))", "", /only available on macOS 15/],
    ["(__bridge id)", "(id)", /bridged cast/],
  ];
  PLANTED.forEach(([right, wrong, complaint], i) => {
    test(`${wrong} for ${right}`, async () => {
      const source = join(folder, `${i}.mm`);
      writeFileSync(source, `#include <sys/mman.h>\n${replaced(readFileSync(join(root, path), "utf8"), right, wrong)}`);
      assert.match(String(await hostFaults([{ source, flags: [...flags, "-Inative/metal"] }])), complaint);
    });
  });

  test("binding.gyp can leave Metal out", async () => {
    const units = await macUnits({ metal: "off" });
    assert.ok(units.some(({ source }) => source === "native/cpu/cpu.cc"));
    assert.ok(!units.some(({ source, flags }) => /metal/.test(source) || flags.includes("-DBROADHEAD_METAL")));
  });
});

describe("selectors", () => {
  const header = readFileSync(join(standIns, "Metal/Metal.h"), "utf8");
  const listing = sdkListing();
  const PLANTED = [
    ["- (void)commit;", "- (void)submit;"],
    ["- (void)commit;", "- (void)endEncoding;"],
    [" atIndex:(NSUInteger)index", ""],
    ["threadsPerThreadgroup:", "threadsPerGroup:"],
    ["newFunctionWithName:(NSString*)name", "newFunctionWithName"],
    ["- (id<MTLCommandBuffer>)commandBuffer", "- (id<MTLBuffer>)commandBuffer"],
    ["useResource:(id<MTLResource>)", "useResource:(id<MTLLibrary>)"],
    ["gpuAddress", "deviceAddress"],
    ["@property(readonly) NSString* name", "@property NSString* name"],
    ["MTLMathModeSafe = 0", "MTLMathModeSafe = 2"],
    ["MTLCopyAllDevices", "MTLCopyDevices"],
    ["NSUInteger depth;", "NSUInteger layers;"],
    ["@protocol MTLFunction ", "int MTLUnread;\n@protocol MTLFunction "],
  ];
  for (const [right, wrong] of PLANTED) {
    test(`${wrong} for ${right}`, () => {
      const results = confirmations(replaced(header, right, wrong), listing);
      assert.equal(results.filter(({ confirmed }) => !confirmed).length, 1);
    });
  }
});

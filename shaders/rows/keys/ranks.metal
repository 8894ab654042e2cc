// Ranks, from a row's group and its run of equal rows. Each is the places from its `start` up to its `end`.

inline ulong op_rank_at(uint place, uint start) { return ulong(place - start) + 1; }

inline f64 op_rank_quantile(uint run_start, uint run_end, uint start, uint end) {
  return convert<f64>(ulong(run_start - start) + (run_end - start)) / convert<f64>(ulong(end - start) * 2);
}

inline f64 op_percent_rank(uint run_start, uint start, uint end) {
  return convert<f64>(run_start - start) / convert<f64>(max(end - start, 2u) - 1);
}

inline f64 op_cume_dist(uint run_end, uint start, uint end) {
  return convert<f64>(run_end - start) / convert<f64>(end - start);
}

// The inverse of the normal distribution, by Wichura's algorithm AS 241. For the centre, the near tails and the far
// tails there is a numerator and a denominator of 8 coefficients each, highest power first.
constant ulong NORMAL_QUANTILE_BITS[48] = {
    0x40a39a296f7d925eul, 0x40e052d26b2e45e4ul, 0x40f06c1c55b78f20ul, 0x40e66c3e869b752aul, 0x40cad1d8cd4ee71dul,
    0x409ece5d2213c0ccul, 0x4060a4888b1a436eul, 0x400b18d91e9eef75ul, 0x40b46a7eca984b69ul, 0x40dc0e457cb1ae76ul,
    0x40e3317caa64f4beul, 0x40d4b772d5d65266ul, 0x40b512322e75c89ful, 0x4085797efdc8b3f7ul, 0x4045281b386e1ab5ul,
    0x3ff0000000000000ul, 0x3f49615ac0b7ace9ul, 0x3f9744eb6c45ec67ul, 0x3fcef2abb9b85c37ul, 0x3ff453cc085375b2ul,
    0x400d2ecb1a3d02c4ul, 0x401713f71462256aul, 0x4012857748cab19bul, 0x3ff6c665fde9526aul, 0x3e120d3f686439e4ul,
    0x3f41f18cbfdf2728ul, 0x3f8f207a7eab17bful, 0x3fc2f5123394f040ul, 0x3fe61292f23385c9ul, 0x3ffad278e6526633ul,
    0x40006cefbb46a449ul, 0x3ff0000000000000ul, 0x3e8afb74d693bf93ul, 0x3efc6ec6cc59e02aul, 0x3f545c1908425345ul,
    0x3f9b2b41193b4ee7ul, 0x3fd2fad9315255cful, 0x3ffc8ea6461fa445ul, 0x4015daea6e875003ul, 0x401aa1b1c13ee526ul,
    0x3ce269bff1f8c190ul, 0x3e831446f740b9e0ul, 0x3ef35c2c496374bful, 0x3f49c8bc979dc5d7ul, 0x3f8e76f93215462aul,
    0x3fc186eb183443fbul, 0x3fe331d34fc7d77ful, 0x3ff0000000000000ul,
};

inline f64 normal_polynomial(uint which, f64 x) {
  f64 total = f64_from_bits(NORMAL_QUANTILE_BITS[which * 8]);
  for (uint i = 1; i < 8; i++) total = total * x + f64_from_bits(NORMAL_QUANTILE_BITS[which * 8 + i]);
  return total;
}

inline f64 thousandths(int count) { return convert<f64>(count) / convert<f64>(1000); }

inline f64 op_nearer_tail(f64 p) { return p < thousandths(500) ? p : convert<f64>(1) - p; }

inline f64 op_normal_quantile(f64 p, f64 log_of_tail) {
  const f64 centred = p - thousandths(500);
  if (f64_abs(centred) <= thousandths(425)) {
    const f64 x = convert<f64>(180625) / convert<f64>(1000000) - centred * centred;
    return centred * normal_polynomial(0, x) / normal_polynomial(1, x);
  }
  const f64 depth = f64_sqrt(-log_of_tail);
  const uint which = depth < convert<f64>(5) ? 2 : 4;
  const f64 x = depth - thousandths(which == 2 ? 1600 : 5000);
  const f64 magnitude = normal_polynomial(which, x) / normal_polynomial(which + 1, x);
  return centred < zero<f64>() ? -magnitude : magnitude;
}

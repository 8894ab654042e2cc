// Merging the counts, means and variances of batches. A batch's squares about the overall mean are its own, plus its
// count times the square of its mean's distance from that one.

inline f64 op_batch_total(ulong count, f64 mean) { return convert<f64>(count) * mean; }

inline f64 op_batch_squares(ulong count, f64 mean, f64 variance, f64 overall) {
  return convert<f64>(count) * (variance + (mean - overall) * (mean - overall));
}

inline f64 op_square_root(f64 x) { return f64_sqrt(x); }

inline ulong op_less_ddof(ulong count, long ddof) { return count - ulong(ddof); }

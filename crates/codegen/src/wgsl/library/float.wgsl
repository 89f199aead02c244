#if strict
fn keep_$F(x: $F) -> $F { return x; }

#unless strict
// The same number, which the compiler cannot merge with the operations around it.
fn keep_$F(x: $F) -> $F { return bitcast<$F>(bitcast<$U>(x) ^ $U(launch.zero)); }

fn from_bits_$F(bits: $U) -> $F { return bitcast<$F>(bits); }

// The bits without the sign.
fn size_$F(x: $F) -> $U { return bitcast<$U>(x) & ~$SIGN; }

fn is_nan_$F(x: $F) -> bool { return size_$F(x) > $INFINITY; }

fn is_finite_$F(x: $F) -> bool { return size_$F(x) < $INFINITY; }

// Finite, and not zero.
fn is_regular_$F(x: $F) -> bool { return size_$F(x) - 1 < $INFINITY - 1; }

// Finite, and above zero.
fn is_positive_$F(x: $F) -> bool { return bitcast<$U>(x) - 1 < $INFINITY - 1; }

// Negated if `by` has its sign bit set.
fn flip_$F(x: $F, by: $F) -> $F { return bitcast<$F>(bitcast<$U>(x) ^ (bitcast<$U>(by) & $SIGN)); }

fn copysign_$F(x: $F, by: $F) -> $F { return flip_$F(bitcast<$F>(size_$F(x)), by); }

fn min_$F(a: $F, b: $F) -> $F { return select(a, b, (b < a) | is_nan_$F(a)); }

fn max_$F(a: $F, b: $F) -> $F { return select(a, b, (a < b) | is_nan_$F(a)); }

// Without AVX-512, lavapipe's own roundings leave an `f64` above 2^24 as it is.
fn round_$F(x: $F) -> $F {
  let big = $F(1lu << $FRACTION);
  return select(x, flip_$F(keep_$F(abs(x) + big) - big, x), abs(x) < big);
}

fn trunc_$F(x: $F) -> $F {
  let nearest = round_$F(abs(x));
  return flip_$F(select(nearest, nearest - 1, nearest > abs(x)), x);
}

fn ceil_$F(x: $F) -> $F { return select(trunc_$F(x), trunc_$F(x) + 1, trunc_$F(x) < x); }

#unless rounds
fn floor_$F(x: $F) -> $F { return select(trunc_$F(x), trunc_$F(x) - 1, trunc_$F(x) > x); }

#if rounds
fn floor_$F(x: $F) -> $F { return floor(x); }

fn round_away_$F(x: $F) -> $F {
  let below = floor_$F(abs(x));
  return flip_$F(select(below, below + 1, keep_$F(abs(x) - below) >= 0.5), x);
}

fn $F_to_u32(x: $F) -> u32 { return select(select(u32(x), 0xffffffffu, x >= 0x1p32), 0u, is_nan_$F(x)); }

fn $F_to_i32(x: $F) -> i32 { return select(select(i32(x), 0x7fffffffi, x >= 0x1p31), 0i, is_nan_$F(x)); }

fn $F_to_u64(x: $F) -> u64 { return select(select(u64(x), ~0lu, x >= 0x1p64), 0lu, is_nan_$F(x)); }

fn $F_to_i64(x: $F) -> i64 {
  return select(select(i64(x), 0x7fffffffffffffffli, x >= 0x1p63), 0li, is_nan_$F(x));
}

// For the exponent of a normal number.
fn power_of_two_$F(n: i32) -> $F { return bitcast<$F>($U(n + $BIAS) << $FRACTION); }

// x × 2ⁿ. With two factors, a result may overflow or be subnormal, and rounds only once.
fn scaled_$F(x: $F, n: i32) -> $F {
  let bounded = clamp(n, -$BIAS * 3 / 2, $BIAS * 3 / 2);
  return keep_$F(x * power_of_two_$F(bounded >> 1)) * power_of_two_$F(bounded - (bounded >> 1));
}

// The places by which a subnormal number lies below the normal ones.
fn deficit_$F(x: $F) -> i32 { return max(i32(leading_zeros_$U(size_$F(x))) - ($BITS - 1 - $FRACTION), 0); }

// A regular |x| is its significand, in [1, 2), times 2 to this power.
fn exponent_$F(x: $F) -> i32 { return max(i32(size_$F(x) >> $FRACTION), 1) - $BIAS - deficit_$F(x); }

fn significand_$F(x: $F) -> $F {
  return bitcast<$F>(((size_$F(x) << u32(deficit_$F(x))) & ~($SIGN | $INFINITY)) | $ONE);
}

// The m in [√½, √2] and the k for which a regular |x| is m × 2ᵏ.
fn split_exponent_$F(x: $F) -> vec2<$F> {
  let m = significand_$F(x);
  let k = $F(exponent_$F(x));
  return select(vec2(m, k), vec2(0.5 * m, k + 1), m > 1.4142135623730951);
}

// Exact, and with the sign of `a`.
fn remainder_$F(a: $F, b: $F) -> $F {
  if !is_finite_$F(a) || is_nan_$F(b) || size_$F(b) == 0 { return from_bits_$F($NAN); }
  if size_$F(a) < size_$F(b) { return a; }
  let divisor = u64(significand_$F(b) * 0x1p$FRACTION);
  var rest = u64(significand_$F(a) * 0x1p$FRACTION) % divisor;
  for (var gap = exponent_$F(a) - exponent_$F(b); gap > 0; gap -= 63 - $FRACTION) {
    rest = (rest << u32(min(gap, 63 - $FRACTION))) % divisor;
  }
  return flip_$F(scaled_$F($F(rest), exponent_$F(b) - $FRACTION), a);
}

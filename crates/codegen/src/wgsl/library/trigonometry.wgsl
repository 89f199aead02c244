// |x| × 2/π modulo 4, with 126 bits after the point.
fn quarter_turns_$F(x: $F) -> vec2<u64> {
  let digits = u64(significand_$F(x) * 0x1p$FRACTION);
  let first = u32(exponent_$F(x) - $FRACTION + 30);
  var high = 0lu;
  var low = 0lu;
  var carry = 0lu;
  var later = 0u;
  var previous = 0lu;
  // With a count that the compiler knew, it would unroll this rare loop at every use.
  for (var word = 7 + u32(launch.zero); word > 0; word--) {
    let bits = two_over_pi(first / 32 + word - 1);
    let window = select((join(later, bits) << (first % 32)) >> 32, 0lu, word == 7);
    let product = u64(lower(digits)) * window;
    let sum = u64(lower(product)) + (digits >> 32) * previous + carry;
    carry = (sum >> 32) + (product >> 32);
    low = (low >> 32) | (high << 32);
    high = (high >> 32) | (sum << 32);
    previous = window;
    later = bits;
  }
  return vec2(high, low);
}

// What is left of a large angle after the nearest number of quarter turns, and that number modulo 4.
// This is Payne and Hanek's method.
fn large_angle_$F(x: $F) -> vec2<$F> {
  let turns = quarter_turns_$F(x);
  let quarters = u32((turns.x + (1lu << 61)) >> 62);
  let below = i64(turns.x << 2) >> 63;
  var high = ((turns.x << 2) | (turns.y >> 62)) ^ u64(below);
  let low = (turns.y << 2) ^ u64(below);
  let zeros = min(leading_zeros_u64(high), 63u);
  high = (high << zeros) | ((low >> 1) >> (63 - zeros));
  let head = $F(high >> (63 - $FRACTION));
  let tail = $F((high << ($FRACTION + 1)) >> 40) * 0x1p-24;
  let rest = fused_$F(head, $HALF_PI_HIGH, fma(head, $HALF_PI_LOW, tail * $HALF_PI_HIGH));
  let size = rest * power_of_two_$F(-$FRACTION - 1 - i32(zeros));
  return vec2(select(size, -size, below != 0), $F(quarters));
}

fn sin_cos_$F(x: $F) -> vec2<$F> {
  // The sum keeps the nearest number of quarter turns in its last bits.
  var shifted = keep_$F(fma(abs(x), 0.6366197723675814, $ROUNDER));
  let quarters = keep_$F(shifted - $ROUNDER);
  var r = fused_$F(quarters, -$HALF_PI_HIGH, abs(x));
  r = fused_$F(quarters, -$HALF_PI_REST, fused_$F(quarters, -$HALF_PI_LOW, r));
  if abs(x) > $REDUCIBLE {
    let parts = large_angle_$F(x);
    r = select(from_bits_$F($NAN), parts.x, is_finite_$F(x));
    shifted = parts.y + $ROUNDER;
  }
  let z = r * r;
  let turns = bitcast<$U>(shifted);
  let near = vec2(fma(r * z, $SIN, r), fma(fma($COS, z, -0.5), z, 1));
  let turned = select(near, near.yx, (turns & 1) != 0);
  let signs = vec2((turns << ($BITS - 2)) ^ bitcast<$U>(x), (turns + 1) << ($BITS - 2));
  return vec2(flip_$F(turned.x, bitcast<$F>(signs.x)), flip_$F(turned.y, bitcast<$F>(signs.y)));
}

fn sin_$F(x: $F) -> $F { return sin_cos_$F(x).x; }

fn cos_$F(x: $F) -> $F { return sin_cos_$F(x).y; }

fn tan_$F(x: $F) -> $F {
  let both = sin_cos_$F(x);
  // A cosine is always moderate.
  let inverse = inverse_$F(both.y);
  let first = keep_$F(both.x * inverse);
  return copysign_$F(fused_$F(fused_$F(-both.y, first, both.x), inverse, first), first);
}

// For a number in [0, 1].
fn reduced_atan_$F(x: $F) -> $F {
  let z = x * x;
  return keep_$F(fma(x * z, $ATAN, x));
}

fn atan_$F(x: $F) -> $F {
  let is_steep = abs(x) > 1;
  let angle = reduced_atan_$F(select(abs(x), inverse_$F(clamp(abs(x), 1, $MODERATE)), is_steep));
  return flip_$F(select(angle, $HALF_PI_HIGH - keep_$F(angle - $HALF_PI_LOW), is_steep), x);
}

fn atan2_$F(y: $F, x: $F) -> $F {
  let is_steep = size_$F(x) < size_$F(y);
  let shorter = abs(select(y, x, is_steep));
  let longer = abs(select(x, y, is_steep));
  // Two zeros or two infinities have an angle, but no quotient.
  var slope = divide_$F(shorter, longer);
  if size_$F(longer) == 0 { slope = 0; } else if size_$F(x) == $INFINITY && size_$F(y) == $INFINITY { slope = 1; }
  // The angle is measured from the nearest axis, which is this many quarter turns round.
  let quarters = select($F(2 * (bitcast<$U>(x) >> ($BITS - 1))), 1, is_steep);
  let angle = flip_$F(reduced_atan_$F(select(slope, -slope, is_steep)), x);
  return flip_$F(fma(quarters, $HALF_PI_HIGH, keep_$F(fma(quarters, $HALF_PI_LOW, angle))), y);
}

// The arcsine of |x| as a sum, or beyond ½ that of √((1 − |x|)/2), which is half of acos(|x|).
fn reduced_asin_$F(x: $F) -> vec2<$F> {
  var head = abs(x);
  var z = x * x;
  if head > 0.5 {
    z = keep_$F(fma(head, -0.5, 0.5));
    head = sqrt_$F(z);
  }
  return vec2(head, keep_$F(head * z * $ASIN));
}

// π/2 less a sum.
fn complement_$F(parts: vec2<$F>) -> $F {
  let difference = exact_sum_$F($HALF_PI_HIGH, -parts.x);
  return keep_$F(difference.x + keep_$F(difference.y - keep_$F(parts.y - $HALF_PI_LOW)));
}

fn asin_$F(x: $F) -> $F {
  let parts = reduced_asin_$F(x);
  return flip_$F(select(parts.x + parts.y, complement_$F(2 * parts), abs(x) > 0.5), x);
}

fn acos_$F(x: $F) -> $F {
  let parts = reduced_asin_$F(x);
  if abs(x) > 0.5 { return 2 * select(parts.x + parts.y, complement_$F(parts), x < 0); }
  return complement_$F(select(parts, -parts, x < 0));
}

// Up to here, the power of two in an exponential is finite.
const EXP_FINITE_$F = $F($BIAS * 0.6931471805599453);

// The n, head and tail for which exp(x + small) is 2ⁿ (1 + head + tail).
fn reduced_exp_$F(x: $F, small: $F) -> vec3<$F> {
  let n = round(x * $LOG2_E_HIGH);
  let head = keep_$F(fma(n, -$LN_2_HIGH, x));
  let low = keep_$F(fma(n, -$LN_2_LOW, small));
  let z = keep_$F(head + low);
  return vec3(n, head, keep_$F(fma(z * z, $EXP, low)));
}

fn exp_of_sum_$F(x: $F, small: $F) -> $F {
  if is_nan_$F(x) { return x; }
  let parts = reduced_exp_$F(clamp(x, -1.5 * EXP_FINITE_$F, 1.5 * EXP_FINITE_$F), small);
  return keep_$F(scaled_$F(keep_$F(keep_$F(parts.y + parts.z) + 1), i32(parts.x)));
}

fn exp_$F(x: $F) -> $F { return exp_of_sum_$F(x, 0); }

fn exp2_$F(x: $F) -> $F {
  if is_nan_$F(x) { return x; }
  let bounded = clamp(x, -1.5 * $BIAS, 1.5 * $BIAS);
  let z = keep_$F(bounded - round(bounded)) * 0.6931471805599453;
  return scaled_$F(keep_$F(keep_$F(fma(z * z, $EXP, z)) + 1), i32(round(bounded)));
}

fn exp_m1_$F(x: $F) -> $F {
  if is_nan_$F(x) || x > EXP_FINITE_$F { return exp_$F(x); }
  let parts = reduced_exp_$F(max(x, -40), 0);
  let scale = power_of_two_$F(i32(parts.x));
  return copysign_$F(fma(scale, parts.z, keep_$F(fma(scale, parts.y, keep_$F(scale - 1)))), x);
}

// The k, head and tail for which the logarithm of a positive x is k ln(2) + head + tail.
fn reduced_ln_$F(x: $F) -> vec3<$F> {
  let parts = split_exponent_$F(x);
  let f = keep_$F(parts.x - 1);
  let s = f / (parts.x + 1);
  let z = s * s;
  let half_square = keep_$F(0.5 * f * f);
  return vec3(parts.y, f, keep_$F(fma(s, fma(z, $ATANH, half_square), -half_square)));
}

// The logarithm of a number that is not finite and positive.
fn special_ln_$F(x: $F) -> $F {
  let bits = select($NAN, $INFINITY, bitcast<$U>(x) == $INFINITY);
  return from_bits_$F(select(bits, $SIGN | $INFINITY, size_$F(x) == 0));
}

fn ln_plus_$F(x: $F, small: $F) -> $F {
  if !is_positive_$F(x) { return special_ln_$F(x); }
  let parts = reduced_ln_$F(x);
  let low = keep_$F(parts.z + keep_$F(fma(parts.x, $LN_2_LOW, small)));
  return keep_$F(fma(parts.x, $LN_2_HIGH, keep_$F(parts.y + low)));
}

fn ln_$F(x: $F) -> $F { return ln_plus_$F(x, 0); }

// To any base, given the logarithms of 2 and e as sums.
fn logarithm_$F(x: $F, of_two: vec2<$F>, of_e: vec2<$F>) -> $F {
  if !is_positive_$F(x) { return special_ln_$F(x); }
  let parts = reduced_ln_$F(x);
  let low = keep_$F(fma(parts.z, of_e.x, fma(parts.y, of_e.y, parts.x * of_two.y)));
  return fma(parts.x, of_two.x, fused_$F(parts.y, of_e.x, low));
}

fn log2_$F(x: $F) -> $F { return logarithm_$F(x, vec2(1, 0), vec2($LOG2_E_HIGH, $LOG2_E_LOW)); }

fn log10_$F(x: $F) -> $F {
  return logarithm_$F(x, vec2($LOG10_2_HIGH, $LOG10_2_LOW), vec2($LOG10_E_HIGH, $LOG10_E_LOW));
}

fn ln_1p_$F(x: $F) -> $F {
  let sum = keep_$F(x + 1);
  if sum == 1 && !is_nan_$F(x) { return x; }
  // What the sum rounds away enters through the derivative.
  return ln_plus_$F(sum, divide_$F(keep_$F(x - keep_$F(sum - 1)), sum));
}

// The logarithm of a regular |x| as a sum, with enough bits to be multiplied by any exponent.
fn extended_ln_$F(x: $F) -> vec2<$F> {
  let parts = split_exponent_$F(x);
  let f = keep_$F(parts.x - 1);
  let divisor = exact_sum_$F(2, f);
  let inverse = keep_$F(1 / divisor.x);
  let s = keep_$F(f * inverse);
  let s_low = fma(-s, divisor.y, fused_$F(-s, divisor.x, f)) * inverse;
  let square = exact_product_$F(s, s);
  let z = square.x;
  let cube = exact_product_$F(z, s);
  let cubic = exact_product_$F(cube.x, $TWO_THIRDS_HIGH);
  var low = fma(fma(square.y, s, cube.y), $TWO_THIRDS_HIGH, cubic.y);
  low = fma(2 * s_low, fma(z, z, z) + 1, fma(cube.x, $TWO_THIRDS_LOW, low));
  low = fma(cube.x * z, $ATANH_TAIL, low);
  let first = exact_sum_$F(parts.y * $LN_2_HIGH, 2 * s);
  let second = exact_sum_$F(first.x, cubic.x);
  return exact_sum_$F(second.x, keep_$F(fma(parts.y, $LN_2_LOW, first.y + second.y) + low));
}

fn powf_$F(x: $F, y: $F) -> $F {
  if size_$F(y) == 0 || bitcast<$U>(x) == $ONE { return 1; }
  if is_nan_$F(x) || is_nan_$F(y) { return from_bits_$F($NAN); }
  let is_whole = floor_$F(y) == y;
  var size = $F(1);
  if is_regular_$F(x) && is_finite_$F(y) {
    if x < 0 && !is_whole { return from_bits_$F($NAN); }
    let ln = extended_ln_$F(x);
    let product = exact_product_$F(y, ln.x);
    // The rounding error of a huge product is not tiny.
    let is_small = abs(product.x) <= 1.5 * EXP_FINITE_$F && is_finite_$F(product.y);
    size = exp_of_sum_$F(product.x, select($F(0), fma(y, ln.y, product.y), is_small));
  } else if size_$F(x) != $ONE {
    size = from_bits_$F(select($U(0), $INFINITY, (size_$F(x) > $ONE) == (y > 0)));
  }
  return select(size, flip_$F(size, x), is_whole && floor_$F(0.5 * y) < 0.5 * y);
}

// exp(x)/2, for an x whose exponential may overflow.
fn half_exp_$F(x: $F) -> $F {
  let root = exp_$F(0.5 * x);
  return keep_$F(0.5 * root) * root;
}

fn sinh_$F(x: $F) -> $F {
  if abs(x) > EXP_FINITE_$F { return flip_$F(half_exp_$F(abs(x)), x); }
  let t = exp_m1_$F(abs(x));
  return flip_$F(0.5 * keep_$F(t + divide_$F(t, t + 1)), x);
}

fn cosh_$F(x: $F) -> $F {
  if abs(x) > EXP_FINITE_$F { return half_exp_$F(abs(x)); }
  let t = exp_$F(abs(x));
  return fma(t, 0.5, divide_$F(0.5, t));
}

fn tanh_$F(x: $F) -> $F {
  let t = exp_m1_$F(2 * select(abs(x), 20, abs(x) > 20));
  return flip_$F(divide_$F(t, t + 2), x);
}

fn asinh_$F(x: $F) -> $F {
  let size = abs(x);
  if size > 1e19 { return flip_$F(ln_plus_$F(size, 0.6931471805599453), x); }
  return flip_$F(ln_1p_$F(keep_$F(size + divide_$F(x * x, 1 + sqrt_$F(fma(x, x, 1))))), x);
}

fn acosh_$F(x: $F) -> $F {
  if x < 1 { return from_bits_$F($NAN); }
  if x > 1e19 { return ln_plus_$F(x, 0.6931471805599453); }
  let t = keep_$F(x - 1);
  return ln_1p_$F(keep_$F(t + sqrt_$F(fma(t, t, 2 * t))));
}

fn atanh_$F(x: $F) -> $F { return flip_$F(0.5 * ln_1p_$F(divide_$F(2 * abs(x), 1 - abs(x))), x); }

fn erf_$F(x: $F) -> $F {
  if is_nan_$F(x) { return x; }
  if abs(x) < 1 {
    let z = x * x;
    return fma(x, $ERF, x);
  }
  let z = keep_$F(min(abs(x), $ERF_SATURATED) - 1);
  return flip_$F(-exp_m1_$F($LN_ERFC), x);
}

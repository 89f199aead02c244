// The sum and its rounding error.
fn exact_sum_$F(a: $F, b: $F) -> vec2<$F> {
  let sum = keep_$F(a + b);
  let of_b = keep_$F(sum - a);
  return vec2(sum, keep_$F(keep_$F(a - keep_$F(sum - of_b)) + keep_$F(b - of_b)));
}

#if fuses
// The product and its rounding error.
fn exact_product_$F(a: $F, b: $F) -> vec2<$F> {
  let product = keep_$F(a * b);
  return vec2(product, fused_$F(a, b, -product));
}

#if fuses
fn fused_$F(a: $F, b: $F, c: $F) -> $F { return keep_$F(fma(a, b, c)); }

// x, rounded to half of its significant bits.
fn upper_half_$F(x: $F) -> $F {
  const dropped = $FRACTION / 2 + 1;
  return bitcast<$F>(((bitcast<$U>(x) + ($U(1) << (dropped - 1))) >> dropped) << dropped);
}

#unless fuses
// The product and its rounding error, by Dekker's method.
fn exact_product_$F(a: $F, b: $F) -> vec2<$F> {
  let product = keep_$F(a * b);
  let high = vec2(upper_half_$F(a), upper_half_$F(b));
  let low = vec2(keep_$F(a - high.x), keep_$F(b - high.y));
  let error = keep_$F(keep_$F(keep_$F(high.x * high.y - product) + high.x * low.y) + low.x * high.y);
  return vec2(product, keep_$F(error + low.x * low.y));
}

#unless fuses
// a × b + c, by Boldo and Melquiond's method. It rounds once, unless the product overflows or its
// error is subnormal.
fn fused_$F(a: $F, b: $F, c: $F) -> $F {
  let product = exact_product_$F(a, b);
  let sum = exact_sum_$F(c, product.x);
  let tail = exact_sum_$F(sum.y, product.y);
  // Rounding the tail to an odd number keeps the last sum from rounding twice.
  let is_above = ((bitcast<$U>(tail.x) ^ bitcast<$U>(tail.y)) & $SIGN) != 0;
  let odd = bitcast<$F>((bitcast<$U>(tail.x) - $U(is_above)) | 1);
  let result = sum.x + select(odd, tail.x, size_$F(tail.y) == 0);
  return keep_$F(select(sum.x, result, is_regular_$F(tail.x)));
}

// So far from the ends of the range that a product of two, and its rounding error, are normal.
fn is_moderate_$F(x: $F) -> bool { return (abs(x) <= $MODERATE) & (abs(x) >= 1 / $MODERATE); }

// For a moderate number.
fn inverse_$F(x: $F) -> $F {
  var inverse = keep_$F(1 / x);
  for (var bits = 0; bits < $BITS; bits += 32) {
    inverse = fused_$F(fused_$F(-x, inverse, 1), inverse, inverse);
  }
  return inverse;
}

// Markstein's division, for moderate numbers.
fn quotient_$F(a: $F, b: $F) -> $F {
  let inverse = inverse_$F(b);
  let first = keep_$F(a * inverse);
  return fused_$F(fused_$F(-b, first, a), inverse, first);
}

#if divides
fn divide_$F(a: $F, b: $F) -> $F { return keep_$F(keep_$F(a) / keep_$F(b)); }

#unless divides
fn divide_$F(a: $F, b: $F) -> $F {
  if is_moderate_$F(a) & is_moderate_$F(b) { return quotient_$F(a, b); }
  var size = scaled_$F(quotient_$F(significand_$F(a), significand_$F(b)), exponent_$F(a) - exponent_$F(b));
  if !is_regular_$F(a) | !is_regular_$F(b) {
    let is_nan = is_nan_$F(a) | is_nan_$F(b) | (size_$F(a) == size_$F(b));
    size = from_bits_$F(select(select($U(0), $INFINITY, size_$F(a) > size_$F(b)), $NAN, is_nan));
  }
  return flip_$F(flip_$F(size, a), b);
}

// For a moderate, positive number.
fn root_$F(x: $F) -> $F {
  var inverse = keep_$F(inverseSqrt(x));
  for (var bits = 32; bits < $BITS; bits += 16) {
    inverse = fused_$F(fused_$F(-keep_$F(x * inverse), inverse, 1), 0.5 * inverse, inverse);
  }
  let first = keep_$F(x * inverse);
  return fused_$F(fused_$F(-first, first, x), 0.5 * inverse, first);
}

#if roots
fn sqrt_$F(x: $F) -> $F { return keep_$F(sqrt(x)); }

#unless roots
fn sqrt_$F(x: $F) -> $F {
  if is_moderate_$F(x) & (x > 0) { return root_$F(x); }
  if !is_positive_$F(x) { return select(x, from_bits_$F($NAN), bitcast<$U>(x) > $SIGN); }
  let exponent = exponent_$F(x);
  return root_$F(significand_$F(x) * $F(1 + (exponent & 1))) * power_of_two_$F(exponent >> 1);
}

fn rsqrt_$F(x: $F) -> $F { return divide_$F(1, sqrt_$F(x)); }

fn hypot_$F(a: $F, b: $F) -> $F {
  if size_$F(a) == $INFINITY || size_$F(b) == $INFINITY { return from_bits_$F($INFINITY); }
  let longer = bitcast<$F>(max(size_$F(a), size_$F(b)));
  if !is_regular_$F(longer) { return longer; }
  let exponent = exponent_$F(longer);
  let x = keep_$F(scaled_$F(a, -exponent));
  let y = keep_$F(scaled_$F(b, -exponent));
  return scaled_$F(sqrt_$F(fma(x, x, y * y)), exponent);
}

fn cbrt_$F(x: $F) -> $F {
  if !is_regular_$F(x) { return x; }
  let parts = split_exponent_$F(x);
  let third = round(parts.y * (1.0 / 3.0));
  let rest = parts.y - 3 * third;
  let z = parts.x;
  let cube = z * power_of_two_$F(i32(rest));
  var root = $CBRT * select(select($F(1), 1.2599210498948732, rest > 0), 0.7937005259840998, rest < 0);
  for (var bits = 0; bits < $BITS; bits += 32) {
    let square = keep_$F(root * root);
    root = keep_$F(root - keep_$F(fma(square, root, -cube)) / (3 * square));
  }
  return flip_$F(root * power_of_two_$F(i32(third)), x);
}

#if signed
fn add_overflows_$I(a: $I, b: $I) -> bool { return (((a + b) ^ a) & ((a + b) ^ b)) < 0; }

#unless signed
fn add_overflows_$I(a: $I, b: $I) -> bool { return a + b < a; }

#if signed
fn sub_overflows_$I(a: $I, b: $I) -> bool { return ((a ^ b) & (a ^ (a - b))) < 0; }

#unless signed
fn sub_overflows_$I(a: $I, b: $I) -> bool { return a < b; }

#unless wide
fn mul_overflows_$I(a: $I, b: $I) -> bool { return $WIDE(a) * $WIDE(b) != $WIDE(a * b); }

#if wide
#if signed
fn mul_overflows_$I(a: $I, b: $I) -> bool {
  return i64(high_product(u64(a), u64(b))) - ((a >> 63) & b) - ((b >> 63) & a) != (a * b) >> 63;
}

#if wide
#unless signed
fn mul_overflows_$I(a: $I, b: $I) -> bool { return high_product(a, b) != 0; }

fn lower(x: u64) -> u32 { return u32(x); }

fn upper(x: u64) -> u32 { return u32(x >> 32); }

fn join(low: u32, high: u32) -> u64 { return u64(low) | (u64(high) << 32); }

fn count_ones_u64(x: u64) -> u32 { return countOneBits(lower(x)) + countOneBits(upper(x)); }

fn reverse_bits_u64(x: u64) -> u64 { return join(reverseBits(upper(x)), reverseBits(lower(x))); }

fn leading_zeros_u32(x: u32) -> u32 { return countLeadingZeros(x); }

fn leading_zeros_u64(x: u64) -> u32 {
  return select(countLeadingZeros(upper(x)), 32 + countLeadingZeros(lower(x)), upper(x) == 0);
}

// The upper half of the whole product.
fn high_product(a: u64, b: u64) -> u64 {
  let first = u64(upper(a)) * u64(lower(b)) + ((u64(lower(a)) * u64(lower(b))) >> 32);
  let second = u64(lower(a)) * u64(upper(b)) + u64(lower(first));
  return u64(upper(a)) * u64(upper(b)) + (first >> 32) + (second >> 32);
}

#unless strict
fn keep_bool(holds: bool) -> bool { return u32(holds) != u32(launch.zero); }

// WGSL's own conversions leave the rounding and the special values open.
fn from_f16(half: u32) -> f32 {
  let size = half & 0x7fff;
  var bits = (size << 13) + select(0x38000000u, 0x70000000u, size >= 0x7c00);
  if size < 0x400 { bits = bitcast<u32>(f32(size) * 0x1p-24f); }
  return bitcast<f32>(bits | ((half & 0x8000) << 16));
}

fn to_f16(x: f32) -> u32 {
  let size = bitcast<u32>(x) & 0x7fffffff;
  var half = min((size - 0x38000000 + 0xfff + ((size >> 13) & 1)) >> 13, 0x7c00u);
  if size < 0x38800000 { half = u32(round(abs(x) * 0x1p24f)); }
  if size > 0x7f800000 { half = 0x7e00 | ((size >> 13) & 0x3ff); }
  return half | ((bitcast<u32>(x) >> 16) & 0x8000);
}

// The bits of 2/π, after a word of zeros. An array could be copied for every thread.
fn two_over_pi(word: u32) -> u32 {
  switch word {
    case 1 { return 0xa2f9836eu; } case 2 { return 0x4e441529u; } case 3 { return 0xfc2757d1u; }
    case 4 { return 0xf534ddc0u; } case 5 { return 0xdb629599u; } case 6 { return 0x3c439041u; }
    case 7 { return 0xfe5163abu; } case 8 { return 0xdebbc561u; } case 9 { return 0xb7246e3au; }
    case 10 { return 0x424dd2e0u; } case 11 { return 0x06492eeau; } case 12 { return 0x09d1921cu; }
    case 13 { return 0xfe1deb1cu; } case 14 { return 0xb129a73eu; } case 15 { return 0xe88235f5u; }
    case 16 { return 0x2ebb4484u; } case 17 { return 0xe99c7026u; } case 18 { return 0xb45f7e41u; }
    case 19 { return 0x3991d639u; } case 20 { return 0x835339f4u; } case 21 { return 0x9c845f8bu; }
    case 22 { return 0xbdf9283bu; } case 23 { return 0x1ff897ffu; } case 24 { return 0xde05980fu; }
    case 25 { return 0xef2f118bu; } case 26 { return 0x5a0a6d1fu; } case 27 { return 0x6d367ecfu; }
    case 28 { return 0x27cb09b7u; } case 29 { return 0x4f463f66u; } case 30 { return 0x9e5fea2du; }
    case 31 { return 0x7527bac7u; } case 32 { return 0xebe5f17bu; } case 33 { return 0x3d0739f7u; }
    case 34 { return 0x8a5292eau; } case 35 { return 0x6bfb5fb1u; } case 36 { return 0x1f8d5d08u; }
    case 37 { return 0x56033046u; } default { return 0u; }
  }
}

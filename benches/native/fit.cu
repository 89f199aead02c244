// The fits of kernels/fit, written by hand: the same arithmetic, with no bounds checks.
//
// The benchmark tunes these, and reports the best:
//   THREADS, MIN_BLOCKS  the launch bounds
//   PREFETCH             0: none; 1: the next hit in registers; 2: a later hit in L2
//
// Data is in batches of 32 tracks, column by column. Every track has room for `layers` hits.

typedef unsigned int u32;
#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")

struct State { float x, y, z, ipt, phi, theta; };
struct Measurement { float r0, r1, scale, v00, v10, v11; };

DEVICE constexpr int at(int i, int j) { return i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j; }

// out = J c J^T, where j(in, out) multiplies a vector by J.
template <int N, int M, class J> DEVICE void transform(const float* c, float* out, J j) {
  float half[N][M];
  UNROLL for (int a = 0; a < N; a++) {
    float row[N];
    UNROLL for (int b = 0; b < N; b++) row[b] = c[at(a, b)];
    j(row, half[a]);
  }
  UNROLL for (int a = 0; a < M; a++) {
    float column[N], whole[M];
    UNROLL for (int b = 0; b < N; b++) column[b] = half[b][a];
    j(column, whole);
    UNROLL for (int b = 0; b <= a; b++) out[at(a, b)] = whole[b];
  }
}

struct Disk {
  static constexpr int WIDTH = 6;

  DEVICE void bind(const State& p, float bending, const float* c6, float* c) {
    float sin, cos, tan = tanf(p.theta);
    sincosf(p.phi, &sin, &cos);
    transform<6, 5>(c6, c, [=](const float* d, float* o) {
      o[0] = d[0] - cos * tan * d[2]; o[1] = d[1] - sin * tan * d[2];
      o[2] = d[3]; o[3] = d[4] - bending * p.ipt * tan * d[2]; o[4] = d[5];
    });
  }

  DEVICE void unbind(const float* d, float* o) const {
    o[0] = d[0]; o[1] = d[1]; o[2] = 0.f; o[3] = d[2]; o[4] = d[3]; o[5] = d[4];
  }

  DEVICE bool propagate(State& p, float bending, const float* hit, const float* c, float* out, Measurement& m) {
    const float dz = hit[2] - p.z, tan = tanf(p.theta), k = bending * p.ipt;
    const float s = dz * tan, h = 0.5f * s * k, z = h * h;
    float sin0, cos0;
    sincosf(p.phi, &sin0, &cos0);
    float sinc = (((z * (1.f / 362880) - 1.f / 5040) * z + 1.f / 120) * z - 1.f / 6) * z + 1.f;
    float slope = h * (((z * (8.f / 362880) - 6.f / 5040) * z + 4.f / 120) * z - 2.f / 6);
    if (__builtin_expect(z > 0.5f, 0)) {
      float sin_h, cos_h;
      sincosf(h, &sin_h, &cos_h);
      sinc = sin_h * (1.f / h);
      slope = (cos_h - sinc) * (1.f / h);
    }
    const float cos_h = h * slope + sinc, sin_h = h * sinc;
    const float cos = cos0 * cos_h - sin0 * sin_h, sin = sin0 * cos_h + cos0 * sin_h;
    const float dx = s * sinc * cos, dy = s * sinc * sin;
    const float phi_ipt = bending * s, s_theta = s * tan + dz, sag = 0.5f * s * phi_ipt;
    const float x_ipt = sag * (cos * slope - sin * sinc), y_ipt = sag * (sin * slope + cos * sinc);
    const float x_theta = (cos * cos_h - sin * sin_h) * s_theta, y_theta = (sin * cos_h + cos * sin_h) * s_theta;
    const float phi_theta = k * s_theta;
    transform<5, 5>(c, out, [=](const float* d, float* o) {
      o[0] = fmaf(x_theta, d[4], fmaf(-dy, d[3], fmaf(x_ipt, d[2], d[0])));
      o[1] = fmaf(y_theta, d[4], fmaf(dx, d[3], fmaf(y_ipt, d[2], d[1])));
      o[2] = d[2]; o[3] = fmaf(phi_theta, d[4], fmaf(phi_ipt, d[2], d[3])); o[4] = d[4];
    });
    p.x += dx; p.y += dy; p.z = hit[2]; p.phi += k * s;
    m = {hit[0] - p.x, hit[1] - p.y, 1.f, hit[3], hit[4], hit[5]};
    return true;
  }
};

struct Cylinder {
  static constexpr int WIDTH = 9;
  float ex, ey;

  DEVICE void bind(const State& p, float bending, const float* c6, float* c) {
    float sin, cos, cot = 1.f / tanf(p.theta);
    sincosf(p.phi, &sin, &cos);
    ex = -sin; ey = cos;
    transform<6, 5>(c6, c, [=](const float* d, float* o) {
      const float ahead = cos * d[0] + sin * d[1];
      o[0] = cos * d[1] - sin * d[0]; o[1] = d[2] - cot * ahead;
      o[2] = d[3]; o[3] = d[4] - bending * p.ipt * ahead; o[4] = d[5];
    });
  }

  DEVICE void unbind(const float* d, float* o) const {
    o[0] = ex * d[0]; o[1] = ey * d[0]; o[2] = d[1]; o[3] = d[2]; o[4] = d[3]; o[5] = d[4];
  }

  DEVICE bool propagate(State& p, float bending, const float* hit, const float* c, float* out, Measurement& m) {
    float sin, cos;
    sincosf(p.phi, &sin, &cos);
    const float tan = tanf(p.theta), k = bending * p.ipt, half_k = 0.5f * k;
    const float gx = hit[0] - p.x, gy = hit[1] - p.y, d = gx * (hit[0] + p.x) + gy * (hit[1] + p.y);
    const float a = cos * p.x + sin * p.y, b = cos * p.y - sin * p.x;
    const float q = a * a + (1.f + b * k - d * half_k * half_k) * d;
    if (q <= 0.f) return false;
    const float scale = copysignf(rsqrtf(q), a * a <= 0.01f * q ? gx * cos + gy * sin : a);
    const float divisor = q * scale + a, both = 1.f / (divisor * tan), w = d * (both * tan), cot = both * divisor;
    const float u = half_k * w, z = u * u;
    float excess = (((z * (-1.f / 11) + 1.f / 9) * z - 1.f / 7) * z + 1.f / 5) * z - 1.f / 3;
    if (__builtin_expect(z > 0.0625f, 0)) excess = (atanf(u) - u) / (u * z);
    const float arc = u * (u * excess) + 1.f, s = w * arc, shrink = 1.f / (u * u + 1.f);
    const float ahead = w * shrink, cx = cos - u * sin, cy = sin + u * cos;
    p.x += ahead * cx; p.y += ahead * cy; p.z += s * cot; p.phi += k * s;

    const float tx = 2.f * shrink * cx - cos, ty = 2.f * shrink * cy - sin, turned = u * a - b;
    const float u_u = scale * (tx * ey - ty * ex), u_phi = scale * ahead, u_ipt = 0.5f * bending * w * u_phi;
    const float s_u = -scale * (p.x * ex + p.y * ey), s_phi = u_phi * turned;
    const float s_ipt = u_ipt * (arc * turned - u * excess * (u * b + (a + w)));
    const float z_theta = -s * (cot * cot + 1.f), phi_ipt = bending * s;
    transform<5, 5>(c, out, [=](const float* d, float* o) {
      const float path = s_u * d[0] + s_ipt * d[2] + s_phi * d[3];
      o[0] = u_u * d[0] + u_ipt * d[2] + u_phi * d[3];
      o[1] = fmaf(z_theta, d[4], fmaf(cot, path, d[1]));
      o[2] = d[2]; o[3] = fmaf(phi_ipt, d[2], fmaf(k, path, d[3])); o[4] = d[4];
    });
    ex = -p.y; ey = p.x;
    const float mx = -(hit[1] + p.y), my = hit[0] + p.x;
    m = {mx * (hit[0] - p.x) + my * (hit[1] - p.y), hit[2] - p.z, mx * ex + my * ey,
         mx * (hit[3] * mx + hit[4] * my) + my * (hit[4] * mx + hit[5] * my), mx * hit[6] + my * hit[7], hit[8]};
    return true;
  }
};

template <class Surface> DEVICE bool update(const Surface& surface, const Measurement& m, State& p, float* c, float& chi2) {
  float h0[5], h1[5], local[5], d[6];
  UNROLL for (int i = 0; i < 5; i++) { h0[i] = m.scale * c[at(i, 0)]; h1[i] = c[at(i, 1)]; }
  const float s00 = m.scale * h0[0] + m.v00, s10 = h0[1] + m.v10, s11 = h1[1] + m.v11;
  const float det = s00 * s11 - s10 * s10, scale = 1.f / det;
  const float w00 = s11 * scale, w10 = -s10 * scale, w11 = s00 * scale;
  const float p0 = w00 * m.r0 + w10 * m.r1, p1 = w10 * m.r0 + w11 * m.r1;
  chi2 = fmaf(m.r1, p1, fmaf(m.r0, p0, chi2));
  UNROLL for (int i = 0; i < 5; i++) {
    local[i] = h0[i] * p0 + h1[i] * p1;
    const float g0 = w00 * h0[i] + w10 * h1[i], g1 = w10 * h0[i] + w11 * h1[i];
    UNROLL for (int j = 0; j <= i; j++) c[at(i, j)] = fmaf(-g1, h1[j], fmaf(-g0, h0[j], c[at(i, j)]));
  }
  surface.unbind(local, d);
  p.x += d[0]; p.y += d[1]; p.z += d[2]; p.ipt += d[3]; p.phi += d[4]; p.theta += d[5];
  return det > 0.f && s00 > 0.f;
}

DEVICE bool is_finite(const State& p, const float* c, float sum) {
  UNROLL for (int i = 0; i < 5; i++) sum += c[at(i, i)];
  return isfinite(sum + ((p.x + p.y) + (p.z + p.ipt)) + (p.phi + p.theta));
}

template <class Surface>
DEVICE void fit(float field, u32 tracks, u32 layers, const float* __restrict__ seeds, const u32* __restrict__ lengths,
                const float* __restrict__ hits, float* __restrict__ fits) {
  constexpr int WIDTH = Surface::WIDTH;
  const u32 track = blockIdx.x * THREADS + threadIdx.x, batch = track / 32, lane = track % 32;
  if (track >= tracks) return;
  seeds += batch * (28 * 32) + lane;
  hits += batch * layers * (WIDTH * 32) + lane;
  fits += batch * (30 * 32) + lane;

  const u32 length = lengths[track];
  const float bending = seeds[0] * field * -0.00299792458f;
  State p;
  Surface surface;
  float c6[21], c[15], next[WIDTH], chi2;
  auto start = [&](const volatile float* seeds) {
    p = {seeds[32], seeds[64], seeds[96], seeds[128], seeds[160], seeds[192]};
    UNROLL for (int i = 0; i < 21; i++) c6[i] = seeds[(7 + i) * 32];
    surface.bind(p, bending, c6, c);
    chi2 = 0.f;
  };
  if (PREFETCH == 1 && length > 0) { UNROLL for (int i = 0; i < WIDTH; i++) next[i] = hits[i * 32]; }
  start(seeds);

  // The first pass keeps no last good state. A track that fails is done again, with care.
  u32 used = 0, status = 0;
  bool is_sound = true;
  Measurement m;
  for (const float* at = hits; used < length; used++, at += WIDTH * 32) {
    float hit[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) hit[i] = PREFETCH == 1 ? next[i] : at[i * 32];
    if (PREFETCH == 1 && used + 1 < length) { UNROLL for (int i = 0; i < WIDTH; i++) next[i] = at[(WIDTH + i) * 32]; }
    if (PREFETCH == 2 && used + 1 < length) {
      UNROLL for (int i = 0; i < WIDTH; i++) asm volatile("prefetch.global.L2 [%0];" ::"l"(at + (WIDTH + i) * 32));
    }
    if (!surface.propagate(p, bending, hit, c, c, m)) break;
    is_sound &= update(surface, m, p, c, chi2);
  }
  if (__builtin_expect(used < length || !is_sound || !is_finite(p, c, chi2), 0)) {
    start(seeds);
    for (used = 0; used < length; used++, hits += WIDTH * 32) {
      float hit[WIDTH], moved[15], total = chi2;
      UNROLL for (int i = 0; i < WIDTH; i++) hit[i] = hits[i * 32];
      State end = p;
      Surface reached = surface;
      if (!reached.propagate(end, bending, hit, c, moved, m)) { status = 1; break; }
      if (!update(reached, m, end, moved, total) || !is_finite(end, moved, total)) { status = 2; break; }
      p = end; surface = reached; chi2 = total;
      UNROLL for (int i = 0; i < 15; i++) c[i] = moved[i];
    }
  }

  transform<5, 6>(c, c6, [=](const float* d, float* o) { surface.unbind(d, o); });
  if (used == 0) { UNROLL for (int i = 0; i < 21; i++) c6[i] = ((volatile const float*)seeds)[(7 + i) * 32]; }
  p.phi = fmaxf(fminf(fmaf(rintf(p.phi * 0.15915494f), -6.2831855f, p.phi), 3.1415925f), -3.1415925f);
  fits[0] = p.x; fits[32] = p.y; fits[64] = p.z; fits[96] = p.ipt; fits[128] = p.phi; fits[160] = p.theta;
  UNROLL for (int i = 0; i < 21; i++) fits[(6 + i) * 32] = c6[i];
  fits[27 * 32] = chi2; fits[28 * 32] = __uint_as_float(used); fits[29 * 32] = __uint_as_float(status);
}

extern "C" __global__ void __launch_bounds__(THREADS, MIN_BLOCKS)
native(float field, u32 tracks, u32 layers, const float* seeds, const u32* lengths, const float* hits, float* fits) {
  fit<SURFACE>(field, tracks, layers, seeds, lengths, hits, fits);
}

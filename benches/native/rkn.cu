// The stepper of kernels/tracking in a uniform field, written by hand: the same arithmetic, with no
// bounds checks. The benchmark tunes the launch bounds THREADS and MIN_BLOCKS, and reports the best.
//
// Data is in batches of 32 tracks, column by column. REAL is the precision, and COVARIANCE 0 or 1.

typedef unsigned int u32;
typedef REAL R;
#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")

struct V { R x, y, z; };
struct Ray { V r, t; };
struct Stages { V k[4]; };

DEVICE V operator+(V a, V b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
DEVICE V operator-(V a, V b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
DEVICE V operator*(R s, V a) { return {s * a.x, s * a.y, s * a.z}; }
DEVICE R dot(V a, V b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
DEVICE V cross(V a, V b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
DEVICE V add_cross(V s, V a, V b) {
  return {s.x + a.y * b.z - a.z * b.y, s.y + a.z * b.x - a.x * b.z, s.z + a.x * b.y - a.y * b.x};
}
DEVICE constexpr int at(int i, int j) { return i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j; }

template <class Bend> DEVICE Stages stages(V t, R h, Bend bend) {
  Stages s;
  s.k[0] = bend(0, t);
  s.k[1] = bend(1, t + R(0.5) * h * s.k[0]);
  s.k[2] = bend(2, t + R(0.5) * h * s.k[1]);
  s.k[3] = bend(3, t + h * s.k[2]);
  return s;
}

DEVICE void advance(Ray& ray, R h, const Stages& s) {
  R sixth = h * R(1.0 / 6.0);
  V middle = s.k[1] + s.k[2], early = s.k[0] + middle;
  ray.r = ray.r + h * (ray.t + sixth * early);
  ray.t = ray.t + sixth * (early + (middle + s.k[3]));
}

struct Leg { R field[3], tolerance, max_step, mass, goal; };

extern "C" __global__ void __launch_bounds__(THREADS, MIN_BLOCKS)
native(u32 tracks, u32 max_steps, const Leg* __restrict__ constants, const R* __restrict__ starts, R* __restrict__ ends,
       u32* __restrict__ counts, const R* __restrict__ before, R* __restrict__ after) {
  const u32 track = blockIdx.x * THREADS + threadIdx.x;
  if (track >= tracks) return;
  const Leg leg = *constants;
  const u32 first = track / 32 * 320 + track % 32;
  starts += first;
  ends += first;

  Ray ray = {{starts[0], starts[32], starts[64]}, {starts[128], starts[160], starts[192]}};
  const R qop = starts[224], start = starts[256], per_tolerance = 1 / leg.tolerance;
  R path = start, next_step = starts[288];
  const V per_qop = R(0.000299792458) * V{leg.field[0], leg.field[1], leg.field[2]}, b = qop * per_qop;

  const R sign = copysign(R(1), ray.t.z), scale = -1 / (sign + ray.t.z), mixed = ray.t.x * ray.t.y * scale;
  const V sides[2] = {{sign * ray.t.x * ray.t.x * scale + 1, sign * mixed, -sign * ray.t.x},
                      {mixed, ray.t.y * ray.t.y * scale + sign, -ray.t.y}};
  Ray turns[2] = {{{}, sides[0]}, {{}, sides[1]}}, of_qop = {};

  u32 steps = 0, status = 0;
  while (true) {
    const R distance = leg.goal - path;
    if (distance == 0) break;
    if (steps == max_steps) { status = isinf(leg.goal) ? 0 : 1; break; }
    const R trial = fmin(next_step, leg.max_step), length = fmin(trial, fabs(distance)), h = copysign(length, distance);
    V directions[4];
    const Stages s = stages(ray.t, h, [&](int i, V t) { directions[i] = t; return cross(t, b); });
    const V excess = (s.k[0] - s.k[1]) + (s.k[3] - s.k[2]);
    const R size = h * h * per_tolerance;
    const R error = fmax(fmin(size * size * dot(excess, excess), R(65536)), R(1.0 / 65536));
    const R next = length * rsqrt(rsqrt(rsqrt(error)));
    if (error >= 16) {
      next_step = next;
      if (length > R(1e-6)) continue;
      status = 3;
      break;
    }
    if (length == trial) next_step = next;
    if (COVARIANCE) {
      UNROLL for (Ray& turn : turns) advance(turn, h, stages(turn.t, h, [&](int, V t) { return cross(t, b); }));
      advance(of_qop, h, stages(of_qop.t, h, [&](int i, V t) { return add_cross(cross(t, b), directions[i], per_qop); }));
    }
    advance(ray, h, s);
    ray.t = rsqrt(dot(ray.t, ray.t)) * ray.t;
    path += h;
    steps++;
  }

  const R pace = sqrt(leg.mass * qop * leg.mass * qop + 1) * R(1 / 299.792458);
  const R end[10] = {ray.r.x, ray.r.y, ray.r.z, starts[96] + (path - start) * pace, ray.t.x, ray.t.y, ray.t.z, qop, path, next_step};
  R sum = 0;
  UNROLL for (int i = 0; i < 8; i++) sum += end[i];
  UNROLL for (int i = 0; i < 10; i++) ends[i * 32] = end[i];
  counts[track] = steps;
  counts[tracks + track] = status == 0 && !isfinite(sum) ? 3 : status;
  if (!COVARIANCE) return;

  const R mass = leg.mass * R(1 / 299.792458), delay = (path - start) * mass * mass * qop / pace;
  auto apply = [&](const R* d, R* o) {
    const V turn = {d[4], d[5], d[6]};
    const R u = dot(turn, sides[0]), v = dot(turn, sides[1]);
    const V r = V{d[0], d[1], d[2]} + u * turns[0].r + v * turns[1].r + d[7] * of_qop.r;
    const V t = u * turns[0].t + v * turns[1].t + d[7] * of_qop.t;
    o[0] = r.x; o[1] = r.y; o[2] = r.z; o[3] = d[3] + delay * d[7];
    o[4] = t.x; o[5] = t.y; o[6] = t.z; o[7] = d[7];
  };
  before += track / 32 * 1152 + track % 32;
  after += track / 32 * 1152 + track % 32;
  R half[8][8];
  UNROLL for (int i = 0; i < 8; i++) {
    R row[8];
    UNROLL for (int j = 0; j < 8; j++) row[j] = before[at(i, j) * 32];
    apply(row, half[i]);
  }
  UNROLL for (int i = 0; i < 8; i++) {
    R column[8], whole[8];
    UNROLL for (int j = 0; j < 8; j++) column[j] = half[j][i];
    apply(column, whole);
    UNROLL for (int j = 0; j <= i; j++) after[at(i, j) * 32] = whole[j];
  }
}

// Runs what a driver may get wrong.

struct Case { numbers: array<$F, 4>, rounds: u32, state: u32, lane: u32 }

@group(0) @binding(0) var<storage, read_write> cases: array<Case>;

@compute @workgroup_size(256)
fn probe(@builtin(local_invocation_index) thread: u32, $LANE) {
  let given = cases[thread];
  let x = given.numbers;
  cases[thread].numbers = array(fma(x[0], x[1], x[2]), x[0] / x[1], sqrt(x[0]), x[3] * x[0]);
  cases[thread].lane = $WARP;

  var state = given.state;
  for (var round = 0u; round < given.rounds; round++) { state = state * 5 + round; }
  cases[thread].state = state;
}

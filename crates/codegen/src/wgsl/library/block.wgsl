var<private> thread: u32;

// Where a thread that has left some code is going, or 0.
var<private> exit: u32;

const FAILED = 0xffffffffu;

var<private> record: array<u64, $WORDS>;

var<private> failed_element: u64;

fn report() {
  if record[0] == 0 { return; }
  loop {
    if atomicLoad(&failure[0]) != 0 { return; }
    if atomicCompareExchangeWeak(&failure[0], 0u, u32(record[0])).exchanged { break; }
  }
  for (var i = 1; i < $WORDS; i++) {
    atomicStore(&failure[2 * i], u32(record[i]));
    atomicStore(&failure[2 * i + 1], upper(record[i]));
  }
  atomicStore(&failure[2 * $RECORD_WORDS - 2], u32(failed_element));
  atomicStore(&failure[2 * $RECORD_WORDS - 1], upper(failed_element));
}

fn print(words: array<u64, $WORDS>) {
  if atomicLoad(&claim[2]) >= $LOG_RECORDS { return; }
  let index = atomicAdd(&claim[2], 1u);
  if index >= $LOG_RECORDS { return; }
  for (var i = 0u; i < $WORDS; i++) {
    atomicStore(&printed[2 * (index * $RECORD_WORDS + i)], u32(words[i]));
    atomicStore(&printed[2 * (index * $RECORD_WORDS + i) + 1], upper(words[i]));
  }
}

// Three counts that take turns, so that a vote needs one barrier, and whether a thread has failed.
var<workgroup> votes: array<atomic<u32>, 4>;

var<private> turn: u32;

fn start_votes() {
  if thread == 0 {
    for (var i = 0; i < 4; i++) { atomicStore(&votes[i], 0u); }
  }
  workgroupBarrier();
}

fn finish_vote() -> u32 {
  workgroupBarrier();
  let count = atomicLoad(&votes[turn]);
  if thread == 0 { atomicStore(&votes[(turn + 2) % 3], 0u); }
  turn = (turn + 1) % 3;
  return count;
}

fn block_count(vote: bool) -> u32 {
  if vote { atomicAdd(&votes[turn], 1u); }
  return finish_vote();
}

// Whether some thread still runs. If one has failed, the others stop.
fn block_goes_on() -> bool {
  if exit == 0 { atomicStore(&votes[turn], 1u); }
  if exit == FAILED { atomicStore(&votes[3], 1u); }
  let goes_on = finish_vote() != 0;
  if atomicLoad(&votes[3]) != 0 { exit = FAILED; }
  return goes_on;
}

// Where this thread's warp starts in its subgroup.
var<private> first_lane: u32;

#if wide_warps
fn warp_ballot(vote: bool) -> u64 {
  let all_votes = subgroupBallot(vote);
  return join(all_votes[first_lane / 32], all_votes[first_lane / 32 + 1]);
}

#unless wide_warps
fn warp_ballot(vote: bool) -> u64 {
  return u64((subgroupBallot(vote)[first_lane / 32] >> (first_lane % 32)) & $WARP_BITS);
}

fn warp_shuffle_u32(value: u32, lane: u32) -> u32 { return subgroupShuffle(value, first_lane + lane); }

fn warp_shuffle_u64(value: u64, lane: u32) -> u64 {
  return join(warp_shuffle_u32(lower(value), lane), warp_shuffle_u32(upper(value), lane));
}

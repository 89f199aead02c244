// Copies rows of bytes at any offsets. A thread takes one word of one row of the target.

struct Rows { source_start: u32, source_pitch: u32, target_start: u32, target_pitch: u32, bytes: u32, count: u32 }

var<immediate> rows: Rows;
@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> target_words: array<atomic<u32>>;

@compute @workgroup_size(256)
fn copy_rows(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
  let words = rows.bytes / 4 + 2;
  for (var task = id.x; task < words * rows.count; task += groups.x * 256) {
    let start = rows.target_start + task / words * rows.target_pitch;
    let word = start / 4 + task % words;
    var bits = 0u;
    var mask = 0u;
    for (var at = max(4 * word, start); at < min(4 * word + 4, start + rows.bytes); at++) {
      let origin = rows.source_start + task / words * rows.source_pitch + (at - start);
      bits |= extractBits(source[origin / 4], origin % 4 * 8, 8u) << (at % 4 * 8);
      mask |= 0xffu << (at % 4 * 8);
    }
    // The rest of a word may belong to another row.
    if mask == 0xffffffff {
      atomicStore(&target_words[word], bits);
    } else if mask != 0 {
      atomicXor(&target_words[word], (atomicLoad(&target_words[word]) ^ bits) & mask);
    }
  }
}

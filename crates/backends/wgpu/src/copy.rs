//! Copies and fills. wgpu's own take only whole words, between two different buffers.

use std::sync::OnceLock;

use vicugna_runtime::Error;
use wgpu::COPY_BUFFER_ALIGNMENT as WORD;

use crate::batch::Batch;
use crate::link::Link;
use crate::memory::{self, Span};
use crate::pipeline::{Pipeline, READ, Recipe, WRITE};

/// Twice this fits any binding.
const PIECE: u64 = 32 << 20;
const THREADS: u64 = 256;

/// The commands of one copy or fill.
pub struct Copier<'a> {
    pub link: &'a Link,
    pub batch: &'a mut Batch,
    /// The shader of `copy.wgsl`, once a copy has needed it.
    pub shader: &'a OnceLock<Result<Pipeline, Error>>,
}

impl Copier<'_> {
    /// The two ranges do not overlap.
    pub fn copy(&mut self, from: &Span, to: &Span, bytes: u64) -> Result<(), Error> {
        if from.buffer == to.buffer {
            let between = memory::scratch(self.link, bytes.min(PIECE))?;
            return (0..bytes).step_by(PIECE as usize).try_for_each(|done| {
                let bytes = PIECE.min(bytes - done);
                self.copy(&from.skip(done), &between, bytes)?;
                self.copy(&between, &to.skip(done), bytes)
            });
        }
        let words =
            if (from.offset | to.offset).is_multiple_of(WORD) { bytes - bytes % WORD } else { 0 };
        if words > 0 {
            self.batch.encoder().copy_buffer_to_buffer(
                &from.buffer,
                from.offset,
                &to.buffer,
                to.offset,
                words,
            );
        }
        self.rows([(&from.skip(words), 0), (&to.skip(words), 0)], bytes - words, 1)
    }

    pub fn zero(&mut self, to: &Span, bytes: u64) -> Result<(), Error> {
        let words = if to.offset.is_multiple_of(WORD) { bytes - bytes % WORD } else { 0 };
        if words > 0 {
            self.batch.encoder().clear_buffer(&to.buffer, to.offset, Some(words));
        }
        if words == bytes {
            return Ok(());
        }
        self.copy(&memory::scratch(self.link, bytes - words)?, &to.skip(words), bytes - words)
    }

    /// From the first of `sides` to the second, each with its pitch, in two different buffers.
    pub fn rows(&mut self, sides: [(&Span, u64); 2], bytes: u64, rows: u64) -> Result<(), Error> {
        let rows_per_piece = (PIECE / sides[0].1.max(sides[1].1).max(1)).max(1);
        for row in (0..rows).step_by(rows_per_piece as usize) {
            for done in (0..bytes).step_by(PIECE as usize) {
                let [from, to] = sides.map(|(span, pitch)| (span.skip(row * pitch + done), pitch));
                self.piece([from, to], PIECE.min(bytes - done), rows_per_piece.min(rows - row))?;
            }
        }
        Ok(())
    }

    fn piece(&mut self, sides: [(Span, u64); 2], bytes: u64, rows: u64) -> Result<(), Error> {
        let limits = &self.link.limits;
        let [(from, from_rows), (to, to_rows)] = sides.map(|(span, pitch)| {
            let start = span.offset % u64::from(limits.min_storage_buffer_offset_alignment);
            let bytes = (start + (rows - 1) * pitch + bytes).next_multiple_of(WORD);
            (Span { offset: span.offset - start, bytes, ..span }, [start, pitch])
        });
        let fields = [from_rows, to_rows, [bytes, rows]].concat();
        let immediates: Vec<_> =
            fields.into_iter().flat_map(|field| (field as u32).to_le_bytes()).collect();
        let (source, slots) = (include_str!("copy.wgsl"), &[READ, WRITE]);
        let recipe =
            Recipe { source, entry: "copy_rows", slots, immediate_bytes: immediates.len() };
        // SAFETY: the shader touches only these rows, which the spans hold.
        let shader = self.shader.get_or_init(|| unsafe { Pipeline::new(self.link, &recipe) });
        let groups = ((bytes / WORD + 2) * rows)
            .div_ceil(THREADS)
            .min(limits.max_compute_workgroups_per_dimension.into());
        let shader = shader.as_ref().map_err(Error::clone)?;
        shader.dispatch(self.link, self.batch, &[from, to], &immediates, [groups as u32, 1, 1]);
        Ok(())
    }
}

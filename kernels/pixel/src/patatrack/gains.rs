//! `gain.bin`, which has a gain and a pedestal for each half of each column.

use std::path::Path;

use super::file::{FileError, Reader, Writer, require};
use crate::detector::Calibration;
use crate::detector::cms::{COLUMNS, GAIN_STRIDES, MODULES};
use crate::raw::CHIP;

/// The modules that the file has room for.
const SLOTS: usize = 2000;
/// The bytes of one module's gains and pedestals.
const MODULE_BYTES: u32 = 2 * GAIN_STRIDES[0];
/// The file starts with a pointer of the program that wrote it.
const POINTER: usize = 8;
/// The highest byte that stands for a value in the files that are written.
const BINS: u32 = 253;

/// Reads the pairs of bytes in the order of the modules, and what they mean.
pub fn read(path: &Path) -> Result<(Vec<[u8; 2]>, Calibration), FileError> {
    let mut file = Reader::open(path)?;
    file.bytes(POINTER)?;
    let ranges = file.u32s(3 * SLOTS)?;
    let [least_pedestal, _, least_gain, _, pedestal_step, gain_step] = file.f32s()?;
    let rows = file.u32()?;
    let _bins = file.u32()?;
    let faulty = [file.u32()?, file.u32()?];
    let len = file.u32()?;
    let bytes = file.bytes(len as usize)?.to_vec();
    require!(file, rows == CHIP[0], "a gain serves {rows} rows, but a chip has {}", CHIP[0]);
    require!(
        file,
        gain_step >= 0.0 && pedestal_step >= 0.0 && least_gain + 255.0 * gain_step > 0.0,
        "its gains start at {least_gain} in steps of {gain_step}, and its pedestals have steps of \
         {pedestal_step}; no step may be negative, and some gain must be positive"
    );

    let mut gains = Vec::new();
    for (module, &[first, end, columns]) in ranges.as_chunks().0.iter().take(MODULES).enumerate() {
        require!(
            file,
            columns == COLUMNS && end.checked_sub(first) == Some(MODULE_BYTES),
            "module {module} has {columns} columns in the bytes {first} to {end}, \
             but needs {COLUMNS} in {MODULE_BYTES} bytes"
        );
        require!(
            file,
            first.is_multiple_of(2) && end <= len,
            "module {module} has the bytes {first} to {end}, which are not whole pairs among its {len}"
        );
        gains.extend_from_slice(bytes[first as usize..end as usize].as_chunks().0);
    }
    let calibration = Calibration {
        strides: GAIN_STRIDES,
        gain: [least_gain, gain_step],
        pedestal: [least_pedestal, pedestal_step],
        faulty,
    };
    Ok((gains, calibration))
}

/// The bytes of a `gain.bin`.
pub fn write(gains: &[[u8; 2]], calibration: &Calibration) -> Writer {
    let mut file = Writer::default();
    file.zeros(POINTER);
    for module in 0..MODULES as u32 {
        file.u32s([module * MODULE_BYTES, (module + 1) * MODULE_BYTES, COLUMNS]);
    }
    file.zeros(3 * 4 * (SLOTS - MODULES));
    for [least, step] in [calibration.pedestal, calibration.gain] {
        file.f32s([least, least + BINS as f32 * step]);
    }
    file.f32s([calibration.pedestal[1], calibration.gain[1]]);
    file.u32s([CHIP[0], BINS]);
    file.u32s(calibration.faulty);
    file.u32s([2 * gains.len() as u32]);
    file.0.extend_from_slice(gains.as_flattened());
    file
}

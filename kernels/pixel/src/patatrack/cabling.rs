//! `fedIds.bin`, which lists the FEDs to unpack, and `cablingMap.bin`, which connects their chips to
//! modules.

use std::path::Path;

use super::file::{FileError, Reader, Writer, require};
use crate::detector::Chip;
use crate::detector::cms::{self, CHIPS, Geometry, MODULES, ModuleId};
use crate::raw::{FIRST_FED, LINKS};

/// The FEDs that the table has room for.
const FEDS: u32 = 150;
const CHIPS_OF_FED: usize = (LINKS[0] * LINKS[1]) as usize;
/// The length of the table's columns. Row 0 is unused, so a chip's row is its entry plus one.
const ROWS: usize = FEDS as usize * CHIPS_OF_FED;
/// The bytes between the number of rows in use and the flags for unpacking.
const PADDING: usize = 124;
/// The FED of a test blade, which may be listed but is never unpacked.
const PILOT_FED: u32 = 40;
/// The id, the place and the module in a row that has no chip.
const UNUSED: u32 = 9999;

/// Reads the FEDs to unpack, counted from 0, in their order.
pub fn read_feds(path: &Path) -> Result<Vec<u16>, FileError> {
    let mut file = Reader::open(path)?;
    let count = file.u32()?;
    let ids = file.u32s(count as usize)?;
    file.finish()?;
    let mut feds = Vec::new();
    for id in ids.into_iter().filter(|id| *id != PILOT_FED) {
        let known = FIRST_FED..FIRST_FED + FEDS;
        require!(
            file,
            known.contains(&id),
            "it lists FED {id}, but those of the pixels are {FIRST_FED} to {}",
            known.end - 1
        );
        let fed = (id - FIRST_FED) as u16;
        require!(file, !feds.contains(&fed), "it lists FED {id} twice");
        feds.push(fed);
    }
    require!(file, !feds.is_empty(), "it lists no FED of the pixels");
    Ok(feds)
}

/// The bytes of a `fedIds.bin` with every FED of a cabling table.
pub fn write_feds(chips: &[Chip]) -> Writer {
    let count = chips.len().div_ceil(CHIPS_OF_FED) as u32;
    let mut file = Writer::default();
    file.u32s([count]);
    file.u32s(FIRST_FED..FIRST_FED + count);
    file
}

/// Reads the chips of these FEDs. The rows of other FEDs may hold anything.
pub fn read_chips(path: &Path, feds: &[u16], geometry: &Geometry) -> Result<Vec<Chip>, FileError> {
    let mut file = Reader::open(path)?;
    // Each row's FED, link and chip, which its position gives too.
    file.bytes(3 * 4 * ROWS)?;
    let ids = file.u32s(ROWS)?;
    let places = file.u32s(ROWS)?;
    let modules = file.u32s(ROWS)?;
    let is_bad = file.bytes(ROWS)?.to_vec();
    file.bytes(4 + PADDING)?;
    let flags = file.u32()? as usize;
    let is_left_packed = file.bytes(flags)?.to_vec();

    let absent = Chip { module: Chip::ABSENT, is_plain: 0, first: [0; 2], steps: [1; 2] };
    let mut chips = vec![absent; ROWS - 1];
    let mut is_connected = vec![[false; CHIPS as usize]; MODULES];
    let entries = |fed: &u16| (usize::from(*fed) * CHIPS_OF_FED..).take(CHIPS_OF_FED);
    for entry in feds.iter().flat_map(entries).filter(|entry| *entry < ROWS - 1) {
        let row = entry + 1;
        let id = ModuleId(ids[row]);
        let place = places[row];
        let module = modules[row];
        if [0, UNUSED].contains(&id.0) || module == UNUSED {
            continue;
        }
        require!(file, row < flags, "its {flags} flags for unpacking do not reach row {row}");
        if is_bad[row] != 0 || is_left_packed[row] != 0 {
            chips[entry] = Chip { module: Chip::MASKED, ..cms::chip(0, id, place % CHIPS) };
            continue;
        }
        require!(
            file,
            (module as usize) < MODULES && place < CHIPS,
            "row {row} has chip {place} of module {module}, but there are {MODULES} modules of {CHIPS} chips"
        );
        let layer = geometry.modules[module as usize].sensor.layer;
        require!(
            file,
            id.suits(layer),
            "row {row} gives module {module} the id {:#x}, which is not one of its layer {layer}",
            id.0
        );
        let is_connected = &mut is_connected[module as usize][place as usize];
        require!(file, !*is_connected, "row {row} repeats chip {place} of module {module}");
        *is_connected = true;
        chips[entry] = cms::chip(module as u16, id, place);
    }
    require!(
        file,
        is_connected.as_flattened().contains(&true),
        "it has no working chip on the FEDs of fedIds.bin"
    );
    Ok(chips)
}

/// The bytes of a `cablingMap.bin`, for a table that has the chips of each module in turn.
pub fn write_chips(chips: &[Chip], geometry: &Geometry) -> Writer {
    let entries = || (0..ROWS as u32).map(|row| row.checked_sub(1));
    let used = || entries().map(|entry| entry.filter(|entry| (*entry as usize) < chips.len()));
    let mut file = Writer::default();
    file.u32s(entries().map(|entry| entry.map_or(0, |k| FIRST_FED + k / CHIPS_OF_FED as u32)));
    file.u32s(entries().map(|entry| entry.map_or(0, |k| k / LINKS[1] % LINKS[0] + 1)));
    file.u32s(entries().map(|entry| entry.map_or(0, |k| k % LINKS[1] + 1)));
    let id = |entry: u32| geometry.modules[(entry / CHIPS) as usize].id.0;
    file.u32s(used().map(|entry| entry.map_or(UNUSED, id)));
    file.u32s(used().map(|entry| entry.map_or(UNUSED, |k| k % CHIPS)));
    file.u32s(used().map(|entry| entry.map_or(UNUSED, |k| k / CHIPS)));
    let is_masked = |entry: u32| chips[entry as usize].module == Chip::MASKED;
    file.bytes(used().map(|entry| entry.is_none_or(is_masked).into()));
    file.u32s([chips.len().next_multiple_of(CHIPS_OF_FED) as u32]);
    file.zeros(PADDING);
    file.u32s([ROWS as u32]);
    file.bytes(used().map(|entry| entry.is_none().into()));
    file
}

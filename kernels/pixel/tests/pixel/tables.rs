//! A small detector in TrackML's files, and the tables that `pixeltrack` writes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tempfile::TempDir;
use vicugna_pixel::Setup;
use vicugna_pixel::cuts::Cuts;
use vicugna_pixel::detector::trackml;
use vicugna_table::Reader;

/// In mm.
pub const RADII: [f32; 4] = [32.0, 72.0, 116.0, 172.0];

/// A folder with a detector of one module in each barrel layer, on the x axis.
pub struct Toy {
    pub folder: TempDir,
    pub setup: Arc<Setup>,
}

impl Toy {
    pub fn new() -> Result<Self> {
        let header = "volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_xv,rot_yu,rot_yv,rot_zu,rot_zv,\
                      module_t,module_maxhu,module_hv,pitch_u,pitch_v\n";
        let row = |k: usize| {
            format!("8,{},1,{},0,0,0,0,1,0,0,1,0.15,8.4,36,0.05,0.05625\n", 2 * k + 2, RADII[k])
        };
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("detectors.csv");
        fs::write(&path, header.to_owned() + &(0..4).map(row).collect::<String>())?;
        Ok(Self { setup: Setup::new(trackml::read(&path)?.0, Cuts::trackml())?, folder })
    }

    /// Writes an event with one track, whose hits are 1 to 4, and a hit 9 in the strips.
    pub fn write_event(&self, id: u64) -> Result<()> {
        let hits: String = (1..=4).map(|k| format!("{k},8,{},1\n", 2 * k)).collect();
        let cell = |k: usize| {
            format!("{},{},640,0.25\n", k + 1, 168.0 + (RADII[k].powi(2) / 200.0).round())
        };
        let cells = (0..4).map(cell).collect::<String>() + "9,600,0,1\n";
        let file = |part: &str| self.folder.path().join(format!("event{id:09}-{part}.csv"));
        fs::write(file("hits"), format!("hit_id,volume_id,layer_id,module_id\n{hits}9,13,2,7\n"))?;
        Ok(fs::write(file("cells"), format!("hit_id,ch0,ch1,value\n{cells}"))?)
    }
}

/// Each track in a folder of output, as its event and its hits.
pub fn tracks(folder: &Path) -> Result<BTreeSet<(i64, Vec<i64>)>> {
    let mut reader =
        Reader::open(&folder.join("track-hits.csv"), &["event_id", "track_id", "hit_id"])?;
    let mut all = BTreeMap::<_, Vec<_>>::new();
    while let Some(row) = reader.next_row()? {
        all.entry((row.i64(0)?, row.i64(1)?)).or_default().push(row.i64(2)?);
    }
    Ok(all.into_iter().map(|((event, _), hits)| (event, hits)).collect())
}

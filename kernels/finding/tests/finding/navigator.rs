//! The navigator beside a search through all sensors.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use rand::Rng;
use vicugna_finding::detector::Helix;

use crate::finder::SMALL;

pub fn finds_every_sensor_that_a_line_crosses() -> Result<()> {
    let navigator = SMALL.detector().navigator();
    let random = &mut vicugna_app::random_for(1, 0);
    let mut crossings = 0;
    for _ in 0..100 {
        let (sin, cos) = random.random_range(-3.2f32..3.2).sin_cos();
        let velocity = [cos, sin, random.random_range(-3.5f32..3.5).sinh()];
        let position = [cos, sin, random.random_range(-150.0..150.0)];
        let crossed = |margin: f32| -> BTreeSet<u32> {
            let sensors = 0..SMALL.detector().sensors().len() as u32;
            let all = sensors.map(|sensor| navigator.encounter(sensor, position, velocity));
            all.filter(|it| it.path > 0.0 && it.inside_by > -margin).map(|it| it.sensor).collect()
        };
        let expected = crossed(-0.01);

        let mut helix = Helix { position, velocity, curvature: 0.0 };
        let mut layer = u32::MAX;
        let mut found = BTreeSet::new();
        while let Some(passage) = navigator.next_layer(&helix, layer, 0.0, 1.0) {
            navigator.each_sensor(&passage, 0.0, |encounter| _ = found.insert(encounter.sensor));
            helix = passage.helix;
            layer = passage.layer;
        }
        ensure!(
            found.is_superset(&expected) && found.is_subset(&crossed(0.01)),
            "from {position:?} along {velocity:?}: {found:?} are not {expected:?}"
        );
        crossings += expected.len();
    }
    ensure!(crossings > 1000);
    Ok(())
}

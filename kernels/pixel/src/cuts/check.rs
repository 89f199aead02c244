//! Refuses cuts that are unphysical, or do not suit the detector.

use super::{Cuts, Material, Pair, Pattern, Selection, Vertexing};
use crate::{Capacities, MAX_HITS};

/// A cut that cannot work.
#[derive(Debug, thiserror::Error)]
#[error("`{key}` is {value}; {rule}")]
pub struct CutsError {
    /// Its key, such as `material.per_cm` or `pairs[2].z`.
    pub key: String,
    value: String,
    rule: String,
}

/// The result of a check.
pub type Checked = Result<(), CutsError>;

impl Cuts {
    /// Checks every cut, for a detector with so many `layers`.
    pub(crate) fn check(&self, layers: usize) -> Checked {
        for (index, pair) in self.pairs.iter().enumerate() {
            check_pair(&format!("pairs[{index}]"), pair, &self.pairs[..index], layers)?;
        }
        check_pattern(&self.pattern)?;
        check_material(&self.material)?;
        check_selection(&self.selection)?;
        check_vertexing(&self.vertexing)?;
        let limit = self.capacities.limit;
        let rule = format!("it can be at most {}", Capacities::MAX_LIMIT);
        require(limit <= Capacities::MAX_LIMIT, "capacities.limit", limit, &rule)
    }
}

fn check_pair(name: &str, pair: &Pair, earlier: &[Pair], layers: usize) -> Checked {
    let key = |field: &str| format!("{name}.{field}");
    let [inner, outer] = pair.layers;
    let rule = format!("the layers must rise, and be below {layers}");
    require(inner < outer && (outer as usize) < layers, &key("layers"), pair.layers, &rule)?;
    let is_new = earlier.iter().all(|other| other.layers != pair.layers);
    require(is_new, &key("layers"), pair.layers, "that pair is there twice, so remove one")?;
    require(pair.z[0] <= pair.z[1], &key("z"), pair.z, "the lower end must come first")?;
    not_negative(&key("dr"), pair.dr)?;
    require(pair.min_size >= 0, &key("min_size"), pair.min_size, NOT_NEGATIVE)?;
    let difference = pair.size_difference;
    require(difference >= 0, &key("size_difference"), difference, NOT_NEGATIVE)?;
    not_negative(&key("theta"), pair.theta)?;
    not_negative(&key("tip"), pair.tip)
}

fn check_pattern(pattern: &Pattern) -> Checked {
    not_negative("pattern.z0", pattern.z0)?;
    amount("pattern.radius", pattern.radius)?;
    // The constant term of a straight line may be negative.
    require(pattern.size[0].is_finite(), "pattern.size[0]", pattern.size[0], "it must be finite")?;
    amount("pattern.size[1]", pattern.size[1])?;
    neither_negative("pattern.size_tolerance", pattern.size_tolerance)?;
    not_negative("pattern.curvature", pattern.curvature)?;
    let rule = "a squared cosine must be from 0 to 1";
    require((0.0..=1.0).contains(&pattern.fishbone), "pattern.fishbone", pattern.fishbone, rule)?;
    let hits = pattern.min_hits;
    let rule = format!("it must be from 3 to {MAX_HITS}");
    require((3..=MAX_HITS as u32).contains(&hits), "pattern.min_hits", hits, &rule)
}

fn check_material(material: &Material) -> Checked {
    amount("material.per_cm", material.per_cm)?;
    amount("material.per_module", material.per_module)?;
    amount("material.share", material.share)
}

fn check_selection(selection: &Selection) -> Checked {
    // A single coefficient may be negative, as one of CMS's is.
    let [a, b, c, d] = selection.chi2;
    let is_negative_at = |pt: f32| a + pt * (b + pt * (c + pt * d)) < 0.0;
    let is_always_negative = (1..=100).all(|tenths| is_negative_at(0.1 * tenths as f32));
    let rule = "this limit on χ² is negative for every pT, so no track can pass";
    require(!is_always_negative, "selection.chi2", selection.chi2, rule)?;
    not_negative("selection.zip", selection.zip)?;
    neither_negative("selection.tip", selection.tip)?;
    not_negative("selection.contested_tip", selection.contested_tip)?;
    not_negative("selection.shared_tip", selection.shared_tip)?;
    neither_negative("selection.pt", selection.pt)
}

/// Checks the cuts under the key `vertexing`.
pub fn check_vertexing(vertexing: &Vertexing) -> Checked {
    not_negative("vertexing.min_pt", vertexing.min_pt)?;
    not_negative("vertexing.distance", vertexing.distance)?;
    not_negative("vertexing.chi2", vertexing.chi2)?;
    not_negative("vertexing.seed_error", vertexing.seed_error)?;
    neither_negative("vertexing.outliers", vertexing.outliers)?;
    not_negative("vertexing.split_chi2", vertexing.split_chi2)?;
    not_negative("vertexing.split_distance", vertexing.split_distance)
}

const NOT_NEGATIVE: &str = "it must be 0 or more";

/// Checks a threshold, which may be infinite.
pub fn not_negative(key: &str, value: f32) -> Checked {
    require(value >= 0.0, key, value, NOT_NEGATIVE)
}

fn neither_negative(key: &str, values: [f32; 2]) -> Checked {
    not_negative(&format!("{key}[0]"), values[0])?;
    not_negative(&format!("{key}[1]"), values[1])
}

/// Checks a quantity that enters a formula, and so must be finite too.
pub fn amount(key: &str, value: f32) -> Checked {
    require(value >= 0.0 && value.is_finite(), key, value, "it must be finite, and 0 or more")
}

/// Refuses the `value` of a `key` for the `rule` that it breaks, unless that `holds`.
pub fn require(holds: bool, key: &str, value: impl std::fmt::Debug, rule: &str) -> Checked {
    match holds {
        true => Ok(()),
        false => Err(CutsError { key: key.into(), value: format!("{value:?}"), rule: rule.into() }),
    }
}

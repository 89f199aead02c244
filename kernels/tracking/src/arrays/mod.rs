//! The stepper and the fitter on plain arrays with a row for each track or hit, as Python and C hold them.

pub mod propagation;
pub mod telescope;

use vicugna_arrays::{ArrayError, check_range};

fn check_field_and_mass(field: [f64; 3], mass: f64) -> Result<(), ArrayError> {
    field.into_iter().try_for_each(|part| check_range("field", part, -1e3..=1e3))?;
    check_range("mass", mass, 0.0..=1e4)
}

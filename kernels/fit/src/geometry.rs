//! The two fits, as the host sees them.

use vicugna::prelude::*;
use vicugna::{Aosoa, Error, Jagged, Task, ValidModule};

use crate::simulate::Detector;
use crate::surface::Surface;
use crate::{CylinderHit, DiskHit, Fit, Hit, Track, p2r, p2z};

/// [`Disks`] or [`Cylinders`].
pub trait Geometry: Detector + 'static {
    /// The name of the fit.
    const NAME: &'static str;
    /// What the kernel reads of a hit.
    type Hit<F: Float>: Record;

    /// Those numbers of `hit`.
    fn pack<F: Float>(hit: Hit<F>) -> Self::Hit<F>;

    /// The kernel with its arguments.
    fn task<'a, F: Float, B: Backend>(
        field: F,
        seeds: &'a Aosoa<Track<F>, B>,
        hits: &'a Jagged<Self::Hit<F>, B>,
        fits: &'a mut Aosoa<Fit<F>, B>,
    ) -> Task<'a, B>;

    /// The kernel's IR.
    fn trace<F: Float>() -> Result<ValidModule, Error>;
}

macro_rules! geometry {
    ($(#[$doc:meta])* $name:ident, $kernel:ident, $hit:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl Geometry for $name {
            const NAME: &'static str = stringify!($kernel);
            type Hit<F: Float> = $hit<F>;

            fn pack<F: Float>(Hit { position, covariance }: Hit<F>) -> $hit<F> {
                $hit::at(position, covariance)
            }

            fn task<'a, F: Float, B: Backend>(
                field: F,
                seeds: &'a Aosoa<Track<F>, B>,
                hits: &'a Jagged<$hit<F>, B>,
                fits: &'a mut Aosoa<Fit<F>, B>,
            ) -> Task<'a, B> {
                $kernel::task::<F>(field, seeds, hits, fits)
            }

            fn trace<F: Float>() -> Result<ValidModule, Error> {
                $kernel::trace::<F>()
            }
        }
    };
}

geometry!(
    /// Each hit lies on a disk at its own z.
    Disks, p2z, DiskHit
);
geometry!(
    /// Each hit lies on a cylinder of its own radius.
    Cylinders, p2r, CylinderHit
);

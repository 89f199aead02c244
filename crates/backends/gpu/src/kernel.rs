//! A kernel's IR, and the code that has been compiled from it.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use vicugna_codegen::Variant;
use vicugna_ir::pass::{Tileable, Tiles, is_element_loop};
use vicugna_ir::trace::Overflow;
use vicugna_ir::{
    AtomicOp, Collective, Expr, LaunchConstants, Overwrite, Shape, ShapeId, Site, Stmt,
    ValidModule, has, size,
};
use vicugna_kernel::launch::TracedKernel;
use vicugna_runtime::Error;
use vicugna_workdiv::Limits;

use crate::Driver;
use crate::once::Once;

/// A kernel that is ready to launch.
pub struct Compiled<D: Driver> {
    pub name: &'static str,
    pub function: D::Function,
    pub prints: bool,
    pub limits: Limits,
    pub sites: Vec<Site>,
    /// Whether the driver has accepted a launch of it.
    pub has_run: AtomicBool,
}

/// A kernel that has been traced.
pub struct Traced<D: Driver> {
    name: &'static str,
    module: ValidModule,
    pub constants: LaunchConstants,
    /// The number of words that a task passes.
    pub arguments: usize,
    /// Whether a block has work to do beside its elements, as it has for a private histogram,
    /// or if each thread adds its sum to a total.
    pub has_cost_per_block: bool,
    /// The size of its IR, which tells roughly how many registers it needs.
    pub statements: usize,
    pub shape: Shape,
    tileable: Option<Tileable>,
    overwritten: Vec<Overwrite>,
    variants: Once<(Variant, ShapeId), Compiled<D>>,
}

/// Whether `stmt` has an atomic update that lies in no loop over elements.
fn updates_beside_elements(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let(_, Expr::Atomic(op, ..)) => !matches!(op, AtomicOp::Load | AtomicOp::Store),
        Stmt::Loop(body) if is_element_loop(body) => false,
        _ => stmt.bodies().into_iter().flatten().any(updates_beside_elements),
    }
}

impl<D: Driver> Traced<D> {
    pub fn new(name: &'static str, kernel: TracedKernel) -> Result<Self, Error> {
        let traced =
            kernel.trace(Overflow::Wraps).map_err(|cause| Error::Trace { kernel: name, cause })?;
        let (module, constants) = LaunchConstants::extract(&traced);
        let is_barrier =
            |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Expr::Collective(Collective::Barrier, ..)));
        let has_elements =
            has(&module.body, &|stmt| matches!(stmt, Stmt::Let(_, Expr::Element(_))));
        Ok(Self {
            name,
            arguments: traced.params.len(),
            has_cost_per_block: has_elements
                && module.body.iter().any(|stmt| is_barrier(stmt) || updates_beside_elements(stmt)),
            shape: Shape::of(&module),
            tileable: Tileable::of(&module),
            overwritten: Overwrite::all(&module),
            statements: size(&module.body),
            module,
            constants,
            variants: Once::default(),
        })
    }

    /// Whether a launch with these complete words writes so many bytes from an address on, and reads none of them.
    pub fn overwrites(&self, words: &[u64], address: u64, bytes: usize) -> bool {
        self.overwritten.iter().any(|Overwrite { buffer, len, stride }| {
            words[buffer.0] == address
                && words[len.0].saturating_mul(*stride as u64) >= bytes as u64
        })
    }

    /// The tiles for a covering grid with a thread for each of `len` elements, if the kernel gains from any.
    pub fn tiles(&self, len: usize, threads: usize, shape: ShapeId) -> Option<Tiles> {
        let tileable = self.tileable.filter(|_| !self.has_cost_per_block)?;
        tileable.tiles(len, threads, |param| self.shape.value(shape, param))
    }

    /// The code for a variant and a shape, on a device with these limits.
    pub fn compiled(
        &self,
        driver: &D,
        limits: Limits,
        variant: Variant,
        shape: ShapeId,
    ) -> Result<&'static Compiled<D>, Error> {
        self.variants.get((variant, shape), || {
            let module = self.shape.applied(shape, &self.module);
            let start = Instant::now();
            let (function, shared_bytes) = driver.build(&module, variant)?;
            self.shape.note_compilation(start.elapsed());
            Ok(Compiled {
                name: self.name,
                function,
                prints: has(&self.module.body, &|stmt| matches!(stmt, Stmt::Print(..))),
                limits: Limits { shared_bytes, ..limits },
                sites: self.module.sites.clone(),
                has_run: AtomicBool::new(false),
            })
        })
    }
}

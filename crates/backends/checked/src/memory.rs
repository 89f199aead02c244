//! Global and shared memory, with a check of every access that threads could race on.

use std::ptr;

use vicugna_ir::{Address, AtomicOp, Buffer, Constant, Module, ParamKind, Scalar, fold};

use crate::Finding;
use crate::block::Launch;
use crate::races::{Actor, History, Kind};

pub struct Memory<'a> {
    module: &'a Module,
    /// The launch's arguments, among them the address of each buffer.
    words: &'a [u64],
    /// The static shared arrays, and then the dynamic memory. `None` is a byte that nothing wrote.
    shared: Vec<Vec<Option<u8>>>,
    pub history: History,
}

impl<'a> Memory<'a> {
    /// # Safety
    /// As for `run_all`. The module checks its own bounds, so every access is then valid.
    pub unsafe fn new(module: &'a Module, launch: &Launch<'a>) -> Self {
        let sizes = module.shared.iter().chain([&launch.grid.shared_bytes]);
        let shared = sizes.map(|bytes| vec![None; *bytes]).collect();
        Self { module, words: launch.words, shared, history: History::default() }
    }

    pub fn start_block(&mut self) {
        self.shared.iter_mut().for_each(|array| array.fill(None));
        self.history.start_block();
    }

    pub fn read(
        &mut self,
        actor: &Actor,
        address: &Address,
        base: Constant,
        ty: Scalar,
    ) -> Result<Constant, Finding> {
        self.note(actor, address, base, ty, Kind::Read)?;
        self.load(actor, address, base, ty)
    }

    pub fn write(
        &mut self,
        actor: &Actor,
        address: &Address,
        base: Constant,
        value: Constant,
    ) -> Result<(), Finding> {
        self.note(actor, address, base, value.ty(), Kind::Write(value.bits()))?;
        self.store(address, base, value);
        Ok(())
    }

    pub fn atomic(
        &mut self,
        actor: &Actor,
        op: AtomicOp,
        address: &Address,
        base: Constant,
        ty: Scalar,
        operands: &[Constant],
    ) -> Result<Constant, Finding> {
        self.note(
            actor,
            address,
            base,
            ty,
            if op == AtomicOp::Load { Kind::AtomicRead } else { Kind::AtomicWrite },
        )?;
        let old =
            if op == AtomicOp::Store { operands[0] } else { self.load(actor, address, base, ty)? };
        self.store(address, base, fold::atomic(op, old, operands));
        Ok(old)
    }

    fn note(
        &mut self,
        actor: &Actor,
        address: &Address,
        base: Constant,
        ty: Scalar,
        kind: Kind,
    ) -> Result<(), Finding> {
        let memory = match address.buffer {
            // Rust's rules already keep threads apart in the other views.
            Buffer::Param(id) if self.module.params[id.0].kind != ParamKind::Atomic => {
                return Ok(());
            }
            Buffer::Param(id) => &self.module.params[id.0].name,
            _ => "shared memory",
        };
        let start = offset(address, base);
        // Only dynamic shared memory can be seen as several types.
        let bytes = if address.buffer == Buffer::DynamicShared { ty.bytes() } else { 1 };
        for byte in start..start + bytes {
            if let Some(race) =
                self.history.access(actor, (address.buffer, byte), kind, address.location)
            {
                return Err(Finding::Misuse(
                    address.location,
                    format!("data race on byte {start} of {memory}: {race}"),
                ));
            }
        }
        Ok(())
    }

    /// The start of a buffer parameter, or else the index of a shared array.
    fn locate(&self, buffer: Buffer) -> Result<*mut u8, usize> {
        match buffer {
            Buffer::Param(id) => Ok(ptr::with_exposed_provenance_mut(self.words[id.0] as usize)),
            Buffer::Shared(id) => Err(id),
            Buffer::DynamicShared => Err(self.module.shared.len()),
        }
    }

    fn load(
        &self,
        actor: &Actor,
        address: &Address,
        base: Constant,
        ty: Scalar,
    ) -> Result<Constant, Finding> {
        let (start, mut word) = (offset(address, base), [0; 8]);
        match self.locate(address.buffer) {
            // SAFETY: see `new`.
            Ok(buffer) => unsafe { buffer.add(start).copy_to(word.as_mut_ptr(), ty.bytes()) },
            Err(array) => {
                for (byte, stored) in
                    word.iter_mut().zip(&self.shared[array][start..start + ty.bytes()])
                {
                    let message = || {
                        format!(
                            "{actor} reads byte {start} of shared memory, which its block has not written"
                        )
                    };
                    *byte = stored.ok_or_else(|| Finding::Misuse(address.location, message()))?;
                }
            }
        }
        Ok(Constant::from_bits(ty, u64::from_le_bytes(word)))
    }

    fn store(&mut self, address: &Address, base: Constant, value: Constant) {
        let (start, bytes, word) =
            (offset(address, base), value.ty().bytes(), value.bits().to_le_bytes());
        match self.locate(address.buffer) {
            // SAFETY: see `new`.
            Ok(buffer) => unsafe { buffer.add(start).copy_from(word.as_ptr(), bytes) },
            Err(array) => {
                self.shared[array][start..start + bytes].copy_from_slice(&word.map(Some)[..bytes])
            }
        }
    }
}

fn offset(address: &Address, base: Constant) -> usize {
    base.bits() as usize + address.offset
}

//! Shared memory that a kernel accesses as several types, which C++ allows only if it is told.

use std::collections::{HashMap, HashSet};

use vicugna_ir::{Buffer, Expr, Module, Stmt, walk};

/// The buffers in which one place may be accessed as two types.
pub fn mixed_buffers(module: &Module) -> HashSet<Buffer> {
    let mut types = HashMap::new();
    let mut mixed = HashSet::new();
    walk(&module.body, &mut |stmt| {
        let (buffer, ty) = match stmt {
            Stmt::Write(address, value) => (address.buffer, module.type_of(*value)),
            Stmt::Let(id, Expr::Read(address) | Expr::Atomic(_, address, _)) => {
                (address.buffer, module.values[id.0].ty)
            }
            _ => return,
        };
        // Only shared memory can be cast.
        if !matches!(buffer, Buffer::Param(_)) && *types.entry(buffer).or_insert(ty) != ty {
            mixed.insert(buffer);
        }
    });
    mixed
}

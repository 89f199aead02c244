//! Reads and writes of buffers: as one scalar, as consecutive lanes, or lane by lane.

use vicugna_ir::{Address, Buffer, Operand, Scalar};
use vicugna_simd::Level;

use super::Writer;
use super::text::{Register, Type};
use super::values::{Cell, Value};
use crate::plan::Shape;

/// Up to this distance between the lanes' elements, whole vectors and shuffles beat a gather.
const MAX_SPACING: usize = 8;
const LINE_BYTES: i64 = 64;

impl Writer<'_> {
    /// The pointer to which the base of an address is added.
    pub(super) fn origin(&mut self, address: &Address) -> String {
        let (pointer, start) = match address.buffer {
            Buffer::Param(id) => (format!("%buffer{}", id.0), 0),
            Buffer::Shared(id) => ("%shared".to_owned(), self.shared_offsets[id]),
            Buffer::DynamicShared => {
                ("%shared".to_owned(), self.shared_offsets[self.module.shared.len()])
            }
        };
        self.text.offset_by(&pointer, start + address.offset)
    }

    /// The offsets of all lanes, as narrow as those of active lanes can be.
    pub(super) fn offsets(&mut self, bytes: &Value) -> Register {
        let shared_is_large = self.shared_offsets[self.module.shared.len()] > i32::MAX as usize;
        if self.plan.variant.has_large_buffer || shared_is_large {
            self.spread(bytes)
        } else {
            self.low_halves(bytes).read_as(Scalar::I32)
        }
    }

    /// The distance in elements from each lane's to the next, if a few whole vectors cover them.
    fn spacing(&self, bytes: &Value, scalar: Scalar) -> Option<usize> {
        let stride = usize::try_from(bytes.stride()?)
            .ok()
            .filter(|stride| stride.is_multiple_of(scalar.bytes()))?;
        Some(stride / scalar.bytes()).filter(|spacing| (1..=MAX_SPACING).contains(spacing))
    }

    /// `lanes` at every `spacing`th place of a longer vector, with zeros between.
    fn spaced(&mut self, lanes: &Register, spacing: usize) -> Register {
        let width = self.plan.width;
        let source =
            |place: usize| if place.is_multiple_of(spacing) { place / spacing } else { width };
        self.text.shuffle(lanes, (0..width * spacing).map(source))
    }

    pub(super) fn read(&mut self, address: &Address, scalar: Scalar) -> Register {
        let origin = self.origin(address);
        let bytes = self.value(address.base);
        self.read_at(&origin, &bytes, scalar)
    }

    /// What lies so many bytes after `origin`.
    pub(super) fn read_at(&mut self, origin: &str, bytes: &Value, scalar: Scalar) -> Register {
        if scalar == Scalar::Bool {
            let byte = self.read_at(origin, bytes, Scalar::U8);
            return self.text.convert("trunc", &byte, scalar);
        }
        if bytes.shape == Shape::UNIFORM {
            let pointer = self.text.offset(origin, &bytes.register);
            return self.text.load(scalar.into(), &pointer);
        }
        let ty = self.lanes_of(scalar);
        let mask = self.mask();
        let offsets = self.offsets(bytes);
        let spacing = self.spacing(bytes, scalar);
        if spacing == Some(1) {
            let pointer = self.text.offset(origin, &bytes.register);
            return self.masked_load(ty, &pointer, &mask);
        }
        let result = Cell::local(&mut self.text, ty);
        let [partly, done] = self.text.labels();
        if let Some(spacing) = spacing {
            // What lies between the first and the last lane's elements is in the buffer too.
            self.unless_full(&mask, &partly);
            let pointer = self.text.offset(origin, &bytes.register);
            let span = Type { scalar, lanes: Some((self.plan.width - 1) * spacing + 1) };
            let span = self.text.load(span, &pointer);
            let lanes = self.text.shuffle(&span, (0..self.plan.width).map(|lane| lane * spacing));
            result.set(&mut self.text, &lanes);
            self.text.jump(&done);
            self.text.start(&partly);
        } else if bytes.shape == Shape::Regular {
            self.if_linear(origin, &offsets, scalar.bytes(), &done, |writer, pointer| {
                let lanes = writer.masked_load(ty, pointer, &mask);
                result.set(&mut writer.text, &lanes);
            });
            self.if_linear(origin, &offsets, 0, &done, |writer, pointer| {
                let one = writer.text.load(scalar.into(), pointer);
                let lanes = writer.text.splat(&one, ty);
                result.set(&mut writer.text, &lanes);
            });
        }
        let pointers = self.text.offset(origin, &offsets);
        let gathered = self.masked_read("gather", ty, &pointers, &mask);
        result.set(&mut self.text, &gathered);
        self.text.start(&done);
        result.get(&mut self.text)
    }

    /// Fetches the lines of the cache from the first lane's address to the last's, if those are near each other.
    pub(super) fn prefetch(&mut self, address: &Address) {
        let origin = self.origin(address);
        let bytes = self.value(address.base);
        let Some(stride @ 0..=LINE_BYTES) = bytes.stride() else { return };
        let first = self.text.offset(&origin, &bytes.register);
        let span = (stride as usize * self.plan.width).max(1);
        for offset in (0..span).step_by(LINE_BYTES as usize) {
            let pointer = self.text.offset_by(&first, offset);
            // For reading, into the second level of the cache, as data.
            let arguments = [("ptr", &*pointer), ("i32", "0"), ("i32", "2"), ("i32", "1")];
            let arguments = arguments.map(|(ty, value)| (ty.to_owned(), value));
            let call = self.text.call("void", "llvm.prefetch.p0", &arguments);
            self.text.line(call);
        }
    }

    pub(super) fn write(&mut self, address: &Address, value: Operand) {
        let origin = self.origin(address);
        let bytes = self.value(address.base);
        let value = self.value(value);
        self.write_at(&origin, &bytes, &value);
    }

    /// Writes so many bytes after `origin`. Of lanes that write one place, the last wins.
    pub(super) fn write_at(&mut self, origin: &str, bytes: &Value, value: &Value) {
        let scalar = value.register.ty.scalar;
        if scalar == Scalar::Bool {
            let byte = self.text.cast(&value.register, Scalar::U8);
            return self.write_at(origin, bytes, &Value::new(byte, value.shape));
        }
        if [bytes.shape, value.shape] == [Shape::UNIFORM; 2] {
            let pointer = self.text.offset(origin, &bytes.register);
            return self.text.store(&value.register, &pointer);
        }
        let lanes = self.spread(value);
        let mask = self.mask();
        // Only AVX-512 can cheaply skip what lies between the lanes' elements.
        let can_skip = self.plan.variant.level == Level::Avx512;
        if let Some(spacing) =
            self.spacing(bytes, scalar).filter(|spacing| *spacing == 1 || can_skip)
        {
            let pointer = self.text.offset(origin, &bytes.register);
            let [lanes, mask] = [lanes, mask].map(|vector| self.spaced(&vector, spacing));
            return self.masked_store(&lanes, &pointer, &mask);
        }
        let offsets = self.offsets(bytes);
        let [done] = self.text.labels();
        if bytes.shape == Shape::Regular {
            self.if_linear(origin, &offsets, scalar.bytes(), &done, |writer, pointer| {
                writer.masked_store(&lanes, pointer, &mask);
            });
        }
        let pointers = self.text.offset(origin, &offsets);
        self.masked_write("scatter", &lanes, &pointers, &mask);
        self.text.start(&done);
    }

    /// If the active lanes' offsets rise by `stride` from that of lane 0, runs `access` on the pointer of
    /// lane 0 and jumps to `done`.
    fn if_linear(
        &mut self,
        origin: &str,
        offsets: &Register,
        stride: usize,
        done: &str,
        access: impl FnOnce(&mut Self, &str),
    ) {
        let [otherwise] = self.text.labels();
        let first = self.text.extract(offsets, &Register::integer(Scalar::U64, 0));
        let expected = self.spread(&Value::new(first.clone(), Shape::Linear(stride as i64)));
        let differ = self.text.compare("ne", offsets, &expected);
        let differ = self.active(&differ);
        let is_linear = self.text.none(&differ);
        self.text.jump_unless(&is_linear, &otherwise);
        let pointer = self.text.offset(origin, &first);
        access(self, &pointer);
        self.text.jump(done);
        self.text.start(&otherwise);
    }

    /// Jumps to `otherwise` unless every lane of `mask` is set.
    pub(super) fn unless_full(&mut self, mask: &Register, otherwise: &str) {
        let idle = self.text.not(mask);
        let is_full = self.text.none(&idle);
        self.text.jump_unless(&is_full, otherwise);
    }

    /// A full gang loads and stores without a mask. Some CPUs have no such instructions, and on others
    /// they hide a stream of accesses from the prefetcher.
    fn masked_load(&mut self, ty: Type, pointer: &str, mask: &Register) -> Register {
        let result = Cell::local(&mut self.text, ty);
        let [partly, done] = self.text.labels();
        self.unless_full(mask, &partly);
        let whole = self.text.load(ty, pointer);
        result.set(&mut self.text, &whole);
        self.text.jump(&done);
        self.text.start(&partly);
        let part = self.masked_read("load", ty, pointer, mask);
        result.set(&mut self.text, &part);
        self.text.start(&done);
        result.get(&mut self.text)
    }

    fn masked_store(&mut self, lanes: &Register, pointer: &str, mask: &Register) {
        let [partly, done] = self.text.labels();
        self.unless_full(mask, &partly);
        self.text.store(lanes, pointer);
        self.text.jump(&done);
        self.text.start(&partly);
        self.masked_write("store", lanes, pointer, mask);
        self.text.start(&done);
    }

    /// LLVM's `load` or `gather`. Inactive lanes touch no memory, and get zeros.
    fn masked_read(&mut self, kind: &str, ty: Type, pointers: &str, mask: &Register) -> Register {
        let (pointer_type, suffix) = pointer_names(ty, kind == "gather");
        let arguments = [
            (pointer_type, pointers),
            ("i32".to_owned(), "1"),
            (mask.ty.to_string(), &mask.name),
            (ty.to_string(), "zeroinitializer"),
        ];
        let call = self.text.call(ty, &format!("llvm.masked.{kind}.{suffix}"), &arguments);
        self.text.emit(ty, call)
    }

    /// LLVM's `store` or `scatter`.
    fn masked_write(&mut self, kind: &str, lanes: &Register, pointers: &str, mask: &Register) {
        let (pointer_type, suffix) = pointer_names(lanes.ty, kind == "scatter");
        let arguments = [
            (lanes.ty.to_string(), lanes.name.as_str()),
            (pointer_type, pointers),
            ("i32".to_owned(), "1"),
            (mask.ty.to_string(), &mask.name),
        ];
        let call = self.text.call("void", &format!("llvm.masked.{kind}.{suffix}"), &arguments);
        self.text.line(call);
    }
}

/// The type of one pointer or of one for each lane, and the end of the name of an intrinsic that takes it.
fn pointer_names(ty: Type, is_for_each_lane: bool) -> (String, String) {
    match ty.lanes.filter(|_| is_for_each_lane) {
        Some(lanes) => (ty.spelled_with("ptr"), format!("{}.v{lanes}p0", ty.suffix())),
        None => ("ptr".to_owned(), format!("{}.p0", ty.suffix())),
    }
}

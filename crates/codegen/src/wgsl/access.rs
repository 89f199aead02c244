//! Reads, writes and atomics, on numbers that may be a part of a cell or span two.

use vicugna_ir::{Address, AtomicOp, BinaryOp, Constant, Operand, Scalar};

use super::Writer;
use super::expr::{cast, constant, from_bits, to_bits};
use super::memory::Cells;
use crate::source::bare;
use crate::wide::Wide;

/// Where a number lies.
struct Place {
    /// The cell that holds it, or its start.
    cell: String,
    /// The array's element: that cell, or its vector.
    element: String,
    cells: Cells,
    ty: Scalar,
    /// The number's lowest bit in the cell, if it does not fill it.
    shift: Option<String>,
}

impl Place {
    fn load(&self) -> String {
        if self.cells.is_atomic { format!("atomicLoad(&{})", self.cell) } else { self.cell.clone() }
    }

    /// The number in a cell that holds `contents`.
    fn decode(&self, contents: &str) -> String {
        match &self.shift {
            _ if self.ty == self.cells.ty => contents.to_owned(),
            None => from_bits(self.ty, contents),
            Some(shift) => {
                let bits =
                    cast(self.cells.ty, self.ty.unsigned(), &format!("({contents} >> {shift})"));
                from_bits(self.ty, &bits)
            }
        }
    }

    /// A cell that holds `value`, and zeros beside it.
    fn encode(&self, value: &str) -> String {
        match &self.shift {
            _ if self.ty == self.cells.ty => value.to_owned(),
            None => to_bits(self.ty, value),
            Some(shift) => {
                let bits = cast(self.ty.unsigned(), self.cells.ty, &to_bits(self.ty, value));
                format!("({bits} << {shift})")
            }
        }
    }

    /// The bits of `contents` that must flip for the cell to hold `value`.
    fn change(&self, contents: &str, value: &str) -> Option<String> {
        let ones = constant(Constant::integer(self.cells.ty, self.ty.unsigned().range().1));
        Some(format!(
            "(({contents} ^ {}) & ({ones} << {}))",
            self.encode(value),
            self.shift.as_ref()?
        ))
    }
}

impl Writer<'_> {
    /// A binding has less than 4 GiB, and the access is in bounds, so its offset fits a `u32`.
    fn place(&self, address: Address, ty: Scalar) -> Place {
        let cells = self.memory.cells[&address.buffer];
        let (size, is_part) = (cells.ty.bytes(), ty.bytes() < cells.ty.bytes());
        let plus = |text: String, more: usize| {
            if more == 0 { text } else { format!("({text} + {more}u)") }
        };
        let base = match address.base.known() {
            Some(base) => format!("{}u", base as u32),
            None => format!("u32({})", bare(&self.operand(address.base))),
        };
        let start = self.start_field(address.buffer);
        let base = match &start {
            Some(start) => format!("(launch.{start} + {base})"),
            None => base,
        };
        let bytes = plus(base.clone(), address.offset);
        let (index, shift) = match (address.base.known(), self.products.get(&address.base)) {
            (Some(base), _) if start.is_none() => {
                // The compiler refuses a fixed index that is out of bounds, though no thread gets there.
                let last = self.shared_len(address.buffer).unwrap_or(1 << 30) - 1;
                let at = (base as usize).wrapping_add(address.offset);
                (format!("{}u", (at / size).min(last)), format!("{}u", at % size * 8))
            }
            _ if is_part || !address.offset.is_multiple_of(size) => {
                (format!("{bytes} / {size}u"), format!("({bytes} % {size}u * 8u)"))
            }
            (_, Some((index, stride)))
                if start.is_none()
                    && stride.is_multiple_of(size)
                    && *stride <= u32::MAX as usize =>
            {
                let times =
                    if *stride == size { String::new() } else { format!(" * {}u", stride / size) };
                (plus(format!("u32({}){times}", bare(index)), address.offset / size), String::new())
            }
            _ => (plus(format!("{base} / {size}u"), address.offset / size), String::new()),
        };
        let (array, index) = (self.array_name(address.buffer), bare(&index));
        let (element, component) = match cells.width {
            1 => (format!("{array}[{index}]"), String::new()),
            width => (format!("{array}[({index}) / {width}u]"), format!("[({index}) % {width}u]")),
        };
        Place {
            cell: format!("{element}{component}"),
            element,
            cells,
            ty,
            shift: is_part.then_some(shift),
        }
    }

    /// The two halves of a number, if it spans two cells.
    fn halves(&self, address: Address, ty: Scalar) -> Option<[Place; 2]> {
        let half =
            |more| self.place(Address { offset: address.offset + more, ..address }, Scalar::U32);
        (ty.bytes() > self.memory.cells[&address.buffer].ty.bytes()).then(|| [0, 4].map(half))
    }

    pub(super) fn read(&self, address: Address, ty: Scalar) -> String {
        if let Some([low, high]) = self.halves(address, ty) {
            return from_bits(ty, &format!("join({}, {})", low.load(), high.load()));
        }
        let place = self.place(address, ty);
        place.decode(&place.load())
    }

    pub(super) fn write(&mut self, address: Address, value: Operand) {
        let (ty, value) = (self.module.type_of(value), self.operand(value));
        if let Some([low, high]) = self.halves(address, ty) {
            self.store(&low, &format!("lower({})", to_bits(ty, &value)));
            self.store(&high, &format!("upper({})", to_bits(ty, &value)));
        } else {
            self.store(&self.place(address, ty), &value);
        }
    }

    /// Whether an access is to one whole vector of its array.
    pub(super) fn fills_vector(&self, wide: &Wide) -> bool {
        wide.stmts.len() == self.memory.cells[&wide.address.buffer].width
    }

    pub(super) fn access_vector(&mut self, wide: &Wide) {
        let (Place { element, cells, .. }, ids) = (self.place(wide.address, wide.ty), wide.read());
        if ids.is_empty() {
            return self.line(format!(
                "{element} = {}({});",
                cells.name(),
                self.list(&wide.written())
            ));
        }
        let vector = format!("vector{}", self.count());
        self.line(format!("let {vector} = {element};"));
        (0..).zip(ids).for_each(|(at, id)| self.bind(id, &format!("{vector}[{at}]")));
    }

    fn store(&mut self, place: &Place, value: &str) {
        let (cell, whole) = (&place.cell, place.encode(value));
        match place.change(&place.load(), value) {
            Some(_) if place.cells.is_contended => _ = self.update(place, value),
            Some(change) => self.line(format!("atomicXor(&{cell}, {});", bare(&change))),
            None if place.cells.is_atomic => {
                self.line(format!("atomicStore(&{cell}, {});", bare(&whole)))
            }
            None => self.line(format!("{cell} = {};", bare(&whole))),
        }
    }

    /// Writes a loop of compare-and-swap that stores `new`, which may use `old`. Returns that.
    fn update(&mut self, place: &Place, new: &str) -> String {
        let seen = format!("seen{}", self.count());
        let old = place.decode(&seen);
        let next = place
            .change(&seen, new)
            .map_or(place.encode(new), |change| format!("{seen} ^ {change}"));
        self.line(format!("var {seen} = {};", place.load()));
        self.source.open("loop");
        self.line(format!("let old = {};", bare(&old)));
        self.line(format!("let next = {};", bare(&next)));
        self.line(format!("if next == {seen} {{ break; }}"));
        self.line(format!("let found = atomicCompareExchangeWeak(&{}, {seen}, next);", place.cell));
        self.line("if found.exchanged { break; }");
        self.line(format!("{seen} = found.old_value;"));
        self.source.close();
        old
    }

    /// Adds or subtracts a float that fills a cell. The thread takes the sum out, and puts it back with its term.
    /// Whatever another has left there meanwhile becomes its next term. So threads that meet join their terms,
    /// where all but one would repeat a compare-and-swap. An empty cell holds -0, which changes no sum.
    fn add_by_exchange(&mut self, place: &Place, op: BinaryOp, value: &str) {
        let Place { cell, cells, ty, .. } = place;
        let empty = constant(Constant::integer(cells.ty, 1 << (ty.bits() - 1)));
        let sum = format!("sum{}", self.count());
        let take = place.decode(&format!("atomicExchange(&{cell}, {empty})"));
        self.line(format!("let {sum}_taken = {};", bare(&take)));
        let first = self.binary(op, *ty, &format!("{sum}_taken"), value);
        self.line(format!("var {sum} = {};", bare(&first)));
        self.source.open("loop");
        self.line(format!("let found = atomicExchange(&{cell}, {});", bare(&place.encode(&sum))));
        self.line(format!("if found == {empty} {{ break; }}"));
        self.line(format!("let taken = {};", bare(&take)));
        let next = self.binary(BinaryOp::Add, *ty, "taken", &place.decode("found"));
        self.line(format!("{sum} = {};", bare(&next)));
        self.source.close();
    }

    /// The result, and whether the access has yet to be made by evaluating that.
    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        ty: Scalar,
        address: Address,
        operands: &[Operand],
    ) -> (String, bool) {
        let place = self.place(address, ty);
        let Some(value) = operands.last().map(|operand| self.operand(*operand)) else {
            return (self.read(address, ty), true);
        };
        let (is_own, is_whole) = (place.cells.ty == ty, place.shift.is_none());
        let adds = is_own || is_whole && !ty.is_float();
        let (function, is_native, binary) = match op {
            AtomicOp::Store => {
                self.store(&place, &value);
                return (value, false);
            }
            AtomicOp::Swap => ("atomicExchange", is_whole, None),
            AtomicOp::Add => ("atomicAdd", adds, Some(BinaryOp::Add)),
            AtomicOp::Sub => ("atomicSub", adds, Some(BinaryOp::Sub)),
            AtomicOp::Min => ("atomicMin", is_own, Some(BinaryOp::Min)),
            AtomicOp::Max => ("atomicMax", is_own, Some(BinaryOp::Max)),
            AtomicOp::And => ("atomicAnd", is_whole, Some(BinaryOp::And)),
            AtomicOp::Or => ("atomicOr", is_whole, Some(BinaryOp::Or)),
            AtomicOp::Xor => ("atomicXor", is_whole, Some(BinaryOp::Xor)),
            _ => ("", false, None),
        };
        if is_native {
            let call = format!("{function}(&{}, {})", place.cell, bare(&place.encode(&value)));
            return (place.decode(&call), true);
        }
        if place.cells.only_sums {
            self.add_by_exchange(&place, binary.unwrap_or(BinaryOp::Add), &value);
            return (value, false);
        }
        let [zero, one] = [0, 1].map(|n| constant(Constant::integer(ty, n)));
        let new = match (op, binary) {
            (_, Some(op)) => self.binary(op, ty, "old", &value),
            (AtomicOp::Increment, _) => format!("select(old + {one}, {zero}, old >= {value})"),
            (AtomicOp::Decrement, _) => {
                format!("select(old - {one}, {value}, old == {zero} || old > {value})")
            }
            (AtomicOp::CompareAndSwap, _) => {
                let expected = to_bits(ty, &self.operand(operands[0]));
                format!("select(old, {value}, {} == {expected})", to_bits(ty, "old"))
            }
            _ => value,
        };
        (self.update(&place, &new), false)
    }
}

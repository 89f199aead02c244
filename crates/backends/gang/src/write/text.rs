//! The instructions of one LLVM function, as text.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use vicugna_ir::{Constant, Scalar};

/// Tells LLVM that the first target of a branch is the usual one.
pub const LIKELY: &str = "!prof !0";
pub const METADATA: &str = "!0 = !{!\"branch_weights\", i32 2000, i32 1}";

/// A scalar, or a vector of so many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: Option<usize>,
}

impl Type {
    /// As many of another scalar.
    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// How the names of intrinsics spell it.
    pub fn suffix(self) -> String {
        let kind = if self.scalar.is_float() { 'f' } else { 'i' };
        let lanes = self.lanes.map(|lanes| format!("v{lanes}")).unwrap_or_default();
        format!("{lanes}{kind}{}", self.scalar.bits())
    }

    pub fn bytes(self) -> usize {
        self.scalar.bytes() * self.lanes.unwrap_or(1)
    }

    /// This many of the scalar that LLVM calls `name`.
    pub fn spelled_with(self, name: &str) -> String {
        self.lanes.map_or(name.to_owned(), |lanes| format!("<{lanes} x {name}>"))
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, lanes: None }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self.scalar {
            Scalar::F32 => self.spelled_with("float"),
            Scalar::F64 => self.spelled_with("double"),
            integer => self.spelled_with(&format!("i{}", integer.bits())),
        })
    }
}

/// A value of LLVM's. It is displayed with its type.
#[derive(Clone, Debug)]
pub struct Register {
    pub ty: Type,
    pub name: String,
}

impl Register {
    pub fn constant(constant: Constant) -> Self {
        let ty = Type::from(constant.ty());
        let name = match ty.scalar {
            Scalar::F32 | Scalar::F64 => {
                format!("bitcast (i{} {} to {ty})", ty.scalar.bits(), constant.bits())
            }
            _ => constant.bits().to_string(),
        };
        Self { ty, name }
    }

    pub fn integer(scalar: Scalar, value: impl TryInto<i128>) -> Self {
        Self::constant(Constant::integer(scalar, value.try_into().unwrap_or(0)))
    }

    /// A constant vector.
    pub fn vector(scalar: Scalar, values: impl IntoIterator<Item = i128>) -> Self {
        let values: Vec<_> =
            values.into_iter().map(|value| Self::integer(scalar, value).to_string()).collect();
        Self {
            ty: Type { scalar, lanes: Some(values.len()) },
            name: format!("<{}>", values.join(", ")),
        }
    }

    pub fn zero(ty: Type) -> Self {
        Self { ty, name: "zeroinitializer".to_owned() }
    }

    /// The same bits as an integer of the same size, with or without a sign.
    pub fn read_as(&self, scalar: Scalar) -> Self {
        Self { ty: self.ty.of(scalar), name: self.name.clone() }
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

/// A function's body. Pointers and labels are their names.
#[derive(Default)]
pub struct Text {
    /// What runs before all else, wherever the function then starts.
    pub prologue: String,
    pub body: String,
    pub declarations: BTreeSet<String>,
    names: usize,
}

impl Text {
    pub fn line(&mut self, line: impl Display) {
        writeln!(self.body, "  {line}").expect("writing to a string");
    }

    /// Appends an instruction, and gives the name of its result.
    pub fn named(&mut self, instruction: impl Display) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    pub fn emit(&mut self, ty: Type, instruction: impl Display) -> Register {
        Register { ty, name: self.named(instruction) }
    }

    /// Has `write` append to the prologue.
    pub fn in_prologue<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.body, &mut self.prologue);
        let written = write(self);
        std::mem::swap(&mut self.body, &mut self.prologue);
        written
    }

    pub fn labels<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| {
            self.names += 1;
            format!("b{}", self.names)
        })
    }

    /// Starts the block of this label, to which the code before it falls through.
    pub fn start(&mut self, label: &str) {
        self.line(format_args!("br label %{label}\n{label}:"));
    }

    /// Ends a block. What follows before the next label is unreachable.
    pub fn end_with(&mut self, terminator: impl Display) {
        let [unreachable] = self.labels();
        self.line(format_args!("{terminator}\n{unreachable}:"));
    }

    pub fn jump(&mut self, label: &str) {
        self.end_with(format_args!("br label %{label}"));
    }

    /// Goes on if `condition` holds, and else jumps.
    pub fn jump_unless(&mut self, condition: &Register, label: &str) {
        let [next] = self.labels();
        self.line(format_args!("br {condition}, label %{next}, label %{label}\n{next}:"));
    }

    /// Jumps if `condition` holds, as it nearly always does.
    pub fn jump_usually(&mut self, condition: &Register, label: &str) {
        let [next] = self.labels();
        self.line(format_args!("br {condition}, label %{label}, label %{next}, {LIKELY}\n{next}:"));
    }

    /// The text of a call, which is declared too. Each argument is its type, a space and its name.
    pub fn call(
        &mut self,
        result: impl Display,
        function: &str,
        arguments: &[(String, &str)],
    ) -> String {
        let types: Vec<_> = arguments.iter().map(|argument| argument.0.as_str()).collect();
        let values: Vec<_> = arguments.iter().map(|(ty, name)| format!("{ty} {name}")).collect();
        self.declarations.insert(format!("declare {result} @{function}({})", types.join(", ")));
        format!("call {result} @{function}({})", values.join(", "))
    }

    /// Calls an intrinsic whose name ends with the type `named_by`.
    pub fn intrinsic_of(
        &mut self,
        result: Type,
        name: &str,
        named_by: Type,
        arguments: &[&Register],
    ) -> Register {
        let arguments: Vec<_> =
            arguments.iter().map(|it| (it.ty.to_string(), it.name.as_str())).collect();
        let call = self.call(result, &format!("llvm.{name}.{}", named_by.suffix()), &arguments);
        self.emit(result, call)
    }

    /// Calls an intrinsic that gives the type of its first argument.
    pub fn intrinsic(&mut self, name: &str, arguments: &[&Register]) -> Register {
        self.intrinsic_of(arguments[0].ty, name, arguments[0].ty, arguments)
    }

    /// A scalar in as many lanes as `like` has.
    pub fn splat(&mut self, scalar: &Register, like: Type) -> Register {
        let ty = like.of(scalar.ty.scalar);
        let Some(lanes) = ty.lanes else { return scalar.clone() };
        let first = self.named(format_args!("insertelement {ty} poison, {scalar}, i64 0"));
        self.emit(
            ty,
            format_args!(
                "shufflevector {ty} {first}, {ty} poison, <{lanes} x i32> zeroinitializer"
            ),
        )
    }

    /// A number in every lane of a type.
    pub fn number(&mut self, ty: Type, value: i128) -> Register {
        self.splat(&Register::integer(ty.scalar, value), ty)
    }

    pub fn shuffle(
        &mut self,
        vector: &Register,
        lanes: impl IntoIterator<Item = usize>,
    ) -> Register {
        let lanes = Register::vector(Scalar::U32, lanes.into_iter().map(|lane| lane as i128));
        let zeros = Register::zero(vector.ty);
        self.emit(
            lanes.ty.of(vector.ty.scalar),
            format_args!("shufflevector {vector}, {zeros}, {lanes}"),
        )
    }

    pub fn extract(&mut self, vector: &Register, lane: &Register) -> Register {
        self.emit(vector.ty.scalar.into(), format_args!("extractelement {vector}, {lane}"))
    }

    /// An instruction whose operands and result have one type.
    pub fn op(&mut self, instruction: &str, a: &Register, b: &Register) -> Register {
        self.emit(a.ty, format_args!("{instruction} {a}, {}", b.name))
    }

    pub fn op_number(&mut self, instruction: &str, a: &Register, number: i128) -> Register {
        let b = self.number(a.ty, number);
        self.op(instruction, a, &b)
    }

    pub fn not(&mut self, a: &Register) -> Register {
        self.op_number("xor", a, -1)
    }

    pub fn compare(&mut self, predicate: &str, a: &Register, b: &Register) -> Register {
        let instruction = if a.ty.scalar.is_float() { "fcmp" } else { "icmp" };
        self.emit(a.ty.of(Scalar::Bool), format_args!("{instruction} {predicate} {a}, {}", b.name))
    }

    pub fn convert(&mut self, instruction: &str, a: &Register, to: Scalar) -> Register {
        self.emit(a.ty.of(to), format_args!("{instruction} {a} to {}", a.ty.of(to)))
    }

    pub fn select(&mut self, condition: &Register, a: &Register, b: &Register) -> Register {
        self.emit(a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    /// A `u64` with a bit for each lane of a mask.
    pub fn bits(&mut self, mask: &Register) -> Register {
        let lanes = mask.ty.lanes.unwrap_or(1);
        let packed = self.named(format_args!("bitcast {mask} to i{lanes}"));
        let instruction = if lanes == 64 { "bitcast" } else { "zext" };
        self.emit(Scalar::U64.into(), format_args!("{instruction} i{lanes} {packed} to i64"))
    }

    pub fn any(&mut self, mask: &Register) -> Register {
        self.intrinsic_of(Scalar::Bool.into(), "vector.reduce.or", mask.ty, &[mask])
    }

    pub fn none(&mut self, mask: &Register) -> Register {
        let any = self.any(mask);
        self.not(&any)
    }

    /// A place on the stack, which starts as zeros.
    pub fn local(&mut self, ty: Type) -> String {
        self.in_prologue(|text| {
            let pointer = text.named(format_args!("alloca {ty}, align 64"));
            text.store(&Register::zero(ty), &pointer);
            pointer
        })
    }

    /// The pointer so many bytes on. For a vector of offsets it is a vector of pointers.
    pub fn offset(&mut self, pointer: &str, bytes: &Register) -> String {
        self.named(format_args!("getelementptr i8, ptr {pointer}, {bytes}"))
    }

    pub fn offset_by(&mut self, pointer: &str, bytes: usize) -> String {
        self.offset(pointer, &Register::integer(Scalar::U64, bytes))
    }

    pub fn load(&mut self, ty: Type, pointer: &str) -> Register {
        self.emit(ty, format_args!("load {ty}, ptr {pointer}, align {}", ty.scalar.bytes()))
    }

    pub fn store(&mut self, value: &Register, pointer: &str) {
        self.line(format_args!("store {value}, ptr {pointer}, align {}", value.ty.scalar.bytes()));
    }
}

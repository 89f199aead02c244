//! The formulas as data, for code that is generated at run time.
//!
//! A formula is recorded by running it on registers that hold the number of a step in place of a value.

use std::cell::RefCell;

use super::Function;
use crate::register::sealed::Sealed;
use crate::{FloatRegister, Floats, MaskRegister, Precision, Register};

/// What a step does. The bitwise ones take floats or conditions, and give the same.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "named after the methods of registers")]
pub enum Operation {
    /// The function's first or second argument.
    Argument(usize),
    /// A number, which the formula's precision holds exactly.
    Number(f64),
    Truth(bool),
    Add,
    Sub,
    Mul,
    Div,
    MulAdd,
    Sqrt,
    Floor,
    Ceil,
    RoundTiesEven,
    And,
    Or,
    Xor,
    ShiftLeft(u32),
    ShiftRight(u32),
    Equals,
    LessThan,
    AtMost,
    /// Takes a condition, the value where it holds, and the value elsewhere.
    Select,
}

/// An operation, and the earlier steps that it takes.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "named above")]
pub struct Step {
    pub operation: Operation,
    pub inputs: Vec<usize>,
}

/// A function as steps without branches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formula {
    /// Each takes only earlier ones.
    pub steps: Vec<Step>,
    /// The step that gives the function's value.
    pub result: usize,
    /// The step that tells for which rare arguments that value is wrong. Those need [`Math::apply`](super::Math::apply).
    pub outside: Option<usize>,
}

thread_local! {
    static RECORDING: RefCell<Formula> = RefCell::default();
}

impl Formula {
    /// The formula of a function in the precision `T`.
    pub fn of<T: Precision + Default>(function: Function) -> Self {
        let [first, second] =
            [0, 1].map(|index| Floats(Number::<T>::new(Operation::Argument(index), &[])));
        let result = function.on_lanes(first, second).0.step();
        Self { result, ..RECORDING.take() }
    }
}

fn record(operation: Operation, inputs: &[usize]) -> usize {
    RECORDING.with_borrow_mut(|formula| {
        formula.steps.push(Step { operation, inputs: inputs.to_vec() });
        formula.steps.len() - 1
    })
}

/// It holds its step as a `T`, since a register must be laid out as its lanes.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Number<T>(T);

impl<T: Precision> Number<T> {
    fn new(operation: Operation, inputs: &[usize]) -> Self {
        Self(T::of(record(operation, inputs) as f64))
    }

    fn step(self) -> usize {
        self.0.into() as usize
    }
}

#[derive(Clone, Copy)]
struct Condition(usize);

impl Condition {
    fn new(operation: Operation, inputs: &[usize]) -> Self {
        Self(record(operation, inputs))
    }

    fn step(self) -> usize {
        self.0
    }
}

impl<T> Sealed for Number<T> {}
impl Sealed for Condition {}

macro_rules! recorded {
    ($($method:ident($($other:ident),*) -> $out:ty = $operation:ident;)*) => {$(
        fn $method(self $(, $other: Self)*) -> $out {
            <$out>::new(Operation::$operation, &[self.step() $(, $other.step())*])
        }
    )*};
}

impl MaskRegister for Condition {
    const LANES: usize = 1;

    recorded! {
        and(other) -> Self = And;
        or(other) -> Self = Or;
        xor(other) -> Self = Xor;
    }

    fn splat(value: bool) -> Self {
        Self::new(Operation::Truth(value), &[])
    }

    /// A formula branches only once, at its end, to find the arguments that it does not serve.
    fn any(self) -> bool {
        let earlier = RECORDING.with_borrow_mut(|formula| formula.outside.replace(self.0));
        assert!(earlier.is_none(), "a formula has one branch");
        false
    }

    fn bits(self) -> u32 {
        self.any().into()
    }
}

impl<T: Precision + Default> Register for Number<T> {
    type Scalar = T;
    type Mask = Condition;

    recorded! {
        add(other) -> Self = Add;
        sub(other) -> Self = Sub;
        mul(other) -> Self = Mul;
        eq(other) -> Condition = Equals;
        lt(other) -> Condition = LessThan;
        le(other) -> Condition = AtMost;
    }

    fn splat(value: T) -> Self {
        Self::new(Operation::Number(value.into()), &[])
    }

    fn select(self, other: Self, mask: Condition) -> Self {
        Self::new(Operation::Select, &[mask.step(), self.step(), other.step()])
    }
}

impl<T: Precision + Default> FloatRegister for Number<T> {
    const FUSED: bool = true;

    recorded! {
        div(other) -> Self = Div;
        mul_add(factor, term) -> Self = MulAdd;
        sqrt() -> Self = Sqrt;
        floor() -> Self = Floor;
        ceil() -> Self = Ceil;
        round_ties_even() -> Self = RoundTiesEven;
        and(other) -> Self = And;
        or(other) -> Self = Or;
        xor(other) -> Self = Xor;
    }

    fn shl(self, bits: u32) -> Self {
        Self::new(Operation::ShiftLeft(bits), &[self.step()])
    }

    fn shr(self, bits: u32) -> Self {
        Self::new(Operation::ShiftRight(bits), &[self.step()])
    }
}

//! One thread, from where it stands to its end or its next collective operation.

use std::io::Write;

use vicugna_ir::{
    Collective, Constant, Expr, Location, Operand, Position, Scalar, Stmt, ValueId, VariableId,
    fold,
};

use crate::Finding;
use crate::block::Launch;
use crate::memory::Memory;
use crate::program::{Instruction, Program};
use crate::races::Actor;

/// A collective operation at which a thread waits.
#[derive(Clone, Copy)]
pub struct Wait<'a> {
    pub op: Collective,
    pub operands: &'a [Operand],
    pub result: ValueId,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub enum State<'a> {
    Ready,
    Waiting(Wait<'a>),
    Ended,
    /// It has failed. The threads that wait for it never go on.
    Stopped,
}

pub struct Thread<'a> {
    program: &'a Program,
    pub actor: Actor,
    pub state: State<'a>,
    /// The next instruction.
    pub next: usize,
    /// The bits of the values, and then of the variables.
    words: Vec<u64>,
}

impl<'a> Thread<'a> {
    pub fn new(program: &'a Program, actor: Actor, mut words: Vec<u64>) -> Self {
        words.resize(program.starts[program.starts.len() - 1], 0);
        Self { program, actor, state: State::Ready, next: 0, words }
    }

    /// Gives up the thread's storage, for the next to use.
    pub fn take_words(&mut self) -> Vec<u64> {
        std::mem::take(&mut self.words)
    }

    #[inline]
    pub fn get(&self, operand: Operand) -> Constant {
        match operand {
            Operand::Constant(constant) => constant,
            Operand::Value(id) => {
                Constant::from_bits(self.program.module.values[id.0].ty, self.words[id.0])
            }
        }
    }

    /// Ends a wait, with the operation's result.
    pub fn release(&mut self, wait: Wait<'_>, result: u64) {
        self.words[wait.result.0] = result;
        self.state = State::Ready;
    }

    pub fn run(&mut self, launch: &Launch<'_>, memory: &mut Memory<'_>) -> Result<(), Finding> {
        while let Some(instruction) = self.program.code.get(self.next) {
            self.next += 1;
            match instruction {
                Instruction::Jump(target) => self.next = *target,
                Instruction::JumpUnless(condition, target) if self.get(*condition).bits() == 0 => {
                    self.next = *target
                }
                Instruction::JumpUnless(..) => {}
                Instruction::Do(Stmt::Let(result, Expr::Collective(op, operands, location))) => {
                    self.state = State::Waiting(Wait {
                        op: *op,
                        operands,
                        result: *result,
                        location: *location,
                    });
                    return Ok(());
                }
                Instruction::Do(stmt) => self.execute(stmt, launch, memory)?,
            }
        }
        self.state = State::Ended;
        Ok(())
    }

    #[inline]
    fn execute(
        &mut self,
        stmt: &Stmt,
        launch: &Launch<'_>,
        memory: &mut Memory<'_>,
    ) -> Result<(), Finding> {
        let module = &self.program.module;
        match stmt {
            Stmt::Let(id, expr) => {
                self.words[id.0] = self.evaluate(expr, module.values[id.0].ty, launch, memory)?
            }
            Stmt::Store(variable, index, value) => {
                let slot = self.slot(*variable, *index);
                self.words[slot] = self.get(*value).bits();
            }
            Stmt::Write(address, value) => {
                memory.write(&self.actor, address, self.get(address.base), self.get(*value))?
            }
            Stmt::Fence(fence) => memory.history.fence(&self.actor, *fence),
            Stmt::Print(site, values) | Stmt::Fail(site, values) => {
                let words: Vec<_> = values.iter().map(|value| self.get(*value).bits()).collect();
                if let Stmt::Fail(..) = stmt {
                    return Err(Finding::Failure(*site, words));
                }
                let text = module.sites[*site].message.text(&words);
                // A closed output is no fault of the kernel.
                let _ = std::io::stdout().write_all(text.as_bytes());
            }
            Stmt::Prefetch(_) => {}
            Stmt::If(..) | Stmt::Block(..) | Stmt::Loop(_) | Stmt::Break(_) => {
                unreachable!("it became jumps")
            }
        }
        Ok(())
    }

    fn slot(&self, variable: VariableId, index: Operand) -> usize {
        self.program.starts[variable.0] + self.get(index).bits() as usize
    }

    #[inline]
    fn evaluate(
        &self,
        expr: &Expr,
        ty: Scalar,
        launch: &Launch<'_>,
        memory: &mut Memory<'_>,
    ) -> Result<u64, Finding> {
        let all = |operands: &[Operand]| {
            [0, 1, 2].map(|i| operands.get(i).map_or(false.into(), |a| self.get(*a)))
        };
        let result = match expr {
            Expr::Param(id) => Constant::from_bits(ty, launch.words[id.0]),
            Expr::Position(position) => self.position(*position, launch).into(),
            Expr::Unary(op, a) => fold::unary(*op, self.get(*a), ty),
            Expr::Binary(op, a, b) => {
                fold::binary(*op, self.get(*a), self.get(*b)).expect("divisions are checked first")
            }
            Expr::Math(function, operands) => fold::math(*function, &all(operands)),
            Expr::Cast(a) => fold::cast(self.get(*a), ty),
            Expr::Select(condition, a, b) => {
                self.get(if self.get(*condition).bits() != 0 { *a } else { *b })
            }
            Expr::Table(id, index) => {
                self.program.module.tables[*id][self.get(*index).bits() as usize]
            }
            Expr::Load(variable, index) => return Ok(self.words[self.slot(*variable, *index)]),
            Expr::Read(address) => memory.read(&self.actor, address, self.get(address.base), ty)?,
            Expr::Atomic(op, address, operands) => memory.atomic(
                &self.actor,
                *op,
                address,
                self.get(address.base),
                ty,
                &all(operands),
            )?,
            Expr::Collective(..) => unreachable!("the thread waits instead"),
            Expr::Element(_) => unreachable!("the program has lowered it"),
        };
        Ok(result.bits())
    }

    fn position(&self, position: Position, launch: &Launch<'_>) -> usize {
        let grid = launch.grid;
        match position {
            Position::Blocks(axis) => grid.blocks.0[axis],
            Position::Block(axis) => grid.blocks.unflatten(self.actor.block)[axis],
            Position::Threads(axis) => grid.threads.0[axis],
            Position::Thread(axis) => grid.threads.unflatten(self.actor.thread)[axis],
            Position::Elements => grid.elements,
            Position::WarpSize => launch.warp_size,
            Position::DynamicSharedBytes => grid.shared_bytes,
        }
    }
}

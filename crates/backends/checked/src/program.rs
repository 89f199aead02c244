//! A module as a flat list of instructions, so that a thread can stop anywhere and go on later.

use std::collections::HashMap;

use vicugna_ir::{Label, Module, Operand, Stmt, ValidModule, pass};

pub enum Instruction {
    /// A statement without control flow, or a failure.
    Do(Stmt),
    Jump(usize),
    JumpUnless(Operand, usize),
}

/// A kernel that is ready to interpret.
pub struct Program {
    pub(crate) name: &'static str,
    pub(crate) module: Module,
    pub(crate) code: Vec<Instruction>,
    /// Where each variable starts among a thread's words, after its values; and their total.
    pub(crate) starts: Vec<usize>,
}

impl Program {
    pub(crate) fn new(name: &'static str, module: &ValidModule) -> Self {
        let mut module = Module::clone(module);
        pass::lower_elements(&mut module, true, &|_| true);
        let mut code = Vec::new();
        flatten(&module.body, &mut code, &mut HashMap::new());
        let mut starts = vec![module.values.len()];
        for variable in &module.variables {
            starts.push(starts[starts.len() - 1] + variable.len);
        }
        Self { name, module, code, starts }
    }
}

/// `breaks` holds the jumps to the end of each block that is open.
fn flatten(body: &[Stmt], code: &mut Vec<Instruction>, breaks: &mut HashMap<Label, Vec<usize>>) {
    let placeholder = |code: &mut Vec<Instruction>| {
        code.push(Instruction::Jump(0));
        code.len() - 1
    };
    for stmt in body {
        match stmt {
            Stmt::If(condition, then, otherwise) => {
                let test = placeholder(code);
                flatten(then, code, breaks);
                let skip = placeholder(code);
                code[test] = Instruction::JumpUnless(*condition, code.len());
                flatten(otherwise, code, breaks);
                code[skip] = Instruction::Jump(code.len());
            }
            Stmt::Block(label, body) => {
                flatten(body, code, breaks);
                for jump in breaks.remove(label).unwrap_or_default() {
                    code[jump] = Instruction::Jump(code.len());
                }
            }
            Stmt::Loop(body) => {
                let start = code.len();
                flatten(body, code, breaks);
                code.push(Instruction::Jump(start));
            }
            Stmt::Break(label) => breaks.entry(*label).or_default().push(placeholder(code)),
            stmt => code.push(Instruction::Do(stmt.clone())),
        }
    }
}

//! Runs a case in every way, and compares the outcomes.

use anyhow::{Context, Result, bail, ensure};
use vicugna_checked::{Finding, interpret};
use vicugna_gang::{Failure, Gang, Launch, Llvm, Source, Unsuited};
use vicugna_ir::pass::{self, Assumptions, Rounds, Sizes, Unrolls};
use vicugna_ir::{
    BinaryOp, Constant, Expr, Label, LaunchConstants, Module, Operand, Scalar, Shape, Stmt,
    ValidModule, ValueId, ValueInfo, has,
};
use vicugna_simd::{Level, Supported};

use crate::Case;
use crate::memory::Memory;

/// What became of a case on which all agree.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// Whether some thread fails.
    pub fails: bool,
    /// The number of instruction sets for which it ran in gangs.
    pub gangs: usize,
    /// The number of those with more than one lane.
    pub wide_gangs: usize,
}

/// What the interpreter makes of a module.
struct Outcome {
    /// The first failure of each thread that has one.
    failures: Vec<Finding>,
    memory: Memory,
}

/// Compares the passes for GPUs with the interpreter, and with `llvm` the gangs too.
pub fn compare(case: &Case, llvm: Option<&Llvm>) -> Result<Summary> {
    let expected = run(case, &case.module, &LaunchConstants::default());
    let misuse = expected.failures.iter().find(|finding| matches!(finding, Finding::Misuse(..)));
    ensure!(misuse.is_none(), "the generated kernel is at fault: {misuse:?}");
    let (module, constants) = LaunchConstants::extract(&case.module);
    let words = constants.complete(&expected.memory.words);
    let shaped = module.knowing(Shape::of(&module).known(&words));
    for rounds in possible_rounds(case, constants.longest_loop(&words)) {
        for module in [&module, &shaped] {
            compare_for_gpus(case, &expected, module, &constants, rounds).with_context(|| {
                format!("after the passes for GPUs, with {rounds:?} and {:?}", module.known)
            })?;
        }
    }

    let mut summary = Summary { fails: !expected.failures.is_empty(), ..Summary::default() };
    let Some(llvm) = llvm else { return Ok(summary) };
    let source = Source::new(&case.module)?;
    for level in Supported::all().map(Supported::level) {
        let width = compare_gangs(case, &expected, &source, llvm, level)
            .with_context(|| format!("in gangs for {}", level.name()))?;
        summary.gangs += usize::from(width.is_some());
        summary.wide_gangs += usize::from(width > Some(1));
    }
    Ok(summary)
}

fn run(case: &Case, module: &ValidModule, constants: &LaunchConstants) -> Outcome {
    let memory = Memory::new(case);
    let words = &constants.complete(&memory.words);
    let launch = vicugna_checked::Launch {
        grid: &case.grid,
        warp_size: case.warp_size,
        words,
        excuses_ended: true,
    };
    // SAFETY: a generated kernel checks each access against the length of a buffer in `memory`.
    let failures = unsafe { interpret(module, &launch) };
    Outcome { failures, memory }
}

/// All that may be assumed of the loops over elements.
fn possible_rounds(case: &Case, longest_loop: u64) -> Vec<Rounds> {
    if !has(&case.module.body, &|stmt| matches!(stmt, Stmt::Let(_, Expr::Element(_)))) {
        return vec![Rounds::Any];
    }
    let threads: usize = case.grid.blocks.0.iter().chain(&case.grid.threads.0).product();
    match Rounds::of(threads as u64, case.grid.elements as u64, longest_loop) {
        Rounds::One => vec![Rounds::One, Rounds::Any, Rounds::Many],
        _ => vec![Rounds::Any, Rounds::Many],
    }
}

/// `module` and `constants` are what [`LaunchConstants::extract`] gives.
fn compare_for_gpus(
    case: &Case,
    expected: &Outcome,
    module: &ValidModule,
    constants: &LaunchConstants,
    rounds: Rounds,
) -> Result<()> {
    let words = constants.complete(&expected.memory.words);
    let assumptions = Assumptions {
        threads: case.grid.threads.0,
        warp_size: case.warp_size,
        has_one_axis: matches!(case.grid.blocks.0, [1, 1, _]),
        has_runs: case.grid.elements > 1,
        sizes: Sizes {
            large_params: constants.large_params(&words),
            has_large_grid: case.grid.element_count() >= Some(pass::SMALL as usize),
            rounds,
        },
        folds_math: true,
    };
    let unrolls = if case.is_parallel { Unrolls::Short } else { Unrolls::Counted };
    let found =
        run(case, &ValidModule::new(pass::for_gpus(module, &assumptions, unrolls))?, constants);
    let count = found.failures.len().max(expected.failures.len());
    for index in 0..count {
        let [found, wanted] = [&found, expected].map(|outcome| outcome.failures.get(index));
        ensure!(found == wanted, "failure {index} is {found:?}, not {wanted:?}");
    }
    match count {
        0 => found.memory.check_against(&expected.memory, case),
        _ => found.memory.check_sentinels(case),
    }
}

/// Gives the number of lanes, unless the instruction set has no gangs.
fn compare_gangs(
    case: &Case,
    expected: &Outcome,
    source: &Source,
    llvm: &Llvm,
    level: Level,
) -> Result<Option<usize>> {
    let &Case { grid, warp_size, is_covering, is_parallel, has_large_buffer, .. } = case;
    let launch = Launch { grid, warp_size, level, is_covering, is_parallel, has_large_buffer };
    let memory = Memory::new(case);
    let (mut variant, words) = source.prepare(&launch, &memory.words);
    if case.is_as_if_large {
        variant = source.as_if_large(variant, &words);
    }
    let gang = match source.write(variant) {
        Err(Unsuited::Portable) => return Ok(None),
        code => Gang::compile(llvm, code?)?,
    };
    // SAFETY: `prepare` gave the words and the variant for this grid, the CPU has the instruction set,
    // and the buffers are those of `memory`.
    match unsafe { gang.run(&grid, &words, 0..grid.blocks.0.iter().product()) } {
        Ok(()) => match expected.failures.first() {
            None => memory.check_against(&expected.memory, case)?,
            Some(failure) => bail!("nothing fails, though {failure:?} should"),
        },
        Err(Failure::Kernel(site, words)) => {
            let element = site.element.and(words.last().copied());
            let failure = Finding::Failure(site.location.line as usize, words);
            let is_first_of_element = |element| fails_in_element(case, element, &failure);
            let first = expected.failures.first();
            ensure!(
                expected.failures.contains(&failure)
                    || first.is_some() && element.is_some_and(is_first_of_element),
                "no thread has {failure:?}; the first has {first:?}"
            );
            memory.check_sentinels(case)?;
        }
        Err(other) => bail!("{other:?}"),
    }
    Ok(Some(gang.width()))
}

/// Whether `failure` happens if those of all other elements only end their rounds. A gang runs several
/// elements of a thread at once, so a later one may fail first.
fn fails_in_element(case: &Case, element: u64, failure: &Finding) -> bool {
    let mut module = Module::clone(&case.module);
    excuse_other_elements(&mut module.body, &mut module.values, element, None);
    let module = ValidModule::new(module).expect("the new blocks hide no value");
    run(case, &module, &LaunchConstants::default()).failures.contains(failure)
}

/// `round` tells whether the current round of a loop over elements is that of `element`.
fn excuse_other_elements(
    body: &mut [Stmt],
    values: &mut Vec<ValueInfo>,
    element: u64,
    round: Option<ValueId>,
) {
    let label_of = |round: ValueId| Label(round.0 + (1 << 20));
    for stmt in body {
        match (&mut *stmt, round) {
            (Stmt::Loop(body), _) if let Stmt::Let(index, Expr::Element(_)) = body[0] => {
                let round = ValueId(values.len());
                values.push(ValueInfo { ty: Scalar::Bool, ..values[index.0].clone() });
                let wanted = Constant::from_bits(Scalar::U64, element).into();
                let test = Expr::Binary(BinaryOp::Eq, Operand::Value(index), wanted);
                let mut rest = body.split_off(1);
                excuse_other_elements(&mut rest, values, element, Some(round));
                body.extend([Stmt::Let(round, test), Stmt::Block(label_of(round), rest)]);
            }
            (Stmt::Fail(..), Some(round)) => {
                let skip = Stmt::Break(label_of(round));
                *stmt = Stmt::If(Operand::Value(round), vec![stmt.clone()], vec![skip]);
            }
            (other, _) => {
                for inner in other.bodies_mut() {
                    excuse_other_elements(inner, values, element, round);
                }
            }
        }
    }
}

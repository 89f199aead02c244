//! What a failed kernel does to its outputs.

use vicugna::prelude::*;
use vicugna::{Error, Queue};

use super::{add, increment};
use crate::case::{Outcome, fault, holds, same, sibling};

pub fn poisoned_outputs<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (first, second) = (sibling(queue)?, sibling(queue)?);
    let (short, mut failed, mut derived) =
        (queue.upload(&[1])?, queue.upload(&[0; 4])?, queue.upload(&[0; 4])?);
    first.enqueue(WorkDiv::covering(4), add::task(&short, &mut failed))?;
    second.enqueue(WorkDiv::covering(4), add::task(&failed, &mut derived))?;
    let waited = second.wait();
    holds(matches!(waited, Err(Error::Poisoned(_))), waited)?;
    fault(&first, Ok(()))?;
    first.wait()?;

    for buffer in [&failed, &derived, &failed] {
        let read = queue.download(buffer);
        holds(
            matches!(&read, Err(error @ Error::Poisoned(_)) if error.to_string().contains("`add`")),
            read,
        )?;
    }
    same(queue.download(&short)?, [1])?;
    second.zero(&mut failed)?;
    first.enqueue(WorkDiv::covering(4), increment::task(&mut failed))?;
    second.copy(&failed, &mut derived)?;
    same(queue.download(&derived)?, [1; 4])
}

/// Several launches fail between two waits, and the ones among them that did not are unharmed.
pub fn every_failure_poisons<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (other, source) = (sibling(queue)?, queue.upload(&[1; 3])?);
    let mut targets = Vec::new();
    for len in [3, 100_000, 2, 5, 3] {
        let mut target = queue.upload(&vec![0; len])?;
        other.enqueue(WorkDiv::covering(len), add::task(&source, &mut target))?;
        targets.push(target);
    }
    fault(&other, Ok(()))?;
    let is_valid: Vec<_> = targets.iter().map(|target| queue.download(target).is_ok()).collect();
    same(is_valid, [true, false, true, false, true])
}

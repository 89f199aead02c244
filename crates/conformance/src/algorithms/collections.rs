//! Chains over each kind of collection.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, HostJagged, HostSoa, List, Queue, SoaBuffer};

use crate::case::{Outcome, fault, holds, same};

/// Six zipped operands, a captured table, and a target on the host.
pub fn many_operands<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (a, b): (Vec<u32>, Vec<u8>) = (0..99).map(|i| (i * i, i as u8 % 3)).unzip();
    let (c, table, step) = (queue.upload(&a)?, &queue.upload(&[5u32, 7, 11])?, 2u32);
    let mix = closure!([table: View<u32>, step: u32] |a: u32, b: u8, c: u32, d: usize, e: u8, f: u32, old: u32| -> u32 {
        a * table[usize::from(b)] + c * step + d as u32 + u32::from(e) + f + old
    });
    let chain = || queue.iter(&a).zip(&b).zip(&c).zip(1..100).zip(&b).zip(&c);
    let mut target = vec![1u32; 99];
    chain().update(&mut target, mix)?;
    chain().with_work_div(WorkDiv::new(2, 3, 5)).update(&mut target, mix)?;
    chain().with_work_div(WorkDiv::covering(0)).update(&mut target, mix)?;
    queue.update(&mut target, closure!(|x: u32| -> u32 { x / 3 }))?;
    same(target, (0..99).map(|i| i * i * ([5, 7, 11][i as usize % 3] + 3) + i + 1 + i % 3))
}

pub fn lane_maps<B: Backend>(queue: &Queue<B>) -> Outcome {
    for len in [0, 1, 37, 4097] {
        let (x, scale): (Vec<f32>, _) = ((0..len).map(|i| (i % 100) as f32).collect(), 3.0f32);
        let f = closure!([scale: f32] lanes |x: f32, y: f32| -> f32 { (x * y * Lanes::splat(1.0)).sqrt() * scale });
        let found: Buffer<f32, B> = queue.iter(&x).zip(&x).map_lanes(f).collect()?;
        same(queue.download(&found)?, x.iter().map(|x| 3.0 * x))?;
        same([queue.iter(&x).zip(&x).map_lanes(f).sum()?], [3.0 * x.iter().sum::<f32>()])?;
    }
    Ok(())
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Soa)]
struct Hit {
    layer: u8,
    charge: f32,
}

pub fn soa_chains<B: Backend>(queue: &Queue<B>) -> Outcome {
    let hits: Vec<_> = (0..1000).map(|i| Hit { layer: (i % 7) as u8, charge: i as f32 }).collect();
    let all = queue.to_device(HostSoa::from_slice(queue.device(), &hits)?)?;
    let mut inner: SoaBuffer<Hit, B> =
        queue.iter(&all).filter(closure!(|hit: Hit| -> bool { hit.layer < 2 })).collect()?;
    queue.update(
        &mut inner,
        closure!(|hit: Hit| -> Hit { Hit { charge: hit.charge * 2.0, ..hit } }),
    )?;
    let charges: Vec<_> =
        queue.iter(&inner).map(closure!(|hit: Hit| -> f32 { hit.charge })).collect()?;
    same(charges, hits.iter().filter(|hit| hit.layer < 2).map(|hit| hit.charge * 2.0))
}

pub fn jagged_chains<B: Backend>(queue: &Queue<B>) -> Outcome {
    let lengths: Vec<u32> =
        (0..107).map(|row| if row / 32 == 1 { 0 } else { row * 7 % 11 }).collect();
    let mut host = HostJagged::with_lengths(queue.device(), &lengths)?;
    for (row, &len) in lengths.iter().enumerate() {
        let mut lists = host.write()?;
        (0..len as usize).try_for_each(|k| lists.set(row, k, k as f32))?;
    }
    let mut lists = queue.to_device(host)?;
    queue
        .iter(0..107)
        .update(&mut lists, closure!(|row: usize, x: f32| -> f32 { x + row as f32 }))?;
    let rows = || (0..).zip(&lengths).map(|(row, &len)| (0..len).map(move |k| (row + k) as f32));
    same(queue.rows(&lists).lengths().collect::<Vec<_>>()?, rows().map(Iterator::count))?;
    let add = closure!(|total: f32, x: f32| -> f32 { total + x });
    same(
        queue.rows(&lists).fold(0.5f32, add).collect::<Vec<_>>()?,
        rows().map(|row| row.sum::<f32>() + 0.5),
    )?;
    let large = closure!(|x: f32| -> Option<u32> { (x > 9.0).then_some(x as u32) });
    let found: Vec<_> = queue.rows(&lists).flatten().filter_map(large).collect()?;
    same(found, rows().flatten().filter(|&x| x > 9.0).map(|x| x as u32))
}

pub fn mismatched_lengths<B: Backend>(queue: &Queue<B>) -> Outcome {
    let (add, three) = (closure!(|x: u32, y: u32| -> u32 { x + y }), [1u32, 2, 3]);
    let refused = queue.iter(&three).zip(&[1u32, 2]).map(add).sum();
    holds(matches!(refused, Err(Error::LengthMismatch(3, 2))), &refused)?;
    let refused = queue.iter(&three).write(&mut Buffer::zeroed(queue.device(), 4)?);
    holds(matches!(refused, Err(Error::LengthMismatch(3, 4))), &refused)?;

    // Only the device knows the length of a list.
    let odd: List<u32, B> =
        queue.iter(&three).filter(closure!(|x: u32| -> bool { x != 2 })).collect()?;
    same([queue.iter(&odd).zip(&[10u32, 20]).map(add).sum()?], [34])?;
    let failure = fault(queue, queue.iter(&odd).zip(&three).map(add).sum().map(drop))?;
    holds(failure.message.starts_with("cannot pair 2 elements with 3"), failure)
}

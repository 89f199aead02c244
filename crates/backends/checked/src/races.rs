//! Finds data races.
//!
//! Two accesses to one place race if they come from different threads, one writes, one is not
//! atomic, and nothing orders them. Writes of the same value, as to a flag, do not race.
//!
//! A barrier orders a block, and a warp barrier a warp. A fence after the first access orders it
//! before the second if that one's thread has done an atomic operation since. A barrier lets one
//! thread do either for its block. Which location the atomic used is not checked.

use std::collections::HashMap;
use std::fmt;
use std::mem::discriminant;

use vicugna_ir::{Buffer, Fence, Location};

/// A thread, and how many barriers it has passed.
#[derive(Clone, Copy)]
pub struct Actor {
    pub block: usize,
    pub warp: usize,
    pub thread: usize,
    pub barriers: u64,
    pub warp_barriers: u64,
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "thread {} of block {}", self.thread, self.block)
    }
}

impl Actor {
    /// Whether barriers or the program's order put this before `later`.
    fn precedes(&self, later: &Self) -> bool {
        let is_warp_synced = self.warp == later.warp && self.warp_barriers < later.warp_barriers;
        self.block == later.block
            && (self.thread == later.thread || self.barriers < later.barriers || is_warp_synced)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Read,
    Write(u64),
    AtomicRead,
    AtomicWrite,
}

impl Kind {
    fn conflicts_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Read | Self::AtomicRead, Self::Read | Self::AtomicRead) => false,
            (Self::AtomicRead | Self::AtomicWrite, Self::AtomicRead | Self::AtomicWrite) => false,
            (Self::Write(a), Self::Write(b)) => a != b,
            _ => true,
        }
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write(_) => "writes",
            Self::AtomicRead => "atomically reads",
            Self::AtomicWrite => "atomically changes",
        }
    }
}

#[derive(Clone, Copy)]
struct Access {
    actor: Actor,
    kind: Kind,
    location: Location,
    time: u64,
}

/// The accesses that a later one could race with.
#[derive(Default)]
pub struct History {
    time: u64,
    global: HashMap<(Buffer, usize), Vec<Access>>,
    shared: HashMap<(Buffer, usize), Vec<Access>>,
    /// The fences of each block, with their times.
    fences: HashMap<usize, Vec<(Actor, Fence, u64)>>,
    /// The last atomic operation of each thread of the current block, with its time.
    atomics: HashMap<usize, (Actor, u64)>,
    /// The time of the last one that it has replaced, and that a barrier followed.
    acquired: u64,
}

impl History {
    pub fn start_block(&mut self) {
        self.shared.clear();
        self.atomics.clear();
        self.acquired = 0;
    }

    pub fn fence(&mut self, actor: &Actor, fence: Fence) {
        self.time += 1;
        self.fences.entry(actor.block).or_default().push((*actor, fence, self.time));
    }

    fn is_ordered(&self, earlier: &Access, actor: &Actor) -> bool {
        let is_acquired = |since: u64| {
            self.acquired > since
                || self.atomics.values().any(|(by, time)| *time > since && by.precedes(actor))
        };
        let publishes = |&(by, fence, time): &(Actor, Fence, u64)| {
            let reaches = fence == Fence::Device || by.block == actor.block;
            reaches && time > earlier.time && earlier.actor.precedes(&by) && is_acquired(time)
        };
        earlier.actor.precedes(actor)
            || self.fences.get(&earlier.actor.block).is_some_and(|all| all.iter().any(publishes))
    }

    /// Records an access, or describes the race that it is part of.
    pub fn access(
        &mut self,
        actor: &Actor,
        place: (Buffer, usize),
        kind: Kind,
        location: Location,
    ) -> Option<String> {
        self.time += 1;
        let is_global = matches!(place.0, Buffer::Param(_));
        let past = if is_global { &self.global } else { &self.shared }.get(&place);
        let races = |earlier: &&Access| {
            earlier.kind.conflicts_with(kind) && !self.is_ordered(earlier, actor)
        };
        if let Some(Access { actor: other, kind: other_kind, location, .. }) =
            past.into_iter().flatten().find(races)
        {
            let (verb, other_verb) = (kind.verb(), other_kind.verb());
            return Some(format!(
                "{actor} {verb} it here, and {other} {other_verb} it at {location}, with no barrier between"
            ));
        }
        if matches!(kind, Kind::AtomicRead | Kind::AtomicWrite)
            && let Some((earlier, time)) = self.atomics.insert(actor.thread, (*actor, self.time))
            && earlier.barriers < actor.barriers
        {
            self.acquired = self.acquired.max(time);
        }

        // An access stands in for earlier ones of its kind that are ordered before it. Of the rest,
        // a few are enough: a later access that races with some almost always races with the first
        // or with one of the last.
        let past =
            if is_global { &mut self.global } else { &mut self.shared }.entry(place).or_default();
        let is_alike = |earlier: &Access| discriminant(&earlier.kind) == discriminant(&kind);
        past.retain(|earlier| {
            !(is_alike(earlier) && (earlier.actor.precedes(actor) || earlier.kind != kind))
        });
        let mut alike = (0..past.len()).filter(|&index| is_alike(&past[index]));
        if let (Some(second), Some(_)) = (alike.nth(1), alike.next()) {
            past.remove(second);
        }
        past.push(Access { actor: *actor, kind, location, time: self.time });
        None
    }
}

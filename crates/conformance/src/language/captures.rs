//! What a closure captures, and how.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::Outcome;

/// It is not `Copy`.
#[device]
struct State {
    x: u32,
}

#[device]
impl State {
    fn into_x(self) -> u32 {
        self.x
    }
}

#[device]
struct Both {
    state: State,
    count: u32,
}

pub fn consuming_closures<B: Backend>(queue: &Queue<B>) -> Outcome {
    #[device]
    fn whole(x: u32) -> u32 {
        let mut state = State { x };
        let take = || {
            let own = state;
            own.x
        };
        state = State { x: 20 };
        take() + state.x
    }
    #[device]
    fn one_field(x: u32) -> u32 {
        let mut both = Both { state: State { x }, count: 3 };
        let take = || both.state.into_x();
        both.state = State { x: 20 };
        both.count += 1;
        take() + 100 * both.state.x + 10_000 * both.count
    }
    #[device]
    fn only_borrowed(x: u32) -> u32 {
        let mut state = State { x };
        let mut double = || state.x *= 2;
        double();
        double();
        state.into_x()
    }
    #[device]
    fn all(x: u32) -> [u32; 3] {
        [whole(x), one_field(x), only_borrowed(x)]
    }
    as_on_host!(queue, all: u32 => [u32; 3], [1, 7])
}

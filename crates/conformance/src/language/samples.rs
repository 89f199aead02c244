//! Inputs for functions that are compared with the host, and a digest of their results.

use vicugna::prelude::*;

pub type Input = [u32; 8];

/// Mostly small numbers, so that lengths, ties and empty ranges all occur.
pub fn inputs() -> Vec<Input> {
    let mut random = Philox::new(17, 0);
    let bounds = [2.0, 4.0, 9.0, 40.0].into_iter().cycle().take(96);
    bounds.map(|bound| [(); 8].map(|()| (random.uniform::<f32>() * bound) as u32)).collect()
}

/// A hash of some numbers and of their order.
#[device]
#[derive(Default)]
pub struct Digest(pub u32);

#[device]
impl Digest {
    pub fn add(&mut self, number: u32) {
        self.0 = (self.0 ^ number).wrapping_mul(0x0100_0193).wrapping_add(1);
    }

    pub fn add_all(&mut self, numbers: impl IntoIterator<Item = u32>) {
        numbers.into_iter().for_each(|number| self.add(number));
        self.add(u32::MAX);
    }

    pub fn add_slice(&mut self, numbers: &[u32]) {
        self.add_all(numbers.iter().copied());
    }

    pub fn add_option(&mut self, number: Option<u32>) {
        self.add(number.map_or(0, |number| number.wrapping_add(1)));
    }

    pub fn add_index(&mut self, index: Option<usize>) {
        self.add_option(index.map(|index| index as u32));
    }
}

/// Defines a case for each function from an [`Input`] to a digest's number.
macro_rules! compared_with_host {
    ($($case:ident: $function:path),* $(,)?) => {$(
        pub fn $case<B: Backend>(queue: &vicugna::Queue<B>) -> crate::case::Outcome {
            as_on_host!(queue, $function: super::samples::Input => u32, super::samples::inputs())
        }
    )*};
}

pub(super) use compared_with_host;

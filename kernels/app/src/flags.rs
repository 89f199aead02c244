//! Flags and their values.

use std::ops::RangeInclusive;

use clap::{Args, Parser, ValueEnum, value_parser};
use vicugna::{
    Backend, BackendKind, Device, DeviceOptions, Error, Feature, Platform, ValidModule, emit,
};

/// Where a program runs.
#[derive(Args, Debug)]
pub struct Placement {
    /// A backend that `vicugna ls` lists, or auto for the best GPU, else all CPU cores
    #[arg(long, default_value = "auto")]
    pub backend: String,
    /// The backend's device
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub device: usize,
    /// Threads of a parallel CPU backend [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub nthreads: Option<u16>,
}

impl Placement {
    /// The backend, for a program that computes in the float `F`.
    pub fn kind<F>(&self) -> Result<BackendKind, Error> {
        let is_double = size_of::<F>() == size_of::<f64>();
        BackendKind::named(&self.backend, if is_double { &[Feature::Float64] } else { &[] })
    }

    /// The device. If the user left the choice to `program`, it says what it chose.
    pub fn open<B: Backend>(&self, program: &str) -> Result<Device<B>, Error> {
        let threads = self.nthreads.and_then(|threads| usize::from(threads).try_into().ok());
        let options = DeviceOptions { threads, ..DeviceOptions::default() };
        let device = Platform::<B>::device_with(self.device, &options)?;
        if self.backend.eq_ignore_ascii_case("auto") {
            crate::note(program, format_args!("using {device:?}"));
        }
        Ok(device)
    }
}

/// The type of a program's numbers.
#[derive(Clone, Copy, Debug, ValueEnum)]
#[expect(missing_docs, reason = "the names of types")]
pub enum Precision {
    F32,
    F64,
}

impl Precision {
    /// The name of the type.
    pub fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }
}

/// How a report is printed.
#[derive(Clone, Copy, Debug, ValueEnum)]
#[expect(missing_docs, reason = "the names of formats")]
pub enum Format {
    Text,
    Json,
}

/// What `--emit` prints.
#[derive(Clone, Copy, Debug, ValueEnum)]
#[expect(missing_docs, reason = "the names of languages")]
pub enum Language {
    Cuda,
    Hip,
    Wgsl,
}

impl Language {
    /// The source of a kernel.
    pub fn write(self, kernel: &ValidModule) -> String {
        match self {
            Self::Cuda => emit::cuda(kernel),
            Self::Hip => emit::hip(kernel, 64),
            Self::Wgsl => emit::wgsl(kernel),
        }
    }
}

/// The options for these flags, which are separated by spaces.
pub fn parse<P: Parser>(flags: &str) -> Result<P, clap::Error> {
    P::try_parse_from([""].into_iter().chain(flags.split_whitespace()))
}

/// Parses a number in a range.
pub fn number_in(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

/// Parses `N` numbers in a range, separated by commas.
pub fn vector_within<const N: usize>(
    range: RangeInclusive<f64>,
) -> impl Fn(&str) -> Result<[f64; N], String> + Clone {
    move |text| {
        let all: Vec<_> =
            text.split(',').map(number_in(range.clone())).collect::<Result<_, _>>()?;
        all.try_into().map_err(|_| format!("expected {N} numbers, separated by commas"))
    }
}

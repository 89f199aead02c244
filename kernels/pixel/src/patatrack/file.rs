//! Little-endian numbers in a file, and errors that name it.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

/// A file that cannot be read or written, or whose contents make no sense.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    problem: String,
}

impl FileError {
    pub(super) fn new(path: &Path, problem: impl Display) -> Self {
        Self { path: path.into(), problem: problem.to_string() }
    }

    pub(super) fn unreadable(path: &Path, cause: std::io::Error) -> Self {
        Self::new(path, format_args!("cannot read it: {cause}"))
    }
}

/// Returns an error about the file unless the condition holds.
macro_rules! require {
    ($file:expr, $condition:expr, $($problem:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($file.error(format_args!($($problem)+)));
        }
    };
}
pub(super) use require;

/// A whole file, which is taken apart from its start.
pub struct Reader {
    path: PathBuf,
    bytes: Vec<u8>,
    position: usize,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let bytes = fs::read(path).map_err(|cause| FileError::unreadable(path, cause))?;
        Ok(Self { path: path.into(), bytes, position: 0 })
    }

    pub fn error(&self, problem: impl Display) -> FileError {
        FileError::new(&self.path, problem)
    }

    /// The number of bytes that are not yet taken.
    pub fn remaining(&self) -> usize {
        self.bytes.len() - self.position
    }

    pub fn bytes(&mut self, count: usize) -> Result<&[u8], FileError> {
        require!(
            self,
            count <= self.remaining(),
            "it has {} bytes, but needs at least {}; is it cut short?",
            self.bytes.len(),
            self.position.saturating_add(count)
        );
        self.position += count;
        Ok(&self.bytes[self.position - count..self.position])
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], FileError> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N)?);
        Ok(array)
    }

    pub fn u32(&mut self) -> Result<u32, FileError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u32s(&mut self, count: usize) -> Result<Vec<u32>, FileError> {
        let (numbers, _) = self.bytes(count.saturating_mul(4))?.as_chunks();
        Ok(numbers.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// Floats that describe a detector. None of those is NaN, or anywhere near 10,000.
    pub fn f32s<const N: usize>(&mut self) -> Result<[f32; N], FileError> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            let position = self.position;
            *number = f32::from_le_bytes(self.array()?);
            require!(
                self,
                number.abs() < 1e4,
                "the number at byte {position} is {number:e}, which no detector has"
            );
        }
        Ok(numbers)
    }

    /// Checks that every byte has been taken.
    pub fn finish(&self) -> Result<(), FileError> {
        require!(
            self,
            self.remaining() == 0,
            "it has {} bytes, but its contents end after {}; is it another kind of file?",
            self.bytes.len(),
            self.position
        );
        Ok(())
    }
}

/// The bytes of a file that is being put together.
#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn bytes(&mut self, bytes: impl IntoIterator<Item = u8>) {
        self.0.extend(bytes);
    }

    pub fn zeros(&mut self, count: usize) {
        self.0.resize(self.0.len() + count, 0);
    }

    pub fn u32s(&mut self, numbers: impl IntoIterator<Item = u32>) {
        self.bytes(numbers.into_iter().flat_map(u32::to_le_bytes));
    }

    pub fn f32s(&mut self, numbers: impl IntoIterator<Item = f32>) {
        self.bytes(numbers.into_iter().flat_map(f32::to_le_bytes));
    }
}

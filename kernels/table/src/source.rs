//! Where text comes from: a file or standard input, unpacked and decoded.

use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::path::{is_dash, is_gzipped};

/// What a [`Reader`](crate::Reader) needs of its input.
pub(crate) trait Source: Read + Debug + Send + Sync {}

impl<T: Read + Debug + Send + Sync> Source for T {}

/// Opens a file, or standard input for `-`, as a stream of valid UTF-8.
///
/// A file whose name ends in `.gz` is unpacked. The text is UTF-8, or UTF-16 if a byte-order mark
/// says so. Bytes that are not valid become U+FFFD.
pub fn open_text(path: &Path) -> io::Result<impl Read + Debug + Send + Sync + use<>> {
    let bytes: Box<dyn Source> = if is_dash(path) {
        Box::new(io::stdin())
    } else if is_gzipped(path) {
        Box::new(MultiGzDecoder::new(File::open(path)?))
    } else {
        Box::new(File::open(path)?)
    };
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(bytes, vec![0; 1 << 16])
}

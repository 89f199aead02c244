//! Where written bytes go: a file that is replaced at the end, or a stream.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::path::{descriptor, folder_of, follow_links, is_gzipped, is_standard_output};

/// A target, with the compression that its name asks for.
#[derive(Debug)]
pub(crate) enum Output {
    Plain(Target),
    Gzipped(Box<GzEncoder<Target>>),
}

impl Output {
    pub fn open(path: &Path) -> io::Result<Self> {
        let target = Target::open(path)?;
        Ok(match is_gzipped(path) {
            true => Self::Gzipped(Box::new(GzEncoder::new(target, Compression::default()))),
            false => Self::Plain(target),
        })
    }

    /// Completes the output, and puts a file in its place.
    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Plain(target) => target.commit(),
            Self::Gzipped(encoder) => encoder.finish()?.commit(),
        }
    }

    fn stream(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(target) => target,
            Self::Gzipped(encoder) => encoder,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream().flush()
    }
}

#[derive(Debug)]
pub(crate) enum Target {
    /// A regular file. `draft` has no name, so the system deletes it however the process ends.
    Replace { draft: File, destination: PathBuf },
    /// A device, a pipe or an open file descriptor.
    Direct(File),
    /// The process's own handle. Opening `/dev/stdout` anew would give a second offset in a
    /// redirected file.
    Stdout(io::Stdout),
}

impl Target {
    fn open(path: &Path) -> io::Result<Self> {
        if is_standard_output(path) {
            return Ok(Self::Stdout(io::stdout()));
        }
        let destination = follow_links(path);
        match fs::metadata(path) {
            Ok(old) if !old.is_file() || descriptor(&destination).is_some() => {
                File::options().append(true).open(path).map(Self::Direct)
            }
            // A rename needs no permission on the file, and would defeat its protection.
            Ok(old) if old.permissions().readonly() => {
                Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"))
            }
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ if path.to_string_lossy().ends_with(std::path::is_separator) => {
                Err(ErrorKind::IsADirectory.into())
            }
            _ => {
                let destination = std::path::absolute(destination)?;
                let draft = tempfile::tempfile_in(folder_of(&destination))?;
                Ok(Self::Replace { draft, destination })
            }
        }
    }

    fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        let Self::Replace { mut draft, destination } = self else { return Ok(()) };
        // An `AtomicWriteFile` has a hidden name on some file systems, such as NFS. So it exists
        // only for this copy, and not for the whole run.
        let mut file = AtomicWriteFile::open(destination)?;
        draft.rewind()?;
        io::copy(&mut draft, file.as_file_mut())?;
        drop(draft);
        file.commit()
    }

    fn stream(&mut self) -> &mut dyn Write {
        match self {
            Self::Replace { draft: file, .. } | Self::Direct(file) => file,
            Self::Stdout(stdout) => stdout,
        }
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream().flush()
    }
}

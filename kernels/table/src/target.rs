//! Where written bytes go: a temporary file that later takes the target's name, or a stream.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Linux's own limit on a chain of symbolic links.
const MAX_LINKS: usize = 40;

#[derive(Debug)]
pub(crate) enum Target {
    /// Dropping `temporary` deletes it.
    Replace {
        file: File,
        temporary: TempPath,
        destination: PathBuf,
    },
    Direct(File),
    /// Opening `/dev/stdout` anew would give it an offset of its own in a redirected file, and what
    /// the program prints would overwrite the table.
    Stdout(io::Stdout),
}

impl Target {
    pub fn open(path: &Path) -> io::Result<Self> {
        let direct = || File::options().append(true).open(path).map(Self::Direct);
        // `canonicalize` would fail on a link to a new file, and see through `/dev/stdout`.
        let mut destination = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let folder = folder_of(&destination).canonicalize()?;
            if folder == Path::new("/dev/fd") || folder.starts_with("/proc") {
                let own = Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == folder);
                let stdout = own && destination.ends_with("1");
                return if stdout { Ok(Self::Stdout(io::stdout())) } else { direct() };
            }
            match fs::read_link(&destination) {
                Ok(link) => destination = folder.join(link),
                Err(_) => break,
            }
        }
        match fs::metadata(path) {
            Ok(old) if !old.is_file() => direct(),
            // A rename needs no permission on the file, and would defeat its protection.
            Ok(old) if old.permissions().readonly() => {
                Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
            }
            Ok(old) => Self::beside(destination, Some(old.permissions())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Self::beside(destination, None)
            }
            Err(error) => Err(error),
        }
    }

    fn beside(destination: PathBuf, permissions: Option<fs::Permissions>) -> io::Result<Self> {
        // `create_new` follows the umask, where `tempfile`'s own files are private.
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".vicugna-")
            .suffix(".part")
            .make_in(folder_of(&destination), |path| File::create_new(path))?
            .into_parts();
        if let Some(permissions) = permissions {
            file.set_permissions(permissions)?;
        }
        Ok(Self::Replace { file, temporary, destination })
    }

    /// Gives the written file its name.
    pub fn commit(self) -> io::Result<()> {
        if let Self::Replace { file, temporary, destination } = self {
            // Otherwise a crash could leave the name on a file whose data never reached the disk.
            file.sync_all()?;
            drop(file);
            temporary.persist(destination)?;
        }
        Ok(())
    }

    fn stream(&mut self) -> &mut dyn Write {
        match self {
            Self::Replace { file, .. } | Self::Direct(file) => file,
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

fn folder_of(absolute: &Path) -> &Path {
    absolute.parent().unwrap_or(absolute)
}

//! Compiled kernels and tunings, kept between processes.
//!
//! An entry is named by the hash of its key. It holds a hash of its key and its data, and then the
//! data. It appears whole or not at all, and any trouble with the folder only costs time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use blake3::{Hash, OUT_LEN};

const EXTENSION: &str = "vicugna-kernel";
const MAX_BYTES: u64 = 256 << 20;

/// A folder of what is slow to find out, which forgets the least recently used.
#[derive(Debug)]
pub struct DiskCache {
    folder: Option<PathBuf>,
    max_bytes: u64,
}

impl DiskCache {
    /// The one in `VICUGNA_CACHE_DIR`, or else in the user's cache folder. An empty value means none.
    pub fn of_user() -> Self {
        let chosen = std::env::var_os("VICUGNA_CACHE_DIR").map(PathBuf::from);
        let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("vicugna")));
        Self { folder: folder.filter(|path| !path.as_os_str().is_empty()), max_bytes: MAX_BYTES }
    }

    /// A part of a key, for what depends on the program's kernels. They may change whenever it is built.
    pub fn this_build() -> String {
        let built = std::env::current_exe().and_then(|path| path.metadata()?.modified());
        format!("built {:?}", built.ok())
    }

    /// What `make` gives. `key` holds all on which that depends.
    pub fn get_or_make<E>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        if let Some(data) = self.get(key) {
            return Ok(data);
        }
        make().inspect(|data| self.put(key, data))
    }

    /// What has been stored under a key.
    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let key = blake3::hash(key.as_bytes());
        let path = entry(self.folder.as_ref()?, &key);
        let data = load(&path, &key)?;
        // Windows sets a time only through a handle that can write.
        let file = File::options().write(true).open(&path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        Some(data)
    }

    /// Stores data under a key, if it can.
    pub fn put(&self, key: &str, data: &[u8]) {
        if let Some(folder) = &self.folder {
            let key = blake3::hash(key.as_bytes());
            let _ = store(folder, &key, data).and_then(|()| trim(folder, self.max_bytes));
        }
    }
}

fn entry(folder: &Path, key: &Hash) -> PathBuf {
    folder.join(format!("{key}.{EXTENSION}"))
}

fn load(path: &Path, key: &Hash) -> Option<Vec<u8>> {
    let entry = fs::read(path).ok()?;
    let (sum, data) = entry.split_first_chunk::<OUT_LEN>()?;
    (blake3::keyed_hash(key.as_bytes(), data) == *sum).then(|| data.to_vec())
}

fn store(folder: &Path, key: &Hash, data: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // With the extension, so that what a killed process leaves is trimmed too.
    let suffix = format!(".{EXTENSION}");
    // The usual permissions of a new file, and not a temporary one's, so that users can share a folder.
    let mut file =
        tempfile::Builder::new().suffix(&suffix).make_in(folder, |path| File::create_new(path))?;
    file.write_all(blake3::keyed_hash(key.as_bytes(), data).as_bytes())?;
    file.write_all(data)?;
    Ok(file.persist(entry(folder, key)).map(drop)?)
}

fn trim(folder: &Path, max_bytes: u64) -> io::Result<()> {
    let describe = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), path))
    };
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let ours = paths.filter(|path| path.extension().is_some_and(|found| found == EXTENSION));
    let mut entries: Vec<_> = ours.filter_map(describe).collect();
    entries.sort();
    let mut total = 0;
    for (_, bytes, path) in entries.iter().rev() {
        total += bytes;
        if total > max_bytes {
            // Another process may have been faster.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache(folder: &Path) -> DiskCache {
        DiskCache { folder: Some(folder.to_owned()), max_bytes: 2 * (100 + OUT_LEN as u64) }
    }

    /// The first byte that comes back, where a miss makes 100 of `fresh`.
    fn get(cache: &DiskCache, key: &str, fresh: u8) -> u8 {
        let data = cache.get_or_make(key, || Ok::<_, ()>(vec![fresh; 100])).unwrap();
        assert_eq!(data, [data[0]; 100]);
        data[0]
    }

    fn entry(folder: &Path, key: &str) -> PathBuf {
        super::entry(folder, &blake3::hash(key.as_bytes()))
    }

    #[test]
    fn a_damaged_or_misplaced_entry_is_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, path) = (cache(folder.path()), entry(folder.path(), "a"));
        assert_eq!([get(&cache, "a", 1), get(&cache, "b", 2), get(&cache, "a", 3)], [1, 2, 1]);
        let (whole, other) =
            (fs::read(&path).unwrap(), fs::read(entry(folder.path(), "b")).unwrap());
        let flipped = [&whole[..131], &[9]].concat();
        for (damaged, fresh) in [&[], &whole[..50], &flipped, &other].into_iter().zip(10..) {
            fs::write(&path, damaged).unwrap();
            assert_eq!([get(&cache, "a", fresh), get(&cache, "a", 0)], [fresh; 2]);
        }
    }

    #[test]
    fn the_least_recently_used_entry_goes_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, notes) = (cache(folder.path()), folder.path().join("notes.txt"));
        fs::write(&notes, [0; 1000]).unwrap();
        for (key, age) in [("a", 20), ("b", 10)] {
            get(&cache, key, 1);
            let file = File::options().write(true).open(entry(folder.path(), key)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        assert_eq!(["a", "c", "a", "b"].map(|key| get(&cache, key, 2)), [1, 2, 1, 2]);
        assert!(notes.exists());
    }

    #[test]
    fn an_entry_has_the_permissions_of_any_new_file() {
        let folder = tempfile::tempdir().unwrap();
        get(&cache(folder.path()), "a", 1);
        let plain = File::create(folder.path().join("plain")).unwrap().metadata().unwrap();
        assert_eq!(
            entry(folder.path(), "a").metadata().unwrap().permissions(),
            plain.permissions()
        );
    }

    #[test]
    fn a_folder_that_cannot_be_made_does_no_harm() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = cache(&file.path().join("below"));
        assert_eq!([get(&cache, "a", 1), get(&cache, "a", 2)], [1, 2]);
    }

    #[test]
    fn writers_that_race_leave_whole_entries() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for key in (0..5u8).cycle().take(200) {
                        assert_eq!(get(&cache(folder.path()), &key.to_string(), key), key);
                    }
                });
            }
        });
    }
}

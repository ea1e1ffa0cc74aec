//! Keeps on disk what has been built from a module while a program runs.
//!
//! A file has a checksum, its whole key and what was built, so its name need not be unique. It
//! appears whole, by a rename. Every failure is a miss, and those that were used longest ago go first.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hasher};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;
use std::{env, io, process};

const MAX_BYTES: u64 = 256 << 20;
/// Only files with this are ever removed.
const EXTENSION: &str = "offload-cl";

/// A folder of up to 256 MiB, which any number of processes may use at once.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

impl Cache {
    /// The folder that an environment variable names, or else `name` in the user's cache. With `0` there is none.
    pub fn from_env(variable: &str, name: &str) -> Option<Self> {
        let folder = match env::var_os(variable).filter(|setting| !setting.is_empty()) {
            Some(setting) if setting == "0" => return None,
            Some(setting) => setting.into(),
            None => xdg::BaseDirectories::with_prefix("offload").get_cache_file(name)?,
        };
        Some(Self { folder, max_bytes: MAX_BYTES })
    }

    fn path(&self, key: &[u8]) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        hasher.write(key);
        self.folder.join(format!("{:016x}.{EXTENSION}", hasher.finish()))
    }

    /// What was put under a key, if it is still there and whole.
    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        let path = self.path(key);
        let bytes = fs::read(&path).ok()?;
        let (checksum, rest) = bytes.split_first_chunk()?;
        let binary = rest.strip_prefix(&key.len().to_le_bytes())?.strip_prefix(key)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(rest) {
            return None;
        }
        _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(binary.into())
    }

    /// Keeps `binary`, and removes the least recently used if the folder is then too large.
    pub fn put(&self, key: &[u8], binary: &[u8]) -> io::Result<()> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        // The files are code that this user's programs will run.
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let rest = [&key.len().to_le_bytes(), key, binary].concat();
        // One that an interrupted run has left is counted, and removed in its turn.
        let name = format!("new-{}-{}.{EXTENSION}", process::id(), WRITES.fetch_add(1, Relaxed));
        let new = self.folder.join(name);
        fs::write(&new, [&crc32fast::hash(&rest).to_le_bytes(), &*rest].concat())
            .and_then(|()| fs::rename(&new, self.path(key)))
            .inspect_err(|_| _ = fs::remove_file(&new))?;
        self.trim()
    }

    fn trim(&self) -> io::Result<()> {
        let paths = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
        let ours = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        let mut files = Vec::from_iter(ours.filter_map(|path| {
            let facts = path.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), path))
        }));
        files.sort();
        let mut total = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            total += bytes;
            if total > self.max_bytes {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn a_damaged_file_or_another_keys_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().join("new/folder"), max_bytes: MAX_BYTES };
        cache.put(b"key", b"binary").unwrap();
        assert_eq!(cache.get(b"key").unwrap(), b"binary");
        let whole = fs::read(cache.path(b"key")).unwrap();
        fs::write(cache.path(b"ke"), &whole).unwrap();
        assert_eq!(cache.get(b"ke"), None);
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&changed, &whole[..at]] {
                fs::write(cache.path(b"key"), damaged).unwrap();
                assert_eq!(cache.get(b"key"), None);
            }
        }
    }

    #[test]
    fn the_file_that_was_used_longest_ago_goes_and_no_strangers() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), max_bytes: 2500 };
        fs::write(folder.path().join("notes"), [0; 9000]).unwrap();
        for key in [b"a", b"b"] {
            cache.put(key, &[0; 1000]).unwrap();
            File::open(cache.path(key)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        cache.get(b"a").unwrap();
        cache.put(b"c", &[0; 1000]).unwrap();
        assert_eq!([b"a", b"b", b"c"].map(|key| cache.get(key).is_some()), [true, false, true]);
        assert!(folder.path().join("notes").exists());
    }

    #[test]
    fn readers_among_writers_see_whole_files() {
        let folder = tempfile::tempdir().unwrap();
        let cache = &Cache { folder: folder.path().into(), max_bytes: MAX_BYTES };
        thread::scope(|scope| {
            for value in 0..4 {
                scope.spawn(move || {
                    for _ in 0..20 {
                        cache.put(b"key", &[value; 10_000]).unwrap();
                        let found = cache.get(b"key").unwrap();
                        assert!(found == [found[0]; 10_000]);
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

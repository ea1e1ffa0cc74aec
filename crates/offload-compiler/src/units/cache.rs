//! A directory of what earlier compilations made, by the digest of all that it was made from.
//!
//! A file appears whole or not at all, and starts with its checksum. So builds may share the directory, and be stopped at
//! any time. Whatever goes wrong here only makes a build slower.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::Digest;

/// The most that is kept besides what the last compilation used.
const MAX_BYTES: u64 = 128 << 20;

/// The least that a file counts for, which bounds their number too.
const MIN_FILE_BYTES: u64 = 16 << 10;

pub(super) struct Cache {
    directory: Option<PathBuf>,
    opened: SystemTime,
    has_grown: AtomicBool,
}

impl Cache {
    /// With no directory, it keeps nothing.
    pub(super) fn open(directory: Option<&Path>) -> Self {
        let directory = directory.filter(|directory| fs::create_dir_all(directory).is_ok());
        Self {
            directory: directory.map(Into::into),
            opened: SystemTime::now(),
            has_grown: false.into(),
        }
    }

    pub(super) fn load<T: DeserializeOwned>(&self, key: Digest) -> Option<(T, Vec<u8>)> {
        let (mut file, mut contents) =
            (File::open(self.directory.as_ref()?.join(key.to_string())).ok()?, Vec::new());
        file.read_to_end(&mut contents).ok()?;
        let (checksum, rest) = contents.split_first_chunk()?;
        (u32::from_le_bytes(*checksum) == crc32fast::hash(rest)).then_some(())?;
        let (len, rest) = rest.split_first_chunk()?;
        let (json, bytes) = rest.split_at_checked(usize::from_le_bytes(*len))?;
        _ = file.set_modified(SystemTime::now());
        Some((serde_json::from_slice(json).ok()?, bytes.into()))
    }

    pub(super) fn store(&self, key: Digest, value: &impl Serialize, bytes: &[u8]) {
        let Some(directory) = &self.directory else { return };
        let json = serde_json::to_vec(value).expect("it is plain data");
        let rest = [&json.len().to_le_bytes(), &*json, bytes].concat();
        self.has_grown.store(true, Ordering::Relaxed);
        _ = tempfile::NamedTempFile::new_in(directory).and_then(|mut file| {
            file.write_all(&crc32fast::hash(&rest).to_le_bytes())?;
            file.write_all(&rest)?;
            file.as_file().set_modified(SystemTime::now())?;
            Ok(file.persist(directory.join(key.to_string()))?)
        });
    }

    /// Removes the files that were used longest ago, beyond `most` bytes.
    fn trim(&self, most: u64) -> Option<()> {
        let describe = |entry: fs::DirEntry| {
            let file = entry.metadata().ok()?;
            Some((file.modified().ok()?, file.len().max(MIN_FILE_BYTES), entry.path()))
        };
        let mut files = Vec::from_iter(
            fs::read_dir(self.directory.as_ref()?).ok()?.flatten().filter_map(describe),
        );
        let now = SystemTime::now();
        files.retain(|(used, ..)| !(self.opened..=now).contains(used));
        files.sort_unstable();
        let mut kept = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            kept += bytes;
            if kept > most {
                _ = fs::remove_file(path);
            }
        }
        Some(())
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.has_grown.get_mut() {
            self.trim(MAX_BYTES);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_cut_or_changed_is_not_there() {
        let directory = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::open(Some(directory.path())), Digest::of(1));
        cache.store(key, &7, b"code");
        assert_eq!(cache.load(key), Some((7, b"code".into())));
        let path = directory.path().join(key.to_string());
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&changed, &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.load::<u32>(key), None);
            }
        }
    }

    #[test]
    fn what_was_used_longest_ago_goes_first_and_nothing_that_is_in_use() {
        let directory = tempfile::tempdir().unwrap();
        let (earlier, keys) = (Cache::open(Some(directory.path())), [0, 1, 2, 3].map(Digest::of));
        for (age, key) in keys.into_iter().enumerate() {
            earlier.store(key, &(), &[]);
            let used = earlier.opened - std::time::Duration::from_secs(1 + age as u64);
            File::open(directory.path().join(key.to_string())).unwrap().set_modified(used).unwrap();
        }
        let cache = Cache::open(Some(directory.path()));
        cache.load::<()>(keys[3]).unwrap();
        cache.trim(2 * MIN_FILE_BYTES);
        assert_eq!(keys.map(|key| cache.load::<()>(key).is_some()), [true, true, false, true]);
    }
}

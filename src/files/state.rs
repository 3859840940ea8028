//! Hashes that tell whether a file has changed, and where it lies. Marks hold them.

use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// 64-bit FNV-1a, which is the same in every release and on every system.
pub(crate) fn stable_hash(bytes: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

/// The hash of a value, which another build may not give again.
pub(crate) fn unstable_hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// Hash of an output's size and time of change. Both outlive a move.
pub(crate) fn output_state(file: &Metadata) -> u64 {
    let time = file.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH);
    let nanoseconds = time.unwrap_or_else(|early| early.duration()).as_nanos();
    stable_hash([u128::from(file.len()), nanoseconds].map(u128::to_le_bytes).as_flattened())
}

/// Hash of an input's state. Size and time are not enough, since its replacement may have the same.
pub(crate) fn input_state(file: &Metadata) -> u64 {
    #[cfg(unix)]
    let node = {
        use std::os::unix::fs::MetadataExt;
        (file.ino(), file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let node = file.created().ok();
    unstable_hash((output_state(file), node))
}

/// Hash of the path's own bytes, which need not be text.
pub(crate) fn path_hash(path: &Path) -> u64 {
    let bytes = path.as_os_str().as_encoded_bytes();
    let portable = |&byte: &u8| if cfg!(windows) && byte == b'\\' { b'/' } else { byte };
    stable_hash(&bytes.iter().map(portable).collect::<Vec<_>>())
}

/// The way from the folder `from` to `path`, by their names alone. It stays the same when a folder
/// that holds both is moved.
pub(crate) fn seen_from(from: &Path, path: &Path) -> PathBuf {
    let plain = |path| {
        path_clean::clean(std::path::absolute(Path::new(".").join(path)).unwrap_or_default())
    };
    pathdiff::diff_paths(plain(path), plain(from)).unwrap_or_else(|| plain(path))
}

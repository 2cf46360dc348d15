//! Keeps finished builds, by a hash of the design and the tools. A cache that fails is a miss.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

const CHECKSUM: &str = "checksum";

fn digest<T: AsRef<[u8]>>(parts: &[T]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())
}

/// The place of one build, whether or not it is there yet.
pub(crate) struct Entry {
    folder: PathBuf,
    names: Vec<&'static str>,
}

impl Entry {
    /// For the files `names`, as made from `ingredients`.
    pub(crate) fn new(cache: &Path, ingredients: &[&str], names: Vec<&'static str>) -> Self {
        Self { folder: cache.join("builds").join(digest(ingredients)), names }
    }

    fn read(&self, folder: &Path) -> io::Result<Vec<Vec<u8>>> {
        self.names.iter().map(|name| fs::read(folder.join(name))).collect()
    }

    /// Each name with its contents, if all are there and undamaged.
    pub(crate) fn fetch(&self) -> Option<Vec<(&'static str, Vec<u8>)>> {
        let contents = self.read(&self.folder).ok()?;
        let is_whole = fs::read_to_string(self.folder.join(CHECKSUM)).ok()? == digest(&contents);
        is_whole.then(|| self.names.iter().copied().zip(contents).collect())
    }

    /// Copies the files from `source`. The checksum makes a half-written entry harmless.
    pub(crate) fn store(&self, source: &Path) -> io::Result<()> {
        let contents = self.read(source)?;
        fs::create_dir_all(&self.folder)?;
        for (name, bytes) in self.names.iter().zip(&contents) {
            fs::write(self.folder.join(name), bytes)?;
        }
        fs::write(self.folder.join(CHECKSUM), digest(&contents))
    }
}

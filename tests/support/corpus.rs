//! A folder of public programs with their input, output and counts. See `docs/testing.md`.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

/// One row of `expected.tsv`.
pub(crate) struct Entry {
    folder: PathBuf,
    columns: BTreeMap<String, String>,
}

impl Entry {
    pub(crate) fn column(&self, name: &str) -> &str {
        self.columns.get(name).unwrap_or_else(|| panic!("expected.tsv has no column `{name}`"))
    }

    pub(crate) fn name(&self) -> &str {
        self.column("program")
    }

    pub(crate) fn count(&self, column: &str) -> u64 {
        self.column(column).parse().expect("expected.tsv holds counts")
    }

    /// `NAME.extension`.
    pub(crate) fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.name()))
    }

    pub(crate) fn input(&self) -> Vec<u8> {
        let path = self.file("in");
        if path.exists() { read(&path) } else { Vec::new() }
    }

    pub(crate) fn output(&self) -> Vec<u8> {
        read(&self.file("out"))
    }
}

fn read(path: &Path) -> Vec<u8> {
    fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

/// The programs in the folder that `BFSIM_CORPUS` names; `None` if that is not set.
pub(crate) fn entries() -> Option<Vec<Entry>> {
    let folder = std::path::absolute(env::var_os("BFSIM_CORPUS")?).expect("BFSIM_CORPUS is a path");
    let table = String::from_utf8_lossy(&read(&folder.join("expected.tsv"))).into_owned();
    let mut rows = table.lines().map(|line| line.split('\t').map(str::to_owned));
    let header: Vec<String> = rows.next().expect("expected.tsv has a header").collect();
    Some(
        rows.map(|row| Entry {
            folder: folder.clone(),
            columns: header.iter().cloned().zip(row).collect(),
        })
        .collect(),
    )
}

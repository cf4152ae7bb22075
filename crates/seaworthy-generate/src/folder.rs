//! What has to change in the output folder, and whose work that would overwrite.

use std::collections::{BTreeMap, BTreeSet};

use data_encoding::HEXLOWER;
use seaworthy_source::SourceFile;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::stored::Format;
use crate::{File, Refusal};

const FORMAT: Format = Format {
    name: "record of generated files",
    version: 1,
    header: "# Tells `seaworthy generate` which files you have edited. Terraform does not need it.",
};

/// The digest of each file as it was last generated.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Record {
    #[serde(default)]
    files: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    /// Nothing for a file that is not there yet.
    pub old: Option<Vec<u8>>,
    /// Nothing for a file that is no longer generated.
    pub new: Option<String>,
    /// What is there is not what was last generated.
    pub is_edited: bool,
}

impl Record {
    /// Its name within the output folder.
    pub const FILE: &str = ".seaworthy-generated";

    pub fn read(file: &SourceFile) -> Result<Self, Refusal> {
        let record: Self = FORMAT.read(file)?;
        let is_inside = |path: &str| {
            path.split('/').all(|part| {
                !matches!(part, "" | "." | "..")
                    && part.chars().all(|own| own.is_ascii_alphanumeric() || "-_.".contains(own))
            })
        };
        match record.files.keys().find(|path| !is_inside(path)) {
            None => Ok(record),
            Some(path) => {
                let at = file.text().find(path.as_str()).unwrap_or_default();
                let message = format!("{path:?} is not a file that seaworthy generates");
                Err(Refusal::new(file.span(at..at), message, "remove that line"))
            }
        }
    }

    pub fn text_for(files: &[File]) -> String {
        let files = files.iter().map(|file| (file.path.clone(), digest(file.text.as_bytes())));
        FORMAT.write(&Self { files: files.collect() })
    }

    /// Sets the files that are wanted against what `read` finds in the folder.
    pub fn changes<E>(
        &self,
        files: &[File],
        read: impl Fn(&str) -> Result<Option<Vec<u8>>, E>,
    ) -> Result<Vec<Change>, E> {
        let paths: BTreeSet<_> =
            files.iter().map(|file| &file.path).chain(self.files.keys()).collect();
        let mut changes = Vec::new();
        for path in paths {
            let new = files.iter().find(|file| file.path == *path).map(|file| file.text.clone());
            let old = read(path)?;
            let is_edited =
                old.as_ref().is_some_and(|old| self.files.get(path) != Some(&digest(old)));
            changes.extend(Change::between(path, old, new).map(|own| Change { is_edited, ..own }));
        }
        Ok(changes)
    }
}

impl Change {
    /// Nothing when the two are the same.
    pub fn between(path: &str, old: Option<Vec<u8>>, new: Option<String>) -> Option<Self> {
        let differs = old.as_deref().map(digest) != new.as_ref().map(|new| digest(new.as_bytes()));
        differs.then(|| Self { path: path.into(), old, new, is_edited: false })
    }
}

/// Git may change the line endings in a checkout, which is no edit.
fn digest(content: &[u8]) -> String {
    let mut hasher = Sha256::new();
    for line in content.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => hasher.update([text, b"\n"].concat()),
            None => hasher.update(line),
        }
    }
    format!("sha256:{}", HEXLOWER.encode(&hasher.finalize()))
}

use std::path::{Path, PathBuf};
use std::sync::Arc;

use seaworthy_source::document::parse_json;
use seaworthy_source::{Problem, Sources, paths};

use crate::Value;
use crate::syntax::{self, Attribute, Expression, Members};

/// A `.tfvars` or `.tfvars.json` file.
#[derive(Debug)]
pub struct VariableFile {
    path: PathBuf,
    pub(crate) entries: Result<Members<Attribute>, Problem>,
}

pub fn is_variable_file(path: &Path) -> bool {
    without_extension(path).is_some()
}

/// Whether Terraform reads the file unasked when it lies in the root.
pub fn loads_automatically(path: &Path) -> bool {
    without_extension(path)
        .is_some_and(|stem| stem == "terraform" || stem.strip_suffix(".auto").is_some())
}

fn without_extension(path: &Path) -> Option<&str> {
    let name = paths::file_name(path);
    name.strip_suffix(".json").unwrap_or(name).strip_suffix(".tfvars")
}

impl VariableFile {
    pub(super) fn read(sources: &Sources, path: &Path) -> Self {
        Self { path: path.to_owned(), entries: entries(sources, path) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's name without `.tfvars` or `.tfvars.json`.
    pub fn stem(&self) -> &str {
        without_extension(&self.path).unwrap_or_else(|| paths::file_name(&self.path))
    }

    pub fn problem(&self) -> Option<&Problem> {
        self.entries.as_ref().err()
    }

    /// Whether each of two files sets something that the other does not, and they agree on the rest.
    pub fn complements(&self, other: &Self, sources: &Sources) -> bool {
        let written = |entry: &Attribute| {
            let span = entry.value.span;
            sources.file(span.file()).text().get(span.range()).map(str::to_owned)
        };
        let (Ok(own), Ok(theirs)) = (&self.entries, &other.entries) else { return false };
        let pairs = own.iter().filter_map(|a| Some((a, theirs.first_named(&a.name)?)));
        let pairs: Vec<_> = pairs.collect();
        pairs.len() < own.len().min(theirs.len())
            && pairs.iter().all(|(a, b)| written(a) == written(b))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().flatten().map(|entry| &*entry.name)
    }
}

fn entries(sources: &Sources, path: &Path) -> Result<Members<Attribute>, Problem> {
    let unreadable = |why| Problem::with_path(path, format!("cannot be read: {why}"));
    let file = sources.load(path).map_err(|error| unreadable(error.to_string()))?;
    if file.text().contains("ENC[AES256_GCM,") || file.text().starts_with("$ANSIBLE_VAULT") {
        return Err(unreadable("it is encrypted".into()));
    }
    if !syntax::is_json(&file) {
        let body = syntax::parse_body(&file)?;
        return match body.blocks.first() {
            Some(block) => Err(Problem::at(block.header, "a variable file cannot hold a block")),
            None => Ok(body.attributes),
        };
    }
    let root = parse_json(&file)?;
    let members = root.members().iter().filter(|member| member.key != "//");
    let entries = members.map(|member| Attribute {
        name: member.key.as_str().into(),
        name_span: member.key_span,
        value: Expression::literal(member.value.span, Value::from(&member.value)),
    });
    Ok(entries.map(Arc::new).collect())
}

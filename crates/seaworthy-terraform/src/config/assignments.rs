use std::path::Path;
use std::sync::Arc;

use seaworthy_source::{SourceFile, Span};

use super::module::Table;
use super::{Loader, VariableFile, loads_automatically};
use crate::syntax::{Attribute, Expression, Name};
use crate::{Cause, Value};

/// The values given to a root's variables. What is added later wins.
#[derive(Clone, Debug, Default)]
pub struct Assignments {
    pub(crate) values: Table<Name, Assigned>,
    /// Set once a file could not be read, since it may have held any variable.
    pub(crate) unreadable: Option<Cause>,
    files: Vec<Arc<VariableFile>>,
    /// Where values were written that came from no variable file.
    places: Vec<(Name, Span)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Assigned {
    Entry(Arc<Attribute>),
    /// From a flag or the environment: a string, unless the variable's type calls for more.
    Text(Arc<SourceFile>),
    Value(Value),
}

impl Assigned {
    pub(crate) fn span(&self) -> Option<Span> {
        match self {
            Self::Entry(entry) => Some(entry.value.span),
            Self::Text(file) => Some(file.span(0..file.text().len())),
            Self::Value(value) => value.origin.span(),
        }
    }
}

impl Assignments {
    /// Adds `terraform.tfvars`, its JSON form, and then the `*.auto.tfvars` files by name.
    pub fn add_automatic_files(&mut self, loader: &Loader, root: &Path) {
        let listed = loader.list(root);
        let paths = listed.iter().filter(|path| loads_automatically(path));
        let mut files: Vec<_> = paths.map(|path| loader.variable_file(path)).collect();
        files.sort_by_key(|file| file.stem() != "terraform");
        for file in &files {
            self.add_file(loader, file.path());
        }
    }

    pub fn add_file(&mut self, loader: &Loader, path: &Path) {
        let file = loader.variable_file(path);
        if let Ok(entries) = &file.entries {
            let named =
                |entry: &Arc<Attribute>| (entry.name.clone(), Assigned::Entry(entry.clone()));
            self.values.extend(entries.iter().map(named));
        } else {
            self.values.clear();
            self.unreadable = Some(Cause::UnreadableFile { path: loader.sources().display(path) });
        }
        self.files.push(file);
    }

    /// Adds what `-var` or `TF_VAR_` gives.
    pub fn add_text(&mut self, name: &str, text: Arc<SourceFile>) {
        self.values.insert(name.into(), Assigned::Text(text));
    }

    pub fn add_value(&mut self, name: &str, value: Value) {
        self.places.extend(value.origin.span().map(|span| (name.into(), span)));
        self.values.insert(name.into(), Assigned::Value(value));
    }

    /// What each variable file gives a variable, whether or not it wins.
    pub(crate) fn entries_of(&self, name: &Name) -> impl Iterator<Item = &Expression> {
        let entries = self.files.iter().flat_map(|file| &file.entries);
        entries.flat_map(|entries| entries.named(name)).map(|entry| &entry.value)
    }

    /// The places in other files that set it.
    pub(crate) fn places_of(&self, name: &Name) -> impl Iterator<Item = Span> {
        self.places.iter().filter(move |(own, _)| own == name).map(|(_, span)| *span)
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn files(&self) -> &[Arc<VariableFile>] {
        &self.files
    }

    /// The variables that files set, with the place of each name.
    pub fn set_in_files(&self) -> impl Iterator<Item = (&str, Span)> {
        self.values.values().filter_map(|assigned| match assigned {
            Assigned::Entry(entry) => Some((&*entry.name, entry.name_span)),
            Assigned::Text(_) | Assigned::Value(_) => None,
        })
    }
}

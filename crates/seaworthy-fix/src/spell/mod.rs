//! Each change as edits, in the spelling of the file that it belongs in.
//!
//! Whatever cannot be spelled with certainty yields nothing, and its finding has no fix.

mod document;
mod filter;
mod launch_template;
mod manifest;
mod module;
mod reference;
mod resource;
mod setting;
mod terraform;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_model::Estate;
use seaworthy_model::intent::{Change, Intent};
use seaworthy_source::document::Node;
use seaworthy_source::{FileId, SourceFile, Sources, Span};

use crate::edit::{Edit, is_terraform};
use crate::outline::Outline;

/// What is in these folders is other people's, even when it is checked by name.
const DOWNLOADS: [&str; 2] = [".terraform", ".terragrunt-cache"];

type Parsed<T> = RefCell<FxHashMap<FileId, Option<Rc<T>>>>;

pub(crate) struct Speller<'a> {
    sources: &'a Sources,
    estate: &'a Estate,
    outlines: Parsed<Outline>,
    documents: Parsed<Vec<Node>>,
}

impl<'a> Speller<'a> {
    pub(crate) fn new(sources: &'a Sources, estate: &'a Estate) -> Self {
        Self { sources, estate, outlines: Parsed::default(), documents: Parsed::default() }
    }

    pub(crate) fn edits(&self, intent: &Intent) -> Option<Vec<Edit>> {
        let edits = intent.changes.iter().map(|change| self.change(change));
        Some(edits.collect::<Option<Vec<_>>>()?.concat()).filter(|edits| !edits.is_empty())
    }

    fn change(&self, change: &Change) -> Option<Vec<Edit>> {
        let one = |edit: Option<Edit>| Some(vec![edit?]);
        match change {
            Change::Set { origin, key, old, new } => one(self.set(origin, *key, old, new)),
            Change::Remove { owner, name } => self.remove(owner, name),
            Change::MoveDiskSize { group, template, device } => {
                self.move_disk_size(group, template, device)
            }
            Change::MoveKeyPair { group, template } => self.move_key_pair(group, template),
            Change::Grant { cluster, role, holder, scope } => {
                one(self.grant(cluster, role, holder, scope))
            }
            Change::Attach { role, policy } => self.attach(role, policy),
            Change::Open(opening) => one(self.open(opening)),
            Change::Pass(passage) => one(self.pass(passage)),
            Change::Wait { deployment, calls, waiter, dependency } => {
                self.wait(*deployment, calls, waiter, dependency)
            }
            Change::Values { release, values } => self.lay_over(release, values),
            Change::Rewrite { before, after } => self.rewrite(before, after),
        }
    }

    /// The file of a span, if it is the user's own source.
    fn editable(&self, span: Span) -> Option<Arc<SourceFile>> {
        let file = self.sources.file(span.file());
        let real = self.sources.resolve(file.path()).ok().filter(|_| file.path().is_absolute())?;
        let is_downloaded = |path: &Path| {
            self.sources.is_downloaded(path)
                || path.iter().any(|name| DOWNLOADS.iter().any(|own| name == *own))
        };
        let is_own = !is_downloaded(file.path()) && !is_downloaded(&real) && !file.is_a_record();
        (is_own && self.sources.file_system().is_file(&real)).then_some(file)
    }

    fn outline(&self, span: Span) -> Option<Rc<Outline>> {
        self.parsed(&self.outlines, span, |file| is_terraform(&file).then(|| Outline::of(file))?)
    }

    fn parsed<T>(
        &self,
        cache: &Parsed<T>,
        span: Span,
        parse: impl FnOnce(Arc<SourceFile>) -> Option<T>,
    ) -> Option<Rc<T>> {
        let mut cache = cache.borrow_mut();
        cache.entry(span.file()).or_insert_with(|| parse(self.editable(span)?).map(Rc::new)).clone()
    }
}

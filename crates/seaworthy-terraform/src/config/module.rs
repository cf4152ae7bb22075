use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use seaworthy_source::{Problem, Span, paths};

use super::ModuleSource;
use crate::syntax::{Attribute, Block, Expression, Form, Name, Step};
use crate::{Cause, Type};

pub(crate) type Table<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The declarations of one folder.
#[derive(Debug, Default)]
pub struct Module {
    pub(crate) folder: PathBuf,
    pub(crate) files: usize,
    pub(crate) linked_folders: Vec<PathBuf>,
    /// Set when an override file cannot be read, and so may change anything.
    pub(crate) unreliable: Option<Cause>,
    pub(crate) variables: Table<Name, Variable>,
    pub(crate) locals: Table<Name, Arc<Attribute>>,
    pub(crate) outputs: Table<Name, Arc<Block>>,
    pub(crate) calls: Table<Name, Arc<Block>>,
    /// By address, such as `data.aws_vpc.main`.
    pub(crate) resources: Table<String, Declaration>,
    providers: Vec<Arc<Block>>,
    /// The last block for each name, such as `aws` or `aws.west`.
    pub(crate) named_providers: Table<String, Arc<Block>>,
    pub(crate) settings: Vec<Arc<Block>>,
    pub(crate) problems: Vec<Problem>,
    /// Why declarations may be missing from the tables above.
    pub(crate) incomplete: Option<Cause>,
    pub(crate) mentions_workspace: bool,
    variable_uses: OnceLock<Table<Name, Span>>,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) block: Arc<Block>,
    /// Its type is a constant, so one evaluation serves every instance of the module.
    pub(crate) declared_type: OnceLock<(Result<Type, Problem>, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub(crate) mode: Mode,
    pub(crate) kind: Name,
    pub(crate) block: Arc<Block>,
    /// Its place among the module's resources.
    pub(crate) position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

/// Where a root keeps its state.
#[derive(Clone, Debug)]
pub struct Backend {
    /// `s3`, `azurerm` and so on; `remote` also for a `cloud` block.
    pub kind: String,
    /// The settings that are plain strings. Those of a nested block are `block.name`.
    pub settings: FxHashMap<String, String>,
}

impl Mode {
    /// What an address begins with.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::Managed => "",
            Self::Data => "data.",
            Self::Ephemeral => "ephemeral.",
        }
    }
}

impl Variable {
    pub(crate) fn is_sensitive(&self) -> bool {
        ["sensitive", "ephemeral"].iter().any(|name| self.block.body.flag(name) == Some(true))
    }
}

impl Module {
    pub(super) fn empty(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..Self::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Files that could not be read, and blocks that are declared wrongly.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The real folders of those of its files that are links.
    pub fn linked_folders(&self) -> &[PathBuf] {
        &self.linked_folders
    }

    pub fn mentions_workspace(&self) -> bool {
        self.mentions_workspace
    }

    pub fn declares_variable(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    /// Whether it has a resource or call such as `aws_vpc.main` or `module.network`.
    pub fn declares(&self, address: &str) -> bool {
        let is_call =
            address.strip_prefix("module.").is_some_and(|name| self.calls.contains_key(name));
        is_call || self.resources.contains_key(address)
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    pub fn has_outputs(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Whether the source of a module call is an expression.
    pub fn has_computed_source(&self) -> bool {
        self.calls.values().any(|call| call.body.literal("source").is_none())
    }

    pub fn uses_variable(&self, name: &str) -> bool {
        self.variable_uses().contains_key(name)
    }

    pub fn resource_types(&self) -> impl Iterator<Item = (Mode, &str)> {
        self.resources.values().map(|resource| (resource.mode, &*resource.kind))
    }

    /// The sources of its module calls that are written as plain strings.
    pub fn called_sources(&self) -> impl Iterator<Item = ModuleSource> {
        self.calls.values().filter_map(|call| call.body.literal("source").map(ModuleSource::parse))
    }

    /// The folders of the local modules that it calls.
    pub fn called_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.called_sources().filter_map(|source| match source {
            ModuleSource::Local(path) => Some(paths::normalize(&self.folder.join(path))),
            ModuleSource::Remote { .. } => None,
        })
    }

    pub fn backend(&self) -> Option<Backend> {
        let mut blocks = self.settings.iter().flat_map(|settings| &settings.body.blocks);
        let block = blocks.rfind(|block| matches!(&*block.kind, "backend" | "cloud"))?;
        let nested =
            block.body.blocks.iter().map(|inner| (format!("{}.", inner.kind), &inner.body));
        let mut settings = FxHashMap::default();
        for (prefix, body) in nested.chain([(String::new(), &block.body)]) {
            for Attribute { name, .. } in body.attributes.iter().map(Arc::as_ref) {
                settings
                    .extend(body.literal(name).map(|set| (format!("{prefix}{name}"), set.into())));
            }
        }
        Some(Backend { kind: block.labels.first().map_or("remote", |kind| kind).into(), settings })
    }

    /// The version constraints that it puts on a provider.
    pub fn provider_constraints(&self, provider: &str) -> Vec<&str> {
        let required =
            self.settings.iter().flat_map(|own| own.body.blocks_of("required_providers"));
        let required = required.filter_map(|block| block.body.attribute(provider));
        let required = required.filter_map(|written| {
            if let Form::Object(entries) = &written.form {
                let is_version = |key: &Expression| key.dotted_name().as_deref() == Some("version");
                return entries.iter().find(|(key, _)| is_version(key))?.1.as_literal()?.as_str();
            }
            let value = written.as_literal()?;
            value.as_map().map_or(Some(value), |map| map.get("version"))?.as_str()
        });
        let configured = self.providers.iter().filter(|block| *block.labels[0] == *provider);
        required.chain(configured.filter_map(|block| block.body.literal("version"))).collect()
    }

    /// The first place where each `var.NAME` is written.
    pub(crate) fn variable_uses(&self) -> &Table<Name, Span> {
        self.variable_uses.get_or_init(|| {
            let mut uses = Table::default();
            let mut note = |first: &str, steps: &[Step], span| {
                if let ("var", Some(name)) = (first, steps.first().and_then(Step::name)) {
                    uses.entry(name.into()).or_insert(span);
                }
            };
            self.locals.values().for_each(|local| local.value.visit_references(&mut note));
            (self.resources.values().map(|resource| &resource.block))
                .chain(self.calls.values())
                .chain(self.outputs.values())
                .chain(&self.providers)
                .for_each(|block| block.body.visit_references(&mut note));
            uses
        })
    }

    pub(super) fn declare(&mut self, block: Arc<Block>) {
        let header = block.header;
        let mode = match &*block.kind {
            "data" => Mode::Data,
            "ephemeral" => Mode::Ephemeral,
            _ => Mode::Managed,
        };
        let repeated = match (&*block.kind, block.labels.as_slice()) {
            ("resource" | "data" | "ephemeral", [kind, name]) => {
                let address = format!("{}{kind}.{name}", mode.prefix());
                let declaration = Declaration {
                    mode,
                    kind: Arc::clone(kind),
                    block,
                    position: self.resources.len(),
                };
                insert_new(&mut self.resources, address, declaration)
            }
            ("variable", [name]) => {
                let name = Arc::clone(name);
                let variable = Variable { block, declared_type: OnceLock::new() };
                insert_new(&mut self.variables, name, variable)
            }
            ("output", [name]) => insert_new(&mut self.outputs, Arc::clone(name), block),
            ("module", [name]) => insert_new(&mut self.calls, Arc::clone(name), block),
            ("locals", []) => return self.declare_locals(&block),
            ("provider", [kind]) => {
                let alias = block.body.literal("alias");
                let name =
                    alias.map_or_else(|| kind.to_string(), |alias| format!("{kind}.{alias}"));
                self.named_providers.insert(name, Arc::clone(&block));
                return self.providers.push(block);
            }
            ("terraform", []) => return self.settings.push(block),
            (kind @ ("resource" | "data" | "variable" | "output" | "module" | "provider"), _) => {
                let message = format!("this `{kind}` block has the wrong number of labels");
                return self.problems.push(Problem::at(header, message));
            }
            _ => None,
        };
        self.report_repeated(repeated, header);
    }

    fn declare_locals(&mut self, block: &Block) {
        for local in &block.body.attributes {
            let repeated = insert_new(&mut self.locals, Arc::clone(&local.name), Arc::clone(local));
            self.report_repeated(repeated, local.name_span);
        }
    }

    fn report_repeated(&mut self, name: Option<String>, span: Span) {
        let message = name.map(|name| format!("`{name}` is declared twice; the first is used"));
        self.problems.extend(message.map(|message| Problem::at(span, message)));
    }
}

/// Gives the name back when it is taken.
fn insert_new<K: std::hash::Hash + Eq + ToString, V>(
    table: &mut Table<K, V>,
    name: K,
    value: V,
) -> Option<String> {
    if table.contains_key(&name) {
        return Some(name.to_string());
    }
    table.insert(name, value);
    None
}

//! Module calls.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use seaworthy_source::{Problem, Span, paths};

use super::blocks::Object;
use super::expansion::Repetition;
use super::memo::{Role, Slot};
use super::scope::{Caller, Scope};
use super::{Context, Error, Evaluator, Outcome};
use crate::config::Installed;
use crate::syntax::Block;
use crate::{Cause, Module, ModuleSource, Package, Type, Unknown, Value, VersionConstraint};

const MAX_MODULE_DEPTH: usize = 32;
const STEPS_TO_FIND_A_MODULE: usize = 300;
const STEPS_TO_PASS_AN_ARGUMENT: usize = 4;
const META_ARGUMENTS: [&str; 6] =
    ["source", "version", "count", "for_each", "providers", "depends_on"];

/// A remote module that is neither installed nor cached.
#[derive(Clone, Debug)]
pub struct MissingModule {
    pub package: Package,
    pub subfolder: String,
    /// What to ask Terraform for. It may hold credentials, so it is never shown.
    pub download: String,
    pub version: Option<String>,
    pub call_name: String,
    /// That of the call, without an index.
    pub address: String,
    /// The names of the arguments that the call sets.
    pub arguments: Vec<String>,
    /// The call, or for one inside a downloaded module, the user's call that leads to it.
    pub span: Span,
}

impl MissingModule {
    /// How reports name it.
    pub fn label(&self) -> String {
        let version = self.version.as_ref().map(|version| format!(" ({version})"));
        format!("{}{}", self.package, version.unwrap_or_default())
    }
}

impl Evaluator {
    /// What is passed to each module that was reached and cannot be seen, with the reason for that.
    pub fn passed_to_unseen_modules(&self) -> impl Iterator<Item = (Unknown, Value)> {
        let calls = self.unseen_calls.borrow().clone();
        // Once the budget is spent, every instance of a call is passed the same unknowns.
        let mut spent_on = FxHashSet::default();
        let calls = calls.into_iter().filter(move |(_, call)| {
            !self.budget.is_exhausted() || spent_on.insert(Arc::as_ptr(&call.block))
        });
        calls.map(|(absent, Caller { block, context })| {
            self.budget.charge(STEPS_TO_PASS_AN_ARGUMENT * block.body.attributes.len());
            let inputs = (block.body.attributes.iter())
                .filter(|set| !matches!(&*set.name, "depends_on" | "for_each" | "providers"))
                .filter_map(|set| match self.evaluate(&set.value, &context) {
                    Err(error) if !error.uncatchable => None,
                    outcome => Some((set.name.clone(), self.recover(outcome))),
                });
            (absent, Value::object(inputs))
        })
    }

    pub(super) fn call(&self, scope: &Rc<Scope>, name: &str, span: Span) -> Value {
        let Some((name, block)) = scope.module.calls.get_key_value(name) else {
            let hint = self.hints.among(&scope.module.calls, name);
            return self.undeclared(scope, &format!("module.{name}"), &hint, span);
        };
        self.memoised(Slot(scope.index, Role::Call, name.clone()), span, || {
            // Looked for only once there is an instance: with `count = 0` it is not missed.
            let located = RefCell::new(None);
            Ok(self.expand(block, &Context::of(scope), &|repetition| {
                let mut located = located.borrow_mut();
                let is_first = located.is_none();
                let module = located.get_or_insert_with(|| self.locate(scope, block));
                self.instantiate(scope, block, module, repetition, is_first)
            }))
        })
    }

    fn instantiate(
        &self,
        parent: &Scope,
        block: &Arc<Block>,
        module: &Result<Arc<Module>, Unknown>,
        Repetition { suffix, key, context, uncertainty }: Repetition,
        is_first: bool,
    ) -> Value {
        let address = parent.qualify(&format!("module.{}{suffix}", block.labels[0]));
        let module = match module {
            Ok(module) => Arc::clone(module),
            Err(absent) => {
                let call = Caller { block: Arc::clone(block), context };
                self.unseen_calls.borrow_mut().push((absent.clone(), call));
                return Value::from(absent.derive((address, key))).at(block.header);
            }
        };
        let cause = Cause::Computed { address: address.clone() };
        let whole = self.unknown((&address, key), cause, Some(block.header));
        let scope = Rc::new(Scope {
            index: self.objects.borrow().len(),
            module,
            address,
            caller: Some(Caller { block: Arc::clone(block), context }),
            uncertainty: uncertainty.or_else(|| parent.uncertainty.clone()),
        });
        // Secrets are marked where they are written, which is the same for every instance.
        if is_first {
            self.budget.charge(scope.module.variables.len());
            self.mark_secrets(&scope);
        }
        self.add_object(Object::Module(scope), whole)
    }

    fn locate(&self, scope: &Rc<Scope>, block: &Block) -> Result<Arc<Module>, Unknown> {
        let absent =
            |cause| self.unknown((&scope.address, &block.labels), cause, Some(block.header));
        let folder = match self.folder_of(scope, block) {
            Ok(Ok(folder)) => folder,
            Ok(Err(missing)) => {
                let source = missing.label();
                self.missing_modules.borrow_mut().push(missing);
                return Err(absent(Cause::MissingModule { source }));
            }
            Err(error) => {
                self.report(Problem::at(error.span, error.message));
                return Err(absent(Cause::Broken));
            }
        };
        let module = self.loader.module(&folder);
        let editable = !self.loader.sources().is_downloaded(&folder);
        for problem in module.problems() {
            self.report(Problem { fatal: problem.fatal && editable, ..problem.clone() });
        }
        self.report_stray_arguments(block, &module);
        Ok(module)
    }

    fn report_stray_arguments(&self, call: &Block, module: &Module) {
        let arguments = call.body.attributes.iter().filter(|_| module.incomplete.is_none());
        for argument in arguments.filter(|argument| !META_ARGUMENTS.contains(&&*argument.name)) {
            let name = &*argument.name;
            if !module.declares_variable(name) && !module.uses_variable(name) {
                let hint = self.hints.among(&module.variables, name);
                let message = format!("module.{} has no variable `{name}`{hint}", call.labels[0]);
                self.report(Problem::at(argument.name_span, message));
            }
        }
    }

    fn folder_of(
        &self,
        scope: &Rc<Scope>,
        block: &Block,
    ) -> Outcome<Result<PathBuf, MissingModule>> {
        let no_source = || Error::new(block.header, "this module call has no source");
        let source = self.call_setting(scope, block, "source")?.ok_or_else(no_source)?;
        self.room_for(1, scope, block.header)?;
        self.budget.spend(
            STEPS_TO_FIND_A_MODULE + STEPS_TO_PASS_AN_ARGUMENT * block.body.attributes.len(),
            block.header,
        )?;
        if scope.callers().count() == MAX_MODULE_DEPTH {
            let message = format!("modules nest past the limit of {MAX_MODULE_DEPTH} levels");
            return Err(Error::uncatchable(block.header, message));
        }
        let (package, subfolder, download) = match ModuleSource::parse(&source) {
            ModuleSource::Local(path) => return self.local_folder(scope, block, &path).map(Ok),
            ModuleSource::Remote { package, subfolder, download } => (package, subfolder, download),
        };
        let version = self.call_setting(scope, block, "version")?;
        let constraint = VersionConstraint::parse(version.as_deref().unwrap_or_default())
            .ok_or_else(|| Error::new(block.header, "this call's version is not a constraint"))?;
        let mut calls: Vec<_> = scope.callers().map(|caller| &*caller.block).collect();
        calls.insert(0, block);
        let key = calls.iter().rev().map(|call| &*call.labels[0]).collect::<Vec<_>>().join(".");
        let installed =
            self.installed.get_or_init(|| Installed::read(&self.loader, self.root_folder()));
        let found = installed.find(&self.loader, &key, (&package, &subfolder), &constraint);
        Ok(found.ok_or_else(|| MissingModule {
            package,
            subfolder,
            download,
            version,
            call_name: block.labels[0].to_string(),
            address: scope.qualify(&format!("module.{}", block.labels[0])),
            arguments: block.body.attributes.iter().map(|set| set.name.to_string()).collect(),
            span: (calls.iter().map(|call| call.header))
                .find(|header| self.loader.sources().is_editable(*header))
                .unwrap_or(block.header),
        }))
    }

    fn local_folder(&self, scope: &Scope, block: &Block, path: &str) -> Outcome<PathBuf> {
        let folder = paths::normalize(&scope.module.folder().join(path));
        let refuse = |why: &str| Err(Error::new(block.header, format!("module {path} {why}")));
        let outer = scope.callers().map(|caller| &*caller.context.scope);
        let real = |path: &Path| self.loader.sources().resolve(path).ok();
        // Links give one folder many names. A loop through them repeats a call, as little else does.
        let repeats = scope.callers().any(|caller| caller.block.labels == block.labels);
        let is_the_same = |own: &Path| own == folder || (repeats && real(own) == real(&folder));
        if outer.chain([scope]).any(|caller| is_the_same(caller.module.folder())) {
            return refuse("calls itself");
        }
        self.loader.called_module(&folder).map(|_| folder).or_else(|why| refuse(&why))
    }

    /// `source` and `version` may use variables and locals, but must be known.
    fn call_setting(
        &self,
        scope: &Rc<Scope>,
        block: &Block,
        name: &str,
    ) -> Outcome<Option<String>> {
        let Some(written) = block.body.attribute(name) else { return Ok(None) };
        let value = self.primitive(written, &Type::String, &Context::of(scope))?;
        if value.marks.has(crate::Marks::SENSITIVE) {
            return Err(Error::new(written.span, format!("a module's {name} cannot be sensitive")));
        }
        let unknown = || Error::new(written.span, format!("this module's {name} is not known"));
        value.as_str().map(|text| Some(text.to_owned())).ok_or_else(unknown)
    }
}

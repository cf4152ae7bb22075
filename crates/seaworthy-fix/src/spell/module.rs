//! The blocks of one Terraform module, and which of them refer to which.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;
use seaworthy_model::DeploymentId;
use seaworthy_source::Span;
use seaworthy_terraform::is_configuration_file;

use super::Speller;
use crate::outline::{Holder, Outline, Reference};

/// A value that is handed on more often than this is taken to have other uses.
const MAX_HANDOVERS: usize = 16;

pub(super) struct Module {
    folder: PathBuf,
    outlines: Vec<Rc<Outline>>,
}

impl Speller<'_> {
    pub(super) fn module(&self, folder: &Path) -> Module {
        let folder = self.sources.absolute(folder);
        let paths = self.sources.list(&folder).unwrap_or_default().into_iter();
        let files = paths.filter(|path| is_configuration_file(path));
        let outlines =
            files.filter_map(|path| self.outline(self.sources.load(&path).ok()?.span(0..0)));
        Module { outlines: outlines.collect(), folder }
    }

    pub(super) fn module_of(&self, outline: &Outline) -> Module {
        self.module(outline.file.path().parent().unwrap_or(outline.file.path()))
    }

    pub(super) fn root(&self, deployment: DeploymentId) -> Module {
        self.module(Path::new(&self.estate[deployment].root))
    }

    /// Nothing for a remote module.
    pub(super) fn called(&self, from: &Module, name: &str) -> Option<Module> {
        let (outline, call) = from.block(&format!("module.{name}"))?;
        let source = outline.value(call, "source")?.trim_matches('"');
        source.starts_with('.').then(|| self.module(&from.folder.join(source)))
    }

    /// Whether the value at a place has a name by which more than one argument takes it.
    pub(crate) fn has_several_uses(&self, value: Span, deployments: &[DeploymentId]) -> bool {
        let (file, offset) = (self.sources.file(value.file()), value.range().start);
        if value.range().is_empty() {
            return false;
        }
        if let Some(outline) = self.outline(value).filter(|_| is_configuration_file(file.path())) {
            return self.is_handed_to_several(&outline, offset, MAX_HANDOVERS);
        }
        let is_in_a_name = |own: char| own.is_alphanumeric() || "_-".contains(own);
        let key = file.text()[..offset].trim_end_matches(|own| !is_in_a_name(own));
        let name = key.rsplit(|own| !is_in_a_name(own)).next().unwrap_or(key);
        deployments.iter().any(|id| self.is_taken_by_several(&self.root(*id), name, MAX_HANDOVERS))
    }

    fn is_handed_to_several(&self, outline: &Outline, offset: usize, handovers: usize) -> bool {
        let (Some(block), Some(key)) = (outline.outermost(offset), outline.key_at(offset)) else {
            return false;
        };
        let module = self.module_of(outline);
        match block.header.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["variable", name] if key == "default" => {
                self.is_taken_by_several(&module, name, handovers)
            }
            ["variable", _] | ["locals"] => self.is_taken_by_several(&module, key, handovers),
            ["module", name] => self
                .called(&module, name)
                .is_some_and(|inner| self.is_taken_by_several(&inner, key, handovers)),
            _ => false,
        }
    }

    fn is_taken_by_several(&self, module: &Module, name: &str, handovers: usize) -> bool {
        let mut uses = module.outlines.iter().flat_map(|outline| {
            let named = outline
                .references
                .iter()
                .filter(|own| own.names[1..].iter().any(|own| own == name));
            let is_a_validation =
                |at: usize| outline.outermost(at).is_some_and(|own| own.is("variable"));
            named
                .filter(move |own| !is_a_validation(own.offset))
                .map(move |own| (outline, own.offset))
        });
        match (uses.next(), uses.next(), handovers.checked_sub(1)) {
            (None, ..) => false,
            (Some((outline, at)), None, Some(left)) => self.is_handed_to_several(outline, at, left),
            _ => true,
        }
    }
}

impl Module {
    /// By its address, such as `aws_vpc.main`, `data.aws_vpc.main` or `module.network`.
    pub(super) fn block(&self, address: &str) -> Option<(&Outline, &Holder)> {
        let is_it = |block: &Holder| match block.header.split_first() {
            Some((keyword, labels)) if keyword == "resource" => labels.join(".") == address,
            _ => block.header.join(".") == address,
        };
        self.blocks().find(|(_, block)| is_it(block))
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = (&Outline, &Holder)> {
        self.outlines.iter().flat_map(|own| own.blocks().map(move |block| (&**own, block)))
    }

    /// Whether a chain of references leads from one block to another, so that a reference back
    /// would make a cycle. Terraform orders whole blocks, whichever instance is meant.
    pub(super) fn leads(&self, from: &str, to: &str) -> bool {
        let (mut open, mut seen) = (vec![from.to_owned()], FxHashSet::default());
        while let Some(address) = open.pop() {
            if address == to {
                return true;
            }
            let declared = match address.strip_prefix("local.") {
                Some(name) => self.blocks().find_map(|(outline, block)| {
                    let member = block.member(name).filter(|_| block.is("locals"))?;
                    Some((outline, &member.whole))
                }),
                None => self.block(&address).map(|(outline, block)| (outline, &block.range)),
            };
            let Some((outline, range)) = declared else { continue };
            let addresses = outline.references_in(range).map(Reference::address);
            open.extend(addresses.filter(|address| seen.insert(address.clone())));
        }
        false
    }
}

//! Where the blocks, objects and arguments of a Terraform file are.

mod change;

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::Span as _;
use hcl_edit::expr::{Array, Expression, Object, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::structure::{Block, Body, Structure};
use hcl_edit::visit::{self, Visit};
use seaworthy_source::SourceFile;

pub(crate) struct Outline {
    pub(crate) file: Arc<SourceFile>,
    /// The outer before the inner.
    holders: Vec<Holder>,
    lists: Vec<List>,
    pub(crate) references: Vec<Reference>,
}

struct List {
    range: Range<usize>,
    end_of_last_item: Option<usize>,
    ends_with_a_comma: bool,
}

/// Such as `var.pools[0].size`, without its indices. It has at least two names.
pub(crate) struct Reference {
    pub(crate) offset: usize,
    pub(crate) names: Vec<String>,
}

/// A block, or an object that is written out.
pub(crate) struct Holder {
    pub(crate) range: Range<usize>,
    /// A block's type and labels. An object has none.
    pub(crate) header: Vec<String>,
    pub(crate) members: Vec<Member>,
}

pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) whole: Range<usize>,
    /// Nothing for a nested block.
    pub(crate) value: Option<Range<usize>>,
}

impl Outline {
    pub(crate) fn of(file: Arc<SourceFile>) -> Option<Self> {
        let body = seaworthy_terraform::parse_for_editing(&file)?;
        let (holders, lists, references) = Default::default();
        let mut outline = Self { file, holders, lists, references };
        outline.visit_body(&body);
        Some(outline)
    }

    pub(crate) fn text(&self, range: &Range<usize>) -> &str {
        &self.file.text()[range.clone()]
    }

    pub(crate) fn outermost(&self, offset: usize) -> Option<&Holder> {
        self.holders.iter().find(|holder| holder.range.contains(&offset))
    }

    pub(crate) fn innermost(&self, offset: usize) -> Option<&Holder> {
        self.holders.iter().rfind(|holder| holder.range.contains(&offset))
    }

    /// The block of that name, or the object that is that argument's value.
    pub(crate) fn child(&self, holder: &Holder, name: &str) -> Option<&Holder> {
        let member = holder.member(name)?;
        let range = member.value.as_ref().unwrap_or(&member.whole);
        self.holders.iter().find(|holder| holder.range == *range)
    }

    pub(crate) fn value(&self, holder: &Holder, name: &str) -> Option<&str> {
        Some(self.text(holder.member(name)?.value.as_ref()?))
    }

    /// Whether a block of that name is there, written out or made by `dynamic`.
    pub(crate) fn has_blocks(&self, holder: &Holder, name: &str) -> bool {
        let makes = |own: &Holder| {
            own.header == ["dynamic", name] && holder.members.iter().any(|of| of.whole == own.range)
        };
        holder.member(name).is_some() || self.holders.iter().any(makes)
    }

    /// Those at the top of the file.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Holder> {
        let mut done = 0;
        self.holders.iter().filter(move |holder| {
            let is_outermost = holder.range.start >= done;
            done = done.max(holder.range.end);
            is_outermost && !holder.header.is_empty()
        })
    }

    /// The name of the innermost argument that has an offset.
    pub(crate) fn key_at(&self, offset: usize) -> Option<&str> {
        let members = &self.innermost(offset)?.members;
        Some(&members.iter().find(|own| own.whole.contains(&offset))?.name)
    }

    pub(crate) fn references_in(&self, range: &Range<usize>) -> impl Iterator<Item = &Reference> {
        self.references.iter().filter(|own| range.contains(&own.offset))
    }
}

impl Holder {
    pub(crate) fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    pub(crate) fn is(&self, keyword: &str) -> bool {
        self.header.first().is_some_and(|own| own == keyword)
    }

    /// The type, if it is a resource.
    pub(crate) fn resource_type(&self) -> Option<&str> {
        match self.header.as_slice() {
            [keyword, kind, _] if keyword == "resource" => Some(kind),
            _ => None,
        }
    }

    /// The name, if it is the call of a module.
    pub(crate) fn call(&self) -> Option<&str> {
        match self.header.as_slice() {
            [keyword, name] if keyword == "module" => Some(name),
            _ => None,
        }
    }
}

impl Reference {
    /// That of the block or the local value that it leads to.
    pub(crate) fn address(&self) -> String {
        let length = if self.names[0] == "data" { 3 } else { 2 };
        self.names[..length.min(self.names.len())].join(".")
    }
}

impl Visit for Outline {
    fn visit_array(&mut self, array: &Array) {
        let end_of_last_item = array.iter().last().and_then(Expression::span).map(|own| own.end);
        let ends_with_a_comma = array.trailing_comma();
        self.lists.extend(array.span().map(|range| List {
            range,
            end_of_last_item,
            ends_with_a_comma,
        }));
        visit::visit_array(self, array);
    }

    fn visit_traversal(&mut self, traversal: &Traversal) {
        if let (Expression::Variable(first), Some(range)) = (&traversal.expr, traversal.span()) {
            let steps = traversal.operators.iter().filter_map(|step| match step.value() {
                TraversalOperator::GetAttr(name) => Some(name.as_str()),
                TraversalOperator::Index(key) => key.as_str(),
                _ => None,
            });
            let names: Vec<_> = [first.as_str()].into_iter().chain(steps).map(Into::into).collect();
            self.references
                .extend((names.len() > 1).then_some(Reference { offset: range.start, names }));
        }
        visit::visit_traversal(self, traversal);
    }

    fn visit_block(&mut self, block: &Block) {
        let labels = block.labels.iter().map(|label| label.as_str().to_owned());
        let header = [block.ident.as_str().to_owned()].into_iter().chain(labels).collect();
        let members = members(&block.body);
        self.holders.extend(block.span().map(|range| Holder { range, header, members }));
        visit::visit_block(self, block);
    }

    fn visit_object(&mut self, object: &Object) {
        let members = object.iter().filter_map(|(key, value)| {
            let name = match key {
                ObjectKey::Ident(name) => name.as_str(),
                ObjectKey::Expression(name) => name.as_str()?,
            };
            let value = value.expr().span()?;
            Some(Member {
                name: name.into(),
                whole: key.span()?.start..value.end,
                value: Some(value),
            })
        });
        let (header, members) = (Vec::new(), members.collect());
        self.holders.extend(object.span().map(|range| Holder { range, header, members }));
        visit::visit_object(self, object);
    }
}

fn members(body: &Body) -> Vec<Member> {
    let members = body.iter().filter_map(|structure| {
        let (name, value) = match structure {
            Structure::Attribute(attribute) => (attribute.key.as_str(), attribute.value.span()),
            Structure::Block(block) => (block.ident.as_str(), None),
        };
        let whole = structure.span()?;
        let end = value.as_ref().map_or(whole.end, |value| value.end);
        Some(Member { name: name.into(), whole: whole.start..end, value })
    });
    members.collect()
}

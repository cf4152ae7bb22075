//! New blocks and values, as Terraform spells them.

use seaworthy_model::kubernetes::notation::Notation;
use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_terraform::spelling::{aligned, key, quoted, snake_case};

use crate::edit::on_new_lines;

pub(super) const HCL: Notation =
    Notation { text: quoted, key, separator: " = ", braces: ["{ ", " }"] };

/// A block whose arguments are lined up, and which ends with the paragraphs `nested`.
pub(super) fn block(
    header: &str,
    arguments: &[(impl AsRef<str>, String)],
    nested: &[String],
) -> String {
    let lines = arguments.iter().map(|(name, value)| format!("{} = {value}", name.as_ref()));
    let arguments = aligned(&lines.collect::<Vec<_>>().join("\n"));
    let paragraphs = [arguments].into_iter().chain(nested.iter().cloned());
    let body: Vec<_> = paragraphs.filter(|own| !own.is_empty()).collect();
    format!("{header} {{{}\n}}", on_new_lines("  ", &body.join("\n\n")))
}

/// A map of a Kubernetes object, as the provider's typed resources have it.
pub(super) fn typed_block(name: &str, map: &Tree) -> String {
    let (mut arguments, mut nested) = (Vec::new(), Vec::new());
    for (key, value) in map.members().unwrap_or_default() {
        match value.content {
            Content::Map(_) => nested.push(typed_block(&snake_case(key), value)),
            _ => arguments.push((snake_case(key), HCL.spell(value))),
        }
    }
    block(name, &arguments, &nested)
}

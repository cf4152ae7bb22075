//! One value on one line, in each language.

use seaworthy_model::kubernetes::Tree;
use seaworthy_model::kubernetes::notation::Notation;
pub(super) use seaworthy_model::kubernetes::notation::{json_text as quoted, yaml_text};
pub(super) use seaworthy_terraform::spelling::{key as hcl_key, quoted as hcl_text};

/// JSON, which is also YAML.
pub(super) fn json(tree: &Tree) -> String {
    Notation::JSON.spell(tree)
}

pub(super) fn yaml(tree: &Tree) -> String {
    Notation::YAML.spell(tree)
}

pub(super) fn hcl(tree: &Tree) -> String {
    Notation { text: hcl_text, key: hcl_key, separator: " = ", braces: ["{ ", " }"] }.spell(tree)
}

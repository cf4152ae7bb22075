//! The text of the generated files.
//!
//! A template is given only names that need no quoting, and literals that [`hcl`] has written.

pub(crate) mod hcl;
mod variables;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use seaworthy_source::Span;
use seaworthy_terraform::spelling::aligned;
use serde_json::Value;
pub(crate) use variables::Variables;

/// What the templates of both clouds include.
const SHARED: [(&str, &str); 3] = [
    ("apply", include_str!("../../templates/apply.md.j2")),
    ("change", include_str!("../../templates/change.md.j2")),
    ("workspace", include_str!("../../templates/workspace.tf.j2")),
];

#[derive(Clone, Debug)]
pub struct File {
    /// Within the output folder, with forward slashes.
    pub path: String,
    pub text: String,
    /// For each line, the place in the spec that it comes from.
    origins: Vec<Option<Span>>,
}

impl File {
    pub(crate) fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into(), origins: Vec::new() }
    }

    /// Nothing when the template comes out empty, as that of an unused feature does.
    pub(crate) fn rendered(path: &str, template: &str, context: &Value) -> Option<Self> {
        let text = render(template, context).expect("the templates are tested with every feature");
        let text = format!("{}\n", text.trim());
        let is_terraform = std::path::Path::new(path).extension().is_some_and(|own| own == "tf");
        let text = if is_terraform { aligned(&text) } else { text };
        (!text.trim().is_empty()).then(|| Self::new(path, text))
    }

    /// Lines are counted from one.
    pub fn origin_of(&self, line: usize) -> Option<Span> {
        *self.origins.get(line.checked_sub(1)?)?
    }
}

fn render(template: &str, context: &Value) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
    environment.set_syntax(syntax.build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    for (name, source) in SHARED {
        environment.add_template(name, source)?;
    }
    environment.render_str(template, Serde(context))
}

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use seaworthy_source::Sources;
use seaworthy_terraform::{
    Evaluator, Instance, Loader, Marks, Providers, Refinement, RootSettings, TextBuilder, Type,
    Value,
};

pub(crate) struct Case {
    pub(crate) expression: String,
    /// `#=`, or `#?` when we leave the value unknown, or `#!` for a documented difference.
    pub(crate) marker: &'static str,
    pub(crate) answer: String,
}

/// A case ends with the line that holds its marker and its answer.
pub(crate) fn table(path: &Path) -> Vec<Case> {
    let (mut table, mut above) = (Vec::new(), String::new());
    for line in read(path).split_inclusive('\n') {
        match ["#=", "#?", "#!"]
            .into_iter()
            .find_map(|marker| Some((marker, line.split_once(marker)?)))
        {
            Some((marker, (expression, answer))) => {
                let expression = std::mem::take(&mut above) + expression;
                table.push(Case { expression, marker, answer: answer.trim().into() });
            }
            None => above.push_str(line),
        }
    }
    table
}

pub(crate) fn read(path: &Path) -> String {
    std::fs::read_to_string(path).expect("a readable file")
}

pub(crate) fn cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language")
}

/// Reads only what lies in `folder`.
pub(crate) fn loader(folder: &Path) -> Arc<Loader> {
    let sources = Sources::new(folder);
    sources.admit(folder);
    Arc::new(Loader::new(sources.into(), None))
}

/// Evaluates `expression` in a root that lies in the loader's folder and holds `declarations`.
pub(crate) fn evaluate(
    loader: &Arc<Loader>,
    declarations: &str,
    expression: &str,
    settings: RootSettings,
    providers: impl Providers + 'static,
) -> (Value, Evaluator) {
    let text = format!("{declarations}\noutput \"it\" {{\n  value = (\n{expression}\n)\n}}\n");
    let sources = loader.sources();
    let root =
        loader.module_of_text(sources.working_directory(), &sources.add_text("main.tf", text));
    assert_eq!(root.problems(), [], "{expression}");
    let evaluator = Evaluator::new(Arc::clone(loader), root, settings, Rc::new(providers));
    let value = evaluator.outputs().pop().map(|(_, value)| value).expect("an output");
    (evaluator.expanded(&value), evaluator)
}

/// Evaluates `expression` beside the declarations in the folder `beyond`.
pub(crate) fn evaluate_beyond(expression: &str) -> (Value, Evaluator) {
    let folder = cases().join("beyond");
    evaluate(
        &loader(&folder),
        &read(&folder.join("main.tf")),
        expression,
        RootSettings::default(),
        Cloud,
    )
}

/// Fails with the cases of a table in the folder `beyond` whose answer is not what we give.
pub(crate) fn check_beyond(name: &str, ours: impl Fn(&Case, &Value, &Evaluator) -> String) {
    let table = table(&cases().join("beyond").join(name));
    let faults = table.iter().filter_map(|case| {
        let (value, evaluator) = evaluate_beyond(&case.expression);
        let ours = ours(case, &value, &evaluator);
        (ours != case.answer).then(|| {
            format!("{}\n  expected: {}\n  ours:     {ours}", case.expression.trim(), case.answer)
        })
    });
    let faults: Vec<_> = faults.collect();
    assert!(!table.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

/// Allocates ids, assembles them in Azure's manner, and offers stand-in zones.
struct Cloud;

impl Providers for Cloud {
    fn attribute(&self, resource: &Instance<'_>, name: &str) -> Option<Value> {
        let mut id = TextBuilder::default();
        match (resource.kind(), name) {
            ("cloud_thing", "id") => {
                id.push_hole(resource.computed(name).refined(Refinement::Allocated), None);
            }
            ("cloud_group", "id") => {
                id.push_str("/subscriptions/", None);
                id.push_hole(resource.computed(name).refined(Refinement::PathSegment), None);
                id.push_str("/resourceGroups/x", None);
            }
            ("cloud_zones", "names") => {
                let zones = ["z1", "z2", "z3"].map(|zone| Value::from(zone).marked(Marks::ASSUMED));
                return Some(Value::list(Type::String, zones.into()).marked(Marks::ASSUMED));
            }
            _ => return None,
        }
        Some(id.finish().into())
    }
}

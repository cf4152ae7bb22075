//! What stays known of values that are partly unknown.

use seaworthy_terraform::{Kind, Marks, Piece, Refinement, Unknown, Value};

use crate::support::{check_beyond, evaluate_beyond};

const MARKS: [(Marks, &str); 4] = [
    (Marks::SENSITIVE, " sensitive"),
    (Marks::ASSUMED, " assumed"),
    (Marks::UNORDERED, " unordered"),
    (Marks::COLLAPSIBLE, " collapsible"),
];

/// Shows values, calling some unknowns by name.
struct Printer(Value);

impl Printer {
    fn value(&self, value: &Value) -> String {
        let plain = match &value.kind {
            Kind::Unknown(unknown) => self.unknown(unknown),
            Kind::String(text) => {
                let pieces = text.segments().map(|segment| match segment.piece {
                    Piece::Known(known) => known.into(),
                    Piece::Hole(hole) => self.unknown(hole),
                });
                format!("{:?}", pieces.collect::<String>())
            }
            Kind::List(list) => {
                let items: Vec<_> = list.items().iter().map(|item| self.value(item)).collect();
                format!("[{}]", items.join(", "))
            }
            Kind::Map(map) => {
                let entries = map
                    .entries()
                    .iter()
                    .map(|entry| format!("{} = {}", entry.key, self.value(&entry.value)));
                format!(
                    "{{{}}}",
                    entries.chain(map.rest().map(|_| "...".into())).collect::<Vec<_>>().join(", ")
                )
            }
            _ => value.to_text().map_or("null".into(), |text| text.to_string()),
        };
        MARKS
            .iter()
            .filter(|(mark, _)| value.marks.has(*mark))
            .fold(plain, |shown, (_, word)| shown + word)
    }

    fn unknown(&self, unknown: &Unknown) -> String {
        let mut named = self.0.as_map().into_iter().flat_map(seaworthy_terraform::Map::entries);
        match named.find(|entry| {
            entry.value.as_unknown().map(Unknown::identity) == Some(unknown.identity())
        }) {
            Some(entry) => format!("<{}>", entry.key),
            None if unknown.is(Refinement::NotNull) => "<!>".into(),
            None => "<?>".into(),
        }
    }
}

#[test]
fn identity_holes_and_marks_survive() {
    let printer = Printer(evaluate_beyond("{ a = local.a, b = local.b, unset = var.unset }").0);
    check_beyond("unknowns.txt", |_, value, evaluator| {
        evaluator.problems().pop().map_or_else(|| printer.value(value), |problem| problem.message)
    });
}

#[test]
fn comparisons_with_the_workspace_reveal_its_names() {
    let (_, evaluator) = evaluate_beyond(
        r#"[
            lookup({ dev = 1 }, terraform.workspace, 0),
            contains(["prod"], terraform.workspace),
            index(["test"], terraform.workspace),
            contains(["other"], var.unset),
        ]"#,
    );
    assert_eq!(evaluator.expected_workspaces(), ["dev", "prod", "test"]);
}

#[test]
fn a_failure_on_a_stand_in_is_no_problem() {
    let (value, evaluator) = evaluate_beyond("slice(local.zones, 0, 4)");
    assert!(!value.is_known());
    assert_eq!(evaluator.problems(), []);
}

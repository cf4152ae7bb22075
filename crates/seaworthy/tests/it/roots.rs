//! Holds `inspect` to the plans that `cargo xtask conformance` has recorded.

use std::collections::BTreeMap;
use std::fs;
use std::ops::AddAssign;

use serde_json::Value;

use crate::case::{items, text};
use crate::project::{Project, cases_folder};

/// The values that were compared, by what came of it.
#[derive(Debug, Default)]
struct Tally {
    equal: usize,
    /// Terraform knows them only after the apply.
    ahead_of_the_plan: usize,
    /// Terraform knows them, and seaworthy does not.
    behind_the_plan: usize,
    differences: Vec<String>,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.equal += other.equal;
        self.ahead_of_the_plan += other.ahead_of_the_plan;
        self.behind_the_plan += other.behind_the_plan;
        self.differences.extend(other.differences);
    }
}

#[test]
fn what_is_known_of_a_root_is_what_terraform_plans() {
    let answers = cases_folder().with_file_name("roots").join("answers");
    let (mut total, mut addresses) = (Tally::default(), 0);
    for path in answers.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let recorded = fs::read_to_string(&path).unwrap();
        let mut lines = recorded.lines();
        let ours = inspect(&serde_json::from_str(lines.next().unwrap()).unwrap());
        let theirs: BTreeMap<String, Value> =
            lines.map(|line| serde_json::from_str::<(_, _)>(line).unwrap()).collect();
        assert_eq!(
            ours.keys().collect::<Vec<_>>(),
            theirs.keys().collect::<Vec<_>>(),
            "{}",
            path.display()
        );
        for (address, values) in &ours {
            let place = format!("{}: {address}", path.display());
            total += compare(&place, values, &theirs[address], !address.starts_with("output."));
        }
        addresses += ours.len();
    }
    println!("{addresses} resources and outputs: {total:#?}");
    assert!(total.differences.is_empty() && total.equal > 0);
}

fn inspect(run: &Value) -> BTreeMap<String, Value> {
    let project = Project::from_base(&format!("../../{}", text(&run["folder"])));
    let arguments = ["inspect", "--format", "json", "."].into_iter();
    let arguments: Vec<_> = arguments.chain(items(&run["arguments"]).map(text)).collect();
    let report = project.run(&arguments).json();
    let [root] = items(&report["roots"]).collect::<Vec<_>>()[..] else { panic!("{report:#}") };
    let resources = items(&root["resources"])
        .map(|resource| (text(&resource["address"]).to_owned(), resource["values"].clone()));
    let outputs = root["outputs"].as_object().unwrap().iter();
    resources
        .chain(outputs.map(|(name, value)| (format!("output.{name}"), value.clone())))
        .collect()
}

/// A block has further attributes in the plan, which the provider adds. A map has not.
fn compare(place: &str, ours: &Value, theirs: &Value, is_block: bool) -> Tally {
    let mut tally = Tally::default();
    let is_hidden = *theirs == "$unknown" || *theirs == "$sensitive";
    match (ours, theirs) {
        (Value::Null, _) if is_block => {}
        _ if ours.get("$unknown").is_some() => tally.behind_the_plan += usize::from(!is_hidden),
        (Value::Array(items), _) if *theirs == "$unknown" => {
            for item in items {
                tally += compare(place, item, theirs, true);
            }
        }
        (Value::Object(members), _) if *theirs == "$unknown" => {
            members.values().for_each(|member| tally += compare(place, member, theirs, true));
        }
        _ if *theirs == "$unknown" => tally.ahead_of_the_plan += 1,
        (Value::Object(ours), Value::Object(members))
            if is_block || members.keys().all(|key| ours.contains_key(key)) =>
        {
            for (key, own) in ours.iter().filter(|(_, own)| !is_block || !own.is_null()) {
                tally += compare(&format!("{place}.{key}"), own, &theirs[key], false);
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            tally = compare_items(place, ours, theirs);
        }
        // The schema says which blocks there can be only one of.
        (Value::Array(ours), Value::Object(_)) if ours.len() == 1 => {
            tally = compare(place, &ours[0], theirs, true);
        }
        // Providers do not tell an empty collection from none.
        (Value::Array(items), Value::Null) if items.is_empty() => tally.equal += 1,
        (Value::Object(members), Value::Null) if members.is_empty() => tally.equal += 1,
        _ if spelled(ours) == spelled(theirs) => tally.equal += 1,
        _ => tally.differences.push(format!("{place}: {ours} is {theirs} in the plan")),
    }
    tally
}

/// In any order, since only the schema says which lists are sets.
fn compare_items(place: &str, ours: &[Value], theirs: &[Value]) -> Tally {
    let (mut total, mut unmatched) = (Tally::default(), Vec::from_iter(theirs));
    for own in ours {
        let tallies = unmatched.iter().map(|other| compare(place, own, other, own.is_object()));
        let (index, best) =
            tallies.enumerate().min_by_key(|(_, own)| own.differences.len()).unwrap();
        unmatched.remove(index);
        total += best;
    }
    total
}

/// The schema also turns numbers and bools into strings, and back.
fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

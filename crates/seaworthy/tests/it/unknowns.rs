//! Making an input unknown never creates an error.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use rayon::prelude::*;

use crate::case::{self, Case, items, text};
use crate::project::Project;

/// Arguments that Terraform does not evaluate, or that cannot be a variable.
const FIXED: [&str; 8] =
    ["depends_on", "provider", "providers", "source", "version", "iterator", "type", "default"];

static SOUND: LazyLock<Vec<Case>> =
    LazyLock::new(|| case::all().into_iter().filter(Case::is_sound).collect());

/// A line that sets one argument, by its file and its index there.
type Setting = (String, usize);

fn settings(project: &Project) -> Vec<Setting> {
    let files = project
        .path()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut files: Vec<_> = files
        .filter(|name| name.rsplit('.').next() == Some("tf") && name != "variables.tf")
        .collect();
    files.sort();
    let in_file = |file: String| {
        let content = project.read(&file);
        let lines = content.lines().enumerate().filter(|(_, line)| is_whole_setting(line));
        lines.map(|(index, _)| (file.clone(), index)).collect::<Vec<_>>()
    };
    files.into_iter().flat_map(in_file).collect()
}

fn is_whole_setting(line: &str) -> bool {
    line.trim().split_once(" = ").is_some_and(|(name, value)| {
        let balanced =
            value.matches(['(', '[', '{']).count() == value.matches([')', ']', '}']).count();
        let plain = name
            .trim()
            .chars()
            .all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_');
        plain
            && balanced
            && !value.contains("<<")
            && !value.ends_with(',')
            && !FIXED.contains(&name.trim())
    })
}

/// The errors of a project once these settings come from variables without a value.
fn errors_without(project: &Project, settings: &[&Setting]) -> Vec<String> {
    let mut changed = Vec::new();
    for (number, (file, index)) in settings.iter().enumerate() {
        let mut lines: Vec<_> = project.read(file).lines().map(str::to_owned).collect();
        changed.push(lines[*index].trim().to_owned());
        let (name, value) = lines[*index].split_once(" = ").unwrap();
        // What differed from instance to instance must still be free to.
        let own = [("each.", "[each.key]"), ("count.index", "[count.index]")]
            .into_iter()
            .find(|(sign, _)| value.contains(sign));
        lines[*index] = format!("{name} = var.hidden_{number}{}", own.map_or("", |(_, key)| key));
        project.write(file, format!("{}\n", lines.join("\n")));
        project.write(&format!("hidden_{number}.tf"), format!("variable \"hidden_{number}\" {{}}"));
    }
    let report = project.run(&["check", "--format", "json"]).json();
    let errors = items(&report["findings"]).filter(|finding| finding["severity"] == "error");
    errors
        .map(|error| {
            format!("without {changed:?}: {}: {}", text(&error["rule"]), text(&error["message"]))
        })
        .collect()
}

#[test]
fn no_single_setting_of_a_healthy_project() {
    for base in ["aks", "eks"] {
        let all = settings(&Project::from_base(base));
        assert!(all.len() > 50);
        let errors: Vec<_> = all
            .par_iter()
            .flat_map(|setting| errors_without(&Project::from_base(base), &[setting]))
            .collect();
        assert!(errors.is_empty(), "{errors:#?}");
    }
}

#[test]
fn no_single_setting_beside_a_missing_module() {
    let lacks_a_module =
        |case: &&Case| case.problems.iter().any(|own| own.contains("not installed"));
    let cases: Vec<_> = SOUND.iter().filter(lacks_a_module).collect();
    assert!(cases.len() >= 5);
    for case in cases {
        let errors: Vec<_> = settings(&case.build())
            .par_iter()
            .flat_map(|setting| errors_without(&case.build(), &[setting]))
            .collect();
        assert!(errors.is_empty(), "{}: {errors:#?}", case.name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_several_settings_of_any_sound_case(case: Index, picks in prop::collection::vec(any::<Index>(), 1..5)) {
        let case = case.get(&SOUND);
        let project = case.build();
        let all = settings(&project);
        prop_assume!(!all.is_empty());
        let errors = errors_without(&project, &picks.iter().map(|pick| pick.get(&all)).collect::<Vec<_>>());
        prop_assert!(errors.is_empty(), "{}: {:#?}", case.name, errors);
    }
}

//! One case, in the format that `tests/cases/README.md` gives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::project::{Project, cases_folder};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) base: Option<String>,
    files: BTreeMap<String, String>,
    edits: Vec<Edit>,
    args: Option<Vec<String>>,
    error: Vec<String>,
    warning: Vec<String>,
    note: Vec<String>,
    also: Vec<String>,
    #[serde(skip)]
    tolerated: Vec<String>,
    environments: Option<BTreeSet<String>>,
    says: Vec<String>,
    at: Option<String>,
    line: Option<String>,
    pub(crate) holds: Vec<String>,
    pub(crate) undecided: Vec<String>,
    decided: Vec<String>,
    because: Vec<String>,
    pub(crate) problems: Vec<String>,
    clusters: Option<Vec<String>>,
    exit: Option<i32>,
    prints: Vec<String>,
    hides: Vec<String>,
    fixed: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Edit {
    file: String,
    old: Option<String>,
    new: String,
    add: String,
    delete: bool,
}

/// The ways in which a run differs from its case.
#[derive(Default)]
struct Differences(Vec<String>);

impl Differences {
    fn require(&mut self, holds: bool, otherwise: impl Into<String>) {
        self.0.extend((!holds).then(|| otherwise.into()));
    }

    fn require_all(&mut self, text: &str, wanted: &[String], complaint: &str) {
        for phrase in wanted {
            self.require(text.contains(phrase), format!("{complaint} {phrase:?}"));
        }
    }
}

pub(crate) fn all() -> Vec<Case> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct List {
        #[serde(default)]
        tolerated: Vec<String>,
        case: Vec<Case>,
    }
    let paths = cases_folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let lists = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
        .map(|path| {
            let list = toml::from_str::<List>(&std::fs::read_to_string(&path).unwrap());
            list.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
        });
    let cases = lists.flat_map(|List { tolerated, case }| {
        case.into_iter().map(move |case| Case { tolerated: tolerated.clone(), ..case })
    });
    cases.collect()
}

impl Case {
    /// Each rule that must be reported, with its severity.
    pub(crate) fn expected(&self) -> impl Iterator<Item = (&str, &str)> {
        let levels = [("error", &self.error), ("warning", &self.warning), ("note", &self.note)];
        levels
            .into_iter()
            .flat_map(|(severity, rules)| rules.iter().map(move |rule| (severity, rule.as_str())))
    }

    /// It has no error, and needs no flag to have none.
    pub(crate) fn is_sound(&self) -> bool {
        self.error.is_empty() && self.also.is_empty() && self.args.is_none() && self.exit.is_none()
    }

    pub(crate) fn build(&self) -> Project {
        let project = self.base.as_deref().map_or_else(Project::empty, Project::from_base);
        for (file, content) in &self.files {
            project.write(file, content);
        }
        for Edit { file, old, new, add, delete } in &self.edits {
            if *delete {
                std::fs::remove_file(project.path().join(file)).unwrap();
            } else if let Some(old) = old {
                project.replace(file, old, new);
            } else {
                project.write(file, format!("{}\n{add}", project.read(file)));
            }
        }
        project
    }

    pub(crate) fn arguments(&self, command: &str, format: &str) -> Vec<String> {
        let own = self.args.clone().unwrap_or_else(|| vec![".".into()]);
        [vec![command.into(), "--format".into(), format.into()], own].concat()
    }

    /// Nothing when the case is right; otherwise what is wrong, and the report.
    pub(crate) fn run(&self) -> Option<String> {
        let project = self.build();
        let run = project.run(&self.arguments("check", "json"));
        let report = run.json();
        let mut wrong = Differences::default();
        self.compare_findings(&project, &report, &mut wrong);
        self.compare_the_rest(&report, &mut wrong);
        let has_error = items(&report["findings"]).any(|finding| finding["severity"] == "error");
        wrong.require(
            run.status == self.exit.unwrap_or(has_error.into()),
            format!("exit {}", run.status),
        );

        let text = || project.run(&self.arguments("check", "text")).stdout;
        if !self.prints.is_empty() {
            wrong.require_all(&text(), &self.prints, "does not print");
        }
        for secret in &self.hides {
            let inspected = ["text", "json"]
                .map(|format| project.run(&self.arguments("inspect", format)).stdout);
            let page = project.run(&self.arguments("check", "html")).stdout;
            wrong.require(
                !inspected
                    .iter()
                    .chain([&run.stdout, &text(), &page])
                    .any(|output| output.contains(secret)),
                format!("prints {secret:?}"),
            );
        }
        let offers_a_fix = items(&report["findings"]).any(|finding| !finding["fix"].is_null());
        if offers_a_fix || self.fixed.is_some() {
            self.compare_fixed(&report, &mut wrong);
        }
        let verbose = || {
            project
                .run(&[self.arguments("check", "text"), vec!["--verbose".into()]].concat())
                .stdout
        };
        (!wrong.0.is_empty())
            .then(|| format!("=== {}: {}\n{}", self.name, wrong.0.join("; "), verbose()))
    }

    /// Every fix must bring no new finding, and leave nothing for a second run to do.
    fn compare_fixed(&self, before: &Value, wrong: &mut Differences) {
        let project = self.build();
        let flags = ["--fix", "--unsafe-fixes"].map(String::from);
        let fix = || project.run(&[&self.arguments("check", "json")[..], &flags].concat());
        let (original, run) = (project.contents(), fix());
        let (fixed, after) = (project.contents(), run.json());
        fix();
        wrong.require(project.contents() == fixed, "a second fix changes more");
        let faults = |report: &Value| -> BTreeSet<_> {
            let faults = items(&report["findings"]).filter(|own| own["severity"] != "note");
            faults.map(|own| format!("{} {}", own["rule"], own["subject"])).collect()
        };
        wrong.require(faults(&after).is_subset(&faults(before)), "the fix brings a finding");
        match self.fixed.as_deref() {
            None => {}
            Some([]) => wrong.require(fixed == original, "is fixed"),
            Some(texts) => {
                wrong.require(faults(&after).is_empty(), format!("is not fixed: {}", run.stderr));
                let changed = fixed.iter().filter(|(path, now)| original.get(*path) != Some(now));
                let changed: String =
                    changed.map(|(_, now)| String::from_utf8_lossy(now)).collect();
                let complaint = format!("is fixed as\n{changed}\nwithout");
                wrong.require_all(&changed, texts, &complaint);
                if let Some(folder) = std::env::var_os("SEAWORTHY_KEEP_FIXED") {
                    project.copy_to(&Path::new(&folder).join(&self.name));
                }
            }
        }
    }

    fn compare_findings(&self, project: &Project, report: &Value, wrong: &mut Differences) {
        let is = |finding: &Value, (severity, rule): (&str, &str)| {
            finding["severity"] == severity && finding["rule"] == rule
        };
        let (wanted, others): (Vec<_>, Vec<_>) = items(&report["findings"])
            .partition(|finding| self.expected().any(|each| is(finding, each)));
        for expected in self.expected() {
            let hits: Vec<_> = wanted.iter().filter(|finding| is(finding, expected)).collect();
            wrong.require(!hits.is_empty(), format!("missed {expected:?}"));
            let seen: BTreeSet<_> = hits
                .iter()
                .flat_map(|hit| items(&hit["environments"]))
                .map(|name| text(name).to_owned())
                .collect();
            wrong.require(
                self.environments.as_ref().is_none_or(|names| *names == seen),
                format!("reported for {seen:?}"),
            );
        }
        for finding in others.iter().filter(|finding| finding["severity"] != "note") {
            let rule = text(&finding["rule"]);
            wrong.require(
                self.also.iter().chain(&self.tolerated).any(|allowed| allowed == rule),
                format!("false {} {rule}", text(&finding["severity"])),
            );
        }
        let words = wanted.iter().flat_map(|finding| {
            items(&finding["notes"]).chain([&finding["message"], &finding["help"]])
        });
        wrong.require_all(
            &words.map(text).collect::<Vec<_>>().join(" "),
            &self.says,
            "does not say",
        );
        let mut places = wanted
            .iter()
            .flat_map(|finding| items(&finding["related"]).chain([&finding["location"]]));
        wrong.require(
            self.at.as_ref().is_none_or(|file| places.any(|place| place["file"] == **file)),
            "points at other files",
        );
        if let (Some(expected), Some(place)) =
            (&self.line, wanted.first().map(|finding| &finding["location"]))
        {
            let source = project.read(text(&place["file"]));
            let line = source
                .lines()
                .zip(1_u64..)
                .find(|(_, number)| place["line"] == *number)
                .map_or("", |(line, _)| line);
            wrong.require(line.contains(expected), format!("points at {line:?}"));
        }
    }

    fn compare_the_rest(&self, report: &Value, wrong: &mut Differences) {
        let lists =
            |key: &str, rule: &String| items(&report[key]).any(|entry| entry["rule"] == **rule);
        for rule in &self.undecided {
            wrong.require(lists("undecided", rule), format!("{rule} is not undecided"));
        }
        for rule in self.decided.iter().chain(&self.holds) {
            wrong.require(!lists("undecided", rule), format!("{rule} is undecided"));
        }
        for rule in &self.holds {
            wrong.require(lists("held", rule), format!("{rule} does not hold"));
        }
        let reasons =
            items(&report["undecided"]).flat_map(|entry| [&entry["reason"], &entry["needs"]]);
        wrong.require_all(
            &reasons.map(text).collect::<Vec<_>>().join(" "),
            &self.because,
            "is not undecided because",
        );

        let problems: Vec<_> = items(&report["problems"])
            .map(|problem| {
                format!(
                    "{}:{}: {}",
                    text(&problem["location"]["file"]),
                    problem["location"]["line"],
                    text(&problem["message"])
                )
            })
            .collect();
        wrong.require(
            problems.len() == self.problems.len(),
            format!("has the problems {problems:?}"),
        );
        wrong.require_all(&problems.join("\n"), &self.problems, "has no problem");

        let clusters: Vec<_> = items(&report["clusters"])
            .map(|own| format!("{}:{}", text(&own["root"]), text(&own["environment"])))
            .collect();
        let as_expected = self
            .clusters
            .as_ref()
            .map_or(!clusters.is_empty() || self.exit.is_some(), |expected| *expected == clusters);
        wrong.require(as_expected, format!("has the clusters {clusters:?}"));
    }
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(crate) fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_default()
}

//! Cases whose files are written again as people and their tools save them must get the same
//! verdicts at the same places. What needs a message of its own is in `cases/saved-files.toml`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::case::{self, Case, items, text};
use crate::project::{Project, Run};

const REFUSED_BY_TERRAFORM: &str = "which Terraform refuses; save it";
const FOLDER: &str = "my repo (ü 東京)";

struct Rewrite {
    name: &'static str,
    /// Of a file's extension and its text.
    apply: fn(&str, &str) -> Vec<u8>,
    added_lines: u64,
    /// Messages and columns stay too.
    keeps_the_words: bool,
}

const REWRITES: [Rewrite; 5] = [
    Rewrite {
        name: "a mark and CRLF",
        apply: |_, text| windows(text).into(),
        added_lines: 0,
        keeps_the_words: true,
    },
    Rewrite {
        name: "UTF-16LE",
        apply: |_, text| utf16(&windows(text), u16::to_le_bytes),
        added_lines: 0,
        keeps_the_words: true,
    },
    Rewrite {
        name: "UTF-16BE",
        apply: |_, text| utf16(&format!("\u{feff}{}", text.trim_end()), u16::to_be_bytes),
        added_lines: 0,
        keeps_the_words: true,
    },
    Rewrite {
        name: "comments and empty documents",
        apply: padded,
        added_lines: 3,
        keeps_the_words: true,
    },
    Rewrite {
        name: "other letter cases and numbers as strings",
        apply: respelled,
        added_lines: 0,
        keeps_the_words: false,
    },
];

fn windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn padded(extension: &str, text: &str) -> Vec<u8> {
    match extension {
        "json" => format!("\n \n\t\n{text}\n\n"),
        "yaml" => format!("# größe 東京 😀\n---\n---\n{text}\n---\n# fin\n...\n"),
        _ => format!("# größe\n# 東京 😀\n\n{text}\n# fin"),
    }
    .into()
}

/// Only where the cloud or the provider takes the other spelling.
fn respelled(extension: &str, text: &str) -> Vec<u8> {
    const ANYWHERE: [(&str, &str); 7] = [
        ("Standard_D4s_v5", "standard_d4S_V5"),
        ("\"japaneast\"", "\"Japan East\""),
        ("\"Network Contributor\"", "\"network contributor\""),
        ("1c6e92c9-99f0-4e55-9cf2-0c234dc48f99\"", "1C6E92C9-99F0-4E55-9CF2-0C234DC48F99\""),
        ("value = \"Deny\"", "value = \"deny\""),
        ("= \"tcp\"", "= \"TCP\""),
        (": \"kubenet\"", ": \"Kubenet\""),
    ];
    let is_loosely_typed = matches!(extension, "tf" | "tfvars") || text.contains("masterProfile");
    let lines = text.lines().map(|line| {
        let line = ANYWHERE.iter().fold(line.to_owned(), |own, (old, new)| own.replace(old, new));
        let (setting, value) = line.trim_end_matches(',').rsplit_once(' ').unwrap_or_default();
        let is_set = setting.ends_with([' ', '=', ':'])
            && !setting.contains(['?', '(', '<', '>'])
            && !setting.ends_with("==");
        if line.to_lowercase().contains("\"vnetsubnetid\": \"/") {
            line.replace("resourceGroups", "resourcegroups")
                .replace("Microsoft.Network", "MICROSOFT.NETWORK")
        } else if is_loosely_typed
            && is_set
            && (value.parse::<u32>().is_ok() || value.parse::<bool>().is_ok())
        {
            format!("{setting} \"{value}\"{}", &line[setting.len() + 1 + value.len()..])
        } else {
            line
        }
    });
    lines.collect::<Vec<_>>().join("\n").into()
}

/// The first case with a finding for each base and for each rule, or those in `SEAWORTHY_CASE`.
fn sample() -> Vec<Case> {
    let mut cases = case::all();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases.retain(|own| own.expected().next().is_some() && own.problems.is_empty());
    let (wanted, mut seen) = (std::env::var("SEAWORTHY_CASE").ok(), BTreeSet::new());
    cases.retain(|own| {
        let traits = own.expected().map(|(_, rule)| rule.to_owned()).chain(own.base.clone());
        let is_new = traits.filter(|own| seen.insert(own.clone())).count() > 0;
        wanted.as_ref().map_or(is_new, |text| own.name.contains(text))
    });
    cases
}

fn verdicts(run: &Run, rewrite: &Rewrite, added_lines: impl Fn(&str) -> u64) -> Value {
    let report = run.json();
    let findings = items(&report["findings"]).map(|own| {
        let place = &own["location"];
        let line = place["line"]
            .as_u64()
            .unwrap()
            .saturating_sub(added_lines(text(&place["file"])))
            .max(1);
        let words = rewrite
            .keeps_the_words
            .then(|| [&own["message"], &place["column"], &own["fix"]["title"]]);
        json!([own["rule"], own["severity"], own["environments"], place["file"], line, words])
    });
    let rules = |list: &str| items(&report[list]).map(|own| own["rule"].clone()).collect::<Value>();
    let problems = items(&report["problems"]).map(|own| text(&own["message"]));
    let problems: Vec<_> = problems.filter(|own| !own.contains(REFUSED_BY_TERRAFORM)).collect();
    json!([run.status, findings.collect::<Value>(), rules("undecided"), rules("held"), problems])
}

/// Gives the files that changed. Terraform's functions take their files as they are.
fn rewrite_files(project: &Project, rewrite: &Rewrite) -> BTreeSet<PathBuf> {
    let contents = project.contents();
    let is_named = |name: &str| {
        contents.values().any(|own| String::from_utf8_lossy(own).contains(&format!("{name}\"")))
    };
    for (path, content) in &contents {
        let [name, extension] = [path.file_name(), path.extension()]
            .map(|own| own.unwrap_or_default().to_str().unwrap());
        if ["json", "tf", "tfvars", "toml", "yaml"].contains(&extension)
            && !(extension == "yaml" && is_named(name))
        {
            std::fs::write(path, (rewrite.apply)(extension, str::from_utf8(content).unwrap()))
                .unwrap();
        }
    }
    let changed = project.contents().into_iter().filter(|(path, now)| contents[path] != *now);
    changed.map(|(path, _)| path).collect()
}

#[test]
fn a_case_gets_the_same_verdicts_however_its_files_are_saved() {
    let sample = sample();
    let clean: Vec<_> =
        sample.par_iter().map(|case| case.build().run(&case.arguments("check", "json"))).collect();
    let mut wrong = Vec::new();
    for rewrite in &REWRITES {
        let compare = |(case, clean): (&Case, &Run)| {
            let project = case.build();
            let rewritten = Some(rewrite_files(&project, rewrite)).filter(|own| !own.is_empty())?;
            let added = |file: &str| {
                rewrite.added_lines * u64::from(rewritten.contains(&project.path().join(file)))
            };
            let found = verdicts(&project.run(&case.arguments("check", "json")), rewrite, added);
            Some((case.name.clone(), verdicts(clean, rewrite, |_| 0), found))
        };
        let compared: Vec<_> = sample.par_iter().zip(&clean).filter_map(compare).collect();
        assert!(!compared.is_empty(), "{} changes no file", rewrite.name);
        let differing = compared.iter().filter(|(_, expected, found)| expected != found);
        wrong.extend(differing.map(|(name, expected, found)| {
            format!("{name} with {}:\n  {expected}\n  {found}", rewrite.name)
        }));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn problems(project: &Project) -> Vec<String> {
    let report = project.run(&["check", "--format", "json"]).json();
    items(&report["problems"]).map(|own| text(&own["message"]).to_owned()).collect()
}

#[test]
fn an_encoding_that_is_refused_is_named() {
    let (pod, variables) = ("apiVersion: v1\nkind: Pod\n", "nodes = 3\n");
    let wide = |text: &str| utf16(text, u16::to_le_bytes);
    let plan = r#"{"format_version": "1.2", "root_module": {}}"#;
    let appended = [variables.as_bytes(), &wide("pods = 1\r\n")].concat();
    let utf32 = windows(variables).chars().flat_map(|own| u32::from(own).to_le_bytes()).collect();
    for (file, content, cause) in [
        ("infra/more.tf", wide("\u{feff}locals {}"), "is saved as UTF-16, which Terraform refuses"),
        (
            "infra/prod.tfvars",
            wide(&windows(variables)),
            "is saved as UTF-16, which Terraform refuses",
        ),
        (
            "infra/prod.tfvars.json",
            windows("{\"nodes\": 3}").into(),
            "is saved with a byte order mark",
        ),
        ("infra/terraform.tfvars", appended, "it is UTF-16 in part"),
        ("infra/terraform.tfvars", utf32, "or UTF-32"),
        ("pod.yaml", wide(pod), "without a byte order mark"),
        ("pod.yaml", [pod.as_bytes(), b"note: caf\xe9"].concat(), "line 3 is not valid UTF-8"),
        ("plan.json", wide(plan), "without a byte order mark"),
    ] {
        let told = problems(Project::from_base("small").write(file, content));
        assert!(
            matches!(&told[..], [only] if only.starts_with(file) && only.contains(cause)),
            "{file}: {told:?}"
        );
    }

    let project = Project::from_base("small");
    project.write("infra/range", wide("\u{feff}10.244.0.0/16"));
    let told = problems(project.replace("infra/main.tf", "= var.pods", "= file(\"range\")"));
    assert_eq!(told, ["file: the file is saved as UTF-16, which Terraform refuses"]);
}

#[test]
fn bytes_that_are_not_utf8_do_no_harm_in_a_comment_or_in_a_file_of_no_concern() {
    let project = Project::from_base("small");
    project.write("infra/terraform.tfvars", b"/* caf\xe9\n   cr\xe8me */\nnodes = 3 # \xe9\n");
    assert_eq!(problems(project.write("words.yaml", b"caf\xe9: coffee")), [""; 0]);
}

/// Two tabs, a combining accent, two wide characters and one beyond the basic plane.
const BEFORE_THE_VALUE: &str = "\t/* e\u{301}東京😀 */\tdefault = ";

#[test]
fn a_place_counts_characters_and_its_caret_counts_cells() {
    let project = Project::empty();
    let faulty = format!("{BEFORE_THE_VALUE}\"10.244.0.0/24\"");
    let root = Project::from_base("small")
        .read("infra/main.tf")
        .replace("  default = \"10.244.0.0/16\"", &faulty);
    project.write(&format!("{FOLDER}/main file.tf"), windows(&root));
    let report = |format| project.run(&["check", FOLDER, "--format", format]);
    let (file, column) = (format!("{FOLDER}/main file.tf"), BEFORE_THE_VALUE.chars().count() + 1);

    let place = &report("json").json()["findings"][0]["location"];
    assert_eq!(*place, json!({ "file": file, "line": 3, "column": column }));
    assert!(report("github").stdout.contains(&format!("line=3,col={column}")));

    let sarif = &report("sarif").json()["runs"][0];
    let place = &sarif["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(sarif["columnKind"], "unicodeCodePoints");
    assert_eq!(
        [&place["region"]["startColumn"], &place["region"]["endColumn"]],
        [column, column + 15]
    );
    let uri = percent_encoding::percent_decode_str(text(&place["artifactLocation"]["uri"]));
    assert_eq!(uri.decode_utf8().unwrap(), file);

    let printed = report("text").stdout;
    assert!(printed.contains(&format!("{file}:3:{column}")), "{printed}");
    let before = |sign: &str| {
        printed
            .lines()
            .find_map(|line| Some(line.split_once(" | ")?.1.split_once(sign)?.0))
            .unwrap()
    };
    let cells = |own: char| match own {
        '\u{301}' => 0,
        '東' | '京' | '😀' => 2,
        _ => 1,
    };
    assert_eq!(
        before("\"10.244").chars().map(cells).sum::<usize>(),
        before("^").len(),
        "{printed}"
    );
}

#[test]
fn yaml_and_json_count_their_columns_the_same_way() {
    let start = r#"{"kind": "CronJob", "metadata": {"name": "a", "labels": {"東京😀": "é"}},"#;
    for (file, end) in [("a.json", "\t\"apiVersion\": "), ("a.yaml", "\tapiVersion: ")] {
        let project = Project::from_base("small");
        project.write(file, format!("{start}{end}\"batch/v1beta1\"}}"));
        let report = project.run(&["check", "--format", "json"]).json();
        let column = start.chars().count() + end.len() + 1;
        assert_eq!(
            report["findings"][0]["location"],
            json!({ "file": file, "line": 1, "column": column })
        );
    }
}

#[test]
fn what_generate_and_a_baseline_keep_may_be_saved_by_windows() {
    let project = Project::from_base("small");
    project.write("spec.yaml", include_str!("../../../../examples/specs/aks.yaml"));
    project.replace("infra/main.tf", "0.0/16", "0.0/24");
    let generate = ["generate", "spec.yaml", "--out", "out"];
    let check = ["check", "infra", "--baseline", "accepted.json"];
    project.run(&generate);
    project.run(&[&check[..], &["--update-baseline"]].concat());
    let (lock, variables) =
        (project.read("spec.lock"), project.read("out/environments/prod.tfvars"));
    for file in ["spec.yaml", "spec.lock", "out/.seaworthy-generated", "accepted.json"] {
        project.write(file, utf16(&windows(&project.read(file)), u16::to_le_bytes));
    }
    assert_eq!([project.run(&generate).status, project.run(&check).status], [0, 0]);
    assert_eq!(
        (project.read("spec.lock"), project.read("out/environments/prod.tfvars")),
        (lock, variables)
    );
}

/// Other systems refuse such a name.
#[cfg(target_os = "linux")]
#[test]
fn a_file_whose_name_is_not_utf8_is_read() {
    use std::os::unix::ffi::OsStrExt;

    let project = Project::from_base("aks");
    let latin = std::ffi::OsStr::from_bytes(b"acc\xe8s.tf");
    std::fs::rename(project.path().join("access.tf"), project.path().join(latin)).unwrap();
    let run = project.run(&["check"]);
    assert_eq!(run.status, 0, "{}", run.stdout);
}

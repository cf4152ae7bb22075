use crate::project::{Project, Run};

fn cramped() -> Project {
    let project = Project::from_base("aks");
    project.replace("network.tf", "7, 0)", "8, 0)").replace(
        "environments/prod.tfvars",
        "apps = { min = 2",
        "apps = { min = 3",
    );
    project
}

#[test]
fn a_finding_as_json() {
    let report = cramped().run(&["check", "--format", "json"]).json();
    insta::assert_snapshot!(format!("{:#}", report["findings"][0]));
    for key in ["version", "clusters", "findings", "undecided", "problems", "ignored"] {
        assert!(!report[key].is_null(), "{key}");
    }
}

#[test]
fn a_finding_as_text() {
    let printed = cramped().run(&["check"]).stdout;
    insta::assert_snapshot!(printed.split("\n\n").next().unwrap());
}

#[test]
fn the_report_can_go_to_a_file() {
    let project = cramped();
    let run = project.run(&["check", "--output", "report.txt"]);
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert!(project.read("report.txt").starts_with("error[no-room-to-upgrade]"));
}

#[test]
fn wrong_usage_names_its_cause() {
    for (line, cause) in [
        ("check --format yaml", "invalid value 'yaml'"),
        ("check --fail-on notes", "invalid value 'notes'"),
        ("check --ignore subnet-to-small", "did you mean `subnet-too-small`?"),
        ("check --env prd", "only prod and staging; did you mean `prod`?"),
        ("check --var hunter2", "--var takes NAME=VALUE"),
        ("addresses --cloud aks --nodes 3 --within 10.0.0.0/33", "0 to 32"),
        ("addresses --cloud eks --mode kubenet --nodes 3", "one of AKS"),
        ("addresses --cloud aks --nodes 6..2", "a rising range"),
    ] {
        let run = Project::from_base("aks").run(&line.split(' ').collect::<Vec<_>>());
        assert!(run.status == 2 && run.stderr.contains(cause), "{line}: {}", run.stderr);
        assert!(!run.stderr.contains("hunter2"));
    }
}

#[test]
fn variables_come_from_the_environment_unless_a_file_sets_them() {
    let project = Project::from_base("small");
    let status = || Run::of(project.command(&["check"]).env("TF_VAR_pods", "10.244.0.0/24")).status;
    assert_eq!(status(), 1);
    project.write("infra/terraform.tfvars", "pods = \"10.244.0.0/16\"");
    assert_eq!(status(), 0);
}

#[test]
fn standard_input_is_told_by_its_content() {
    let terraform = Project::from_base("small").read("infra/main.tf").replace("0.0/16", "0.0/24");
    let model =
        Project::from_base("apimodel").read("kubernetes.json").replace("244.0.0/16", "244.0.0/24");
    for input in [terraform, model] {
        let run = Run::of(
            Project::empty().command(&["check", "-", "--format", "json"]).write_stdin(input),
        );
        let finding = &run.json()["findings"][0];
        assert_eq!(
            (&finding["rule"], &finding["location"]["file"]),
            (&"pod-range-too-small".into(), &"<stdin>".into())
        );
    }
}

#[test]
fn the_stanza_settles_what_it_is_printed_for() {
    let project = Project::from_base("platform");
    let undecided = |run: Run| run.stdout.contains("subnet-too-small");
    std::fs::remove_dir_all(project.path().join("network")).unwrap();
    let printed = project.run(&["check", "--verbose"]).stdout;
    assert!(undecided(project.run(&["check", "--verbose"])));
    let stanza = printed.split_once("seaworthy.toml:\n").unwrap().1.split("\n\n").next().unwrap();
    project.write(
        "seaworthy.toml",
        stanza
            .replace("range = \"\"", "range = \"10.8.0.0/24\"")
            .replace("[\"\"]", "[\"10.8.0.0/16\"]"),
    );
    assert!(!undecided(project.run(&["check", "--verbose"])), "{stanza}");
}

#[cfg(unix)]
#[test]
fn a_folder_that_is_linked_into_roots_is_no_root_itself() {
    let project = Project::from_base("small");
    for stage in ["dev", "prod"] {
        project.write(&format!("envs/{stage}/terraform.tfvars"), "nodes = 2");
        let link = project.path().join(format!("envs/{stage}/main.tf"));
        std::os::unix::fs::symlink("../../infra/main.tf", link).unwrap();
    }
    let report = project.run(&["check", "--format", "json"]).json();
    let roots: Vec<_> = crate::case::items(&report["clusters"]).map(|own| &own["root"]).collect();
    assert_eq!(roots, ["envs/dev", "envs/prod"]);
}

#[test]
fn roots_that_may_install_into_a_cluster_are_counted_past_the_tenth() {
    let project = Project::from_base("small");
    let job = r#"{ apiVersion = "batch/v1", kind = "CronJob", metadata = { name = "a" } }"#;
    for number in 1..=13 {
        let text = format!("resource \"kubernetes_manifest\" \"job\" {{ manifest = {job} }}\n");
        project.write(&format!("apps/{number:02}/main.tf"), &text);
    }
    let report = project.run(&["check", "--format", "json"]).json();
    let undecided = report["undecided"].as_array().expect("a list").iter();
    let of_one_rule = undecided.filter(|own| own["rule"] == "api-removed");
    let mut subjects: Vec<_> = of_one_rule.filter_map(|own| own["subject"].as_str()).collect();
    subjects.sort_unstable();
    assert_eq!(subjects.len(), 11, "{subjects:?}");
    assert_eq!(subjects[..2], ["the objects of 3 more roots", "the objects of apps/01"]);
}

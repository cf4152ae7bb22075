//! Links in loops, devices and pipes. Nothing writes to the pipe, so opening it would never return.

use std::os::unix::fs::symlink;
use std::process::Command;

use super::{CLUSTER, assert_refused, capped, healthy};
use crate::project::Project;

fn with_odd_files() -> Project {
    let project = healthy();
    assert!(Command::new("mkfifo").arg(project.path().join("pipe")).status().unwrap().success());
    for (link, target) in [("zero", "/dev/zero"), ("loop", "loop"), ("here", "."), ("again", ".")] {
        symlink(target, project.path().join(link)).unwrap();
    }
    project
}

#[test]
fn they_are_not_read_when_named() {
    let project = with_odd_files();
    for name in ["pipe", "zero", "loop"] {
        for before in [&["check"][..], &["check", "--var-file"], &["check", "--config"]] {
            let run = capped(&project, &[before, &[name]].concat());
            assert_eq!(run.status, 2, "{before:?} {name}");
            assert!((run.stdout + &run.stderr).contains(&format!("{name} cannot be read")));
        }
    }
}

#[test]
fn a_link_to_nothing_is_named_as_one() {
    let project = healthy();
    symlink("shared/variables.tf", project.path().join("variables.tf")).unwrap();
    let run = project.run(&["check"]);
    assert_eq!(run.status, 2);
    assert!(run.stdout.contains("variables.tf cannot be read: it is a link to nothing"));
}

#[test]
fn they_are_not_read_by_a_function() {
    let project = with_odd_files();
    let calls = [
        (r#"file("pipe")"#, "pipe cannot be read: it is not a regular file"),
        (r#"file("zero")"#, "zero cannot be read"),
        (r#"file("/dev/zero")"#, "/dev/zero cannot be read"),
        (r#"file("loop")"#, "loop cannot be read"),
        (r#"one(fileset(".", "**"))"#, ". cannot be read"),
    ];
    for (call, words) in calls {
        assert_refused(project.write("main.tf", CLUSTER.replace("\"10.244.0.0/16\"", call)), words);
    }
}

#[test]
fn a_module_that_calls_itself_through_links_is_refused() {
    let calls = "module \"a\" { source = \"./here\" }\nmodule \"b\" { source = \"./again\" }";
    assert_refused(with_odd_files().write("a.tf", calls), "calls itself");
}

//! What makes `check` safe to run on a stranger's files.

#[cfg(unix)]
mod boundary;
#[cfg(unix)]
mod offline;
mod secrets;
mod threads;

const FORMATS: [&str; 8] =
    ["text", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"];

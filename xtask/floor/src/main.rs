//! Parses every `.tf` file below the working directory on one thread, with seaworthy's parser.

use std::path::Path;
use std::{fs, hint, io};

fn main() -> io::Result<()> {
    println!("{}", parse_folder(Path::new("."))?);
    Ok(())
}

/// How many files were parsed.
fn parse_folder(folder: &Path) -> io::Result<usize> {
    let mut count = 0;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() && entry.file_name() != ".git" {
            count += parse_folder(&path)?;
        } else if path.extension().is_some_and(|extension| extension == "tf") {
            let bytes = fs::read(&path)?;
            let parsed = hcl_edit::parser::parse_body(&String::from_utf8_lossy(&bytes));
            count += usize::from(hint::black_box(parsed).is_ok());
        }
    }
    Ok(count)
}

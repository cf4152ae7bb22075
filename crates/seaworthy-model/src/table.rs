//! Looks rows up in the generated tables, which are searched as text so that none is built.

use std::cmp::Ordering;

/// The other columns of the row that begins with `name`. The rows are sorted by their bytes.
pub(crate) fn row<'t>(mut table: &'t str, name: &str) -> Option<impl Iterator<Item = &'t str>> {
    while !table.is_empty() {
        let middle = table.floor_char_boundary(table.len() / 2);
        let (before, rest) = table.split_at(table[..middle].rfind('\n').map_or(0, |at| at + 1));
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let mut columns = line.trim_end().split('\t');
        // The comments stand first.
        let own = columns.next().filter(|own| !own.starts_with('#'));
        table = match own.cmp(&Some(name)) {
            Ordering::Less => after,
            Ordering::Greater => before,
            Ordering::Equal => return Some(columns),
        };
    }
    None
}

#[cfg(test)]
pub(crate) fn names(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split('\t').next())
}

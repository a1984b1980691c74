//! Lines up cells in columns.

/// A caller's text cannot move the cursor, start a line or turn one round.
fn harmless(cell: &str) -> String {
    let shown = |character: char| match character {
        '"' | '\'' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    cell.chars().map(shown).collect()
}

pub fn table<const N: usize>(
    header: Option<[&str; N]>,
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows = header
        .map(|header| header.map(str::to_owned))
        .into_iter()
        .chain(rows);
    let rows: Vec<_> = rows.map(|row| row.map(|cell| harmless(&cell))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let padded = |(cell, width): (&String, usize)| {
            cell.clone() + &" ".repeat(width + 2 - cell.chars().count())
        };
        let line: String = row.iter().zip(widths).map(padded).collect();
        line.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

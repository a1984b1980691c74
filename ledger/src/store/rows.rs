//! Sends any number of rows as one parameter, so that one prepared statement serves them all.

use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AssertSqlSafe};

use super::dialect::Dialect;

#[derive(Clone, Copy)]
pub(super) enum Column {
    Text(&'static str),
    Integer(&'static str),
    /// Sent as hexadecimal digits.
    Bytes(&'static str),
    /// Not sent: it gets the statement's time, which is `$2`.
    Now(&'static str),
}

/// SQL for the rows in `$1`, each in the column `value`.
pub(super) fn each_row(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Sqlite => "json_each($1)",
        Dialect::Postgres => "jsonb_array_elements(CAST($1 AS JSONB))",
    }
}

/// Joins rows that are each a JSON array.
pub(super) fn array<'a>(rows: impl IntoIterator<Item = &'a String>) -> String {
    let rows: Vec<&str> = rows.into_iter().map(String::as_str).collect();
    format!("[{}]", rows.join(","))
}

/// Inserts `rows`, which [`array`] made, into `table`. `rest` ends the statement.
pub(super) fn insert(
    dialect: Dialect,
    (table, columns): (&str, &[Column]),
    rest: &str,
    (rows, now): (String, i64),
) -> Query<'static, Any, AnyArguments> {
    let mut sent = (0..).map(|index: usize| format!("value ->> {index}"));
    let mut next = || sent.next().unwrap_or_default();
    let (names, values): (Vec<_>, Vec<_>) = (columns.iter())
        .map(|&column| match (column, dialect) {
            (Column::Text(name), _) => (name, next()),
            (Column::Integer(name), _) => (name, format!("CAST({} AS BIGINT)", next())),
            (Column::Bytes(name), Dialect::Sqlite) => (name, format!("unhex({})", next())),
            (Column::Bytes(name), Dialect::Postgres) => {
                (name, format!("decode({}, 'hex')", next()))
            }
            (Column::Now(name), _) => (name, "$2".to_owned()),
        })
        .unzip();
    // SQLite needs a `WHERE` before `ON CONFLICT`, and each statement must use its parameters.
    let sql = format!(
        "INSERT INTO {table} ({}) SELECT {} FROM {} WHERE $2 IS NOT NULL {rest}",
        names.join(", "),
        values.join(", "),
        each_row(dialect)
    );
    sqlx::query(AssertSqlSafe(sql)).bind(rows).bind(now)
}

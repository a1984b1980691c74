//! Reads YAML, by passing the parser's events to the tree's builder. No other file uses the parser.

use granit_parser::{Event, Parser, ScalarStyle, ScanError, Tag};
use toolroute_model::tree::Value;

use super::builder::{Builder, Collection, Fallible, fatal, too_deep};
use super::document::Document;
use crate::diagnostic::{Diagnostic, Span};

/// Reads one document, whose aliases may stand for `alias_bytes` in all.
pub fn parse(source: &str, alias_bytes: usize) -> Document {
    let mut builder = Builder::new(alias_bytes);
    let read = read(source, &mut builder);
    builder.finish(read)
}

fn read(source: &str, builder: &mut Builder) -> Fallible<()> {
    // The parser would take a NUL for the end of the file.
    if let Some(start) = source.find('\0') {
        return fatal(
            Span {
                start,
                end: start + 1,
            },
            "the file holds a NUL byte",
            "save it as UTF-8 text, not UTF-16",
        );
    }
    for step in Parser::new_from_str(source) {
        let (event, span) = step.map_err(|error| syntax_error(source, &error))?;
        let range = span.byte_range().unwrap_or_default();
        let span = Span {
            start: range.start,
            end: range.end,
        };
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_text = tag_means_text(tag.as_deref(), span, builder)
                    || !matches!(style, ScalarStyle::Plain { .. });
                let value = match is_text {
                    true => Value::Quoted(value.into()),
                    false => Value::Plain(value.into()),
                };
                builder.scalar(value, span, anchor_id)?;
            }
            Event::SequenceStart { anchor_id, tag, .. }
            | Event::MappingStart { anchor_id, tag, .. } => {
                tag_means_text(tag.as_deref(), span, builder);
                builder.open(span, anchor_id)?;
            }
            Event::SequenceEnd { .. } => builder.close(Collection::Sequence, span)?,
            Event::MappingEnd { .. } => builder.close(Collection::Mapping, span)?,
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id, span)?,
            _ => {}
        }
    }
    Ok(())
}

fn tag_means_text(tag: Option<&Tag>, span: Span, builder: &mut Builder) -> bool {
    match tag.map(|tag| (tag, tag.core_suffix())) {
        Some((_, Some(suffix))) => suffix == "str",
        Some((tag, None)) => {
            let rule = format!(
                "YAML reads `{}` as a tag, and tags are not supported",
                tag.original()
            );
            builder.faults.push(Diagnostic::error(
                span,
                rule,
                "put text that starts with `!` in quotes",
            ));
            true
        }
        None => false,
    }
}

fn syntax_error(source: &str, error: &ScanError) -> Diagnostic {
    let start = source.floor_char_boundary(error.marker().byte_offset().unwrap_or(source.len()));
    let span = Span {
        start,
        end: source.ceil_char_boundary(start + 1),
    };
    let line = source[source[..start].rfind('\n').map_or(0, |end| end + 1)..]
        .lines()
        .next()
        .unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let cause = error.info();
    let help = if cause.contains("recursion limit") {
        return too_deep(span);
    } else if indentation.contains('\t') {
        "this line is indented with a tab; YAML wants spaces"
    } else if line.contains('\u{a0}') || source[..start].contains(":\u{a0}") {
        "there is a no-break space here or after a colon above, as in copied text; YAML wants ordinary spaces"
    } else if line.starts_with("```") {
        "this is a Markdown code fence; remove both fence lines"
    } else if cause.contains("escape") {
        "inside double quotes a backslash starts an escape; use single quotes"
    } else if line.contains(['{', '[']) {
        "an unquoted `{` or `[` starts a collection; put text that holds one in quotes"
    } else if line.matches(": ").count() > 1 {
        "put text that holds `: ` in quotes"
    } else {
        "check the indentation and the quotes here and on the line above"
    };
    Diagnostic::error(span, format!("this is not valid YAML: {cause}"), help)
}

//! Route templates, and the ceremony patterns that fence some off.

use std::fmt;

use serde::{Deserialize, Serialize};

crate::keyword_enum! {
    pub enum Method {
        Get = "GET",
        Post = "POST",
        Put = "PUT",
        Patch = "PATCH",
        Delete = "DELETE",
    }
}

/// Text between two slashes: `prefix{parameter}suffix`, or a prefix alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub prefix: String,
    pub parameter: Option<String>,
    pub suffix: String,
    /// Whether it is `{*parameter}`, which stands for the rest of a path: one segment or more.
    pub is_wildcard: bool,
}

/// What is wrong with a route, and how to fix it.
#[derive(Debug)]
pub struct RouteError {
    pub rule: String,
    pub help: String,
}

impl fmt::Display for RouteError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.rule)
    }
}

fn fault<T>(rule: impl Into<String>, help: impl Into<String>) -> Result<T, RouteError> {
    Err(RouteError {
        rule: rule.into(),
        help: help.into(),
    })
}

/// axum's router renames parameters `a` to `z`, and panics past them.
const MAX_PARAMETERS: usize = 24;
const MAX_PATH_BYTES: usize = 2048;

impl Segment {
    fn parse(text: &str) -> Result<Self, RouteError> {
        let (prefix, parameter, suffix) = match text.split_once('{') {
            None => (text, None, ""),
            Some((prefix, rest)) => match rest.split_once('}') {
                Some((name, suffix)) => (prefix, Some(name), suffix),
                None => return fault(format!("`{text}` has no closing brace"), "write `{name}`"),
            },
        };
        if suffix.contains('{') {
            return fault(
                format!("a segment holds at most one parameter, and `{text}` has more"),
                "make the whole segment one argument, with a `pattern`",
            );
        }
        if let Some(name) = text.strip_prefix(':') {
            return fault(
                format!("`{text}` is not how a parameter is written"),
                format!("write `{{{name}}}`"),
            );
        }
        let wildcard = parameter.and_then(|name| name.strip_prefix('*'));
        let (parameter, is_wildcard) = (wildcard.or(parameter), wildcard.is_some());
        if text.matches('*').count() > usize::from(is_wildcard) {
            return fault(
                format!("`{text}` is not how a wildcard is written"),
                "write `{*name}` for the rest of a path; only a ceremony may end in `/**`",
            );
        }
        if matches!(text, "." | "..")
            || parameter.is_some_and(|name| name.is_empty() || name.contains('{'))
        {
            return fault(
                format!("`{text}` is not a path segment"),
                "write text, or `{name}`",
            );
        }
        for literal in [prefix, suffix] {
            check_literal(literal)?;
        }
        Ok(Self {
            prefix: prefix.into(),
            parameter: parameter.map(Into::into),
            suffix: suffix.into(),
            is_wildcard,
        })
    }

    /// Whether a request could have this segment as `text`.
    pub fn admits(&self, text: &str) -> bool {
        match self.parameter {
            None => text == self.prefix,
            Some(_) => text
                .strip_prefix(&self.prefix)
                .and_then(|rest| rest.strip_suffix(&self.suffix))
                .is_some_and(|value| !value.is_empty()),
        }
    }
}

fn check_literal(literal: &str) -> Result<(), RouteError> {
    let is_path_character = |character: char| {
        character.is_ascii_alphanumeric() || "-._~!$&'()+,;=:@%".contains(character)
    };
    match literal
        .chars()
        .find(|&character| !is_path_character(character))
    {
        None => Ok(()),
        Some('?') => fault(
            "a route has no query",
            "declare the value under `input`, with `in: query` and `fixed`",
        ),
        Some('#') => fault(
            "a route has no fragment",
            "remove the `#` and what follows it",
        ),
        Some(other) => fault(
            format!("a path cannot hold {other:?}"),
            "remove it, or percent-encode it as the router's path does",
        ),
    }
}

fn split(text: &str) -> Result<(&str, &str), RouteError> {
    let help = "write the method, a space and the path, as in `GET /v1/items/{id}`";
    let Some((method, path)) = text.trim().split_once(char::is_whitespace) else {
        return fault("a route is a method and a path", help);
    };
    match path.trim_start() {
        path if path.len() > MAX_PATH_BYTES => fault(
            format!("a path has at most {MAX_PATH_BYTES} bytes"),
            "shorten it",
        ),
        path if path.starts_with('/') => Ok((method, path)),
        path if path.contains("://") => fault(
            "a route is a path on the API's own router, not a URL",
            "remove the scheme and the host",
        ),
        path => fault(
            "a path starts with `/`",
            format!("write `{method} /{path}`"),
        ),
    }
}

fn parse_method(word: &str, others: &str) -> Result<Method, RouteError> {
    if let Some(method) = Method::from_word(word) {
        return Ok(method);
    }
    let help = match crate::words::closest(word, Method::WORDS) {
        Some(method) => format!("write `{method}`"),
        None => format!("use {others}GET, POST, PUT, PATCH or DELETE"),
    };
    fault(
        format!("`{word}` is not a method that a route may have"),
        help,
    )
}

fn parse_segments(path: &str) -> Result<Vec<Segment>, RouteError> {
    if path.contains("//") {
        return fault(
            "a path has no empty segment",
            "remove one of the two slashes",
        );
    }
    if path.matches('{').count() > MAX_PARAMETERS {
        return fault(
            format!("a path has at most {MAX_PARAMETERS} parameters"),
            "move some to the query",
        );
    }
    let segments = path.split('/').skip(1).map(Segment::parse);
    let segments = segments.collect::<Result<Vec<_>, _>>()?;
    let mut from_the_end = segments.iter().rev().enumerate();
    if from_the_end.any(|(index, own)| own.is_wildcard && (index > 0 || !own.suffix.is_empty())) {
        return fault(
            "a wildcard takes the rest of a path, so nothing can follow it",
            "write `{name}` for one segment, or end the path there",
        );
    }
    Ok(segments)
}

/// `METHOD /path`, as an operation's `rest` states it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Route {
    text: String,
    pub method: Method,
    pub segments: Vec<Segment>,
}

impl Route {
    pub fn parse(text: &str) -> Result<Self, RouteError> {
        let (method, path) = split(text)?;
        let method = parse_method(method, "")?;
        Ok(Self {
            text: format!("{method} {path}"),
            method,
            segments: parse_segments(path)?,
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn path(&self) -> &str {
        &self.text[self.method.as_str().len() + 1..]
    }

    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.segments
            .iter()
            .filter_map(|segment| segment.parameter.as_deref())
    }

    pub fn ends_in_wildcard(&self) -> bool {
        self.segments.last().is_some_and(|last| last.is_wildcard)
    }

    /// The path as a router holds it, which has no room for a suffix.
    pub fn mounted_path(&self, mut name: impl FnMut(&str) -> String) -> String {
        let segment = |segment: &Segment| match &segment.parameter {
            Some(parameter) => {
                let star = if segment.is_wildcard { "*" } else { "" };
                format!("/{}{{{star}{}}}", segment.prefix, name(parameter))
            }
            None => format!("/{}", segment.prefix),
        };
        self.segments.iter().map(segment).collect()
    }

    /// The mounted path without its parameters' names.
    pub fn shape(&self) -> String {
        self.mounted_path(|_| String::new())
    }

    /// Whether a router's path has this route's shape. Its wildcard can take the one segment of a parameter too.
    pub fn is_mounted_as(&self, path: &str) -> bool {
        if path == self.path() {
            return true;
        }
        let mut parts = path.split('/').skip(1);
        self.segments.iter().all(|segment| {
            parts.next().is_some_and(|part| match part.split_once('{') {
                Some((prefix, name)) => {
                    (segment.parameter.is_some() && prefix == segment.prefix)
                        && (!segment.is_wildcard || name.starts_with('*'))
                }
                None => segment.parameter.is_none() && part == segment.prefix,
            })
        }) && parts.next().is_none()
    }
}

/// A ceremony's route: also `ANY`, and a final `/**`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Fence {
    text: String,
    pub method: Option<Method>,
    pub segments: Vec<Segment>,
    pub covers_below: bool,
}

impl Fence {
    pub fn parse(text: &str) -> Result<Self, RouteError> {
        let (word, path) = split(text)?;
        let method = (word != "ANY")
            .then(|| parse_method(word, "ANY, "))
            .transpose()?;
        let base = path.strip_suffix("/**");
        let segments = parse_segments(base.unwrap_or(path))?;
        Ok(Self {
            text: format!("{word} {path}"),
            method,
            covers_below: base.is_some() || segments.last().is_some_and(|last| last.is_wildcard),
            segments,
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    fn lines_up(&self, method: Method, length: usize) -> bool {
        self.method.is_none_or(|own| own == method)
            && (length == self.segments.len() || self.covers_below && length > self.segments.len())
    }

    /// Whether `route` is this route, or every request to it is fenced off.
    pub fn covers(&self, route: &Route) -> bool {
        self.lines_up(route.method, route.segments.len())
            && (self.covers_below || !route.ends_in_wildcard())
            && self
                .segments
                .iter()
                .zip(&route.segments)
                .all(|(own, other)| match other.parameter {
                    None => own.admits(&other.prefix),
                    Some(_) => own.parameter.is_some() && other.prefix.starts_with(&own.prefix),
                })
    }

    /// Whether some arguments could steer `route` behind this fence.
    pub fn may_meet(&self, route: &Route) -> bool {
        let length = match route.ends_in_wildcard() {
            true => route.segments.len().max(self.segments.len()),
            false => route.segments.len(),
        };
        self.lines_up(route.method, length)
            && self
                .segments
                .iter()
                .zip(&route.segments)
                .all(|(own, other)| other.parameter.is_some() || own.admits(&other.prefix))
    }

    /// Whether a request with these path segments is fenced off.
    pub fn admits(&self, method: Method, segments: &[impl AsRef<str>]) -> bool {
        self.lines_up(method, segments.len())
            && self
                .segments
                .iter()
                .zip(segments)
                .all(|(own, text)| own.admits(text.as_ref()))
    }
}

macro_rules! text_form {
    ($($name:ident),*) => {$(
        impl TryFrom<String> for $name {
            type Error = RouteError;

            fn try_from(text: String) -> Result<Self, RouteError> {
                Self::parse(&text)
            }
        }

        impl From<$name> for String {
            fn from(route: $name) -> String {
                route.text
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.text)
            }
        }
    )*};
}
text_form!(Route, Fence);

//! The name that rustc gives a type, for messages.

/// It holds a function, since a constant cannot call `type_name`.
#[derive(Clone, Copy)]
pub(crate) struct TypeName(fn() -> &'static str);

impl TypeName {
    pub const fn of<T: ?Sized>() -> Self {
        Self(std::any::type_name::<T>)
    }

    pub fn full(self) -> &'static str {
        (self.0)()
    }

    /// The type without its modules, as in `Json<NewIssue>`.
    pub fn short(self) -> String {
        short(self.full())
    }
}

/// A type's full name without its modules.
pub(crate) fn short(full: &str) -> String {
    let is_punctuation = |character: char| "<>()[],; &".contains(character);
    let paths = full.split_inclusive(is_punctuation);
    paths.filter_map(|path| path.rsplit("::").next()).collect()
}

/// The crate that declares the outermost type of `full`.
pub(crate) fn crate_of(full: &str) -> &str {
    full.split("::").next().unwrap_or_default()
}

/// The first type argument of `full`, if it has any.
pub(crate) fn first_argument(full: &str) -> Option<&str> {
    let (_, arguments) = full.split_once('<')?;
    let mut depth = 0_usize;
    let end = arguments.find(|character| {
        let is_end = depth == 0 && matches!(character, ',' | '>');
        depth += usize::from("<([".contains(character));
        depth = depth.saturating_sub(usize::from(">)]".contains(character)));
        is_end
    })?;
    Some(&arguments[..end])
}

/// `full` without the `Option`s and `Result`s around it.
pub(crate) fn unwrapped(full: &str) -> &str {
    let is_wrapper = |start| full.starts_with(start);
    match first_argument(full) {
        Some(inner) if is_wrapper("core::option::") || is_wrapper("core::result::") => {
            unwrapped(inner)
        }
        _ => full,
    }
}

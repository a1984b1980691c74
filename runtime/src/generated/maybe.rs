//! Absent, null or a value.

/// A property that is both `optional` and `nullable`, as in a PATCH.
///
/// ```
/// use toolroute::Maybe;
///
/// let mut nickname = Some("Al");
/// Maybe::Absent.apply_to(&mut nickname);
/// assert_eq!(nickname, Some("Al"));
/// Maybe::Null.apply_to(&mut nickname);
/// assert_eq!(nickname, None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Maybe<T> {
    /// The caller left it out.
    #[default]
    Absent,
    /// The caller sent null.
    Null,
    /// The caller sent a value.
    Value(T),
}

impl<T> Maybe<T> {
    /// Whether the caller left it out.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// `None` if it is absent, and otherwise what the caller set.
    pub fn into_change(self) -> Option<Option<T>> {
        match self {
            Self::Absent => None,
            Self::Null => Some(None),
            Self::Value(value) => Some(Some(value)),
        }
    }

    /// Sets or clears `target`, or leaves it if this is absent.
    pub fn apply_to(self, target: &mut Option<T>) {
        if let Some(change) = self.into_change() {
            *target = change;
        }
    }
}

impl<T> From<T> for Maybe<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

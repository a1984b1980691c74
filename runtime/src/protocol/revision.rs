//! The revisions of MCP, and what sets them apart.

/// A revision of MCP. Later ones compare as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Revision {
    /// Only the client speaks this one, to old servers that took up Streamable HTTP.
    November2024,
    March2025,
    June2025,
    November2025,
    July2026,
}

impl Revision {
    /// The revisions that the endpoint serves, newest first.
    pub const SERVED: [Self; 4] = [
        Self::July2026,
        Self::November2025,
        Self::June2025,
        Self::March2025,
    ];

    /// What `initialize` offers, and answers to a client that asks for an unknown revision.
    pub const NEWEST_WITH_HANDSHAKE: Self = Self::November2025;

    pub fn parse(text: &[u8]) -> Option<Self> {
        (Self::SERVED.into_iter().chain([Self::November2024]))
            .find(|revision| revision.as_str().as_bytes() == text)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::November2024 => "2024-11-05",
            Self::March2025 => "2025-03-26",
            Self::June2025 => "2025-06-18",
            Self::November2025 => "2025-11-25",
            Self::July2026 => "2026-07-28",
        }
    }

    pub fn is_served(self) -> bool {
        Self::SERVED.contains(&self)
    }

    /// Whether each request stands alone, with no handshake before it.
    pub fn is_modern(self) -> bool {
        self >= Self::July2026
    }

    /// Whether a tool has a `title` and an `outputSchema`, and a result has `structuredContent`.
    pub fn has_structured_content(self) -> bool {
        self >= Self::June2025
    }

    pub fn reports_invalid_arguments_as_results(self) -> bool {
        self >= Self::November2025
    }
}

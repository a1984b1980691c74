//! The revisions of MCP, and what sets them apart.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Revision {
    March2025,
    June2025,
    November2025,
    July2026,
}

impl Revision {
    /// Newest first.
    const ALL: [Self; 4] = [
        Self::July2026,
        Self::November2025,
        Self::June2025,
        Self::March2025,
    ];

    pub fn parse(text: &[u8]) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|revision| revision.as_str().as_bytes() == text)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::March2025 => "2025-03-26",
            Self::June2025 => "2025-06-18",
            Self::November2025 => "2025-11-25",
            Self::July2026 => "2026-07-28",
        }
    }

    /// A JSON array of all of them.
    pub fn supported() -> String {
        serde_json::json!(Self::ALL.map(Self::as_str)).to_string()
    }

    /// Whether each request stands alone, with no handshake before it.
    pub fn is_modern(self) -> bool {
        self >= Self::July2026
    }

    pub fn has_tool_titles(self) -> bool {
        self >= Self::June2025
    }

    pub fn reports_invalid_arguments_as_results(self) -> bool {
        self >= Self::November2025
    }
}

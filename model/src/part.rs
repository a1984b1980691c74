//! Values that describe a part of a multipart body, and are no parts themselves.

use crate::schema::Schema;

/// What such a value says of its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartDetail {
    ContentType,
    Filename,
}

impl PartDetail {
    /// The detail that a value with `schema` gives, and the name of its part.
    pub fn given_by(schema: &Schema) -> Option<(Self, &str)> {
        let content_type =
            (schema.content_type_of.as_deref()).map(|part| (Self::ContentType, part));
        content_type.or_else(|| Some((Self::Filename, schema.filename_of.as_deref()?)))
    }

    /// The catalog's key.
    pub fn key(self) -> &'static str {
        match self {
            Self::ContentType => "contentTypeOf",
            Self::Filename => "filenameOf",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::ContentType => "media type",
            Self::Filename => "file name",
        }
    }

    /// Refuses text that could end the part's header, or lead a handler out of its upload folder.
    pub fn check(self, text: &str) -> Result<(), &'static str> {
        let has_length = (1..=255).contains(&text.len());
        let is_unsafe_in_a_name = |own: char| own.is_control() || matches!(own, '"' | '\\' | '/');
        match self {
            Self::ContentType if !has_length || !crate::headers::is_valid_value(text) => Err(
                "is a media type, so it must be 1 to 255 printable ASCII characters, such as `image/png`",
            ),
            Self::Filename
                if !has_length
                    || text.contains(is_unsafe_in_a_name)
                    || matches!(text, "." | "..") =>
            {
                Err(
                    "is a file name, so it must have 1 to 255 bytes, no slash, backslash, quote or line break, and not be `.` or `..`",
                )
            }
            _ => Ok(()),
        }
    }
}

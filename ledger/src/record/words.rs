//! Enums that are stored and serialized as words.

/// An enum that [`words`] has defined. It displays as its word.
pub(crate) trait Word: Copy + std::fmt::Display + 'static {
    const ALL: &[Self];
}

/// Defines an enum with `as_str`, `FromStr`, `Display` and `Serialize`. The words are stored, so none may ever change.
macro_rules! words {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
        #[non_exhaustive]
        $visibility enum $name { $($(#[$doc])* #[serde(rename = $word)] $variant,)+ }

        impl $crate::record::words::Word for $name {
            const ALL: &[Self] = &[$(Self::$variant),+];
        }

        impl $name {
            /// The word that stands for it in the database and in JSON.
            $visibility fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(word: &str) -> Result<Self, $crate::Error> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::Error::new(
                        $crate::ErrorKind::Invalid,
                        concat!("a ", stringify!($name), " is one of:" $(, " `", $word, "`")+),
                    )),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    };
}

pub(crate) use words;

//! Wording that diagnostics and violations share.

/// An enum whose variants are words of the catalog.
#[macro_export]
macro_rules! keyword_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$inner:meta])* $variant:ident = $word:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub enum $name {
            $($(#[$inner])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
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

/// The longest text that a message repeats from its input, in characters.
pub const MAX_ECHO: usize = 80;

/// The candidate that `word` most likely misspells.
pub fn closest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    if word.len() > 4 * MAX_ECHO {
        return None;
    }
    let fold = |text: &str| text.replace(['_', '-', ' '], "").to_lowercase();
    let word = fold(word);
    let allowed = word.chars().count().max(3) / 3;
    candidates
        .into_iter()
        .map(|candidate| {
            (
                strsim::osa_distance(&word, &fold(candidate.as_ref())),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= allowed && *distance < word.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// `text`, cut to [`MAX_ECHO`] characters.
pub fn clip(text: &str) -> String {
    match text.char_indices().nth(MAX_ECHO) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// "`a`, `b` or `c`", cut short where the list is long.
pub fn list<T: AsRef<str>>(words: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    const SHOWN: usize = 16;
    let mut words = words.into_iter();
    let mut shown: Vec<String> = words
        .by_ref()
        .take(SHOWN)
        .map(|word| format!("`{}`", clip(word.as_ref())))
        .collect();
    match words.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    join(shown, conjunction)
}

/// "a, b or c".
pub fn join(mut phrases: Vec<String>, conjunction: &str) -> String {
    match phrases.pop() {
        Some(last) if !phrases.is_empty() => format!("{} {conjunction} {last}", phrases.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// "1 item", "2 items".
pub fn count(number: impl TryInto<u64>, one: &str, many: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {}", if number == 1 { one } else { many })
}

/// A key as one step of a JSON Pointer, cut short if it is long.
pub fn pointer_token(key: &str) -> String {
    clip(key).replace('~', "~0").replace('/', "~1")
}

//! The values of `format`, each enforced as its RFC defines it.

use std::net::{Ipv4Addr, Ipv6Addr};

use email_address::EmailAddress;

crate::keyword_enum! {
    pub enum Format {
        Email = "email",
        Uri = "uri",
        Uuid = "uuid",
        Date = "date",
        DateTime = "date-time",
        Uint64 = "uint64",
    }
}

impl Format {
    pub fn admits(self, text: &str) -> bool {
        match self {
            Self::Email => is_email(text),
            Self::Uri => fluent_uri::Uri::parse(text).is_ok(),
            Self::Uuid => has_shape(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"),
            Self::Date => is_date(text),
            Self::DateTime => is_date_time(text).unwrap_or(false),
            Self::Uint64 => true,
        }
    }

    /// What the format wants, and a value that has it.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Email => ("an email address", "name@example.com"),
            Self::Uri => ("an absolute URI", "https://example.com/path"),
            Self::Uuid => ("a UUID", "123e4567-e89b-42d3-a456-426614174000"),
            Self::Date => ("a date", "2030-01-31"),
            Self::DateTime => ("a date and time with an offset", "2030-01-31T09:30:00Z"),
            Self::Uint64 => ("an unsigned integer", "1"),
        }
    }
}

fn is_email(text: &str) -> bool {
    let Some(at) = text.bytes().rposition(|byte| byte == b'@') else {
        return false;
    };
    let (local, domain) = (&text[..at], &text[at + 1..]);
    let domain_is_valid = match domain
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        Some(literal) => match literal.strip_prefix("IPv6:") {
            Some(address) => address.parse::<Ipv6Addr>().is_ok(),
            None => literal.parse::<Ipv4Addr>().is_ok(),
        },
        None => is_host_name(domain.as_bytes()),
    };
    domain_is_valid && local.is_ascii() && EmailAddress::is_valid_local_part(local)
}

/// The crate admits more than the host name that RFC 5321 wants.
fn is_host_name(name: &[u8]) -> bool {
    let is_label = |label: &[u8]| {
        (1..=63).contains(&label.len())
            && !matches!(label, [b'-', ..] | [.., b'-'])
            && (label.iter()).all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    name.len() <= 254 && name.split(|&byte| byte == b'.').all(is_label)
}

/// In `shape`, `9` is a digit and `x` a hexadecimal digit.
fn has_shape(text: &str, shape: &str) -> bool {
    text.len() == shape.len()
        && text
            .bytes()
            .zip(shape.bytes())
            .all(|(byte, wanted)| match wanted {
                b'9' => byte.is_ascii_digit(),
                b'x' => byte.is_ascii_hexdigit(),
                _ => byte == wanted,
            })
}

fn numbers<const N: usize>(text: &str, shape: &str) -> Option<[i32; N]> {
    let mut parts = has_shape(text, shape).then(|| text.split(['-', ':']))?;
    Some(std::array::from_fn(|_| {
        parts.next().and_then(|part| part.parse().ok()).unwrap_or(0)
    }))
}

// Date libraries also accept ISO 8601's other spellings, which RFC 3339 does not.
fn is_date(text: &str) -> bool {
    let Some([year, month, day]) = numbers(text, "9999-99-99") else {
        return false;
    };
    let days = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

fn is_date_time(text: &str) -> Option<bool> {
    let (date, time) = text.split_once(['T', 't'])?;
    let (clock, rest) = time.split_at_checked(8)?;
    let [hour, minute, second] = numbers(clock, "99:99:99")?;
    let zone = match rest.strip_prefix('.') {
        Some(fraction) => fraction
            .strip_prefix(|digit: char| digit.is_ascii_digit())?
            .trim_start_matches(|digit: char| digit.is_ascii_digit()),
        None => rest,
    };
    let offset = match zone.split_at_checked(1)? {
        ("Z" | "z", "") => 0,
        (sign @ ("+" | "-"), offset) => {
            let [hours, minutes] = numbers(offset, "99:99").filter(|&[h, m]| h < 24 && m < 60)?;
            (hours * 60 + minutes) * if sign == "-" { -1 } else { 1 }
        }
        _ => return None,
    };
    let ends_utc_day = (hour * 60 + minute - offset).rem_euclid(24 * 60) == 24 * 60 - 1;
    Some(is_date(date) && hour < 24 && minute < 60 && (second < 60 || second == 60 && ends_utc_day))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_email_address_ends_in_a_host_name() {
        let label = "a".repeat(63);
        let longest = format!("{label}.{label}.{label}.{}", &label[1..]);
        for domain in ["localhost", "a-b.example", "1.2", &label, &longest] {
            assert!(is_email(&format!("ada@{domain}")), "{domain}");
        }
        let too_long = [format!("{label}a"), format!("{longest}a")];
        let malformed = ["", "a..b", ".a", "a.", "-a.b", "a-.b", "a_b", "é.example"];
        for domain in malformed
            .into_iter()
            .chain(too_long.iter().map(|text| &**text))
        {
            assert!(!is_email(&format!("ada@{domain}")), "{domain}");
        }
    }
}

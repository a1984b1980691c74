//! A length of time as a catalog writes it, such as `10m`.

/// Each unit, with its length in seconds.
const UNITS: [(char, u64); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// In seconds.
pub fn parse(text: &str) -> Option<u64> {
    UNITS.iter().find_map(|&(unit, seconds)| {
        let digits = text.strip_suffix(unit)?;
        let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit());
        (digits.parse::<u64>().ok().filter(|_| is_plain))?.checked_mul(seconds)
    })
}

/// In the largest unit that is exact.
pub fn text(seconds: u64) -> String {
    let is_exact = |&(_, length): &(char, u64)| seconds > 0 && seconds.is_multiple_of(length);
    let (unit, length) = UNITS.into_iter().find(is_exact).unwrap_or(('s', 1));
    format!("{}{unit}", seconds / length)
}

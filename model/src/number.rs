//! JSON numbers, compared without rounding an integer.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// Exact when integral, however it was spelt; otherwise the `f64` that a handler would see.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    /// Reads a JSON number. `None` if it is beyond `f64`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(integer) = text.parse::<i64>() {
            return Some(Self::Integer(integer.into()));
        }
        let exact = decimal(text).and_then(|(digits, exponent)| {
            digits.checked_mul(10i128.checked_pow(exponent.try_into().ok()?)?)
        });
        match exact {
            Some(integer) => Some(Self::Integer(integer)),
            None => text
                .parse()
                .ok()
                .filter(|float: &f64| float.is_finite())
                .map(Self::Float),
        }
    }

    /// Whether a JSON number is spelt as an integer parser wants it.
    pub fn is_plain_integer(text: &str) -> bool {
        text != "-0" && !text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
    }

    /// The number as serde_json reads it once it is spelt plainly: exact in 64 bits, and else an `f64`.
    pub fn as_handler_reads(self) -> Self {
        match self {
            Self::Integer(integer) if fits_64_bits(integer) => self,
            // A fraction too small for an `f64` leaves an integer.
            Self::Float(float) if float.fract() == 0.0 && fits_64_bits(float as i128) => {
                Self::Integer(float as i128)
            }
            _ => Self::Float(self.as_f64()),
        }
    }

    /// Whether this is a 64-bit integer that an `f64` may not hold.
    pub fn is_exact_only_as_integer(self) -> bool {
        matches!(self, Self::Integer(integer) if integer.unsigned_abs() > 1 << 53 && fits_64_bits(integer))
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// Divides in decimal, so that 0.07 is a multiple of 0.01.
    pub fn is_multiple_of(self, divisor: Self) -> bool {
        let (Some((value, value_exponent)), Some((step, step_exponent))) =
            (decimal(&self.to_string()), decimal(&divisor.to_string()))
        else {
            return false;
        };
        if value == 0 || step == 0 {
            return value == 0;
        }
        // Neither has trailing zeros, so a finer value cannot be a multiple.
        if value_exponent < step_exponent {
            return false;
        }
        let mut step = step;
        for _ in step_exponent..value_exponent {
            for factor in [2, 5] {
                if step % factor == 0 {
                    step /= factor;
                }
            }
        }
        value % step == 0
    }
}

fn fits_64_bits(integer: i128) -> bool {
    (i64::MIN.into()..=u64::MAX.into()).contains(&integer)
}

/// `text` as digits times a power of ten, without trailing zeros.
fn decimal(text: &str) -> Option<(i128, i64)> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if matches!(significant, "" | "-") {
        return Some((0, 0));
    }
    let shift = (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    Some((
        significant.parse().ok()?,
        exponent.parse::<i64>().ok()?.checked_add(shift)?,
    ))
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (*self, *other) {
            (Self::Integer(left), Self::Integer(right)) => Some(left.cmp(&right)),
            // As an `f64`, the integer could round onto the float.
            (Self::Integer(left), Self::Float(right)) if left as f64 == right => {
                Some(left.cmp(&(right as i128)))
            }
            (Self::Float(_), Self::Integer(_)) => other.partial_cmp(self).map(Ordering::reverse),
            (left, right) => left.as_f64().partial_cmp(&right.as_f64()),
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(formatter, "{integer}"),
            Self::Float(float) => write!(formatter, "{float:?}"),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Integer(integer) => serializer.serialize_i128(integer),
            Self::Float(float) => serializer.serialize_f64(float),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(<&RawValue>::deserialize(deserializer)?.get())
            .ok_or_else(|| serde::de::Error::custom("expected a number"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn integers_are_exact_in_every_spelling() {
        for text in [
            "9007199254740993",
            "9007199254740993.00",
            "90071992547409930e-1",
        ] {
            assert!(matches!(number(text), Number::Integer(9007199254740993)));
        }
        assert!(matches!(number("1.0000000000000000001"), Number::Float(_)));
        assert!(number("9007199254740993") > number("9007199254740992"));
        assert!(Number::parse("1e99999999999999999999").is_none());
    }

    #[test]
    fn multiples_are_decimal() {
        for (value, step, expected) in [
            ("0.07", "0.01", true),
            ("0.075", "0.01", false),
            ("1e308", "0.123456789", false),
            ("1e308", "0.5", true),
            ("30", "20", false),
            ("-100", "20", true),
            ("0", "1.5", true),
        ] {
            assert_eq!(
                number(value).is_multiple_of(number(step)),
                expected,
                "{value}"
            );
        }
    }
}

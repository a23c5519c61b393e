//! JSON numbers in base ten, where 0.3 is a multiple of 0.1.

use std::cmp::Ordering;

use super::hash::fingerprint;

const PRECISION: u32 = 19;

/// `digits` × 10^`exponent`, to 19 significant digits. `digits` ends in no zero, so equal values are equal
/// structs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Decimal {
    negative: bool,
    digits: u64,
    exponent: i64,
}

impl Decimal {
    /// Expects the text of a JSON number.
    pub(super) fn parse(text: &str) -> Self {
        let mut number = Self::default();
        let mut in_fraction = false;
        let mut bytes = text.bytes();
        while let Some(byte) = bytes.next() {
            match byte {
                b'-' => number.negative = true,
                b'.' => in_fraction = true,
                b'0'..=b'9' if number.digits < 10u64.pow(PRECISION - 1) => {
                    number.digits = number.digits * 10 + u64::from(byte - b'0');
                    number.exponent -= i64::from(in_fraction);
                }
                b'0'..=b'9' => number.exponent += i64::from(!in_fraction),
                _ => number.exponent += parse_exponent(&mut bytes),
            }
        }
        if number.digits == 0 {
            return Self::default();
        }
        while number.digits.is_multiple_of(10) {
            number.digits /= 10;
            number.exponent += 1;
        }
        number
    }

    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    pub fn is_positive(&self) -> bool {
        !self.negative && self.digits > 0
    }

    /// The value times 10^`power`, rounded down. `None` if it is negative. All that has more digits than
    /// we read is the largest value, which therefore reads back as it was written.
    pub fn scaled(&self, power: i64) -> Option<u64> {
        let exponent = self.exponent + power;
        let factor = 10u64.saturating_pow(exponent.unsigned_abs().min(20) as u32);
        let value = if exponent < 0 { self.digits / factor } else { self.digits.saturating_mul(factor) };
        (!self.negative).then_some(if value < 10u64.pow(PRECISION) { value } else { u64::MAX })
    }

    pub fn is_multiple_of(&self, other: &Self) -> bool {
        if self.digits == 0 || other.digits == 0 || self.exponent < other.exponent {
            return self.digits == 0;
        }
        // Each spare power of ten supplies one 2 and one 5. The digits must supply the rest.
        let mut needed = other.digits;
        for prime in [2, 5] {
            let mut spare = self.exponent - other.exponent;
            while spare > 0 && needed.is_multiple_of(prime) {
                needed /= prime;
                spare -= 1;
            }
        }
        self.digits.is_multiple_of(needed)
    }

    /// The number of digits before the decimal point.
    pub fn magnitude(&self) -> i64 {
        i64::from(self.length()) + self.exponent
    }

    pub(super) fn fingerprint(&self) -> u64 {
        fingerprint(self.digits, &(self.exponent * 2 + i64::from(self.negative)).to_le_bytes())
    }

    fn length(&self) -> u32 {
        self.digits.checked_ilog10().map_or(0, |log| log + 1)
    }

    fn sign(&self) -> i8 {
        if self.negative { -1 } else { i8::from(self.digits > 0) }
    }

    fn aligned_digits(&self) -> u64 {
        self.digits * 10u64.pow(PRECISION - self.length())
    }
}

fn parse_exponent(bytes: &mut std::str::Bytes) -> i64 {
    let mut sign = 1;
    let mut value = 0;
    for byte in bytes {
        match byte {
            b'-' => sign = -1,
            b'0'..=b'9' => value = (value * 10 + i64::from(byte - b'0')).min(1 << 40),
            _ => {}
        }
    }
    sign * value
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_size =
            (self.magnitude(), self.aligned_digits()).cmp(&(other.magnitude(), other.aligned_digits()));
        self.sign().cmp(&other.sign()).then(if self.negative { by_size.reverse() } else { by_size })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

//! Reads a model's version from its name, since what a vendor takes changes with it.

/// The major and the minor number.
pub type Version = (u64, u64);

/// That of a name without a number, such as `gemini-flash-latest`. It is above all others.
pub const UNNUMBERED: Version = (u64::MAX, 0);

pub fn version(name: &str) -> Version {
    // A date is no version.
    let mut numbers = name.split(['-', '.', '@']).filter_map(|part| part.parse().ok()).filter(|&it| it < 100);
    numbers.next().map_or(UNNUMBERED, |major| (major, numbers.next().unwrap_or(0)))
}

//! Reads a model's version from its name, since what a vendor takes changes with it.

/// The major and the minor number.
pub type Version = (u64, u64);

/// A name without a number, such as `gemini-flash-latest`, stands for the newest.
pub fn version(name: &str) -> Version {
    // A date is no version.
    let mut numbers = name.split(['-', '.', '@']).filter_map(|part| part.parse().ok()).filter(|&it| it < 100);
    (numbers.next().unwrap_or(u64::MAX), numbers.next().unwrap_or(0))
}

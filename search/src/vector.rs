//! Vectors in one byte for each dimension. Only their direction is kept, since that is all that a cosine depends on.

use base64::prelude::{BASE64_STANDARD, Engine};

#[derive(Default)]
pub struct Vector {
    values: Box<[i8]>,
    inverse_norm: f32,
}

/// A query's vector. There is only one, so it can keep more precision.
pub struct Probe {
    values: Vec<i16>,
    inverse_norm: f32,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        Self::of_bytes(scaled(values, f32::from(i8::MAX)).map(|value| value as i8).collect())
    }

    /// The inverse of [`Vector::encode`].
    pub fn decode(text: &str) -> Option<Self> {
        let bytes = BASE64_STANDARD.decode(text).ok()?;
        Some(Self::of_bytes(bytemuck::cast_slice(&bytes).into()))
    }

    /// The stored form: base64 of the signed bytes.
    pub fn encode(&self) -> String {
        BASE64_STANDARD.encode(bytemuck::cast_slice(&self.values))
    }

    fn of_bytes(values: Box<[i8]>) -> Self {
        let inverse_norm = inverse_norm(values.iter().map(|&value| i32::from(value)));
        Self { values, inverse_norm }
    }
}

impl Probe {
    pub fn new(values: &[f32]) -> Self {
        // No sum of products may overflow 32 bits.
        let largest = (i32::MAX as usize / 128 / values.len().max(1)).min(i16::MAX as usize);
        let values: Vec<i16> = scaled(values, largest as f32).map(|value| value as i16).collect();
        let inverse_norm = inverse_norm(values.iter().map(|&value| i32::from(value)));
        Self { values, inverse_norm }
    }

    /// The cosine of their angle.
    pub fn similarity(&self, vector: &Vector) -> f32 {
        let dot = dot(&self.values, &vector.values) as f32;
        (dot * self.inverse_norm * vector.inverse_norm).clamp(-1.0, 1.0)
    }
}

#[cfg(target_arch = "wasm32")]
fn dot(ours: &[i16], theirs: &[i8]) -> i32 {
    use std::arch::wasm32::{
        i16x8_extend_high_i8x16, i16x8_extend_low_i8x16, i32x4_add, i32x4_dot_i16x8, i32x4_splat, v128,
    };

    let (our_blocks, our_rest) = ours.as_chunks::<16>();
    let (their_blocks, their_rest) = theirs.as_chunks::<16>();
    let mut sums = i32x4_splat(0);
    for (&ours, &theirs) in our_blocks.iter().zip(their_blocks) {
        let [our_low, our_high]: [v128; 2] = bytemuck::cast(ours);
        let theirs: v128 = bytemuck::cast(theirs);
        let low = i32x4_dot_i16x8(our_low, i16x8_extend_low_i8x16(theirs));
        let high = i32x4_dot_i16x8(our_high, i16x8_extend_high_i8x16(theirs));
        sums = i32x4_add(sums, i32x4_add(low, high));
    }
    let sums: [i32; 4] = bytemuck::cast(sums);
    sums.iter().sum::<i32>() + plain_dot(our_rest, their_rest)
}

#[cfg(not(target_arch = "wasm32"))]
use plain_dot as dot;

fn plain_dot(ours: &[i16], theirs: &[i8]) -> i32 {
    ours.iter().zip(theirs).map(|(&ours, &theirs)| i32::from(ours) * i32::from(theirs)).sum()
}

/// Whole numbers, of which the one furthest from zero is `largest` or its negative.
fn scaled(values: &[f32], largest: f32) -> impl Iterator<Item = f32> {
    let furthest = values.iter().fold(f32::MIN_POSITIVE, |furthest, value| furthest.max(value.abs()));
    values.iter().map(move |value| (value / furthest * largest).round_ties_even())
}

/// It is 0 for a vector of zeros, which is then similar to nothing.
fn inverse_norm(values: impl Iterator<Item = i32>) -> f32 {
    let squares: i64 = values.map(|value| i64::from(value * value)).sum();
    if squares == 0 { 0.0 } else { (squares as f32).sqrt().recip() }
}

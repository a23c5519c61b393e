//! Vectors in one byte for each dimension. Only their direction is kept, since that is all that a cosine depends on.

pub struct Vector(pub(crate) Vec<i8>);

/// A query's vector. There is only one, so it can keep more precision.
pub struct Probe {
    values: Vec<i16>,
    inverse_norm: f32,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        Self(scaled(values, f32::from(i8::MAX)).map(|value| value as i8).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytemuck::cast_slice(bytes).to_vec())
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        bytemuck::cast_slice(&self.0).to_vec()
    }

    pub(crate) fn inverse_norm(&self) -> f32 {
        // The caller allows no vector so long that this overflows.
        inverse_root(self.0.iter().map(|&value| i32::from(value) * i32::from(value)).sum::<i32>() as f32)
    }
}

impl Probe {
    pub fn new(values: &[f32]) -> Self {
        // No sum of products may overflow 32 bits.
        let largest = (i32::MAX as usize / 128 / values.len().max(1)).min(i16::MAX as usize);
        let values: Vec<i16> = scaled(values, largest as f32).map(|value| value as i16).collect();
        let inverse_norm =
            inverse_root(values.iter().map(|&value| f32::from(value) * f32::from(value)).sum());
        Self { values, inverse_norm }
    }

    /// The cosine of their angle.
    #[inline(always)]
    pub fn similarity(&self, values: &[i8], inverse_norm: f32) -> f32 {
        (dot(&self.values, values) as f32 * self.inverse_norm * inverse_norm).clamp(-1.0, 1.0)
    }
}

#[cfg(target_arch = "wasm32")]
#[inline(always)]
fn dot(ours: &[i16], theirs: &[i8]) -> i32 {
    use std::arch::wasm32::{
        i16x8_extend_high_i8x16, i16x8_extend_low_i8x16, i32x4_add, i32x4_dot_i16x8, i32x4_splat, v128,
    };

    let (our_blocks, our_rest) = ours.as_chunks::<32>();
    let (their_blocks, their_rest) = theirs.as_chunks::<32>();
    let dot_of_16 = |low, high, theirs| {
        let low = i32x4_dot_i16x8(low, i16x8_extend_low_i8x16(theirs));
        i32x4_add(low, i32x4_dot_i16x8(high, i16x8_extend_high_i8x16(theirs)))
    };
    let mut sums = i32x4_splat(0);
    for (&ours, &theirs) in our_blocks.iter().zip(their_blocks) {
        let ours: [v128; 4] = bytemuck::cast(ours);
        let theirs: [v128; 2] = bytemuck::cast(theirs);
        let block = i32x4_add(dot_of_16(ours[0], ours[1], theirs[0]), dot_of_16(ours[2], ours[3], theirs[1]));
        sums = i32x4_add(sums, block);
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
fn inverse_root(squares: f32) -> f32 {
    if squares == 0.0 { 0.0 } else { squares.sqrt().recip() }
}

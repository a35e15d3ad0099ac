//! The hot parts of the network as custom candle operations.
//!
//! Functions that handle vectors are `#[inline(always)]`: only inside [`vectorised`] are they
//! compiled for the instruction set that was found at run time.

/// Repeats `body` for each index below `count`, written out so that every index is a constant.
/// A single index reaches up to 6, and a pair covers a square of up to 4 × 4.
macro_rules! unrolled {
    ($index:ident < $count:expr, $body:block) => {
        unrolled!($index, $count, $body, 0 1 2 3 4 5)
    };
    (($y:ident, $x:ident) < $side:expr, $body:block) => {
        unrolled!($y, $side, { unrolled!($x, $side, $body, 0 1 2 3); }, 0 1 2 3)
    };
    ($index:ident, $count:expr, $body:block, $($value:literal)*) => {$(
        let $index: usize = $value;
        if $index < $count $body
    )*};
}

mod adam;
mod backward;
mod block;
mod filters;
mod forward;
mod gates;
mod layout;
mod memory;
mod moments;
mod product;
mod squared_error;
#[cfg(test)]
mod tests;
mod winograd;

use candle_core::{CpuStorage, Layout, Result, Storage, Tensor, bail};

pub use adam::Adam;
pub use block::{Block, Frozen, Resample};
pub use memory::keep_freed_memory;
pub use moments::Moments;
pub use squared_error::squared_error;

/// Runs `work` compiled for `simd`. The `FnOnce` bound matters: any other closure is called through
/// a shim that may not be inlined, and then every instruction becomes a function call.
fn vectorised<T>(simd: impl pulp::Simd, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}

/// Lends the values of contiguous tensors without copying them.
fn with_floats<T, const N: usize>(
    tensors: [&Tensor; N],
    work: impl FnOnce([&[f32]; N]) -> T,
) -> Result<T> {
    let guards = tensors.map(Tensor::storage_and_layout);
    let mut slices = [[].as_slice(); N];
    for (slice, (storage, layout)) in slices.iter_mut().zip(&guards) {
        let Storage::Cpu(storage) = &**storage else { bail!("a tensor is not on the CPU") };
        *slice = floats(storage, layout)?;
    }
    Ok(work(slices))
}

fn floats<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("a tensor has gaps") };
    Ok(&storage.as_slice()?[start..end])
}

/// Adds up the sums of parallel tasks in their order, which fixes the rounding.
fn total(parts: Vec<Vec<f32>>) -> Vec<f32> {
    let add = |mut sums: Vec<f32>, part: Vec<f32>| {
        sums.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        sums
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}

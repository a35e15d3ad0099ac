//! How the kernels reach memory: reused scratch space, strided squares and partial vectors.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use pulp::Simd;

const CACHE_LINE_BYTES: usize = 64;
const CACHE_LINE: usize = CACHE_LINE_BYTES / size_of::<f32>();

/// Keeps the tensors of one step in the heap for the next, which candle allocates afresh.
///
/// glibc hands free memory back to the system once it exceeds twice the largest block that was ever
/// freed, counting blocks of up to 32 MiB. Faulting it in again would take a quarter of each step,
/// so this frees such a block, untouched. Other allocators take no notice.
pub fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}

/// Lends buffers of the given numbers of vectors, with stale contents. Each thread keeps its own,
/// because fresh memory costs more in page faults than the work done in it.
pub fn with_scratch<S: Simd, T, const N: usize>(
    lengths: [usize; N],
    work: impl FnOnce([&mut [S::f32s]; N]) -> T,
) -> T {
    thread_local!(static SCRATCH: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) });
    SCRATCH.with_borrow_mut(|scratch| {
        let floats = lengths.iter().sum::<usize>() * S::F32_LANES + CACHE_LINE;
        scratch.resize(floats.max(scratch.len()), 0.0);
        let mut rest = S::as_mut_simd_f32s(aligned(scratch)).0;
        work(lengths.map(|length| rest.split_off_mut(..length).expect("sized above")))
    })
}

/// Floats that start on a cache line, so that no vector straddles two.
pub struct Aligned {
    floats: Vec<f32>,
    start: usize,
}

impl Aligned {
    pub fn zeros(length: usize) -> Self {
        let mut floats = vec![0.0; length + CACHE_LINE];
        let start = floats.len() - aligned(&mut floats).len();
        floats.truncate(start + length);
        Self { floats, start }
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f32s] {
        S::as_simd_f32s(&self.floats[self.start..]).0
    }

    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::f32s] {
        S::as_mut_simd_f32s(&mut self.floats[self.start..]).0
    }
}

fn aligned(floats: &mut [f32]) -> &mut [f32] {
    let start = floats.as_ptr().align_offset(CACHE_LINE_BYTES).min(CACHE_LINE);
    &mut floats[start..]
}

/// A square of values inside a slice, indexed by row and column. Its bounds are checked once, so
/// that constant indices need no check of their own.
pub struct Square<D> {
    data: D,
    side: usize,
    steps: [usize; 2],
}

impl<V, D: Deref<Target = [V]>> Square<D> {
    /// `steps` lead to the next row and to the next column.
    #[inline(always)]
    pub fn new(data: D, side: usize, steps: [usize; 2]) -> Self {
        assert!((side - 1) * (steps[0] + steps[1]) < data.len());
        Self { data, side, steps }
    }

    #[inline(always)]
    fn offset(&self, [row, column]: [usize; 2]) -> usize {
        assert!(row < self.side && column < self.side);
        row * self.steps[0] + column * self.steps[1]
    }
}

impl<V, D: Deref<Target = [V]>> Index<[usize; 2]> for Square<D> {
    type Output = V;

    #[inline(always)]
    fn index(&self, at: [usize; 2]) -> &V {
        // SAFETY: `offset` keeps to the square, and `new` has checked its far corner.
        unsafe { self.data.get_unchecked(self.offset(at)) }
    }
}

impl<V, D: DerefMut<Target = [V]>> IndexMut<[usize; 2]> for Square<D> {
    #[inline(always)]
    fn index_mut(&mut self, at: [usize; 2]) -> &mut V {
        let offset = self.offset(at);
        // SAFETY: as in `index`.
        unsafe { self.data.get_unchecked_mut(offset) }
    }
}

/// The `vector`th vector of one pixel's channels, filled up with zeros.
#[inline(always)]
pub fn load<S: Simd>(simd: S, channels: &[f32], vector: usize) -> S::f32s {
    let rest = &channels[vector * S::F32_LANES..];
    match S::as_simd_f32s(rest).0.first() {
        Some(&whole) => whole,
        None => simd.partial_load_f32s(rest),
    }
}

/// The reverse of [`load`].
#[inline(always)]
pub fn store<S: Simd>(simd: S, channels: &mut [f32], vector: usize, value: S::f32s) {
    let rest = &mut channels[vector * S::F32_LANES..];
    match S::as_mut_simd_f32s(rest).0.first_mut() {
        Some(whole) => *whole = value,
        None => simd.partial_store_f32s(rest, value),
    }
}

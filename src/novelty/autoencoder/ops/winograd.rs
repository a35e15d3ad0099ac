//! Winograd's F(4 × 4, 3 × 3): a convolution as products at a few interpolation points.
//!
//! A patch of input and the kernel are each transformed to the points, multiplied there, and
//! transformed back to 4 × 4 outputs. Every step is linear, so the gradient takes the same steps
//! backwards with transposed matrices.

use pulp::Simd;

/// One way to convolve and resample a patch.
pub trait Scheme {
    /// From a patch of input, with its rim of one pixel, to the points.
    const INPUT: Transform;
    /// From the kernel to the points.
    const KERNEL: Transform;
    /// From the points to the convolved pixels.
    const OUTPUT: Transform;
    /// Whether each 2 × 2 of convolved pixels gives way to its largest.
    const POOLS: bool;

    /// Points along one side of a patch.
    const POINTS: usize = Self::INPUT.rows;
    /// Points from one stored patch to the next: odd, to spread patches over the cache sets.
    const PITCH: usize = (Self::POINTS * Self::POINTS) | 1;
    /// Input pixels from one patch to the next.
    const INPUT_STEP: usize = Self::INPUT.columns - 2;
    /// Output pixels from one patch to the next.
    const OUTPUT_STEP: usize = if Self::POOLS { 2 } else { 4 };
}

/// Convolution and then max pooling, at the points 0, ±1, ±2 and ∞: 36 products in place of 144.
pub struct Halving;

impl Scheme for Halving {
    const INPUT: Transform = Transform::new([
        [4., 0., -5., 0., 1., 0.],
        [0., -4., -4., 1., 1., 0.],
        [0., 4., -4., -1., 1., 0.],
        [0., -2., -1., 2., 1., 0.],
        [0., 2., -1., -2., 1., 0.],
        [0., 4., 0., -5., 0., 1.],
    ]);
    const KERNEL: Transform = Transform::new([
        [1. / 4., 0., 0.],
        [-1. / 6., -1. / 6., -1. / 6.],
        [-1. / 6., 1. / 6., -1. / 6.],
        [1. / 24., 1. / 12., 1. / 6.],
        [1. / 24., -1. / 12., 1. / 6.],
        [0., 0., 1.],
    ]);
    const OUTPUT: Transform = Transform::new([
        [1., 1., 1., 1., 1., 0.],
        [0., 1., -1., 2., -2., 0.],
        [0., 1., 1., 4., 4., 0.],
        [0., 1., -1., 8., -8., 1.],
    ]);
    const POOLS: bool = true;
}

/// Nearest-neighbour upsampling and then convolution. An upsampled line reads `a b b c c d`, which
/// is always zero at the point −1. That leaves 25 products, and the large image is never made.
pub struct Doubling;

impl Scheme for Doubling {
    const INPUT: Transform = Transform::new([
        [4., -5., 1., 0.],
        [0., -8., 2., 0.],
        [0., -3., 3., 0.],
        [0., 1., -1., 0.],
        [0., 4., -5., 1.],
    ]);
    const KERNEL: Transform = Halving::KERNEL.without_row(2);
    const OUTPUT: Transform = Halving::OUTPUT.transposed().without_row(2).transposed();
    const POOLS: bool = false;
}

/// The longest side of any transform.
const SIDE: usize = 6;

/// A small constant matrix. Applying it compiles to one instruction for each entry that is not 0.
#[derive(Clone, Copy)]
pub struct Transform {
    pub rows: usize,
    pub columns: usize,
    entries: [[f32; SIDE]; SIDE],
}

impl Transform {
    const fn new<const ROWS: usize, const COLUMNS: usize>(matrix: [[f32; COLUMNS]; ROWS]) -> Self {
        let mut entries = [[0.0; SIDE]; SIDE];
        let mut row = 0;
        while row < ROWS {
            entries[row].split_at_mut(COLUMNS).0.copy_from_slice(&matrix[row]);
            row += 1;
        }
        Self { rows: ROWS, columns: COLUMNS, entries }
    }

    pub const fn transposed(self) -> Self {
        let mut entries = self.entries;
        let mut at = 0;
        while at < SIDE * SIDE {
            entries[at / SIDE][at % SIDE] = self.entries[at % SIDE][at / SIDE];
            at += 1;
        }
        Self { rows: self.columns, columns: self.rows, entries }
    }

    const fn without_row(mut self, mut row: usize) -> Self {
        self.rows -= 1;
        while row < self.rows {
            self.entries[row] = self.entries[row + 1];
            row += 1;
        }
        self
    }

    /// `M X Mᵀ` for this matrix `M`, with `X` read and the result written by row and column.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        mut read: impl FnMut(usize, usize) -> S::f32s,
        mut write: impl FnMut(usize, usize, S::f32s),
    ) {
        let zero = simd.splat_f32s(0.0);
        let mut half = [[zero; SIDE]; SIDE];
        unrolled!(column < self.columns, {
            let mut line = [zero; SIDE];
            unrolled!(row < self.columns, { line[row] = read(row, column) });
            unrolled!(row < self.rows, { half[row][column] = self.dot(simd, row, &line) });
        });
        unrolled!(row < self.rows, {
            unrolled!(column < self.rows, {
                write(row, column, self.dot(simd, column, &half[row]))
            });
        });
    }

    #[inline(always)]
    fn dot<S: Simd>(&self, simd: S, row: usize, line: &[S::f32s; SIDE]) -> S::f32s {
        let weights = &self.entries[row];
        // Adding to −0 changes nothing, so it costs nothing; nor does a first weight of 1.
        let mut sum = simd.splat_f32s(-0.0);
        unrolled!(at < self.columns, {
            if weights[at] == 1.0 {
                sum = simd.add_f32s(sum, line[at]);
            }
        });
        unrolled!(at < self.columns, {
            if weights[at] != 1.0 && weights[at] != 0.0 {
                sum = simd.mul_add_e_f32s(simd.splat_f32s(weights[at]), line[at], sum);
            }
        });
        sum
    }
}

//! What the backward pass needs to know of the pooling and the activation, as bits.

use bytemuck::Zeroable;
use pulp::Simd;

use super::layout::Pixels;
use super::winograd::Scheme;

/// For one patch and each channel of a vector: which outputs were positive, in the low 16 bits,
/// and which convolved pixels won their pooling, in the high 16.
#[derive(Clone, Copy)]
pub struct Gates<S: Simd>(S::u32s);

impl<S: Simd> Gates<S> {
    pub fn shut() -> Self {
        Self(S::u32s::zeroed())
    }

    #[inline(always)]
    pub fn new<W: Scheme>(simd: S, convolved: &Pixels<S>, output: &Pixels<S>) -> Self {
        let mut bits = simd.splat_u32s(0);
        unrolled!((y, x) < W::OUTPUT_STEP, {
            let is_positive = simd.greater_than_f32s(output[y][x], simd.splat_f32s(0.0));
            let sign = simd.select_u32s(is_positive, positive(simd, y, x), simd.splat_u32s(0));
            bits = simd.or_u32s(bits, sign);
            if W::POOLS {
                // Of equal pixels, only one may win.
                let (best, mut winner) = (largest(simd, convolved, y, x), simd.splat_u32s(0));
                for corner in 0..4 {
                    let (row, column) = (2 * y + corner / 2, 2 * x + corner % 2);
                    let is_best = simd.equal_f32s(convolved[row][column], best);
                    winner = simd.select_u32s(is_best, won(simd, row, column), winner);
                }
                bits = simd.or_u32s(bits, winner);
            }
        });
        Self(bits)
    }

    /// Takes the gradient of a patch's output back to its convolved pixels, and adds it to `bias`.
    #[inline(always)]
    pub fn backward<W: Scheme>(
        self,
        simd: S,
        above: &Pixels<S>,
        slope: f32,
        bias: &mut S::f32s,
    ) -> Pixels<S> {
        let (zero, mut below) = (simd.splat_f32s(0.0), *above);
        unrolled!((y, x) < W::OUTPUT_STEP, {
            let leaked = simd.mul_f32s(above[y][x], simd.splat_f32s(slope));
            let passed =
                simd.select_f32s(self.has(simd, positive(simd, y, x)), above[y][x], leaked);
            *bias = simd.add_f32s(*bias, passed);
            if W::POOLS {
                for corner in 0..4 {
                    let (row, column) = (2 * y + corner / 2, 2 * x + corner % 2);
                    let has_won = self.has(simd, won(simd, row, column));
                    below[row][column] = simd.select_f32s(has_won, passed, zero);
                }
            } else {
                below[y][x] = passed;
            }
        });
        below
    }

    #[inline(always)]
    fn has(self, simd: S, bit: S::u32s) -> S::m32s {
        simd.equal_u32s(simd.and_u32s(self.0, bit), bit)
    }
}

/// The largest of the four pixels that are pooled into row `y` and column `x`.
#[inline(always)]
pub fn largest<S: Simd>(simd: S, pixels: &Pixels<S>, y: usize, x: usize) -> S::f32s {
    let (upper, lower) = (&pixels[2 * y][2 * x..], &pixels[2 * y + 1][2 * x..]);
    simd.max_f32s(simd.max_f32s(upper[0], upper[1]), simd.max_f32s(lower[0], lower[1]))
}

#[inline(always)]
fn positive<S: Simd>(simd: S, y: usize, x: usize) -> S::u32s {
    simd.splat_u32s(1 << (4 * y + x))
}

#[inline(always)]
fn won<S: Simd>(simd: S, row: usize, column: usize) -> S::u32s {
    simd.splat_u32s(1 << (16 + 4 * row + column))
}

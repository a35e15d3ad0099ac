//! Products of small matrices that are already in cache, where packing them would not pay.

use pulp::Simd;

/// Vectors across the strip of columns that is kept in registers.
pub const PANEL: usize = 2;
/// Rows kept in registers: with the operands, they take 15 of AVX2's 16.
const ROWS: usize = 6;

/// `left` (rows × depth, floats) times `right` (depth × width, vectors).
pub struct Product<'a, S: Simd> {
    pub rows: usize,
    pub depth: usize,
    pub width: usize,
    pub left: &'a [f32],
    /// To the next row and to the next column.
    pub left_steps: [usize; 2],
    pub right: &'a [S::f32s],
    /// To the next row and to the next panel.
    pub right_steps: [usize; 2],
}

impl<S: Simd> Product<'_, S> {
    /// Writes the product to rows that lie `step` apart in `out`, or adds it to them.
    #[inline(always)]
    pub fn write(&self, simd: S, out: &mut [S::f32s], step: usize, add: bool) {
        for column in (0..self.width).step_by(PANEL) {
            let right = &self.right[column / PANEL * self.right_steps[1]..];
            if column + PANEL <= self.width {
                self.panel::<PANEL>(simd, right, &mut out[column..], step, add);
            } else {
                self.panel::<1>(simd, right, &mut out[column..], step, add);
            }
        }
    }

    #[inline(always)]
    fn panel<const WIDTH: usize>(
        &self,
        simd: S,
        right: &[S::f32s],
        out: &mut [S::f32s],
        step: usize,
        add: bool,
    ) {
        let mut row = 0;
        while row < self.rows {
            let (left, out) = (&self.left[row * self.left_steps[0]..], &mut out[row * step..]);
            // Eight rows go as four and four, since two rows cannot keep the multipliers busy.
            row += match self.rows - row {
                1 | 2 => self.block::<1, WIDTH>(simd, left, right, out, step, add),
                3 => self.block::<3, WIDTH>(simd, left, right, out, step, add),
                4 | 5 | 8 => self.block::<4, WIDTH>(simd, left, right, out, step, add),
                _ => self.block::<ROWS, WIDTH>(simd, left, right, out, step, add),
            };
        }
    }

    /// Works out `HEIGHT` rows in registers, and returns that number.
    #[inline(always)]
    fn block<const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        left: &[f32],
        right: &[S::f32s],
        out: &mut [S::f32s],
        step: usize,
        add: bool,
    ) -> usize {
        let ([down, across], right_step) = (self.left_steps, self.right_steps[0]);
        assert!(self.depth > 0);
        assert!((HEIGHT - 1) * down + (self.depth - 1) * across < left.len());
        assert!((self.depth - 1) * right_step + WIDTH <= right.len());
        assert!((HEIGHT - 1) * step + WIDTH <= out.len());
        let mut sums = [[simd.splat_f32s(0.0); WIDTH]; HEIGHT];
        for inner in 0..self.depth {
            for (row, sums) in sums.iter_mut().enumerate() {
                // SAFETY: the assertions above cover the largest index.
                let factor = unsafe { *left.get_unchecked(row * down + inner * across) };
                for (column, sum) in sums.iter_mut().enumerate() {
                    // SAFETY: likewise.
                    let value = unsafe { *right.get_unchecked(inner * right_step + column) };
                    *sum = simd.mul_add_e_f32s(simd.splat_f32s(factor), value, *sum);
                }
            }
        }
        for (row, sums) in sums.iter().enumerate() {
            for (column, &sum) in sums.iter().enumerate() {
                // SAFETY: likewise.
                let out = unsafe { out.get_unchecked_mut(row * step + column) };
                *out = if add { simd.add_f32s(*out, sum) } else { sum };
            }
        }
        HEIGHT
    }
}

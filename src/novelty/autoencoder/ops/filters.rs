//! A convolution's kernel at Winograd's points.

use pulp::Simd;
use rayon::prelude::*;

use super::memory::{Aligned, Square, load};
use super::product::{PANEL, Product};
use super::winograd::Scheme;

/// One matrix for each point, stored by panel, point and row, which is how products read them.
pub struct Filters {
    values: Aligned,
    depth: usize,
    width: usize,
    /// From one point's panel to the next one's. A power of two would crowd a few cache sets.
    point_step: usize,
}

impl Filters {
    /// Transforms a kernel of 3 × 3 matrices, each with `depth` rows.
    pub fn new<S: Simd, W: Scheme>(simd: S, kernel: &[f32], depth: usize) -> Self {
        let columns = kernel.len() / (9 * depth);
        let width = columns.div_ceil(S::F32_LANES);
        let point_step = (depth + 1) * PANEL;
        let panel_length = W::POINTS * W::POINTS * point_step;
        let mut values = Aligned::zeros(width.div_ceil(PANEL) * panel_length * S::F32_LANES);
        let panels = values.vectors_mut::<S>().par_chunks_mut(panel_length);
        panels.enumerate().for_each(|(panel, values)| {
            super::vectorised(
                simd,
                #[inline(always)]
                || {
                    for row in 0..depth {
                        for vector in panel * PANEL..width.min((panel + 1) * PANEL) {
                            let values = &mut values[row * PANEL + vector % PANEL..];
                            let steps = [W::POINTS * point_step, point_step];
                            let mut points = Square::new(values, W::POINTS, steps);
                            W::KERNEL.apply(
                                simd,
                                #[inline(always)]
                                |y, x| {
                                    let start = ((3 * y + x) * depth + row) * columns;
                                    load(simd, &kernel[start..][..columns], vector)
                                },
                                #[inline(always)]
                                |y, x, value| points[[y, x]] = value,
                            );
                        }
                    }
                },
            );
        });
        Self { values, depth, width, point_step }
    }

    /// Multiplies each point of each patch by that point's matrix.
    #[inline(always)]
    pub fn multiply<S: Simd, W: Scheme>(
        &self,
        simd: S,
        patches: usize,
        from: &[S::f32s],
        to: &mut [S::f32s],
    ) {
        let from_width = self.depth.div_ceil(S::F32_LANES);
        for point in 0..W::POINTS * W::POINTS {
            let product = Product::<S> {
                rows: patches,
                depth: self.depth,
                width: self.width,
                left: bytemuck::cast_slice(&from[point * from_width..]),
                left_steps: [W::PITCH * from_width * S::F32_LANES, 1],
                right: &self.values.vectors::<S>()[point * self.point_step..],
                right_steps: [PANEL, W::POINTS * W::POINTS * self.point_step],
            };
            product.write(simd, &mut to[point * self.width..], W::PITCH * self.width, false);
        }
    }
}

//! Cutting an area in pieces along a line.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};

use super::{Label, Labels, Shape, Span};
use crate::Result;
use crate::geo::Pixel;

/// Wide enough that no two pieces touch across the line, even at a corner.
const KERF_RADIUS: f64 = 1.0;

impl Labels {
    /// The pieces that a line cuts off the area of one label, numbered from 1. The largest piece
    /// beside the line is not among them, nor are parts of the area that the line does not touch.
    pub fn cut(&self, label: Label, line: &[[f64; 2]]) -> Result<Self> {
        let bounds = self.bounds();
        let mut area = self.clone();
        area.relabel(|other| Label::from(other == label));
        let strokes = line.iter().tuple_windows().map(|(&from, &to)| Shape::Stroke {
            from,
            to,
            radius: KERF_RADIUS,
        });
        let mut kerf = BTreeSet::new();
        for stroke in strokes {
            let pixels = stroke
                .spans(bounds)
                .into_iter()
                .flat_map(|Span { row, cols }| cols.map(move |col| Pixel::new(col, row)));
            kerf.extend(pixels.filter(|&pixel| self.get(pixel) == label));
            area.cover(&stroke, |_| 0);
        }

        // Each pixel of the line goes to the nearest piece.
        let mut pieces = area.connected_areas()?;
        let nearest_first = iproduct!(-2..=2_i32, -2..=2_i32)
            .sorted_by_key(|(across, down)| across * across + down * down)
            .collect_vec();
        let nearest = |pixel: Pixel| {
            let around = nearest_first.iter().map(|&(across, down)| {
                Pixel::new(
                    pixel.col.saturating_add_signed(across),
                    pixel.row.saturating_add_signed(down),
                )
            });
            around.map(|pixel| pieces.get(pixel)).find(|&piece| piece != 0)
        };
        let span = |Pixel { row, col }| Span { row, cols: col..col + 1 };
        let shared_out =
            kerf.into_iter().filter_map(|pixel| Some((span(pixel), nearest(pixel)?))).collect_vec();
        let (sizes, mut touched) = (
            pieces.counts(bounds),
            shared_out.iter().map(|&(_, piece)| piece).unique().collect_vec(),
        );
        pieces.paint(shared_out, |new, _| new);

        touched.sort_by_key(|piece| sizes[piece]);
        touched.pop();
        pieces.relabel(|piece| {
            touched.iter().position(|&other| other == piece).map_or(0, |index| index as Label + 1)
        });
        Ok(pieces)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, s};

    use super::*;

    #[test]
    fn only_the_smaller_side_of_the_line_comes_off() {
        let mut values = Array2::zeros((8, 20));
        values.slice_mut(s![.., ..14]).fill(3);
        values[[0, 19]] = 3;
        let labels = Labels::from_array(values.view());
        let pieces = labels.cut(3, &[[4.0, -1.0], [4.0, 9.0]]).unwrap();
        assert_eq!(
            pieces.read(labels.bounds(), 1),
            Array2::from_shape_fn((8, 20), |(_, col)| Label::from(col < 4))
        );
        assert!(labels.cut(3, &[[4.0, -1.0], [4.0, 4.0]]).unwrap().is_empty());
    }
}

//! Connected areas of a label raster, found on runs so that the work follows the outlines.

use std::ops::Range;

use super::{Label, Labels, Span};
use crate::geo::{Pixel, PixelRect};
use crate::{Error, Result};

impl Labels {
    /// Numbers the 8-connected areas of equal label from 1, in raster order.
    pub fn connected_areas(&self) -> Result<Self> {
        let spans: Vec<_> = self.spans(self.bounds()).collect();
        let firsts = first_span_of_area(&spans, Touch::Corners);
        let mut numbers: Vec<Label> = Vec::with_capacity(spans.len());
        let mut count: Label = 0;
        for (index, &first) in firsts.iter().enumerate() {
            if first == index {
                count = count.checked_add(1).ok_or_else(|| {
                    Error::invalid(format!("it has more than {} separate areas", Label::MAX))
                })?;
            }
            numbers.push(if first == index { count } else { numbers[first] });
        }
        let mut areas = Self::new(self.bounds().width, self.bounds().height);
        areas.paint(spans.into_iter().map(|(span, _)| span).zip(numbers), |new, _| new);
        Ok(areas)
    }

    /// The area of equal label (0 too) around `seed`, within `window`. It does not leak through
    /// corners, so the thinnest outline holds it.
    pub fn area_around(&self, seed: Pixel, window: PixelRect) -> Vec<Span> {
        let label = self.get(seed);
        let mut alike = Self::new(self.bounds().width, self.bounds().height);
        let everywhere = window.rows().map(|row| (Span { row, cols: window.cols() }, 0));
        alike.paint(everywhere, |_, _| Label::from(label == 0));
        alike.paint(self.spans(window), |own, _| Label::from(own == label));

        let spans: Vec<_> = alike.spans(window).collect();
        let firsts = first_span_of_area(&spans, Touch::Edges);
        let holds_seed =
            |(span, _): &(Span, _)| span.row == seed.row && span.cols.contains(&seed.col);
        let wanted = spans.iter().position(holds_seed).map(|index| firsts[index]);
        let in_area = spans.into_iter().zip(firsts).filter(|(_, first)| Some(*first) == wanted);
        in_area.map(|((span, _), _)| span).collect()
    }
}

#[derive(Clone, Copy)]
enum Touch {
    Edges,
    Corners,
}

impl Touch {
    /// The columns of the row above that touch `cols`.
    fn reach(self, cols: &Range<u32>) -> Range<u32> {
        match self {
            Self::Edges => cols.clone(),
            Self::Corners => cols.start.saturating_sub(1)..cols.end + 1,
        }
    }
}

/// Union-find over spans in raster order, in which the earliest span of an area is its root.
fn first_span_of_area(spans: &[(Span, Label)], touch: Touch) -> Vec<usize> {
    fn root(parents: &mut [usize], mut index: usize) -> usize {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    }

    let mut parents: Vec<usize> = (0..spans.len()).collect();
    let mut above = 0;
    for (index, (span, label)) in spans.iter().enumerate().filter(|(_, (span, _))| span.row > 0) {
        let reach = touch.reach(&span.cols);
        while (spans[above].0.row, spans[above].0.cols.end) <= (span.row - 1, reach.start) {
            above += 1;
        }
        let touches = |other: &usize| {
            spans[*other].0.row < span.row && spans[*other].0.cols.start < reach.end
        };
        for other in (above..index).take_while(touches).filter(|other| spans[*other].1 == *label) {
            let (a, b) = (root(&mut parents, index), root(&mut parents, other));
            parents[a.max(b)] = a.min(b);
        }
    }
    (0..spans.len()).map(|index| root(&mut parents, index)).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn areas_join_at_corners_and_count_in_raster_order() {
        let units = Labels::from_array(array![[5, 0, 5, 2], [0, 5, 0, 2], [2, 0, 0, 5]].view());
        let areas = units.connected_areas().unwrap();
        assert_eq!(areas.read(areas.bounds(), 1), array![[1, 0, 1, 2], [0, 1, 0, 2], [3, 0, 0, 4]]);
    }

    #[test]
    fn a_diagonal_outline_holds_a_fill() {
        let labels = Labels::from_array(array![[0, 0, 1], [0, 1, 0], [1, 0, 0]].view());
        let area = labels.area_around(Pixel::new(0, 0), labels.bounds());
        assert_eq!(area, [Span { row: 0, cols: 0..2 }, Span { row: 1, cols: 0..1 }]);
    }
}

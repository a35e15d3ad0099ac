use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use ndarray::{Array2, ArrayView2};

use super::Shape;
use super::tile::{SIDE, Tile};
use crate::geo::{Pixel, PixelRect};

/// A region id or class number; 0 is unlabelled.
pub type Label = u16;

/// A label for every pixel of a grid. Only painted tiles take memory, and a clone shares them, so
/// snapshots for undo and for workers cost next to nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    bounds: PixelRect,
    /// Keyed by the tile's top left pixel. No tile is blank.
    tiles: Arc<BTreeMap<Pixel, Arc<Tile>>>,
}

/// Neighbouring pixels of one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// The row.
    pub row: u32,
    /// The columns.
    pub cols: Range<u32>,
}

impl Labels {
    /// An unlabelled grid.
    pub fn new(width: u32, height: u32) -> Self {
        Self { bounds: PixelRect::of_size(width, height), tiles: Arc::default() }
    }

    /// The labels of an array of rows.
    pub fn from_array(values: ArrayView2<'_, Label>) -> Self {
        let mut labels = Self::new(values.ncols() as u32, values.nrows() as u32);
        labels.write(Pixel::default(), values);
        labels
    }

    /// The whole grid.
    pub fn bounds(&self) -> PixelRect {
        self.bounds
    }

    /// Whether nothing is labelled.
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty()
    }

    /// The label of a pixel; 0 outside the grid.
    pub fn get(&self, pixel: Pixel) -> Label {
        let index = index_in_tile(pixel);
        let tile = self.tiles.get(&tile_origin(pixel));
        tile.and_then(|tile| tile.runs(index..index + 1).next()).map_or(0, |(_, label)| label)
    }

    /// Every `step`th pixel of every `step`th row of `window`.
    pub fn read(&self, window: PixelRect, step: u32) -> Array2<Label> {
        let mut values = Array2::zeros(window.shape_at(step));
        let sample = |col: u32| (col - window.col).div_ceil(step) as usize;
        for (mut line, row) in values.outer_iter_mut().zip(window.rows().step_by(step as usize)) {
            let line = line.as_slice_mut().expect("in standard layout");
            self.pieces(row, window.cols())
                .for_each(|(cols, label)| line[sample(cols.start)..sample(cols.end)].fill(label));
        }
        values
    }

    /// The labelled spans of `window` in raster order, each as long as its label lasts.
    pub fn spans(&self, window: PixelRect) -> impl Iterator<Item = (Span, Label)> {
        window.rows().flat_map(move |row| {
            self.pieces(row, window.cols())
                .coalesce(|a, b| {
                    let joined = a.0.end == b.0.start && a.1 == b.1;
                    if joined { Ok((a.0.start..b.0.end, a.1)) } else { Err((a, b)) }
                })
                .map(move |(cols, label)| (Span { row, cols }, label))
        })
    }

    /// The number of pixels of each label that occurs in `window`.
    pub fn counts(&self, window: PixelRect) -> BTreeMap<Label, u64> {
        let mut counts = Vec::new();
        let mut add = |(length, label): (u32, Label)| {
            counts.resize(counts.len().max(usize::from(label) + 1), 0);
            counts[usize::from(label)] += u64::from(length);
        };
        let first = tile_origin(Pixel::new(0, window.row));
        for (&Pixel { col, row }, tile) in self.tiles.range(first..Pixel::new(0, window.rows().end))
        {
            let whole = PixelRect { col, row, width: SIDE, height: SIDE };
            let Some(part) = whole.intersection(window) else { continue };
            if whole.intersection(self.bounds) == Some(part) {
                tile.lengths().for_each(&mut add);
            } else {
                let pieces = part.rows().flat_map(|row| self.pieces(row, part.cols()));
                pieces.for_each(|(cols, label)| add((cols.len() as u32, label)));
            }
        }
        (0..=Label::MAX).zip(counts).skip(1).filter(|(_, count)| *count > 0).collect()
    }

    /// The number of pixels of each pair of one of these labels and one of `other`'s.
    pub fn overlaps(&self, other: &Self) -> BTreeMap<(Label, Label), u64> {
        let mut counts = BTreeMap::new();
        for (Span { row, cols }, own) in self.spans(self.bounds) {
            for (cols, theirs) in other.pieces(row, cols) {
                *counts.entry((own, theirs)).or_default() += cols.len() as u64;
            }
        }
        counts
    }

    /// The tiles that differ from those of an earlier snapshot.
    pub fn changes_since(&self, earlier: &Self) -> impl Iterator<Item = PixelRect> {
        let pairs = self.tiles.iter().merge_join_by(earlier.tiles.iter(), |a, b| a.0.cmp(b.0));
        pairs.filter_map(|pair| match pair {
            EitherOrBoth::Both(now, then) if now.1 == then.1 => None,
            changed => {
                let Pixel { col, row } = *changed.into_left().0;
                PixelRect { col, row, width: SIDE, height: SIDE }.intersection(self.bounds)
            }
        })
    }

    /// Overwrites the block whose top left pixel is `origin`.
    pub fn write(&mut self, origin: Pixel, values: ArrayView2<'_, Label>) {
        let (height, width) = (values.nrows() as u32, values.ncols() as u32);
        let block = PixelRect { col: origin.col, row: origin.row, width, height };
        let Some(block) = block.intersection(self.bounds) else { return };
        let values = values.as_standard_layout();
        let values = values.as_slice().expect("in standard layout");
        for (rows, cols) in
            split_at_tiles(block.rows()).cartesian_product(split_at_tiles(block.cols()))
        {
            let lines = rows.clone().map(|row| {
                let first = (row - origin.row) as usize * width as usize
                    + (cols.start - origin.col) as usize;
                (index_in_tile(Pixel::new(cols.start, row)), &values[first..first + cols.len()])
            });
            self.update(tile_origin(Pixel::new(cols.start, rows.start)), |tile| {
                tile.overwritten(lines)
            });
        }
    }

    /// Sets the pixels of each span to `change(the span's label, the pixel's old label)`.
    ///
    /// The spans must be disjoint and in raster order. What lies outside the grid is ignored.
    pub fn paint(
        &mut self,
        spans: impl IntoIterator<Item = (Span, Label)>,
        change: impl Fn(Label, Label) -> Label,
    ) {
        let bounds = self.bounds;
        let inside = spans.into_iter().filter(|(span, _)| span.row < bounds.height);
        let mut ranges_by_tile = vec![Vec::new(); bounds.width.div_ceil(SIDE) as usize];
        for (tile_row, spans) in &inside.chunk_by(|(span, _)| span.row / SIDE) {
            for (Span { row, cols }, label) in spans {
                for piece in split_at_tiles(cols.start..cols.end.min(bounds.width)) {
                    let start = index_in_tile(Pixel::new(piece.start, row));
                    let indices = start..start + piece.len() as u32;
                    ranges_by_tile[(piece.start / SIDE) as usize].push((indices, label));
                }
            }
            for (ranges, tile_col) in ranges_by_tile.iter_mut().zip(0..) {
                if !ranges.is_empty() {
                    let origin = Pixel::new(tile_col * SIDE, tile_row * SIDE);
                    self.update(origin, |tile| tile.painted(ranges, &change));
                    ranges.clear();
                }
            }
        }
    }

    /// Sets the pixels under a shape to `change(the pixel's old label)`.
    pub fn cover(&mut self, shape: &Shape, change: impl Fn(Label) -> Label) {
        let spans = shape.spans(self.bounds).into_iter().map(|span| (span, 0));
        self.paint(spans, |_, old| change(old));
    }

    /// Replaces every label but 0.
    pub fn relabel(&mut self, new: impl Fn(Label) -> Label) {
        for origin in self.tiles.keys().copied().collect_vec() {
            self.update(origin, |tile| tile.relabelled(|old| if old == 0 { 0 } else { new(old) }));
        }
    }

    /// Leaves an unchanged tile shared, so that comparing snapshots stays a matter of pointers.
    fn update(&mut self, origin: Pixel, change: impl FnOnce(&Tile) -> Tile) {
        let blank = Tile::blank();
        let old = self.tiles.get(&origin).map_or(&blank, Arc::as_ref);
        let new = change(old);
        if new == *old {
            return;
        }
        let tiles = Arc::make_mut(&mut self.tiles);
        if new.is_blank() {
            tiles.remove(&origin);
        } else {
            tiles.insert(origin, Arc::new(new));
        }
    }

    /// The labelled runs of part of a row, cut at tile edges.
    fn pieces(&self, row: u32, cols: Range<u32>) -> impl Iterator<Item = (Range<u32>, Label)> {
        let first = tile_origin(Pixel::new(cols.start, row));
        let tiles = self.tiles.range(first..Pixel::new(cols.end.max(first.col), first.row));
        tiles.flat_map(move |(origin, tile)| {
            let row_start = index_in_tile(Pixel::new(0, row));
            let index = |col: u32| row_start + col.saturating_sub(origin.col).min(SIDE);
            let col = move |index: u32| origin.col + index - row_start;
            tile.runs(index(cols.start)..index(cols.end))
                .filter(|(_, label)| *label != 0)
                .map(move |(run, label)| (col(run.start)..col(run.end), label))
        })
    }
}

fn tile_origin(pixel: Pixel) -> Pixel {
    Pixel::new(pixel.col / SIDE * SIDE, pixel.row / SIDE * SIDE)
}

fn index_in_tile(pixel: Pixel) -> u32 {
    pixel.row % SIDE * SIDE + pixel.col % SIDE
}

fn split_at_tiles(cols: Range<u32>) -> impl Iterator<Item = Range<u32>> + Clone {
    (cols.start / SIDE..cols.end.div_ceil(SIDE))
        .map(move |tile| cols.start.max(tile * SIDE)..cols.end.min((tile + 1) * SIDE))
        .filter(|piece| !piece.is_empty())
}

#[cfg(test)]
mod tests {
    use ndarray::s;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    fn random_rect(rng: &mut Pcg64Mcg, bounds: PixelRect) -> PixelRect {
        let mut corner =
            || Pixel::new(rng.random_range(bounds.cols()), rng.random_range(bounds.rows()));
        PixelRect::between(corner(), corner())
    }

    #[test]
    fn behaves_like_a_dense_array() {
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let mut labels = Labels::new(600, 530);
        let mut dense = Array2::<Label>::zeros((530, 600));
        let view = |r: PixelRect, step: usize| s![r.row as usize..r.rows().end as usize;step, r.col as usize..r.cols().end as usize;step];
        for _ in 0..60 {
            let (before, dense_before) = (labels.clone(), dense.clone());
            let (rect, label) = (random_rect(&mut rng, labels.bounds), rng.random_range(0..4));
            let spans = rect.rows().map(|row| (Span { row, cols: rect.cols() }, label));
            labels.paint(spans, |new, old| if old == 3 { old } else { new });
            dense.slice_mut(view(rect, 1)).mapv_inplace(|old| if old == 3 { old } else { label });

            let (window, step) = (random_rect(&mut rng, labels.bounds), rng.random_range(1..9));
            assert_eq!(labels.read(window, step), dense.slice(view(window, step as usize)));
            assert_eq!(labels, Labels::from_array(dense.view()));
            assert_eq!(
                labels.get(Pixel::new(rect.col, rect.row)),
                dense[[rect.row as usize, rect.col as usize]]
            );

            let inside = dense.slice(view(window, 1));
            let counts = inside.iter().filter(|label| **label != 0).counts();
            let counts = counts.into_iter().map(|(label, count)| (*label, count as u64));
            assert_eq!(labels.counts(window), counts.collect());
            let mut written = before.clone();
            written.write(Pixel::new(rect.col, rect.row), dense.slice(view(rect, 1)));
            assert_eq!(written, labels);

            let mut patched = dense_before;
            for changed in labels.changes_since(&before) {
                patched.slice_mut(view(changed, 1)).assign(&labels.read(changed, 1));
            }
            assert_eq!(patched, dense);
        }
    }

    #[test]
    fn erased_ground_takes_no_memory() {
        let mut labels = Labels::new(40_000, 40_000);
        labels.paint([(Span { row: 39_999, cols: 100..50_000 }, 7)], |new, _| new);
        assert_eq!(labels.counts(labels.bounds()), BTreeMap::from([(7, 39_900)]));
        labels.relabel(|_| 0);
        assert!(labels.is_empty());
    }
}

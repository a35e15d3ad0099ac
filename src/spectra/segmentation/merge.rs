use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;

use super::features::{Feature, is_fill, squared_distance};
use crate::Result;
use crate::raster::Label;
use crate::work::Progress;

/// Connected pieces of a grid of cells, which grow by merging with their neighbours.
pub(super) struct Mosaic {
    /// Each cell's piece at the outset.
    cells: Array2<Option<u32>>,
    /// For each round of merging, where each piece went.
    rounds: Vec<Vec<u32>>,
    /// In the raster order of their first cells.
    pieces: Vec<Piece>,
    borders: Vec<Border>,
}

#[derive(Clone, Copy)]
struct Piece {
    mean: Feature,
    size: u32,
}

#[derive(Clone, Copy)]
struct Border {
    /// The earlier piece comes first.
    between: [u32; 2],
    length: u32,
}

/// A piece is a speck if it is this many times smaller than the mean region.
const SPECK_RATIO: usize = 16;

impl Mosaic {
    /// A piece for each cell that is not fill.
    pub fn of_cells(features: &Array2<Feature>) -> Self {
        let mut pieces = Vec::new();
        let cells = features.map(|&mean| {
            (!is_fill(&mean)).then(|| {
                pieces.push(Piece { mean, size: 1 });
                pieces.len() as u32 - 1
            })
        });
        let borders = neighbours(&cells)
            .filter_map(|[a, b]| Some(Border { between: [a?, b?], length: 1 }))
            .collect();
        Self { cells, rounds: Vec::new(), pieces, borders }
    }

    /// A piece for each connected area of one label.
    pub fn of_areas(features: &Array2<Feature>, labels: &Array2<Label>) -> Self {
        let mut mosaic = Self::of_cells(features);
        let joins = neighbours(&mosaic.cells)
            .zip(neighbours(labels))
            .filter_map(|([a, b], [label_a, label_b])| (label_a == label_b).then_some([a?, b?]))
            .collect_vec();
        mosaic.join(joins);
        mosaic
    }

    /// Merges until about `count` pieces are left and none is a speck, and numbers them from 1.
    pub fn merged(mut self, count: usize, progress: &Progress) -> Result<Array2<Label>> {
        // Taking only the cheapest joins of a round comes close to taking them one at a time.
        const SURPLUS_PER_JOIN: usize = 5;
        let smallest = (self.cells.iter().flatten().count() / (count * SPECK_RATIO)) as u32;
        progress.begin(self.pieces.len());
        loop {
            let is_speck = |piece: usize| self.pieces[piece].size < smallest;
            let cheapest = self.cheapest_borders();
            let islets = (0..cheapest.len()).filter(|&at| cheapest[at].is_none() && is_speck(at));
            let surplus = (self.pieces.len() - islets.count()).saturating_sub(count);

            let offers = cheapest.iter().enumerate();
            let mut offers = offers.filter_map(|(at, offer)| Some((at, (*offer)?))).collect_vec();
            // Near the end specks go first, so that they do not take the places of regions.
            let specks_only = surplus <= count && offers.iter().any(|(at, _)| is_speck(*at));
            offers.retain(|(at, _)| !specks_only || is_speck(*at));
            let joins = surplus.div_ceil(SURPLUS_PER_JOIN).max(specks_only.into());
            let joins = joins.min(offers.len());
            if joins == 0 {
                return Ok(self.labels(smallest));
            }
            offers.select_nth_unstable_by_key(joins - 1, |&(at, (cost, _))| (cost, at));
            let before = self.pieces.len();
            self.join(offers[..joins].iter().map(|(_, (_, between))| *between));
            progress.advance(before - self.pieces.len())?;
        }
    }

    /// For each piece the cost of its cheapest join, as bits that sort like it, and the two pieces.
    ///
    /// The cost is the growth of the squared error (Ward's criterion), discounted for a long
    /// border so that regions come out compact.
    fn cheapest_borders(&self) -> Vec<Option<(u32, [u32; 2])>> {
        // Lets size decide on ground that is quite uniform.
        const LEAST_CONTRAST: f32 = 1e-4;
        let mut cheapest = vec![None; self.pieces.len()];
        for &Border { between, length } in &self.borders {
            let [a, b] = between.map(|piece| &self.pieces[piece as usize]);
            let weight = a.size as f32 * b.size as f32 / (a.size + b.size) as f32;
            let contrast = squared_distance(&a.mean, &b.mean) + LEAST_CONTRAST;
            let offer = ((weight * contrast / (length as f32).sqrt()).to_bits(), between);
            for piece in between {
                let best = &mut cheapest[piece as usize];
                if best.is_none_or(|(cost, _)| offer.0 < cost) {
                    *best = Some(offer);
                }
            }
        }
        cheapest
    }

    fn join(&mut self, pairs: impl IntoIterator<Item = [u32; 2]>) {
        let destinations = groups(self.pieces.len(), pairs);
        let mut pieces: Vec<Piece> = Vec::with_capacity(self.pieces.len());
        for (piece, &destination) in self.pieces.iter().zip(&destinations) {
            match pieces.get_mut(destination as usize) {
                Some(earlier) => earlier.absorb(piece),
                None => pieces.push(*piece),
            }
        }
        self.pieces = pieces;

        self.borders.retain_mut(|border| {
            let [a, b] = border.between.map(|piece| destinations[piece as usize]);
            border.between = [a.min(b), a.max(b)];
            a != b
        });
        self.borders.par_sort_by_key(|Border { between: [a, b], .. }| {
            u64::from(*a) << u32::BITS | u64::from(*b)
        });
        self.borders.dedup_by(|later, kept| {
            let same = later.between == kept.between;
            kept.length += if same { later.length } else { 0 };
            same
        });
        self.rounds.push(destinations);
    }

    /// Pieces of fewer than `smallest` cells stay unlabelled.
    fn labels(&self, smallest: u32) -> Array2<Label> {
        let mut numbers = 1..=Label::MAX;
        let number = |piece: &Piece| (piece.size >= smallest).then(|| numbers.next()).flatten();
        let last = self.pieces.iter().map(number).collect_vec();
        let first = self.rounds.iter().rfold(last, |later, destinations| {
            destinations.iter().map(|&piece| later[piece as usize]).collect()
        });
        self.cells.map(|piece| piece.and_then(|piece| first[piece as usize]).unwrap_or(0))
    }
}

impl Piece {
    fn absorb(&mut self, other: &Self) {
        self.size += other.size;
        let share = other.size as f32 / self.size as f32;
        for (mean, other) in self.mean.iter_mut().zip(other.mean) {
            *mean += share * (other - *mean);
        }
    }
}

/// Each cell with the one to its right, and then each with the one below.
fn neighbours<T: Copy>(cells: &Array2<T>) -> impl Iterator<Item = [T; 2]> {
    use ndarray::s;
    let across = cells.slice(s![.., ..-1]).into_iter().zip(cells.slice(s![.., 1..]));
    let down = cells.slice(s![..-1, ..]).into_iter().zip(cells.slice(s![1.., ..]));
    across.chain(down).map(|(a, b)| [*a, *b])
}

/// The group of each of `count` items once `pairs` are united, numbered by first member.
fn groups(count: usize, pairs: impl IntoIterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut parents = (0..count as u32).collect_vec();
    for pair in pairs {
        let [a, b] = pair.map(|mut item| {
            while parents[item as usize] != item {
                parents[item as usize] = parents[parents[item as usize] as usize];
                item = parents[item as usize];
            }
            item
        });
        parents[a.max(b) as usize] = a.min(b);
    }
    // A parent comes before its children, so it has its number when they ask for it.
    let mut groups = 0;
    for item in 0..count {
        let parent = parents[item] as usize;
        parents[item] = if parent == item { groups } else { parents[parent] };
        groups += u32::from(parent == item);
    }
    parents
}

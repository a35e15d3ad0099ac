//! Which sites are neighbours over drivable ground (Mehlhorn, 1988).
//!
//! Every cell goes to the site that reaches it first, and two sites are neighbours where their
//! cells meet. So any two sites with a drivable way between them are joined through neighbours.

use std::collections::{HashSet, VecDeque};

use itertools::Itertools;
use rayon::prelude::*;

use super::{DriveGrid, headings};
use crate::Result;
use crate::terrain::{HALF_TURN, HEADINGS, Position};
use crate::work::Progress;

/// The least rows of a strip. Strips grow by themselves, in parallel and within the cache.
const LEAST_STRIP_ROWS: usize = 128;
/// The owner of a cell is its site's index plus one.
const UNOWNED: u32 = 0;

impl DriveGrid {
    /// The pairs of neighbours among drivable sites, as indices in rising order.
    pub fn neighbouring_sites(
        &self,
        sites: &[Position],
        progress: &Progress,
    ) -> Result<Vec<[usize; 2]>> {
        let (mut owners, mut pairs) = (vec![UNOWNED; self.moves.len()], HashSet::new());
        let mut seeds = Vec::new();
        for (owner, &site) in (1..).zip(sites) {
            let Some(index) = self.cell_at(site).map(|cell| self.index(cell)) else { continue };
            if owners[index] == UNOWNED {
                owners[index] = owner;
                seeds.push(index);
            } else {
                pairs.insert([owners[index], owner]);
            }
        }

        let spacing = (self.moves.len() / seeds.len().max(1)).isqrt();
        let strip = self.width * LEAST_STRIP_ROWS.max(2 * spacing);
        owners.par_chunks_mut(strip).enumerate().try_for_each(|(number, owners)| {
            let cells = number * strip..number * strip + owners.len();
            let own =
                seeds.iter().filter(|seed| cells.contains(seed)).map(|seed| seed - cells.start);
            self.grow(owners, &self.moves[cells.clone()], own.collect());
            progress.check()
        })?;
        // What no site of its own strip can reach is grown into from the strips beside it.
        let borders = (strip..owners.len())
            .step_by(strip)
            .flat_map(|first| first - self.width..first + self.width);
        let borders = borders.filter(|&index| owners[index] != UNOWNED).collect();
        self.grow(&mut owners, &self.moves, borders);
        progress.check()?;

        let meetings = (0..self.height).into_par_iter().fold(HashSet::new, |mut pairs, row| {
            let cells = row * self.width..(row + 1) * self.width;
            for heading in 0..HALF_TURN {
                let others = owners.get(cells.start.wrapping_add_signed(self.offset(heading))..);
                let steps = owners[cells.clone()].iter().zip(others.unwrap_or_default());
                for ((&a, &b), moves) in steps.zip(&self.moves[cells.clone()]) {
                    if a != b && moves & (1 << heading) != 0 {
                        pairs.insert([a.min(b), a.max(b)]);
                    }
                }
            }
            pairs
        });
        pairs.extend(meetings.collect::<Vec<_>>().into_iter().flatten());
        Ok(pairs.into_iter().map(|pair| pair.map(|owner| owner as usize - 1)).sorted().collect())
    }

    /// Breadth first from the owned cells in the queue, within some whole rows.
    fn grow(&self, owners: &mut [u32], moves: &[u8], mut queue: VecDeque<usize>) {
        let offsets: [isize; 8] = std::array::from_fn(|heading| self.offset(heading));
        while let Some(index) = queue.pop_front() {
            let owner = owners[index];
            for heading in headings(moves[index]) {
                let other = index.wrapping_add_signed(offsets[heading]);
                if owners.get(other) == Some(&UNOWNED) {
                    owners[other] = owner;
                    queue.push_back(other);
                }
            }
        }
    }

    /// What a heading adds to a cell's index.
    fn offset(&self, heading: usize) -> isize {
        let [across, down] = HEADINGS[heading];
        down * self.width as isize + across
    }
}

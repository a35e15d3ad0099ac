//! What the instrument reads in the regions that the reference map explains.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::mapped_units;
use crate::Result;
use crate::belief::calibration::{KnownRegion, Reference};
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels};
use crate::scene::Image;
use crate::spectra::{Split, Trained};
use crate::work::Progress;

/// All that it takes to count readings for a [`Reference`].
#[derive(Clone, Copy, Debug)]
pub struct Census<'a> {
    /// The scene.
    pub image: &'a Image,
    /// The classifier, in the order of whose minerals the readings are counted.
    pub trained: &'a Trained,
    /// The pixels that the model has learned from, which are not counted.
    pub split: &'a Split,
    /// The region of each pixel.
    pub regions: &'a Labels,
    /// The reference map of units.
    pub unit_map: &'a Labels,
    /// Each unit's class in that map.
    pub classes: &'a [Option<Label>],
    /// The study area.
    pub area: PixelRect,
    /// Picks the pixels.
    pub seed: u64,
}

/// Pixels are drawn in stretches of a row up to this long, which cost no more to read than one.
const STRETCH_PIXELS: u32 = 16;
/// Bounds the reading, however large the scene.
const MOST_STRETCHES: usize = 8_192;
const MOST_REGIONS: usize = 256;

impl Census<'_> {
    /// Reads a sample of each of the largest regions that have a unit. It skips the pixels that
    /// the map gives to another unit, and sites, which simulated traverses are scored on.
    pub fn known_regions(
        &self,
        is_site: impl Fn(Pixel) -> bool + Sync,
        progress: &Progress,
    ) -> Result<BTreeMap<Label, KnownRegion>> {
        let units = self.largest_regions();
        let counted = self.stretches(&units).into_iter().flat_map(|(id, stretch)| {
            stretch.cols().map(move |col| (id, Pixel::new(col, stretch.row)))
        });
        let counted = counted.filter(|&(id, pixel)| {
            Some(self.unit_map.get(pixel)) == self.classes[units[&id]]
                && !self.split.contains(pixel)
                && !is_site(pixel)
        });
        let (ids, pixels): (Vec<_>, Vec<_>) = counted.unzip();
        let readings = self.trained.classifier.classify_pixels(self.image, &pixels, progress)?;

        let tally = ids.into_iter().zip(readings).counts();
        let known = |(id, unit)| {
            let count = |mineral| tally.get(&(id, Some(mineral))).map_or(0, |&count| count as u32);
            let counts = (0..self.trained.classifier.minerals().len()).map(count).collect();
            (id, KnownRegion { unit, counts })
        };
        Ok(units.into_iter().map(known).collect())
    }

    /// The unit of each region. Small ones are not scored, but show how varied their unit is.
    fn largest_regions(&self) -> BTreeMap<Label, usize> {
        let units = mapped_units(self.regions, self.unit_map, self.classes);
        (self.regions.counts(self.area).into_iter())
            .sorted_by_key(|&(_, pixels)| Reverse(pixels))
            .filter_map(|(id, _)| Some((id, *units.get(&id)?)))
            .take(MOST_REGIONS)
            .collect()
    }

    /// A reservoir sample of each region's stretches, in raster order. A region has random numbers
    /// of its own, so painting one does not redraw the others.
    fn stretches(&self, units: &BTreeMap<Label, usize>) -> Vec<(Label, PixelRect)> {
        let enough = 2 * Reference::MOST_READINGS / STRETCH_PIXELS as usize;
        let reservoir = |&id: &Label| {
            let rng = Pcg64Mcg::seed_from_u64(self.seed.rotate_left(Label::BITS) ^ u64::from(id));
            (id, (rng, 0, Vec::new()))
        };
        let mut reservoirs: BTreeMap<_, _> = units.keys().map(reservoir).collect();
        for (span, id) in self.regions.spans(self.area) {
            let Some((rng, seen, kept)) = reservoirs.get_mut(&id) else { continue };
            for col in span.cols.clone().step_by(STRETCH_PIXELS as usize) {
                let cols = col..span.cols.end.min(col + STRETCH_PIXELS);
                let stretch = (id, PixelRect::spanning(cols, span.row..span.row + 1));
                *seen += 1;
                if kept.len() < enough {
                    kept.push(stretch);
                } else if let Some(slot) = kept.get_mut(rng.random_range(0..*seen)) {
                    *slot = stretch;
                }
            }
        }
        // Regions take turns, so that the large ones give way if there are too many stretches.
        let turns = reservoirs.into_values().flat_map(|(mut rng, _, mut kept)| {
            kept.shuffle(&mut rng);
            kept.into_iter().enumerate()
        });
        let kept = turns.sorted_by_key(|&(turn, _)| turn).take(MOST_STRETCHES);
        kept.map(|(_, stretch)| stretch)
            .sorted_by_key(|(_, stretch)| (stretch.row, stretch.col))
            .collect()
    }
}

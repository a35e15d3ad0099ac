//! How often a library map errs, estimated without a reference map.

use std::ops::Range;

use itertools::{Itertools, izip};
use ndarray::Array2;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::mapper::NO_SPECIMEN;
use super::window::Scratch;
use super::{Background, Mapper};
use crate::belief::normalised;
use crate::scene::{LANES, Lanes};
use crate::work::Progress;
use crate::{Error, Result};

const MIXTURES_A_MINERAL: usize = 500;
/// The specimen's share of a mixture. Ground shows far shallower absorptions than pure powders.
const SHARE: Range<f32> = 0.15..0.6;

impl Mapper {
    /// An estimate of P(reading | mineral): a row for each mineral, and a column for each and then
    /// one for unclassified. No entry is 0.
    ///
    /// It classifies simulated mixtures of specimens with the pixels and noise of `background`,
    /// which has the bands that the mapper was made for.
    pub fn estimate_confusion(
        &self,
        background: &Background,
        seed: u64,
        progress: &Progress,
    ) -> Result<Array2<f64>> {
        let noise = self.select(background.noise()).ok_or_else(|| {
            Error::invalid("the background has other bands than the mapper was made for")
        })?;
        let pixels = background.pixels().filter_map(|pixel| self.select(pixel));
        let ground = pixels.filter(|pixel| !self.masks.hide(|band| pixel[band])).collect_vec();
        if ground.is_empty() {
            return Err(Error::invalid(
                "vegetation and shadow cover the study area; move it, or switch the masks off",
            ));
        }
        let minerals = self.ranges_nm().len();
        progress.begin(minerals);
        let rows = (0..minerals).into_par_iter().map(|mineral| {
            let mut rng = Pcg64Mcg::seed_from_u64(seed ^ ((mineral as u64) << 32));
            let own = self.specimens.iter().positions(|s| s.mineral == mineral).collect_vec();
            let mut counts = vec![1.0; minerals + 1];
            let (mut batch, mut scratch) =
                (vec![Lanes::default(); noise.len()], Scratch::default());
            let drawn = own.iter().copied().cycle().take(MIXTURES_A_MINERAL).collect_vec();
            for ids in drawn.chunks(LANES) {
                let mut left_out = [NO_SPECIMEN; LANES];
                for (lane, &id) in ids.iter().enumerate() {
                    let specimen = self.select(&self.specimens[id].seen).expect("has every band");
                    let ground = ground.choose(&mut rng).expect("is not empty");
                    let pixel = mixture(&specimen, ground, &noise, &mut rng);
                    izip!(&mut batch, pixel).for_each(|(band, value)| band[lane] = value);
                    // The mineral in the field is never the very specimen in the library.
                    left_out[lane] = if own.len() > 1 { id as u32 } else { NO_SPECIMEN };
                }
                for &label in &self.best(&batch, left_out, &mut scratch)[..ids.len()] {
                    counts[usize::from(label).checked_sub(1).unwrap_or(minerals)] += 1.0;
                }
            }
            progress.advance(1).map(|()| normalised(counts))
        });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        Ok(Array2::from_shape_fn((minerals, minerals + 1), |(row, column)| rows[row][column]))
    }
}

/// The specimen takes on the brightness of the ground, since the scene's scale may be unknown.
fn mixture(specimen: &[f32], ground: &[f32], noise: &[f32], rng: &mut Pcg64Mcg) -> Vec<f32> {
    let known = izip!(specimen, ground).filter(|(pure, ground)| (*pure + *ground).is_finite());
    let (pure_sum, ground_sum) = known.fold((0.0, 0.0), |sums, (a, b)| (sums.0 + a, sums.1 + b));
    let share = rng.random_range(SHARE);
    // The ground brings part of the noise with it.
    let missing_noise = (1.0 - (1.0 - share).powi(2)).sqrt();
    let mix = |(pure, &ground, noise): (&f32, &f32, &f32)| {
        let pure = if pure.is_nan() { ground } else { pure * ground_sum / pure_sum };
        let error = missing_noise * noise * rng.sample::<f32, _>(StandardNormal);
        ground + share * (pure - ground) + error
    };
    izip!(specimen, ground, noise).map(mix).collect()
}

//! Where to look for a mineral, when the settings do not say.

use super::background::quantile;
use super::remove_continuum;
use super::settings::UsableBand;

/// Hydroxyl, carbonate and ammonium: narrow absorptions, which tell minerals apart best.
const VIBRATIONAL_NM: [f64; 2] = [2000.0, 2450.0];
/// The broad absorptions of iron, short of the first water band.
const ELECTRONIC_NM: [f64; 2] = [450.0, 1300.0];
/// All reflected sunlight, for cameras with few bands and minerals without absorptions.
const WHOLE_NM: [f64; 2] = [400.0, 2500.0];

/// The first range that the bands resolve.
pub(super) fn of_bands(usable: &[UsableBand]) -> [f64; 2] {
    resolved(usable).next().unwrap_or(WHOLE_NM)
}

/// The first range that the bands resolve and in which the usual one of these resampled specimens
/// has an absorption.
pub(super) fn of_mineral(specimens: &[Vec<f32>], usable: &[UsableBand]) -> [f64; 2] {
    const LEAST_DEPTH: f32 = 0.05;
    let absorbs = |range_nm: &[f64; 2]| {
        let depths = specimens.iter().map(|specimen| {
            let points = within(*range_nm, usable).map(|(band, nm)| (nm, specimen[band]));
            let (at_nm, values): (Vec<_>, Vec<_>) = points.unzip();
            1.0 - remove_continuum(&at_nm, &values).into_iter().fold(f32::NAN, f32::min)
        });
        quantile(depths, 0.5) >= LEAST_DEPTH
    };
    resolved(usable).find(absorbs).unwrap_or(WHOLE_NM)
}

pub(super) fn within(
    [from_nm, to_nm]: [f64; 2],
    usable: &[UsableBand],
) -> impl Iterator<Item = UsableBand> {
    usable.iter().copied().filter(move |(_, nm)| (from_nm..=to_nm).contains(nm))
}

fn resolved(usable: &[UsableBand]) -> impl Iterator<Item = [f64; 2]> {
    const FEWEST_BANDS: usize = 10;
    let ranges = [VIBRATIONAL_NM, ELECTRONIC_NM].into_iter();
    ranges.filter(|range_nm| within(*range_nm, usable).count() >= FEWEST_BANDS)
}

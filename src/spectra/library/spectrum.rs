use std::sync::LazyLock;

use itertools::Itertools;

use crate::scene::Band;

/// The spectrum of one specimen.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// The specimen's name, which begins with its mineral's: `Kaolinite KGa-1 (wxl)`.
    pub name: String,
    /// In rising order.
    pub wavelengths_nm: Vec<f64>,
    /// One for each wavelength; NaN where there is no measurement.
    pub values: Vec<f32>,
}

/// A Gaussian band: offsets from its centre in full widths at half maximum, and their weights.
static RESPONSE: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    let offsets = (-10..=10).map(|step| f64::from(step) / 8.0);
    offsets.map(|offset| (offset, (-4.0 * offset * offset).exp2())).collect()
});

impl Spectrum {
    /// Takes wavelengths in nm with their values, in any order.
    pub fn new(name: &str, points: impl IntoIterator<Item = (f64, f32)>) -> Self {
        let points = points.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0));
        let (wavelengths_nm, values) = points.unzip();
        Self { name: name.split_whitespace().join(" "), wavelengths_nm, values }
    }

    /// The start of the name, up to the specimen's number or code.
    pub fn mineral(&self) -> &str {
        let gaps = self.name.match_indices([' ', '_']);
        let mut ends = gaps.filter(|&(at, gap)| {
            let word = self.name[at + 1..].split([' ', '_']).next().unwrap_or_default();
            // The USGS joins the words of a name with underscores, and others write them small.
            let belongs = if gap == "_" { char::is_alphabetic } else { char::is_lowercase };
            word.len() < 2 || !word.chars().all(belongs)
        });
        ends.next().map_or(&self.name, |(at, _)| &self.name[..at])
    }

    /// What an instrument with these bands would measure; NaN where a band's centre is not covered.
    ///
    /// Each band is a Gaussian as wide as the step to its nearer neighbour.
    pub fn resample(&self, bands: &[Band]) -> Vec<f32> {
        let measure = |index: usize| {
            let centre_nm = bands[index].wavelength_nm?;
            self.at(centre_nm)?;
            let width_nm = width_nm(bands, index, centre_nm);
            let (mut sum, mut weights) = (0.0, 0.0);
            for (offset, weight) in RESPONSE.iter() {
                if let Some(value) = self.at(centre_nm + offset * width_nm) {
                    sum += weight * value;
                    weights += weight;
                }
            }
            Some((sum / weights) as f32)
        };
        (0..bands.len()).map(|index| measure(index).unwrap_or(f32::NAN)).collect()
    }

    /// Interpolates between neighbouring measurements, but not across a stretch that was cut out.
    fn at(&self, nm: f64) -> Option<f64> {
        const SAME_NM: f64 = 1e-3;
        const GAP_IN_STEPS: f64 = 5.0;
        let all_nm = &self.wavelengths_nm;
        let value = |index: usize| self.values.get(index).copied().filter(|v| !v.is_nan());
        let above = all_nm.partition_point(|other| *other < nm - SAME_NM);
        if *all_nm.get(above)? <= nm + SAME_NM {
            return value(above).map(f64::from);
        }
        let below = above.checked_sub(1)?;
        let step = |from: usize| Some(all_nm.get(from + 1)? - all_nm[from]);
        let width = step(below)?;
        let beside = [below.checked_sub(1).and_then(step), step(above)];
        if beside.iter().all(|step| step.is_some_and(|step| width > GAP_IN_STEPS * step.max(10.0)))
        {
            return None;
        }
        let (low, high) = (f64::from(value(below)?), f64::from(value(above)?));
        Some(low + (high - low) * (nm - all_nm[below]) / width)
    }
}

/// Neighbours go by file order, since two spectrometers may interleave. The bands of a
/// multispectral camera are far apart, but seldom wider than a tenth of their wavelength.
fn width_nm(bands: &[Band], index: usize, centre_nm: f64) -> f64 {
    let neighbours = [index.wrapping_sub(1), index + 1].into_iter();
    let steps = neighbours.filter_map(|at| Some((bands.get(at)?.wavelength_nm? - centre_nm).abs()));
    steps.fold(centre_nm / 10.0, f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_mineral_from_the_specimen() {
        let names = [
            ("Kaolinite KGa-1 (wxl)", "Kaolinite"),
            ("Desert_Varnish GDS141", "Desert_Varnish"),
            ("High-Al muscovite 2", "High-Al muscovite"),
            ("Halloysite+Kaolinite CM29", "Halloysite+Kaolinite"),
            ("alunite_03", "alunite"),
            ("Opal", "Opal"),
        ];
        for (name, mineral) in names {
            assert_eq!(Spectrum::new(name, []).mineral(), mineral);
        }
    }
}

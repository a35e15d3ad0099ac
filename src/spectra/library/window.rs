use itertools::{Itertools, izip};
use ndarray::Array1;

use super::continuum::divide_by_hull;
use super::settings::UsableBand;
use super::{Method, Settings, ranges};
use crate::raster::vectorised;
use crate::scene::{LANES, Lanes};
use crate::spectra::projection::Projection;
use crate::{Error, Result};

/// A range of wavelengths and the references that are matched in it.
///
/// Either method turns a spectrum into a shape of unit length, so that a fit is a dot product.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Window {
    pub range_nm: [f64; 2],
    /// Where a pixel holds its values, by rising wavelength.
    pub bands: Vec<usize>,
    /// The caller's number for each reference.
    pub ids: Vec<usize>,
    pub method: Method,
    pub at_nm: Vec<f32>,
    /// What a pixel is multiplied by: the inverse of the bland spectrum, or 1.
    pub gains: Vec<f32>,
    /// Orthonormal level and slope. Noise lifts a hull and tilts it, so features are rid of both.
    trends: [Vec<f32>; 2],
    /// The references' shapes.
    pub shapes: Projection,
}

/// The memory that one thread needs to fit a batch.
#[derive(Default)]
pub(super) struct Scratch {
    shapes: Vec<Lanes>,
    fits: Vec<Lanes>,
}

impl Window {
    pub fn new(range_nm: [f64; 2], usable: &[UsableBand], settings: &Settings) -> Result<Self> {
        let fewest = Self::fewest_bands(settings.method);
        let gain = |band: usize| settings.bland.as_ref().map_or(1.0, |bland| bland[band].recip());
        let bands = ranges::within(range_nm, usable)
            .map(|(band, nm)| (band, nm as f32, gain(band)))
            .collect_vec();
        let (count, [from_nm, to_nm]) = (bands.len(), range_nm);
        if count < fewest {
            return Err(Error::invalid(format!(
                "matching needs {fewest} usable bands, and the scene has {count} from {from_nm} to \
                 {to_nm} nm; widen the range, or paint examples of each mineral"
            )));
        }
        Ok(Self::over(range_nm, settings.method, bands))
    }

    /// With fewer, some reference fits any pixel.
    pub fn fewest_bands(method: Method) -> usize {
        if method == Method::FeatureFit { 6 } else { 3 }
    }

    /// Takes the place, the wavelength and the gain of each band.
    pub fn over(
        range_nm: [f64; 2],
        method: Method,
        bands: impl IntoIterator<Item = (usize, f32, f32)>,
    ) -> Self {
        let (bands, at_nm, gains): (_, Vec<_>, _) = bands.into_iter().multiunzip();
        let count = at_nm.len();
        let slope = Array1::from(at_nm.clone()) - at_nm.iter().sum::<f32>() / count as f32;
        let trends =
            [Array1::ones(count), slope].map(|trend| (&trend / trend.dot(&trend).sqrt()).to_vec());
        let (ids, shapes) = (Vec::new(), Projection::new(vec![0.0; count]));
        Self { range_nm, bands, ids, method, at_nm, gains, trends, shapes }
    }

    /// Adds a reference in all the scene's bands, unless it is featureless or covers too few.
    pub fn add(&mut self, id: usize, resampled: &[f32]) -> bool {
        let Some(mut shape) = self.bridged(resampled) else { return false };
        self.shape(shape.as_chunks_mut::<1>().0);
        let usable = !shape[0].is_nan();
        if usable {
            self.ids.push(id);
            self.shapes.push(shape.into_iter());
        }
        usable
    }

    /// The id of each reference, and its fit to each pixel of a batch; NaN for fill.
    pub fn fits<'a>(
        &'a self,
        batch: &[Lanes],
        Scratch { shapes, fits }: &'a mut Scratch,
    ) -> impl Iterator<Item = (usize, &'a Lanes)> + use<'a> {
        shapes.resize(shapes.len().max(self.bands.len()), Lanes::default());
        let shapes = &mut shapes[..self.bands.len()];
        vectorised(
            #[inline(always)]
            || {
                for (shape, &band, gain) in izip!(&mut *shapes, &self.bands, &self.gains) {
                    izip!(&mut shape.0, batch[band].0).for_each(|(out, value)| *out = value * gain);
                }
                self.shape::<LANES>(bytemuck::cast_slice_mut(shapes));
            },
        );
        self.ids.iter().copied().zip(self.shapes.apply(shapes, fits))
    }

    /// Shapes `N` spectra side by side. One with fill, or with nothing to match, becomes all NaN.
    #[inline(always)]
    fn shape<const N: usize>(&self, values: &mut [[f32; N]]) {
        // Features this shallow are rounding errors.
        const LEAST_FEATURE: f32 = 1e-4;
        let mut least_length = 0.0;
        if self.method == Method::FeatureFit {
            divide_by_hull(&self.at_nm, values);
            for trend in &self.trends {
                let mut along = [0.0; N];
                for (values, trend) in izip!(&*values, trend) {
                    izip!(&mut along, values).for_each(|(sum, value)| *sum += value * trend);
                }
                for (values, trend) in izip!(&mut *values, trend) {
                    izip!(values, &along).for_each(|(value, along)| *value -= along * trend);
                }
            }
            least_length = LEAST_FEATURE;
        }
        let mut squares = [0.0; N];
        for values in &*values {
            izip!(&mut squares, values).for_each(|(sum, value)| *sum += value * value);
        }
        let lengths = squares.map(f32::sqrt);
        let scales = lengths.map(|l| if l > least_length { l.recip() } else { f32::NAN });
        for values in values {
            izip!(values, &scales).for_each(|(value, scale)| *value *= scale);
        }
    }

    /// A reference's values in these bands, with a few missing ones filled from those beside them.
    fn bridged(&self, resampled: &[f32]) -> Option<Vec<f32>> {
        let values = self.bands.iter().map(|&band| resampled[band]).collect_vec();
        let known = values.iter().positions(|value| !value.is_nan()).collect_vec();
        let bridge = |at: usize| {
            let next = known.partition_point(|&other| other < at);
            let (a, b) = (known[next.saturating_sub(1)], known[next.min(known.len() - 1)]);
            let share = if a == b { 0.0 } else { (at - a) as f32 / (b - a) as f32 };
            values[a] + (values[b] - values[a]) * share
        };
        (5 * known.len() >= 4 * values.len()).then(|| (0..values.len()).map(bridge).collect())
    }
}

//! From stored numbers to measurements: scale, and the many ways to say "no data".

use itertools::izip;

use super::{LANES, Lanes};
use crate::raster::vectorised;

/// How one band's numbers are stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    pub gain: f64,
    pub offset: f64,
    /// The declared no-data value.
    pub fill: Option<f64>,
}

impl Default for Encoding {
    /// Numbers that are their own values.
    fn default() -> Self {
        Self { gain: 1.0, offset: 0.0, fill: None }
    }
}

/// What the undeclared margins of a flight line look like in an image that holds spectra.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Margin {
    /// One number in every band, which is not above zero (0, -0.005, -50, -999).
    Flat,
    /// No number above zero. Calibration scales the fill of each band by a factor of its own, but
    /// only where bands measure light is such a pixel never real.
    Dark,
}

impl Margin {
    /// Whether a stored number goes with the first one of a blank pixel.
    #[inline(always)]
    pub fn matches(self, value: f32, first: f32) -> bool {
        (value == first) | ((self == Self::Dark) & (value <= 0.0))
    }

    /// Whether these stored numbers are those of a blank pixel.
    pub fn is_blank(self, spectrum: &[f32]) -> bool {
        spectrum[0] <= 0.0 && spectrum.iter().all(|&value| self.matches(value, spectrum[0]))
    }
}

/// Turns the stored numbers of some bands into scaled values with NaN for fill.
pub(super) struct Decoder {
    bands: Vec<Scale>,
    /// Undeclared values that mean fill.
    sentinels: [f32; 2],
    /// Where a batch has the bands that tell whether a pixel is blank; none if no pixel can be.
    witnesses: Vec<usize>,
    margin: Margin,
}

#[derive(Clone, Copy)]
struct Scale {
    gain: f32,
    offset: f32,
    fill: f32,
    /// Nothing strictly between these two is fill.
    plain: [f32; 2],
}

/// Images with this many bands hold spectra, in which a sentinel or a flat line is never real.
pub(super) const SPECTRAL_BANDS: usize = 8;

/// USGS libraries and PDS and ISIS special pixels lie beyond this, seldom exactly as declared.
pub(super) const LARGEST_VALUE: f32 = 1e30;

impl Decoder {
    /// An image that holds spectra has `witnesses`, which may lie past the bands to decode.
    pub fn new(
        encodings: impl Iterator<Item = Encoding>,
        witnesses: Vec<usize>,
        margin: Margin,
    ) -> Self {
        let sentinels = if witnesses.is_empty() { [f32::NAN; 2] } else { [-9999.0, 65535.0] };
        let scale = |encoding: Encoding| {
            let fill = encoding.fill.unwrap_or(-9999.0) as f32;
            let fills = || sentinels.into_iter().chain([fill]);
            let plain = [
                fills().filter(|fill| *fill <= 0.0).fold(-LARGEST_VALUE, f32::max),
                fills().filter(|fill| *fill > 0.0).fold(LARGEST_VALUE, f32::min),
            ];
            Scale { gain: encoding.gain as f32, offset: encoding.offset as f32, fill, plain }
        };
        Self { bands: encodings.map(scale).collect(), sentinels, witnesses, margin }
    }

    pub fn bands(&self) -> usize {
        self.bands.len()
    }

    /// Nothing strictly between these two is fill in any band.
    pub fn plain(&self) -> [f32; 2] {
        let narrower = |a: [f32; 2], b: [f32; 2]| [a[0].max(b[0]), a[1].min(b[1])];
        self.bands.iter().map(|band| band.plain).fold([-LARGEST_VALUE, LARGEST_VALUE], narrower)
    }

    /// Whether every stored number of a pixel is fill, be it blank or not.
    pub fn is_all_fill(&self, pixel: &[f32]) -> bool {
        izip!(pixel, &self.bands).all(|(&value, band)| self.nan_if_fill(value, band.fill).is_nan())
    }

    /// Decodes one whole pixel after another. Blanks are for the caller to find.
    pub fn pixels(&self, pixels: &mut [f32]) {
        // Repeated to a length that vectorises, even for a single band.
        let length = 64_usize.next_multiple_of(self.bands.len());
        let repeated =
            |of: fn(&Scale) -> f32| Vec::from_iter(self.bands.iter().cycle().take(length).map(of));
        let (gains, offsets) = (repeated(|band| band.gain), repeated(|band| band.offset));
        let fills = repeated(|band| band.fill);
        vectorised(
            #[inline(always)]
            || {
                for chunk in pixels.chunks_mut(length) {
                    for (value, gain, offset, &fill) in izip!(chunk, &gains, &offsets, &fills) {
                        *value = *value * gain + offset + self.nan_if_fill(*value, fill);
                    }
                }
            },
        );
    }

    /// Decodes a batch, and gives back its bands without any further witnesses.
    pub fn batch<'a>(&self, batch: &'a mut [Lanes]) -> &'a [Lanes] {
        vectorised(
            #[inline(always)]
            || {
                self.mark_blanks(batch);
                for (line, &Scale { gain, offset, fill, plain }) in izip!(&mut *batch, &self.bands)
                {
                    let is_odd = |value: f32| (value <= plain[0]) | (value >= plain[1]);
                    if line.iter().fold(false, |any, &value| any | is_odd(value)) {
                        line.iter_mut().for_each(|value| *value += self.nan_if_fill(*value, fill));
                    }
                    line.iter_mut().for_each(|value| *value = *value * gain + offset);
                }
            },
        );
        &batch[..self.bands.len()]
    }

    /// Does what [`Margin::is_blank`] says for every lane, once the witnesses suggest it.
    #[inline(always)]
    fn mark_blanks(&self, batch: &mut [Lanes]) {
        let first = batch[0];
        let mut marks = [0.0; LANES];
        izip!(&mut marks, &*first)
            .for_each(|(mark, &v)| *mark = if v <= 0.0 { f32::NAN } else { 0.0 });
        let clear_unless_alike = |marks: &mut [f32; LANES], line: &Lanes| {
            for (mark, value, first) in izip!(marks, &line.0, &first.0) {
                *mark = if self.margin.matches(*value, *first) { *mark } else { 0.0 };
            }
        };
        self.witnesses.iter().for_each(|&band| clear_unless_alike(&mut marks, &batch[band]));
        if self.witnesses.is_empty() || !marks.iter().fold(false, |any, mark| any | mark.is_nan()) {
            return;
        }
        batch.iter().for_each(|line| clear_unless_alike(&mut marks, line));
        for line in batch {
            izip!(&mut line.0, marks).for_each(|(value, mark)| *value += mark);
        }
    }

    /// Adding this, where a choice would branch, lets a loop vectorise.
    #[inline(always)]
    fn nan_if_fill(&self, value: f32, fill: f32) -> f32 {
        let is_fill = (value == fill)
            | (value == self.sentinels[0])
            | (value == self.sentinels[1])
            | (value.abs() > LARGEST_VALUE);
        if is_fill { f32::NAN } else { 0.0 }
    }
}

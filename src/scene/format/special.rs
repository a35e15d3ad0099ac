//! Stored numbers that are no measurements, beyond a band's one fill value.

use std::sync::Arc;

use super::{Fault, Source};
use crate::geo::{Pixel, PixelRect};

/// The codes for saturation and the like that a file declares, and the range of what is valid.
#[derive(Default, PartialEq)]
pub(super) struct SpecialValues {
    pub codes: Vec<f64>,
    pub least_valid: Option<f64>,
    pub greatest_valid: Option<f64>,
}

impl SpecialValues {
    /// A source that gives NaN for them.
    pub fn hidden_in(self, source: Arc<dyn Source>) -> Arc<dyn Source> {
        if self == Self::default() { source } else { Arc::new(Hidden { source, special: self }) }
    }

    /// Files declare numbers in other digits than they store them in, so they compare as `f32`.
    fn contains(&self, stored: f32) -> bool {
        self.codes.iter().any(|&code| code as f32 == stored)
            || self.least_valid.is_some_and(|least| stored < least as f32)
            || self.greatest_valid.is_some_and(|greatest| stored > greatest as f32)
    }

    fn hide(&self, values: &mut [f32]) {
        for value in values.iter_mut().filter(|value| self.contains(**value)) {
            *value = f32::NAN;
        }
    }
}

struct Hidden {
    source: Arc<dyn Source>,
    special: SpecialValues,
}

impl Source for Hidden {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        self.source.read(window, step, bands, out).map(|()| self.special.hide(out))
    }

    fn read_precisely(&self, window: PixelRect, step: u32, out: &mut [f64]) -> Result<(), Fault> {
        self.source.read_precisely(window, step, out)?;
        for value in out.iter_mut().filter(|value| self.special.contains(**value as f32)) {
            *value = f64::NAN;
        }
        Ok(())
    }

    fn pick(&self, pixels: &[Pixel], bands: &[usize], out: &mut [f32]) -> Result<(), Fault> {
        self.source.pick(pixels, bands, out).map(|()| self.special.hide(out))
    }

    fn strip_rows(&self, width: u32, bands: usize) -> usize {
        self.source.strip_rows(width, bands)
    }
}

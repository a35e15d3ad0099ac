//! An image of palette indices, seen in its colours.

use std::sync::Arc;

use itertools::izip;

use super::fill::Encoding;
use super::format::{Fault, Raster, Source};
use super::{Band, Image};
use crate::geo::PixelRect;

/// Looks up the indices that an image holds.
struct Colours(Image);

impl Image {
    /// Red, green and blue from 0 to 255, if it is one band with a palette.
    pub(super) fn in_palette_colours(&self) -> Option<Self> {
        let has_palette = self.bands().len() == 1 && !self.raster().class_colours.is_empty();
        let band = |(index, name)| Band::new(index, Some(name), None);
        has_palette.then(|| {
            self.with_raster(Raster {
                bands: ["Red", "Green", "Blue"].into_iter().enumerate().map(band).collect(),
                encodings: vec![Encoding::default(); 3],
                source: Arc::new(Colours(self.clone())),
                ..self.raster_to_restate()
            })
        })
    }
}

impl Source for Colours {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        bands: &[usize],
        out: &mut [f32],
    ) -> Result<(), Fault> {
        let palette = &self.0.raster().class_colours;
        for (pixel, index) in izip!(out.chunks_mut(bands.len()), self.0.read(window, step, &[0])?) {
            let colour = palette.get(index as usize).filter(|_| index >= 0.0);
            for (out, &band) in izip!(pixel, bands) {
                *out = colour.map_or(f32::NAN, |colour| colour[band].into());
            }
        }
        Ok(())
    }
}

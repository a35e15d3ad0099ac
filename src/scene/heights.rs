//! From the stored numbers of an elevation model to metres.

use std::fmt;
use std::sync::Arc;

use itertools::izip;

use super::fill::{Encoding, LARGEST_VALUE};
use super::format::{Fault, Raster, Source};
use super::length::unit_m;
use super::{Image, strips};
use crate::Result;
use crate::geo::PixelRect;
use crate::raster::vectorised;

/// How the numbers of a single-band image stand for heights. It prints as that, in words.
#[derive(Clone, Debug)]
pub struct HeightScale {
    unit: Option<String>,
    gain_m: f64,
    offset_m: f64,
    /// What is taken from a model of radii. Single precision would leave steps of 25 cm on Mars.
    sphere_m: Option<f64>,
    /// Stored numbers that are no heights.
    voids: Vec<f32>,
}

/// No ground lies further than this above or below its datum.
const GREATEST_HEIGHT_M: f64 = 100_000.0;

/// What writers put in voids, often without saying so.
const VOID_CODES: [f64; 7] = [-9999.0, -32767.0, -32768.0, -99999.0, 32767.0, 65535.0, 99999.0];

/// Such a code is taken for a height only if it comes to less than this, as it may in centimetres.
const PLAUSIBLE_HEIGHT_M: f64 = 9500.0;

impl HeightScale {
    /// Fails if the file gives a unit that is not a length.
    pub fn of(image: &Image) -> Result<Self> {
        let raster = image.raster();
        let unit_m = raster.unit.as_deref().map_or(Ok(1.0), |unit| {
            unit_m(unit).ok_or_else(|| {
                image
                    .error(format_args!("its values are in \"{unit}\", which is no unit of height"))
            })
        })?;
        let Encoding { gain, offset, fill } = raster.encodings[0];
        let is_implausible = |code: &f64| (code * gain * unit_m).abs() > PLAUSIBLE_HEIGHT_M;
        let voids = VOID_CODES.into_iter().filter(is_implausible);
        let voids = voids.chain(raster.extremes.iter().copied()).chain([fill.unwrap_or(-9999.0)]);
        let scale = Self {
            unit: raster.unit.clone(),
            gain_m: gain * unit_m,
            offset_m: offset * unit_m,
            sphere_m: None,
            voids: voids.map(|code| code as f32).collect(),
        };
        let sample_m = scale.sample_m(image).map_err(|fault| image.error(fault))?;
        let body_m = image.grid().radius_m().filter(|body_m| (sample_m / body_m - 1.0).abs() < 0.2);
        let is_radius = sample_m > GREATEST_HEIGHT_M;
        let sphere_m = body_m.or(is_radius.then(|| (sample_m / 1000.0).round() * 1000.0));
        Ok(Self { sphere_m, ..scale })
    }

    /// The median of the first row that has more than voids and zeros, or else 0.
    fn sample_m(&self, image: &Image) -> Result<f64, Fault> {
        const MOST_ROWS: u32 = 256;
        for row in image.spread_rows(MOST_ROWS) {
            let mut values = vec![0.0; row.width as usize];
            image.raster().source.read_precisely(row, 1, &mut values)?;
            values.retain(|&stored| stored != 0.0 && !self.is_void(stored));
            values.sort_unstable_by(f64::total_cmp);
            if let Some(median) = values.get(values.len() / 2) {
                return Ok(median * self.gain_m + self.offset_m);
            }
        }
        Ok(0.0)
    }

    /// Files declare fill in fewer digits than they store it, so it is compared as an `f32`.
    fn is_void(&self, stored: f64) -> bool {
        let stored = stored as f32;
        stored.is_nan() || stored.abs() > LARGEST_VALUE || self.voids.contains(&stored)
    }

    #[inline(always)]
    fn convert(&self, stored: &[f64], out: &mut [f32]) {
        let offset_m = self.offset_m - self.sphere_m.unwrap_or(0.0);
        for (out, stored) in izip!(&mut *out, stored) {
            let height_m = stored * self.gain_m + offset_m;
            *out = if height_m.abs() <= GREATEST_HEIGHT_M { height_m as f32 } else { f32::NAN };
        }
        // A pass for each code vectorises, and a search for each pixel does not.
        for &void in &self.voids {
            for (out, &stored) in izip!(&mut *out, stored) {
                *out = if stored as f32 == void { f32::NAN } else { *out };
            }
        }
    }

    /// The image in metres, with NaN for voids.
    pub(super) fn apply(self, image: &Image) -> Image {
        image.with_raster(Raster {
            encodings: vec![Encoding { fill: Some(f64::NAN), ..Encoding::default() }],
            source: Arc::new(Heights { stored: image.raster().source.clone(), scale: self }),
            ..image.raster_to_restate()
        })
    }
}

impl fmt::Display for HeightScale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.unit.as_deref().unwrap_or("metres (the file gives no unit)");
        match self.sphere_m {
            Some(sphere_m) => {
                write!(f, "radii in {unit}, counted from {} km", sphere_m.round() / 1000.0)
            }
            None => write!(f, "heights in {unit}"),
        }
    }
}

struct Heights {
    stored: Arc<dyn Source>,
    scale: HeightScale,
}

impl Source for Heights {
    fn read(
        &self,
        window: PixelRect,
        step: u32,
        _: &[usize],
        mut out: &mut [f32],
    ) -> Result<(), Fault> {
        // In strips, the wide numbers stay in the processor's cache.
        let parts =
            if step == 1 { strips(window, size_of::<f64>()).collect() } else { vec![window] };
        let mut stored = Vec::new();
        for part in parts {
            let (rows, cols) = part.shape_at(step);
            stored.resize(rows * cols, 0.0);
            self.stored.read_precisely(part, step, &mut stored)?;
            let out = out.split_off_mut(..stored.len()).expect("a value a pixel");
            vectorised(
                #[inline(always)]
                || self.scale.convert(&stored, out),
            );
        }
        Ok(())
    }
}

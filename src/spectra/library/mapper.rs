use itertools::{Itertools, izip};
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::masks::Masks;
use super::window::{Scratch, Window};
use super::{Background, Mineral, Settings, ranges};
use crate::geo::{Pixel, PixelRect};
use crate::raster::{Label, Labels};
use crate::scene::Image;
use crate::work::Progress;
use crate::{Error, Result};

/// Names the mineral whose reference spectra a pixel resembles most.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapper {
    /// The scene's bands that it reads. Everything below counts places in this list.
    pub(super) bands: Vec<usize>,
    /// Their references are numbered by their places in `specimens`.
    pub(super) windows: Vec<Window>,
    pub(super) specimens: Vec<Specimen>,
    pub(super) masks: Masks,
    pub(super) least_fit: f32,
    ranges_nm: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Specimen {
    pub mineral: usize,
    /// How the scene would show it, in all of the scene's bands and at any scale.
    pub seen: Vec<f32>,
}

/// Rows that are matched side by side, and then packed into the map.
const ROWS_AT_ONCE: usize = 256;
/// Values that a thread reads at a time: few enough to be still in its cache when they are used.
const STRIP_VALUES: usize = 1 << 17;
/// Pixels that are fitted side by side: as many as stay in the SIMD registers.
const BATCH: usize = 64;

impl Mapper {
    /// Prepares to find `minerals` in the scene that `background` describes.
    ///
    /// Refuses radiance unless it is ratioed, and a mineral of which no specimen can be matched.
    pub fn new(minerals: &[Mineral], background: &Background, settings: &Settings) -> Result<Self> {
        if !(1..=usize::from(Label::MAX)).contains(&minerals.len()) {
            return Err(Error::invalid(format!("pick from 1 to {} minerals to map", Label::MAX)));
        }
        let least_fit = settings.least_fit.unwrap_or(settings.method.default_least_fit());
        if !(0.0..=1.0).contains(&least_fit) {
            return Err(Error::invalid(format!("the least fit is {least_fit}, not from 0 to 1")));
        }
        let usable = settings.usable_bands(background)?;
        let (mut windows, mut specimens, mut ranges_nm) = (Vec::<Window>::new(), vec![], vec![]);
        for (mineral, Mineral { name, specimens: spectra }) in minerals.iter().enumerate() {
            let resampled = spectra.iter().map(|s| s.resample(&background.bands)).collect_vec();
            let range_nm =
                settings.range_nm.unwrap_or_else(|| ranges::of_mineral(&resampled, &usable));
            let window = match windows.iter().position(|window| window.range_nm == range_nm) {
                Some(index) => &mut windows[index],
                None => windows.push_mut(Window::new(range_nm, &usable, settings)?),
            };
            let before = specimens.len();
            for mut seen in resampled {
                if window.add(specimens.len(), &seen) {
                    let bland = settings.bland.iter().flatten();
                    seen.iter_mut().zip(bland).for_each(|(value, bland)| *value *= bland);
                    specimens.push(Specimen { mineral, seen });
                }
            }
            if specimens.len() == before {
                let [from_nm, to_nm] = range_nm;
                return Err(Error::invalid(format!(
                    "no specimen of {name} can be matched in the scene's bands from {from_nm} to \
                     {to_nm} nm; choose a range that it covers and absorbs in, or leave it out"
                )));
            }
            ranges_nm.push(range_nm);
        }

        let matched = windows.iter().flat_map(|window| window.bands.clone()).collect_vec();
        let mut masks = Masks::new(&matched, background, settings);
        let needed = matched.into_iter().chain(masks.vegetation.into_iter().flatten());
        let bands = needed.sorted().dedup().collect_vec();
        let of_windows = windows.iter_mut().flat_map(|window| &mut window.bands);
        for band in
            of_windows.chain(&mut masks.brightness).chain(masks.vegetation.iter_mut().flatten())
        {
            *band = bands.partition_point(|other| other < band);
        }
        Ok(Self { bands, windows, specimens, masks, least_fit, ranges_nm })
    }

    /// The wavelengths over which each mineral is matched.
    pub fn ranges_nm(&self) -> &[[f64; 2]] {
        &self.ranges_nm
    }

    /// The index of the mineral in a spectrum with all of the scene's bands. Fill, vegetation,
    /// shadow and poor fits have none.
    pub fn classify(&self, spectrum: &[f32]) -> Option<usize> {
        // As a batch of one it rounds as the map does, and so settles near ties the same way.
        let mut label = [0];
        self.label(&self.select(spectrum)?, &mut label, &mut Scratch::default());
        usize::from(label[0]).checked_sub(1)
    }

    /// Each pixel of `area` as its mineral's index + 1, or 0. It streams through the file.
    pub fn map(&self, image: &Image, area: PixelRect, progress: &Progress) -> Result<Labels> {
        let width = area.width as usize;
        let strip_rows = (STRIP_VALUES / (width * self.bands.len()).max(1)).clamp(1, 16);
        let mut labels = Labels::new(image.grid().width, image.grid().height);
        progress.begin(area.height as usize);
        for top in area.rows().step_by(ROWS_AT_ONCE) {
            let mut block = Array2::zeros(((top..area.rows().end).len().min(ROWS_AT_ONCE), width));
            let strips = block.axis_chunks_iter_mut(Axis(0), strip_rows).into_par_iter();
            strips.enumerate().try_for_each_init(Scratch::default, |scratch, (index, strip)| {
                let (row, rows) = (top + (index * strip_rows) as u32, strip.nrows());
                let window = PixelRect { row, height: rows as u32, ..area };
                let pixels = image.read(window, 1, &self.bands)?;
                let (pixels, strip) =
                    pixels.as_slice().zip(strip.into_slice()).expect("in standard layout");
                let batches = pixels.chunks(BATCH * self.bands.len());
                for (pixels, labels) in batches.zip(strip.chunks_mut(BATCH)) {
                    self.label(pixels, labels, scratch);
                }
                progress.advance(rows)
            })?;
            labels.write(Pixel::new(area.col, top), block.view());
        }
        Ok(labels)
    }

    /// The bands that it reads, out of all the scene's.
    pub(super) fn select(&self, spectrum: &[f32]) -> Option<Vec<f32>> {
        self.bands.iter().map(|&band| spectrum.get(band).copied()).collect()
    }

    /// Labels up to a batch of pixels.
    fn label(&self, pixels: &[f32], labels: &mut [Label], scratch: &mut Scratch<BATCH>) {
        let pixels = pixels.chunks(self.bands.len());
        let (mut best_fits, mut best) = ([self.least_fit; BATCH], [0; BATCH]);
        for window in &self.windows {
            for (fits, &id) in izip!(window.fit_all(pixels.clone(), scratch), &window.ids) {
                let label = self.specimens[id].mineral as u32 + 1;
                // Fill has made its fits NaN, so nothing wins it.
                for (best_fit, best, &fit) in izip!(&mut best_fits, &mut best, fits) {
                    *best = if fit > *best_fit { label } else { *best };
                    *best_fit = if fit > *best_fit { fit } else { *best_fit };
                }
            }
        }
        for (label, best, pixel) in izip!(labels, best, pixels) {
            *label = if self.masks.hide(pixel) { 0 } else { best as Label };
        }
    }
}

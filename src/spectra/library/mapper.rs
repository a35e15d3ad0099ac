use itertools::Itertools;

use super::masks::Masks;
use super::window::{Scratch, Window};
use super::{Background, Mineral, Settings, ranges};
use crate::geo::PixelRect;
use crate::raster::{Label, Labels, vectorised};
use crate::scene::{Batch, Image, LANES, Lanes};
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
    pub(super) ranges_nm: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Specimen {
    pub mineral: usize,
    /// How the scene would show it, in all of the scene's bands and at any scale.
    pub seen: Vec<f32>,
}

pub(super) const NO_SPECIMEN: u32 = u32::MAX;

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
        let batch = self.select(spectrum)?.into_iter().map(Lanes::splat).collect_vec();
        usize::from(self.label(&batch, &mut Scratch::default())[0]).checked_sub(1)
    }

    /// Each pixel of `area` as its mineral's index + 1, or 0. It streams through the file.
    pub fn map(&self, image: &Image, area: PixelRect, progress: &Progress) -> Result<Labels> {
        let labeller = || {
            let mut scratch = Scratch::default();
            move |batch: Batch| Ok(self.label(batch.values(), &mut scratch))
        };
        image.label(area, &self.bands, labeller, progress)
    }

    /// The bands that it reads, out of all the scene's.
    pub(super) fn select(&self, spectrum: &[f32]) -> Option<Vec<f32>> {
        self.bands.iter().map(|&band| spectrum.get(band).copied()).collect()
    }

    fn label(&self, batch: &[Lanes], scratch: &mut Scratch) -> [Label; LANES] {
        let mut labels = self.best(batch, [NO_SPECIMEN; LANES], scratch);
        for (lane, label) in labels.iter_mut().enumerate() {
            if self.masks.hide(|band| batch[band][lane]) {
                *label = 0;
            }
        }
        labels
    }

    /// For each pixel, the mineral (from 1) of the specimen that fits best, other than the one that
    /// is left out for it. It is 0 if none fits well enough.
    pub(super) fn best(
        &self,
        batch: &[Lanes],
        left_out: [u32; LANES],
        scratch: &mut Scratch,
    ) -> [Label; LANES] {
        let mut leaders = ([self.least_fit; LANES], [0; LANES]);
        for window in &self.windows {
            let fits = window.fits(batch, scratch);
            leaders = vectorised(
                #[inline(always)]
                move || {
                    for (id, fits) in fits {
                        let label = self.specimens[id].mineral as u32 + 1;
                        let (mut best_fits, mut labels) = ([0.0; LANES], [0; LANES]);
                        for lane in 0..LANES {
                            // Fill has made its fits NaN, so nothing wins it.
                            let wins =
                                (fits[lane] > leaders.0[lane]) & (left_out[lane] != id as u32);
                            best_fits[lane] = if wins { fits[lane] } else { leaders.0[lane] };
                            labels[lane] = if wins { label } else { leaders.1[lane] };
                        }
                        leaders = (best_fits, labels);
                    }
                    leaders
                },
            );
        }
        leaders.1.map(|label| label as Label)
    }
}

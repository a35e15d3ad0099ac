use super::background::quantile;
use super::{Background, Settings};

/// Finds the pixels that show no ground worth matching. Neither test depends on the scene's scale.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Masks {
    /// The red and the near-infrared band.
    pub vegetation: Option<[usize; 2]>,
    /// A few bands whose sum is a pixel's brightness.
    pub brightness: Vec<usize>,
    pub least_brightness: f32,
}

/// The normalised difference vegetation index. It is high enough to spare rusty ground.
const MOST_NDVI: f32 = 0.4;
/// As a share of the scene's upper quartile, which a lake or a shaded slope hardly moves.
const LEAST_BRIGHTNESS: f32 = 0.2;

impl Masks {
    pub fn new(matched_bands: &[usize], scene: &Background, settings: &Settings) -> Self {
        let red_and_infrared = scene.band_near(670.0, 40.0).zip(scene.band_near(830.0, 60.0));
        let step = matched_bands.len().div_ceil(6);
        let mut masks = Self {
            vegetation: red_and_infrared.filter(|_| settings.mask_vegetation).map(Into::into),
            brightness: matched_bands.iter().copied().step_by(step).collect(),
            least_brightness: f32::NEG_INFINITY,
        };
        if settings.mask_shadow {
            let usual =
                quantile(scene.pixels().map(|pixel| masks.brightness_of(|band| pixel[band])), 0.75);
            masks.least_brightness = LEAST_BRIGHTNESS * usual;
        }
        masks
    }

    /// Takes a pixel's value in any band.
    pub fn hide(&self, pixel: impl Fn(usize) -> f32) -> bool {
        let is_green = self.vegetation.is_some_and(|bands| {
            let [red, infrared] = bands.map(&pixel);
            infrared - red > MOST_NDVI * (infrared + red)
        });
        is_green || self.brightness_of(pixel) < self.least_brightness
    }

    fn brightness_of(&self, pixel: impl Fn(usize) -> f32) -> f32 {
        self.brightness.iter().map(|&band| pixel(band)).sum()
    }
}

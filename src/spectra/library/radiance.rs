//! Tells radiance from reflectance by shape alone, since files seldom state units or scale.

use super::Background;
use super::background::quantile;

pub(super) fn is_radiance(scene: &Background) -> bool {
    shows_water_vapour(scene) || fades_like_sunlight(scene)
}

/// Earth's air takes a third or more of the light at both 940 and 1130 nm. No common ground does.
fn shows_water_vapour(scene: &Background) -> bool {
    const MOST_LEFT: f32 = 0.7;
    [[865.0, 940.0, 1040.0], [1040.0, 1130.0, 1240.0]].into_iter().all(|wavelengths_nm| {
        let [Some(before), Some(within), Some(after)] =
            wavelengths_nm.map(|nm| scene.band_near(nm, 15.0))
        else {
            return false;
        };
        let left = scene.pixels().map(|pixel| 2.0 * pixel[within] / (pixel[before] + pixel[after]));
        quantile(left, 0.5) < MOST_LEFT
    })
}

/// Whether nine pixels in ten fall towards the infrared more like sunlight than like grey ground.
/// This holds without air too. It starts in the red, where plants are dark.
fn fades_like_sunlight(scene: &Background) -> bool {
    // Over a shorter stretch the colour of the ground could outweigh that of the Sun.
    const LEAST_FALL: f64 = 0.25;
    let nearest = |nm: f64| {
        let reflected = scene.good_bands().filter(|band| band.1 < 2500.0);
        reflected.min_by(|a, b| (a.1 - nm).abs().total_cmp(&(b.1 - nm).abs()))
    };
    let Some(((short, short_nm), (long, long_nm))) = nearest(660.0).zip(nearest(2130.0)) else {
        return false;
    };
    let sun = sunlight(long_nm) / sunlight(short_nm);
    let falls = scene.pixels().map(|pixel| pixel[long] / pixel[short]);
    sun < LEAST_FALL && f64::from(quantile(falls, 0.9)) < sun.sqrt()
}

/// Planck's law at the Sun's temperature, less a constant factor.
fn sunlight(nm: f64) -> f64 {
    const SECOND_RADIATION_CONSTANT_NM_K: f64 = 1.4388e7;
    const SUN_K: f64 = 5772.0;
    nm.powi(-5) / (SECOND_RADIATION_CONSTANT_NM_K / (nm * SUN_K)).exp_m1()
}

//! The files of `sample_missions/`. `docs/samples.md` explains their fields.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::basin::Basin;
use super::crater::Crater;
use super::frame::Frame;
use super::survey::Survey;
use crate::raster::Rgb;

/// All that a simulated scene is grown from. Places are in pixels, as `[x, y]` from the top left.
#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Recipe {
    District(District),
    Survey(Survey),
}

/// Kilometres of geology under an imaging spectrometer.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct District {
    pub frame: Frame,
    /// Without them, the units are handed over as mere regions, and the minerals as a library.
    pub reference_maps: bool,
    pub spectrometer: Spectrometer,
    pub landforms: Landforms,
    pub covers: Covers,
    pub minerals: Vec<Mineral>,
    pub units: Vec<Unit>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spectrometer {
    pub bands: usize,
    pub first_nm: f32,
    pub step_nm: f32,
    /// The deviation of reflectance where the air is clear.
    pub noise: f32,
    /// Little light gets through these bands of the air, so they are noisy.
    pub air: Vec<Absorption>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Landforms {
    Basin(Basin),
    Crater(Crater),
}

/// What hides the minerals.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Covers {
    pub varnish: Material,
    pub dust: Material,
    pub scrub: Option<Material>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Mineral {
    pub name: String,
    pub colour: Rgb,
    #[serde(flatten)]
    pub material: Material,
}

/// A flat continuum with Gaussian bands taken out of its logarithm.
#[derive(Debug, Deserialize)]
pub(super) struct Material {
    albedo: f32,
    absorptions: Vec<Absorption>,
}

impl Material {
    pub fn reflectance(&self, wavelength_nm: f32) -> f32 {
        let absorbance = self.absorptions.iter().map(|band| band.at(wavelength_nm));
        self.albedo * (-absorbance.sum::<f32>()).exp()
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Absorption {
    pub centre_nm: f32,
    /// The full width at half the depth.
    pub width_nm: f32,
    pub depth: f32,
}

impl Absorption {
    pub fn at(&self, wavelength_nm: f32) -> f32 {
        self.depth * (-(2.0 * (wavelength_nm - self.centre_nm) / self.width_nm).powi(2)).exp2()
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Unit {
    pub name: String,
    pub colour: Rgb,
    pub ground: Ground,
    /// The share of the surface that dark desert varnish hides.
    pub varnish: f32,
    /// Parts of each mineral, by name.
    pub minerals: BTreeMap<String, f32>,
    pub outcrops: Vec<Capsule>,
}

/// Where a unit can lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ground {
    /// In the ranges.
    Bedrock,
    /// Below the ranges, drawn out along the streams.
    Fan,
    /// On top of the fans or in a crater, and only within its outcrops.
    Basin,
}

/// The ground within `radius` of a line.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Capsule {
    from_x: f32,
    from_y: f32,
    to_x: f32,
    to_y: f32,
    radius: f32,
}

impl Capsule {
    /// How far inside a place is; negative outside.
    pub fn depth(&self, [x, y]: [f32; 2]) -> f32 {
        let (x, y) = (x - self.from_x, y - self.from_y);
        let (dx, dy) = (self.to_x - self.from_x, self.to_y - self.from_y);
        let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1.0)).clamp(0.0, 1.0);
        self.radius - ((x - along * dx).powi(2) + (y - along * dy).powi(2)).sqrt()
    }

    /// The depth in whichever of `capsules` a place is deepest in.
    pub fn deepest(capsules: &[Self], place: [f32; 2]) -> f32 {
        capsules.iter().map(|capsule| capsule.depth(place)).fold(f32::NEG_INFINITY, f32::max)
    }
}

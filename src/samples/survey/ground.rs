use ndarray::Array2;
use serde::Deserialize;

use super::{Colour, Survey, blend};
use crate::samples::field::{Noise, mix, place, ramp, tabulate};
use crate::samples::recipe::Capsule;

/// One pixel of a survey.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    /// The bare earth, as in the terrain model.
    pub earth_m: f32,
    /// The height of ripples, stones and shrubs, which the terrain model leaves out.
    pub above_m: f32,
    pub colour: Colour,
    /// The share that drifting sand covers.
    pub sand: f32,
    /// 1 on the bank of a wash, where roots reach water and floods do not reach them.
    pub bank: f32,
}

/// Ridges across a wind that blows to the right.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Dunes {
    fields: Vec<Capsule>,
    /// In pixels, from crest to crest.
    wavelength: f32,
    height_m: f32,
}

const WASH_DEPTH_M: f32 = 0.3;

impl Ground {
    /// A gravel plain, cut by washes and partly buried by dunes.
    pub fn new(survey: &Survey) -> Array2<Self> {
        let Survey { frame, palette, dunes, washes, .. } = survey;
        let noise = |purpose, wavelength| Noise::new(frame.seed, purpose, wavelength);
        let (swells, varnish, grit) =
            (noise("swells", 8.0), noise("varnish", 300.0), noise("grit", 1.7));
        let (bends, braids, drifts) =
            (noise("bends", 32.0), noise("braids", 36.0), noise("drifts", 60.0));
        let clasts = noise("clasts", 20.0);
        tabulate(frame.shape(), |cell| {
            let here @ [x, y] = place(cell);
            // Shrinking a place stretches the noise, and leaves it smooth from pixel to pixel.
            let swell = |shrink: f32| swells.at(here.map(|at| at / shrink));
            let warped @ [across, along] =
                bends.warp(here.map(|at| at / 9.0), 5.0).map(|at| at * 9.0);
            let (grit, drift) = (grit.at(here), drifts.at([0.25 * x + 0.1 * y, y - 0.3 * x]));

            let in_wash = Capsule::deepest(washes, warped);
            let pavement = ramp(varnish.at(here) + 0.3 * (clasts.at(here) + grit), -0.4, 0.4)
                * ramp(-in_wash, -10.0, 70.0);
            let mut colour = blend(palette.gravel, pavement);
            let wash = ramp(in_wash + 6.0 * drift, -4.0, 4.0);
            let bar =
                if wash > 0.0 { ramp(braids.at([across, 0.22 * along]), -0.1, 0.3) } else { 0.0 };
            colour = blend([colour, blend(palette.wash, bar)], wash);

            let (dune_m, apron) = dunes.at(here, warped, [swell(55.0), swell(-40.0)]);
            let sand = ramp(3.0 * dune_m + apron * (0.55 + drift) + 0.2 * grit, 0.2, 1.0);
            colour = blend(
                [colour, blend(palette.sand, ramp(dune_m + drift, -0.5, dunes.height_m))],
                sand,
            );

            let roughness = mix(mix(1.0, mix(0.3, 0.9, bar), wash), 0.08, sand);
            let ripple_m = 0.007 * (0.8 * x + 0.25 * y + 14.0 * drift).sin();
            Self {
                earth_m: 0.6 * swell(130.0) - WASH_DEPTH_M * ramp(in_wash, -14.0, 10.0) + dune_m,
                above_m: sand * ripple_m + 0.05 * bar * wash * (1.0 - sand),
                colour: colour.map(|band| band * (1.0 + 0.25 * roughness * grit)),
                sand,
                bank: ramp(in_wash, -70.0, -5.0) * (1.0 - wash * (1.0 - 0.3 * bar)),
            }
        })
    }
}

impl Dunes {
    /// The depth of sand, and how far into the thin apron around the dunes a place is, up to 1.
    fn at(&self, [x, y]: [f32; 2], warped: [f32; 2], [sway, growth]: [f32; 2]) -> (f32, f32) {
        /// The share of a wavelength that the windward side takes. The rest is the slip face.
        const WINDWARD: f32 = 0.8;
        let inside = Capsule::deepest(&self.fields, warped) / self.wavelength;
        let phase = ((x + 0.3 * y) / self.wavelength + 0.55 * sway).rem_euclid(1.0);
        let profile = ramp(phase, 0.0, 1.15 * WINDWARD).min((1.0 - phase) / (1.0 - WINDWARD));
        // Sinking the ridges leaves bare ground between them, and breaks the low ones into crescents.
        let sunk = mix(1.1, 0.12, ramp(inside, -0.5, 1.0)) - 0.3 * growth * ramp(inside, -0.5, 0.0);
        (self.height_m * (profile - sunk.max(0.0)).max(0.0), ramp(inside, -1.0, 0.5))
    }
}

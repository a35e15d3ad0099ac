//! What lies on the ground of a survey.

use std::f32::consts::TAU;

use itertools::Itertools;
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use super::ground::Ground;
use super::{Colour, Survey, blend};
use crate::geo::PixelRect;
use crate::raster::Shape;
use crate::samples::field::{Noise, disc, mix, place};

/// Adds the stones, the shrubs and the strays.
pub(super) fn scatter(survey: &Survey, ground: &mut Array2<Ground>) {
    let Survey { frame, palette, .. } = survey;
    let mut rng = Pcg64Mcg::seed_from_u64(frame.seed.into());
    let (rows, cols) = frame.shape();
    let anywhere = |rng: &mut Pcg64Mcg| {
        (rng.random_range(0..rows as u32) as usize, rng.random_range(0..cols as u32) as usize)
    };

    let outcrops = Noise::new(frame.seed, "outcrops", 260.0);
    for _ in 0..survey.stones {
        let (cell, [luck, rarity, tint]) = (anywhere(&mut rng), rng.random::<[f32; 3]>());
        if luck < (1.0 - ground[cell].sand) * (0.3 + outcrops.at(place(cell))) {
            let radius = 0.7 / (rarity + 0.006).powf(0.35);
            let height_m = 0.6 * radius * frame.pixel_size_m;
            dome(ground, place(cell), radius, height_m, blend(palette.stone, tint * tint));
        }
    }
    for _ in 0..survey.shrubs {
        let (cell, [luck, age, tint]) = (anywhere(&mut rng), rng.random::<[f32; 3]>());
        let Ground { sand, bank, .. } = ground[cell];
        if luck < mix(0.1, 1.0, bank * bank) * mix(1.0, 0.1, sand) {
            let radius = mix(3.0, mix(10.0, 17.0, bank), age * age);
            let height_m = 0.9 * radius * frame.pixel_size_m;
            shrub(ground, place(cell), radius, height_m, blend(palette.shrub, tint), &mut rng);
        }
    }
    let creases = Noise::new(frame.seed, "creases", 14.0);
    for stray in &survey.strays {
        stray.lay(ground, PixelRect::of_size(frame.width, frame.height), &creases);
    }
}

/// Tufts of leaves along a few branches, with the ground showing between them.
fn shrub(
    ground: &mut Array2<Ground>,
    [x, y]: [f32; 2],
    radius: f32,
    height_m: f32,
    colour: Colour,
    rng: &mut Pcg64Mcg,
) {
    let branches = rng.random::<[[f32; 2]; 11]>();
    for &[turn, length] in branches.iter().cycle().take((1.6 * radius * radius) as usize) {
        let [out, stray, shade] = rng.random::<[f32; 3]>();
        let (sin, cos) = (TAU * turn + stray).sin_cos();
        let reach = radius * mix(0.6, 1.0, length) * out.sqrt();
        let tuft = colour.map(|band| band * mix(0.75, 1.35, shade));
        dome(ground, [x + reach * cos, y + reach * sin], 1.3, height_m * (1.0 - 0.6 * out), tuft);
    }
}

fn dome(ground: &mut Array2<Ground>, centre: [f32; 2], radius: f32, height_m: f32, colour: Colour) {
    for (cell, out) in disc(ground.dim(), centre, radius) {
        let (spot, fullness) = (&mut ground[cell], (1.0 - out * out).sqrt());
        spot.above_m = spot.above_m.max(height_m * fullness);
        spot.colour = blend([spot.colour, colour], fullness.sqrt());
    }
}

/// A thing that does not belong in a desert.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stray {
    #[expect(dead_code, reason = "it tells the recipe's reader what is drawn")]
    name: String,
    height_m: f32,
    /// The share of the ground's own colour that it hides.
    opacity: f32,
    parts: Vec<Part>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    colour: Colour,
    /// With a radius the points are joined by a line, and without one they are a polygon.
    radius: Option<f64>,
    points: Vec<[f64; 2]>,
}

impl Stray {
    fn lay(&self, ground: &mut Array2<Ground>, bounds: PixelRect, creases: &Noise) {
        for part in &self.parts {
            let spans = part.shapes().into_iter().flat_map(|shape| shape.spans(bounds));
            let cells =
                spans.flat_map(|span| span.cols.map(move |col| (span.row as usize, col as usize)));
            for cell in cells.unique() {
                let spot = &mut ground[cell];
                spot.above_m = self.height_m * (1.0 - creases.at(place(cell)).abs());
                spot.colour = blend([spot.colour, part.colour], self.opacity);
            }
        }
    }
}

impl Part {
    fn shapes(&self) -> Vec<Shape> {
        let Some(radius) = self.radius else { return vec![Shape::Polygon(self.points.clone())] };
        let steps = self.points.iter().tuple_windows();
        steps.map(|(&from, &to)| Shape::Stroke { from, to, radius }).collect()
    }
}

use ndarray::{Array2, Zip};
use serde::Deserialize;

use super::drainage::Drainage;
use super::field::{Field, Noise, blurred, neighbours, place, ramp, tabulate};
use super::frame::Frame;
use super::recipe::Capsule;
use super::terrain::Terrain;
use crate::Result;
use crate::work::Progress;

/// Ranges that streams have carved, the fans at their feet, and the playa that they drain to.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Basin {
    playa: Capsule,
    valley: Capsule,
    ranges: Vec<Capsule>,
    scarps: Vec<Capsule>,
}

/// Enough for the streams to settle into a branching network.
const EROSION_ROUNDS: usize = 12;

impl Basin {
    pub fn terrain(&self, frame: &Frame, progress: &Progress) -> Result<Terrain> {
        let sketch = Sketch::new(self, frame);
        let mut heights_m = sketch.uncarved(&self.ranges, frame);
        for _ in 0..EROSION_ROUNDS {
            progress.check()?;
            let graded_m = sketch.graded(&Drainage::new(&heights_m), sketch.floor_m.clone());
            // Going half way lets streams shift their courses before they dig in.
            heights_m = (heights_m + graded_m) * 0.5;
        }

        let drainage = Drainage::new(&heights_m);
        let gravel_m = sketch.with_fans(&drainage, frame);
        let heights_m = sketch.graded(&drainage, gravel_m.clone());
        Ok(Terrain {
            bedrock: (&heights_m - gravel_m).mapv(|above_m| ramp(above_m, 1.0, 5.0)),
            sand_traps: Field::zeros(frame.shape()),
            drainage: Some(Drainage::new(&heights_m)),
            heights_m,
            places: sketch.places,
        })
    }
}

/// The recipe's landforms before any water has run over them.
struct Sketch {
    places: Array2<[f32; 2]>,
    /// The basin's floor, continued under the ranges.
    floor_m: Field,
    /// The slope that the rock holds where no stream cuts it; 0 outside the ranges.
    steepness: Field,
    pixel_size_m: f32,
}

impl Sketch {
    fn new(landforms: &Basin, frame: &Frame) -> Self {
        const SLOPE_TO_PLAYA: f32 = 0.018;
        const SLOPE_TO_VALLEY: f32 = 0.014;
        const HILLSIDE_SLOPE: f32 = 0.3;
        const SCARP_SLOPE: f32 = 0.8;
        let &Frame { seed, pixel_size_m, .. } = frame;
        let (outline, bays) = (Noise::new(seed, "outline", 150.0), Noise::new(seed, "bays", 32.0));
        let places =
            tabulate(frame.shape(), |cell| outline.warp(bays.warp(place(cell), 10.0), 26.0));
        let floor_m = places.mapv(|place| {
            let from_playa = (-landforms.playa.depth(place)).max(0.0);
            let from_valley = -landforms.valley.depth(place) * ramp(from_playa, 0.0, 60.0);
            (SLOPE_TO_PLAYA * from_playa + SLOPE_TO_VALLEY * from_valley) * pixel_size_m
        });
        let hardness = Noise::new(seed, "hardness", 80.0);
        let steepness = tabulate(frame.shape(), |cell| {
            let range = ramp(Capsule::deepest(&landforms.ranges, places[cell]), 0.0, 35.0);
            let scarp = ramp(Capsule::deepest(&landforms.scarps, places[cell]), -1.0, 2.0);
            range * (HILLSIDE_SLOPE * (1.0 + 0.9 * hardness.at(place(cell))) + SCARP_SLOPE * scarp)
        });
        Self { places, floor_m: blurred(floor_m, 6), steepness, pixel_size_m }
    }

    /// The ranges as lumpy domes, for the first streams to run off.
    fn uncarved(&self, ranges: &[Capsule], frame: &Frame) -> Field {
        let lumps = Noise::new(frame.seed, "lumps", 60.0);
        tabulate(frame.shape(), |cell| {
            let depth = Capsule::deepest(ranges, self.places[cell]).max(0.0);
            self.floor_m[cell] + 2.0 * depth * (1.0 + 0.9 * lumps.at(place(cell)))
        })
    }

    /// Raises the ranges on `floor_m` to where erosion balances uplift: there a stream's slope falls
    /// as a power of its catchment (Flint's law).
    fn graded(&self, drainage: &Drainage, floor_m: Field) -> Field {
        const HILLSIDE_PIXELS: f32 = 12.0;
        const CONCAVITY: f32 = 0.42;
        let slopes = Zip::from(&self.steepness).and(&drainage.catchments()).par_map_collect(
            |steepness, area| steepness * (1.0 + area / HILLSIDE_PIXELS).powf(-CONCAVITY),
        );
        let mut heights_m = floor_m;
        for cell in drainage.upstream().filter(|&cell| slopes[cell] > 0.0) {
            let rises = drainage.receivers(cell).map(|(receiver, share, length)| {
                share * (heights_m[receiver] + slopes[cell] * length * self.pixel_size_m)
            });
            heights_m[cell] = rises.sum::<f32>().max(heights_m[cell]);
        }
        self.slumped(heights_m)
    }

    /// Lets the cliffs collapse that are left where two catchments meet at different heights.
    fn slumped(&self, mut heights_m: Field) -> Field {
        let (rows, cols) = heights_m.dim();
        let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col)));
        for cell in cells.clone().chain(cells.rev()).filter(|&cell| self.steepness[cell] > 0.0) {
            let rise_m = (1.6 * self.steepness[cell] + 0.1) * self.pixel_size_m;
            for (beside, length) in neighbours(cell) {
                if let Some(&beside_m) = heights_m.get(beside) {
                    heights_m[cell] = heights_m[cell].min(beside_m + rise_m * length);
                }
            }
        }
        heights_m
    }

    /// The floor, with a heap of gravel wherever a stream leaves the ranges, and with the bars and
    /// swales that make a stream braid.
    fn with_fans(&self, drainage: &Drainage, frame: &Frame) -> Field {
        let in_range = self.steepness.mapv(|steepness| f32::from(steepness > 0.0));
        let mut at_mouths = drainage.accumulate(in_range.clone()) * &in_range;
        for (cell, load) in at_mouths.indexed_iter_mut() {
            let leaving = drainage.receivers(cell).filter(|(to, ..)| in_range[*to] == 0.0);
            *load *= leaving.map(|(_, share, _)| share).sum::<f32>();
        }
        let fans = blurred(at_mouths.clone(), 9) * 0.08 + blurred(at_mouths, 26);
        let bars = Noise::new(frame.seed, "bars", 11.0);
        tabulate(frame.shape(), |cell| {
            let gravel_m = 9.0 * fans[cell].sqrt() + (1.0 + bars.at(place(cell)));
            self.floor_m[cell] + gravel_m * ramp(self.floor_m[cell], 0.0, 12.0)
        })
    }
}

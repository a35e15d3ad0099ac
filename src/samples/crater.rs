use ndarray::{Array2, Zip};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use super::field::{Field, Noise, blurred, disc, distance, mix, place, ramp, tabulate};
use super::frame::Frame;
use super::recipe::Capsule;
use super::terrain::Terrain;

/// The edge of a dry crater lake: the rim, the valley that breaches it, and the delta below.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Crater {
    /// Its outline is the crest.
    rim: Capsule,
    rim_height_m: f32,
    /// In pixels, from the crest to the floor.
    wall_width: f32,
    inlet: Vec<Capsule>,
    /// Where the inlet opens onto the delta.
    apex: [f32; 2],
    delta: Vec<Capsule>,
    delta_height_m: f32,
    /// Later craters, as `[x, y, radius]`.
    impacts: Vec<[f32; 3]>,
    /// How many small ones fall at random.
    small_impacts: usize,
}

/// Leaves room above the base elevation for the later craters.
const FLOOR_M: f32 = 100.0;

impl Crater {
    pub fn terrain(&self, frame: &Frame) -> Terrain {
        let noise = |purpose, wavelength| Noise::new(frame.seed, purpose, wavelength);
        let (outline, bays) = (noise("outline", 110.0), noise("bays", 24.0));
        let places =
            tabulate(frame.shape(), |cell| outline.warp(bays.warp(place(cell), 5.0), 10.0));

        let uplands_m = self.uplands_m(frame, &places);
        let valley_m = places.mapv(|place| self.valley_m(place, frame.pixel_size_m));
        let bedrock = Zip::from(&uplands_m).and(&places).map_collect(|&upland_m, &place| {
            let in_inlet = ramp(Capsule::deepest(&self.inlet, place), -4.0, 0.0);
            ramp(upland_m / self.delta_height_m, 1.0, 1.5) * (1.0 - in_inlet)
        });
        let (delta_m, plates, knobs) =
            (self.delta_m(frame, &places), noise("plates", 70.0), noise("knobs", 9.0));
        let mut heights_m = tabulate(frame.shape(), |cell| {
            // Wind has stripped the floor's top layer in places, and left low scarps.
            let plate = ramp(plates.at(place(cell)), -0.2, -0.1);
            let floor_m = 5.0 * plate + mix(3.0, 0.8, plate) * knobs.at(place(cell));
            FLOOR_M + floor_m + uplands_m[cell].min(valley_m[cell]).max(delta_m[cell])
        });
        self.bombard(&mut heights_m, frame);

        let hollows_m = blurred(heights_m.clone(), 4) - &heights_m;
        let sand_traps = hollows_m.mapv(|depth_m| (depth_m / 8.0).tanh());
        Terrain { heights_m, bedrock, sand_traps, drainage: None, places }
    }

    /// The wall, the massifs of the crest, and the plateau outside.
    fn uplands_m(&self, frame: &Frame, places: &Array2<[f32; 2]>) -> Field {
        const PLATEAU_SHARE: f32 = 0.55;
        let massifs = Noise::new(frame.seed, "massifs", 120.0);
        let spurs = Noise::new(frame.seed, "spurs", 55.0);
        let rough_m = tabulate(frame.shape(), |cell| {
            let inside = self.rim.depth(places[cell]) / self.wall_width;
            let crest = (1.0 - inside.abs()).max(0.0).powi(2);
            let profile = if inside > 0.0 { crest } else { mix(PLATEAU_SHARE, 1.0, crest) };
            let ridges = massifs.at(place(cell)) * 0.3 - spurs.at(place(cell)).abs() * 0.2;
            self.rim_height_m * profile * (1.0 + ridges * mix(0.4, 1.0, crest))
        });
        blurred(rough_m.clone(), 2) * 0.65 + rough_m * 0.35
    }

    /// The inlet's bed, and its sides continued upwards.
    fn valley_m(&self, place: [f32; 2], pixel_size_m: f32) -> f32 {
        const BED_SLOPE: f32 = 0.025;
        const SIDE_SLOPE: f32 = 0.5;
        let aside = (-Capsule::deepest(&self.inlet, place)).max(0.0);
        let rise = BED_SLOPE * distance(place, self.apex) + SIDE_SLOPE * aside;
        self.delta_height_m + rise * pixel_size_m
    }

    /// A mesa whose front is a cliff in some places and a ramp in others. Its old channels fan out
    /// from the apex as ridges, since their gravel outlasts the mud between them.
    fn delta_m(&self, frame: &Frame, places: &Array2<[f32; 2]>) -> Field {
        let noise = |purpose, wavelength| Noise::new(frame.seed, purpose, wavelength);
        let (ramps, channels) = (noise("ramps", 80.0), noise("channels", 20.0));
        places.mapv(|place @ [x, y]| {
            let front_width = mix(5.0, 16.0, ramp(ramps.at(place), -0.1, 0.4));
            let share = ramp(Capsule::deepest(&self.delta, place), 0.0, front_width);
            let (out, bearing) =
                (distance(place, self.apex), (y - self.apex[1]).atan2(x - self.apex[0]));
            let ridge = 1.0 - ramp(channels.at([55.0 * bearing, 0.15 * out]).abs(), 0.0, 0.35);
            let top = mix(1.0, 0.6, ramp(out, 0.0, 170.0)) + 0.13 * ridge * ramp(out, 10.0, 60.0);
            self.delta_height_m * share * top
        })
    }

    /// Digs bowls with raised rims. Most of the small ones are old and shallow.
    fn bombard(&self, heights_m: &mut Field, frame: &Frame) {
        const EJECTA_RADII: f32 = 2.2;
        let mut rng = Pcg64Mcg::seed_from_u64(frame.seed.into());
        let small = (0..self.small_impacts).map(|_| {
            let [x, y, rarity, youth] = rng.random::<[f32; 4]>();
            // The number of craters falls with the square of their size.
            let radius = 1.5 / (rarity + 0.02).sqrt();
            (
                [x * frame.width as f32, y * frame.height as f32, radius],
                mix(0.15, 1.0, youth.powi(3)),
            )
        });
        for ([x, y, radius], freshness) in small.chain(self.impacts.iter().map(|&at| (at, 0.8))) {
            let depth_m = 0.26 * radius * frame.pixel_size_m * freshness;
            for (cell, out) in disc(frame.shape(), [x, y], EJECTA_RADII * radius) {
                let radii = out * EJECTA_RADII;
                let rim = 0.3 * ((1.0 - out) / (1.0 - EJECTA_RADII.recip())).min(1.0).powi(3);
                heights_m[cell] += depth_m * (rim - (1.0 - radii.powi(3)).max(0.0));
            }
        }
    }
}

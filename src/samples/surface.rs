use itertools::Itertools;
use ndarray::{Array2, Array3, ArrayView1, Axis, Zip, s};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::field::{Cell, Field, Noise, blurred, mix, place, ramp, tabulate};
use super::recipe::{Covers, District, Material};
use super::terrain::Terrain;
use crate::raster::Label;

/// What lies on the ground of each pixel.
pub(super) struct Surface {
    /// Mineral × row × column; a pixel's shares sum to 1.
    minerals: Array3<f32>,
    /// Each cover hides this share of the minerals and of the covers before it.
    varnish: Field,
    dust: Field,
    scrub: Option<Field>,
}

/// A stone shows a mineral with odds of its share to this power. The value makes the classifier
/// right about as often as that of Candela et al.
const DOMINANCE: f32 = 2.4;

impl Surface {
    pub fn new(recipe: &District, terrain: &Terrain, units: &Array2<Label>) -> Self {
        // The playa's own mud and salt bury whatever the streams bring.
        let ashore = terrain.heights_m.mapv(|height_m| ramp(height_m, 0.0, 4.0));
        let streams = terrain.catchments().mapv(|area| ramp(area.ln(), 3.0, 7.0)) * &ashore;
        // The share of the ground that came from upstream.
        let carried = (1.0 - &terrain.bedrock) * &ashore * 0.3 + &streams * 0.45;
        // In a canyon a wash is narrower than a pixel.
        let washes = streams * (1.0 - &terrain.bedrock * 0.5);

        let supply = &terrain.bedrock + 0.02;
        let with_gravel = |in_place: Array3<f32>| {
            let gravel = terrain.upstream_means(in_place.clone(), &supply);
            (gravel - &in_place) * &carried + in_place
        };
        let minerals = with_gravel(minerals_in_place(recipe, units));
        let varnish = with_gravel(varnish_in_place(recipe, terrain, units).insert_axis(Axis(0)));
        // Floods tumble the stones before they can darken.
        let varnish = varnish.remove_axis(Axis(0)) * (1.0 - &washes * 0.65);

        let drifts = Noise::new(recipe.frame.seed, "drifts", 120.0);
        let bushes = Noise::new(recipe.frame.seed, "bushes", 2.5);
        let dust = tabulate(recipe.frame.shape(), |cell| {
            let usual = mix(0.2, mix(0.4, 0.3, terrain.bedrock[cell]), ashore[cell]);
            usual * (1.0 + 0.5 * drifts.at(place(cell)))
        });
        let scrub = recipe.covers.scrub.is_some().then(|| {
            tabulate(recipe.frame.shape(), |cell| {
                ashore[cell] * 0.06 * (0.4 + washes[cell]) * (1.0 + 0.8 * bushes.at(place(cell)))
            })
        });
        Self { minerals, varnish, dust, scrub }
    }

    /// The materials that [`Self::shares`] are of.
    pub fn materials(recipe: &District) -> Vec<&Material> {
        let minerals = recipe.minerals.iter().map(|mineral| &mineral.material);
        let Covers { varnish, dust, scrub } = &recipe.covers;
        minerals.chain([varnish, dust]).chain(scrub).collect()
    }

    /// The share of a pixel that each material takes, as seen from above.
    pub fn shares(&self, cell: Cell) -> Vec<f32> {
        let mut shares = self.minerals_at(cell).to_vec();
        for cover in [&self.varnish, &self.dust].into_iter().chain(&self.scrub) {
            shares.iter_mut().for_each(|share| *share *= 1.0 - cover[cell]);
            shares.push(cover[cell]);
        }
        shares
    }

    /// The reference map: the mineral that one stone from each pixel shows. Most often that is the
    /// pixel's commonest, but not always, which is what keeps a classifier from being always right.
    pub fn map_minerals(&self, seed: u16) -> Array2<Label> {
        let mut rng = Pcg64Mcg::seed_from_u64(seed.into());
        let numbers = (1..=self.minerals.len_of(Axis(0)) as Label).collect_vec();
        Array2::from_shape_fn(self.dust.dim(), |cell| {
            let shares = self.minerals_at(cell);
            let weight = |number: &Label| shares[usize::from(number - 1)].powf(DOMINANCE);
            numbers.choose_weighted(&mut rng, weight).map_or(0, |&number| number)
        })
    }

    fn minerals_at(&self, (row, col): Cell) -> ArrayView1<'_, f32> {
        self.minerals.slice(s![.., row, col])
    }
}

/// Each unit's minerals, in patches, and grading into the next unit's at a contact.
fn minerals_in_place(recipe: &District, units: &Array2<Label>) -> Array3<f32> {
    let (rows, cols) = recipe.frame.shape();
    let mut shares = Array3::zeros((recipe.minerals.len(), rows, cols));
    for (mut layer, mineral) in shares.outer_iter_mut().zip(&recipe.minerals) {
        let parts = recipe.units.iter().map(|unit| unit.minerals.get(&mineral.name)).collect_vec();
        let patches = Noise::new(recipe.frame.seed, &mineral.name, 22.0);
        let patchy = Zip::indexed(units).par_map_collect(|cell, &unit| {
            let parts = parts[usize::from(unit - 1)];
            parts.map_or(0.0, |parts| parts * (1.6 * patches.at(place(cell))).exp())
        });
        layer.assign(&blurred(patchy, 1));
    }
    let totals = shares.sum_axis(Axis(0));
    shares / totals
}

/// Each unit's varnish, mottled, and on bedrock striped by beds that dip to the east.
fn varnish_in_place(recipe: &District, terrain: &Terrain, units: &Array2<Label>) -> Field {
    let of_unit = blurred(units.mapv(|unit| recipe.units[usize::from(unit - 1)].varnish), 2);
    let mottles = Noise::new(recipe.frame.seed, "mottles", 40.0);
    let beds = Noise::new(recipe.frame.seed, "beds", 60.0);
    tabulate(recipe.frame.shape(), |cell| {
        let [x, y] = place(cell);
        let bed = beds.at([terrain.heights_m[cell] + 1.5 * x, 0.3 * y]) * terrain.bedrock[cell];
        // Scaling the odds keeps the share between 0 and 1.
        let dark =
            of_unit[cell] * (0.5 * mottles.at([x, y]) + 1.4 * bed + terrain.sand_traps[cell]).exp();
        dark / (dark + 1.0 - of_unit[cell])
    })
}

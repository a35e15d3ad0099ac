//! The map of units.

use std::collections::VecDeque;

use ndarray::{Array2, Array3, Zip};

use super::field::{Field, Noise, blurred, mix, neighbours, place, tabulate};
use super::recipe::{Capsule, District, Ground, Unit};
use super::terrain::Terrain;
use crate::Result;
use crate::raster::{Label, Labels};

/// A smaller area would hold too few sites to be worth a hypothesis.
const LEAST_AREA_PIXELS: u64 = 500;

/// The unit of every pixel, numbered from 1 in the recipe's order.
pub(super) fn map_units(recipe: &District, terrain: &Terrain) -> Result<Array2<Label>> {
    let mut units = generalised(&raw_units(recipe, terrain), recipe.units.len());
    let areas = Labels::from_array(units.view()).connected_areas()?;
    let sizes = areas.counts(areas.bounds());
    let is_speck = areas.read(areas.bounds(), 1).mapv(|area| sizes[&area] < LEAST_AREA_PIXELS);
    absorb(&mut units, is_speck);
    Ok(units)
}

fn raw_units(recipe: &District, terrain: &Terrain) -> Array2<Label> {
    let (rows, cols) = recipe.frame.shape();
    let places = Array3::from_shape_fn((2, rows, cols), |(axis, row, col)| place((row, col))[axis]);
    let sources = terrain.upstream_means(places, &(&terrain.bedrock + 0.01));
    let contacts = Noise::new(recipe.frame.seed, "contacts", 90.0);
    tabulate(recipe.frame.shape(), |cell @ (row, col)| {
        let best = |ground, place| best_unit(&recipe.units, ground, place);
        if terrain.bedrock[cell] > 0.5 {
            return best(Ground::Bedrock, contacts.warp(place(cell), 16.0)).0;
        }
        let (basin_unit, depth) = best(Ground::Basin, terrain.places[cell]);
        // Judging gravel by where it came from makes the edges of fans follow the streams.
        let upstream = [0, 1].map(|axis| mix(place(cell)[axis], sources[[axis, row, col]], 0.6));
        if depth == 0.0 { basin_unit } else { best(Ground::Fan, upstream).0 }
    })
}

/// The last unit of this ground whose outcrops hold `place`, at depth 0, or else the nearest.
fn best_unit(units: &[Unit], ground: Ground, place: [f32; 2]) -> (Label, f32) {
    let candidates = (1..).zip(units).filter(|(_, unit)| unit.ground == ground);
    let depths = candidates.map(|(n, unit)| (n, Capsule::deepest(&unit.outcrops, place).min(0.0)));
    depths.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f32::NEG_INFINITY))
}

/// Gives each pixel the commonest unit around it, as a geologist's pen would.
fn generalised(units: &Array2<Label>, unit_count: usize) -> Array2<Label> {
    let (mut winners, mut most) = (Array2::zeros(units.dim()), Field::zeros(units.dim()));
    for number in 1..=unit_count as Label {
        let votes = blurred(units.mapv(|unit| f32::from(unit == number)), 3);
        Zip::from(&mut winners).and(&mut most).and(&votes).for_each(|winner, most, &votes| {
            if votes > *most {
                (*winner, *most) = (number, votes);
            }
        });
    }
    winners
}

/// Lets the areas around each speck grow into it.
fn absorb(units: &mut Array2<Label>, mut is_speck: Array2<bool>) {
    let settled = is_speck.indexed_iter().filter(|(_, is_speck)| !**is_speck);
    let mut front: VecDeque<_> = settled.map(|(cell, _)| cell).collect();
    while let Some(cell) = front.pop_front() {
        for (beside, _) in neighbours(cell) {
            if is_speck.get_mut(beside).is_some_and(std::mem::take) {
                units[beside] = units[cell];
                front.push_back(beside);
            }
        }
    }
}

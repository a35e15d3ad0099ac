//! What an orbital map of minerals says about regions.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::belief::calibration::suggested_prior;
use crate::belief::normalised;
use crate::mission::{Edit, Mission, RegionEdit};
use crate::raster::Label;
use crate::scene::ClassMap;
use crate::table::{Table, position};
use crate::{Error, Result};

/// Added to every count, so that a type area rules no mineral out.
const PSEUDO_PIXELS: f64 = 0.5;

/// Cautious priors for the regions in which the map shows any mineral.
pub fn suggested_priors(mission: &Mission, map: &ClassMap, unit_minerals: &Table) -> Result<Edit> {
    // Only the minerals that the map could have shown can speak for or against a unit.
    let names = map.classes.iter().map(|class| class.name.clone()).collect_vec();
    let mapped = unit_minerals
        .columns
        .iter()
        .positions(|name| position(&names, name).is_some())
        .collect_vec();
    let mut shares = unit_minerals.values.select(ndarray::Axis(1), &mapped);
    for mut row in shares.outer_iter_mut() {
        let scaled = ndarray::Array1::from(normalised(row.to_vec()));
        row.assign(&scaled);
    }
    let priors = mineral_pixels(mission, map).into_iter().map(|(id, pixels)| {
        let pixels = mapped.iter().map(|&mineral| pixels[mineral]).collect_vec();
        RegionEdit::Prior(id, Some(suggested_prior(&pixels, shares.view()))).into()
    });
    let priors = priors.collect_vec();
    if priors.is_empty() {
        return Err(Error::invalid("the mineral map shows nothing in any region"));
    }
    Ok(Edit::All(priors))
}

/// The share of each of the mission's minerals in a region that is typical of a unit.
pub fn type_area_shares(mission: &Mission, map: &ClassMap, region: Label) -> Result<Vec<f64>> {
    let pixels = mineral_pixels(mission, map).remove(&region);
    let pixels =
        pixels.ok_or_else(|| Error::invalid("the mineral map shows nothing in this region"))?;
    Ok(normalised(pixels.into_iter().map(|count| count as f64 + PSEUDO_PIXELS)))
}

/// For each region with any, the pixels of each of the mission's minerals.
fn mineral_pixels(mission: &Mission, map: &ClassMap) -> BTreeMap<Label, Vec<u64>> {
    let names = mission.hypotheses.mineral_names();
    let minerals: BTreeMap<_, _> = map
        .classes
        .iter()
        .filter_map(|class| Some((class.number, position(&names, &class.name)?)))
        .collect();
    let mut pixels = BTreeMap::new();
    for ((region, class), count) in mission.regions.map.overlaps(&map.labels) {
        if let Some(&mineral) = minerals.get(&class) {
            pixels.entry(region).or_insert_with(|| vec![0; names.len()])[mineral] += count;
        }
    }
    pixels
}

//! Tilts and steps along a route.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::pixels::{Place, centre, pixels_crossed, pixels_near};
use super::results::withhold_passes;
use super::{Check, Checks};
use crate::quantity::length;
use crate::terrain::{HEADINGS, HeightGrid, Position, Surface};

/// A model whose pixels are more footprints wide than this does not show what tilts the vehicle.
const COARSEST_FOOTPRINTS: f64 = 2.0;

/// A route on a terrain model.
pub struct Replay<'a> {
    pub surface: &'a Surface,
    pub heights: &'a HeightGrid,
}

impl Replay<'_> {
    pub fn checks(&self, segments: &[(Position, Position)]) -> Checks {
        let (rover, warp) = (self.surface.rover, self.heights.warp());
        let (mut touched, mut near) = (HashSet::new(), BTreeSet::new());
        let mut steps = BTreeSet::new();
        for &(from, to) in segments {
            let pieces = warp.pieces(from, to).collect_vec();
            for &(a, b) in &pieces {
                let [across_m, down_m, ..] = warp.step_lengths_m(&self.surface.ruler, a);
                touched.extend(pixels_near(a, b, [across_m, down_m], 0.0));
                near.extend(pixels_near(a, b, [across_m, down_m], rover.margin_m));
            }
            steps.extend(pixels_crossed(&pieces).into_iter().tuple_windows::<(_, _)>());
        }
        // What lies beyond the model's edge is unknown, but only touching it is a fault.
        near.retain(|place| touched.contains(place) || self.index(*place).is_some());

        let tilts: Vec<_> = near.par_iter().map(|&place| (place, self.tilt_deg(place))).collect();
        let missing = tilts.iter().filter(|(_, tilt)| tilt.is_nan());
        let missing = missing.map(|&(place, _)| self.in_scene(place)).collect_vec();
        let under = tilts.iter().filter(|(place, _)| touched.contains(place));
        let max_tilt_deg = under.fold(0.0, |most, &(_, tilt)| tilt.max(most));
        let steps = match rover.margin_m > 0.0 {
            true => near.par_iter().map(|&place| (place, self.steepest_step_deg(place))).collect(),
            false => {
                steps.into_iter().filter_map(|(a, b)| Some((a, self.move_deg(a, b)?))).collect_vec()
            }
        };

        let verb = if rover.margin_m > 0.0 { "comes within its margin of" } else { "meets" };
        let mut list = vec![
            self.slope_check("tilt", &format!("{verb} a tilt"), &tilts),
            self.slope_check("steps", &format!("{verb} a step"), &steps),
        ];
        if !missing.is_empty() {
            withhold_passes(&mut list, "heights are missing on part of the route");
        }
        let cause = || format!("{verb} ground where heights are missing");
        list.extend([
            Check::of("heights", missing, "none is missing", cause),
            self.resolution_check(),
        ]);
        Checks { list, max_tilt_deg: Some(max_tilt_deg) }
    }

    fn slope_check(&self, name: &'static str, what: &str, slopes_deg: &[(Place, f64)]) -> Check {
        let known = slopes_deg.iter().copied().filter(|(_, slope)| !slope.is_nan());
        let steepest_first = known.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
        let steepest_deg = steepest_first.first().map_or(0.0, |&(_, slope)| slope);
        let limit_deg = self.surface.rover.max_slope_deg;
        let over = steepest_first.iter().take_while(|(_, slope)| *slope > limit_deg);
        let places = over.map(|&(place, _)| place).unique().map(|place| self.in_scene(place));
        Check::of(name, places.collect(), format!("{steepest_deg:.1}° of {limit_deg}°"), || {
            format!("{what} of {steepest_deg:.1}°, over the limit of {limit_deg}°,")
        })
    }

    fn resolution_check(&self) -> Check {
        let size_m = self.heights.pixel_size_m(&self.surface.ruler);
        let footprint_m = self.surface.rover.footprint_m;
        let [size, footprint] = [size_m, footprint_m].map(length);
        if size_m <= COARSEST_FOOTPRINTS * footprint_m {
            return Check::passed(
                "terrain resolution",
                format!("{size} for a {footprint} vehicle"),
            );
        }
        let why = format!(
            "pixels of {size} are too coarse to judge a vehicle of {footprint}, so tilt is that of the ground over {}",
            length(3.0 * size_m)
        );
        Check::not_checked("terrain resolution", why)
    }

    fn tilt_deg(&self, place: Place) -> f64 {
        self.index(place).map_or(f64::NAN, |at| self.surface.pixel_tilt_deg(self.heights, at))
    }

    /// The step between two neighbours. A ledge is no lower for being taken at a slant, so a
    /// diagonal one is at least as steep as the gentler way by its two corners.
    fn move_deg(&self, a: Place, b: Place) -> Option<f64> {
        let own_deg = self.step_deg(a, b)?;
        if a[0] == b[0] || a[1] == b[1] {
            return Some(own_deg);
        }
        let by_corner = |corner| Some(self.step_deg(a, corner)?.max(self.step_deg(corner, b)?));
        let gentler_deg =
            [[a[0], b[1]], [b[0], a[1]]].into_iter().filter_map(by_corner).reduce(f64::min);
        Some(gentler_deg.filter(|&deg| deg > own_deg).unwrap_or(own_deg))
    }

    fn steepest_step_deg(&self, place @ [col, row]: Place) -> f64 {
        let steps =
            HEADINGS.into_iter().filter_map(|[dx, dy]| self.step_deg(place, [col + dx, row + dy]));
        steps.fold(0.0, f64::max)
    }

    /// The slope between two neighbouring heights.
    fn step_deg(&self, a: Place, b: Place) -> Option<f64> {
        let (first, second) = if (a[1], a[0]) < (b[1], b[0]) { (a, b) } else { (b, a) };
        let offset = [second[0] - first[0], second[1] - first[1]];
        let heading = HEADINGS.iter().position(|&heading| heading == offset)?;
        let (first, second) = (self.index(first)?, self.index(second)?);
        let [from_m, to_m] = [first, second].map(|at| f64::from(self.heights.heights_m()[at]));
        let run_m = self.heights.shape(&self.surface.ruler, first).step_m[heading];
        Some(((to_m - from_m).abs() / run_m).atan().to_degrees())
    }

    fn index(&self, place: Place) -> Option<[usize; 2]> {
        self.heights.index_at(centre(place))
    }

    fn in_scene(&self, place: Place) -> Position {
        self.heights.warp().backward(centre(place))
    }
}

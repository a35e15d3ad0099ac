//! The checker. It works from the raw inputs, pixel by pixel, and knows nothing of the drive grid.

mod pixels;
mod results;
mod slopes;

use itertools::Itertools;
use pixels::pixels_near;
use results::withhold_passes;
pub use results::{Check, CheckResult, Checks};
use slopes::Replay;

use super::{Elevation, Position, Surface};
use crate::geo::Pixel;
use crate::raster::Labels;

/// Replays lines, each of which is one drive or a single place, against the ground.
pub fn check_route(surface: &Surface, lines: &[Vec<Position>]) -> Checks {
    let segments = lines
        .iter()
        .flat_map(|line| line.first().into_iter().chain(line).copied().tuple_windows::<(_, _)>());
    // Far outside, a line could cross any number of pixels.
    let (inside, outside): (Vec<_>, Vec<_>) =
        segments.partition(|&(a, b)| [a, b].into_iter().all(|end| surface.covers(end)));

    let mut checks = match &surface.elevation {
        Elevation::Model(heights) => Replay { surface, heights }.checks(&inside),
        Elevation::AlongLegs(_) => stored_leg_checks(surface, &inside),
        Elevation::Unknown => {
            let unknown = |name| Check::not_checked(name, "there is no terrain model");
            Checks { list: vec![unknown("tilt"), unknown("steps")], max_tilt_deg: None }
        }
    };
    let labelled = |labels: &Labels| {
        let near = inside.iter().filter(|_| !labels.is_empty()).flat_map(|&(a, b)| {
            pixels_near(a, b, surface.ruler.pixel_size_m(a), surface.rover.margin_m)
        });
        let pixels = near
            .filter_map(|[col, row]| Some(Pixel::new(col.try_into().ok()?, row.try_into().ok()?)));
        pixels.filter(|&pixel| labels.get(pixel) != 0).unique().map(Pixel::centre).collect_vec()
    };
    let verb = if surface.rover.margin_m > 0.0 { "comes within its margin of" } else { "touches" };
    let clear = if surface.keep_out.is_empty() { "there are none" } else { "avoided" };
    checks.list.push(Check::of("keep-out zones", labelled(&surface.keep_out), clear, || {
        format!("{verb} a keep-out zone or forbidden ground")
    }));
    let beyond = outside.iter().flat_map(|&(a, b)| [a, b]);
    let beyond = beyond.filter(|&end| !surface.covers(end)).dedup().collect_vec();
    let cause = match beyond.is_empty() {
        true => format!("{verb} ground where the scene has no data"),
        false => "leaves the study area".to_owned(),
    };
    let unmapped = [beyond, labelled(&surface.no_data)].concat();
    checks.list.push(Check::of("mapped ground", unmapped, "within the study area", || cause));

    if !outside.is_empty() {
        withhold_passes(&mut checks.list, "part of the route is outside the study area");
    }
    checks
}

fn stored_leg_checks(surface: &Surface, segments: &[(Position, Position)]) -> Checks {
    let limit_deg = surface.rover.max_slope_deg;
    let is_open =
        |a, b| surface.stored_leg(a, b).is_some_and(|leg| leg.steepest_deg() <= limit_deg);
    let closed = segments.iter().filter(|&&(a, b)| a != b && !is_open(a, b));
    let steps = Check::of("steps", closed.map(|&(a, _)| a).collect(), "within the limit", || {
        "takes a leg that is too steep, or that this hypothesis map does not know,".to_owned()
    });
    let why = "this hypothesis map holds only the slopes along its legs: export it again";
    Checks { list: vec![Check::not_checked("tilt", why), steps], max_tilt_deg: None }
}

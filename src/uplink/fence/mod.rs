//! Forbidden ground as a geofence that an autopilot has room for.
//!
//! A fence shuts out every forbidden pixel and none of the route. Where the exact outlines have too
//! many corners it shuts out more, and where there are too many zones it closes in on the route.

mod plane;
mod simplify;

use itertools::{Itertools, chain};
use plane::{Point, encloses};
use simplify::simplified;

use crate::raster::{Labels, Shape};
use crate::scene::vectors::traced_polygons;
use crate::{Error, Result};

/// PX4 stores 64 fence items, of which older versions keep one for themselves. ArduPilot has more.
const MAX_CORNERS: usize = 63;
/// Simplifying takes time with the square of the corners.
const MAX_TRACED_CORNERS: usize = 10_000;
/// What a simplified outline leaves free beside the route: the first of these that lets it fit.
const CLEARANCES_M: [f64; 4] = [4.0, 2.0, 0.5, 0.01];
/// A corridor is three of its squares wide.
const SMALLEST_SQUARE_M: f64 = 2.0;

/// One polygon of a fence.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    /// Whether the vehicle must stay inside it, and not outside.
    pub is_inclusion: bool,
    /// In order, without the first again.
    pub corners: Vec<Point>,
}

/// The fence for a route. Both are in pixel positions, and a pixel is at least `pixel_m` wide.
pub fn fence(forbidden: &Labels, route: &[Point], pixel_m: f64) -> Result<Vec<Zone>> {
    let bounds = forbidden.bounds();
    let widest = f64::from(bounds.width.max(bounds.height).next_power_of_two() / 4);
    let widths = std::iter::successors(Some(widest), |width| Some(width / 2.0))
        .take_while(|&width| width >= f64::max(1.0, SMALLEST_SQUARE_M / pixel_m));
    let corridors = widths.map(|width| with_all_but_corridor(forbidden, route, width));
    let clearances = CLEARANCES_M.map(|metres| metres / pixel_m);
    let fitting = chain([forbidden.clone()], corridors)
        .find_map(|ground| simplified(outlines(&ground, route)?, route, MAX_CORNERS, &clearances));
    fitting.ok_or_else(|| {
        Error::invalid(format!(
            "no fence of {MAX_CORNERS} corners, which is what an autopilot holds, parts this route from the keep-out zones: plan shorter days, or simplify the zones"
        ))
    })
}

/// The outlines that a vehicle on the route could meet, unless they are too many or part the route.
fn outlines(forbidden: &Labels, route: &[Point]) -> Option<Vec<Zone>> {
    let mut ground = forbidden.clone();
    ground.relabel(|_| 1);
    let spans = ground.spans(ground.bounds()).map(|(span, _)| span).collect_vec();
    let zone = |is_inclusion, ring: &Vec<Point>| Zone { is_inclusion, corners: ring[1..].to_vec() };
    let (around, apart): (Vec<_>, Vec<_>) =
        traced_polygons(&spans).into_iter().partition(|rings| encloses(&rings[0], route[0]));
    // The smallest comes first.
    let inclusion = match around.first() {
        Some(rings) => Some(zone(true, rings[1..].iter().find(|hole| encloses(hole, route[0]))?)),
        None => None,
    };
    let is_within_reach = |zone: &Zone| {
        let [x, y] =
            zone.corners.iter().copied().min_by(|a, b| a.partial_cmp(b).expect("finite"))?;
        Some(encloses(&inclusion.as_ref()?.corners, [x + 0.5, y + 0.5]))
    };
    let exclusions = apart.iter().map(|rings| zone(false, &rings[0]));
    let exclusions = exclusions.filter(|zone| is_within_reach(zone).unwrap_or(true));
    let zones = chain(inclusion.clone(), exclusions).collect_vec();

    let corners: usize = zones.iter().map(|zone| zone.corners.len()).sum();
    let allows =
        |zone: &Zone| route.iter().all(|&at| encloses(&zone.corners, at) == zone.is_inclusion);
    let may_fit = 3 * zones.len() <= MAX_CORNERS && corners <= MAX_TRACED_CORNERS;
    (may_fit && zones.iter().all(allows)).then_some(zones)
}

/// Also forbids all but the squares of this `width` that the route touches, and those around them.
fn with_all_but_corridor(forbidden: &Labels, route: &[Point], width: f64) -> Labels {
    let rectangle = |[left, top]: Point, [right, bottom]: Point| {
        Shape::Polygon(vec![[left, top], [right, top], [right, bottom], [left, bottom]])
    };
    let bounds = forbidden.bounds();
    let mut ground = forbidden.clone();
    ground.cover(&rectangle([0.0; 2], [bounds.width.into(), bounds.height.into()]), |_| 1);
    let along = route.iter().tuple_windows().flat_map(|(&from, &to)| {
        let steps = (4.0 * plane::distance(from, to) / width).ceil().max(1.0);
        (0..steps as usize).map(move |step| plane::between(from, to, step as f64 / steps))
    });
    let squares = along.chain(route.last().copied()).map(|at| at.map(|at| (at / width).floor()));
    for square in squares.dedup() {
        let [from, to] = [-1.0, 2.0].map(|offset| square.map(|index| (index + offset) * width));
        ground.cover(&rectangle(from, to), |_| 0);
    }
    ground.paint(forbidden.spans(bounds), |_, _| 1);
    ground
}

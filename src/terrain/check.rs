//! The checker. It works from the raw inputs, pixel by pixel, and knows nothing of the drive grid.

use std::collections::{BTreeSet, HashSet};

use itertools::{Itertools, iproduct};

use super::line::{distance_to_line, floor, parts_by_pixel};
use super::{Elevation, HEADINGS, HeightGrid, Position, Surface};
use crate::geo::{Pixel, lerp};
use crate::quantity::{count, length};
use crate::raster::Labels;

/// The checks of one route.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checks {
    /// In the order in which they are shown.
    pub list: Vec<Check>,
    /// The greatest tilt on any pixel that the route touches, if there is a terrain model.
    pub max_tilt_deg: Option<f64>,
}

/// One rule, and how a route fares by it.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The rule, in lower case.
    pub name: &'static str,
    /// Whether it is kept.
    pub result: CheckResult,
    /// What was found, or why nothing could be.
    pub detail: String,
    /// Where it is broken, the worst place first.
    pub places: Vec<Position>,
}

/// The outcome of a [`Check`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckResult {
    /// The rule is kept.
    Passed,
    /// It is broken.
    Failed,
    /// The inputs do not tell.
    NotChecked,
}

/// A line touches a pixel that it comes this near to, in pixels. It is more than exports round by.
const TOUCH: f64 = 5e-3;
/// A line that is in a pixel for less than this, in pixels, passes through its corner.
const CORNER: f64 = 0.02;
/// A model whose pixels are more footprints wide than this does not show what tilts the vehicle.
const COARSEST_FOOTPRINTS: f64 = 2.0;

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

    for check in checks.list.iter_mut().filter(|check| check.result == CheckResult::Passed) {
        if !outside.is_empty() {
            *check = Check::not_checked(check.name, "part of the route is outside the study area");
        }
    }
    checks
}

impl Checks {
    /// The first that failed.
    pub fn failure(&self) -> Option<&Check> {
        self.list.iter().find(|check| check.result == CheckResult::Failed)
    }
}

impl Check {
    /// A check that passed.
    pub fn passed(name: &'static str, detail: impl Into<String>) -> Self {
        Self { name, result: CheckResult::Passed, detail: detail.into(), places: Vec::new() }
    }

    /// A check that failed. `what` goes on from "The route …".
    pub fn failed(name: &'static str, what: impl Into<String>, places: Vec<Position>) -> Self {
        let at = match &places[..] {
            [] => String::new(),
            [[x, y], others @ ..] => {
                let others = (!others.is_empty()).then(|| count(others.len(), "other place"));
                let others = others.map(|others| format!(" and {others}")).unwrap_or_default();
                format!(" at {},{}{others}", floor(*x), floor(*y))
            }
        };
        Self { name, result: CheckResult::Failed, detail: what.into() + &at, places }
    }

    /// A check that could not be made, and why.
    pub fn not_checked(name: &'static str, why: impl Into<String>) -> Self {
        Self { result: CheckResult::NotChecked, ..Self::passed(name, why) }
    }

    /// Its name as a heading.
    pub fn title(&self) -> String {
        self.name[..1].to_uppercase() + &self.name[1..]
    }

    /// A check that fails if there is any place that breaks it.
    pub fn of(
        name: &'static str,
        places: Vec<Position>,
        if_passed: impl Into<String>,
        if_failed: impl FnOnce() -> String,
    ) -> Self {
        match places.is_empty() {
            true => Self::passed(name, if_passed),
            false => Self::failed(name, if_failed(), places),
        }
    }
}

impl CheckResult {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::NotChecked => "not checked",
        }
    }
}

/// A column and a row, which may lie outside their grid.
type Place = [isize; 2];

/// A route on a terrain model.
struct Replay<'a> {
    surface: &'a Surface,
    heights: &'a HeightGrid,
}

impl Replay<'_> {
    fn checks(&self, segments: &[(Position, Position)]) -> Checks {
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
        if rover.margin_m > 0.0 {
            // What lies beyond the model's edge is unknown, but only touching it is a fault.
            near.retain(|place| touched.contains(place) || self.index(*place).is_some());
            let around = iproduct!(&near, HEADINGS);
            steps.extend(around.map(|(&[x, y], [dx, dy])| ([x, y], [x + dx, y + dy])));
        }

        let tilts = near.iter().map(|&place| (place, self.tilt_deg(place))).collect_vec();
        let missing = tilts.iter().filter(|(_, tilt)| tilt.is_nan());
        let missing = missing.map(|&(place, _)| self.in_scene(place)).collect_vec();
        let under = tilts.iter().filter(|(place, _)| touched.contains(place));
        let max_tilt_deg = under.fold(0.0, |most, &(_, tilt)| tilt.max(most));
        let steps = steps.into_iter().filter_map(|(a, b)| Some((a, self.move_deg(a, b)?)));

        let verb = if rover.margin_m > 0.0 { "comes within its margin of" } else { "meets" };
        let list = vec![
            self.slope_check("tilt", &format!("{verb} a tilt"), tilts.iter().copied()),
            self.slope_check("steps", &format!("{verb} a step"), steps),
            Check::of("heights", missing, "none is missing", || {
                format!("{verb} ground where heights are missing")
            }),
            self.resolution_check(),
        ];
        Checks { list, max_tilt_deg: Some(max_tilt_deg) }
    }

    fn slope_check(
        &self,
        name: &'static str,
        what: &str,
        slopes_deg: impl Iterator<Item = (Place, f64)>,
    ) -> Check {
        let known = slopes_deg.filter(|(_, slope)| !slope.is_nan());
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

    /// The step between two neighbours. A slanting move between two pixels that are far above or
    /// below both its ends crosses their ledge, and takes the gentlest of those four steps.
    fn move_deg(&self, a: Place, b: Place) -> Option<f64> {
        let own_deg = self.step_deg(a, b)?;
        if a[0] == b[0] || a[1] == b[1] {
            return Some(own_deg);
        }
        let sides = iproduct!([a, b], [[a[0], b[1]], [b[0], a[1]]]);
        let gentlest_deg =
            sides.filter_map(|(end, corner)| self.step_deg(end, corner)).reduce(f64::min);
        Some(gentlest_deg.filter(|&deg| deg > own_deg).unwrap_or(own_deg))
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

/// The pixels that the pieces of a line pass through, in order.
fn pixels_crossed(pieces: &[(Position, Position)]) -> Vec<Place> {
    let within = pieces.iter().flat_map(|&(a, b)| {
        let length = (a[0] - b[0]).hypot(a[1] - b[1]);
        let parts =
            parts_by_pixel(a, b).filter(move |(begin, end)| (end - begin) * length >= CORNER);
        parts.map(move |(begin, end)| lerp(a, b, begin.midpoint(end)))
    });
    let points = [pieces[0].0].into_iter().chain(within).chain([pieces[pieces.len() - 1].1]);
    points.map(|at| at.map(floor)).dedup().collect()
}

/// The pixels, of this size, that a line touches or comes nearer to than the margin.
fn pixels_near(a: Position, b: Position, size_m: [f64; 2], margin_m: f64) -> BTreeSet<Place> {
    let reach_m = margin_m.max(TOUCH * size_m[0].min(size_m[1]));
    let [across, down] = size_m.map(|size_m| (reach_m / size_m).ceil() as isize);
    let in_metres = |[x, y]: Position| [x * size_m[0], y * size_m[1]];
    let is_near = |&[col, row]: &Place| {
        let [left, top, right, bottom] = [col, row, col + 1, row + 1].map(|edge| edge as f64);
        let corners = [[left, top], [right, top], [left, bottom], [right, bottom]]
            .map(|corner| distance_to_line(in_metres(corner), in_metres(a), in_metres(b)));
        let ends = [a, b].map(|[x, y]| {
            let [dx, dy] = in_metres([x - x.clamp(left, right), y - y.clamp(top, bottom)]);
            dx.hypot(dy)
        });
        corners.into_iter().chain(ends).any(|distance_m| distance_m < reach_m)
    };
    let crossed = pixels_crossed(&[(a, b)]);
    // A pixel's surroundings are those of the one before, but for their rim.
    let around = crossed.iter().enumerate().flat_map(|(index, &[col, row])| {
        let is_new =
            move |&(dx, dy): &(isize, isize)| index == 0 || dx.abs() == across || dy.abs() == down;
        iproduct!(-across..=across, -down..=down)
            .filter(is_new)
            .map(move |(dx, dy)| [col + dx, row + dy])
    });
    around.filter(is_near).chain(crossed.iter().copied()).collect()
}

fn centre(place: Place) -> Position {
    place.map(|at| at as f64 + 0.5)
}

//! What a mission asks of a traverse, in the terms that planners know.

use std::collections::HashSet;

use itertools::{Itertools, iproduct};

use crate::geo::{Pixel, Ruler};
use crate::mission::{Goal, Mission, Route, Target};
use crate::raster::Labels;
use crate::terrain::Resource;
use crate::traverse::{Calendar, Lattice, Layout, Request};
use crate::{Error, Result};

/// All that a traverse must do or keep to, but for the ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirements {
    /// The start, the goal and the budget. Its stops are the pinned ones and the required targets.
    pub request: Request,
    /// What the budget limits.
    pub resource: Resource,
    /// The days that share it.
    pub calendar: Calendar,
    /// Where the rover is not to measure.
    pub skipped: Vec<Pixel>,
    /// A route by hand, which takes the planner's place.
    pub drawn: Vec<Pixel>,
    /// The targets that have yet to be measured, with their values in bits.
    pub targets: Vec<(Pixel, f64)>,
    /// The required ones among them, with their names.
    pub required_targets: Vec<(Pixel, String)>,
    /// Whether nothing is measured but the targets, the stops and the two ends.
    pub is_targets_only: bool,
    /// The even spread of sites.
    pub lattice: Lattice,
    /// Whether the sites are just the lattice's, with straight legs between them.
    pub is_papers_lattice: bool,
}

/// A measurement is looked for no more pixels from a target than this.
const MOST_TARGET_REACH: f64 = 16.0;

/// The even spread of the mission's sites. Only a spacing in metres needs a `ruler`.
pub fn lattice(mission: &Mission, ruler: Result<Ruler>) -> Result<Lattice> {
    let (area, route) = (mission.study_area, &mission.route);
    let anchor = route.anchor.unwrap_or_else(|| area.nearest(area.middle()));
    let pixel_size_m = match ruler {
        Ok(ruler) => ruler.pixel_size_m(anchor.centre()),
        Err(error) if route.spacing_m.is_some() => return Err(error),
        Err(_) => [1.0; 2],
    };
    Lattice::new(area, anchor, Lattice::step_for(area, route.spacing_m, pixel_size_m))
}

/// The mission's start, goal, pinned stops and budget. Fails while the start or the goal is not set.
pub fn request(mission: &Mission) -> Result<Request> {
    let Route { start, goal, stops, budget, calendar, .. } = &mission.route;
    let start = start.ok_or_else(|| Error::invalid("the traverse has no start"))?;
    let goal = match *goal {
        Goal::Unset => return Err(Error::invalid("the traverse has no goal")),
        Goal::At(pixel) => Some(pixel),
        Goal::Start => Some(start),
        Goal::Free => None,
    };
    if let Some(pixel) = mission.route.pixels().find(|&pixel| !mission.study_area.contains(pixel)) {
        return Err(Error::invalid(format!(
            "the start, goal or stop at {pixel} lies outside the study area"
        )));
    }
    let end_slope_deg = calendar.overnight_slope_deg;
    Ok(Request { start, goal, stops: stops.clone(), budget: *budget, end_slope_deg })
}

impl Requirements {
    /// Fails while the start or the goal is not set.
    pub fn new(mission: &Mission, ruler: &Ruler) -> Result<Self> {
        let (route, open) = (&mission.route, unmeasured_targets(mission, ruler));
        let required = open.iter().filter(|target| target.is_required);
        let required_targets =
            required.map(|target| (target.pixel, target.name.clone())).collect_vec();
        if let Some((pixel, name)) =
            required_targets.iter().find(|target| !mission.study_area.contains(target.0))
        {
            return Err(Error::invalid(format!(
                "the required target \"{name}\" at {pixel} lies outside the study area"
            )));
        }
        let mut request = request(mission)?;
        request.stops.extend(required_targets.iter().map(|target| target.0));
        let inside = open.iter().filter(|target| mission.study_area.contains(target.pixel));
        let has_regions = !mission.regions.list.is_empty();
        let seeks_novelty = mission.exploration.weight > 0.0
            || mission.onboard.as_ref().is_some_and(|onboard| onboard.curiosity.is_some());
        let requirements = Self {
            request,
            resource: route.resource,
            calendar: route.calendar,
            skipped: route.skipped.clone(),
            drawn: route.drawn.clone(),
            targets: inside.map(|target| (target.pixel, target.value_bits)).collect(),
            required_targets,
            is_targets_only: route.targets_only || !(has_regions || seeks_novelty),
            lattice: lattice(mission, Ok(ruler.clone()))?,
            is_papers_lattice: false,
        };
        Ok(if mission.keeps_papers_lattice() { requirements.on_lattice() } else { requirements })
    }

    /// The same with the planner left to itself.
    pub fn unedited(self) -> Self {
        let stops = self.required_targets.iter().map(|target| target.0).collect();
        let request = Request { stops, ..self.request };
        Self { request, skipped: Vec::new(), drawn: Vec::new(), ..self }
    }

    /// What decides where its sites are.
    pub fn layout(&self, regions: &Labels) -> Layout {
        let lattice = self.lattice.clone();
        if self.is_papers_lattice {
            return Layout::papers(lattice, Some(self.request.start));
        }
        Layout {
            request: Some(Request { budget: None, ..self.request.clone() }),
            via: self.drawn.clone(),
            targets: self.targets.iter().map(|target| target.0).collect(),
            names: self.required_targets.clone(),
            is_targets_only: self.is_targets_only,
            has_nights: self.calendar.days > 1,
            ..Layout::even(lattice, regions.clone())
        }
    }

    /// On the paper's lattice, each place but the start stands for its nearest site.
    pub(super) fn on_lattice(self) -> Self {
        let nearest =
            |pixels: &[Pixel]| pixels.iter().map(|&at| self.lattice.nearest(at)).collect();
        let Request { start, goal, .. } = self.request;
        let goal = goal.map(|goal| if goal == start { goal } else { self.lattice.nearest(goal) });
        Self {
            request: Request { goal, stops: nearest(&self.request.stops), ..self.request },
            skipped: nearest(&self.skipped),
            drawn: nearest(&self.drawn),
            is_papers_lattice: true,
            ..self
        }
    }
}

/// A target has been measured if a measurement lies under a vehicle that stands on it or in a pixel
/// beside its own, and no other target is nearer to that.
fn unmeasured_targets<'a>(mission: &'a Mission, ruler: &Ruler) -> Vec<&'a Target> {
    let (targets, reach_m) = (&mission.targets, mission.route.rover.footprint_m / 2.0);
    if targets.is_empty() {
        return Vec::new();
    }
    let measured: HashSet<Pixel> = mission.measurements.iter().map(|made| made.pixel).collect();
    let gap_m = |a: Pixel, b: Pixel| ruler.distance_m(a.centre(), b.centre());
    let is_measured = |target: &Target| {
        let Pixel { col, row } = target.pixel;
        let [across, down] = (ruler.pixel_size_m(target.pixel.centre()))
            .map(|size_m| (reach_m / size_m).clamp(1.0, MOST_TARGET_REACH) as u32);
        let around = iproduct!(
            col.saturating_sub(across)..=col + across,
            row.saturating_sub(down)..=row + down
        );
        around.map(|(col, row)| Pixel::new(col, row)).filter(|at| measured.contains(at)).any(|at| {
            let own_m = gap_m(at, target.pixel);
            let is_beside = at.col.abs_diff(col).max(at.row.abs_diff(row)) <= 1;
            (is_beside || own_m <= reach_m)
                && targets.iter().all(|other| gap_m(at, other.pixel) >= own_m)
        })
    };
    targets.iter().filter(|target| !is_measured(target)).collect()
}

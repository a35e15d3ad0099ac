//! A mission in the terms that planners know: ground, a request and an objective.

use std::collections::BTreeMap;

use itertools::Itertools;
use ndarray::{Array1, Array2};

use crate::belief::Likelihood;
use crate::geo::{Pixel, Ruler};
use crate::mission::{Goal, Mission, Route, SavedPlan};
use crate::quantity::count;
use crate::raster::{Label, Labels};
use crate::scene::Terrain;
use crate::traverse::{
    GainCurves, Ground, Interest, Lattice, Objective, Planner, Problem, Profile, Request, Resource,
    Rover, Score, Settings, Survey, Traverse, Waypoint,
};
use crate::work::Progress;
use crate::{ById, Error, Result, Shared};

/// All that a planner is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Planning {
    /// Where the rover can drive.
    pub ground: ById<Ground>,
    /// What it must do.
    pub request: Request,
    /// What there is to learn.
    pub stakes: Stakes,
    /// The mission's seed.
    pub seed: u64,
}

/// What there is to learn, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Stakes {
    /// The region of each pixel.
    pub regions: Labels,
    /// Each region's belief and priority.
    pub interests: Shared<BTreeMap<Label, Interest>>,
    /// Kept for as long as the model is, so that a changed prior costs one curve.
    pub curves: ById<GainCurves>,
    /// The same for the regions that have tables of their own.
    pub own_curves: BTreeMap<Label, ById<GainCurves>>,
    /// Clusters of novel ground, and the bits that each further measurement in each is worth.
    pub curiosity: Option<Shared<(Labels, Vec<Vec<f64>>)>>,
    /// The pixels that have been measured, which yield nothing more.
    pub measured: Vec<Pixel>,
}

/// What decides where the rover can drive, and at what cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Surroundings {
    /// The sites.
    pub lattice: Lattice,
    /// Ground distance.
    pub ruler: Ruler,
    /// The painted keep-out zones, and where the scene has no data.
    pub forbidden: Vec<Labels>,
    /// Without it, the ground is flat.
    pub terrain: Option<Terrain>,
    /// The rover model.
    pub rover: Rover,
    /// What the budget limits.
    pub resource: Resource,
}

/// A planner's traverse, scored stop by stop.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Who made it.
    pub planner: Planner,
    /// The route and its totals.
    pub traverse: Traverse,
    /// What each waypoint takes and yields.
    pub score: Score,
}

/// The mission's sites. Only a spacing in metres needs a `ruler`.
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

/// What the mission asks of a traverse. Fails while the start or the goal is not set.
pub fn request(mission: &Mission) -> Result<Request> {
    let Route { start, goal, stops, budget, .. } = &mission.route;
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
    Ok(Request { start, goal, stops: stops.clone(), budget: *budget })
}

impl Surroundings {
    /// Surveys every leg between the sites.
    pub fn ground(&self, progress: &Progress) -> Result<Ground> {
        let forbidden = self.forbidden.iter().cloned().reduce(|mut all, more| {
            all.paint(more.spans(more.bounds()), |new, _| new);
            all
        });
        let profile = self.terrain.as_ref().map(|terrain| |from, to| terrain.profile(from, to));
        let survey = Survey {
            distance_m: &|from, to| self.ruler.distance_m(from, to),
            forbidden: &forbidden.unwrap_or_else(|| Labels::new(0, 0)),
            profile: profile.as_ref().map(|profile| profile as &Profile<'_>),
        };
        Ground::new(&self.lattice, survey, self.rover, self.resource, progress)
    }
}

impl Stakes {
    /// Nothing to learn anywhere.
    pub fn none(regions: Labels) -> Self {
        let certain = Array2::eye(1);
        let curves = GainCurves::new(Likelihood::new(certain.view(), certain.view(), 0.0)).into();
        Self {
            regions,
            interests: Shared::default(),
            curves,
            own_curves: BTreeMap::new(),
            curiosity: None,
            measured: Vec::new(),
        }
    }

    /// What measuring at each site is worth.
    pub fn objective(&self, lattice: &Lattice) -> Objective {
        let interests = BTreeMap::clone(&self.interests);
        let own_curves =
            self.own_curves.iter().map(|(&id, curves)| (id, curves.0.clone())).collect();
        let mut objective =
            Objective::new(lattice, &self.regions, interests, self.curves.0.clone())
                .with_own_curves(own_curves);
        if let Some((clusters, increments)) = self.curiosity.as_deref() {
            objective = objective.with_attractions(clusters, increments.clone());
        }
        objective.without(self.measured.iter().copied())
    }
}

impl Planning {
    /// Fails if the request cannot be met, saying why.
    pub fn problem(&self) -> Result<Problem<'_>> {
        Problem::new(&self.ground, &self.request)
    }

    /// What measuring at each site is worth.
    pub fn objective(&self) -> Objective {
        self.stakes.objective(self.ground.lattice())
    }

    /// Whether a site has been measured, and is not a required stop.
    pub fn is_spent(&self, site: Pixel) -> bool {
        let is_required =
            self.request.stops.iter().any(|&stop| self.ground.lattice().nearest(stop) == site);
        !is_required && self.stakes.measured.contains(&site)
    }

    /// Runs a planner, showing `draft` the routes that it finds on the way.
    pub fn plan(
        &self,
        planner: Planner,
        draft: impl FnMut(Vec<Waypoint>),
        progress: &Progress,
    ) -> Result<Plan> {
        let (problem, objective) = (self.problem()?, self.objective());
        let mut traverse = planner.plan_with_drafts(
            &problem,
            &objective,
            Settings::seeded(self.seed),
            draft,
            progress,
        )?;
        // With curiosity, the bound is on another sum than the gain.
        traverse.bound_bits.take_if(|_| self.stakes.curiosity.is_some());
        let score = Score::new(&traverse.waypoints, &problem, &objective, progress)?;
        Ok(Plan { planner, traverse, score })
    }
}

impl Plan {
    /// Such as "24 in 9 regions".
    pub fn coverage(&self) -> String {
        let measured = self.score.waypoints.iter().filter(|stop| stop.waypoint.measure);
        let regions = measured.clone().map(|stop| stop.region).filter(|&id| id != 0).unique();
        format!("{} in {}", measured.count(), count(regions.count(), "region"))
    }

    /// `[distance, height]` in metres along the route, at the terrain model's own resolution.
    pub fn profile(&self, terrain: &Terrain) -> Result<Vec<[f64; 2]>> {
        let mut points = Vec::new();
        for (from, to) in self.score.waypoints.iter().tuple_windows() {
            let heights =
                terrain.profile(from.waypoint.pixel.centre(), to.waypoint.pixel.centre())?;
            let distances =
                Array1::linspace(from.so_far.length_m, to.so_far.length_m, heights.len());
            points.extend(
                distances
                    .into_iter()
                    .zip(heights)
                    .map(|(distance, height)| [distance, height.into()]),
            );
        }
        Ok(points)
    }

    /// What a mission keeps of it.
    pub fn saved(&self) -> SavedPlan {
        SavedPlan { planner: self.planner, waypoints: self.traverse.waypoints.clone() }
    }
}

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::edit::positive;
use super::{Clock, Edit, Fingerprint, Mission};
use crate::geo::{Grid, Pixel};
use crate::quantity::duration;
use crate::raster::{Label, Labels, Shape};
use crate::terrain::{Elevation, Resource, Rover};
use crate::traverse::{Calendar, Lattice, Path, Planner, Waypoint};
use crate::{Error, Result};

/// What is asked of the traverse.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// The first start that was ever set. The lattice of sites passes through it.
    pub anchor: Option<Pixel>,
    /// The distance between sites, or none for about 50 across the study area.
    pub spacing_m: Option<f64>,
    /// Where the rover is.
    pub start: Option<Pixel>,
    /// Whether a downlink put it there. The digests of stored plans count this.
    pub is_start_exact: bool,
    /// Where it must end.
    pub goal: Goal,
    /// Where it must measure on the way, in any order.
    pub stops: Vec<Pixel>,
    /// Where it is not to measure.
    pub skipped: Vec<Pixel>,
    /// The sites of a route that was drawn by hand, in order. While there are any, no planner runs.
    pub drawn: Vec<Pixel>,
    /// The days that share the budget.
    pub calendar: Calendar,
    /// What the budget limits.
    pub resource: Resource,
    /// In the resource's unit, or none for 1.5 times the cheapest route.
    pub budget: Option<f64>,
    /// How the rover drives and measures.
    pub rover: Rover,
    /// Which planner chooses the route.
    pub planner: Planner,
    /// 1 where the rover must never go.
    pub keep_out: Labels,
    /// Whether the start, the goal and the targets are the only sites.
    pub targets_only: bool,
}

/// Where a traverse ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The scientist has not said yet.
    Unset,
    /// At this pixel.
    At(Pixel),
    /// Where it began.
    Start,
    /// Wherever is best.
    Free,
}

/// A traverse that was chosen for export.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedPlan {
    /// The planner that made it.
    pub planner: Planner,
    /// The start, the stops and the end.
    pub waypoints: Vec<Waypoint>,
    /// The line through them. Plans of formats 1 and 2 run straight from site to site of the lattice.
    pub path: Option<Path>,
    /// The waypoints at which the rover stays overnight.
    pub nights: Vec<usize>,
    /// The budget that it had, given or by default.
    pub budget: Option<f64>,
    /// What it was made for. Missions of format 1 do not say.
    pub inputs: Option<Fingerprint>,
}

/// A change to what is asked of the traverse.
#[derive(Clone, Debug)]
pub enum RouteEdit {
    /// Moves the start. The first one anchors the lattice.
    Start(Pixel),
    /// Sets the goal.
    Goal(Goal),
    /// Replaces the required stops.
    Stops(Vec<Pixel>),
    /// Replaces the sites that are not to be measured.
    Skipped(Vec<Pixel>),
    /// Replaces the drawn route.
    Drawn(Vec<Pixel>),
    /// Sets the days. The budget stays that of the whole traverse.
    Calendar(Calendar),
    /// Sets the metres between sites.
    Spacing(Option<f64>),
    /// Changes what the budget limits. A budget in another unit means nothing, so it is dropped.
    Resource(Resource),
    /// Sets the budget.
    Budget(Option<f64>),
    /// Sets the rover model.
    Rover(Rover),
    /// Chooses the planner, which then takes the place of a drawn route.
    Planner(Planner),
    /// Forbids the covered ground, or allows it again.
    KeepOut(Shape, bool),
    /// Removes every keep-out zone.
    ClearKeepOut,
    /// Makes the start, the goal and the targets the only sites, or not.
    TargetsOnly(bool),
}

impl SavedPlan {
    /// The waypoints of each day, from where it begins. There is at least one day.
    pub fn days(&self) -> impl Iterator<Item = &[Waypoint]> {
        let ends = self.nights.iter().copied().chain([self.waypoints.len().saturating_sub(1)]);
        [0].into_iter()
            .chain(ends)
            .tuple_windows()
            .map(|(first, last)| self.waypoints.get(first..=last).unwrap_or_default())
    }

    /// The line from one waypoint to a later one, with both ends.
    pub fn line(&self, waypoints: RangeInclusive<usize>) -> Vec<[f64; 2]> {
        match &self.path {
            Some(path) => path.between(waypoints),
            None => self.waypoints[waypoints].iter().map(|stop| stop.pixel.centre()).collect(),
        }
    }

    /// Whether its nights are at its waypoints, and its path leads through them.
    pub(super) fn is_whole(&self) -> bool {
        let ends_at = |(leg, stop): (&Vec<[f64; 2]>, &Waypoint)| {
            leg.last().is_some_and(|&end| Pixel::containing(end) == stop.pixel)
        };
        let fits = |Path { legs }: &Path| {
            legs.len() == self.waypoints.len()
                && legs.first().is_some_and(|first| first.len() == 1)
                && legs.iter().zip(&self.waypoints).all(ends_at)
                && legs.iter().flatten().flatten().all(|at| at.abs() < f64::from(u32::MAX))
        };
        self.nights.is_sorted()
            && self.nights.iter().all(|&night| night < self.waypoints.len())
            && self.path.as_ref().is_none_or(fits)
    }

    /// The waypoints up to the first night.
    pub fn first_day(&self) -> &[Waypoint] {
        self.days().next().unwrap_or_default()
    }
}

impl RouteEdit {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Start(_) => "start",
            Self::Goal(_) => "goal",
            Self::Stops(_) | Self::Skipped(_) => "stops",
            Self::Drawn(_) => "drawn route",
            Self::Calendar(_) => "days",
            Self::Spacing(_) => "site spacing",
            Self::Resource(_) | Self::Budget(_) => "budget",
            Self::Rover(_) => "rover model",
            Self::Planner(_) => "planner",
            Self::KeepOut(..) | Self::ClearKeepOut => "keep-out zone",
            Self::TargetsOnly(_) => "choice of sites",
        }
    }
}

impl Mission {
    /// Whether its sites are just those of the lattice, with straight legs between them, as in the
    /// paper: it has a spacing, and neither terrain nor targets.
    pub fn keeps_papers_lattice(&self) -> bool {
        let is_flat = match self.onboard.as_ref().map(|onboard| &onboard.elevation) {
            Some(Elevation::AlongLegs(_)) => return true,
            Some(elevation) => *elevation == Elevation::Unknown,
            None => self.sources.elevation.is_none(),
        };
        is_flat
            && self.route.spacing_m.is_some()
            && self.targets.is_empty()
            && !self.route.targets_only
    }

    /// The pixel that a goal or a stop at this one stands for.
    pub fn site_for(&self, lattice: &Lattice, pixel: Pixel) -> Pixel {
        if self.keeps_papers_lattice() { lattice.nearest(pixel) } else { pixel }
    }

    /// Takes the measurements away from some places, and pins them at others.
    pub fn restop(&self, lattice: &Lattice, removed: &[Pixel], pinned: &[Pixel]) -> Edit {
        let site = |&pixel: &Pixel| self.site_for(lattice, pixel);
        let changed = removed.iter().chain(pinned).map(site).collect_vec();
        let with = |old: &[Pixel], new: &[Pixel]| {
            old.iter().filter(|pixel| !changed.contains(&site(pixel))).chain(new).copied().collect()
        };
        Edit::All(vec![
            RouteEdit::Stops(with(&self.route.stops, pinned)).into(),
            RouteEdit::Skipped(with(&self.route.skipped, removed)).into(),
        ])
    }
}

impl Route {
    /// The most stops that may be pinned.
    pub const MAX_STOPS: usize = 64;

    pub(super) fn new(grid: &Grid) -> Self {
        Self {
            anchor: None,
            spacing_m: None,
            start: None,
            goal: Goal::Unset,
            is_start_exact: false,
            stops: Vec::new(),
            skipped: Vec::new(),
            drawn: Vec::new(),
            calendar: Calendar::default(),
            resource: Resource::Distance,
            budget: None,
            rover: Rover::default(),
            planner: Planner::default(),
            keep_out: Labels::new(grid.width, grid.height),
            targets_only: false,
        }
    }

    /// The start, the goal and the stops, where they are set.
    pub fn pixels(&self) -> impl Iterator<Item = Pixel> {
        let goal = if let Goal::At(pixel) = self.goal { Some(pixel) } else { None };
        self.start.into_iter().chain(goal).chain(self.stops.iter().copied())
    }

    /// Whether a scientist has changed what the planner would do by itself.
    pub fn is_edited(&self) -> bool {
        !(self.stops.is_empty() && self.skipped.is_empty() && self.drawn.is_empty())
    }

    /// Fails if a budget of time gives each of several days more than a day has.
    pub fn check_working_day(&self, clock: Clock) -> Result<()> {
        let (days, day_s) = (self.calendar.days, clock.day_length().as_seconds_f64());
        let budget_s = self.budget.filter(|_| self.resource == Resource::Time && days > 1);
        if budget_s.is_some_and(|budget_s| budget_s / days as f64 > day_s) {
            let (noun, length) = (clock.noun(), duration(day_s));
            return Err(Error::invalid(format!(
                "a {noun} has only {length}: lower the daily budget"
            )));
        }
        Ok(())
    }

    pub(super) fn arrive(&mut self, pixel: Pixel) {
        // A loop still ends where it began, not where a day of it does.
        if let (Goal::Start, Some(start), 2..) = (self.goal, self.start, self.calendar.days) {
            self.goal = Goal::At(start);
        }
        self.apply(RouteEdit::Start(pixel));
        self.is_start_exact = true;
    }

    pub(super) fn apply(&mut self, edit: RouteEdit) {
        match edit {
            RouteEdit::Start(pixel) => {
                self.anchor.get_or_insert(pixel);
                (self.start, self.is_start_exact) = (Some(pixel), false);
            }
            RouteEdit::Skipped(sites) => self.skipped = sites,
            RouteEdit::Drawn(sites) => self.drawn = sites,
            RouteEdit::Calendar(calendar) => self.calendar = calendar,
            RouteEdit::Goal(goal) => self.goal = goal,
            RouteEdit::Stops(stops) => self.stops = stops,
            RouteEdit::Spacing(metres) => self.spacing_m = metres,
            RouteEdit::Resource(resource) => {
                self.budget = self.budget.filter(|_| resource == self.resource);
                self.resource = resource;
            }
            RouteEdit::Budget(budget) => self.budget = budget,
            RouteEdit::Rover(rover) => self.rover = rover,
            RouteEdit::Planner(planner) => (self.planner, self.drawn) = (planner, Vec::new()),
            RouteEdit::ClearKeepOut => self.keep_out.relabel(|_| 0),
            RouteEdit::TargetsOnly(only) => self.targets_only = only,
            RouteEdit::KeepOut(shape, forbid) => {
                self.keep_out.cover(&shape, |_| Label::from(forbid))
            }
        }
    }

    /// What must hold after every edit, and of every file that is opened.
    pub(super) fn check(&self) -> Result<()> {
        self.spacing_m.map(|metres| positive("the spacing", metres)).transpose()?;
        let budget = self.budget.filter(|&budget| budget != 0.0);
        budget.map(|budget| positive("the budget", budget)).transpose()?;
        if self.stops.len() > Self::MAX_STOPS
            || self.skipped.len().max(self.drawn.len()) > Lattice::MAX_SITES
        {
            let (stops, sites) = (Self::MAX_STOPS, Lattice::MAX_SITES);
            return Err(Error::invalid(format!(
                "a traverse has at most {stops} required stops and {sites} drawn or skipped sites"
            )));
        }
        self.calendar.check()?;
        self.rover.check()
    }
}

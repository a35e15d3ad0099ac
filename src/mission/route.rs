use super::edit::{not_negative, positive};
use crate::Result;
use crate::geo::{Grid, Pixel};
use crate::raster::{Label, Labels, Shape};
use crate::traverse::{Planner, Resource, Rover, Waypoint};

/// What is asked of the traverse. Its pixels snap to the nearest site when it is planned.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// The first start that was ever set. The lattice of sites passes through it.
    pub anchor: Option<Pixel>,
    /// The distance between sites, or none for about 50 across the study area.
    pub spacing_m: Option<f64>,
    /// Where the rover is.
    pub start: Option<Pixel>,
    /// Where it must end.
    pub goal: Goal,
    /// Where it must measure on the way, in any order.
    pub stops: Vec<Pixel>,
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
}

/// Where a traverse ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The scientist has not said yet.
    Unset,
    /// At the site nearest to this pixel.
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
    /// Every site passed, in order.
    pub waypoints: Vec<Waypoint>,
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
    /// Sets the metres between sites.
    Spacing(Option<f64>),
    /// Changes what the budget limits. A budget in another unit means nothing, so it is dropped.
    Resource(Resource),
    /// Sets the budget.
    Budget(Option<f64>),
    /// Sets the rover model.
    Rover(Rover),
    /// Chooses the planner.
    Planner(Planner),
    /// Forbids the covered ground, or allows it again.
    KeepOut(Shape, bool),
}

impl RouteEdit {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Start(_) => "start",
            Self::Goal(_) => "goal",
            Self::Stops(_) => "required stops",
            Self::Spacing(_) => "site spacing",
            Self::Resource(_) | Self::Budget(_) => "budget",
            Self::Rover(_) => "rover model",
            Self::Planner(_) => "planner",
            Self::KeepOut(..) => "keep-out zone",
        }
    }
}

impl Route {
    pub(super) fn new(grid: &Grid) -> Self {
        Self {
            anchor: None,
            spacing_m: None,
            start: None,
            goal: Goal::Unset,
            stops: Vec::new(),
            resource: Resource::Distance,
            budget: None,
            rover: Rover::default(),
            planner: Planner::default(),
            keep_out: Labels::new(grid.width, grid.height),
        }
    }

    /// The start, the goal and the stops, where they are set.
    pub fn pixels(&self) -> impl Iterator<Item = Pixel> {
        let goal = if let Goal::At(pixel) = self.goal { Some(pixel) } else { None };
        self.start.into_iter().chain(goal).chain(self.stops.iter().copied())
    }

    pub(super) fn apply(&mut self, edit: RouteEdit) {
        match edit {
            RouteEdit::Start(pixel) => {
                self.anchor.get_or_insert(pixel);
                self.start = Some(pixel);
            }
            RouteEdit::Goal(goal) => self.goal = goal,
            RouteEdit::Stops(stops) => self.stops = stops,
            RouteEdit::Spacing(metres) => self.spacing_m = metres,
            RouteEdit::Resource(resource) => {
                self.budget = self.budget.filter(|_| resource == self.resource);
                self.resource = resource;
            }
            RouteEdit::Budget(budget) => self.budget = budget,
            RouteEdit::Rover(rover) => self.rover = rover,
            RouteEdit::Planner(planner) => self.planner = planner,
            RouteEdit::KeepOut(shape, forbid) => {
                self.keep_out.cover(&shape, |_| Label::from(forbid))
            }
        }
    }

    /// What must hold after every edit, and of every file that is opened.
    pub(super) fn check(&self) -> Result<()> {
        self.spacing_m.map(|metres| positive("the spacing", metres)).transpose()?;
        self.budget.map(|budget| not_negative("the budget", budget)).transpose()?;
        self.rover.check()
    }
}

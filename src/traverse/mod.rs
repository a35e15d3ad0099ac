//! Where the rover can go, what going there is worth, and the planners that choose. No I/O.
//!
//! A [`Layout`] of sites on a [`DriveGrid`](crate::terrain::DriveGrid) becomes [`Ground`], a
//! directed graph of costs, and a [`Request`] on that ground becomes a [`Problem`]. An
//! [`Objective`] says what measurements are worth. A [`Planner`] turns the two into a [`Traverse`],
//! or walks one in a [`Simulation`]. The ground then joins its stops into an [`Itinerary`].
//!
//! ```
//! # use std::{collections::BTreeMap, sync::Arc};
//! # use ndarray::{Array2, array};
//! # use outcrop::{belief::*, geo::*, raster::Labels, terrain::*, traverse::*, work::Progress};
//! let progress = Progress::default();
//! let regions = Labels::from_array(array![[0, 0, 0, 0], [1, 1, 1, 1]].view());
//! let ruler = Ruler::new(&Grid { pixel_size_m: Some(10.0), ..Grid::plain(4, 2) })?;
//! let surface = Surface::flat(regions.bounds(), ruler, Rover::default());
//! let grid = DriveGrid::new(surface, Resource::Distance, &progress)?;
//! let lattice = Lattice::new(regions.bounds(), Pixel::new(0, 0), [1, 1])?;
//! let ground = Ground::on_lattice(grid.into(), &lattice, None, &progress)?;
//! let problem = Problem::new(&ground, &Request::between(Pixel::new(0, 0), Pixel::new(3, 0)))?;
//!
//! let likelihood = Likelihood::new(array![[0.8, 0.2], [0.2, 0.8]].view(), Array2::eye(2).view(), 0.0);
//! let interests = BTreeMap::from([(1, Interest { belief: Belief::new([0.5, 0.5]), priority: 1.0 })]);
//! let objective = Objective::new(ground.sites(), &regions, interests, Arc::new(GainCurves::new(likelihood)));
//!
//! let traverse = Planner::Search.plan(&problem, &objective, Settings::default(), &progress)?;
//! assert!(traverse.length_m <= 45.0);
//! assert_eq!(traverse.waypoints.iter().filter(|waypoint| waypoint.measure).count(), 3);
//! # Ok::<(), outcrop::Error>(())
//! ```

mod calendar;
mod course;
mod curves;
mod field;
mod gains;
mod ground;
mod lattice;
mod layout;
mod objective;
pub mod orienteering;
mod path;
mod planner;
mod problem;
mod score;
mod simulation;
mod sites;
mod sketch;

pub use calendar::Calendar;
pub use curves::GainCurves;
pub use ground::Ground;
pub use lattice::Lattice;
pub use layout::Layout;
pub use objective::{Interest, Objective};
pub use path::{Itinerary, Path};
pub use planner::{Planner, Settings, Traverse, Waypoint, gain_by_budget};
pub use problem::{Problem, Request};
pub use score::{Score, ScoredWaypoint};
pub use simulation::{Outcome, Simulation, Step};
pub use sites::{Site, Sites};

//! How to drive: drivable ground, paths at any angle, and the checker. No I/O.
//!
//! A [`Surface`] holds the raw inputs. A [`DriveGrid`] is worked out from it once, and finds paths
//! quickly. [`check_route`] replays any line against the surface alone, so that it shares no
//! shortcut with what found the line.
//!
//! ```
//! # use outcrop::{geo::*, raster::*, terrain::*, work::Progress};
//! let scene = Grid { pixel_size_m: Some(1.0), ..Grid::plain(20, 20) };
//! let mut surface = Surface::flat(scene.bounds(), Ruler::new(&scene)?, Rover::default());
//! let fence = (0..15).map(|row| (Span { row, cols: 10..11 }, 1));
//! surface.keep_out.paint(fence, |new, _| new);
//! let (from, to) = ([2.5, 2.5], [17.5, 2.5]);
//! assert!(check_route(&surface, &[vec![from, to]]).failure().is_some());
//!
//! let progress = Progress::default();
//! let grid = DriveGrid::new(surface.clone(), Resource::Distance, &progress)?;
//! let path = grid.cheapest_path(from, to, &progress)?.expect("the fence has an end");
//! assert!(check_route(&surface, &[path]).failure().is_none());
//! # Ok::<(), outcrop::Error>(())
//! ```

mod check;
mod grid;
mod heights;
mod leg_slopes;
mod line;
mod rover;
mod surface;
mod warp;

pub use check::{Check, CheckResult, Checks, check_route};
pub use grid::{CostField, DriveGrid, Reachable};
pub use heights::HeightGrid;
pub use leg_slopes::{LegSlope, LegSlopes};
pub use line::without_collinear_points;
pub(crate) use line::{distance_to_line, parts_by_pixel};
pub(crate) use rover::QUANTUM;
pub use rover::{Resource, Rover, Usage};
pub use surface::{Elevation, ProfilePoint, Surface};
pub use warp::Warp;

/// A place as `[x, y]` in the scene's pixels, unless another grid is named. The first pixel's
/// centre is `[0.5, 0.5]`.
pub type Position = [f64; 2];

/// Columns and rows to each neighbour on a grid. The second half reverses the first, which never
/// leads up.
pub(crate) const HEADINGS: [[isize; 2]; 8] =
    [[1, 0], [0, 1], [1, 1], [-1, 1], [-1, 0], [0, -1], [-1, -1], [1, -1]];
/// What turning round adds to a heading.
pub(crate) const HALF_TURN: usize = HEADINGS.len() / 2;

//! What the ground is like for the vehicle, as values that can be drawn or written.

use ndarray::{Array2, Zip};

use super::SceneValues;
use crate::geo::Pixel;
use crate::terrain::{CostField, DriveGrid, Position};
use crate::work::Progress;
use crate::{Error, Result};

/// A value for every place on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerrainLayer {
    /// The vehicle's tilt in degrees.
    Tilt,
    /// 1 where the vehicle may not be, and 0 where it may.
    Undrivable,
    /// The cost of the cheapest drive from a pixel, in the unit of the budget.
    Cost(Pixel),
}

/// A layer that has been worked out, and can be asked at any position.
pub struct TerrainValues<'a> {
    grid: &'a DriveGrid,
    source: Source,
}

enum Source {
    Tilts(Array2<f32>),
    Moves,
    Costs(CostField),
}

/// The most values along a side of [`SceneValues`].
const MOST_SIDE: u32 = 2048;

impl TerrainLayer {
    /// Fails for a tilt without a terrain model, and for a cost from undrivable ground.
    pub fn on<'a>(self, grid: &'a DriveGrid, progress: &Progress) -> Result<TerrainValues<'a>> {
        let surface = grid.surface();
        let source = match self {
            Self::Tilt => {
                let heights = surface
                    .heights()
                    .ok_or_else(|| Error::invalid("tilt needs a terrain model"))?;
                Source::Tilts(heights.tilts_deg(&surface.ruler, surface.rover.footprint_m))
            }
            Self::Undrivable => Source::Moves,
            Self::Cost(from) => {
                Source::Costs(grid.costs_from(from.centre(), progress)?.ok_or_else(|| {
                    Error::invalid(format!(
                        "{from} is on undrivable ground, as a vehicle there {}",
                        grid.why_undrivable(from.centre())
                    ))
                })?)
            }
        };
        Ok(TerrainValues { grid, source })
    }
}

impl TerrainValues<'_> {
    /// The value at a position of the scene, or NaN.
    pub fn at(&self, at: Position) -> f32 {
        match &self.source {
            Source::Tilts(tilts) => {
                let index =
                    self.grid.surface().heights().and_then(|heights| heights.index_under(at));
                index.map_or(f32::NAN, |index| tilts[index])
            }
            Source::Moves => f32::from(!self.grid.is_drivable(at)),
            Source::Costs(costs) => costs.at(at).map_or(f32::NAN, |cost| cost as f32),
        }
    }

    /// The values over the study area, at as many of the scene's pixels as a map can show.
    pub fn on_scene(&self) -> SceneValues {
        let area = self.grid.surface().area;
        let step = area.width.max(area.height).div_ceil(MOST_SIDE);
        let mut values = Array2::zeros(area.shape_at(step));
        Zip::indexed(&mut values).par_for_each(|(row, col), value| {
            *value =
                self.at(
                    Pixel::new(area.col + col as u32 * step, area.row + row as u32 * step).centre()
                );
        });
        SceneValues { area, step, values }
    }
}

//! Cheapest paths, and the cost of driving everywhere.

use rayon::prelude::*;

use super::DriveGrid;
use super::search::{Costs, Search};
use crate::Result;
use crate::terrain::line::floor;
use crate::terrain::{Position, Resource, Warp};
use crate::work::Progress;

/// The cost of the cheapest drive from one place to every cell.
#[derive(Clone, Debug)]
pub struct CostField {
    warp: Warp,
    costs: Costs,
    /// What one of the whole numbers is in the resource's unit.
    unit: f64,
}

/// A very long drive spares its climbs over stages of about this many cells.
const STAGE_CELLS: usize = 1500;

impl DriveGrid {
    /// The cheapest way between two drivable positions, with both ends and the turning points.
    pub fn cheapest_path(
        &self,
        from: Position,
        to: Position,
        progress: &Progress,
    ) -> Result<Option<Vec<Position>>> {
        if self.is_even(self.resource) && self.is_clear(from, to) {
            return Ok(Some(vec![from, to]));
        }
        let only_climbs_count = !self.is_even(self.resource) && self.paces.is_empty();
        let path = match only_climbs_count && self.work_between(from, to) > 4 * STAGE_CELLS {
            true => self.path_in_stages(from, to, progress)?,
            false => self.path_within(from, to, usize::MAX, self.resource, progress)?,
        };
        Ok(path.map(|path| self.tightened(&path)))
    }

    /// A short way between two positions, found quickly by looking near them first. It strays no
    /// farther from them than `most_detour` times their distance, which may be infinite.
    pub fn short_path(
        &self,
        from: Position,
        to: Position,
        most_detour: f64,
        progress: &Progress,
    ) -> Result<Option<Vec<Position>>> {
        if self.is_clear(from, to) {
            return Ok(Some(vec![from, to]));
        }
        let cells = self.work_between(from, to);
        let widest = ((most_detour * cells as f64) as usize).min(self.width.max(self.height));
        let mut padding = cells / 8 + 4;
        loop {
            if let Some(path) = self.path_within(from, to, padding, Resource::Distance, progress)? {
                return Ok(Some(self.pulled(&path, Resource::Distance)));
            } else if padding >= widest {
                return Ok(None);
            }
            padding = widest.min(4 * padding);
        }
    }

    /// The cost of driving from a position to everywhere; none if it is not drivable.
    pub fn costs_from(&self, from: Position, progress: &Progress) -> Result<Option<CostField>> {
        let Some(source) = self.cell_at(from).filter(|_| self.is_drivable(from)) else {
            return Ok(None);
        };
        let search = Search::new(self, [0..self.width, 0..self.height], self.resource);
        let costs = search.everywhere(source, progress)?;
        let speed_m_s = self.surface.fastest_m_s();
        let per_km = self.surface.rover.drive(1e3, 0.0, 0.0, speed_m_s).of(self.resource);
        let unit = per_km / 1e3 / search.units_per_m;
        Ok(Some(CostField { warp: self.warp.clone(), costs, unit }))
    }

    /// The shortest way, made the cheapest stage by stage. Sparing climbs over the whole of it at
    /// once would search nearly all of a large model.
    fn path_in_stages(
        &self,
        from: Position,
        to: Position,
        progress: &Progress,
    ) -> Result<Option<Vec<Position>>> {
        let Some(shortest) =
            self.path_within(from, to, usize::MAX, Resource::Distance, progress)?
        else {
            return Ok(None);
        };
        let cheapest = |stage: &[Position]| {
            let (from, to) = (stage[0], stage[stage.len() - 1]);
            let path = self.path_within(from, to, STAGE_CELLS / 3, self.resource, progress)?;
            Ok(path.unwrap_or_else(|| stage.to_vec()))
        };
        let stages: Vec<_> =
            shortest.par_chunks(STAGE_CELLS).map(cheapest).collect::<Result<_>>()?;
        Ok(Some(stages.concat()))
    }

    /// The cheapest way by the centres of cells, no more than `padding` cells outside the box
    /// around its ends.
    fn path_within(
        &self,
        from: Position,
        to: Position,
        padding: usize,
        resource: Resource,
        progress: &Progress,
    ) -> Result<Option<Vec<Position>>> {
        let (Some(source), Some(goal)) = (self.cell_at(from), self.cell_at(to)) else {
            return Ok(None);
        };
        if !(self.is_drivable(from) && self.is_drivable(to)) {
            return Ok(None);
        }
        let window = [(0, self.width), (1, self.height)].map(|(axis, count)| {
            let (first, last) = (source[axis].min(goal[axis]), source[axis].max(goal[axis]));
            first.saturating_sub(padding)..count.min((last + 1).saturating_add(padding))
        });
        let search = Search::new(self, window, resource);
        let costs = search.towards(source, goal, progress)?;
        Ok(costs.get(goal).map(|_| {
            let cells = search.way_back(&costs, source, goal).into_iter().rev();
            [from].into_iter().chain(cells.map(|cell| self.centre(cell))).chain([to]).collect()
        }))
    }
}

impl CostField {
    /// The cost to a position, in the resource's unit, unless no drivable way leads there.
    pub fn at(&self, at: Position) -> Option<f64> {
        let cell = self.warp.forward(at).map(|at| floor(at) as usize);
        Some(f64::from(self.costs.get(cell)?) * self.unit)
    }
}

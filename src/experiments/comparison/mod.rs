//! The comparison of planners in section VI of Candela et al.: Tables II and III, and Figure 9.

mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
pub use summary::{Measure, Summary, Test};

use crate::analysis::{Stakes, World};
use crate::belief::{Belief, nearest_other};
use crate::geo::{Pixel, PixelRect};
use crate::quantity::count;
use crate::raster::Label;
use crate::stats::mean;
use crate::terrain::{DriveGrid, Resource, Surface};
use crate::traverse::{
    Ground, Interest, Lattice, Layout, Objective, Planner, Problem, Request, Settings, Simulation,
};
use crate::work::Progress;
use crate::{Error, Result, Shared};

/// The names of the strips, from west to east.
pub const STRIPS: [&str; 3] = ["A", "B", "C"];

/// What to compare, and how often.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Design {
    /// The planners.
    pub planners: Vec<Planner>,
    /// The pairs of start and goal in each strip.
    pub pairs: usize,
}

/// A design on a mission's ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// What to compare.
    pub design: Design,
    /// The ground of the study area, which is cut into strips.
    pub surface: Shared<Surface>,
    /// The even spread of sites.
    pub lattice: Lattice,
    /// Whether the sites are just the lattice's, with straight legs between them.
    pub is_papers_lattice: bool,
    /// Its regions.
    pub stakes: Stakes,
    /// Where readings come from.
    pub world: World,
    /// Seeds the pairs, the readings and the planners.
    pub seed: u64,
}

/// All planners between one start and one goal, with the same readings.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// An index into [`STRIPS`].
    pub strip: usize,
    /// Counts the pairs of the strip.
    pub pair: usize,
    /// In the order of [`Design::planners`].
    pub endings: Vec<Ending>,
}

/// How one simulated traverse ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    /// The distance driven.
    pub length_m: f64,
    /// The readings taken.
    pub measurements: usize,
    /// The regions with at least one of them.
    pub regions: usize,
    /// Summed over the regions that have a site in the strip.
    pub entropy_bits: f64,
    /// The right unit's probability, averaged over those of them whose unit is known.
    pub correct_probability: Option<f64>,
}

struct Strip {
    ground: Ground,
    objective: Objective,
}

/// The prior on the true unit, and as much again on the unit most like it.
const PRIOR_OF_EACH: f64 = 0.4;
/// Pairs with no route between them are drawn again, this many times at most.
const MOST_DRAWS: usize = 1_000;

impl Design {
    /// As many as in the paper.
    pub const PAPERS_PAIRS: usize = 200;
    /// The most pairs to a strip.
    pub const MAX_PAIRS: usize = 10_000;
}

impl Comparison {
    /// Reports each trial as it ends. The trials do not depend on the order in which they end.
    pub fn run(&self, report: &(dyn Fn(Trial) + Sync), progress: &Progress) -> Result<()> {
        let grid =
            DriveGrid::new(Surface::clone(&self.surface), Resource::Distance, &progress.part())?;
        let grid = Arc::new(grid);
        let strips: Vec<_> = (0..STRIPS.len())
            .map(|index| self.strip(index, &grid, &progress.part()))
            .try_collect()?;
        progress.begin(self.design.pairs * strips.len());
        iproduct!(0..self.design.pairs, 0..strips.len()).par_bridge().try_for_each(
            |(pair, strip)| {
                let mut rng = Pcg64::new(self.seed.into(), (pair * STRIPS.len() + strip) as u128);
                let endings = self.trial(
                    &strips[strip],
                    Pcg64::seed_from_u64(rng.random()),
                    &progress.part(),
                );
                let endings = endings.map_err(|error| match error {
                    Error::Invalid(cause) => {
                        Error::invalid(format!("strip {}: {cause}", STRIPS[strip]))
                    }
                    other => other,
                })?;
                report(Trial { strip, pair, endings });
                progress.advance(1)
            },
        )
    }

    /// Whether regions begin torn between their mapped unit and its nearest, as in the paper. If
    /// not, they begin with the mission's own beliefs.
    pub fn has_papers_priors(&self) -> bool {
        self.world.sensor.as_ref().is_some_and(|sensor| !sensor.units.is_empty())
    }

    /// Says where the readings and the priors come from.
    pub fn description(&self) -> String {
        let supposed = match self.world.supposed.len() {
            0 => String::new(),
            regions => format!(", and in {} from a supposed unit", count(regions, "region")),
        };
        let priors = match self.has_papers_priors() {
            true => "Priors put 40% on the mapped unit and 40% on the unit most like it.",
            false => "Priors are the mission's own.",
        };
        format!("Readings come from {}{supposed}. {priors}", self.world.source().description())
    }

    fn strip(&self, index: usize, grid: &Arc<DriveGrid>, progress: &Progress) -> Result<Strip> {
        let (area, whole) = (strip_of(self.surface.area, index), &self.lattice);
        let lattice = Lattice::new(area, whole.pixel(0), whole.step())
            .ok()
            .filter(|lattice| lattice.shape().1 >= 2);
        let lattice = lattice.ok_or_else(|| {
            Error::invalid("three strips need at least six columns of sites: lower the spacing")
        })?;

        let layout = match self.is_papers_lattice {
            true => Layout::papers(lattice, None),
            false => Layout::even(lattice, self.stakes.regions.clone()),
        };
        let ground = layout.ground(grid.clone(), progress)?;

        let present: BTreeSet<Label> =
            ground.sites().pixels().map(|pixel| self.stakes.regions.get(pixel)).collect();
        let interests = self.stakes.interests.iter().filter(|(id, _)| present.contains(id));
        let interests: BTreeMap<_, _> =
            interests.map(|(&id, interest)| (id, self.interest(id, interest))).collect();
        let objective =
            Stakes { interests: interests.into(), curiosity: None, ..self.stakes.clone() }
                .objective(ground.sites());
        Ok(Strip { ground, objective })
    }

    fn interest(&self, region: Label, own: &Interest) -> Interest {
        let truth = self.world.true_unit(region, self.seed).filter(|_| self.has_papers_priors());
        let torn = truth.map(|truth| {
            Belief::new(torn_prior(self.world.model.unit_minerals.values.view(), truth))
        });
        Interest { belief: torn.unwrap_or_else(|| own.belief.clone()), priority: 1.0 }
    }

    fn trial(&self, strip: &Strip, mut rng: Pcg64, progress: &Progress) -> Result<Vec<Ending>> {
        let (problem, seed) = (&random_problem(&strip.ground, &mut rng)?, rng.random());
        let ending = |&planner| {
            let simulation = Simulation {
                planner,
                problem,
                objective: &strip.objective,
                settings: Settings::trial(seed),
            };
            let outcome = simulation.run(
                |pixel, region| self.world.read(pixel, region, seed),
                |_| (),
                progress,
            )?;
            let correct = outcome
                .beliefs
                .iter()
                .filter_map(|(&id, belief)| self.world.correct_probability(id, belief, seed));
            let correct = correct.collect_vec();
            Ok(Ending {
                length_m: outcome.usage.length_m,
                measurements: outcome.readings,
                regions: outcome.regions.len(),
                entropy_bits: outcome.entropy_bits,
                correct_probability: (!correct.is_empty()).then(|| mean(&correct)),
            })
        };
        self.design.planners.iter().map(ending).collect()
    }
}

/// One of the equal strips of an area.
pub fn strip_of(area: PixelRect, index: usize) -> PixelRect {
    let edge = |index: usize| area.col + (area.width as usize * index / STRIPS.len()) as u32;
    PixelRect::spanning(edge(index)..edge(index + 1), area.rows())
}

/// From any site on the west edge to any on the east edge, on 1.5 times the shortest route.
fn random_problem<'a>(ground: &'a Ground, rng: &mut Pcg64) -> Result<Problem<'a>> {
    let lattice = ground.sites().lattice();
    let edge = |site| {
        let is_on_edge = |&pixel: &Pixel| lattice.nearest(pixel).col == lattice.pixel(site).col;
        ground.sites().pixels().filter(is_on_edge).collect_vec()
    };
    let (west, east) = (edge(0), edge(lattice.sites() - 1));
    let mut draw =
        || Problem::new(ground, &Request::between(*west.choose(rng)?, *east.choose(rng)?)).ok();
    (0..MOST_DRAWS)
        .find_map(|_| draw())
        .ok_or_else(|| Error::invalid("no route leads from its west edge to its east edge"))
}

fn torn_prior(unit_minerals: ndarray::ArrayView2<'_, f64>, truth: usize) -> Vec<f64> {
    let (units, rival) = (unit_minerals.nrows(), nearest_other(unit_minerals, truth));
    let rest = (1.0 - 2.0 * PRIOR_OF_EACH) / (units as f64 - 2.0);
    let weight = |unit| if unit == truth || Some(unit) == rival { PRIOR_OF_EACH } else { rest };
    crate::belief::normalised((0..units).map(weight))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_prior_is_torn_between_the_truth_and_its_nearest() {
        let units = array![[0.9, 0.1], [0.5, 0.5], [0.2, 0.8], [0.1, 0.9]];
        let percent = |prior: Vec<f64>| prior.iter().map(|p| (100.0 * p).round()).collect_vec();
        assert_eq!(percent(torn_prior(units.view(), 2)), [10.0, 10.0, 40.0, 40.0]);
        assert_eq!(percent(torn_prior(units.slice(ndarray::s![..2, ..]), 0)), [50.0, 50.0]);
    }
}

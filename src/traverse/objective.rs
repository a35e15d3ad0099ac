use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::gains::Gains;
use super::{GainCurves, Lattice, Problem, Site};
use crate::Result;
use crate::belief::{Belief, Effort};
use crate::geo::Pixel;
use crate::raster::{Label, Labels};
use crate::work::Progress;

/// What measurements are worth: the sum over regions of priority times gain.
#[derive(Clone, Debug)]
pub struct Objective {
    lattice: Lattice,
    region_of: Vec<Label>,
    /// For each site that can be measured, its region's index in `interests`.
    group_of: Vec<Option<u16>>,
    pub(super) interests: Vec<(Label, Interest)>,
    pub(super) curves: Arc<GainCurves>,
}

/// What is believed about a region, and how much it matters.
#[derive(Clone, Debug, PartialEq)]
pub struct Interest {
    /// The belief today.
    pub belief: Belief,
    /// The weight of its gain: 0 or more, and 1 for an ordinary region.
    pub priority: f64,
}

impl Objective {
    /// Sites outside the regions of `interests` yield nothing.
    pub fn new(
        lattice: &Lattice,
        regions: &Labels,
        interests: BTreeMap<Label, Interest>,
        curves: Arc<GainCurves>,
    ) -> Self {
        let interests: Vec<_> = interests.into_iter().filter(|(label, _)| *label != 0).collect();
        let region_of: Vec<_> = lattice.pixels().map(|pixel| regions.get(pixel)).collect();
        let group = |label| interests.binary_search_by_key(label, |entry| entry.0).ok();
        let group_of = region_of.iter().map(|label| Some(group(label)? as u16)).collect();
        Self { lattice: lattice.clone(), region_of, group_of, interests, curves }
    }

    /// The objective with nothing to measure at these pixels, such as those measured already.
    #[must_use]
    pub fn without(mut self, pixels: impl IntoIterator<Item = Pixel>) -> Self {
        for site in pixels.into_iter().filter_map(|pixel| self.lattice.site(pixel)) {
            self.group_of[site] = None;
        }
        self
    }

    pub(super) fn region(&self, site: Site) -> Label {
        self.region_of[site]
    }

    /// Gains that are right for any traverse that solves `problem`.
    pub(super) fn gains_for(&self, problem: &Problem<'_>, progress: &Progress) -> Result<Gains> {
        let reached = problem.reach().into_iter().enumerate().filter(|(_, reached)| *reached);
        self.gains_at(reached.map(|(site, _)| site), problem.most_measurements(), progress)
    }

    /// Gains that are right for up to `most` measurements among `sites`, and no longer than that.
    pub(super) fn gains_at(
        &self,
        sites: impl IntoIterator<Item = Site>,
        most: usize,
        progress: &Progress,
    ) -> Result<Gains> {
        let mut lengths = vec![0; self.interests.len()];
        for group in sites.into_iter().filter_map(|site| self.group_of[site]) {
            let length = &mut lengths[usize::from(group)];
            *length = most.min(*length + 1);
        }
        let mut longest = HashMap::<&Belief, usize>::new();
        for ((_, interest), &length) in self.interests.iter().zip(&lengths) {
            let longest = longest.entry(&interest.belief).or_default();
            *longest = length.max(*longest);
        }
        progress.begin(longest.len());
        let fill_cache = |(belief, length)| {
            progress.advance(1).map(|()| drop(self.curves.increments(belief, length, Effort::Fine)))
        };
        longest.into_par_iter().try_for_each(fill_cache)?;

        let increments = (self.interests.iter().zip(lengths))
            .map(|((_, interest), length)| interest.increments(&self.curves, length, Effort::Fine))
            .collect();
        Ok(Gains { group_of: self.group_of.clone(), increments })
    }

    /// What a blind planner sees: 1 for every site that can be measured.
    pub(super) fn blind_gains(&self) -> Gains {
        let mut increments = vec![Vec::new(); self.interests.len()];
        for &group in self.group_of.iter().flatten() {
            increments[usize::from(group)].push(1.0);
        }
        Gains { group_of: self.group_of.clone(), increments }
    }
}

impl Interest {
    pub(super) fn increments(&self, curves: &GainCurves, count: usize, effort: Effort) -> Vec<f64> {
        let bits = curves.increments(&self.belief, count, effort);
        bits.into_iter().map(|bits| self.priority * bits).collect()
    }
}

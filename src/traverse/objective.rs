use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::gains::{Gains, Tally};
use super::{GainCurves, Problem, Site, Sites, Waypoint};
use crate::belief::{Belief, Effort};
use crate::geo::Pixel;
use crate::raster::{Label, Labels};
use crate::work::Progress;
use crate::{Error, Result, Shared};

/// What measurements are worth: the sum over regions of priority times gain, and the values of targets.
#[derive(Clone, Debug)]
pub struct Objective {
    sites: Shared<Sites>,
    region_of: Vec<Label>,
    /// For each site that can be measured, its region's index in `interests`.
    group_of: Vec<Option<u16>>,
    pub(super) interests: Vec<(Label, Interest)>,
    curves: Arc<GainCurves>,
    own_curves: BTreeMap<Label, Arc<GainCurves>>,
    /// Groups of sites that are worth measuring for what they are, whatever their regions.
    attractions: Option<Gains>,
    /// What measuring at each target adds to the gain there.
    values: BTreeMap<Site, f64>,
    /// For each of `interests`, the measurements that an earlier part of the traverse makes there.
    planned: Vec<usize>,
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
        sites: &Shared<Sites>,
        regions: &Labels,
        interests: BTreeMap<Label, Interest>,
        curves: Arc<GainCurves>,
    ) -> Self {
        let interests: Vec<_> = interests.into_iter().filter(|(label, _)| *label != 0).collect();
        let region_of: Vec<_> = sites.pixels().map(|pixel| regions.get(pixel)).collect();
        let group = |label| interests.binary_search_by_key(label, |entry| entry.0).ok();
        let group_of = region_of.iter().map(|label| Some(group(label)? as u16)).collect();
        Self {
            sites: sites.clone(),
            region_of,
            group_of,
            planned: vec![0; interests.len()],
            interests,
            curves,
            own_curves: BTreeMap::new(),
            attractions: None,
            values: BTreeMap::new(),
        }
    }

    /// The objective in which these regions have likelihoods of their own.
    #[must_use]
    pub fn with_own_curves(self, own_curves: BTreeMap<Label, Arc<GainCurves>>) -> Self {
        Self { own_curves, ..self }
    }

    /// The objective in which planners are also drawn to the sites of some groups, labelled from 1.
    /// `increments` has what each further measurement in a group is worth, in bits.
    ///
    /// A planner values a site by its group or by its region, whichever offers more for a first
    /// measurement. A traverse's expected gain still counts its regions alone.
    #[must_use]
    pub fn with_attractions(self, groups: &Labels, increments: Vec<Vec<f64>>) -> Self {
        let group_of = self.sites.pixels().map(|pixel| groups.get(pixel).checked_sub(1)).collect();
        Self { attractions: Some(Gains::new(group_of, increments)), ..self }
    }

    /// The objective in which measuring at each of these pixels is worth so many bits more.
    #[must_use]
    pub fn with_targets(mut self, targets: impl IntoIterator<Item = (Pixel, f64)>) -> Self {
        for (pixel, bits) in targets.into_iter().filter(|&(_, bits)| bits > 0.0) {
            if let Some(site) = self.sites.site(pixel) {
                *self.values.entry(site).or_default() += bits;
            }
        }
        self
    }

    /// The objective with nothing to measure at these pixels, such as those measured already.
    #[must_use]
    pub fn without(mut self, pixels: impl IntoIterator<Item = Pixel>) -> Self {
        for site in pixels.into_iter().filter_map(|pixel| self.sites.site(pixel)) {
            self.group_of[site] = None;
            self.values.remove(&site);
            if let Some(attractions) = &mut self.attractions {
                attractions.group_of[site] = None;
            }
        }
        self
    }

    /// The objective for the rest of a traverse that will have measured at these pixels.
    pub(super) fn after(&self, pixels: &[Pixel]) -> Self {
        let mut later = self.clone();
        for site in pixels.iter().filter_map(|&pixel| self.sites.site(pixel)) {
            self.interest_at(site).into_iter().for_each(|index| later.planned[index] += 1);
            if let Some(attractions) = &mut later.attractions
                && let Some(group) = attractions.group(site)
            {
                let left = attractions.increments[group].get(1..).unwrap_or_default();
                attractions.increments[group] = left.to_vec();
            }
        }
        later.without(pixels.iter().copied())
    }

    pub(super) fn site_of(&self, waypoint: &Waypoint) -> Result<Site> {
        let off = || {
            Error::invalid(format!("the traverse stops at {}, which is not a site", waypoint.pixel))
        };
        self.sites.site(waypoint.pixel).ok_or_else(off)
    }

    /// The value of the targets at a site.
    pub(super) fn value(&self, site: Site) -> f64 {
        self.values.get(&site).copied().unwrap_or(0.0)
    }

    /// The weight of the gain at a site.
    pub(super) fn priority(&self, site: Site) -> f64 {
        self.interest_at(site).map_or(0.0, |index| self.interests[index].1.priority)
    }

    pub(super) fn region(&self, site: Site) -> Label {
        self.region_of[site]
    }

    /// The index in `interests` of a site's region, if it can be measured.
    pub(super) fn interest_at(&self, site: Site) -> Option<usize> {
        self.group_of[site].map(usize::from)
    }

    pub(super) fn curves(&self, region: Label) -> &GainCurves {
        self.own_curves.get(&region).unwrap_or(&self.curves)
    }

    /// Gains that are right for any traverse that solves `problem`.
    pub(super) fn gains_for(&self, problem: &Problem<'_>, progress: &Progress) -> Result<Gains> {
        let reached = problem.reach().into_iter().enumerate().filter(|(_, reached)| *reached);
        let mut gains =
            self.gains_at(reached.map(|(site, _)| site), problem.most_measurements(), progress)?;
        if let Some(attractions) = &self.attractions {
            gains.merge(attractions);
        }
        Ok(self.with_values(gains))
    }

    /// The gains of measuring at `sites`, whatever the priorities.
    pub(super) fn information_at(
        &self,
        sites: impl IntoIterator<Item = Site>,
        progress: &Progress,
    ) -> Result<Gains> {
        let mut unweighted = self.clone();
        unweighted.interests.iter_mut().for_each(|(_, interest)| interest.priority = 1.0);
        unweighted.gains_at(sites, usize::MAX, progress)
    }

    /// What measuring at any of `sites` adds to the score.
    pub(super) fn scores_at(
        &self,
        sites: impl IntoIterator<Item = Site>,
        progress: &Progress,
    ) -> Result<Gains> {
        Ok(self.with_values(self.gains_at(sites, usize::MAX, progress)?))
    }

    /// A site has one group, so a region's targets share its first gains out among themselves, the
    /// most valuable first.
    fn with_values(&self, mut gains: Gains) -> Gains {
        let mut tally = Tally::new(&gains);
        let by_value = self.values.iter().sorted_by(|a, b| b.1.total_cmp(a.1));
        let worths =
            by_value.map(|(&site, bits)| (site, bits + tally.add_all([site]))).collect_vec();
        worths.into_iter().for_each(|(site, bits)| gains.add_target(site, bits));
        gains
    }

    /// Gains that are right for up to `most` measurements among `sites`, and no longer than that.
    fn gains_at(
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
        lengths.iter_mut().zip(&self.planned).for_each(|(length, planned)| *length += planned);
        let mut longest = HashMap::<(&Belief, Label), usize>::new();
        for ((id, interest), &length) in self.interests.iter().zip(&lengths) {
            let owner = if self.own_curves.contains_key(id) { *id } else { 0 };
            let longest = longest.entry((&interest.belief, owner)).or_default();
            *longest = length.max(*longest);
        }
        progress.begin(longest.len());
        let fill_cache = |((belief, owner), length)| {
            progress
                .advance(1)
                .map(|()| drop(self.curves(owner).increments(belief, length, Effort::Fine)))
        };
        longest.into_par_iter().try_for_each(fill_cache)?;

        let increments = (self.interests.iter().zip(lengths).zip(&self.planned))
            .map(|(((id, interest), length), &planned)| {
                let increments = interest.increments(self.curves(*id), length, Effort::Fine);
                increments.into_iter().skip(planned).collect()
            })
            .collect();
        Ok(Gains::new(self.group_of.clone(), increments))
    }

    /// What a blind planner sees: 1 for every site that can be measured.
    pub(super) fn blind_gains(&self) -> Gains {
        let mut increments = vec![Vec::new(); self.interests.len()];
        for &group in self.group_of.iter().flatten() {
            increments[usize::from(group)].push(1.0);
        }
        let mut gains = Gains::new(self.group_of.clone(), increments);
        self.values.keys().for_each(|&site| gains.add_target(site, 1.0));
        gains
    }
}

impl Interest {
    pub(super) fn increments(&self, curves: &GainCurves, count: usize, effort: Effort) -> Vec<f64> {
        let bits = curves.increments(&self.belief, count, effort);
        bits.into_iter().map(|bits| self.priority * bits).collect()
    }
}

use super::Site;

/// The objective as planners see it: sites in groups, where each further measurement in a group
/// adds a known gain.
#[derive(Clone, Debug)]
pub struct Gains {
    /// `None` where there is nothing to measure.
    pub group_of: Vec<Option<u16>>,
    /// For each group, what its first, second, ... measurement adds. Later ones add nothing.
    pub increments: Vec<Vec<f64>>,
    /// The sites of targets, each of which is a group of its own.
    pub targets: Vec<Site>,
}

impl Gains {
    pub fn new(group_of: Vec<Option<u16>>, increments: Vec<Vec<f64>>) -> Self {
        Self { group_of, increments, targets: Vec::new() }
    }

    /// Takes a site out of its group, as a target that is worth `bits` whatever else is measured.
    pub fn add_target(&mut self, site: Site, bits: f64) {
        if let Ok(group) = u16::try_from(self.increments.len()) {
            self.group_of[site] = Some(group);
            self.increments.push(vec![bits]);
            self.targets.push(site);
        }
    }

    #[inline]
    pub fn group(&self, site: Site) -> Option<usize> {
        self.group_of[site].map(usize::from)
    }

    /// Adds the groups of `other` after these. A site goes to the group that offers more at first.
    pub fn merge(&mut self, other: &Self) {
        let first = |gains: &Self, site| Some(*gains.increments.get(gains.group(site)?)?.first()?);
        for site in 0..self.group_of.len() {
            let renumbered = other
                .group(site)
                .and_then(|group| u16::try_from(self.increments.len() + group).ok());
            if renumbered.is_some() && first(other, site) > first(self, site) {
                self.group_of[site] = renumbered;
            }
        }
        self.increments.extend(other.increments.iter().cloned());
    }
}

/// A set of measured sites, which knows what one more would add.
#[derive(Clone, Debug)]
pub struct Tally<'a> {
    gains: &'a Gains,
    measured: Vec<bool>,
    counts: Vec<usize>,
}

impl<'a> Tally<'a> {
    pub fn new(gains: &'a Gains) -> Self {
        let (sites, groups) = (gains.group_of.len(), gains.increments.len());
        Self { gains, measured: vec![false; sites], counts: vec![0; groups] }
    }

    /// Whether `site` can be measured and has not been.
    #[inline]
    pub fn is_open(&self, site: Site) -> bool {
        self.open_group(site).is_some()
    }

    /// What measuring at `site` would add.
    #[inline]
    pub fn marginal(&self, site: Site) -> f64 {
        self.open_group(site).map_or(0.0, |group| self.next_in(group))
    }

    /// The most that measuring at `site` can add, now or after other measurements.
    pub fn greatest_marginal(&self, site: Site) -> f64 {
        let greatest = |group| self.remaining(group).iter().copied().fold(0.0, f64::max);
        self.open_group(site).map_or(0.0, greatest)
    }

    /// What each further measurement in a group would add.
    pub fn remaining(&self, group: usize) -> &'a [f64] {
        self.gains.increments[group].get(self.counts[group]..).unwrap_or_default()
    }

    /// Measures at `site` if it is open, and returns what that adds.
    #[inline]
    pub fn add(&mut self, site: Site) -> Option<f64> {
        let group = self.open_group(site)?;
        let gain = self.next_in(group);
        self.measured[site] = true;
        self.counts[group] += 1;
        Some(gain)
    }

    /// Measures at every open one of `sites`, and returns what that adds.
    pub fn add_all(&mut self, sites: impl IntoIterator<Item = Site>) -> f64 {
        sites.into_iter().filter_map(|site| self.add(site)).fold(0.0, |sum, gain| sum + gain)
    }

    /// What measuring at all of `sites`, which must be open, would add.
    pub fn gain_of(&mut self, sites: &[Site]) -> f64 {
        let gain = self.add_all(sites.iter().copied());
        sites.iter().for_each(|&site| self.remove(site));
        gain
    }

    /// Takes back the measurement at `site`, if there is one.
    #[inline]
    pub fn remove(&mut self, site: Site) {
        if let Some(group) = self.gains.group(site)
            && std::mem::take(&mut self.measured[site])
        {
            self.counts[group] -= 1;
        }
    }

    #[inline]
    fn open_group(&self, site: Site) -> Option<usize> {
        self.gains.group(site).filter(|_| !self.measured[site])
    }

    #[inline]
    fn next_in(&self, group: usize) -> f64 {
        self.gains.increments[group].get(self.counts[group]).copied().unwrap_or(0.0)
    }
}

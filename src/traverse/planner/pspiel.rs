//! pSPIEL for orienteering, after Singh, Krause and Kaiser.
//!
//! Sites fall into clusters whose gains are independent, here the objective's groups. Each cluster
//! is ordered greedily into a chain, whose marginal gains then count as fixed rewards. An additive
//! orienteering problem chooses the chains, their order and how far to follow each, and the answer
//! is mapped back to the lattice and padded. The chains are random, so the best of several draws
//! is kept.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::Task;
use super::padding::padded;
use crate::Result;
use crate::traverse::Site;
use crate::traverse::course::Destination;
use crate::traverse::field::Field;
use crate::traverse::gains::Tally;

/// Each chain holds a field over the lattice, so only the richest are kept.
const MOST_CHAINS: usize = 160;
/// Draws at the default effort, on a lattice that is small enough.
const DRAWS: f64 = 30.0;
/// The draws together spread fields over about this many sites at most.
const MOST_FIELD_SITES: usize = 5_000_000;

pub fn walk(task: &Task<'_>) -> Result<Vec<Site>> {
    let (reach, mut rng) = (task.within_reach(), task.rng());
    let mut clusters = BTreeMap::<usize, Vec<Site>>::new();
    let tally = task.tally();
    for &site in reach.reached().iter().filter(|&&site| tally.marginal(site) > 0.0) {
        clusters.entry(task.gains.group(site).unwrap_or_default()).or_default().push(site);
    }
    let affordable = MOST_FIELD_SITES / (clusters.len() * reach.reached().len()).max(1);
    let draws = ((DRAWS * task.settings.effort).ceil() as usize).min(affordable).max(1);

    let mut walks = Vec::new();
    for _ in 0..draws {
        let chains = draw_chains(task, &reach, clusters.values(), &mut rng)?;
        let tour = Tour::solve(task, &chains)?;
        walks.push(padded(task, tour.mapped_back())?);
    }
    if !task.previous.is_empty() {
        walks.push(padded(task, task.previous.to_vec())?);
    }
    let scored = walks.into_iter().map(|walk| (task.gain(&walk), walk));
    Ok(scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is at least one draw").1)
}

/// Neighbouring sites of one cluster.
struct Chain {
    head: Destination,
    links: Vec<Link>,
}

/// A site, with the cost and reward of following its chain from the head up to it.
#[derive(Clone, Copy)]
struct Link {
    site: Site,
    cost: f64,
    reward: f64,
}

/// A chain of one site for each required stop, and then one for each cluster.
fn draw_chains<'a>(
    task: &Task<'_>,
    reach: &Field,
    clusters: impl Iterator<Item = &'a Vec<Site>>,
    rng: &mut Pcg64Mcg,
) -> Result<Vec<Chain>> {
    let mut tally = task.tally();
    let detour = |site: Site| reach[site] + task.course.goal().field[site];
    let drawn = clusters.filter_map(|sites| {
        let head = sites.sample(rng, 4).min_by(|&&a, &&b| detour(a).total_cmp(&detour(b)))?;
        Some(greedy_links(task, reach, *head, &mut tally))
    });
    let reward = |links: &[Link]| links[links.len() - 1].reward;
    let richest = drawn.sorted_by(|a, b| reward(b).total_cmp(&reward(a))).take(MOST_CHAINS);

    let stops = task.course.stop_sites().zip(task.course.stops()).map(|(site, stop)| {
        Ok(Chain { head: stop.clone(), links: vec![Link { site, cost: 0.0, reward: 0.0 }] })
    });
    let chains = richest.map(|links| {
        task.progress.check()?;
        let (site, to_goal) = (links[0].site, &task.course.goal().field);
        let is_useful = |from, cost| reach[from] + cost + to_goal[site] <= task.allowance;
        let field = Field::towards(task.ground, site, is_useful).into();
        Ok(Chain { head: Destination { site: Some(site), field }, links })
    });
    stops.chain(chains).collect()
}

/// A cluster's sites add equal gains, so the greedy order takes the cheapest neighbour, and among
/// those the one nearest the goal.
fn greedy_links(task: &Task<'_>, reach: &Field, head: Site, tally: &mut Tally<'_>) -> Vec<Link> {
    let (mut links, mut next) = (Vec::<Link>::new(), Some((head, 0.0)));
    let (mut cost, mut reward) = (0.0, 0.0);
    while let Some((site, leg_cost)) = next {
        cost += leg_cost + task.ground.measure_cost();
        reward += tally.add_all([site]);
        links.push(Link { site, cost, reward });
        let price = |&(site, cost): &(Site, f64)| cost + 0.1 * task.course.goal().field[site];
        next = (task.ground.legs_from(site))
            .filter(|&(other, _)| task.gains.group(other) == task.gains.group(head))
            .filter(|&(other, _)| reach[other].is_finite() && tally.marginal(other) > 0.0)
            .min_by(|a, b| price(a).total_cmp(&price(b)));
    }
    links
}

/// A solution of the additive problem.
#[derive(Clone)]
struct Tour<'a> {
    task: &'a Task<'a>,
    chains: &'a [Chain],
    entries: Vec<Entry>,
}

/// A chain on a tour, and the index of the link at which the tour leaves it.
#[derive(Clone, Copy)]
struct Entry {
    chain: usize,
    exit: usize,
}

impl<'a> Tour<'a> {
    /// Fills the budget greedily, then drops each chain in turn and refills while that helps.
    fn solve(task: &'a Task<'a>, chains: &'a [Chain]) -> Result<Self> {
        let stops = task.course.stops().len();
        let entries = (0..stops).map(|chain| Entry { chain, exit: 0 }).collect();
        let mut best = Self { task, chains, entries };
        best.fill(None);
        let mut place = 0;
        while let Some(&Entry { chain, .. }) = best.entries.get(place) {
            task.progress.check()?;
            place += 1;
            if chain >= stops {
                let mut other = best.clone();
                other.entries.remove(place - 1);
                other.fill(Some(chain));
                other.fill(None);
                if other.reward() > best.reward() + 1e-9 && other.cost() <= task.allowance {
                    (best, place) = (other, 0);
                }
            }
        }
        Ok(best)
    }

    /// Enters new chains and goes further along entered ones, most reward for the cost first.
    fn fill(&mut self, barred: Option<usize>) {
        loop {
            let spare = self.task.allowance - self.cost();
            let mut best = (0.0, None);
            let mut consider = |places: std::ops::Range<usize>,
                                chain: usize,
                                old: Option<Entry>| {
                let (from, onwards) = (self.site_before(places.start), self.head_at(places.end));
                let entering = self.chains[chain].head.field[from];
                let through = |link: &Link| entering + link.cost + onwards[link.site];
                let (old_cost, old_reward) = old
                    .map(|old| self.exit(old))
                    .map_or((onwards[from], 0.0), |link| (through(&link), link.reward));
                for (exit, link) in self.chains[chain].links.iter().enumerate() {
                    if entering + link.cost - old_cost > spare {
                        break;
                    }
                    let cost = through(link) - old_cost;
                    let rate = (link.reward - old_reward)
                        / cost.max(0.1 * self.task.ground.typical_leg_cost());
                    if cost <= spare && rate > best.0 {
                        best = (rate, Some((places.clone(), Entry { chain, exit })));
                    }
                }
            };
            for chain in (0..self.chains.len()).filter(|&chain| Some(chain) != barred) {
                match self.entries.iter().find_position(|entry| entry.chain == chain) {
                    Some((place, &entry)) => consider(place..place + 1, chain, Some(entry)),
                    None => (0..=self.entries.len()).for_each(|at| consider(at..at, chain, None)),
                }
            }
            let Some((places, entry)) = best.1 else { return };
            self.entries.splice(places, [entry]);
        }
    }

    fn mapped_back(&self) -> Vec<Site> {
        let (mut walk, mut tally) = (vec![self.task.start], self.task.tally());
        let links = |entry: &Entry| &self.chains[entry.chain].links[..=entry.exit];
        tally.add_all(self.entries.iter().flat_map(links).map(|link| link.site));
        for (place, entry) in self.entries.iter().enumerate() {
            self.task.descend(&mut walk, self.head_at(place), &tally);
            walk.extend(links(entry)[1..].iter().map(|link| link.site));
            tally.add_all(walk.iter().copied());
        }
        self.task.descend(&mut walk, &self.task.course.goal().field, &tally);
        walk
    }

    fn cost(&self) -> f64 {
        let between = (0..=self.entries.len()).map(|at| self.head_at(at)[self.site_before(at)]);
        between.chain(self.entries.iter().map(|&entry| self.exit(entry).cost)).sum()
    }

    fn reward(&self) -> f64 {
        self.entries.iter().map(|&entry| self.exit(entry).reward).sum()
    }

    fn exit(&self, entry: Entry) -> Link {
        self.chains[entry.chain].links[entry.exit]
    }

    fn site_before(&self, place: usize) -> Site {
        place.checked_sub(1).map_or(self.task.start, |place| self.exit(self.entries[place]).site)
    }

    /// The field towards the head of the entry at `place`, or towards the goal after the last.
    fn head_at(&self, place: usize) -> &'a Field {
        let head = |entry: &Entry| &self.chains[entry.chain].head;
        &self.entries.get(place).map_or(self.task.course.goal(), head).field
    }
}

use crate::traverse::planner::{Task, Visit};

/// The measurements of a walk whose visits come and go in any order. Unlike a tally it counts the
/// visits to each site, and it does so without branches, as annealing spends its time here.
pub struct Ledger {
    sites: Vec<Entry>,
    /// Every group's increments, one group after another, with one for each of its sites.
    increments: Vec<f64>,
    /// For each group, the index of its next increment.
    next: Vec<u32>,
    measured: u32,
    stops: u32,
    measure_cost: f64,
}

#[derive(Clone, Copy)]
struct Entry {
    group: u32,
    visits: u32,
}

/// The group of the required stops, which is first so that its next index is their count.
const STOPS: usize = 0;
/// The group of the sites with nothing to measure.
const BARREN: usize = 1;

impl Ledger {
    pub fn new(task: &Task<'_>) -> Self {
        let tally = task.tally();
        let entry = |group: &Option<u16>| Entry {
            group: group.map_or(BARREN as u32, |group| u32::from(group) + 2),
            visits: 0,
        };
        let mut sites: Vec<_> = task.gains.group_of.iter().map(entry).collect();
        task.course.stop_sites().for_each(|stop| sites[stop].group = STOPS as u32);

        let mut sizes = vec![0; task.gains.increments.len() + 2];
        sites.iter().for_each(|entry| sizes[entry.group as usize] += 1);
        let (mut increments, mut next) = (Vec::new(), Vec::new());
        for (group, &size) in sizes.iter().enumerate() {
            let first = increments.len();
            next.push(first as u32);
            increments.extend(group.checked_sub(2).map_or(&[][..], |group| tally.remaining(group)));
            increments.resize(first + size + 1, 0.0);
        }
        let (stops, measure_cost) = (sizes[STOPS] as u32, task.ground.measure_cost());
        Self { sites, increments, next, measured: 0, stops, measure_cost }
    }

    /// Counts the `new` visits in place of the `old`, and returns what that adds.
    #[inline]
    pub fn exchange(&mut self, old: &[Visit], new: &[Visit]) -> f64 {
        let lost: f64 = old.iter().map(|&visit| self.strike(visit)).sum();
        new.iter().map(|&visit| self.enter(visit)).sum::<f64>() - lost
    }

    /// The cost of the measurements that are made by choice, if every stop is measured.
    #[inline]
    pub fn measuring(&self) -> f64 {
        (f64::from(self.measured) - f64::from(self.stops)) * self.measure_cost
    }

    #[inline]
    pub fn has_every_stop(&self) -> bool {
        self.next[STOPS] == self.stops
    }

    /// Counts a visit, and returns what that adds.
    #[inline]
    fn enter(&mut self, visit: Visit) -> f64 {
        let entry = &mut self.sites[visit.site];
        let is_first = u32::from(visit.measure & (entry.visits == 0));
        entry.visits += u32::from(visit.measure);
        let next = &mut self.next[entry.group as usize];
        let gain = self.increments[*next as usize] * f64::from(is_first);
        *next += is_first;
        self.measured += is_first;
        gain
    }

    /// Takes a visit back, and returns what that loses.
    #[inline]
    fn strike(&mut self, visit: Visit) -> f64 {
        let entry = &mut self.sites[visit.site];
        entry.visits -= u32::from(visit.measure);
        let was_last = u32::from(visit.measure & (entry.visits == 0));
        let next = &mut self.next[entry.group as usize];
        *next -= was_last;
        self.measured -= was_last;
        self.increments[*next as usize] * f64::from(was_last)
    }
}

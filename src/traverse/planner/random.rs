//! Steps to random neighbours for as long as the goal stays within the budget.

use std::collections::HashSet;

use rand::seq::IndexedRandom;

use super::Task;
use super::walker::Walker;
use crate::Result;
use crate::traverse::Site;

pub fn walk(task: &Task<'_>) -> Result<Vec<Site>> {
    let (mut walker, mut rng) = (Walker::new(task), task.rng());
    let mut passed = HashSet::from([task.start]);
    loop {
        task.progress.check()?;
        // A site counts once, so only a walk that is boxed in goes back, and then it makes for home.
        let mut options = walker.options();
        options.retain(|(site, _)| !passed.contains(site));
        let Some(leg) = options.choose(&mut rng).copied().or_else(|| walker.way_home()) else {
            return Ok(walker.into_walk());
        };
        passed.insert(leg.0);
        walker.step(leg);
    }
}

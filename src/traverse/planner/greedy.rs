//! Steps to the neighbour that adds the most gain. Among equals it keeps the most budget in hand,
//! and where no neighbour adds anything it makes for the goal.

use super::Task;
use super::walker::Walker;
use crate::Result;
use crate::traverse::Site;

pub fn walk(task: &Task<'_>) -> Result<Vec<Site>> {
    let mut walker = Walker::new(task);
    loop {
        task.progress.check()?;
        let (mut best, mut best_merit) = (walker.way_home(), (walker.gain(), f64::INFINITY));
        for leg in walker.options() {
            walker.step(leg);
            if walker.merit() > best_merit {
                (best, best_merit) = (Some(leg), walker.merit());
            }
            walker.step_back();
        }
        let Some(leg) = best else { return Ok(walker.into_walk()) };
        walker.step(leg);
    }
}

//! The cheapest route, by Dijkstra's algorithm.

use super::Task;
use super::walker::Walker;
use crate::traverse::Site;

pub fn walk(task: &Task<'_>) -> Vec<Site> {
    let mut walker = Walker::new(task);
    while let Some(leg) = walker.way_home() {
        walker.step(leg);
    }
    walker.into_walk()
}

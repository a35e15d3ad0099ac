//! Binney and Sukhatme's branch and bound with a receding horizon: find the best few steps, take
//! the first, and look again.

use super::Task;
use super::walker::{Leg, Walker};
use crate::Result;
use crate::traverse::Site;

pub fn walk(task: &Task<'_>) -> Result<Vec<Site>> {
    let mut walker = Walker::new(task);
    loop {
        let mut best = Best { first: walker.way_home(), merit: (walker.gain(), f64::INFINITY) };
        branch(task, &mut walker, None, task.settings.lookahead.max(1), &mut best)?;
        let Some(leg) = best.first else { return Ok(walker.into_walk()) };
        walker.step(leg);
    }
}

/// The best continuation found so far. One that adds no gain never displaces the way home.
struct Best {
    first: Option<Leg>,
    merit: (f64, f64),
}

fn branch(
    task: &Task<'_>,
    walker: &mut Walker<'_>,
    first: Option<Leg>,
    steps: usize,
    best: &mut Best,
) -> Result<()> {
    task.progress.check()?;
    if walker.merit() > best.merit {
        *best = Best { first, merit: walker.merit() };
    }
    // Slack never grows along a walk, so today's bounds that of every continuation.
    let (gain, slack) = walker.merit();
    if steps == 0 || (gain + most_gain_within(task, walker, steps), slack) <= best.merit {
        return Ok(());
    }
    // Trying the best neighbour first gives the bound something to cut with.
    let mut options = walker.options();
    options.sort_by(|a, b| walker.tally().marginal(b.0).total_cmp(&walker.tally().marginal(a.0)));
    for leg in options {
        walker.step(leg);
        branch(task, walker, first.or(Some(leg)), steps - 1, best)?;
        walker.step_back();
    }
    Ok(())
}

/// The first step adds at most what the best site one leg away does, the second at most what the
/// best within two legs does, and so on.
fn most_gain_within(task: &Task<'_>, walker: &Walker<'_>, steps: usize) -> f64 {
    let (mut greatest, mut total) = (0.0, 0.0);
    let mut within = vec![walker.site()];
    let mut inner = 0;
    for _ in 0..steps {
        let rim = inner..within.len();
        inner = within.len();
        for index in rim {
            for (site, _) in task.ground.legs_from(within[index]) {
                if !within.contains(&site) {
                    greatest = walker.tally().greatest_marginal(site).max(greatest);
                    within.push(site);
                }
            }
        }
        total += greatest;
    }
    total
}

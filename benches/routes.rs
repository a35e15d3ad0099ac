//! Routes on a mission's terrain. It prints the median seconds for the cost from its start to
//! everywhere, and the median and the longest from moving its goal to having the new plan.

use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use outcrop::geo::Pixel;
use outcrop::mission::{Goal, Mission, RouteEdit};
use outcrop::work::Progress;
use outcrop::workbench::{Pool, Workbench};
use outcrop::{Error, Result};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const ROUNDS: usize = 15;

fn main() -> Result<()> {
    let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("scripts/bench runs this on a mission");
        return Ok(());
    };
    let mut bench = Workbench::new(Mission::open(Path::new(&path))?, Pool::for_this_thread());
    bench.wait(Workbench::plan)?;
    let (grid, area) = (bench.wait(Workbench::drive_grid)?, bench.mission().study_area);
    let start = bench.mission().route.start.ok_or(Error::invalid("it has no start"))?.centre();
    let fields = timed(|| grid.costs_from(start, &Progress::default()).map(drop))?;

    let (reachable, mut rng) = (grid.reachable_from(start), Pcg64Mcg::seed_from_u64(0));
    let anywhere = || Pixel::new(rng.random_range(area.cols()), rng.random_range(area.rows()));
    let mut goals = std::iter::repeat_with(anywhere).filter(|at| reachable.contains(at.centre()));
    let drags = timed(|| {
        bench.history.apply(RouteEdit::Goal(goals.next().map_or(Goal::Free, Goal::At)))?;
        bench.wait(Workbench::plan).map(drop)
    })?;
    println!("{} {} {}", fields[ROUNDS / 2], drags[ROUNDS / 2], drags[ROUNDS - 1]);
    Ok(())
}

/// The seconds of each round, in rising order.
fn timed(mut work: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
    let round = |_| {
        let began = Instant::now();
        work().map(|()| began.elapsed().as_secs_f64())
    };
    let seconds: Vec<_> = (0..ROUNDS).map(round).try_collect()?;
    Ok(seconds.into_iter().sorted_by(f64::total_cmp).collect())
}

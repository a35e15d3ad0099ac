//! Search among targets. They lie anywhere and are worth much each, so the order in which they
//! are visited matters more than the way between them: this is the classical orienteering problem.

use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;

use crate::Result;
use crate::traverse::Site;
use crate::traverse::field::Field;
use crate::traverse::orienteering::Orienteering;
use crate::traverse::planner::Task;

/// Sites beside the walk join the places until there are this many.
const MOST_PLACES: usize = 300;
/// The cells of the drive grid that are looked at for straight drives, the shortest first.
const SHORTCUT_WORK: f64 = 6e6;

/// A walk that is worth at least as much as `walk`, and takes in the targets that are worth it.
pub fn tour(task: &Task<'_>, walk: &[Site]) -> Result<Vec<Site>> {
    let Task { ground, course, gains, progress, .. } = *task;
    let measured = task.visits(walk).into_iter().filter(|visit| visit.measure);
    let measured = measured.map(|visit| visit.site).collect_vec();
    let places = places(task, &measured);
    let place = |site: Site| places.iter().position(|&place| place == site).expect("it is listed");
    let costs = costs(task, &places)?;

    // The last place stands for the goal, which may be any of many sites.
    let group_of = places.iter().map(|&site| gains.group_of[site]).chain([None]).collect_vec();
    let required = course.stop_sites().map(place).collect_vec();
    let problem = Orienteering {
        costs: costs.view(),
        start: 0,
        goal: Some(course.goal().site.map_or(places.len(), place)),
        required: &required,
        visit_cost: ground.measure_cost(),
        budget: task.allowance + required.len() as f64 * ground.measure_cost(),
        group_of: &group_of,
        increments: &gains.increments,
    };
    let is_affordable = |order: &Vec<usize>| {
        let passed = [0].into_iter().chain(order.iter().copied()).chain(problem.goal);
        let driving: f64 = passed.tuple_windows().map(|(from, to)| costs[[from, to]]).sum();
        driving + order.len() as f64 * problem.visit_cost <= problem.budget
    };
    let firsts = [measured.into_iter().map(place).collect(), required.clone()];
    let Some(first) = firsts.into_iter().find(is_affordable) else { return Ok(walk.to_vec()) };
    let order = problem.solve(&first, task.settings.seed, task.settings.effort, progress)?;

    let mut found = vec![task.start];
    for to in order.into_iter().chain(problem.goal) {
        let from = found[found.len() - 1];
        let Some(&site) = places.get(to) else {
            task.descend(&mut found, &course.goal().field, &task.tally());
            break;
        };
        let cost = ground.leg(from, site).map(|usage| usage.of(ground.resource()));
        match cost {
            Some(cost) if cost <= costs[[place(from), to]] => found.push(site),
            _ => found.extend(ground.cheapest_walk(from, site)),
        }
    }
    let merit = |walk: &[Site]| (task.gain(walk) + 1e-9, -ground.drive_cost(walk));
    let is_better = task.gain(&found) > merit(walk).0
        || (merit(&found).0 >= task.gain(walk) && merit(&found).1 > merit(walk).1);
    Ok(if is_better { found } else { walk.to_vec() })
}

/// The start first, and then every site that a tour may stop at.
fn places(task: &Task<'_>, measured: &[Site]) -> Vec<Site> {
    let (ground, tally) = (task.ground, task.tally());
    let is_worth_it = |&site: &Site| tally.marginal(site) > 0.0;
    let given =
        [task.start].into_iter().chain(task.course.goal().site).chain(task.course.stop_sites());
    let targets = task.gains.targets.iter().copied().filter(is_worth_it);
    let needed = given.chain(measured.iter().copied()).chain(targets).unique().collect_vec();
    let beside = needed.iter().flat_map(|&site| ground.legs_from(site)).map(|(site, _)| site);
    let all = needed.iter().copied().chain(beside.filter(is_worth_it)).unique();
    all.take(needed.len().max(MOST_PLACES)).collect()
}

/// The cheapest drives between the places, and from each to the goal in a last row and column.
fn costs(task: &Task<'_>, places: &[Site]) -> Result<Array2<f64>> {
    let (ground, count) = (task.ground, places.len());
    let mut costs = Array2::zeros((count + 1, count + 1));
    costs.outer_iter_mut().into_par_iter().zip(places).try_for_each(|(mut row, &from)| {
        let field = Field::outwards(ground, from, |_, _| true);
        let to_goal = task.course.goal().field[from];
        row.iter_mut()
            .zip(places.iter().map(|&to| field[to]).chain([to_goal]))
            .for_each(|(cost, to)| *cost = to);
        task.progress.check()
    })?;

    let position = |place: usize| ground.sites().positions()[places[place]];
    let work = |&[a, b]: &[usize; 2]| ground.grid().work_between(position(a), position(b));
    let mut left = (SHORTCUT_WORK * task.settings.effort) as usize;
    let pairs = (0..count).array_combinations().sorted_by_cached_key(work);
    let pairs = pairs
        .take_while(|pair| left.checked_sub(work(pair)).inspect(|&rest| left = rest).is_some());
    let straight = |[a, b]: [usize; 2]| {
        let is_linked = ground.leg_cost(places[a], places[b]).is_finite();
        Some((a, b, (!is_linked).then(|| ground.shortcut(places[a], places[b]))??))
    };
    for (a, b, usages) in
        pairs.collect_vec().into_par_iter().filter_map(straight).collect::<Vec<_>>()
    {
        for (index, usage) in [[a, b], [b, a]].into_iter().zip(usages) {
            costs[index] = usage.of(ground.resource()).min(costs[index]);
        }
    }
    let to_goal = costs.column(count).to_owned();
    costs.row_mut(count).assign(&to_goal);
    Ok(costs)
}

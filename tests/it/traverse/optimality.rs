//! How good the routes are.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use outcrop::Result;
use outcrop::belief::{Belief, Effort};
use outcrop::geo::Pixel;
use outcrop::traverse::*;
use outcrop::work::Progress;

use super::rules::Case;
use super::world::{Reference, World};
use crate::support::shared;

/// The best gain of any traverse, from the cheapest way to every site with every set measured.
fn exhaustive_gain_bits(case: &Case, known: &mut HashMap<Belief, Vec<f64>>) -> f64 {
    let Case { world, ground, request, .. } = case;
    let (sites, site) = (0..world.lattice.sites(), |pixel| world.lattice.site(pixel).unwrap());
    let mut cheapest = HashMap::new();
    let mut queue = BTreeMap::from([((0u64, site(request.start), 0u32), 0.0)]);
    while let Some(((_, at, measured), cost)) = queue.pop_first() {
        if cost > request.budget.unwrap() || cheapest.insert((at, measured), cost).is_some() {
            continue;
        }
        let drives = sites.clone().filter_map(|to| Some((to, measured, ground.leg(at, to)?)));
        for (to, measured, usage) in drives.chain([(at, measured | 1 << at, ground.measurement())])
        {
            let cost = cost + usage.of(ground.resource());
            queue.insert((f64::to_bits(cost), to, measured), cost);
        }
    }
    let curves: BTreeMap<_, _> = (world.interests.iter())
        .map(|(&id, Interest { belief, priority })| {
            let curve =
                || belief.gain_curve(world.curves.likelihood(), sites.len(), Effort::Fine, 0);
            let curve = known.entry(belief.clone()).or_insert_with(curve).clone();
            (id, (curve, priority))
        })
        .collect();
    let gain = |measured: u32| {
        let measured = sites.clone().filter(|at| measured >> at & 1 == 1);
        let counts = measured.counts_by(|at| world.regions.get(world.lattice.pixel(at)));
        let gain = |(id, count)| curves.get(&id).map(|(curve, priority)| *priority * curve[count]);
        counts.into_iter().filter_map(gain).sum::<f64>()
    };
    (cheapest.into_keys())
        .filter(|&(at, _)| match request.goal {
            Some(goal) => site(goal) == at,
            None => ground.slope_deg(at) <= request.end_slope_deg,
        })
        .filter(|(_, measured)| request.stops.iter().all(|&stop| measured >> site(stop) & 1 == 1))
        .map(|(_, measured)| gain(measured))
        .fold(0.0, f64::max)
}

#[test]
fn search_equals_exhaustive_search_and_its_bound_is_no_lower() {
    let mut curves = HashMap::new();
    // On narrow lattices, different headings change a site's number alike.
    let sizes = [[4, 3], [3, 4], [4, 3], [2, 6], [1, 12]].into_iter().cycle();
    for (seed, size) in (0..100).zip(sizes) {
        let Some(case) = Case::random(size, 7.0, seed) else { continue };
        let best_bits = exhaustive_gain_bits(&case, &mut curves);
        let Traverse { score_bits, bound_bits, .. } =
            case.plan(Planner::Search, Settings::default());
        assert!((score_bits - best_bits).abs() < 1e-9, "seed {seed}: {score_bits} for {best_bits}");
        // The least effort gives the poorest route, which cannot prop the bound up.
        let hasty = case.plan(Planner::Search, Settings { effort: 0.0, ..Settings::default() });
        assert!(
            bound_bits.unwrap().min(hasty.bound_bits.unwrap()) >= best_bits - 1e-9,
            "seed {seed}"
        );
    }
}

#[test]
fn search_matches_the_best_known_routes_and_the_others_rank_as_in_the_paper() {
    let reference = Reference::read(&shared!("reference/world"));
    let (ground, objective) = (reference.world.flat_ground(), reference.world.objective());
    let shares = Planner::ALL.map(|planner| {
        let share = |(request, best_bits): &(Request, f64)| {
            let problem = Problem::new(&ground, request).unwrap();
            let plan =
                planner.plan(&problem, &objective, Settings::default(), &Progress::default());
            reference.gain_bits(&plan.unwrap()) / best_bits
        };
        reference.cases.iter().map(share).collect_vec()
    });
    let means = shares.each_ref().map(|shares| shares.iter().sum::<f64>() / shares.len() as f64);
    assert!(means[6] >= 0.995 && shares[6].iter().all(|&share| share >= 0.98), "{:?}", shares[6]);
    assert!(
        means[3..].is_sorted() && means[..3].iter().all(|&blind| blind < means[3]),
        "{means:?}"
    );
}

#[test]
fn gain_never_falls_with_the_budget() -> Result<()> {
    let world = World::random([12, 12], 10, 1);
    let ground = world.flat_ground();
    let problem = Problem::new(&ground, &Request::between(Pixel::new(0, 5), Pixel::new(11, 5)))?;
    let budgets = (0..12).rev().map(|step| 2000.0 + 200.0 * f64::from(step)).collect_vec();
    let (settings, progress) = (Settings::trial(0), Progress::default());
    let points = gain_by_budget(&problem, &world.objective(), &budgets, settings, &progress)?;
    assert_eq!((points.len(), points[0][0]), (11, 2200.0));
    assert!(points.is_sorted_by_key(|point| point[1]) && points[10][1] > points[0][1]);
    Ok(())
}

#[test]
fn max_n_comes_near_the_most_sites() -> Result<()> {
    let world = World::random([17, 20], 5, 0);
    let ground = world.flat_ground();
    let problem = Problem::new(&ground, &Request::between(Pixel::new(0, 8), Pixel::new(16, 12)))?;
    let most = (problem.budget() / 200.0) as usize + 1;
    for settings in (0..5).map(Settings::seeded) {
        let traverse =
            Planner::MaxN.plan(&problem, &world.objective(), settings, &Progress::default())?;
        let sites = traverse.waypoints.iter().filter(|waypoint| waypoint.measure).count();
        assert!(sites + 2 >= most, "{sites} of {most}");
    }
    Ok(())
}

//! What holds for every planner on any ground.

use std::collections::HashSet;

use itertools::Itertools;
use ndarray::Array2;
use outcrop::geo::Pixel;
use outcrop::raster::Labels;
use outcrop::traverse::*;
use outcrop::work::Progress;
use outcrop::{Error, Result};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::world::{World, distance_m};

/// A random request on hilly ground with keep-out zones, for any resource and kind of goal.
pub struct Case {
    pub world: World,
    pub ground: Ground,
    pub request: Request,
    forbidden: Labels,
}

impl Case {
    /// `None` if the request happens to be impossible. The budget leaves up to `spare_legs`.
    pub fn random(size: [usize; 2], spare_legs: f64, seed: u64) -> Option<Self> {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let world = World::random(size, 9, seed);
        let blocked = Array2::from_shape_fn((size[1], size[0]), |_| rng.random_bool(0.06).into());
        let forbidden = Labels::from_array(blocked.view());
        let height_m = |[x, y]: [f64; 2]| (60.0 * (x + seed as f64).sin() * (0.7 * y).cos()) as f32;
        let profile = |a, b| Ok(vec![height_m(a), height_m(b)]);
        let profile: Option<&Profile<'_>> = rng.random_bool(0.7).then_some(&profile);
        let survey = Survey { distance_m: &distance_m, forbidden: &forbidden, profile };
        let rover = Rover { max_slope_deg: 15.0, measure_time_s: 500.0, ..Rover::default() };
        let resource = Resource::ALL[rng.random_range(0..3)];
        let ground = Ground::new(&world.lattice, survey, rover, resource, &Progress::default());
        let ground = ground.unwrap();

        let [start, goal, stops @ ..] =
            [(); 5].map(|()| world.lattice.pixel(rng.random_range(0..world.lattice.sites())));
        let goal = [Some(goal), Some(goal), Some(start), None][rng.random_range(0..4)];
        let stops = stops[..rng.random_range(0..6usize).saturating_sub(2)].to_vec();
        let mut request = Request { start, goal, stops, budget: None };
        let least = Problem::new(&ground, &request).ok()?.least_budget();
        let flat_leg = Usage { length_m: 200.0, time_s: 400.0, energy_wh: 17.0 }.of(resource);
        request.budget = Some(least + flat_leg * rng.random_range(-1.0..spare_legs).max(0.0));
        Some(Self { world, ground, request, forbidden })
    }

    pub fn problem(&self) -> Problem<'_> {
        Problem::new(&self.ground, &self.request).unwrap()
    }

    pub fn plan(&self, planner: Planner, settings: Settings) -> Traverse {
        let objective = self.world.objective();
        planner.plan(&self.problem(), &objective, settings, &Progress::default()).unwrap()
    }

    #[track_caller]
    pub fn assert_obeyed_by(&self, waypoints: &[Waypoint]) {
        let pixels = waypoints.iter().map(|waypoint| waypoint.pixel).collect_vec();
        assert_eq!(pixels[0], self.request.start);
        assert!(self.request.goal.is_none_or(|goal| pixels.last() == Some(&goal)));
        let measured = waypoints.iter().filter(|w| w.measure).map(|w| w.pixel).collect_vec();
        assert!(measured.iter().all_unique());
        assert!(self.request.stops.iter().all(|stop| measured.contains(stop)));

        let (resource, site) = (self.ground.resource(), |p| self.world.lattice.site(p).unwrap());
        let mut cost = measured.len() as f64 * self.ground.measurement().of(resource);
        for (&a, &b) in pixels.iter().tuple_windows() {
            assert_eq!(a.col.abs_diff(b.col).max(a.row.abs_diff(b.row)), 1);
            let touched = [a, b, Pixel::new(a.col, b.row), Pixel::new(b.col, a.row)];
            assert!(touched.iter().all(|&pixel| self.forbidden.get(pixel) == 0));
            cost += match resource {
                Resource::Distance => distance_m(a.centre(), b.centre()),
                _ => self.ground.leg(site(a), site(b)).unwrap().of(resource),
            };
        }
        assert!(cost <= self.request.budget.unwrap());
    }
}

#[test]
fn every_planner_obeys_the_request() {
    for seed in 0..120 {
        let Some(case) = Case::random([11, 8], 25.0, seed) else { continue };
        let reach = case.problem().reach();
        let traverses = Planner::ALL.map(|planner| case.plan(planner, Settings::trial(seed)));
        let bound_bits = traverses[6].bound_bits.unwrap();
        for traverse in &traverses {
            case.assert_obeyed_by(&traverse.waypoints);
            assert!(traverse.gain_bits <= bound_bits + 1e-9, "seed {seed}");
            let pixels = || traverse.waypoints.iter().map(|waypoint| waypoint.pixel);
            assert!(pixels().all(|p| reach[[p.row as usize, p.col as usize]]));
        }
    }
}

#[test]
fn a_seed_gives_the_same_traverse_on_any_number_of_threads() {
    let plan_all = |threads| {
        let case = (0..).find_map(|seed| Case::random([14, 14], 30.0, seed)).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Planner::ALL.map(|planner| case.plan(planner, Settings::trial(5)).waypoints)
        })
    };
    assert_eq!(plan_all(1), plan_all(3));
}

#[test]
fn cancelled_planners_stop() {
    let (world, progress) = (World::random([9, 9], 5, 0), Progress::default());
    let ground = world.flat_ground();
    let problem = Problem::new(&ground, &Request::between(Pixel::new(0, 0), Pixel::new(8, 8)));
    progress.cancel();
    for planner in Planner::ALL {
        let traverse = planner.plan(
            problem.as_ref().unwrap(),
            &world.objective(),
            Settings::default(),
            &progress,
        );
        assert_eq!(traverse, Err(Error::Cancelled));
    }
}

#[test]
fn extreme_budgets_and_empty_objectives_are_planned() -> Result<()> {
    let world = World::random([6, 5], 4, 0);
    let (ground, progress) = (world.flat_ground(), Progress::default());
    let nothing_left = world.objective().without(world.lattice.pixels());
    let start = Pixel::new(2, 2);
    for (planner, budget) in Planner::ALL.into_iter().cartesian_product([0.0, 1e12]) {
        let request = Request { budget: Some(budget), ..Request::between(start, start) };
        let problem = Problem::new(&ground, &request)?;
        let plan = |objective| planner.plan(&problem, objective, Settings::trial(0), &progress);
        assert!(plan(&nothing_left)?.waypoints.iter().all(|waypoint| !waypoint.measure));
        let objective = world.objective();
        let traverse = planner.plan(&problem, &objective, Settings::trial(0), &progress)?;
        let sites: HashSet<_> = traverse.waypoints.iter().map(|waypoint| waypoint.pixel).collect();
        assert!(budget > 0.0 || sites.len() == 1);
        assert!(budget == 0.0 || planner != Planner::Search || sites.len() == 30);
    }
    Ok(())
}

#[test]
fn many_stops_are_put_in_order() -> Result<()> {
    let ground = World::random([20, 1], 2, 0).flat_ground();
    let stops = (1..19).map(|index| Pixel::new(index * 7 % 19, 0)).collect();
    let request = Request { stops, ..Request::between(Pixel::new(0, 0), Pixel::new(19, 0)) };
    assert_eq!(Problem::new(&ground, &request)?.least_budget(), 19.0 * 200.0);
    Ok(())
}

#[test]
fn scoring_names_the_broken_rule() -> Result<()> {
    let world = World::random([5, 5], 3, 0);
    let (ground, objective) = (world.flat_ground(), world.objective());
    let route = Request::between(Pixel::new(0, 0), Pixel::new(2, 0));
    let problem = Problem::new(&ground, &Request { stops: vec![Pixel::new(1, 0)], ..route })?;
    let score = |cols: &[u32], measure| {
        let waypoints = cols.iter().map(|&col| Waypoint { pixel: Pixel::new(col, 0), measure });
        Score::new(&waypoints.collect_vec(), &problem, &objective, &Progress::default())
    };
    let good = score(&[0, 1, 2], true)?;
    assert_eq!(
        good.waypoints.iter().map(|w| w.so_far.time_s).collect_vec(),
        [120.0, 640.0, 1160.0]
    );
    assert_eq!(good.waypoints.iter().map(|w| w.gain_bits).sum::<f64>(), good.gain_bits);
    for (cols, measure, rule) in [
        (&[1, 2][..], true, "begin at the start"),
        (&[0, 1], true, "end at the goal"),
        (&[0, 1, 2], false, "required stop 1,0"),
        (&[0, 1, 0, 1, 2], true, "twice at 0,0"),
        (&[0, 1, 3, 2], true, "from 1,0 to 3,0"),
        (&[0, 1, 9, 2], true, "not a site"),
    ] {
        let message = score(cols, measure).unwrap_err().to_string();
        assert!(message.contains(rule), "{message}");
    }
    Ok(())
}

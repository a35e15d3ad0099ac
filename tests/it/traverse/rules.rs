//! What holds for every planner on any ground.

use std::collections::HashSet;

use itertools::Itertools;
use ndarray::Array2;
use outcrop::geo::Pixel;
use outcrop::raster::Labels;
use outcrop::terrain::{Resource, Rover, Surface, Usage};
use outcrop::traverse::*;
use outcrop::work::Progress;
use outcrop::{Error, Result};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::world::World;
use crate::routes::{flat, hilly};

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
        let height_m = |(row, col): (usize, usize)| {
            40.0 * (col as f32 + seed as f32).sin() * (0.7 * row as f32).cos()
        };
        let rover = Rover { max_slope_deg: 10.0, measure_time_s: 500.0, ..Rover::default() };
        let surface = match rng.random_bool(0.7) && size[0].min(size[1]) >= 3 {
            true => hilly(Array2::from_shape_fn((size[1], size[0]), height_m), 200.0, rover),
            false => flat(size.map(|side| side as u32), 200.0, rover),
        };
        let resource = Resource::ALL[rng.random_range(0..3)];
        let ground = world.ground(Surface { keep_out: forbidden.clone(), ..surface }, resource);

        let [start, goal, stops @ ..] =
            [(); 5].map(|()| world.lattice.pixel(rng.random_range(0..world.lattice.sites())));
        let goal = [Some(goal), Some(goal), Some(start), None][rng.random_range(0..4)];
        let stops = stops[..rng.random_range(0..6usize).saturating_sub(2)].to_vec();
        let mut request = Request { start, goal, stops, budget: None, end_slope_deg: 6.0 };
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
        let end = self.world.lattice.site(pixels[pixels.len() - 1]).unwrap();
        assert!(
            self.request.goal.is_some() || self.ground.slope_deg(end) <= self.request.end_slope_deg
        );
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
                Resource::Distance => {
                    200.0 * f64::from(a.col.abs_diff(b.col) + a.row.abs_diff(b.row)).sqrt()
                }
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
            assert!(traverse.score_bits <= bound_bits + 1e-9, "seed {seed}");
            let pixels = || traverse.waypoints.iter().map(|waypoint| waypoint.pixel);
            assert!(pixels().all(|p| reach[case.world.lattice.site(p).unwrap()]));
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
fn a_budget_can_be_spent_to_the_last_metre() -> Result<()> {
    let (ground, start) = (World::random([2, 1], 1, 0).flat_ground(), Pixel::new(0, 0));
    for (budget, reached) in [(400.0, true), (400f64.next_down(), false)] {
        let request = Request { budget: Some(budget), ..Request::between(start, start) };
        assert_eq!(Problem::new(&ground, &request)?.reach()[1], reached);
    }
    let refusal = |budget| {
        let request = Request { budget: Some(budget), ..Request::between(start, Pixel::new(1, 0)) };
        Problem::new(&ground, &request).unwrap_err().to_string()
    };
    assert!(refusal(199.9).contains("200 m would do"));
    assert!(refusal(f64::NAN).contains("must be 0 m or more"));
    Ok(())
}

#[test]
fn a_rover_that_cannot_move_is_refused() {
    let error = Rover { speed_m_s: 0.0, ..Rover::default() }.check().unwrap_err();
    assert_eq!(error.to_string(), "the rover's speed must be from 0.0001 to 100 m/s");
}

//! The orienteering solver against exhaustive search and the best known tours.

use std::f64::consts::TAU;
use std::fs::read_to_string;

use itertools::{Itertools, chain};
use ndarray::Array2;
use outcrop::Error;
use outcrop::traverse::orienteering::Orienteering;
use outcrop::work::Progress;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::shared;

#[derive(Debug, Default)]
struct Case {
    costs: Array2<f64>,
    start: usize,
    goal: Option<usize>,
    required: Vec<usize>,
    visit_cost: f64,
    budget: f64,
    group_of: Vec<Option<u16>>,
    increments: Vec<Vec<f64>>,
}

fn exact(cost: f64) -> f64 {
    (cost * 2f64.powi(28)).round() / 2f64.powi(28)
}

fn distances(points: &[[f64; 2]]) -> Array2<f64> {
    Array2::from_shape_fn((points.len(), points.len()), |(a, b)| {
        (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1])
    })
}

impl Case {
    /// The seed decides the kind of goal. Values are whole, so that many tours tie.
    fn random(seed: u64, places: usize, required_share: f64) -> Self {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let points = (0..places).map(|_| rng.random()).collect_vec();
        let start = rng.random_range(0..places);
        let groups = rng.random_range(1..=places as u16);
        let falling = |rng: &mut Pcg64Mcg| {
            let values = (0..rng.random_range(0..4)).map(|_| rng.random_range(0..10));
            values.sorted().rev().map(f64::from).collect()
        };
        let mut case = Self {
            costs: distances(&points).mapv(|distance| exact(distance * rng.random_range(1.0..1.1))),
            start,
            goal: [None, Some(start), Some(rng.random_range(0..places))][seed as usize % 3],
            required: (0..places).filter(|_| rng.random_bool(required_share)).collect(),
            visit_cost: exact(rng.random_range(-0.2..0.2f64).max(0.0)),
            budget: 0.0,
            group_of: (0..places)
                .map(|_| rng.random_bool(0.9).then(|| rng.random_range(0..groups)))
                .collect(),
            increments: (0..groups).map(|_| falling(rng)).collect(),
        };
        let spare = rng.random_range(-0.1..1.0f64).max(0.0) * (places as f64).sqrt();
        case.budget = case.cost(&case.problem().cheapest_order()) + exact(spare);
        case
    }

    /// An instance of OPLib: a loop from the first place, with legs rounded to whole numbers.
    fn from_oplib(text: &str) -> Self {
        let numbers = |section| {
            let lines = text.lines().skip_while(move |line| line.trim() != section).skip(1);
            lines.map_while(|line| {
                line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>()
            })
        };
        let points = numbers("NODE_COORD_SECTION").map(|row| [row[1], row[2]]).collect_vec();
        let limit = text.lines().find_map(|line| line.strip_prefix("COST_LIMIT")).unwrap();
        Self {
            costs: distances(&points).mapv(f64::round),
            goal: Some(0),
            budget: limit.trim_matches([' ', ':']).parse().unwrap(),
            group_of: (0..points.len() as u16).map(Some).collect(),
            increments: numbers("NODE_SCORE_SECTION").map(|row| vec![row[1]]).collect(),
            ..Self::default()
        }
    }

    fn problem(&self) -> Orienteering<'_> {
        Orienteering {
            costs: self.costs.view(),
            start: self.start,
            goal: self.goal,
            required: &self.required,
            visit_cost: self.visit_cost,
            budget: self.budget,
            group_of: &self.group_of,
            increments: &self.increments,
        }
    }

    fn solve(&self, first: &[usize], seed: u64, effort: f64) -> Vec<usize> {
        let tour = self.problem().solve(first, seed, effort, &Progress::default()).unwrap();
        assert!(self.allows(&tour) && self.cost(&tour) <= self.budget, "{tour:?} in {self:?}");
        tour
    }

    fn cost(&self, tour: &[usize]) -> f64 {
        let legs = chain!([&self.start], tour, &self.goal).tuple_windows();
        legs.map(|(&a, &b)| self.costs[[a, b]]).sum::<f64>() + self.visit_cost * tour.len() as f64
    }

    fn value(&self, tour: &[usize]) -> f64 {
        let counts = tour.iter().filter_map(|&place| self.group_of[place]).counts();
        counts
            .into_iter()
            .flat_map(|(group, count)| self.increments[group as usize].iter().take(count))
            .sum()
    }

    /// Greater for the better tour.
    fn rank(&self, tour: &[usize]) -> (f64, f64) {
        (self.value(tour), -self.cost(tour))
    }

    /// Whether `tour` keeps every rule but the budget.
    fn allows(&self, tour: &[usize]) -> bool {
        let is_in_turn = |(at, &place)| {
            if place == self.start {
                at == 0
            } else {
                Some(place) != self.goal || at == tour.len() - 1
            }
        };
        tour.iter().enumerate().all(is_in_turn)
            && self.required.iter().all(|place| tour.contains(place))
            && tour.iter().all_unique()
    }

    /// Whether each place is required or adds value. The solver need not measure one that is merely
    /// a short cut.
    fn needs_all(&self, tour: &[usize]) -> bool {
        let without = |&place| tour.iter().copied().filter(|&other| other != place).collect_vec();
        let adds_value = |place| self.value(&without(place)) < self.value(tour);
        tour.iter().all(|place| self.required.contains(place) || adds_value(place))
    }

    fn every_tour(&self, places: Vec<usize>) -> impl Iterator<Item = Vec<usize>> {
        let orders = |set: Vec<usize>| set.clone().into_iter().permutations(set.len());
        places.into_iter().powerset().flat_map(orders).filter(|tour| self.allows(tour))
    }
}

#[test]
fn small_cases_get_the_best_tour_that_exhaustive_search_finds() {
    for seed in 0..240 {
        let places = 1 + seed as usize % 8;
        let case = Case::random(seed, places, 0.2);
        let tours = case.every_tour((0..places).collect());
        let tours = tours.filter(|tour| case.cost(tour) <= case.budget && case.needs_all(tour));
        let ranks = tours.map(|tour| case.rank(&tour));
        let best = ranks.max_by(|a, b| a.partial_cmp(b).unwrap()).unwrap();
        let tour = case.solve(&case.problem().cheapest_order(), seed, 1.0);
        assert!(case.rank(&tour) >= best, "seed {seed}: {tour:?} falls short of {best:?}");
    }
}

#[test]
fn up_to_eight_required_places_get_the_cheapest_order() {
    for seed in 0..24 {
        let case = Case::random(seed, 1 + seed as usize % 8, 0.9);
        let costs = case.every_tour(case.required.clone()).map(|tour| case.cost(&tour));
        let order = case.problem().cheapest_order();
        assert!(case.allows(&order) && order.len() == case.required.len(), "seed {seed}");
        assert_eq!(Some(case.cost(&order)), costs.reduce(f64::min), "seed {seed}");
    }
}

#[test]
fn many_required_places_on_a_circle_are_ordered_round_it_the_cheaper_way() {
    const PLACES: usize = 300;
    let on_circle = |place| (TAU * place as f64 / PLACES as f64).sin_cos().into();
    let lengths = distances(&(0..PLACES).map(on_circle).collect_vec());
    for (dearer, expected) in
        [(PLACES - 1, (0..PLACES).collect_vec()), (1, chain([0], (1..PLACES).rev()).collect())]
    {
        let mut costs = lengths.clone();
        for place in 0..PLACES {
            costs[[place, (place + dearer) % PLACES]] *= 1.05;
        }
        let mut case = Case { costs: costs.mapv(exact), goal: Some(0), ..Case::default() };
        case.group_of = vec![None; PLACES];
        case.required = (0..PLACES).collect();
        case.required.shuffle(&mut Pcg64Mcg::seed_from_u64(1));
        assert_eq!(case.problem().cheapest_order(), expected);
    }
}

#[test]
fn a_tour_is_never_worse_than_the_one_it_starts_from() {
    for seed in 0..12 {
        let case = Case::random(seed, 60, 0.2);
        let good = case.solve(&case.problem().cheapest_order(), seed, 0.2);
        for effort in [0.0, 0.01] {
            assert!(
                case.rank(&case.solve(&good, seed + 1, effort)) >= case.rank(&good),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_loop_may_be_given_with_its_start_measured_last() {
    let mut case = Case::random(1, 8, 1.0);
    let mut first = case.problem().cheapest_order();
    first.rotate_left(1);
    case.budget = case.cost(&first);
    assert_eq!(case.solve(&first, 0, 1.0)[0], case.start);
}

#[test]
fn places_that_all_lie_together_are_measured_with_no_budget() {
    let mut case = Case::random(2, 60, 0.0);
    case.costs.fill(0.0);
    (case.visit_cost, case.budget) = (0.0, 0.0);
    assert_eq!(case.value(&case.solve(&[], 0, 0.1)), case.value(&(0..60).collect_vec()));
}

#[test]
fn a_seed_gives_one_tour_on_any_number_of_threads() {
    let case = Case::random(4, 200, 0.05);
    let first = case.problem().cheapest_order();
    let tours = [1, 2, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| case.solve(&first, 7, 0.05))
    });
    assert!(tours[0].len() > first.len() && tours.iter().all_equal());
}

#[test]
fn a_cancelled_search_stops() {
    let (case, progress) = (Case::random(1, 50, 0.1), Progress::default());
    let first = case.problem().cheapest_order();
    progress.cancel();
    assert_eq!(case.problem().solve(&first, 0, 1e9, &progress), Err(Error::Cancelled));
}

#[test]
fn tours_on_oplib_are_within_half_a_percent_of_the_best_known_on_average() {
    let folder = shared!("reference/orienteering");
    let records = read_to_string(folder.join("best_known.csv")).unwrap();
    let shares = records.lines().skip(1).map(|record| {
        let (file, best_known, _) = record.split(',').collect_tuple().unwrap();
        let case = Case::from_oplib(&read_to_string(folder.join(file)).unwrap());
        case.value(&case.solve(&[], 0, 1.0)) / best_known.parse::<f64>().unwrap()
    });
    let shares = shares.collect_vec();
    assert_eq!(shares.len(), 36);
    let mean = shares.iter().sum::<f64>() / 36.0;
    assert!(mean >= 0.995, "the mean is {mean} of {shares:?}");
}

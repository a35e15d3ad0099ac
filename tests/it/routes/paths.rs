//! Paths and sites on made-up ground.

use itertools::Itertools;
use ndarray::Array2;
use outcrop::analysis::Stakes;
use outcrop::geo::{Pixel, PixelRect};
use outcrop::raster::Labels;
use outcrop::terrain::*;
use outcrop::traverse::*;
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::judge::Judge;
use super::{drive_grid, flat, hilly, rough};
use crate::support::assert_near;

fn limited(max_slope_deg: f64) -> Rover {
    Rover { max_slope_deg, ..Rover::default() }
}

fn layout(surface: &Surface, step: u32, request: &Request) -> Layout {
    let lattice = Lattice::new(surface.area, request.start, [step; 2]).unwrap();
    Layout { request: Some(request.clone()), ..Layout::even(lattice, Labels::new(0, 0)) }
}

/// The path of a planner's traverse, with every site worth measuring if it has targets.
fn planned(
    layout: &Layout,
    surface: &Surface,
    resource: Resource,
    planner: Planner,
) -> outcrop::Result<Vec<Position>> {
    let progress = &Progress::default();
    let ground = layout.ground(drive_grid(surface, resource), progress)?;
    let problem = Problem::new(&ground, layout.request.as_ref().unwrap())?;
    let objective = Stakes::none(Labels::new(0, 0)).objective(ground.sites());
    let objective = objective.with_targets(layout.targets.iter().map(|&pixel| (pixel, 1.0)));
    let walk = planner.plan(&problem, &objective, Settings::trial(0), progress)?.waypoints;
    let path = ground.itinerary(&walk, &[], &[], progress)?.path.points();
    assert!(surface.usage(&path).of(resource) <= problem.budget() * (1.0 + 1e-7));
    Ok(path)
}

#[test]
fn a_route_is_found_exactly_when_a_flood_fill_finds_one() {
    let (mut found, mut cut_off) = (0, 0);
    for seed in 0..200 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let judge = Judge { heights_m: rough([48, 36], seed), size_m: 1.0, limit_deg: 12.0 };
        let mut pixel = || Pixel::new(rng.random_range(0..48), rng.random_range(0..36));
        let index = |pixel: Pixel| [pixel.row as usize, pixel.col as usize];
        let mut drivable =
            || std::iter::repeat_with(&mut pixel).find(|&at| judge.is_drivable(index(at))).unwrap();
        let request = Request::between(drivable(), drivable());
        let goal = index(request.goal.unwrap());
        let grid_m = judge.lengths_from(index(request.start))[goal];

        let surface = hilly(judge.heights_m.clone(), 1.0, limited(12.0));
        match planned(
            &layout(&surface, 1 + seed as u32 % 9, &request),
            &surface,
            Resource::Distance,
            Planner::Direct,
        ) {
            Ok(path) => {
                found += 1;
                assert!(judge.allows(&path), "seed {seed}");
                assert_eq!(
                    [path[0], path[path.len() - 1]],
                    [request.start, request.goal.unwrap()].map(Pixel::centre)
                );
                // The search tells lengths apart to a sixteenth of a pixel.
                assert!(judge.length_m(&path) <= grid_m + 1.0 / 16.0, "seed {seed}");
            }
            Err(error) => {
                cut_off += 1;
                assert!(grid_m.is_infinite(), "seed {seed}: {error}");
                let message = error.to_string();
                let will_do = |limit_deg| {
                    Judge { limit_deg, heights_m: judge.heights_m.clone(), ..judge }
                        .lengths_from(index(request.start))[goal]
                        .is_finite()
                };
                match message.split_once("a slope limit of ") {
                    Some((_, rest)) => {
                        let limit_deg: f64 = rest.split_once('°').unwrap().0.parse().unwrap();
                        assert!(
                            will_do(limit_deg) && !will_do(limit_deg - 0.1),
                            "seed {seed}: {message}"
                        );
                    }
                    None => assert!(!will_do(90.0), "seed {seed}: {message}"),
                }
            }
        }
    }
    assert!(found >= 40 && cut_off >= 40, "{found} found, {cut_off} cut off");
}

#[test]
fn the_checker_passes_every_planner_whatever_the_grids_and_the_vehicle() {
    let mut planned_count = 0;
    for seed in 0..150 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        // The scene is finer or coarser than the model, and now and then turned and bent against it.
        let scale = [0.5, 1.0, 2.0, 0.37, 1.7][seed as usize % 5];
        let (turn, bend) = if seed % 3 == 0 { (0.2_f64, 2e-4) } else { (0.0, 0.0) };
        let area = PixelRect::of_size((44.0 / scale) as u32, (36.0 / scale) as u32);
        let place = |[x, y]: Position| {
            let ([x, y], (sin, cos)) = ([x * scale, y * scale], turn.sin_cos());
            [10.0 + cos * x - sin * y + bend * y * y, 4.0 + sin * x + cos * y]
        };
        let heights = HeightGrid::new(
            Pixel::default(),
            Warp::following(area, place).unwrap(),
            rough([64, 56], seed),
        );
        let rover = Rover {
            footprint_m: rng.random_range(1.0..6.0),
            margin_m: if seed % 4 == 0 { rng.random_range(0.1..1.5) } else { 0.0 },
            ..limited(24.0)
        };
        let mut surface = flat([area.width, area.height], scale, rover);
        surface.elevation = Elevation::Model(heights.into());
        let speckle = Array2::from_shape_fn(area.shape_at(1), |_| {
            rng.random_bool(0.01 * scale * scale).into()
        });
        surface.keep_out = Labels::from_array(speckle.view());
        let patches =
            Array2::from_shape_fn(area.shape_at(1), |(row, col)| ((row / 7 + col / 5) % 3) as u16);
        (surface.ground_types, surface.speeds_m_s) =
            (Labels::from_array(patches.view()), vec![Some(0.1), None]);

        let resource = Resource::ALL[seed as usize % 3];
        let grid = drive_grid(&surface, resource);
        let pixels = std::iter::repeat_with(|| {
            Pixel::new(rng.random_range(area.cols()), rng.random_range(area.rows()))
        });
        let places =
            pixels.take(200).filter(|at| grid.is_drivable(at.centre())).take(9).collect_vec();
        let [start, goal, stop, targets @ ..] = &places[..] else { continue };
        let request = Request { stops: vec![*stop], ..Request::between(*start, *goal) };
        let layout = Layout {
            targets: targets.to_vec(),
            is_targets_only: seed % 2 == 0,
            ..layout(&surface, 5, &request)
        };
        let Ok(path) = planned(&layout, &surface, resource, Planner::ALL[seed as usize % 7]) else {
            let reachable = grid.reachable_from(start.centre());
            assert!(
                !request.places().all(|place| reachable.contains(place.centre())),
                "seed {seed}"
            );
            continue;
        };
        planned_count += 1;
        assert!(path.contains(&stop.centre()));
        assert_eq!(check_route(&surface, &[path]).failure(), None, "seed {seed}");
    }
    assert!(planned_count >= 60, "{planned_count}");
}

#[test]
fn a_barrier_one_pixel_wide_stops_a_path_at_any_angle() {
    let request = Request::between(Pixel::new(3, 30), Pixel::new(57, 31));
    for (degrees, kind) in (-45..=45).step_by(9).cartesian_product(0..4) {
        // One pixel to a row, so that a slanting barrier's pixels meet only at their corners.
        let slope = f64::from(degrees).to_radians().tan();
        let is_barrier =
            |(row, col): (usize, usize)| col as f64 == (30.0 + slope * (row as f64 - 20.0)).round();
        let ground = |barrier: f32| {
            Array2::from_shape_fn((41, 61), |at| if is_barrier(at) { barrier } else { 0.0 })
        };
        let mut surface = hilly(ground([20.0, -0.5, f32::NAN, 0.0][kind]), 1.0, Rover::default());
        if kind == 3 {
            surface.keep_out = Labels::from_array(ground(1.0).mapv(|label| label as u16).view());
        }
        let refusal =
            planned(&layout(&surface, 6, &request), &surface, Resource::Distance, Planner::Search);
        assert!(
            refusal.unwrap_err().to_string().contains("no drivable way leads to the goal at 57,31")
        );
        let straight = request.places().map(Pixel::centre).collect();
        assert!(check_route(&surface, &[straight]).failure().is_some(), "{degrees}°, kind {kind}");
    }
}

#[test]
fn a_margin_closes_a_gate_that_is_too_narrow_and_keeps_the_path_from_its_posts() {
    let fence = Array2::from_shape_fn((40, 40), |(row, col)| {
        u16::from(col == 20 && !(17..24).contains(&row))
    });
    let path = |margin_m| {
        let mut surface = flat([40, 40], 1.0, Rover { margin_m, ..Rover::default() });
        surface.keep_out = Labels::from_array(fence.view());
        let grid = drive_grid(&surface, Resource::Distance);
        grid.cheapest_path([5.5, 5.5], [35.5, 5.5], &Progress::default()).unwrap()
    };
    assert_eq!(path(3.6), None);
    for [row, col] in Judge::under(&path(3.0).unwrap()) {
        let gap = |at: usize, post: usize| at.abs_diff(post).saturating_sub(1) as f64;
        assert!(gap(row, row.min(16)).hypot(gap(col, 20)) >= 3.0);
    }
    assert!(path(0.0).unwrap().len() <= 4);
}

#[test]
fn a_wide_footprint_rides_over_ripples_that_tilt_a_narrow_one() {
    // Slopes of up to 17°, every metre.
    let ripples = Array2::from_shape_fn((60, 60), |(_, col)| {
        0.05 * (col as f32 * std::f32::consts::TAU / 10.0).sin()
    });
    let tilt_deg = |footprint_m| {
        let surface = hilly(ripples.clone(), 0.1, Rover { footprint_m, ..Rover::default() });
        let tilts = surface.heights().unwrap().tilts_deg(&surface.ruler, footprint_m);
        assert_near(tilts[[30, 30]].into(), surface.tilt_deg([30.5, 30.5]), 1e-4);
        surface.tilt_deg([30.5, 30.5])
    };
    let expected = |radius: i32| {
        let arms = (-radius..=radius).map(f64::from);
        let moment: f64 =
            arms.clone().map(|arm| arm * 0.05 * (arm * std::f64::consts::TAU / 10.0).sin()).sum();
        (moment / arms.map(|arm| arm * arm).sum::<f64>() / 0.1).abs().atan().to_degrees()
    };
    assert_near(tilt_deg(0.1), expected(1), 1e-3);
    assert_near(tilt_deg(2.0), expected(10), 1e-3);
    assert!(tilt_deg(2.0) < 3.0 && tilt_deg(0.1) > 16.0);
}

#[test]
fn time_goes_into_climbs_and_slow_ground() {
    let ramp =
        hilly(Array2::from_shape_fn((3, 11), |(_, col)| col as f32 / 4.0), 1.0, Rover::default());
    let [up, down] = ramp.usage_both_ways([0.5, 1.5], [10.5, 1.5]);
    assert_eq!([up.length_m, up.time_s, down.time_s], [10.0, 40.0, 25.0]);
    assert_near(up.energy_wh, 150.0 * 40.0 / 3600.0, 1e-8);

    let mut surface = flat([60, 60], 1.0, Rover::default());
    let sand = Array2::from_shape_fn((60, 60), |(row, col)| {
        u16::from((20..40).contains(&col) && row < 40)
    });
    (surface.ground_types, surface.speeds_m_s) =
        (Labels::from_array(sand.view()), vec![Some(0.05)]);
    let (from, to) = ([5.5, 30.5], [55.5, 30.5]);
    assert_near(surface.usage(&[from, to]).time_s, 30.0 / 0.5 + 20.0 / 0.05, 1e-6);
    let path = |resource| {
        drive_grid(&surface, resource)
            .cheapest_path(from, to, &Progress::default())
            .unwrap()
            .unwrap()
    };
    assert_eq!(path(Resource::Distance), [from, to]);
    let round_the_sand_m = 14.5_f64.hypot(9.5) + 20.0 + 15.5_f64.hypot(9.5);
    assert_near(
        surface.usage(&path(Resource::Time)).time_s,
        round_the_sand_m / 0.5,
        0.02 * round_the_sand_m / 0.5,
    );
}

#[test]
fn costs_from_a_pixel_lie_between_the_straight_line_and_the_grids_path() {
    for seed in 0..12 {
        let judge = Judge { heights_m: rough([48, 36], seed), size_m: 1.0, limit_deg: 18.0 };
        let start = (10..36).map(|row| [row, 24]).find(|&at| judge.is_drivable(at)).unwrap();
        let centre = |[row, col]: [usize; 2]| [col as f64 + 0.5, row as f64 + 0.5];
        let grid =
            drive_grid(&hilly(judge.heights_m.clone(), 1.0, limited(18.0)), Resource::Distance);
        let Some(costs) = grid.costs_from(centre(start), &Progress::default()).unwrap() else {
            continue;
        };
        for (at, &grid_m) in judge.lengths_from(start).indexed_iter() {
            let (at, straight_m) =
                (centre(at.into()), judge.length_m(&[centre(start), centre(at.into())]));
            let cost = costs.at(at);
            assert_eq!(cost.is_some(), grid_m.is_finite());
            // Steps are whole 1024ths of a pixel.
            assert!(cost.is_none_or(|cost| (0.999 * straight_m..=1.001 * grid_m).contains(&cost)));
        }
    }
}

#[test]
fn lines_of_equal_cost_are_round_on_open_ground() {
    for (resource, per_m) in [(Resource::Distance, 1.0), (Resource::Time, 2.0)] {
        let grid = drive_grid(&flat([201, 201], 3.0, Rover::default()), resource);
        let costs = grid.costs_from([100.5; 2], &Progress::default()).unwrap().unwrap();
        for col in 0..201 {
            let straight = per_m * 3.0 * f64::from(col - 100).hypot(100.0);
            assert_near(costs.at([f64::from(col) + 0.5, 0.5]).unwrap(), straight, 0.01 * straight);
        }
    }
}

#[test]
fn every_region_with_drivable_ground_has_a_site_there() {
    let judge = Judge { heights_m: rough([48, 36], 3), size_m: 1.0, limit_deg: 15.0 };
    let regions = Array2::from_shape_fn((36, 48), |(row, col)| (1 + row / 2 * 24 + col / 2) as u16);
    let start = (0..36).map(|row| [row, 24]).find(|&at| judge.is_drivable(at)).unwrap();
    let lengths = judge.lengths_from(start);
    let wanted =
        regions.iter().zip(&lengths).filter(|(_, length)| length.is_finite()).map(|(&id, _)| id);
    let wanted = wanted.sorted().dedup().collect_vec();

    let surface = hilly(judge.heights_m.clone(), 1.0, limited(15.0));
    let start = Pixel::new(start[1] as u32, start[0] as u32);
    let layout = Layout {
        regions: Labels::from_array(regions.view()),
        ..layout(&surface, 12, &Request::between(start, start))
    };
    let ground =
        layout.ground(drive_grid(&surface, Resource::Distance), &Progress::default()).unwrap();
    let served = ground.sites().pixels().map(|site| layout.regions.get(site)).sorted().dedup();
    assert!(wanted.len() > 50);
    assert_eq!(served.collect_vec(), wanted);
    let request = Request { budget: Some(1e6), ..Request::between(start, start) };
    assert!(
        Problem::new(&ground, &request).unwrap().reach().iter().all(|&is_in_reach| is_in_reach)
    );
}

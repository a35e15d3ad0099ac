//! The checker, on lines that no planner made.

use ndarray::Array2;
use outcrop::terrain::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::judge::Judge;
use super::{flat, hilly, rough};
use crate::support::assert_near;

fn result(checks: &Checks, name: &str) -> CheckResult {
    checks.list.iter().find(|check| check.name == name).unwrap().result
}

#[test]
fn it_agrees_with_dense_sampling() {
    let (mut passed, mut stricter, mut failed) = (0, 0, 0);
    for seed in 0..1000 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let judge = Judge { heights_m: rough([16, 16], seed / 10), size_m: 1.0, limit_deg: 20.0 };
        let line = [(); 3].map(|()| [(); 2].map(|()| rng.random_range(3.0..13.0))).to_vec();
        let surface =
            hilly(judge.heights_m.clone(), 1.0, Rover { max_slope_deg: 20.0, ..Rover::default() });
        match (
            check_route(&surface, std::slice::from_ref(&line)).failure().is_none(),
            judge.allows(&line),
        ) {
            (true, true) => passed += 1,
            (false, false) => failed += 1,
            (false, true) => stricter += 1,
            // Only a line through a pixel's very corner may be taken to step past it.
            (true, false) => {
                assert!(Judge::under(&line).iter().all(|&at| judge.is_drivable(at)), "seed {seed}")
            }
        }
    }
    assert!(
        passed > 200 && failed > 200 && passed + failed >= 980 && stricter <= 10,
        "{passed} {failed} {stricter}"
    );
}

#[test]
fn a_line_along_a_hillside_has_the_hillsides_tilt() {
    let hillside =
        Array2::from_shape_fn((9, 30), |(row, _)| row as f32 * 10.0 * 40_f32.to_radians().tan());
    let checks =
        check_route(&hilly(hillside, 10.0, Rover::default()), &[vec![[2.5, 4.5], [27.5, 4.5]]]);
    assert_near(checks.max_tilt_deg.unwrap(), 40.0, 1e-4);
    assert_eq!(
        [result(&checks, "tilt"), result(&checks, "steps")],
        [CheckResult::Failed, CheckResult::Passed]
    );
    assert_eq!(checks.failure().unwrap().places.len(), 26);
    // Pixels of 10 m say nothing of what lies under a vehicle of 2 m.
    assert_eq!(result(&checks, "terrain resolution"), CheckResult::NotChecked);
}

#[test]
fn what_cannot_be_known_is_not_checked() {
    let line = vec![[2.5, 2.5], [7.5, 2.5]];
    let checks = check_route(&flat([10, 10], 1.0, Rover::default()), std::slice::from_ref(&line));
    assert_eq!((result(&checks, "tilt"), checks.max_tilt_deg), (CheckResult::NotChecked, None));

    let level = hilly(Array2::zeros((10, 10)), 1.0, Rover::default());
    for far in [[1e12, 2.5], [f64::NAN; 2]] {
        let checks = check_route(&level, &[[&line[..], &[far]].concat()]);
        assert_eq!(checks.failure().unwrap().name, "mapped ground");
        assert_eq!(result(&checks, "tilt"), CheckResult::NotChecked);
    }
}

//! Traverses that replan as readings come in.

use itertools::Itertools;
use outcrop::traverse::*;
use outcrop::work::Progress;

use super::rules::Case;
use crate::support::assert_near;

#[test]
fn simulated_traverses_obey_the_request_and_account_for_every_reading() {
    for (seed, planner) in (0..40).cartesian_product(Planner::ALL) {
        let Some(case) = Case::random([9, 7], 15.0, seed) else { continue };
        let (problem, objective) = (&case.problem(), &case.world.objective());
        let simulation =
            Simulation { planner, problem, objective, settings: Settings::trial(seed) };
        let mut steps = Vec::new();
        let read =
            |pixel: outcrop::geo::Pixel, _| Ok(Some(pixel.col as usize % 4).filter(|&z| z < 3));
        let outcome = simulation.run(read, |step| steps.push(step), &Progress::default()).unwrap();

        let waypoint = |step: &Step| Waypoint { pixel: step.pixel, measure: step.measured };
        let mut beliefs = case.world.interests.clone();
        for (index, step) in steps.iter().enumerate() {
            let behind = steps[..=index].iter().map(waypoint);
            case.assert_obeyed_by(&behind.chain(step.ahead.iter().copied()).collect_vec());
            if let Some(reading) = step.reading {
                beliefs.get_mut(&step.region).unwrap().belief.observe(reading);
            }
        }
        assert!(beliefs.iter().all(|(id, interest)| outcome.beliefs[id] == interest.belief));
        assert_eq!(outcome.readings, steps.iter().filter_map(|step| step.reading).count());
        let posteriors =
            outcome.beliefs.values().map(|b| b.posterior(case.world.curves.likelihood()));
        let entropy_bits = posteriors.map(|p| outcrop::belief::entropy_bits(&p)).sum();
        assert_near(steps[steps.len() - 1].entropy_bits, entropy_bits, 1e-9);
    }
}

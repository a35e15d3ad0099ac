//! Legs against keep-out zones, slopes and missing data.

use ndarray::Array2;
use outcrop::Result;
use outcrop::geo::{Pixel, PixelRect};
use outcrop::raster::Labels;
use outcrop::traverse::*;
use outcrop::work::Progress;

use crate::support::assert_near;

/// Two sites ten pixels of 1 m apart, over terrain with a height for each column.
fn ground(height_m: fn(f64) -> f32, forbidden: &Labels, resource: Resource) -> Ground {
    let lattice = Lattice::new(PixelRect::of_size(11, 1), Pixel::default(), [10, 10]).unwrap();
    let profile = |a: [f64; 2], b: [f64; 2]| {
        Ok((0..=10).map(|step| height_m(a[0] + (b[0] - a[0]) * f64::from(step) / 10.0)).collect())
    };
    let distance_m = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).abs();
    let survey = Survey { distance_m: &distance_m, forbidden, profile: Some(&profile) };
    Ground::new(&lattice, survey, Rover::default(), resource, &Progress::default()).unwrap()
}

fn refusal(ground: &Ground, budget: Option<f64>) -> String {
    let request = Request { budget, ..Request::between(Pixel::new(0, 0), Pixel::new(10, 0)) };
    Problem::new(ground, &request).unwrap_err().to_string()
}

#[test]
fn what_lies_between_two_sites_blocks_the_leg() {
    let (open, forbid) = (Labels::new(11, 1), |col| {
        Labels::from_array(Array2::from_shape_fn((1, 11), |at| (at.1 == col).into()).view())
    });
    for ground in [
        ground(|x| if x > 5.0 { 2.0 } else { 0.0 }, &open, Resource::Distance),
        ground(|x| if x == 5.5 { f32::NAN } else { 0.0 }, &open, Resource::Distance),
        ground(|_| 0.0, &forbid(4), Resource::Distance),
    ] {
        assert_eq!([ground.leg(0, 1), ground.leg(1, 0)], [None, None]);
        assert!(refusal(&ground, None).contains("no budget reaches the goal at 10,0"));
    }
    let message = refusal(&ground(|_| 0.0, &forbid(0), Resource::Distance), None);
    assert!(message.contains("the start at 0,0 lies in a keep-out zone"));
}

#[test]
fn climbing_costs_more_than_descending() {
    let ground = ground(|x| x as f32 / 4.0, &Labels::new(11, 1), Resource::Time);
    let [up, down] = [ground.leg(0, 1), ground.leg(1, 0)].map(Option::unwrap);
    assert_eq!([up.length_m, up.time_s, down.time_s], [10.0, 40.0, 25.0]);
    assert_near(up.energy_wh, 150.0 * 40.0 / 3600.0, 1e-8);
    assert!(refusal(&ground, Some(39.9)).contains("40 s would do"));
    assert!(refusal(&ground, Some(f64::NAN)).contains("must be 0 s or more"));
}

#[test]
fn a_budget_can_be_spent_to_the_last_metre() -> Result<()> {
    let ground = ground(|_| 0.0, &Labels::new(11, 1), Resource::Distance);
    let start = Pixel::new(0, 0);
    for (budget, reached) in [(20.0, true), (20f64.next_down(), false)] {
        let request = Request { budget: Some(budget), ..Request::between(start, start) };
        assert_eq!(Problem::new(&ground, &request)?.reach()[[0, 1]], reached);
    }
    Ok(())
}

#[test]
fn a_rover_that_cannot_move_is_refused() {
    let error = Rover { speed_m_s: 0.0, ..Rover::default() }.check().unwrap_err();
    assert_eq!(error.to_string(), "the rover's speed must be above 0 m/s");
}

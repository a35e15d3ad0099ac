//! Posteriors and gain against answers that were worked out by enumeration.

use ndarray::Array2;
use outcrop::belief::{Belief, Effort, Likelihood};
use serde_json::{Value, from_value};

use crate::support::{assert_near, read_json, shared};

fn matrix(rows: &Value) -> Array2<f64> {
    from_value::<Vec<[f64; 4]>>(rows.clone()).unwrap().into()
}

#[test]
fn posteriors_and_gain_match_enumeration() {
    let reference = read_json(shared!("reference/exact-gain.json"));
    let (units, confusion) = (matrix(&reference["unit_minerals"]), matrix(&reference["confusion"]));
    let likelihood = Likelihood::new(units.view(), confusion.view(), 0.0);
    for case in reference["cases"].as_array().unwrap() {
        let mut belief = Belief::new(from_value::<Vec<f64>>(case["prior"].clone()).unwrap());
        for seed in 0..3 {
            let curve = belief.gain_curve(&likelihood, 100, Effort::Fine, seed);
            for (readings, gain) in case["gain_bits"].as_object().unwrap() {
                assert_near(
                    curve[readings.parse::<usize>().unwrap()],
                    gain.as_f64().unwrap(),
                    0.01,
                );
            }
        }
        for reading in case["readings"].as_array().unwrap() {
            belief.observe(reading.as_u64().unwrap() as usize);
        }
        for (unit, found) in belief.posterior(&likelihood).into_iter().enumerate() {
            assert_near(found, case["posterior"][unit].as_f64().unwrap(), 1e-6);
        }
    }
}

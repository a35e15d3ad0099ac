//! Calibration on real Cuprite and on simulated regions, and the paper's Figures 3 and 7.
//! With `--nocapture` these tests print the figures of `docs/beliefs.md`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array2, array};
use outcrop::Error;
use outcrop::analysis::validation::Census;
use outcrop::belief::calibration::{
    KnownRegion, Reference, Score, Validation, fits_no_unit, separations, suggested_prior,
};
use outcrop::belief::estimators::{enumerated_gain, uniformly_sampled_gain};
use outcrop::belief::{Belief, Effort, Likelihood, most_probable, uniform};
use outcrop::experiments::gain::{compare_gains, gain_example};
use outcrop::experiments::learning::learning_curves;
use outcrop::geo::Pixel;
use outcrop::raster::{Label, Labels};
use outcrop::scene::{ClassMap, Image};
use outcrop::spectra::{Classifier, Pca, Split, Trained, unit_minerals};
use outcrop::stats::{BoxSummary, mean};
use outcrop::work::Progress;
use rand::distr::{Distribution, weighted::WeightedIndex};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::{assert_near, read_json, shared};

struct Cuprite {
    image: Image,
    units: Labels,
    minerals: Labels,
    regions: Labels,
    classes: Vec<Option<Label>>,
    split: Split,
    trained: Trained,
    shares: Array2<f64>,
    seed: u64,
}

/// Sites 200 m apart.
fn is_site(pixel: Pixel) -> bool {
    pixel.col.is_multiple_of(12) && pixel.row.is_multiple_of(12)
}

impl Cuprite {
    fn learn(folder: &Path, seed: u64) -> Self {
        let progress = Progress::default();
        let image = Image::open(folder.join("scene.hdr")).unwrap();
        let [units, minerals] = ["units.hdr", "minerals.hdr"]
            .map(|name| ClassMap::read(folder.join(name), image.grid(), &progress).unwrap().labels);
        let (area, regions) = (units.bounds(), units.connected_areas().unwrap());
        let [unit_numbers, mineral_numbers] =
            [&units, &minerals].map(|map| map.counts(area).into_keys().collect_vec());
        let split = Split::draw(&minerals, &regions, area, is_site, seed);
        let pca = Arc::new(Pca::fit(&image, area, &progress).unwrap());
        let trained = Classifier::train(&image, pca, &split, &mineral_numbers, &progress).unwrap();
        let shares = unit_minerals(&units, &unit_numbers, &minerals, &mineral_numbers, &split);
        let classes = unit_numbers.into_iter().map(Some).collect();
        Self { image, units, minerals, regions, classes, split, trained, shares, seed }
    }

    fn census(&self) -> Census<'_> {
        Census {
            image: &self.image,
            trained: &self.trained,
            split: &self.split,
            regions: &self.regions,
            unit_map: &self.units,
            classes: &self.classes,
            area: self.units.bounds(),
            seed: self.seed,
        }
    }

    fn known(&self) -> BTreeMap<Label, KnownRegion> {
        self.census().known_regions(is_site, &Progress::default()).unwrap()
    }

    /// With counted rows, or with the paper's chained ones.
    fn reference(&self, is_chained: bool) -> Reference {
        let chained = Likelihood::new(self.shares.view(), self.trained.confusion.view(), 0.0);
        Reference::new(self.known().into_values().collect(), &chained, |_| is_chained)
    }
}

fn unchained(table: &Array2<f64>, dependence: f64) -> Likelihood {
    Likelihood::new(table.view(), Array2::eye(table.ncols()).view(), dependence)
}

fn after(units: usize, readings: &[usize]) -> Belief {
    let mut belief = Belief::new(uniform(units));
    readings.iter().for_each(|&reading| belief.observe(reading));
    belief
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn cuprite_is_calibrated_on_regions_left_out() {
    let folder = shared!("data/cuprite");
    for seed in 0..5 {
        let calibration = Cuprite::learn(&folder, seed).reference(false).calibrate(seed).unwrap();
        println!("seed {seed}: {calibration:.3?}");
        let validation = calibration.validation;
        let Score { log_loss_bits, confidence, share_right, .. } = validation.last();
        assert!(validation.regions >= 30 && validation.regions_left_out == validation.regions);
        // The default seed is held to the target. Others train other classifiers, some worse.
        assert!(log_loss_bits <= if seed == 0 { 1.2 } else { 1.4 });
        assert_near(confidence, share_right, 0.1);
        assert!(validation.by_readings.is_sorted_by(|a, b| a.1.log_loss_bits > b.1.log_loss_bits));
    }
}

#[test]
fn independent_readings_are_overconfident_on_cuprite() {
    let cuprite = Cuprite::learn(&shared!("data/cuprite"), 0);
    for is_chained in [true, false] {
        let reference = cuprite.reference(is_chained);
        let [independent, cautious] = [0.0, Likelihood::DEFAULT_DEPENDENCE]
            .map(|dependence| reference.validate(dependence, 0).unwrap().last());
        println!("chained {is_chained}: {independent:.3?} {cautious:.3?}");
        assert!(independent.confidence > independent.share_right + 0.1);
        assert!(independent.log_loss_bits > 2.0 * cautious.log_loss_bits);
    }
}

#[test]
fn a_census_counts_what_the_classifier_maps() {
    let cuprite = Cuprite::learn(&shared!("data/cuprite"), 0);
    let (classifier, area) = (&cuprite.trained.classifier, cuprite.units.bounds());
    let map = classifier.map(&cuprite.image, area, &Progress::default()).unwrap();
    let tally = crate::spectra::pixels(area)
        .filter(|&pixel| !cuprite.split.contains(pixel) && !is_site(pixel))
        .counts_by(|pixel| (cuprite.regions.get(pixel), map.get(pixel)));
    let known = on_threads(1, || cuprite.known());
    assert_eq!(known, on_threads(3, || cuprite.known()));
    for (&id, region) in &known {
        let count = |&mineral| tally.get(&(id, mineral)).map_or(0, |&count| count as u32);
        let all = classifier.minerals().iter().map(count).collect_vec();
        let total = all.iter().sum::<u32>();
        assert!(total > 150 || region.counts == all, "region {id} is read in full");
        assert!(region.total() <= 2 * Reference::MOST_READINGS);
        for (&sampled, &count) in region.counts.iter().zip(&all).filter(|_| total > 0) {
            let share = f64::from(sampled) / region.total() as f64;
            assert_near(share, f64::from(count) / f64::from(total), 0.1);
        }
    }
    let cancelled = Progress::default();
    cancelled.cancel();
    assert_eq!(cuprite.census().known_regions(is_site, &cancelled), Err(Error::Cancelled));
}

#[test]
fn mapped_ground_is_seldom_taken_for_a_discovery() {
    let reference = Cuprite::learn(&shared!("data/cuprite"), 0).reference(false);
    let dependence = reference.calibrate(0).unwrap().dependence;
    let share_flagged = |readings, dependence, without_own_unit: bool| {
        let flags = reference.scored_regions().flat_map(|region| {
            let all = reference.likelihood_without(region, dependence);
            let units = (0..all.units()).filter(|&unit| !without_own_unit || unit != region.unit);
            let rows = units.map(|unit| all.of_unit(unit)).collect_vec();
            let likelihood =
                unchained(&ndarray::stack(ndarray::Axis(0), &rows).unwrap(), dependence);
            (region.visits(readings, 0).take(20))
                .map(move |visit| fits_no_unit(&after(likelihood.units(), &visit), &likelihood))
        });
        mean(&flags.map(f64::from).collect_vec())
    };
    for readings in [1, 5, 40] {
        let [mapped, unlisted] = [false, true].map(|cut| share_flagged(readings, dependence, cut));
        println!("{readings} readings: {mapped:.4} flagged, {unlisted:.4} without their own unit");
        assert!(mapped <= 0.02);
    }
    let independent = share_flagged(40, 0.0, false);
    println!("40 independent readings: {independent:.4} flagged");
    assert!(independent > 0.1);

    let likelihood = reference.likelihood(dependence);
    let pure = (0..likelihood.readings())
        .filter(|&mineral| fits_no_unit(&after(likelihood.units(), &[mineral; 10]), &likelihood))
        .count();
    println!("ten readings of one mineral: flagged for {pure} minerals");
    assert!(pure >= 5);
}

#[test]
fn nine_bands_cannot_part_the_alunite_zone_from_the_kaolinite_zone() {
    let reference = Cuprite::learn(&shared!("data/cuprite"), 0).reference(false);
    let pairs = separations(&reference.likelihood(Likelihood::DEFAULT_DEPENDENCE));
    println!("{pairs:.2?}");
    let readings = |units| pairs.iter().find(|pair| pair.units == units).unwrap().readings;
    assert_eq!(readings([2, 3]), None);
    assert!(readings([0, 2]).unwrap() <= 2);
}

#[test]
fn uniform_sampling_goes_astray_among_twenty_readings() {
    let likelihood = Cuprite::learn(&shared!("data/cuprite"), 0).reference(false).likelihood(0.0);
    let belief = Belief::new(uniform(likelihood.units()));
    let spread = |gain: &dyn Fn(u64) -> f64| {
        let gains = (0..8).map(gain).collect_vec();
        println!("15 readings: {gains:.3?}");
        gains.iter().array_combinations().map(|[a, b]| (a - b).abs()).fold(0.0, f64::max)
    };
    let ours = spread(&|seed| belief.gain_curve(&likelihood, 15, Effort::Fine, seed)[15]);
    let papers = spread(&|seed| uniformly_sampled_gain(&belief, &likelihood, 15, 10_000, seed));
    assert!(ours < 0.02 && papers > 10.0 * ours);
}

#[test]
fn suggested_priors_beat_uniform_ones_and_claim_less_than_they_earn() {
    let cuprite = Cuprite::learn(&shared!("data/cuprite"), 0);
    let tally = crate::spectra::pixels(cuprite.units.bounds())
        .counts_by(|pixel| (cuprite.regions.get(pixel), cuprite.minerals.get(pixel)));
    let (mut losses, mut confidences, mut rights) = (vec![], vec![], vec![]);
    let is_scored = |region: &KnownRegion| region.total() >= Reference::LEAST_READINGS;
    for (id, region) in cuprite.known().into_iter().filter(|(_, region)| is_scored(region)) {
        let count = |&mineral| tally.get(&(id, mineral)).map_or(0, |&count| count as u64);
        let pixels = cuprite.trained.classifier.minerals().iter().map(count).collect_vec();
        let prior = suggested_prior(&pixels, cuprite.shares.view());
        let named = most_probable(&prior).unwrap();
        losses.push(-prior[region.unit].log2());
        confidences.push(prior[named]);
        rights.push(f64::from(named == region.unit));
    }
    let [loss, confidence, right] = [&losses, &confidences, &rights].map(|values| mean(values));
    println!("{} regions: {loss:.2} bits, {confidence:.2} sure, {right:.2} right", losses.len());
    assert!(loss < 7_f64.log2() - 0.5 && confidence < right);
}

#[test]
fn cuprite_is_learned_from_any_prior() {
    let cuprite = Cuprite::learn(&shared!("data/cuprite"), 0);
    let counted = cuprite.reference(false);
    let dependence = counted.calibrate(0).unwrap().dependence;
    let median = |values: &[f64]| BoxSummary::of(values).unwrap().median;
    for (reference, dependence) in [(counted, dependence), (cuprite.reference(true), 0.0)] {
        let curves = learning_curves(&reference, dependence, 0, &Progress::default()).unwrap();
        for (curve, start) in curves.iter().zip([0.5, 1.0 / 7.0, 0.5 / 6.0]) {
            let stages = curve.stages.iter();
            let medians = stages
                .map(|s| (s.readings, median(&s.correct_probability), median(&s.entropy_bits)))
                .collect_vec();
            println!("{dependence:.2} {:?}: {medians:.2?}", curve.prior);
            assert_near(medians[0].1, start, 1e-9);
            assert!(medians.is_sorted_by(|a, b| a.1 <= b.1 && a.2 >= b.2));
            assert!(medians[medians.len() - 1].1 > start + 0.25);
        }
    }
}

/// Regions of three units whose readings come from a Pólya urn.
fn simulated(regions: usize, dependence: f64) -> Reference {
    let table = array![[0.5, 0.2, 0.2, 0.1], [0.2, 0.5, 0.1, 0.2], [0.1, 0.2, 0.3, 0.4]];
    let (likelihood, mut rng) = (unchained(&table, dependence), Pcg64Mcg::seed_from_u64(1));
    let region = |index: usize| {
        let (unit, mut readings) = (index % 3, Vec::new());
        let fresh = WeightedIndex::new(table.row(unit)).unwrap();
        for earlier in 0..400 {
            let repeats = rng.random::<f64>() < likelihood.chance_of_repeat(earlier);
            let reading = if repeats {
                readings[rng.random_range(0..earlier)]
            } else {
                fresh.sample(&mut rng)
            };
            readings.push(reading);
        }
        let count = |z| readings.iter().filter(|&&reading| reading == z).count() as u32;
        KnownRegion { unit, counts: (0..4).map(count).collect() }
    };
    Reference::new((0..regions).map(region).collect(), &likelihood, |_| false)
}

#[test]
fn the_dependence_of_simulated_regions_is_recovered() {
    for dependence in [0.0, 0.1, 0.4] {
        let calibration = simulated(600, dependence).calibrate(0).unwrap();
        assert_near(calibration.dependence, dependence, 0.02 + dependence / 4.0);
        for tenth in calibration.validation.reliability.iter().filter(|t| t.beliefs > 5_000) {
            assert_near(tenth.confidence, tenth.share_right, 0.06);
        }
    }
}

#[test]
fn few_regions_stay_near_the_default_and_none_validate_nothing() {
    let alone = simulated(3, 0.0).calibrate(0).unwrap();
    assert_eq!(alone.dependence, Likelihood::DEFAULT_DEPENDENCE);
    assert!(matches!(alone.validation, Validation { regions: 3, regions_left_out: 0, .. }));
    assert!(simulated(6, 0.0).calibrate(0).unwrap().dependence > 0.09);

    let none = simulated(0, 0.0);
    assert_eq!((none.calibrate(0), none.validate(0.2, 0)), (None, None));
    assert!(learning_curves(&none, 0.2, 0, &Progress::default()).is_err());
}

#[test]
fn calibration_does_not_depend_on_the_threads() {
    let reference = simulated(12, 0.2);
    assert_eq!(on_threads(1, || reference.calibrate(5)), on_threads(3, || reference.calibrate(5)));
}

#[test]
fn counted_rows_leave_out_the_scored_region_and_give_way_to_edits() {
    let region = |unit, counts: [u32; 2]| KnownRegion { unit, counts: counts.into() };
    let regions =
        vec![region(0, [99, 0]), region(0, [0, 20_000]), region(1, [99, 0]), region(2, [9, 0])];
    let chained = unchained(&array![[0.5, 0.5], [0.0, 1.0], [0.3, 0.7]], 0.0);
    let reference = Reference::new(regions.clone(), &chained, |unit| unit == 1);
    let first_column = |likelihood: Likelihood| [0, 1, 2].map(|unit| likelihood.of_unit(unit)[0]);
    assert_eq!(first_column(reference.likelihood(0.2)), [99.5 / 2_100.0, 0.0, 0.3]);
    assert_eq!(first_column(reference.likelihood_without(&regions[1], 0.2)), [0.995, 0.0, 0.3]);
    // The edited row rules the true unit out, which must not make the scores infinite.
    assert!(reference.calibrate(0).unwrap().validation.overall().log_loss_bits.is_finite());
}

#[test]
fn enumeration_gives_the_exact_gains() {
    let answers = read_json(shared!("reference/exact-gain.json"));
    let [shares, confusion] = ["unit_minerals", "confusion"].map(|name| {
        Array2::from(serde_json::from_value::<Vec<[f64; 4]>>(answers[name].clone()).unwrap())
    });
    let likelihood = Likelihood::new(shares.view(), confusion.view(), 0.0);
    for case in answers["cases"].as_array().unwrap() {
        let prior: Vec<f64> = serde_json::from_value(case["prior"].clone()).unwrap();
        let belief = Belief::new(prior);
        for readings in [1, 2, 6, 15, 25] {
            let exact = case["gain_bits"][readings.to_string()].as_f64().unwrap();
            assert_near(enumerated_gain(&belief, &likelihood, readings).unwrap(), exact, 1e-6);
        }
        assert_eq!(enumerated_gain(&belief, &likelihood, 1_000), None);
    }
    // Two of these units are nearly alike, so the curve has a shoulder that the fit cannot follow.
    let curves =
        compare_gains(&Belief::new(uniform(3)), &likelihood, 0, &Progress::default()).unwrap();
    println!("{curves:.4?}");
    let [_, _, logistic, ours] = curves;
    assert!(logistic.rms_error_bits > 5.0 * ours.rms_error_bits);
}

#[test]
fn the_estimators_agree_under_dependence_and_after_readings() {
    let likelihood = unchained(&array![[0.7, 0.3, 0.0], [0.3, 0.5, 0.2], [0.1, 0.1, 0.8]], 0.3);
    for belief in [after(3, &[]), after(3, &[1, 1, 0])] {
        for (readings, ours) in
            belief.gain_curve(&likelihood, 6, Effort::Fine, 0).iter().enumerate()
        {
            let exact = enumerated_gain(&belief, &likelihood, readings).unwrap();
            assert_near(*ours, exact, 0.01);
            let sampled = uniformly_sampled_gain(&belief, &likelihood, readings, 20_000, 0);
            assert_near(sampled, exact, 0.03);
        }
    }
}

#[test]
fn six_points_fit_the_example_as_well_as_in_the_paper() {
    let (belief, likelihood) = gain_example();
    let curves = compare_gains(&belief, &likelihood, 0, &Progress::default()).unwrap();
    println!("{curves:.5?}");
    let [direct, monte_carlo, logistic, ours] = curves;
    assert_eq!(direct.gain_bits.len(), 16);
    assert!(logistic.r_squared.unwrap() >= 0.999);
    assert!(ours.rms_error_bits < 0.01 && monte_carlo.rms_error_bits < 0.01);
}

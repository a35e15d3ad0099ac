use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use ndarray::Array3;

use super::Model;
use crate::belief::calibration::fits_no_unit;
use crate::belief::{Belief, entropy_bits, most_probable};
use crate::mission::{Measurement, Mission, Regions};
use crate::raster::Label;
use crate::scene::write_layers;
use crate::{Result, Shared};

/// What is believed about every region.
#[derive(Clone, Debug, PartialEq)]
pub struct Beliefs {
    /// The tables, or what they lack. Priors can be looked at without them.
    pub model: Result<Shared<Model>>,
    /// Regions with equal beliefs share a verdict.
    pub regions: BTreeMap<Label, Arc<Verdict>>,
    /// The readings that came back and that the tables do not know, and so do not count.
    pub unlisted: BTreeSet<String>,
}

/// A belief and what follows from it.
#[derive(Debug)]
pub struct Verdict {
    /// The prior and the readings.
    pub belief: Belief,
    /// The probability of each unit.
    pub posterior: Vec<f64>,
    /// Of the posterior.
    pub entropy_bits: f64,
    gain_of_next: OnceLock<f64>,
    fits_no_unit: OnceLock<bool>,
}

impl Beliefs {
    /// Works each belief out from its prior and the measurements that fall in its region. Verdicts
    /// are taken over from `previous` where nothing has changed.
    pub fn new(
        regions: &Regions,
        units: usize,
        measurements: &[Measurement],
        model: Result<Shared<Model>>,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let priors =
            regions.list.iter().map(|(&id, region)| (id, Belief::new(region.prior_over(units))));
        let mut beliefs: BTreeMap<_, _> = priors.collect();
        let reported = measurements
            .iter()
            .filter_map(|made| Some((regions.map.get(made.pixel), made.reading.as_deref()?)));
        let (mut unlisted, mut counted) = (BTreeSet::new(), Vec::new());
        for ((id, name), times) in reported.counts() {
            let reading = match &model {
                Ok(model) => model.reading(name),
                Err(_) if !beliefs.contains_key(&id) => continue,
                Err(cause) => return Err(cause.clone()),
            };
            match reading {
                Ok(reading) => counted.extend(std::iter::repeat_n((id, reading), times)),
                Err(_) => drop(unlisted.insert(name.to_owned())),
            }
        }
        // A belief keeps its readings in order, and takes them in fastest that way.
        for (id, reading) in counted.into_iter().sorted_unstable() {
            if let Some(belief) = beliefs.get_mut(&id) {
                belief.observe(reading);
            }
        }
        unlisted.retain(|name| !name.eq_ignore_ascii_case(Measurement::UNCLASSIFIED));

        // A region with tables of its own shares its verdict with no other.
        let owner = |id: Label| {
            model.as_ref().is_ok_and(|model| model.regional.contains_key(&id)).then_some(id)
        };
        let reusable = previous
            .filter(|previous| previous.model == model)
            .into_iter()
            .flat_map(|previous| &previous.regions);
        let mut known: HashMap<_, _> = reusable
            .map(|(&id, verdict)| ((verdict.belief.clone(), owner(id)), verdict.clone()))
            .collect();
        let regions = beliefs.into_iter().map(|(id, belief)| {
            let verdict = known
                .entry((belief, owner(id)))
                .or_insert_with_key(|(belief, _)| Verdict::new(id, belief.clone(), &model));
            (id, verdict.clone())
        });
        Ok(Self { regions: regions.collect(), model, unlisted })
    }

    /// What would be believed after some more readings, each with its region.
    pub fn after(&self, readings: impl IntoIterator<Item = (Label, usize)>) -> Self {
        let mut changed = BTreeMap::new();
        for (id, reading) in readings.into_iter().sorted_unstable() {
            if let Some(verdict) = self.regions.get(&id) {
                changed.entry(id).or_insert_with(|| verdict.belief.clone()).observe(reading);
            }
        }
        let mut after = self.clone();
        after.regions.extend(
            changed.into_iter().map(|(id, belief)| (id, Verdict::new(id, belief, &self.model))),
        );
        after
    }

    /// The gain of one more reading in a region, in bits, if the tables are complete.
    pub fn gain_of_next(&self, id: Label) -> Option<f64> {
        let (verdict, model) = (self.regions.get(&id)?, self.model.as_ref().ok()?);
        Some(
            *verdict
                .gain_of_next
                .get_or_init(|| verdict.belief.gain_of_next(model.likelihood_in(id))),
        )
    }

    /// Whether a region's readings fit none of the units. Its posterior then names only the least
    /// bad one.
    pub fn is_discovery(&self, id: Label) -> bool {
        let (Some(verdict), Ok(model)) = (self.regions.get(&id), &self.model) else { return false };
        !verdict.belief.readings().is_empty()
            && *verdict.fits_no_unit.get_or_init(|| {
                fits_no_unit(&verdict.belief, &model.likelihood_in(id).with_real_dependence())
            })
    }

    /// Writes a raster with a band for each unit's posterior, and then one for entropy.
    pub fn write_layers(&self, path: &Path, mission: &Mission) -> Result<()> {
        let mut names = mission.hypotheses.unit_names();
        names.push("Entropy (bits)".to_owned());
        write_layers(path, &mission.grid, &names, |window| {
            let ids = mission.regions.map.read(window, 1);
            let mut layers = Array3::from_elem((ids.nrows(), ids.ncols(), names.len()), f32::NAN);
            for (id, pixel) in ids.iter().zip(layers.rows_mut()) {
                let Some(verdict) = self.regions.get(id) else { continue };
                let values = verdict.posterior.iter().chain([&verdict.entropy_bits]);
                pixel.into_iter().zip(values).for_each(|(layer, &value)| *layer = value as f32);
            }
            layers
        })
    }

    /// Names the readings that the tables do not know, if there are any.
    pub fn warning(&self) -> Option<String> {
        const MOST_NAMED: usize = 8;
        let names = self.unlisted.iter().take(MOST_NAMED).map(|name| format!("\"{name}\""));
        let others = (self.unlisted.len() > MOST_NAMED).then(|| "others".to_owned());
        let names = names.chain(others).join(", ");
        (!names.is_empty()).then(|| {
            format!("A discovery: the tables do not list {names}. Such measurements are kept, and count once the tables know them.")
        })
    }

    /// Whether they are about so many units. Beliefs that stay on show after an edit may not be.
    pub fn has_units(&self, units: usize) -> bool {
        self.regions.values().next().is_none_or(|verdict| verdict.posterior.len() == units)
    }

    /// Summed over the regions.
    pub fn entropy_bits(&self) -> f64 {
        self.regions.values().fold(0.0, |bits, verdict| bits + verdict.entropy_bits)
    }
}

impl Verdict {
    /// The most probable unit, unless all are as likely.
    pub fn favourite(&self) -> Option<usize> {
        let is_even = self.posterior.len() > 1
            && self.posterior.iter().all(|p| (p - self.posterior[0]).abs() < 1e-9);
        most_probable(&self.posterior).filter(|_| !is_even)
    }

    fn new(region: Label, belief: Belief, model: &Result<Shared<Model>>) -> Arc<Self> {
        let posterior = match model {
            Ok(model) => belief.posterior(model.likelihood_in(region)),
            Err(_) => belief.prior().to_vec(),
        };
        Arc::new(Self {
            entropy_bits: entropy_bits(&posterior),
            posterior,
            belief,
            gain_of_next: OnceLock::new(),
            fits_no_unit: OnceLock::new(),
        })
    }
}

/// Under one model, all else follows from the belief.
impl PartialEq for Verdict {
    fn eq(&self, other: &Self) -> bool {
        self.belief == other.belief
    }
}

impl Eq for Verdict {}

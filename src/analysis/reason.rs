//! Why a region is worth measuring, in terms that a scientist can argue with.

use itertools::Itertools;

use super::Beliefs;
use crate::belief::hellinger;
use crate::quantity::percent;
use crate::raster::Label;

/// The two units that a reading in a region would do most to tell apart, the likelier first.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason(pub [Rival; 2]);

/// One side of a [`Reason`].
#[derive(Clone, Debug, PartialEq)]
pub struct Rival {
    /// The unit's name.
    pub unit: String,
    /// Its probability today.
    pub probability: f64,
    /// The reading that speaks most for it against the other.
    pub telling_reading: String,
    /// Its probability after one such reading.
    pub probability_after: f64,
}

impl Beliefs {
    /// None where no reading could change the belief.
    pub fn reason(&self, region: Label) -> Option<Reason> {
        let (verdict, model) = (self.regions.get(&region)?, self.model.as_ref().ok()?);
        let (posterior, likelihood) = (&verdict.posterior, model.likelihood_in(region));
        let rows =
            (0..likelihood.units()).map(|unit| likelihood.of_unit(unit).to_vec()).collect_vec();
        let by_chance =
            (0..rows.len()).sorted_by(|&a, &b| posterior[b].total_cmp(&posterior[a])).collect_vec();

        // A pair matters as far as both are in the running and readings differ between them.
        let pairs = by_chance
            .iter()
            .enumerate()
            .flat_map(|(place, &a)| by_chance[place + 1..].iter().map(move |&b| (a, b)));
        let stakes = pairs.map(|(a, b)| {
            ((a, b), posterior[a] * posterior[b] * hellinger(&rows[a], &rows[b]).powi(2))
        });
        let ((a, b), _) =
            stakes.filter(|(_, stake)| *stake > 0.0).max_by(|x, y| x.1.total_cmp(&y.1))?;

        let rival = |unit: usize, other: usize| {
            let leads = rows[unit].iter().zip(&rows[other]).map(|(own, others)| own - others);
            let reading = leads.position_max_by(f64::total_cmp)?;
            let mut after = verdict.belief.clone();
            after.observe(reading);
            Some(Rival {
                unit: model.unit_minerals.rows[unit].clone(),
                probability: posterior[unit],
                telling_reading: model.readings()[reading].clone(),
                probability_after: after.posterior(likelihood)[unit],
            })
        };
        Some(Reason([rival(a, b)?, rival(b, a)?]))
    }
}

impl Reason {
    /// Such as "Argillic (40%) from Opal (35%)".
    pub fn tells_apart(&self) -> String {
        self.0
            .iter()
            .map(|rival| format!("{} ({})", rival.unit, percent(rival.probability)))
            .join(" from ")
    }

    /// What each of the two telling readings would do.
    pub fn would_settle(&self) -> String {
        let outcome = |Rival { unit, telling_reading, probability_after, .. }: &Rival| {
            format!(
                "Reading {telling_reading} would put {unit} at {}.",
                percent(*probability_after)
            )
        };
        self.0.iter().map(outcome).join(" ")
    }
}

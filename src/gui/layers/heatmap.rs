//! What fills the regions: one value or colour for each, and the legend that explains it.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Legend;
use crate::analysis::{Beliefs, Verdict};
use crate::gui::theme;
use crate::mission::Mission;
use crate::quantity::bits;
use crate::raster::{ColourMap, Label};
use crate::render::Fill;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heatmap {
    Regions,
    MostProbable,
    Posterior,
    Entropy,
    Gain,
}

impl Heatmap {
    pub const ALL: [Self; 5] =
        [Self::Regions, Self::MostProbable, Self::Posterior, Self::Entropy, Self::Gain];

    pub fn name(self) -> &'static str {
        match self {
            Self::Regions => "Region colours",
            Self::MostProbable => "Most probable unit",
            Self::Posterior => "One unit's probability",
            Self::Entropy => "Entropy",
            Self::Gain => "Gain of one more reading",
        }
    }

    /// `unit` is the selected one. Without units, regions show in their own colours.
    pub fn paint(
        self,
        mission: &Mission,
        beliefs: Option<&Beliefs>,
        unit: Option<usize>,
    ) -> (Fill, Option<Legend>) {
        let units = &mission.hypotheses.units;
        let beliefs = beliefs.filter(|beliefs| beliefs.has_units(units.len()));
        let Some((beliefs, unit)) = beliefs.zip(unit).filter(|_| self != Self::Regions) else {
            let colours = mission.regions.list.iter().map(|(&id, region)| (id, region.colour, 1.0));
            return (Fill::Colours(colours.collect()), None);
        };
        let regions = beliefs.regions.iter();
        match self {
            Self::Regions | Self::MostProbable => favourites(mission, beliefs),
            Self::Posterior => {
                let shares = regions.map(|(&id, verdict)| (id, verdict.posterior[unit])).collect();
                let title = format!("Probability of {}", units[unit].name);
                scale(title, ColourMap::Viridis, shares, 1.0, |share| {
                    format!("{:.0}%", 100.0 * share)
                })
            }
            Self::Entropy => {
                let entropies = regions.map(|(&id, verdict)| (id, verdict.entropy_bits)).collect();
                scale(
                    self.name().into(),
                    ColourMap::Magma,
                    entropies,
                    (units.len() as f64).log2(),
                    bits,
                )
            }
            Self::Gain => {
                let gains = regions
                    .filter_map(|(&id, _)| Some((id, beliefs.gain_of_next(id)?)))
                    .collect_vec();
                let greatest = gains.iter().map(|&(_, gain)| gain).fold(0.0, f64::max);
                scale(self.name().into(), ColourMap::Cividis, gains, greatest, bits)
            }
        }
    }
}

fn scale(
    title: String,
    colours: ColourMap,
    values: Vec<(Label, f64)>,
    top: f64,
    text: impl Fn(f64) -> String,
) -> (Fill, Option<Legend>) {
    let top = top.max(0.01);
    let legend =
        (!values.is_empty()).then(|| Legend::Scale { title, colours, ends: [0.0, top].map(text) });
    let shares = values.into_iter().map(|(id, value)| (id, (value / top) as f32));
    (Fill::Heatmap(shares.collect(), colours), legend)
}

/// What the readings and the prior make of a region.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Favourite {
    /// Its readings fit no unit.
    Discovery,
    /// All units are as likely.
    Undecided,
    Unit(usize),
}

fn favourites(mission: &Mission, beliefs: &Beliefs) -> (Fill, Option<Legend>) {
    let favourite = |id: Label, verdict: &Verdict| match verdict.favourite() {
        _ if beliefs.is_discovery(id) => Favourite::Discovery,
        unit => unit.map_or(Favourite::Undecided, Favourite::Unit),
    };
    let looks = |favourite| match favourite {
        Favourite::Discovery => (theme::rgb(theme::DISCOVERY), "Fits no unit"),
        Favourite::Undecided => (theme::rgb(theme::NEUTRAL), "Undecided"),
        Favourite::Unit(unit) => {
            (mission.hypotheses.units[unit].colour, mission.hypotheses.units[unit].name.as_str())
        }
    };
    let favourites =
        beliefs.regions.iter().map(|(&id, verdict)| (id, favourite(id, verdict))).collect_vec();

    let counts = favourites.iter().map(|&(_, favourite)| favourite).counts().into_iter();
    let in_order = counts.sorted_by_key(|&(favourite, count)| {
        (favourite != Favourite::Discovery, Reverse(count), favourite)
    });
    let keys = in_order
        .map(|(favourite, _)| looks(favourite))
        .map(|(colour, name)| (colour, name.to_owned()))
        .collect_vec();
    let legend = (!keys.is_empty())
        .then(|| Legend::Keys { title: Heatmap::MostProbable.name().into(), keys });
    (
        Fill::Colours(
            favourites.into_iter().map(|(id, favourite)| (id, looks(favourite).0, 1.0)).collect(),
        ),
        legend,
    )
}

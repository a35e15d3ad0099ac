use itertools::Itertools;

use super::{Ending, STRIPS, Trial};
use crate::stats::{BoxSummary, TTest, mean, paired_t_test};
use crate::table::{Cell, csv_text};
use crate::traverse::Planner;

/// What the trials of one strip, or of all, come to.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The planners. Everything else is indexed by their places here.
    pub planners: Vec<Planner>,
    /// An index into [`STRIPS`], or none for all of them.
    pub strip: Option<usize>,
    /// In order of strip and pair, so that sums do not depend on which trial ended first.
    trials: Vec<Trial>,
}

/// A figure of a traverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// [`Ending::length_m`].
    Length,
    /// [`Ending::measurements`].
    Measurements,
    /// [`Ending::regions`].
    Regions,
    /// [`Ending::entropy_bits`].
    Entropy,
    /// [`Ending::correct_probability`].
    Correct,
}

/// A paired t-test of one planner's figure less another's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// The figure.
    pub measure: Measure,
    /// The first and the second planner.
    pub planners: [Planner; 2],
    /// The test.
    pub result: TTest,
}

impl Measure {
    /// The three of Table II, then the two of Figure 9.
    pub const ALL: [Self; 5] =
        [Self::Length, Self::Measurements, Self::Regions, Self::Entropy, Self::Correct];
    /// Those that planners are judged by.
    pub const SCORES: [Self; 2] = [Self::Entropy, Self::Correct];

    /// Its name in JSON and CSV.
    pub fn name(self) -> &'static str {
        ["length_m", "measurements", "regions", "entropy_bits", "correct_probability"]
            [self as usize]
    }

    /// Its name for people, with its unit.
    pub fn title(self) -> &'static str {
        ["Length (m)", "Measurements", "Regions", "Entropy (bits)", "Right unit (%)"][self as usize]
    }

    /// A value of it, or a difference, for people.
    pub fn text(self, value: f64) -> String {
        match self {
            Self::Length => format!("{value:.0}"),
            Self::Correct => format!("{:.2}", 100.0 * value),
            _ => format!("{value:.2}"),
        }
    }

    /// Whether the first planner did better, given its figure less the second's.
    pub fn favours_first(self, difference: f64) -> bool {
        if self == Self::Entropy { difference < 0.0 } else { difference > 0.0 }
    }

    fn of(self, ending: &Ending) -> Option<f64> {
        match self {
            Self::Length => Some(ending.length_m),
            Self::Measurements => Some(ending.measurements as f64),
            Self::Regions => Some(ending.regions as f64),
            Self::Entropy => Some(ending.entropy_bits),
            Self::Correct => ending.correct_probability,
        }
    }
}

impl Summary {
    /// A summary of each strip, and last that of all.
    pub fn by_strip(planners: &[Planner], trials: &[Trial]) -> [Self; STRIPS.len() + 1] {
        std::array::from_fn(|index| {
            let strip = (index < STRIPS.len()).then_some(index);
            let trials =
                trials.iter().filter(|trial| strip.is_none_or(|strip| trial.strip == strip));
            let trials = trials.sorted_by_key(|trial| (trial.strip, trial.pair)).cloned().collect();
            Self { planners: planners.to_vec(), strip, trials }
        })
    }

    /// "A", "B", "C" or "All".
    pub fn name(&self) -> &'static str {
        self.strip.map_or("All", |strip| STRIPS[strip])
    }

    /// The number of trials.
    pub fn trials(&self) -> usize {
        self.trials.len()
    }

    /// A cell of Table II.
    pub fn mean(&self, measure: Measure, planner: usize) -> Option<f64> {
        let values = self.values(measure, planner);
        (!values.is_empty()).then(|| mean(&values))
    }

    /// A box of Figure 9 and its mean: each trial is scaled so that its lowest figure is 0 and its
    /// highest 1. Trials in which all planners tie say nothing, and are left out.
    pub fn normalised(&self, measure: Measure, planner: usize) -> Option<(BoxSummary, f64)> {
        let scaled = self.trials.iter().filter_map(|trial| {
            let (low, high) = trial
                .endings
                .iter()
                .filter_map(|ending| measure.of(ending))
                .minmax()
                .into_option()?;
            let own = measure.of(&trial.endings[planner])?;
            (high - low > 1e-12).then(|| (own - low) / (high - low))
        });
        let scaled = scaled.collect_vec();
        Some((BoxSummary::of(&scaled)?, mean(&scaled)))
    }

    /// A cell of Table III.
    pub fn test(&self, measure: Measure, [first, second]: [usize; 2]) -> Option<Test> {
        let result = paired_t_test(&self.values(measure, first), &self.values(measure, second))?;
        Some(Test { measure, planners: [first, second].map(|index| self.planners[index]), result })
    }

    /// All of Table III, with each pair of planners once.
    pub fn tests(&self) -> impl Iterator<Item = Test> {
        let pairs = (0..self.planners.len()).array_combinations();
        Measure::SCORES
            .into_iter()
            .cartesian_product(pairs.collect_vec())
            .filter_map(|(measure, pair)| self.test(measure, pair))
    }

    /// Table II of several summaries as CSV.
    pub fn means_csv(summaries: &[Self]) -> String {
        let header =
            ["strip", "planner", "trials"].into_iter().chain(Measure::ALL.map(Measure::name));
        let rows = summaries.iter().flat_map(|summary| {
            summary.planners.iter().enumerate().map(move |(index, planner)| {
                let means = Measure::ALL.map(|measure| summary.mean(measure, index).into());
                [summary.name().into(), planner.name().into(), summary.trials().into()]
                    .into_iter()
                    .chain(means)
                    .collect()
            })
        });
        csv_text([header.map(Cell::from).collect()].into_iter().chain(rows))
    }

    /// Table III of several summaries as CSV.
    pub fn tests_csv(summaries: &[Self]) -> String {
        let header = ["strip", "metric", "a", "b", "mean_difference", "t", "p"].map(Cell::from);
        let rows = summaries.iter().flat_map(|summary| {
            summary.tests().map(|Test { measure, planners: [a, b], result }| {
                let names = [summary.name(), measure.name(), a.name(), b.name()].map(Cell::from);
                names
                    .into_iter()
                    .chain([result.mean_difference, result.t, result.p].map(Cell::from))
                    .collect()
            })
        });
        csv_text([header.into()].into_iter().chain(rows))
    }

    fn values(&self, measure: Measure, planner: usize) -> Vec<f64> {
        self.trials.iter().filter_map(|trial| measure.of(&trial.endings[planner])).collect()
    }
}

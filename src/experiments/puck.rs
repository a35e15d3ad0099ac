//! Table I and Figure 3 of Puck et al.: strategies walk from the same starts, and the entropy of
//! what each has seen is measured in one embedding.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use crate::novelty::autoencoder::Kind;
use crate::novelty::{Candidates, Embedding, Explorer, Scorer, Strategy, Tile, Tiles};
use crate::stats::{TTest, mean, paired_t_test};
use crate::work::Progress;
use crate::{Error, Result};

/// Strategies on one scene, and the embedding that judges them all.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    /// What each row of the table is, and what it scores tiles by.
    pub entrants: Vec<(Entrant, Scorer)>,
    /// Where entropy is measured.
    pub judge: Embedding,
    /// The walks.
    pub protocol: Protocol,
}

/// A row of Table I.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entrant {
    /// The autoencoder; the baselines have none.
    pub kind: Option<Kind>,
    /// The score.
    pub strategy: Strategy,
}

/// The walks that each entrant takes. The default is the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Protocol {
    /// The number of walks.
    pub runs: usize,
    /// The tiles of a walk, with its start; fewer if the scene has no more.
    pub length: usize,
    /// Where a walk may go next.
    pub candidates: Candidates,
    /// Seeds the starts and the scores.
    pub seed: u64,
}

/// The walks so far. Every row has as many, from the same starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// One for each entrant.
    pub rows: Vec<Row>,
    /// The entropy of all tiles, in nats.
    pub scene_entropy: f64,
}

/// One entrant's walks.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Who walked.
    pub entrant: Entrant,
    /// In the order of their starts.
    pub walks: Vec<Walk>,
}

/// One run of one entrant.
#[derive(Clone, Debug, PartialEq)]
pub struct Walk {
    /// The tiles in the order seen.
    pub path: Vec<Tile>,
    /// See [`Embedding::entropy_curve`].
    pub curve: Vec<(usize, f64)>,
}

/// The paper's scenes, in the order of [`Entrant::published`].
pub const PUBLISHED_SCENES: [&str; 3] = ["N1", "N2", "Spain"];

impl Experiment {
    /// The paper's rows for these embeddings of `tiles`: distance and mixture for each, and then
    /// ROST and random. The Wasserstein embedding judges, or else the first.
    pub fn new(
        tiles: &Tiles,
        embeddings: &[(Kind, Embedding)],
        protocol: Protocol,
        progress: &Progress,
    ) -> Result<Self> {
        let wasserstein = embeddings.iter().find(|(kind, _)| *kind == Kind::Wasserstein);
        let judge = wasserstein.or(embeddings.first());
        let judge = judge.ok_or_else(|| Error::invalid("there is no model to compare with"))?;
        let learned = iproduct!(embeddings, [Strategy::Distance, Strategy::Mixture]);
        let baselines = iproduct!([judge], [Strategy::Rost, Strategy::Random]);
        let entrants = learned.chain(baselines).map(|((kind, embedding), strategy)| {
            let scorer = strategy.scorer(tiles, embedding, protocol.seed, progress)?;
            Ok((Entrant::new(*kind, strategy), scorer))
        });
        Ok(Self { entrants: entrants.collect::<Result<_>>()?, judge: judge.1.clone(), protocol })
    }

    /// Takes every walk. `report` hears of the results each time a few more starts are done.
    pub fn run(&self, mut report: impl FnMut(&Results), progress: &Progress) -> Result<Results> {
        self.protocol.check()?;
        let rows = self.entrants.iter().map(|&(entrant, _)| Row { entrant, walks: Vec::new() });
        let mut results =
            Results { rows: rows.collect(), scene_entropy: self.judge.scene_entropy() };
        progress.begin(self.protocol.runs * self.entrants.len());
        for runs in &(0..self.protocol.runs).chunks(rayon::current_num_threads()) {
            let tasks = runs.cartesian_product(0..self.entrants.len()).collect_vec();
            let walks = tasks.par_iter().with_max_len(1).map(|&(run, row)| {
                let walk = self.walk(&self.entrants[row].1, run, &progress.part())?;
                progress.advance(1).map(|()| (row, walk))
            });
            for (row, walk) in walks.collect::<Result<Vec<_>>>()? {
                results.rows[row].walks.push(walk);
            }
            report(&results);
        }
        Ok(results)
    }

    fn walk(&self, scorer: &Scorer, run: usize, progress: &Progress) -> Result<Walk> {
        let Protocol { length, candidates, seed, .. } = self.protocol;
        let mut explorer = Explorer::for_run(scorer, run, seed);
        explorer.walk(candidates, length, progress)?;
        let path = explorer.path().to_vec();
        Ok(Walk { curve: self.judge.entropy_curve(&path), path })
    }
}

impl Entrant {
    /// A strategy with an autoencoder, which a baseline ignores.
    pub fn new(kind: Kind, strategy: Strategy) -> Self {
        let is_learned = matches!(strategy, Strategy::Distance | Strategy::Mixture);
        Self { kind: is_learned.then_some(kind), strategy }
    }

    /// Such as "WAE distance" or "ROST".
    pub fn title(self) -> String {
        let strategy = match self.strategy {
            Strategy::Mixture | Strategy::Rost => self.strategy.name().to_uppercase(),
            Strategy::Distance | Strategy::Random => self.strategy.name().to_owned(),
        };
        self.kind.map(|kind| kind.name().to_uppercase()).into_iter().chain([strategy]).join(" ")
    }

    /// Its mean entropy and standard deviation on each of the paper's scenes.
    pub fn published(self) -> Option<[[f64; 2]; 3]> {
        use Kind::{Spherical, Variational, Wasserstein};
        use Strategy::{Distance, Mixture, Random, Rost};
        Some(match (self.kind, self.strategy) {
            (Some(Variational), Distance) => [[-69.31, 5.13], [-67.70, 4.57], [-42.84, 8.44]],
            (Some(Variational), Mixture) => [[-89.04, 13.13], [-78.14, 9.66], [-52.18, 11.42]],
            (Some(Spherical), Distance) => [[-54.30, 4.84], [-59.62, 4.82], [-37.27, 7.38]],
            (Some(Spherical), Mixture) => [[-65.66, 14.22], [-64.44, 7.49], [-43.75, 10.05]],
            (Some(Wasserstein), Distance) => [[-54.59, 4.93], [-58.84, 4.75], [-36.55, 6.29]],
            (Some(Wasserstein), Mixture) => [[-61.89, 11.23], [-62.96, 6.80], [-43.78, 9.81]],
            (_, Rost) => [[-76.42, 7.16], [-71.86, 5.58], [-46.15, 6.41]],
            (_, Random) => [[-89.31, 16.76], [-76.68, 9.66], [-53.32, 11.58]],
            (None, Distance | Mixture) => return None,
        })
    }
}

impl Protocol {
    /// The most walks that an entrant may take.
    pub const MAX_RUNS: usize = 1000;
    /// The most tiles that a walk may have.
    pub const MAX_LENGTH: usize = 5000;

    /// Fails, naming the figure, if one is out of range.
    pub fn check(self) -> Result<()> {
        let limits =
            [("runs", self.runs, Self::MAX_RUNS), ("steps", self.length, Self::MAX_LENGTH)];
        match limits.into_iter().find(|&(_, count, most)| !(1..=most).contains(&count)) {
            Some((name, count, most)) => Err(Error::invalid(format!(
                "the number of {name} must be 1 to {most}, not {count}"
            ))),
            None => Ok(()),
        }
    }
}

impl Default for Protocol {
    fn default() -> Self {
        Self { runs: 100, length: 500, candidates: Candidates::Neighbours, seed: 0 }
    }
}

impl Results {
    /// The first row with a strategy, such as a baseline's.
    pub fn row(&self, strategy: Strategy) -> Option<&Row> {
        self.rows.iter().find(|row| row.entrant.strategy == strategy)
    }
}

impl Row {
    /// The entropy of each whole walk, in nats.
    pub fn entropies(&self) -> Vec<f64> {
        self.walks.iter().filter_map(|walk| Some(walk.curve.last()?.1)).collect()
    }

    /// Their mean and standard deviation, which is 0 for one walk.
    pub fn summary(&self) -> [f64; 2] {
        let entropies = self.entropies();
        let mean = mean(&entropies);
        let scatter: f64 = entropies.iter().map(|entropy| (entropy - mean).powi(2)).sum();
        [mean, (scatter / entropies.len().saturating_sub(1).max(1) as f64).sqrt()]
    }

    /// The mean entropy against path length: a line of Figure 3.
    pub fn mean_curve(&self) -> Vec<(usize, f64)> {
        let at = |point: usize| mean(&self.walks.iter().map(|w| w.curve[point].1).collect_vec());
        let lengths = self.walks.iter().take(1).flat_map(|walk| &walk.curve);
        lengths.enumerate().map(|(point, &(length, _))| (length, at(point))).collect()
    }

    /// The paired t-test of this row's entropies less another's, given two walks or more.
    pub fn against(&self, other: &Self) -> Option<TTest> {
        paired_t_test(&self.entropies(), &other.entropies())
    }
}

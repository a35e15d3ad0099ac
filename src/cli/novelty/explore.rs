use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Scene, embed};
use crate::Result;
use crate::cli::progress;
use crate::cli::report::{Report, facts};
use crate::experiments::puck::{Entrant, Experiment, Protocol, Results, Row};
use crate::novelty::{Candidates, Model, Strategy, Tile};

#[derive(Args)]
pub struct Explore {
    /// A model that `novelty train` wrote
    #[arg(long)]
    model: PathBuf,
    /// distance, gmm, rost or random
    #[arg(long, value_name = "NAME", default_value = "distance")]
    strategy: Strategy,
    /// The model in whose embedding entropy is measured [default: --model]
    #[arg(long, value_name = "MODEL")]
    entropy_model: Option<PathBuf>,
    #[command(flatten)]
    walks: Walks,
    #[command(flatten)]
    scene: Scene,
}

#[derive(Args)]
pub struct Walks {
    /// The tiles of a walk, with its start
    #[arg(long, value_name = "N", default_value_t = Protocol::default().length)]
    steps: usize,
    /// The number of walks, each from a random start
    #[arg(long, value_name = "N", default_value_t = Protocol::default().runs)]
    runs: usize,
    /// Where the next tile may lie: neighbours, frontier, rrt or anywhere
    #[arg(long, value_name = "NAME", default_value = "neighbours")]
    candidates: Candidates,
    /// Seeds the starts, which are the same for every strategy
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

impl Explore {
    pub fn run(self) -> Result<Report> {
        let protocol = self.walks.protocol()?;
        let model = Model::load(&self.model)?;
        let other = self.entropy_model.as_ref().map(Model::load).transpose()?;
        let tiles = self.scene.tiles(&self.scene.image, Some(model.channels()))?;
        let embedding = embed(&model, &self.model, &tiles)?;
        let scorer = progress::reported("Preparing to score", |progress| {
            self.strategy.scorer(&tiles, &embedding, protocol.seed, progress)
        })?;
        let judge = match other.zip(self.entropy_model) {
            Some((model, path)) => embed(&model, &path, &tiles)?,
            None => embedding,
        };
        let entrant = Entrant::new(model.kind(), self.strategy);
        let results = run(&Experiment { entrants: vec![(entrant, scorer)], judge, protocol })?;

        let (row, layout) = (&results.rows[0], tiles.tiling().layout());
        let positions =
            |path: &[Tile]| path.iter().map(|&tile| layout.position(tile)).collect_vec();
        let mut json = row_json(row);
        json["paths"] = json!(row.walks.iter().map(|walk| positions(&walk.path)).collect_vec());
        json["tiles"] = tiles.tiling().usable().len().into();
        json["tile_pixels"] = json!(layout.side_px());
        json["scene_entropy"] = results.scene_entropy.into();
        let text = facts([
            ("Strategy", Some(entrant.title())),
            ("Walks", Some(format!("{} of {} tiles", row.walks.len(), row.walks[0].path.len()))),
            ("Entropy", Some(format!("{} nats", spread(row.summary())))),
            ("Whole scene", Some(format!("{:.2} nats", results.scene_entropy))),
        ]);
        Ok(Report { json, text })
    }
}

impl Walks {
    pub fn protocol(&self) -> Result<Protocol> {
        let Self { steps: length, runs, candidates, seed } = *self;
        let protocol = Protocol { runs, length, candidates, seed };
        protocol.check().map(|()| protocol)
    }
}

/// Takes the walks, with a warning if they are too short to measure.
pub fn run(experiment: &Experiment) -> Result<Results> {
    let Experiment { judge, protocol, .. } = experiment;
    if protocol.length.min(judge.tiling().usable().len()) < judge.full_rank() {
        progress::say(format_args!(
            "warning: fewer than {} tiles span no volume in the latent space, so these entropies \
             compare only with those of walks of the same length",
            judge.full_rank()
        ));
    }
    progress::reported("Walking", |progress| experiment.run(|_| {}, progress))
}

pub fn row_json(row: &Row) -> Value {
    let [mean, deviation] = row.summary();
    json!({
        "name": row.entrant.title(),
        "entropy_mean": mean,
        "entropy_deviation": deviation,
        "entropies": row.entropies(),
        "entropy_by_length": row.mean_curve(),
    })
}

pub fn spread([mean, deviation]: [f64; 2]) -> String {
    format!("{mean:.2} ± {deviation:.2}")
}

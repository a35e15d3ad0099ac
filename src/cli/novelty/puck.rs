use std::path::PathBuf;

use clap::{Args, value_parser};
use itertools::{Itertools, chain, izip};
use serde_json::json;

use super::explore::{Walks, row_json, run, spread};
use super::train::train;
use super::{Scene, embed};
use crate::cli::progress;
use crate::cli::report::{Report, columns};
use crate::experiments::puck::{Experiment, PUBLISHED_SCENES, Protocol, Results};
use crate::novelty::autoencoder::Kind;
use crate::novelty::{Embedding, Model, Strategy, Tiles, Training};
use crate::quantity::p_value;
use crate::stats::TTest;
use crate::{Error, Result};

#[derive(Args)]
pub struct Puck {
    /// A trained model of each kind to compare; without any, all three are trained first
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Vec<PathBuf>,
    /// The image to train on [default: the one explored]
    #[arg(long, value_name = "IMAGE", conflicts_with = "models")]
    train_on: Option<PathBuf>,
    /// The most epochs of each training
    #[arg(long, value_name = "N", conflicts_with = "models", default_value_t = Training::DEFAULT_EPOCHS as u32, value_parser = value_parser!(u32).range(1..))]
    epochs: u32,
    #[command(flatten)]
    walks: Walks,
    #[command(flatten)]
    scene: Scene,
}

impl Puck {
    pub fn run(self) -> Result<Report> {
        let protocol = self.walks.protocol()?;
        let loaded: Vec<Model> = self.models.iter().map(Model::load).try_collect()?;
        if let Some(kind) = loaded.iter().map(Model::kind).duplicates().next() {
            return Err(Error::invalid(format!("--models names more than one {}", kind.name())));
        }
        let tiles = self.scene.tiles(&self.scene.image, loaded.first().map(Model::channels))?;
        let embeddings: Vec<_> = match loaded.is_empty() {
            true => self.train(&tiles)?,
            false => izip!(&loaded, &self.models)
                .map(|(model, path)| Ok((model.kind(), embed(model, path, &tiles)?)))
                .collect::<Result<_>>()?,
        };
        let results = run(&progress::reported("Preparing to score", |progress| {
            Experiment::new(&tiles, &embeddings, protocol, progress)
        })?)?;

        let differences = differences(&tiles, protocol);
        let pairs = results.rows.iter().array_combinations();
        let tests = pairs.filter_map(|[a, b]| {
            let TTest { mean_difference, t, p } = a.against(b)?;
            let [a, b] = [a, b].map(|row| row.entrant.title());
            Some(json!({ "a": a, "b": b, "mean_difference": mean_difference, "t": t, "p": p }))
        });
        Ok(Report {
            json: json!({
                "tiles": tiles.tiling().usable().len(),
                "scene_entropy": results.scene_entropy,
                "strategies": results.rows.iter().map(row_json).collect_vec(),
                "t_tests": tests.collect_vec(),
                "differences": differences,
            }),
            text: format!(
                "{}\nThe whole scene has {:.2} nats. Entropies compare only within a column.\n\n\
                 How this differs from the paper:\n- {}",
                table(&results),
                results.scene_entropy,
                differences.join("\n- ")
            ),
        })
    }

    /// Trains each kind of model, and embeds `tiles` with it.
    fn train(&self, tiles: &Tiles) -> Result<Vec<(Kind, Embedding)>> {
        let other = self.train_on.as_ref().map(|it| self.scene.tiles(it, Some(tiles.channels())));
        let lessons = other.transpose()?.unwrap_or_else(|| tiles.clone());
        let embedding = |kind| {
            let mut training = Training::new(&lessons, kind, self.walks.seed)?;
            train(&mut training, self.epochs, |_| Ok(()))?;
            Ok((
                kind,
                progress::reported("Embedding", |progress| {
                    training.model().embed(tiles, progress)
                })?,
            ))
        };
        Kind::ALL.into_iter().map(embedding).collect()
    }
}

/// Table I, with each row tested against the baselines and set beside the paper's.
fn table(results: &Results) -> String {
    let baselines = [Strategy::Random, Strategy::Rost].map(|strategy| results.row(strategy));
    let header =
        ["Strategy", "Entropy, nats", "Less random (p)", "Less ROST (p)"].map(String::from);
    let header = header.into_iter().chain(PUBLISHED_SCENES.map(|name| format!("Paper, {name}")));
    let rows = results.rows.iter().map(|row| {
        let tests = baselines.map(|baseline| {
            let test = baseline
                .filter(|other| other.entrant != row.entrant)
                .and_then(|other| row.against(other));
            test.map_or(String::new(), |it| {
                format!("{:+.2} ({})", it.mean_difference, p_value(it.p))
            })
        });
        let published = row.entrant.published().into_iter().flatten().map(spread);
        chain!([row.entrant.title(), spread(row.summary())], tests, published).collect_vec()
    });
    columns([header.collect_vec()].into_iter().chain(rows))
}

fn differences(tiles: &Tiles, Protocol { runs, length, candidates, .. }: Protocol) -> [String; 4] {
    let (tiling, [width, height]) = (tiles.tiling(), tiles.tiling().layout().side_px());
    [
        format!(
            "The scene has {} {}tiles of {width} × {height} pixels, holding {}. The paper's are top \
             views of two Dutch lidar areas and a Spanish desert, of about 3000 tiles of 64 × 64.",
            tiling.usable().len(),
            if tiling.layout().overlaps() { "overlapping " } else { "" },
            tiles.channels(),
        ),
        format!(
            "There are {runs} walks of up to {length} tiles, with the candidates \"{}\". The paper \
             has 100 of 500 among neighbours.",
            candidates.name()
        ),
        "Each tile is divided by its own brightness, which the paper does not do.".into(),
        "ROST's words are learned from the scene, and its settings and the mixture's are Outcrop's."
            .into(),
    ]
}

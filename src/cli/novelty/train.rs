use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum, value_parser};
use itertools::Itertools;
use serde_json::json;

use super::Scene;
use crate::Result;
use crate::cli::progress;
use crate::cli::report::{Report, facts};
use crate::mission::Output;
use crate::novelty::autoencoder::Kind;
use crate::novelty::{Channels, Model, State, Tiles, Training};
use crate::quantity::duration;
use crate::stats::mean;

#[derive(Args)]
pub struct Train {
    /// vae, wae or sae
    #[arg(long, value_name = "NAME", required_unless_present = "resume")]
    autoencoder: Option<Kind>,
    /// Go on training this model
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["autoencoder", "input"])]
    resume: Option<PathBuf>,
    /// The safetensors file to write, after every epoch that improves the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// The most epochs; training ends sooner when the validation loss stops falling
    #[arg(long, value_name = "N", default_value_t = Training::DEFAULT_EPOCHS as u32, value_parser = value_parser!(u32).range(1..))]
    epochs: u32,
    /// What the network sees [default: a cube's components, a point cloud's colour and height, or colour]
    #[arg(long, value_name = "NAME")]
    input: Option<Input>,
    /// Seeds the weights and the order of the tiles
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    scene: Scene,
}

#[derive(Clone, Copy, ValueEnum)]
enum Input {
    Colour,
    ColourAndHeight,
    Components,
}

impl Train {
    pub fn run(self) -> Result<Report> {
        let earlier = self.resume.as_ref().map(Model::load).transpose()?;
        let channels = earlier.as_ref().map(Model::channels).or(self.input.map(Channels::from));
        let source = self.scene.source(&self.scene.image, channels)?;
        self.scene.guard().check(&self.out, &Output::Model)?;
        let tiles = progress::reported("Cutting tiles", |progress| Tiles::cut(&source, progress))?;
        let mut training = match (earlier, self.autoencoder) {
            (Some(model), _) => Training::from_model(&tiles, &model, self.seed)?,
            (None, kind) => Training::new(&tiles, kind.expect("clap requires one"), self.seed)?,
        };
        train(&mut training, self.epochs, |model| model.save(&self.out))?;

        let (began, tiling, epochs) = (Instant::now(), tiles.tiling(), training.epochs());
        progress::reported("Embedding", |progress| training.model().embed(&tiles, progress))?;
        let encode_rate = tiling.usable().len() as f64 / began.elapsed().as_secs_f64();
        let train_rate = mean(&epochs.iter().map(|epoch| epoch.train_tiles_per_s).collect_vec());
        let losses = epochs.iter().map(|epoch| epoch.validation_loss).collect_vec();
        let loss = losses.iter().copied().fold(f32::INFINITY, f32::min);
        let frontier = tiling.states().iter().filter(|state| **state == State::Frontier).count();
        Ok(Report {
            json: json!({
                "autoencoder": training.model().kind().name(),
                "input": tiles.channels(),
                "tiles": tiling.usable().len(),
                "frontier_tiles": frontier,
                "tile_pixels": tiling.layout().side_px(),
                "epochs": epochs.len(),
                "train_tiles_per_s": train_rate,
                "encode_tiles_per_s": encode_rate,
                "validation_loss": loss,
                "validation_losses": losses,
            }),
            text: facts([
                ("Tiles", Some(format!("{} of {}", tiling.usable().len(), tiles.channels()))),
                ("Too little data", (frontier > 0).then(|| frontier.to_string())),
                ("Epochs", Some(epochs.len().to_string())),
                ("Validation loss", Some(format!("{loss:.2}"))),
                ("Training", Some(format!("{train_rate:.0} tiles/s"))),
                ("Encoding", Some(format!("{encode_rate:.0} tiles/s"))),
                ("Saved in", Some(self.out.display().to_string())),
            ]),
        })
    }
}

impl From<Input> for Channels {
    fn from(input: Input) -> Self {
        match input {
            Input::Colour => Self::Colour,
            Input::ColourAndHeight => Self::ColourAndHeight,
            Input::Components => Self::Components,
        }
    }
}

/// Trains to the end, and hands each improved model to `keep`.
pub fn train(
    training: &mut Training,
    epochs: u32,
    keep: impl Fn(&Model) -> Result<()>,
) -> Result<()> {
    while !training.is_finished(epochs as usize) {
        let before = training.model().clone();
        let epoch = progress::reported("Training", |progress| training.epoch(progress))?;
        if *training.model() != before {
            keep(training.model())?;
        }
        progress::say(format_args!(
            "{} epoch {}: loss {:.2} in training and {:.2} in validation; at most {} left",
            before.kind().name(),
            epoch.number,
            epoch.training_loss,
            epoch.validation_loss,
            duration(training.time_left(epochs as usize).unwrap_or_default().as_secs_f64()),
        ));
    }
    Ok(())
}

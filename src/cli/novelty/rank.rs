use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::{Scene, embed};
use crate::cli::report::{Report, columns};
use crate::geo::Pixel;
use crate::mission::Output;
use crate::novelty::{Candidates, Explorer, Likeness, Model, Scorer, Tile};
use crate::scene::Image;
use crate::{Error, Result};

#[derive(Args)]
pub struct Rank {
    /// A model that `novelty train` wrote
    #[arg(long)]
    model: PathBuf,
    /// A pixel whose tile has been seen; may be repeated [default: the middle of the image]
    #[arg(long, value_name = "COL,ROW")]
    seen: Vec<Pixel>,
    /// The number of tiles to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Write each tile's novelty as GeoTIFF, or as ENVI for .hdr and .img
    #[arg(long, value_name = "RASTER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    scene: Scene,
}

impl Rank {
    pub fn run(self) -> Result<Report> {
        let model = Model::load(&self.model)?;
        let tiles = self.scene.tiles(&self.scene.image, Some(model.channels()))?;
        let (tiling, layout) = (tiles.tiling(), tiles.tiling().layout());
        let tile_at = |&pixel: &Pixel| {
            let tile = layout.at(pixel).filter(|&tile| tiling.is_usable(tile));
            tile.ok_or_else(|| Error::invalid(format!("--seen {pixel}: no usable tile lies there")))
        };
        let seen: Vec<Tile> = self.seen.iter().map(tile_at).try_collect()?;
        let middle = layout.centre(layout.tile(layout.shape().map(|count| count / 2)));
        let start = seen.first().copied().unwrap_or(tiling.nearest(middle));
        let scorer = Scorer::Distance(embed(&model, &self.model, &tiles)?);
        let mut explorer = Explorer::new(&scorer, start, 0);
        seen.into_iter().for_each(|tile| explorer.see(tile));

        if let Some(out) = &self.out {
            self.scene.guard().reading([&self.model]).check(out, &Output::Derived)?;
            explorer.write_layer(out, Image::open(&self.scene.image)?.grid())?;
        }

        let ranking = explorer.ranking(Candidates::Anywhere).into_iter().take(self.top);
        let likenesses = ranking.filter_map(|it| Some((it.tile, explorer.likeness(it.tile)?)));
        let (json, rows): (Vec<_>, Vec<_>) = likenesses
            .map(|(tile, Likeness { tile: like, distance })| {
                let [at, like] = [tile, like].map(|tile| layout.centre(tile));
                let json = json!({ "col": at.col, "row": at.row, "novelty": distance, "most_like": { "col": like.col, "row": like.row } });
                (json, [at.to_string(), format!("{distance:.3}"), like.to_string()])
            })
            .unzip();
        let header = ["Tile at", "Latent distance", "Most like"].map(String::from);
        Ok(Report {
            json: json!({ "ranking": json }),
            text: columns([header].into_iter().chain(rows)),
        })
    }
}

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ndarray::{Array3, Zip};
use serde_json::json;

use super::report::Report;
use super::route::VehicleOptions;
use super::{Subject, progress};
use crate::analysis::TerrainLayer;
use crate::geo::{Pixel, PixelRect};
use crate::mission::RouteEdit;
use crate::scene::write_layers;
use crate::terrain::Resource;
use crate::workbench::Workbench;
use crate::{Error, Result};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Terrain {
    #[command(flatten)]
    subject: Subject,
    /// What to map
    #[arg(long, value_name = "NAME", ignore_case = true)]
    layer: Layer,
    /// Where to write it, on the terrain model's grid
    #[arg(long, value_name = "RASTER")]
    out: PathBuf,
    /// The pixel of the scene that the cost is from [default: the start]
    #[arg(long, value_name = "COL,ROW")]
    from: Option<Pixel>,
    /// What the cost counts: distance, time or energy [default: what the budget does]
    #[arg(long, value_name = "NAME")]
    resource: Option<Resource>,
    #[command(flatten)]
    vehicle: VehicleOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Layer {
    /// The vehicle's tilt, in degrees
    Tilt,
    /// 1 where the vehicle may not be, and 0 where it may
    Undrivable,
    /// The cheapest drive from one pixel, with no value where none leads
    Cost,
}

impl Terrain {
    pub fn run(self) -> Result<Report> {
        let bench = self.subject.open(|mission| {
            mission.apply(RouteEdit::Resource(self.resource.unwrap_or(mission.route.resource)))?;
            self.vehicle.apply(mission)
        })?;
        let mission = bench.mission();
        mission.check_output(&self.out, Some(&self.subject.mission))?;
        let (layer, name, unit) = match self.layer {
            Layer::Tilt => (TerrainLayer::Tilt, "tilt", "degrees"),
            Layer::Undrivable => (TerrainLayer::Undrivable, "undrivable", "0 or 1"),
            Layer::Cost => {
                let from = self.from.or(mission.route.start);
                let from = from
                    .ok_or_else(|| Error::invalid("the cost needs --from COL,ROW, or a start"))?;
                mission.check_pixel(from)?;
                (TerrainLayer::Cost(from), "cost", mission.route.resource.unit())
            }
        };
        let no_model =
            || Error::invalid("the mission has no terrain model: give one with --elevation");
        let model = bench.wait(Workbench::terrain)?.ok_or_else(no_model)?;
        let grid = bench.wait(Workbench::drive_grid)?;
        let heights = grid.surface().heights().ok_or_else(no_model)?;
        let values =
            progress::reported("Mapping the ground", |progress| layer.on(&grid, progress))?;

        let window = heights.window();
        let strip_values = |strip: PixelRect| {
            let mut strip_values = Array3::zeros((strip.height as usize, strip.width as usize, 1));
            Zip::indexed(&mut strip_values).par_for_each(|(row, col, _), value| {
                let pixel = Pixel::new(strip.col + col as u32, strip.row + row as u32);
                let own = || Pixel::new(pixel.col - window.col, pixel.row - window.row).centre();
                *value = if window.contains(pixel) {
                    values.at(heights.warp().backward(own()))
                } else {
                    f32::NAN
                };
            });
            strip_values
        };
        write_layers(&self.out, model.grid(), &[format!("{name} ({unit})")], strip_values)?;
        Ok(Report {
            json: json!({ "out": self.out, "layer": name, "unit": unit }),
            text: format!("Wrote {name} ({unit}) to {}", self.out.display()),
        })
    }
}

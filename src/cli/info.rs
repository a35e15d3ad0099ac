use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::report::{Report, columns, facts};
use crate::Result;
use crate::geo::{Pixel, Ruler};
use crate::quantity::{length, three_figures};
use crate::scene::{HeightScale, Image};

#[derive(Args)]
pub struct Info {
    /// The raster, its header or its label
    image: PathBuf,
    /// Also give this pixel's position and values
    #[arg(long, value_name = "COL,ROW")]
    pixel: Option<Pixel>,
}

impl Info {
    pub fn run(self) -> Result<Report> {
        let image = Image::open(&self.image)?;
        let (grid, bands) = (image.grid(), image.bands());
        let wavelengths = bands.iter().map(|band| band.wavelength_nm).collect_vec();
        let flagged = bands.iter().filter(|band| band.flagged_bad).count();
        let pixel_size_m =
            Ruler::new(grid).ok().map(|ruler| ruler.pixel_size_m(grid.bounds().middle()));
        let range = wavelengths.iter().flatten().minmax().into_option();
        let latitudes = grid.geographic_crs().map(|_| match grid.is_planetographic() {
            true => "planetographic",
            false => "planetocentric",
        });
        let as_terrain = (bands.len() == 1).then(|| HeightScale::of(&image).ok()).flatten();
        let as_terrain = as_terrain.map(|scale| scale.to_string());
        let remarks = |name, texts: &[String]| {
            texts.iter().map(|text| (name, Some(text.clone()))).collect_vec()
        };
        let remarks =
            [remarks("Assumed", image.assumptions()), remarks("GDAL warns", image.warnings())];
        let mut report = Report {
            json: json!({
                "width": grid.width,
                "height": grid.height,
                "bands": bands.len(),
                "wavelengths_nm": range.and(Some(&wavelengths)),
                "flagged_bad_bands": flagged,
                "body": grid.body(),
                "coordinate_system": grid.crs_name(),
                "pixel_size_m": pixel_size_m,
                "latitudes": latitudes,
                "as_terrain": as_terrain,
                "assumptions": image.assumptions(),
                "warnings": image.warnings(),
                "pixel": null,
            }),
            text: facts(
                [
                    ("Size", Some(format!("{} × {} pixels", grid.width, grid.height))),
                    ("Bands", Some(format!("{}, {flagged} flagged as bad", bands.len()))),
                    (
                        "Wavelengths",
                        range.map(|(first, last)| format!("{first:.0} to {last:.0} nm")),
                    ),
                    ("Body", grid.body()),
                    ("Coordinates", grid.crs_name().or(Some("none".to_owned()))),
                    ("Latitudes", latitudes.map(str::to_owned)),
                    ("Pixel size", pixel_size_m.map(|size| size.map(length).join(" × "))),
                    ("As terrain", as_terrain),
                ]
                .into_iter()
                .chain(remarks.concat()),
            ),
        };
        if let Some(pixel) = self.pixel {
            add_pixel(&mut report, &image, pixel)?;
        }
        Ok(report)
    }
}

fn add_pixel(report: &mut Report, image: &Image, pixel: Pixel) -> Result<()> {
    let position = image.grid().map_position(pixel.centre());
    // By way of text, so that 0.1 does not become 0.10000000149.
    let shortest =
        |value: f32| value.to_string().parse::<f64>().ok().filter(|value| value.is_finite());
    let values = image.spectrum(pixel)?.into_iter().map(shortest).collect_vec();
    let [x, y] = [0, 1].map(|axis| position.map(|position| position[axis]));
    report.json["pixel"] =
        json!({ "col": pixel.col, "row": pixel.row, "x": x, "y": y, "values": values });

    let place = position.map_or(String::new(), |[x, y]| format!(" at {x}, {y}"));
    let rows = image.bands().iter().zip(values).map(|(band, value)| {
        let name =
            band.wavelength_nm.map_or(band.name.clone(), |nm| format!("{} nm", three_figures(nm)));
        [name, value.map_or("fill".to_owned(), |value| value.to_string())]
    });
    report.text += &format!("\nPixel {pixel}{place}\n{}", columns(rows));
    Ok(())
}

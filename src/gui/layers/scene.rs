//! The scene in false colour: which bands, and how they are stretched.

use egui::Ui;

use super::panel::narrow_field;
use super::{Layer, Legend, Switch};
use crate::Shared;
use crate::analysis::{Palette, Picture, usual_bands};
use crate::geo::{Pixel, PixelRect};
use crate::gui::desk::Desk;
use crate::gui::map::Frame;
use crate::gui::widgets;
use crate::mission::Mission;
use crate::quantity::three_figures;
use crate::raster::{ColourMap, Ratio, Stretch};
use crate::render::Shading;
use crate::scene::Image;
use crate::workbench::{Lane, Outcome, Workbench};

pub struct Scene;

pub struct Look {
    /// Or none for the first that suits the scene.
    mix: Option<Mix>,
    clip_percent: f64,
    gamma: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mix {
    Palette(Palette),
    Components,
    Bands([usize; 3]),
    /// The first band over the second.
    Ratio([usize; 3]),
    /// Of the second band, between the other two.
    Depth([usize; 3]),
}

impl Layer for Scene {
    fn name(&self) -> String {
        "Scene".into()
    }

    fn exists(&self, desk: &Desk) -> bool {
        desk.bench.mission().sources.scene.is_some()
    }

    fn default_switch(&self, _: &Mission) -> Switch {
        Switch::on(1.0)
    }

    fn draw(&self, frame: &mut Frame<'_>, opacity: f32) {
        let (look, bench) = (&frame.desk.layers.scene, &frame.desk.bench);
        let picture = look.picture(bench).ok().flatten();
        let shading = picture.as_ref().and_then(|picture| look.shading(bench, picture).ok());
        frame.legends.extend(shading.and_then(|shading| look.legend(bench, shading)));
        frame.picture(picture, shading, opacity);
    }

    fn options(&self, ui: &mut Ui, desk: &mut Desk) {
        desk.layers.scene.options(ui, &desk.bench);
    }

    /// The values that make the pixel's colour.
    fn describe(&self, desk: &Desk, pixel: Pixel) -> Option<String> {
        let picture = desk.layers.scene.picture(&desk.bench).ok()??;
        let read = desk.bench.latest_of((picture, pixel), |bench, inputs| {
            bench.derive(Lane::Quick, "Reading a pixel", inputs, |(picture, pixel), _| {
                Ok(picture.texels(PixelRect::between(pixel, pixel), 1)?[[0, 0]])
            })
        });
        Some(match read.value? {
            [.., 0.0] => "No data".to_owned(),
            [value, ..] if desk.bench.image().ok()??.bands().len() == 1 => {
                format!("Value {}", three_figures(value.into()))
            }
            [values @ .., _] => {
                format!("Values {}", values.map(|value| three_figures(value.into())).join(", "))
            }
        })
    }
}

impl Default for Look {
    fn default() -> Self {
        Self { mix: None, clip_percent: 1.0, gamma: 1.2 }
    }
}

impl Look {
    /// None if the mission has no scene.
    fn picture(&self, bench: &Workbench) -> Outcome<Option<Picture>> {
        let Some(image) = bench.image()? else { return Ok(None) };
        Ok(Some(match self.mix(&image).bands(&image) {
            Some(bands) => Picture::Bands(image, bands),
            None => Picture::Components(image, bench.pca()?),
        }))
    }

    /// The stretch comes from the study area, so that it is not spent on the rest of a long line.
    fn shading(&self, bench: &Workbench, picture: &Picture) -> Outcome<Shading> {
        let image = bench.required_image()?;
        let mix = self.mix(&image);
        let inputs = (picture.clone(), bench.history.settled().study_area, mix.ratio(&image));
        let sample = bench.derive(
            Lane::Quick,
            "Sampling the scene",
            inputs,
            |(picture, area, ratio), _| picture.sorted_sample(area, ratio).map(Shared::from),
        )?;
        let mut stretches =
            sample.each_ref().map(|sorted| Stretch::clipping(sorted, self.clip_percent as f32));
        if let Some(ratio) = mix.ratio(&image) {
            return Ok(Shading::Ratio {
                ratio,
                stretch: stretches[0],
                colours: ColourMap::Viridis,
            });
        }
        // Stretching each band by itself turns a red desert grey, and one stretch for all turns it
        // orange, so true colour goes halfway.
        if mix == Mix::Palette(Palette::TrueColour) {
            let widest = |a: Stretch, b: Stretch| Stretch {
                low: a.low.min(b.low),
                high: a.high.max(b.high),
            };
            let all = stretches.into_iter().fold(stretches[0], widest);
            stretches = stretches.map(|own| Stretch {
                low: own.low.midpoint(all.low),
                high: own.high.midpoint(all.high),
            });
        }
        Ok(Shading::FalseColour { stretches, gamma: self.gamma as f32 })
    }

    fn options(&mut self, ui: &mut Ui, bench: &Workbench) {
        if let Ok(image) = bench.required_image() {
            if image.bands().len() > 1 {
                self.choose_mix(ui, &image);
            }
            let (clip, gamma) = (self.clip_percent, self.gamma);
            let slider = |ui: &mut Ui| {
                widgets::slider(ui, "Clipped at each end", clip, 0.0..=10.0, format!("{clip:.1}%"))
            };
            self.clip_percent = narrow_field(ui, "Clip", slider).unwrap_or(clip);
            let slider = |ui: &mut Ui| {
                widgets::slider(ui, "Gamma", gamma, 0.25..=4.0, format!("{gamma:.2}"))
            };
            self.gamma = narrow_field(ui, "Gamma", slider).unwrap_or(gamma);
        }
        if let Err(unready) = self.picture(bench) {
            widgets::unready(ui, bench, "Reading the scene…", &unready);
        }
    }

    fn choose_mix(&mut self, ui: &mut Ui, image: &Image) {
        let current = self.mix(image);
        let shown = current.bands(image).unwrap_or_else(|| usual_bands(image));
        let presets = Palette::ALL
            .into_iter()
            .filter(|preset| preset.bands(image).is_some())
            .map(Mix::Palette);
        let near = |nm: [f64; 3]| {
            Some(nm.map(|nm| image.nearest_band(nm))).and_then(|[a, b, c]| Some([a?, b?, c?]))
        };
        let (ratio, depth) = (
            near([700.0, 480.0, 480.0]).unwrap_or(shown),
            near([2130.0, 2205.0, 2260.0]).unwrap_or(shown),
        );
        let of_several = [Mix::Components, Mix::Ratio(ratio), Mix::Depth(depth)]
            .into_iter()
            .filter(|_| image.bands().len() >= 3);
        let offered = presets.chain([Mix::Bands(shown)]).chain(of_several);
        self.mix =
            widgets::choice(ui, "Colours", current.name(), offered.map(|mix| (mix, mix.name())))
                .or(self.mix);

        let mut changed = self.mix(image);
        let (bands, names): (_, &[&str]) = match &mut changed {
            Mix::Bands(bands) => (bands, &["Red", "Green", "Blue"]),
            Mix::Ratio(bands) => (bands, &["Band", "Over"]),
            Mix::Depth(bands) => (bands, &["Left", "Centre", "Right"]),
            Mix::Palette(_) | Mix::Components => return,
        };
        choose_bands(ui, image, bands, names);
        self.mix = Some(changed);
    }

    /// A ratio has one, and false colour none.
    fn legend(&self, bench: &Workbench, shading: Shading) -> Option<Legend> {
        let Shading::Ratio { stretch, colours, .. } = shading else { return None };
        let title = self.mix(&bench.required_image().ok()?).name().to_owned();
        Some(Legend::Scale {
            title,
            colours,
            ends: [stretch.low, stretch.high].map(|end| three_figures(end.into())),
        })
    }

    fn mix(&self, image: &Image) -> Mix {
        let preset = || {
            Palette::ALL.into_iter().find(|preset| preset.bands(image).is_some()).map(Mix::Palette)
        };
        self.mix.or_else(preset).unwrap_or_else(|| Mix::Bands(usual_bands(image)))
    }
}

impl Mix {
    fn name(self) -> &'static str {
        match self {
            Self::Palette(preset) => preset.name(),
            Self::Components => "Principal components",
            Self::Bands(_) => "Any three bands",
            Self::Ratio(_) => "Band ratio",
            Self::Depth(_) => "Band depth",
        }
    }

    fn bands(self, image: &Image) -> Option<[usize; 3]> {
        match self {
            Self::Palette(preset) => preset.bands(image),
            Self::Components => None,
            Self::Bands(bands) | Self::Ratio(bands) | Self::Depth(bands) => Some(bands),
        }
    }

    fn ratio(self, image: &Image) -> Option<Ratio> {
        match self {
            Self::Ratio(_) => Some(Ratio::OF_TWO),
            Self::Depth(bands) => Some(Ratio::depth(
                bands.map(|band| image.bands()[band].wavelength_nm.unwrap_or(band as f64)),
            )),
            _ => None,
        }
    }
}

pub fn choose_bands(ui: &mut Ui, image: &Image, bands: &mut [usize; 3], names: &[&str]) {
    for (band, name) in bands.iter_mut().zip(names) {
        let all = (0..image.bands().len()).map(|band| (band, band_name(image, band)));
        *band =
            narrow_field(ui, name, |ui| widgets::choice(ui, name, &band_name(image, *band), all))
                .unwrap_or(*band);
    }
}

pub fn band_name(image: &Image, index: usize) -> String {
    let band = &image.bands()[index];
    let name = band
        .wavelength_nm
        .map_or_else(|| band.name.clone(), |nm| format!("{nm:.0} nm · {}", index + 1));
    if band.flagged_bad { name + ", bad" } else { name }
}

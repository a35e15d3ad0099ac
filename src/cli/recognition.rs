use clap::Args;
use itertools::Itertools;

use crate::mission::{Edit, HypothesisEdit, Mission, RecognitionEdit};
use crate::raster::Label;
use crate::scene::{Image, Instrument};
use crate::spectra::library::{Library, Method, Settings};
use crate::table::position;
use crate::{Error, Result};

/// How minerals are recognised, and by which instrument.
#[derive(Args)]
#[command(next_help_heading = "Minerals")]
pub struct RecognitionOptions {
    /// Minerals of the library to map, besides those of the tables
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pick: Vec<String>,
    /// Match by spectral angle instead of by feature fit
    #[arg(long)]
    spectral_angle: bool,
    /// The wavelengths to match [default: where each mineral absorbs]
    #[arg(long, value_name = "NM,NM", value_parser = range)]
    match_range: Option<[f64; 2]>,
    /// Leave poorer fits unclassified
    #[arg(long, value_name = "FIT")]
    least_fit: Option<f32>,
    /// Match vegetation and shadow too
    #[arg(long)]
    no_masks: bool,
    /// Divide spectra by the mean of this featureless region
    #[arg(long, value_name = "ID")]
    pub bland_region: Option<Label>,
    /// Leave out the bands between two wavelengths; may be repeated
    #[arg(long, value_name = "NM,NM", value_parser = range)]
    bad_bands: Vec<[f64; 2]>,
    /// The wavelengths that the rover's instrument covers [default: the scene's]
    #[arg(long, value_name = "NM,NM", value_parser = range)]
    rover_range: Option<[f64; 2]>,
    /// The width of its bands [default: the scene's]
    #[arg(long, value_name = "NM")]
    rover_resolution: Option<f64>,
    /// Its noise beyond the scene's, as a share of the signal [default: 0]
    #[arg(long, value_name = "SHARE")]
    rover_noise: Option<f64>,
}

/// With nothing else to go by, all minerals of a library are mapped if it has no more than this.
const SMALL_LIBRARY: usize = 32;

impl RecognitionOptions {
    pub fn apply(&self, mission: &mut Mission) -> Result<()> {
        if mission.sources.library.is_none() && !self.pick.is_empty() {
            return Err(Error::invalid("--pick needs a library: give --library"));
        }
        if let Some(path) = mission.sources.library.clone() {
            let library = Library::read(&path)?;
            let all = library.mineral_names();
            let takes_all = self.pick.is_empty()
                && mission.hypotheses.minerals.is_empty()
                && all.len() <= SMALL_LIBRARY;
            for name in if takes_all { all } else { self.pick.iter().map(String::as_str).collect() }
            {
                let name = library.mineral(name).map_err(|cause| Error::file(&path, cause))?.name;
                if position(&mission.hypotheses.mineral_names(), &name).is_none() {
                    mission.apply(HypothesisEdit::AddMineral(name))?;
                }
            }
        }
        if !self.bad_bands.is_empty() {
            let no_scene = || Error::invalid("--bad-bands needs a scene: give --image");
            let path = mission.sources.scene.as_ref().ok_or_else(no_scene)?;
            let is_bad =
                |nm: f64| self.bad_bands.iter().any(|[from, to]| (*from..=*to).contains(&nm));
            let image = Image::open(path)?.corrected(&mission.sources.corrections)?;
            let switched = image
                .bands()
                .iter()
                .positions(|band| !band.flagged_bad && band.wavelength_nm.is_some_and(is_bad));
            mission.apply(RecognitionEdit::SwitchedBands(switched.collect()))?;
        }
        let old = mission.recognition.matching.clone();
        let matching = Settings {
            method: if self.spectral_angle { Method::SpectralAngle } else { old.method },
            range_nm: self.match_range.or(old.range_nm),
            least_fit: self.least_fit.or(old.least_fit),
            mask_vegetation: old.mask_vegetation && !self.no_masks,
            mask_shadow: old.mask_shadow && !self.no_masks,
            ..old
        };
        let old = &mission.recognition.instrument;
        let instrument = Instrument {
            range_nm: self.rover_range.or(old.range_nm),
            resolution_nm: self.rover_resolution.or(old.resolution_nm),
            noise: self.rover_noise.unwrap_or(old.noise),
        };
        let edits = [RecognitionEdit::Matching(matching), RecognitionEdit::Instrument(instrument)];
        mission.apply(Edit::All(edits.map(Edit::from).into()))
    }
}

fn range(text: &str) -> Result<[f64; 2], &'static str> {
    let ends = text.split(',').map(|end| end.trim().parse().ok()).collect_array();
    let range = ends.and_then(|[from, to]| Some([from?, to?])).filter(|[from, to]| from < to);
    range.ok_or("expected two rising wavelengths in nm, such as 2000,2450")
}

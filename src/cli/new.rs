use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use itertools::Itertools;
use serde_json::json;

use super::export::CommandOptions;
use super::ground::import;
use super::plan::RouteOptions;
use super::progress;
use super::recognition::RecognitionOptions;
use super::report::{Report, facts};
use crate::analysis::suggested_priors;
use crate::geo::{Pixel, PixelRect};
use crate::mission::{
    Dependence, Edit, HypothesisEdit, Import, Mission, Preset, RecognitionEdit, RegionEdit,
    RouteEdit, SourceEdit,
};
use crate::scene::vectors::is_vector;
use crate::scene::{ClassMap, Corrections, Image};
use crate::spectra::segmentation::segment;
use crate::work::Progress;
use crate::workbench::Workbench;
use crate::{Error, Result};

#[derive(Args)]
#[command(allow_negative_numbers = true, group(ArgGroup::new("grid").required(true).multiple(true).args(["image", "regions", "units", "elevation"])))]
pub struct New {
    /// Where to write the mission
    mission: PathBuf,
    /// The scene. Without it, the grid is that of --regions, --units or --elevation
    #[arg(long, value_name = "RASTER")]
    image: Option<PathBuf>,
    /// The stored number that means no data in it
    #[arg(long, value_name = "NUMBER", requires = "image")]
    fill: Option<f64>,
    /// What its stored numbers are divided by
    #[arg(long, value_name = "NUMBER", requires = "image")]
    scale: Option<f64>,
    /// A list of its wavelengths, in nm or µm
    #[arg(long, value_name = "FILE", requires = "image")]
    wavelengths: Option<PathBuf>,
    /// A further image to show over it, on any grid; may be repeated
    #[arg(long = "overlay", value_name = "RASTER")]
    overlays: Vec<PathBuf>,
    /// Region ids, with 0 for none [default: the connected areas of --units]
    #[arg(long, value_name = "RASTER or VECTOR")]
    regions: Option<PathBuf>,
    /// A reference map of units, with 0 for unlabelled
    #[arg(long, value_name = "RASTER")]
    units: Option<PathBuf>,
    /// A reference map of minerals, with 0 for unlabelled
    #[arg(long, value_name = "RASTER")]
    minerals: Option<PathBuf>,
    /// Divide the study area into about this many regions by its spectra
    #[arg(long, value_name = "N", conflicts_with = "regions", requires = "image")]
    segment: Option<usize>,
    /// A spectral library: ENVI .sli, USGS splib07 text or CSV
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// A terrain model
    #[arg(long, value_name = "RASTER")]
    elevation: Option<PathBuf>,
    /// A row for each unit, a column for each mineral
    #[arg(long, value_name = "CSV")]
    unit_minerals: Option<PathBuf>,
    /// A built-in unit–mineral table: hydrothermal or mars-aqueous
    #[arg(long, value_name = "NAME", conflicts_with = "unit_minerals")]
    preset: Option<Preset>,
    /// A row for each true mineral, a column for each reading
    #[arg(long, value_name = "CSV")]
    confusion: Option<PathBuf>,
    /// A row for each region id, a column for each unit [default: uniform]
    #[arg(long, value_name = "CSV")]
    priors: Option<PathBuf>,
    /// Take cautious priors from the map of minerals
    #[arg(long, conflicts_with = "priors")]
    suggest_priors: bool,
    /// For a scene with no map projection
    #[arg(long, value_name = "METRES")]
    pixel_size: Option<f64>,
    /// The distance between sites [default: about 50 span the study area]
    #[arg(long, value_name = "METRES")]
    spacing: Option<f64>,
    /// Limit the work to the rectangle between two pixels
    #[arg(long, num_args = 2, value_names = ["COL,ROW", "COL,ROW"])]
    study_area: Vec<Pixel>,
    /// Treat a region's readings as independent, as Candela et al. do
    #[arg(long)]
    independent_readings: bool,
    /// The correlation between two readings of a region [default: learned, or else 0.2]
    #[arg(long, value_name = "0 to 1", conflicts_with = "independent_readings")]
    dependence: Option<f64>,
    /// Seeds the training pixels, gain curves and planners
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Replace a different file of the same name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    route: RouteOptions,
    #[command(flatten)]
    recognition: RecognitionOptions,
    #[command(flatten)]
    commands: CommandOptions,
}

impl New {
    pub fn run(self) -> Result<Report> {
        let mut bench = Workbench::new(self.mission()?, progress::pool());
        self.add_priors(&mut bench)?;
        let mission = bench.mission();
        self.check_tables(&bench)?;
        let lattice = bench.wait(Workbench::lattice)?;
        if !self.force && self.mission.exists() && !holds_only(&self.mission, mission) {
            return Err(Error::file(
                &self.mission,
                "it is there already; add --force to replace it",
            ));
        }
        mission.save(&self.mission)?;

        let (regions, hypotheses) = (mission.regions.list.len(), &mission.hypotheses);
        let (units, minerals) = (hypotheses.units.len(), hypotheses.minerals.len());
        let (rows, cols) = lattice.shape();
        Ok(Report {
            json: json!({ "mission": self.mission, "regions": regions, "units": units, "minerals": minerals, "sites": lattice.sites() }),
            text: facts([
                ("Mission", Some(self.mission.display().to_string())),
                ("Regions", Some(regions.to_string())),
                ("Units", Some(units.to_string())),
                ("Minerals", Some(minerals.to_string())),
                ("Sites", Some(format!("{cols} × {rows}"))),
            ]),
        })
    }

    fn mission(&self) -> Result<Mission> {
        let maps = [&self.regions, &self.units, &self.elevation].into_iter().flatten();
        let mut mission = match (&self.image, maps.find_or_first(|map| !is_vector(map))) {
            (Some(image), _) => Mission::of_scene(image)?,
            (None, map) => {
                Mission::new(Image::open(map.expect("clap requires one"))?.grid().clone())
            }
        };
        mission.apply(SourceEdit::Corrections(Corrections {
            fill: self.fill,
            scale: self.scale,
            wavelengths_nm: None,
        }))?;
        import(&mut mission, Import::Wavelengths, &self.wavelengths)?;
        import(&mut mission, Import::Image, &self.overlays)?;
        import(&mut mission, Import::Regions, &self.regions)?;
        import(&mut mission, Import::Units, &self.units)?;
        import(&mut mission, Import::Elevation, &self.elevation)?;
        self.preset.into_iter().try_for_each(|preset| mission.apply(preset.edit()))?;
        import(&mut mission, Import::UnitMinerals, &self.unit_minerals)?;
        import(&mut mission, Import::Confusion, &self.confusion)?;
        // A mineral map says more than a library, and whichever comes last is learned from.
        import(&mut mission, Import::Library, &self.library)?;
        import(&mut mission, Import::Minerals, &self.minerals)?;
        // Its attributes can be priors only now that the units are known.
        import(
            &mut mission,
            Import::Regions,
            &self.regions.clone().filter(|path| is_vector(path)),
        )?;

        let mut edits = vec![Edit::Seed(self.seed), RouteEdit::Spacing(self.spacing).into()];
        edits.extend(self.pixel_size.map(Edit::PixelSize));
        if let [first, second] = self.study_area[..] {
            [first, second].into_iter().try_for_each(|corner| mission.check_pixel(corner))?;
            edits.push(Edit::StudyArea(PixelRect::between(first, second)));
        }
        edits.extend(
            self.independent_readings
                .then(|| HypothesisEdit::Dependence(Dependence::Independent).into()),
        );
        edits.extend(
            self.dependence
                .map(|given| HypothesisEdit::Dependence(Dependence::Given(given)).into()),
        );
        mission.apply(Edit::All(edits))?;
        self.route.apply(&mut mission)?;
        self.recognition.apply(&mut mission)?;
        self.commands.apply(&mut mission)?;
        Ok(mission)
    }

    /// Priors and the bland area need regions, which may have to be found first.
    fn add_priors(&self, bench: &mut Workbench) -> Result<()> {
        if let Some(count) = self.segment {
            let (image, pca) = bench.wait(Workbench::features)?;
            let labels = progress::reported("Segmenting", |progress| {
                segment(&image, &pca, bench.mission().study_area, count, progress)
            })?;
            bench.history.apply(RegionEdit::Replace(ClassMap { labels, classes: Vec::new() }))?;
        }
        bench.history.apply(RecognitionEdit::BlandRegion(self.recognition.bland_region))?;
        bench.history.commit();
        let priors = match &self.priors {
            Some(path) => Import::Priors.read(path, bench.mission(), &Progress::default())?,
            None if self.suggest_priors => {
                let (map, model) =
                    (bench.wait(Workbench::orbital_map)?, bench.wait(Workbench::model)?);
                suggested_priors(bench.mission(), &map, &model.unit_minerals)?
            }
            None => return Ok(()),
        };
        bench.history.apply(priors)
    }

    /// Inputs that do not fit each other are better refused now than at the first plan.
    fn check_tables(&self, bench: &Workbench) -> Result<()> {
        let has_units = self.unit_minerals.is_some() || self.preset.is_some();
        match self.confusion.as_ref().or(self.minerals.as_ref().filter(|_| bench.can_read())) {
            Some(path) if has_units => {
                bench.wait(Workbench::model).map(|_| ()).map_err(|cause| Error::file(path, cause))
            }
            _ => Ok(()),
        }
    }
}

/// Whether nothing would be lost by writing `mission` over the file. A plan can be made again.
fn holds_only(path: &Path, mission: &Mission) -> bool {
    Mission::open(path).is_ok_and(|old| Mission { plan: None, ..old } == *mission)
}

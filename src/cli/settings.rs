//! The options that `new` and `set` share.

use std::path::{Path, PathBuf};

use clap::Args;
use itertools::{Itertools, chain};
use serde_json::json;

use super::export::CommandOptions;
use super::ground::import;
use super::progress;
use super::recognition::RecognitionOptions;
use super::report::{Report, facts};
use super::route::RouteOptions;
use crate::analysis::suggested_priors;
use crate::geo::{Pixel, PixelRect};
use crate::mission::{
    Dependence, Edit, HypothesisEdit, Import, Mission, Preset, RecognitionEdit, RegionEdit,
    RouteEdit, SourceEdit, Sources,
};
use crate::scene::vectors::is_vector;
use crate::scene::{ClassMap, Corrections};
use crate::spectra::segmentation::segment;
use crate::work::Progress;
use crate::workbench::Workbench;
use crate::{Error, Result};

/// What is left out stays as the mission has it.
#[derive(Args)]
pub struct Settings {
    /// The scene. Without it, the grid is that of --regions, --units or --elevation
    #[arg(long, value_name = "RASTER")]
    pub image: Option<PathBuf>,
    /// The stored number that means no data in it
    #[arg(long, value_name = "NUMBER")]
    fill: Option<f64>,
    /// What its stored numbers are divided by
    #[arg(long, value_name = "NUMBER")]
    scale: Option<f64>,
    /// A list of its wavelengths, in nm or µm
    #[arg(long, value_name = "FILE")]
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
    #[arg(long, value_name = "N", conflicts_with = "regions")]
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
    /// Seeds the training pixels, gain curves and planners [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    route: RouteOptions,
    #[command(flatten)]
    recognition: RecognitionOptions,
    #[command(flatten)]
    commands: CommandOptions,
}

impl Settings {
    /// The raster that gives a mission without a scene its grid.
    pub fn grid_raster(&self) -> Option<&PathBuf> {
        let maps = [&self.regions, &self.units, &self.elevation].into_iter().flatten();
        maps.find_or_first(|map| !is_vector(map))
    }

    /// Every file that the options name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let imports = self.maps().chain(self.tables());
        let paths = chain!(imports.map(|(_, path)| path), &self.image, &self.priors);
        paths.map(PathBuf::as_path).chain(self.route.vehicle.ground.files())
    }

    /// The mission with these settings, but for its scene. Inputs that do not fit are refused.
    pub fn apply(&self, mut mission: Mission) -> Result<Workbench> {
        let needs_scene = self.fill.is_some() || self.scale.is_some() || self.segment.is_some();
        if needs_scene && mission.sources.scene.is_none() {
            return Err(Error::invalid("--fill, --scale and --segment need a scene: give --image"));
        }
        self.import(&mut mission)?;
        self.edit(&mut mission)?;
        let mut bench = Workbench::new(mission, progress::pool());
        self.add_priors(&mut bench)?;
        self.check_tables(&bench)?;
        bench.wait(Workbench::lattice)?;
        Ok(bench)
    }

    fn maps(&self) -> impl Iterator<Item = (Import, &PathBuf)> {
        let overlays = self.overlays.iter().map(|path| (Import::Image, path));
        overlays.chain(given([
            (Import::Wavelengths, &self.wavelengths),
            (Import::Regions, &self.regions),
            (Import::Units, &self.units),
            (Import::Elevation, &self.elevation),
        ]))
    }

    /// What is matched by name to the maps and the preset, and so is read after them.
    fn tables(&self) -> impl Iterator<Item = (Import, &PathBuf)> {
        // Its attributes can be priors only once the units are known.
        let vector_regions = self.regions.iter().filter(|path| is_vector(path));
        given([
            (Import::UnitMinerals, &self.unit_minerals),
            (Import::Confusion, &self.confusion),
            // A mineral map says more than a library, and whichever comes last is learned from.
            (Import::Library, &self.library),
            (Import::Minerals, &self.minerals),
        ])
        .chain(vector_regions.map(|path| (Import::Regions, path)))
    }

    fn import(&self, mission: &mut Mission) -> Result<()> {
        let old = mission.sources.corrections.clone();
        let (fill, scale) = (self.fill.or(old.fill), self.scale.or(old.scale));
        mission.apply(SourceEdit::Corrections(Corrections { fill, scale, ..old }))?;
        self.maps().try_for_each(|(kind, path)| import(mission, kind, [path]))?;
        if let Some(preset) = self.preset {
            mission.apply(preset.edit())?;
        }
        self.tables().try_for_each(|(kind, path)| import(mission, kind, [path]))
    }

    fn edit(&self, mission: &mut Mission) -> Result<()> {
        let dependence = match self.independent_readings {
            true => Some(Dependence::Independent),
            false => self.dependence.map(Dependence::Given),
        };
        let mut edits = vec![
            self.seed.map(Edit::Seed),
            self.spacing.map(|metres| RouteEdit::Spacing(Some(metres)).into()),
            self.pixel_size.map(Edit::PixelSize),
            dependence.map(|dependence| HypothesisEdit::Dependence(dependence).into()),
        ];
        if let [first, second] = self.study_area[..] {
            [first, second].into_iter().try_for_each(|corner| mission.check_pixel(corner))?;
            edits.push(Some(Edit::StudyArea(PixelRect::between(first, second))));
        }
        mission.apply(Edit::All(edits.into_iter().flatten().collect()))?;
        self.route.apply(mission)?;
        self.recognition.apply(mission)?;
        self.commands.apply(mission)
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
        if let Some(id) = self.recognition.bland_region {
            bench.history.apply(RecognitionEdit::BlandRegion(Some(id)))?;
        }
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

/// What the mission at `path` now consists of.
pub fn report(path: &Path, bench: &Workbench) -> Result<Report> {
    Sources::warnings(bench.mission().sources.paths()).into_iter().for_each(progress::say);
    let (mission, lattice) = (bench.mission(), bench.wait(Workbench::lattice)?);
    let (regions, hypotheses) = (mission.regions.list.len(), &mission.hypotheses);
    let (units, minerals) = (hypotheses.units.len(), hypotheses.minerals.len());
    let (rows, cols) = lattice.shape();
    Ok(Report {
        json: json!({ "mission": path, "regions": regions, "units": units, "minerals": minerals, "sites": lattice.sites() }),
        text: facts([
            ("Mission", Some(path.display().to_string())),
            ("Regions", Some(regions.to_string())),
            ("Units", Some(units.to_string())),
            ("Minerals", Some(minerals.to_string())),
            ("Sites", Some(format!("{cols} × {rows}"))),
        ]),
    })
}

fn given<const N: usize>(
    options: [(Import, &Option<PathBuf>); N],
) -> impl Iterator<Item = (Import, &PathBuf)> {
    options.into_iter().filter_map(|(kind, path)| Some((kind, path.as_ref()?)))
}

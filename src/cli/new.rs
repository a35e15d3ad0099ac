use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use serde_json::json;

use super::plan::RouteOptions;
use super::report::{Report, facts};
use crate::analysis::{Learned, Model};
use crate::geo::Pixel;
use crate::geo::PixelRect;
use crate::mission::{Confusion, Edit, HypothesisEdit, Import, Mission, RouteEdit};
use crate::scene::Image;
use crate::work::Progress;
use crate::workbench::{Pool, Workbench};
use crate::{Error, Result};

#[derive(Args)]
#[command(allow_negative_numbers = true, group(ArgGroup::new("grid").required(true).multiple(true).args(["image", "regions", "units"])))]
pub struct New {
    /// Where to write the mission
    mission: PathBuf,
    /// The scene. Without it, the grid is that of --regions or --units
    #[arg(long, value_name = "RASTER")]
    image: Option<PathBuf>,
    /// Region ids, with 0 for none [default: the connected areas of --units]
    #[arg(long, value_name = "RASTER")]
    regions: Option<PathBuf>,
    /// A reference map of units, with 0 for unlabelled
    #[arg(long, value_name = "RASTER")]
    units: Option<PathBuf>,
    /// A reference map of minerals, with 0 for unlabelled
    #[arg(long, value_name = "RASTER")]
    minerals: Option<PathBuf>,
    /// A terrain model
    #[arg(long, value_name = "RASTER")]
    elevation: Option<PathBuf>,
    /// A row for each unit, a column for each mineral
    #[arg(long, value_name = "CSV")]
    unit_minerals: Option<PathBuf>,
    /// A row for each true mineral, a column for each reading
    #[arg(long, value_name = "CSV")]
    confusion: Option<PathBuf>,
    /// A row for each region id, a column for each unit [default: uniform]
    #[arg(long, value_name = "CSV")]
    priors: Option<PathBuf>,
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
    /// Seeds the training pixels, gain curves and planners
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Replace a different file of the same name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    route: RouteOptions,
}

impl New {
    pub fn run(self) -> Result<Report> {
        let bench = Workbench::new(self.mission()?, Pool::for_this_thread());
        let mission = bench.mission();
        self.check_tables(mission)?;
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
        let mut mission = match (&self.image, self.regions.as_ref().or(self.units.as_ref())) {
            (Some(image), _) => Mission::of_scene(image)?,
            (None, map) => {
                Mission::new(Image::open(map.expect("clap requires one"))?.grid().clone())
            }
        };
        for (kind, path) in [
            (Import::Regions, &self.regions),
            (Import::Units, &self.units),
            (Import::Minerals, &self.minerals),
            (Import::Elevation, &self.elevation),
            (Import::UnitMinerals, &self.unit_minerals),
            (Import::Confusion, &self.confusion),
            (Import::Priors, &self.priors),
        ] {
            path.iter().try_for_each(|path| mission.import(kind, path, &Progress::default()))?;
        }
        let mut edits = vec![Edit::Seed(self.seed), RouteEdit::Spacing(self.spacing).into()];
        edits.extend(self.pixel_size.map(Edit::PixelSize));
        if let [first, second] = self.study_area[..] {
            [first, second].into_iter().try_for_each(|corner| mission.check_pixel(corner))?;
            edits.push(Edit::StudyArea(PixelRect::between(first, second)));
        }
        edits.extend(self.independent_readings.then(|| HypothesisEdit::Dependence(0.0).into()));
        mission.apply(Edit::All(edits))?;
        self.route.apply(&mut mission)?;
        Ok(mission)
    }

    /// Two tables that do not fit each other are better refused now than at the first plan.
    fn check_tables(&self, mission: &Mission) -> Result<()> {
        match (&self.unit_minerals, &self.confusion, &mission.hypotheses.confusion) {
            (Some(_), Some(path), Confusion::Given(_)) => {
                let model = Model::new(&mission.hypotheses, &Learned::default());
                model.map(|_| ()).map_err(|cause| Error::file(path, cause))
            }
            _ => Ok(()),
        }
    }
}

/// Whether nothing would be lost by writing `mission` over the file. A plan can be made again.
fn holds_only(path: &Path, mission: &Mission) -> bool {
    Mission::open(path).is_ok_and(|old| Mission { plan: None, ..old } == *mission)
}

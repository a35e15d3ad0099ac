//! Worlds to plan in, one site to a pixel. The planners' benchmark uses them too.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use ndarray::Array2;
use outcrop::belief::{Belief, Likelihood, normalised};
use outcrop::geo::{Grid, Pixel, Ruler};
use outcrop::raster::{Label, Labels};
use outcrop::scene::ClassMap;
use outcrop::table::Table;
use outcrop::terrain::{DriveGrid, Resource, Rover, Surface};
use outcrop::traverse::*;
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, from_value};

/// One likelihood and a few priors, from wide open to nearly settled, serve all generated worlds,
/// so that their gain curves are worked out once.
static GEOLOGY: LazyLock<(Arc<GainCurves>, Vec<Vec<f64>>)> = LazyLock::new(|| {
    const UNITS: usize = 6;
    let mut rng = Pcg64Mcg::seed_from_u64(0);
    let mut distribution =
        |peakedness| normalised((0..UNITS).map(|_| rng.random::<f64>().powi(peakedness) + 1e-9));
    let table = (0..UNITS).flat_map(|_| distribution(2)).collect();
    let table = Array2::from_shape_vec((UNITS, UNITS), table).unwrap();
    let likelihood = Likelihood::new(table.view(), Array2::eye(UNITS).view(), 0.0);
    (Arc::new(GainCurves::new(likelihood)), [0, 3, 8, 20, 40].map(distribution).to_vec())
});

pub struct World {
    pub lattice: Lattice,
    pub regions: Labels,
    pub interests: BTreeMap<Label, Interest>,
    pub curves: Arc<GainCurves>,
}

impl World {
    /// Regions of uneven size with ragged edges, one in eight of them unlabelled.
    pub fn random([cols, rows]: [usize; 2], regions: Label, seed: u64) -> Self {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let centres: Vec<[f64; 3]> = (0..regions)
            .map(|_| [0.0..cols as f64, 0.0..rows as f64, 0.6..1.6].map(|r| rng.random_range(r)))
            .collect();
        let labels = Array2::from_shape_fn((rows, cols), |(row, col)| {
            let [x, y] = [col, row].map(|at| at as f64 + rng.random_range(-0.8..0.8));
            let remoteness = |id: &Label| {
                let [centre_x, centre_y, weight] = centres[usize::from(*id) - 1];
                weight * (x - centre_x).hypot(y - centre_y)
            };
            let nearest = (1..=regions).min_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
            nearest.filter(|id| id % 8 != 0).unwrap_or(0)
        });
        let (curves, priors) = &*GEOLOGY;
        let interest = |_| Interest {
            belief: Belief::new(priors[rng.random_range(0..priors.len())].clone()),
            priority: rng.random_range(0.5..1.5),
        };
        let interests = (1..=regions).zip((1..=regions).map(interest)).collect();
        Self::new(Labels::from_array(labels.view()), interests, curves.clone())
    }

    pub fn objective(&self) -> Objective {
        let sites = Sites::of_lattice(&self.lattice).into();
        Objective::new(&sites, &self.regions, self.interests.clone(), self.curves.clone())
    }

    pub fn flat_ground(&self) -> Ground {
        let area = self.regions.bounds();
        let ruler =
            Ruler::new(&Grid { pixel_size_m: Some(200.0), ..Grid::plain(area.width, area.height) });
        self.ground(Surface::flat(area, ruler.unwrap(), Rover::default()), Resource::Distance)
    }

    pub fn ground(&self, surface: Surface, resource: Resource) -> Ground {
        let progress = Progress::default();
        let grid = DriveGrid::new(surface, resource, &progress).unwrap();
        Ground::on_lattice(grid.into(), &self.lattice, None, &progress).unwrap()
    }

    fn new(regions: Labels, interests: BTreeMap<Label, Interest>, curves: Arc<GainCurves>) -> Self {
        let lattice = Lattice::new(regions.bounds(), Pixel::default(), [1, 1]).unwrap();
        Self { lattice, regions, interests, curves }
    }
}

/// A world whose best routes are known.
pub struct Reference {
    pub world: World,
    /// Each request, with the best gain known for it.
    pub cases: Vec<(Request, f64)>,
    curves: BTreeMap<Label, Vec<f64>>,
}

impl Reference {
    pub fn read(folder: &Path) -> Self {
        let table = |name| Table::read_distributions(folder.join(name)).unwrap();
        let (units, confusion) = (table("unit_minerals.csv"), table("confusion.csv"));
        let likelihood = Likelihood::new(units.values.view(), confusion.values.view(), 0.0);
        let priors = table("priors.csv");
        let interests = priors.rows.iter().zip(priors.values.rows()).map(|(id, prior)| {
            (id.parse().unwrap(), Interest { belief: Belief::new(prior.to_vec()), priority: 1.0 })
        });
        let (path, grid) = (folder.join("regions.tif"), Grid::plain(17, 45));
        let regions = ClassMap::read(path, &grid, &Progress::default()).unwrap().labels;

        let answers = std::fs::read(folder.join("answers.json")).unwrap();
        let answers: Value = serde_json::from_slice(&answers).unwrap();
        let pixel = |at: &Value| from_value(at.clone()).map(|[c, r]: [u32; 2]| Pixel::new(c, r));
        let case = |case: &Value| {
            let route =
                Request::between(pixel(&case["start"]).unwrap(), pixel(&case["goal"]).unwrap());
            let request = Request { budget: case["budget_m"].as_f64(), ..route };
            (request, case["best_bits"].as_f64().unwrap())
        };
        Self {
            world: World::new(regions, interests.collect(), Arc::new(GainCurves::new(likelihood))),
            cases: answers["cases"].as_array().unwrap().iter().map(case).collect(),
            curves: from_value(answers["gain_bits"].clone()).unwrap(),
        }
    }

    /// The gain by the reference's own curves.
    pub fn gain_bits(&self, traverse: &Traverse) -> f64 {
        let sites: HashSet<_> = traverse.waypoints.iter().map(|waypoint| waypoint.pixel).collect();
        let count = |id| sites.iter().filter(|&&site| self.world.regions.get(site) == id).count();
        self.curves.iter().map(|(&id, curve)| curve[count(id)]).sum()
    }
}

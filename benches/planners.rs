//! The planners' gain and speed. Name parts to run only those:
//! `cargo bench --bench planners -- reference unseen large trials`.

#[path = "../tests/it/traverse/world.rs"]
mod world;

use std::path::{Path, PathBuf};
use std::time::Instant;

use outcrop::Result;
use outcrop::geo::Pixel;
use outcrop::raster::Label;
use outcrop::traverse::*;
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, weighted::WeightedIndex};
use rand_pcg::Pcg64Mcg;
use world::{Reference, World};

fn main() -> Result<()> {
    let named: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let wanted = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let shared = std::env::var_os("OUTCROP_SHARED").map_or_else(beside, PathBuf::from);
    let folder = shared.join("reference/world");
    let reference = folder.is_dir().then(|| Reference::read(&folder));

    if let Some(reference) = reference.as_ref().filter(|_| wanted("reference")) {
        against_best_known(reference)?;
    }
    if wanted("unseen") {
        against_longer_runs()?;
    }
    if wanted("large") {
        on_a_large_lattice()?;
    }
    if let Some(reference) = reference.as_ref().filter(|_| wanted("trials")) {
        in_trials(&reference.world)?;
    }
    Ok(())
}

fn against_best_known(reference: &Reference) -> Result<()> {
    println!("The reference world, three seeds a case: share of the best known gain");
    let (ground, objective) = (reference.world.flat_ground(), reference.world.objective());
    for planner in Planner::ALL {
        let mut results = Results::default();
        for (request, best_bits) in &reference.cases {
            let problem = Problem::new(&ground, request)?;
            for settings in (0..3).map(Settings::seeded) {
                let traverse =
                    planner.plan(&problem, &objective, settings, &Progress::default())?;
                results.0.push((reference.gain_bits(&traverse) / best_bits, traverse));
            }
        }
        results.print(planner.name());
    }
    Ok(())
}

fn against_longer_runs() -> Result<()> {
    println!("Generated worlds: share of what `search` finds with eight times the effort");
    for ([cols, rows], regions, ratio) in [
        ([17, 45], 28, 1.5),
        ([20, 50], 90, 1.5),
        ([12, 12], 10, 3.0),
        ([20, 20], 40, 2.0),
        ([40, 40], 50, 1.5),
    ] {
        let mut results = Results::default();
        for seed in 0..4 {
            let world = World::random([cols, rows], regions, seed);
            let (ground, objective) = (world.flat_ground(), world.objective());
            let problem = Problem::new(&ground, &crossing(&world, seed))?;
            let problem = problem.with_budget(ratio * problem.least_budget())?;
            let plan = |settings| {
                Planner::Search.plan(&problem, &objective, settings, &Progress::default())
            };
            let traverse = plan(Settings::default())?;
            let longer = plan(Settings { effort: 8.0, ..Settings::seeded(1) })?;
            results
                .0
                .push((traverse.gain_bits / longer.gain_bits.max(traverse.gain_bits), traverse));
        }
        results.print(&format!("{cols} × {rows}, {regions}, {ratio}×"));
    }
    Ok(())
}

fn on_a_large_lattice() -> Result<()> {
    println!("200 × 200 sites, 300 regions, corner to corner");
    let world = World::random([200, 200], 300, 0);
    let (ground, objective) = (world.flat_ground(), world.objective());
    let problem = Problem::new(&ground, &Request::between(Pixel::new(0, 0), Pixel::new(199, 199)))?;
    for planner in Planner::ALL {
        let (began, mut first_s) = (Instant::now(), None);
        let draft = |_| _ = first_s.get_or_insert(began.elapsed().as_secs_f64());
        let (settings, progress) = (Settings::default(), Progress::default());
        let traverse =
            planner.plan_with_drafts(&problem, &objective, settings, draft, &progress)?;
        print!("{planner:>18} {:6.1} bits {:6.2} s", traverse.gain_bits, traverse.search_s);
        match first_s.zip(traverse.bound_bits) {
            Some((first_s, bound)) => {
                println!(", first route {first_s:.2} s, bound {bound:.1} bits")
            }
            None => println!(),
        }
    }
    Ok(())
}

fn in_trials(world: &World) -> Result<()> {
    const TRIALS: u64 = 30;
    println!("Simulated traverses of the reference world, units drawn from the prior: means");
    let (ground, objective) = (world.flat_ground(), world.objective());
    let likelihood = world.curves.likelihood();
    for planner in Planner::ALL {
        let (began, mut entropy_bits, mut readings) = (Instant::now(), 0.0, 0);
        for seed in 0..TRIALS {
            let problem = &Problem::new(&ground, &crossing(world, seed))?;
            let read = |pixel: Pixel, region: Label| {
                let draw = |chances: Vec<f64>, stream: u64| {
                    let mut rng = Pcg64Mcg::seed_from_u64(seed << 32 | stream);
                    WeightedIndex::new(chances).unwrap().sample(&mut rng)
                };
                let unit = draw(world.interests[&region].belief.prior().to_vec(), region.into());
                let stream = u64::from((pixel.row + 1) << 16 | pixel.col);
                Ok(Some(draw(likelihood.of_unit(unit).to_vec(), stream)))
            };
            let settings = Settings::trial(seed);
            let simulation = Simulation { planner, problem, objective: &objective, settings };
            let outcome = simulation.run(read, |_| (), &Progress::default())?;
            entropy_bits += outcome.entropy_bits;
            readings += outcome.readings;
        }
        let [bits, readings, ms] =
            [entropy_bits, readings as f64, began.elapsed().as_secs_f64() * 1e3]
                .map(|total| total / TRIALS as f64);
        println!("{planner:>18} {bits:6.2} bits left, {readings:4.1} readings, {ms:5.1} ms");
    }
    Ok(())
}

/// From a random site on the west edge to one on the east.
fn crossing(world: &World, seed: u64) -> Request {
    let (bounds, mut rng) = (world.regions.bounds(), Pcg64Mcg::seed_from_u64(seed));
    let [start, goal] =
        [0, bounds.width - 1].map(|col| Pixel::new(col, rng.random_range(bounds.rows())));
    Request::between(start, goal)
}

/// Traverses, each with its share of the best gain.
#[derive(Default)]
struct Results(Vec<(f64, Traverse)>);

impl Results {
    fn print(&self, name: &str) {
        let mean = |of: fn(&(f64, Traverse)) -> f64| {
            self.0.iter().map(of).sum::<f64>() / self.0.len() as f64
        };
        let worst = self.0.iter().map(|result| result.0).fold(f64::INFINITY, f64::min);
        let slowest_s = self.0.iter().map(|result| result.1.search_s).fold(0.0, f64::max);
        print!(
            "{name:>18} mean {:6.2}%, worst {:6.2}%, {:6.1} ms, slowest {:6.1} ms",
            100.0 * mean(|result| result.0),
            100.0 * worst,
            1e3 * mean(|result| result.1.search_s),
            1e3 * slowest_s,
        );
        match mean(|(_, traverse)| traverse.bound_bits.unwrap_or(0.0) / traverse.gain_bits) {
            0.0 => println!(),
            ratio => println!(", bound {ratio:.2} × gain"),
        }
    }
}

//! The planners' gain and processor time. Name parts to run only those:
//! `cargo bench --bench planners -- reference unseen large trials`.

#[path = "../tests/it/traverse/world.rs"]
mod world;

use std::path::{Path, PathBuf};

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
        against_longer_runs(reference.as_ref())?;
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
                let (traverse, cpu_ms) =
                    timed(|| planner.plan(&problem, &objective, settings, &Progress::default()))?;
                let share = reference.gain_bits(&traverse) / best_bits;
                results.0.push(Run { share, cpu_ms, traverse });
            }
        }
        results.print(planner.name());
    }
    Ok(())
}

fn against_longer_runs(reference: Option<&Reference>) -> Result<()> {
    println!("Generated worlds: share of what `search` finds with ten times the effort");
    if let Some(reference) = reference {
        for ratio in [1.5, 3.0] {
            let results = against_a_longer_run(|seed| redrawn(&reference.world, seed), ratio)?;
            results.print(&format!("reference, {ratio}×"));
        }
    }
    for ([cols, rows], regions, ratio) in
        [([17, 45], 28, 1.5), ([20, 50], 90, 1.5), ([12, 12], 10, 3.0), ([40, 40], 50, 1.5)]
    {
        let world = |seed| World::random([cols, rows], regions, seed);
        against_a_longer_run(world, ratio)?.print(&format!("{cols} × {rows}, {regions}, {ratio}×"));
    }
    Ok(())
}

fn against_a_longer_run(world: impl Fn(u64) -> World, ratio: f64) -> Result<Results> {
    let run = |seed| {
        let world = world(seed);
        let (ground, objective) = (world.flat_ground(), world.objective());
        let problem = Problem::new(&ground, &crossing(&world, seed))?;
        let problem = problem.with_budget(ratio * problem.least_budget())?;
        let plan =
            |settings| Planner::Search.plan(&problem, &objective, settings, &Progress::default());
        // This also works out the gain curves, which the timed run then finds ready.
        let longer = plan(Settings { effort: 10.0, ..Settings::seeded(1) })?;
        let (traverse, cpu_ms) = timed(|| plan(Settings::default()))?;
        let share = traverse.score_bits / longer.score_bits.max(traverse.score_bits);
        Ok(Run { share, cpu_ms, traverse })
    };
    (100..110).map(run).collect::<Result<_>>().map(Results)
}

/// The same beliefs about as many regions, on a new map of the same size.
fn redrawn(world: &World, seed: u64) -> World {
    let (rows, cols) = world.lattice.shape();
    let map = World::random([cols, rows], world.interests.len() as Label, seed);
    World { interests: world.interests.clone(), curves: world.curves.clone(), ..map }
}

fn on_a_large_lattice() -> Result<()> {
    println!("200 × 200 sites, 300 regions, corner to corner");
    let world = World::random([200, 200], 300, 0);
    let (ground, objective) = (world.flat_ground(), world.objective());
    let problem = Problem::new(&ground, &Request::between(Pixel::new(0, 0), Pixel::new(199, 199)))?;
    for planner in Planner::ALL {
        let (began_ms, mut first_ms) = (cpu_ms(), None);
        let draft = |_| _ = first_ms.get_or_insert(cpu_ms() - began_ms);
        let (settings, progress) = (Settings::default(), Progress::default());
        let traverse =
            planner.plan_with_drafts(&problem, &objective, settings, draft, &progress)?;
        print!("{planner:>18} {:6.1} bits {:6.0} ms", traverse.score_bits, cpu_ms() - began_ms);
        match first_ms.zip(traverse.bound_bits) {
            Some((first_ms, bound)) => {
                println!(", first route {first_ms:.0} ms, bound {bound:.1} bits")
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
        let (began_ms, mut entropy_bits, mut readings) = (cpu_ms(), 0.0, 0);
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
            [entropy_bits, readings as f64, cpu_ms() - began_ms].map(|total| total / TRIALS as f64);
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

/// The time of all this process's threads, which other work on the machine does not lengthen.
fn cpu_ms() -> f64 {
    unsafe extern "C" {
        safe fn clock() -> std::ffi::c_long;
    }
    // Windows counts milliseconds, and of the wall clock.
    clock() as f64 / if cfg!(windows) { 1.0 } else { 1e3 }
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let began_ms = cpu_ms();
    Ok((work()?, cpu_ms() - began_ms))
}

struct Run {
    traverse: Traverse,
    /// Its share of the best gain.
    share: f64,
    cpu_ms: f64,
}

#[derive(Default)]
struct Results(Vec<Run>);

impl Results {
    fn print(&self, name: &str) {
        let mean = |of: fn(&Run) -> f64| self.0.iter().map(of).sum::<f64>() / self.0.len() as f64;
        print!(
            "{name:>18} mean {:6.2}%, worst {:6.2}%, {:6.1} ms, slowest {:6.1} ms",
            100.0 * mean(|run| run.share),
            100.0 * self.0.iter().map(|run| run.share).fold(f64::INFINITY, f64::min),
            mean(|run| run.cpu_ms),
            self.0.iter().map(|run| run.cpu_ms).fold(0.0, f64::max),
        );
        match mean(|run| run.traverse.bound_bits.unwrap_or(0.0) / run.traverse.score_bits) {
            0.0 => println!(),
            ratio => println!(", bound {ratio:.2} × gain"),
        }
    }
}

//! Times t-SNE on a file of points. `benches/peers/tsne.py` runs it beside openTSNE.
//!
//! `tsne POINTS POSITIONS` reads rows of 64 `f32`, writes rows of two, and prints the seconds taken.
//! Without files it times 3,000 random points.

use std::time::Instant;
use std::{env, fs};

use ndarray::Array2;
use outcrop::novelty::tsne::Tsne;
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};

const DIMENSIONS: usize = 64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths = Vec::from_iter(env::args().skip(1).filter(|word| !word.starts_with("--")));
    let values: Vec<f32> = match paths.first() {
        Some(path) => {
            fs::read(path)?.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect()
        }
        None => {
            rand_pcg::Pcg64Mcg::seed_from_u64(1).random_iter().take(3000 * DIMENSIONS).collect()
        }
    };
    let points = Array2::from_shape_vec((values.len() / DIMENSIONS, DIMENSIONS), values)?;

    let (start, progress) = (Instant::now(), Progress::default());
    let mut tsne = Tsne::new(points.view(), Tsne::PERPLEXITY, 1, &progress)?;
    tsne.run(Tsne::ITERATIONS, |_| {}, &progress)?;
    println!("{:.3}", start.elapsed().as_secs_f64());

    if let Some(path) = paths.get(1) {
        fs::write(path, bytemuck::cast_slice(tsne.positions()))?;
    }
    Ok(())
}

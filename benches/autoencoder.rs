//! The autoencoders' speed on random tiles, which `peers/autoencoder.py` measures for PyTorch.
//! Given an image and a kind, it trains that model to the end and describes its latent space.

use std::time::Instant;

use ndarray::{Array2, Array4, ArrayViewMut3, Axis, s};
use outcrop::Result;
use outcrop::novelty::autoencoder::{Kind, LATENT, TILE_SIDE, Trainer};
use outcrop::scene::Image;
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const TILES: usize = 512;
const ROUNDS: usize = 5;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().filter(|word| !word.starts_with('-')).collect();
    match &arguments[1..] {
        [image, kind] => learning(&Image::open(image)?, kind.parse()?),
        _ => speed(),
    }
}

fn speed() -> Result<()> {
    let (mut random, progress) = (Pcg64Mcg::seed_from_u64(0), Progress::default());
    let tiles = Array4::from_shape_simple_fn((TILES, TILE_SIDE, TILE_SIDE, 3), || random.random());
    let validation = tiles.slice(s![..1, .., .., ..]);
    for kind in Kind::ALL {
        let mut trainer = Trainer::new(kind, 3, 0)?;
        let training = median(|| {
            Ok(trainer.epoch(tiles.view(), validation, &|_, _| (), &progress)?.train_tiles_per_s)
        })?;
        let encoding = median(|| {
            let started = Instant::now();
            trainer.best().encode(tiles.view(), &progress)?;
            Ok(TILES as f64 / started.elapsed().as_secs_f64())
        })?;
        println!("outcrop {}: trains {training:.0}, encodes {encoding:.0} tiles/s", kind.name());
    }
    Ok(())
}

fn median(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut rates = (0..ROUNDS).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    rates.sort_by(f64::total_cmp);
    Ok(rates[ROUNDS / 2])
}

fn learning(image: &Image, kind: Kind) -> Result<()> {
    let pixels = image.read(image.grid().bounds(), 1, &[0, 1, 2])? / 255.0;
    let tiles = |held_out: bool| {
        let all = pixels.exact_chunks((TILE_SIDE, TILE_SIDE, 3)).into_iter().enumerate();
        let part = all.filter_map(|(index, tile)| ((index % 10 == 0) == held_out).then_some(tile));
        ndarray::stack(Axis(0), &part.collect::<Vec<_>>()).expect("the image holds two tiles")
    };
    let (training, validation, progress) = (tiles(false), tiles(true), Progress::default());
    let rms = |errors: Array4<f32>| errors.pow2().mean().unwrap_or_default().sqrt();
    let colours = validation.mean_axis(Axis(1)).and_then(|lines| lines.mean_axis(Axis(1)));
    let colours = colours.expect("tiles have pixels").insert_axis(Axis(1)).insert_axis(Axis(1));
    println!("each tile's own mean colour: error {:.4}", rms(&validation - colours));
    let (mut trainer, mut epochs) = (Trainer::new(kind, 3, 0)?, 0);
    while !trainer.is_finished() {
        let epoch = trainer.epoch(training.view(), validation.view(), &mirror, &progress)?;
        eprintln!("{epoch:.4?}");
        epochs = epoch.number;
    }
    let error = rms(trainer.best().reconstruct(validation.view())? - &validation);
    let embeddings = trainer.best().encode(training.view(), &progress)?;
    let length = embeddings.pow2().sum_axis(Axis(1)).sqrt().mean().unwrap_or_default();
    let variances = principal_variances(embeddings);
    let used = variances.iter().filter(|&&variance| variance > variances[0] / 100.0).count();
    println!(
        "{}: {epochs} epochs, error {error:.4}, mean length {length:.2}, \
         {used} of {LATENT} axes above a hundredth of the largest variance",
        kind.name()
    );
    Ok(())
}

fn mirror(mut tile: ArrayViewMut3<f32>, random: &mut Pcg64Mcg) {
    let [down, across] = [(); 2].map(|()| if random.random() { 1 } else { -1 });
    let mirrored = tile.slice(s![..;down, ..;across, ..]).to_owned();
    tile.assign(&mirrored);
}

/// The largest first.
fn principal_variances(rows: Array2<f32>) -> Vec<f32> {
    let centred = &rows - rows.mean_axis(Axis(0)).expect("there are tiles");
    let covariance = centred.t().dot(&centred) / rows.nrows() as f32;
    let covariance = faer::Mat::from_fn(LATENT, LATENT, |row, column| covariance[[row, column]]);
    covariance.singular_values().expect("embeddings are finite")
}

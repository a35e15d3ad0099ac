//! The autoencoders as their callers see them: learning, repeatability, files and refusals.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::{Array4, ArrayView4, ArrayViewMut3, Axis, s};
use outcrop::Error;
use outcrop::novelty::autoencoder::{Autoencoder, Epoch, Kind, LATENT, TILE_SIDE, Trainer};
use outcrop::scene::Image;
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::shared;

/// Tiles of one colour each, with a little noise.
fn swatches(count: usize, channels: usize) -> Array4<f32> {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let colours = Array4::from_shape_simple_fn((count, 1, 1, channels), || random.random::<f32>());
    let noise = || 0.05 * random.random::<f32>();
    Array4::from_shape_simple_fn((count, TILE_SIDE, TILE_SIDE, channels), noise) + colours
}

fn relight(mut tile: ArrayViewMut3<f32>, random: &mut Pcg64Mcg) {
    tile *= random.random_range(0.95..1.05);
}

fn epoch(trainer: &mut Trainer, tiles: ArrayView4<f32>) -> Epoch {
    trainer.epoch(tiles, tiles, &relight, &Progress::default()).unwrap()
}

fn trained(kind: Kind, tiles: ArrayView4<f32>, epochs: usize) -> Autoencoder {
    let mut trainer = Trainer::new(kind, tiles.dim().3, 7).unwrap();
    for number in 1..=epochs {
        assert_eq!(epoch(&mut trainer, tiles).number, number);
    }
    trainer.best()
}

fn embed(model: &Autoencoder, tiles: ArrayView4<f32>) -> ndarray::Array2<f32> {
    model.encode(tiles, &Progress::default()).unwrap()
}

#[test]
fn each_model_learns_the_park_and_tells_its_tiles_apart() {
    let image = Image::open(shared!("data/imagery/park.jpg")).unwrap();
    let pixels = image.read(image.grid().bounds(), 2, &[0, 1, 2]).unwrap() / 255.0;
    let all: Vec<_> = pixels.exact_chunks((TILE_SIDE, TILE_SIDE, 3)).into_iter().collect();
    let all = ndarray::stack(Axis(0), &all).unwrap();
    let (training, unseen) = (all.slice(s![..;2, .., .., ..]), all.slice(s![1..;8, .., .., ..]));
    let error_of_mean = (&unseen - training.mean_axis(Axis(0)).unwrap()).pow2().mean().unwrap();
    for kind in Kind::ALL {
        let model = trained(kind, training, 10);
        let error = (model.reconstruct(unseen).unwrap() - unseen).pow2().mean().unwrap();
        assert!(error < 0.6 * error_of_mean, "{kind:?}: {error} against {error_of_mean}");
        let spreads = embed(&model, unseen).std_axis(Axis(0), 0.0);
        assert!(spreads.iter().all(|&spread| spread > 0.01), "{kind:?}: {spreads}");
    }
}

#[test]
fn the_first_epoch_leaves_the_right_moments() {
    let tiles = swatches(24, 4);
    let mut trainer = Trainer::new(Kind::Wasserstein, 4, 1).unwrap();
    let mut next = || trainer.epoch(tiles.view(), tiles.view(), &|_, _| (), &Progress::default());
    // One batch holds every tile, so the next step normalises the same weights by true moments.
    let (fixed, from_batch) = (next().unwrap().validation_loss, next().unwrap().training_loss);
    assert!((fixed / from_batch - 1.0).abs() < 1e-4, "{fixed} against {from_batch}");
}

#[test]
fn a_tile_embeds_alike_in_any_company_and_memory_order() {
    let tiles = swatches(35, 3);
    let model = trained(Kind::Variational, tiles.view(), 1);
    let all = embed(&model, tiles.view());
    assert_eq!(all.dim(), (35, LATENT));
    let mut alone = Array4::zeros((3, TILE_SIDE, TILE_SIDE, 1)).reversed_axes();
    alone.assign(&tiles.slice(s![17..18, .., .., ..]));
    assert!((embed(&model, alone.view()) - all.row(17)).iter().all(|error| error.abs() < 1e-4));
    assert_eq!(embed(&model, tiles.slice(s![..0, .., .., ..])).dim(), (0, LATENT));
}

#[test]
fn neither_threads_nor_cancellation_change_the_model() {
    let tiles = swatches(70, 3);
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for kind in Kind::ALL {
        let expected = on(1).install(|| embed(&trained(kind, tiles.view(), 1), tiles.view()));
        let found = on(5).install(|| {
            let mut trainer = Trainer::new(kind, 3, 7).unwrap();
            let (progress, seen) = (Progress::default(), AtomicUsize::new(0));
            let cancel = |tile: ArrayViewMut3<f32>, random: &mut Pcg64Mcg| {
                seen.fetch_add(1, Relaxed);
                progress.cancel();
                relight(tile, random);
            };
            let stopped = trainer.epoch(tiles.view(), tiles.view(), &cancel, &progress);
            assert_eq!((stopped, seen.into_inner()), (Err(Error::Cancelled), 35));
            assert_eq!(epoch(&mut trainer, tiles.view()).number, 1);
            embed(&trainer.best(), tiles.view())
        });
        assert_eq!(found, expected, "{kind:?}");
    }
}

#[test]
fn one_blank_tile_without_validation_is_enough() {
    let tile = Array4::from_elem((1, TILE_SIDE, TILE_SIDE, 1), 0.5);
    let none = tile.slice(s![..0, .., .., ..]);
    for kind in Kind::ALL {
        let mut trainer = Trainer::new(kind, 1, 1).unwrap();
        let mut next = || trainer.epoch(tile.view(), none, &|_, _| (), &Progress::default());
        let losses = [(); 5].map(|()| next().unwrap().validation_loss);
        assert!(losses[4] < losses[0], "{kind:?}: {losses:?}");
        assert!(embed(&trainer.best(), swatches(2, 1).view()).iter().all(|z| z.is_finite()));
    }
}

#[test]
fn resuming_goes_on_from_the_model_and_leaves_it_alone() {
    let tiles = swatches(8, 3);
    let model = trained(Kind::Spherical, tiles.view(), 10);
    let before = embed(&model, tiles.view());
    let fresh = epoch(&mut Trainer::new(Kind::Spherical, 3, 2).unwrap(), tiles.view());
    let mut trainer = Trainer::from_model(&model, 2).unwrap();
    assert!(epoch(&mut trainer, tiles.view()).training_loss < 0.5 * fresh.training_loss);
    assert_eq!(embed(&model, tiles.view()), before);
}

#[test]
fn a_saved_model_comes_back_with_its_metadata() {
    let (folder, tiles) = (tempfile::tempdir().unwrap(), swatches(3, 4));
    let path = folder.path().join("model.safetensors");
    let metadata = BTreeMap::from([("version".to_owned(), "the caller's \"own\"".to_owned())]);
    for kind in Kind::ALL {
        let model = trained(kind, tiles.view(), 1);
        model.save(&path, metadata.clone()).unwrap();
        let (loaded, found) = Autoencoder::load(&path).unwrap();
        assert_eq!((loaded.kind(), loaded.channels(), &found), (kind, 4, &metadata));
        assert_eq!(loaded.reconstruct(tiles.view()), model.reconstruct(tiles.view()));
        assert_eq!(kind.name().parse(), Ok(kind));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn damaged_and_foreign_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.safetensors");
    Trainer::new(Kind::Spherical, 3, 1).unwrap().best().save(&path, BTreeMap::new()).unwrap();
    let good = std::fs::read(&path).unwrap();
    let with = |old: &str, new: &str| {
        let at = good.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
        [&good[..at], new.as_bytes(), &good[at + old.len()..]].concat()
    };
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for (bytes, cause) in [
        (Vec::new(), "not a safetensors file"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (flipped, "checksum"),
        (with("outcrop.", "someone."), "not one of Outcrop's"),
        (with(r#"version\":1"#, r#"version\":2"#), "format 2"),
        (with(r#"channels\":3"#, r#"channels\":4"#), "encoder.0.kernel"),
        (with("sae", "xyz"), "no autoencoder"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let message = Autoencoder::load(&path).unwrap_err().to_string();
        assert!(message.contains("model.safetensors") && message.contains(cause), "{message}");
    }
}

#[test]
fn unusable_tiles_are_refused() {
    assert!(Trainer::new(Kind::Spherical, 0, 1).is_err());
    let mut trainer = Trainer::new(Kind::Spherical, 3, 1).unwrap();
    let mut holed = swatches(2, 3);
    holed[[1, 5, 5, 2]] = f32::NAN;
    for (tiles, cause) in [(swatches(2, 4), "3 channels"), (holed, "missing")] {
        let (tiles, progress) = (tiles.view(), &Progress::default());
        let training = trainer.epoch(tiles, tiles, &relight, progress).unwrap_err();
        for error in [training, trainer.best().encode(tiles, progress).unwrap_err()] {
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
    let none = swatches(0, 3);
    assert!(trainer.epoch(none.view(), none.view(), &relight, &Progress::default()).is_err());
}

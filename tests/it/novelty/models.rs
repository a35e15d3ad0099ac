use outcrop::geo::{Pixel, PixelRect};
use outcrop::novelty::autoencoder::Kind;
use outcrop::novelty::{Channels, Model, Source, Training};
use outcrop::scene::Image;
use outcrop::work::Progress;

use super::{cut, image, ripples};
use crate::scene::assert_fails;
use crate::support::shared;

#[test]
fn a_training_resumes_and_its_model_comes_back_from_a_file() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let source = Source::new(image(&folder.path().join("a.tif"), [32, 16, 3], ripples));
    let tiles = cut(&Source { area: PixelRect::of_size(8, 16), ..source.clone() });
    let mut training = Training::new(&tiles, Kind::Spherical, 0).unwrap();
    // Thirteen rows of five: the last six are held out, and 18 others share pixels with them.
    assert_eq!(training.tile_counts(), [41, 6]);

    let stopped = Progress::default();
    stopped.cancel();
    assert!(training.epoch(&stopped).is_err() && training.time_left(2).is_none());
    training.epoch(&progress).unwrap();
    assert!(!training.time_left(2).unwrap().is_zero() && training.is_finished(1));

    let path = folder.path().join("model.safetensors");
    training.model().save(&path).unwrap();
    let loaded = Model::load(&path).unwrap();
    let [before, after] =
        [training.model(), &loaded].map(|it| it.embed(&tiles, &progress).unwrap());
    assert_eq!((loaded.kind(), before.points()), (Kind::Spherical, after.points()));
    assert_eq!(loaded.reconstructions(&tiles, &[3]).unwrap()[0][1].len(), 64 * 64 * 3);

    let others = cut(&Source { channels: Channels::Components, ..source });
    assert_fails(loaded.embed(&others, &progress), &["trained on colour", "principal components"]);
}

/// A piece of the dunes with a survey target is embedded in its own light and in others.
#[test]
fn a_change_of_lighting_alone_does_not_make_a_tile_novel() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let dunes = Image::open(shared!("data/imagery/dunes.jpg")).unwrap();
    let piece =
        dunes.read(PixelRect { col: 1700, row: 100, width: 448, height: 384 }, 1, &[0, 1, 2]);
    let piece = piece.unwrap();
    let lit = |name: &str, light: &dyn Fn(f32, usize) -> f32| {
        let value = |col: u32, row: u32, band: usize| {
            (piece[[row as usize, col as usize, band]] * light(col as f32 / 448.0, band)).round()
        };
        cut(&Source::new(image(&folder.path().join(name), [448, 384, 3], value)))
    };
    let tiles = lit("plain.tif", &|_, _| 1.0);
    let mut training = Training::new(&tiles, Kind::Wasserstein, 0).unwrap();
    training.epoch(&progress).unwrap();
    let plain = training.model().embed(&tiles, &progress).unwrap();

    let usable = tiles.tiling().usable();
    let median =
        |mut values: Vec<f32>| *values.select_nth_unstable_by(usable.len() / 2, f32::total_cmp).1;
    let start = tiles.tiling().nearest(Pixel::new(400, 350));
    let ordinary = median(usable.iter().map(|&tile| plain.distance(tile, start)).collect());
    let target = plain.distance(tiles.tiling().nearest(Pixel::new(255, 145)), start);
    assert!(target > 2.0 * ordinary, "{target} against {ordinary}");

    for (relit, share) in [
        (lit("cloud.tif", &|_, _| 0.4), 0.1),
        (lit("noon.tif", &|_, _| 1.8), 0.1),
        (lit("fading.tif", &|across, _| 1.0 - 0.3 * across), 0.5),
        (lit("warm.tif", &|_, band| [1.03, 1.0, 0.97][band]), 0.5),
    ] {
        let moves = &training.model().embed(&relit, &progress).unwrap().points() - &plain.points();
        let moved = median(moves.rows().into_iter().map(|row| row.dot(&row).sqrt()).collect());
        assert!(moved < share * ordinary, "{moved} against {ordinary}");
    }
}

use ndarray::{Array4, Axis, s};
use outcrop::geo::{Grid, Pixel, PixelRect};
use outcrop::novelty::{Channels, Layout, Scaling, Source, State, TileSize, Tiles};
use outcrop::raster::Span;
use outcrop::scene::{Image, Terrain};
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{cut, image, ripples};
use crate::scene::{assert_fails, grid_in};
use crate::support::shared;

fn layout(grid: &Grid, size: TileSize) -> outcrop::Result<Layout> {
    Layout::new(grid, grid.bounds(), size)
}

#[test]
fn sizes_come_in_metres_and_small_scenes_overlap() {
    let large =
        layout(&grid_in("EPSG:32611", [5e5, 4e6], 0.5, [4000, 2250]), TileSize::Metres(32.0));
    let large = large.unwrap();
    assert_eq!((large.side_px(), large.count(), large.overlaps()), ([64, 64], 2170, false));

    let small = layout(&Grid::plain(614, 750), TileSize::Automatic).unwrap();
    assert_eq!((small.side_px(), small.shape(), small.overlaps()), ([64, 64], [35, 43], true));
    let huge = layout(&Grid::plain(100_000, 50_000), TileSize::Automatic).unwrap();
    assert!((9000..=10_000).contains(&huge.count()));
}

#[test]
fn impossible_sizes_are_refused() {
    let grid = Grid::plain(20_000, 10_000);
    assert_fails(layout(&grid, TileSize::Pixels(64)), &["48672 tiles", "40000"]);
    assert_fails(layout(&grid, TileSize::Pixels(0)), &["too small"]);
    assert_fails(layout(&grid, TileSize::Pixels(10_001)), &["exceeds the study area"]);
    assert_fails(layout(&grid, TileSize::Metres(f64::NAN)), &["above 0 m"]);
    assert_fails(layout(&grid, TileSize::Metres(5.0)), &["pixel size"]);
}

#[test]
fn windows_lie_in_the_area_and_cells_lead_back_to_their_tile() {
    let (grid, rng) = (Grid::plain(3000, 3000), &mut Pcg64Mcg::seed_from_u64(0));
    for _ in 0..50 {
        let [col, row, width, height] = [(); 4].map(|()| rng.random_range(100..1500));
        let area = PixelRect { col, row, width, height };
        let layout = Layout::new(&grid, area, TileSize::Pixels(rng.random_range(8..100))).unwrap();
        for tile in 0..layout.count() {
            assert_eq!(layout.window(tile).intersection(area), Some(layout.window(tile)));
            assert_eq!(layout.at(layout.centre(tile)), Some(tile));
        }
        assert_eq!(layout.cells().area(), layout.cell(0).area() * layout.count() as u64);
    }
}

#[test]
fn fill_is_frontier_and_paint_is_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let with_fill = |col, row, band| if col < 100 { f32::NAN } else { ripples(col, row, band) };
    let mut source = Source::new(image(&folder.path().join("a.tif"), [320, 256, 3], with_fill));
    source.skipped.paint((200..256).map(|row| (Span { row, cols: 0..320 }, 1)), |new, _| new);
    let tiles = cut(&source);
    let layout = tiles.tiling().layout();
    for (tile, state) in tiles.tiling().states().iter().enumerate() {
        let window = layout.window(tile);
        let painted = window.rows().filter(|row| *row >= 200).count();
        let whole = window.cols().filter(|col| *col >= 100).count() * (64 - painted);
        let expected = match (painted, whole) {
            (17.., _) => State::Skipped,
            (_, ..3072) => State::Frontier,
            _ => State::Usable,
        };
        assert_eq!(
            (*state, tiles.thumbnail(tile).is_some()),
            (expected, expected == State::Usable)
        );
    }
    assert!(inputs(&tiles, &Scaling::fit(&tiles)).iter().all(|value| (0.0..=1.0).contains(value)));

    source.area = PixelRect::of_size(100, 256);
    assert_fails(Tiles::cut(&source, &Progress::default()), &["a.tif", "no tile"]);
}

#[test]
fn any_tile_size_shows_the_same_ground() {
    let folder = tempfile::tempdir().unwrap();
    let thumbnails = [32, 64, 100, 300].map(|side| {
        let slope = |col, row, band| 1.0 + ([col, row, 0][band] as f32 + 0.5) / side as f32;
        let image = image(&folder.path().join(format!("{side}.tif")), [side, side, 3], slope);
        cut(&Source { size: TileSize::Pixels(side), ..Source::new(image) }).thumbnail(0).unwrap()
    });
    for thumbnail in thumbnails {
        for (index, pixel) in thumbnail.chunks(3).enumerate() {
            let expected = [index % 64 * 4, index / 64 * 4, 0];
            let near = pixel.iter().zip(expected).all(|(&a, b)| usize::from(a).abs_diff(b) <= 7);
            assert!(near, "{pixel:?} is not {expected:?}");
        }
    }
}

fn inputs(tiles: &Tiles, scaling: &Scaling) -> Array4<f32> {
    tiles.inputs(tiles.tiling().usable(), scaling).unwrap()
}

/// The right half of the scene repeats the left, at a third of the light and 500 m higher.
#[test]
fn shade_and_altitude_do_not_reach_the_network() {
    let folder = tempfile::tempdir().unwrap();
    let lit = |col, row, band| ripples(col, row, band) / if col < 128 { 1.0 } else { 3.0 };
    let scene = image(&folder.path().join("scene.tif"), [256, 256, 6], lit);
    let heights = |col, row, _| ripples(row, col, 0) + if col < 128 { 0.0 } else { 500.0 };
    let heights = image(&folder.path().join("heights.tif"), [256, 256, 1], heights);
    let terrain = Some(Terrain::open(heights.path(), scene.grid()).unwrap());
    for channels in Channels::ALL {
        let tiles =
            cut(&Source { channels, terrain: terrain.clone(), ..Source::new(scene.clone()) });
        let pair = [32, 160].map(|col| tiles.tiling().nearest(Pixel::new(col, 32)));
        let pair = tiles.inputs(&pair, &Scaling::fit(&tiles)).unwrap();
        let gaps = (&pair.slice(s![0, .., .., ..]) - &pair.slice(s![1, .., .., ..])).abs();
        let contrast = pair.index_axis(Axis(3), 0).std(0.0);
        let gap = gaps.fold(0.0, |a, &b| b.max(a));
        assert!(gap < 0.01 && gap < contrast / 10.0, "{channels}: {gap} against {contrast}");
    }
    let source = Source { channels: Channels::ColourAndHeight, ..Source::new(scene) };
    assert_fails(Tiles::cut(&source, &Progress::default()), &["scene.tif", "no heights"]);
}

#[test]
fn a_real_cube_is_cut_by_its_components() {
    let tiles = cut(&Source::new(Image::open(shared!("data/jasper-ridge/scene.hdr")).unwrap()));
    assert_eq!((tiles.channels(), tiles.tiling().usable().len()), (Channels::Components, 361));
    let inputs = inputs(&tiles, &Scaling::fit(&tiles));
    for channel in inputs.axis_iter(Axis(3)) {
        assert!((channel.mean().unwrap() - 0.5).abs() < 0.05 && channel.std(0.0) > 0.1);
    }
}

use std::path::Path;
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use ndarray::{Array2, Array3, Axis, s};
use outcrop::Error;
use outcrop::geo::{Pixel, PixelRect};
use outcrop::raster::{Label, Labels};
use outcrop::scene::{ClassMap, Image};
use outcrop::spectra::{Classifier, Pca, Split, Trained, unit_minerals};
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tempfile::TempDir;

use crate::support::{assert_near, shared};

pub fn pixels(area: PixelRect) -> impl Iterator<Item = Pixel> {
    iproduct!(area.rows(), area.cols()).map(|(row, col)| Pixel::new(col, row))
}

fn is_site(pixel: Pixel) -> bool {
    pixel.col.is_multiple_of(12) && pixel.row.is_multiple_of(12)
}

fn labels(width: usize, height: usize, mut label: impl FnMut(usize, usize) -> Label) -> Labels {
    Labels::from_array(Array2::from_shape_fn((height, width), |(row, col)| label(col, row)).view())
}

fn read_labels(path: &Path, image: &Image) -> Labels {
    ClassMap::read(path, image.grid(), &Progress::default()).unwrap().labels
}

/// Trains on every mineral that the map has.
pub fn train(image: &Image, minerals: &Labels, regions: &Labels, seed: u64) -> Trained {
    let (area, progress) = (minerals.bounds(), Progress::default());
    let pca = Arc::new(Pca::fit(image, area, &progress).unwrap());
    let split = Split::draw(minerals, regions, area, is_site, seed);
    let numbers = minerals.counts(area).into_keys().collect_vec();
    Classifier::train(image, pca, &split, &numbers, &progress).unwrap()
}

/// An ENVI image of band × row × column, in which -9999 is fill.
fn write_image(cube: &Array3<f32>, more_header: &str) -> (TempDir, Image) {
    let folder = tempfile::tempdir().unwrap();
    let (bands, lines, samples) = cube.dim();
    let header = format!(
        "ENVI\nsamples = {samples}\nlines = {lines}\nbands = {bands}\ndata type = 4\n\
         interleave = bsq\nbyte order = 0\ndata ignore value = -9999\n{more_header}\n"
    );
    let bytes = cube.iter().flat_map(|value| value.to_le_bytes()).collect_vec();
    std::fs::write(folder.path().join("cube.img"), bytes).unwrap();
    std::fs::write(folder.path().join("cube.hdr"), header).unwrap();
    let image = Image::open(folder.path().join("cube.hdr")).unwrap();
    (folder, image)
}

#[test]
fn cuprite_is_classified_as_well_as_its_nine_bands_allow() {
    let folder = shared!("data/cuprite");
    let image = Image::open(folder.join("scene.hdr")).unwrap();
    let minerals = read_labels(&folder.join("minerals.hdr"), &image);
    let regions = read_labels(&folder.join("units.hdr"), &image).connected_areas().unwrap();
    for seed in 0..5 {
        let Trained { classifier, confusion, accuracy, .. } =
            train(&image, &minerals, &regions, seed);
        println!("Cuprite, seed {seed}: {accuracy:.4}");
        assert!(accuracy >= 0.36);
        assert_eq!(classifier.pca().dimensions(), 9);
        assert!(confusion.iter().all(|&p| p > 0.0));
        confusion.outer_iter().for_each(|row| assert_near(row.sum(), 1.0, 1e-12));
    }
}

fn jasper_ridge(folder: &Path, seed: u64) -> (Image, Trained) {
    let image = Image::open(folder.join("scene.hdr")).unwrap();
    let classes = read_labels(&folder.join("classes.hdr"), &image);
    let trained = train(&image, &classes, &Labels::new(100, 100), seed);
    (image, trained)
}

#[test]
fn jasper_ridge_is_classified_well() {
    let folder = shared!("data/jasper-ridge");
    for seed in 0..5 {
        let accuracy = jasper_ridge(&folder, seed).1.accuracy;
        println!("Jasper Ridge, seed {seed}: {accuracy:.4}");
        assert!(accuracy >= 0.9);
    }
}

#[test]
fn the_map_agrees_with_single_readings_and_can_be_cancelled() {
    let (image, Trained { classifier, .. }) = jasper_ridge(&shared!("data/jasper-ridge"), 0);
    let (area, progress) = (PixelRect::spanning(7..90, 11..70), Progress::default());
    let map = classifier.map(&image, area, &progress).unwrap();
    let cube = image.read(map.bounds(), 1, &(0..image.bands().len()).collect_vec()).unwrap();
    for pixel in pixels(map.bounds()) {
        let spectrum = cube.slice(s![pixel.row as usize, pixel.col as usize, ..]).to_vec();
        let reading = area.contains(pixel).then(|| classifier.classify(&spectrum).unwrap());
        assert_eq!(map.get(pixel), reading.map_or(0, |index| classifier.minerals()[index]));
    }
    assert_eq!(progress.fraction(), Some(1.0));
    progress.cancel();
    assert_eq!(classifier.map(&image, area, &progress), Err(Error::Cancelled));
}

#[test]
fn every_layout_of_sixteen_bits_maps_as_its_single_pixels_read() {
    const FILL: u16 = 30_000;
    const BAD: [usize; 3] = [0, 18, 19];
    let mut rng = Pcg64Mcg::seed_from_u64(5);
    let class = |col: usize, row: usize| (col / 20 + row / 15) % 3;
    let minerals = labels(75, 45, |col, row| class(col, row) as Label + 1);
    let cube = Array3::from_shape_fn((45, 75, 42), |(row, col, band)| match (row, col, band) {
        (3, 5, 7) | (4, 60.., _) => FILL,
        (7, 40, _) => 0,
        // Beyond the sums of 32 bits, and for one layout beyond 15 bits.
        (9, 33, 1..) => 32_767,
        (11, 2, 30) => 40_000,
        _ => 2000 + (band * (class(col, row) + 2) % 7 * 30) as u16 + rng.random_range(0..400),
    });
    let list = |of: fn(usize) -> usize| (0..42).map(of).join(",");
    let (good, offsets) = (list(|band| usize::from(!BAD.contains(&band))), list(|band| band % 3));
    let layouts = [("bip", [0, 1, 2]), ("bil", [0, 2, 1]), ("bsq", [2, 0, 1])];
    for ((interleave, axes), (kind, order)) in iproduct!(layouts, [(2, 0), (2, 1), (12, 0)]) {
        let folder = tempfile::tempdir().unwrap();
        let bytes = |value: &u16| [value.to_le_bytes(), value.to_be_bytes()][order];
        let data = cube.view().permuted_axes(axes).iter().flat_map(bytes).collect_vec();
        let header = format!(
            "ENVI\nsamples = 75\nlines = 45\nbands = 42\ndata type = {kind}\nbyte order = {order}\n\
             interleave = {interleave}\ndata ignore value = {FILL}\nbbl = {{{good}}}\n\
             data offset values = {{{offsets}}}\nreflectance scale factor = 1000"
        );
        std::fs::write(folder.path().join("cube.img"), data).unwrap();
        std::fs::write(folder.path().join("cube.hdr"), header).unwrap();
        let image = Image::open(folder.path().join("cube.hdr")).unwrap();
        let Trained { classifier, .. } = train(&image, &minerals, &Labels::new(75, 45), 0);

        let area = PixelRect::spanning(1..75, 2..45);
        let map = classifier.map(&image, area, &Progress::default()).unwrap();
        for pixel in pixels(area) {
            let reading = classifier.classify(&image.spectrum(pixel).unwrap());
            assert_eq!(map.get(pixel), reading.map_or(0, |index| index as Label + 1), "{pixel}");
        }
        assert_eq!(map.counts(area).values().sum::<u64>(), area.area() - 17);
        let right = pixels(area).filter(|&pixel| map.get(pixel) == minerals.get(pixel)).count();
        assert!(right as f64 > 0.85 * area.area() as f64, "{right}");
    }
}

#[test]
fn training_is_the_same_on_any_number_of_threads() {
    let folder = shared!("data/jasper-ridge");
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| jasper_ridge(&folder, 3).1)
    });
    assert_eq!(one, five);
}

#[test]
fn components_follow_the_axes_that_the_data_were_made_on() {
    // Bands 0 to 2 span a plane. Band 3 is flagged, 4 is constant, 5 is fill, and so is row 0.
    let long = |col: usize| (col as f32 - 19.5) / 4.0;
    let short = |row: usize| (row as f32 - 15.5) / 16.0;
    let cube = Array3::from_shape_fn((6, 31, 40), |(band, row, col)| match band {
        _ if row == 0 => -9999.0,
        0 => 5.0 - 0.6 * long(col),
        1 => 7.0 + 0.8 * long(col),
        2 => 3.0 + short(row),
        3 => (row * col % 17) as f32 * 100.0,
        4 => 2.0,
        _ => -9999.0,
    });
    let (_folder, image) = write_image(&cube, "bbl = {1, 1, 1, 0, 1, 1}");
    let area = PixelRect::of_size(40, 31);
    let pca = Pca::fit(&image, area, &Progress::default()).unwrap();
    assert_eq!((pca.bands(), pca.dimensions()), (&[0, 1, 2][..], 2));

    let scores = pca.read(&image, area, 3).unwrap();
    assert_eq!(scores.dim(), (11, 14, 3));
    assert!(scores.slice(s![0, .., ..2]).iter().all(|score| score.is_nan()));
    for ((row, col, component), &score) in scores.slice(s![1.., .., ..]).indexed_iter() {
        let expected = [long(3 * col), short(3 * row + 3), 0.0][component];
        assert_near(score.into(), expected.into(), 1e-4);
    }

    for blank in [PixelRect::of_size(40, 1), PixelRect::spanning(3..4, 3..4)] {
        let error = Pca::fit(&image, blank, &Progress::default()).unwrap_err();
        assert!(error.to_string().contains("fill"));
    }
}

#[test]
fn classes_with_fewer_pixels_than_dimensions_still_work() {
    let mut rng = Pcg64Mcg::seed_from_u64(4);
    let minerals = labels(40, 40, |col, row| match (row, col) {
        (1, 0) => 3,
        (2, 0..3) => 4,
        (3, 0..20) => 5,
        _ => 1 + Label::from(col >= 20),
    });
    let mut cube = Array3::from_shape_fn((30, 40, 40), |(band, row, col)| {
        let is_marked = band == usize::from(minerals.get(Pixel::new(col as u32, row as u32)));
        f32::from(is_marked) + rng.random_range(0.0..0.05)
    });
    cube.index_axis_mut(Axis(1), 39).fill(-9999.0);
    let (_folder, image) = write_image(&cube, "");
    let (area, progress) = (minerals.bounds(), Progress::default());
    let pca = Arc::new(Pca::fit(&image, area, &progress).unwrap());
    let split = Split::draw(&minerals, &Labels::new(40, 40), area, is_site, 0);
    let train = |numbers| Classifier::train(&image, pca.clone(), &split, numbers, &progress);

    let Trained { classifier, confusion, accuracy, .. } = train(&[9, 5, 4, 3, 2, 1]).unwrap();
    assert_eq!(accuracy, 1.0);
    let mut expected = minerals.read(area, 1);
    expected.row_mut(39).fill(0);
    assert_eq!(classifier.map(&image, area, &progress).unwrap().read(area, 1), expected);
    for unvalidated in [0, 3] {
        confusion.row(unvalidated).for_each(|&p| assert_near(p, 1.0 / 6.0, 1e-12));
    }
    assert_eq!(classifier.classify(&[f32::NAN; 30]), None);
    assert_eq!(classifier.classify(&[0.0; 3]), None);
    assert!(train(&[9]).unwrap_err().to_string().contains("nothing to train on"));
}

#[test]
fn a_split_keeps_to_its_limits() {
    let mut rng = Pcg64Mcg::seed_from_u64(5);
    for seed in 0..12 {
        let (width, height) = (rng.random_range(20..200), rng.random_range(20..200));
        // Each mineral is half as common as the one before.
        let minerals = labels(width, height, |_, _| rng.random::<u16>().leading_zeros() as Label);
        let regions = labels(width, height, |col, row| (col * row).isqrt() as Label / 40);
        let area = PixelRect::spanning(3..width as u32, 0..height as u32 - 2);
        let split = Split::draw(&minerals, &regions, area, is_site, seed);

        let taken = pixels(minerals.bounds()).filter(|&pixel| split.contains(pixel)).collect_vec();
        assert!(taken.iter().all(|&pixel| area.contains(pixel) && !is_site(pixel)));
        let sizes = pixels(area).counts_by(|pixel| regions.get(pixel));
        for (region, count) in taken.iter().counts_by(|&pixel| regions.get(pixel)) {
            assert!(count <= sizes[&region] / 2);
        }
        let available = pixels(area).filter(|&p| !is_site(p)).counts_by(|p| minerals.get(p));
        for (mineral, available) in available.into_iter().filter(|(mineral, _)| *mineral != 0) {
            let (training, validation) = (split.training(mineral), split.validation(mineral));
            assert!((1..=1000).contains(&training.len()));
            assert!(training.len() - validation.len() <= 1);
            let both = [training, validation].concat();
            assert!(both.len() >= (available / 3).min(1900), "mineral {mineral} is starved");
            assert!(both.iter().all_unique());
            assert!(both.iter().all(|&p| minerals.get(p) == mineral && split.contains(p)));
        }
    }
}

#[test]
fn a_split_changes_little_with_an_edit_and_much_with_the_seed() {
    let minerals = labels(200, 200, |col, row| 1 + ((col + row) % 3) as Label);
    let training = |border: usize, seed: u64| {
        let regions = labels(200, 200, |col, _| Label::from(col < border));
        Split::draw(&minerals, &regions, minerals.bounds(), is_site, seed).training(1).to_vec()
    };
    let before = training(10, 0);
    let kept = |after: Vec<Pixel>| after.iter().filter(|pixel| before.contains(pixel)).count();
    assert!(kept(training(14, 0)) > 980);
    assert!(kept(training(10, 1)) < 150);
}

#[test]
fn shares_of_minerals_are_not_biased_by_the_balanced_draw() {
    // Mineral 2 is 5% of unit 7 and half of unit 8, yet it gets as many training pixels as 1.
    let units = labels(300, 200, |col, _| if col < 280 { 7 } else { 8 });
    let minerals =
        labels(300, 200, |col, row| 1 + Label::from(row < if col < 280 { 10 } else { 100 }));
    for regions in [units.clone(), Labels::new(300, 200)] {
        let split = Split::draw(&minerals, &regions, units.bounds(), is_site, 0);
        let table = unit_minerals(&units, &[8, 7, 6], &minerals, &[2, 1, 3], &split);
        let expected = [0.5, 0.5, 0.0, 0.05, 0.95, 0.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0];
        for (&found, expected) in table.iter().zip_eq(expected) {
            assert!(found > 0.0);
            assert_near(found, expected, 0.03);
        }
    }
}

//! ENVI files built byte by byte.

use std::fs;
use std::path::PathBuf;

use itertools::iproduct;
use ndarray::{Array3, Axis, s};
use outcrop::geo::{Pixel, PixelRect};
use outcrop::scene::Image;
use outcrop::work::Progress;
use tempfile::{TempDir, tempdir};

use super::{assert_fails, read_all};

fn write(folder: &TempDir, header: impl AsRef<[u8]>, data: &[u8]) -> PathBuf {
    fs::write(folder.path().join("cube.img"), data).unwrap();
    fs::write(folder.path().join("cube.hdr"), header).unwrap();
    folder.path().join("cube.hdr")
}

fn open_floats(folder: &TempDir, cube: &Array3<f32>, fields: &str) -> Image {
    let (lines, samples, bands) = cube.dim();
    let header = format!(
        "ENVI\nsamples={samples}\nlines={lines}\nbands={bands}\ndata type=4\ninterleave=bip\n{fields}"
    );
    let data = Vec::from_iter(cube.iter().flat_map(|value| value.to_le_bytes()));
    Image::open(write(folder, header, &data)).unwrap()
}

#[test]
fn every_interleave_byte_order_and_offset_reads_alike() {
    let folder = tempdir().unwrap();
    // Wide enough that some reads skip between lines and some run through them.
    let cube = Array3::from_shape_fn((23, 1500, 11), |(r, c, b)| (r * 1009 + c * 5 + b + 1) as i16);
    let interleaves = [("bip", [0, 1, 2]), ("bil", [0, 2, 1]), ("bsq", [2, 0, 1])];
    for ((interleave, axes), order, offset) in iproduct!(interleaves, [0, 1], [0, 37]) {
        let bytes = |value: &i16| [value.to_le_bytes(), value.to_be_bytes()][order];
        let mut data = vec![0xff; offset];
        data.extend(cube.view().permuted_axes(axes).iter().flat_map(bytes));
        let header = format!(
            "ENVI\nsamples = 1500\nlines = 23\nbands = 11\ndata type = 2\n\
             interleave = {interleave}\nbyte order = {order}\nheader offset = {offset}\n"
        );
        let image = Image::open(write(&folder, header, &data)).unwrap();
        assert_eq!(read_all(&image), cube.mapv(f32::from));
        let band = image.read(image.grid().bounds(), 1, &[3]).unwrap();
        assert_eq!(band, cube.select(Axis(2), &[3]).mapv(f32::from));
        let part = image.read(PixelRect::spanning(7..50, 2..23), 4, &[4, 0, 4]).unwrap();
        let expected = cube.slice(s![2..23;4, 7..50;4, ..]).select(Axis(2), &[4, 0, 4]);
        assert_eq!(part, expected.mapv(f32::from));
        let pixels = [(1499, 0), (3, 2), (4, 2), (4, 2), (1200, 2), (0, 22)];
        let bands = [10, 0, 1, 2, 3, 7];
        let picked = image.pick(&pixels.map(|(col, row)| Pixel::new(col, row)), &bands).unwrap();
        for ((pixel, band), &value) in picked.indexed_iter() {
            let (col, row) = pixels[pixel];
            assert_eq!(value, f32::from(cube[[row as usize, col as usize, bands[band]]]));
        }
    }
}

#[test]
fn frame_offsets_are_skipped_in_every_interleave() {
    let folder = tempdir().unwrap();
    let cube = Array3::from_shape_fn((3, 40, 9), |(r, c, b)| (r * 1000 + c * 10 + b + 1) as i16);
    let padded = |[before, after]: [usize; 2], bytes: Vec<u8>| {
        [vec![99; before], bytes, vec![99; after]].concat()
    };
    let interleaves = [("bip", [0, 1, 2]), ("bil", [0, 2, 1]), ("bsq", [2, 0, 1])];
    let cases = interleaves.map(|(name, axes)| (name, axes, [3, 1], [4, 6], "{3, 1}", "{4, 6}"));
    // GDAL pads the lines of BSQ with the major offsets.
    let as_gdal = ("bsq", [2, 0, 1], [4, 0], [0, 0], "{0, 0}", "{4, 0}");
    for (interleave, axes, minor, major, minor_text, major_text) in
        cases.into_iter().chain([as_gdal])
    {
        let stored = cube.view().permuted_axes(axes);
        let data = Vec::from_iter(stored.outer_iter().flat_map(|frame| {
            let lines = frame.outer_iter().flat_map(|line| {
                padded(minor, line.iter().flat_map(|value| value.to_le_bytes()).collect())
            });
            padded(major, lines.collect())
        }));
        let header = format!(
            "ENVI\nsamples = 40\nlines = 3\nbands = 9\ndata type = 2\ninterleave = {interleave}\n\
             minor frame offsets = {minor_text}\nmajor frame offsets = {major_text}"
        );
        let image = Image::open(write(&folder, header, &data)).unwrap();
        assert_eq!(read_all(&image), cube.mapv(f32::from), "{interleave}");
        assert_eq!(image.pick(&[Pixel::new(39, 2)], &[8]).unwrap()[[0, 0]], 2399.0);
        let missing = image.no_data(image.grid().bounds(), &Progress::default()).unwrap();
        assert!(missing.is_empty());
    }
}

#[test]
fn reflectance_gains_and_a_fill_for_each_band_are_used() {
    let fields = "data gain values = {7, 7}\ndata reflectance gain values = {0.5, 0.25}\n\
                  data reflectance offset values = {0, 1}\ndata ignore value = {2, 4}";
    let cube = ndarray::array![[[2.0, 2.0], [4.0, 4.0]]];
    let values = read_all(&open_floats(&tempdir().unwrap(), &cube, fields));
    assert_eq!(itertools::join(values, " "), "NaN 1.5 2 NaN");
}

#[test]
fn a_margin_that_differs_by_band_is_fill_where_bands_measure_light() {
    let folder = tempdir().unwrap();
    let cube = Array3::from_shape_fn((4, 70, 12), |(_, col, band)| match (col, band) {
        (_, 0 | 1) => 0.0,
        (..3, _) => -0.9999 * (1.0 + band as f32 / 100.0),
        // Dark water, with noise below zero.
        (3, 6..) => -0.002,
        _ => 0.3,
    });
    let wavelengths =
        format!("wavelength = {{{}}}", itertools::join((400..).step_by(70).take(12), ","));
    // Without wavelengths the bands may be principal components, which are often all negative.
    for (fields, margin) in [(wavelengths.as_str(), 3), ("", 0)] {
        let image = open_floats(&folder, &cube, fields);
        let bounds = image.grid().bounds();
        let missing = image.no_data(bounds, &Progress::default()).unwrap().read(bounds, 1);
        assert!(missing.indexed_iter().all(|((_, col), &label)| (label == 1) == (col < margin)));
        let band = image.read(bounds, 1, &[8]).unwrap();
        assert!(band.indexed_iter().all(|((_, col, _), value)| value.is_nan() == (col < margin)));
    }
}

#[test]
fn a_library_is_named_as_one_by_either_of_its_files() {
    let folder = tempdir().unwrap();
    let header = "ENVI\nsamples = 2\nlines = 1\ndata type = 1\nfile type = ENVI Spectral Library";
    fs::write(folder.path().join("minerals.hdr"), header).unwrap();
    fs::write(folder.path().join("minerals.sli"), [1, 2]).unwrap();
    for name in ["minerals.hdr", "minerals.sli"] {
        assert_fails(Image::open(folder.path().join(name)), &["is a spectral library"]);
    }
}

#[test]
fn an_untidy_header_reads_like_a_tidy_one() {
    let folder = tempdir().unwrap();
    let header = b"envi\r\n; lines = {9\r\n  Samples= 1 ; across\r\nLINES\t=1\r\nBands = 3\r\n\r\n\
        Data  Type = 1\r\nInterleave = BIP\r\nWavelength Units = \xb5m\r\nwavelength = {\r\n0.5,\r\n\
        ; the next is noisy\r\n 1.5 , 2.25,\r\n}\r\nbbl = {1.0, 0.0, 1.0}\r\n\
        data gain values = {0.5, 2, 1}\r\ndata offset values = {0, 1, 0}\r\n\
        Map Info = {UTM, 1, 1, 318000, 4160000,\r\n 20, 30, 11, North, WGS-84}";
    let image = Image::open(write(&folder, header, &[10, 20, 30])).unwrap();
    let bands = image.bands().iter().map(|band| (band.wavelength_nm.unwrap(), band.flagged_bad));
    assert_eq!(Vec::from_iter(bands), [(500.0, false), (1500.0, true), (2250.0, false)]);
    assert_eq!(image.nearest_band(1500.0), Some(2));
    assert_eq!(image.spectrum(Pixel::new(0, 0)).unwrap(), [5.0, 41.0, 30.0]);
    assert_eq!(image.grid().map_position([1.0, 1.0]), Some([318_020.0, 4_159_970.0]));
    assert_fails(image.spectrum(Pixel::new(1, 0)), &["1,0", "outside"]);
}

#[test]
fn broken_files_name_the_cause() {
    let folder = tempdir().unwrap();
    for (fields, cause) in [
        ("samples=10\nlines=10\ndata type=2", "need 200 bytes, and it has 100"),
        ("samples=10\nlines=10\ndata type=1\nheader offset=1", "truncated"),
        ("samples=2000000000\nlines=2000000000\ndata type=1", "claims 2000000000 × 2000000000"),
        ("samples=0\nlines=10\ndata type=1", "claims 0 × 10"),
        ("samples=-3\nlines=10\ndata type=1", "\"samples\" holds \"-3\""),
        ("samples=10\ndata type=1", "lacks \"lines\""),
        ("samples=1\nlines=1\ndata type=6", "data type 6"),
        ("samples=1\nlines=1\ndata type=1\nwavelength={1,2}", "2 values for 1 bands"),
        ("samples=1\nlines=1\ndata type=1\nwavelength={1,", "no closing brace"),
        ("samples=10\nlines=10\ndata type=1\ndata ignore value=7", "only fill"),
    ] {
        let path = write(&folder, format!("ENVI\n{fields}"), &[7; 100]);
        assert_fails(Image::open(path), &["cube.hdr", cause]);
    }
    fs::remove_file(folder.path().join("cube.img")).unwrap();
    assert_fails(Image::open(folder.path().join("cube.hdr")), &["data file is missing"]);
}

#[test]
fn a_file_that_shrinks_while_open_gives_an_error() {
    let folder = tempdir().unwrap();
    let image = open_floats(&folder, &Array3::from_elem((50, 40, 3), 1.0), "");
    fs::write(folder.path().join("cube.img"), [1; 100]).unwrap();
    assert_fails(image.no_data(image.grid().bounds(), &Progress::default()), &["truncated"]);
    assert_fails(image.pick(&[Pixel::new(5, 5)], &[0]), &["cube.hdr", "truncated"]);
}

#[test]
fn fill_is_masked_and_kept_out_of_samples() {
    let (folder, progress) = (tempdir().unwrap(), Progress::default());
    let fills = [-1.2300001e34, -9999.0, -999.0, 65535.0, -0.005, 0.0, f32::NAN];
    let cube = Array3::from_shape_fn((70, 40, 12), |(row, col, band)| match band {
        _ if col < 28 => fills[row % fills.len()],
        0 => 0.0,
        _ => (row + band) as f32,
    });
    let image = open_floats(&folder, &cube, "data ignore value = -1.23e34");
    let bounds = image.grid().bounds();

    let margin = PixelRect::spanning(0..28, 0..70);
    let missing = image.no_data(bounds, &progress).unwrap();
    assert_eq!(missing.counts(bounds), [(1, margin.area())].into());
    assert_eq!(missing.counts(margin), missing.counts(bounds));
    // A band that is truly zero is not a margin.
    let dark = image.read(bounds, 1, &[0]).unwrap();
    assert!(dark.indexed_iter().all(|((_, col, _), value)| value.is_nan() == (col < 28)));

    let sample = image.sample(bounds, &[1, 5], 100, &progress).unwrap();
    assert!((50..=100).contains(&sample.nrows()), "{}", sample.nrows());
    assert!(sample.outer_iter().all(|pixel| pixel[1] - pixel[0] == 4.0));
    assert!((sample.column(0).mean().unwrap() - 35.5).abs() < 3.0);
    assert_fails(image.sample(margin, &[1], 100, &progress), &["only fill"]);
}

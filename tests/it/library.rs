//! Reading libraries, and mapping with them.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use ndarray::{Array3, Axis};
use outcrop::geo::{Pixel, PixelRect};
use outcrop::raster::Labels;
use outcrop::scene::{Band, ClassMap, Image, write_cube};
use outcrop::spectra::library::{
    Background, Library, Mapper, Method, Mineral, Settings, Spectrum, Spread,
};
use outcrop::work::Progress;
use outcrop::{Error, Result};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use crate::support::{assert_near, shared};

const USGS: &str = "data/libraries/USGS_Mineral_Spectral_Library.sli";
const TEN: &str = "alunite kaolinite muscovite calcite montmorillonite buddingtonite nontronite \
                   chlorite jarosite pyrophyllite";

fn pick(library: impl AsRef<Path>, names: &str) -> Vec<Mineral> {
    let library = Library::read(library).unwrap();
    names.split_whitespace().map(|name| library.mineral(name).unwrap()).collect()
}

fn bands(wavelengths_nm: impl IntoIterator<Item = u32>) -> Vec<Band> {
    let band =
        |nm: u32| Band { name: nm.to_string(), wavelength_nm: Some(nm.into()), flagged_bad: false };
    wavelengths_nm.into_iter().map(band).collect()
}

fn open(path: impl AsRef<Path>) -> (Image, Background) {
    let image = Image::open(path).unwrap();
    let background = Background::measure(&image, image.grid().bounds(), &Progress::default());
    (image, background.unwrap())
}

fn map(mapper: &Mapper, image: &Image) -> Labels {
    mapper.map(image, image.grid().bounds(), &Progress::default()).unwrap()
}

fn pixels(area: PixelRect) -> impl Iterator<Item = Pixel> {
    area.rows().cartesian_product(area.cols()).map(|(row, col)| Pixel::new(col, row))
}

/// A copy of a scene with each value changed, given its wavelength.
fn altered(image: &Image, path: &Path, mut change: impl FnMut(f64, f32) -> f32) {
    let nm = image.bands().iter().map(|band| band.wavelength_nm.unwrap()).collect_vec();
    let cube = image.read(image.grid().bounds(), 1, &(0..nm.len()).collect_vec()).unwrap();
    let cube = Array3::from_shape_fn(cube.dim(), |at| change(nm[at.2], cube[at]));
    let strip =
        |area: PixelRect| cube.select(Axis(0), &area.rows().map(|row| row as usize).collect_vec());
    write_cube(path, image.grid(), &nm, strip).unwrap();
}

fn read_csv(text: &str) -> Result<Library> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("library.csv");
    fs::write(&path, text).unwrap();
    Library::read(path)
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("a refusal").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn reads_envi_libraries_by_either_file() {
    let library = Library::read(shared!(USGS)).unwrap();
    assert_eq!(library, Library::read(shared!(USGS).with_extension("hdr")).unwrap());
    assert_eq!(library.spectra.len(), 481);
    assert_near(library.spectra[0].wavelengths_nm[0], 395.1, 1e-6);
    assert_eq!(library.mineral("ALUNITE").unwrap().specimens.len(), 6);
    let found = |text| library.search(text).into_iter().map(|at| &library.spectra[at].name);
    assert_eq!(found("alunite").next().unwrap(), "Alunite GDS84 Na03");
    assert_eq!(found("cm3 KAOL").collect_vec(), ["Kaolinite CM3"]);

    // 3,139 records, less wavelengths, resolution and 680 of error bars. Some hold only fill.
    let convolved = Library::read(shared!("data/libraries/s07_AV95_envi.sli")).unwrap();
    assert!((2400..=2457).contains(&convolved.spectra.len()));
    assert_eq!(convolved.mineral_names().iter().filter(|name| **name == "Acmite").count(), 1);
    assert!(convolved.spectra.iter().all(|spectrum| spectrum.wavelengths_nm.is_sorted()));
    assert!(!convolved.spectra.iter().flat_map(|s| &s.values).any(|value| *value < -1.0));
    assert_refused(Library::read(shared!("data/cuprite/subcube.hdr")), "is an image");
}

#[test]
fn reads_big_endian_integers_and_refuses_a_truncated_file() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("field.sli");
    let header = "ENVI\nsamples = 2\nlines = 1\ndata type = 2\nbyte order = 1\nheader offset = 1\n\
                  reflectance scale factor = 1000\nspectra names = {Opal}\nwavelength = {900, 500}";
    fs::write(folder.path().join("field.sli.hdr"), header).unwrap();
    fs::write(&data, [9, 1, 244, 0, 250]).unwrap();
    let expected = Spectrum::new("Opal", [(500.0, 0.25), (900.0, 0.5)]);
    assert_eq!(Library::read(&data).unwrap().spectra, [expected]);
    fs::write(&data, [9, 1, 244]).unwrap();
    assert_refused(Library::read(&data), "truncated");
}

/// The USGS convolved the same specimens to AVIRIS with its measured band widths.
#[test]
fn splib_text_resamples_to_what_the_usgs_publishes() {
    let folder = shared!("data/libraries/splib07a");
    let library = Library::read(&folder).unwrap();
    assert_eq!(library.spectra.len(), 20);
    let one = Library::read(folder.join("splib07a_Kaolinite_CM3_BECKa_AREF.txt")).unwrap();
    assert_eq!(one.spectra[0].mineral(), "Kaolinite");
    assert!(one.spectra[0].values[0].is_nan());

    let convolved = Library::read(shared!("data/libraries/s07_AV95_envi.sli")).unwrap();
    for spectrum in &library.spectra {
        let theirs = convolved.spectra.iter().find(|other| other.name == spectrum.name).unwrap();
        let band = |&nm| Band { name: String::new(), wavelength_nm: Some(nm), flagged_bad: false };
        let ours = spectrum.resample(&theirs.wavelengths_nm.iter().map(band).collect_vec());
        let errors = ours.iter().zip(&theirs.values).map(|(a, b)| f64::from((a - b).abs()));
        let errors = errors.filter(|error| !error.is_nan()).collect_vec();
        assert!(errors.len() > 200 && outcrop::stats::mean(&errors) < 0.002, "{}", spectrum.name);
    }
}

#[test]
fn resampling_leaves_out_what_was_not_measured() {
    let measured = (400..1300).chain(1500..2000).map(|nm| (f64::from(nm), 0.5));
    let values = Spectrum::new("Grey", measured).resample(&bands([390, 400, 1400, 1510, 2010]));
    assert_eq!(format!("{values:?}"), "[NaN, 0.5, NaN, 0.5, NaN]");
}

#[test]
fn reads_csv_in_columns_or_rows() {
    let expected = [
        Spectrum::new("Alunite 1", [(500.0, 0.5), (1500.0, 0.25), (2250.0, 0.125)]),
        Spectrum::new("Opal", [(500.0, 0.75), (1500.0, 0.5), (2250.0, 0.25)]),
    ];
    for text in [
        "nm,Alunite 1,Opal\n500,0.5,0.75\n1500,0.25,0.5\n2250,0.125,0.25",
        "Band;Wavelength (µm);Alunite 1;Opal\n1;2,25;0,125;0,25\n2;1,5;0,25;0,5\n3;0,5;0,5;0,75",
        "name,0.5,1.5,2.25\nAlunite 1,0.5,0.25,0.125\nOpal,0.75,0.5,0.25",
        "wavelength,500 nm,1500 nm,2250 nm\nAlunite 1,0.5,0.25,0.125\nOpal,0.75,0.5,0.25",
    ] {
        assert_eq!(read_csv(text).unwrap().spectra, expected, "{text}");
    }
    assert_eq!(read_csv("nm,Opal,Remarks\n500,0.5,wet\n600,0.6,dry").unwrap().spectra.len(), 1);
    assert_refused(read_csv("name,500,6OO?,700,800\nOpal,0.1,0.2,0.3,0.4"), "6OO?");
    assert_refused(read_csv("name,800,900,\"1,000\"\nOpal,0.1,0.2,0.3"), "mixes nm and µm");
    assert_refused(read_csv("500,0.5\n600,0.6"), "add a header");
    assert_refused(read_csv("nm,Opal\n500,0.5\n600,bright"), "line 3");
}

#[test]
fn names_specimens_that_are_left_out_of_the_library() {
    let minerals = pick(shared!(USGS), TEN);
    let background = Background::grey(bands((2000..=2450).step_by(10)), 0.005);
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    for method in [Method::FeatureFit, Method::SpectralAngle] {
        let settings = Settings { method, ..Settings::default() };
        let mut right = Vec::new();
        for (index, mineral) in minerals.iter().enumerate() {
            for left_out in 0..mineral.specimens.len() {
                let mut others = minerals.clone();
                let clean = others[index].specimens.remove(left_out).resample(&background.bands);
                let mapper = Mapper::new(&others, &background, &settings).unwrap();
                for _ in 0..20 {
                    let noisy = |value| value + 0.005 * rng.sample::<f32, _>(StandardNormal);
                    let reading = mapper.classify(&clean.iter().copied().map(noisy).collect_vec());
                    right.push(f64::from(reading == Some(index)));
                }
            }
        }
        let share = outcrop::stats::mean(&right);
        println!("{method:?}: {share:.3} of {} right", right.len());
        assert!(share >= if method == Method::FeatureFit { 0.95 } else { 0.9 }, "{share}");
    }
}

#[test]
fn noise_and_fill_stay_unclassified() {
    let background = Background::grey(bands((2000..=2450).step_by(10)), 0.005);
    let mapper = Mapper::new(&pick(shared!(USGS), TEN), &background, &Settings::default()).unwrap();
    let mut rng = Pcg64Mcg::seed_from_u64(2);
    let mut noise = || [(); 46].map(|()| 0.3 + 0.005 * rng.sample::<f32, _>(StandardNormal));
    assert!((0..1000).filter_map(|_| mapper.classify(&noise())).count() < 10);
    for spectrum in [&[0.3; 46][..], &[0.0; 46], &[f32::NAN; 46], &[0.3; 5]] {
        assert_eq!(mapper.classify(spectrum), None);
    }
}

#[test]
fn mostly_agrees_with_tetracorder_on_cuprite() {
    let (image, background) = open(shared!("data/cuprite/subcube.hdr"));
    let reference = shared!("data/cuprite/subcube_minerals.hdr");
    let reference = ClassMap::read(reference, image.grid(), &Progress::default()).unwrap();
    let minerals = pick(shared!(USGS), TEN);
    let area = image.grid().bounds();
    for method in [Method::FeatureFit, Method::SpectralAngle] {
        let settings = Settings { method, ..Settings::default() };
        let mapper = Mapper::new(&minerals, &background, &settings).unwrap();
        let labels = map(&mapper, &image);
        // Tetracorder's name and ours, wherever both give one.
        let names = pixels(area).filter_map(|pixel| {
            let ours = usize::from(labels.get(pixel)).checked_sub(1);
            assert_eq!(mapper.classify(&image.spectrum(pixel).unwrap()), ours);
            let theirs = reference.classes.iter().find(|c| c.number == reference.labels.get(pixel));
            Some((theirs?.name.to_lowercase(), minerals[ours?].name.to_lowercase()))
        });
        let names = names.collect_vec();
        let agreeing = names.iter().filter(|(theirs, ours)| theirs.contains(ours)).count();
        let comparable = names.iter().filter(|name| TEN.split(' ').any(|m| name.0.contains(m)));
        let comparable = comparable.count();
        let classified: u64 = labels.counts(area).values().sum();
        let both = names.len();
        println!("{method:?}: {classified} classified, {agreeing} of {both} or {comparable} agree");
        if method == Method::FeatureFit {
            assert!(classified > 4000 && 100 * agreeing > 85 * comparable);
        }
    }
}

#[test]
fn iron_oxides_are_matched_where_they_absorb() {
    let library = Library::read(shared!(USGS)).unwrap();
    let minerals = pick(shared!(USGS), "kaolinite hematite goethite");
    let (_, background) = open(shared!("data/cuprite/subcube.hdr"));
    let mapper = Mapper::new(&minerals, &background, &Settings::default()).unwrap();
    assert_eq!(mapper.ranges_nm(), [[2000.0, 2450.0], [450.0, 1300.0], [450.0, 1300.0]]);

    let specimen = &minerals[0].specimens[3];
    let pixel = specimen.resample(&background.bands);
    let matches = library.best_matches(&pixel, &background, &Settings::default()).unwrap();
    assert_eq!(&library.spectra[matches[0].spectrum], specimen);
    assert_near(matches[0].fit.into(), 1.0, 1e-5);
    assert!(matches.is_sorted_by(|a, b| a.fit >= b.fit));
}

#[test]
fn tells_radiance_from_reflectance() {
    let files = [
        ("formats/ang20160910t185702_2rdn_img", true),
        ("formats/f080702t01p00r08rdn_c_sc01_ort_img_123_456.img", true),
        ("formats/ang20140912t192359_corr_v1c_img_2580-2590_540-550.img", false),
        ("formats/ang20150420t182808_corr_v1e_img_4200-4210_70-80.img", false),
        ("formats/caltech_425_7_7_nm", false),
        ("formats/emit20250324t221005_jpl_unmix_ex", false),
        ("formats/frt0000932c_07_if164j_mtr3_subsampled.tif", false),
        ("cuprite/scene.img", false),
        ("cuprite/subcube.img", false),
        ("jasper-ridge/scene.img", false),
    ];
    let minerals = pick(shared!(USGS), TEN);
    for (file, is_radiance) in files {
        let (_, background) = open(shared!("data").join(file));
        let mapper = Mapper::new(&minerals, &background, &Settings::default());
        match is_radiance {
            true => assert_refused(mapper, "ratio it to a bland area"),
            false => assert_eq!(mapper.err(), None, "{file}"),
        }
    }
}

/// Simulated radiance of an airless body: Cuprite under a smooth Sun, at another scale.
#[test]
fn a_ratio_cancels_the_sun_and_the_scale() {
    let (reflectance, _) = open(shared!("data/cuprite/subcube.hdr"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("radiance.img");
    altered(&reflectance, &path, |nm, value| value * 4.0 * (600.0 / nm as f32).min(1.0).powf(2.4));
    let minerals = pick(shared!(USGS), TEN);
    assert_refused(Mapper::new(&minerals, &open(&path).1, &Settings::default()), "radiance");

    let [a, b] = [reflectance.path(), &path].map(|path| {
        let (image, background) = open(path);
        let corner = Labels::from_array(ndarray::Array2::ones((5, 5)).view());
        let bland = Spread::of_label(&image, &corner, 1, corner.bounds(), &Progress::default());
        let settings = Settings { bland: Some(bland.unwrap().mean), ..Settings::default() };
        map(&Mapper::new(&minerals, &background, &settings).unwrap(), &image)
    });
    assert!(!a.is_empty());
    assert!(pixels(a.bounds()).filter(|&pixel| a.get(pixel) != b.get(pixel)).count() < 90);
}

#[test]
fn masks_trees_and_water_at_jasper_ridge() {
    let (image, background) = open(shared!("data/jasper-ridge/scene.hdr"));
    let classes = shared!("data/jasper-ridge/classes.hdr");
    let truth = ClassMap::read(classes, image.grid(), &Progress::default()).unwrap();
    let settings = Settings { least_fit: Some(0.0), ..Settings::default() };
    let labels =
        map(&Mapper::new(&pick(shared!(USGS), TEN), &background, &settings).unwrap(), &image);
    for class in &truth.classes {
        let own = pixels(labels.bounds()).filter(|&pixel| truth.labels.get(pixel) == class.number);
        let masked = own.map(|pixel| f64::from(labels.get(pixel) == 0)).collect_vec();
        let masked = outcrop::stats::mean(&masked);
        println!("{}: {masked:.3} masked", class.name);
        match class.name.to_lowercase().as_str() {
            "tree" | "water" => assert!(masked > 0.9),
            "road" => assert!(masked < 0.1),
            _ => {}
        }
    }
}

#[test]
fn more_noise_is_measured_and_confuses_more() {
    let (image, quiet) = open(shared!("data/cuprite/subcube.hdr"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("noisy.img");
    let mut rng = Pcg64Mcg::seed_from_u64(3);
    altered(&image, &path, |_, value| value + 0.02 * rng.sample::<f32, _>(StandardNormal));
    let (_, noisy) = open(path);
    for (found, own) in noisy.noise().iter().zip(quiet.noise()) {
        assert_near((found / own.hypot(0.02)).into(), 1.0, 0.2);
    }

    let minerals = pick(shared!(USGS), TEN);
    let [quiet, noisy] = [quiet, noisy].map(|background| {
        let mapper = Mapper::new(&minerals, &background, &Settings::default()).unwrap();
        let estimate = || mapper.estimate_confusion(&background, 7, &Progress::default()).unwrap();
        let table = estimate();
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        assert_eq!(table, one_thread.install(estimate));
        assert_eq!(table.dim(), (10, 11));
        assert!(table.iter().all(|share| *share > 0.0));
        table.sum_axis(Axis(1)).iter().for_each(|&sum| assert_near(sum, 1.0, 1e-9));
        table.diag().mean().unwrap()
    });
    println!("estimated right: {quiet:.3}, and {noisy:.3} with more noise");
    assert!(quiet > noisy + 0.1);
}

#[test]
fn spread_matches_a_dense_calculation_and_can_be_cancelled() {
    let (image, _) = open(shared!("data/cuprite/subcube.hdr"));
    let (area, progress) = (image.grid().bounds(), Progress::default());
    let speckled = shared!("data/cuprite/subcube_minerals.hdr");
    let labels = ClassMap::read(speckled, image.grid(), &progress).unwrap().labels;
    let spread = Spread::of_label(&image, &labels, 13, area, &progress).unwrap();
    let own = pixels(area).filter(|&pixel| labels.get(pixel) == 13);
    let values = ndarray::Array1::from_iter(own.map(|pixel| image.spectrum(pixel).unwrap()[160]));
    assert_eq!(spread.pixels, 694);
    assert_near(spread.mean[160].into(), values.mean().unwrap().into(), 1e-5);
    assert_near(spread.deviation[160].into(), values.std(0.0).into(), 1e-5);
    assert_refused(Spread::of_spans(&image, &[], &progress), "no pixels");
    progress.cancel();
    assert_eq!(Spread::of_label(&image, &labels, 13, area, &progress), Err(Error::Cancelled));
}

use std::path::Path;

use itertools::Itertools;
use ndarray::{Array1, Axis, Zip, s};
use outcrop::Error;
use outcrop::raster::Labels;
use outcrop::samples::{Sample, SampleFiles};
use outcrop::scene::{ClassMap, Image};
use outcrop::work::Progress;

use crate::spectra::{pixels, train};
use crate::support::assert_near;

fn write_hydrothermal(folder: &Path) -> SampleFiles {
    Sample::named("hydrothermal").unwrap().write_scene(folder, &Progress::default()).unwrap()
}

/// One test, as the scene takes seconds to make.
#[test]
fn the_hydrothermal_sample_behaves_like_cuprite() {
    let folder = tempfile::tempdir().unwrap();
    let files = write_hydrothermal(&folder.path().join("first"));
    let image = Image::open(&files.image).unwrap();
    assert_eq!(image.bands().len(), 224);
    assert!(image.grid().crs_wkt.as_ref().unwrap().contains("UTM"));
    let [units, minerals] = [(&files.units, 32), (&files.minerals, 20)].map(|(path, count)| {
        let map = ClassMap::read(path, image.grid(), &Progress::default()).unwrap();
        assert_eq!(map.labels.counts(map.labels.bounds()).len(), count);
        assert_eq!(map.classes.iter().map(|class| &class.name).unique().count(), count);
        map
    });
    let regions = units.labels.connected_areas().unwrap();

    check_regions(&regions);
    check_slopes(&Image::open(&files.elevation).unwrap(), &regions);
    let accuracy = train(&image, &minerals.labels, &regions, 0).accuracy;
    println!("hydrothermal: {accuracy:.4}");
    assert!((0.52..=0.62).contains(&accuracy));
    check_absorptions(&image, &minerals);

    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let again = pool.install(|| write_hydrothermal(&folder.path().join("again")));
    let contents = |files: SampleFiles| {
        [files.image, files.units, files.minerals, files.elevation]
            .map(|p| std::fs::read(p).unwrap())
    };
    assert!(contents(files) == contents(again), "the files differ from run to run");
}

fn check_regions(regions: &Labels) {
    let sizes = regions.counts(regions.bounds());
    println!("{} regions", sizes.len());
    assert!((50..=90).contains(&sizes.len()));
    assert!(sizes.values().all(|&size| size >= 500));
    assert_eq!(sizes.values().sum::<u64>(), regions.bounds().area());
}

fn check_slopes(elevation: &Image, regions: &Labels) {
    let heights_m = elevation.read(regions.bounds(), 1, &[0]).unwrap().remove_axis(Axis(2));
    let slopes_deg = Zip::from(heights_m.windows((3, 3))).map_collect(|around| {
        let rise_m = (around[[1, 2]] - around[[1, 0]]).hypot(around[[2, 1]] - around[[0, 1]]);
        (rise_m / 30.0).atan().to_degrees()
    });
    let share_over = |limit_deg| slopes_deg.mapv(|deg| f32::from(deg > limit_deg)).mean().unwrap();
    println!("over 20°: {}, over 35°: {}", share_over(20.0), share_over(35.0));
    assert!(share_over(20.0) < 0.15);
    assert!((0.0005..0.02).contains(&share_over(35.0)));
}

/// The deepest band between 2.05 and 2.38 µm of each mineral's mean spectrum.
fn check_absorptions(image: &Image, minerals: &ClassMap) {
    let wavelength_nm = |band: usize| image.bands()[band].wavelength_nm.unwrap();
    let is_shortwave = |&band: &usize| (2050.0..2380.0).contains(&wavelength_nm(band));
    let bands = (0..image.bands().len()).filter(is_shortwave).collect_vec();
    let cube = image.read(minerals.labels.bounds(), 1, &bands).unwrap();
    for (name, published_nm) in [
        ("Buddingtonite", 2120.0),
        ("Alunite", 2170.0),
        ("Muscovite", 2200.0),
        ("Kaolinite", 2205.0),
        ("Jarosite", 2265.0),
        ("Dolomite", 2320.0),
        ("Calcite", 2340.0),
    ] {
        let number = minerals.classes.iter().find(|class| class.name == name).unwrap().number;
        let mut sum = Array1::<f32>::zeros(bands.len());
        for pixel in pixels(minerals.labels.bounds()).step_by(5) {
            if minerals.labels.get(pixel) == number {
                sum += &cube.slice(s![pixel.row as usize, pixel.col as usize, ..]);
            }
        }
        let deepest = sum.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap();
        assert_near(wavelength_nm(bands[deepest]), published_nm, 10.0);
    }
}

#[test]
fn generation_can_be_cancelled() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    progress.cancel();
    assert_eq!(Sample::all()[0].write_scene(folder.path(), &progress), Err(Error::Cancelled));
}

#[test]
fn an_unknown_name_is_answered_with_the_known_ones() {
    assert!(Sample::named("moon").unwrap_err().to_string().contains("hydrothermal"));
}

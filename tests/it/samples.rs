use std::path::Path;

use itertools::Itertools;
use ndarray::{Array1, Axis, Zip, s};
use outcrop::Error;
use outcrop::geo::Pixel;
use outcrop::mission::{Goal, Mission};
use outcrop::raster::Labels;
use outcrop::samples::{Sample, SampleFiles};
use outcrop::scene::{ClassMap, Image};
use outcrop::spectra::library::{Background, Library, Mapper, Settings};
use outcrop::table::Table;
use outcrop::work::Progress;

use crate::cli::Shell;
use crate::routes::judge::{Judge, path_of};
use crate::spectra::{pixels, train};
use crate::support::{assert_near, read_json};

/// Writes a sample, and checks what holds for all of them.
fn write(name: &str, folder: &Path) -> SampleFiles {
    let write = |part| {
        Sample::named(name).unwrap().write_scene(&folder.join(part), &Progress::default()).unwrap()
    };
    let contents = |files: SampleFiles| {
        let optional = [files.units, files.minerals, files.regions, files.library];
        let paths = optional.into_iter().flatten().chain([files.image, files.elevation]);
        paths.map(|path| std::fs::read(path).unwrap()).collect_vec()
    };
    let files = write("first");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let again = pool.install(|| write("again"));
    assert!(contents(files.clone()) == contents(again), "the files differ from run to run");
    check_route(name, folder);
    files
}

/// The sample's own plan keeps its limit.
fn check_route(name: &str, folder: &Path) {
    let shell = Shell::new(folder);
    let mission = shell.json(&format!("sample {name} ."))["mission"].take();
    let mission = Mission::open(&shell.path(mission.as_str().unwrap())).unwrap();
    let judge = Judge::of_file(mission.sources.elevation.as_ref().unwrap(), 25.0);
    let scale = judge.heights_m.ncols() as f64 / f64::from(mission.grid.width);
    let path = path_of(&shell.json(&format!("plan {name}.json")));
    assert_eq!(Goal::At(Pixel::containing(path[path.len() - 1])), mission.route.goal);
    assert!(judge.allows(&path.iter().map(|at| at.map(|at| at * scale)).collect_vec()));
}

fn preset(name: &str) -> Table {
    Table::read(format!("{}/assets/presets/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// One test, as the scene takes seconds to make.
#[test]
fn the_hydrothermal_sample_behaves_like_cuprite() {
    let folder = tempfile::tempdir().unwrap();
    let files = write("hydrothermal", folder.path());
    let image = Image::open(&files.image).unwrap();
    assert_eq!(image.bands().len(), 224);
    assert!(image.grid().crs_wkt.as_ref().unwrap().contains("UTM"));
    let [units, minerals] = [(files.units, 32), (files.minerals, 20)].map(|(path, count)| {
        let map = ClassMap::read(path.unwrap(), image.grid(), &Progress::default()).unwrap();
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
fn the_mars_samples_library_finds_its_minerals_where_the_recipe_put_them() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let files = write("mars-delta", folder.path());
    assert_eq!((&files.units, &files.minerals), (&None, &None));
    assert!(files.image.metadata().unwrap().len() < 100_000_000);
    let image = Image::open(&files.image).unwrap();
    assert_eq!(image.grid().body().unwrap(), "Mars");
    let regions = ClassMap::read(files.regions.unwrap(), image.grid(), &progress).unwrap();
    assert_eq!(regions.classes.len(), 22);

    let (library, area) = (Library::read(files.library.unwrap()).unwrap(), image.grid().bounds());
    let names = preset(files.preset.unwrap()).columns;
    let minerals = names.iter().map(|name| library.mineral(name).unwrap()).collect_vec();
    let background = Background::measure(&image, area, &progress).unwrap();
    let mapper = Mapper::new(&minerals, &background, &Settings::default()).unwrap();
    let map = mapper.map(&image, area, &progress).unwrap();

    let recipe = read_json(concat!(env!("CARGO_MANIFEST_DIR"), "/sample_missions/mars-delta.json"));
    let mut found = Vec::new();
    for (region, unit) in regions.classes.iter().zip(recipe["units"].as_array().unwrap()) {
        let parts = unit["minerals"].as_object().unwrap().iter();
        let (chief, _) = parts.max_by_key(|(_, parts)| parts.as_f64().unwrap() as u32).unwrap();
        let inside = pixels(area).filter(|&pixel| regions.labels.get(pixel) == region.number);
        let counts = inside.counts_by(|pixel| map.get(pixel));
        let (&label, _) = counts.iter().max_by_key(|&(label, count)| (count, label)).unwrap();
        let mapped = usize::from(label).checked_sub(1).map(|index| &names[index]);
        println!("{}: {chief}, mapped as {mapped:?}", region.name);
        found.extend(mapped.filter(|&mapped| mapped == chief));
    }
    println!("{} regions are mapped as their chief mineral", found.len());
    assert!(found.len() >= 17);
    assert!(found.iter().unique().count() >= 9);
}

#[test]
fn the_desert_survey_shows_its_strays() {
    let folder = tempfile::tempdir().unwrap();
    let image = Image::open(write("desert-survey", folder.path()).image).unwrap();
    assert!(image.grid().crs_name().unwrap().contains("UTM"));
    let picture = image.read(image.grid().bounds(), 1, &[0, 1, 2]).unwrap();
    let colour =
        |at: Pixel| [0, 1, 2].map(|band| picture[(at.row as usize, at.col as usize, band)]);
    let assert_only_near = |[x, y]: [f64; 2], looks_so: fn([f32; 3]) -> bool| {
        let found = pixels(image.grid().bounds()).filter(|&at| looks_so(colour(at))).collect_vec();
        assert!(found.len() > 500);
        assert!(found.iter().map(|at| at.centre()).all(|at| (at[0] - x).hypot(at[1] - y) < 50.0));
    };
    assert_only_near([405.0, 530.0], |[red, _, blue]| blue > 2.0 * red);
    assert_only_near([1130.0, 1480.0], |[red, green, _]| red > 3.0 * green);
    assert!(colour(Pixel::new(1612, 745)).iter().all(|&band| band < 0.05));
}

#[test]
fn presets_are_distributions_that_rule_nothing_out() {
    for table in ["hydrothermal", "mars-aqueous"].map(preset) {
        assert!(table.values.iter().all(|&share| share > 0.0));
        table.values.sum_axis(Axis(1)).for_each(|&sum| assert_near(sum, 1.0, 1e-9));
    }
}

#[test]
fn generation_can_be_cancelled() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    progress.cancel();
    for sample in Sample::all() {
        assert_eq!(sample.write_scene(folder.path(), &progress), Err(Error::Cancelled));
    }
}

#[test]
fn an_unknown_name_is_answered_with_the_known_ones() {
    assert!(Sample::named("moon").unwrap_err().to_string().contains("hydrothermal"));
}

#[test]
fn a_plan_on_a_sample_says_that_it_is_simulated() {
    let shell = crate::cli::Shell::new(std::path::Path::new(""));
    shell.json("sample desert-survey .");
    shell.json("plan desert-survey.json --planner direct --save");
    shell.json("export desert-survey.json --format report --out plan.html");
    let report = std::fs::read_to_string(shell.path("plan.html")).unwrap();
    assert!(report.contains("desert-survey (simulated)"));
}

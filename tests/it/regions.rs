//! Regions by wand and by segmentation, and in and out of vector files.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use gdal::vector::LayerAccess;
use itertools::{Itertools, iproduct};
use ndarray::{Array2, Array3, array};
use outcrop::Error;
use outcrop::geo::{Grid, Pixel, PixelRect};
use outcrop::raster::{Label, Labels, Shape, Span};
use outcrop::scene::vectors::{self, Outline, Outlines};
use outcrop::scene::{Image, write_layers};
use outcrop::spectra::Pca;
use outcrop::spectra::segmentation::{segment, wand};
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::scene::{assert_fails, grid_in};
use crate::support::{assert_near, read_json, shared};

struct Scene {
    image: Image,
    pca: Pca,
    _folder: Option<TempDir>,
}

impl Scene {
    fn open(path: PathBuf) -> Self {
        let image = Image::open(path).unwrap();
        let pca = Pca::fit(&image, image.grid().bounds(), &Progress::default()).unwrap();
        Self { image, pca, _folder: None }
    }

    /// Materials with an absorption each, under noise and stripes of shade. Material 0 is fill.
    fn simulated(materials: &Array2<Label>, bands: usize) -> Self {
        let folder = tempdir().unwrap();
        let path = folder.path().join("scene.img");
        let grid = Grid::plain(materials.ncols() as u32, materials.nrows() as u32);
        write_layers(&path, &grid, &vec![String::new(); bands], |strip| {
            let mut rng = Pcg64Mcg::seed_from_u64(strip.row.into());
            let (rows, cols) = strip.shape_at(1);
            Array3::from_shape_fn((rows, cols, bands), |(row, col, band)| {
                let material = usize::from(materials[[strip.row as usize + row, col]]);
                let light = 0.8 + 0.2 * (col as f32 / 5.0).sin();
                let reflectance = if band + 1 == material { 0.4 } else { 0.5 };
                let noise = rng.random_range(-0.015..0.015);
                if material == 0 { f32::NAN } else { light * reflectance + noise }
            })
        })
        .unwrap();
        Self { _folder: Some(folder), ..Self::open(path) }
    }

    fn wand(&self, col: u32, row: u32, tolerance: f32) -> outcrop::Result<Array2<Label>> {
        let (area, seed) = (self.image.grid().bounds(), Pixel::new(col, row));
        let spans = wand(&self.image, &self.pca, seed, tolerance, area, &Progress::default())?;
        let mut labels = Labels::new(area.width, area.height);
        labels.paint(spans.into_iter().map(|span| (span, 1)), |new, _| new);
        Ok(labels.read(area, 1))
    }

    fn segment(&self, count: usize) -> outcrop::Result<Labels> {
        segment(&self.image, &self.pca, self.image.grid().bounds(), count, &Progress::default())
    }
}

/// Fill along the top, two halves, and a disc in each, of one material. `scale` 1 is 120 × 90.
fn discs(scale: usize) -> Array2<Label> {
    Array2::from_shape_fn((90 * scale, 120 * scale), |(row, col)| {
        let [x, y] = [col, row].map(|at| at as f32 / scale as f32);
        match [30.0, 90.0].iter().any(|centre| (x - centre).hypot(y - 50.0) < 18.0) {
            _ if y < 10.0 => 0,
            true => 3,
            false => 1 + Label::from(x >= 60.0),
        }
    })
}

/// The four areas of [`discs`], numbered in raster order.
fn disc_areas(scale: usize) -> Array2<Label> {
    let areas = Labels::from_array(discs(scale).view()).connected_areas().unwrap();
    areas.read(areas.bounds(), 1)
}

fn share_that_differs(a: &Array2<Label>, b: &Array2<Label>) -> f64 {
    a.iter().zip(b).filter(|(a, b)| a != b).count() as f64 / a.len() as f64
}

#[test]
fn the_wand_takes_one_patch_through_shade_and_noise() {
    let (scene, areas) = (Scene::simulated(&discs(1), 6), disc_areas(1));
    for (col, row, area) in [(5, 20, 1), (119, 89, 2), (30, 50, 3), (95, 45, 4)] {
        let expected = areas.mapv(|own| Label::from(own == area));
        assert_near(share_that_differs(&scene.wand(col, row, 0.3).unwrap(), &expected), 0.0, 0.003);
    }
    assert_eq!(scene.wand(30, 50, 1.0).unwrap(), areas.mapv(|own| Label::from(own != 0)));
    assert_eq!(scene.wand(30, 50, 0.0).unwrap().sum(), 1);
    assert_fails(scene.wand(30, 5, 0.3), &["30,5", "no data"]);
    assert_fails(scene.wand(120, 5, 0.3), &["120,5", "outside"]);
    assert_fails(scene.wand(30, 50, f32::NAN), &["tolerance"]);
}

#[test]
fn segments_follow_materials_and_not_shade() {
    let scene = Scene::simulated(&discs(1), 6);
    let labels = scene.segment(4).unwrap();
    assert!(share_that_differs(&labels.read(labels.bounds(), 1), &disc_areas(1)) < 0.003);
    assert_fails(scene.segment(0), &["number of regions"]);

    let area = PixelRect { col: 62, row: 20, width: 55, height: 60 };
    let progress = Progress::default();
    let part = segment(&scene.image, &scene.pca, area, 2, &progress).unwrap();
    assert_eq!(part.counts(part.bounds()).values().sum::<u64>(), area.area());
    assert_eq!([(62, 20), (90, 50)].map(|(col, row)| part.get(Pixel::new(col, row))), [1, 2]);
    progress.cancel();
    assert_eq!(segment(&scene.image, &scene.pca, area, 2, &progress), Err(Error::Cancelled));
}

#[test]
fn a_large_scene_is_worked_in_cells() {
    let (scene, areas) = (Scene::simulated(&discs(11), 3), disc_areas(11));
    let labels = scene.segment(4).unwrap();
    assert!(share_that_differs(&labels.read(labels.bounds(), 1), &areas) < 0.003);
    let left = areas.mapv(|own| Label::from(own == 1));
    assert!(share_that_differs(&scene.wand(3, 980, 0.3).unwrap(), &left) < 0.003);
}

#[test]
fn any_pattern_of_fill_gives_connected_regions_in_raster_order() {
    let mut rng = Pcg64Mcg::seed_from_u64(4);
    for _ in 0..30 {
        let (shape, fill) = ((rng.random_range(1..40), 30), rng.random_range(0.0..0.6));
        let mut material = || if rng.random_bool(fill) { 0 } else { rng.random_range(1..4) };
        let materials = Array2::from_shape_simple_fn(shape, &mut material);
        let scene = Scene::simulated(&materials, rng.random_range(1..6));
        let labels = scene.segment(rng.random_range(1..50)).unwrap();
        let dense = labels.read(labels.bounds(), 1);
        assert!(dense.iter().zip(&materials).all(|(&label, &data)| data != 0 || label == 0));
        assert_connected_in_order(&labels);
    }
}

fn assert_connected_in_order(labels: &Labels) {
    let firsts = labels.spans(labels.bounds()).unique_by(|(_, label)| *label);
    let sizes = labels.counts(labels.bounds());
    for ((Span { row, cols }, label), expected) in firsts.zip(1..) {
        let area = labels.area_around(Pixel::new(cols.start, row), labels.bounds());
        let size = area.iter().map(|span| span.cols.len() as u64).sum::<u64>();
        assert_eq!((label, size), (expected, sizes[&label]));
    }
}

/// The share of the pixels with a class that have the commonest class of their region.
fn purity(regions: &Array2<Label>, classes: &Image) -> f64 {
    let classes = classes.read(classes.grid().bounds(), 1, &[0]).unwrap();
    let pairs = regions.iter().zip(classes).filter(|(_, class)| *class > 0.0);
    let counts = pairs.map(|(region, class)| (*region, class as Label)).counts();
    let commonest = counts.iter().map(|((region, _), n)| (region, *n)).into_grouping_map().max();
    commonest.values().sum::<usize>() as f64 / counts.values().sum::<usize>() as f64
}

#[test]
fn real_segments_fit_the_reference_maps_better_than_squares() {
    for (scene, reference, side) in [
        ("cuprite/scene.hdr", "cuprite/units.hdr", 6),
        ("jasper-ridge/scene.hdr", "jasper-ridge/classes.hdr", 4),
    ] {
        let labels = Scene::open(shared!("data").join(scene)).segment(side * side).unwrap();
        let sizes = labels.counts(labels.bounds());
        assert_near(sizes.len() as f64, (side * side) as f64, 2.0);
        assert!(sizes.values().all(|size| size * 20 * sizes.len() as u64 > labels.bounds().area()));
        assert_connected_in_order(&labels);

        let regions = labels.read(labels.bounds(), 1);
        let (rows, cols) = regions.dim();
        let square = |(row, col)| (row * side / rows * side + col * side / cols) as Label;
        let reference = Image::open(shared!("data").join(reference)).unwrap();
        let ours = purity(&regions, &reference);
        let squares = purity(&Array2::from_shape_fn((rows, cols), square), &reference);
        println!("{scene}: purity {ours:.3}, of squares {squares:.3}");
        assert!(ours > squares);
    }
}

const FORMATS: [&str; 3] = ["geojson", "shp", "gpkg"];
const MARS: &str = "+proj=eqc +lat_ts=18 +lon_0=0 +R=3396190";

fn read(path: impl AsRef<Path>, grid: &Grid) -> outcrop::Result<Outlines> {
    vectors::read(path, grid, &Progress::default())
}

/// Noise has every kind of hole, island and touching corner; a block has long edges.
fn random_outlines(rng: &mut Pcg64Mcg) -> Outlines {
    let share = rng.random_range(0.3..0.8);
    let labels = Array2::from_shape_fn((40, 90), |(_, col)| match col {
        40.. => 9,
        _ if rng.random_bool(share) => 7,
        _ => [0, 65_535][rng.random_range(0..2)],
    });
    let names = ["Advanced argillic", "Advanced argillic (Süd)", "p", "Advanced_1"];
    let mut region = |id, name: Option<&str>, numbers: usize| Outline {
        id,
        name: name.map(String::from),
        colour: name.map(|_| rng.random()),
        numbers: Vec::from_iter(
            names[..numbers].iter().map(|&name| (name.into(), rng.random::<f64>().powi(9))),
        ),
    };
    let regions = vec![
        region(65_535, Some("Séítah \"north\""), 4),
        region(7, None, 0),
        region(3, Some("Not painted yet"), 1),
        region(9, Some("2021-02-18"), 2),
    ];
    Outlines { labels: Labels::from_array(labels.view()), regions }
}

#[test]
fn what_is_written_is_read_back_in_any_format_and_system() {
    let (folder, mut rng) = (tempdir().unwrap(), Pcg64Mcg::seed_from_u64(1));
    let utm = grid_in("EPSG:32611", [480e3, 4155e3], 17.0, [90, 40]);
    let grids = [
        Grid { map_from_pixel: Some([480e3, 12.0, 9.0, 4155e3, 9.0, -12.0]), ..utm.clone() },
        Grid { crs_wkt: None, ..utm.clone() },
        utm,
        Grid::plain(90, 40),
        grid_in("EPSG:4326", [179.9, -16.0], 0.01, [90, 40]),
        grid_in("EPSG:2193", [1570e3, 5180e3], 0.02, [90, 40]),
        grid_in(MARS, [4365e3, 1095e3], 0.25, [90, 40]),
        grid_in("+proj=stere +lat_0=-90 +R=1737400", [-900.0, 400.0], 20.0, [90, 40]),
        grid_in("+proj=eqc +R=470000", [1000.0, 2000.0], 35.0, [90, 40]),
        grid_in("LOCAL_CS[\"Site\",UNIT[\"metre\",1]]", [-5.0, 5.0], 0.1, [90, 40]),
    ];
    for (grid, format) in iproduct!(&grids, FORMATS) {
        let (path, outlines) =
            (folder.path().join("a.b.x").with_extension(format), random_outlines(&mut rng));
        vectors::write(&path, grid, &outlines).unwrap_or_else(|error| panic!("{error}: {grid:?}"));
        assert!(vectors::is_vector(&path));
        assert_eq!(read(&path, grid).unwrap(), outlines);
    }
}

#[test]
fn gdal_finds_valid_polygons_of_the_right_area_on_the_right_body() {
    let (folder, mut rng) = (tempdir().unwrap(), Pcg64Mcg::seed_from_u64(2));
    let grid = grid_in(MARS, [4365e3, 1095e3], 2.0, [90, 40]);
    for (_, format) in iproduct!(0..3, FORMATS) {
        let (path, outlines) =
            (folder.path().join("a").with_extension(format), random_outlines(&mut rng));
        vectors::write(&path, &grid, &outlines).unwrap();
        let dataset = gdal::Dataset::open(&path).unwrap();
        let mut layer = dataset.layer(0).unwrap();
        assert_near(layer.spatial_ref().unwrap().semi_major().unwrap(), 3_396_190.0, 1.0);
        let pixel_deg = (2.0 / 3_396_190.0_f64).to_degrees();
        let in_degrees = pixel_deg.powi(2) / 18_f64.to_radians().cos();
        let pixel_area = if format == "geojson" { in_degrees } else { 4.0 };
        let sizes = outlines.labels.counts(grid.bounds());
        for feature in layer.features().filter(|feature| feature.geometry_by_index(0).is_ok()) {
            let id = feature.field_as_integer(0).unwrap().unwrap() as Label;
            assert!(feature.geometry().unwrap().is_valid());
            assert_near(feature.geometry().unwrap().area() / pixel_area, sizes[&id] as f64, 0.01);
        }
    }
    let system = &read_json(folder.path().join("a.geojson"))["crs"]["properties"]["name"];
    assert_eq!(system, "urn:ogc:def:crs:IAU_2015::49900");
}

#[test]
fn what_a_format_would_lose_is_refused_and_the_earlier_file_stays() {
    let (folder, grid) = (tempdir().unwrap(), Grid::plain(90, 40));
    let good = random_outlines(&mut Pcg64Mcg::seed_from_u64(3));
    let with = |change: fn(&mut Outline)| {
        let mut outlines = good.clone();
        change(&mut outlines.regions[1]);
        outlines
    };
    for format in FORMATS {
        let path = folder.path().join("a").with_extension(format);
        vectors::write(&path, &grid, &good).unwrap();
        let write = |outlines| vectors::write(&path, &grid, &outlines);
        assert_fails(write(with(|it| it.numbers.push(("q".into(), f64::NAN)))), &["\"q\"", "7"]);
        assert_fails(write(with(|it| it.id = 8)), &["region 7", "not listed"]);
        assert_fails(write(with(|it| it.id = 9)), &["id 9"]);
        if format == "shp" {
            assert_fails(
                write(with(|it| it.name = Some("long".repeat(70)))),
                &["name of region 7"],
            );
        }
        assert_eq!(read(&path, &grid).unwrap(), good);
    }
    assert_fails(vectors::write(folder.path().join("a.kml"), &grid, &good), &[".gpkg"]);

    let shapefile = folder.path().join("a.shp");
    let bytes = fs::read(&shapefile).unwrap();
    fs::write(&shapefile, &bytes[..bytes.len() - 40]).unwrap();
    assert_fails(read(&shapefile, &grid), &["a.shp", "damaged"]);
}

fn geojson(folder: &TempDir, features: &[(serde_json::Value, &str, serde_json::Value)]) -> PathBuf {
    let features = Vec::from_iter(features.iter().map(|(properties, kind, coordinates)| {
        let geometry = json!({"type": kind, "coordinates": coordinates});
        json!({"type": "Feature", "properties": properties, "geometry": geometry})
    }));
    let path = folder.path().join("drawn.geojson");
    fs::write(&path, json!({"type": "FeatureCollection", "features": features}).to_string())
        .unwrap();
    path
}

fn rectangle([left, top]: [f64; 2], [right, bottom]: [f64; 2]) -> serde_json::Value {
    json!([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])
}

#[test]
fn a_scene_without_a_projection_takes_columns_and_negative_rows() {
    let (folder, grid) = (tempdir().unwrap(), Grid::plain(5, 3));
    let holed = json!([rectangle([-9.0, 9.0], [3.2, -3.0]), rectangle([1.0, -1.0], [2.0, -2.0])]);
    let features = [
        (json!({"Name": "Ring", "fill": "#ff8000", "Opal": 1, "note": "x"}), "Polygon", holed),
        (json!({}), "LineString", json!([[0, 0], [5, 0], [5, -3], [0, -3]])),
        (json!({"id": 40}), "LineString", rectangle([2.0, 0.0], [5.0, -1.0])),
        (json!({}), "Polygon", json!([rectangle([7.0, 0.0], [9.0, -2.0])])),
    ];
    let Outlines { labels, regions } = read(geojson(&folder, &features), &grid).unwrap();
    assert_eq!(
        labels.read(grid.bounds(), 1),
        array![[1, 1, 2, 2, 2], [1, 0, 1, 0, 0], [1, 1, 1, 0, 0]]
    );
    let (name, numbers) = (Some("Ring".into()), vec![("Opal".into(), 1.0)]);
    let ring = Outline { id: 1, name, colour: Some([255, 128, 0]), numbers };
    assert_eq!(regions, [ring, Outline { id: 2, ..Outline::default() }]);

    assert_eq!(read(geojson(&folder, &features[2..3]), &grid).unwrap().regions[0].id, 40);
    assert_fails(read(geojson(&folder, &features[1..2]), &grid), &["no polygons"]);
    assert_fails(read(geojson(&folder, &features[3..]), &grid), &["overlap", "minus the row"]);
}

#[test]
fn a_parallel_bends_in_a_polar_projection() {
    let grid = grid_in("EPSG:3031", [0.0, 1200e3], 4000.0, [300, 300]);
    let (folder, sector) = (tempdir().unwrap(), rectangle([10.0, -80.0], [80.0, -85.0]));
    let path = geojson(&folder, &[(json!({}), "Polygon", json!([sector]))]);
    let labels = read(path, &grid).unwrap().labels;
    let pixels = Vec::from_iter(iproduct!(0..300, 0..300).map(|(col, row)| Pixel::new(col, row)));
    let degrees = grid.lon_lat(&pixels.iter().map(|pixel| pixel.centre()).collect_vec()).unwrap();
    let inside =
        |[lon, lat]: [f64; 2]| (10.0..80.0).contains(&lon) && (-85.0..-80.0).contains(&lat);
    let wrong =
        pixels.iter().zip(degrees).filter(|(at, is)| inside(*is) != (labels.get(**at) == 1));
    assert!(wrong.count() < 50);
}

#[test]
fn the_shore_of_jezero_encloses_its_lake() {
    let path = shared!("data/vectors/jezero_lake_outline.shp");
    let grid = grid_in(MARS, [4355e3, 1115e3], 50.0, [1100, 1000]);
    let lake = read(&path, &grid).unwrap();
    assert_eq!(lake.regions, [Outline { id: 1, ..Outline::default() }]);

    let dataset = gdal::Dataset::open(&path).unwrap();
    let mut layer = dataset.layer(0).unwrap();
    let shore = layer.features().next().unwrap().geometry().unwrap().json().unwrap();
    let shore: serde_json::Value = serde_json::from_str(&shore).unwrap();
    let lines: Vec<Vec<[f64; 2]>> = serde_json::from_value(shore["coordinates"].clone()).unwrap();
    // The shore is a network of open lines with spurs. Draw it, and flood what lies outside.
    let pixels_per_degree = 3_396_190_f64.to_radians() / 50.0;
    let place = |&[lon, lat]: &[f64; 2]| {
        let x = lon * pixels_per_degree * 18_f64.to_radians().cos();
        [x - 4355e3 / 50.0, 1115e3 / 50.0 - lat * pixels_per_degree]
    };
    let mut drawn = Array2::zeros((1000, 1100));
    for (from, to) in lines.iter().flat_map(|line| line.iter().map(place).tuple_windows()) {
        for Span { row, cols } in (Shape::Stroke { from, to, radius: 0.75 }).spans(grid.bounds()) {
            cols.for_each(|col| drawn[[row as usize, col as usize]] = 1);
        }
    }
    let mut flooded = Labels::from_array(drawn.view());
    let outside = flooded.area_around(Pixel::default(), grid.bounds());
    flooded.paint(outside.into_iter().map(|span| (span, 2)), |new, _| new);
    let (flooded, lake) = (flooded.read(grid.bounds(), 1), lake.labels.read(grid.bounds(), 1));
    let pairs = flooded.iter().copied().zip(lake).counts();
    assert!(pairs[&(0, 1)] > 300_000, "{pairs:?}");
    // The drawn line's width shuts off a few narrow inlets from the flood.
    assert!(pairs[&(0, 0)] < 50 && !pairs.contains_key(&(2, 1)), "{pairs:?}");

    let earth = grid_in("EPSG:4326", [77.0, 19.0], 0.01, [200, 200]);
    assert_fails(read(&path, &earth), &["lies on Mars", "Earth"]);
    assert_fails(read(&path, &grid_in(MARS, [0.0, 0.0], 50.0, [99, 99])), &["does not overlap"]);
}

/// The only address here is the test's own listener.
#[test]
fn no_vector_file_reaches_the_network() {
    let (folder, listener) = (tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/a.geojson", listener.local_addr().unwrap());
    let grid = Grid::plain(5, 3);
    for remote in [url.clone(), format!("/vsicurl/{url}")] {
        assert_fails(read(remote, &grid), &["not a local file"]);
    }
    let path = geojson(&folder, &[(json!({}), "LineString", rectangle([0.0, 0.0], [2.0, -2.0]))]);
    let plain = read_json(&path);
    for place in ["", "/features/0/geometry"] {
        let mut linked = plain.clone();
        linked.pointer_mut(place).unwrap()["crs"] =
            json!({"type": "link", "properties": {"href": url}});
        fs::write(&path, linked.to_string()).unwrap();
        assert_fails(read(&path, &grid), &["network"]);
    }

    let layer = format!("<OGRVRTLayer name='a'><SrcDataSource>{url}</SrcDataSource></OGRVRTLayer>");
    fs::write(&path, format!("<OGRVRTDataSource>{layer}</OGRVRTDataSource>")).unwrap();
    assert_fails(read(&path, &grid), &["drawn.geojson"]);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

//! Vehicles, targets, keep-out zones and ground types, from the files that users have them in.

use std::path::Path;

use itertools::{Itertools, iproduct};
use ndarray::Array3;
use outcrop::geo::{Grid, Pixel};
use outcrop::mission::{GroundType, GroundTypeEdit, Import, Mission, Target, VehiclePreset};
use outcrop::raster::Labels;
use outcrop::scene::vectors::read_lines;
use outcrop::scene::{Image, write_layers};
use outcrop::terrain::Rover;
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::cli::Shell;
use crate::scene::{assert_fails, grid_in};
use crate::support::{assert_near, read_json, shared};

const GALE: &str = "--image @/gale/ortho.tif --elevation @/elevation/gale_crater_1m.tif";
const MARS_RADIUS_M: f64 = 3_396_190.0;
const UTM_CORNER: [f64; 2] = [480e3, 4155e3];

/// Gale's image is equirectangular about the equator, with pixels of half a metre.
fn on_gale([lon, lat]: [f64; 2]) -> [f64; 2] {
    let [x, y] = [lon, lat].map(|degrees| degrees.to_radians() * MARS_RADIUS_M);
    [(x - 8_142_406.0) * 2.0, (-276_455.0 - y) * 2.0]
}

fn utm() -> Grid {
    grid_in("EPSG:32611", UTM_CORNER, 2.0, [40, 30])
}

fn in_utm([x, y]: [f64; 2]) -> [f64; 2] {
    [UTM_CORNER[0] + 2.0 * x, UTM_CORNER[1] - 2.0 * y]
}

fn geojson(features: impl IntoIterator<Item = (&'static str, Value, Value)>) -> String {
    let feature = |(kind, coordinates, properties)| {
        let geometry = json!({ "type": kind, "coordinates": coordinates });
        json!({ "type": "Feature", "geometry": geometry, "properties": properties })
    };
    let features = features.into_iter().map(feature).collect_vec();
    json!({ "type": "FeatureCollection", "features": features }).to_string()
}

fn imported(grid: Grid, kind: Import, name: &str, text: &str) -> outcrop::Result<Mission> {
    let (folder, mut mission) = (tempdir().unwrap(), Mission::new(grid));
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    mission.import(kind, &path, &Progress::default()).map(|()| mission)
}

fn pixels_of(labels: &Labels) -> Vec<Pixel> {
    let spans = labels.spans(labels.bounds());
    spans.flat_map(|(span, _)| span.cols.map(move |col| Pixel::new(col, span.row))).collect()
}

fn pixels_where(is_wanted: impl Fn([f64; 2]) -> bool) -> Vec<Pixel> {
    let pixels = iproduct!(0..30, 0..40).map(|(row, col)| Pixel::new(col, row));
    pixels.filter(|pixel| is_wanted(pixel.centre())).collect()
}

/// By separating axes: whether a segment meets the square of this half side about a centre.
fn meets(a: [f64; 2], b: [f64; 2], centre: [f64; 2], half: f64) -> bool {
    let overlaps =
        |i: usize| a[i].min(b[i]) <= centre[i] + half && a[i].max(b[i]) >= centre[i] - half;
    let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
    let across = (dx * (centre[1] - a[1]) - dy * (centre[0] - a[0])).abs();
    overlaps(0) && overlaps(1) && across <= half * (dx.abs() + dy.abs())
}

#[test]
fn a_barrier_forbids_just_the_pixels_that_it_touches() {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    for _ in 0..40 {
        let a = [rng.random_range(0.0..40.0), rng.random_range(0.0..30.0)];
        let b = [rng.random_range(-20.0..60.0), rng.random_range(-20.0..50.0)];
        let [near, nearly] = [0.502, 0.498].map(|half| pixels_where(|at| meets(a, b, at, half)));
        let sliver = [a, b, [b[0] + 1e-4, b[1]], a].map(in_utm);
        for shape in [("LineString", json!([a, b].map(in_utm))), ("Polygon", json!([sliver]))] {
            let text = geojson([(shape.0, shape.1, json!({}))]);
            let mission = imported(utm(), Import::KeepOut, "wall.geojson", &text).unwrap();
            let found = pixels_of(&mission.route.keep_out);
            assert!(nearly.iter().all(|pixel| found.contains(pixel)), "{a:?} {b:?}");
            assert!(found.iter().all(|pixel| near.contains(pixel)), "{a:?} {b:?}");
        }
    }
}

#[test]
fn a_zone_on_pixel_edges_takes_no_neighbour_and_keeps_its_hole() {
    let ring = |[left, top, right, bottom]: [f64; 4]| {
        [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]].map(in_utm)
    };
    let text = geojson([
        ("Polygon", json!([ring([2.0, 2.0, 7.0, 7.0]), ring([3.0, 3.0, 6.0, 6.0])]), json!({})),
        ("Point", json!(in_utm([20.5, 10.5])), json!({})),
    ]);
    let mission = imported(utm(), Import::KeepOut, "zones.geojson", &text).unwrap();
    let is_on_ring = |[x, y]: [f64; 2]| (x - 4.5).abs().max((y - 4.5).abs()) == 2.0;
    let expected = pixels_where(|at| is_on_ring(at) || at == [20.5, 10.5]);
    assert_eq!(pixels_of(&mission.route.keep_out), expected);
}

#[test]
fn a_mask_on_any_grid_forbids_every_pixel_that_a_marked_one_touches() {
    let (folder, mut rng) = (tempdir().unwrap(), Pcg64Mcg::seed_from_u64(2));
    let path = folder.path().join("mask.tif");
    for (size, shift, mark) in
        [(1.0, 0.0, 255.0), (0.25, 0.0, 1.0), (0.3, 1.13, -1.0), (3.0, -2.5, 7.0)]
    {
        let grid = grid_in("EPSG:32611", in_utm([shift; 2]), 2.0 * size, [40, 30]);
        let marked = (0..25).map(|_| [rng.random_range(0..40), rng.random_range(0..30)]);
        let marked: Vec<[usize; 2]> = marked.collect();
        let value = |(row, col, _)| match marked.contains(&[col, row]) {
            true => mark,
            false => [0.0, f32::NAN][col % 2],
        };
        write_layers(&path, &grid, &["mask".into()], |_| Array3::from_shape_fn((30, 40, 1), value))
            .unwrap();
        let mut mission = Mission::new(utm());
        mission.import(Import::KeepOut, &path, &Progress::default()).unwrap();

        let overlaps = |index: usize, at: f64| {
            (shift + (index as f64 + 0.5) * size - at).abs() < (1.0 + size) / 2.0 - 1e-9
        };
        let is_touched = |[x, y]: [f64; 2]| {
            marked.iter().any(|&[col, row]| overlaps(col, x) && overlaps(row, y))
        };
        assert_eq!(pixels_of(&mission.route.keep_out), pixels_where(is_touched), "{size}");
    }
}

#[test]
fn a_forbidden_strip_between_the_centres_of_pixels_closes_them() {
    let strip = |name, left: f64, right: f64| {
        let ring = [[left, 0.0], [right, 0.0], [right, 9.0], [left, 9.0], [left, 0.0]].map(in_utm);
        ("Polygon", json!([ring]), json!({ "type": name }))
    };
    let text = geojson([strip("rock", 0.0, 4.6), strip("sand", 4.6, 5.4), strip("rock", 5.4, 9.0)]);
    let mut mission = imported(utm(), Import::GroundTypes, "types.geojson", &text).unwrap();
    let sand = GroundType { is_forbidden: true, ..GroundType::named("sand") };
    mission.apply(GroundTypeEdit::Set(1, sand)).unwrap();
    let closed = [3, 4, 5, 6].map(|col| mission.forbidden_ground().get(Pixel::new(col, 4)));
    assert_eq!(closed, [0, 1, 1, 0]);
}

#[test]
fn gales_targets_and_ground_types_import_as_they_are() {
    let data = shared!("data");
    let shell = Shell::new(&data);
    shell.json(&format!(
        "new m.json {GALE} --targets @/gale/targets.csv --ground-types @/gale/ground_types.geojson \
         --ground rf=forbidden --ground SM=0.01 --reference @/gale/ground_types.geojson"
    ));
    let mission = Mission::open(&shell.path("m.json")).unwrap();

    let mut table = csv::Reader::from_path(data.join("gale/targets.csv")).unwrap();
    let rows: Vec<csv::StringRecord> = table.records().try_collect().unwrap();
    assert_eq!((rows.len(), mission.targets.len()), (140, 140));
    for (row, target) in rows.iter().zip(mission.targets.iter()) {
        assert_eq!((&*target.name, &*target.note), (row[0].trim(), row[17].trim()));
        let [x, y] = on_gale([6, 7].map(|column| row[column].parse().unwrap()));
        // The degrees are rounded to 1e-7, which is 0.012 pixels.
        assert_near(target.pixel.centre()[0], x, 0.512);
        assert_near(target.pixel.centre()[1], y, 0.512);
    }

    let types = &mission.ground_types;
    let features = read_json(data.join("gale/ground_types.geojson"))["features"].take();
    let features: Vec<(String, Vec<Vec<[f64; 2]>>)> = (features.as_array().unwrap().iter())
        .map(|feature| {
            let parts = json!([feature["properties"]["Name"], feature["geometry"]["coordinates"]]);
            serde_json::from_value(parts).unwrap()
        })
        .collect();
    assert_eq!(types.list.len(), features.iter().map(|(name, _)| name).unique().count());
    let (forbidden, mut checked) = (mission.forbidden_ground(), 0);
    for (col, row) in iproduct!((0..696).step_by(7), (0..674).step_by(7)) {
        let [x, y] = Pixel::new(col, row).centre();
        let crosses = |(a, b): &([f64; 2], [f64; 2])| {
            (a[1] <= y) != (b[1] <= y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
        };
        let holds = |rings: &[Vec<[f64; 2]>]| {
            let edges =
                rings.iter().flat_map(|ring| ring.iter().copied().map(on_gale).tuple_windows());
            edges.filter(crosses).count() % 2 == 1
        };
        if let Some((name, _)) = features.iter().rfind(|(_, rings)| holds(rings)) {
            let kind = types.of_label(types.map.get(Pixel::new(col, row))).unwrap();
            assert_eq!((&kind.name, kind.speed_m_s), (name, (name == "SM").then_some(0.01)));
            // A forbidden type also closes the pixels that only its edge crosses.
            let is_touched = features.iter().filter(|(name, _)| name == "RF").any(|(_, rings)| {
                let mut edges =
                    rings.iter().flat_map(|ring| ring.iter().copied().map(on_gale).tuple_windows());
                edges.any(|(a, b)| meets(a, b, [x, y], 0.51))
            });
            assert!(is_touched || (forbidden.get(Pixel::new(col, row)) == 1) == (name == "RF"));
            assert!(name != "RF" || forbidden.get(Pixel::new(col, row)) == 1);
            checked += 1;
        }
    }
    assert!(checked > 1000);

    shell.json("tables m.json --targets out.csv");
    shell.json(&format!("new again.json {GALE} --targets out.csv --targets @/gale/targets.csv"));
    assert_eq!(Mission::open(&shell.path("again.json")).unwrap().targets, mission.targets);

    let types = format!("new types.json {GALE} --ground-types @/gale/ground_types.geojson");
    shell.assert_fails(&format!("{types} --ground-attribute code"), "Name, TerrainMIN");
    shell.assert_fails(&format!("{types} --ground sand=forbidden"), "the mission has CPS, SM");
    shell.json(&format!("{types} --ground-attribute color --ground 6=forbidden"));
}

#[test]
fn targets_come_alike_from_tables_and_points() {
    let [x, y] = in_utm([3.5, 4.5]);
    let [lon, lat] = utm().lon_lat(&[[3.5, 4.5]]).unwrap()[0];
    let expected = Target {
        value_bits: 2.5,
        is_required: true,
        note: "=vein, white".into(),
        ..Target::new("Séítah", Pixel::new(3, 4))
    };
    let said = json!({ "Name": "Séítah", "value": 2.5, "required": true, "note": "=vein, white" });
    let rest = "2.5,yes,\"=vein, white\"";
    for (name, text) in [
        ("t.csv", format!("name,col,row,value,required,note\nSéítah,3,4,{rest}")),
        ("t.csv", format!("name,x,y,value,required,note\nSéítah,{x},{y},{rest}")),
        ("t.csv", format!("name,x,y,lon,lat,value,required,note\nSéítah,1,2,{lon},{lat},{rest}")),
        (
            "t.csv",
            "Sol 3\n\nROW;Col;Target;Value;Required;Notes\n4;3;Séítah;2,5;TRUE;=vein, white\n;;"
                .into(),
        ),
        ("t.geojson", geojson([("Point", json!([lon, lat]), said.clone())])),
        ("t.json", geojson([("Point", json!([x, y, 1500.0]), said)])),
    ] {
        let mission = imported(utm(), Import::Targets, name, &text).unwrap();
        assert_eq!(mission.targets[..], *std::slice::from_ref(&expected), "{text}");
    }
    let noted = imported(utm(), Import::Targets, "t.csv", "col,row,note\n3,4,a; b\n5,6,\"c;\"");
    let notes = noted.unwrap().targets.iter().map(|target| target.note.clone()).collect_vec();
    assert_eq!(notes, ["a; b", "c;"]);
    let plain = imported(utm(), Import::Targets, "t.csv", "col,row\n3,4").unwrap();
    assert_eq!(*plain.targets, [Target::new("t 1", Pixel::new(3, 4))]);
}

#[test]
fn a_bad_target_is_named() {
    let point = |name: &str, at| ("Point", json!(in_utm(at)), json!({ "name": name }));
    let many = format!("name,col,row\n{}", "a,1,1\n".repeat(2001));
    for (name, text, words) in [
        ("t.csv", "name,col,row\nNear,1,1\nFar,40,1", &["line 3", "Far", "outside"][..]),
        ("t.csv", "name,lon,lat\nFar,10,10", &["Far", "outside"]),
        ("t.csv", "name,col,row,value\nPoor,1,1,-1", &["Poor", "value"]),
        ("t.csv", "name,col,row,required\nUnsure,1,1,maybe", &["Unsure", "yes or no"]),
        ("t.csv", "name,col,row", &["no targets"]),
        ("t.csv", &many, &["at most 2000"]),
        ("t.geojson", &geojson([point("Near", [1.0; 2]), point("Far", [-1.0; 2])]), &["Far"]),
        ("t.geojson", &geojson([("Point", json!([10, 10]), json!({ "name": "Far" }))]), &["Far"]),
    ] {
        assert_fails(imported(utm(), Import::Targets, name, text).map(drop), words);
    }
}

#[test]
fn a_vehicle_is_a_preset_or_a_file_and_options_override_it() {
    let shell = Shell::new(&shared!("data"));
    let rover = |options: &str| {
        shell.json(&format!("new m.json --force --elevation @/jezero/elevation.tif {options}"));
        Mission::open(&shell.path("m.json")).unwrap().route.rover
    };
    assert_eq!(rover(""), Rover::default());
    for (name, tilt_deg, metres_an_hour) in
        [("Perseverance", 30.0, 72.0), ("curiosity", 30.0, 34.0), ("VIPER", 15.0, 360.0)]
    {
        let found = rover(&format!("--vehicle {name}"));
        assert_eq!(found.max_slope_deg, tilt_deg);
        assert_near(found.speed_m_s * 3600.0, metres_an_hour, 1e-9);
    }
    for name in ["Zoë", "zoe", "person", "person-on-foot", "A person on foot"] {
        VehiclePreset::named(name).unwrap().replacing(Rover::default()).check().unwrap();
    }
    let own = rover("--vehicle viper --max-slope 12 --footprint 1.25 --margin 3");
    assert_eq!(
        (own.max_slope_deg, own.footprint_m, own.margin_m, own.speed_m_s),
        (12.0, 1.25, 3.0, 0.1)
    );
    shell.json("tables m.json --vehicle own.json");
    assert_eq!(rover("--vehicle own.json"), own);

    let new = "new n.json --elevation @/jezero/elevation.tif --vehicle";
    shell.assert_fails(&format!("{new} sojourner"), "one of perseverance");
    shell.write("typo.json", r#"{ "max_slope": 10, "speed_m_s": 1 }"#);
    shell.assert_fails(&format!("{new} typo.json"), "max_slope");
    shell.write("still.json", r#"{ "max_slope_deg": 10, "speed_m_s": 0 }"#);
    shell.assert_fails(&format!("{new} still.json"), "speed must be");
}

#[test]
fn a_raster_opens_as_terrain_only_if_it_holds_heights() {
    let data = shared!("data");
    for (file, is_terrain) in [
        ("elevation/gale_crater_1m.tif", true),
        ("elevation/moon_global.tif", true),
        ("jezero/elevation.tif", true),
        ("gale/ortho.tif", false),
        ("sistan/scene.tif", false),
        ("sistan/units.tif", false),
    ] {
        let sources = Mission::of_raster(&data.join(file)).unwrap().sources;
        let found = (sources.elevation.is_some(), sources.scene.is_none());
        assert_eq!(found, (is_terrain, is_terrain), "{file}");
    }
}

#[test]
fn perseverances_drives_lie_at_their_degrees_on_mars() {
    let data = shared!("data/jezero");
    let grid = Image::open(data.join("elevation.tif")).unwrap().grid().clone();
    let lines = read_lines(data.join("traverse.geojson"), &grid).unwrap();
    let stored = read_json(data.join("traverse.geojson"))["features"].take();
    assert_eq!(lines.len(), 134);
    for (line, stored) in lines.iter().zip(stored.as_array().unwrap()).step_by(19) {
        let corners = stored["geometry"]["coordinates"].as_array().unwrap();
        assert_eq!(line.len(), corners.len());
        for (found, corner) in grid.lon_lat(line).unwrap().into_iter().zip(corners) {
            assert_near(found[0], corner[0].as_f64().unwrap(), 1e-9);
            assert_near(found[1], corner[1].as_f64().unwrap(), 1e-9);
        }
    }
    assert_fails(read_lines(data.join("stops.geojson"), &grid), &["no lines"]);
    assert_fails(read_lines(data.join("traverse.geojson"), &utm()), &["does not overlap"]);
}

#[test]
fn exported_routes_read_back_as_lines() {
    let shell = Shell::new(Path::new(""));
    let flat = |_| Array3::from_shape_fn((30, 40, 1), |(row, _, _)| 100.0 + row as f32 / 100.0);
    write_layers(shell.path("flat.tif"), &utm(), &["height".into()], flat).unwrap();
    shell.json("new m.json --elevation flat.tif --start 5,7 --goal 35,7");
    shell.json("plan m.json --planner direct --save");
    for format in ["geojson", "gpkg", "gpx", "kml"] {
        shell.json(&format!("export m.json --format {format} --out route.{format}"));
        let lines = read_lines(shell.path(&format!("route.{format}")), &utm()).unwrap();
        let [line] = &lines[..] else { panic!("{format} has {} lines", lines.len()) };
        assert_near(line[0][0], 5.5, 0.01);
        assert_near(line[line.len() - 1][0], 35.5, 0.01);
        for [_, y] in line {
            assert_near(*y, 7.5, 0.01);
        }
    }
}

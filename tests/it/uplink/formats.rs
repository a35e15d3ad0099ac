//! Each format, read back by somebody else's reader.

use std::path::Path;
use std::process::Command;

use gdal::Dataset;
use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};
use gdal::vector::LayerAccess;
use itertools::Itertools;
use outcrop::mission::{HypothesisEdit, Mission, RegionEdit};
use outcrop::uplink::Format;
use serde_json::{Value, json};

use super::{list, new_mission_on, number, pixel, rows};
use crate::cli::Shell;
use crate::support::{assert_near, read_json, shared};

const ROTATED: &str = "data/formats/ang20150420t182808_corr_v1e_img_4200-4210_70-80.img";
const GALE: &str = "data/elevation/gale_crater_1m.tif";

/// Runs `tests/readers.py` in the environment that `scripts/test` makes. Without one the test goes
/// without this reader, or fails in CI.
pub fn python(task: &str, paths: &[&Path]) -> Option<Value> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let python = root.join("target/python/bin/python");
    if !python.exists() && std::env::var_os("CI").is_none() {
        eprintln!("skipped a reader: run scripts/test once to install it");
        return None;
    }
    let output = Command::new(python)
        .arg(root.join("tests/readers.py"))
        .arg(task)
        .args(paths)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(serde_json::from_slice(&output.stdout).unwrap())
}

fn x_first(mut system: SpatialRef) -> SpatialRef {
    system.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
    system
}

/// The waypoints of a saved plan on the map, by GDAL's account of the raster alone.
struct Truth {
    system: SpatialRef,
    positions: Vec<[f64; 2]>,
}

impl Truth {
    fn new(shell: &Shell, raster: &Path) -> Self {
        let raster = Dataset::open(raster).unwrap();
        let [x0, x_col, x_row, y0, y_col, y_row] = raster.geo_transform().unwrap();
        let on_map = |waypoint: &Value| {
            let [col, row] = ["col", "row"].map(|axis| waypoint[axis].as_f64().unwrap() + 0.5);
            [x0 + col * x_col + row * x_row, y0 + col * y_col + row * y_row]
        };
        let positions =
            list(&shell.json("plan m.json --save")["waypoints"]).iter().map(on_map).collect_vec();
        assert!(positions.len() > 4);
        Self { system: x_first(raster.spatial_ref().unwrap()), positions }
    }

    #[track_caller]
    fn check(&self, system: &SpatialRef, found: impl IntoIterator<Item = [f64; 2]>) {
        let transform = CoordTransform::new(&x_first(system.clone()), &self.system).unwrap();
        for ([x, y], expected) in found.into_iter().zip_eq(&self.positions) {
            let (mut x, mut y) = ([x], [y]);
            transform.transform_coords(&mut x, &mut y, &mut []).unwrap();
            assert_near((x[0] - expected[0]).hypot(y[0] - expected[1]), 0.0, 0.01);
        }
    }

    /// Checks the points of a layer, in the system that GDAL reads for it, and gives that system.
    #[track_caller]
    fn check_layer(&self, path: &Path, name: Option<&str>) -> SpatialRef {
        let file = Dataset::open(path).unwrap();
        let mut layer =
            name.map_or_else(|| file.layer(0), |name| file.layer_by_name(name)).unwrap();
        let system = layer.spatial_ref().unwrap();
        let shapes = layer.features().map(|feature| feature.geometry().unwrap().clone());
        let points =
            shapes.filter(|shape| shape.geometry_name() == "POINT").map(|point| point.get_point(0));
        self.check(&system, points.map(|(x, y, _)| [x, y]));
        system
    }
}

pub fn export(shell: &Shell, format: Format, options: &str) -> std::path::PathBuf {
    let name = format!("plan.{}", format.extension());
    shell.json(&format!("export m.json --format {} --out {name} {options}", format.name()));
    shell.path(&name)
}

fn pair(value: &Value, keys: [impl serde_json::value::Index; 2]) -> [f64; 2] {
    keys.map(|key| value[key].as_f64().unwrap())
}

#[test]
fn positions_on_a_rotated_grid_agree_in_every_format() {
    let (shell, raster) = (Shell::new(&shared!("")), shared!(ROTATED));
    new_mission_on(&shell, &raster, "--start 0,1 --goal 9,7");
    let (truth, wgs84) = (Truth::new(&shell, &raster), SpatialRef::from_epsg(4326).unwrap());

    truth.check_layer(&export(&shell, Format::GeoJson, ""), None);
    truth.check_layer(&export(&shell, Format::GeoPackage, ""), Some("waypoints"));
    truth.check_layer(&export(&shell, Format::Gpx, ""), Some("route_points"));
    truth.check_layer(&export(&shell, Format::Kml, ""), None);
    let table = rows(export(&shell, Format::Csv, ""));
    truth.check(&truth.system, table.iter().map(|row| ["x", "y"].map(|axis| number(row, axis))));
    truth.check(&wgs84, table.iter().map(|row| ["lon", "lat"].map(|axis| number(row, axis))));
    let plan = read_json(export(&shell, Format::Json, ""));
    truth.check(&wgs84, list(&plan["waypoints"]).iter().map(|stop| pair(stop, ["lon", "lat"])));

    let (qgc, sample) = (
        read_json(export(&shell, Format::Qgc, "")),
        read_json(shared!("plan-formats/qgc/qgroundcontrol_sample.plan")),
    );
    truth.check(
        &wgs84,
        list(&qgc["mission"]["items"])
            .iter()
            .filter(|item| item["command"] == 16)
            .map(|item| pair(&item["params"], [5, 4])),
    );
    for part in ["", "/mission", "/mission/items/0", "/geoFence", "/rallyPoints"] {
        // The speed comes before the first waypoint.
        let [ours, theirs] = [qgc.pointer(&part.replace('0', "1")), sample.pointer(part)]
            .map(|found| found.unwrap().as_object().unwrap());
        assert!(
            theirs.keys().all(|key| ours.contains_key(key))
                && ours.get("version") == theirs.get("version"),
            "{part}"
        );
    }

    let Some(items) = python("waypoints", &[&export(&shell, Format::Mavlink, "")]) else { return };
    let driven = list(&items)[1..].iter().filter(|item| item["command"] == 16);
    truth.check(&wgs84, driven.map(|item| pair(item, ["lon", "lat"])));
    python(
        "validate",
        &[
            &shared!("plan-formats/geojson/FeatureCollection.schema.json"),
            &shell.path("plan.geojson"),
        ],
    );
}

#[test]
fn a_traverse_in_gale_crater_reads_back_on_mars() {
    let (shell, raster) = (Shell::new(&shared!("")), shared!(GALE));
    new_mission_on(&shell, &raster, "--start 20,20 --goal 160,240");
    let truth = Truth::new(&shell, &raster);
    for (format, layer) in [(Format::GeoJson, None), (Format::GeoPackage, Some("waypoints"))] {
        let system = truth.check_layer(&export(&shell, format, ""), layer);
        assert_eq!(system.semi_major().unwrap(), 3_396_190.0);
    }
    let table = rows(export(&shell, Format::Csv, ""));
    // On an equirectangular sphere, an angle is a length over the radius.
    let in_metres = |row| ["lon", "lat"].map(|axis| number(row, axis).to_radians() * 3_396_190.0);
    truth.check(&truth.system, table.iter().map(in_metres));
    assert_eq!(table[0]["body"], "Mars");

    for format in ["qgc", "mavlink", "gpx", "kml"] {
        shell.assert_fails(
            &format!("export m.json --format {format} --out x"),
            "lies on Mars; these formats would do: json, csv, geojson",
        );
    }
    shell.json("new flat.json --image @/data/cuprite/scene.hdr");
    shell.assert_fails("export flat.json --format gpx --out x", "has no map coordinates");
    assert!(!shell.path("x").exists());
}

#[test]
fn a_sequence_follows_its_schema_and_the_missions_dictionary() {
    let shell = Shell::new(&shared!(""));
    new_mission_on(
        &shell,
        &shared!(GALE),
        "--start 20,20 --goal 60,20 --spacing 10 --start-time 2031-02-03T04:05:06",
    );
    shell.json("plan m.json --planner direct --save --drive-command GO,lat,lon,limit=0.5,\"slow\" --measure-command SCAN,true");
    let path = export(&shell, Format::SeqJson, "");
    python("validate", &[&shared!("plan-formats/seqjson/schema-1.3.1.json"), &path]);

    let (sequence, table) = (read_json(path), rows(export(&shell, Format::Csv, "")));
    let steps = list(&sequence["steps"]);
    assert_eq!(
        steps.iter().map(|step| step["stem"].as_str().unwrap()).join(" "),
        "SCAN GO SCAN GO SCAN GO SCAN GO SCAN"
    );
    assert_eq!(steps[0]["time"], json!({ "type": "ABSOLUTE", "tag": "2031-034T04:05:06.000" }));
    assert_eq!(steps[1]["time"], json!({ "type": "COMMAND_COMPLETE" }));
    let arguments = json!([
        { "type": "number", "name": "lat", "value": number(&table[1], "lat") },
        { "type": "number", "name": "lon", "value": number(&table[1], "lon") },
        { "type": "number", "name": "limit", "value": 0.5 },
        { "type": "string", "value": "slow" },
    ]);
    assert_eq!((&steps[1]["args"], pixel(&table[1]).col), (&arguments, 30));
    // Two minutes of measuring, then 10 m × cos 4.664° at half a metre a second.
    assert_eq!(table[1]["arrival_time"], "2031-02-03T04:07:25.934Z");
}

#[test]
fn the_same_inputs_give_the_same_bytes_wherever_they_lie() {
    let (folder, raster) = (shared!(""), shared!(ROTATED));
    let [first, second] = [(); 2].map(|()| {
        let shell = Shell::new(&folder);
        new_mission_on(&shell, &raster, "--start 0,1 --goal 9,7 --seed 18446744073709551615");
        shell.json("plan m.json --save");
        Format::ALL
            .map(|format| std::fs::read(export(&shell, format, "--start-time 2031-02-03")).unwrap())
    });
    for (format, first, second) in itertools::izip!(Format::ALL, first, second) {
        assert!(first == second, "{}", format.name());
        let has_room =
            !matches!(format, Format::Mavlink | Format::HypothesisMap | Format::GeoPackage);
        let text = String::from_utf8_lossy(&first);
        assert!(
            !has_room
                || ["18446744073709551615", "search", "inputs_digest", "Earth"]
                    .iter()
                    .all(|fact| text.contains(fact)),
            "{}",
            format.name()
        );
    }
}

#[test]
fn names_stay_text() {
    const NAME: &str = "=1+1, \"a\" & 'b'\n<script>alert(1)</script>]]>\u{7}";
    let shell = Shell::new(&shared!(""));
    new_mission_on(&shell, &shared!(ROTATED), "--start 0,1 --goal 9,7");
    let mut mission = Mission::open(&shell.path("m.json")).unwrap();
    mission.apply(RegionEdit::Rename(1, NAME.into())).unwrap();
    mission.apply(HypothesisEdit::RenameUnit(0, NAME.into())).unwrap();
    mission.save(&shell.path("m.json")).unwrap();
    shell.json("plan m.json --save");

    assert_eq!(rows(export(&shell, Format::Csv, ""))[0]["region_name"], format!("'{NAME}"));
    for (format, layer, field) in [
        (Format::Gpx, 0, "desc"),
        (Format::GeoPackage, 0, "region_name"),
        (Format::Kml, 0, "region_name"),
    ] {
        let file = Dataset::open(export(&shell, format, "")).unwrap();
        let mut layer = file.layer(layer).unwrap();
        let text = |feature: gdal::vector::Feature| {
            feature.field_as_string(feature.field_index(field).ok()?).ok()?
        };
        assert!(
            layer
                .features()
                .filter_map(text)
                .any(|text| text.contains(NAME.trim_end_matches('\u{7}'))),
            "{}",
            format.name()
        );
    }
    let page = std::fs::read_to_string(export(&shell, Format::Report, "")).unwrap();
    assert!(
        page.contains("&lt;script&gt;alert(1)")
            && !page.contains("<script")
            && !page.contains("\"a\"")
    );
    assert!(!page.contains("http://") && !page.contains("https://"));
}

//! What a vehicle on PX4 or ArduPilot does with an export.

use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};
use gdal::vector::Geometry;
use itertools::{Itertools, iproduct};
use outcrop::raster::{Labels, Shape};
use outcrop::uplink::{Format, Zone, fence};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};

use super::formats::{export, python};
use super::list;
use crate::guard::{field, shell_with_mission};
use crate::sources::write;
use crate::support::{assert_near, read_json};

/// A position as metres east and south of the field's corner, by GDAL.
fn on_field(lat: &Value, lon: &Value) -> [f64; 2] {
    let [from, to] = [4326, 32611].map(|code| {
        let mut system = SpatialRef::from_epsg(code).unwrap();
        system.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
        system
    });
    let (mut x, mut y) = ([lon.as_f64().unwrap()], [lat.as_f64().unwrap()]);
    CoordTransform::new(&from, &to).unwrap().transform_coords(&mut x, &mut y, &mut []).unwrap();
    [x[0] - 500_000.0, 4_100_000.0 - y[0]]
}

/// The seconds that a rover drives and stands. Like PX4, it heeds no waypoint's hold time and takes
/// other commands only in frame 2; like ArduPilot, it drives at 2 m/s until it is told otherwise.
fn drive(items: &[Value]) -> [f64; 2] {
    let (mut at, mut speed_m_s, mut driving_s, mut standing_s) = (None, 2.0, 0.0, 0.0);
    for item in items {
        let param = |index: usize| item["params"][index].as_f64().unwrap();
        match (item["command"].as_u64().unwrap(), item["frame"].as_u64().unwrap()) {
            (178, 2) => speed_m_s = param(1),
            (93, 2) => standing_s += param(0),
            (16, 3) => {
                let [x, y] = on_field(&item["params"][4], &item["params"][5]);
                let [from_x, from_y] = at.replace([x, y]).unwrap_or([x, y]);
                driving_s += (x - from_x).hypot(y - from_y) / speed_m_s;
                assert_eq!(param(0), 0.0, "ArduPilot would wait twice");
            }
            other => panic!("PX4 would refuse {other:?}"),
        }
    }
    [driving_s, standing_s]
}

#[test]
fn a_vehicle_takes_as_long_as_the_plan_says() {
    let shell = shell_with_mission("--speed 0.4 --measure-time 90");
    write(&shell, "dem.tif", &field(), 1, |at, _| at.col.saturating_sub(20) as f32);
    let plan = shell.json("plan m.json --save");
    let stops = list(&plan["waypoints"]).iter().filter(|stop| stop["measure"] == true).count();
    let qgc = read_json(export(&shell, Format::Qgc, ""));
    let items = list(&qgc["mission"]["items"]);
    let [driving_s, standing_s] = drive(items);
    assert!(stops > 2 && standing_s == 90.0 * stops as f64);
    // Speeds are rounded to 1 mm/s, and none here is below 0.1 m/s.
    assert_near(driving_s + standing_s, plan["duration_s"].as_f64().unwrap(), 0.005 * driving_s);
    assert!(items.iter().filter(|item| item["command"] == 178).count() > 1, "the slope slows it");

    if let Some(listed) = python("waypoints", &[&export(&shell, Format::Mavlink, "")]) {
        let as_qgc = |item: &Value| {
            let (first, second) = (&item["params"][0], &item["params"][1]);
            let params = json!([first, second, 0, 0, item["lat"], item["lon"]]);
            json!({ "command": item["command"], "frame": item["frame"], "params": params })
        };
        let listed = list(&listed)[1..].iter().map(as_qgc).collect_vec();
        assert_eq!(drive(&listed), [driving_s, standing_s]);
    }
    shell.json("plan m.json --speed 0.04 --save");
    shell.assert_fails("export m.json --format qgc --out slow.plan", "below 0.05 m/s");
}

#[test]
fn a_keep_out_reaches_the_vehicle_as_a_fence() {
    let shell = shell_with_mission("");
    let is_kept_out = |col, row| (15..25).contains(&col) && (12..22).contains(&row);
    write(&shell, "pit.tif", &field(), 1, |at, _| is_kept_out(at.col, at.row).into());
    shell.json("plan m.json --keep-out pit.tif --save");
    let assert_is_pit = |corners: Vec<[f64; 2]>| {
        let centimetres = corners.iter().map(|at| at.map(|metres| (100.0 * metres).round() as i64));
        let expected = [[15_000, 12_000], [15_000, 22_000], [25_000, 12_000], [25_000, 22_000]];
        assert_eq!(centimetres.sorted().collect_vec(), expected);
    };
    let qgc = read_json(export(&shell, Format::Qgc, ""));
    let [zone] = list(&qgc["geoFence"]["polygons"]) else { panic!("{qgc}") };
    assert_eq!((&zone["inclusion"], &zone["version"]), (&json!(false), &json!(1)));
    assert_is_pit(list(&zone["polygon"]).iter().map(|at| on_field(&at[0], &at[1])).collect());

    export(&shell, Format::Mavlink, "");
    if let Some(items) = python("waypoints", &[&shell.path("plan-fence.waypoints")]) {
        assert!(list(&items).iter().all(|it| it["command"] == 5002 && it["params"][0] == 4.0));
        assert_is_pit(list(&items).iter().map(|it| on_field(&it["lat"], &it["lon"])).collect());
    }
    shell.json("plan m.json --clear keep-outs --save");
    export(&shell, Format::Mavlink, "");
    assert!(!shell.path("plan-fence.waypoints").exists());
}

/// GEOS judges each fence, for anything from one zone to speckle or a ring round the route.
#[test]
fn a_fence_fits_and_parts_the_route_from_every_forbidden_pixel() {
    const SIDE: u32 = 120;
    let shape = |pattern: &str, points: &[[f64; 2]]| {
        let points = points.iter().map(|[x, y]| format!("{x} {y}")).join(",");
        Geometry::from_wkt(&pattern.replace('…', &points)).unwrap()
    };
    let mut kinds = [0; 2];
    for seed in 0..40 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut point = || [(); 2].map(|()| rng.random_range(8.0..112.0));
        let route = (0..5).map(|_| point()).collect_vec();
        let mut forbidden = Labels::new(SIDE, SIDE);
        let (count, radius) =
            [(1, 30.0), (6, 9.0), (14, 5.0), (150, 1.5), (1, 200.0)][seed as usize % 5];
        for from in (0..count).map(|_| point()) {
            let to = [from[0] + radius, from[1] - radius / 3.0];
            forbidden.cover(&Shape::Stroke { from, to, radius }, |_| 1);
        }
        for (&from, &to) in route.iter().tuple_windows() {
            forbidden.cover(&Shape::Stroke { from, to, radius: 4.0 }, |_| 0);
        }

        let zones = fence(&forbidden, &route, 2.0).unwrap_or_else(|why| panic!("{seed}: {why}"));
        assert!(zones.iter().map(|zone| zone.corners.len()).sum::<usize>() <= 63);
        let polygon = |Zone { is_inclusion, corners }: &Zone| {
            kinds[usize::from(*is_inclusion)] += 1;
            (*is_inclusion, shape("POLYGON((…))", &[&corners[..], &corners[..1]].concat()))
        };
        let (polygons, line) =
            (zones.iter().map(polygon).collect_vec(), shape("LINESTRING(…)", &route));
        for (is_inclusion, polygon) in &polygons {
            let allows =
                if *is_inclusion { polygon.contains(&line) } else { polygon.disjoint(&line) };
            assert!(polygon.is_valid() && allows, "{seed}");
        }
        // The ends of a span are nearest to any outline.
        for (span, _) in forbidden.spans(forbidden.bounds()) {
            let xs = [f64::from(span.cols.start) + 0.01, f64::from(span.cols.end) - 0.01];
            for (x, down) in iproduct!(xs, [0.01, 0.99]) {
                let at = shape("POINT(…)", &[[x, f64::from(span.row) + down]]);
                let shuts_out = |(is_inclusion, polygon): &(bool, Geometry)| {
                    polygon.contains(&at) != *is_inclusion
                };
                assert!(polygons.iter().any(shuts_out), "{seed}: {span:?}");
            }
        }
    }
    assert!(kinds.iter().all(|&count| count > 0));
}

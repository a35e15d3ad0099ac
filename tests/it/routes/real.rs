//! Routes on real terrain, through the command line.

use itertools::Itertools;
use serde_json::{Value, from_value};

use super::judge::{Judge, path_of};
use crate::cli::Shell;
use crate::support::{assert_near, read_json, shared};

#[test]
fn the_reference_routes_keep_the_limit_and_beat_the_grids_path() {
    let shell = Shell::new(&shared!(""));
    let models = read_json(shared!("reference/routes.json"));
    let mut count = 0;
    for (name, model) in models.as_object().unwrap() {
        let judge =
            Judge::of_file(shared!("data").join(name), model["limit_deg"].as_f64().unwrap());
        shell.json(&format!(
            "new m.json --force --elevation @/data/{name} --max-slope {}",
            judge.limit_deg
        ));
        for case in model["cases"].as_array().unwrap() {
            let ends =
                ["start", "goal"].map(|end| from_value::<[u32; 2]>(case[end].clone()).unwrap());
            let [start, goal] = ends.map(|end| end.iter().join(","));
            let plan = shell.json(&format!("plan m.json --start {start} --goal {goal}"));
            let path = path_of(&plan);
            assert_eq!(
                [path[0], path[path.len() - 1]],
                ends.map(|end| end.map(|at| f64::from(at) + 0.5))
            );
            assert!(judge.allows(&path), "{case}");
            assert!(judge.length_m(&path) <= case["grid_length_m"].as_f64().unwrap(), "{case}");
            assert!(plan["max_tilt_deg"].as_f64().unwrap() <= judge.limit_deg);
            count += 1;
        }
    }
    assert_eq!(count, 16);
}

#[test]
fn perseverances_drives_pass_at_30_degrees_and_fail_at_15() {
    let shell = Shell::new(&shared!(""));
    shell.json("new m.json --elevation @/data/jezero/elevation.tif --vehicle perseverance");
    let passed = shell.json("check m.json @/data/jezero/traverse.geojson");
    assert_eq!(passed["checks"][0]["result"], "passed");
    // The measured findings have 22.5°, in the projection's metres, which are 2% longer to the east.
    assert_near(passed["max_tilt_deg"].as_f64().unwrap(), 22.5, 0.5);

    let failed = shell.output("check m.json @/data/jezero/traverse.geojson --max-slope 15 --json");
    assert_eq!(failed.status.code(), Some(1));
    let tilt = serde_json::from_slice::<Value>(&failed.stdout).unwrap()["checks"][0].take();
    assert_eq!([&tilt["name"], &tilt["result"]], ["tilt", "failed"]);
    let [col, row] =
        from_value::<[f64; 2]>(tilt["where"].clone()).unwrap().map(|at| at.round() as usize);
    assert!(Judge::of_file(shared!("data/jezero/elevation.tif"), 15.0).tilt_deg([row, col]) > 22.0);
}

#[test]
fn curiositys_targets_are_planned_checked_and_exported_on_gale() {
    let shell = Shell::new(&shared!(""));
    shell.json(
        "new m.json --image @/data/gale/ortho.tif --elevation @/data/elevation/gale_crater_1m.tif \
         --ground-types @/data/gale/ground_types.geojson --ground-attribute Name \
         --targets @/data/gale/targets.csv --vehicle curiosity --max-slope 20 --start 565,318 --goal start",
    );
    let plan = shell.json("plan m.json --budget 600 --save");
    // The image has two pixels to each of the model's.
    let path = path_of(&plan).into_iter().map(|at| at.map(|at| at / 2.0)).collect_vec();
    let judge = Judge::of_file(shared!("data/elevation/gale_crater_1m.tif"), 20.0);
    assert!(judge.allows(&path) && 0.996 * judge.length_m(&path) <= 600.0);

    let mission = outcrop::mission::Mission::open(&shell.path("m.json")).unwrap();
    let is_on_path = |pixel: outcrop::geo::Pixel| path.contains(&pixel.centre().map(|at| at / 2.0));
    let measured: Vec<String> = from_value(plan["targets"].clone()).unwrap();
    let visited = mission.targets.iter().filter(|target| measured.contains(&target.name));
    assert!(measured.len() > 70 && visited.filter(|target| is_on_path(target.pixel)).count() > 70);
    assert_near(plan["score_bits"].as_f64().unwrap(), measured.len() as f64, 1e-9);

    let results = |checks: Value| {
        checks["checks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|check| check["result"].clone())
            .collect_vec()
    };
    assert!(results(shell.json("check m.json")).iter().all(|result| result == "passed"));
    for (format, file) in [("geojson", "p.geojson"), ("gpkg", "p.gpkg")] {
        shell.json(&format!("export m.json --format {format} --out {file}"));
        assert_eq!(
            shell.json(&format!("check m.json {file}"))["max_tilt_deg"],
            plan["max_tilt_deg"]
        );
    }
}

#[test]
fn terrain_layers_are_written_on_the_models_grid() {
    let shell = Shell::new(&shared!(""));
    let model = "@/data/elevation/gale_crater_1m.tif";
    shell.json(&format!(
        "new m.json --image @/data/gale/ortho.tif --elevation {model} --max-slope 15"
    ));
    shell.json("terrain m.json --layer tilt --out tilt.tif");
    shell.json("terrain m.json --layer cost --from 108,120 --out cost.tif");
    let [tilts, costs] =
        ["tilt.tif", "cost.tif"].map(|name| Judge::of_file(shell.path(name), 0.0).heights_m);
    let judge = Judge::of_file(shared!("data/elevation/gale_crater_1m.tif"), 15.0);
    assert_eq!(tilts.dim(), judge.heights_m.dim());
    for (at, &tilt) in tilts.indexed_iter().filter(|(_, tilt)| !tilt.is_nan()) {
        // A pixel is 0.33% narrower on the ground than in the projection, which adds under 0.1°.
        assert_near(tilt.into(), judge.tilt_deg(at.into()), 0.1);
        assert!(tilt <= 15.0 || costs[at].is_nan());
    }
    // The second reference route begins there.
    assert!((255.0_f32.hypot(57.0) * 0.996..=278.6).contains(&costs[[117, 309]]));
}

#[test]
fn a_tour_of_targets_comes_near_the_best_known() {
    let shell = Shell::new(&shared!(""));
    let folder = shared!("reference/orienteering");
    let records = std::fs::read_to_string(folder.join("best_known.csv")).unwrap();
    let mut shares = Vec::new();
    for record in records.lines().skip(1).step_by(5) {
        let (name, best, _) = record.split(',').collect_tuple().unwrap();
        let text = std::fs::read_to_string(folder.join(name)).unwrap();
        let section = |heading: &str| {
            let lines = text.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
            lines
                .map_while(|line| {
                    line.split_whitespace()
                        .skip(1)
                        .map(str::parse)
                        .try_collect()
                        .ok()
                        .filter(|row: &Vec<f64>| !row.is_empty())
                })
                .collect_vec()
        };
        let limit: f64 = text
            .split_once("COST_LIMIT")
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap()
            .trim_matches([' ', ':'])
            .parse()
            .unwrap();
        let places = section("NODE_COORD_SECTION")
            .iter()
            .map(|at| [at[0].round(), at[1].round()])
            .collect_vec();
        let values = section("NODE_SCORE_SECTION").concat();
        let side = places.as_flattened().iter().fold(0.0, |most: f64, &at| most.max(at)) as u32 + 1;
        std::fs::write(shell.path("blank.vrt"), format!(r#"<VRTDataset rasterXSize="{side}" rasterYSize="{side}"><VRTRasterBand dataType="Byte" band="1"/></VRTDataset>"#)).unwrap();
        let rows = places
            .iter()
            .zip(&values)
            .enumerate()
            .map(|(index, ([x, y], value))| format!("T{index},{x},{y},{value}\n"));
        shell.write("targets.csv", format!("name,col,row,value\n{}", rows.format("")));
        shell.json(&format!(
            "new m.json --force --regions blank.vrt --pixel-size 1 --targets targets.csv --targets-only --start {} --goal start --budget {limit}",
            places[0].iter().join(",")
        ));
        let plan = shell.json("plan m.json");
        let stops = plan["waypoints"]
            .as_array()
            .unwrap()
            .iter()
            .map(|stop| ["col", "row"].map(|axis| stop[axis].as_f64().unwrap()))
            .collect_vec();
        assert!(
            stops
                .iter()
                .tuple_windows()
                .map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1]))
                .sum::<f64>()
                <= limit
        );
        let collected = places.iter().zip(&values).filter(|(place, _)| stops.contains(place));
        shares.push(collected.map(|(_, value)| value).sum::<f64>() / best.parse::<f64>().unwrap());
    }
    assert!(outcrop::stats::mean(&shares) >= 0.995, "{shares:?}");
}

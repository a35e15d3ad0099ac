//! Edited plans, and plans that are cut into days.

use itertools::Itertools;
use ndarray::Array2;
use outcrop::geo::{Pixel, PixelRect};
use outcrop::mission::{Edit, HypothesisEdit, Mission, RegionEdit, RouteEdit};
use outcrop::raster::{Labels, Shape};
use outcrop::terrain::{Resource, Rover};
use outcrop::traverse::*;
use outcrop::work::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{list, new_mission_on, number, pixel, rows};
use crate::cli::{NEW_WORLD, Shell};
use crate::routes::judge::Judge;
use crate::routes::{drive_grid, hilly};
use crate::support::{assert_near, shared};

#[test]
fn each_day_keeps_its_budget_and_ends_on_level_ground() {
    let (progress, area, mut fitted) = (Progress::default(), PixelRect::of_size(24, 9), 0);
    for seed in 0..40 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        // Rough enough that few sites are fit for a night, and nowhere too rough to drive.
        let heights_m = Array2::from_shape_fn((9, 24), |_| rng.random_range(0.0..26.0));
        let judge = Judge { heights_m, size_m: 10.0, limit_deg: 10.0 };
        let is_level = |site: &Pixel| judge.is_drivable([site.row as usize, site.col as usize]);
        let rover = Rover { max_slope_deg: 89.0, ..Rover::default() };
        let grid = drive_grid(&hilly(judge.heights_m.clone(), 10.0, rover), Resource::Distance);
        let lattice = Lattice::new(area, Pixel::default(), [1, 1]).unwrap();
        let ground = Ground::on_lattice(grid, &lattice, None, &progress).unwrap();
        let (days, daily_m) = (rng.random_range(5..9), rng.random_range(46.0..62.0));
        let request = Request {
            budget: Some(days as f64 * daily_m),
            ..Request::between(Pixel::new(0, 4), Pixel::new(23, 4))
        };
        let (problem, calendar) = (
            Problem::new(&ground, &request).unwrap(),
            Calendar { days, overnight_slope_deg: 10.0 },
        );
        let objective =
            outcrop::analysis::Stakes::none(Labels::new(24, 9)).objective(ground.sites());
        let planner = [Planner::Direct, Planner::Random][seed as usize % 2];
        let route = calendar
            .fit(
                &problem,
                &objective,
                |problem, objective| {
                    Ok(planner
                        .plan(problem, objective, Settings::seeded(seed), &progress)?
                        .waypoints)
                },
                &progress,
            )
            .unwrap();

        // By brute force: where the rover can be each evening, if any site may be driven to.
        let gap_m = |a: Pixel, b: Pixel| {
            let [across, down] = [a.col.abs_diff(b.col), a.row.abs_diff(b.row)].map(f64::from);
            10.0 * (across.max(down) + (2_f64.sqrt() - 1.0) * across.min(down))
        };
        let evenings = (1..days).fold(vec![request.start], |before, _| {
            let is_near = |site: &Pixel| before.iter().any(|&camp| gap_m(camp, *site) <= daily_m);
            lattice.pixels().filter(is_level).filter(is_near).collect()
        });
        let is_possible = evenings.iter().any(|&camp| gap_m(camp, Pixel::new(23, 4)) <= daily_m);
        let nights = calendar.nights(&route, &problem);
        assert_eq!(nights.is_ok(), is_possible, "seed {seed}");
        let Ok(nights) = nights else { continue };
        fitted += 1;
        assert!(nights.len() < days && route.last().unwrap().pixel == Pixel::new(23, 4));
        assert!(nights.iter().all(|&night| is_level(&route[night].pixel)));
        for (morning, evening) in
            [0].into_iter().chain(nights).chain([route.len() - 1]).tuple_windows()
        {
            let legs = route[morning..=evening].iter().tuple_windows();
            let driven_m: f64 =
                legs.map(|(a, b)| judge.length_m(&[a.pixel.centre(), b.pixel.centre()])).sum();
            assert!(driven_m <= daily_m, "seed {seed}");
        }
    }
    assert!((10..40).contains(&fitted), "{fitted} of 40 fit their days");
}

#[test]
fn the_days_of_a_week_export_one_by_one() {
    let shell = Shell::new(&shared!(""));
    let options =
        "--elevation @/data/elevation/gale_crater_1m.tif --spacing 10 --start 20,20 --goal 300,300";
    new_mission_on(&shell, &shared!("data/elevation/gale_crater_1m.tif"), options);
    shell.json(
        "plan m.json --days 5 --daily-budget 110 --today 100 --start-time 2031-02-03T09:00 --save",
    );
    shell.json("export m.json --format csv --out week.csv");
    let week = rows(shell.path("week.csv"));

    let mut joined = vec![pixel(&week[0])];
    for (index, sol) in week.iter().map(|row| row["day"].clone()).dedup().enumerate() {
        assert_eq!(sol, (100 + index).to_string());
        shell.json(&format!("export m.json --format csv --out sol.csv --day {sol}"));
        let day = rows(shell.path("sol.csv"));
        assert!(number(day.last().unwrap(), "distance_m") <= 110.0);
        assert_eq!(pixel(&day[0]), *joined.last().unwrap());
        joined.extend(day[1..].iter().map(pixel));
        if index == 1 {
            // A sol is 24 h 39 min 35.244 s.
            assert_eq!(
                (day[0]["arrival_time"].as_str(), day[0]["measure"].as_str()),
                ("2031-02-04T09:39:35.244Z", "false")
            );
        }
    }
    assert_eq!(joined, week.iter().map(pixel).collect_vec());
    assert_eq!(
        shell.json("export m.json --format seqjson --out sol.json")["days"],
        serde_json::json!([100])
    );
    // Tomorrow's plan must fit wherever today's rest would have.
    shell.json("plan m.json --resource time --days 6 --daily-budget 700 --overnight-slope 4 --stop 150,100 --save");
    assert_eq!(
        list(&shell.json("rehearse m.json")["days"]).last().unwrap()["ended_at"],
        serde_json::json!({ "col": 300, "row": 300 })
    );
    shell.assert_fails("export m.json --format csv --out sol.csv --day 7", "has no sol 7");
    shell.assert_fails(
        "plan m.json --resource distance --days 100 --daily-budget 9",
        "has no site to stay overnight at within a day's 9 m",
    );
    shell.assert_fails(
        "plan m.json --resource time --days 2 --daily-budget 90000",
        "a sol has only",
    );
}

#[test]
fn pins_skips_and_drawings_shape_the_plan() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    let measured = |options: &str| {
        let plan = shell.json(&format!("plan world.json {options}"));
        let stops = list(&plan["waypoints"]).iter().filter(|stop| stop["measure"] == true);
        (stops.map(|stop| format!("{},{}", stop["col"], stop["row"])).collect_vec(), plan)
    };
    let (own, _) = measured("");
    let (edited, _) = measured(&format!("--skip {} --stop 3,8", own[5]));
    assert!(edited.contains(&"3,8".to_owned()) && !edited.contains(&own[5]));

    measured("--stop 3,8 --save");
    let (moved, _) = measured("--stop 5,9 --skip 3,8");
    assert!(
        measured("--stop 5,9").0.contains(&"3,8".to_owned()) && !moved.contains(&"3,8".to_owned())
    );

    // Ten sites up and sixteen across, 200 m apart.
    let (drawn, plan) = measured("--fresh --via 0,8 --save");
    assert_eq!((drawn.len(), drawn[10].as_str(), &plan["planner"]), (27, "0,8", &"drawn".into()));
    assert_near(plan["length_m"].as_f64().unwrap(), 5200.0, 1e-6);
    assert_eq!(measured("").0, drawn);
    assert_eq!(measured("--fresh").0, own);
    shell.assert_fails("plan world.json --via 0,0 --save", "over its budget");
}

#[test]
fn a_stale_plan_is_not_exported() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_WORLD);
    shell.json("plan world.json --planner greedy --save");
    let planned = Mission::open(&shell.path("world.json")).unwrap();
    let corner = Shape::Stroke { from: [0.0; 2], to: [0.0; 2], radius: 1.0 };
    let changes: [(Edit, &str); 6] = [
        (RegionEdit::Prior(3, None).into(), "the priors changed"),
        (RegionEdit::Erase(corner.clone(), None).into(), "the regions changed"),
        (HypothesisEdit::Shares(0, None).into(), "the tables changed"),
        (RouteEdit::KeepOut(corner, true).into(), "the keep-out zones changed"),
        (RouteEdit::Budget(Some(9000.0)).into(), "or budget changed"),
        (RegionEdit::Rename(3, "Mesa".into()).into(), ""),
    ];
    for (edit, message) in changes {
        let mut mission = planned.clone();
        mission.apply(edit).unwrap();
        mission.save(&shell.path("world.json")).unwrap();
        match (message, "export world.json --format json --out plan.json") {
            ("", line) => drop(shell.json(line)),
            (_, line) => shell.assert_fails(line, message),
        }
        assert_eq!(shell.path("plan.json").exists(), message.is_empty());
    }
}

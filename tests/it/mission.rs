//! Edits, undo and the mission file.

use outcrop::analysis::{Downlink, Report};
use outcrop::geo::{Grid, Pixel, PixelRect, Tie};
use outcrop::mission::*;
use outcrop::raster::Shape;
use outcrop::scene::Corrections;
use outcrop::spectra::library::Spectrum;
use outcrop::terrain::{Elevation, Resource, Rover};
use outcrop::traverse::{Calendar, Planner, Waypoint};
use outcrop::{belief::normalised, table::Table};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tempfile::TempDir;

/// Any edit, which the mission may well refuse.
/// A measurement with all that one can have.
fn whole(pixel: Pixel) -> Measurement {
    let spectrum =
        RawSpectrum { wavelengths_nm: [400.5, 900.0].into(), values: [0.1, -3e-9].into() };
    Measurement {
        position: pixel.centre().map(|at| at + 0.1),
        time: Epoch::parse_time("2031-200T04:05:06.789").ok(),
        note: "a \"note\"".to_owned(),
        spectrum: Some(spectrum),
        ..Measurement::blank(pixel)
    }
}

fn random_edit(rng: &mut Pcg64Mcg, mission: &Mission) -> Edit {
    let (id, other, index) =
        (rng.random_range(0..5), rng.random_range(1..5), rng.random_range(0..4));
    let mut pixel = || Pixel::new(rng.random_range(0..310), rng.random_range(0..280));
    let (a, b, c) = (pixel(), pixel(), pixel());
    let stroke =
        Shape::Stroke { from: a.centre(), to: b.centre(), radius: rng.random_range(0.5..40.0) };
    let mut shares = |count: usize| normalised((0..count).map(|_| rng.random::<f64>()));
    let hypotheses = &mission.hypotheses;
    let (prior, minerals, row) =
        (shares(hypotheses.units.len()), shares(hypotheses.minerals.len()), shares(2));
    let name = format!("\"{}\",\n=é", rng.random_range(0..9));
    let table = Table {
        rows: vec![name.clone()],
        columns: vec!["a".into(), "b".into()],
        values: ndarray::array![[row[0], row[1]]],
    };
    let own_shares = hypotheses
        .unit_names()
        .into_iter()
        .take(index)
        .map(|unit| (unit, [(name.clone(), 1.0)].into()));
    let own =
        Overrides { shares: own_shares.collect(), confusion: (id == 2).then(|| table.clone()) };
    let image = std::path::PathBuf::from(format!("/images/{other}.tif"));
    let edits: Vec<Edit> = vec![
        RegionEdit::Add.into(),
        RegionEdit::Add.into(),
        RegionEdit::Paint { id, shape: stroke.clone(), locked: rng.random() }.into(),
        RegionEdit::Paint {
            id,
            shape: Shape::Polygon([a, b, c].map(Pixel::centre).into()),
            locked: false,
        }
        .into(),
        RegionEdit::Erase(stroke.clone(), rng.random::<bool>().then_some(id)).into(),
        RegionEdit::Rename(id, name.clone()).into(),
        RegionEdit::Recolour(id, rng.random()).into(),
        RegionEdit::Prior(id, Some(prior)).into(),
        RegionEdit::Priority(id, rng.random_range(-1.0..3.0)).into(),
        RegionEdit::Merge { from: id, into: other }.into(),
        RegionEdit::Delete(id).into(),
        HypothesisEdit::AddUnit.into(),
        HypothesisEdit::AddUnit.into(),
        HypothesisEdit::RemoveUnit(index).into(),
        HypothesisEdit::RenameUnit(index, name.clone()).into(),
        HypothesisEdit::Shares(index, Some(minerals)).into(),
        HypothesisEdit::AddMineral(name.clone()).into(),
        HypothesisEdit::RemoveMineral(index).into(),
        HypothesisEdit::UnitMinerals(table.clone()).into(),
        HypothesisEdit::Confusion(Confusion::Given(table)).into(),
        HypothesisEdit::Confusion(Confusion::Assumed(rng.random())).into(),
        HypothesisEdit::Dependence(
            [Dependence::Given(rng.random()), Dependence::Learned, Dependence::Independent]
                [index % 3],
        )
        .into(),
        Preset::ALL[index % 2].edit(),
        RegionEdit::Override(id, own).into(),
        RegionEdit::Split(id, mission.regions.map.cut(id, &[a, b, c].map(Pixel::centre)).unwrap())
            .into(),
        RecognitionEdit::Example(stroke.clone(), Some(index)).into(),
        RecognitionEdit::Teacher(
            [Teacher::ReferenceMap, Teacher::Library, Teacher::Examples][index % 3],
        )
        .into(),
        RecognitionEdit::BlandRegion(Some(id)).into(),
        RecognitionEdit::SwitchedBands([index, 7].into()).into(),
        RecognitionEdit::Instrument(outcrop::scene::Instrument {
            noise: rng.random_range(0.0..1.2),
            ..Default::default()
        })
        .into(),
        RouteEdit::Start(a).into(),
        RouteEdit::Goal([Goal::At(a), Goal::Start, Goal::Free, Goal::Unset][index]).into(),
        RouteEdit::Stops(vec![a, b]).into(),
        RouteEdit::Budget(Some(rng.random_range(-10.0..1e4))).into(),
        RouteEdit::Resource(Resource::ALL[index % 3]).into(),
        RouteEdit::Planner(Planner::ALL[index]).into(),
        RouteEdit::TargetsOnly(rng.random()).into(),
        RouteEdit::Rover(Rover {
            footprint_m: rng.random_range(-1.0..5.0),
            margin_m: rng.random_range(-1.0..5.0),
            ..Rover::default()
        })
        .into(),
        TargetEdit::Add(vec![mission.new_target(a), Target::new(name.clone(), a)]).into(),
        TargetEdit::Set(
            index,
            Target {
                value_bits: rng.random_range(-1.0..5.0),
                is_required: true,
                note: name.clone(),
                ..Target::new("Agency", b)
            },
        )
        .into(),
        TargetEdit::Remove(index).into(),
        GroundTypeEdit::Add.into(),
        GroundTypeEdit::Add.into(),
        GroundTypeEdit::Paint(stroke.clone(), index.checked_sub(1)).into(),
        GroundTypeEdit::Remove(index).into(),
        GroundTypeEdit::Set(
            index,
            GroundType {
                fringe: None,
                name: name.clone(),
                speed_m_s: Some(rng.random_range(-0.1..1.0)),
                is_forbidden: rng.random(),
            },
        )
        .into(),
        RouteEdit::KeepOut(stroke, rng.random()).into(),
        Edit::StudyArea(PixelRect::between(a, b)),
        Edit::PixelSize(rng.random_range(-1.0..30.0)),
        Downlink {
            rows: vec![
                Report { measurement: Measurement::new(a, &name), day: None, is_missed: false },
                Report { measurement: whole(b), day: Some(index as i64), is_missed: false },
                Report { measurement: Measurement::blank(c), day: Some(2), is_missed: true },
            ],
            rover: rng.random::<bool>().then_some(c),
            ..Downlink::default()
        }
        .take_in(mission, None)
        .map_or(Edit::All(Vec::new()), |intake| intake.edit),
        mission
            .plan
            .as_deref()
            .map_or(Edit::Plan(None), |plan| mission.sending(plan.clone()).into()),
        JournalEdit::Correct(index, name.clone()).into(),
        JournalEdit::Arrive(a).into(),
        JournalEdit::Forget(
            mission.measurements.iter().step_by(2).map(|made| made.pixel).collect(),
        )
        .into(),
        RouteEdit::Skipped(vec![a]).into(),
        RouteEdit::Drawn(vec![b, c]).into(),
        RouteEdit::Calendar(Calendar {
            days: index,
            overnight_slope_deg: rng.random_range(0.0..99.0),
        })
        .into(),
        Edit::Epoch(
            mission
                .clock()
                .starting(mission.today(), Epoch::parse_time("2031-200T04:05:06.789").ok()),
        ),
        Edit::Epoch(mission.clock().numbering(mission.today(), id.into())),
        Edit::Dictionary(Dictionary {
            drive: format!("GO lat {id} to=\"a b\"").parse().unwrap(),
            ..Default::default()
        }),
        SourceEdit::Corrections(Corrections {
            fill: Some(-0.005),
            scale: Some(rng.random_range(-1.0..9.0)),
            wavelengths_nm: Some(row),
        })
        .into(),
        SourceEdit::AddImage(image.clone()).into(),
        SourceEdit::RemoveImage(image.clone()).into(),
        SourceEdit::Ties(image, vec![Tie { shown: a.centre(), truly: b.centre() }; index]).into(),
        Edit::Seed(rng.random()),
        Edit::Plan(Some(SavedPlan {
            planner: Planner::Greedy,
            waypoints: vec![Waypoint { pixel: c, measure: true }],
            path: rng
                .random_bool(0.5)
                .then(|| outcrop::traverse::Path { legs: vec![vec![c.centre()]] }),
            nights: vec![0; index % 2],
            budget: Some(5.0),
            inputs: Some(Fingerprint::of(mission)),
        })),
    ];
    edits[rng.random_range(0..edits.len())].clone()
}

#[test]
fn any_edits_undo_redo_and_survive_the_file() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("mission.json");
    for seed in 0..30 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut history = History::new(Mission::new(Grid::plain(300, 270)));
        let mut states = vec![history.current().clone()];
        for _ in 0..120 {
            let refused = history.apply(random_edit(&mut rng, history.current())).is_err();
            assert!(!refused || history.current() == states.last().unwrap());
            if rng.random_bool(0.1) {
                history.abandon();
            } else if history.commit() {
                states.push(history.current().clone());
            }
        }
        history.current().save(&path).unwrap();
        assert_eq!(Mission::open(&path).unwrap(), *history.current(), "seed {seed}");

        for state in states.iter().rev() {
            assert_eq!(history.current(), state);
            history.undo();
        }
        for state in &states {
            assert_eq!(history.current(), state);
            history.redo();
        }
    }
}

#[test]
fn a_mission_of_format_1_opens_whole() {
    let stored =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/missions/format-1.json");
    let mission = Mission::open(&stored).unwrap();
    assert_eq!(mission.hypotheses.unit_names(), ["lake", "dune"]);
    assert_eq!(
        mission.regions.map.read(mission.study_area, 1),
        ndarray::array![[1, 1, 1, 1], [2, 2, 2, 2]]
    );
    assert_eq!(*mission.regions.list[&1].prior_over(2), [0.25, 0.75]);
    assert_eq!(
        mission.measurements[2],
        Measurement { filing: Filing::BeforeDrive, ..Measurement::new(Pixel::new(2, 1), "basalt") }
    );
    assert_eq!(
        (mission.route.goal, mission.route.budget),
        (Goal::At(Pixel::new(3, 1)), Some(50.0))
    );
    assert_eq!(mission.range_of(0), 0..mission.measurements.len());
    assert_eq!(mission.plan.unwrap().waypoints.last().unwrap().pixel, Pixel::new(3, 1));
}

#[test]
fn a_mission_and_a_hypothesis_map_of_format_2_open_whole() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/missions");
    let [mission, map] = ["json", "hmap"]
        .map(|ending| Mission::open(&folder.join("format-2").with_extension(ending)).unwrap());
    for mission in [&mission, &map] {
        assert_eq!(
            mission.days.iter().map(|day| (day.measurements, day.ended_at)).collect::<Vec<_>>(),
            [(2, Some(Pixel::new(5, 3)))]
        );
        assert_eq!((mission.route.calendar.days, mission.route.is_start_exact), (2, true));
        assert_eq!(
            (&*mission.route.skipped, &*mission.route.drawn),
            (&[Pixel::new(8, 0)][..], &[Pixel::new(8, 4)][..])
        );
        assert_eq!(mission.clock().start(1), Epoch::parse_time("2031-02-04 09:00").ok());
        let driven = mission.plan_of(0).unwrap().waypoints_of(0).unwrap();
        assert_eq!((mission.today(), driven.len(), driven[1].pixel), (1, 2, Pixel::new(4, 0)));
        assert_eq!(mission.dictionary.drive.to_string(), "GO col row");
    }
    assert_eq!(mission.sources.corrections.scale, Some(100.0));
    assert_eq!(
        mission.sources.ties[&mission.sources.images[0]],
        [Tie { shown: [1.0, 2.0], truly: [1.5, 2.5] }]
    );
    assert_eq!(mission.plan.as_ref().unwrap().nights.len(), 1);

    let onboard = map.onboard.as_ref().unwrap();
    let mut reader =
        onboard.spectrometer.as_ref().unwrap().reader(outcrop::spectra::Air::Humid).unwrap();
    let spectrum =
        |values: [f32; 3]| Spectrum::new("", [500.0, 1000.0, 2000.0].into_iter().zip(values));
    assert_eq!(
        [[0.2, 0.3, 0.4], [0.5, 0.4, 0.3]].map(|values| reader.read(&spectrum(values)).unwrap()),
        ["1", "2"]
    );
    let Elevation::AlongLegs(slopes) = &onboard.elevation else { panic!("its terrain is lost") };
    assert_eq!(slopes.legs[0][0].climb_mm, 2000);
}

#[test]
fn a_mission_and_a_hypothesis_map_of_format_3_open_whole() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/missions");
    let [mission, map] = ["json", "hmap"]
        .map(|ending| Mission::open(&folder.join("format-3").with_extension(ending)).unwrap());
    for mission in [&mission, &map] {
        let [ledge, _] = &mission.targets[..] else { panic!("it had two targets") };
        assert_eq!(
            (ledge.pixel, ledge.is_required, &*ledge.note),
            (Pixel::new(20, 4), true, "Bedded")
        );
        assert_eq!((mission.route.rover.footprint_m, mission.route.rover.margin_m), (3.0, 0.5));
        assert_eq!(mission.ground_types.list[0].speed_m_s, Some(0.2));
        assert_eq!(mission.ground_types.map.get(Pixel::new(5, 19)), 1);
        assert_eq!(mission.measurements[0].note, "Dusty");
        assert_eq!(*mission.measurements[1].spectrum.as_ref().unwrap().values, [0.2, 0.3]);
        assert_eq!(mission.days[0].missed[0].pixel, Pixel::new(5, 9));
        assert!(mission.doubt.is_some());
    }
    for plan in [mission.plan.as_ref().unwrap(), &mission.sent[0].plan] {
        assert!(plan.path.as_ref().unwrap().points().contains(&[20.5, 4.5]));
    }
    let Elevation::Model(heights) = &map.onboard.as_ref().unwrap().elevation else {
        panic!("its terrain is lost")
    };
    assert_eq!([11, 12, 13].map(|col| heights.heights_m()[[3, col]]), [2.75, 8.0, 3.25]);
}

#[test]
fn a_mission_moves_with_its_files() {
    let root = TempDir::new().unwrap();
    let root = root.path().canonicalize().unwrap();
    for folder in ["old/data", "old/missions"] {
        std::fs::create_dir_all(root.join(folder)).unwrap();
    }
    let mut mission = Mission::new(Grid::plain(4, 4));
    mission.apply(Edit::Elevation(Some(root.join("old/data/heights.tif")))).unwrap();
    mission.save(&root.join("old/missions/sol.json")).unwrap();
    std::fs::rename(root.join("old"), root.join("new")).unwrap();

    let moved = Mission::open(&root.join("new/missions/sol.json")).unwrap();
    assert_eq!(moved.sources.elevation, Some(root.join("new/data/heights.tif")));
}

#[test]
fn files_that_cannot_be_trusted_are_refused() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("mission.json");
    let mut mission = Mission::new(Grid::plain(40, 40));
    let shape = Shape::Stroke { from: [30.0; 2], to: [35.0; 2], radius: 3.0 };
    let edits = [RegionEdit::Add, RegionEdit::Paint { id: 1, shape, locked: false }];
    mission.apply(Edit::All(edits.map(Edit::from).into())).unwrap();
    mission.save(&path).unwrap();
    let text = std::fs::read_to_string(&path).unwrap();

    for (damaged, cause) in [
        (text.replace("\"version\": 3", "\"version\": 4"), "newer Outcrop"),
        (text.replace("\"id\": 1", "\"id\": 2"), "no region 1"),
        (text.replace("\"width\": 40", "\"width\": 20"), "does not fit the grid"),
        (text.replace("\"prior\": null", "\"prior\": [0.5]"), "the prior of region 1"),
        (text[..text.len() / 2].to_owned(), "damaged"),
        ("{}".to_owned(), "not an Outcrop mission"),
    ] {
        std::fs::write(&path, damaged).unwrap();
        let message = Mission::open(&path).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("mission.json"), "{message}");
    }
    std::fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(Mission::open(&path).unwrap(), mission);
}

#[test]
fn a_new_unit_is_not_ruled_out_by_old_priors() {
    let mut mission = Mission::new(Grid::plain(4, 4));
    let edits = [
        HypothesisEdit::AddUnit.into(),
        HypothesisEdit::AddUnit.into(),
        RegionEdit::Add.into(),
        RegionEdit::Prior(1, Some(vec![0.75, 0.25])).into(),
        HypothesisEdit::AddUnit.into(),
    ];
    mission.apply(Edit::All(edits.into())).unwrap();
    assert_eq!(*mission.regions.list[&1].prior_over(3), [0.5, 0.5 / 3.0, 1.0 / 3.0]);
}

fn square(col: f64, row: f64) -> Shape {
    Shape::Polygon(vec![[col, row], [col + 2.0, row], [col + 2.0, row + 2.0], [col, row + 2.0]])
}

#[test]
fn forbidden_ground_is_the_keep_outs_and_the_forbidden_types() {
    let mut mission = Mission::new(Grid::plain(8, 1));
    let sand = GroundType { is_forbidden: true, ..GroundType::named("Sand") };
    let mut edits = vec![RouteEdit::KeepOut(square(0.0, 0.0), true).into()];
    for index in 0..3 {
        let paint = GroundTypeEdit::Paint(square(2.0 + 2.0 * index as f64, 0.0), Some(index));
        edits.extend([GroundTypeEdit::Add, paint].map(Edit::from));
    }
    edits.extend([GroundTypeEdit::Set(2, sand), GroundTypeEdit::Remove(0)].map(Edit::from));
    mission.apply(Edit::All(edits)).unwrap();

    let row = |labels: &outcrop::raster::Labels| labels.read(labels.bounds(), 1).row(0).to_vec();
    assert_eq!(row(&mission.ground_types.map), [0, 0, 0, 0, 1, 1, 2, 2]);
    assert_eq!(row(&mission.forbidden_ground()), [1, 1, 0, 0, 0, 0, 1, 1]);
}

#[test]
fn targets_ground_types_and_the_vehicle_make_a_plan_stale_and_their_names_do_not() {
    let mut mission = Mission::new(Grid::plain(8, 8));
    let target = Target::new("Agency", Pixel::new(3, 3));
    let paint = GroundTypeEdit::Paint(square(0.0, 0.0), Some(0));
    let edits = [TargetEdit::Add(vec![target.clone()]).into(), GroundTypeEdit::Add.into()];
    mission.apply(Edit::All([&edits[..], &[paint.into()]].concat())).unwrap();
    let check = |edit: Edit, expected: &[&str]| {
        let mut edited = mission.clone();
        edited.apply(edit).unwrap();
        assert_eq!(Fingerprint::of(&edited).changes_since(&Fingerprint::of(&mission)), expected);
    };
    let set = |target| TargetEdit::Set(0, target).into();
    check(set(Target { name: "Apple".into(), note: "Soil".into(), ..target.clone() }), &[]);
    check(set(Target { value_bits: 2.0, ..target.clone() }), &["the targets"]);
    check(set(Target { is_required: true, ..target.clone() }), &["the targets"]);
    check(TargetEdit::Clear.into(), &["the targets"]);
    let sand = GroundType::named("Sand");
    check(GroundTypeEdit::Set(0, sand.clone()).into(), &[]);
    let slow = GroundType { speed_m_s: Some(0.1), ..sand };
    check(GroundTypeEdit::Set(0, slow).into(), &["the ground types"]);
    check(GroundTypeEdit::Clear.into(), &["the ground types"]);
    check(RouteEdit::TargetsOnly(true).into(), &["the start, goal, stops or budget"]);
    let rover = mission.route.rover;
    for rover in [Rover { footprint_m: 3.0, ..rover }, Rover { margin_m: 1.0, ..rover }] {
        check(RouteEdit::Rover(rover).into(), &["the rover model"]);
    }
}

#[test]
fn what_format_3_added_leaves_a_plan_of_format_2_fresh() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/missions/format-2.json");
    let mission = Mission::open(stored.as_ref()).unwrap();
    let (then, now) = (mission.plan.as_ref().unwrap().inputs.as_ref(), Fingerprint::of(&mission));
    // Its files are not stored with it.
    assert_eq!(now.changes_since(then.unwrap()), ["the scene, maps or terrain"]);
}

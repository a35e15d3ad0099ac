//! Spectra as field spectrometers write them.

use itertools::Itertools;
use outcrop::geo::Pixel;
use outcrop::mission::{Edit, HypothesisEdit, Mission};
use outcrop::scene::Image;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::list;
use crate::cli::{NEW_CUPRITE, Shell};
use crate::support::shared;

const SUBCUBE: &str =
    "--image @/data/cuprite/subcube.hdr --segment 6 --pixel-size 17 --preset hydrothermal";
const LIBRARY: &str = "--library @/data/libraries/USGS_Mineral_Spectral_Library.sli";

/// What some of a scene's own spectra read as in `m.json`, once `change` has had each value and
/// its wavelength. The mission is left as it was.
fn readings(shell: &Shell, scene: &Image, mut change: impl FnMut(f64, f32) -> f32) -> Vec<String> {
    let bands_nm = scene.bands().iter().map(|band| band.wavelength_nm.unwrap()).collect_vec();
    let (width, height) = (scene.grid().width, scene.grid().height);
    let lines = (0..200).map(|index| {
        let pixel = Pixel::new(index * 37 % width, index * 13 % (height - 1));
        let values = bands_nm.iter().zip(scene.spectrum(pixel).unwrap());
        format!("{pixel},{index},{}\n", values.map(|(&nm, value)| change(nm, value)).join(","))
    });
    shell.write(
        "back.csv",
        format!("col,row,note,{}\n{}", bands_nm.iter().join(","), lines.format("")),
    );
    std::fs::copy(shell.path("m.json"), shell.path("copy.json")).unwrap();
    let report = shell.json("observe copy.json back.csv");
    list(&report["readings"])
        .iter()
        .map(|made| made["reading"].as_str().unwrap().to_owned())
        .collect()
}

fn share_alike(a: &[String], b: &[String]) -> f64 {
    a.iter().zip_eq(b).filter(|(a, b)| a == b).count() as f64 / a.len() as f64
}

#[test]
fn brightness_and_water_bands_change_no_reading() {
    let scene = Image::open(shared!("data/cuprite/subcube.hdr")).unwrap();
    for teacher in ["--minerals @/data/cuprite/subcube_minerals.hdr", LIBRARY] {
        let shell = Shell::new(&shared!(""));
        let inputs = if teacher == LIBRARY {
            SUBCUBE
        } else {
            SUBCUBE.trim_end_matches("--preset hydrothermal")
        };
        shell.json(&format!("new m.json {inputs} {teacher}"));
        let as_is = readings(&shell, &scene, |_, value| value);
        assert!(as_is.iter().unique().count() > 2);
        for factor in [0.01, 0.5, 100.0] {
            assert_eq!(readings(&shell, &scene, |_, value| factor * value), as_is, "{factor}");
        }
        let is_water = |nm: f64| (1340.0..1460.0).contains(&nm) || (1790.0..1960.0).contains(&nm);
        let mut rng = Pcg64Mcg::seed_from_u64(0);
        for fill in [f32::NAN, 0.0, -9999.0, 7.0] {
            let changed = |nm, value| if is_water(nm) { fill } else { value };
            assert_eq!(readings(&shell, &scene, changed), as_is, "{fill}");
        }

        let noise = readings(&shell, &scene, |_, _| rng.random());
        let unclassified = vec!["Unclassified".to_owned(); noise.len()];
        assert!(
            share_alike(&noise, &unclassified) >= 0.95,
            "{teacher}: {}",
            share_alike(&noise, &unclassified)
        );
    }
}

#[test]
fn a_better_classifier_reads_the_spectra_again() {
    let (shell, scene) =
        (Shell::new(&shared!("")), Image::open(shared!("data/cuprite/subcube.hdr")).unwrap());
    shell.json(&format!("new library.json {SUBCUBE} {LIBRARY}"));
    shell.json(&format!("new m.json {SUBCUBE}"));
    assert!(readings(&shell, &scene, |_, value| value).iter().all(|name| name == "Unclassified"));

    let mut mission = Mission::open(&shell.path("copy.json")).unwrap();
    let library = Mission::open(&shell.path("library.json")).unwrap().sources.library.clone();
    mission.apply(Edit::Library(library.unwrap())).unwrap();
    mission.save(&shell.path("copy.json")).unwrap();
    let expected = shell.json("observe library.json back.csv")["readings"].clone();
    assert_eq!(shell.json("history copy.json")["days"][0]["readings"], expected);
}

#[test]
fn a_mineral_that_the_classifier_lacks_counts_once_a_unit_holds_it() {
    let shell = Shell::new(&shared!(""));
    shell.json(&format!("new m.json {SUBCUBE} {LIBRARY}"));
    shell.write("back.csv", "col,row,reading\n5,5,Unobtainium\n");
    assert_eq!(shell.json("observe m.json back.csv")["discoveries"][0], "Unobtainium");

    let mut mission = Mission::open(&shell.path("m.json")).unwrap();
    mission.apply(HypothesisEdit::AddMineral("unobtainium".into())).unwrap();
    let minerals = mission.hypotheses.minerals.len();
    let shares = (1..=minerals).map(|number| f64::from(number == minerals)).collect();
    mission.apply(HypothesisEdit::Shares(1, Some(shares))).unwrap();
    mission.save(&shell.path("m.json")).unwrap();
    let region = &shell.json("history m.json")["days"][0]["regions"][0];
    assert!(region["after"][&mission.hypotheses.units[1].name].as_f64().unwrap() > 0.5, "{region}");
}

#[test]
fn a_spectrum_that_cannot_be_read_is_kept_with_the_cause() {
    let shell = Shell::new(&shared!(""));
    shell.json(NEW_CUPRITE);
    for (table, cause) in [
        ("col,row,300,1500,3000\n200,330,0.1,0.3,0.2\n", "does not cover the bands"),
        ("col,row,450,1500,2300\n200,331,0.2,0.2,0.2\n", "the same value"),
    ] {
        shell.write("odd.csv", table);
        let output = shell.output("observe cuprite.json odd.csv");
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause));
    }
    let beliefs = shell.json("belief cuprite.json");
    assert!(list(&beliefs["regions"]).iter().all(|region| region["readings"] == 0));
    assert_eq!(Mission::open(&shell.path("cuprite.json")).unwrap().measurements.len(), 2);
}

//! Scenes that leave things unsaid, images on other grids, and files that move or change.

use egui::Key;
use ndarray::Array3;
use outcrop::geo::{Alignment, Grid, Pixel, PixelRect, Tie};
use outcrop::gui::Opening;
use outcrop::mission::Mission;
use outcrop::scene::{Corrections, Overlay, write_layers};

use crate::cli::Shell;
use crate::support::{assert_near, shared};
use crate::window::Window;

/// Writes a raster whose every band holds a function of the pixel.
pub fn write(
    shell: &Shell,
    name: &str,
    grid: &Grid,
    bands: usize,
    value: impl Fn(Pixel, usize) -> f32,
) {
    let strip = |strip: PixelRect| {
        let at = |(row, col, band)| {
            value(Pixel::new(strip.col + col as u32, strip.row + row as u32), band)
        };
        Array3::from_shape_fn((strip.height as usize, strip.width as usize, bands), at)
    };
    write_layers(shell.path(name), grid, &vec![String::new(); bands], strip).unwrap();
}

pub fn placed(width: u32, height: u32, epsg: u32, [x, y]: [f64; 2], size: f64) -> Grid {
    let wkt = gdal::spatial_ref::SpatialRef::from_epsg(epsg).unwrap().to_wkt().unwrap();
    Grid {
        map_from_pixel: Some([x, size, 0.0, y, 0.0, -size]),
        crs_wkt: Some(wkt),
        ..Grid::plain(width, height)
    }
}

#[test]
fn fill_scale_and_wavelengths_are_set_in_the_window_and_kept() {
    let shell = Shell::new(&shared!(""));
    write(&shell, "bare.tif", &Grid::plain(20, 20), 3, |at, band| {
        if at.col < 5 { 7777.0 } else { (1000 * (band + 1)) as f32 + at.row as f32 }
    });
    shell.write(
        "bands.csv",
        "Calibration of 2031\nBand;Wavelength (µm);FWHM\n1;0,45;0,01\n2;0,55;0,01\n3;2,2;0,01\n",
    );
    let mut window = Window::new(Some(Opening::File(shell.path("bare.tif"))));
    window.click(&["Model"]);
    for (field, text) in [("Fill value", "7777"), ("Scale", "10000")] {
        window.click(&[field]);
        window.enter(text);
    }
    window.click(&["Import a list…"]);
    window.enter_path(&shell.path("bands.csv"));

    let image = window.bench().required_image().unwrap();
    assert!(image.spectrum(Pixel::new(4, 0)).unwrap().iter().all(|value| value.is_nan()));
    assert_near(image.spectrum(Pixel::new(5, 0)).unwrap()[1].into(), 0.2, 1e-6);
    let sample = outcrop::analysis::Picture::Bands(image, [0, 1, 2])
        .sorted_sample(PixelRect::of_size(20, 20), None)
        .unwrap();
    assert!(sample[2].len() == 300 && sample[2].iter().all(|&value| value < 0.31));

    window.mission().save(&shell.path("m.json")).unwrap();
    let kept = Mission::open(&shell.path("m.json")).unwrap().sources.corrections.clone();
    assert_eq!(
        kept,
        Corrections {
            fill: Some(7777.0),
            scale: Some(1e4),
            wavelengths_nm: Some(vec![450.0, 550.0, 2200.0])
        }
    );
    for list in ["450\n550\n\n2200\n", "0.45, 0.55, 2.2", "0,45\r\n0,55\r\n2,2"] {
        shell.write("list.txt", list);
        assert_eq!(
            Corrections::read_wavelengths(&shell.path("list.txt"), 3).ok(),
            kept.wavelengths_nm
        );
    }
    shell.assert_fails(
        "new n.json --image @/data/cuprite/scene.hdr --wavelengths list.txt",
        "3 wavelengths, and the scene has 9",
    );
}

#[test]
fn an_image_in_degrees_lines_up_at_its_own_resolution() {
    let shell = Shell::new(&shared!(""));
    // In UTM zone 11, the easting 500 km is 117° W, and the northing 0 is the equator.
    let scene = placed(40, 40, 32611, [499_600.0, 400.0], 20.0);
    write(&shell, "fine.tif", &placed(200, 200, 4326, [-117.002, 0.002], 2e-5), 2, |at, band| {
        [at.col, at.row][band] as f32
    });
    let overlay = Overlay::open(&shell.path("fine.tif"), &scene, Alignment::default()).unwrap();
    assert_eq!(overlay.fineness(), 16);
    let values = overlay.read(PixelRect::of_size(640, 640), 1, &[0, 1]).unwrap();
    // A degree is 111,319 m along the equator and 110,574 m along the meridian, at a scale of 0.9996.
    for (col, row) in [(320, 320), (200, 400), (470, 170)] {
        let metres = |fine: usize| (fine as f64 + 0.5 - 320.0) * 1.25 / 0.9996;
        let expected = [metres(col) / 111_319.5, metres(row) / 110_574.3]
            .map(|degrees| (100.0 + degrees / 2e-5).floor() as f32);
        assert_eq!([values[[row, col, 0]], values[[row, col, 1]]], expected);
    }
    assert!(values[[10, 10, 0]].is_nan());

    let shifted = Alignment::new(&[Tie { shown: [20.0, 20.0], truly: [25.0, 18.0] }]).unwrap();
    let moved = Overlay::open(&shell.path("fine.tif"), &scene, shifted)
        .unwrap()
        .read(PixelRect::of_size(640, 640), 1, &[0])
        .unwrap();
    assert_eq!(moved[[300 - 32, 310 + 80, 0]], values[[300, 310, 0]]);

    write(&shell, "scene.tif", &scene, 1, |at, _| at.col as f32);
    write(&shell, "far.tif", &placed(9, 9, 4326, [10.0, 50.0], 0.01), 1, |_, _| 1.0);
    shell.assert_fails(
        "new m.json --image scene.tif --overlay far.tif",
        "far.tif: does not overlap the scene",
    );
    shell.assert_fails(
        "new m.json --image scene.tif --overlay @/data/elevation/gale_crater_1m.tif",
        "lies on Mars, but the scene is on Earth",
    );
}

#[test]
fn a_layer_that_is_off_is_dragged_into_place() {
    let shell = Shell::new(&shared!(""));
    write(&shell, "scene.tif", &Grid::plain(100, 100), 1, |at, _| at.row as f32);
    let is_spot = |at: Pixel| at.col.abs_diff(120).max(at.row.abs_diff(120)) < 30;
    write(&shell, "photo.tif", &Grid::plain(400, 400), 3, |at, band| {
        f32::from(u8::from(is_spot(at) == (band == 0)))
    });
    shell.json("new m.json --image scene.tif --overlay photo.tif");
    let mut window = Window::new(Some(Opening::File(shell.path("m.json"))));
    let is_red = |window: &mut Window, share: f32| {
        let [red, green, ..] = window.colour_at(window.on_map(share, share));
        red > green
    };
    assert_eq!([is_red(&mut window, 0.3), is_red(&mut window, 0.6)], [true, false]);
    window.key(Key::C);
    window.drag_on_map(&[[0.3, 0.3], [0.4, 0.4], [0.64, 0.64]]);
    assert_eq!([is_red(&mut window, 0.3), is_red(&mut window, 0.6)], [false, true]);
}

#[test]
fn a_scene_that_moves_is_asked_for_and_one_that_changes_is_named() {
    let shell = Shell::new(&shared!(""));
    std::fs::create_dir_all(shell.path("old/maps")).unwrap();
    write(&shell, "old/scene.tif", &Grid::plain(9, 9), 1, |at, _| at.row as f32);
    write(&shell, "old/maps/units.tif", &Grid::plain(9, 9), 1, |_, _| 1.0);
    shell.json("new m.json --image old/scene.tif --units old/maps/units.tif");
    std::fs::rename(shell.path("old"), shell.path("new")).unwrap();

    let mut window = Window::new(Some(Opening::File(shell.path("m.json"))));
    assert!(window.shows("scene.tif is no longer in"));
    window.click(&["Locate it…"]);
    window.enter_path(&shared!("data/jasper-ridge/scene.hdr"));
    assert!(window.shows("the mission's scene had 9 × 9"));
    window.click(&["Dismiss", "Locate it…"]);
    window.enter_path(&shell.path("new/scene.tif"));
    assert!(window.mission().files().all(|path| path.exists()) && !window.shows("has changed"));

    shell.assert_fails("belief m.json", "outcrop relink m.json");
    std::fs::create_dir(shell.path("disk")).unwrap();
    std::fs::rename(shell.path("new"), shell.path("disk/old")).unwrap();
    assert_eq!(shell.json("relink m.json disk")["missing"], serde_json::json!([]));
    std::fs::rename(shell.path("disk/old"), shell.path("new")).unwrap();
    assert_eq!(shell.json("relink m.json new")["missing"], serde_json::json!([]));
    let warns =
        || String::from_utf8_lossy(&shell.output("belief m.json").stderr).contains("has changed");
    assert!(!warns());
    write(&shell, "new/scene.tif", &Grid::plain(9, 9), 1, |at, _| at.col as f32);
    assert!(warns() && Window::new(Some(Opening::File(shell.path("m.json")))).shows("has changed"));
    shell.json("relink m.json --accept-changes");
    assert!(!warns());
}

#[test]
fn a_plan_is_not_exported_from_terrain_that_has_since_been_replaced() {
    let shell = Shell::new(&shared!(""));
    write(&shell, "heights.tif", &Grid::plain(9, 9), 1, |_, _| 1.0);
    write(&shell, "scene.tif", &Grid::plain(9, 9), 1, |at, _| at.row as f32);
    shell.json("new m.json --image scene.tif --elevation heights.tif --pixel-size 1 --start 0,0 --goal 8,8");
    let mut window = Window::new(Some(Opening::File(shell.path("m.json"))));
    window.click(&["Uplink", "Export", "Export…"]);
    write(
        &shell,
        "heights.tif",
        &Grid::plain(9, 9),
        1,
        |at, _| if at.col == 4 { 50.0 } else { 1.0 },
    );
    window.enter_path(&shell.path("plan.json"));
    assert!(!shell.path("plan.json").exists());
}

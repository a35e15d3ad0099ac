//! Wavelengths wherever files keep them, and what `info` says of them.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use outcrop::geo::{Grid, Pixel};
use outcrop::scene::Image;
use serde_json::json;
use tempfile::tempdir;

use super::{geotiff, grid_in, isis_label, labelled};
use crate::cli::Shell;

fn wavelengths_nm(image: &Image) -> Vec<Option<f64>> {
    image.bands().iter().map(|band| band.wavelength_nm).collect()
}

#[test]
fn a_list_of_wavelengths_has_one_unit() {
    let shell = Shell::new(Path::new(""));
    for (list, unit, expected, assumed) in [
        ("0.5, 2, 150", "Unknown", json!([500.0, 2000.0, 150_000.0]), "are in µm"),
        ("0, 400, 2400", "", json!([null, 400.0, 2400.0]), "are in nm"),
        ("99, 100, 101", "Unknown", json!(null), "band numbers"),
        ("1, 2, 3", "Nanometers", json!(null), "band numbers"),
        ("0.4, 0.9, 2200", "", json!(null), "neither nm nor µm"),
        ("9.5, 10, 12", "GHz", json!(null), "\"GHz\" is not"),
        ("10000, 5000, 4000", "Wavenumber", json!([1000.0, 2000.0, 2500.0]), ""),
    ] {
        let header = format!(
            "ENVI\nsamples = 1\nlines = 1\nbands = 3\ndata type = 1\ninterleave = bsq\n\
             wavelength units = {unit}\nwavelength = {{{list}}}"
        );
        labelled(shell.folder.path(), "data.hdr", &header, [1, 2, 3]);
        let info = shell.json("info data.hdr");
        assert_eq!(info["wavelengths_nm"], expected, "{list}");
        let assumptions = info["assumptions"].as_array().unwrap();
        assert_eq!(assumptions.len(), usize::from(!assumed.is_empty()), "{info}");
        assert!(assumptions.iter().all(|text| text.as_str().unwrap().contains(assumed)), "{info}");
    }
}

#[test]
fn a_header_describes_the_geotiff_beside_it_unless_it_has_data_of_its_own() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    geotiff(&path("cube.tif"), &Grid::plain(2, 1), 3, |_, _, _| 50_i16);
    let header = "ENVI\nsamples = 2\nlines = 1\nbands = 3\ndata type = 2\nfile type = TIFF\n\
                  wavelength = {400, 1400, 2500}\nbbl = {1, 0, 1}\nreflectance scale factor = 100";
    fs::write(path("cube.hdr"), header).unwrap();
    for name in ["cube.tif", "cube.hdr"] {
        let image = Image::open(path(name)).unwrap();
        assert_eq!(wavelengths_nm(&image), [400.0, 1400.0, 2500.0].map(Some));
        assert_eq!(image.bands().iter().positions(|band| band.flagged_bad).collect_vec(), [1]);
        assert_eq!(image.spectrum(Pixel::new(0, 0)).unwrap(), [0.5; 3]);
        assert!(image.files().contains(&path("cube.hdr")));
    }
    fs::write(path("cube.img"), [1; 12]).unwrap();
    fs::write(path("cube.hdr"), header.replace("TIFF", "ENVI Standard")).unwrap();
    assert_eq!(wavelengths_nm(&Image::open(path("cube.tif")).unwrap()), [None; 3]);
}

#[test]
fn an_isis_cube_has_the_wavelengths_of_its_band_bin() {
    let folder = tempdir().unwrap();
    let bin = "Group = BandBin\nCenter = (0.75, 1.5) <micrometers>\nEnd_Group";
    let path =
        labelled(folder.path(), "cube.lbl", &isis_label([1, 1, 2], "UnsignedByte", bin), [1, 2]);
    assert_eq!(wavelengths_nm(&Image::open(path).unwrap()), [Some(750.0), Some(1500.0)]);
}

#[test]
fn gdals_warnings_reach_the_user() {
    let shell = Shell::new(Path::new(""));
    geotiff(&shell.path("band.tif"), &Grid::plain(8, 8), 1, |col, row, _| (col + row) as u8);
    shell.write(
        "scene.vrt",
        "<VRTDataset rasterXSize='8' rasterYSize='8'><GeoTransform>0, 1, 0</GeoTransform>\
         <VRTRasterBand dataType='Byte' band='1'><SimpleSource>\
         <SourceFilename relativeToVRT='1'>band.tif</SourceFilename>\
         </SimpleSource></VRTRasterBand></VRTDataset>",
    );
    let warning = shell.json("info scene.vrt")["warnings"][0].as_str().unwrap().to_owned();
    assert!(warning.contains("GeoTransform"), "{warning}");
    assert!(String::from_utf8_lossy(&shell.output("info scene.vrt").stdout).contains(&warning));
    let made = shell.output("new mission.json --image scene.vrt --pixel-size 1 --segment 2");
    assert!(String::from_utf8_lossy(&made.stderr).contains(&warning));
}

#[test]
fn a_scene_whose_every_pixel_is_a_site_still_trains() {
    let (shell, grid) =
        (Shell::new(Path::new("")), grid_in("EPSG:32611", [5e5, 4e6], 10.0, [40; 2]));
    geotiff(&shell.path("map.tif"), &grid, 1, |col, _, _| 1 + (col / 20) as u8);
    geotiff(&shell.path("scene.tif"), &grid, 3, |col, row, band| {
        (100 * (1 + col / 20) * (band + 1) + (col * 7 + row * (13 + band) + band) % 11) as f32
    });
    let made = shell.json("new mission.json --image scene.tif --units map.tif --minerals map.tif");
    assert_eq!(made["sites"], 1600);
    assert_eq!(shell.json("classify mission.json")["accuracy"], 1.0);
}

//! Stored numbers that are not measurements: special pixels, masks and the indices of a palette.

use gdal::raster::{ColorEntry, ColorTable, PaletteInterpretation};
use itertools::Itertools;
use ndarray::s;
use outcrop::geo::{Alignment, Grid};
use outcrop::scene::{Image, Overlay};
use tempfile::tempdir;

use super::{geotiff, isis_label, labelled, pds3_label, pds4_label, read_all, rows_of};

#[test]
fn special_pixels_of_isis_are_fill_in_their_own_band_only() {
    let folder = tempdir().unwrap();
    let bands = [[-32767_i16, 5, -32764], [6, -32765, 7]];
    let data = bands.into_iter().flatten().flat_map(i16::to_le_bytes);
    let path = labelled(folder.path(), "cube.lbl", &isis_label([3, 1, 2], "SignedWord", ""), data);
    assert_eq!(read_all(&Image::open(path).unwrap()).iter().join(" "), "NaN 6 5 NaN NaN 7");
}

#[test]
fn special_constants_of_pds_are_fill() {
    let folder = tempdir().unwrap();
    let pds3 = "CORE_NULL = 0\nCORE_LOW_REPR_SATURATION = 1\nCORE_HIGH_INSTR_SATURATION = 1022\n\
                INVALID_CONSTANT = 1023";
    let pds4 = "<Special_Constants><saturated_constant>1</saturated_constant>\
                <error_constant>0</error_constant><valid_maximum>1021</valid_maximum>\
                </Special_Constants>";
    for (name, label) in [("3.lbl", pds3_label(pds3, "")), ("4.xml", pds4_label("", pds4))] {
        let data = rows_of([0.0, 1.0, 2.0, 3.0, 500.0, 1021.0, 1022.0, 1023.0]);
        let values = read_all(&Image::open(labelled(folder.path(), name, &label, data)).unwrap());
        assert_eq!(values.slice(s![0, .., 0]).iter().join(" "), "NaN NaN 2 3 500 1021 NaN NaN");
    }
}

#[test]
fn a_further_image_with_a_palette_shows_its_colours() {
    let (folder, grid) = (tempdir().unwrap(), Grid::plain(3, 1));
    let path = folder.path().join("map.tif");
    let dataset = geotiff(&path, &grid, 1, |col, _, _| col as u8);
    let mut palette = ColorTable::new(PaletteInterpretation::Rgba);
    palette.set_color_entry(1, &ColorEntry::rgba(200, 30, 0, 255));
    palette.set_color_entry(2, &ColorEntry::rgba(0, 90, 255, 255));
    dataset.rasterband(1).unwrap().set_color_table(&palette);
    dataset.rasterband(1).unwrap().set_no_data_value(Some(0.0)).unwrap();
    drop(dataset);
    let overlay = Overlay::open(&path, &grid, Alignment::default()).unwrap();
    let colours = overlay.read(grid.bounds(), 1, &[0, 1, 2]).unwrap();
    assert_eq!(colours.iter().join(" "), "NaN NaN NaN 200 30 0 0 90 255");
    assert!(overlay.has_palette());
}

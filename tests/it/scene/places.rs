//! Where files say that they lie: the body, the kind of latitude, and longitudes. Expected figures
//! follow from the geometry of a sphere, or from tan(centric) = (b/a)² tan(graphic).

use std::path::Path;

use gdal::spatial_ref::SpatialRef;
use gdal::vector::LayerAccess;
use outcrop::geo::{Grid, Registration, Ruler};
use outcrop::scene::Image;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tempfile::tempdir;

use super::{assert_fails, geotiff, grid_in, isis_label, labelled, open_envi, pds3_label, rows_of};
use crate::cli::Shell;
use crate::support::assert_near;

const MARS_M: [f64; 2] = [3_396_190.0, 3_376_200.0];

#[track_caller]
fn assert_corner(grid: &Grid, body: &str, [lon, lat]: [f64; 2]) {
    let found = grid.lon_lat(&[[0.0; 2]]).unwrap()[0];
    assert_eq!(grid.body().unwrap(), body);
    assert_near(found[0], lon, 1e-6);
    assert_near(found[1], lat, 1e-6);
}

fn centric_deg(graphic_deg: f64) -> f64 {
    ((MARS_M[1] / MARS_M[0]).powi(2) * graphic_deg.to_radians().tan()).atan().to_degrees()
}

/// The grid as it comes back from a GeoTIFF.
fn reopened(grid: &Grid) -> outcrop::Result<Grid> {
    let folder = tempdir().unwrap();
    geotiff(&folder.path().join("scene.tif"), grid, 1, |_, _, _| 1_u8);
    Ok(Image::open(folder.path().join("scene.tif"))?.grid().clone())
}

#[test]
fn an_envi_header_lies_on_the_body_that_it_names() {
    let open = |fields| open_envi(fields).unwrap().grid().clone();
    let degrees =
        "map info = {Geographic Lat/Lon, 1, 1, 77.4, 18.5, 3e-4, 3e-4, D_Mars_2000, units=Degrees}";
    assert_corner(&open(degrees), "Mars", [77.4, 18.5]);
    let moon = "map info = {Geographic Lat/Lon, 1, 1, 350, -5, 1e-3, 1e-3, Moon 2000}";
    assert_corner(&open(moon), "Moon", [-10.0, -5.0]);
    let earth = "map info = {UTM, 1, 1, 500000, 0, 10, 10, 11, North, WGS84}";
    assert_corner(&open(earth), "Earth", [-117.0, 0.0]);

    let polar = open(
        "map info = {Polar, 1, 1, 0, 0, 18, 18, D_Mars_2000, units=Meters}\n\
         projection info = {31, 3396190.0, 3376200.0, -90, 0, 0, 0, D_Mars_2000, Polar, units=Meters}",
    );
    assert_eq!(
        (polar.body().unwrap(), polar.lon_lat(&[[0.0; 2]]).unwrap()[0][1]),
        ("Mars".into(), -90.0)
    );
    let [lon, lat] = [4_430_000.0 / 15_f64.to_radians().cos(), 1_093_600.0]
        .map(|m| (m / 3_394_839.8).to_degrees());
    let equirectangular = "map info = {Mars, 1, 1, 4430000, 1093600, 18, 18, D_Mars, units=Meters}\n\
         projection info = {17, 3394839.8, 15.0, 0.0, 0.0, 0.0, D_Mars, Mars, units=Meters}";
    assert_corner(&open(equirectangular), "Mars", [lon, lat]);
    let sinusoidal = "map info = {Sinusoidal, 1, 1, 0, 173.74, 0.1, 0.1, , units=Kilometers}\n\
         projection info = {16, 1737400, 30, 0, 0, Sinusoidal, units=Meters}";
    assert_corner(&open(sinusoidal), "Moon", [30.0, 0.1_f64.to_degrees()]);
}

#[test]
fn a_datum_is_never_guessed() {
    for (map_info, cause) in [
        ("Geographic Lat/Lon, 1, 1, 10, 20, 1e-3, 1e-3, D_Ceres", "\"D_Ceres\" is not known"),
        ("UTM, 1, 1, 500000, 4100000, 10, 10, 54, North, Tokyo", "\"Tokyo\" is not known"),
        ("Geographic Lat/Lon, 1, 1, 10, 20, 1e-3, 1e-3, units=Degrees", "names no datum"),
        ("UTM, 1, 1, 500000, 4100000, 10, 10, 11, North", "names no datum"),
        ("UTM, 1, 1, 500000", "lacks a tie point"),
    ] {
        assert_fails(open_envi(&format!("map info = {{{map_info}}}")), &["data.hdr", cause]);
    }
}

#[test]
fn a_grid_turns_about_its_tie_point() {
    let mut random = Pcg64Mcg::seed_from_u64(2);
    for _ in 0..20 {
        let [col, row, width, height] = [0; 4].map(|_| random.random_range(1.0..20.0));
        let angle: f64 = random.random_range(-179.0..179.0);
        let image = open_envi(&format!(
            "map info = {{UTM, {col}, {row}, 500000, 4100000, {width}, {height}, 11, North, WGS-84, Rotation = {angle}}}"
        ));
        // Two pixels right of the tie point and three below it, turned anticlockwise.
        let [x, y] = image.unwrap().grid().map_position([col + 1.0, row + 2.0]).unwrap();
        let ((sin, cos), (east, north)) =
            (angle.to_radians().sin_cos(), (2.0 * width, -3.0 * height));
        assert_near(x, 500_000.0 + east * cos - north * sin, 1e-6);
        assert_near(y, 4_100_000.0 + east * sin + north * cos, 1e-6);
    }
}

/// A grid that differs in its last digit would make the plans of stored missions stale.
#[test]
fn square_pixels_tied_at_the_corner_lie_exactly_where_gdal_puts_them() {
    let folder = tempdir().unwrap();
    for (size, angle) in [(3.1, 53.0), (1.1, 75.0), (16.4, -27.0), (2.7, 180.0)] {
        let header = format!(
            "ENVI\nsamples = 2\nlines = 1\nbands = 1\ndata type = 1\nmap info = {{UTM, 1, 1, \
             277811.628, 4483607.425, {size}, {size}, 13, North, WGS-84, rotation={angle}}}\n"
        );
        let image = Image::open(labelled(folder.path(), "data.hdr", &header, [1, 2])).unwrap();
        let by_gdal = gdal::Dataset::open(folder.path().join("data.img")).unwrap();
        assert_eq!(image.grid().map_from_pixel, by_gdal.geo_transform().ok());
        assert_eq!(image.grid().crs_wkt, Some(by_gdal.projection()));
    }
}

#[test]
fn a_header_without_a_map_may_give_the_size_of_its_pixels() {
    for (field, expected) in
        [("17.0, 17.0, units=Meters", [17.0; 2]), ("2, 0.5, units=Km", [2000.0, 500.0])]
    {
        let image = open_envi(&format!("pixel size = {{{field}}}")).unwrap();
        assert_eq!(Ruler::new(image.grid()).unwrap().pixel_size_m([0.0; 2]), expected);
        assert_eq!(image.grid().body(), None);
    }
}

#[test]
fn coordinates_that_cannot_be_are_refused() {
    let in_degrees = "map info = {Geographic Lat/Lon, 1, 1, 564545, 2884010, 5, 10, WGS-84}";
    assert_fails(open_envi(in_degrees), &["2884010", "latitudes lie between"]);
    for (system, corner, pixel) in [
        ("EPSG:4326", [37.0, -117.0], 0.001),
        ("EPSG:32611", [500_000.0, 41_000_000.0], 10.0),
        ("IAU_2015:49910", [0.0, 9e6], 10.0),
        ("IAU_2015:49910", [9e7, 0.0], 10.0),
    ] {
        assert_fails(reopened(&grid_in(system, corner, pixel, [8, 8])), &["put it nowhere"]);
    }
    // The centres of its first and last rows are the poles.
    reopened(&grid_in("IAU_2015:30100", [-0.5, 90.5], 1.0, [361, 181])).unwrap();
}

#[test]
fn westward_longitudes_and_planetographic_latitudes_of_a_label_are_honoured() {
    let folder = tempdir().unwrap();
    let isis = "Group = Mapping\nProjectionName = SimpleCylindrical\nCenterLongitude = 184.5\n\
        TargetName = Mars\nEquatorialRadius = 3396190.0 <meters>\nPolarRadius = 3376200.0 <meters>\n\
        LatitudeType = Planetographic\nLongitudeDirection = PositiveWest\n\
        UpperLeftCornerX = 33961.9\nUpperLeftCornerY = 1698095\nPixelResolution = 100\nEnd_Group";
    let pds3 = "TARGET_NAME = MARS\nOBJECT = IMAGE_MAP_PROJECTION\n\
        MAP_PROJECTION_TYPE = \"SIMPLE CYLINDRICAL\"\nCENTER_LONGITUDE = 184.5 <deg>\n\
        A_AXIS_RADIUS = 3396.19 <km>\nC_AXIS_RADIUS = 3376.2 <km>\n\
        COORDINATE_SYSTEM_NAME = \"PLANETOGRAPHIC\"\nPOSITIVE_LONGITUDE_DIRECTION = \"WEST\"\n\
        MAP_SCALE = 0.1 <km/pix>\nSAMPLE_PROJECTION_OFFSET = -340.119\n\
        LINE_PROJECTION_OFFSET = 16980.45\nEND_OBJECT = IMAGE_MAP_PROJECTION";
    let corner @ [lon, lat] = [175.5 + 0.01_f64.to_degrees(), 0.5_f64.to_degrees()];
    let sphere = grid_in("IAU_2015:49900", [lon, centric_deg(lat)], 0.001, [8, 8]);
    for label in [isis_label([8, 4, 1], "Real", isis), pds3_label("", pds3)] {
        let image = Image::open(labelled(folder.path(), "scene.lbl", &label, rows_of([1.0; 8])));
        let grid = image.unwrap().grid().clone();
        // What is written on its grid must lie there too.
        for grid in [reopened(&grid).unwrap(), grid] {
            assert_corner(&grid, "Mars", corner);
            assert!(grid.is_planetographic());
            let [col, row] = Registration::new(&grid, &sphere).unwrap().position([0.0; 2]);
            assert_near(col.hypot(row), 0.0, 1e-3);
        }
    }
}

#[test]
fn layers_line_up_across_kinds_of_latitude() {
    let graphic = Grid {
        map_from_pixel: Some([282.6, -0.001, 0.0, 18.66, 0.0, -0.001]),
        ..grid_in("IAU_2015:49901", [0.0; 2], 1.0, [8, 8])
    };
    assert_corner(&graphic, "Mars", [77.4, 18.66]);
    for system in ["IAU_2015:49900", "IAU_2015:49902"] {
        let centric = grid_in(system, [77.4, centric_deg(18.66)], 0.001, [9, 9]);
        assert!(!centric.is_planetographic());
        for (scene, layer) in [(&graphic, &centric), (&centric, &graphic)] {
            let [col, row] = Registration::new(scene, layer).unwrap().position([0.0; 2]);
            assert_near(col.hypot(row), 0.0, 1e-6);
        }
    }
}

#[test]
fn a_projected_map_may_run_past_the_far_meridian() {
    for system in ["+proj=eqc +R=3396190", "+proj=merc +R=3396190"] {
        let at = |lon: f64| grid_in(system, [lon.to_radians() * MARS_M[0], 1e6], 60.0, [32, 24]);
        let (east, west) = (reopened(&at(335.4)).unwrap(), at(-24.6));
        let lon_lat = east.lon_lat(&[[2.5, 10.5]]).unwrap();
        let [col, row] = east.positions_of_lon_lat(&lon_lat).unwrap()[0];
        assert_near((col - 2.5).hypot(row - 10.5), 0.0, 1e-6);
        assert!(Registration::new(&west, &east).unwrap().is_identity());
        let degrees = grid_in("IAU_2015:49900", lon_lat[0], 0.001, [4, 4]);
        assert_near(Registration::new(&degrees, &east).unwrap().position([0.0; 2])[0], 2.5, 1e-6);
    }
}

#[test]
fn an_older_hirise_projection_is_mended_or_refused() {
    let local_m = 3_394_839.813_316_3;
    let [x, y] =
        [(77.4 - 180.0) * 15_f64.to_radians().cos(), 18.45].map(|deg| deg.to_radians() * local_m);
    let old = |radius_m: f64, corner| {
        reopened(&grid_in(
            &format!("+proj=eqc +lat_0=15 +lon_0=180 +R={radius_m}"),
            corner,
            1.0,
            [8; 2],
        ))
    };
    assert_corner(&old(local_m, [x, y]).unwrap(), "Mars", [77.4, 18.45]);
    assert_fails(old(MARS_M[0], [x, y]), &["latitude of origin", "standard parallel"]);
    // A frame round a landing site means what it says.
    assert_corner(&old(MARS_M[0], [0.0; 2]).unwrap(), "Mars", [180.0, 15.0]);
}

/// The system that a GIS finds in the GeoJSON of a plan on this grid.
fn exported_system(shell: &Shell, grid: &Grid) -> SpatialRef {
    geotiff(&shell.path("units.tif"), grid, 1, |col, _, _| 1 + (col / 4) as u8);
    shell.write("minerals.csv", "unit,A,B\nU,0.8,0.2\nV,0.2,0.8");
    shell.write("confusion.csv", "mineral,A,B\nA,0.9,0.1\nB,0.1,0.9");
    shell.json(
        "new m.json --regions units.tif --unit-minerals minerals.csv --confusion confusion.csv \
         --start 1,1 --goal 6,6",
    );
    shell.json("plan m.json --planner direct --save");
    shell.json("export m.json --format geojson --out plan.geojson");
    let file = gdal::Dataset::open(shell.path("plan.geojson")).unwrap();
    file.layer(0).unwrap().spatial_ref().unwrap()
}

#[test]
fn exports_name_an_unknown_body_and_the_kind_of_latitude() {
    let shell = Shell::new(Path::new(""));
    let ceres = grid_in("+proj=merc +R=470000", [1000.0, -1e5], 35.0, [8; 2]);
    assert_eq!(exported_system(&shell, &ceres).semi_major().unwrap(), 470_000.0);
    shell.assert_fails("export m.json --format kml --out plan.kml", "a body of radius 470 km");
    let vesta = grid_in("+proj=merc +R=262000", [1000.0, -1e5], 35.0, [8; 2]);
    assert_fails(Registration::new(&ceres, &vesta).map(drop), &["262 km", "470 km"]);

    let graphic = grid_in("+proj=longlat +a=3396190 +b=3376200", [77.4, 18.66], 3e-4, [8; 2]);
    let system = exported_system(&Shell::new(Path::new("")), &graphic);
    assert!(system.name().unwrap().contains("Planetographic"));
    assert_near(system.semi_minor().unwrap(), MARS_M[1], 1e-3);
}

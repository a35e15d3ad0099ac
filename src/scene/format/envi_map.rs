//! The fields that place an ENVI raster. GDAL makes a system of them, once they are rid of what it
//! would silently misread: it takes any datum that it does not know for WGS 84, ignores units that
//! it does not know, and turns a grid about its corner and not about its tie point.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gdal::spatial_ref::SpatialRef;
use gdal::{Dataset, vsi};
use itertools::Itertools;

use super::{EnviHeader, Fault, Statements, dataset};
use crate::geo::{Body, Grid, with_warnings};
use crate::scene::length::unit_m;

#[derive(Default)]
pub(super) struct MapFields<'a> {
    pub map_info: Option<&'a str>,
    pub projection_info: Option<&'a str>,
    pub system_wkt: Option<&'a str>,
    pub pixel_size: Option<&'a str>,
}

/// A field's items: first those that count by their place, then those like `units=Meters`.
struct Items<'a> {
    placed: Vec<&'a str>,
    named: Vec<(String, &'a str)>,
}

/// A datum that GDAL knows, and other spellings of it or of those within two metres of it.
const DATUMS: [(&str, &[&str]); 3] = [
    ("WGS-84", &["WGS84", "WGS1984", "DWGS1984", "ETRS89", "ETRS1989", "DETRS1989", "GDA2020"]),
    ("North America 1983", &["NAD83", "NAD1983", "NORTHAMERICAN1983", "DNORTHAMERICAN1983"]),
    ("North America 1927", &["NAD27", "NAD1927", "NORTHAMERICAN1927", "DNORTHAMERICAN1927"]),
];

impl<'a> MapFields<'a> {
    pub fn of(header: &'a EnviHeader) -> Self {
        Self {
            map_info: header.text("map info"),
            projection_info: header.text("projection info"),
            system_wkt: header.text("coordinate system string"),
            pixel_size: header.text("pixel size"),
        }
    }

    /// States where the raster lies, or failing that how large its pixels are.
    pub fn state(&self, stated: &mut Statements) -> Result<(), Fault> {
        let Some(map) = self.map_info.map(Items::of) else {
            return self.pixel_size.map_or(Ok(()), |size| state_pixel_size(size, stated));
        };
        let Some([tie_col, tie_row, _, _, width, height]) = map.numbers(1) else {
            return Err("its \"map info\" lacks a tie point and a pixel size".into());
        };
        let projection = Items::of(self.projection_info.unwrap_or_default());
        let (own_wkt, is_explicit) = match self.system_wkt.filter(|wkt| is_system(wkt)) {
            Some(_) => (None, true),
            None => (own_system(&map, &projection, stated)?, false),
        };
        let (grid, warnings) =
            with_warnings(|| placed_by_gdal(&stated.grid, &self.tidied(&map, &projection)));
        let mut grid = grid?;
        let (of_datum, others): (Vec<_>, _) =
            warnings.into_iter().partition(|warning| warning.contains("datum"));
        stated.warnings.extend(others);
        if own_wkt.is_none() && !is_explicit {
            require_datum(&map, &projection, of_datum.is_empty())?;
        }
        grid.crs_wkt = own_wkt.or(grid.crs_wkt);
        if let Some([x, col_x, row_x, y, col_y, row_y]) = &mut grid.map_from_pixel {
            // GDAL scales by map axis, which skews oblong pixels once they are turned.
            (*row_x, *col_y) = (*row_x * (height / width), *col_y * (width / height));
            *x -= (tie_col - 1.0) * *col_x + (tie_row - 1.0) * *row_x;
            *y -= (tie_col - 1.0) * *col_y + (tie_row - 1.0) * *row_y;
        }
        stated.grid = grid;
        if let (Some(unit), Some(system_m)) = (map.named("units"), stated.system_unit_m()) {
            // ENVI says "Feet" for either foot, and leaves the rest to the system.
            let is_other = |unit_m: &f64| (unit_m / system_m - 1.0).abs() > 1e-5;
            stated.map_unit_m = unit_m(unit).filter(is_other);
        }
        Ok(())
    }

    /// The fields as GDAL reads them right, with the tie point at the corner.
    fn tidied(&self, map: &Items, projection: &Items) -> String {
        let mut map_items = map.placed.iter().map(|item| known_spelling(item)).collect_vec();
        map_items[1..3].fill("1");
        // Without a datum, GDAL takes the radii.
        let keeps_datum = !is_off_earth(projection);
        let (name, parameters) = projection.placed.split_last().unwrap_or((&"", &[]));
        let parameters = parameters.iter().filter(|item| keeps_datum || number(item).is_some());
        format!(
            "map info = {{{}{}}}\nprojection info = {{{}}}\ncoordinate system string = {{{}}}\n",
            map_items.join(", "),
            map.named.iter().map(|(key, value)| format!(", {key}={value}")).join(""),
            parameters.chain([name]).map(|item| known_spelling(item)).join(", "),
            self.system_wkt.unwrap_or_default(),
        )
    }
}

impl<'a> Items<'a> {
    fn of(text: &'a str) -> Self {
        let items = || text.split_terminator(',').map(str::trim);
        let named = items().filter_map(|item| item.split_once('='));
        Self {
            placed: items().filter(|item| !item.contains('=')).collect(),
            named: named.map(|(key, value)| (key.trim().to_lowercase(), value.trim())).collect(),
        }
    }

    fn named(&self, key: &str) -> Option<&'a str> {
        self.named.iter().find(|(name, _)| name == key).map(|(_, value)| *value)
    }

    fn numbers<const N: usize>(&self, first: usize) -> Option<[f64; N]> {
        self.placed.iter().skip(first).map_while(|item| number(item)).next_array()
    }

    fn text(&self, place: usize) -> Option<&'a str> {
        self.placed.get(place).copied().filter(|item| !item.is_empty())
    }

    /// Whether the name of its projection begins so.
    fn is(&self, lower_case: &str) -> bool {
        self.placed[0].to_lowercase().starts_with(lower_case)
    }
}

fn number(item: &str) -> Option<f64> {
    item.parse().ok()
}

fn is_system(wkt: &str) -> bool {
    SpatialRef::from_esri(wkt).is_ok()
}

fn known_spelling(item: &str) -> &str {
    let bare = item.replace(|c: char| !c.is_alphanumeric(), "").to_uppercase();
    let datum = DATUMS.iter().find(|(_, spellings)| spellings.contains(&bare.as_str()));
    datum.map_or(item, |(name, _)| name)
}

/// Every projection's first parameter is the radius.
fn is_off_earth(projection: &Items) -> bool {
    projection.numbers(1).is_some_and(|[radius_m]| !Body::of_radius(radius_m).is_earth())
}

/// The systems that GDAL does not make: two projections of a sphere, and degrees off Earth.
fn own_system(
    map: &Items,
    projection: &Items,
    stated: &mut Statements,
) -> Result<Option<String>, Fault> {
    const SINUSOIDAL: f64 = 16.0;
    const EQUIRECTANGULAR: f64 = 17.0;
    let definition = if map.is("geographic") {
        let body = map.text(7).and_then(Body::named_in).filter(|body| body.name != "Earth");
        let Some(body) = body else { return Ok(None) };
        stated.assume(format!(
            "Latitudes are planetocentric; the header names {} and no ellipsoid.",
            body.name
        ));
        format!("IAU_2015:{}00", body.number)
    } else if let Some([EQUIRECTANGULAR, r, parallel, centre, x, y]) = projection.numbers(0) {
        format!("+proj=eqc +R={r} +lat_ts={parallel} +lon_0={centre} +x_0={x} +y_0={y}")
    } else if let Some([SINUSOIDAL, r, centre, x, y]) = projection.numbers(0) {
        format!("+proj=sinu +R={r} +lon_0={centre} +x_0={x} +y_0={y}")
    } else {
        return Ok(None);
    };
    Ok(Some(SpatialRef::from_definition(&definition)?.to_wkt()?))
}

/// A wrong datum is hundreds of metres off, or another world.
fn require_datum(map: &Items, projection: &Items, is_known: bool) -> Result<(), Fault> {
    const REMEDY: &str = "give one such as WGS-84, or a \"coordinate system string\"";
    let place = [("utm", 9), ("geographic", 7)].into_iter().find(|(name, _)| map.is(name));
    let datum = match place {
        Some((_, place)) => {
            map.text(place).ok_or_else(|| format!("its \"map info\" names no datum; {REMEDY}"))?
        }
        None => projection.placed.iter().nth_back(1).copied().unwrap_or_default(),
    };
    is_known
        .then_some(())
        .ok_or_else(|| format!("its datum \"{datum}\" is not known; {REMEDY}").into())
}

/// Has GDAL read the fields, from the header of a raster of two bytes in memory.
fn placed_by_gdal(grid: &Grid, fields: &str) -> Result<Grid, Fault> {
    static SERIAL: AtomicUsize = AtomicUsize::new(0);
    let text = format!("ENVI\nsamples = 2\nlines = 1\nbands = 1\ndata type = 1\n{fields}");
    let data = PathBuf::from(format!("/vsimem/envi-{}.img", SERIAL.fetch_add(1, Relaxed)));
    vsi::create_mem_file(&data, vec![0; 2])?;
    vsi::create_mem_file(data.with_extension("hdr"), text.into_bytes())?;
    let grid = Dataset::open(&data).map(|stand_in| dataset::placed(grid.clone(), &stand_in));
    vsi::unlink_mem_file(data.with_extension("hdr"))?;
    vsi::unlink_mem_file(data)?;
    Ok(grid?)
}

fn state_pixel_size(field: &str, stated: &mut Statements) -> Result<(), Fault> {
    let items = Items::of(field);
    let size = items.numbers::<2>(0).filter(|size| size.iter().all(|s| s.is_normal() && *s > 0.0));
    let Some((size, unit_m)) = size.zip(items.named("units").map_or(Some(1.0), unit_m)) else {
        stated.assume(format!("The pixel size is not used: \"{field}\" is not two lengths."));
        return Ok(());
    };
    match size.map(|side| side * unit_m) {
        [width_m, height_m] if width_m == height_m => stated.grid.pixel_size_m = Some(width_m),
        // Only a map system can hold oblong pixels.
        [width_m, height_m] => {
            stated.grid.map_from_pixel = Some([0.0, width_m, 0.0, 0.0, 0.0, -height_m]);
            stated.grid.crs_wkt =
                Some(r#"LOCAL_CS["Metres from the corner",UNIT["metre",1]]"#.into());
        }
    }
    Ok(())
}

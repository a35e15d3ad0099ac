//! The statements that place a raster, where they mean something other than what GDAL makes of them.

use gdal::spatial_ref::SpatialRef;

use super::{Fault, Statements};
use crate::geo::Body;

/// What projections call the longitude of their centre.
const CENTRE_LONGITUDES: [&str; 2] = ["central_meridian", "longitude_of_center"];

impl Statements {
    /// Brings the grid to eastward longitudes and to its system's unit. Fails if it lies nowhere.
    pub(super) fn settle_place(&mut self) -> Result<(), Fault> {
        let Some(affine) = self.grid.map_from_pixel else { return Ok(()) };
        if !affine.iter().all(|number| number.is_finite()) {
            return Err("its map coordinates are not numbers".into());
        }
        let Some(mut system) = self.system() else {
            self.assume("The map coordinates lie on no body; the file gives no system for them.");
            return Ok(());
        };
        if let Some((stated_m, system_m)) = self.map_unit_m.zip(self.system_unit_m())
            && (stated_m / system_m - 1.0).abs() > 1e-12
        {
            self.grid.map_from_pixel = Some(affine.map(|number| number * (stated_m / system_m)));
        }
        let stated_wkt = system.to_wkt().ok();
        let is_named_so = stated_wkt.as_ref().is_some_and(|wkt| wkt.contains("planetographic"));
        self.count_eastward(&mut system)?;
        self.mend_standard_parallel(&mut system)?;
        self.name_latitudes(&mut system)?;
        if system.to_wkt().ok() != stated_wkt {
            self.grid.crs_wkt = Some(system.to_wkt()?);
        } else if self.grid.is_planetographic() && !self.is_planetographic && !is_named_so {
            self.assume("Latitudes are planetographic, since the system's ellipsoid is flattened.");
        }
        self.require_possible()
    }

    fn system(&self) -> Option<SpatialRef> {
        SpatialRef::from_wkt(self.grid.crs_wkt.as_ref()?).ok()
    }

    /// The length of the system's own unit, unless that is an angle.
    pub fn system_unit_m(&self) -> Option<f64> {
        self.system().filter(|system| !system.is_geographic()).map(|system| system.linear_units())
    }

    /// The name of the unit of heights, if the system has a vertical part.
    pub(super) fn vertical_unit(&self) -> Option<String> {
        self.system()?.get_attr_value("VERT_CS|UNIT", 0).ok()?
    }

    /// The length of that unit.
    pub fn vertical_unit_m(&self) -> Option<f64> {
        self.system()?.get_attr_value("VERT_CS|UNIT", 1).ok()??.parse().ok()
    }

    /// Some of GDAL's drivers take a westward centre for an eastward one. Map coordinates run east
    /// either way, so only the centre is wrong.
    fn count_eastward(&mut self, system: &mut SpatialRef) -> Result<(), Fault> {
        let Some(west_deg) = self.centre_west_deg else { return Ok(()) };
        for name in CENTRE_LONGITUDES {
            if parameter(system, name).is_some_and(|taken| (taken - west_deg).abs() < 1e-6) {
                system.set_proj_param(name, (360.0 - west_deg) % 360.0)?;
                break;
            }
        }
        self.assume("The label counts longitudes westward; Outcrop gives them eastward.");
        Ok(())
    }

    /// Older HiRISE and other planetary files give the standard parallel of an equirectangular
    /// projection as its latitude of origin, which moves the scene by as many degrees.
    fn mend_standard_parallel(&mut self, system: &mut SpatialRef) -> Result<(), Fault> {
        let method = system.get_attr_value("PROJECTION", 0).ok().flatten();
        let origin_deg = parameter(system, "latitude_of_origin").unwrap_or(0.0);
        let is_suspect = method.as_deref() == Some("Equirectangular")
            && origin_deg != 0.0
            && parameter(system, "standard_parallel_1").unwrap_or(0.0) == 0.0;
        let radius_m =
            self.grid.radius_m().filter(|&m| is_suspect && !Body::of_radius(m).is_earth());
        let middle = self.grid.map_position(self.grid.bounds().middle());
        let Some((radius_m, [_, y])) = radius_m.zip(middle) else { return Ok(()) };

        // Rows that count from the equator put the scene near that parallel, and not near zero.
        let northing = y - parameter(system, "false_northing").unwrap_or(0.0);
        let north_deg = (northing * system.linear_units() / radius_m).to_degrees();
        if (north_deg - origin_deg).abs() >= north_deg.abs() {
            return Ok(());
        }
        // The sphere of such a file has the body's radius at that parallel, which settles it.
        let is_local_sphere = matches!(Body::of_radius(radius_m), Body::Known(body)
            if (body.local_radius_m(origin_deg) - radius_m).abs() < 1.0
                && (body.radii_m()[0] - radius_m).abs() > 1.0);
        if !is_local_sphere {
            return Err(format!(
                "its equirectangular projection has a latitude of origin of {origin_deg}°, which \
                 older planetary files give in place of the standard parallel, so its place is in \
                 doubt; state the right system with gdal_edit -a_srs"
            )
            .into());
        }
        system.set_proj_param("latitude_of_origin", 0.0)?;
        system.set_proj_param("standard_parallel_1", origin_deg)?;
        self.assume(format!(
            "The latitude of origin, {origin_deg}°, is the standard parallel, as in older HiRISE files."
        ));
        Ok(())
    }

    /// ISIS and PDS project planetographic latitudes as if they lay on a sphere. WKT can say that
    /// only in the system's name, which is where a grid looks for it.
    fn name_latitudes(&mut self, system: &mut SpatialRef) -> Result<(), Fault> {
        if !self.is_planetographic || self.grid.is_planetographic() {
            return Ok(());
        }
        match self.grid.radius_m().map(Body::of_radius) {
            Some(body @ Body::Known(_)) if !body.is_earth() => {
                let node = if system.is_geographic() { "GEOGCS" } else { "PROJCS|GEOGCS" };
                Ok(system.set_attr_value(node, Some(&format!("{body} planetographic")))?)
            }
            Some(body @ Body::Other(_)) => Err(format!(
                "has planetographic latitudes on {body}, whose shape Outcrop does not know; \
                 reproject it with planetocentric ones"
            )
            .into()),
            _ => Ok(()),
        }
    }

    fn require_possible(&self) -> Result<(), Fault> {
        let grid = &self.grid;
        match (grid.map_position([0.0; 2]), grid.crs_name(), grid.is_possible()) {
            (Some([x, y]), Some(system), false) => Err(format!(
                "its corner at {x}, {y} and its size put it nowhere in {system}, so its \
                 coordinates or its system are wrong{}",
                if grid.is_geographic() { ": latitudes lie between -90° and 90°" } else { "" }
            )
            .into()),
            _ => Ok(()),
        }
    }
}

fn parameter(system: &SpatialRef, name: &str) -> Option<f64> {
    system.get_proj_param(name).ok()?
}

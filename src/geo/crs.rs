use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};
use gdal_sys::OGRAxisOrientation::OAO_West;

use super::{Body, prepare_gdal};

/// A coordinate reference system, with x before y whatever its authority says.
pub(super) struct Crs(SpatialRef);

/// The projections that repeat sideways, so that a map may run on past the far meridian.
const CYLINDRICAL: [&str; 5] = [
    "Equirectangular",
    "Mercator_1SP",
    "Mercator_2SP",
    "Cylindrical_Equal_Area",
    "Miller_Cylindrical",
];

impl Crs {
    pub fn parse(wkt: &str) -> Option<Self> {
        prepare_gdal();
        SpatialRef::from_wkt(wkt).ok().map(x_first).map(Self)
    }

    /// GDAL gives no name to a system that it makes from parameters, as from an ENVI header.
    pub fn name(&self) -> Option<String> {
        let registered = || {
            let mut system = self.0.clone();
            system.auto_identify_epsg().ok()?;
            SpatialRef::from_epsg(system.auth_code().ok()?.try_into().ok()?).ok()?.name()
        };
        let method = || Some(self.attribute("PROJECTION")?.replace('_', " "));
        match self.0.name()? {
            name if ["unnamed", "unknown"].contains(&name.as_str()) => {
                registered().or_else(method).or(Some(name))
            }
            name => Some(name),
        }
    }

    fn attribute(&self, node: &str) -> Option<String> {
        self.0.get_attr_value(node, 0).ok()?
    }

    pub fn is_geographic(&self) -> bool {
        self.0.is_geographic()
    }

    /// The length of one map unit, unless that is an angle.
    pub fn unit_m(&self) -> Option<f64> {
        (!self.is_geographic()).then(|| self.0.linear_units())
    }

    pub fn unit_name(&self) -> Option<String> {
        if self.is_geographic() { self.0.angular_units_name() } else { self.0.linear_units_name() }
    }

    /// A full circle of longitude in map units, if it is as long at every latitude.
    pub fn full_turn(&self) -> Option<f64> {
        if self.is_geographic() {
            return Some(std::f64::consts::TAU / self.0.angular_units());
        }
        self.attribute("PROJECTION").filter(|method| CYLINDRICAL.contains(&method.as_str()))?;
        let projection = self.projection()?;
        let [a, b, c] = [0.0, 90.0, 180.0].map(|lon| projection.map_position([lon, 0.0]));
        // The map's seam lies in one of the two quarters at most, and makes it seem longer.
        Some(4.0 * (b?[0] - a?[0]).abs().min((c?[0] - b?[0]).abs()))
    }

    /// The equatorial and polar radius. A local system, such as a site frame, has none.
    pub fn radii_m(&self) -> Option<[f64; 2]> {
        Some([self.0.semi_major().ok()?, self.0.semi_minor().ok()?])
    }

    pub fn body(&self) -> Option<Body> {
        Some(Body::of_radius(self.radii_m()?[0]))
    }

    /// Off Earth, the radii of the ellipsoid on which its latitudes are planetographic, if they are.
    ///
    /// On a flattened ellipsoid they are, and on a sphere they are not, unless the name says so.
    pub fn planetographic_radii_m(&self) -> Option<[f64; 2]> {
        let body = self.body().filter(|body| !body.is_earth())?;
        let name = self.attribute("GEOGCS").unwrap_or_default().to_lowercase();
        let radii_m = match body {
            Body::Known(body) if name.contains("planetographic") && self.is_on_sphere() => {
                body.radii_m()
            }
            // PROJ projects planetographic latitudes, whatever the base of a projection is called.
            _ if name.contains("ocentric") && self.is_geographic() => return None,
            _ => self.radii_m()?,
        };
        (radii_m[0] != radii_m[1]).then_some(radii_m)
    }

    fn is_on_sphere(&self) -> bool {
        self.radii_m().is_some_and(|[equatorial_m, polar_m]| equatorial_m == polar_m)
    }

    /// The system of the degrees that its [`Projection`] gives, unless that is WGS 84: a code of
    /// the IAU where one fits, and otherwise WKT. The IAU's planetographic systems count westward.
    pub fn lon_lat_system(&self) -> Option<String> {
        let body = self.body().filter(|body| !body.is_earth())?;
        let (kind, [a, b]) = match (self.planetographic_radii_m(), body) {
            (Some(radii_m), _) => ("Planetographic", radii_m),
            (None, Body::Other(radius_m)) => ("Planetocentric", [radius_m; 2]),
            (None, Body::Known(body)) => {
                return Some(format!("urn:ogc:def:crs:IAU_2015::{}00", body.number));
            }
        };
        let inverse_flattening = if a == b { 0.0 } else { a / (a - b) };
        Some(format!(
            "GEOGCS[\"{kind} degrees on {body}\",DATUM[\"{body}\",\
             SPHEROID[\"{body}\",{a},{inverse_flattening}]],PRIMEM[\"Reference meridian\",0],\
             UNIT[\"degree\",0.0174532925199433],AXIS[\"Longitude\",EAST],AXIS[\"Latitude\",NORTH]]"
        ))
    }

    /// The way between this system and degrees east and north: WGS 84 on Earth, and elsewhere the
    /// system's own ellipsoid, as other bodies have no datum shifts.
    pub fn projection(&self) -> Option<Projection> {
        let on_earth = self.body().is_some_and(Body::is_earth);
        let angles = if on_earth { SpatialRef::from_epsg(4326) } else { self.0.geog_cs() };
        let angles = x_first(angles.ok()?);
        let unit_deg = angles.angular_units().to_degrees();
        let westward =
            (0..2).any(|axis| angles.axis_orientation("GEOGCS", axis).ok() == Some(OAO_West));
        Some(Projection {
            angles_from_map: CoordTransform::new(&self.0, &angles).ok()?,
            map_from_angles: CoordTransform::new(&angles, &self.0).ok()?,
            unit_deg: [if westward { -unit_deg } else { unit_deg }, unit_deg],
            polar_ratio: self.planetographic_radii_m().map_or(1.0, |[a, b]| b / a),
        })
    }
}

impl PartialEq for Crs {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && self.planetographic_radii_m() == other.planetographic_radii_m()
    }
}

fn x_first(mut system: SpatialRef) -> SpatialRef {
    system.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
    system
}

/// Converts between map positions and longitude and latitude. Points off the body give `None`.
pub(super) struct Projection {
    angles_from_map: CoordTransform,
    map_from_angles: CoordTransform,
    unit_deg: [f64; 2],
    /// The polar radius over the equatorial one if latitudes are planetographic, or else 1.
    polar_ratio: f64,
}

// SAFETY: a transformation owns its state, and GDAL binds it to the calling thread at each use.
unsafe impl Send for Projection {}

impl Projection {
    pub fn lon_lat(&self, map_position: [f64; 2]) -> Option<[f64; 2]> {
        const ROUNDING_DEG: f64 = 1e-6;
        let [lon, lat] = transformed(&self.angles_from_map, map_position)?;
        let (lon, lat) = (lon * self.unit_deg[0], lat * self.unit_deg[1]);
        (lat.abs() <= 90.0 + ROUNDING_DEG).then(|| [nearest_turn(lon, 0.0, 360.0), lat])
    }

    /// The same place in another system of the body, whose latitudes may be of another kind.
    pub fn convert(&self, map_position: [f64; 2], to: &Self) -> Option<[f64; 2]> {
        let [lon, mut lat] = self.lon_lat(map_position)?;
        if self.polar_ratio != to.polar_ratio {
            let (sin, cos) = lat.to_radians().sin_cos();
            lat = (sin * (self.polar_ratio / to.polar_ratio).powi(2)).atan2(cos).to_degrees();
        }
        to.map_position([lon, lat])
    }

    pub fn map_position(&self, [lon, lat]: [f64; 2]) -> Option<[f64; 2]> {
        transformed(&self.map_from_angles, [lon / self.unit_deg[0], lat / self.unit_deg[1]])
    }
}

fn transformed(transform: &CoordTransform, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
    let (mut x, mut y) = ([x], [y]);
    transform.transform_coords(&mut x, &mut y, &mut []).ok()?;
    (x[0].is_finite() && y[0].is_finite()).then_some([x[0], y[0]])
}

/// The same longitude, written within half a turn of `centre`.
pub(super) fn nearest_turn(longitude: f64, centre: f64, full_turn: f64) -> f64 {
    longitude - ((longitude - centre) / full_turn).round_ties_even() * full_turn
}

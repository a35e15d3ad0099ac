use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};
use gdal_sys::OGRAxisOrientation::OAO_West;

use super::prepare_gdal;

/// A coordinate reference system, with x before y whatever its authority says.
#[derive(PartialEq)]
pub(super) struct Crs(SpatialRef);

/// A world that a system can lie on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Body {
    pub name: &'static str,
    /// The NAIF number, from which IAU codes are made.
    pub number: u32,
    radius_km: f64,
}

/// Files lose codes and garble names but keep the ellipsoid, so bodies are told by their size.
const BODIES: [Body; 12] = [
    EARTH,
    Body { name: "Mercury", number: 199, radius_km: 2440.0 },
    Body { name: "Venus", number: 299, radius_km: 6051.8 },
    Body { name: "Moon", number: 301, radius_km: 1737.4 },
    Body { name: "Mars", number: 499, radius_km: 3389.5 },
    Body { name: "Io", number: 501, radius_km: 1821.5 },
    Body { name: "Europa", number: 502, radius_km: 1560.8 },
    Body { name: "Ganymede", number: 503, radius_km: 2631.2 },
    Body { name: "Callisto", number: 504, radius_km: 2410.3 },
    Body { name: "Enceladus", number: 602, radius_km: 252.1 },
    Body { name: "Titan", number: 606, radius_km: 2575.0 },
    Body { name: "Pluto", number: 999, radius_km: 1188.3 },
];

pub(super) const EARTH: Body = Body { name: "Earth", number: 399, radius_km: 6371.0 };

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
        let method = || Some(self.0.get_attr_value("PROJECTION", 0).ok()??.replace('_', " "));
        match self.0.name()? {
            name if ["unnamed", "unknown"].contains(&name.as_str()) => {
                registered().or_else(method).or(Some(name))
            }
            name => Some(name),
        }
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

    /// A full circle of longitude in map units, if they are angles.
    pub fn full_turn(&self) -> Option<f64> {
        self.is_geographic().then(|| std::f64::consts::TAU / self.0.angular_units())
    }

    /// The equatorial and polar radius. A local system, such as a site frame, has none.
    pub fn radii_m(&self) -> Option<[f64; 2]> {
        Some([self.0.semi_major().ok()?, self.0.semi_minor().ok()?])
    }

    pub fn body(&self) -> Option<Body> {
        // Wide enough for the local radii of Mars, and too narrow to take Callisto for Mercury.
        const TOLERANCE: f64 = 0.006;
        let radius_km = self.radii_m()?[0] / 1000.0;
        BODIES.into_iter().find(|body| (radius_km / body.radius_km - 1.0).abs() < TOLERANCE)
    }

    /// The way between this system and degrees east and north: WGS 84 on Earth, and elsewhere the
    /// system's own ellipsoid, as other bodies have no datum shifts.
    pub fn projection(&self) -> Option<Projection> {
        let on_earth = self.body() == Some(EARTH);
        let angles = if on_earth { SpatialRef::from_epsg(4326) } else { self.0.geog_cs() };
        let angles = x_first(angles.ok()?);
        let unit_deg = angles.angular_units().to_degrees();
        let westward =
            (0..2).any(|axis| angles.axis_orientation("GEOGCS", axis).ok() == Some(OAO_West));
        Some(Projection {
            angles_from_map: CoordTransform::new(&self.0, &angles).ok()?,
            map_from_angles: CoordTransform::new(&angles, &self.0).ok()?,
            unit_deg: [if westward { -unit_deg } else { unit_deg }, unit_deg],
        })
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
}

// SAFETY: a transformation owns its state, and GDAL binds it to the calling thread at each use.
unsafe impl Send for Projection {}

impl Projection {
    pub fn lon_lat(&self, map_position: [f64; 2]) -> Option<[f64; 2]> {
        let [lon, lat] = transformed(&self.angles_from_map, map_position)?;
        Some([nearest_turn(lon * self.unit_deg[0], 0.0, 360.0), lat * self.unit_deg[1]])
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

use std::fmt;

/// A world that a map system lies on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Body {
    Known(&'static KnownBody),
    /// Of this equatorial radius in metres.
    Other(f64),
}

#[derive(Debug, PartialEq)]
pub(crate) struct KnownBody {
    pub name: &'static str,
    /// The NAIF number, from which IAU codes are made.
    pub number: u32,
    mean_radius_km: f64,
    /// The equatorial and polar radius.
    radii_km: [f64; 2],
}

const fn known(name: &'static str, number: u32, mean_km: f64, radii_km: [f64; 2]) -> KnownBody {
    KnownBody { name, number, mean_radius_km: mean_km, radii_km }
}

static BODIES: [KnownBody; 12] = [
    known("Earth", 399, 6371.0, [6378.137, 6356.752]),
    known("Mercury", 199, 2440.0, [2440.53, 2438.26]),
    known("Venus", 299, 6051.8, [6051.8, 6051.8]),
    known("Moon", 301, 1737.4, [1737.4, 1737.4]),
    known("Mars", 499, 3389.5, [3396.19, 3376.2]),
    known("Io", 501, 1821.5, [1829.4, 1815.7]),
    known("Europa", 502, 1560.8, [1562.6, 1559.5]),
    known("Ganymede", 503, 2631.2, [2631.2, 2631.2]),
    known("Callisto", 504, 2410.3, [2410.3, 2410.3]),
    known("Enceladus", 602, 252.1, [256.6, 248.3]),
    known("Titan", 606, 2575.0, [2575.15, 2574.47]),
    known("Pluto", 999, 1188.3, [1188.3, 1188.3]),
];

/// Wide enough for the local radii of Mars, and too narrow to take Callisto for Mercury.
fn are_alike(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() < 0.006
}

impl Body {
    /// Files lose codes and garble names but keep the ellipsoid, so bodies are told by their size.
    pub fn of_radius(radius_m: f64) -> Self {
        let known = BODIES.iter().find(|body| are_alike(radius_m / 1000.0, body.mean_radius_km));
        known.map_or(Self::Other(radius_m), Self::Known)
    }

    /// The body that is a word of a name such as `D_Mars_2000`.
    pub fn named_in(name: &str) -> Option<&'static KnownBody> {
        let words = || name.split(|c: char| !c.is_alphabetic());
        BODIES.iter().find(|body| words().any(|word| word.eq_ignore_ascii_case(body.name)))
    }

    pub fn is_earth(self) -> bool {
        matches!(self, Self::Known(body) if body.name == "Earth")
    }
}

impl KnownBody {
    /// The equatorial and polar radius.
    pub fn radii_m(&self) -> [f64; 2] {
        self.radii_km.map(|km| km * 1000.0)
    }

    /// The distance from its centre to its ellipsoid at a planetocentric latitude.
    pub fn local_radius_m(&self, latitude_deg: f64) -> f64 {
        let ([a, b], (sin, cos)) = (self.radii_m(), latitude_deg.to_radians().sin_cos());
        a * b / (b * cos).hypot(a * sin)
    }
}

impl PartialEq for Body {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => a == b,
            (Self::Other(a), Self::Other(b)) => are_alike(*a, *b),
            _ => false,
        }
    }
}

impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(body) => f.write_str(body.name),
            Self::Other(radius_m) => write!(f, "a body of radius {} km", radius_m.round() / 1000.0),
        }
    }
}

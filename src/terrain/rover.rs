use std::iter::Sum;
use std::ops::{AddAssign, Sub};
use std::str::FromStr;

use crate::{Error, Result, quantity};

/// A metre of climb takes as long as this many metres on the flat.
pub(super) const FLAT_M_PER_M_CLIMBED: f64 = 4.0;
/// The same for a metre of descent, which a rover also takes with care.
pub(super) const FLAT_M_PER_M_DESCENDED: f64 = 1.0;

/// Every cost is a whole multiple of this, about 4e-9. Sums of costs are then exact in any order,
/// so a budget is checked without a tolerance.
pub(crate) const QUANTUM: f64 = 1.0 / (1 << 28) as f64;

/// What the rover can climb, and what driving and measuring take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rover {
    /// The steepest slope that it drives, up or down.
    pub max_slope_deg: f64,
    /// Its speed on the flat. Slopes slow it.
    pub speed_m_s: f64,
    /// What it draws while it drives.
    pub drive_power_w: f64,
    /// The time that one measurement takes.
    pub measure_time_s: f64,
    /// The energy that one measurement takes.
    pub measure_energy_wh: f64,
    /// The width of the ground that it stands on, over which tilt is judged.
    pub footprint_m: f64,
    /// How far it keeps from ground that it cannot drive.
    pub margin_m: f64,
}

impl Default for Rover {
    fn default() -> Self {
        Self {
            max_slope_deg: 25.0,
            speed_m_s: 0.5,
            drive_power_w: 150.0,
            measure_time_s: 120.0,
            measure_energy_wh: 2.0,
            footprint_m: 2.0,
            margin_m: 0.0,
        }
    }
}

impl Rover {
    /// Fails, naming the figure, if one makes no sense.
    pub fn check(&self) -> Result<()> {
        let positive = |value: f64| value > 0.0 && value.is_finite();
        let rules = [
            (
                positive(self.max_slope_deg) && self.max_slope_deg <= 90.0,
                "slope limit must be above 0° and at most 90°",
            ),
            ((1e-4..=100.0).contains(&self.speed_m_s), "speed must be from 0.0001 to 100 m/s"),
            ((1e-3..=1e7).contains(&self.drive_power_w), "drive power must be from 1 mW to 10 MW"),
            (
                (0.0..=1e7).contains(&self.measure_time_s),
                "measuring time must be from 0 to 10,000,000 s",
            ),
            (
                (0.0..=1e7).contains(&self.measure_energy_wh),
                "measuring energy must be from 0 Wh to 10 MWh",
            ),
            (
                positive(self.footprint_m) && self.footprint_m <= 100.0,
                "footprint must be above 0 m and at most 100 m",
            ),
            ((0.0..=1000.0).contains(&self.margin_m), "margin must be from 0 to 1000 m"),
        ];
        let broken = rules.into_iter().find(|(holds, _)| !holds);
        broken.map_or(Ok(()), |(_, rule)| Err(Error::invalid(format!("the rover's {rule}"))))
    }

    pub(super) fn drive(
        &self,
        length_m: f64,
        climb_m: f64,
        descent_m: f64,
        speed_m_s: f64,
    ) -> Usage {
        let flat_m = length_m + FLAT_M_PER_M_CLIMBED * climb_m + FLAT_M_PER_M_DESCENDED * descent_m;
        let time_s = flat_m / speed_m_s;
        Usage::rounded_up(length_m, time_s, self.drive_power_w * time_s / 3600.0)
    }

    /// What one measurement takes.
    pub fn measurement(&self) -> Usage {
        Usage::rounded_up(0.0, self.measure_time_s, self.measure_energy_wh)
    }
}

/// What the budget counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Resource {
    /// Metres driven. Measuring is free.
    #[default]
    Distance,
    /// Seconds of driving and measuring.
    Time,
    /// Watt-hours of driving and measuring.
    Energy,
}

impl Resource {
    /// Every resource.
    pub const ALL: [Self; 3] = [Self::Distance, Self::Time, Self::Energy];

    /// Its name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Distance => "distance",
            Self::Time => "time",
            Self::Energy => "energy",
        }
    }

    /// An amount of it, for people.
    pub fn quantity(self, amount: f64) -> String {
        match self {
            Self::Distance => quantity::length(amount),
            Self::Time => quantity::duration(amount),
            Self::Energy => quantity::energy(amount),
        }
    }

    /// The symbol of its unit.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Distance => "m",
            Self::Time => "s",
            Self::Energy => "Wh",
        }
    }

    /// The symbol and the size of the unit that people think of a budget in.
    pub fn everyday_unit(self) -> (&'static str, f64) {
        match self {
            Self::Time => ("h", 3600.0),
            Self::Distance | Self::Energy => (self.unit(), 1.0),
        }
    }
}

impl FromStr for Resource {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|resource| resource.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::invalid(format!("a budget cannot count '{name}'; choose from {names}"))
        })
    }
}

/// What a leg, a measurement or a whole traverse takes of each resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// The distance driven, seen from above.
    pub length_m: f64,
    /// The time taken.
    pub time_s: f64,
    /// The energy taken.
    pub energy_wh: f64,
}

impl Usage {
    /// The amount of one resource.
    pub fn of(self, resource: Resource) -> f64 {
        match resource {
            Resource::Distance => self.length_m,
            Resource::Time => self.time_s,
            Resource::Energy => self.energy_wh,
        }
    }

    /// Upwards, so that whoever sums the unrounded figures also stays within the budget.
    fn rounded_up(length_m: f64, time_s: f64, energy_wh: f64) -> Self {
        let up = |amount: f64| (amount / QUANTUM).ceil() * QUANTUM;
        Self { length_m: up(length_m), time_s: up(time_s), energy_wh: up(energy_wh) }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.length_m += other.length_m;
        self.time_s += other.time_s;
        self.energy_wh += other.energy_wh;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            length_m: self.length_m - earlier.length_m,
            time_s: self.time_s - earlier.time_s,
            energy_wh: self.energy_wh - earlier.energy_wh,
        }
    }
}

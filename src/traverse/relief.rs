/// All that a rover needs to know of the terrain along one leg.
///
/// The figures are whole numbers, rounded up, so that a hypothesis map holds them exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Relief {
    /// The sum of all rises.
    pub climb_mm: u32,
    /// The sum of all falls.
    pub descent_mm: u32,
    /// The steepest stretch, in hundredths of a degree.
    pub steepest_cdeg: u16,
    /// The first and the last stretch, in hundredths of a degree.
    pub ends_cdeg: [u16; 2],
}

/// The slope of a stretch without data, which no rover may drive.
const UNKNOWN_CDEG: u16 = u16::MAX;

impl Relief {
    /// Sums up evenly spaced heights in metres, with NaN for no data. Without any, it is flat.
    pub(super) fn of(heights_m: &[f32], length_m: f64) -> Self {
        let run_m = length_m / (heights_m.len().max(2) - 1) as f64;
        let rises_m = heights_m.windows(2).map(|pair| f64::from(pair[1]) - f64::from(pair[0]));
        let slope_cdeg = |rise_m: f64| match (rise_m.abs() / run_m).atan().to_degrees() {
            degrees if degrees.is_nan() => UNKNOWN_CDEG,
            degrees => (100.0 * degrees).ceil() as u16,
        };
        let total_mm = |sign: f64| {
            let metres: f64 = rises_m.clone().map(|rise_m| (sign * rise_m).max(0.0)).sum();
            (1e3 * metres).ceil() as u32
        };
        let steepest_m = rises_m.clone().map(f64::abs).max_by(f64::total_cmp);
        let ends_m = [rises_m.clone().next(), rises_m.clone().next_back()];
        Self {
            climb_mm: total_mm(1.0),
            descent_mm: total_mm(-1.0),
            steepest_cdeg: steepest_m.map_or(0, slope_cdeg),
            ends_cdeg: ends_m.map(|rise_m| rise_m.map_or(0, slope_cdeg)),
        }
    }

    /// The steepest stretch, up or down.
    pub fn steepest_deg(self) -> f64 {
        f64::from(self.steepest_cdeg) / 100.0
    }

    /// The same leg, driven the other way.
    pub(super) fn reversed(self) -> Self {
        let [first, last] = self.ends_cdeg;
        Self {
            climb_mm: self.descent_mm,
            descent_mm: self.climb_mm,
            ends_cdeg: [last, first],
            ..self
        }
    }
}

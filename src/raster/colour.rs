/// An sRGB colour.
pub type Rgb = [u8; 3];

/// A colour for the `index`th of any number of categories.
///
/// Hues step by the golden angle and lightness cycles, so that neighbours in a list differ in both
/// and nobody has to tell red from green.
pub fn category_colour(index: usize) -> Rgb {
    let hue = (0.08 + index as f64 * 0.381_966).fract();
    let whiteness = [0.12, 0.42, 0.26][index % 3];
    let brightness = [0.86, 1.0, 0.72][index % 3];
    let pure = colorous::SINEBOW.eval_continuous(hue).into_array();
    pure.map(|channel| {
        (brightness * (whiteness * 255.0 + (1.0 - whiteness) * f64::from(channel))) as u8
    })
}

/// Such as `#1d58b8`.
pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A perceptually uniform scale from dark to bright.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColourMap {
    /// Purple to yellow through green.
    Viridis,
    /// Black to cream through magenta.
    Magma,
    /// Blue to yellow through grey.
    Cividis,
}

impl ColourMap {
    /// The colour at `share` of the scale, clamped to its ends.
    pub fn colour(self, share: f32) -> Rgb {
        let gradient = match self {
            Self::Viridis => colorous::VIRIDIS,
            Self::Magma => colorous::MAGMA,
            Self::Cividis => colorous::CIVIDIS,
        };
        gradient.eval_continuous(f64::from(share.clamp(0.0, 1.0))).into_array()
    }
}

/// One weighted sum of three values over another: a band ratio, or the depth of an absorption.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    /// The weights above the line.
    pub numerator: [f32; 3],
    /// The weights below it.
    pub denominator: [f32; 3],
}

impl Ratio {
    /// The first value over the second.
    pub const OF_TWO: Self = Self { numerator: [1.0, 0.0, 0.0], denominator: [0.0, 1.0, 0.0] };

    /// How far the second value lies below the straight line between the other two, as a share of
    /// that line, given where the three lie.
    pub fn depth([left, centre, right]: [f64; 3]) -> Self {
        let along = if left == right { 0.5 } else { ((centre - left) / (right - left)) as f32 };
        Self { numerator: [1.0 - along, -1.0, along], denominator: [1.0 - along, 0.0, along] }
    }

    /// Its value, unless that is a division by zero.
    pub fn of(self, values: [f32; 3]) -> Option<f32> {
        let sum = |weights: [f32; 3]| {
            weights.iter().zip(values).map(|(weight, value)| weight * value).sum::<f32>()
        };
        Some(sum(self.numerator) / sum(self.denominator)).filter(|ratio| ratio.is_finite())
    }
}

/// The values that are shown as black and as full brightness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    /// Black.
    pub low: f32,
    /// Full brightness.
    pub high: f32,
}

impl Stretch {
    /// The stretch that clips `percent` of the `sorted` values at each end.
    pub fn clipping(sorted: &[f32], percent: f32) -> Self {
        let Some(last) = sorted.len().checked_sub(1) else {
            return Self { low: 0.0, high: 1.0 };
        };
        let clipped = (last as f32 * percent.clamp(0.0, 50.0) / 100.0) as usize;
        let (low, high) = (sorted[clipped], sorted[last - clipped]);
        // A flat band shows as mid grey rather than as 0 / 0.
        let margin = if low < high { 0.0 } else { low.abs().max(1.0) };
        Self { low: low - margin, high: high + margin }
    }
}

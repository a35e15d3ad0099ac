//! From stored numbers to measurements: scale, and the many ways to say "no data".

use itertools::izip;

/// How one band's numbers are stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    pub gain: f64,
    pub offset: f64,
    /// The declared no-data value.
    pub fill: Option<f64>,
}

/// Images with this many bands hold spectra, in which a sentinel or a flat line is never real.
pub(super) const SPECTRAL_BANDS: usize = 8;

/// USGS libraries and PDS and ISIS special pixels lie beyond this, seldom exactly as declared.
const LARGEST_VALUE: f32 = 1e30;

/// Turns stored pixels into scaled values with NaN for fill.
pub(super) fn decode(pixels: &mut [f32], encodings: &[Encoding], spectral: bool) {
    // Repeated to a length that vectorises, even for a single band.
    let length = 64_usize.next_multiple_of(encodings.len());
    let repeated = |of: fn(&Encoding) -> f64| {
        Vec::from_iter(encodings.iter().cycle().take(length).map(|encoding| of(encoding) as f32))
    };
    let (gains, offsets) = (repeated(|e| e.gain), repeated(|e| e.offset));
    let fills = repeated(|e| e.fill.unwrap_or(-9999.0));
    let sentinels = if spectral { [-9999.0, 65535.0] } else { [f32::NAN; 2] };
    for chunk in pixels.chunks_mut(length) {
        for (value, &gain, &offset, &fill) in izip!(chunk, &gains, &offsets, &fills) {
            let is_fill = (*value == fill)
                | (*value == sentinels[0])
                | (*value == sentinels[1])
                | (value.abs() > LARGEST_VALUE);
            // Adding NaN, where a choice would branch, lets the loop vectorise.
            *value = *value * gain + offset + if is_fill { f32::NAN } else { 0.0 };
        }
    }
}

/// Whether stored values are all the same and not above zero, as in the undeclared margins of
/// flight lines (0, -0.005, -50, -999).
pub(super) fn is_blank(spectrum: &[f32]) -> bool {
    spectrum[0] <= 0.0 && spectrum.iter().all(|value| *value == spectrum[0])
}

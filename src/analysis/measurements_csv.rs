//! A mission's measurements as a table that reads back as the same downlink.

use itertools::Itertools;

use crate::mission::{Filing, Measurement, Mission};
use crate::table::{Cell, csv_text};

/// A row for each measurement and each missed stop, day by day. Spectra are written as they came,
/// with no reading, and a day only where it is known.
pub fn measurements_csv(mission: &Mission) -> String {
    let spectra = mission.measurements.iter().filter_map(|made| made.spectrum.as_ref());
    let sets = spectra.map(|spectrum| &spectrum.wavelengths_nm).dedup();
    let bands_nm = sets.flat_map(|set| set.iter().copied()).unique_by(|nm| nm.to_bits());
    let bands_nm = bands_nm.sorted_by(f64::total_cmp).collect_vec();
    let on_map = mission.grid.map_from_pixel.map_or(&[][..], |_| &["x", "y"]);

    let names = [&["col", "row"], on_map, &["day", "time", "reading", "missed", "note"]].concat();
    let header = names.into_iter().map(Cell::from);
    let header = header.chain(bands_nm.iter().map(|nm| format!("{nm} nm").into())).collect();
    let row = |made: &Measurement, day: Option<i64>| {
        let mut cells = vec![made.pixel.col.into(), made.pixel.row.into()];
        let map_position = mission.grid.map_position(made.position);
        cells.extend(map_position.into_iter().flatten().map(without_rounding_error));
        cells.extend([
            day.filter(|_| made.filing == Filing::OnDay).map(|day| day as f64).into(),
            made.time_text().into(),
            made.reading.as_ref().into(),
            made.is_blank().then_some("true").into(),
            Cell::from(&made.note),
        ]);
        cells.extend(bands_nm.iter().map(|&nm| value_at(made, nm)));
        cells
    };
    let clock = mission.clock();
    let rows = mission.days.iter().enumerate().flat_map(|(index, day)| {
        let number = day.is_over.then(|| clock.number(index));
        let measurements = &mission.measurements[mission.range_of(index)];
        measurements.iter().chain(&day.missed).map(move |made| row(made, number))
    });
    csv_text([header].into_iter().chain(rows))
}

/// The way to a position in the scene and back disturbs a coordinate's last digits.
fn without_rounding_error(coordinate: f64) -> Cell {
    format!("{coordinate:.13e}").parse::<f64>().ok().into()
}

/// In the fewest digits that give the same 32-bit value.
fn value_at(made: &Measurement, nm: f64) -> Cell {
    let value = made.spectrum.as_ref().and_then(|spectrum| {
        let band = spectrum.wavelengths_nm.binary_search_by(|other| other.total_cmp(&nm)).ok()?;
        spectrum.values[band].to_string().parse::<f64>().ok()
    });
    value.into()
}

//! Numbers as people read them, with their units.

/// Such as "850 m" or "6.04 km".
pub fn length(metres: f64) -> String {
    if metres.abs() < 999.5 {
        format!("{} m", three_figures(metres))
    } else {
        format!("{} km", three_figures(metres / 1e3))
    }
}

/// Such as "420 m²" or "1.2 km²".
pub fn area(square_metres: f64) -> String {
    if square_metres < 1e4 {
        format!("{} m²", three_figures(square_metres))
    } else {
        format!("{} km²", three_figures(square_metres / 1e6))
    }
}

/// Such as "45 s", "12 min" or "3 h 05 min".
pub fn duration(seconds: f64) -> String {
    match (seconds / 60.0).round() as u64 {
        _ if seconds < 59.5 => format!("{seconds:.0} s"),
        minutes @ ..60 => format!("{minutes} min"),
        minutes => format!("{} h {:02} min", minutes / 60, minutes % 60),
    }
}

/// Hours and minutes since a start, such as "+1:05".
pub fn elapsed(seconds: f64) -> String {
    let minutes = (seconds / 60.0) as u64;
    format!("+{}:{:02}", minutes / 60, minutes % 60)
}

/// Such as "640 Wh" or "1.25 kWh".
pub fn energy(watt_hours: f64) -> String {
    if watt_hours < 999.5 {
        format!("{} Wh", three_figures(watt_hours))
    } else {
        format!("{} kWh", three_figures(watt_hours / 1e3))
    }
}

/// Such as "41.2 KiB".
pub fn size(bytes: usize) -> String {
    match bytes as f64 / 1024.0 {
        kib if kib < 999.5 => format!("{} KiB", three_figures(kib)),
        kib => format!("{} MiB", three_figures(kib / 1024.0)),
    }
}

/// Such as "2.81 bits".
pub fn bits(bits: f64) -> String {
    format!("{bits:.2} bits")
}

/// A share from 0 to 1, such as "57%". Only the impossible is "0%" and only the certain "100%".
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.5 => "<1%".to_owned(),
        percent if (99.5..100.0 - 1e-9).contains(&percent) => ">99%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}

/// The p of a test, such as "0.042" or "<0.001".
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.3}") }
}

/// Such as "1 region" or "28 regions".
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The greatest of 1, 2 or 5 times a power of ten that is not above `limit`.
pub fn round_below(limit: f64) -> f64 {
    let decade = 10_f64.powf(limit.log10().floor());
    [5.0, 2.0]
        .map(|digit| digit * decade)
        .into_iter()
        .find(|&round| round <= limit)
        .unwrap_or(decade)
}

/// Rounds to three significant figures, but keeps all that stand before the point.
pub fn three_figures(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        assert_eq!(
            [0.0, 0.25, 200.0, 999.7, 6044.0].map(length),
            ["0 m", "0.25 m", "200 m", "1 km", "6.04 km"]
        );
        assert_eq!(
            [59.4, 59.6, 3599.0, 11_100.0].map(duration),
            ["59 s", "1 min", "1 h 00 min", "3 h 05 min"]
        );
        assert_eq!(
            [0.0, 0.004, 0.57, 0.996, 1.0].map(percent),
            ["0%", "<1%", "57%", ">99%", "100%"]
        );
    }
}

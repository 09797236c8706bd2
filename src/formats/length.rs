//! Units of length.

/// The metres in a unit.
pub(crate) fn metres_in(unit: &str) -> Option<f64> {
    match unit.trim().to_lowercase().trim_end_matches('s') {
        "mm" | "millimeter" | "millimetre" => Some(0.001),
        "cm" | "centimeter" | "centimetre" => Some(0.01),
        "m" | "meter" | "metre" => Some(1.0),
        "in" | "inch" | "inche" => Some(0.0254),
        "ft" | "foot" | "feet" => Some(0.3048),
        _ => None,
    }
}

/// The metres in a length as people type it: `74mm`, `7.4 cm`, `1.2m`, `3in`, `6ft`.
pub fn parse_length(text: &str) -> Result<f64, &'static str> {
    let (number, unit) = text.split_at(text.trim_end().trim_end_matches(char::is_alphabetic).len());
    let metres = number.trim().parse::<f64>().ok().zip(metres_in(unit)).map(|(number, unit)| number * unit);
    metres
        .filter(|metres| metres.is_finite() && *metres > 0.0)
        .ok_or("expected a length above 0 with its unit, such as 74mm, 7.4cm or 1.2m")
}

/// The metres in a length as people type it: `74mm`, `7.4 cm`, `1.2m`, `3in`, `6ft`.
pub fn parse_length(text: &str) -> Result<f64, &'static str> {
    let text = text.trim().to_lowercase();
    let units = [("mm", 0.001), ("cm", 0.01), ("m", 1.0), ("in", 0.0254), ("ft", 0.3048)];
    let metres = units
        .iter()
        .find_map(|(unit, metres)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * metres));
    metres
        .filter(|metres| metres.is_finite() && *metres > 0.0)
        .ok_or("expected a length above 0 with its unit, such as 74mm, 7.4cm or 1.2m")
}

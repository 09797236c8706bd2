//! Writing C3D: Intel floats in millimetres, with no analog data.

use std::io::{self, Write};

use super::BLOCK;
use crate::tracking::Up;
use crate::tracking::take::points::PointTable;

const INTEL: u8 = 84;
/// Negative for floats. Its size is the unit of residuals.
const SCALE: f32 = -0.1;
/// So that 255 labels fit in one parameter.
const LONGEST_LABEL: usize = 120;

/// The records of the parameter section.
#[derive(Default)]
struct Records {
    bytes: Vec<u8>,
    group: i8,
}

impl Records {
    /// With an empty description.
    fn record(&mut self, group: i8, name: &str, value: &[u8]) {
        self.bytes.extend([name.len() as u8, group as u8]);
        self.bytes.extend(name.as_bytes());
        self.bytes.extend((value.len() as u16 + 3).to_le_bytes());
        self.bytes.extend(value);
        self.bytes.push(0);
    }

    fn begin_group(&mut self, name: &str) {
        self.group += 1;
        self.record(-self.group, name, &[]);
    }

    fn word(&mut self, name: &str, value: u16) {
        self.record(self.group, name, &[&[2, 0][..], &value.to_le_bytes()].concat());
    }

    fn two_words(&mut self, name: &str, value: u32) {
        self.record(self.group, name, &[&[2, 1, 2][..], &value.to_le_bytes()].concat());
    }

    fn float(&mut self, name: &str, value: f32) {
        self.record(self.group, name, &[&[4, 0][..], &value.to_le_bytes()].concat());
    }

    fn text(&mut self, name: &str, text: &str) {
        self.record(self.group, name, &[&[0xff, 1, text.len() as u8], text.as_bytes()].concat());
    }

    /// Past 255 of them, they go on in `NAME2` and so on.
    fn texts(&mut self, name: &str, texts: &[String]) {
        for (part, texts) in (1..).zip(texts.chunks(255)) {
            let width = texts.iter().map(String::len).fold(1, usize::max);
            let mut value = vec![0xff, 2, width as u8, texts.len() as u8];
            value.extend(
                texts.iter().flat_map(|text| text.bytes().chain(std::iter::repeat(b' ')).take(width)),
            );
            self.record(self.group, &if part == 1 { name.into() } else { format!("{name}{part}") }, &value);
        }
    }
}

pub(in crate::tracking::take) fn encode(table: &PointTable, out: &mut dyn Write) -> io::Result<()> {
    let too_many = |_| io::Error::other("it has more points, or longer names, than C3D can hold");
    let points = u16::try_from(table.names.len()).map_err(too_many)?;
    if let Some(name) = table.names.iter().find(|name| name.len() > LONGEST_LABEL) {
        return Err(io::Error::other(format!("the name `{name}` is longer than {LONGEST_LABEL} bytes")));
    }
    let count = table.rows.len() as u32;
    let short = |number: u32| u16::try_from(number).unwrap_or(u16::MAX);
    // The take's own numbers are kept where the header can hold them.
    let own_first = u16::try_from(table.first().number).map(u32::from).ok();
    let first = own_first.filter(|&first| first > 0 && first + count < 65_536).unwrap_or(1);
    let last = first + count - 1;
    let parameters = |data_block: u16| {
        let mut records = Records::default();
        records.begin_group("POINT");
        records.word("USED", points);
        records.word("FRAMES", short(count));
        if count > 65_535 {
            records.float("LONG_FRAMES", count as f32);
        }
        records.word("DATA_START", data_block);
        records.float("SCALE", SCALE);
        records.float("RATE", table.rate as f32);
        records.text("UNITS", "mm");
        records.text("X_SCREEN", "+X");
        records.text("Y_SCREEN", if table.up == Up::Y { "+Y" } else { "+Z" });
        records.texts("LABELS", &table.names);
        records.texts("DESCRIPTIONS", &vec![String::new(); table.names.len()]);
        records.begin_group("ANALOG");
        records.word("USED", 0);
        records.float("RATE", 0.0);
        records.float("GEN_SCALE", 1.0);
        records.begin_group("TRIAL");
        records.two_words("ACTUAL_START_FIELD", first);
        records.two_words("ACTUAL_END_FIELD", last);
        records.begin_group("MANUFACTURER");
        records.text("SOFTWARE", "Vergence");
        records.bytes
    };
    // Four bytes come before the records, and zeros must follow them.
    let blocks = u8::try_from((parameters(0).len() + 8).div_ceil(BLOCK)).map_err(too_many)?;
    let data_block = u16::from(blocks) + 2;

    let mut start = vec![2, 0x50];
    start.extend([points, 0, short(first), short(last), 0].into_iter().flat_map(u16::to_le_bytes));
    start.extend(SCALE.to_le_bytes());
    start.extend([data_block, 0].into_iter().flat_map(u16::to_le_bytes));
    start.extend((table.rate as f32).to_le_bytes());
    start.resize(BLOCK, 0);
    start.extend([1, 0x50, blocks, INTEL]);
    start.extend(parameters(data_block));
    start.resize(BLOCK * (usize::from(blocks) + 1), 0);
    out.write_all(&start)?;

    for point in table.rows.iter().flat_map(|&row| table.points(row)) {
        // A residual of -1 marks a gap, and 0 a point that was modelled rather than measured.
        let values =
            point.map_or([0.0, 0.0, 0.0, -1.0], |point| (point * 1e3).as_vec3().extend(1.0).to_array());
        out.write_all(values.map(f32::to_le_bytes).as_flattened())?;
    }
    let length = 16 * table.names.len() * table.rows.len();
    out.write_all(&vec![0; length.next_multiple_of(BLOCK) - length])
}

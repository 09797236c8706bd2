use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use super::*;
use crate::formats::text::excerpt;
use crate::formats::xml;
use crate::geometry::Rigid;
use crate::tracking::wire::{Client, MILLIMETRES, Output, timecode};
use crate::tracking::{Assumptions, Body, Frame, Marker, Up};

/// What the XML says of the frames.
#[derive(Default)]
struct Parameters {
    rate: Option<f64>,
    up: Option<Up>,
    markers: Vec<Arc<str>>,
    bodies: Vec<Arc<str>>,
}

impl Parameters {
    fn parse(text: &str, notices: &mut Vec<String>) -> Result<Self, Malformed> {
        let document = xml::parse(text)?;
        let texts = |path: &[&str]| -> Vec<&str> {
            let found = path.iter().fold(vec![document.root_element()], |parents, &name| {
                parents
                    .iter()
                    .flat_map(|parent| parent.children())
                    .filter(|node| node.has_tag_name(name))
                    .collect()
            });
            found.iter().map(|node| node.text().unwrap_or_default().trim()).collect()
        };
        let names = |path| texts(path).into_iter().map(Arc::from).collect();
        let up = match texts(&["The_3D", "AxisUpwards"]).first().copied() {
            None => None,
            Some("+Z") => Some(Up::Z),
            Some("+Y") => Some(Up::Y),
            Some(other) => {
                notices.push(format!(
                    "the system has {} upward, and only +Y or +Z can be shown so",
                    excerpt(other)
                ));
                None
            }
        };
        let rate = texts(&["General", "Frequency"]).first().and_then(|rate| rate.parse().ok());
        Ok(Self {
            rate: rate.filter(|rate: &f64| rate.is_normal() && *rate > 0.0),
            up,
            markers: names(&["The_3D", "Label", "Name"]),
            bodies: names(&["The_6D", "Body", "Name"]),
        })
    }
}

#[derive(Default)]
pub struct QtmClient {
    assumed: Assumptions,
    is_greeted: bool,
    parameters: Option<Parameters>,
    last_error: String,
}

fn ask_for_parameters(output: &mut Output) {
    put_text(&mut output.bytes, COMMAND, "GetParameters General 3D 6D");
}

/// The items of a component, after their count and two rates of lost 2D data.
fn items<T>(
    content: &mut Bytes,
    item: impl FnMut(&mut Bytes) -> Result<T, Malformed>,
) -> Result<Vec<T>, Malformed> {
    let count = content.u32()?;
    content.take(4)?;
    content.items(count.into(), 12, item)
}

fn position(bytes: &mut Bytes) -> Result<Option<DVec3>, Malformed> {
    Ok(Some(bytes.single_vector()? / MILLIMETRES).filter(|position| position.is_finite()))
}

/// Reads a body's pose. The packet does not name it.
fn body(bytes: &mut Bytes) -> Result<Body, Malformed> {
    let position = position(bytes)?;
    let matrix = DMat3::from_cols(bytes.single_vector()?, bytes.single_vector()?, bytes.single_vector()?);
    let residual = f64::from(bytes.f32()?) / MILLIMETRES;
    let pose = position
        .filter(|_| (matrix.determinant() - 1.0).abs() < 0.01)
        .and_then(|position| Rigid::checked(DQuat::from_mat3(&matrix), position));
    let residual = pose.and(Some(residual)).filter(|residual| residual.is_finite() && *residual >= 0.0);
    Ok(Body { residual, ..Body::new("", pose) })
}

fn smpte(bytes: &mut Bytes) -> Result<Option<String>, Malformed> {
    let kind = bytes.u32()?;
    bytes.u32()?;
    let bits = bytes.u32()?;
    let fields: Vec<u8> =
        SMPTE_FIELDS.array_windows().map(|[first, end]| ((bits % (1 << end)) >> first) as u8).collect();
    Ok((kind == SMPTE).then(|| timecode(&fields, 0)))
}

impl QtmClient {
    pub fn new(assumed: Assumptions) -> Self {
        Self { assumed, ..Self::default() }
    }

    /// Nothing if it has other markers or bodies than the parameters name.
    fn frame(&self, mut content: Bytes, parameters: &Parameters) -> Result<Option<Frame>, Malformed> {
        let microseconds = content.i64()?;
        let mut frame = Frame {
            time: Some(microseconds as f64 / 1e6),
            up: self.assumed.up.or(parameters.up).unwrap_or_default(),
            ..Frame::new(content.u32()?.into(), parameters.rate.or(self.assumed.rate))
        };
        for _ in 0..content.u32()? {
            let length = content.u32()? as usize;
            let kind = content.u32()?;
            let component = &mut content.section(length.saturating_sub(HEADER))?;
            match kind {
                MARKERS => {
                    let positions = items(component, position)?;
                    if !positions.is_empty() && positions.len() != parameters.markers.len() {
                        return Ok(None);
                    }
                    let named = parameters.markers.iter().zip(positions);
                    frame.markers =
                        named.map(|(name, position)| Marker::new(name.clone(), position)).collect();
                }
                UNLABELED => {
                    let with_id =
                        |bytes: &mut Bytes| position(bytes).and_then(|found| bytes.u32().map(|_| found));
                    frame.unlabeled = items(component, with_id)?.into_iter().flatten().collect();
                }
                BODIES_WITH_RESIDUALS => {
                    let bodies = items(component, body)?;
                    if !bodies.is_empty() && bodies.len() != parameters.bodies.len() {
                        return Ok(None);
                    }
                    let named = parameters.bodies.iter().zip(bodies);
                    frame.bodies = named.map(|(name, body)| Body { name: name.clone(), ..body }).collect();
                }
                TIMECODES => frame.timecode = component.list(12, smpte)?.into_iter().flatten().next(),
                _ => {}
            }
        }
        Ok(Some(frame))
    }
}

impl Client for QtmClient {
    const NAME: &str = "Qualisys RT";

    /// The server speaks first.
    fn greeting(&self) -> Vec<u8> {
        vec![]
    }

    fn receive(&mut self, received: &[u8], output: &mut Output) -> Result<Option<usize>, Malformed> {
        /// Connected, capture started, playing a file, and camera settings changed.
        const CHANGES: [u8; 4] = [1, 3, 8, 11];
        let Some(mut packet) = first_packet(received)? else { return Ok(None) };
        let length = packet.length;
        match packet.kind {
            COMMAND | ERROR if !self.is_greeted => {
                let text = packet.text()?;
                if !text.starts_with(GREETING) {
                    return Err(Malformed(format!("it says `{}`", excerpt(&text))));
                }
                self.is_greeted = true;
                put_text(&mut output.bytes, COMMAND, &format!("Version {VERSION}"));
                ask_for_parameters(output);
            }
            _ if !self.is_greeted => return Err(Malformed::new("it does not begin with a greeting")),
            ERROR => {
                let text = excerpt(&packet.text()?);
                if std::mem::replace(&mut self.last_error, text.clone()) != text {
                    output.notices.push(format!("QTM says `{text}`; is a measurement open, and in preview?"));
                }
            }
            XML => {
                self.parameters = Some(Parameters::parse(&packet.text()?, &mut output.notices)?);
                put_text(&mut output.bytes, COMMAND, "StreamFrames AllFrames 3D 3DNoLabels 6DRes Timecode");
            }
            DATA => {
                let frame = self.parameters.as_ref().map(|parameters| self.frame(packet.content, parameters));
                match frame.transpose()? {
                    Some(Some(frame)) => output.frames.push(frame),
                    Some(None) => {
                        self.parameters = None;
                        ask_for_parameters(output);
                    }
                    None => {}
                }
            }
            EVENT if CHANGES.contains(&packet.content.u8()?) => ask_for_parameters(output),
            _ => {}
        }
        Ok(Some(length))
    }

    fn is_greeted(&self) -> bool {
        self.is_greeted
    }

    fn probe(&mut self, output: &mut Output) {
        match self.parameters {
            Some(_) => put_text(&mut output.bytes, COMMAND, "QTMVersion"),
            None => ask_for_parameters(output),
        }
    }
}

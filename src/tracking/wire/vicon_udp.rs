//! Vicon Tracker's UDP object stream: a frame number and a few named poses in each datagram.

use glam::{DQuat, DVec3, EulerRot};

use super::MILLIMETRES;
use crate::formats::Malformed;
use crate::formats::bytes::{Bytes, padded_name};
use crate::geometry::Rigid;
use crate::tracking::{Body, Frame, Up};

const OBJECT: u8 = 0;
pub const NAME_LENGTH: usize = 24;
const OBJECT_LENGTH: u16 = 72;
const BLOCK_SIZES: [usize; 3] = [256, 512, 1024];
const OBJECTS_PER_BLOCK: usize = 13;
/// Turns about x, then the new y, then the new z.
const ANGLES: EulerRot = EulerRot::XYZ;

/// A frame's number and some of its bodies.
pub fn decode(datagram: &[u8]) -> Result<(u32, Vec<Body>), Malformed> {
    let mut bytes = Bytes::little_endian(datagram);
    let number = bytes.u32()?;
    let count = bytes.u8()?;
    let items = bytes.items(count.into(), 3, |bytes| {
        let kind = bytes.u8()?;
        let length = bytes.u16()?;
        let mut item = bytes.section(length.into())?;
        (kind == OBJECT).then(|| object(&mut item)).transpose()
    })?;
    let bodies: Vec<Body> = items.into_iter().flatten().collect();
    // The format has no magic number, so a datagram without objects must at least look like an empty block.
    let is_empty_block = count == 0 && BLOCK_SIZES.contains(&datagram.len()) && number != 0;
    if bodies.is_empty() && !is_empty_block {
        return Err(Malformed::new("it holds no object"));
    }
    Ok((number, bodies))
}

fn object(item: &mut Bytes) -> Result<Body, Malformed> {
    let name = padded_name(item.take(NAME_LENGTH)?);
    if name.is_empty() || name.contains(char::is_control) {
        return Err(item.error("an object has no readable name"));
    }
    let position = item.vector()?;
    let angles = item.vector()?;
    let is_occluded = position == DVec3::ZERO && angles == DVec3::ZERO;
    let pose =
        Rigid::checked(DQuat::from_euler(ANGLES, angles.x, angles.y, angles.z), position / MILLIMETRES);
    Ok(Body::new(name, pose.filter(|_| !is_occluded)))
}

/// The datagrams of a frame. An occluded body is sent as six zeros, and a long name is cut.
pub fn encode(frame: &Frame) -> Vec<Vec<u8>> {
    let block = |bodies: &[Body]| {
        let mut block = [&(frame.number as u32).to_le_bytes()[..], &[bodies.len() as u8]].concat();
        for Body { name, pose, .. } in bodies {
            block.push(OBJECT);
            block.extend(OBJECT_LENGTH.to_le_bytes());
            block.extend(
                name[..name.floor_char_boundary(NAME_LENGTH)]
                    .bytes()
                    .chain([0; NAME_LENGTH])
                    .take(NAME_LENGTH),
            );
            let [position, angles] = pose.map_or([DVec3::ZERO; 2], |pose| {
                [pose.translation * MILLIMETRES, pose.rotation.to_euler(ANGLES).into()]
            });
            block.extend([position, angles].iter().flat_map(DVec3::to_array).flat_map(f64::to_le_bytes));
        }
        block.resize(block.len().next_power_of_two().max(BLOCK_SIZES[0]), 0);
        block
    };
    if frame.bodies.is_empty() {
        vec![block(&[])]
    } else {
        frame.bodies.chunks(OBJECTS_PER_BLOCK).map(block).collect()
    }
}

/// Joins datagrams into frames.
///
/// Nothing marks a frame's last datagram. So a frame is complete once every object met so far has been heard
/// of, or when the next frame begins, or when the caller finds that the stream has gone quiet.
pub struct Assembler {
    rate: f64,
    up: Up,
    number: Option<u32>,
    /// Every object met so far, and whether the frame in hand has mentioned it.
    bodies: Vec<(Body, bool)>,
    is_pending: bool,
    /// Whether a whole frame has gone by, so that the objects are known.
    knows_objects: bool,
}

impl Assembler {
    /// Objects that have stopped coming are forgotten past this many.
    const MOST_OBJECTS: usize = 1024;

    pub fn new(rate: f64, up: Up) -> Self {
        Self { rate, up, number: None, bodies: vec![], is_pending: false, knows_objects: false }
    }

    pub fn is_pending(&self) -> bool {
        self.is_pending
    }

    /// Takes a datagram's contents, and returns the frames that it completes.
    pub fn push(&mut self, number: u32, bodies: Vec<Body>) -> impl Iterator<Item = Frame> + use<> {
        let mut previous = None;
        if self.number != Some(number) {
            previous = self.flush();
            if self.bodies.len() >= Self::MOST_OBJECTS {
                self.bodies.retain(|&(_, heard)| heard);
            }
            self.bodies.iter_mut().for_each(|(body, heard)| (body.pose, *heard) = (None, false));
            self.number = Some(number);
            self.is_pending = true;
        }
        for body in bodies {
            match self.bodies.iter().position(|(known, _)| known.name == body.name) {
                // A repeated datagram says nothing new.
                Some(index) if self.bodies[index] == (body.clone(), true) => continue,
                Some(index) => self.bodies[index] = (body, true),
                None if self.bodies.len() < Self::MOST_OBJECTS => self.bodies.push((body, true)),
                None => continue,
            }
            self.is_pending = true;
        }
        let is_complete = self.knows_objects && self.bodies.iter().all(|&(_, heard)| heard);
        previous.into_iter().chain(is_complete.then(|| self.flush()).flatten())
    }

    /// The frame in hand, if it has not been delivered.
    pub fn flush(&mut self) -> Option<Frame> {
        let number = self.number.filter(|_| std::mem::take(&mut self.is_pending))?;
        self.knows_objects = true;
        let bodies = self.bodies.iter().map(|(body, _)| body.clone()).collect();
        Some(Frame { bodies, up: self.up, ..Frame::new(number.into(), Some(self.rate)) })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    fn body(name: &str) -> Body {
        Body::new(
            name,
            Some(Rigid::new(
                DQuat::from_xyzw(0.0342708, -0.1060205, 0.1435722, 0.9833474).normalize(),
                DVec3::X,
            )),
        )
    }

    #[test]
    fn angles_are_those_of_vicons_sdk() {
        let datagram = &encode(&Frame { bodies: vec![body("Head")], ..Frame::new(7, None) })[0];
        let angles = Bytes::little_endian(&datagram[56..]).vector().unwrap();
        assert!(angles.distance(DVec3::new(0.1, -0.2, 0.3)) < 1e-6, "{angles}");
    }

    #[test]
    fn split_frames_are_joined_and_silent_objects_are_occluded() {
        let mut assembler = Assembler::new(100.0, Up::Z);
        let datagrams = [(1, "a"), (1, "b"), (2, "a"), (2, "b"), (2, "b"), (3, "a"), (1, "b")];
        let mut frames: Vec<Frame> =
            datagrams.into_iter().flat_map(|(n, name)| assembler.push(n, vec![body(name)])).collect();
        frames.extend(assembler.flush());
        let seen: Vec<_> =
            frames.iter().map(|f| (f.number, f.pose("a").is_some(), f.pose("b").is_some())).collect();
        assert_eq!(seen, [(1, true, true), (2, true, true), (3, true, false), (1, false, true)]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_count_of_bodies_comes_back_and_damage_never_gives_a_broken_pose(count in 1..40usize, seed: u64) {
            let mut bodies: Vec<_> = (0..count).map(|i| body(&format!("body {i}"))).collect();
            bodies[0].pose = None;
            let datagrams = encode(&Frame { bodies, ..Frame::new(9, None) });
            let decoded: Vec<Body> = datagrams.iter().flat_map(|datagram| decode(datagram).unwrap().1).collect();
            prop_assert_eq!((decoded.len(), decoded[0].pose), (count, None));
            for pose in decode(&damaged(&datagrams[0], seed)).into_iter()
                .flat_map(|(_, bodies)| bodies)
                .filter_map(|body| body.pose)
            {
                prop_assert!(pose.rotation.is_normalized() && pose.translation.is_finite());
            }
        }
    }
}

use glam::{DQuat, DVec3, dvec3};
use proptest::prelude::*;

use super::*;
use crate::testing::{damaged, seeded};

/// In each, `Wand` is at (0.1, 0.25, 1.5), a quarter turn about z, in the first frame and lost in the second.
const BODIES: [&str; 5] = [
    "Objects\n100\n,,Global Angle Wand:Wand,,,,,\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n,,rad,rad,rad,mm,mm,mm\n\
     1,0,0,0,1.5707963,100,250,1500\n2,0,,,,,,\n",
    "Objects\n100\n,,Global Angle (Quaternion) Wand:Wand\nFrame,Sub Frame,RX,RY,RZ,RW,TX,TY,TZ\n,,,,,,mm,mm,mm\n\
     1,0,0,0,0.7071,0.7071,100,250,1500\n2\n",
    "Frame,Sub Frame,\"Object Position - Wand\",,,\"Object Rotation - Wand\",,\n,,TX,TY,TZ,RX,RY,RZ\n\
     Frames,Frames,cm,cm,cm,deg,deg,deg\n\
     \"1\",\"0\",\"10.0\",\"25.0\",\"150.0\",\"0\",\"0\",\"90\"\n\"2\",\"0\",NaN,NaN,NaN,NaN,NaN,NaN\n",
    "Format Version,1.24,Export Frame Rate,100,Rotation Type,ZYX,Length Units,Meters\n\n\
     ,Type,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body\n\
     ,Name,Wand,Wand,Wand,Wand,Wand,Wand\n,,Rotation,Rotation,Rotation,Position,Position,Position\n\
     Frame,Time (Seconds),X,Y,Z,X,Y,Z\n\
     1,0.01,0,0,90,0.1,0.25,1.5\n2,0.02,0,0,0,0,0,0\n",
    "# t x y z qx qy qz qw\n0.01 0.1 0.25 1.5 0 0 0.7071 0.7071\n0.02 nan nan nan nan nan nan nan\n",
];

fn parse(text: &str) -> Take {
    Take::parse(text.as_bytes(), Assumptions::default()).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

#[test]
fn every_layout_gives_the_same_body_however_it_was_saved() {
    for clean in BODIES {
        let resaved = [
            clean.to_owned(),
            format!("\u{feff}Session 4\r\n\r\n{}", clean.replace('\n', "\r\n\r\n")),
            clean.replace(',', ";").replace('.', ","),
            clean.replace(',', "\t").to_lowercase().replace('\n', "\r"),
        ];
        for text in resaved {
            let frames = parse(&text).frames;
            let body = &frames[0].bodies[0];
            let lost = &frames[1].bodies[0];
            let pose = body.pose.unwrap();
            assert!(
                ["wand", "body"].contains(&body.name.to_lowercase().as_str()) && lost.pose.is_none(),
                "{text}"
            );
            assert!(pose.translation.distance(dvec3(0.1, 0.25, 1.5)) < 1e-9, "{text}");
            assert!((pose.rotation * DVec3::X).distance(DVec3::Y) < 1e-6, "{text}");
        }
    }
}

#[test]
fn a_file_with_no_rate_says_so_and_takes_one() {
    let take = parse(BODIES[2]);
    assert!(take.frames[0].time.is_none() && take.warnings[0].contains("--rate"));
    let take = Take::parse(BODIES[2].as_bytes(), Assumptions { rate: Some(50.0), ..Assumptions::default() })
        .unwrap();
    assert_eq!((take.frames[1].time, take.warnings.len()), (Some(0.04), 0));
}

#[test]
fn three_angles_are_a_rotation_vector_unless_said_to_be_eulers() {
    let text = BODIES[0].replace("0,0,1.5707963", "0.1,-0.2,0.3");
    let rotation = |euler_angles| {
        Take::parse(text.as_bytes(), Assumptions { euler_angles, ..Assumptions::default() }).unwrap().frames
            [0]
        .pose("Wand")
        .unwrap()
        .rotation
    };
    assert!(rotation(false).abs_diff_eq(DQuat::from_scaled_axis(dvec3(0.1, -0.2, 0.3)), 1e-9));
    assert!(rotation(true).abs_diff_eq(DQuat::from_xyzw(0.0342708, -0.1060205, 0.1435722, 0.9833474), 1e-6));
}

/// An Intel float file in which point `p` of frame `f` is at (f + 1, p, 1) metres.
fn c3d(frames: usize, points: usize, says_how_long: bool) -> Vec<u8> {
    let mut records = vec![0, 0, 0, 84];
    let mut record = |group: i8, name: &str, body: Vec<u8>| {
        records.extend(
            [
                &[name.len() as u8, group as u8],
                name.as_bytes(),
                &(body.len() as u16 + 3).to_le_bytes(),
                &body,
                &[0],
            ]
            .concat(),
        );
    };
    record(-1, "POINT", vec![]);
    record(1, "UNITS", b"\xff\x01\x02m ".to_vec());
    let labels: Vec<String> = (0..points).map(|point| format!("p{point:<3}")).collect();
    for (name, labels) in ["LABELS", "LABELS2"].into_iter().zip(labels.chunks(255)) {
        record(1, name, [&[0xff, 2, 4, labels.len() as u8], labels.concat().as_bytes()].concat());
    }
    record(1, "ANGLES", b"\xff\x02\x04\x01p1  ".to_vec());
    for (name, field) in
        [("ACTUAL_START_FIELD", 1), ("ACTUAL_END_FIELD", frames as u32)].into_iter().filter(|_| says_how_long)
    {
        record(2, name, [&[2, 1, 2][..], &field.to_le_bytes()].concat());
    }
    record(-2, "TRIAL", vec![]);

    let words = |words: &[usize]| {
        words.iter().flat_map(|&word| (word.min(65535) as u16).to_le_bytes()).collect::<Vec<_>>()
    };
    let mut file = [
        words(&[0x5002, points, 0, 1, frames, 0]),
        (-1f32).to_le_bytes().into(),
        words(&[6, 0]),
        100f32.to_le_bytes().into(),
    ]
    .concat();
    file.resize(512, 0);
    file.extend(records);
    file.resize(5 * 512, 0);
    file.extend(
        (0..frames * points)
            .flat_map(|i| [(i / points + 1) as f32, (i % points) as f32, 1.0, 0.0])
            .flat_map(f32::to_le_bytes),
    );
    file.resize(file.len().next_multiple_of(512), 0);
    file
}

#[test]
fn c3d_goes_past_65535_frames_and_255_points() {
    for (frames, points, says_how_long) in [(70_001, 3, true), (70_001, 3, false), (2, 300, true)] {
        let take = Take::parse(&c3d(frames, points, says_how_long), Assumptions::default()).unwrap();
        let last = take.frames.last().unwrap();
        assert_eq!((take.frames.len(), last.number, last.markers.len()), (frames, frames as i64, points - 1));
        assert_eq!(
            last.position(&format!("p{}", points - 1)),
            Some(dvec3(frames as f64, (points - 1) as f64, 1.0))
        );
    }
    let cut_off = Take::parse(&c3d(70_001, 3, true)[..3_300_000], Assumptions::default());
    assert!(cut_off.unwrap_err().0.contains("should hold 70001 frames"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_gives_an_error_or_finite_numbers(seed: u64) {
        let trc = "PathFileType\t4\nDataRate\tNumMarkers\tUnits\n100\t1\tmm\nFrame#\tTime\ta\n\t\tX1\tY1\tZ1\n\
                   1\t0\t1\t2\t3\n";
        let binary = c3d(3, 3, true);
        let files = BODIES.iter().chain([&trc]).map(|text| damaged(text.as_bytes(), seed));
        let binaries = [
            [&damaged(&binary[..24], seed), &binary[24..]].concat(),
            [&binary[..512], &damaged(&binary[512..640], seed), &binary[640..]].concat()
        ];
        for frame in files.chain(binaries)
            .flat_map(|file| Take::parse(&file, Assumptions::default()))
            .flat_map(|take| take.frames)
        {
            prop_assert!(frame.markers.iter().filter_map(|marker| marker.position).all(DVec3::is_finite));
            prop_assert!(frame.bodies.iter().filter_map(|body| body.pose).all(|pose| pose.rotation.is_normalized()));
        }
    }
}

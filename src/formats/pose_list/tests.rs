use glam::{EulerRot, dvec3};
use proptest::prelude::*;

use super::*;
use crate::testing::{damaged, seeded};

/// Each begins with a pose at (1, 2, 3) that is turned 73.74° about z.
const LISTS: [&str; 22] = [
    "# a run\n2.5 1 2 3 0 0 0.6 0.8",
    "# slow wave of rig\n2.5 1 2 3 0 0 0.6 0.8",
    "# columns: time x y z qw qx qy qz in the lab\n# second try\n2.5 1 2 3 0.8 0 0 0.6",
    "#timestamp [ns], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []\n\
     2500000000,1,2,3,0.8,0,0,0.6",
    "QW;QX;QY;QZ;X;Y;Z\n0,8;0;0;0,6;1;2;3",
    "a.png 1 2 3 0 0 0.6 0.8",
    "t,x,y,z,rx,ry,rz,rw\n2.5,1,2,3,0,0,0.6,0.8",
    "t,x,y,z,rot_w,rot_x,rot_y,rot_z\n2.5,1,2,3,0.8,0,0,0.6",
    "t x y z w x y z\n2.5 1 2 3 0.8 0 0 0.6",
    "0.28 -0.96 0 1 0.96 0.28 0 2 0 0 1 3 0 0 0 1",
    "0.28 0.96 0 0 -0.96 0.28 0 0 0 0 1 0 1 2 3 1",
    "index,rx,ry,rz,x,y,z\n7,0,0,1.2870022176,1,2,3",
    "Time (ms),Pos X (mm),Pos Y (mm),Pos Z (mm),Yaw,Pitch,Roll\n2500,1000,2000,3000,73.739795292,0,0",
    "time,x,y,z,rx,ry,rz\ns,cm,cm,cm,deg,deg,deg\n2.5,100,200,300,0,0,73.739795292",
    "time_us x_mm y_mm z_mm qx qy qz qw\n2500000 1000 2000 3000 0 0 0.6 0.8",
    "x,y,z,r11,r12,r13,r21,r22,r23,r31,r32,r33\n1,2,3,0.28,-0.96,0,0.96,0.28,0,0,0,1",
    "%time,field.header.seq,field.header.stamp,field.child_frame_id,field.transform.translation.x,\
     field.transform.translation.y,field.transform.translation.z,field.transform.rotation.x,\
     field.transform.rotation.y,field.transform.rotation.z,field.transform.rotation.w\n\
     2521000000,0,2500000000,rig,1,2,3,0,0,0.6,0.8\n2522000000,1,2510000000,rig,1,2,3,0,0,0.6,0.8",
    "Time,header.stamp.secs,header.stamp.nsecs,pose.position.x,pose.position.y,pose.position.z,\
     pose.orientation.x,pose.orientation.y,pose.orientation.z,pose.orientation.w\n\
     2.6,2,500000000,1,2,3,0,0,0.6,0.8\n2.7,2,600000000,1,2,3,0,0,0.6,0.8",
    "2,500000000,world,1,2,3,0,0,0.6,0.8",
    "0.28 -0.96 0 1\n0.96 0.28 0 2\n0 0 1 3\n0 0 0 1\n\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1",
    "2.5\n0.28,-0.96,0,1\n0.96,0.28,0,2\n0,0,1,3\n2.6\n1,0,0,0\n0,1,0,0\n0,0,1,0",
    "[[ 0.28 -0.96  0.    1.  ]\n [ 0.96  0.28  0.    2.  ]\n [ 0.    0.    1.    3.  ]\n [ 0.    0.    0.    1.  ]]",
];

fn list(text: &str, columns: Option<&str>) -> PoseList {
    match read(text, columns.map(|words| words.parse().unwrap()).as_ref(), false) {
        Ok(Reading::Read(list)) => list,
        other => panic!("{:?} in\n{text}", other.err()),
    }
}

#[test]
fn each_layout_gives_the_same_pose_and_time_however_it_was_saved() {
    for clean in LISTS {
        let titled = format!("Monday\r\n\r\n{}", clean.replace('\n', "\r\n\r\n"));
        for text in [clean.to_owned(), clean.to_uppercase(), titled] {
            let list = list(&text, None);
            let Entry { time, pose, .. } = list.entries[0];
            let pose = pose.unwrap();
            assert!(
                (pose.translation * list.metres.unwrap_or(1.0)).distance(dvec3(1.0, 2.0, 3.0)) < 1e-9,
                "{text}"
            );
            assert!((pose.rotation * DVec3::X).distance(dvec3(0.28, 0.96, 0.0)) < 1e-9, "{text}");
            assert!(time.is_none_or(|time| time == 2.5), "{time:?} in {text}");
        }
    }
}

#[test]
fn euler_angles_turn_in_the_order_that_is_named() {
    let conventions = [
        ("x y z roll pitch yaw", EulerRot::XYZEx, [10.0, 20.0, 30.0]),
        ("x y z yaw pitch roll intrinsic-zyx", EulerRot::ZYX, [10.0, 20.0, 30.0]),
        ("x y z rx ry rz deg intrinsic-yxz", EulerRot::YXZ, [20.0, 10.0, 30.0]),
        ("x y z a1 a2 a3 deg intrinsic-zyz", EulerRot::ZYZ, [10.0, 20.0, 30.0]),
        ("x y z a1 a2 a3 deg extrinsic-zxy", EulerRot::ZXYEx, [10.0, 20.0, 30.0]),
    ];
    for (words, order, angles) in conventions {
        let [a, b, c] = angles.map(f64::to_radians);
        let found = list("1 2 3 10 20 30", Some(words)).entries[0].pose.unwrap().rotation;
        assert!(found.angle_between(DQuat::from_euler(order, a, b, c)) < 1e-7, "{words}");
        assert_eq!(words.parse::<Columns>().unwrap().to_string(), words);
    }
}

#[test]
fn what_a_list_leaves_open_is_said() {
    for text in ["0.8 0 0 0.6 1 2 3", "t x y z q0 q1 q2 q3\n0 1 2 3 0.8 0 0 0.6", "100 200 300 10 20 30"] {
        assert!(matches!(read(text, None, false), Ok(Reading::Ambiguous(ways)) if ways.len() == 2), "{text}");
    }
    assert!(list("1 2 3 10 20 30", None).doubt.unwrap().contains("Euler"));
    assert!(list("x,y,z,roll,pitch,yaw\n1,2,3,10,20,30", None).warnings[1].contains("degrees"));
    assert_eq!(list("1700000000500 1 2 3 0 0 0.6 0.8", None).entries[0].time, Some(1_700_000_000.5));

    let refusal = |text: &str| read(text, None, false).err().unwrap().0;
    assert!(refusal("x [px],y [px],z [px],qx,qy,qz,qw\n1,2,3,0,0,0,1").contains("`px`"));
    assert!(
        refusal("2,0,world,rig,1,2,3,0,0,0,1\n2,5,world,wand,1,2,3,0,0,0,1").contains("`rig` and `wand`")
    );
    assert!(refusal(LISTS[19].trim_end_matches("0 0 0 1")).contains("lacks a row"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_gives_an_error_or_whole_poses(seed: u64) {
        for clean in LISTS {
            let text = String::from_utf8_lossy(&damaged(clean.as_bytes(), seed)).into_owned();
            if let Ok(Reading::Read(list)) = read(&text, None, false) {
                let mut poses = list.entries.iter().filter_map(|entry| entry.pose);
                prop_assert!(poses.all(|pose| pose.rotation.is_normalized() && pose.translation.is_finite()));
            }
        }
    }
}

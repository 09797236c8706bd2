//! Making and changing projects.

use std::fs;

use glam::{DVec3, dvec3};
use serde_json::json;
use vergence::project::{Project, ProjectWriter};

use crate::harness::{Sandbox, parse};
use crate::wall::Wall;

#[test]
fn import_keeps_the_coordinates_and_scale_changes_them_all() {
    let sandbox = Wall::default().project();
    let info = sandbox.run("info p");
    assert_eq!(
        info["views"][0],
        json!({"name": "0.png", "width": 320, "height": 240,
        "scene_from_camera": [[1.0, 0.0, 0.0, -0.375], [0.0, 1.0, 0.0, 0.0],
                              [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]]})
    );
    assert_eq!(parse::<DVec3>(&info["up"]), DVec3::NEG_Y);

    assert_eq!(sandbox.run("scale p --between 0.png 4 --distance 25cm")["factor"], 0.5);
    let pairs = &sandbox.run("pairs p --baseline 125mm")["pairs"];
    assert_eq!(pairs[0], json!({"left": "0.png", "right": "2.png", "baseline": 0.125, "grade": 1.0}));
    assert_eq!(sandbox.run("scale p --between 100 101 --distance 1m")["factor"], 4.0);
    assert_eq!(Project::open(&sandbox.path("p")).unwrap().proxy.vertices[0], dvec3(-8.0, -6.0, 8.0));
    assert!(
        sandbox.run("pairs p --baseline 64mm")["reason"].as_str().unwrap().contains("typically 0.250 apart")
    );
}

#[test]
fn a_project_is_a_colmap_data_set_that_imports_again() {
    let sandbox = Wall::default().project();
    sandbox.run("import p again");
    assert_eq!(sandbox.run("info p")["views"], sandbox.run("info again")["views"]);
}

#[test]
fn the_proxy_commands_chain() {
    let sandbox = Wall::default().film();
    sandbox.run("import scene/sparse/0/images.txt p --images scene/images");
    sandbox.refuses("proxy subdivide p", "no faces");
    assert_eq!(sandbox.run("proxy plane p"), json!({"vertices": 4, "faces": 2}));
    assert_eq!(sandbox.run("proxy subdivide p"), json!({"vertices": 9, "faces": 8}));
    let before = Project::open(&sandbox.path("p")).unwrap().proxy;
    assert!(before.vertices.iter().all(|vertex| (vertex.z - 4.0).abs() < 1e-9));
    for name in ["out.PLY", "out.obj"] {
        sandbox.run(&format!("proxy export p {name}"));
        sandbox.run("proxy plane p");
        sandbox.run(&format!("proxy import p {name}"));
        assert_eq!(Project::open(&sandbox.path("p")).unwrap().proxy, before);
    }
}

#[test]
fn unusable_photos_are_skipped_and_resized_ones_are_fitted() {
    let sandbox = Wall::default().film();
    let photo = sandbox.picture("scene/images/3.png");
    fs::remove_file(sandbox.path("scene/images/0.png")).unwrap();
    sandbox.write("scene/images/1.png", "not a picture");
    photo.save(sandbox.path("whole.jpg")).unwrap();
    sandbox.write("scene/images/2.png", &fs::read(sandbox.path("whole.jpg")).unwrap()[..3000]);
    image::imageops::thumbnail(&photo, 107, 80).save(sandbox.path("scene/images/3.png")).unwrap();
    image::imageops::rotate90(&photo).save(sandbox.path("scene/images/4.png")).unwrap();
    let listing = sandbox.read("scene/sparse/0/images.txt");
    sandbox.write("scene/sparse/0/images.txt", listing.replace("5.png", "../../whole.jpg"));

    assert_eq!(
        sandbox.run("import scene p")["skipped"],
        json!(["../../whole.jpg", "0.png", "1.png", "2.png", "4.png"])
    );
    let lens = Project::open(&sandbox.path("p")).unwrap().capture.views[0].camera.lens;
    assert_eq!((lens.size.x, lens.principal.x), (107, 53.5));
}

fn assert_nothing_made(sandbox: &Sandbox) {
    let names: Vec<_> =
        fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(names, ["scene"]);
}

#[test]
fn a_bad_model_gets_one_message_and_leaves_no_project() {
    let huge_count = [&u64::MAX.to_le_bytes()[..], &[0; 64]].concat();
    let cases: [(&str, &[u8], &str); 5] = [
        (
            "cameras.txt",
            b"7 SIMPLE_RADIAL 320 240 260",
            "cameras.txt: line 1: SIMPLE_RADIAL takes the parameters f cx cy k1",
        ),
        ("cameras.txt", b"8 PINHOLE 320 240 1 1 1 1", "uses camera 7, which the cameras file lacks"),
        ("images.txt", b"# header\n1 1 0 0 0 0", "images.txt: line 2: it ends before a translation"),
        ("points3D.txt", b"\x89PNG\r\n\x1a\n", "points3D.txt: line 1: expected a point id"),
        ("cameras.bin", &huge_count, "cameras.bin: byte 8: a count of 18446744073709551615 does not fit"),
    ];
    for (name, contents, message) in cases {
        let sandbox = Wall::default().film();
        sandbox.write(&format!("scene/sparse/0/{name}"), contents);
        sandbox.refuses("import scene p", message);
        assert_nothing_made(&sandbox);
    }
    let sandbox = Wall::default().film();
    sandbox.refuses("import nowhere p", "cannot read nowhere");
    sandbox.refuses("import scene/sparse/0/cameras.txt/ p", "cannot read");
    sandbox.refuses("import scene p --images scene/sparse", "found none of the model's photos");
    sandbox.refuses("import scene scene", "exists already");
    sandbox.refuses("info scene", "is not a project");
    (0..7).for_each(|index| sandbox.write(&format!("scene/images/{index}.png"), ""));
    sandbox.refuses("import scene p", "no photo is usable");
    assert_nothing_made(&sandbox);
}

#[test]
fn a_project_survives_bad_meshes_second_writers_and_newer_formats() {
    let sandbox = Wall::default().project();
    let before = sandbox.read("p/proxy.obj");
    let header = |count| {
        format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {count}\nproperty float x\nend_header\n0000"
        )
    };
    sandbox.write("huge.ply", header(4_000_000_000u32));
    sandbox.write("short.ply", header(3));
    sandbox.write("foreign.obj", "<html>");
    sandbox.refuses("proxy import p huge.ply", "larger than the file");
    sandbox.refuses("proxy import p short.ply", "cut off");
    sandbox.refuses("proxy import p foreign.obj", "no vertices");

    let writer = ProjectWriter::open(&sandbox.path("p")).unwrap();
    sandbox.refuses("proxy plane p", "another Vergence");
    assert_eq!(sandbox.run("info p")["proxy"]["faces"], 2);
    drop(writer);

    sandbox.write("p/project.toml", "format = 99\nnovelty = true\n");
    sandbox.refuses("proxy plane p", "has format 99");
    assert_eq!(sandbox.read("p/proxy.obj"), before);
}

#[test]
fn wrong_usage_exits_with_two() {
    for line in [
        "pairs p --baseline 74",
        "render p --pair 1 --view a -o b.png",
        "scale p",
        "track watch ftp://localhost",
    ] {
        assert_eq!(Sandbox::new().command(line).output().unwrap().status.code(), Some(2), "{line}");
    }
}

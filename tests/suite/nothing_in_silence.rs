//! What an import chooses, leaves out or doubts is said, and an output that cannot work is refused at once.

use std::fs;

use glam::DVec3;
use serde_json::Value;
use vergence::project::Project;

use crate::harness::{Sandbox, parse};
use crate::wall::Wall;

#[track_caller]
fn assert_says(report: &Value, kind: &str, expected: &str) {
    let said: Vec<String> = parse(&report[kind]);
    assert!(said.iter().any(|sentence| sentence.contains(expected)), "{report}");
}

fn edit(sandbox: &Sandbox, name: &str, from: &str, to: &str) {
    let text = sandbox.read(name);
    assert!(text.contains(from));
    sandbox.write(name, text.replace(from, to));
}

#[test]
fn the_largest_model_and_the_nearest_photos_are_taken_and_the_rest_are_named() {
    let sandbox = Wall::default().film();
    let clean = sandbox.run("import scene clean");
    assert!(clean["notes"] == Value::Array(vec![]) && clean["warnings"] == clean["notes"], "{clean}");

    fs::rename(sandbox.path("scene/sparse/0"), sandbox.path("scene/sparse/1")).unwrap();
    Wall::default().write_model(&sandbox, "scene/sparse/0", &[DVec3::ZERO, DVec3::X]);
    sandbox.copy_in(&sandbox.path("scene/images"), "images");
    fs::rename(sandbox.path("scene/images"), sandbox.path("scene/input")).unwrap();
    fs::copy(sandbox.path("images/0.png"), sandbox.path("scene/input/stray.png")).unwrap();
    let report = sandbox.run("import scene p");
    assert!(report["views"] == 7 && parse::<String>(&report["images_from"]).ends_with("input"), "{report}");
    assert_says(&report, "warnings", "left out scene/sparse/0 (2 photos)");
    assert_says(&report, "notes", "photos of the same names are also in");
    assert_says(&report, "notes", "stray.png");
}

#[test]
fn of_two_files_for_one_photo_the_one_of_the_right_size_is_taken() {
    let sandbox = Wall::default().film();
    edit(&sandbox, "scene/sparse/0/images.txt", ".png", "");
    image::RgbImage::new(32, 24).save(sandbox.path("scene/images/3.jpg")).unwrap();
    assert_says(&sandbox.run("import scene p"), "notes", "took 3.png and not 3.jpg");
}

#[test]
fn metashapes_groups_name_the_folders_of_their_photos() {
    let sandbox = Wall::default().film();
    let mut groups = String::new();
    for (group, first) in [("100MEDIA", 0), ("101MEDIA", 3)] {
        groups += &format!("<group label='{group}'>");
        for number in 0..3 {
            let photo = fs::read(sandbox.path(&format!("scene/images/{}.png", first + number))).unwrap();
            sandbox.write(&format!("drone/images/{group}/DJI_{number}.PNG"), photo);
            let pose = format!("1 0 0 {} 0 1 0 0 0 0 1 0 0 0 0 1", first + number);
            groups +=
                &format!("<camera sensor_id='0' label='DJI_{number}'><transform>{pose}</transform></camera>");
        }
        groups += "</group>";
    }
    let sensor =
        "<sensor id='0'><resolution width='320' height='240'/><calibration><f>260</f></calibration></sensor>";
    sandbox.write(
        "drone/cameras.xml",
        format!("<document><chunk>{sensor}<cameras>{groups}</cameras></chunk></document>"),
    );
    sandbox.run("import drone p");
    let views = Project::open(&sandbox.path("p")).unwrap().capture.views;
    assert_eq!((views.len(), &*views[4].name, views[4].camera.centre().x), (6, "101MEDIA/DJI_1.PNG", 4.0));
}

#[test]
fn poses_that_cannot_be_right_are_warned_of() {
    let warns = |spoil: &dyn Fn(&Sandbox), expected: &str| {
        let sandbox = Wall::default().film();
        spoil(&sandbox);
        assert_says(&sandbox.run("import scene p"), "warnings", expected);
    };
    warns(
        &|sandbox| edit(sandbox, "scene/sparse/0/points3D.txt", " 4 200", " -4 200"),
        "behind 7 of the 7 cameras",
    );
    warns(
        &|sandbox| edit(sandbox, "scene/sparse/0/images.txt", "3.png\n", "3.png\n170 120 131"),
        "up to 10.0 px",
    );
    let turned = |sandbox: &Sandbox| {
        sandbox.write("scene/sparse/0/rigs.txt", "# one camera\r\n1 1 CAMERA 7\r\n");
        sandbox.write("scene/sparse/0/frames.txt", "1 1 0.866 0 0.5 0 0 0 0 1 CAMERA 7 47\n");
    };
    warns(&turned, "frames.txt and images.txt disagree on 3.png, by up to 60.0°");
}

#[test]
fn a_model_needs_no_points_and_a_bundle_takes_any_list() {
    let sandbox = Wall::default().film();
    fs::remove_file(sandbox.path("scene/sparse/0/points3D.txt")).unwrap();
    edit(&sandbox, "scene/sparse/0/cameras.txt", "\n", " # the phone\n8 PINHOLE 0 0 nan\n");
    let report = sandbox.run("import scene p");
    assert!(report["views"] == 7 && report["points"] == 0);
    assert_says(&report, "notes", "no points3D.txt");

    sandbox.write("scene/bundle.out", "# Bundle file v0.3\n1 0\n260 0 0\n1 0 0\n0 -1 0\n0 0 -1\n0 0 0\n");
    sandbox.write("scene/imagelist.lst", "D:\\scan\\2.png\r\n");
    assert_eq!(sandbox.run("import scene/bundle.out q")["views"], 1);
    assert_says(&sandbox.run("import scene r"), "notes", "and not bundle.out");
}

#[test]
fn an_empty_destination_is_filled_and_not_replaced() {
    let sandbox = Wall::default().film();
    fs::create_dir_all(sandbox.path("here/lost+found")).unwrap();
    assert!(
        sandbox
            .command("import ../scene .")
            .current_dir(sandbox.path("here"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(sandbox.path("here/lost+found").exists() && sandbox.run("info here")["points"] == 63);
    #[cfg(unix)]
    {
        fs::create_dir(sandbox.path("real")).unwrap();
        std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
        sandbox.run("import scene link");
        assert!(sandbox.path("link").is_symlink() && sandbox.path("real/project.toml").exists());
    }
    sandbox.refuses(&format!("import scene {}", "long".repeat(80)), "cannot write");
}

#[test]
fn an_outputs_name_says_what_is_written() {
    let sandbox = Wall::default().project();
    sandbox.refuses("export p -o cams.fbx", "cannot be written as .fbx");
    sandbox.refuses("render p --orbit 2 -o orbit.gif", "cannot be written as .gif");
    sandbox.refuses("render p -o still.exr", "must end in .png");
    sandbox.refuses("lumigraph bake p -o p/project.toml/baked.glb", "cannot write");
    sandbox.refuses("calibrate target --board 9x6 --square 25mm -o board.pdf", "must end in .svg");
    assert!(["cams.fbx", "orbit.gif", "board.pdf"].iter().all(|name| !sandbox.path(name).exists()));

    fs::rename(sandbox.path("scene/images/3.png"), sandbox.path("scene/images/IMG (3).png")).unwrap();
    edit(&sandbox, "scene/sparse/0/images.txt", "3.png", "IMG (3).png");
    sandbox.run("import scene spaced");
    assert_says(&sandbox.run("export spaced -o model.v2"), "warnings", "IMG (3).png");
}

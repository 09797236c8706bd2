//! Pose files as other programs, and other systems, leave them.

use std::fs;

use serde_json::json;
use vergence::project::Project;

use crate::harness::{Sandbox, psnr, shared};
use crate::wall::Wall;

#[test]
fn exported_poses_render_the_same() {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project();
    for (index, poses) in ["out/transforms.json", "model"].into_iter().enumerate() {
        sandbox.run(&format!("export p -o {poses}"));
        sandbox.run(&format!("import {poses} {index} --images p/images"));
        sandbox.run(&format!("proxy import {index} proxy.obj"));
        let [before, after] = ["p", &index.to_string()]
            .map(|project| sandbox.render(&format!("{project} --look 3,2 --blend pixel")));
        assert!(psnr(&before, &after) > 50.0, "{poses}");
    }
}

#[test]
fn a_model_that_has_been_through_windows_and_macos_imports_whole() {
    let sandbox = Wall::default().film();
    let mut listing = sandbox.read("scene/sparse/0/images.txt");
    fs::create_dir(sandbox.path("scene/images/été 1")).unwrap();
    for (view, listed, stored) in
        [(0, r"été 1\a b.png", "été 1/a b.png"), (1, r"C:\Users\me\images\1.PNG", "1.png")]
    {
        fs::rename(
            sandbox.path(&format!("scene/images/{view}.png")),
            sandbox.path(&format!("scene/images/{stored}")),
        )
        .unwrap();
        listing = listing.replace(&format!("{view}.png"), listed);
    }
    sandbox.write("scene/sparse/0/images.txt", format!("\u{feff}{}", listing.replace('\n', "\r\n")));
    for litter in ["images/._2.png", "images/.DS_Store", "sparse/0/._images.txt", "._transforms.json"] {
        sandbox.write(&format!("scene/{litter}"), [0, 5, 22, 7]);
    }
    let imported = sandbox.run("import scene p");
    let expected = json!({"views": 7, "points": 63, "pairs": 6, "skipped": [], "warnings": []});
    assert!(expected.as_object().unwrap().iter().all(|(key, value)| imported[key] == *value), "{imported}");
    assert_eq!(sandbox.run("info p")["views"][6]["name"], "été 1/a b.png");
}

#[test]
fn an_exif_orientation_does_not_turn_a_photo_that_was_posed_as_stored() {
    let sandbox = Wall::default().film();
    sandbox.picture("scene/images/3.png").save(sandbox.path("plain.jpg")).unwrap();
    let jpeg = fs::read(sandbox.path("plain.jpg")).unwrap();
    let turned = b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    sandbox.write("scene/images/3.jpg", [&jpeg[..2], turned, &jpeg[2..]].concat());
    sandbox.write(
        "scene/sparse/0/images.txt",
        sandbox.read("scene/sparse/0/images.txt").replace("3.png", "3.jpg"),
    );
    assert_eq!(sandbox.run("import scene p")["views"], 7);
    assert!(psnr(&sandbox.render("p --view 3.jpg"), &sandbox.picture("plain.jpg")) > 50.0);
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_scenes_are_the_same_in_bundler_and_nvm_as_in_colmap() {
    for (scene, other) in [("church-facade", "bundler/model.bundle.out"), ("snow-tree", "nvm/model.nvm")] {
        let sandbox = Sandbox::new();
        let [colmap, other] = [("colmap", ""), ("other", other)].map(|(name, poses)| {
            sandbox.run(&format!("import {} {name}", shared(&format!("scenes/{scene}/{poses}"))));
            Project::open(&sandbox.path(name)).unwrap().capture
        });
        assert_eq!(colmap.views.len(), other.views.len());
        for (ours, theirs) in colmap.views.iter().zip(&other.views) {
            let points = ours.observations.iter().map(|seen| colmap.points[seen.point as usize].position);
            let miss =
                |point| ours.camera.project(point).unwrap().distance(theirs.camera.project(point).unwrap());
            let worst = points.map(miss).fold(0.0, f64::max);
            assert!(ours.name == theirs.name && worst < 0.5, "{scene}, {}: {worst} px", ours.name);
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_llff_poses_differ_from_colmaps_by_one_turn() {
    let sandbox = Sandbox::new();
    let [colmap, llff] = [("colmap", ""), ("llff", "poses_bounds.npy")].map(|(name, poses)| {
        sandbox.run(&format!("import {} {name}", shared(&format!("scenes/gold-cape/{poses}"))));
        Project::open(&sandbox.path(name)).unwrap().capture
    });
    let turn = |view: &vergence::formats::View| {
        llff.views[llff.find_view(&view.name).unwrap()].camera.scene_from_camera.rotation
            * view.camera.scene_from_camera.rotation.inverse()
    };
    let agreeing = colmap
        .views
        .iter()
        .filter(|view| turn(view).angle_between(turn(&colmap.views[50])) < 2f64.to_radians());
    assert!(agreeing.count() >= 110);
}

//! Poses that are a little wrong, as motion capture gives them, refined on the photos.

use glam::dvec3;
use vergence::geometry::{Camera, Distortion};
use vergence::project::Project;

use crate::harness::{Sandbox, psnr};
use crate::railings::{self, PHOTOS, Railings, WALL_DEPTH, draw, new_view};

fn cameras(sandbox: &Sandbox) -> Vec<Camera> {
    Project::open(&sandbox.path("p")).unwrap().capture.views.iter().map(|view| view.camera).collect()
}

/// How far the project's cameras put points of the wall from where the true ones do, as a root mean square in pixels.
fn error(sandbox: &Sandbox) -> f64 {
    let points = [[-1.0, -0.8], [1.0, -0.8], [0.0, 0.0], [-1.0, 0.8], [1.0, 0.8]]
        .map(|[x, y]| dvec3(x, y, WALL_DEPTH));
    let squares = cameras(sandbox).into_iter().enumerate().flat_map(|(index, camera)| {
        points.map(|point| {
            camera.project(point).unwrap().distance_squared(railings::camera(index).project(point).unwrap())
        })
    });
    (squares.sum::<f64>() / (PHOTOS * points.len()) as f64).sqrt()
}

#[test]
fn two_pixels_of_error_are_taken_out_and_new_views_gain() {
    let sandbox = Railings { pose_error: 2.0, ..Railings::default() }.project();
    let score = || psnr(&draw(&sandbox, "p --blend pixel"), &railings::photo(&new_view(), false));
    sandbox.run("lumigraph detail p --keep-poses");
    let error_before = error(&sandbox);
    let score_before = score();
    sandbox.run("lumigraph detail p --afresh");
    println!(
        "{error_before:.2} px and {score_before:.1} dB, then {:.2} px and {:.1} dB",
        error(&sandbox),
        score()
    );
    assert!((1.6..2.4).contains(&error_before) && error(&sandbox) < 0.4);
    assert!(score() > score_before + 4.0);
    assert!(cameras(&sandbox).iter().all(|camera| camera.lens == new_view().lens), "the lens was right");
}

#[test]
fn a_wrong_lens_is_refined_too() {
    let distortion = Distortion::Brown { radial: [0.08, 0.0, 0.0, 0.0, 0.0, 0.0], tangential: [0.0; 2] };
    let sandbox = Railings { pose_error: 2.0, distortion, ..Railings::default() }.project();
    assert_eq!(sandbox.run("poses refine p")["lenses"], true);
    assert!(error(&sandbox) < 0.6, "{:.2} px", error(&sandbox));
}

#[test]
fn true_poses_are_left_alone() {
    let sandbox = Railings::default().project();
    let before = sandbox.read("p/sparse/images.txt");
    assert_eq!(sandbox.run("poses refine p")["refined"], false);
    assert_eq!(sandbox.run("poses restore p")["restored"], false);
    assert_eq!(sandbox.read("p/sparse/images.txt"), before);
}

#[test]
fn the_imported_poses_come_back_in_the_scale_that_the_project_has_by_then() {
    let sandbox = Railings { pose_error: 2.0, ..Railings::default() }.project();
    let imported = cameras(&sandbox);
    sandbox.run("proxy auto p --faces 200");
    assert!(error(&sandbox) < 0.5, "{:.2} px", error(&sandbox));
    sandbox.run("scale p --factor 3");
    assert_eq!(sandbox.run("poses restore p")["restored"], true);
    for (restored, imported) in cameras(&sandbox).iter().zip(imported) {
        assert!(restored.centre().abs_diff_eq(3.0 * imported.centre(), 1e-7));
        assert!(restored.forward().abs_diff_eq(imported.forward(), 1e-7));
    }
    assert_eq!(sandbox.run("info p")["detail"], "stale");
}

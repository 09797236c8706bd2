//! Each photo's own depth, on scenes whose every pixel is known.

use glam::{DVec3, dvec3};
use image::RgbImage;
use image::imageops::crop_imm;
use vergence::project::{DetailState, Project};

use crate::harness::{Sandbox, keep, psnr};
use crate::held_out::HeldOut;
use crate::railings::{self, CRATE, CRATE_DEPTH, PHOTOS, Railings, WALL, draw, new_view, set_proxy};
use crate::toy_crane;

fn with_detail(scene: Railings) -> Sandbox {
    let sandbox = scene.project();
    assert_eq!(sandbox.run("lumigraph detail p")["fitted"], PHOTOS);
    sandbox
}

fn truth() -> RgbImage {
    railings::photo(&new_view(), false)
}

/// The square of the new view's picture around a point.
fn around(picture: &RgbImage, point: DVec3, side: u32) -> RgbImage {
    let corner = new_view().project(point).unwrap().as_uvec2() - side / 2;
    crop_imm(picture, corner.x, corner.y, side, side).to_image()
}

const ON_CRATE: DVec3 = dvec3(0.6, 0.5, CRATE_DEPTH);
const ON_RAILS: DVec3 = dvec3(-0.6, -0.6, railings::RAIL_DEPTH);
const ON_PASSER_BY: DVec3 = dvec3(-0.6, 0.55, 3.0);

#[test]
fn rails_that_the_proxy_lacks_are_sharp_live_and_in_a_still_and_removing_the_detail_undoes_it() {
    let sandbox = Railings::default().project();
    let on_proxy = draw(&sandbox, "p --blend pixel");
    sandbox.run("lumigraph detail p");
    let live = draw(&sandbox, "p --blend pixel");
    keep("railings", &live);
    let [before, after] = [&on_proxy, &live].map(|picture| psnr(picture, &truth()));
    let still = psnr(&draw(&sandbox, "p"), &truth());
    assert!(after.min(still) > before + 8.0, "{before:.1} dB, then {after:.1} live and {still:.1} still");

    assert_eq!(sandbox.run("lumigraph detail p --remove")["removed"], true);
    assert!(draw(&sandbox, "p --blend pixel") == on_proxy);
}

#[test]
fn a_passer_by_leaves_no_ghost_in_the_picture_nor_heat_on_the_wall() {
    let sandbox = Railings { with_passer_by: &[7, 8], ..Railings::default() }.project();
    let score = || psnr(&around(&draw(&sandbox, "p"), ON_PASSER_BY, 60), &around(&truth(), ON_PASSER_BY, 60));
    let hot_pixels = || {
        let map = around(&draw(&sandbox, "p --show heat-map --blend vertex"), ON_PASSER_BY, 30);
        map.pixels().filter(|pixel| pixel[0].saturating_sub(pixel[2]) > 80).count()
    };
    let haunted = score();
    assert!(hot_pixels() > 800);
    assert_eq!(sandbox.run("lumigraph detail p")["with_movers"], 2);
    assert!(haunted < 20.0 && score() > 32.0, "{haunted:.1} dB, then {:.1}", score());
    assert_eq!(hot_pixels(), 0);
}

#[test]
fn an_edit_shows_at_once_and_the_rest_keeps_its_detail() {
    let sandbox = with_detail(Railings::default());
    let before = draw(&sandbox, "p --blend pixel");
    set_proxy(&sandbox, &[WALL, &CRATE.replace("2.6", "2.2")].concat());
    assert_eq!(sandbox.run("info p")["detail"], "stale");
    let edited = draw(&sandbox, "p --blend pixel");
    sandbox.run("lumigraph detail p --remove");
    let on_proxy = draw(&sandbox, "p --blend pixel");
    let likeness = |other: &RgbImage, point| psnr(&around(&edited, point, 50), &around(other, point, 50));
    assert!(likeness(&on_proxy, ON_CRATE) > 50.0 && likeness(&before, ON_CRATE) < 30.0);
    assert!(likeness(&before, ON_RAILS) > 50.0 && likeness(&on_proxy, ON_RAILS) < 30.0);
}

#[test]
fn what_is_deleted_does_not_come_back_with_the_refit() {
    let sandbox = with_detail(Railings::default());
    let sharpness = |point| psnr(&around(&draw(&sandbox, "p"), point, 60), &around(&truth(), point, 60));
    let crate_before = sharpness(ON_CRATE);
    let rails_before = sharpness(ON_RAILS);
    set_proxy(&sandbox, WALL);
    sandbox.run("lumigraph detail p");
    assert_eq!(sandbox.run("info p")["detail"], "current");
    assert!(sharpness(ON_CRATE) < crate_before - 8.0, "{:.1} dB from {crate_before:.1}", sharpness(ON_CRATE));
    assert!(sharpness(ON_RAILS) > rails_before - 0.5);
}

#[test]
fn a_fit_that_was_stopped_goes_on_and_ends_the_same() {
    let whole = with_detail(Railings::default());
    let sandbox = Railings::default().project();
    let mut project = Project::open(&sandbox.path("p")).unwrap();
    let stop_late = |task: &str, done: usize, total: usize| {
        if task == "Fitting the detail" && 4 * done > 3 * total {
            std::panic::resume_unwind(Box::new(()));
        }
    };
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| project.fit_detail(&stop_late))).is_err()
    );
    assert_eq!(sandbox.run("info p")["detail"], "none");

    let files =
        || std::fs::read_dir(sandbox.path("p/lumigraph/detail")).unwrap().map(|entry| entry.unwrap().path());
    let first_pass = files().find(|path| path.to_string_lossy().ends_with("-1-0.png")).unwrap();
    let written = || first_pass.metadata().and_then(|about| about.modified()).ok();
    let before = written();
    project.fit_detail(&|_, _, _| assert_eq!(written(), before, "finished work is not done again")).unwrap();
    assert!(draw(&sandbox, "p") == draw(&whole, "p"));
    assert_eq!(files().count(), PHOTOS + 2, "only the maps, the proxy and the index are left");
}

#[test]
fn the_detail_outlasts_scaling_and_packing_and_knows_a_new_mask() {
    let sandbox = with_detail(Railings::default());
    assert_eq!(sandbox.run("lumigraph detail p")["fitted"], 0);
    sandbox.run("lumigraph rank p");
    sandbox.run("lumigraph pack p --keep 60% -o packed");
    let packed = draw(&sandbox, "packed --blend pixel");
    assert!(psnr(&packed, &draw(&sandbox, "p --keep 60% --blend pixel")) > 40.0);
    sandbox.refuses("lumigraph detail packed --afresh", "packed");
    sandbox.run("lumigraph detail packed --remove");
    assert!(psnr(&packed, &truth()) > psnr(&draw(&sandbox, "packed --blend pixel"), &truth()) + 2.0);

    let before = sandbox.render("p --look 3,2 --blend pixel");
    sandbox.run("scale p --factor 37");
    assert_eq!(Project::open(&sandbox.path("p")).unwrap().detail_state().unwrap(), DetailState::Current);
    assert!(psnr(&sandbox.render("p --look 3,2 --blend pixel"), &before) > 45.0);

    std::fs::create_dir(sandbox.path("masks")).unwrap();
    image::GrayImage::from_fn(320, 240, |x, _| [255 * u8::from(x > 40)].into())
        .save(sandbox.path("masks/03.png"))
        .unwrap();
    sandbox.run("views p --masks masks");
    assert_eq!(sandbox.run("lumigraph detail p")["fitted"], 1);
}

#[test]
fn a_damaged_detail_is_named_and_can_be_fitted_again() {
    let sandbox = with_detail(Railings::default());
    let picture = draw(&sandbox, "p");
    let index: serde_json::Value =
        serde_json::from_str(&sandbox.read("p/lumigraph/detail/index.json")).unwrap();
    let map = index["maps"]["07.png"]["file"].as_str().unwrap();
    std::fs::remove_file(sandbox.path(&format!("p/lumigraph/detail/{map}"))).unwrap();
    assert_eq!(sandbox.run("info p")["detail"], "stale");
    assert_eq!(sandbox.run("lumigraph detail p")["fitted"], 1);

    sandbox.write("p/lumigraph/detail/index.json", "{");
    assert_eq!(sandbox.run("info p")["detail"], "none");
    sandbox.run("lumigraph detail p");
    assert!(draw(&sandbox, "p") == picture);
}

#[test]
fn an_object_with_thin_parts_on_white_keeps_them_and_has_no_ghost() {
    for has_alpha in [true, false] {
        let sandbox = Sandbox::new();
        toy_crane::write(&sandbox.path("crane"), 57, 160, has_alpha);
        let held_out = HeldOut::of(sandbox, "crane");
        held_out.sandbox.run("proxy auto p --faces 2000 --no-detail");
        let before = held_out.score("p --blend pixel").psnr;
        held_out.sandbox.run("lumigraph detail p");
        let after = held_out.score("p --blend pixel").psnr;
        assert!(after > before + 3.0, "{before:.1} dB, then {after:.1}");
    }
}

//! `vergence::capture`, as released.

use std::fmt::{Debug, Display};
use std::path::PathBuf;

use glam::DVec3;
use vergence::capture::{Capture, Depths, EYE_DISTANCE, NoPairs, Pair, Viewpoint, choose_pairs};
use vergence::{formats, geometry};

const _: f64 = EYE_DISTANCE;

fn has_no_pairs(_: NoPairs) {
    implements!(NoPairs: Send + Sync + Clone + Copy + Debug + PartialEq + std::error::Error + Display);
    let _ = |wanted: f64, spacing: f64| NoPairs::Spacing { wanted, spacing };
    let _ = [NoPairs::TooFewPhotos, NoPairs::NotSideways];
}

fn has_pair(it: Pair) {
    implements!(Pair: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &usize = &it.left;
    let _: &usize = &it.right;
    let _: &f64 = &it.grade;
    let Pair { left: _, right: _, grade: _ } = it;
    let _: fn(&Pair, &Capture) -> f64 = Pair::baseline;
}

const _: fn(&Capture, f64) -> Result<Vec<Pair>, NoPairs> = choose_pairs;

fn has_viewpoint(it: Viewpoint) {
    implements!(Viewpoint: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &[geometry::Camera; 2] = &it.eyes;
    let _: &[Option<usize>; 2] = &it.photos;
    let _: &f64 = &it.screen_depth;
    let _: fn(&Capture, &Pair) -> Option<Viewpoint> = Viewpoint::of_pair;
    let _: fn(&Capture, usize, f64) -> Viewpoint = Viewpoint::of_photo;
    let _: fn(&Capture, usize, f64) -> Viewpoint = Viewpoint::of_view;
    let _: fn(&geometry::Camera, f64, f64) -> Viewpoint = Viewpoint::around;
    let _: fn(&Viewpoint) -> geometry::Camera = Viewpoint::middle;
    let _: fn(&Viewpoint) -> f64 = Viewpoint::baseline;
    let _: fn(&Viewpoint) -> DVec3 = Viewpoint::focus;
    let _: fn(&Viewpoint, DVec3) -> bool = Viewpoint::sees;
}

fn has_capture(it: Capture) {
    implements!(Capture: Send + Sync + Clone + Debug);
    let _: &Vec<formats::View> = &it.views;
    let _: &Vec<formats::Point> = &it.points;
    let _: &DVec3 = &it.up;
    let _: &PathBuf = &it.photo_folder;
    let _: fn(&Capture) -> bool = Capture::has_photos;
    let _: fn(&Capture, &str) -> Option<usize> = Capture::find_view;
    let _: fn(&Capture, usize) -> Depths = Capture::depths;
    let _: fn(&Capture) -> (DVec3, f64) = Capture::subject;
    let _: fn(&Capture, f64, f64) -> DVec3 = Capture::direction;
}

fn has_depths(it: Depths) {
    implements!(Depths: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &f64 = &it.near;
    let _: &f64 = &it.subject;
    let Depths { near: _, subject: _ } = it;
}

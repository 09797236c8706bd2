//! `vergence::demo`, as released.

use std::fmt::Debug;
use std::path::Path;

use image::RgbImage;
use vergence::demo::{Demo, Set, create};
use vergence::{Progress, geometry, project, tracking};

fn has_set<'a>(_: Set) {
    implements!(Set: Send + Sync);
    let _: fn(Progress<'a>) -> Set = Set::build;
    let _: fn(&Set, &geometry::Ray) -> Option<f64> = Set::hit;
    let _: fn(&Set, &geometry::Camera) -> RgbImage = Set::photograph;
}

fn has_demo(it: Demo) {
    implements!(Demo: Send + Sync + Debug);
    let _: &project::Project = &it.project;
    let _: &tracking::Take = &it.take;
    let _: &usize = &it.pair;
    let _: &geometry::Mesh = &it.truth;
}

const _: fn(&Path, Progress) -> Result<Demo, project::Error> = create;

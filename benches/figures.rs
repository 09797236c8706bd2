//! What copycat shadows and the two maps cost, beside a frame with true shadows.

mod timing;

use std::time::Instant;

use anyhow::Result;
use glam::UVec2;
use vergence::display::Offscreen;
use vergence::impossible::Preset;
use vergence::project::Project;
use vergence::render::{Frame, Show};

const SIZE: UVec2 = UVec2::splat(640);

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let quiet = |_: &str, _, _| {};
    for &(name, figure) in Preset::NAMED {
        let project = Project::of_figure(&scratch.path().join(name), figure, None, None)?;
        let mut truthful = project.clone();
        truthful
            .figures
            .objects
            .values_mut()
            .for_each(|object| object.copycat = object.copycat.and(Some(0.0)));
        let proxies = [truthful.to_proxy(), project.to_proxy()];
        let viewpoint = project.own_viewpoint(Some(SIZE));
        let mut screens = [Offscreen::new(&truthful, &quiet)?, Offscreen::new(&project, &quiet)?];
        let mut times = timing::medians(5, 2, |case| {
            Ok(screens[case].draw(&Frame::new(viewpoint, &proxies[case], Show::Shaded), SIZE)?)
        })?;
        for map in [Project::view_range, Project::light_range] {
            let start = Instant::now();
            map(&project, &quiet)?;
            times.push(start.elapsed().as_secs_f64());
        }
        println!("{}: the {name} at {SIZE}", screens[0].device_name());
        timing::print_ratios(
            &["true shadows", "copycat shadows", "the view range", "the light range"],
            &times,
        );
    }
    Ok(())
}

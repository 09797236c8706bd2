//! What copycat shadows, a copycat reflection and the two maps cost, beside a frame with true shadows, and how large
//! the ranges are.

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
        let mut mirrored = project.clone();
        mirrored.figures.mirror = Some(Default::default());
        let proxies = [&truthful, &project, &mirrored].map(Project::to_proxy);
        let viewpoint = project.own_viewpoint(Some(SIZE));
        let mut screen = Offscreen::new(&project, &quiet)?;
        let mut times = timing::medians(3, 3, |case| {
            Ok(screen.draw(&Frame::new(viewpoint, &proxies[case], Show::Shaded), SIZE)?)
        })?;
        let mut shares = Vec::new();
        for map in [Project::view_range, Project::light_range] {
            let start = Instant::now();
            shares.push(100.0 * map(&project, &quiet)?.share());
            times.push(start.elapsed().as_secs_f64());
        }
        println!("{}: the {name} at {SIZE}", screen.device_name());
        timing::print_ratios(
            &["true shadows", "copycat shadows", "and a reflection", "the view range", "the light range"],
            &times,
        );
        println!("  it holds from {:.0} % of views, and under {:.0} % of lights", shares[0], shares[1]);
    }
    if let Some(bytes) = timing::peak_bytes() {
        println!("All those stills took at most {} MiB", bytes >> 20);
    }
    Ok(())
}

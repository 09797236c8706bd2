//! How a frame, a ranking and memory grow with the number of photos.
//!
//! `cargo bench --bench photos [-- frames|headset|ranking|opening]`, or `-- loading PROJECT`

mod street;
mod timing;

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::UVec2;
use rayon::prelude::*;
use street::{QUIET, Street};
use vergence::capture::{EYE_DISTANCE, Viewpoint};
use vergence::display::{Loading, Offscreen};
use vergence::formats::View;
use vergence::geometry::Mesh;
use vergence::lumigraph::{Order, RankOptions};
use vergence::project::Project;
use vergence::proxy::Proxy;
use vergence::render::{Blend, Frame, Show, Stereo};

const WINDOW: UVec2 = UVec2::new(1280, 720);
/// A window draws no more often than this.
const REFRESH: Duration = Duration::from_millis(16);

fn frame(proxy: &Proxy, size: UVec2, blend: Blend) -> Frame<'_> {
    let mut eye = Street::camera(0.503, size);
    eye.scene_from_camera.translation += 0.3 * eye.forward();
    let mut frame = Frame::new(Viewpoint::around(&eye, EYE_DISTANCE, 11.0), proxy, Show::Lumigraph);
    frame.blend = Some(blend);
    frame
}

fn frames(street: &Street, mesh: &Mesh) -> Result<()> {
    let proxy = Proxy::new(mesh.clone());
    let size = UVec2::new(1280, 720);
    let scratch = tempfile::tempdir()?;
    let film = |count| street.film(count, UVec2::new(480, 270), mesh, count > 100);
    let hundred = film(100)?;
    let thousand = film(1000)?;
    let trim = hundred.rank(&RankOptions::default(), QUIET)?.trim(0.25, Order::Perceptual);
    let packed = hundred.pack(trim, &scratch.path().join("packed"), QUIET)?;
    let mut screens = [
        Offscreen::new(&hundred, QUIET)?,
        Offscreen::new(&thousand, QUIET)?,
        Offscreen::new(&packed, QUIET)?,
    ];
    for blend in [Blend::Vertex, Blend::Pixel] {
        println!("{}: one eye of {size}, {blend:?}", screens[0].device_name());
        let times =
            timing::medians(15, 3, |case| Ok(screens[case].draw(&frame(&proxy, size, blend), size)?))?;
        timing::print_ratios(&["100 photos", "1,000 photos", "100 photos, packed at 25 %"], &times);
    }
    Ok(())
}

fn headset(street: &Street, _: &Mesh) -> Result<()> {
    let mut mesh = vergence::fitting::build(&street.demo.project.capture, 800, QUIET)?;
    let size = UVec2::splat(2048);
    while mesh.faces.len() < 50_000 {
        mesh = mesh.subdivided();
    }
    let project = street.film(200, UVec2::new(1920, 1080), &mesh, true)?;
    let proxy = Proxy::new(mesh);
    let mut offscreen = Offscreen::new(&project, QUIET)?;
    println!(
        "{}: two eyes of {size}, 200 photos, {} faces",
        offscreen.device_name(),
        project.proxy.faces.len()
    );
    let times = timing::medians(9, 2, |case| {
        let mut frame = frame(&proxy, size, [Blend::Vertex, Blend::Pixel][case]);
        frame.stereo = Stereo::SideBySide;
        Ok(offscreen.draw(&frame, size)?)
    })?;
    timing::print_ratios(&["at vertices", "at pixels"], &times);
    Ok(())
}

fn ranking(street: &Street, mesh: &Mesh) -> Result<()> {
    let time = |count: usize| -> Result<f64> {
        let project: Project = street.film(count, UVec2::new(720, 576), mesh, false)?;
        let start = Instant::now();
        project.rank(&RankOptions::default(), QUIET)?;
        Ok(start.elapsed().as_secs_f64())
    };
    println!("Ranking photos of 720 × 576 on {} faces", mesh.faces.len());
    timing::print_ratios(&["14 views", "143 views"], &[time(14)?, time(143)?]);
    Ok(())
}

/// The seconds from opening a project until a live lumigraph has come so far.
fn time_until(project: &Project, frame: &Frame, is_enough: fn(Loading) -> bool) -> Result<f64> {
    let start = Instant::now();
    let mut offscreen = Offscreen::new(project, QUIET)?;
    loop {
        let next_refresh = Instant::now() + REFRESH;
        if is_enough(offscreen.draw_while_loading(frame, WINDOW)?) {
            return Ok(start.elapsed().as_secs_f64());
        }
        std::thread::sleep(next_refresh.saturating_duration_since(Instant::now()));
    }
}

fn opening(street: &Street, mesh: &Mesh) -> Result<()> {
    let project = street.film(1000, UVec2::new(4000, 3000), mesh, true)?;
    let proxy = Proxy::new(mesh.clone());
    let frame = frame(&proxy, WINDOW, Blend::Vertex);
    println!("1,000 photos of 12 megapixels");
    let sharp = time_until(&project, &frame, |loading| loading.is_sharp)?;
    let peak = timing::peak_bytes().unwrap_or(0) >> 20;
    let usable = time_until(&project, &frame, |loading| loading.has_lumigraph)?;
    timing::print_ratios(&["sharp, at the first opening", "a picture, at the second"], &[sharp, usable]);
    println!("  at most {peak} MiB of a budget of {}", project.lumigraph.memory >> 20);
    Ok(())
}

fn loading(project: &Project) -> Result<()> {
    let capture = &project.capture;
    let proxy = project.to_proxy();
    let viewpoints = project.viewpoints();
    let frame = Frame::new(viewpoints[viewpoints.len() / 2], &proxy, Show::Photos);
    let decode = |view: &View| {
        image::open(capture.photo_folder.join(&view.name)).map(|photo| drop(photo.into_rgba8()))
    };
    let times = timing::medians(5, 3, |case| match case {
        0 => Ok(capture.views.par_iter().try_for_each(decode)?),
        1 => Ok(Offscreen::new(project, QUIET).map(drop)?),
        _ => time_until(project, &frame, |loading| loading.is_sharp).map(drop),
    })?;
    timing::print_ratios(
        &["decoding on every core", "starting Vulkan", "that, and until all are sharp"],
        &times,
    );
    Ok(())
}

fn main() -> Result<()> {
    if let [_, case, project, ..] = &std::env::args().collect::<Vec<_>>()[..]
        && case == "loading"
    {
        return loading(&Project::open(project.as_ref())?);
    }
    let street = Street::new()?;
    let wanted = std::env::args().nth(1).filter(|argument| argument != "--bench");
    let mesh = vergence::fitting::build(&street.demo.project.capture, 500, QUIET)?;
    let cases = [
        ("opening", opening as fn(&Street, &Mesh) -> _),
        ("frames", frames),
        ("headset", headset),
        ("ranking", ranking),
    ];
    cases
        .iter()
        .filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name))
        .try_for_each(|(_, case)| case(&street, &mesh))
}

use super::*;
use crate::capture::{MipChain, PhotoLoader, Previews, resized};
use crate::formats::{View, write_picture};
use crate::render::Blend;
use crate::testing::FilmedWall;

#[test]
fn a_picture_that_is_cut_into_many_submissions_is_the_same() {
    let wall = FilmedWall::new(5);
    let project = Project::of(wall.capture.clone(), wall.proxy.clone());
    let proxy = project.to_proxy();
    let viewpoint = Viewpoint::around(&project.camera_facing_subject(0.1, 0.05, None), 0.0, 4.0);
    let frame = Frame { wireframe: true, ..Frame::new(viewpoint, &proxy, Show::Lumigraph) };
    let mut offscreen = Offscreen::new(&project, &|_, _, _| {}).unwrap();
    let whole = offscreen.picture(&frame, FilmedWall::SIZE).unwrap();
    offscreen.commands = Commands::new(offscreen.commands.gpu()).with_most_work(7000);
    offscreen.picture(&Frame { show: Show::BlendingField, ..frame.clone() }, FilmedWall::SIZE).unwrap();
    assert!(offscreen.picture(&frame, FilmedWall::SIZE).unwrap() == whole);
    assert!(offscreen.commands.submission() > 100);
}

#[test]
fn the_compute_pass_of_a_gpu_and_the_raster_pass_of_software_blend_alike() {
    let wall = FilmedWall::new(5);
    let project = Project::of(wall.capture.clone(), wall.proxy.clone());
    let proxy = project.to_proxy();
    let viewpoint = Viewpoint::around(&project.camera_facing_subject(0.1, 0.05, None), 0.0, 4.0);
    let frame = Frame { blend: Some(Blend::Pixel), ..Frame::new(viewpoint, &proxy, Show::Lumigraph) };
    let mut offscreen = Offscreen::new(&project, &|_, _, _| {}).unwrap();
    let [raster, compute] = [false, true].map(|prefers_compute| {
        offscreen.commands.prefers_compute = prefers_compute;
        // Of another shape than the eye, so that there is a margin too.
        offscreen.picture(&frame, FilmedWall::SIZE + UVec2::new(37, 3)).unwrap()
    });
    assert!(raster.iter().any(|&level| level > 150));
    assert!(raster.iter().zip(compute.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

fn in_memory(wall: &FilmedWall) -> Vec<(View, RgbImage)> {
    let photo = |view: &View| image::open(wall.capture.photo_folder.join(&view.name)).unwrap().into_rgb8();
    wall.capture.views.iter().map(|view| (view.clone(), photo(view))).collect()
}

#[test]
fn a_capture_in_memory_draws_as_the_same_files_do() {
    let wall = FilmedWall::new(4);
    let capture =
        Capture::in_memory(in_memory(&wall).into_iter().rev(), wall.capture.points.clone()).unwrap();
    let projects = [
        Project::in_memory(capture, wall.proxy.clone()),
        Project::of(wall.capture.clone(), wall.proxy.clone()),
    ];
    let [of_memory, of_files] = projects.each_ref().map(|project| {
        let proxy = project.to_proxy();
        let frame = Frame::new(project.viewpoints()[0], &proxy, Show::Lumigraph);
        Offscreen::new(project, &|_, _, _| {}).unwrap().predict(&frame, 1).unwrap().picture
    });
    assert!(of_memory == of_files);
    let refusal = projects[0].rank(&Default::default(), &|_, _, _| {}).unwrap_err();
    assert!(matches!(refusal, crate::lumigraph::Error::NotOnDisk));

    let refusal = |spoil: fn(&mut Vec<(View, RgbImage)>)| {
        let mut photos = in_memory(&wall);
        spoil(&mut photos);
        Capture::in_memory(photos, wall.capture.points.clone()).unwrap_err().to_string()
    };
    assert!(refusal(|photos| photos[1].1 = RgbImage::new(3, 3)).contains("not of its lens's size"));
    assert!(refusal(|photos| photos.push(photos[0].clone())).contains("two views"));
}

#[test]
fn the_first_live_lumigraph_is_whole_and_previews_come_first_from_then_on() {
    const PHOTO: UVec2 = UVec2::new(1200, 900);
    let wall = FilmedWall::new(6);
    let folder = tempfile::tempdir().unwrap();
    let mut capture = wall.capture.clone();
    capture.photo_folder = folder.path().join("images");
    for (view, (_, photo)) in capture.views.iter_mut().zip(in_memory(&wall)) {
        view.camera.lens = view.camera.lens.resized(PHOTO);
        let large = DynamicImage::from(resized(DynamicImage::from(photo).into_rgba8(), PHOTO));
        write_picture(&capture.photo_folder.join(&view.name), &large.into_rgb8()).unwrap();
    }
    let project = Project::of(capture, wall.proxy.clone());
    let proxy = project.to_proxy();
    let viewpoint = Viewpoint::around(&project.camera_facing_subject(0.1, 0.05, None), 0.0, 4.0);
    let frame = Frame { blend: Some(Blend::Pixel), ..Frame::new(viewpoint, &proxy, Show::Lumigraph) };
    let open = || Offscreen::new(&project, &|_, _, _| {}).unwrap();
    let draw_until = |offscreen: &mut Offscreen, is_enough: fn(Loading) -> bool| {
        while !is_enough(offscreen.draw_while_loading(&frame, FilmedWall::SIZE).unwrap()) {}
        let target = offscreen.target.get(offscreen.commands.gpu(), COLOUR, FilmedWall::SIZE).unwrap();
        offscreen.read(&target).unwrap()
    };
    let still = open().picture(&frame, FilmedWall::SIZE).unwrap();
    assert!(!folder.path().join(".cache").exists(), "a still leaves the project as it is");

    let mut first_opening = open();
    let first = draw_until(&mut first_opening, |loading| loading.has_lumigraph);
    assert!(ImageQuality::of(&first, &still).psnr > 35.0);
    assert!(draw_until(&mut first_opening, |loading| loading.is_sharp) == still);

    // Only the previews can give the wall's colours now, since the photos are black but seem no newer.
    for view in &project.capture.views {
        let path = project.capture.photo_folder.join(&view.name);
        write_picture(&path, &RgbImage::new(PHOTO.x, PHOTO.y)).unwrap();
        std::fs::File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH + Duration::from_secs(1 << 30))
            .unwrap();
    }
    let chain = MipChain { size: PHOTO, levels: 5 };
    let loader = PhotoLoader::start(&project.capture, [(2, PHOTO)].into_iter(), chain, Previews::Cached, 1.0);
    let preview = loader.wait().unwrap().unwrap();
    assert!(
        preview.levels[0].dimensions() == (150, 112) && preview.thumbnail.pixels().all(|pixel| pixel[0] > 20)
    );
    let whole = loader.wait().unwrap().unwrap();
    assert!(whole.first_level == 0 && whole.thumbnail.pixels().all(|pixel| pixel[0] == 0));
}

#[test]
fn depths_are_warped_alike_with_a_compute_shader_and_without() {
    let wall = FilmedWall::new(6);
    let project = wall.with_detail();
    let proxy = project.to_proxy();
    let viewpoint = Viewpoint::around(&project.camera_facing_subject(0.1, 0.05, None), 0.0, 4.0);
    let frame = Frame { blend: Some(Blend::Pixel), ..Frame::new(viewpoint, &proxy, Show::Lumigraph) };
    let mut offscreen = Offscreen::new(&project, &|_, _, _| {}).unwrap();
    let [computed, drawn] = [false, true].map(|warps_by_drawing| {
        offscreen.commands.warps_by_drawing = warps_by_drawing;
        offscreen.picture(&frame, FilmedWall::SIZE).unwrap()
    });
    let plain = Project::of(wall.capture.clone(), wall.proxy.clone());
    let on_proxy = Offscreen::new(&plain, &|_, _, _| {}).unwrap().picture(&frame, FilmedWall::SIZE).unwrap();
    assert!(
        ImageQuality::of(&computed, &drawn).psnr > 55.0 && ImageQuality::of(&computed, &on_proxy).psnr < 45.0
    );
}

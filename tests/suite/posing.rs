//! Videos and bare photos, which the real ffmpeg and COLMAP pose.

use glam::{DVec3, UVec2, dvec3};
use vergence::demo::DemoScene;
use vergence::geometry::{Camera, Lens, Rigid};
use vergence::project::Project;

use crate::harness::{Sandbox, assert_refused, eventually, parse};
use crate::wall::Wall;

const FRAMES: usize = 10;

/// Ever longer steps, so that a frame with the wrong number would be in the wrong place.
fn place(frame: usize) -> DVec3 {
    dvec3(0.2 * frame as f64 + 0.015 * (frame * frame) as f64 - 1.5, 0.0, 1.6)
}

/// Writes `shots/é 0.png` and so on.
pub fn shoot(sandbox: &Sandbox) {
    let set = DemoScene::build(&|_, _, _| {});
    let lens = Lens::pinhole(UVec2::new(640, 400), 480.0);
    std::fs::create_dir(sandbox.path("shots")).unwrap();
    for frame in 0..FRAMES {
        let scene_from_camera = Rigid::looking_at(place(frame), dvec3(0.0, 11.0, 3.0), DVec3::Z);
        set.photograph(&Camera { lens, scene_from_camera })
            .save(sandbox.path(&format!("shots/é {frame}.png")))
            .unwrap();
    }
}

/// The project's views, in order, must be the walk's up to a scale.
pub fn assert_is_the_walk(sandbox: &Sandbox) {
    let views = Project::open(&sandbox.path("p")).unwrap().capture.views;
    assert_eq!((views.len(), views[0].camera.lens.size), (FRAMES, UVec2::new(640, 400)));
    let share = |at: &dyn Fn(usize) -> DVec3, frame: usize| {
        at(frame).distance(at(0)) / at(FRAMES - 1).distance(at(0))
    };
    for frame in 0..FRAMES {
        assert!(
            (share(&|frame| views[frame].camera.centre(), frame) - share(&place, frame)).abs() < 0.02,
            "frame {frame}"
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_phones_turned_video_of_varying_rate_is_posed_after_an_interruption() {
    let sandbox = Sandbox::new();
    shoot(&sandbox);
    sandbox.ffmpeg(
        "-i 'shots/é %d.png' -vf transpose=1,setpts=N*N+N -fps_mode vfr -crf 12 -pix_fmt yuv420p \
         sideways.mp4",
    );
    // The flag that writes a rotation changed in ffmpeg 6, so the track's matrix is set here.
    let mut video = std::fs::read(sandbox.path("sideways.mp4")).unwrap();
    let matrix = video.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    video[matrix..][..20].copy_from_slice(&[0, -1 << 16, 0, 1 << 16, 0].map(i32::to_be_bytes).concat());
    sandbox.write("my walk.mp4", video);

    let first = sandbox.spawn("import 'my walk.mp4' p");
    eventually("the frames", || sandbox.path(".p.posing/frames.done").exists().then_some(()));
    drop(first);
    let extracted = sandbox.path(".p.posing/images/frame_00003.jpg").metadata().unwrap().modified().unwrap();
    assert!(!sandbox.path("p").exists());
    let mut second = sandbox.spawn("import 'my walk.mp4' p");
    eventually("the matching", || sandbox.path(".p.posing/pairs.txt").exists().then_some(()));
    assert_eq!(
        sandbox.path(".p.posing/images/frame_00003.jpg").metadata().unwrap().modified().unwrap(),
        extracted
    );
    assert!(second.child().wait().unwrap().success() && !sandbox.path(".p.posing").exists());
    assert_is_the_walk(&sandbox);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_folder_of_photos_is_posed_and_a_stranger_among_them_is_named() {
    let sandbox = Sandbox::new();
    shoot(&sandbox);
    image::RgbImage::new(640, 400).save(sandbox.path("shots/lens cap.png")).unwrap();
    sandbox.write("shots/._é 0.png", [0, 5, 22, 7]);
    assert_eq!(parse::<Vec<String>>(&sandbox.run("import shots p")["skipped"]), ["lens cap.png"]);
    assert_is_the_walk(&sandbox);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_capture_that_cannot_be_posed_is_told_why() {
    let sandbox = Wall::default().film();
    sandbox.refuses("import scene/images p", "move sideways");
    sandbox.write("notes.mp4", "not a video");
    sandbox.refuses("import notes.mp4 p", "not a video");

    sandbox.ffmpeg("-i scene/images/%d.png clip.mp4");
    let with_only = |folder: &str| {
        sandbox.command("import clip.mp4 p").env("PATH", sandbox.path(folder)).output().unwrap()
    };
    assert_refused(&with_only("scene"), "apt install colmap");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(which::which("colmap").unwrap(), sandbox.path("scene/colmap")).unwrap();
        assert_refused(&with_only("scene"), "apt install ffmpeg");
    }
    assert!(!sandbox.path("p").exists() && !sandbox.path(".p.posing").exists());
}

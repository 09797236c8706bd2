//! Photos and video as cameras and phones write them, through the real ffmpeg, libheif and COLMAP.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageEncoder, Luma, imageops};

use crate::harness::{Sandbox, assert_refused, eventually, json_lines, parse, psnr};
use crate::posing::{assert_is_the_walk, shoot};
use crate::wall::Wall;

/// Puts a script before the real program, and returns the search path that does so.
fn stand_in(sandbox: &Sandbox, program: &str, script: &str) -> String {
    let real = which::which(program).unwrap();
    sandbox
        .write(&format!("bin/{program}"), format!("#!/bin/sh\n{script}\nexec {} \"$@\"\n", real.display()));
    fs::set_permissions(sandbox.path(&format!("bin/{program}")), fs::Permissions::from_mode(0o755)).unwrap();
    format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap())
}

#[test]
fn bare_photos_of_every_kind_are_posed_upright_and_around_their_masks() {
    let sandbox = Sandbox::new();
    shoot(&sandbox);
    let take = |frame: usize| {
        let name = format!("shots/é {frame}.png");
        let photo = sandbox.picture(&name);
        fs::remove_file(sandbox.path(&name)).unwrap();
        photo
    };
    DynamicImage::from(take(0)).into_rgb16().save(sandbox.path("shots/é 0.tif")).unwrap();
    DynamicImage::from(take(1)).into_rgb16().save(sandbox.path("shots/é 1.png")).unwrap();
    take(2).save(sandbox.path("shots/é 2.webp")).unwrap();
    let upright = take(3);
    let mut encoder =
        JpegEncoder::new_with_quality(fs::File::create(sandbox.path("shots/é 3.JPG")).unwrap(), 95);
    // The one tag of this EXIF data says to turn the picture clockwise.
    encoder
        .set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into())
        .unwrap();
    imageops::rotate270(&upright).write_with_encoder(encoder).unwrap();
    take(4).save(sandbox.path("4.png")).unwrap();
    let mut encoder = Command::new("heif-enc");
    assert!(
        encoder
            .args(["-q", "80", "4.png", "-o", "shots/é 4.HEIC"])
            .current_dir(sandbox.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    sandbox.write("shots/é 5.dng", "raw");
    let mask = image::GrayImage::from_fn(640, 400, |x, _| Luma([u8::from(x > 200)]));
    mask.save(sandbox.path("shots/é 6_mask.png")).unwrap();

    // This build has CUDA, but the machine has no card.
    let path = stand_in(
        &sandbox,
        "colmap",
        r#"case "$*" in *-h) echo with CUDA;; *"use_gpu 1"*) echo no card; exit 1;; esac"#,
    );
    let report =
        json_lines(&sandbox.command("import shots p --json").env("PATH", path).output().unwrap()).remove(0);
    assert_eq!(parse::<Vec<String>>(&report["skipped"]), ["é 5.dng"]);
    assert!(report["notes"].to_string().contains("failed on the GPU"), "{report}");
    assert_is_the_walk(&sandbox);
    assert!(psnr(&sandbox.picture("p/images/é 3.JPG"), &upright) > 33.0);
    let views = vergence::project::Project::open(&sandbox.path("p")).unwrap().capture.views;
    let leftmost =
        |view: usize| views[view].observations.iter().map(|seen| seen.pixel.x).fold(f64::MAX, f64::min);
    assert!(views[4].name == "é 4.jpg" && leftmost(5) < 50.0 && leftmost(6) > 199.0);
}

#[test]
fn heic_with_no_decoder_is_named_with_the_remedy() {
    let sandbox = Wall::default().film();
    fs::rename(sandbox.path("scene/images/3.png"), sandbox.path("scene/images/3.heic")).unwrap();
    let output = sandbox.command("import scene p").env("PATH", "").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && log.contains("skipped 3.heic") && log.contains("libheif"), "{log}");
}

/// The frames that an import hands to COLMAP, which never ends. Killing the import must end it.
fn middle_frame(sandbox: &Sandbox, video: &str) -> image::RgbImage {
    let path =
        stand_in(sandbox, "colmap", r#"case "$*" in *-h) exit;; esac; sleep 600 & echo $! > sleeper; wait"#);
    let import =
        crate::harness::Running::start(sandbox.command(&format!("import {video} p")).env("PATH", path));
    let read =
        || fs::read_to_string(sandbox.path(".p.posing/sleeper")).ok().filter(|text| text.ends_with('\n'));
    let state = format!("/proc/{}/stat", eventually("COLMAP", read).trim());
    drop(import);
    eventually("COLMAP's end", || {
        fs::read_to_string(&state).map_or(true, |state| state.contains(") Z")).then_some(())
    });
    let frame = sandbox.picture(".p.posing/images/frame_00004.jpg");
    fs::remove_dir_all(sandbox.path(".p.posing")).unwrap();
    frame
}

#[test]
fn hdr_narrow_pixels_and_interlacing_give_the_picture_that_was_filmed() {
    let sandbox = Sandbox::new();
    shoot(&sandbox);
    let truth = sandbox.picture("shots/é 4.png");
    let score = |video: &str, options: &str| {
        sandbox.ffmpeg(&format!("-i 'shots/é %d.png' {options} {video}"));
        let score = psnr(&middle_frame(&sandbox, video), &truth);
        println!("{video}: {score:.1} dB");
        score
    };
    // zimg is the independent encoder, with white at BT.2408's 203 cd/m².
    for transfer in ["arib-std-b67", "smpte2084"] {
        let filter = format!(
            "zscale=tin=iec61966-2-1:pin=bt709:t={transfer}:p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv444p10le"
        );
        let tags = format!("-color_trc {transfer} -color_primaries bt2020 -colorspace bt2020nc");
        assert!(
            score(
                &format!("{transfer}.mov"),
                &format!("-vf format=gbrp,{filter} -c:v libx264 -crf 4 {tags}")
            ) > 33.0
        );
    }
    assert!(score("narrow.mxf", "-vf scale=480:400,setsar=4/3 -c:v libx264 -crf 4 -pix_fmt yuv420p") > 27.0);
    // The second field of each frame is from the next photo.
    let weave = "-vf split[a][b];[b]trim=start_frame=1,setpts=PTS-STARTPTS[c];\
                 [a][c]blend=all_expr=if(mod(Y\\\\,2)\\\\,B\\\\,A),setfield=tff";
    assert!(
        score("woven.mts", &format!("{weave} -c:v libx264 -crf 4 -pix_fmt yuv444p -flags +ildct")) > 24.0
    );

    let refusal = r#"case "$*" in *-fps_mode*) echo "Unrecognized option 'fps_mode'." >&2; exit 1;; esac"#;
    stand_in(&sandbox, "ffmpeg", refusal);
    assert!(score("old.mp4", "-crf 4 -pix_fmt yuv444p") > 33.0);
}

#[test]
fn a_video_that_ffmpeg_could_not_finish_leaves_the_old_one() {
    let sandbox = Wall::default().project();
    sandbox.run("render p --cameras scene -o fly.mp4 --blend vertex");
    let good = fs::read(sandbox.path("fly.mp4")).unwrap();
    let path = stand_in(&sandbox, "ffmpeg", "echo 'Error writing trailer: No space left on device' >&2");
    assert_refused(
        &sandbox.command("render p --orbit 2 -o fly.mp4").env("PATH", path).output().unwrap(),
        "No space left",
    );
    assert_eq!(fs::read(sandbox.path("fly.mp4")).unwrap(), good);
}

//! Camera paths: making them, filming along them, and keeping them.

use std::process::Command;

use glam::{DVec3, dvec3};
use serde_json::{Value, json};
use vergence::project::{Project, ProjectWriter};

use crate::harness::{eventually, json_lines, parse, psnr};
use crate::screen::Screen;
use crate::wall::Wall;

fn eyes(listing: &Value) -> Vec<DVec3> {
    listing["paths"][0]["keys"].as_array().unwrap().iter().map(|key| parse(&key["eye"])).collect()
}

#[test]
fn a_path_is_edited_scaled_and_undone_with_its_project() {
    let sandbox = Wall::default().project();
    sandbox.refuses("render p --path tour -o film", "`vergence path add` makes one");
    sandbox.run("path add p tour --view 0");
    sandbox.refuses("render p --path tour -o film", "only one key");
    sandbox.refuses("render p --path ture -o film", "the project has tour");
    sandbox.run("path add p tour --view 6 3");
    sandbox.run("path remove p tour --key 3");
    let listing = sandbox.run("path add p tour --eye 0,0,1 --target 0,0,4 --before 2");
    let expected = [dvec3(-0.375, 0.0, 0.0), DVec3::Z, dvec3(0.375, 0.0, 0.0)];
    assert!(
        eyes(&listing).len() == 3
            && eyes(&listing).iter().zip(expected).all(|(eye, at)| eye.distance(at) < 1e-3)
    );
    assert_eq!(listing["paths"][0]["warnings"], json!([]));
    sandbox.refuses("path add p tour --eye 1,1,1 --target 1,1,1", "two different");
    sandbox.refuses("path remove p tour --key 4", "the path has 3");
    sandbox.refuses("path set p tour --seconds 1e9", "3600 seconds");

    let astray = sandbox.run("path add p tour --eye 3,0,1 --target 0,0,4 --seconds 10");
    assert!(astray["paths"][0]["warnings"][0].as_str().unwrap().ends_with("to 10.0 s"), "{astray}");
    sandbox.run("scale p --factor 2");
    assert_eq!(eyes(&sandbox.run("path list p"))[1], 2.0 * DVec3::Z);
    for _ in 0..2 {
        ProjectWriter::open(&sandbox.path("p")).unwrap().undo().unwrap();
    }
    assert_eq!(sandbox.run("path list p"), listing);
    assert_eq!(sandbox.run("path remove p tour")["paths"], json!([]));

    sandbox
        .write("p/paths.toml", "[[a.keys]]\neye = [0, 0, nan]\ntarget = [0, 0, 1]\nfield_of_view_deg = 50\n");
    sandbox.refuses("info p", "paths.toml: the path `a` has a key");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_film_has_its_rate_and_its_stereo_and_can_be_lossless() {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project();
    sandbox.run("path add p tour --view 0 1 6 --seconds 0.2");
    let film = "render p --path tour --fps 29.97 --size 81x60 --blend vertex --stereo side-by-side";
    assert_eq!(sandbox.run(&format!("{film} -o stills"))["files"].as_array().unwrap().len(), 6);
    let still = |frame: usize| sandbox.picture(&format!("stills/{frame:05}.png"));

    // The keys are unevenly spaced, but the post crosses the picture at one speed.
    let post_at = |frame: usize| {
        let picture = still(frame);
        let columns: Vec<u32> = (0..81).filter(|&x| picture[(x, 30)][1] < 20).collect();
        f64::from(columns.iter().sum::<u32>()) / columns.len() as f64
    };
    let step = 0.75 / 5.0 / 2.0 * 65.0;
    assert!((0..5).all(|frame| (post_at(frame) - post_at(frame + 1) - step).abs() < 1.1));

    for name in ["film.mkv", "film.mp4", "film.mov", "film.webm"] {
        sandbox.run(&format!("{film} --lossless -o {name}"));
        sandbox.ffmpeg(&format!("-y -i {name} -vf select=eq(n\\\\,4) -frames:v 1 -pix_fmt rgb24 fifth.png"));
        assert!(sandbox.picture("fifth.png") == still(4), "{name}");
    }
    let probe = "-v error -count_frames -show_entries stream=r_frame_rate,nb_read_frames -of csv=p=0";
    let stream =
        Command::new("ffprobe").args(probe.split(' ')).arg(sandbox.path("film.mp4")).output().unwrap();
    assert_eq!(String::from_utf8(stream.stdout).unwrap().trim(), "30000/1001,6");
    sandbox.refuses("render p --fps 25 -o still.png", "are for a film");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_window_sets_keys_in_flight_plays_them_and_delivers() {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project();
    let screen = Screen::new();
    let station = screen.open(&sandbox, "open p");
    let keys = || {
        Project::open(&sandbox.path("p")).unwrap().paths.get("tour").map_or(vec![], |path| path.keys.clone())
    };
    screen.act("getwindowfocus -f windowsize 900 640 key Tab key ctrl+k");
    eventually("the first key", || (keys().len() == 1).then_some(()));
    screen.act("keydown d sleep 0.7 keyup d key ctrl+k");
    let [first, second] = eventually("the second key", || keys().try_into().ok());
    assert!(second.eye.x > first.eye.x && (second.eye - first.eye).normalize().x > 0.99);

    let at_rest = screen.shot();
    screen.act("key ctrl+p");
    eventually("the path to play", || (psnr(&screen.shot(), &at_rest) < 25.0).then_some(()));
    screen.act("key ctrl+shift+p key Return");
    eventually("the page", || sandbox.path("p.html").exists().then_some(()));
    assert!(sandbox.read("p.html").contains("\"name\":\"tour\""));
    eventually("the scene", || {
        // It is refused while the last task is still ending.
        screen.act("key ctrl+shift+e key Return sleep 1");
        sandbox.path("p.glb").exists().then_some(())
    });
    screen.act("key ctrl+q");
    json_lines(&station.finish());
}

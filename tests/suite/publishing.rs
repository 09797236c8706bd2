//! Published pages, in Chromium. `web/tests/visit.ts` does the visiting.

use glam::DVec3;
use image::{GenericImageView, RgbImage};
use serde_json::{Value, json};

use crate::harness::{Sandbox, keep, parse, psnr};
use crate::wall::{POST, Wall};

const WITH_POST: Wall = Wall { has_post: true, has_grain: false, origin: DVec3::ZERO };

/// Where the magenta post crosses a picture's middle row.
struct Post {
    middle: f64,
    width: usize,
}

fn post_in(picture: &RgbImage) -> Post {
    let row = picture.view(0, picture.height() / 2, picture.width(), 1);
    let columns: Vec<u32> =
        row.pixels().filter(|(_, _, at)| at[0] > 235 && at[1] < 25).map(|(x, ..)| x).collect();
    Post { middle: f64::from(columns.iter().sum::<u32>()) / columns.len() as f64, width: columns.len() }
}

fn halves(picture: &RgbImage) -> [RgbImage; 2] {
    let half = picture.width() / 2;
    [0, half].map(|x| picture.view(x, 0, half, picture.height()).to_image())
}

fn shot(sandbox: &Sandbox, name: &str) -> RgbImage {
    let picture = sandbox.picture(&format!("{name}.png"));
    keep(&format!("page-{name}"), &picture);
    picture
}

fn manifest_of(sandbox: &Sandbox, folder: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("{folder}/manifest.json"))).unwrap()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_left_out_view_is_as_good_as_the_stations_on_the_proxy_with_detail_and_trimmed() {
    let wall = Wall { has_grain: true, origin: DVec3::new(4e6, 0.0, -7e5), ..WITH_POST };
    let sandbox = wall.project();
    // Scenes of one page: the true proxy, and the same with detail.
    sandbox.run("views p --off 3");
    sandbox.copy_in(&sandbox.path("p"), "detailed");
    sandbox.run("lumigraph detail detailed");
    let truth = wall.photo(DVec3::ZERO);
    // A page's photos are JPEG, which keeps no more than this of the wall's grain.
    let in_station = |flags: &str| {
        psnr(&sandbox.render(&format!("{flags} --view 3 --show lumigraph --blend pixel")), &truth).min(36.0)
    };

    sandbox.run("publish p detailed -o whole.html");
    let seen = sandbox.visit("shots whole.html 320x240 view=3&bare scene=2&view=3.png&bare view=5&bare");
    assert_eq!(seen["scenes"], json!(["p", "detailed"]));
    for (name, project) in [("shot-0", "p"), ("shot-1", "detailed")] {
        let in_browser = psnr(&shot(&sandbox, name), &truth);
        assert!(
            in_browser > in_station(project) - 1.0,
            "{project}: {in_browser} and {}",
            in_station(project)
        );
    }
    assert!(psnr(&shot(&sandbox, "shot-2"), &sandbox.picture("scene/images/5.png")) > 30.0);

    let trimmed = sandbox.run("publish p --keep 40% -o site");
    assert!(trimmed["notes"].to_string().contains("no current ranking"), "{trimmed}");
    sandbox.visit("shots site 320x240 view=3&bare");
    let in_browser = psnr(&shot(&sandbox, "shot-0"), &truth);
    assert!(in_browser > in_station("p --keep 40%") - 1.0, "{in_browser} and {}", in_station("p --keep 40%"));

    let least = sandbox.bytes_of_first_picture("site");
    let arriving = sandbox.visit(&format!("first site {least}"));
    assert!(arriving["isReady"] == false && post_in(&shot(&sandbox, "first")).width > 40, "{arriving}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_visitor_orbits_flies_rides_and_sees_in_stereo_and_names_stay_text() {
    const NAME: &str = "</script><img src=x onerror=alert(1)>&amp;";
    let sandbox = WITH_POST.project();
    sandbox.run(&format!("path add p '{NAME}' --view 3 6 --seconds 0.5"));
    sandbox.run(&format!("publish p --title '</title>{NAME}' -o page.html"));
    let seen = sandbox.visit("desk page.html");
    assert_eq!(
        json!([seen["heading"], seen["paths"], seen["offersHeadset"]]),
        json!([format!("</title>{NAME}"), [NAME], false])
    );
    let post = |name: &str| post_in(&shot(&sandbox, name));
    let start = post("start");
    assert!((start.middle - 319.5).abs() < 2.0);
    assert!(post("dragged").middle > start.middle + 15.0, "what is near follows a drag");
    assert!(post("far").width < start.width && post("far").width > start.width / 2);
    assert!(post("farther").width.abs_diff(post("far").width) <= 1, "the visitor is held near the photos");
    assert!(post("flown").width > post("farther").width + 2);
    assert!((post("home").middle - start.middle).abs() < 1.0 && post("home").width == start.width);
    let [left, right] = halves(&shot(&sandbox, "side-by-side")).map(|eye| post_in(&eye));
    assert!(left.middle > right.middle + 2.0, "what is near stands before the screen");
    assert!(psnr(&shot(&sandbox, "anaglyph"), &shot(&sandbox, "mono")) < 20.0);
    assert!(post("played").middle < start.middle - 60.0);

    let toolbar = sandbox.visit("phone page.html")["toolbar"].clone();
    assert!(parse::<f64>(&toolbar["x"]) >= 0.0 && parse::<f64>(&toolbar["height"]) >= 44.0, "{toolbar}");
    assert!(
        post("swiped").middle > post("phone").middle + 15.0
            && post("pinched").width > post("swiped").width + 10
    );

    sandbox.visit("headset page.html");
    let [left, right] = halves(&shot(&sandbox, "headset")).map(|eye| post_in(&eye));
    assert!(left.middle > right.middle + 5.0 && (left.middle.midpoint(right.middle) - 159.5).abs() < 3.0);
    assert!(post_in(&halves(&shot(&sandbox, "leaning"))[0]).middle < left.middle - 10.0);
    assert!((post("flat-again").middle - start.middle).abs() < 1.0);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_placed_project_hides_and_is_hidden_and_every_failure_has_a_plain_message() {
    let sandbox = Wall::default().project();
    let guest = WITH_POST.project_with(POST);
    guest.run("orient p --floor 0,3,0 1,3,0 0,3,1 --origin 0,0,2 --heading 0,3,0 1,3,0");
    sandbox.copy_in(&guest.path("p"), "post");
    sandbox.run("orient p --floor 0,3,0 1,3,0 0,3,1 --origin 0,0,0 --heading 0,3,0 1,3,0");
    // One stands before the wall, at half its size, and one behind it.
    sandbox.run("publish p --place post 0.1,1.6,0,0,0.5 --place post -1,5,0 -o page.html");
    sandbox.visit("shots page.html 320x240 view=3&bare");
    let post = post_in(&shot(&sandbox, "shot-0"));
    assert!(
        (post.middle - 159.5 - 260.0 * 0.1 / 1.6).abs() < 2.5 && post.width.abs_diff(32) < 5,
        "{}",
        post.width
    );
    sandbox.refuses("publish p --place post 1,2 -o page.html", "is not X,Y,Z");

    let said = sandbox.visit_with_complaints("faults page.html");
    let says = |message: &Value, words: &str| message.as_str().unwrap().contains(words);
    assert!(says(&said["noWebGl"], "needs WebGL 2") && says(&said["lost"], "reload"), "{said}");
    let cut = &said["cut"];
    assert!(
        says(&cut[0], "not arrived whole") && says(&cut[1], "cut off") && says(&cut[2], "cut off"),
        "{said}"
    );
}

#[test]
fn a_page_fits_its_size_and_a_folder_is_replaced_but_never_another_site() {
    let sandbox = Wall { has_grain: true, ..Wall::default() }.project();
    let whole = sandbox.run("publish p -o page.html");
    assert_eq!(whole["bytes"], sandbox.path("page.html").metadata().unwrap().len());
    assert!(whole["kept"] == 1.0 && !sandbox.path("p/lumigraph").exists());

    let most = parse::<u64>(&sandbox.run("publish p -o site")["bytes"]) * 6 / 10;
    sandbox.write("site/data/mine.txt", "kept");
    let fitted = sandbox.run(&format!("publish p --fit {most}B -o site"));
    assert!((most * 8 / 10..=most).contains(&parse(&fitted["bytes"])), "{fitted}");
    let files = manifest_of(&sandbox, "site")["files"].as_object().unwrap().clone();
    assert!(
        files.iter().all(|(name, bytes)| sandbox.path("site").join(name).metadata().unwrap().len() == *bytes)
    );
    assert_eq!(sandbox.path("site/data").read_dir().unwrap().count(), files.len() + 1);

    sandbox.refuses("publish p --fit 10kB -o tiny.html", "cannot be made smaller than");
    sandbox.refuses("publish p -o page.pdf", "cannot be written as .pdf");
    sandbox.write("blog/index.html", "mine");
    sandbox.refuses("publish p -o blog", "holds another site");
    assert!(!sandbox.path("tiny.html").exists() && sandbox.read("blog/index.html") == "mine");
}

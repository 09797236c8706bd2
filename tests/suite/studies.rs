//! Perception studies: their templates, their server, and a participant in a real browser.

use std::io::{BufRead, BufReader};

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::harness::{Running, Sandbox, keep, parse};
use crate::wall::Wall;

/// Fine enough that any resampling would show.
fn pattern(seed: u32) -> RgbImage {
    RgbImage::from_fn(90, 60, |x, y| {
        Rgb([(x + y) % 2 * 255, x * 37 + seed * 50, y * 91].map(|level| level as u8))
    })
}

/// A study `s` over two scenes, each with a reference and six levels.
fn plain(template: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for scene in ["hall", "yard"] {
        std::fs::create_dir_all(sandbox.path(&format!("pictures/{scene}"))).unwrap();
        for level in 0..=6 {
            let name = if level == 0 { "reference".into() } else { format!("noise-{level}") };
            pattern(level).save(sandbox.path(&format!("pictures/{scene}/{name}.png"))).unwrap();
        }
    }
    sandbox.write("pictures/hall/notes.txt", "");
    assert!(
        sandbox
            .says(&format!("study new {template} s --from pictures --seed 7"))
            .contains("not taken: notes.txt")
    );
    sandbox
}

struct Served {
    _process: Running,
    url: String,
}

impl Served {
    fn start(sandbox: &Sandbox) -> Self {
        let mut process = sandbox.spawn("study serve s --port 0");
        let mut line = String::new();
        BufReader::new(process.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { _process: process, url: parse(&serde_json::from_str::<Value>(&line).unwrap()["url"]) }
    }

    /// The reply's JSON, or its status.
    fn ask(&self, token: &str, path: &str, body: Option<String>) -> Result<Value, u16> {
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let url = format!("{}{path}", self.url);
        let bearer = format!("Bearer {token}");
        let reply = match body {
            Some(body) => {
                agent.post(url).header("Authorization", bearer).content_type("application/json").send(body)
            }
            None => agent.get(url).header("Authorization", bearer).call(),
        };
        match reply {
            Ok(mut reply) => {
                Ok(serde_json::from_slice(&reply.body_mut().read_to_vec().unwrap()).unwrap_or_default())
            }
            Err(ureq::Error::StatusCode(status)) => Err(status),
            Err(other) => panic!("{other}"),
        }
    }

    fn join(&self) -> String {
        parse(&self.ask("", "api/join", Some(json!({"consents": true}).to_string())).unwrap()["token"])
    }

    fn answer(&self, token: &str, trial: usize, choice: usize) -> Result<Value, u16> {
        self.ask(token, "api/answer", Some(json!({"trial": trial, "choice": choice}).to_string()))
    }
}

fn responses(sandbox: &Sandbox, code: &str) -> Vec<Value> {
    let log = sandbox.read(&format!("s/answers/{code}.jsonl"));
    log.lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).unwrap().get("response").cloned())
        .collect()
}

#[test]
fn a_killed_server_resumes_at_the_same_trial_and_no_answer_is_overwritten() {
    let sandbox = plain("staircase");
    let server = Served::start(&sandbox);
    let [first, second] = [(); 2].map(|()| server.join());
    let [.., last_screen] = [0, 1, 2, 3, 4].map(|trial| server.answer(&first, trial, trial % 2).unwrap());
    sandbox.refuses("study serve s --port 0", "is being served already");
    drop(server);
    // The kill came in the middle of a line.
    sandbox.write("s/answers/p0001.jsonl", sandbox.read("s/answers/p0001.jsonl") + "{\"response\":{\"blo");

    let server = Served::start(&sandbox);
    assert_eq!(server.ask(&first, "api/trial", None), Ok(last_screen));
    assert_eq!(server.answer(&first, 4, 1), Err(409));
    assert_eq!(server.answer(&second, 5, 1), Err(409));
    server.answer(&first, 5, 1).unwrap();
    let choices: Vec<usize> = responses(&sandbox, "p0001").iter().map(|it| parse(&it["choice"])).collect();
    assert_eq!(choices, [0, 1, 0, 1, 0, 1]);
    assert!(responses(&sandbox, "p0002").is_empty());
    drop(server);

    sandbox.write("s/study.toml", sandbox.read("s/study.toml").replace("seed = 7", "seed = 8"));
    sandbox.refuses("study serve s --port 0", "changed since this participant began");
}

#[test]
fn the_server_gives_out_only_the_current_stimuli_and_refuses_bad_requests() {
    let sandbox = plain("rating");
    let server = Served::start(&sandbox);
    assert!(server.url.starts_with("http://127.0.0.1:"));
    let token = server.join();
    assert!(server.ask(&token, "api/stimulus/0/0", None).is_ok());
    for (path, status) in [
        ("api/stimulus/1/0", 409),
        ("api/stimulus/0/1", 404),
        ("api/stimulus/0/..%2Fstudy.toml", 400),
        ("study.toml", 404),
        ("answers/p0001.jsonl", 404),
        ("stimuli/hall/reference.png", 404),
    ] {
        assert_eq!(server.ask(&token, path, None), Err(status), "{path}");
    }
    assert_eq!(server.ask("p0001", "api/trial", None), Err(401));
    assert_eq!(server.answer(&token, 0, 5), Err(422));
    assert_eq!(server.ask(&token, "api/answer", Some("{\"trial\": 0,".into())), Err(400));
    assert_eq!(server.ask(&token, "api/answer", Some(" ".repeat(9000))), Err(413));
    assert!(responses(&sandbox, "p0001").is_empty());

    sandbox.write(
        "s/study.toml",
        sandbox.read("s/study.toml").replace("hall/reference.png", "../../pictures/x.png"),
    );
    sandbox.refuses("study simulate s", "must lie inside the folder `stimuli`");
    sandbox.refuses("study new rating s", "exists already");
}

#[test]
fn simulated_observers_lose_nothing_are_marked_and_have_their_truth_found() {
    for (template, participants) in
        [("rating", 50), ("pairwise", 12), ("forced-choice", 12), ("staircase", 12)]
    {
        let sandbox = plain(template);
        let simulation = sandbox.run(&format!("study simulate s --participants {participants}"));
        for truth in simulation["truths"].as_array().unwrap() {
            let [truth, score, margin]: [f64; 3] = ["truth", "score", "margin"].map(|key| parse(&truth[key]));
            assert!((score - truth).abs() < 2.0 * margin, "{template}: {simulation}");
        }
        let analysis = sandbox.run("study analyze s --resamplings 50");
        assert!(analysis["simulated"] == true && analysis["participants"] == participants);
        assert!(template != "rating" || analysis["answers"] == 50 * 14);
        assert!(sandbox.read("s/simulated-report.html").contains("These answers are simulated"));
        assert!(!sandbox.path("s/answers").exists());
        std::fs::copy(
            sandbox.path("s/simulated-report.html"),
            format!("{}/{template}.html", env!("CARGO_TARGET_TMPDIR")),
        )
        .unwrap();
        let from_table = sandbox.run("study analyze s/simulated-answers.csv --resamplings 50");
        assert!(from_table["simulated"] == true && from_table["scores"] == analysis["scores"], "{template}");
    }
}

#[test]
fn unconnected_comparisons_and_a_careless_rater_are_flagged() {
    let sandbox = Sandbox::new();
    sandbox.write("pairs.csv", "participant,a,b,chosen\np1,w,x,w\np2,w,x,x\np1,y,z,y\np2,y,z,y\n");
    let said = sandbox.says("study analyze pairs.csv");
    assert!(said.contains("unconnected: w, x; y, z") && said.contains("prior"), "{said}");

    let row = |index: usize| {
        let [person, item] = [index / 20, index % 20];
        let rating = if person == 3 { item * 7 % 5 } else { (item + (person + item * 3) % 4) / 5 };
        format!("p{person},c{item:02},{}\n", 1 + rating)
    };
    sandbox.write(
        "ratings.csv",
        format!("participant,condition,rating\n{}", (0..200).map(row).collect::<String>()),
    );
    let said = sandbox.says("study analyze ratings.csv --resamplings 20");
    assert!(said.contains("p3 may have been careless") && said.matches("careless").count() == 1, "{said}");
    assert_eq!(sandbox.run("study analyze ratings.csv --resamplings 20 --without p3")["participants"], 9);
}

/// One short block of each kind of trial.
const EVERY_KIND: &str = r#"
title = "<i>Title</i>"
seed = 1
consent = "<script>alert(1)</script> Do you agree?"

[[blocks]]
design = "rating"
instructions = "Rate it."
question = "How good is it?"
answers = ["Bad", "Fair", "Good"]
practice = 1
trials = [{ scene = "secret-scene", condition = "secret-one", show = "hall/reference.png" }]

[[blocks]]
design = "pairwise"
question = "Which is better?"
practice = 0
trials = [{ conditions = ["secret-a", "secret-b"], options = ["hall/noise-1.png", "hall/noise-2.png"], show = "yard" }]

[[blocks]]
design = "forced-choice"
question = "Which differs?"
answers = ["None differs"]
practice = 0
fixation_ms = 500
mask_ms = 200

[[blocks.trials]]
condition = "secret-grid"
right = "hall/noise-1.png"
options = [
    "hall/noise-1.png", "hall/noise-2.png", "hall/noise-2.png", "hall/noise-2.png", "hall/noise-2.png",
    "hall/noise-2.png", "hall/noise-2.png", "hall/noise-2.png", "hall/noise-2.png",
]

[[blocks]]
design = "staircase"
question = "Were they the same?"
answers = ["The same", "Different"]
practice = 0
rule = { most_trials = 1, catch_share = 0 }
staircases = [{ condition = "secret", reference = "hall", levels = [1, 2, 3], stimuli = ["yard", "yard", "yard"] }]
"#;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_participant_goes_through_every_kind_of_trial_in_a_browser() {
    let sandbox = plain("rating");
    sandbox.write("s/study.toml", EVERY_KIND);
    let server = Served::start(&sandbox);
    let seen = sandbox.drive_browser("participate.ts", &server.url);
    assert_eq!(seen["complaints"], json!([]));
    assert!(
        seen["texts"][0].to_string().contains("<script>alert(1)</script>")
            && seen["isSameAfterReload"] == true
    );
    let received = seen["received"].to_string();
    assert!(
        received.contains("How good is it?")
            && !["secret", "hall", "noise-"].iter().any(|it| received.contains(it))
    );

    let [left, top]: [u32; 2] = parse(&seen["trials"][0]["corner"]);
    let on_screen = image::imageops::crop_imm(&sandbox.picture("trial-0.png"), left, top, 90, 60).to_image();
    assert!(on_screen == pattern(0), "a picture's pixels are not the device's");
    for name in ["consent", "trial-0", "trial-2", "trial-3", "finished"] {
        keep(&format!("study-{name}"), &sandbox.picture(&format!("{name}.png")));
    }

    let responses = responses(&sandbox, "p0001");
    let timing = |trial: usize, key: &str| parse::<f64>(&responses[trial]["timing"][key]);
    let choices: Vec<usize> = responses.iter().map(|it| parse(&it["choice"])).collect();
    assert_eq!(choices, [0, 2, 0, 9, 0, 1]);
    assert!(
        timing(1, "focus_lost") >= 1.0 && timing(3, "fixation_ms") >= 470.0 && timing(3, "mask_ms") >= 190.0
    );
    // Two clips of seven frames, and a blank of eight after each.
    assert!(timing(4, "shown_ms") >= 30.0 * 40.0 && timing(4, "response_ms") >= timing(4, "shown_ms"));

    sandbox
        .write("s/study.toml", EVERY_KIND.split("[[blocks]]").take(2).collect::<Vec<_>>().join("[[blocks]]"));
    assert_eq!(sandbox.run("study analyze s")["simulated"], false);
    assert!(sandbox.read("s/answers.csv").contains("'=1+1 <b>bold</b>"));
    let report = sandbox.read("s/report.html");
    assert!(report.contains("&lt;b&gt;bold") && !report.contains("<i>") && !report.contains("<b>"));
}

#[test]
fn the_templates_of_trimming_keep_several_rankings_and_crop_their_clips() {
    let sandbox = Wall::default().project_with("v -4 -3 4\nv -4 3 4\nv 4 3 4\nv 4 -3 4\nf 1 2 3 4\n");
    sandbox.refuses("study new drop-views s", "name its project with --from");
    sandbox.run("lumigraph rank p --metric rms");
    assert_eq!(
        sandbox
            .run("study new drop-views s --from p --size 32x24 --frames 2 --scenes 1 --stereo side-by-side")
            ["stimuli"],
        7
    );
    assert_eq!(sandbox.picture("s/stimuli/sweep-1/whole/0001.png").dimensions(), (64, 24));
    assert_eq!(
        sandbox.run("lumigraph rankings p"),
        json!({"rankings": ["sub-view-rms", "view-ssim"], "in_use": "sub-view-rms"})
    );
    assert_eq!(sandbox.run("lumigraph rankings p --use view-ssim")["in_use"], "view-ssim");

    assert_eq!(
        sandbox.run("study new drop-sub-views t --from p --size 32x24 --frames 1 --scenes 1")["stimuli"],
        65
    );
    sandbox.run("study simulate t --participants 3");
    assert!(sandbox.says("study analyze t --resamplings 20").contains("left, ssim: keep "));
}

#[test]
fn depth_order_marks_each_bar_and_the_marks_change_places() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("study new depth-order s --scenes 1 --size 90x60")["stimuli"], 16);
    let picture = |name: &str| sandbox.picture(&format!("s/stimuli/bent-1/{name}.png"));
    let circle = picture("impossible-no-shadow-circle");
    assert!(
        circle != picture("impossible-no-shadow-triangle")
            && circle != picture("impossible-true-shadow-circle")
    );
    assert_eq!(sandbox.run("study simulate s --participants 2")["answers"], 2 * (6 + 2));
}

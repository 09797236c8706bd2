//! `study analyze` on 25,000 pairwise answers over 14 scenes, with 2,000 resamplings, beside statsmodels.
#![allow(dead_code, reason = "the tests' helpers are borrowed whole")]

#[path = "../tests/suite/harness.rs"]
mod harness;
mod timing;

use std::time::Instant;

use harness::{Sandbox, parse};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const CONDITIONS: u32 = 10;

fn main() {
    let mut random = SmallRng::seed_from_u64(0);
    let row = |index: u32| {
        let a = random.random_range(0..CONDITIONS);
        let b = (a + random.random_range(1..CONDITIONS)) % CONDITIONS;
        let chosen =
            if random.random_bool(1.0 / (1.0 + (0.3 * (f64::from(b) - f64::from(a))).exp())) { a } else { b };
        format!("p{},s{},c{a},c{b},c{chosen}\n", index / 500, index % 14)
    };
    let sandbox = Sandbox::new();
    sandbox.write(
        "pairs.csv",
        format!("participant,scene,a,b,chosen\n{}", (0..25_000).map(row).collect::<String>()),
    );

    let peer = sandbox.ask_peer("thurstone.py pairs.csv 2000");
    let start = Instant::now();
    let ours = sandbox.run("study analyze pairs.csv --report report.html");
    let seconds = start.elapsed().as_secs_f64();
    timing::print_ratios(
        &["statsmodels, its fits alone", "study analyze, whole"],
        &[parse(&peer["seconds"]), seconds],
    );
    let theirs: Vec<f64> = parse(&peer["scores"]);
    let gaps = theirs
        .iter()
        .enumerate()
        .map(|(index, theirs)| (parse::<f64>(&ours["scores"][index]["score"]) - theirs).abs());
    println!("The pooled scores differ by at most {:.1e} JOD", gaps.fold(0.0, f64::max));
}

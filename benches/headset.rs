//! The frame loop's own processor time in a headset, beside a stereo window's. `scripts/test` installs Monado.
#![allow(dead_code, reason = "the tests' helpers are borrowed whole")]

#[path = "../tests/suite/harness.rs"]
mod harness;
#[path = "../tests/suite/monado.rs"]
mod monado;
#[path = "../tests/suite/screen.rs"]
mod screen;
mod timing;

fn main() -> anyhow::Result<()> {
    let sandbox = harness::Sandbox::new();
    vergence::demo::create(&sandbox.path("p"), &|_, _, _| {})?;
    let monado = monado::Monado::start(&sandbox);
    let time = |flags: &str| -> anyhow::Result<f64> {
        let mut station = monado.command(&format!("open p --frames 300 {flags}"));
        let output = station.env_remove("VERGENCE_VALIDATE").env_remove("XR_ENABLE_API_LAYERS").output()?;
        Ok(harness::parse::<f64>(&harness::json_lines(&output)[0]["cpu_ms_median"]) / 1e3)
    };
    for (name, flag) in [("At a pair", "--pair 0"), ("Inside the lumigraph", "--walk")] {
        println!("{name}");
        let times = [time(&format!("--stereo side-by-side {flag}"))?, time(&format!("--headset {flag}"))?];
        timing::print_ratios(&["a stereo window", "a headset"], &times);
    }
    Ok(())
}

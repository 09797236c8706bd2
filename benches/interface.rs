//! A frame of the real window with the interface, beside one without. It needs Xvfb, which `scripts/test` installs.
#![allow(dead_code, reason = "the tests' helpers are borrowed whole")]

#[path = "../tests/suite/harness.rs"]
mod harness;
#[path = "../tests/suite/screen.rs"]
mod screen;
mod timing;

fn main() -> anyhow::Result<()> {
    let sandbox = harness::Sandbox::new();
    vergence::demo::create(&sandbox.path("p"), &|_, _, _| {})?;
    let screen = screen::Screen::new();
    let time = |flags: &str| -> anyhow::Result<f64> {
        let mut station = screen.command(&sandbox, &format!("open p --pair 20 --frames 500 {flags}"));
        let output = station.env_remove("VERGENCE_VALIDATE").output()?;
        Ok(harness::parse::<f64>(&harness::json_lines(&output)[0]["frame_ms_median"]) / 1e3)
    };
    for stereo in ["mono", "rows"] {
        println!("--stereo {stereo}");
        let times =
            [time(&format!("--stereo {stereo} --hide-interface"))?, time(&format!("--stereo {stereo}"))?];
        timing::print_ratios(&["the scene alone", "with the interface"], &times);
    }
    Ok(())
}

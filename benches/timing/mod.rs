//! Timing cases against each other within one run.
#![allow(dead_code, reason = "no benchmark uses all of it")]

use std::time::Instant;

use anyhow::Result;

/// The median seconds of each case. The cases take turns in short runs, so that a change in the machine's load
/// falls on all alike; the first call of each run only warms the caches.
pub fn medians(samples: usize, cases: usize, mut run: impl FnMut(usize) -> Result<()>) -> Result<Vec<f64>> {
    const RUN: usize = 5;
    let mut times = vec![Vec::new(); cases];
    for case in (0..cases).cycle().take(cases * samples.div_ceil(RUN)) {
        run(case)?;
        for _ in 0..RUN {
            let start = Instant::now();
            run(case)?;
            times[case].push(start.elapsed().as_secs_f64());
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    Ok(times.iter().map(|times| times[times.len() / 2]).collect())
}

/// Prints each time beside the first.
pub fn print_ratios(names: &[&str], seconds: &[f64]) {
    for (name, time) in names.iter().zip(seconds) {
        println!("  {name:40} {:10.3} ms {:8.2}×", time * 1e3, time / seconds[0]);
    }
}

/// The memory in use. Only on Linux.
pub fn resident_bytes() -> Option<u64> {
    process_status("VmRSS:")
}

/// The most that has been in use.
pub fn peak_bytes() -> Option<u64> {
    process_status("VmHWM:")
}

fn process_status(key: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split(key).nth(1)?.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

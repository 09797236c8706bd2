//! The time and the memory of reading inputs of the usual size, and of ten times that. Only on Linux.
//!
//! Each case runs in a process of its own, so that its peak is its own.

mod timing;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use vergence::project::{ProjectWriter, import};
use vergence::tracking::{Event, Source, Stream, StreamOptions};

/// Each case's name, its usual size, and what that counts.
const CASES: [(&str, usize, &str); 4] = [
    ("import", 300, "photos, with 500 points each"),
    ("take", 30_000, "frames of 40 markers"),
    ("mesh", 100_000, "faces"),
    ("splat", 100_000, "Gaussians of 236 bytes"),
];

fn write(case: &str, count: usize, folder: &Path) -> Result<()> {
    let [mut text, mut points] = [String::new(), String::new()];
    match case {
        "import" => {
            std::fs::create_dir(folder.join("images"))?;
            for view in 0..count {
                image::RgbImage::new(64, 48).save(folder.join(format!("images/{view}.png")))?;
                writeln!(text, "{view} 1 0 0 0 {} 0 0 1 {view}.png", view as f64 / -20.0)?;
                for point in 100 * view..100 * view + 500 {
                    write!(
                        text,
                        "{} 24 {point} ",
                        32.0 + 12.5 * (point as f64 / 2000.0 - view as f64 / 20.0)
                    )?;
                }
                text.push('\n');
            }
            (0..100 * count + 400)
                .try_for_each(|point| writeln!(points, "{point} {} 0 4 0 0 0 0", point as f64 / 2000.0))?;
            std::fs::write(folder.join("cameras.txt"), "1 PINHOLE 64 48 50 50 32 24")?;
            std::fs::write(folder.join("points3D.txt"), points)?;
        }
        "take" => {
            let names: String = (0..40).map(|marker| format!("M{marker}\t\t\t")).collect();
            let axes: String = (1..=40).map(|marker| format!("\tX{marker}\tY{marker}\tZ{marker}")).collect();
            writeln!(
                text,
                "PathFileType\t4\nDataRate\tNumFrames\tNumMarkers\tUnits\n100\t{count}\t40\tmm\n\
                 Frame#\tTime\t{names}\n\t{axes}"
            )?;
            (1..=count).try_for_each(|frame| {
                writeln!(text, "{frame}\t{}{}", frame as f64 / 100.0, "\t1234.56".repeat(120))
            })?;
        }
        "splat" => {
            writeln!(text, "ply\nformat binary_little_endian 1.0\nelement vertex {count}")?;
            let names = ["x", "y", "z"]
                .map(String::from)
                .into_iter()
                .chain((3..59).map(|index| format!("f_{index}")));
            text.extend(names.map(|name| format!("property float {name}\n")));
            text += "end_header\n";
            text += &"????".repeat(59 * count);
        }
        _ => {
            (0..count + 2).try_for_each(|vertex| writeln!(text, "v {} {} 0", vertex / 2, vertex % 2))?;
            (1..=count).try_for_each(|face| writeln!(text, "f {face} {} {}", face + 1, face + 2))?;
        }
    }
    Ok(std::fs::write(folder.join(file_of(case)), text)?)
}

fn file_of(case: &str) -> &'static str {
    match case {
        "import" => "images.txt",
        "take" => "take.trc",
        "splat" => "splat.ply",
        _ => "mesh.obj",
    }
}

fn read(case: &str, folder: &Path) -> Result<()> {
    let start = Instant::now();
    let file = folder.join(file_of(case));
    let project = folder.join("project");
    match case {
        "import" => drop(import(&file, None, &project, &|_, _, _| {})?),
        "take" => {
            let mut options = StreamOptions::default();
            options.real_time = false;
            let stream = Stream::open(&Source::Take(file), options)?;
            while stream.next(Default::default())? != Some(Event::End) {}
        }
        "splat" => drop(vergence::formats::read_mesh(&file)?),
        _ => {
            vergence::project::Project::of_figure(&project, vergence::impossible::Preset::Cube, None, None)?;
            ProjectWriter::open(&project)?.set_proxy(vergence::formats::read_mesh(&file)?)?
        }
    }
    println!("{:6.2} s, {:5} MiB", start.elapsed().as_secs_f64(), timing::peak_bytes().unwrap_or(0) >> 20);
    Ok(())
}

fn main() -> Result<()> {
    if let [_, case, folder] = &std::env::args().collect::<Vec<_>>()[..] {
        return read(case, Path::new(folder));
    }
    for (case, count, what) in
        CASES.into_iter().flat_map(|(case, usual, what)| [usual, 10 * usual].map(|count| (case, count, what)))
    {
        let folder = tempfile::tempdir()?;
        write(case, count, folder.path())?;
        let output = Command::new(std::env::current_exe()?).arg(case).arg(folder.path()).output()?;
        print!("{count:8} {what:30} {}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    }
    Ok(())
}

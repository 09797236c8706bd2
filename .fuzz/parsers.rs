//! Feeds one parser, which is named by the file that it reads, or `wire` for the protocols:
//!
//! `FILE=mesh.obj cargo fuzz run --fuzz-dir .fuzz --sanitizer none parsers SAMPLES -- -max_total_time=300`
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use vergence::calibration::{Poses, RigCalibration, read_lens};
use vergence::formats::{Reconstruction, read_mesh};
use vergence::project::Project;
use vergence::station::Setup;
use vergence::study::{AnalysisOptions, analyze};
use vergence::tracking::{Rig, Take, decode_everywhere};

static FILE: LazyLock<String> = LazyLock::new(|| std::env::var("FILE").expect("FILE names the kind of file"));

/// The files that the one being fuzzed needs beside it.
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, contents: &[u8]| std::fs::write(folder.path().join(name), contents).unwrap();
    if FILE.ends_with(".bin") {
        ["cameras.bin", "images.bin", "points3D.bin"].iter().for_each(|name| write(name, &[0; 8]));
    } else if ["cameras.txt", "images.txt", "points3D.txt"].contains(&FILE.as_str()) {
        write("cameras.txt", b"1 PINHOLE 64 48 50 50 32 24");
        write("images.txt", b"1 1 0 0 0 0 0 0 1 a.png\n\n");
        write("points3D.txt", b"");
    }
    write("list.txt", b"a.jpg\nb.jpg\n");
    write("project.toml", b"format = 1\nmetric = true\nup = [0, 0, 1]");
    write("proxy.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 1\no a\nf 1 2 3\no b\nf 1 3 2");
    folder
});

fn read(path: &Path) {
    match FILE.as_str() {
        "take" => drop(Take::read(path, Default::default())),
        "poses" => drop(Poses::read(path, &Default::default())),
        "mesh.obj" | "mesh.ply" | "mesh.gltf" | "mesh.glb" => drop(read_mesh(path)),
        "rig.toml" | "rig.vsk" => drop(Rig::read(path)),
        "station.toml" => drop(Setup::read(path)),
        "lens.yml" | "lens.xml" | "lens.toml" => drop(read_lens(path)),
        "calibration.toml" => drop(RigCalibration::read(path)),
        "impossible.toml" | "frame.toml" | "paths.toml" | "views.toml" => {
            drop(Project::open(FOLDER.path()).map(|project| project.viewpoints()))
        }
        "answers.csv" | "study.toml" => {
            let mut options = AnalysisOptions::default();
            options.resamplings = 2;
            drop(analyze(if *FILE == "study.toml" { FOLDER.path() } else { path }, &options))
        }
        _ => drop(Reconstruction::read_assuming(path, Some(glam::UVec2::new(64, 48)))),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if *FILE == "wire" {
        return decode_everywhere(bytes);
    }
    let path = FOLDER.path().join(&*FILE);
    std::fs::write(&path, bytes).unwrap();
    read(&path);
});

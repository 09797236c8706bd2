//! Posing photos with the `colmap` program, in a folder that holds them as `images/00000.jpg` and so on.
//!
//! Users' names never reach it, and each of its steps skips what its database has already.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::formats::{Error, Program, Reconstruction, file};
use crate::progress::{Progress, steps};

/// Pairs that are matched in one run, after which an interruption does not lose them.
const BATCH: usize = 60;

pub(crate) struct Colmap {
    program: PathBuf,
    /// Version 3.13 renamed the options that are not particular to SIFT.
    prefix: &'static str,
    /// Which moved in another version.
    size_prefix: &'static str,
}

/// A process that ends with the job that started it.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Colmap {
    pub fn find() -> Result<Self, String> {
        let program = Program::Colmap.find().map_err(|remedy| format!("{remedy}, or import a pose file"))?;
        let output = Command::new(&program)
            .args(["feature_extractor", "-h"])
            .stdin(Stdio::null())
            .output()
            .map_err(|error| format!("cannot run {}: {error}", program.display()))?;
        let help = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let prefix_of = |option: &str| {
            if help.contains(&format!("--FeatureExtraction.{option}")) { "Feature" } else { "Sift" }
        };
        Ok(Self { program, prefix: prefix_of("use_gpu"), size_prefix: prefix_of("max_image_size") })
    }

    /// Calls `step` for each line of the log that holds `sign`.
    fn run(&self, folder: &Path, arguments: &str, sign: &str, step: impl Fn()) -> Result<(), Error> {
        let attempt = || -> io::Result<_> {
            let (log, sink) = io::pipe()?;
            let mut command = Command::new(&self.program);
            command
                .args(arguments.split_whitespace())
                .args(["--database_path", "database.db"])
                .current_dir(folder);
            // Qt would look for a display. The builds for other systems need none, and may lack this plug-in.
            if cfg!(target_os = "linux") {
                command.env("QT_QPA_PLATFORM", "offscreen");
            }
            let mut child =
                Running(command.stdin(Stdio::null()).stdout(sink.try_clone()?).stderr(sink).spawn()?);
            drop(command);
            let mut last = VecDeque::new();
            for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line).trim().to_owned();
                line.contains(sign).then(&step);
                last.extend(Some(line).filter(|line| !line.is_empty()));
                last.drain(..last.len().saturating_sub(3));
            }
            Ok((child.0.wait()?, Vec::from(last).join(" / ")))
        };
        match attempt().map_err(Error::reading(&self.program))? {
            (status, _) if status.success() => Ok(()),
            (status, last) => Err(Error::content(&self.program, format!("it ended with {status}: {last}"))),
        }
    }

    /// The largest model that the photos give, if they give any.
    pub fn pose(
        &self,
        folder: &Path,
        names: &[String],
        pairs: &[[usize; 2]],
        share_a_lens: bool,
        progress: Progress,
    ) -> Result<Option<Reconstruction>, Error> {
        // A batch file runs in `cmd.exe`, which would quietly work in the Windows folder instead.
        if file::extension(&self.program) == "bat" && folder.to_string_lossy().starts_with(r"\\") {
            let cause = "COLMAP.bat cannot work in a network path; \
                         give the share a drive letter, or import to a local disk";
            return Err(Error::content(folder, cause));
        }
        let Self { prefix, size_prefix, .. } = self;
        let models = folder.join("models");
        let extract = format!(
            "feature_extractor --image_path images --ImageReader.single_camera {} --{prefix}Extraction.use_gpu 0 \
             --{size_prefix}Extraction.max_image_size 1600 --SiftExtraction.max_num_features 3000",
            u8::from(share_a_lens)
        );
        self.run(folder, &extract, "Processed file [", steps(progress, "Finding features", names.len()))?;

        let step = steps(progress, "Matching photos", pairs.len().div_ceil(BATCH));
        for batch in pairs.chunks(BATCH) {
            file::replace(&folder.join("pairs.txt"), |out| {
                batch.iter().try_for_each(|&[a, b]| writeln!(out, "{} {}", names[a], names[b]))
            })?;
            let arguments = format!(
                "matches_importer --match_list_path pairs.txt --match_type pairs \
                 --{prefix}Matching.use_gpu 0"
            );
            self.run(folder, &arguments, "\n", || {})?;
            step();
        }

        let _ = file::retry_while_in_use(|| std::fs::remove_dir_all(&models));
        file::retry_while_in_use(|| std::fs::create_dir(&models)).map_err(Error::writing(&models))?;
        // A short clip has no pair as far apart as COLMAP would like to start from.
        let arguments = "mapper --image_path images --output_path models --Mapper.init_min_tri_angle 6 \
                         --Mapper.min_model_size 3 \
                         --Mapper.ba_global_max_num_iterations 25 --Mapper.ba_global_max_refinements 2 \
                         --Mapper.ba_local_max_num_iterations 12";
        // Newer versions fail where there is no model, and older ones succeed.
        let outcome =
            self.run(folder, arguments, "Registering image #", steps(progress, "Posing photos", names.len()));
        let found = (0..)
            .map_while(|index| super::read(&models.join(index.to_string())).ok())
            .max_by_key(|model| model.views.len());
        match outcome {
            Err(error) if found.is_none() && !error.to_string().contains("sparse model") => Err(error),
            _ => Ok(found),
        }
    }
}

//! Posing photos with the `colmap` program, in a folder that holds them as `images/00000.jpg` and so on.
//!
//! Users' names never reach it, and each of its steps skips what its database has already.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::formats::child::Supervised;
use crate::formats::{Error, Program, Reconstruction, Remarks, View, file};
use crate::progress::{Progress, steps};

/// Pairs that are matched in one run, after which an interruption does not lose them.
const BATCH: usize = 120;

pub(crate) struct Colmap {
    program: PathBuf,
    /// What it prints of its options, which change their names between versions.
    help: String,
}

/// The photos to be posed.
pub(crate) struct Problem<'a> {
    pub folder: &'a Path,
    /// In its subfolder `images`.
    pub names: &'a [String],
    /// The pairs of photos that are to be matched.
    pub pairs: &'a [[usize; 2]],
    pub share_a_lens: bool,
    /// Whether each has a mask in the subfolder `masks`.
    pub are_masked: bool,
    /// Whether they are many frames of a video, each of which is much like the last.
    pub is_dense: bool,
}

impl Colmap {
    pub fn find() -> Result<Self, String> {
        let program = Program::Colmap.find().map_err(|remedy| format!("{remedy}, or import a pose file"))?;
        let mut help = String::new();
        for step in ["feature_extractor", "mapper"] {
            let output = Command::new(&program)
                .args([step, "-h"])
                .stdin(Stdio::null())
                .output()
                .map_err(|error| format!("cannot run {}: {error}", program.display()))?;
            help += &String::from_utf8_lossy(&[output.stdout, output.stderr].concat());
        }
        Ok(Self { program, help })
    }

    /// Version 3.13 began to rename the options that are not particular to SIFT.
    fn prefix_of(&self, option: &str) -> &'static str {
        if self.help.contains(&format!("--FeatureExtraction.{option}")) { "Feature" } else { "Sift" }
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
            let mut process =
                Supervised::spawn(command.stdin(Stdio::null()).stdout(sink.try_clone()?).stderr(sink))?;
            drop(command);
            let mut last = VecDeque::new();
            for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line).trim().to_owned();
                line.contains(sign).then(&step);
                last.extend(Some(line).filter(|line| !line.is_empty()));
                last.drain(..last.len().saturating_sub(3));
            }
            Ok((process.child.wait()?, Vec::from(last).join(" / ")))
        };
        match attempt().map_err(Error::reading(&self.program))? {
            (status, _) if status.success() => Ok(()),
            (status, last) => Err(Error::content(&self.program, format!("it ended with {status}: {last}"))),
        }
    }

    /// The largest model that the photos give, if they give any.
    pub fn pose(
        &self,
        problem: &Problem,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<Option<Reconstruction>, Error> {
        // A batch file runs in `cmd.exe`, which would quietly work in the Windows folder instead.
        if file::extension(&self.program) == "bat" && problem.folder.to_string_lossy().starts_with(r"\\") {
            let cause = "COLMAP.bat cannot work in a network path; \
                         give the share a drive letter, or import to a local disk";
            return Err(Error::content(problem.folder, cause));
        }
        // A build with CUDA may be on a machine with another card, or with too little memory on it.
        let on_gpu = self.help.contains("with CUDA").then(|| self.find_matches(problem, true, progress));
        if let Some(Err(error)) = &on_gpu {
            remarks.note(format!("COLMAP failed on the GPU, so it used the processor ({error})"));
        }
        if !matches!(on_gpu, Some(Ok(()))) {
            self.find_matches(problem, false, progress)?;
        }
        self.map(problem, remarks, progress)
    }

    fn find_matches(&self, problem: &Problem, on_gpu: bool, progress: Progress) -> Result<(), Error> {
        let Problem { folder, names, pairs, .. } = *problem;
        let prefix = self.prefix_of("use_gpu");
        let gpu = u8::from(on_gpu);
        let extract = format!(
            "feature_extractor --image_path images --ImageReader.single_camera {} --{prefix}Extraction.use_gpu {gpu} \
             --{}Extraction.max_image_size 1600 --SiftExtraction.max_num_features 3000 {}",
            u8::from(problem.share_a_lens),
            self.prefix_of("max_image_size"),
            if problem.are_masked { "--ImageReader.mask_path masks" } else { "" },
        );
        self.run(folder, &extract, "Processed file [", steps(progress, "Finding features", names.len()))?;

        let step = steps(progress, "Matching photos", pairs.len().div_ceil(BATCH));
        for batch in pairs.chunks(BATCH) {
            file::replace(&folder.join("pairs.txt"), |out| {
                batch.iter().try_for_each(|&[a, b]| writeln!(out, "{} {}", names[a], names[b]))
            })?;
            // Matching both ways takes twice as long, and frames of a video are too alike to need it.
            let arguments = format!(
                "matches_importer --match_list_path pairs.txt --match_type pairs --{prefix}Matching.use_gpu {gpu} \
                 --SiftMatching.cross_check {}",
                u8::from(!problem.is_dense)
            );
            self.run(folder, &arguments, "\n", || {})?;
            step();
        }
        Ok(())
    }

    fn map(
        &self,
        problem: &Problem,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<Option<Reconstruction>, Error> {
        let models = problem.folder.join("models");
        let _ = file::retry_while_in_use(|| std::fs::remove_dir_all(&models));
        file::retry_while_in_use(|| std::fs::create_dir(&models)).map_err(Error::writing(&models))?;
        // A short clip has no pair as far apart as COLMAP would like to start from.
        let mut arguments = "mapper --image_path images --output_path models --Mapper.init_min_tri_angle 6 \
                             --Mapper.min_model_size 3 --Mapper.ba_global_max_num_iterations 25 \
                             --Mapper.ba_global_max_refinements 2 --Mapper.ba_local_max_num_iterations 12"
            .to_owned();
        // Each frame of a video adds little, so bundles are adjusted less often, and only until they hardly move.
        if problem.is_dense {
            arguments += &format!(
                " --Mapper.ba_global_function_tolerance 1e-5 --Mapper.ba_global_{}_ratio 1.4 \
                 --Mapper.ba_global_points_ratio 1.4 --Mapper.ba_local_function_tolerance 1e-3 \
                 --Mapper.ba_local_max_refinements 1",
                if self.help.contains("ba_global_frames_ratio") { "frames" } else { "images" }
            );
        }
        // Newer versions fail where there is no model, and older ones succeed.
        let step = steps(progress, "Posing photos", problem.names.len());
        let outcome = self.run(problem.folder, &arguments, "Registering image #", step);
        let read = |index: usize| super::read_from(|name| models.join(index.to_string()).join(name)).ok();
        let mut all: Vec<Reconstruction> = (0..).map_while(read).collect();
        all.sort_by_key(|model| model.views.len());
        let found = all.pop();
        // A false start leaves a small model, whose photos are in the large one too.
        let is_taken =
            |view: &View| found.iter().flat_map(|model| &model.views).any(|other| other.name == view.name);
        for apart in all.iter().map(|model| model.views.iter().filter(|view| !is_taken(view)).count()) {
            remarks.warnings.extend((apart > 2).then(|| {
                format!("{apart} photos overlap each other but not the rest, and are left out; add some that join them")
            }));
        }
        match outcome {
            Err(error) if found.is_none() && !error.to_string().contains("sparse model") => Err(error),
            _ => Ok(found),
        }
    }
}

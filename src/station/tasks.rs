//! The window's long work on files: importing, refining poses, ranking, and all that is exported.

use std::path::PathBuf;
use std::time::Duration;

use crate::export::{PageOptions, PageScene, SceneOptions, export_scene, film, publish};
use crate::fitting::{PoseRefinement, refine_poses};
use crate::formats::{Remarks, export_warning, file, write_mesh, write_poses};
use crate::geometry::Mesh;
use crate::lumigraph::{RankOptions, Ranking};
use crate::panels::{Notice, Task};
use crate::progress::{Job, Progress, Stage};
use crate::project::{self, ImportOptions, ImportReport, Project, Receipt};

/// The project that is open.
pub(super) struct Subject {
    pub folder: PathBuf,
    pub receipt: Receipt,
}

#[derive(Default)]
pub(super) struct Done {
    pub report: String,
    /// A project that is to be opened.
    pub made: Option<PathBuf>,
    /// What is first stored in that.
    pub poses: Option<PoseRefinement>,
    /// With the folder of the project that it is for.
    pub ranking: Option<(PathBuf, Ranking)>,
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// One at a time.
#[derive(Default)]
pub(super) struct Tasks {
    job: Option<Job<Result<Done, Failure>>>,
    is_stopping: bool,
}

impl Tasks {
    pub fn start(&mut self, task: Task, subject: Option<Subject>) -> Result<(), Notice> {
        if self.job.is_some() {
            return Err(Notice {
                text: "Another task is running. Wait for it, or stop it".into(),
                is_failure: true,
            });
        }
        self.is_stopping = false;
        self.job = Some(Job::start("Starting", move |progress| run(task, subject, progress)));
        Ok(())
    }

    pub fn stop(&mut self) {
        self.is_stopping = true;
        self.job.iter().for_each(Job::cancel);
    }

    pub fn stage(&self) -> Option<Stage> {
        let stopping = Stage { task: "Stopping".into(), ..Stage::default() };
        self.job.as_ref().map(|job| if self.is_stopping { stopping } else { job.stage() })
    }

    /// The result of the task, once it has ended.
    pub fn poll(&mut self) -> Option<Result<Done, Notice>> {
        Some(match self.job.take_if(|job| job.is_finished())?.finish() {
            Some(result) => result.map_err(|error| Notice { text: error.to_string(), is_failure: true }),
            None => Err(Notice {
                text: "Stopped. An import or a ranking goes on from there when it is started again".into(),
                is_failure: false,
            }),
        })
    }
}

/// It is waited for, so that it leaves no process running and no file half written.
impl Drop for Tasks {
    fn drop(&mut self) {
        self.job.take().into_iter().for_each(Job::stop);
    }
}

fn run(task: Task, subject: Option<Subject>, progress: Progress) -> Result<Done, Failure> {
    let saved_project = || -> Result<Project, Failure> {
        let Subject { folder, receipt } = subject.as_ref().ok_or("Open a project first")?;
        while !receipt.is_saved() {
            progress("Waiting for the last edit to be saved", 0, 0);
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(Project::open(folder)?)
    };
    let reported = |report: String| Done { report, ..Done::default() };
    let remarked =
        |first: String, remarks: &Remarks| reported([vec![first], lines_of(remarks)].concat().join("\n"));
    Ok(match task {
        Task::Import { source, photos, masks, project } => {
            let options = ImportOptions { photos, masks };
            let report = import_report(&project::import_with(&source, &project, &options, progress)?);
            Done { report, made: Some(project), ..Done::default() }
        }
        Task::Demo(folder) => {
            crate::demo::film_street(&folder, Mesh::default(), progress)?;
            Done { made: Some(folder), ..Done::default() }
        }
        Task::RefinePoses => {
            let project = saved_project()?;
            let proxy = project.photographed();
            project.scene(&proxy).checked(2)?;
            let refinement = refine_poses(&project.capture, &proxy, progress)?;
            let made = subject.map(|subject| subject.folder).filter(|_| refinement.helps());
            Done { report: refinement.to_string(), made, poses: Some(refinement), ranking: None }
        }
        Task::Rank => {
            let ranking = saved_project()?.rank(&RankOptions::default(), progress)?;
            let percent = 100.0 * ranking.suggested_share();
            let report = format!(
                "The photos are ranked. The keys , and . keep less and more of them; a good cut is at {percent:.0}%"
            );
            Done { report, ranking: subject.map(|subject| (subject.folder, ranking)), ..Done::default() }
        }
        Task::Bake(path) => {
            let mut remarks = Remarks::default();
            let side = SceneOptions::default().texture_side;
            let (mesh, texture) = saved_project()?.bake_remarking(&path, side, &mut remarks, progress)?;
            let [width, height] = texture.size.to_array();
            let faces = mesh.faces.len();
            remarked(
                format!("Wrote {}: {faces} faces, and a texture of {width}×{height}", path.display()),
                &remarks,
            )
        }
        Task::ExportScene { output, with_photos } => {
            let folder = output.with_file_name(format!("{}-photos", file::stem(&file::own_name(&output))));
            let options = SceneOptions { photos: with_photos.then_some(folder), ..SceneOptions::default() };
            let report = export_scene(&saved_project()?, &output, &options, progress)?;
            remarked(report.to_string(), &report.remarks)
        }
        Task::Film { output, path_name, options } => {
            let project = saved_project()?;
            let frames = film(&project, &path_name, &output, options, progress)?;
            let mut remarks = Remarks::default();
            remarks.warnings.extend(project.path_warning(&path_name, Some(options.size)));
            remarked(format!("Wrote {}: {frames} frames", output.display()), &remarks)
        }
        Task::Publish { output, title, most_bytes } => {
            let options = PageOptions { title, most_bytes, ..PageOptions::default() };
            let report = publish(&[PageScene::new(&saved_project()?)], &output, &options, progress)?;
            remarked(report.to_string(), &report.remarks)
        }
        Task::ExportMesh(path) => {
            let mesh = saved_project()?.proxy;
            write_mesh(&path, &mesh)?;
            reported(format!(
                "Wrote {}: {} vertices, {} faces",
                path.display(),
                mesh.vertices.len(),
                mesh.faces.len()
            ))
        }
        Task::ExportCameras(path) => {
            let capture = saved_project()?.capture;
            write_poses(&path, &capture.views, &capture.points, &capture.photo_folder)?;
            reported(format!(
                "Wrote {}: {} views, {} points\n{}",
                path.display(),
                capture.views.len(),
                capture.points.len(),
                export_warning(&path, &capture.views).unwrap_or_default()
            ))
        }
    })
}

fn import_report(
    ImportReport { project, skipped, video_frames, images_from, remarks, .. }: &ImportReport,
) -> String {
    let views = project.capture.views.len();
    let mut lines = vec![format!(
        "Imported {views} photos from {}, with {} points and {} stereo pairs.",
        images_from.display(),
        project.capture.points.len(),
        project.pairs.len()
    )];
    if let Some(frames) = video_frames.filter(|&frames| frames > views + skipped.len()) {
        lines.push(format!(
            "The rest of the video's {frames} frames are blurred, or too like their neighbours to be needed."
        ));
    }
    lines.extend(lines_of(remarks));
    lines.extend(skipped.iter().map(|photo| format!("Skipped {}: {}", photo.name, photo.reason)));
    lines.join("\n")
}

fn lines_of(remarks: &Remarks) -> Vec<String> {
    let warnings = remarks.warnings.iter().map(|warning| format!("Warning: {warning}"));
    warnings.chain(remarks.notes.iter().map(|note| format!("Note: {note}"))).collect()
}

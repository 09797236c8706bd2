//! Keeping the detail up to date in the background, while the modeler works on.

use std::time::{Duration, Instant};

use crate::capture::Capture;
use crate::editor::{Activity, Editor};
use crate::fitting::detail::Fitted;
use crate::lumigraph::{Error, Scene};
use crate::progress::{Job, Progress};
use crate::project::detail::{fit_detail, is_current};
use crate::project::{DetailReport, Project};

/// How long the modeler must have paused. One edit is often followed by the next.
const PAUSE: Duration = Duration::from_millis(1500);

pub(super) struct Refit {
    /// It gives nothing if the detail was up to date.
    job: Option<Job<Result<Option<Fitted>, Error>>>,
    /// What the modeler had done when this last looked.
    seen: Activity,
    /// When the next fit may begin, if one is needed.
    due: Option<Instant>,
    /// Whether that must keep nothing of the present detail.
    is_afresh: bool,
}

impl Refit {
    /// The project may have been left with a stale detail.
    pub fn new() -> Self {
        Self { job: None, seen: Activity::default(), due: Some(Instant::now() + PAUSE), is_afresh: false }
    }

    pub fn begin_afresh(&mut self) {
        self.is_afresh = true;
        self.restart(Duration::ZERO);
    }

    fn restart(&mut self, delay: Duration) {
        self.job.iter().for_each(Job::cancel);
        self.due = Some(Instant::now() + delay);
    }

    /// Does what is due, and says whether the editor has a new detail. `project` is as it was opened.
    pub fn advance(&mut self, editor: &mut Editor, project: &Project) -> bool {
        let activity = editor.activity();
        if activity != self.seen {
            self.is_afresh |= activity.builds != self.seen.builds;
            self.seen = activity;
            self.restart(PAUSE);
        }
        // A job that was cancelled too late has replaced the stored detail, so its result is taken all the same.
        match self.job.take_if(|job| job.is_finished()).and_then(Job::finish) {
            Some(Ok(Some(fitted))) => {
                if self.is_afresh && self.due.is_none() {
                    self.is_afresh = false;
                    let remarks = DetailReport::of(&fitted).remarks();
                    editor.say(&[vec!["Fitted the detail".into()], remarks].concat().join("; "));
                }
                editor.set_detail(fitted.detail);
                return true;
            }
            Some(Err(error)) => {
                self.is_afresh = false;
                editor.refuse(&format!("The detail is not fitted: {error}"));
            }
            Some(Ok(None)) | None => {}
        }
        let is_idle = self.job.is_none() && !editor.is_busy() && editor.job_stage().is_none();
        if self.due.take_if(|due| is_idle && *due <= Instant::now()).is_some() {
            self.start(editor, project);
        }
        false
    }

    fn start(&mut self, editor: &Editor, project: &Project) {
        let is_followed = editor.capture().detail.is_some() && !project.is_packed();
        if !is_followed && !self.is_afresh {
            return;
        }
        let capture = editor.shared_capture();
        let proxy = editor.proxy().figures().share_of(editor.proxy().mesh(), false);
        let settings = project.lumigraph.clone();
        let folder = project.on_disk().map(ToOwned::to_owned);
        let is_afresh = self.is_afresh;
        let work = move |progress: Progress| {
            let mut capture = Capture::clone(&capture);
            capture.detail.take_if(|_| is_afresh);
            if !is_afresh && (proxy.faces.is_empty() || is_current(&capture, &proxy)?) {
                return Ok(None);
            }
            fit_detail(Scene { capture: &capture, proxy: &proxy, settings: &settings }, &folder?, progress)
                .map(Some)
        };
        self.job = Some(Job::start_in_background("", work));
    }

    pub fn status(&self) -> Option<String> {
        let stage = self.job.as_ref().map(Job::stage).filter(|stage| stage.total > 0)?;
        Some(format!("{}, in the background: {}%", stage.task, 100 * stage.done / stage.total))
    }
}

/// It is waited for, so that nothing writes to a project that is closed. The next fit goes on from there.
impl Drop for Refit {
    fn drop(&mut self) {
        self.job.take().into_iter().for_each(Job::stop);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::{Command, Hands};
    use crate::testing::FilmedWall;

    /// Does what is due without the pause, and says whether a new detail came.
    fn settle(refit: &mut Refit, editor: &mut Editor, project: &Project) -> bool {
        let mut has_come = refit.advance(editor, project);
        while refit.due.is_some() || refit.job.is_some() {
            refit.due = refit.due.map(|_| Instant::now());
            has_come |= refit.advance(editor, project);
            std::thread::sleep(Duration::from_millis(5));
        }
        has_come
    }

    fn run(editor: &mut Editor, commands: Vec<Command>) {
        editor.update(&Hands { commands, ..Hands::default() });
    }

    #[test]
    fn an_edit_is_followed_by_a_refit_and_nothing_else_is() {
        let wall = FilmedWall::new(6);
        let project = wall.with_detail();
        let mut editor = project.editor();
        let mut refit = Refit::new();
        let is_up_to_date = |editor: &Editor| is_current(editor.capture(), editor.proxy().mesh()).unwrap();
        assert!(!settle(&mut refit, &mut editor, &project));

        run(&mut editor, vec![Command::SelectAll, Command::Split]);
        assert!(!is_up_to_date(&editor));
        assert!(settle(&mut refit, &mut editor, &project) && is_up_to_date(&editor));
        run(&mut editor, vec![Command::Undo]);
        assert!(settle(&mut refit, &mut editor, &project) && is_up_to_date(&editor));
    }

    #[test]
    fn a_project_with_no_detail_gets_one_only_when_asked() {
        let wall = FilmedWall::new(6);
        let project = Project::of(wall.capture.clone(), wall.proxy.clone());
        let mut editor = project.editor();
        let mut refit = Refit::new();
        run(&mut editor, vec![Command::SelectAll, Command::Split]);
        assert!(!settle(&mut refit, &mut editor, &project));
        refit.begin_afresh();
        assert!(
            settle(&mut refit, &mut editor, &project) && editor.message().starts_with("Fitted the detail")
        );
    }
}

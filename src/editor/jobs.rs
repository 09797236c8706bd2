//! Edits that take long. They are worked out on other threads, so that the picture never stands still.

use std::path::PathBuf;

use glam::DVec3;

use super::{Buttons, Command, Editor, Hands, Outcome, SelectMode, Selection};
use crate::capture::Capture;
use crate::fitting;
use crate::formats::read_mesh;
use crate::geometry::Plane;
use crate::impossible::Illumination;
use crate::progress::{Job, Progress, Stage};
use crate::proxy::{History, Hit, Proxy, Refusal};

/// Makes the edit that a job has worked out.
pub(super) struct Conclusion(Box<dyn FnOnce(&mut Editor) -> Outcome + Send>);

impl std::fmt::Debug for Conclusion {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Conclusion")
    }
}

/// What a job works from.
struct Inputs<'a> {
    capture: &'a Capture,
    proxy: &'a Proxy,
    selection: &'a Selection,
    eye: DVec3,
    progress: Progress<'a>,
}

impl Editor {
    /// No edit is made while `work` runs, so its result still fits when `conclude` gets it.
    fn begin_job<T: Send + 'static>(
        &mut self,
        task: &str,
        work: impl FnOnce(Inputs) -> Result<T, Refusal> + Send + 'static,
        conclude: impl FnOnce(&mut Editor, T) -> Outcome + Send + 'static,
    ) -> Outcome {
        let capture = self.shared_capture();
        let proxy = Proxy::with_history(self.proxy.snapshot(), History::default());
        let selection = self.selection.clone();
        let eye = self.sight_origin();
        self.job = Some(Job::start(task, move |progress| {
            let result =
                work(Inputs { capture: &capture, proxy: &proxy, selection: &selection, eye, progress });
            Conclusion(Box::new(|editor| conclude(editor, result?)))
        }));
        Ok(format!("{task}… Esc stops it"))
    }

    fn needs_photos(&self) -> Result<(), Refusal> {
        self.capture().has_photos().then_some(()).ok_or("That needs photos, and this project has none".into())
    }

    pub(super) fn begin_refining(&mut self) -> Outcome {
        let work = |Inputs { capture, proxy, selection, progress, .. }: Inputs| {
            let mesh = proxy.figures().unpainted(proxy.mesh());
            let mut vertices =
                if selection.vertices.is_empty() { mesh.faces.as_flattened() } else { &selection.vertices }
                    .to_vec();
            vertices.sort_unstable();
            vertices.dedup();
            let places = fitting::refine(capture, &mesh, &vertices, progress)
                .map_err(|error| format!("Not refined: {error}"))?;
            Ok(vertices.into_iter().zip(places).collect())
        };
        self.begin_job("Refining", work, |editor, places| {
            editor.proxy.move_vertices(places);
            Ok("Refined".into())
        })
    }

    pub(super) fn begin_fitting(&mut self) -> Outcome {
        self.needs_photos()?;
        self.selected_faces()?;
        let work = |Inputs { capture, proxy, selection, eye, progress }: Inputs| {
            let shape = proxy.mesh().with_faces(|face| selection.faces.binary_search(&(face as u32)).is_ok());
            fitting::fit_shape(capture, &shape, eye, progress).map_err(|error| format!("Not fitted: {error}"))
        };
        self.begin_job("Fitting", work, |editor, fit| {
            let middle = editor.helper().map_or(DVec3::ZERO, |helper| helper.centre);
            editor.proxy.move_each(&editor.selection.vertices, |place| fit.motion.transform_point3(place));
            let travel = editor.length_text(middle.distance(fit.motion.transform_point3(middle)));
            Ok(format!("Fitted {}; it moved by {travel}", fit.account))
        })
    }

    pub(super) fn begin_finding_plane(&mut self, guess: Plane) -> Outcome {
        let work = move |Inputs { capture, eye, progress, .. }: Inputs| {
            Ok(fitting::plane_at(capture, guess, eye, progress))
        };
        self.begin_job("Measuring the wall", work, move |editor, plane| match plane {
            Ok(plane) => editor.set_measured_work_plane(plane),
            Err(_) => {
                Ok(editor.set_work_plane(guess)?
                    + ", but only roughly: the photos could not be matched there")
            }
        })
    }

    pub(super) fn begin_replacing_wall(&mut self, hit: Hit) -> Outcome {
        self.needs_photos()?;
        let work = move |Inputs { capture, proxy, eye, progress, .. }: Inputs| {
            fitting::wall_at(capture, proxy, hit, eye, progress).map_err(|error| format!("No wall: {error}"))
        };
        self.begin_job("Finding the wall", work, |editor, wall| {
            let faces = editor.proxy.replace_with_plane(&wall.faces, wall.plane);
            editor.proxy.name_part(faces.clone(), &editor.proxy.unused_name("wall"));
            editor.mode = SelectMode::Faces;
            editor.select_faces(&faces);
            let plane = editor.set_work_plane(wall.plane)?;
            Ok(format!("Replaced {} faces with one flat polygon. {plane}", wall.faces.len()))
        })
    }

    pub(super) fn begin_simplifying(&mut self) -> Outcome {
        let before = self.selected_faces()?.len();
        let work = |Inputs { proxy, selection, .. }: Inputs| {
            Ok(fitting::simplify_faces(proxy.mesh(), &selection.faces))
        };
        self.begin_job("Simplifying", work, move |editor, simplified| {
            editor.proxy.move_vertices(simplified.places);
            let faces = editor.proxy.patch(simplified.patch);
            editor.select_faces(&faces);
            match faces.len() {
                after if after == before || after == 0 => Err("Those faces are as few as they can be".into()),
                after => Ok(format!("Simplified {before} faces to {after}")),
            }
        })
    }

    pub(super) fn begin_building(&mut self, faces: usize) -> Outcome {
        self.needs_photos()?;
        let work = move |Inputs { capture, progress, .. }: Inputs| {
            fitting::build(capture, faces, progress).map_err(|error| format!("No proxy: {error}"))
        };
        self.begin_job("Building a proxy", work, |editor, mesh| {
            let faces = mesh.faces.len();
            editor.selection = Selection::default();
            editor.proxy.replace_photographed(mesh);
            editor.activity.builds += 1;
            Ok(format!("Built a proxy of {faces} faces"))
        })
    }

    pub(super) fn begin_appending(&mut self, path: PathBuf) -> Outcome {
        let work = move |_: Inputs| read_mesh(&path).map_err(|error| format!("Not appended: {error}"));
        self.begin_job("Reading the mesh", work, |editor, mut mesh| {
            let factor = editor.proxy.scale().factor;
            mesh.vertices.iter_mut().for_each(|vertex| *vertex /= factor);
            let added = editor.proxy.append(&mesh);
            editor.select_vertices(added);
            Ok(format!("Appended {} faces, in the project's stored coordinates", mesh.faces.len()))
        })
    }

    pub(super) fn begin_orienting(&mut self) -> Outcome {
        self.needs_photos()?;
        let work = |Inputs { capture, proxy, .. }: Inputs| {
            fitting::find_floor_and_wall(capture, proxy).map_err(|error| format!("Not oriented: {error}"))
        };
        self.begin_job("Finding the floor", work, |editor, found| {
            editor.proxy.set_frame(found.frame);
            Ok(found.to_string())
        })
    }

    pub(super) fn begin_matching_light(&mut self, toward_sun: Option<DVec3>) -> Outcome {
        self.needs_photos()?;
        let work = move |Inputs { capture, proxy, eye, progress, .. }: Inputs| {
            let fit = || fitting::build(capture, fitting::DEFAULT_FACES, progress).ok();
            Illumination::measure(capture, proxy, eye, toward_sun, fit, progress)
                .map_err(|cause| format!("The light is as it was: {cause}"))
        };
        self.begin_job("Measuring the light", work, |editor, light| {
            editor.proxy.set_figures(light.lighting(editor.proxy.figures()));
            Ok(light.to_string())
        })
    }

    pub(super) fn stop_job(&mut self) {
        if self.job.take().is_some() {
            self.say("Stopped; nothing has changed");
        }
    }

    /// How far the long edit in progress is.
    pub(crate) fn job_stage(&self) -> Option<Stage> {
        self.job.as_ref().map(Job::stage)
    }

    /// What of some hands can act without waiting for the job in progress.
    pub(crate) fn without_waiting(&self, hands: Hands) -> Hands {
        if self.job.is_none() || self.has_news() {
            return hands;
        }
        let commands = hands.commands.into_iter().filter_map(|command| match command {
            Command::Cancel | Command::StopRefining => Some(Command::StopRefining),
            Command::Browse(_) | Command::GoTo(_) | Command::View(_) => Some(command),
            _ => None,
        });
        let buttons = Buttons { right: hands.buttons.right, ..Buttons::default() };
        Hands { pinch: false, buttons, commands: commands.collect(), ..hands }
    }

    /// Whether a job has ended, and waits for the next update.
    pub(crate) fn has_news(&self) -> bool {
        self.job.as_ref().is_some_and(Job::is_finished)
    }

    /// Waits for the job in progress. The next edit does so, which makes a replay end as the recording did.
    pub(super) fn finish_job(&mut self) {
        if let Some(Conclusion(conclude)) = self.job.take().and_then(Job::finish) {
            self.attempt(conclude);
        }
    }
}

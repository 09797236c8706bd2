//! Refining the proxy on a thread of its own, so that the picture never stands still.

use std::thread::{self, JoinHandle};

use glam::DVec3;

use super::{Buttons, Command, Editor, Hands};
use crate::fitting;

#[derive(Debug)]
pub(super) struct Refining {
    vertices: Vec<u32>,
    thread: JoinHandle<Result<Vec<DVec3>, fitting::Error>>,
}

impl Editor {
    pub(super) fn begin_refining(&mut self) {
        let capture = self.photo_cache.capture.clone();
        let mesh = self.proxy.figures().unpainted(self.proxy.mesh());
        let mut vertices = if self.selection.is_empty() {
            mesh.faces.as_flattened().to_vec()
        } else {
            self.selection.clone()
        };
        vertices.sort_unstable();
        vertices.dedup();
        let moving = vertices.clone();
        self.refining = Some(Refining {
            vertices,
            thread: thread::spawn(move || fitting::refine(&capture, &mesh, &moving, &|_, _, _| {})),
        });
        self.say("Refining… Esc stops it");
    }

    /// Leaves the thread to end unheard.
    pub(super) fn stop_refining(&mut self) {
        if self.refining.take().is_some() {
            self.say("Not refined");
        }
    }

    /// What of some hands can act without waiting for the refinement in progress.
    pub(crate) fn without_waiting(&self, hands: Hands) -> Hands {
        if self.refining.is_none() || self.has_news() {
            return hands;
        }
        let commands = hands.commands.into_iter().filter_map(|command| match command {
            Command::Cancel => Some(Command::StopRefining),
            Command::Browse(_) | Command::GoTo(_) | Command::View(_) => Some(command),
            _ => None,
        });
        let buttons = Buttons { right: hands.buttons.right, ..Buttons::default() };
        Hands { pinch: false, buttons, commands: commands.collect(), ..hands }
    }

    /// Whether a refinement has ended, and waits for the next update.
    pub(crate) fn has_news(&self) -> bool {
        self.refining.as_ref().is_some_and(|refining| refining.thread.is_finished())
    }

    /// Waits for the refinement in progress. The next edit does so, which makes a replay end as the recording did.
    pub(super) fn finish_refining(&mut self) {
        let Some(Refining { vertices, thread }) = self.refining.take() else { return };
        match thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Ok(places) => {
                self.proxy.move_vertices(vertices.into_iter().zip(places).collect());
                self.finish("Refined", "The photos agree on it already");
            }
            Err(error) => self.say(&format!("Not refined: {error}")),
        }
    }
}

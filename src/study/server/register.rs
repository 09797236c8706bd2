//! The participants of a study that is being served, each with their log and their place in it.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::formats;
use crate::study::Error;
use crate::study::definition::{STIMULI, Study};
use crate::study::log::{self, Entry, Log, Response, Start, Timing};
use crate::study::session::Session;
use crate::study::stimulus;

const MOST_PARTICIPANTS: u32 = 5000;

pub(super) struct Participant {
    pub log: Log,
    pub session: Session,
}

pub(super) struct Register {
    pub study: Arc<Study>,
    pub stimuli: PathBuf,
    answers: PathBuf,
    is_simulated: bool,
    roll: Mutex<Roll>,
    /// Held so that no second server deals out the same numbers.
    _lock: File,
}

#[derive(Default)]
struct Roll {
    by_token: HashMap<String, Arc<Mutex<Participant>>>,
    next_number: u32,
}

/// A request that panicked has changed nothing but by whole steps, so its lock is as good as any.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Participant {
    /// Goes through the logged answers again, to the trial at which they stopped.
    fn resumed(study: &Arc<Study>, log: Log) -> Result<Self, formats::Error> {
        let mut session = Session::new(study.clone(), log.start.participant);
        if log.responses.last().is_some_and(|response| response.is_last) {
            session.current = None;
            session.answered = log.responses.len();
            return Ok(Self { log, session });
        }
        for response in &log.responses {
            if session.current.as_ref() != Some(&response.trial) {
                let cause = "the study's trials or seed have changed since this participant began. Undo that, or \
                             move this log out of its folder";
                return Err(formats::Error::content(&log.path, cause));
            }
            session.answer(response.choice);
        }
        Ok(Self { log, session })
    }

    /// Moves on only once the answer is on the disk.
    pub fn answer(&mut self, choice: usize, timing: Timing) -> Result<(), formats::Error> {
        let Some(trial) = self.session.current.clone() else { return Ok(()) };
        let mut session = self.session.clone();
        session.answer(choice);
        let is_last = session.current.is_none();
        self.log.append(Entry::Response(Response { trial, choice, timing, is_last }.into()))?;
        self.session = session;
        Ok(())
    }
}

impl Register {
    /// A simulation starts afresh, and people's answers are taken up.
    pub fn open(folder: &Path, is_simulated: bool) -> Result<Self, Error> {
        let study = Arc::new(Study::read(folder)?);
        let stimuli = folder.join(STIMULI);
        // A stimulus that cannot be read is met now, and not by a participant.
        let names: Vec<&String> = study.blocks.iter().flat_map(|block| block.stimuli()).collect();
        names.par_iter().try_for_each(|name| stimulus::pixels_of(&stimuli.join(name)).map(drop))?;

        let answers = log::folder_of(folder, is_simulated);
        let lock = std::fs::create_dir_all(&answers).and_then(|()| File::create(answers.join(".lock")));
        let lock = lock.map_err(formats::Error::writing(&answers))?;
        if lock.try_lock().is_err() {
            return Err(Error::Refused(format!("{} is being served already", folder.display())));
        }
        let mut roll = Roll::default();
        for log in Log::read_all(&answers)? {
            if is_simulated && log.start.is_simulated {
                std::fs::remove_file(&log.path).map_err(formats::Error::writing(&log.path))?;
            } else {
                roll.next_number = log.start.participant.saturating_add(1);
                roll.by_token
                    .insert(log.start.token.clone(), Mutex::new(Participant::resumed(&study, log)?).into());
            }
        }
        Ok(Self { study, stimuli, answers, is_simulated, roll: roll.into(), _lock: lock })
    }

    pub fn count(&self) -> usize {
        locked(&self.roll).by_token.len()
    }

    pub fn find(&self, token: &str) -> Option<Arc<Mutex<Participant>>> {
        locked(&self.roll).by_token.get(token).cloned()
    }

    /// Nothing if the study is full.
    pub fn enrol(&self) -> Result<Option<Start>, formats::Error> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|cause| formats::Error::content(&self.answers, cause))?;
        let mut roll = locked(&self.roll);
        let participant = roll.next_number;
        if participant >= MOST_PARTICIPANTS {
            return Ok(None);
        }
        let start = Start {
            participant,
            seed: self.study.seed,
            group: self.study.group_of(participant).into(),
            is_simulated: self.is_simulated,
            token: format!("{:032x}", u128::from_le_bytes(secret)),
        };
        let log = Log::begin(&self.answers, start.clone())?;
        let session = Session::new(self.study.clone(), participant);
        roll.by_token.insert(start.token.clone(), Mutex::new(Participant { log, session }).into());
        roll.next_number += 1;
        Ok(Some(start))
    }
}

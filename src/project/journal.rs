//! The proxy's history on disk: one event a line, only ever appended to.
//!
//! A small file that is replaced together with `proxy.obj` says how much of the journal counts, and which mesh it
//! leads to. So a kill leaves the two in step, and a mesh that another program has changed has no history.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, Write};

use serde::{Deserialize, Serialize};

use super::{Folder, PROXY};
use crate::formats::{self, file};
use crate::proxy::{Event, History};

pub(super) const EVENTS: &str = "history/events.jsonl";
pub(super) const HEAD: &str = "history/head.toml";
/// A journal that is longer than twice this is cut down to it, from the old end.
const KEPT_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Head {
    bytes: u64,
    proxy_crc32: u32,
}

impl Head {
    pub fn read(folder: &Folder) -> Result<Self, formats::Error> {
        let proxy_crc32 = file::parse(&folder.locate(PROXY), |obj| Ok(crc32fast::hash(obj)))?;
        let length = folder.locate(EVENTS).metadata().map_or(0, |about| about.len());
        let stored = file::parse_toml::<Self>(&folder.locate(HEAD)).ok();
        Ok(stored
            .filter(|head| head.proxy_crc32 == proxy_crc32 && head.bytes <= length)
            .unwrap_or(Self { bytes: 0, proxy_crc32 }))
    }

    pub fn is_blank(&self) -> bool {
        self.bytes == 0
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(toml::to_string(self).map_err(io::Error::other)?.as_bytes())
    }

    /// Writes events, which count once the returned head is written with `obj`.
    pub fn append(&self, folder: &Folder, events: &[Event], obj: &[u8]) -> Result<Self, formats::Error> {
        let path = folder.locate(EVENTS);
        let append = || {
            let mut lines = Vec::new();
            for event in events {
                serde_json::to_writer(&mut lines, event)?;
                lines.push(b'\n');
            }
            std::fs::create_dir_all(path.with_file_name(""))?;
            let mut journal = File::options().create(true).write(true).truncate(false).open(&path)?;
            journal.set_len(self.bytes)?;
            journal.seek(io::SeekFrom::End(0))?;
            journal.write_all(&lines)?;
            journal.sync_data()?;
            Ok(Self { bytes: self.bytes + lines.len() as u64, proxy_crc32: crc32fast::hash(obj) })
        };
        append().map_err(formats::Error::writing(&path))
    }

    /// The history, back to the newest line that cannot be read.
    pub fn history(&mut self, folder: &Folder) -> Result<History, formats::Error> {
        let path = folder.locate(EVENTS);
        let mut lines = Vec::new();
        let mut history = History::default();
        let start = if self.bytes > 2 * KEPT_BYTES { self.bytes - KEPT_BYTES } else { 0 };
        if self.bytes > 0 {
            let mut read = || {
                let mut journal = File::open(&path)?;
                journal.seek(io::SeekFrom::Start(start))?;
                journal.take(self.bytes - start).read_to_end(&mut lines)
            };
            read().map_err(formats::Error::reading(&path))?;
        }
        if start > 0 {
            let shorter = Self { bytes: KEPT_BYTES, ..*self };
            folder.write(&[(EVENTS, &|out| out.write_all(&lines)), (HEAD, &|out| shorter.write(out))])?;
            *self = shorter;
        }
        for line in BufRead::split(&lines[..], b'\n').map_while(Result::ok) {
            match serde_json::from_slice(&line) {
                Ok(event) => history.note(event),
                Err(_) => history = History::default(),
            }
        }
        Ok(history)
    }
}

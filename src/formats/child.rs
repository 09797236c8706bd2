//! A process that ends with the work that started it, even if this program is killed.

use std::io;
use std::process::{Child, Command};

pub(crate) struct Supervised {
    pub child: Child,
    /// Ends the child, and all that it has started, when it is dropped or when this process dies.
    guard: Option<Guard>,
}

impl Supervised {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut this = Self { child: command.spawn()?, guard: None };
        this.guard = Some(Guard::of(&this.child)?);
        Ok(this)
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.guard = None;
        let _ = self.child.wait();
    }
}

/// A shell that waits for the end of a pipe, which the system closes however this process ends.
#[cfg(unix)]
struct Guard(Child);

#[cfg(unix)]
impl Guard {
    fn of(child: &Child) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"read -r line; kill -s KILL -- "-$1""#, "sh", &child.id().to_string()]);
        // In a group of its own, it outlives the Ctrl-C that ends this process.
        shell
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }
}

#[cfg(unix)]
impl Drop for Guard {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}

/// Windows closes a job's handle however this process ends.
#[cfg(windows)]
struct Guard {
    _job: win32job::Job,
}

#[cfg(windows)]
impl Guard {
    fn of(child: &Child) -> io::Result<Self> {
        use std::os::windows::io::AsRawHandle;
        let job = win32job::Job::create_with_limit_info(
            win32job::ExtendedLimitInfo::new().limit_kill_on_job_close(),
        )?;
        // A child that has ended already is refused, and needs no guard.
        let _ = job.assign_process(child.as_raw_handle() as isize);
        Ok(Self { _job: job })
    }
}

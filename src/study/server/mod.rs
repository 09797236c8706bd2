//! Running a study in browsers.

mod register;
mod routes;
mod screen;

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use register::Register;

use super::Error;

/// So many stimuli are decoded at once, which bounds the memory that they take.
const WORKERS: usize = 8;

/// A study that is ready for participants.
pub struct Server {
    register: Arc<Register>,
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Checks a study and all its stimuli, takes up the answers that it has, and listens. Port 0 is any free one.
    pub fn bind(study: &Path, address: SocketAddr) -> Result<Self, Error> {
        Self::new(study, address, false)
    }

    pub(super) fn new(study: &Path, address: SocketAddr, is_simulated: bool) -> Result<Self, Error> {
        let register = Register::open(study, is_simulated)?.into();
        let listener = TcpListener::bind(address).map_err(|cause| {
            Error::Refused(format!("cannot listen at {address}: {cause}; try another port"))
        })?;
        Ok(Self { register, address: listener.local_addr().map_err(Error::Serve)?, listener })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// How many have joined so far.
    pub fn participants(&self) -> usize {
        self.register.count()
    }

    /// Answers requests until `should_stop`, which is asked ten times a second.
    pub fn run(self, should_stop: impl Fn() -> bool) -> Result<(), Error> {
        let router = routes::router(self.register, self.address.ip().is_loopback());
        let serve = async {
            self.listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let stopped = async {
                while !should_stop() {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            };
            tokio::select! {
                served = axum::serve(listener, router).into_future() => served,
                () = stopped => Ok(()),
            }
        };
        let runtime =
            tokio::runtime::Builder::new_current_thread().max_blocking_threads(WORKERS).enable_all().build();
        runtime.and_then(|runtime| runtime.block_on(serve)).map_err(Error::Serve)
    }
}

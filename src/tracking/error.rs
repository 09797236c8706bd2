use std::io;

use super::Address;

/// Why motion capture could not be read or served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    File(#[from] crate::formats::Error),
    #[error("`{text}` is not a tracking address: {cause}")]
    BadAddress { text: String, cause: String },
    #[error("{0}: the port is busy; close the program that uses it, or choose another port")]
    PortBusy(Address),
    #[error("{address}: {cause}")]
    Network { address: Address, cause: io::Error },
    #[error("{address}: {cause}")]
    Server { address: Address, cause: String },
    #[error("no rigid body was found: {0}")]
    NothingRigid(String),
    #[error("cannot serve this as {address}: {cause}")]
    Unservable { address: Address, cause: String },
    #[error("the calibration was made for another definition of {body}: {cause}; calibrate again")]
    OtherLayout { body: String, cause: String },
    #[error("{0}")]
    BadRequest(String),
    #[error("cannot start a thread for tracking: {0}")]
    Thread(io::Error),
}

impl Error {
    pub(super) fn network(address: &Address) -> impl FnOnce(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::AddrInUse => Self::PortBusy(address.clone()),
            _ => Self::Network { address: address.clone(), cause },
        }
    }
}

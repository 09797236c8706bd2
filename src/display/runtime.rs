//! Finding an OpenXR runtime and its headset, and following its session through every state.

use openxr as xr;
use winit::window::Window;

use super::Error;
use crate::gpu::{self, Gpu};

pub(super) const STEREO: xr::ViewConfigurationType = xr::ViewConfigurationType::PRIMARY_STEREO;
const ROOM: xr::ReferenceSpaceType = xr::ReferenceSpaceType::LOCAL;

impl From<xr::sys::Result> for Error {
    fn from(result: xr::sys::Result) -> Self {
        gpu::Error::from(result).into()
    }
}

fn connect() -> Result<(xr::Instance, xr::SystemId), Error> {
    let loader = gpu::xr::loader().ok_or(Error::NoLoader)?;
    let offered = loader.enumerate_extensions().map_err(|_| Error::NoRuntime)?;
    let mut wanted = xr::ExtensionSet::default();
    wanted.khr_vulkan_enable2 = true;
    wanted.khr_composition_layer_depth = offered.khr_composition_layer_depth;
    wanted.ext_hand_tracking = offered.ext_hand_tracking;
    let application = xr::ApplicationInfo {
        application_name: "Vergence",
        api_version: xr::Version::new(1, 0, 0),
        ..Default::default()
    };
    let instance = loader.create_instance(&application, &wanted, &[], &()).map_err(|_| Error::NoRuntime)?;
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    gpu::xr::keep_steamvr_loaded(&instance);
    let system = instance.system(xr::FormFactor::HEAD_MOUNTED_DISPLAY).map_err(|_| Error::NoHeadset)?;
    Ok((instance, system))
}

/// The names of the OpenXR runtime and of its headset.
pub fn find_headset() -> Result<String, Error> {
    let (instance, system) = connect()?;
    Ok(format!(
        "{}: {}",
        instance.properties()?.runtime_name,
        instance.system_properties(system)?.system_name
    ))
}

pub(crate) struct Runtime {
    /// The room: y is up, and the origin is near the head, whether the modeler sits or stands.
    pub room: xr::Space,
    pub(super) waiter: xr::FrameWaiter,
    pub(super) stream: xr::FrameStream<xr::Vulkan>,
    pub session: gpu::xr::Session,
    pub(super) system: xr::SystemId,
    pub(super) gpu: Gpu,
    state: xr::SessionState,
    is_running: bool,
    /// When the runtime's own recentring takes effect.
    pub(super) recentres_at: Option<xr::Time>,
}

impl Runtime {
    pub(super) fn start(mirror: Option<&Window>) -> Result<Self, Error> {
        let (instance, system) = connect()?;
        let gpu = gpu::xr::device(&instance, system, mirror)?;
        let (session, waiter, stream) = gpu::xr::session(&instance, system, &gpu)?;
        let room = session.create_reference_space(ROOM, xr::Posef::IDENTITY)?;
        Ok(Self {
            room,
            waiter,
            stream,
            session,
            system,
            gpu,
            state: xr::SessionState::IDLE,
            is_running: false,
            recentres_at: None,
        })
    }

    /// Acts on the runtime's events, and says whether it wants frames.
    pub(super) fn poll(&mut self) -> Result<bool, Error> {
        let mut buffer = xr::EventDataBuffer::new();
        while let Some(event) = self.session.instance().poll_event(&mut buffer)? {
            match event {
                xr::Event::SessionStateChanged(change) => {
                    self.state = change.state();
                    match self.state {
                        xr::SessionState::READY => {
                            self.is_running = self.session.begin(STEREO).map(|_| true)?
                        }
                        xr::SessionState::STOPPING => self.is_running = self.session.end().map(|_| false)?,
                        xr::SessionState::LOSS_PENDING => {
                            return Err(xr::sys::Result::ERROR_SESSION_LOST.into());
                        }
                        _ => {}
                    }
                }
                xr::Event::InstanceLossPending(_) => return Err(xr::sys::Result::ERROR_INSTANCE_LOST.into()),
                xr::Event::ReferenceSpaceChangePending(change) if change.reference_space_type() == ROOM => {
                    self.recentres_at = Some(change.change_time())
                }
                _ => {}
            }
        }
        Ok(self.is_running)
    }

    /// Whether the hands are ours, and not a system menu's.
    pub fn has_focus(&self) -> bool {
        self.state == xr::SessionState::FOCUSED
    }

    pub fn has_ended(&self) -> bool {
        self.state == xr::SessionState::EXITING
    }

    /// Asks the runtime to wind the session down, and says whether that will take more frames.
    pub fn leave(&self) -> bool {
        self.is_running && self.session.request_exit().is_ok()
    }
}

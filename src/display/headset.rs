//! Frames in a headset, as a picture that hangs in the room or as a view that fills it.
//!
//! Both go to the runtime as one projection layer. Some runtimes show a quad layer to both eyes, whichever it is for.

use std::time::Duration;

use glam::{DVec2, UVec2};
use openxr as xr;
use winit::event::WindowEvent;

use super::dynamic_resolution::DynamicResolution;
use super::head::{Head, camera};
use super::mirror::{Mirror, ThreadedWindow};
use super::runtime::STEREO;
use super::{Error, Runtime};
use crate::geometry::Camera;
use crate::gpu::xr::{Chain, with_depth};
use crate::gpu::{self, Commands, Format, Image};
use crate::project::Project;
use crate::render::present::{self, VirtualScreen};
use crate::render::{Frame, Pace, Renderer};

/// The runtime's first choice among these is taken. Each holds linear light without banding.
const COLOURS: [Format; 4] =
    [Format::R8G8B8A8_SRGB, Format::B8G8R8A8_SRGB, Format::R16G16B16A16_SFLOAT, Format::R16G16B16A16_UNORM];
/// The metres that a depth of 0 stands for. It is really infinity, of which some runtimes make NaN.
const FARTHEST: f32 = 1e5;

/// A frame that the runtime has asked for.
pub(crate) struct Moment {
    /// When it will be seen.
    pub time: xr::Time,
    /// The eyes at that time, as cameras in the room; nothing if no picture is wanted.
    pub eyes: Option<[Camera; 2]>,
    pub was_recentred: bool,
    views: Option<[xr::View; 2]>,
}

/// How a frame's pictures stand in the room.
pub(crate) enum Staging {
    Window(VirtualScreen),
    /// All around, with so many units of the scene to a metre.
    Walk(f64),
}

/// The images that one eye is drawn to.
struct EyeChains {
    colour: Chain,
    depth: Option<Chain>,
}

pub(crate) struct Headset<'a> {
    commands: Commands,
    renderer: Renderer<'a>,
    resolution: DynamicResolution,
    /// The shortest time between frames that the runtime has predicted. It predicts a multiple of the display's once
    /// frames run late, and by that they would seem to have time to spare.
    period: Duration,
    head: Head,
    chains: [EyeChains; 2],
    eye_size: UVec2,
    blend: xr::EnvironmentBlendMode,
    mirror: Option<Mirror>,
    pub runtime: Runtime,
}

impl<'a> Headset<'a> {
    /// With a title, a desktop window mirrors the left eye.
    pub fn open(mirror_title: Option<&str>, project: &'a Project) -> Result<Self, Error> {
        let window = mirror_title.map(ThreadedWindow::open).transpose()?;
        let runtime = Runtime::start(window.as_ref().map(|threaded| &*threaded.window))?;
        let Runtime { gpu, session, .. } = &runtime;
        let instance = session.instance();
        let view = instance.enumerate_view_configuration_views(runtime.system, STEREO)?[0];
        let eye_size = UVec2::new(view.recommended_image_rect_width, view.recommended_image_rect_height);
        let offered: Vec<Format> = session
            .enumerate_swapchain_formats()?
            .into_iter()
            .map(|raw| Format::from_raw(raw as i32))
            .collect();
        let format = *offered
            .iter()
            .find(|format| COLOURS.contains(format))
            .ok_or_else(|| gpu::Error::Runtime("it offers no usable colour format".into()))?;
        let takes_depth =
            instance.exts().khr_composition_layer_depth.is_some() && offered.contains(&Image::DEPTH);
        let eye_chains = || -> Result<_, Error> {
            Ok(EyeChains {
                colour: Chain::new(gpu, session, format, eye_size)?,
                // Depth only helps the runtime to hide a late frame, so one that refuses it is no reason to stop.
                depth: takes_depth.then(|| Chain::new(gpu, session, Image::DEPTH, eye_size).ok()).flatten(),
            })
        };
        let mut commands = Commands::new(gpu);
        let mut renderer = Renderer::new(&project.capture, &project.lumigraph);
        renderer.stream_photos(&mut commands)?;
        commands.finish()?;
        Ok(Self {
            commands,
            renderer,
            resolution: DynamicResolution::default(),
            period: Duration::MAX,
            head: Head::default(),
            chains: [eye_chains()?, eye_chains()?],
            eye_size,
            blend: instance.enumerate_environment_blend_modes(runtime.system, STEREO)?[0],
            mirror: window.map(|window| Mirror::new(gpu, window)).transpose()?,
            runtime,
        })
    }

    pub fn renderer(&self) -> &Renderer<'a> {
        &self.renderer
    }

    /// What has happened in the mirror's window since the last call.
    pub fn mirror_events(&self) -> Vec<WindowEvent> {
        self.mirror.as_ref().map_or(vec![], Mirror::events)
    }

    /// Waits for the runtime to ask for a frame, which must then be shown or skipped. While the headset is idle,
    /// it does not ask.
    pub fn wait(&mut self) -> Result<Option<Moment>, Error> {
        self.commands.reload_shaders();
        if !self.runtime.poll()? {
            self.renderer.idle(&mut self.commands)?;
            std::thread::sleep(Duration::from_millis(20));
            return Ok(None);
        }
        let state = self.runtime.waiter.wait()?;
        self.runtime.stream.begin()?;
        if let Ok(nanoseconds @ 1..) = u64::try_from(state.predicted_display_period.as_nanos()) {
            self.period = self.period.min(Duration::from_nanos(nanoseconds));
        }
        let time = state.predicted_display_time;
        let (flags, views) = self.runtime.session.locate_views(STEREO, time, &self.runtime.room)?;
        let views = self.head.follow(flags, [views[0], views[1]]).filter(|_| state.should_render);
        Ok(Some(Moment {
            time,
            eyes: views.map(|views| views.map(|view| camera(&view, self.eye_size))),
            was_recentred: self.runtime.recentres_at.take_if(|at| at.as_nanos() <= time.as_nanos()).is_some(),
            views,
        }))
    }

    pub fn skip(&mut self, moment: &Moment) -> Result<(), Error> {
        Ok(self.runtime.stream.end(moment.time, self.blend, &[])?)
    }

    pub fn show(
        &mut self,
        moment: &Moment,
        frame: Frame,
        staging: &Staging,
        brightness: f32,
    ) -> Result<(), Error> {
        let Some((views, eyes)) = moment.views.zip(moment.eyes) else { return self.skip(moment) };
        let size = match staging {
            Staging::Window(screen) => self.picture_size(screen, eyes[0].lens.focal),
            Staging::Walk(_) => self.eye_size,
        };
        let frame = &Frame { resolution: self.resolution.scale(), ..frame };
        let commands = &mut self.commands;
        self.resolution.watch(commands);
        let pictures = self.renderer.draw(commands, frame, size, Pace::Headset)?;
        for (eye, chains) in self.chains.iter().enumerate() {
            let colour = chains.colour.acquire()?;
            let depth = chains.depth.as_ref().map(Chain::acquire).transpose()?;
            match staging {
                Staging::Window(screen) => {
                    screen.draw(commands, &pictures[eye], &eyes[eye], colour, depth, brightness)?
                }
                Staging::Walk(_) => {
                    present::fit(commands, &pictures[eye], colour, brightness)?;
                    depth.map_or(Ok(()), |depth| self.renderer.draw_depth(commands, frame, eye, depth))?;
                }
            }
        }
        commands.submit()?;
        self.chains
            .iter()
            .flat_map(|chains| chains.depth.iter().chain([&chains.colour]))
            .try_for_each(Chain::release)?;
        let nearest = match staging {
            Staging::Window(_) => VirtualScreen::NEAREST,
            Staging::Walk(scale) => self.renderer.nearest_depth() / scale,
        };
        self.end_frame(moment.time, &views, nearest)?;
        self.resolution.observe(&mut self.commands, self.period);
        self.mirror.as_mut().map_or(Ok(()), |mirror| mirror.show(&pictures[0], brightness))
    }

    /// A hanging picture is resampled into the eye's, so it is drawn a little finer than that shows it.
    fn picture_size(&self, screen: &VirtualScreen, eye_focal: DVec2) -> UVec2 {
        const OVERSAMPLING: f64 = 1.3;
        let height = (screen.size.y / screen.viewing_distance * eye_focal.y).min(self.eye_size.y.into());
        // In steps, since a runtime's focal length may tremble, and each new size makes new images.
        let height = (OVERSAMPLING * height / 16.0).ceil() * 16.0;
        (screen.size / screen.size.y * height).round().as_uvec2().max(UVec2::ONE)
    }

    /// Hands the released images to the runtime. A depth of 1 in them stands for `nearest` metres.
    fn end_frame(&mut self, time: xr::Time, views: &[xr::View; 2], nearest: f64) -> Result<(), Error> {
        let extent = xr::Extent2Di { width: self.eye_size.x as i32, height: self.eye_size.y as i32 };
        let whole = |chain| {
            xr::SwapchainSubImage::new()
                .swapchain(chain)
                .image_rect(xr::Rect2Di { offset: Default::default(), extent })
        };
        let colours = self.chains.each_ref().map(|chains| chains.colour.raw.borrow());
        let depths =
            self.chains.each_ref().map(|chains| chains.depth.as_ref().map(|chain| chain.raw.borrow()));
        let depths = depths.each_ref().map(|chain| {
            Some(xr::sys::CompositionLayerDepthInfoKHR {
                ty: xr::sys::CompositionLayerDepthInfoKHR::TYPE,
                next: std::ptr::null(),
                sub_image: whole(chain.as_ref()?).into_raw(),
                min_depth: 0.0,
                max_depth: 1.0,
                // These are the distances of the least and the greatest depth, which is reversed.
                near_z: FARTHEST,
                far_z: nearest as f32,
            })
        });
        let views = [0, 1].map(|eye| {
            let xr::View { pose, fov } = views[eye];
            let view =
                xr::CompositionLayerProjectionView::new().pose(pose).fov(fov).sub_image(whole(&colours[eye]));
            depths[eye].iter().fold(view, with_depth)
        });
        let layer = xr::CompositionLayerProjection::new().space(&self.runtime.room).views(&views);
        Ok(self.runtime.stream.end(time, self.blend, &[&layer])?)
    }
}

//! Frames in a headset, as two pictures that hang in the room or as a view that fills it.

use std::time::{Duration, Instant};

use glam::{DQuat, DVec2, UVec2, dvec2};
use openxr as xr;

use super::governor::Governor;
use super::runtime::STEREO;
use super::{Desktop, Error, Runtime};
use crate::geometry::{Camera, Lens, Rigid};
use crate::gpu::xr::{Chain, pose, rigid, with_depth};
use crate::gpu::{self, Commands, Format, Image, Swapchain};
use crate::project::Project;
use crate::render::{Frame, Pace, Presenter, Renderer};

/// The runtime's first choice among these is taken. Each holds linear light without banding.
const COLOURS: [Format; 4] =
    [Format::R8G8B8A8_SRGB, Format::B8G8R8A8_SRGB, Format::R16G16B16A16_SFLOAT, Format::R16G16B16A16_UNORM];
/// A monitor's refresh must not set the headset's pace.
const MIRROR_PERIOD: Duration = Duration::from_millis(40);

/// A frame that the runtime has asked for.
pub(crate) struct Moment {
    /// When it will be seen.
    pub time: xr::Time,
    /// The eyes at that time, as cameras in the room; nothing if no picture is wanted.
    pub eyes: Option<[Camera; 2]>,
    pub was_recentred: bool,
    views: Vec<xr::View>,
    period: f64,
}

/// How a frame's pictures stand in the room.
pub(crate) enum Staging {
    /// On a rectangle with this pose and size, facing its +z.
    Window(Rigid, DVec2),
    /// All around, with so many units of the scene to a metre.
    Walk(f64),
}

pub(crate) struct Headset<'a> {
    commands: Commands,
    renderer: Renderer<'a>,
    presenter: Presenter,
    governor: Governor,
    /// Made at the first frame, since its size depends on the way of looking.
    colours: Option<Chain>,
    depths: Option<Chain>,
    format: Format,
    eye_size: UVec2,
    blend: xr::EnvironmentBlendMode,
    mirror: Option<(Swapchain, Instant)>,
    pub runtime: Runtime,
    pub desktop: Option<Desktop>,
}

impl<'a> Headset<'a> {
    /// With a title, a desktop window mirrors the left eye.
    pub fn open(mirror_title: Option<&str>, project: &'a Project) -> Result<Self, Error> {
        let desktop = mirror_title.map(|title| Desktop::open(title, &[])).transpose()?;
        let window = desktop.as_ref().map(|desktop| desktop.windows[0].clone());
        let runtime = Runtime::start(window.as_deref())?;
        let (gpu, session, instance) = (&runtime.gpu, &runtime.session, runtime.session.instance());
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
        let (mut commands, mut renderer) =
            (Commands::new(gpu)?, Renderer::new(gpu, &project.capture, &project.lumigraph)?);
        renderer.stream_photos(&mut commands)?;
        commands.finish()?;
        Ok(Self {
            commands,
            renderer,
            presenter: Presenter::default(),
            governor: Governor::default(),
            colours: None,
            depths: takes_depth.then(|| Chain::new(gpu, session, Image::DEPTH, eye_size)).transpose()?,
            format,
            eye_size,
            blend: instance.enumerate_environment_blend_modes(runtime.system, STEREO)?[0],
            mirror: window
                .map(|window| Swapchain::on(gpu, window))
                .transpose()?
                .map(|chain| (chain, Instant::now())),
            runtime,
            desktop,
        })
    }

    pub fn renderer(&self) -> &Renderer<'a> {
        &self.renderer
    }

    /// Waits for the runtime to ask for a frame, which must then be shown or skipped. While the headset is idle,
    /// it does not ask.
    pub fn wait(&mut self) -> Result<Option<Moment>, Error> {
        if !self.runtime.poll()? {
            std::thread::sleep(Duration::from_millis(20));
            return Ok(None);
        }
        let state = self.runtime.waiter.wait()?;
        self.runtime.stream.begin()?;
        let time = state.predicted_display_time;
        let (flags, views) = self.runtime.session.locate_views(STEREO, time, &self.runtime.room)?;
        let is_wanted = state.should_render && flags.contains(xr::ViewStateFlags::ORIENTATION_VALID);
        Ok(Some(Moment {
            time,
            eyes: is_wanted.then(|| [0, 1].map(|eye| camera(&views[eye], self.eye_size))),
            was_recentred: self.runtime.recentres_at.take_if(|at| at.as_nanos() <= time.as_nanos()).is_some(),
            views,
            period: state.predicted_display_period.as_nanos() as f64 * 1e-9,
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
        let size = match staging {
            // The pictures keep their own shape, and are about as sharp as the headset.
            Staging::Window(_, sides) => {
                (sides / sides.y * 0.75 * f64::from(self.eye_size.y)).round().as_uvec2().max(UVec2::ONE)
            }
            Staging::Walk(_) => self.eye_size,
        };
        let colours = match self.colours.take().filter(|chain| chain.size() == size) {
            Some(chain) => chain,
            None => Chain::new(&self.runtime.gpu, &self.runtime.session, self.format, size)?,
        };
        let (start, frame) = (Instant::now(), &Frame { detail: self.governor.scale(), ..frame });
        let pictures = self.renderer.draw(&mut self.commands, frame, size, Pace::Headset)?;
        let target = colours.acquire()?;
        for (layer, picture) in (0..).zip(&pictures) {
            self.presenter.draw(&mut self.commands, picture, (target, layer), brightness)?;
        }
        let mut nearest = 0.0;
        if let (Some(depths), Staging::Walk(_)) = (&self.depths, staging) {
            nearest = self.renderer.draw_depth(&mut self.commands, frame, depths.acquire()?)?;
            depths.release(&mut self.commands)?;
        }
        colours.release(&mut self.commands)?;
        self.governor.note(start.elapsed().as_secs_f64() / moment.period);
        self.submit(moment, staging, &colours, nearest)?;
        self.colours = Some(colours);

        if let Some((chain, last)) = self.mirror.as_mut().filter(|(_, last)| last.elapsed() > MIRROR_PERIOD) {
            chain.present(&mut self.commands, |commands, target| {
                self.presenter.draw(commands, &pictures[0], (target, 0), brightness)
            })?;
            *last = Instant::now();
        }
        Ok(())
    }

    fn submit(
        &mut self,
        moment: &Moment,
        staging: &Staging,
        colours: &Chain,
        nearest: f64,
    ) -> Result<(), Error> {
        let size = colours.size().as_ivec2();
        let (colours, depths) = (colours.raw.borrow(), self.depths.as_ref().map(|chain| chain.raw.borrow()));
        let area = xr::Rect2Di {
            offset: Default::default(),
            extent: xr::Extent2Di { width: size.x, height: size.y },
        };
        let layer = |chain, eye: usize| {
            xr::SwapchainSubImage::new().swapchain(chain).image_array_index(eye as u32).image_rect(area)
        };
        let Runtime { stream, room, .. } = &mut self.runtime;
        match *staging {
            // The runtime holds these still at its own rate, and geometry is in the pictures, so nothing can slip.
            Staging::Window(place, sides) => {
                let [left, right] =
                    [(0, xr::EyeVisibility::LEFT), (1, xr::EyeVisibility::RIGHT)].map(|(eye, visibility)| {
                        let quad = xr::CompositionLayerQuad::new()
                            .space(room)
                            .eye_visibility(visibility)
                            .sub_image(layer(&colours, eye));
                        quad.pose(pose(place))
                            .size(xr::Extent2Df { width: sides.x as f32, height: sides.y as f32 })
                    });
                stream.end(moment.time, self.blend, &[&left, &right])?;
            }
            Staging::Walk(scale) => {
                let describe = |chain, eye| xr::sys::CompositionLayerDepthInfoKHR {
                    ty: xr::sys::CompositionLayerDepthInfoKHR::TYPE,
                    next: std::ptr::null(),
                    sub_image: layer(chain, eye).into_raw(),
                    min_depth: 0.0,
                    max_depth: 1.0,
                    near_z: f32::INFINITY,
                    far_z: (nearest / scale) as f32,
                };
                let depths = depths.as_ref().map(|chain| [0, 1].map(|eye| describe(chain, eye)));
                let views = [0, 1].map(|eye| {
                    let xr::View { pose, fov } = moment.views[eye];
                    let view = xr::CompositionLayerProjectionView::new()
                        .pose(pose)
                        .fov(fov)
                        .sub_image(layer(&colours, eye));
                    depths.iter().map(|depths| &depths[eye]).fold(view, with_depth)
                });
                stream.end(
                    moment.time,
                    self.blend,
                    &[&xr::CompositionLayerProjection::new().space(room).views(&views)],
                )?;
            }
        }
        Ok(())
    }
}

/// OpenXR's eyes look down -z with y up.
fn camera(view: &xr::View, size: UVec2) -> Camera {
    let tangents = |x: f32, y: f32| dvec2(x.tan().into(), (-y.tan()).into());
    let (low, high) = (
        tangents(view.fov.angle_left, view.fov.angle_up),
        tangents(view.fov.angle_right, view.fov.angle_down),
    );
    let focal = size.as_dvec2() / (high - low);
    Camera {
        lens: Lens { focal, principal: -low * focal, ..Lens::pinhole(size, 1.0) },
        scene_from_camera: rigid(view.pose)
            * Rigid::new(DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0), Default::default()),
    }
}

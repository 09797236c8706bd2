//! Frames with no window.

use std::time::Duration;

use glam::{IVec2, UVec2, Vec3};
use image::{DynamicImage, Pixel, Rgb, RgbImage, Rgba, RgbaImage};

use crate::capture::{Capture, Viewpoint};
use crate::geometry::{Camera, Distortion, linear_light, panorama};
use crate::gpu::shaders::textures::Picture;
use crate::gpu::{Commands, Gpu, Image, Label, Target};
use crate::lumigraph::ImageQuality;
use crate::progress::Progress;
use crate::project::Project;
use crate::render::{COLOUR, Error, Frame, Mask, Pace, Renderer, Show, Stereo};

/// The pixels and triangles of one submission. Windows resets a GPU that is busy with one for two seconds, and this
/// takes a slow integrated one a small part of that.
const MOST_WORK: u64 = 2 << 20;

/// A photo, and what the others make of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prediction {
    /// As it was taken.
    pub photo: RgbImage,
    /// As it was drawn.
    pub picture: RgbImage,
    /// How alike they are.
    pub fidelity: ImageQuality,
}

impl Prediction {
    /// The photo, the picture, and four times their difference, from left to right.
    pub fn side_by_side(&self) -> RgbImage {
        let (width, height) = self.photo.dimensions();
        RgbImage::from_fn(3 * width, height, |x, y| {
            let [photo, picture] = [&self.photo, &self.picture].map(|source| source[(x % width, y)]);
            [photo, picture, photo.map2(&picture, |a, b| a.abs_diff(b).saturating_mul(4))]
                [(x / width) as usize]
        })
    }
}

/// How far a live picture has come.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Loading {
    pub has_lumigraph: bool,
    pub is_sharp: bool,
}

/// Draws frames with no window.
pub struct Offscreen<'a> {
    capture: &'a Capture,
    commands: Commands,
    renderer: Renderer<'a>,
    target: Target<Picture>,
    progress: Progress<'a>,
}

impl<'a> Offscreen<'a> {
    /// Uses the best Vulkan device. Photos are loaded when a frame first needs them, with word to `progress`.
    pub fn new(project: &'a Project, progress: Progress<'a>) -> Result<Self, Error> {
        let gpu = Gpu::new()?;
        Ok(Self {
            capture: &project.capture,
            commands: Commands::new(&gpu).with_most_work(MOST_WORK),
            renderer: Renderer::new(&project.capture, &project.lumigraph),
            target: Target::default(),
            progress,
        })
    }

    /// The name of the device that draws.
    pub fn device_name(&self) -> &str {
        &self.commands.gpu().adapter.name
    }

    /// The picture of a frame, in sRGB, with each eye at the given size. A panorama has its left eye alone.
    pub fn picture(&mut self, frame: &Frame, eye_size: UVec2) -> Result<RgbImage, Error> {
        let eye = frame.viewpoint.eyes[0];
        if eye.lens.distortion == Distortion::Equirectangular {
            let eye = Camera { lens: eye.lens.resized(eye_size), ..eye };
            let draw = |(_, face): (_, Camera)| {
                let viewpoint = Viewpoint::around(&face, 0.0, frame.viewpoint.screen_depth);
                self.picture(&Frame { viewpoint, stereo: Stereo::Mono, ..frame.clone() }, face.lens.size)
            };
            return Ok(panorama::stitch(
                &eye,
                &panorama::faces(&eye).into_iter().map(draw).collect::<Result<Vec<_>, _>>()?,
            ));
        }
        let target = self.record(frame, eye_size, Pace::Still)?;
        self.read(&target)
    }

    /// A picture that is clear where all photos are masked. Over the capture's background it is [`Self::picture`].
    pub fn clear_picture(&mut self, frame: &Frame, eye_size: UVec2) -> Result<RgbaImage, Error> {
        let picture = self.picture(frame, eye_size)?;
        if !matches!(frame.show, Show::Photos | Show::Lumigraph) || !self.capture.has_masks() {
            return Ok(DynamicImage::from(picture).into_rgba8());
        }
        let bare = Frame { shows_coverage: true, wireframe: false, points: false, ..frame.clone() };
        let mut coverage = self.picture(&bare, eye_size)?;
        if !frame.proxy.figures().objects.is_empty() {
            let [figures, _] = self.masks(frame, eye_size)?;
            coverage.iter_mut().zip(figures.iter()).for_each(|(level, &figure)| *level = figure.max(*level));
        }
        Ok(RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
            let alpha = linear_light(coverage[(x, y)].0.into_iter().max().unwrap_or(0)).sqrt();
            without_background(picture[(x, y)], alpha, self.capture.background)
        }))
    }

    fn read(&mut self, target: &Image) -> Result<RgbImage, Error> {
        let texels = self.commands.read_image(target)?;
        let rgb = texels.as_chunks().0.iter().flat_map(|&[b, g, r, _]| [r, g, b]).collect();
        Ok(RgbImage::from_raw(target.size().x, target.size().y, rgb).expect("every texel was read"))
    }

    /// White where the figures are seen, and white where their shadows fall on anything else.
    pub fn masks(&mut self, frame: &Frame, eye_size: UVec2) -> Result<[RgbImage; 2], Error> {
        Ok([self.mask(frame, eye_size, Mask::Object)?, self.mask(frame, eye_size, Mask::Shadow)?])
    }

    /// White where the figures are seen in the mirror.
    pub fn reflection_mask(&mut self, frame: &Frame, eye_size: UVec2) -> Result<RgbImage, Error> {
        self.mask(frame, eye_size, Mask::Reflection)
    }

    fn mask(&mut self, frame: &Frame, eye_size: UVec2, mask: Mask) -> Result<RgbImage, Error> {
        /// Half of full brightness, in sRGB.
        const HALF: u8 = 188;
        let plain = Frame::new(frame.viewpoint, frame.proxy, Show::Shaded);
        let masked = Frame { mask: Some(mask), stereo: frame.stereo, swap_eyes: frame.swap_eyes, ..plain };
        let mut picture = self.picture(&masked, eye_size)?;
        picture.iter_mut().for_each(|level| *level = if *level >= HALF { 255 } else { 0 });
        Ok(picture)
    }

    /// Draws a view from the other photos, as `frame` says but for its viewpoint, and scores that against its photo.
    ///
    /// # Panics
    /// If the project has no such view.
    pub fn predict(&mut self, frame: &Frame, view: usize) -> Result<Prediction, Error> {
        let viewpoint = Viewpoint::of_view(self.capture, view, 0.0);
        let size = viewpoint.eyes[0].lens.size;
        let picture = self.picture(&Frame { viewpoint, left_out: Some(view), ..frame.clone() }, size)?;
        let masked = self.capture.photo(view, size)?;
        // What a mask hides is unknown, and so is no error.
        let is_known = |alpha: u8| alpha == 255 || self.capture.has_cut_outs();
        let photo = RgbImage::from_fn(size.x, size.y, |x, y| {
            if is_known(masked[(x, y)][3]) { masked[(x, y)].to_rgb() } else { picture[(x, y)] }
        });
        Ok(Prediction { fidelity: ImageQuality::of(&picture, &photo), picture, photo })
    }

    /// Draws a frame and waits for it, without reading it back: the work of a window's frame, for timing.
    #[doc(hidden)]
    pub fn draw(&mut self, frame: &Frame, eye_size: UVec2) -> Result<(), Error> {
        self.record(frame, eye_size, Pace::Still)?;
        Ok(self.commands.finish()?)
    }

    /// Draws a frame as a window would while its photos are loaded, for timing that. The first call starts the loading.
    #[doc(hidden)]
    pub fn draw_while_loading(&mut self, frame: &Frame, eye_size: UVec2) -> Result<Loading, Error> {
        self.renderer.stream_photos(&mut self.commands)?;
        self.draw_live(frame, eye_size)?;
        Ok(Loading { has_lumigraph: self.renderer.has_lumigraph(), is_sharp: self.renderer.is_settled() })
    }

    /// Draws a frame as a window would, and returns how long the GPU took over each pass.
    pub(crate) fn draw_live(
        &mut self,
        frame: &Frame,
        eye_size: UVec2,
    ) -> Result<Vec<(Label, Duration)>, Error> {
        self.commands.take_timings();
        self.commands.time_passes(true);
        let most_work = std::mem::replace(&mut self.commands.most_work, u64::MAX);
        let recorded = self.record(frame, eye_size, Pace::Live);
        self.commands.most_work = most_work;
        self.commands.time_passes(false);
        recorded?;
        self.commands.finish()?;
        Ok(self.commands.take_timings().into_iter().flat_map(|timing| timing.passes).collect())
    }

    fn record(&mut self, frame: &Frame, eye_size: UVec2, pace: Pace) -> Result<Image, Error> {
        let size = frame.stereo.target_size(eye_size);
        let target = self.target.get(self.commands.gpu(), COLOUR, size)?.0;
        if pace == Pace::Still {
            self.renderer.load_photos(&mut self.commands, frame, self.progress)?;
        }
        let eyes = self.renderer.draw(&mut self.commands, frame, eye_size, pace)?;
        frame.stereo.compose(&mut self.commands, &eyes, &target, IVec2::ZERO)?;
        Ok(target)
    }
}

/// The colour that gives this one over a background. Alpha is raised where no colour could, as in a shadow.
fn without_background(colour: Rgb<u8>, alpha: f32, background: [u8; 3]) -> Rgba<u8> {
    /// Levels of rounding in the blend.
    const NOISE: f32 = 2.0;
    let [colour, behind] = [colour.0, background].map(|levels| Vec3::from(levels.map(f32::from)));
    let room = Vec3::select(colour.cmpgt(behind), 255.0 - behind, behind).max(Vec3::ONE);
    let least = (((colour - behind).abs() - NOISE) / room).max_element();
    let level = (255.0 * alpha.max(least)).round();
    let own = if level > 0.0 { behind + (colour - behind) * 255.0 / level } else { behind };
    Rgba(own.extend(level).round().as_u8vec4().into())
}

#[cfg(test)]
mod tests;

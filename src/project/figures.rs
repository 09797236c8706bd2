//! A project's impossible figures: their file, adding one, and mapping where they hold.

use std::io::{self, Write};
use std::path::Path;

use glam::{DVec2, DVec3};

use super::{Draft, Error, PHOTOS, Project, ProjectWriter};
use crate::capture::{Capture, decode_photo};
use crate::fitting;
use crate::formats::{self, file, write_picture};
use crate::geometry::Mesh;
use crate::impossible::{self, Design, FigureModel, Illumination, Pose, RangeMap, Setting, Site, ViewSpan};
use crate::progress::Progress;
use crate::proxy::{Figures, Paint, Proxy};

pub(super) fn read(path: &Path, mesh: &Mesh, up: DVec3) -> Result<Figures, formats::Error> {
    let figures: Figures = if path.exists() { file::parse_toml(path)? } else { Figures::default() };
    figures.check(mesh, up).map_err(|cause| formats::Error::content(path, cause)).map(|()| figures)
}

pub(super) fn write(out: &mut dyn Write, figures: &Figures) -> io::Result<()> {
    out.write_all(toml::to_string(figures).map_err(io::Error::other)?.as_bytes())
}

fn measure_light(
    capture: &Capture,
    proxy: &Proxy,
    eye: DVec3,
    toward_sun: Option<DVec3>,
    progress: Progress,
) -> Result<Illumination, String> {
    let fit = || fitting::build(capture, fitting::DEFAULT_FACES, progress).ok();
    Illumination::measure(capture, proxy, eye, toward_sun, fit, progress)
}

impl Project {
    /// Makes a project with no photos around a figure. `size` is how far across that looks.
    pub fn of_figure(
        destination: &Path,
        figure: impl Into<Design>,
        foot: Option<DVec3>,
        size: Option<f64>,
    ) -> Result<Self, Error> {
        let mut proxy = Proxy::new(Mesh::default());
        impossible::place(&mut proxy, figure, Site::alone(foot.unwrap_or_default(), size, DVec3::Z));
        Self::without_photos(destination, &proxy)
    }

    /// Makes a project with a floor and lights, and nothing else, to build a figure in.
    pub fn empty_studio(destination: &Path) -> Result<Self, Error> {
        let mut proxy = Proxy::new(Mesh::default());
        proxy.set_figures(impossible::empty_studio());
        Self::without_photos(destination, &proxy)
    }

    fn without_photos(destination: &Path, proxy: &Proxy) -> Result<Self, Error> {
        let draft = Draft::begin(destination)?;
        let up = DVec3::Z;
        let capture = Capture { up, ..Capture::new(vec![], vec![], draft.destination().join(PHOTOS)) };
        let project = Self {
            figures: proxy.figures().clone(),
            is_metric: true,
            ..Self::of(capture, proxy.mesh().clone())
        };
        project.check_figures()?;
        let _ = std::fs::remove_dir(draft.path().join(PHOTOS));
        draft.store(&project).map(|()| project)
    }

    /// Says what is wrong with figures that were changed in memory, before they are drawn.
    pub fn check_figures(&self) -> Result<(), Error> {
        self.figures.check(&self.proxy, self.capture.up).map_err(Error::Figures)
    }

    fn model(&self) -> FigureModel {
        FigureModel::new(&self.to_proxy(), self.capture.up, self.capture.has_photos())
    }

    fn own_eye(&self) -> DVec3 {
        self.own_viewpoint(None).middle().centre()
    }

    /// Moves the viewpoint of a project with no photos until it shows the figures, their shadows and their
    /// reflections.
    pub fn frame_figures(&mut self) {
        self.figures.viewpoint = impossible::reframe(&self.model()).or(self.figures.viewpoint);
    }

    /// A direction toward a light under which the shadows copy the figures: this one, or else the nearest.
    pub fn nearest_light_in_range(&self, toward: DVec3) -> Option<DVec3> {
        impossible::nearest_light_in_range(&self.model(), self.own_eye(), toward)
    }

    /// The direction toward the sun, from the pixels at which a photo shows a thing and that thing's shadow.
    ///
    /// # Panics
    /// If the project has no such view.
    pub fn sun_from_shadow(&self, view: usize, thing: DVec2, shadow: DVec2) -> Result<DVec3, Error> {
        let mesh = self.photographed();
        let point = |pixel: DVec2| {
            let ray = self.capture.views[view].camera.ray(pixel);
            let missed =
                || Error::Figures(format!("the proxy has no face at the pixel {},{}", pixel.x, pixel.y));
            mesh.hit(&ray).map(|steps| ray.at(steps)).ok_or_else(missed)
        };
        Ok((point(thing)? - point(shadow)?).normalize_or_zero())
    }

    /// The eye of a view, or else that of the project's own viewpoint, and its name for a message.
    fn eye_of(&self, view: Option<usize>) -> (DVec3, String) {
        match view.map(|view| &self.capture.views[view]) {
            Some(view) => (view.camera.centre(), view.name.clone()),
            None if self.capture.has_photos() => {
                let nearest = &self.capture.views[self.capture.nearest_view(self.own_eye())].name;
                (self.own_eye(), format!("the middle of the photos, at {nearest}; --view names another"))
            }
            None => (self.own_eye(), "the project's viewpoint".into()),
        }
    }

    /// From which directions the illusion holds, at the distance of the project's own viewpoint.
    pub fn view_range(&self, progress: Progress) -> Result<RangeMap, Error> {
        let model = self.model();
        let figures = &self.figures;
        if figures.cuts.is_empty()
            && figures.bends.is_empty()
            && figures.objects.values().all(|object| object.anchors.is_empty())
        {
            return Err(Error::Figures(
                "the project has no cut, bend or anchor; `vergence impossible new` adds a figure".into(),
            ));
        }
        let target = figures.viewpoint.map_or(model.bounds().0, |home| home.target);
        Ok(impossible::view_range(
            &model,
            [self.own_eye(), target],
            &|azimuth, elevation| self.capture.direction(azimuth, elevation),
            progress,
        ))
    }

    /// Under which directions of the key light the shadows copy the figures, seen from the project's own viewpoint.
    pub fn light_range(&self, progress: Progress) -> Result<RangeMap, Error> {
        impossible::light_range(
            &self.model(),
            self.own_eye(),
            &|azimuth, elevation| self.capture.direction(azimuth, elevation),
            progress,
        )
        .ok_or_else(|| {
            Error::Figures(
                "no object has a copycat shadow and a light; `vergence impossible new` adds a figure".into(),
            )
        })
    }

    pub(super) fn copy_textures(&self, to: &Path) -> Result<(), formats::Error> {
        let folder = self.capture.texture_folder();
        let mut own =
            self.figures.textures().into_iter().filter(|name| !Paint::PATTERNS.contains(&name.as_str()));
        own.try_for_each(|name| {
            let copy = to.join(folder.file_name().unwrap_or_default()).join(&name);
            write_picture(&copy, &decode_photo(&folder.join(name))?.into_rgb8())
        })
    }
}

impl ProjectWriter {
    fn site_for(&self, figure: Design, foot: Option<DVec3>, size: Option<f64>) -> Site {
        let viewpoint = self.own_viewpoint(None);
        let setting = Setting { mesh: &self.proxy, figures: &self.figures, viewpoint, up: self.capture.up };
        match self.capture.has_photos() {
            true => setting.among_photos(figure, foot, size),
            false => setting.beside_the_others(foot, size),
        }
    }

    /// Adds a figure that faces the project's own viewpoint, and returns its object's name.
    pub fn add_figure(
        &mut self,
        figure: impl Into<Design>,
        foot: Option<DVec3>,
        size: Option<f64>,
    ) -> Result<String, Error> {
        let figure = figure.into();
        let site = self.site_for(figure, foot, size);
        self.edit(|proxy| impossible::place(proxy, figure, site))
    }

    /// Adds a figure as [`Self::add_figure`] does, and lights it from the photos in the same undo step. If the light
    /// cannot be measured, the figure has a studio's, and the inner error says why.
    pub fn add_figure_lit_by_photos(
        &mut self,
        figure: Design,
        foot: Option<DVec3>,
        size: Option<f64>,
        progress: Progress,
    ) -> Result<Result<Illumination, String>, Error> {
        let site = self.site_for(figure, foot, size);
        let capture = self.capture.clone();
        let eye = self.own_eye();
        self.edit(|proxy| {
            impossible::place(proxy, figure, site);
            let light = measure_light(&capture, proxy, eye, None, progress)?;
            // No real thing has ink along its edges.
            proxy.set_figures(Figures { outlines: false, ..light.lighting(proxy.figures()) });
            Ok(light)
        })
    }

    /// Replaces the lights with those of the photos. With `toward_sun`, only the direction is not measured.
    pub fn match_light(
        &mut self,
        toward_sun: Option<DVec3>,
        progress: Progress,
    ) -> Result<Illumination, Error> {
        let light = measure_light(&self.capture, &self.to_proxy(), self.own_eye(), toward_sun, progress)
            .map_err(Error::Figures)?;
        self.set_figures(light.lighting(&self.figures)).map(|()| light)
    }

    /// Joins a free end of one part to a free end of another: the two that look nearest to each other from a view, or
    /// else from the project's own viewpoint.
    ///
    /// # Panics
    /// If the project has no such view.
    pub fn join(&mut self, parts: [&str; 2], view: Option<usize>) -> Result<ViewSpan, Error> {
        let (eye, seen_from) = self.eye_of(view);
        let ends = self.to_proxy().free_ends();
        let ends_of = |part: &str| {
            self.proxy.part(part)?;
            let own: Vec<DVec3> = ends.iter().filter(|end| end.part == part).map(|end| end.centre).collect();
            let none = format!("{part} is not a painted bar with a free, four-sided end");
            if own.is_empty() { Err(none) } else { Ok(own) }
        };
        let first = ends_of(parts[0]).map_err(Error::Figures)?;
        let second = ends_of(parts[1]).map_err(Error::Figures)?;
        let apart = |[a, b]: &[DVec3; 2]| (*a - eye).angle_between(*b - eye);
        let pairs = first.iter().flat_map(|&a| second.iter().map(move |&b| [a, b]));
        let places = pairs.min_by(|a, b| apart(a).total_cmp(&apart(b))).unwrap_or_default();
        let up = self.capture.up;
        self.try_edit(|proxy| {
            impossible::join(proxy, places, eye, up)
                .map_err(|cause| format!("{cause} (seen from {seen_from})"))
        })
    }

    /// Replaces the figures, if they are sound. The station can undo that.
    pub fn set_figures(&mut self, figures: Figures) -> Result<(), Error> {
        figures.check(&self.proxy, self.capture.up).map_err(Error::Figures)?;
        self.edit(|proxy| proxy.set_figures(figures))
    }

    /// Changes which of two parts seems to be in front from the project's own viewpoint, and returns that one.
    pub fn swap<'a>(&mut self, parts: [&'a str; 2]) -> Result<&'a str, Error> {
        self.swap_in_view(parts, None)
    }

    /// Like [`Self::swap`], but judges from a photo's viewpoint, if one is given.
    ///
    /// # Panics
    /// If the project has no such view.
    pub fn swap_in_view<'a>(&mut self, parts: [&'a str; 2], view: Option<usize>) -> Result<&'a str, Error> {
        parts.iter().try_for_each(|part| self.proxy.part(part).map(drop)).map_err(Error::Figures)?;
        let (eye, seen_from) = self.eye_of(view);
        let (figures, in_front) =
            Pose::new(&self.model(), eye).swapped(parts, &seen_from).map_err(Error::Figures)?;
        self.set_figures(figures).map(|()| in_front)
    }

    /// Takes a picture into the project, and returns its name as a texture. No other picture is replaced.
    pub fn add_texture(&mut self, picture: &Path) -> Result<String, Error> {
        let pixels = decode_photo(picture)?.into_rgb8();
        let folder = self.capture.texture_folder();
        let stem = picture.file_stem().unwrap_or_default().to_string_lossy();
        let is_free = |name: &String| {
            let path = folder.join(name);
            !path.exists() || decode_photo(&path).is_ok_and(|known| known.into_rgb8() == pixels)
        };
        let mut names =
            std::iter::once(format!("{stem}.png")).chain((2..).map(|number| format!("{stem}.{number}.png")));
        let name = names.find(is_free).unwrap_or_default();
        write_picture(&folder.join(&name), &pixels)?;
        Ok(name)
    }
}

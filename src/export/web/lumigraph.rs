//! One project's photos, depth maps and proxy, as a page holds them.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::compression::Compression;
use super::manifest::{self, Files, Placement, Pose};
use super::{integers, photo, title_of};
use crate::capture::{Detail, resized};
use crate::export::exported_from_scene;
use crate::fitting::simplify;
use crate::formats::{self, Remarks};
use crate::geometry::{Camera, Grid, Mesh, Rigid, linear_light};
use crate::lumigraph::{Error, Order, RankOptions, Ranking, Trim, backdrop_plane, exposures_of, landmarks};
use crate::progress::{Progress, steps};
use crate::project::{DetailState, Project};
use crate::render::{DETAIL_TOLERANCE, Space, pinhole_in_pixels};

/// The layers that every WebGL 2 allows in a texture array.
const MOST_PHOTOS: usize = 256;
/// What a browser's share of a GPU can hold.
const LONGEST_SIDE: f64 = 2048.0;
const MOST_PIXELS: f64 = 128e6;
const MOST_FACES: usize = 60_000;
/// The pixels of a map of the proxy's depth, which only says what is hidden.
const PROXY_MAP_PIXELS: f64 = 120_000.0;
/// The longer side of the picture that is shown while the others arrive.
const PREVIEW_SIDE: f64 = 720.0;

/// A lumigraph's own coordinates: y is up, its subject is the origin, and its cameras are about 1 away.
#[derive(Clone, Copy)]
pub(super) struct LocalFrame {
    pub exported_from_scene: Rigid,
    /// In stored coordinates.
    pub subject: DVec3,
    pub unit: f64,
}

impl LocalFrame {
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.exported_from_scene.rotation * (point - self.subject) / self.unit
    }

    pub fn pose(&self, camera: &Camera) -> Pose {
        let rotation = self.exported_from_scene.rotation * camera.scene_from_camera.rotation;
        Pose { position: self.point(camera.centre()).as_vec3(), rotation: rotation.as_quat() }
    }
}

/// All that does not change with the compression.
pub(super) struct PreparedLumigraph<'a> {
    pub project: &'a Project,
    pub frame: LocalFrame,
    pub proxy: Mesh,
    /// The views whose photos are published, each as far as can be from those before it.
    pub published: Vec<usize>,
    exposures: Vec<Vec3>,
    /// Nothing if there is none, or if it is stale.
    detail: Option<&'a Detail>,
    photo_size: DVec2,
    depth_size: DVec2,
    proxy_file: Vec<u8>,
    /// Without their photos.
    views: Vec<manifest::View>,
    order: Order,
    /// It is read, or made, when it is first needed.
    ranking: Option<Ranking>,
    pub placement: Option<Placement>,
}

/// A photo's files.
struct Encoded {
    image: Vec<u8>,
    preview: Option<Vec<u8>>,
    maps: Vec<u8>,
}

impl<'a> PreparedLumigraph<'a> {
    pub fn new(
        project: &'a Project,
        order: Order,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<Self, Error> {
        let proxy = project.photographed();
        project.scene(&proxy).checked(1)?;
        let capture = &project.capture;
        let name = title_of(project);
        let (subject, unit) = capture.subject();
        let frame = LocalFrame { exported_from_scene: exported_from_scene(project), subject, unit };

        let published = capture.spread(0..capture.views.len(), MOST_PHOTOS);
        let usable = (0..capture.views.len()).filter(|&view| capture.is_on(view)).count();
        if published.is_empty() {
            return Err(Error::TooFewPhotos(1));
        } else if usable > published.len() {
            remarks.note(format!(
                "{name}: a page holds {MOST_PHOTOS} photos, so the {usable} are thinned evenly"
            ));
        }
        let lenses = || published.iter().map(|&view| &capture.views[view].camera.lens);
        let largest = lenses().map(|lens| lens.size).fold(UVec2::ONE, UVec2::max).as_dvec2();
        let affordable = (MOST_PIXELS / (largest.element_product() * published.len() as f64)).sqrt();
        let photo_size = largest * affordable.min(LONGEST_SIDE / largest.max_element()).min(1.0);
        if photo_size != largest {
            remarks.note(format!(
                "{name}: the photos are reduced to {:.0}×{:.0} for browsers",
                photo_size.x, photo_size.y
            ));
        }

        let state = project.detail_state()?;
        let detail = capture.detail.as_deref().filter(|_| state == DetailState::Current);
        remark_on_what_is_left_out(project, state, &name, remarks);
        let depth_size = match detail {
            Some(detail) => detail.maps.values().map(|map| map.size).fold(UVec2::ONE, UVec2::max),
            None => {
                lenses().map(|lens| Detail::map_size(lens, PROXY_MAP_PIXELS)).fold(UVec2::ONE, UVec2::max)
            }
        };

        let mut surface = Mesh::new(
            proxy.vertices.iter().map(|&vertex| frame.point(vertex)).collect(),
            proxy.faces.clone(),
        );
        if surface.faces.len() > MOST_FACES {
            remarks.note(format!(
                "{name}: the proxy is simplified from {} faces to {MOST_FACES}",
                surface.faces.len()
            ));
            // About the solid angle in which a face is seen.
            let weight = |&face: &[u32; 3]| {
                surface.normal(face).length() / surface.corners(face)[0].length_squared().max(1.0)
            };
            let weights: Vec<f64> = surface.faces.iter().map(weight).collect();
            surface = simplify(surface.welded(), &weights, MOST_FACES);
        }
        let landmarks = landmarks(capture, &proxy);
        Ok(Self {
            project,
            frame,
            exposures: exposures_of(capture, &published, &proxy, progress)?,
            published,
            detail,
            photo_size,
            depth_size: depth_size.as_dvec2(),
            proxy_file: integers::proxy_file(&surface.with_faces(|_| true)),
            views: (0..capture.views.len())
                .map(|view| described_view(project, view, &frame, &landmarks))
                .collect(),
            proxy,
            order,
            ranking: None,
            placement: None,
        })
    }

    /// The sRGB colour around an object that is cut out, or that stands on a plain background.
    pub fn surroundings(&self) -> Option<[u8; 3]> {
        let capture = &self.project.capture;
        capture
            .has_cut_outs()
            .then_some(capture.background)
            .or(self.detail.and_then(|detail| detail.plain_background))
    }

    fn trim(&mut self, keep: f64, remarks: &mut Remarks, progress: Progress) -> Result<Option<Trim>, Error> {
        if keep < 1.0 && self.ranking.is_none() {
            self.ranking = Some(match self.project.ranking() {
                Err(Error::NoRanking | Error::StaleRanking) => {
                    remarks.note(format!(
                        "{}: there was no current ranking, so one was made",
                        title_of(self.project)
                    ));
                    self.project.rank(&RankOptions::default(), progress)?
                }
                stored => stored?,
            });
        }
        Ok(self.ranking.as_ref().filter(|_| keep < 1.0).map(|ranking| ranking.trim(keep, self.order)))
    }

    /// The view `previewed` also gets a small copy of its photo.
    pub fn encode(
        &mut self,
        compression: Compression,
        previewed: Option<usize>,
        files: &mut Files,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<manifest::Lumigraph, Error> {
        let trim = self.trim(compression.keep, remarks, progress)?;
        let whole = |size: DVec2| size.round().as_uvec2().max(UVec2::ONE);
        let photo_size = whole(self.photo_size * compression.photo_scale);
        let tuning = self.project.lumigraph.tuning.overall();
        let mut described = manifest::Lumigraph {
            placement: self.placement,
            k: tuning.x,
            beta: tuning.y,
            has_detail: self.detail.is_some(),
            is_trimmed: trim.is_some(),
            occlusion: if self.detail.is_some() { Vec2::splat(DETAIL_TOLERANCE) } else { Vec2::X },
            surroundings: self.surroundings().map(|colour| colour.map(linear_light).into()),
            photo_size,
            tile_counts: photo::tiles_in(photo_size),
            depth_size: whole(self.depth_size * compression.depth_scale),
            // The detail is as exact as its parallax. The proxy hides what is a share of its own depth behind it.
            depth_offset: if self.detail.is_some() { 1.0 } else { 0.05 },
            depth_step: if self.detail.is_some() { compression.depth_step as f32 } else { 0.01 },
            proxy: files.add(self.proxy_file.clone(), "bin"),
            views: self.views.clone(),
        };

        let step = steps(progress, "Compressing photos", self.published.len());
        let encode = |&view: &usize| {
            let has_preview = previewed == Some(view);
            self.encode_photo(view, &described, trim.as_ref(), compression.quality, has_preview)
                .inspect(|_| step())
        };
        let encoded: Vec<Encoded> = self.published.par_iter().map(encode).collect::<Result<_, _>>()?;
        for (spread_rank, Encoded { image, preview, maps }) in encoded.into_iter().enumerate() {
            let view = self.published[spread_rank];
            let pinhole = Detail::pinhole(&self.project.capture.views[view].camera, described.depth_size);
            described.views[view].photo = Some(manifest::Photo {
                image: files.add(image, "jpg"),
                preview: preview.map(|bytes| files.add(bytes, "jpg")),
                maps: files.add(maps, "bin"),
                depth_pinhole: pinhole_in_pixels(&pinhole.lens),
                exposure: self.exposures[spread_rank],
                spread_rank,
            });
        }
        Ok(described)
    }

    fn encode_photo(
        &self,
        view: usize,
        described: &manifest::Lumigraph,
        trim: Option<&Trim>,
        quality: u8,
        has_preview: bool,
    ) -> Result<Encoded, formats::Error> {
        let capture = &self.project.capture;
        let mut picture = capture.photo(view, described.photo_size)?;
        let preview = has_preview.then(|| {
            let size = described.photo_size.as_dvec2();
            let small = (size * (PREVIEW_SIDE / size.max_element()).min(1.0)).ceil().as_uvec2();
            photo::jpeg(&resized(picture.clone(), small), quality.min(70))
        });
        let whole = capture.views[view].camera.lens.size.as_dvec2();
        let is_kept = |place: DVec2| trim.is_none_or(|trim| trim.keeps(view, (place * whole).as_uvec2()));
        let kept = photo::kept_tiles(described.photo_size, is_kept);
        let usable =
            if capture.has_cut_outs() { kept.clone() } else { photo::unmasked(&picture, kept.clone()) };
        photo::flatten_dropped(&mut picture, &kept);

        let level_of = |&inverse_depth: &f32| {
            ((inverse_depth.abs() / described.depth_offset).ln_1p() / described.depth_step)
                .copysign(inverse_depth)
        };
        let levels = self.inverse_depths(view, described.depth_size)?.map(level_of);
        Ok(Encoded {
            image: photo::jpeg(&picture, quality),
            preview,
            maps: integers::maps_file(&levels, &usable),
        })
    }

    /// The frame's unit over each depth: the photo's own, or else the proxy's.
    fn inverse_depths(&self, view: usize, size: UVec2) -> Result<Grid<f32>, formats::Error> {
        let capture = &self.project.capture;
        if let Some(detail) = self.detail
            && let Some(map) = capture.depth_map(view)?
        {
            return Ok(map
                .resized(size)
                .map(|value| value.to_f32() * (self.frame.unit / detail.unit) as f32));
        }
        let fragments = self.proxy.rasterize(&Detail::pinhole(&capture.views[view].camera, size));
        Ok(fragments.map(|fragment| fragment.inverse_depth * self.frame.unit as f32))
    }
}

fn remark_on_what_is_left_out(project: &Project, detail: DetailState, name: &str, remarks: &mut Remarks) {
    match detail {
        DetailState::Current => {}
        DetailState::Missing => remarks
            .note(format!("{name}: there is no detail; `vergence lumigraph detail` makes the page sharper")),
        DetailState::Stale => remarks.warn(format!(
            "{name}: the detail is stale, and is left out; run `vergence lumigraph detail`, and publish again"
        )),
    }
    if !project.figures.objects.is_empty() || !project.figures.cuts.is_empty() {
        remarks.warn(format!("{name}: figures and cuts are left out, since a page shows only the lumigraph"));
    }
    if project.lumigraph.tuning.is_per_vertex() {
        remarks.note(format!(
            "{name}: the page blends with the overall k and beta, and not with each vertex's own"
        ));
    }
}

fn described_view(project: &Project, view: usize, frame: &LocalFrame, landmarks: &[DVec3]) -> manifest::View {
    /// A fisheye's rim would take all the pixels of a pinhole.
    const MOST_OVERSCAN: f64 = 2.0;
    let formats::View { name, camera, .. } = &project.capture.views[view];
    let lens = &camera.lens;
    let terms = Space { origin: camera.centre(), unit: frame.unit }.camera(camera);
    let widening = |&point: &DVec2| point.length() / lens.distortion.apply(point).length().max(1e-12);
    let overscan = lens.edges().as_flattened().iter().map(widening).fold(1.0, f64::max);
    manifest::View {
        name: name.clone(),
        pose: frame.pose(camera),
        lens: manifest::Lens {
            size: terms.size,
            pinhole: terms.pinhole,
            model: terms.model as u32,
            radial: terms.radial,
            more_terms: terms.more_terms,
            reach_squared: terms.reach_squared,
            overscan: overscan.min(MOST_OVERSCAN) as f32,
        },
        distance: (project.capture.depths(view).subject / frame.unit) as f32,
        backdrop: (frame.exported_from_scene.rotation
            * backdrop_plane(camera, landmarks, frame.unit)
            * frame.unit)
            .as_vec3(),
        photo: None,
    }
}

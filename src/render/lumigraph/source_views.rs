//! What shaders know of the photos that a frame may blend: their table, their depth maps and their kept tiles.

use std::sync::Arc;

use glam::{DVec3, UVec2, Vec4};

use super::candidates::{Candidate, Candidates};
use crate::capture::Capture;
use crate::geometry::{Grid, Lens};
use crate::gpu::shaders::{constants::*, data, textures};
use crate::gpu::{Commands, Error, Format, Gpu, Image, Rows, Target, Texture};
use crate::lumigraph::{Atlas, Trim};
use crate::proxy::Revision;
use crate::render::mesh::GpuMesh;
use crate::render::scene::{Layer, PhotoArray};
use crate::render::uniforms::{Space, pinhole_in_pixels};
use crate::render::{Frame, Pace};

/// How many stale depth maps a live frame redraws, nearest first.
const DEPTH_MAPS_PER_FRAME: usize = 6;

type TableRow = [Vec4; COLUMNS as usize];

/// The photos of one frame.
#[derive(Clone)]
pub(super) struct SourceViews {
    /// The view in each row of the table.
    pub rows: Vec<usize>,
    /// And its layer.
    pub layers: Vec<usize>,
    pub table: textures::ViewTable,
    /// What that holds.
    contents: Vec<TableRow>,
    pub depth_maps: textures::DepthMaps,
    /// How those are read, as `depth_ratios` in `weighting.wgsl` takes it.
    pub occlusion: Vec4,
    pub kept_tiles: textures::KeptTiles,
    pub photos: textures::Photos,
    pub thumbnails: textures::Thumbnails,
    /// The lens of them all, unless they have `any_lens`.
    pub typical: data::Photo,
    pub any_lens: bool,
    pub is_trimmed: bool,
    pub is_packed: bool,
    /// Whether a photo gives way to others where it is masked.
    pub is_masked: bool,
}

impl SourceViews {
    pub fn row_of(&self, view: usize) -> Option<u32> {
        self.rows.iter().position(|&other| other == view).map(|row| row as u32)
    }

    pub fn depth_pinhole(&self, row: u32) -> Option<Vec4> {
        Some(self.contents.get(row as usize)?[COLUMN_DEPTH_PINHOLE as usize])
    }

    /// The same photos with other depth maps, whose lenses are given by layer.
    pub fn with_depth_maps(
        &self,
        commands: &mut Commands,
        table: &mut Target<textures::ViewTable>,
        depth_maps: &textures::DepthMaps,
        lens_of: impl Fn(usize) -> Option<Lens>,
        occlusion: Vec4,
    ) -> Result<Self, Error> {
        let mut other = Self {
            table: table.get(commands.gpu(), self.table.format(), self.table.size())?,
            depth_maps: depth_maps.clone(),
            occlusion,
            ..self.clone()
        };
        for (row, lens) in other.contents.iter_mut().zip(self.layers.iter().map(|&layer| lens_of(layer))) {
            if let Some(lens) = lens {
                row[COLUMN_DEPTH_PINHOLE as usize] = pinhole_in_pixels(&lens);
                other.typical.depth_pinhole = pinhole_in_pixels(&lens);
            }
        }
        other.write_table(commands).map(|()| other)
    }

    fn write_table(&self, commands: &mut Commands) -> Result<(), Error> {
        let size = UVec2::new(COLUMNS, self.contents.len() as u32);
        commands.write_image(&self.table, Rows::of_layer(0, size), bytemuck::cast_slice(&self.contents))
    }
}

/// What decides a frame's photos.
pub(super) struct Request<'a> {
    pub capture: &'a Capture,
    pub atlas: Option<&'a Atlas>,
    pub photos: &'a PhotoArray,
    pub frame: &'a Frame<'a>,
    pub landmarks: &'a [DVec3],
    /// What hides things from the photos, and its revision.
    pub mesh: &'a GpuMesh,
    pub revision: Revision,
    pub pace: Pace,
}

impl Request<'_> {
    pub fn trim(&self) -> Option<&Arc<Trim>> {
        self.atlas.map(|atlas| &atlas.trim).or(self.frame.trim.as_ref())
    }
}

pub(super) struct SourceViewCache {
    space: Space,
    /// The view in each layer of the photos that this was made for.
    views: Vec<usize>,
    candidates: Candidates,
    table: textures::ViewTable,
    depth_maps: textures::DepthMaps,
    /// The revision of the proxy that each depth map shows.
    depth_revisions: Vec<Option<Revision>>,
    has_stale_depth: bool,
    kept_tiles: Option<textures::KeptTiles>,
    /// What those tiles were made from.
    trim: Option<Arc<Trim>>,
}

impl SourceViewCache {
    pub fn new(gpu: &Gpu, capture: &Capture, photos: &PhotoArray, space: Space) -> Result<Self, Error> {
        let count = photos.layers.len() as u32;
        Ok(Self {
            space,
            views: photos.layers.iter().map(|layer| layer.view).collect(),
            candidates: Candidates::new(capture, photos, space.unit),
            table: Texture::new(gpu, Format::R32G32B32A32_SFLOAT, UVec2::new(COLUMNS, count), None)?,
            depth_maps: Texture::new(
                gpu,
                Image::DEPTH,
                photos.layers[0].depth_camera.lens.size,
                Some(count),
            )?,
            depth_revisions: vec![None; photos.layers.len()],
            has_stale_depth: false,
            kept_tiles: None,
            trim: None,
        })
    }

    pub fn is_for(&self, photos: &PhotoArray) -> bool {
        photos.layers.iter().map(|layer| &layer.view).eq(&self.views)
    }

    pub fn is_settled(&self) -> bool {
        !self.has_stale_depth && self.candidates.is_settled()
    }

    /// Nothing until the photos around the eye have arrived, since a blend of the first few would have ghosts.
    pub fn update(
        &mut self,
        commands: &mut Commands,
        request: &Request,
    ) -> Result<Option<SourceViews>, Error> {
        let layers = &request.photos.layers;
        let is_first = self.depth_revisions.iter().all(Option::is_none);
        let mut candidates = self.candidates.choose(request, is_first);
        let allowance =
            if is_first || request.pace == Pace::Still { usize::MAX } else { DEPTH_MAPS_PER_FRAME };
        self.draw_depth_maps(commands, request, &candidates, allowance)?;
        candidates.retain(|candidate| self.depth_revisions[candidate.layer].is_some());
        if candidates.is_empty() {
            return Ok(None);
        }
        let row = |candidate: &Candidate| table_row(candidate, &layers[candidate.layer], self.space);
        let views = SourceViews {
            rows: candidates.iter().map(|candidate| layers[candidate.layer].view).collect(),
            layers: candidates.iter().map(|candidate| candidate.layer).collect(),
            table: self.table.clone(),
            contents: candidates.iter().map(row).collect(),
            depth_maps: self.depth_maps.clone(),
            occlusion: Vec4::new(NEAR.recip(), 1.0, 0.0, 0.0),
            kept_tiles: self.kept_tiles(commands, request)?,
            photos: request.photos.array.clone(),
            thumbnails: request.photos.thumbnails.clone(),
            typical: layers[0].data,
            any_lens: !request.photos.share_a_plain_lens,
            is_trimmed: request.trim().is_some(),
            is_packed: request.atlas.is_some(),
            is_masked: request.capture.has_masks() && !request.capture.has_cut_outs(),
        };
        views.write_table(commands).map(|()| Some(views))
    }

    fn draw_depth_maps(
        &mut self,
        commands: &mut Commands,
        request: &Request,
        candidates: &[Candidate],
        allowance: usize,
    ) -> Result<(), Error> {
        let layers = candidates.iter().map(|candidate| candidate.layer);
        let stale: Vec<usize> =
            layers.filter(|&layer| self.depth_revisions[layer] != Some(request.revision)).collect();
        self.has_stale_depth = stale.len() > allowance;
        for layer in stale.into_iter().take(allowance) {
            let camera = self.space.camera(&request.photos.layers[layer].depth_camera);
            request.mesh.draw_depth(commands, &camera, &self.depth_maps, layer as u32)?;
            self.depth_revisions[layer] = Some(request.revision);
        }
        Ok(())
    }

    fn kept_tiles(
        &mut self,
        commands: &mut Commands,
        request: &Request,
    ) -> Result<textures::KeptTiles, Error> {
        let trim = request.trim();
        let is_current = self.trim.as_ref().map(Arc::as_ptr) == trim.map(Arc::as_ptr);
        if let Some(tiles) = self.kept_tiles.clone().filter(|_| is_current) {
            return Ok(tiles);
        }
        let layers: Vec<Grid<u32>> = match (request.atlas, trim) {
            (Some(atlas), _) => self.views.iter().map(|&view| atlas.entries(view)).collect(),
            (None, Some(trim)) => self.views.iter().map(|&view| trim.entries(view, |_| 0)).collect(),
            // Nothing reads it, but something must be bound.
            (None, None) => vec![Grid::from_fn(UVec2::ONE, |_| 0)],
        };
        let size = layers.iter().map(|layer| layer.size).fold(UVec2::ONE, UVec2::max);
        let tiles =
            textures::KeptTiles::new(commands.gpu(), Format::R32_UINT, size, Some(layers.len() as u32))?;
        for (layer, entries) in (0..).zip(&layers) {
            commands.write_image(
                &tiles,
                Rows::of_layer(layer, entries.size),
                bytemuck::cast_slice(&entries.cells),
            )?;
        }
        self.trim = trim.cloned();
        Ok(self.kept_tiles.insert(tiles).clone())
    }
}

fn table_row(candidate: &Candidate, layer: &Layer, space: Space) -> TableRow {
    let pose = layer.depth_camera.scene_from_camera;
    let data::Photo { camera, depth_pinhole, extent, half_texel } = layer.data;
    let mut row = [Vec4::ZERO; COLUMNS as usize];
    let mut set = |column: u32, texel: Vec4| row[column as usize] = texel;
    set(COLUMN_CENTRE, space.point(pose.translation).with_w(candidate.layer as f32 + candidate.fade / 2.0));
    set(COLUMN_ROTATION, pose.rotation.conjugate().as_quat().into());
    set(COLUMN_GAIN, candidate.gain.extend(layer.finest_level as f32));
    set(COLUMN_PINHOLE, camera.pinhole);
    set(COLUMN_RADIAL, camera.radial);
    set(COLUMN_MORE_TERMS, camera.more_terms);
    set(COLUMN_SIZE, camera.size.extend(camera.reach_squared).extend(camera.model));
    set(COLUMN_DEPTH_PINHOLE, depth_pinhole);
    set(COLUMN_EXTENT, (extent, half_texel).into());
    row
}

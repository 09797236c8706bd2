//! The photos' own depth maps on the GPU, and how they get there without holding up a frame.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use glam::UVec2;
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use crate::capture::detail::{InverseDepths, StoredMap};
use crate::capture::{Capture, Detail};
use crate::formats;
use crate::geometry::{Camera, Grid, Mesh};
use crate::gpu::shaders::textures::DepthMaps;
use crate::gpu::{Commands, Format, Image, Rows};
use crate::render::mesh::{GpuMesh, MeshBuffers};
use crate::render::scene::PhotoArray;
use crate::render::uniforms::Space;
use crate::render::{Error, Pace};

/// How many maps a live frame takes in.
const MAPS_PER_FRAME: usize = 4;

/// A detail that has wholly arrived. Its layers are those of the photos.
pub(super) struct ResidentDetail {
    pub detail: Arc<Detail>,
    pub maps: DepthMaps,
    /// Nothing for a photo with no map, whose layer is empty.
    pub pinholes: Vec<Option<Camera>>,
    /// The proxy that it was fitted to.
    pub proxy: Mesh,
    pub gpu_proxy: GpuMesh,
}

enum Part {
    Map {
        layer: usize,
        map: InverseDepths,
    },
    /// The proxy that the maps were fitted to, which comes last.
    Proxy(Mesh),
}

pub(super) struct DetailUpload {
    detail: Arc<Detail>,
    maps: DepthMaps,
    pinholes: Vec<Option<Camera>>,
    parts: Receiver<Result<Part, formats::Error>>,
}

impl DetailUpload {
    /// Nothing if no photo has a map. They are never finer than the photos, so they add less than half to those.
    pub fn start(
        commands: &Commands,
        detail: &Arc<Detail>,
        capture: &Capture,
        photos: &PhotoArray,
    ) -> Result<Option<Self>, Error> {
        let views = || photos.layers.iter().map(|layer| &capture.views[layer.view]);
        let stored: Vec<Option<StoredMap>> = views().map(|view| detail.map_of(view).cloned()).collect();
        let Some(largest) = stored.iter().flatten().map(|map| map.size).reduce(UVec2::max) else {
            return Ok(None);
        };
        let of_photos = photos.layers.iter().map(|layer| layer.stored_size).fold(UVec2::ONE, UVec2::max);
        let affordable = photos.detail_budget / (size_of::<f16>() * stored.len()) as f64;
        let pixels = affordable.min(of_photos.as_dvec2().element_product());
        let shrink = (pixels / largest.as_dvec2().element_product()).sqrt().min(1.0);
        let size = (largest.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE);

        let count = stored.len() as u32;
        let maps = DepthMaps(Image::texture_array(
            commands.gpu(),
            "the detail",
            Format::R16_SFLOAT,
            size,
            count,
            1,
        )?);
        let pinholes =
            views().zip(&stored).map(|(view, map)| map.as_ref().map(|_| Detail::pinhole(&view.camera, size)));
        let pinholes = pinholes.collect();

        let (sender, parts) = sync_channel(2 * MAPS_PER_FRAME);
        let source = Arc::clone(detail);
        // Only this thread waits for the frames. The pool's threads, which those need too, never do.
        std::thread::spawn(move || {
            let read = |&(layer, map): &(usize, &Option<StoredMap>)| {
                let map = match map {
                    Some(map) => source.load(map)?,
                    None => Grid::from_fn(size, |_| f16::ZERO),
                };
                Ok(Part::Map { layer, map: if map.size == size { map } else { map.resized(size) } })
            };
            let layers: Vec<_> = stored.iter().enumerate().collect();
            let maps =
                layers.chunks(MAPS_PER_FRAME).flat_map(|few| few.par_iter().map(read).collect::<Vec<_>>());
            let proxy = std::iter::once_with(|| source.load_proxy(&source.proxy).map(Part::Proxy));
            maps.chain(proxy).try_for_each(|part| sender.send(part))
        });
        Ok(Some(Self { detail: Arc::clone(detail), maps, pinholes, parts }))
    }

    /// Takes in what there is time for, and returns the detail once that was all.
    pub fn receive(
        &self,
        commands: &mut Commands,
        space: Space,
        pace: Pace,
    ) -> Result<Option<ResidentDetail>, Error> {
        for taken in 0.. {
            let part = match pace {
                Pace::Still => self.parts.recv().ok(),
                Pace::Live if taken < MAPS_PER_FRAME => self.parts.try_recv().ok(),
                Pace::Headset if taken == 0 => self.parts.try_recv().ok(),
                _ => None,
            };
            match part.transpose()? {
                Some(Part::Map { layer, map }) => {
                    let bytes = bytemuck::cast_slice(map.cells.reinterpret_cast());
                    commands.write_image(&self.maps, Rows::of_layer(layer as u32, map.size), bytes)?;
                    if taken % MAPS_PER_FRAME == MAPS_PER_FRAME - 1 && pace == Pace::Still {
                        // The copies on their way would otherwise take as much memory again.
                        commands.submit()?;
                    }
                }
                Some(Part::Proxy(proxy)) => {
                    return Ok(Some(ResidentDetail {
                        detail: Arc::clone(&self.detail),
                        maps: self.maps.clone(),
                        pinholes: self.pinholes.clone(),
                        gpu_proxy: MeshBuffers::default().update(commands, space, &proxy)?,
                        proxy,
                    }));
                }
                None => break,
            }
        }
        Ok(None)
    }
}

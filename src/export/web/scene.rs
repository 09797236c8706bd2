//! A page's scene: a lumigraph, where its visitor may go, and the lumigraphs that are placed in it.

use glam::{DQuat, DVec3};

use super::compression::Compression;
use super::lumigraph::PreparedLumigraph;
use super::manifest::{self, Files, Placement, Pose};
use super::{PageScene, Placed, title_of, visit};
use crate::formats::Remarks;
use crate::geometry::Bounds;
use crate::lumigraph::{Error, Order};
use crate::progress::Progress;
use crate::proxy::BACKGROUND;

pub(super) struct PreparedScene<'a> {
    /// Without its lumigraphs.
    described: manifest::Scene,
    /// The first is the one that the others are placed in.
    lumigraphs: Vec<PreparedLumigraph<'a>>,
}

impl<'a> PreparedScene<'a> {
    pub fn new(
        scene: &PageScene<'a>,
        order: Order,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<Self, Error> {
        let project = scene.project;
        let host = PreparedLumigraph::new(project, order, remarks, progress)?;
        let frame = host.frame;
        let described = manifest::Scene {
            title: title_of(project),
            origin: frame.exported_from_scene * frame.subject,
            unit: frame.unit,
            is_metric: project.is_metric,
            eye_distance: (project.default_baseline() / frame.unit) as f32,
            start: visit::start(&host, scene.start),
            zone: visit::zone(&host),
            paths: visit::paths(&host, remarks),
            lumigraphs: vec![],
        };
        let mut lumigraphs = vec![host];
        for placed in &scene.placed {
            let mut guest = PreparedLumigraph::new(placed.project, order, remarks, progress)?;
            guest.placement = Some(placement_of(placed, &guest, &lumigraphs[0], remarks));
            lumigraphs.push(guest);
        }
        Ok(Self { described, lumigraphs })
    }

    pub fn photos(&self) -> usize {
        self.lumigraphs.iter().map(|lumigraph| lumigraph.published.len()).sum()
    }

    pub fn encode(
        &mut self,
        compression: Compression,
        has_preview: bool,
        files: &mut Files,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<manifest::Scene, Error> {
        let mut scene = self.described.clone();
        for lumigraph in &mut self.lumigraphs {
            let previewed = (has_preview && lumigraph.placement.is_none()).then_some(scene.start.view);
            scene.lumigraphs.push(lumigraph.encode(compression, previewed, files, remarks, progress)?);
        }
        Ok(scene)
    }
}

fn placement_of(
    placed: &Placed,
    guest: &PreparedLumigraph,
    host: &PreparedLumigraph,
    remarks: &mut Remarks,
) -> Placement {
    /// The detail reaches past the proxy by up to this share of its size.
    const MARGIN: f64 = 0.05;
    let name = title_of(guest.project);
    if !guest.project.is_metric || !host.project.is_metric {
        remarks.note(format!("{name}: it or its host has no scale, so their units are taken to be the same"));
    }
    let origin = guest.project.world_from_scene().map(|frame| guest.frame.point(frame.inverse().translation));
    if origin.is_none() {
        remarks.note(format!(
            "{name}: it is not oriented, so it is placed by its subject and not by its origin"
        ));
    }
    let scene_from_world = host.project.world_from_scene().unwrap_or_default().inverse();
    let rotation = DQuat::from_rotation_y(placed.heading);
    let scale = placed.scale * guest.frame.unit / host.frame.unit;
    let position = host.frame.point(scene_from_world * placed.position)
        - rotation * origin.unwrap_or(DVec3::ZERO) * scale;

    let labels = guest.proxy.labels();
    let object = guest.proxy.with_faces(|face| labels[face] != Some(BACKGROUND));
    let bounds =
        Bounds::around(object.vertices.iter().map(|&vertex| guest.frame.point(vertex)).chain([DVec3::ZERO]));
    let margin = MARGIN * bounds.size().max_element();
    Placement {
        pose: Pose { position: position.as_vec3(), rotation: rotation.as_quat() },
        scale: scale as f32,
        bounds: [bounds.low - margin, bounds.high + margin].map(|corner| corner.as_vec3()),
    }
}

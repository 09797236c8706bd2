//! What figures must be like to be drawn. They come from flags, and from a file that people edit.

use glam::DVec3;

use super::{Axis, Figures, Mirror, Object, Paint, Surroundings};
use crate::formats::file::is_plain_name;
use crate::geometry::Mesh;

fn require(holds: bool, otherwise: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn at_most(limit: usize, count: usize, what: &str) -> Result<(), String> {
    require(count <= limit, format!("{count} {what} are more than the limit of {limit}"))
}

fn is_positive(value: f64) -> bool {
    value > 0.0 && value.is_finite()
}

fn check_share(value: f64, what: &str) -> Result<(), String> {
    require((0.0..=1.0).contains(&value), format!("{what} must lie between 0 and 1, not {value}"))
}

fn check_axis(axis: &Axis, part: &str) -> Result<(), String> {
    require(
        is_positive(axis.ends[0].distance(axis.ends[1])),
        format!("an axis on {part} has no length; give it two different ends"),
    )?;
    require(is_positive(axis.reach), format!("the reach of an axis on {part} must be above 0"))?;
    check_share(axis.hardness, "hardness")
}

fn check_paint(paint: &Paint) -> Result<(), String> {
    require(is_positive(paint.texture_size), "a texture's size must be above 0")?;
    require(
        paint.texture.as_deref().is_none_or(is_plain_name),
        "a texture must lie inside the folder `textures`",
    )
}

fn check_object(name: &str, object: &Object) -> Result<(), String> {
    check_share(object.copycat.unwrap_or(0.0), "a copycat shadow's strength")?;
    check_share(object.ramp, "a ramp")?;
    require(
        object.copycat_plane.is_none_or(|normal| is_positive(normal.length())),
        format!("the copycat plane of {name} has no normal"),
    )?;
    object.parts.values().try_for_each(check_paint)?;
    at_most(16, object.anchors.len().max(object.stretches.len()), "anchors or stretches in an object")?;
    for anchor in &object.anchors {
        require(
            anchor.parts.iter().all(|part| object.parts.contains_key(part)),
            format!("an anchor of {name} is on a part that is not painted in it"),
        )?;
        let lengths =
            [anchor.points[0] - anchor.points[1], anchor.along.unwrap_or(DVec3::X)].map(DVec3::length);
        require(
            lengths.into_iter().all(is_positive),
            format!("an anchor of {name} has its points in one place, or no direction"),
        )?;
    }
    let mut thicknesses = object.stretches.iter().map(|stretch| stretch.ends[0].distance(stretch.ends[1]));
    require(
        thicknesses.all(is_positive),
        format!("a stretch of {name} has no length; give it two different ends"),
    )
}

fn check_mirror(mirror: &Mirror, mesh: &Mesh) -> Result<(), String> {
    check_share(mirror.reflectance, "a mirror's reflectance")?;
    require(
        (0.0..=10.0).contains(&mirror.roughness_deg),
        "a mirror's roughness must lie between 0° and 10°",
    )?;
    mirror.part.iter().try_for_each(|part| mesh.part(part).map(drop))
}

fn check_surroundings(&Surroundings { sky, bounce, blur_deg }: &Surroundings) -> Result<(), String> {
    let mut levels = sky.to_array().into_iter().chain(bounce.to_array());
    require(levels.all(|level| (0.0..=100.0).contains(&level)), "ambient light must lie between 0 and 100")?;
    require((0.0..=2.0).contains(&blur_deg), "the blur must lie between 0° and 2°")
}

impl Mesh {
    /// The faces of a part, or a message that lists the parts.
    pub(crate) fn part(&self, name: &str) -> Result<&[u32], String> {
        self.parts.get(name).map(Vec::as_slice).ok_or_else(|| {
            let known: Vec<&str> = self.parts.keys().map(String::as_str).take(60).collect();
            let known =
                if known.is_empty() { "none; P in the station names one".into() } else { known.join(", ") };
            format!("no part is named {name}; the proxy has {known}")
        })
    }
}

impl Figures {
    /// These four are the sizes of the shaders' tables.
    pub(crate) const MOST_LIGHTS: usize = 4;
    pub(crate) const MOST_COPYCATS: usize = 7;
    pub(crate) const MOST_CONDITIONS: usize = 16;
    const MOST_CUTS: usize = 128;

    pub(crate) fn check(&self, mesh: &Mesh, up: DVec3) -> Result<(), String> {
        at_most(Self::MOST_LIGHTS, self.lights.len(), "lights")?;
        at_most(
            Self::MOST_COPYCATS,
            self.objects.values().filter_map(|object| object.copycat).count(),
            "figures",
        )?;
        at_most(Self::MOST_CUTS, self.cuts.len().max(self.bends.len()), "cuts or bends")?;
        for light in &self.lights {
            let height = light.direction.normalize_or_zero().dot(up);
            require(height > 1e-3, "a light is at or below the ground; give it an elevation above 0°")?;
            require(
                (0.0..=100.0).contains(&light.strength),
                "a light's strength must lie between 0 and 100",
            )?;
            require(
                (0.0..=30.0).contains(&light.softness_deg),
                "a light's softness must lie between 0° and 30°",
            )?;
        }
        for (name, object) in &self.objects {
            let stretched = object.stretches.iter().flat_map(|stretch| &stretch.parts);
            let anchored = object.anchors.iter().flat_map(|anchor| &anchor.parts);
            object
                .parts
                .keys()
                .chain(stretched)
                .chain(anchored)
                .try_for_each(|part| mesh.part(part).map(drop))?;
            check_object(name, object)?;
        }
        for cut in &self.cuts {
            let part = &cut.part;
            cut.parts().try_for_each(|part| mesh.part(part).map(drop))?;
            require(cut.behind.as_ref() != Some(part), format!("{part} cannot be behind itself"))?;
            require(
                cut.behind.is_some() || !cut.axes.is_empty(),
                format!("a cut of {part} needs an axis, or a part to be behind"),
            )?;
            cut.axes.iter().try_for_each(|axis| check_axis(axis, part))?;
            let own = self.cuts.iter().filter(|other| other.part == *part);
            let conditions = own.map(|cut| cut.axes.len() + cut.behind.iter().len()).sum();
            at_most(Self::MOST_CONDITIONS, conditions, &format!("axes and overlaps on {part}"))?;
        }
        for bend in &self.bends {
            mesh.part(&bend.part)?;
            let is_painted = self.object_of(&bend.part).is_some();
            require(
                is_painted,
                format!("only a painted part can be bent; `vergence impossible paint` paints {}", bend.part),
            )?;
            require(bend.depth.is_finite(), "a bend's depth must be a number")?;
            check_axis(&bend.axis, &bend.part)?;
        }
        self.mirror.iter().try_for_each(|mirror| check_mirror(mirror, mesh))?;
        self.surroundings.iter().try_for_each(check_surroundings)?;
        if let Some(home) = self.viewpoint {
            require(
                is_positive(home.eye.distance(home.target)),
                "the viewpoint's eye must be apart from its target",
            )?;
            require(
                (0.1..170.0).contains(&home.field_of_view_deg),
                "the field of view must lie between 0.1° and 170°",
            )?;
        }
        self.ground.iter().try_for_each(|ground| {
            require(ground.point.is_finite(), "the ground must have a place")?;
            check_paint(&ground.paint)
        })
    }
}

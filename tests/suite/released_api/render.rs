//! `vergence::render`, as released.

use std::fmt::{Debug, Display};
use std::sync::Arc;

use glam::UVec2;
use serde::de::DeserializeOwned;
use vergence::render::{Adapter, Blend, Error, Frame, GpuError, Show, Stereo, adapters};
use vergence::{capture, display, formats, lumigraph, proxy};

fn has_blend(_: Blend) {
    implements!(Blend: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
    let _ = [Blend::Vertex, Blend::Pixel, Blend::Focused];
}

fn has_frame<'a>(it: Frame<'a>) {
    implements!(Frame<'static>: Send + Sync + Clone + Debug);
    let _: &capture::Viewpoint = &it.viewpoint;
    let _: &&'a proxy::Proxy = &it.proxy;
    let _: &Show = &it.show;
    let _: &Stereo = &it.stereo;
    let _: &bool = &it.swap_eyes;
    let _: &bool = &it.wireframe;
    let _: &bool = &it.points;
    let _: &Option<Blend> = &it.blend;
    let _: &Option<Arc<lumigraph::Trim>> = &it.trim;
    let _: fn(capture::Viewpoint, &'a proxy::Proxy, Show) -> Frame<'a> = Frame::new;
}

fn has_show(_: Show) {
    implements!(Show: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
    let _: fn(usize) -> Show = Show::Textured;
    let _ = [
        Show::Photos,
        Show::Lumigraph,
        Show::BlendingField,
        Show::Discarded,
        Show::Shaded,
        Show::HeatMap,
        Show::TestCard,
    ];
}

fn has_stereo(_: Stereo) {
    implements!(Stereo: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq + DeserializeOwned);
    implements!(Stereo: Display + std::str::FromStr);
    let _ = [
        Stereo::Mono,
        Stereo::Left,
        Stereo::Right,
        Stereo::SideBySide,
        Stereo::HalfSideBySide,
        Stereo::TopBottom,
        Stereo::Anaglyph,
        Stereo::Rows,
        Stereo::Columns,
        Stereo::Checkerboard,
        Stereo::Separate,
    ];
    let _: &[(&str, Stereo)] = Stereo::NAMED;
    let _: fn(Stereo, UVec2) -> UVec2 = Stereo::target_size;
}

fn has_adapter(it: Adapter) {
    implements!(Adapter: Send + Sync + Clone + Debug);
    let _: &String = &it.name;
    let _: &bool = &it.is_hardware;
    let _: &bool = &it.is_usable;
}

fn has_gpu_error(_: GpuError) {
    implements!(GpuError: Send + Sync + Debug + std::error::Error + Display);
    let _: fn(String) -> GpuError = GpuError::NoSuchDevice;
    let _: fn(String) -> GpuError = GpuError::Validation;
    let _: fn(&'static str) -> GpuError = GpuError::OutOfMemory;
    let _: fn(String) -> GpuError = GpuError::TooLarge;
    let _: fn(String) -> GpuError = GpuError::Runtime;
    let _: fn(String) -> GpuError = GpuError::Driver;
    let _ = [GpuError::NoLoader, GpuError::NoDevice, GpuError::NoValidationLayer, GpuError::Lost];
    implements!(display::Error: From<GpuError>);
    implements!(Error: From<GpuError>);
}

const _: fn() -> Result<Vec<Adapter>, GpuError> = adapters;

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<GpuError>);
    implements!(Error: From<formats::Error>);
    let _: fn(GpuError) -> Error = Error::Gpu;
    let _: fn(formats::Error) -> Error = Error::Photo;
    implements!(display::Error: From<Error>);
}

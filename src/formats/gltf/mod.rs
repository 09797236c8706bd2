//! glTF 2.0, binary and text. Only its meshes are read.

mod animation;
mod read;
mod scene;
mod schema;
mod write;

pub(crate) use animation::{Motion, MovingThing};
pub(super) use read::parse;
pub(crate) use write::Document;

const MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BINARY_CHUNK: &[u8] = b"BIN\0";

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

const POINTS: u32 = 0;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

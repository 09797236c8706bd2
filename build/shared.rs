//! The Rust for the data and the constants that shaders share with it.

use std::collections::BTreeMap;

use naga::{
    ArraySize, Expression, Handle, Literal, Module, Scalar, ScalarKind, StructMember, Type, TypeInner,
};

use crate::Result;

/// Generated definitions, by name.
#[derive(Default, Hash)]
pub struct Definitions(BTreeMap<String, String>);

impl Definitions {
    /// Several shaders may give the same definition, but a name means one thing in all of them.
    pub fn add(&mut self, name: &str, definition: String) -> Result<()> {
        match self.0.insert(name.into(), definition.clone()) {
            Some(other) if other != definition => {
                Err(format!("two shaders mean different things by `{name}`").into())
            }
            _ => Ok(()),
        }
    }

    pub fn text(&self) -> String {
        self.0.values().cloned().collect()
    }
}

/// The Rust type with a WGSL type's layout. The structs that it needs are added to `structs`.
pub fn rust_type(module: &Module, ty: Handle<Type>, structs: &mut Definitions) -> Result<String> {
    let prefix = |scalar: Scalar| match scalar.kind {
        ScalarKind::Uint => "U",
        ScalarKind::Sint => "I",
        _ => "",
    };
    Ok(match &module.types[ty].inner {
        TypeInner::Scalar(Scalar::F32) => "f32".into(),
        TypeInner::Scalar(Scalar::U32) => "u32".into(),
        TypeInner::Scalar(Scalar::I32) => "i32".into(),
        &TypeInner::Vector { size, scalar } => format!("glam::{}Vec{}", prefix(scalar), size as u8),
        // A column of three is padded to four.
        &TypeInner::Matrix { columns, rows, .. } => {
            format!("[glam::Vec{}; {}]", (rows as u8).next_power_of_two(), columns as u8)
        }
        &TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            format!("[{}; {length}]", rust_type(module, base, structs)?)
        }
        TypeInner::Struct { members, span } => {
            let name = module.types[ty].name.clone().unwrap_or_default();
            let definition = rust_struct(module, &name, members, *span, structs)?;
            structs.add(&name, definition)?;
            format!("data::{name}")
        }
        other => return Err(format!("Rust cannot be given a {other:?}").into()),
    })
}

/// It has a field for each gap that WGSL leaves, and assertions that the compiler agrees about every offset.
fn rust_struct(
    module: &Module,
    name: &str,
    members: &[StructMember],
    size: u32,
    structs: &mut Definitions,
) -> Result<String> {
    let mut fields = String::new();
    let mut assertions = format!("    assert!(size_of::<{name}>() == {size});\n");
    for (index, StructMember { name: field, ty, offset, .. }) in members.iter().enumerate() {
        let field = field.as_deref().unwrap_or_default();
        fields += &format!("    pub {field}: {},\n", rust_type(module, *ty, structs)?);
        assertions += &format!("    assert!(std::mem::offset_of!({name}, {field}) == {offset});\n");
        let end = offset + module.types[*ty].inner.size(module.to_ctx());
        let gap = members.get(index + 1).map_or(size, |next| next.offset) - end;
        if gap > 0 {
            fields += &format!("    pub padding_after_{field}: [u32; {}],\n", gap / 4);
        }
    }
    let derives = "#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]\n#[repr(C)]";
    Ok(format!("{derives}\npub struct {name} {{\n{fields}}}\nconst _: () = {{\n{assertions}}};\n"))
}

pub fn rust_constant(module: &Module, name: &str) -> Result<String> {
    let constant = module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name));
    match constant.map(|(_, constant)| &module.global_expressions[constant.init]) {
        Some(Expression::Literal(Literal::F32(value))) => Ok(format!("pub const {name}: f32 = {value:?};\n")),
        Some(Expression::Literal(Literal::U32(value))) => Ok(format!("pub const {name}: u32 = {value};\n")),
        _ => Err(format!("the shared constant {name} must be an f32 or a u32").into()),
    }
}

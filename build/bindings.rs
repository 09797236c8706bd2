//! The Rust through which a shader is given its inputs. `src/gpu/shaders.rs` describes it.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use naga::{AddressSpace, ImageClass, StorageAccess, TypeInner};

use crate::Result;
use crate::compile::Compiled;
use crate::shared::{Definitions, rust_constant, rust_type};
use crate::source::{Part, Shader};

#[derive(Default, Hash)]
pub struct Generated {
    constants: Definitions,
    data: Definitions,
    textures: Definitions,
    inputs: Definitions,
    shaders: Definitions,
}

/// One bound variable.
struct Slot {
    /// The name of its Vulkan descriptor type.
    descriptor: &'static str,
    /// The type of its field. A sampler needs none.
    field: Option<String>,
    /// The expression for its `Binding`.
    binding: String,
}

/// `lumigraph/hole_fill` becomes `hole_fill`.
fn own_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// And `HoleFill`.
fn type_name(name: &str) -> String {
    own_name(name).split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

impl Generated {
    /// Changes with anything that Rust knows of a shader.
    pub fn interface_hash(shader: &Shader, compiled: &Compiled) -> Result<u64> {
        let mut alone = Self::default();
        let descriptors = alone.add_interface(shader, compiled)?;
        let mut hasher = DefaultHasher::new();
        (alone, descriptors, stages(compiled)).hash(&mut hasher);
        Ok(hasher.finish())
    }

    /// Adds a shader, given the SPIR-V file of each of its variants.
    pub fn add(&mut self, shader: &Shader, compiled: &Compiled, variants: &[PathBuf]) -> Result<()> {
        let descriptors = self.add_interface(shader, compiled)?.join(", ");
        let variants: String = variants.iter().map(|file| format!("include_bytes!({file:?}), ")).collect();
        let definition = format!(
            "impl From<{inputs}<'_>> for Bound {{
                fn from(inputs: {inputs}) -> Self {{
                    static SHADER: Shader = Shader {{
                        name: {name:?}, variants: &[{variants}], descriptors: &[{descriptors}], {stages},
                        interface_hash: {hash},
                    }};
                    let mut bound = Bound::new(&SHADER);
                    inputs.bind(&mut bound);
                    bound
                }}
            }}\n",
            inputs = type_name(shader.name),
            name = shader.name,
            stages = stages(compiled),
            hash = Self::interface_hash(shader, compiled)?,
        );
        self.shaders.add(&type_name(shader.name), definition)
    }

    /// Returns the descriptor type of each binding.
    fn add_interface(&mut self, shader: &Shader, compiled: &Compiled) -> Result<Vec<String>> {
        for name in shader.parts.iter().flat_map(Part::shared_constants) {
            self.constants.add(name, rust_constant(&compiled.module, name)?)?;
        }
        let has_inputs = |part: &&Part| part.bindings().chain(part.switches()).next().is_some();
        let used: Vec<&Part> = shader.parts[1..].iter().filter(has_inputs).collect();
        let mut descriptors = self.add_inputs(&shader.parts[0], &used, compiled)?;
        for part in used {
            descriptors.extend(self.add_inputs(part, &[], compiled)?);
        }
        Ok(descriptors)
    }

    /// Adds the struct for what a file declares, with a field more for each that it has `used`.
    fn add_inputs(&mut self, part: &Part, used: &[&Part], compiled: &Compiled) -> Result<Vec<String>> {
        let mut fields = String::new();
        let mut steps = String::new();
        let mut descriptors = Vec::new();
        for name in part.bindings() {
            let slot = self.slot(name, compiled)?;
            fields.extend(slot.field.map(|field| format!("    pub {name}: &'a {field},\n")));
            steps += &format!("        bound.push({});\n", slot.binding);
            descriptors.push(format!("DescriptorType::{}", slot.descriptor));
        }
        for switch in part.switches().map(str::to_lowercase) {
            fields += &format!("    pub {switch}: bool,\n");
            steps += &format!("        bound.push_switch(self.{switch});\n");
        }
        for other in used {
            fields += &format!("    pub {}: {}<'a>,\n", own_name(other.name), type_name(other.name));
            steps += &format!("        self.{}.bind(bound);\n", own_name(other.name));
        }
        let name = type_name(part.name);
        let definition = format!(
            "#[derive(Clone, Copy)]\npub struct {name}<'a> {{\n{fields}}}\n\
             impl {name}<'_> {{\n    fn bind(&self, bound: &mut Bound) {{\n{steps}    }}\n}}\n"
        );
        self.inputs.add(&name, definition).map(|()| descriptors)
    }

    fn slot(&mut self, name: &str, compiled: &Compiled) -> Result<Slot> {
        let module = &compiled.module;
        let variable = compiled.variable(name)?;
        let slot = |descriptor, field, binding: &str| Slot {
            descriptor,
            field: Some(field),
            binding: format!("Binding::{binding}(self.{name})"),
        };
        Ok(match (variable.space, &module.types[variable.ty].inner) {
            (AddressSpace::Uniform, _) => {
                slot("UNIFORM_BUFFER", rust_type(module, variable.ty, &mut self.data)?, "uniform")
            }
            (AddressSpace::Storage { access }, &TypeInner::Array { base, .. }) => {
                let field = format!("Storage<{}>", rust_type(module, base, &mut self.data)?);
                let is_written = access.contains(StorageAccess::STORE);
                slot("STORAGE_BUFFER", field, if is_written { "written_buffer" } else { "read_buffer" })
            }
            (_, TypeInner::Sampler { .. }) => Slot {
                descriptor: "SAMPLER",
                field: None,
                binding: format!("Binding::Sampler(Sampler::{})", type_name(name)),
            },
            (_, TypeInner::Image { class, .. }) => {
                let texture = type_name(name);
                self.textures
                    .add(&texture, format!("texture!({texture}, {:?});\n", name.replace('_', " ")))?;
                match class {
                    ImageClass::Storage { .. } => {
                        slot("STORAGE_IMAGE", format!("textures::{texture}"), "written_image")
                    }
                    _ => slot("SAMPLED_IMAGE", format!("textures::{texture}"), "read_image"),
                }
            }
            _ => return Err(format!("{name} is neither a uniform, an array, a texture nor a sampler").into()),
        })
    }
}

/// The fields of a `Shader` that describe its entry points.
fn stages(compiled: &Compiled) -> String {
    let entries = &compiled.module.entry_points;
    let has_fragment_stage = entries.iter().any(|entry| entry.name == "fragment");
    let workgroup = entries.first().map_or([0; 3], |entry| entry.workgroup_size);
    format!("has_fragment_stage: {has_fragment_stage}, workgroup: {:?}", &workgroup[..2])
}

impl fmt::Display for Generated {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "pub mod constants {{\n{}}}", self.constants.text())?;
        writeln!(out, "pub mod data {{\nuse super::data;\n{}}}", self.data.text())?;
        writeln!(out, "pub mod textures {{\n{}}}", self.textures.text())?;
        write!(out, "{}{}", self.inputs.text(), self.shaders.text())
    }
}

//! The text of the shaders.
//!
//! A file is named by its path without the extension. A line `// use NAME` brings another in, and a file that no other
//! uses is a shader. `override NAME: bool;` declares a switch: the shader is compiled once for each setting.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Result;

pub struct Sources(BTreeMap<String, String>);

/// One file's part of a shader.
pub struct Part<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// A shader's own file, followed by all that it uses.
pub struct Shader<'a> {
    pub name: &'a str,
    pub parts: Vec<Part<'a>>,
}

fn imports(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix("// use "))
}

fn switch_in(line: &str) -> Option<&str> {
    line.strip_prefix("override ")?.strip_suffix(": bool;")
}

impl Sources {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut files = BTreeMap::new();
        for technique in folder.read_dir()? {
            let technique = technique?;
            for file in technique.path().read_dir().into_iter().flatten() {
                let file = file?;
                if let Some(stem) = file.file_name().to_string_lossy().strip_suffix(".wgsl") {
                    let name = format!("{}/{stem}", technique.file_name().display());
                    files.insert(name, fs::read_to_string(file.path())?);
                }
            }
        }
        Ok(Self(files))
    }

    pub fn shaders(&self) -> Result<Vec<Shader<'_>>> {
        let is_used = |name: &str| self.0.values().flat_map(|text| imports(text)).any(|used| used == name);
        self.0.keys().filter(|name| !is_used(name)).map(|name| self.assemble(name)).collect()
    }

    pub fn assemble<'a>(&'a self, name: &'a str) -> Result<Shader<'a>> {
        let mut parts: Vec<Part> = Vec::new();
        let mut wanted = vec![name];
        while let Some(next) = wanted.pop() {
            if parts.iter().all(|part| part.name != next) {
                let text =
                    self.0.get(next).ok_or_else(|| format!("{name} uses {next}, which does not exist"))?;
                parts.push(Part { name: next, text });
                wanted.extend(imports(text));
            }
        }
        Ok(Shader { name, parts })
    }
}

impl Part<'_> {
    pub fn switches(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(switch_in)
    }

    /// The names of the bound variables, in the order of their declarations.
    pub fn bindings(&self) -> impl Iterator<Item = &str> {
        let declarations = self.text.lines().filter(|line| line.starts_with("@group("));
        declarations.filter_map(|line| line.split_once(':')?.0.rsplit(' ').next())
    }

    /// The names of the constants that Rust shares, which are those under a `///` comment.
    pub fn shared_constants(&self) -> impl Iterator<Item = &str> {
        let documented =
            self.text.lines().zip(self.text.lines().skip(1)).filter(|(above, _)| above.starts_with("///"));
        documented.filter_map(|(_, line)| Some(line.strip_prefix("const ")?.split_once(':')?.0))
    }
}

impl Shader<'_> {
    pub fn variants(&self) -> usize {
        1 << self.parts.iter().flat_map(Part::switches).count()
    }

    /// The text of one variant, in whose number the first switch is the highest bit.
    pub fn text(&self, variant: usize) -> String {
        let mut bit = self.variants();
        let mut text = String::new();
        for line in self.parts.iter().flat_map(|part| part.text.lines()) {
            match switch_in(line) {
                Some(switch) => {
                    bit /= 2;
                    text += &format!("const {switch} = {};", variant & bit != 0);
                }
                None => text += line,
            }
            text.push('\n');
        }
        text
    }
}

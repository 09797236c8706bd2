//! What a reader chose, left out or found doubtful.

/// Sentences for the user.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Remarks {
    /// What was chosen where there was a choice.
    pub notes: Vec<String>,
    /// What was lost, or is likely wrong.
    pub warnings: Vec<String>,
}

impl Remarks {
    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.notes.extend(other.notes);
        self.warnings.extend(other.warnings);
    }

    /// The first of the alternatives that have most photos. The rest are named in a warning.
    pub(super) fn take_largest<T>(&mut self, kind: &str, mut alternatives: Vec<Alternative<T>>) -> Option<T> {
        alternatives.sort_by_key(|alternative| std::cmp::Reverse(alternative.photos));
        let describe =
            |Alternative { name, photos, .. }: &Alternative<T>| format!("{name} ({photos} photos)");
        let (largest, rest) = alternatives.split_first()?;
        let rest: Vec<String> = rest.iter().filter(|other| other.photos > 0).map(describe).collect();
        if !rest.is_empty() {
            self.warn(format!(
                "there are {} {kind}, which have no coordinates in common; took {}, and left out {}",
                rest.len() + 1,
                describe(largest),
                some_of(&rest)
            ));
        }
        Some(alternatives.swap_remove(0).content)
    }
}

/// One of several reconstructions of a scene.
pub(super) struct Alternative<T> {
    pub name: String,
    pub photos: usize,
    pub content: T,
}

/// The first few names of a list, and how many more it has.
pub(crate) fn some_of(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 5;
    let first = names.iter().take(MOST).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > MOST { format!("{first} and {} more", names.len() - MOST) } else { first }
}

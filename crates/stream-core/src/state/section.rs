//! The frame around one component's state.

/// Opens a section. No number starts with these bytes: no varint ends so, and as a float they are
/// a NaN.
pub(super) const MARK: [u8; 10] = [0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFE];
/// Opens a section of model format 2, which has no version.
const FORMAT_2_MARK: [u8; 10] = [0xFF; 10];

/// The name of a component's state, and the version of its layout. Versions count from 1, and the
/// sections of model format 2 are read as version 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section<'a> {
    pub(super) name: &'a str,
    pub(super) version: u32,
    pub(super) is_derived: bool,
}

impl<'a> Section<'a> {
    /// State that would be lost, so a release that does not know it refuses the file.
    pub const fn new(name: &'a str, version: u32) -> Self {
        Self { name, version, is_derived: false }
    }

    /// State that a model can do without or rebuild, so a release that does not know it skips it.
    pub const fn derived(name: &'a str, version: u32) -> Self {
        Self { name, version, is_derived: true }
    }

    /// The section that `bytes` start with, its contents, and what follows them.
    pub(super) fn split(bytes: &'a [u8]) -> Option<(Self, &'a [u8], &'a [u8])> {
        let ((name, version, is_derived), rest) = match bytes.split_first_chunk()? {
            (&MARK, rest) => postcard::take_from_bytes(rest).ok()?,
            (&FORMAT_2_MARK, rest) => {
                postcard::take_from_bytes(rest).map(|(name, rest)| ((name, 0, false), rest)).ok()?
            }
            _ => return None,
        };
        let (length, rest) = rest.split_first_chunk()?;
        let (contents, rest) =
            rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        Some((Self { name, version, is_derived }, contents, rest))
    }
}

//! The owner, mode and extended attributes of an output file on Unix.

use std::fs::{File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xattr::FileExt;

use super::{Sources, create_temporary_file};
use crate::input::is_standard_stream;

const ACL_ATTRIBUTE: &str = "system.posix_acl_access";
const GROUP_READ: u32 = 0o040;
const OTHER_READ: u32 = 0o004;

/// Gives `file`, which is empty and has mode 0600, the permissions that `target` will have.
///
/// `existing` describes the file now at `target`. No step grants more access than the final state.
pub fn set_permissions(
    file: &File,
    target: &Path,
    existing: Option<&Metadata>,
    sources: Sources,
) -> Result<()> {
    let mut restricted_sources = Vec::new();
    for path in sources.paths {
        restricted_sources.extend(SourceAccess::read(path)?.filter(|it| !it.is_world_readable()));
    }
    let executable = sources.execute_bits_source.map(SourceAccess::read).transpose()?.flatten();
    let execute_bits = executable.map_or(0, |it| it.metadata.mode() & 0o111);
    let mut mode = match existing {
        Some(existing) => {
            ensure!(
                existing.nlink() <= 1,
                "the file has {} hard links, which replacing it would separate; remove it or replace it with a copy",
                existing.nlink()
            );
            copy_owner(existing, file, &restricted_sources)?;
            copy_extended_attributes(target, file, restricted_sources.is_empty())?;
            existing.mode() | (execute_bits & (existing.mode() >> 2))
        }
        // The kernel applies the umask or the directory's default ACL to this empty probe file.
        None => create_temporary_file(target, 0o666 | execute_bits)?.as_file().metadata()?.mode(),
    } & 0o777;
    let metadata = file.metadata()?;
    // With an ACL, the group bits also apply to other users and groups.
    let uses_acl = has_acl(file.get_xattr(ACL_ATTRIBUTE)) || has_acl(xattr::get(target, ACL_ATTRIBUTE));
    let group_id = (!uses_acl).then_some(metadata.gid());
    for source in &restricted_sources {
        mode &= source.get_allowed_mode(group_id);
    }
    // File systems with fixed modes reject `fchmod`.
    if mode != metadata.mode() & 0o777 {
        file.set_permissions(Permissions::from_mode(mode))?;
    }
    Ok(())
}

/// The read permissions of a source file.
struct SourceAccess<'a> {
    path: &'a Path,
    metadata: Metadata,
    has_acl: bool,
}

impl<'a> SourceAccess<'a> {
    /// Returns `None` if `path` is a pipe or a terminal, whose mode does not describe its data.
    fn read(path: &'a Path) -> Result<Option<Self>> {
        let (metadata, acl) = if is_standard_stream(path) {
            let handle = same_file::Handle::stdin()?;
            (handle.as_file().metadata(), handle.as_file().get_xattr(ACL_ATTRIBUTE))
        } else {
            (path.metadata(), xattr::get_deref(path, ACL_ATTRIBUTE))
        };
        let metadata = metadata.with_context(|| format!("cannot read the mode of {}", path.display()))?;
        Ok(metadata.is_file().then(|| Self { path, metadata, has_acl: has_acl(acl) }))
    }

    fn is_world_readable(&self) -> bool {
        self.metadata.mode() & (GROUP_READ | OTHER_READ) == GROUP_READ | OTHER_READ
    }

    /// The mode bits that a file of the group `group_id` may have without gaining a reader.
    fn get_allowed_mode(&self, group_id: Option<u32>) -> u32 {
        if self.has_acl || group_id != Some(self.metadata.gid()) {
            return 0o700;
        }
        let allow_if_set = |read_bit, bits| if self.metadata.mode() & read_bit == 0 { 0 } else { bits };
        0o700 | allow_if_set(GROUP_READ, 0o070) | allow_if_set(OTHER_READ, 0o007)
    }
}

fn has_acl(attribute: std::io::Result<Option<Vec<u8>>>) -> bool {
    matches!(attribute, Ok(Some(_)))
}

fn copy_owner(existing: &Metadata, file: &File, restricted_sources: &[SourceAccess]) -> Result<()> {
    let (created, user_id, group_id) = (file.metadata()?, existing.uid(), existing.gid());
    for source in restricted_sources {
        ensure!(
            user_id == created.uid() || user_id == source.metadata.uid(),
            "the file's owner (user {user_id}) would gain read access to {}; remove the file first",
            source.path.display()
        );
    }
    if (user_id, group_id) != (created.uid(), created.gid()) {
        fchown(file, Some(user_id), Some(group_id)).with_context(|| {
            format!(
                "cannot preserve the file's owner (user {user_id}, group {group_id}); remove the file first"
            )
        })?;
    }
    Ok(())
}

/// Security labels are left to the system's policy for new files.
fn copy_extended_attributes(target: &Path, file: &File, copies_acl: bool) -> Result<()> {
    // An ACL inherited from the directory would give access that `target` does not.
    if has_acl(file.get_xattr(ACL_ATTRIBUTE)) {
        file.remove_xattr(ACL_ATTRIBUTE)?;
    }
    // Listing fails on file systems without extended attributes.
    for name in xattr::list(target).into_iter().flatten() {
        let is_copied =
            name.as_encoded_bytes().starts_with(b"user.") || (copies_acl && name == ACL_ATTRIBUTE);
        if is_copied && let Some(value) = xattr::get(target, &name)? {
            file.set_xattr(&name, &value)
                .with_context(|| format!("cannot preserve the extended attribute {}", name.display()))?;
        }
    }
    Ok(())
}

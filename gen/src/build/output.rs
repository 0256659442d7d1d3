//! Writes output files.
//!
//! A file is written as a draft beside its place, and then renamed, so that no reader sees half of
//! it. Its writer keeps the draft locked. So a draft that is not locked is that of a run which was
//! killed, and the next run removes it. On Linux the programs leave none in the first place: their
//! draft has no name until it is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};

use machdesc_source::{Diagnostic, Span};

use crate::session::Dependencies;

const DRAFT_PREFIX: &str = ".machdesc-";

/// Fails if writing one of `paths` would destroy an input, or make one.
pub(crate) fn refuse_inputs<'a>(
    paths: impl IntoIterator<Item = &'a Path>,
    dependencies: &Dependencies,
) -> Result<(), Diagnostic> {
    let inputs = dependencies.files.iter().chain(&dependencies.missing);
    let inputs: Vec<PathBuf> = inputs.map(|input| resolved(input)).collect();
    match paths.into_iter().find(|path| inputs.contains(&resolved(path))) {
        Some(path) => {
            let message = format!("cannot write `{}`: it is an input", path.display());
            Err(Diagnostic::error(Span::NONE, message))
        }
        None => Ok(()),
    }
}

/// [`write()`], only if the file's bytes change, so that nothing is rebuilt in vain.
pub(crate) fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    if path.is_file() && fs::read(path).is_ok_and(|old| old == bytes) {
        remove_abandoned_drafts(nearest_folder(&resolved(path)));
        return Ok(());
    }
    write(path, bytes)
}

/// Replaces the file in one step.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    replace(path, bytes).map_err(|error| {
        Diagnostic::error(Span::NONE, format!("cannot write `{}`: {error}", path.display()))
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A pipe or a device is written to, and stays.
    if path.exists() && !path.is_file() {
        return fs::write(path, bytes);
    }
    fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
    let path = resolved(path);
    let folder = nearest_folder(&path);
    remove_abandoned_drafts(folder);
    // The name is this call's alone, since other threads and processes may be writing there too.
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let call = CALLS.fetch_add(1, Ordering::Relaxed);
    let draft = folder.join(format!("{DRAFT_PREFIX}{}-{call}", process::id()));
    // Not every file system has files without a name.
    let locked = draft_named_last(&draft, bytes).or_else(|_| draft_named_first(&draft, bytes));
    let renamed = locked.and_then(|_locked| fs::rename(&draft, &path));
    renamed.inspect_err(|_| _ = fs::remove_file(&draft))
}

#[cfg(all(feature = "cli", target_os = "linux"))]
fn draft_named_last(draft: &Path, bytes: &[u8]) -> io::Result<File> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = File::from(open(nearest_folder(draft), flags, Mode::from_raw_mode(0o666))?);
    file.lock()?;
    file.write_all(bytes)?;
    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    linkat(CWD, handle, CWD, draft, AtFlags::SYMLINK_FOLLOW)?;
    Ok(file)
}

#[cfg(not(all(feature = "cli", target_os = "linux")))]
fn draft_named_last(_: &Path, _: &[u8]) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

fn draft_named_first(draft: &Path, bytes: &[u8]) -> io::Result<File> {
    loop {
        let mut file = File::create(draft)?;
        // Where nothing can be locked, no draft is taken for abandoned either.
        _ = file.lock();
        // Another run may have removed it before it was locked.
        if draft.exists() {
            return file.write_all(bytes).map(|()| file);
        }
    }
}

fn remove_abandoned_drafts(folder: &Path) {
    let is_draft = |name: &str| {
        let numbers = name.strip_prefix(DRAFT_PREFIX).and_then(|rest| rest.split_once('-'));
        numbers.is_some_and(|(run, call)| run.parse::<u32>().is_ok() && call.parse::<u64>().is_ok())
    };
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft)
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// The innermost folder around `path` that exists.
pub(super) fn nearest_folder(path: &Path) -> &Path {
    path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."))
}

/// `path` from the root and without symbolic links, whether or not it exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    if let Ok(path) = fs::canonicalize(path) {
        return path;
    }
    let Some(folder) = path.parent().filter(|_| path != Path::new(".")) else {
        return path.to_owned();
    };
    let mut whole = resolved(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
    match path.file_name() {
        Some(name) => whole.push(name),
        None => _ = whole.pop(),
    }
    whole
}

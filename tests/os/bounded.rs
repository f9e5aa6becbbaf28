//! Opening a FIFO waits for a writer, which stands in for a file system that does not answer.

use andon::host::os::bounded::{self, Files};
use std::{
    fs,
    io::ErrorKind,
    os::unix::fs::symlink,
    path::Path,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    time::Duration,
};

const LONG: Duration = Duration::from_secs(60);

fn make_fifo(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn a_dead_place_keeps_one_thread_by_whatever_name_and_others_are_served() {
    let folder = tempfile::tempdir().unwrap();
    let [dead, link, healthy] = ["dead", "link", "healthy"].map(|name| folder.path().join(name));
    make_fifo(&dead);
    symlink("dead", &link).unwrap();
    fs::write(&healthy, "well").unwrap();

    let (entered, has_entered) = mpsc::channel();
    let (late, late_results) = mpsc::channel();
    let path = dead.clone();
    let stuck = move |files: &Files| {
        files.touch(&path, |path| {
            entered.send(()).unwrap();
            fs::read_to_string(path).unwrap()
        })
    };
    assert!(bounded::each(Duration::ZERO, [stuck], move |result| late.send(result).unwrap()).is_empty());
    has_entered.recv().unwrap();

    // More than there may be threads.
    let let_in = Arc::new(AtomicUsize::new(0));
    let works = (0..600).map(|number| {
        let (path, let_in) = (link.join(number.to_string()), let_in.clone());
        move |files: &Files| files.touch(&path, |_| let_in.fetch_add(1, Ordering::SeqCst)).map_err(|error| error.kind())
    });
    assert_eq!(bounded::each(LONG, works, drop), [Err(ErrorKind::TimedOut); 600]);
    assert_eq!(let_in.load(Ordering::SeqCst), 0);
    assert_eq!(bounded::within(LONG, &healthy, |path| fs::read_to_string(path).unwrap()).unwrap(), "well");

    fs::write(&dead, "back").unwrap();
    assert_eq!(late_results.recv().unwrap().unwrap(), "back");
    assert!(bounded::within(LONG, &link, Path::exists).unwrap());
}

#[test]
fn the_folders_that_macos_guards_are_known_in_any_case_of_letters() {
    let guarded = andon::host::sources::projects::guarded_by_macos(Path::new("/Users/me"));
    let is_guarded = |path: &str| bounded::is_in_any(Path::new(path), &guarded);
    for path in ["/Users/me/Documents", "/users/me/desktop/api/.git", "/Users/me/Library/CloudStorage/x", "/Volumes/x"]
    {
        assert!(is_guarded(path), "{path}");
    }
    for path in ["/Users/me", "/Users/me/Documents2/api", "/Users/me/src/Documents", "/Users/me/Library"] {
        assert!(!is_guarded(path), "{path}");
    }
}

#[test]
fn a_forbidden_folder_is_not_touched_even_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    symlink("Documents/code", root.join("src")).unwrap();
    bounded::keep_out_of(vec![root.join("Documents")]);
    let look = |path| bounded::within(LONG, &root.join(path), |_| ()).map_err(|error| error.kind());
    assert_eq!((look("src/api"), look("other/api")), (Err(ErrorKind::PermissionDenied), Ok(())));
}

#[test]
fn a_loop_of_links_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    symlink("loop", folder.path().join("loop")).unwrap();
    assert!(bounded::within(LONG, &folder.path().join("loop/project"), Path::exists).is_err());
}

//! Standard output that nobody reads any more.

/// Ends the process, with success, once the reader has gone. Where the system doesn't tell, as on Windows, only the
/// next write finds out.
pub fn exit_with_reader() {
    #[cfg(unix)]
    std::thread::spawn(|| {
        use rustix::event::{PollFd, PollFlags, poll};
        let stdout = rustix::stdio::stdout();
        // Linux reports a hang-up unasked, but macOS watches nothing unless some event is asked for.
        let mut watched = [PollFd::new(&stdout, PollFlags::HUP)];
        rustix::io::retry_on_intr(|| poll(&mut watched, None)).ok();
        if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
            std::process::exit(0);
        }
    });
}

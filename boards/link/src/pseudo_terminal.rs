//! The board's end of a serial port that exists only in software.

use std::{
    collections::VecDeque,
    io,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::{Mode, OFlags},
    io::Errno,
    pty::{self, OpenptFlags},
    termios::{self, OptionalActions},
};

/// With this much not yet taken by the board, a client that writes has to wait.
const MAX_BACKLOG: usize = 4096;

/// A pseudo-terminal that one client after another can open as a serial port.
pub struct PseudoTerminal {
    board_end: OwnedFd,
    /// Held open, so that the board's end does not see a hang-up between clients.
    client_end: OwnedFd,
    path: PathBuf,
}

impl PseudoTerminal {
    /// A new one, which passes every byte as it is.
    pub fn open() -> io::Result<Self> {
        let board_end = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        pty::grantpt(&board_end)?;
        pty::unlockpt(&board_end)?;
        rustix::io::fcntl_setfd(&board_end, rustix::io::FdFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&board_end, true)?;
        let path = PathBuf::from(pty::ptsname(&board_end, Vec::new())?.to_string_lossy().as_ref());
        let client_end = rustix::fs::open(
            &path,
            OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
            Mode::empty(),
        )?;
        let mut modes = termios::tcgetattr(&client_end)?;
        modes.make_raw();
        termios::tcsetattr(&client_end, OptionalActions::Now, &modes)?;
        Ok(Self { board_end, client_end, path })
    }

    /// What a client opens.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Sends what it can of `outgoing` and takes what has arrived, after waiting up to `timeout`
    /// for either to be possible. A signal ends the wait.
    pub fn trade(
        &self,
        outgoing: &mut Vec<u8>,
        incoming: &mut VecDeque<u8>,
        timeout: Duration,
    ) -> io::Result<()> {
        let room = MAX_BACKLOG.saturating_sub(incoming.len());
        let mut events = PollFlags::empty();
        events.set(PollFlags::IN, room > 0);
        events.set(PollFlags::OUT, !outgoing.is_empty());
        let timeout = Timespec::try_from(timeout).ok();
        or_nothing(poll(&mut [PollFd::new(&self.board_end, events)], timeout.as_ref()))?;
        // A client's exclusive flag outlives it, and would lock out all but root. Clients that
        // are alive keep each other out with a file lock as well.
        termios::ioctl_tiocnxcl(&self.client_end)?;
        let sent = or_nothing(rustix::io::write(&self.board_end, outgoing))?;
        outgoing.drain(..sent);
        let mut buffer = [0; MAX_BACKLOG];
        let received = or_nothing(rustix::io::read(&self.board_end, &mut buffer[..room]))?;
        incoming.extend(&buffer[..received]);
        Ok(())
    }
}

fn or_nothing(result: rustix::io::Result<usize>) -> io::Result<usize> {
    match result {
        Err(Errno::AGAIN | Errno::INTR) => Ok(0),
        other => Ok(other?),
    }
}

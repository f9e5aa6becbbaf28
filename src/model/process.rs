//! The identity of an operating-system process.

/// A pid is reused, so a process is its pid and its start time together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Process {
    pub pid: u32,
    /// In the system's own unit; only ever compared for equality.
    pub start: u64,
}

impl Process {
    /// `None` if the pid is another namespace's, and so of no use here.
    pub fn local_pid(self) -> Option<u32> {
        Namespace::split(self.pid).is_none().then_some(self.pid)
    }
}

/// A PID namespace of Linux, by the number of its inode.
///
/// A pid that leaves its namespace is *qualified*: the bits that Linux never uses then hold a mark of that namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Namespace(pub u64);

impl Namespace {
    /// The one that the kernel starts with, from which every process can be seen.
    pub const OUTERMOST: Self = Self(0xefff_fffc);

    const PID_BITS: u32 = 22;

    /// The top bit of every mark, which no system's real pids reach.
    const MARKED: u32 = 1 << (31 - Self::PID_BITS);

    /// Reads `pid:[4026531836]`.
    pub fn parse(text: &str) -> Option<Self> {
        text.strip_prefix("pid:[")?.strip_suffix(']')?.parse().ok().map(Self)
    }

    /// Inodes are handed out in order, so two namespaces seldom share a mark. Start times then tell processes apart.
    pub fn mark(self) -> u32 {
        Self::MARKED | (self.0 % u64::from(Self::MARKED)) as u32
    }

    /// Leaves a pid that is already qualified as it is.
    pub fn qualify(self, pid: u32) -> u32 {
        if pid >> Self::PID_BITS == 0 { self.mark() << Self::PID_BITS | pid } else { pid }
    }

    /// The mark and the plain pid, if this one is qualified.
    pub fn split(pid: u32) -> Option<(u32, u32)> {
        let mark = pid >> Self::PID_BITS;
        (mark >= Self::MARKED).then_some((mark, pid % (1 << Self::PID_BITS)))
    }
}

//! Which of a home's state directories is this machine's.

use super::claim::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DaemonThere {
    /// Its socket takes connections, so it runs on this kernel.
    Reachable,
    /// Its lock is held, and yet its socket refuses.
    Elsewhere,
    /// There is none, or the file system doesn't share locks.
    NoSign,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub owner: Option<Machine>,
    pub daemon: DaemonThere,
}

impl Candidate {
    fn is_claimed_by(&self, us: &Machine) -> bool {
        self.owner.as_ref().is_some_and(|owner| (&owner.boot, owner.namespace) == (&us.boot, us.namespace))
    }
}

/// The index of ours, the usual directory being the first. `None` if we need a new one.
pub fn choose(us: &Machine, candidates: &[Candidate], is_on_network: bool) -> Option<usize> {
    let free = |candidate: &Candidate, is_ours: &dyn Fn(&Machine) -> bool| {
        candidate.daemon != DaemonThere::Elsewhere && candidate.owner.as_ref().is_some_and(is_ours)
    };
    let has_claim = candidates.iter().any(|candidate| candidate.is_claimed_by(us));
    let is_certain = |candidate: &Candidate| {
        let has_our_names = |owner: &Machine| (&owner.id, &owner.host) == (&us.id, &us.host);
        // Once we have a directory, we don't leave it for that of another boot, whatever its socket does.
        let may_join = !has_claim || candidate.owner.as_ref().is_none_or(|owner| owner.boot == us.boot);
        (candidate.daemon == DaemonThere::Reachable && may_join)
            || if has_claim { candidate.is_claimed_by(us) } else { free(candidate, &has_our_names) }
    };
    let first_free = |is_ours: &dyn Fn(&Machine) -> bool| candidates.iter().position(|each| free(each, is_ours));
    let is_unclaimed = |usual: &Candidate| usual.owner.is_none() && usual.daemon != DaemonThere::Elsewhere;
    (candidates.iter().position(is_certain))
        // A container has names of its own, but its host's kernel.
        .or_else(|| first_free(&|owner| owner.boot == us.boot))
        // Our id under another host name is a clone's on a network, and otherwise our own from before a new name.
        .or_else(|| first_free(&|owner| owner.id == us.id && !is_on_network))
        .or_else(|| candidates.first().is_some_and(is_unclaimed).then_some(0))
}

/// Whether what looks like another machine's daemon could be this one's, caught as it starts or leaves.
pub fn is_in_doubt(us: &Machine, candidates: &[Candidate]) -> bool {
    let could_be_ours = |candidate: &Candidate| candidate.owner.as_ref().is_none_or(|owner| owner.boot == us.boot);
    !candidates.iter().any(|candidate| candidate.is_claimed_by(us))
        && candidates.iter().any(|candidate| candidate.daemon == DaemonThere::Elsewhere && could_be_ours(candidate))
}

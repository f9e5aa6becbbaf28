//! A process that runs in a terminal, and which terminal that is.
//!
//! Variables alone can't tell, since they are inherited: an editor that was started in a pane hands that pane's to all
//! that it runs. So they only make a claim, and the process's ancestors decide.

use super::{ALL, Terminal, id_names, named, windows};
use crate::{
    host::os::{
        desktop_env::DesktopEnv,
        dirs,
        process::{self, search},
    },
    model::{pane::Pane, view::SessionView},
};
use anyhow::{Context, anyhow};
use std::{
    any::Any,
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    env, iter,
    path::PathBuf,
    process::Command,
    rc::Rc,
    str::FromStr,
};

/// What is read of a process's environment besides the terminals' ids.
const OTHER_VARIABLES: [&str; 9] = [
    "PATH",
    "TERM",
    "SSH_CONNECTION",
    "container",
    "TMUX_TMPDIR",
    "ZELLIJ_SOCKET_DIR",
    "XDG_RUNTIME_DIR",
    "TMPDIR",
    "__CFBundleIdentifier",
];

/// Multiplexers that show each other could make a loop.
const MOST_LAYERS: usize = 5;

/// What has been asked already, so that one server is asked once for all its sessions.
pub type Answers = Rc<RefCell<BTreeMap<String, Box<dyn Any>>>>;

/// Where the user is, which decides the client of a multiplexer that is to show them a pane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    /// At any client that shows it already.
    Anywhere,
    /// At this machine's desktop, unless the command came from a client that is not.
    Here,
    /// On another machine, with any of the logins.
    Afar,
    /// On another machine, with the login that was used last.
    AtLatestLogin,
}

pub struct Occupant {
    pub user: User,
    /// How many multiplexers have led to this client.
    layers: usize,
    /// The process and then its ancestors. Empty for a session of which only the pane is known.
    pub line: Vec<u32>,
    /// It is an agent at work, whose output nothing may come between.
    pub is_drawing: bool,
    /// The project, for a session's own process.
    root: Option<String>,
    variables: BTreeMap<&'static str, String>,
    /// Its variables can't be read, as with Apple's own programs.
    is_hidden: bool,
    /// A hook or the user has named a pane that the process's own variables don't.
    vouched: Option<&'static dyn Terminal>,
    desktop: OnceCell<DesktopEnv>,
    answers: Answers,
}

/// The terminal that a process runs in.
#[derive(Clone, Copy)]
pub struct Holder {
    pub terminal: &'static dyn Terminal,
    /// Nothing stands between the two that could hide the process, such as an editor with a terminal in a buffer.
    pub is_direct: bool,
}

impl Occupant {
    pub fn of_process(pid: Option<u32>, answers: &Answers) -> Self {
        let names: Vec<_> = id_names().chain(OTHER_VARIABLES).collect();
        let read = pid.map(|pid| search::Variables::of(pid, &names)).unwrap_or_default();
        let variables: BTreeMap<_, _> = names.iter().filter_map(|&name| Some((name, read.get(name)?.into()))).collect();
        Self {
            user: User::Anywhere,
            layers: 0,
            line: pid.into_iter().flat_map(|pid| iter::once(pid).chain(process::ancestors_of(pid))).collect(),
            root: None,
            is_drawing: false,
            is_hidden: variables.is_empty() && read.home().is_none(),
            variables,
            vouched: None,
            desktop: OnceCell::new(),
            answers: answers.clone(),
        }
    }

    /// `None` if it is on another machine, or nothing shows it.
    pub fn of_session(session: &SessionView, answers: &Answers) -> Option<Self> {
        if session.host.is_some() || session.unplaced.is_some() {
            return None;
        }
        let mut occupant = Self::of_process(session.shown_by.or(session.pid), answers);
        (occupant.root, occupant.is_drawing) = (Some(session.root.clone()), session.state.is_working());
        if let Some(pane) = &session.pane {
            occupant.learn(pane);
        }
        Some(occupant)
    }

    fn learn(&mut self, pane: &Pane) {
        let Ok(multiplexer) = named(&pane.terminal) else { return };
        let names = multiplexer.variables();
        // A session that was resumed in another terminal may still be listed with the pane that it had before.
        let knows_better = self.get("TERM").is_some() && self.pid().is_some_and(search::is_interactive);
        if !knows_better && self.get(names.pane) != Some(pane.id.as_str()) {
            self.variables.insert(names.pane, pane.id.to_string());
            self.variables.extend(pane.server.clone().map(|server| (names.server, server)));
            self.vouched = Some(multiplexer);
        }
    }

    /// Whether its pane was named by a hook or by the user, and not by its own variables.
    pub fn is_vouched_for(&self) -> bool {
        self.vouched.is_some()
    }

    /// The client that shows this one's pane.
    pub fn client(&self, pid: u32) -> Self {
        Self { user: self.user, layers: self.layers + 1, ..Self::of_process(Some(pid), &self.answers) }
    }

    /// Whether it runs in a login from another machine.
    pub fn is_login(&self) -> bool {
        self.get("SSH_CONNECTION").is_some()
    }

    pub fn pid(&self) -> Option<u32> {
        self.line.first().copied()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// A variable that must be there, and of this type.
    pub fn id<T: FromStr>(&self, name: &str) -> anyhow::Result<T> {
        let value = self.get(name).with_context(|| format!("it has no {name}"))?;
        value.parse().ok().with_context(|| format!("`{value}` is not a valid {name}"))
    }

    /// A session's project, or the directory of any other process.
    pub fn folder(&self) -> Option<String> {
        self.root.clone().or_else(|| search::directory(self.pid()?)?.into_os_string().into_string().ok())
    }

    pub fn desktop(&self) -> &DesktopEnv {
        self.desktop.get_or_init(|| self.pid().map_or_else(DesktopEnv::current, DesktopEnv::of))
    }

    /// A terminal's own program, with those of the process's variables that are `passed`. A service's `PATH` is short,
    /// so the process's comes after ours.
    pub fn command(&self, program: &str, passed: &[&str]) -> Command {
        let theirs = env::split_paths(self.get("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute());
        let folders: Vec<PathBuf> = dirs::search_path().into_iter().chain(theirs).collect();
        let mut command = Command::new(program);
        command.envs(env::join_paths(folders).map(|path| ("PATH", path)));
        command.envs(passed.iter().filter_map(|name| Some((name, self.get(name)?))));
        command
    }

    /// Asks only if the `question` is new.
    pub fn once<T: Clone + 'static>(
        &self,
        question: String,
        ask: impl FnOnce() -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut answers = self.answers.borrow_mut();
        let answer = answers.entry(question).or_insert_with(|| Box::new(ask().map_err(|why| format!("{why:#}"))));
        let answer: &Result<T, String> = answer.downcast_ref().context("two questions have one name")?;
        answer.clone().map_err(|why| anyhow!(why))
    }

    /// Where in [`Self::line`] the process is that made its terminal: the first that does not share it.
    pub fn maker(&self) -> Option<usize> {
        let own = search::terminal(self.pid()?);
        self.line.iter().position(|&pid| search::terminal(pid) != own)
    }

    /// Whether the maker of its terminal had these variables already.
    pub fn has_inherited(&self, names: &[&str]) -> bool {
        let Some(&maker) = self.line.get(self.maker().unwrap_or(1)) else { return false };
        let makers = search::Variables::of(maker, names);
        names.iter().all(|name| makers.get(name) == self.get(name))
    }

    /// Where in [`Self::line`] the nearest process of `terminal` is.
    pub fn distance_to(&self, terminal: &dyn Terminal) -> Option<usize> {
        let is_it = |name: String| {
            // Nix runs `.kitty-wrapped`, and tmux calls itself `tmux: server`.
            let mut rests = terminal.programs().iter().filter_map(|it| name.trim_start_matches('.').strip_prefix(it));
            rests.any(|rest| !rest.starts_with(char::is_alphabetic))
        };
        // A multiplexer's client has the same name, and is no holder of itself.
        Some(1 + self.line.iter().skip(1).position(|&pid| process::name(pid).is_some_and(is_it))?)
    }

    /// `None` for a terminal that is known only by its window, and for none at all.
    pub fn holder(&self) -> Option<Holder> {
        if self.layers >= MOST_LAYERS {
            return None;
        }
        if let Some(terminal) = self.vouched {
            return Some(Holder { terminal, is_direct: true });
        }
        let possible = ALL.iter().copied().filter(|terminal| self.is_hidden || terminal.claims(self));
        let above = possible.filter_map(|terminal| Some((self.distance_to(terminal)?, terminal)));
        if let Some((distance, terminal)) = above.min_by_key(|(distance, _)| *distance) {
            // macOS puts `login` between, whose terminal can't be asked for.
            let between = &self.line[self.maker().unwrap_or(distance).min(distance)..distance];
            let is_direct = between.iter().all(|&pid| process::name(pid).is_some_and(|name| name == "login"));
            if is_direct || !windows::any_owned_by(self, between) {
                return Some(Holder { terminal, is_direct });
            }
        }
        let is_credible = |terminal: &&dyn Terminal| {
            terminal.claims(self) && terminal.may_be_out_of_sight(self) && !self.has_inherited(terminal.ids())
        };
        ALL.iter().copied().find(is_credible).map(|terminal| Holder { terminal, is_direct: true })
    }
}

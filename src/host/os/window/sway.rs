//! Sway, through `swaymsg`.

use super::{DesktopEnv, Manager, Window, run};

pub struct Sway;

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Node {
    id: u64,
    pid: Option<u32>,
    name: Option<String>,
    window: Option<u32>,
    focused: bool,
    nodes: Vec<Node>,
    floating_nodes: Vec<Node>,
}

impl Manager for Sway {
    fn is_present(&self, desktop: &DesktopEnv) -> bool {
        desktop.get("SWAYSOCK").is_some()
    }

    fn list(&self, desktop: &DesktopEnv, _pids: &[u32]) -> anyhow::Result<Vec<Window>> {
        let mut nodes: Vec<Node> = vec![serde_json::from_str(&run(desktop, "swaymsg", &["-r", "-t", "get_tree"])?)?];
        let mut windows = Vec::new();
        while let Some(node) = nodes.pop() {
            windows.extend(node.pid.is_some().then(|| Window {
                id: node.id.to_string(),
                x11_id: node.window,
                pid: node.pid,
                title: node.name.unwrap_or_default(),
                is_focused: node.focused,
            }));
            nodes.extend(node.nodes.into_iter().chain(node.floating_nodes));
        }
        Ok(windows)
    }

    fn raise(&self, desktop: &DesktopEnv, window: &Window) -> anyhow::Result<()> {
        run(desktop, "swaymsg", &[&format!("[con_id={}] focus", window.id)]).map(drop)
    }
}
